#include "workflow/reads.h"

#include <string.h>

enum { LONGEST_CHAIN = 16 }; /* of definitions that a name is followed through */

static bool is_name(const Node *node, const Text *name) {
    return node->kind == NODE_NAME && node->name == name;
}

static bool calls_builtin(const Node *node, const char *name) {
    const Node *callee = node->kind == NODE_CALL ? node->children[0] : NULL;
    return callee && callee->kind == NODE_NAME && callee->binding.kind == BINDING_GLOBAL &&
           (!name || !strcmp(callee->name->bytes, name));
}

static const Node *find_definition(const Program *program, const Text *name, NodeKind first, NodeKind last) {
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        if (node->kind >= first && node->kind <= last && node->name == name)
            return node;
    }
    return NULL;
}

bool program_defines(const Program *program, const Text *name) {
    return find_definition(program, name, NODE_DATA, NODE_VAR) ||
           find_definition(program, name, NODE_FUNCTION, NODE_FUNCTION);
}

/* What a `let` makes of a name; any other expression stands for itself. */
static const Node *unfold(const Program *program, const Node *node) {
    for (size_t depth = 0; depth < LONGEST_CHAIN && node->kind == NODE_NAME; depth++) {
        const Node *definition = find_definition(program, node->name, NODE_LET, NODE_LET);
        if (!definition)
            break;
        node = definition->children[definition->count - 1];
    }
    return node;
}

static bool gives_levels(const Program *program, const Node *node) {
    return calls_builtin(unfold(program, node), "levels");
}

static bool defines_within(const Node *node, const Text *name) {
    bool defines = (node->kind == NODE_SAMPLE || node->kind == NODE_LET) && node->name == name;
    for (uint32_t child = 0; !defines && child < node->count; child++)
        defines = defines_within(node->children[child], name);
    return defines;
}

static bool is_operator(const Node *node, Operator operation) {
    return node->kind == NODE_OPERATOR && node->operation == operation;
}

static bool encloses(const Node *node, const Node *inner) {
    bool found = node == inner;
    for (uint32_t child = 0; !found && child < node->count; child++)
        found = encloses(node->children[child], inner);
    return found;
}

static const Node *loop_that_binds(const Program *program, const Node *name) {
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        bool loops = node->kind == NODE_PLATE || node->kind == NODE_FOR || node->kind == NODE_COMPREHENSION;
        if (loops && (node->loop.key_name == name->name || node->loop.item_name == name->name) &&
            encloses(node, name))
            return node;
    }
    return NULL;
}

/* `i` is plain in `plate i in 0..n` and in `plate i, g in group`, where `g` is not. */
static bool is_plain_index(const Program *program, const Node *index) {
    if (index->kind == NODE_NAME && !loop_that_binds(program, index))
        index = unfold(program, index);
    if (index->kind != NODE_NAME)
        return index->kind == NODE_WHOLE;
    const Node *loop = loop_that_binds(program, index);
    if (!loop)
        return !find_definition(program, index->name, NODE_DATA, NODE_DATA);
    const Node *items = unfold(program, loop->children[0]);
    return loop->loop.key_name == index->name || is_operator(items, OPERATOR_RANGE) ||
           is_operator(items, OPERATOR_RANGE_INCLUSIVE) || calls_builtin(items, "keys");
}

/* A name's length says nothing of its values. */
static size_t count_reads(const Node *node, const Text *name) {
    size_t count = is_name(node, name);
    for (uint32_t child = 0; child < node->count && !calls_builtin(node, "len"); child++)
        count += count_reads(node->children[child], name);
    return count;
}

static bool may_have_effects(const Node *node) {
    bool may = node->kind == NODE_CALL && !calls_builtin(node, NULL);
    for (uint32_t child = 0; !may && child < node->count; child++)
        may = may_have_effects(node->children[child]);
    return may;
}

/* The expression in which a statement may read the name, if it is the kind of statement that is looked for.
 */
typedef const Node *Ending(const Program *program, const Node *statement);

/* Whether every read of the name ends there, perhaps through `let`s. It counts those that do in `*ends`. */
static bool ends_only_in(const Program *program, const Text *name, Ending *ending, size_t depth,
                         size_t *ends) {
    size_t reads = 0;
    size_t explained = 0;
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        const Node *end = ending(program, node);
        reads += is_name(node, name);
        explained += calls_builtin(node, "len") && node->count == 2 && is_name(node->children[1], name);
        size_t here = end ? count_reads(end, name) : 0;
        *ends += here;
        if (node->kind == NODE_LET && node->name != name && count_reads(node, name)) {
            if (depth == LONGEST_CHAIN || may_have_effects(node) ||
                !ends_only_in(program, node->name, ending, depth + 1, ends))
                return false;
            here = count_reads(node, name);
        }
        explained += here;
    }
    return explained == reads;
}

static const Node *reported_value(const Program *program, const Node *statement) {
    const Node *body = program->main->body;
    bool is_last = body->count && statement == body->children[body->count - 1];
    return is_last && statement->kind == NODE_PURE && !may_have_effects(statement) ? statement : NULL;
}

static bool looks_up(const Program *program, const Node *node, const Text *name) {
    if (node->kind == NODE_INDEX)
        return is_name(node->children[0], name) && !is_plain_index(program, node->children[1]);
    return is_operator(node, OPERATOR_PRODUCT) && is_name(node->children[1], name);
}

static bool is_in_result(const Program *program, const Node *node) {
    const Node *body = program->main->body;
    const Node *last = body->children[body->count - 1];
    return reported_value(program, last) && encloses(last, node);
}

/* A plain `sample z` in a loop is one row's own, so `z[0]` and `W @ z` look only within that row. */
bool family_is_looked_up(const Program *program, const Text *name) {
    const Node *definition = find_definition(program, name, NODE_SAMPLE, NODE_LET);
    bool spans_rows = !definition || definition->kind != NODE_SAMPLE || definition->count > 1;
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        if (spans_rows && looks_up(program, node, name) && !is_in_result(program, node))
            return true;
        bool has_keys = node->kind == NODE_SAMPLE || node->kind == NODE_PLATE || node->kind == NODE_FOR;
        if (has_keys && gives_levels(program, node->children[0]) && defines_within(node, name))
            return true;
    }
    return false;
}

bool name_is_only_reported(const Program *program, const Text *name) {
    size_t ends = 0;
    return ends_only_in(program, name, reported_value, 0, &ends);
}

static const Node *observed_value(const Program *program, const Node *statement) {
    (void)program;
    return statement->kind == NODE_OBSERVE ? statement->children[0] : NULL;
}

bool name_is_observed_transformed(const Program *program, const Text *name) {
    size_t ends = 0;
    return ends_only_in(program, name, observed_value, 0, &ends) && ends;
}
