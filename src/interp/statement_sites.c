/* `sample`, `observe`, `factor` and `condition`, up to the point where their sites begin. Each leaves on its
   part of the stack the keys that its sites add to the address: a scalar as it is, an array as an axis, and
   no value for an axis that brings its own keys. */
#include "interp/machine.h"

#define SITES_DONE UINT32_MAX

static bool is_distribution(Value value) {
    while (value.type == VALUE_ARRAY && array_length(value))
        value = array_item(value, 0);
    return value.type == VALUE_DISTRIBUTION || value.type == VALUE_ARRAY;
}

static bool check_distribution(const Node *statement, Value value, Error *error) {
    if (is_distribution(value))
        return true;
    error_set(error, statement->children[statement->count - 1]->span,
              "`~` needs a distribution, but this is %s", value_describe(value).text);
    if (value.type == VALUE_BUILTIN)
        return error_hint(error, "give it its arguments, as in `Normal(0, 1)`");
    return error_hint(error, "to name a value that is computed, use `let`");
}

static bool check_plate(Walker *walker, const Node *node, Value *indices, Error *error) {
    double elements = 1;
    for (uint32_t index = 0; index + 1 < node->count; index++) {
        if (!cells_consume(walker, &indices[index], error))
            return false;
        if (!indices[index].type)
            return error_set(error, node->children[index]->span,
                             "say which elements to define, as in `0..n`");
        elements *= indices[index].type == VALUE_ARRAY ? (double)array_length(indices[index]) : 1;
    }
    if (elements <= SITE_LIMIT)
        return true;
    return error_set(error, NO_SPAN, "this makes %.0f choices, and the limit is %d", elements, SITE_LIMIT);
}

bool step_sample(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    Value *operands = task_values(walker, task);
    if (task->state == SITES_DONE) {
        if (!define_name(walker, node, operands, operands[node->count], error))
            return false;
        task_end(walker);
        return true;
    }
    bool ready = false;
    if (!walker_gather(walker, task, &ready, error))
        return false;
    if (!ready)
        return true;
    Value distribution = operands[node->count - 1];
    if (!check_distribution(node, distribution, error) || !check_plate(walker, node, operands, error))
        return false;
    task->state = SITES_DONE;
    task->position = node->count - 1;
    return sites_begin(walker, node, scope_address(walker, node->name, node->count == 1), 0, NO_VALUE,
                       distribution, error);
}

/* An observed path such as `t.y[i]` is taken apart, so that its indices can go into the address. Its operands
   are the root and then each index. */
static bool is_path_step(const Node *node) {
    return node->kind == NODE_INDEX || node->kind == NODE_FIELD;
}

size_t observe_operand_count(const Node *path) {
    size_t count = 1;
    for (; is_path_step(path); path = path->children[0])
        count += path->count - 1;
    return count;
}

static bool schedule_path_operand(Walker *walker, const Node *path, size_t wanted, Error *error) {
    const Node *parent = NULL;
    for (; is_path_step(path); parent = path, path = path->children[0]) {
        size_t before = observe_operand_count(path->children[0]);
        if (wanted >= before)
            return walker_schedule(walker, path->children[1 + wanted - before], error);
    }
    if (!parent || !path->direct)
        return walker_schedule(walker, path, error);
    Value root = NO_VALUE;
    if (!evaluate_operand(walker, parent, 0, &root, error))
        return false;
    stack_push(walker, root);
    return true;
}

/* Adds one step's indices to the keys, in place. An index first narrows any axis that is still open, so that
   `y[5..9][0]` is `y[5]`. */
static bool add_keys(Walker *walker, const Node *step, Value *keys, size_t *key_count, Value *indices,
                     Error *error) {
    size_t open = 0;
    for (uint32_t position = 0; position + 1 < step->count; position++, open++) {
        Value index = indices[position];
        indices[position] = NO_VALUE;
        while (open < *key_count && keys[open].type && keys[open].type != VALUE_ARRAY)
            open++;
        *key_count += open == *key_count;
        Value key = NO_VALUE;
        bool made = true;
        if (keys[open].type)
            made = value_index(walker, step, keys[open], &index, 1, &key, error);
        else if (index_is_mask(index))
            made = mask_to_keys(walker->world, index, &key, error);
        else
            key = value_retain(index);
        value_replace(&keys[open], key);
        value_release(index);
        if (!made)
            return false;
    }
    return true;
}

/* Turns `operands` into the observed value followed by `*key_count` keys. */
static bool follow_path(Walker *walker, const Node *path, Value *operands, size_t *key_count, Error *error) {
    if (!is_path_step(path))
        return true;
    if (!follow_path(walker, path->children[0], operands, key_count, error))
        return false;
    Value *indices = operands + observe_operand_count(path->children[0]);
    for (uint32_t index = 0; index + 1 < path->count; index++)
        if (!cells_consume(walker, &indices[index], error))
            return error_locate(error, path->span);
    Value next = NO_VALUE;
    if (path->kind == NODE_FIELD
            ? !value_field(walker->world, operands[0], path->name, &next, error)
            : !value_index(walker, path, operands[0], indices, path->count - 1, &next, error))
        return error_locate(error, path->span);
    value_replace(&operands[0], next);
    return add_keys(walker, path, operands + 1, key_count, indices, error);
}

/* `t["long name"]` picks a column, so it keys the address without standing for the loops. */
static bool has_own_keys(const Node *path) {
    for (; is_path_step(path); path = path->children[0])
        if (path->kind == NODE_INDEX && path->children[1]->kind != NODE_TEXT)
            return true;
    return false;
}

bool step_observe(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    const Node *path = node->children[0];
    if (task->state == SITES_DONE) {
        task_end(walker);
        return true;
    }
    size_t count = observe_operand_count(path);
    if (task->state < count)
        return schedule_path_operand(walker, path, task->state++, error);
    if (task->state++ == count)
        return walker_schedule(walker, node->children[1], error);
    Value *operands = task_values(walker, task);
    size_t key_count = 0;
    if (!check_distribution(node, operands[count], error) ||
        !follow_path(walker, path, operands, &key_count, error) || !family_settle(walker, operands, error))
        return false;
    task->state = SITES_DONE;
    task->position = node->named ? 0 : (uint32_t)key_count + 1;
    const Address *address = scope_address(walker, node->name, node->named || !has_own_keys(path));
    return sites_begin(walker, node, address, 1, operands[0], operands[count], error);
}

bool step_weight(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    if (task->state == SITES_DONE) {
        task_end(walker);
        return true;
    }
    if (!task->state++)
        return walker_schedule(walker, node->children[0], error);
    Value *operand = task_values(walker, task);
    Value weight = NO_VALUE;
    Real truth = {0};
    walker_mark_site(walker, node);
    if (!cells_consume(walker, operand, error) ||
        !(node->kind == NODE_FACTOR ? value_total(walker->world, *operand, &weight, error)
                                    : value_all_true(walker->world, *operand, &truth, error)))
        return error_locate(error, node->children[0]->span);
    if (node->kind == NODE_CONDITION)
        weight = value_flagged(value_from_real(truth, VALUE_BOOLEAN), value_deep_flags(*operand));
    task->state = SITES_DONE;
    return site_begin(walker, node, scope_address(walker, node->name, true), weight, NO_VALUE, error);
}
