/* `sample`, `observe`, `factor` and `condition`, up to the point where their sites begin. Each leaves on its
   part of the stack the keys that its sites add to the address: a scalar as it is, an array as an axis, and
   no value for an axis that brings its own keys. */
#include "interp/slabs.h"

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
    if (!family_check_rank(node, error) || !cells_consume_all(walker, indices, node->count - 1, error))
        return false;
    for (uint32_t index = 0; index + 1 < node->count; index++)
        elements *= indices[index].type == VALUE_ARRAY ? (double)array_length(indices[index]) : 1;
    return elements + walker->sites <= SITE_LIMIT || error_too_many_sites(error);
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
    return sites_begin(walker, node, scope_address(walker, node->name, node->count == 1 ? task : NULL), 0,
                       NO_VALUE, distribution, error);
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

static bool is_text_index(const Node *step) {
    return step->kind == NODE_INDEX && step->count == 2 && step->children[1]->kind == NODE_TEXT;
}

/* Turns `operands` into the observed value followed by `*key_count` keys. Each field or column on the way
   replaces `*name`, so that `t["y"]` has the address of `t.y`. */
static bool follow_path(Walker *walker, const Node *path, Value *operands, size_t *key_count,
                        const Text **name, Error *error) {
    if (!is_path_step(path)) {
        *name = path->name;
        return true;
    }
    if (!follow_path(walker, path->children[0], operands, key_count, name, error))
        return false;
    Value *indices = operands + observe_operand_count(path->children[0]);
    if (!cells_consume_all(walker, indices, path->count - 1, error))
        return error_locate(error, path->span);
    bool has_fields = operands[0].type == VALUE_RECORD || operands[0].type == VALUE_TABLE;
    bool picks_field = path->kind == NODE_FIELD || (has_fields && is_text_index(path));
    if (picks_field)
        *name = path->kind == NODE_FIELD ? path->name : indices[0].text;
    if (picks_field && path->kind == NODE_INDEX)
        indices[0] = NO_VALUE; /* its place is where a later key goes */
    Value next = NO_VALUE;
    if (picks_field ? !value_field(walker->world, operands[0], *name, &next, error)
                    : !value_index(walker, path, operands[0], indices, path->count - 1, &next, error))
        return error_locate(error, path->span);
    value_replace(&operands[0], next);
    return picks_field || add_keys(walker, path, operands + 1, key_count, indices, error);
}

/* A path's own indices stand for the loops around it, but not for those that supply its root: in a loop over
   rows, `row[j]` is another cell for each row. */
static const Task *last_keying_loop(const Walker *walker, const Task *task) {
    const Node *path = task->node->children[0];
    bool has_own_keys = false;
    for (; is_path_step(path); path = path->children[0])
        has_own_keys |= path->kind == NODE_INDEX && !is_text_index(path);
    return task->node->named || !has_own_keys ? task : scope_defining_loop(walker, path);
}

/* Under another name the loops give the keys, and of the path's own only a slice's stay. */
static size_t keep_slices(Value *keys, size_t count) {
    size_t kept = 0;
    for (size_t index = 0; index < count; index++) {
        Value key = keys[index];
        keys[index] = NO_VALUE;
        if (key.type == VALUE_ARRAY && key.array->kind == ARRAY_RANGE)
            keys[kept] = value_retain(key);
        kept += !key.type || key.type == VALUE_ARRAY;
        value_release(key);
    }
    return kept;
}

/* The distribution has not been evaluated yet. Items that slabs leave undone are walked as usual. */
static bool observe_on_slabs(Walker *walker, const Node *node, const Address *address, Value *operands,
                             Error *error) {
    size_t done = 0;
    if (!slabs_observe(walker, node, address, operands[0], &done, error))
        return false;
    if (done && done == array_length(operands[0]))
        return true;
    if (!evaluate_direct(walker, node->children[1], &operands[1], error) ||
        !sites_begin(walker, node, address, 1, operands[0], operands[1], error))
        return false;
    frame_task(walker_frame(walker))->position += (uint32_t)done;
    return true;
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
    bool on_slabs = task->state == count && slabs_may_observe(walker, node);
    if (on_slabs)
        stack_push(walker, NO_VALUE);
    else if (task->state++ == count)
        return walker_schedule(walker, node->children[1], error);
    Value *operands = task_values(walker, task);
    size_t key_count = 0;
    const Text *name = NULL;
    if ((!on_slabs && !check_distribution(node, operands[count], error)) ||
        !follow_path(walker, path, operands, &key_count, &name, error) ||
        !family_settle(walker, operands, error))
        return false;
    task->state = SITES_DONE;
    task->position = (uint32_t)(node->named ? keep_slices(operands + 1, key_count) : key_count) + 1;
    const Address *address =
        scope_address(walker, node->named ? node->name : name, last_keying_loop(walker, task));
    return on_slabs ? observe_on_slabs(walker, node, address, operands, error)
                    : sites_begin(walker, node, address, 1, operands[0], operands[count], error);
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
    Real truth = {};
    walker_mark_site(walker, node);
    if (!cells_consume(walker, operand, error) ||
        !(node->kind == NODE_FACTOR ? value_total(walker->world, *operand, &weight, error)
                                    : value_all_true(walker->world, *operand, &truth, error)))
        return error_locate(error, node->children[0]->span);
    if (node->kind == NODE_CONDITION)
        weight = value_flagged(value_from_real(truth, VALUE_BOOLEAN), value_deep_flags(*operand));
    task->state = SITES_DONE;
    return site_begin(walker, node, scope_address(walker, node->name, task), weight, NO_VALUE, error);
}
