#include "syntax/tree.h"

#include <errno.h>
#include <math.h>
#include <string.h>

/* Whether this is the first error, and so the one to report. */
static bool fail(Tree *tree) {
    bool first = !tree->failed;
    tree->failed = true;
    return first;
}

static Subtree *newest(Tree *tree) {
    return &tree->stack.items[tree->stack.count - 1];
}

bool tree_refuse_depth(Span span, Error *error) {
    error_set(error, span, "this is nested more than %d levels deep", NESTING_LIMIT);
    return error_hint(error, "give the parts names with `let`; a long sum can be written `sum([a, b, c])`");
}

static const Text *unquote(Tree *tree, Span span) {
    static const char written[] = "nrt\"\\";
    static const char meant[] = "\n\r\t\"\\";
    Buffer text = {};
    for (uint32_t offset = span.start + 1; offset + 1 < span.end; offset++) {
        const char *byte = span.source->text + offset;
        if (*byte == '\\') {
            const char *escape = strchr(written, byte[1]);
            if (escape) {
                byte = meant + (escape - written);
            } else if (fail(tree)) {
                error_set(tree->error, (Span){span.source, offset, offset + 1},
                          "unknown escape in this text");
                error_hint(tree->error,
                           "write `\\\\` for a backslash; the others are \\\", \\n, \\r and \\t");
            }
            offset++;
        }
        buffer_append(&text, byte, 1);
    }
    const Text *result = text_intern(tree->interner, buffer_string(&text), text.length);
    buffer_free(&text);
    return result;
}

static const Text *text_of(Tree *tree, Span span) {
    if (!span.source)
        return NULL;
    if (*span_bytes(span) == '"')
        return unquote(tree, span);
    return text_intern(tree->interner, span_bytes(span), span.end - span.start);
}

static void refuse_repeat(Tree *tree, const Text *name, Span first, Span second) {
    if (!fail(tree))
        return;
    error_set(tree->error, second, "`%s` appears twice in this list", name->bytes);
    error_hint(tree->error, "remove or rename one of them");
    tree->error->related = first;
    tree->error->note = "it first appears here";
}

static void check_labels(Tree *tree, size_t base) {
    const Subtree *items = tree->stack.items;
    VECTOR_EXTEND(tree->label_places, tree->interner->count);
    for (size_t place = base; place < tree->stack.count; place++) {
        const Text *label = items[place].label;
        if (!label)
            continue;
        size_t seen = tree->label_places.items[label->id];
        if (seen >= base && seen < place && items[seen].label == label)
            refuse_repeat(tree, label, items[seen].label_span, items[place].label_span);
        tree->label_places.items[label->id] = place;
    }
}

static size_t first_within(const Tree *tree, Span span) {
    size_t base = tree->stack.count;
    while (base && tree->stack.items[base - 1].start >= span.start)
        base--;
    return base;
}

/* Replaces the subtrees from `base` on with a childless node that counts as one level above them. */
static Node *replace(Tree *tree, size_t base, NodeKind kind, Span span) {
    uint32_t depth = 0;
    for (size_t place = base; place < tree->stack.count; place++)
        if (tree->stack.items[place].depth > depth)
            depth = tree->stack.items[place].depth;
    tree->too_deep |= depth >= tree->depth_limit;
    if (depth >= tree->depth_limit && fail(tree))
        tree_refuse_depth(span, tree->error);
    Node *node = ARENA_NEW(&tree->program->arena, Node, 1);
    *node = (Node){.kind = kind, .id = (uint32_t)tree->program->nodes.count, .span = span};
    VECTOR_PUSH(tree->program->nodes, node);
    tree->stack.count = base;
    /* What recovery makes up has no width. It counts as part of the token before it, and of no later node. */
    uint32_t start = span.start - (span.start && span.start == span.end);
    VECTOR_PUSH(tree->stack, (Subtree){.node = node, .start = start, .depth = depth + 1});
    return node;
}

static const Text **collect_labels(Tree *tree, size_t base) {
    const Text **labels = NULL;
    for (size_t place = base; place < tree->stack.count; place++) {
        const Subtree *item = &tree->stack.items[place];
        if (item->label) {
            if (!labels)
                labels = ARENA_NEW(&tree->program->arena, const Text *, tree->stack.count - base);
            labels[place - base] = item->label;
        } else if (labels && fail(tree)) {
            error_set(tree->error, item->node->span, "an argument with no name cannot follow a named one");
            error_hint(tree->error, "name this one too, or move it before the named ones");
        }
    }
    if (labels)
        check_labels(tree, base);
    return labels;
}

static Node *gather_from(Tree *tree, size_t base, NodeKind kind, Span span) {
    size_t count = tree->stack.count - base;
    Node **children = count ? ARENA_NEW(&tree->program->arena, Node *, count) : NULL;
    for (size_t index = 0; index < count; index++)
        children[index] = tree->stack.items[base + index].node;
    const Text **labels = collect_labels(tree, base);
    Node *node = replace(tree, base, kind, span);
    node->count = (uint32_t)count;
    node->children = children;
    node->labels = labels;
    return node;
}

static Node *gather(Tree *tree, NodeKind kind, Span span) {
    return gather_from(tree, first_within(tree, span), kind, span);
}

Span tree_node(Tree *tree, NodeKind kind, Span first, Span last) {
    return gather(tree, kind, span_join(first, last))->span;
}

Span tree_named(Tree *tree, NodeKind kind, Span first, Span name, Span last) {
    Node *node = gather(tree, kind, span_join(first, last));
    node->name = text_of(tree, name);
    return node->span;
}

static void read_integer(Tree *tree, Span span) {
    Node *node = gather(tree, NODE_INTEGER, span);
    errno = 0;
    node->integer = strtoll(span_bytes(span), NULL, 10);
    if (errno && fail(tree)) {
        error_set(tree->error, span, "this integer is too large for 64 bits");
        error_hint(tree->error, "add `.0` to make it a real");
    }
}

static void read_real(Tree *tree, Span span) {
    Node *node = gather(tree, NODE_REAL, span);
    node->real = strtod(span_bytes(span), NULL);
    if (isinf(node->real) && fail(tree)) {
        error_set(tree->error, span, "this number is too large for a real");
        error_hint(tree->error, "the largest is about 1.8e308; infinity is written `inf`");
    }
}

Span tree_literal(Tree *tree, TokenKind kind, Span span) {
    if (kind == TOKEN_INTEGER)
        read_integer(tree, span);
    else if (kind == TOKEN_REAL)
        read_real(tree, span);
    else if (kind == TOKEN_TEXT)
        tree_named(tree, NODE_TEXT, span, span, span);
    else if (kind == TOKEN_MISSING)
        gather(tree, NODE_MISSING, span);
    else
        gather(tree, NODE_BOOLEAN, span)->integer = kind == TOKEN_TRUE;
    return span;
}

Span tree_group(Tree *tree, Span first, Span last) {
    newest(tree)->grouped = true;
    return span_join(first, last);
}

Span tree_operator(Tree *tree, Operator operation, Span first, Span last) {
    Node *node = gather(tree, NODE_OPERATOR, span_join(first, last));
    node->operation = operation;
    return node->span;
}

static bool is_comparison(Operator operation) {
    return operation >= OPERATOR_EQUAL && operation <= OPERATOR_GREATER_EQUAL;
}

static bool is_range(Operator operation) {
    return operation == OPERATOR_RANGE || operation == OPERATOR_RANGE_INCLUSIVE;
}

Span tree_binary(Tree *tree, TokenKind kind, Span first, Span last) {
    Operator operation = token_binary_operator(kind);
    const Subtree *left = newest(tree) - 1;
    if (!left->grouped && left->node->kind == NODE_OPERATOR) {
        if (is_comparison(operation) && is_comparison(left->node->operation) && fail(tree)) {
            error_set(tree->error, span_join(first, last), "comparisons do not chain");
            error_hint(tree->error, "join them with `and`, as in `a < b and b < c`");
        } else if (is_range(operation) && is_range(left->node->operation) && fail(tree)) {
            error_set(tree->error, span_join(first, last), "ranges do not chain");
            error_hint(tree->error, "a range goes up by one; scale it for other steps, as in `2 * (0..5)`");
        }
    }
    return tree_operator(tree, operation, first, last);
}

Span tree_loop(Tree *tree, NodeKind kind, Span first, LoopNames names, Span last) {
    Node *node = gather(tree, kind, span_join(first, last));
    node->loop = (Loop){.key_name = text_of(tree, names.key),
                        .item_name = text_of(tree, names.item),
                        .key_slot = NO_SLOT,
                        .item_slot = NO_SLOT};
    if (node->loop.key_name && node->loop.key_name == node->loop.item_name)
        refuse_repeat(tree, node->loop.key_name, names.key, names.item);
    if (kind == NODE_COMPREHENSION) { /* the item is written before the collection */
        Node *item = node->children[0];
        node->children[0] = node->children[1];
        node->children[1] = item;
    }
    return node->span;
}

/* The subtrees from `base` on are the parameters, then the body. */
static Function *collect_function(Tree *tree, size_t base, Span span) {
    Arena *arena = &tree->program->arena;
    size_t count = tree->stack.count - base - 1;
    check_labels(tree, base);
    Function *function = ARENA_NEW(arena, Function, 1);
    *function = (Function){.span = span,
                           .parameter_count = (uint32_t)count,
                           .parameter_names = ARENA_NEW(arena, const Text *, count),
                           .parameter_spans = ARENA_NEW(arena, Span, count),
                           .defaults = ARENA_NEW(arena, Node *, count),
                           .body = newest(tree)->node};
    for (size_t index = 0; index < count; index++) {
        const Subtree *parameter = &tree->stack.items[base + index];
        function->parameter_names[index] = parameter->label;
        function->parameter_spans[index] = parameter->label_span;
        function->defaults[index] = parameter->node;
    }
    return function;
}

Span tree_lambda(Tree *tree, Span first, Span last) {
    gather_from(tree, tree->stack.count - 1, NODE_PURE, last);
    gather_from(tree, tree->stack.count - 1, NODE_BLOCK, last);
    Span span = span_join(first, last);
    size_t base = first_within(tree, span);
    Binding binding = {.kind = BINDING_FUNCTION, .function = collect_function(tree, base, span)};
    replace(tree, base, NODE_LAMBDA, span)->binding = binding;
    return span;
}

void tree_function(Tree *tree, Span first, Span name, Span last) {
    Span span = span_join(first, last);
    size_t base = first_within(tree, span);
    Function *function = collect_function(tree, base, span);
    Node *node = replace(tree, base, NODE_FUNCTION, span);
    node->name = function->name = text_of(tree, name);
    node->declaration.function = function;
}

static const char *assignment_hint(const Node *place) {
    if (place->kind == NODE_INDEX)
        return "arrays cannot be changed; `let x[i] = ...` defines an element";
    if (place->kind == NODE_OPERATOR && place->operation == OPERATOR_LESS)
        return "bounds are not declared; they follow from the distribution, as in `sample s ~ HalfNormal(1)`";
    return "write `==` to compare, or `let name = ...` to define a name";
}

void tree_assign(Tree *tree, Span target, Span value, bool compound) {
    Node *place = newest(tree)[-1].node;
    if (place->kind != NODE_NAME && fail(tree)) {
        error_set(tree->error, target, "only a variable can be assigned to");
        error_hint(tree->error, "%s", assignment_hint(place));
    }
    if (compound) {
        tree_operator(tree, OPERATOR_ADD, target, value);
    } else { /* the name stays among the program's nodes, but in no tree */
        newest(tree)[-1] = *newest(tree);
        tree->stack.count--;
    }
    Node *node = gather(tree, NODE_ASSIGN, span_join(target, value));
    node->name = place->kind == NODE_NAME ? place->name : NULL;
    node->compound = compound;
}

void tree_parameter(Tree *tree, Span name) {
    VECTOR_PUSH(tree->stack, (Subtree){.start = name.start});
    tree_label(tree, name);
}

void tree_label(Tree *tree, Span label) {
    newest(tree)->label = text_of(tree, label);
    newest(tree)->label_span = label;
}

void tree_rename(Tree *tree, Span name) {
    Node *node = newest(tree)->node;
    node->name = text_of(tree, name);
    node->span.end = name.end;
}

void tree_free(Tree *tree) {
    free(tree->stack.items);
    free(tree->label_places.items);
}
