/* Expressions whose operands are all evaluated before they act. */
#include "dist/custom.h"
#include "interp/builtins.h"
#include "interp/machine.h"

#include <string.h>

enum { LOCAL_OPERANDS = 6 };

static const Binding *global_callee(const Node *node) {
    if (node->kind != NODE_CALL || node->children[0]->kind != NODE_NAME)
        return NULL;
    const Binding *binding = &node->children[0]->binding;
    return binding->kind == BINDING_GLOBAL ? binding : NULL;
}

static const char *written_label(const Node *call, size_t index) {
    return call->labels && call->labels[index] ? call->labels[index]->bytes : NULL;
}

/* In `Bernoulli(inv_logit(x))` the argument is `logit: x`, which stays exact in the tails. */
static const char *linked_label(const Node *call, size_t index) {
    const Node *argument = call->children[index];
    if (!global_callee(argument) || argument->count != 2 || !index || !global_callee(call))
        return NULL;
    const DistributionKind *kind = global_distribution(global_callee(call)->slot);
    if (!kind)
        return NULL;
    return distribution_linked_label(kind, index - 1, written_label(call, index),
                                     argument->children[0]->name->bytes);
}

const Node *operand_node(const Node *node, size_t index) {
    const Node *child = node->children[index];
    return child->kind == NODE_CALL && linked_label(node, index) ? child->children[1] : child;
}

Value closure_new(const Frame *frame, const Function *function, const uint32_t *captures) {
    Closure *closure = object_new(offsetof(Closure, captures), function->capture_count);
    closure->function = function;
    for (uint32_t index = 0; index < function->capture_count; index++)
        closure->captures[index] = value_retain(frame_slots(frame)[captures[index]]);
    return value_object(VALUE_CLOSURE, closure);
}

static bool fail_unset(const Walker *walker, const Node *node, Error *error) {
    if (walker->has_split)
        return error_unstageable(error, "what this name holds depends on a branch on a random choice");
    error_set(error, node->span, "`%s` has no value here", node->name->bytes);
    return error_hint(error,
                      "its definition has not run: it is in a branch that was not taken, or comes later");
}

static inline __attribute__((always_inline)) bool read_name(const Walker *walker, const Node *node,
                                                            Value *value, Error *error) {
    const Binding *binding = &node->binding;
    switch (binding->kind) {
    case BINDING_GLOBAL:
        *value = global_value(binding->slot);
        return true;
    case BINDING_FUNCTION:
        *value = closure_new(walker_frame(walker), binding->function, binding->captures);
        return true;
    default:
        *value = value_retain(frame_slots(walker_frame(walker))[binding->slot]);
        if (!value->type && binding->kind == BINDING_FAMILY)
            *value = array_new(0);
        return value->type || fail_unset(walker, node, error);
    }
}

static bool make_collection(const Node *node, const Value *operands, Value *value, Error *error) {
    Value made = node->kind == NODE_ARRAY ? array_new(node->count)
                                          : record_new(VALUE_RECORD, node->labels, node->count);
    Value *items = node->kind == NODE_ARRAY ? made.array->items : made.record->fields;
    for (uint32_t index = 0; index < node->count; index++)
        items[index] = value_retain(operands[index]);
    if (!value_check_depth(made, error))
        return false;
    *value = made;
    return true;
}

static bool refuse_many(const DistributionKind *kind, Error *error) {
    return error_set(error, NO_SPAN, "too many arguments for `%s`", distribution_kind_name(kind));
}

static inline bool check_builtin(const Builtin *builtin, const Node *node, Error *error) {
    size_t count = node->count - 1;
    if (count >= builtin->fewest && count <= builtin->most && !written_label(node, count))
        return true;
    error_set(error, NO_SPAN, "wrong arguments for `%s`", builtin->name);
    return error_hint(error, "write `%s`%s", builtin->signature,
                      written_label(node, count) ? ", without argument names" : "");
}

/* No value unless it is a number as written. */
static Value literal_number(const Node *node) {
    bool negated = node->kind == NODE_OPERATOR && node->operation == OPERATOR_NEGATE;
    node = negated ? node->children[0] : node;
    if (node->kind == NODE_INTEGER)
        return value_integer(negated ? -node->integer : node->integer);
    return node->kind == NODE_REAL ? value_real(negated ? -node->real : node->real) : NO_VALUE;
}

static bool check_distribution(const DistributionKind *kind, const Node *node, Error *error) {
    Argument arguments[LOCAL_OPERANDS];
    size_t count = node->count - 1;
    if (count > LOCAL_OPERANDS)
        return refuse_many(kind, error);
    bool known = true;
    for (size_t index = 1; index <= count; index++) {
        const char *linked = linked_label(node, index);
        Value number = literal_number(node->children[index]);
        known = known && number.type;
        arguments[index - 1] =
            (Argument){linked ? linked : written_label(node, index), known ? number : value_real(0)};
    }
    if (!known)
        return distribution_check_names(kind, arguments, count, error);
    Value made = NO_VALUE;
    bool valid = distribution_new(NULL, kind, arguments, count, &made, error);
    value_release(made);
    return valid;
}

bool call_check(const Node *call, Error *error) {
    const Node *callee = call->children[0];
    const Builtin *builtin = global_callee(call) ? global_builtin(callee->binding.slot) : NULL;
    bool sound = true;
    if (builtin)
        sound = !builtin->function || check_builtin(builtin, call, error);
    else if (global_callee(call))
        sound = check_distribution(global_distribution(callee->binding.slot), call, error);
    else if (callee->kind == NODE_NAME && callee->binding.kind == BINDING_FUNCTION)
        sound = call_check_function(callee->binding.function, call, error);
    return sound || error_locate(error, call->span);
}

static bool make_distribution(const Walker *walker, const Node *node, Value *operands, Value *value,
                              Error *error) {
    const DistributionKind *kind = global_distribution((size_t)operands[0].integer);
    Argument arguments[LOCAL_OPERANDS];
    size_t count = node->count - 1;
    if (count > LOCAL_OPERANDS)
        return refuse_many(kind, error);
    if (!cells_consume_all(walker, operands + 1, count, error) ||
        (custom_is_kind(kind) && !record_arguments(walker, node, kind, operands, error)))
        return false;
    for (size_t index = 1; index <= count; index++) {
        const char *linked = linked_label(node, index);
        arguments[index - 1] = (Argument){linked ? linked : written_label(node, index), operands[index]};
    }
    Value made = NO_VALUE;
    if (!distribution_new(walker->world->algebra, kind, arguments, count, &made, error)) {
        for (size_t index = 0; index < count; index++)
            hint_at_stray_text(walker->world, arguments[index].value, error);
        return false;
    }
    *value = made;
    return true;
}

static bool call_global(const Walker *walker, const Node *node, Value *operands, Value *value, Error *error) {
    if (operands[0].type != VALUE_BUILTIN) {
        error_set(error, node->children[0]->span, "this is %s, not a function",
                  value_describe(operands[0]).text);
        return error_hint(error, "index with `[ ]`, and multiply with `*`");
    }
    const Builtin *builtin = global_builtin((size_t)operands[0].integer);
    if (!builtin)
        return make_distribution(walker, node, operands, value, error);
    Invocation call = {walker->world, builtin, operands + 1, node->count - 1, walker};
    if (!check_builtin(builtin, node, error))
        return false;
    if (!builtin->structural && !cells_consume_all(walker, operands + 1, call.count, error))
        return false;
    return builtin->function(&call, value, error) ||
           (error->kind == ERROR_FAULT && !error->hint[0] && builtin_hint_usage(&call, error));
}

static inline bool apply_operator(Walker *walker, const Node *node, Value *operands, Value *value,
                                  Error *error) {
    walker_mark_site(walker, node);
    return cells_consume_all(walker, operands, node->count, error) &&
           operator_apply(walker->world, node->operation, operands, value, error);
}

bool evaluate_apply(Walker *walker, const Node *node, Value *operands, Value *value, Error *error) {
    walker_mark_site(walker, node);
    switch (node->kind) {
    case NODE_OPERATOR:
        return apply_operator(walker, node, operands, value, error);
    case NODE_CALL:
        return call_global(walker, node, operands, value, error);
    case NODE_INDEX:
        return cells_consume_all(walker, operands + 1, node->count - 1, error) &&
               value_index(walker, node, operands[0], operands + 1, node->count - 1, value, error);
    case NODE_FIELD:
        return value_field(walker->world, operands[0], node->name, value, error);
    default:
        return make_collection(node, operands, value, error);
    }
}

static inline __attribute__((always_inline)) bool evaluate_settled(Walker *walker, const Node *node,
                                                                   Value *value, Error *error);

/* Operators are most of what a run evaluates, and their operands need none of evaluate_operand's cases. */
static __attribute__((noinline)) bool evaluate_operator(Walker *walker, const Node *node, Value *value,
                                                        Error *error) {
    Value operands[2] = {};
    bool applied = evaluate_settled(walker, node->children[0], &operands[0], error) &&
                   (node->count == 1 || evaluate_settled(walker, node->children[1], &operands[1], error)) &&
                   apply_operator(walker, node, operands, value, error);
    value_release(operands[0]);
    value_release(operands[1]);
    return applied || error_locate(error, node->span);
}

/* Kept out of line, so that reading a name or a number does not pay for its frame. */
static __attribute__((noinline)) bool evaluate_compound(Walker *walker, const Node *node, Value *value,
                                                        Error *error) {
    Value local[LOCAL_OPERANDS];
    local[0] = NO_VALUE; /* `[]` has no operands */
    Value *operands = node->count <= LOCAL_OPERANDS ? local : NEW(Value, node->count);
    size_t ready = 0;
    while (ready < node->count && evaluate_operand(walker, node, ready, &operands[ready], error))
        ready++;
    bool applied = ready == node->count && evaluate_apply(walker, node, operands, value, error);
    for (size_t index = 0; index < ready; index++)
        value_release(operands[index]);
    if (operands != local)
        free(operands);
    return applied || error_locate(error, node->span);
}

/* A family stays one, so that reading an element does not build the whole array. */
static inline __attribute__((always_inline)) bool evaluate_lazily(Walker *walker, const Node *node,
                                                                  Value *value, Error *error) {
    switch (node->kind) {
    case NODE_INTEGER:
        *value = value_integer(node->integer);
        return true;
    case NODE_REAL:
        *value = value_real(node->real);
        return true;
    case NODE_BOOLEAN:
        *value = value_boolean(node->integer);
        return true;
    case NODE_TEXT:
        *value = value_text(node->name);
        return true;
    case NODE_MISSING:
        *value = value_missing();
        return true;
    case NODE_WHOLE:
        *value = NO_VALUE;
        return true;
    case NODE_NAME:
    case NODE_LAMBDA:
        return read_name(walker, node, value, error) || error_locate(error, node->span);
    case NODE_OPERATOR:
        return evaluate_operator(walker, node, value, error);
    default:
        return evaluate_compound(walker, node, value, error);
    }
}

static inline bool evaluate_settled(Walker *walker, const Node *node, Value *value, Error *error) {
    return evaluate_lazily(walker, node, value, error) &&
           (value->type != VALUE_FAMILY || family_settle(walker, value, error) ||
            error_locate(error, node->span));
}

bool evaluate_direct(Walker *walker, const Node *node, Value *value, Error *error) {
    return evaluate_settled(walker, node, value, error);
}

static bool calls_len(const Node *node) {
    const Builtin *builtin = global_callee(node) ? global_builtin(global_callee(node)->slot) : NULL;
    return builtin && builtin->function == builtin_len;
}

/* A range as long as a family stands in for it, so that `len` of one that is growing takes constant time. */
static bool evaluate_for_length(Walker *walker, const Node *node, Value *value, Error *error) {
    if (!evaluate_lazily(walker, node, value, error))
        return false;
    if (value->type != VALUE_FAMILY)
        return true;
    bool allowed = plate_check_read(walker, *value, 0, error);
    value_replace(value,
                  allowed ? value_flagged(array_range(0, value->family->count), value->flags) : NO_VALUE);
    return allowed || error_locate(error, node->span);
}

bool evaluate_operand(Walker *walker, const Node *node, size_t index, Value *value, Error *error) {
    if (node->kind == NODE_INDEX && !index)
        return evaluate_lazily(walker, node->children[0], value, error);
    if (node->kind != NODE_CALL)
        return evaluate_settled(walker, node->children[index], value, error);
    if (index && calls_len(node))
        return evaluate_for_length(walker, node->children[index], value, error);
    return evaluate_direct(walker, operand_node(node, index), value, error);
}
