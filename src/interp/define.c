/* Statements that give names their values, and the promise that a plate makes about its families. */
#include "interp/machine.h"

static bool fail_unbound(const Model *model, const Node *node, Error *error) {
    const char *name = node->name->bytes;
    const char *offered = model->dataset ? dataset_offered_names(model->dataset) : "";
    error_set(error, NO_SPAN, "no data is bound to `%s`%s%s", name,
              *offered ? "; the last data file has " : "", offered);
    return error_hint(error,
                      "give it with `--data FILE` (a CSV column or JSON key named %s), `--data %s=FILE` or "
                      "`--set %s=VALUE`",
                      name, name, name);
}

/* A default is bound once in each world, so that its cells have numbers like any other data's. */
bool step_data(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    Dataset *dataset = walker->world->dataset;
    if (task->state) {
        Value value = task_values(walker, task)[0];
        if (value_deep_flags(value)) {
            error_set(error, node->children[0]->span, "the default of `%s` depends on a random choice",
                      node->name->bytes);
            return error_hint(error, "data is fixed before the model runs; use `let` for this value");
        }
        if (!dataset_bind(dataset, node->name, value, "its default", error))
            return false;
    }
    Value bound = dataset_find(dataset, node->name);
    if (!bound.type) {
        task->state++;
        return node->count ? walker_schedule(walker, node->children[0], error)
                           : fail_unbound(walker->world->model, node, error);
    }
    frame_slots(walker_frame(walker))[node->binding.slot] = value_retain(bound);
    task_end(walker);
    return true;
}

bool plate_pair(Value axis, size_t position, Value array, size_t *paired, Error *error) {
    size_t length = array_length(axis);
    *paired = position;
    if (array_length(array) != length) {
        error_set(error, NO_SPAN, "the shapes differ: a plate of %zu against %s", length,
                  value_describe(array).text);
        return error_hint(error, "each argument is either shared or has one entry for each element");
    }
    Value key = NO_VALUE;
    if ((!array_is_keyed(array) && axis.array->kind != ARRAY_LEVELS) ||
        (value_to_key(array_item(axis, position), &key) && array_find(array, key, paired)))
        return true;
    if (array_is_keyed(array)) {
        error_set(error, NO_SPAN, "the keyed array has no entry for %s", value_brief(key).text);
        return error_hint(error, "it pairs with the plate by key; `values(a)` drops its keys");
    }
    error_set(error, NO_SPAN, "a plate over levels cannot pair with a positional array");
    return error_hint(error, "say which entry belongs to which level with `keyed(names, xs)`");
}

typedef struct Definition {
    Walker *walker;
    const Node *node;
    const Value *indices;
    Value keys[KEY_LIMIT];
} Definition;

static bool define_element(const Definition *definition, Value value, Error *error) {
    Walker *walker = definition->walker;
    const Node *node = definition->node;
    const Frame *frame = walker_frame(walker);
    size_t count = node->count - 1;
    if (value_depth(value) + count > VALUE_DEPTH_LIMIT)
        return error_too_deep(error);
    FamilyFault fault = family_define(&frame_slots(frame)[node->binding.slot], definition->keys, count,
                                      value_retain(value), frame->plate_started ? walker->steps : 0);
    if (fault == FAMILY_DEFINED)
        return true;
    if (fault == FAMILY_MIXED_KEYS) {
        error_set(error, NO_SPAN, "the keys of `%s` mix text and numbers", node->name->bytes);
        return error_hint(error, "use one kind of key along each axis, or make two families");
    }
    const Address *address = address_name(&walker->world->addresses, NULL, node->name);
    for (size_t index = 0; index < count; index++)
        address = address_key(&walker->world->addresses, address, definition->keys[index]);
    error_set(error, NO_SPAN, "`%s` is defined twice", address_brief(address).text);
    return error_hint(error, "each element of a family is defined once; for a value that changes, use `var`");
}

static bool define_from(Definition *definition, size_t depth, Value value, Error *error) {
    if (depth == definition->node->count - 1)
        return define_element(definition, value, error);
    const World *world = definition->walker->world;
    Value index = definition->indices[depth];
    Value *key = &definition->keys[depth];
    if (index.type != VALUE_ARRAY)
        return index_to_key(world, index, key, error) && define_from(definition, depth + 1, value, error);
    for (size_t position = 0; position < array_length(index); position++) {
        size_t paired = position;
        bool shared = value.type != VALUE_ARRAY;
        if ((!shared && definition->node->kind == NODE_LET &&
             !plate_pair(index, position, value, &paired, error)) ||
            !index_to_key(world, array_item(index, position), key, error) ||
            !define_from(definition, depth + 1, shared ? value : array_item(value, paired), error))
            return false;
    }
    return true;
}

bool family_check_rank(const Node *node, Error *error) {
    if (node->count - 1 <= KEY_LIMIT)
        return true;
    error_set(error, NO_SPAN, "a family may have at most %d indices", KEY_LIMIT);
    return error_hint(error, "combine several indices into one, as in `i * n + j`");
}

bool define_name(Walker *walker, const Node *node, const Value *indices, Value value, Error *error) {
    Value *slot = &frame_slots(walker_frame(walker))[node->binding.slot];
    if (node->count == 1) {
        value_replace(slot, value_retain(value));
        return true;
    }
    if (!family_check_rank(node, error))
        return false;
    unsigned flags = slot->flags;
    for (uint32_t index = 0; index + 1 < node->count; index++)
        flags |= indices[index].flags ? FROM_PICKING : 0;
    Definition definition = {.walker = walker, .node = node, .indices = indices};
    bool defined = define_from(&definition, 0, value, error);
    slot->flags = (uint8_t)flags;
    return defined;
}

/* An element's time is the step at which it was defined, if that was inside a plate. */
bool plate_check_read(const Walker *walker, Value element, int64_t time, Error *error) {
    bool whole = element.type == VALUE_FAMILY;
    int64_t newest = whole ? element.family->newest : time;
    for (const Frame *frame = walker_frame(walker);
         frame && frame->plate_started && newest >= frame->plate_started;
         frame = frame_of(*frame_caller(frame))) {
        for (const Task *task = frame_task(frame); task > frame->tasks; task--) {
            if (!task->looping || task->node->kind != NODE_PLATE)
                continue;
            if (!whole && time >= task->iteration_started)
                return true;
            if (whole ? family_defined_between(element, task->started, task->iteration_started)
                      : time >= task->started) {
                error_set(error, NO_SPAN,
                          "this reads an element that another iteration of the plate defines");
                return error_hint(
                    error, "a plate's iterations are independent; use `for` where one builds on another");
            }
        }
    }
    return true;
}

bool family_settle(Walker *walker, Value *value, Error *error) {
    if (value->type != VALUE_FAMILY)
        return true;
    bool allowed = plate_check_read(walker, *value, 0, error);
    value_replace(value, allowed ? family_to_array(*value) : NO_VALUE);
    return allowed;
}
