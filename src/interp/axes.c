/* One statement's array of sites, an axis at a time. An axis comes from an index that is an array, from the
   observed array, or from a batch of distributions. */
#include "interp/slabs.h"

enum { SHAPE, DATUM, DISTRIBUTION, ELEMENT, ITEMS, AXIS_VALUES }; /* an axis's values on the stack */

/* The statement's task holds the keys, and in `position` where they end. */
static const Value *find_key(const Walker *walker, size_t key_index) {
    const Task *statement = frame_task(walker_frame(walker));
    while (statement->kind != TASK_NODE)
        statement--;
    return key_index < statement->position ? &task_values(walker, statement)[key_index] : NULL;
}

static Value batch_axis(Value distribution) {
    return distribution.type == VALUE_ARRAY ? distribution : distribution_batch(distribution.distribution);
}

static bool is_one_site(Value datum, Value distribution) {
    if (distribution.type == VALUE_ARRAY)
        return datum.type != VALUE_ARRAY;
    if (datum.type != VALUE_ARRAY)
        return true;
    return array_length(datum) && value_rank(datum) <= distribution_event(distribution.distribution).rank;
}

static bool fail_one_under_many(const Address *address, Value batch, Error *error) {
    error_set(error, NO_SPAN, "`%s` is one value, but it is observed under %zu distributions",
              address_brief(address).text, array_length(batch));
    return error_hint(error, "that would count it many times; is an index missing, as in `x` for `x[i]`?");
}

bool sites_begin(Walker *walker, const Node *node, const Address *address, size_t key_index, Value datum,
                 Value distribution, Error *error) {
    if (distribution.type != VALUE_DISTRIBUTION && distribution.type != VALUE_ARRAY) {
        error_set(error, NO_SPAN, "`~` needs distributions, but the array holds %s",
                  value_describe(distribution).text);
        return error_hint(error, "give each element a distribution, such as `Normal(0, 1)`");
    }
    const Value *key = NULL;
    for (; (key = find_key(walker, key_index)) && key->type && key->type != VALUE_ARRAY; key_index++) {
        Value bare = NO_VALUE;
        if (value_is_column(*key) && slab_knows(&walker->world->slabs->slab, value_to_real(*key)))
            bare = *key;
        else if (!index_to_key(walker->world, *key, &bare, error))
            return false;
        address = address_key(&walker->world->addresses, address, bare);
    }
    Value batch = batch_axis(distribution);
    Value shape = datum.type ? datum : key ? *key : batch;
    if (datum.type ? is_one_site(datum, distribution) : !shape.type)
        return batch.type ? fail_one_under_many(address, batch, error)
                          : site_begin(walker, node, address, datum, distribution, error);
    if (datum.type && batch.type && !array_check_pairing(datum, batch, error))
        return false;
    Task *task = task_begin(walker, TASK_AXIS, node, AXIS_VALUES);
    task->address = address;
    task->key_index = (uint8_t)key_index;
    stack_push(walker, value_retain(shape));
    stack_push(walker, value_retain(datum));
    stack_push(walker, value_retain(distribution));
    stack_push(walker, NO_VALUE);
    stack_push(walker, NO_VALUE);
    return true;
}

static bool has_inner_axis(const Walker *walker, const Task *task, Value datum, Value element) {
    if (datum.type)
        return !is_one_site(datum, element);
    const Value *key = NULL;
    for (size_t index = task->key_index + 1U; (key = find_key(walker, index)); index++)
        if (key->type == VALUE_ARRAY)
            return true;
    return false;
}

/* Borrowed: the distribution for the element at the task's position. */
static bool pick_distribution(Walker *walker, const Task *task, Value datum, Value *picked, Error *error) {
    Value *values = task_values(walker, task);
    Value batch = batch_axis(values[DISTRIBUTION]);
    size_t paired = task->position;
    *picked = values[DISTRIBUTION];
    if (!batch.type)
        return true;
    if (datum.type ? !array_pair(values[SHAPE], task->position, batch, &paired, error)
                   : find_key(walker, task->key_index) &&
                         !plate_pair(values[SHAPE], task->position, batch, &paired, error))
        return false;
    if (picked->type == VALUE_ARRAY) {
        *picked = array_item(*picked, paired);
        return true;
    }
    distribution_element(*picked, paired, &values[ELEMENT]);
    *picked = values[ELEMENT];
    bool has_more = batch_axis(*picked).type;
    bool is_plate = !datum.type && find_key(walker, task->key_index);
    if (has_more == has_inner_axis(walker, task, datum, *picked) || (has_more && !is_plate))
        return true;
    error_set(error, NO_SPAN, "the shapes differ: the distribution's arguments have %s axes than `%s`",
              has_more ? "more" : "fewer", address_brief(task->address).text);
    return error_hint(error, "each argument is either shared or has the whole shape; nothing is stretched");
}

static bool end_axis(Walker *walker, const Task *task) {
    Value shape = task_values(walker, task)[SHAPE];
    if (task->node->kind != NODE_SAMPLE) {
        task_end(walker);
        return true;
    }
    Value array = find_key(walker, task->key_index) ? array_new(array_length(shape)) : array_like(shape);
    collect_items(array, stack_pop(walker));
    return task_yield(walker, array);
}

bool step_axis(Walker *walker, Task *task, Error *error) {
    Value *values = task_values(walker, task);
    if (task->state) {
        if (task->node->kind == NODE_SAMPLE)
            *map_entry(&values[ITEMS], task->position) = stack_pop(walker);
        task->position++;
    }
    task->state = 1;
    if (task->position == array_length(values[SHAPE]))
        return end_axis(walker, task);
    const Value *keys = find_key(walker, task->key_index);
    Value key =
        keys && keys->type ? array_item(*keys, task->position) : array_key(values[SHAPE], task->position);
    Value datum = values[DATUM].type ? array_item(values[DATUM], task->position) : NO_VALUE;
    Value distribution = NO_VALUE;
    if (!walker_count_step(walker, error) || !index_to_key(walker->world, key, &key, error) ||
        !pick_distribution(walker, task, datum, &distribution, error))
        return false;
    const Address *address = address_key(&walker->world->addresses, task->address, key);
    return sites_begin(walker, task->node, address, task->key_index + 1U, datum, distribution, error);
}
