/* Builds nodes for the grammar's actions. Finished nodes wait on a stack, and a new node takes as its
   children all that lie within its span. Each function gives back the span from `first` to `last`. */
#pragma once

#include "syntax/syntax.h"
#include "syntax/token.h"

typedef struct Subtree {
    Node *node; /* NULL for a parameter with no default */
    const Text *label;
    Span label_span;
    uint32_t start;
    uint32_t depth;
    bool grouped; /* written in parentheses */
} Subtree;

/* After an error, building goes on harmlessly and the first error is kept. */
typedef struct Tree {
    Program *program;
    Interner *interner;
    uint32_t depth_limit;
    Error *error;
    bool failed, too_deep;
    VECTOR(Subtree) stack;
    VECTOR(size_t) label_places; /* by a text's id: where on the stack it was last seen as a label */
} Tree;

typedef struct LoopNames {
    Span key, item; /* NO_SPAN where absent */
} LoopNames;

Span tree_node(Tree *tree, NodeKind kind, Span first, Span last);
/* `name` is a name or a quoted text. */
Span tree_named(Tree *tree, NodeKind kind, Span first, Span name, Span last);
Span tree_literal(Tree *tree, TokenKind kind, Span span);
Span tree_group(Tree *tree, Span first, Span last);
Span tree_operator(Tree *tree, Operator operation, Span first, Span last);
Span tree_binary(Tree *tree, TokenKind kind, Span first, Span last);
Span tree_loop(Tree *tree, NodeKind kind, Span first, LoopNames names, Span last);
Span tree_lambda(Tree *tree, Span first, Span last);
void tree_function(Tree *tree, Span first, Span name, Span last);
void tree_assign(Tree *tree, Span target, Span value, bool compound);
void tree_parameter(Tree *tree, Span name);
/* These two change the newest subtree. */
void tree_label(Tree *tree, Span label);
void tree_rename(Tree *tree, Span name);

bool tree_refuse_depth(Span span, Error *error);
void tree_free(Tree *tree);

static inline bool node_is_expression(const Node *node) {
    return node->kind < NODE_BLOCK;
}

/* For a NODE_CALL whose names are bound. */
static inline bool node_calls_builtin(const Node *call) {
    return call->children[0]->kind == NODE_NAME && call->children[0]->binding.kind == BINDING_GLOBAL;
}
