/* Names the sites and calls from which addresses are built, and marks what the walker may shortcut. */
#include "syntax/resolver.h"

typedef struct Annotator {
    Interner *interner;
    const Function *function;
    PairMap counts; /* of calls by function and name, and of unnamed sites by kind */
} Annotator;

static void annotate(Annotator *annotator, Node *node, const Node *definition);

static const Text *numbered(Annotator *annotator, const char *stem, const char *joint, uint32_t number) {
    Buffer name = {};
    buffer_format(&name, "%s%s%u", stem, joint, number);
    const Text *text = text_intern(annotator->interner, name.bytes, name.length);
    buffer_free(&name);
    return text;
}

/* The last name or field of a path such as `t.y[i]`; NULL for any other expression. */
static const Text *path_name(const Node *node) {
    const Text *name = NULL;
    for (; node->kind == NODE_INDEX || node->kind == NODE_FIELD; node = node->children[0])
        if (!name)
            name = node->name;
    if (node->kind != NODE_NAME)
        return NULL;
    return name ? name : node->name;
}

static void name_site(Annotator *annotator, Node *node, const char *stem) {
    const Text *path = node->kind == NODE_OBSERVE && !node->name ? path_name(node->children[0]) : NULL;
    node->named = !path;
    if (path) {
        node->name = path;
    } else if (!node->name) {
        const Text *kind = text_intern_string(annotator->interner, stem);
        node->name = numbered(annotator, stem, "", ++pair_map_at(&annotator->counts, NULL, kind)->number);
    }
}

static void name_call(Annotator *annotator, Node *node, const Node *definition) {
    if (node_calls_builtin(node))
        return;
    if (definition) {
        node->call = (Call){definition->name, definition->count > 1 ? definition : NULL};
        return;
    }
    const Node *callee = node->children[0];
    const Text *name = callee->kind == NODE_NAME || callee->kind == NODE_FIELD
                           ? callee->name
                           : text_intern_string(annotator->interner, "call");
    uint32_t number = ++pair_map_at(&annotator->counts, annotator->function, name)->number;
    node->call.scope = number == 1 ? name : numbered(annotator, name->bytes, "_", number);
}

static void annotate_function(Annotator *annotator, const Function *function) {
    const Function *outer = annotator->function;
    annotator->function = function;
    for (uint32_t index = 0; index < function->parameter_count; index++)
        if (function->defaults[index])
            annotate(annotator, function->defaults[index], NULL);
    annotate(annotator, function->body, NULL);
    annotator->function = outer;
}

/* The `let` whose value a child is, given the one whose value its parent is. */
static const Node *definition_of_child(const Node *node, uint32_t index, const Node *definition) {
    if (node->kind == NODE_LET)
        return index + 1 == node->count ? node : NULL;
    bool passes =
        (node->kind == NODE_CHOOSE && index > 0) || (node->kind == NODE_COMPREHENSION && index == 1);
    return passes ? definition : NULL;
}

static bool may_be_direct(const Node *node) {
    if (node->kind == NODE_CALL)
        return node_calls_builtin(node);
    return node_is_expression(node) && node->kind != NODE_AND && node->kind != NODE_OR &&
           node->kind != NODE_CHOOSE && node->kind != NODE_COMPREHENSION;
}

static void annotate(Annotator *annotator, Node *node, const Node *definition) {
    if (node->kind == NODE_CALL)
        name_call(annotator, node, definition);
    else if (node->kind == NODE_OBSERVE)
        name_site(annotator, node, "obs");
    else if (node->kind == NODE_FACTOR)
        name_site(annotator, node, "factor");
    else if (node->kind == NODE_CONDITION)
        name_site(annotator, node, "condition");
    else if (node->kind == NODE_LAMBDA)
        annotate_function(annotator, node->binding.function);
    else if (node->kind == NODE_FUNCTION)
        annotate_function(annotator, node->declaration.function);
    node->direct = may_be_direct(node);
    node->returns = node->kind == NODE_PURE;
    for (uint32_t written = 0; written < node->count; written++) {
        uint32_t index = node->kind == NODE_COMPREHENSION && written < 2 ? 1 - written : written;
        Node *child = node->children[index];
        annotate(annotator, child, definition_of_child(node, index, definition));
        node->direct &= child->direct;
        node->returns |= child->returns;
    }
}

void sites_annotate(const Function *model, Interner *interner) {
    Annotator annotator = {.interner = interner};
    annotate_function(&annotator, model);
    pair_map_free(&annotator.counts);
}
