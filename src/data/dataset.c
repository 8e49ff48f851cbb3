#include "data/binding.h"

#include <strings.h>

Dataset *dataset_new(Interner *interner, const Dataset *base) {
    Dataset *dataset = NEW(Dataset, 1);
    *dataset = (Dataset){.interner = interner, .base = base, .last_cell = base ? base->last_cell : 0};
    return dataset;
}

void dataset_free(Dataset *dataset) {
    if (!dataset)
        return;
    arena_free(&dataset->arena);
    free(dataset->bindings.items);
    free(dataset);
}

void dataset_set_encoding(Dataset *dataset, const char *encoding) {
    dataset->encoding = encoding ? arena_string(&dataset->arena, encoding) : NULL;
}

static Value new_frozen(Dataset *dataset, ValueType type, size_t values_offset, size_t value_count) {
    Object *object = arena_new(&dataset->arena, 1, values_offset + value_count * sizeof(Value));
    *object = (Object){.values_offset = (uint32_t)values_offset, .value_count = (uint32_t)value_count};
    return value_object(type, object);
}

Value dataset_new_array(Dataset *dataset, ValueType type, size_t length) {
    if (length && type_is_packable(type))
        return packed_place(arena_new(&dataset->arena, 1, packed_size(length)), 0, type, length);
    size_t leading = (offsetof(Array, items) - offsetof(Array, keys)) / sizeof(Value);
    Value array = new_frozen(dataset, VALUE_ARRAY, offsetof(Array, keys), leading + length);
    array.array->length = length;
    return array;
}

Value dataset_new_record(Dataset *dataset, ValueType type, size_t count, const Text ***names) {
    Value record = new_frozen(dataset, type, offsetof(Record, fields), count);
    record.record->names = *names = ARENA_NEW(&dataset->arena, const Text *, count);
    return record;
}

static bool is_collection(Value value) {
    return value.type == VALUE_ARRAY || value.type == VALUE_RECORD || value.type == VALUE_TABLE;
}

size_t data_part_count(Value value) {
    if (!is_collection(value))
        return 0;
    return value.type == VALUE_ARRAY ? array_length(value) : record_count(value);
}

Value data_part(Value value, size_t position) {
    return value.type == VALUE_ARRAY ? array_item(value, position) : record_item(value, position);
}

bool data_refuse_depth(const char *label, Error *error) {
    return error_set(error, NO_SPAN, "%s is nested more than %d levels deep", label, VALUE_DEPTH_LIMIT);
}

static bool refuse_size(const char *label, Error *error) {
    return error_set(error, NO_SPAN, "%s takes the data beyond the limit of %d values", label,
                     DATA_CELL_LIMIT);
}

/* Returns the depth. */
static size_t number_cells(Value *value, size_t *last_cell) {
    if (value_is_packed(*value)) {
        value->array->first_cell = (uint32_t)(*last_cell + 1);
        *last_cell += array_length(*value);
        return 1;
    }
    if (!is_collection(*value)) {
        if (value_is_object(*value) || value->type == VALUE_BUILTIN)
            return value_depth(*value);
        value->cell = (uint32_t)(++*last_cell);
        return 0;
    }
    Value *parts = value->type == VALUE_ARRAY ? value->array->items : value->record->fields;
    size_t deepest = 0;
    for (size_t index = 0, count = data_part_count(*value); index < count; index++) {
        size_t depth = number_cells(&parts[index], last_cell);
        deepest = depth > deepest ? depth : deepest;
    }
    if (value->type == VALUE_ARRAY)
        value->array->depth = (uint32_t)deepest + 1;
    return deepest + 1;
}

bool dataset_add(Dataset *dataset, const Text *name, Value value, Origin origin, Error *error) {
    const Binding *earlier = dataset_own_binding(dataset, name);
    if (earlier) {
        error_set(error, NO_SPAN, "`%s` is bound twice: by %s and by %s", name->bytes, earlier->origin.label,
                  origin.label);
        return error_hint(error, "give each `data` name one value");
    }
    size_t last_cell = dataset->last_cell;
    if (number_cells(&value, &last_cell) > VALUE_DEPTH_LIMIT)
        return data_refuse_depth(origin.label, error);
    if (last_cell > DATA_CELL_LIMIT)
        return refuse_size(origin.label, error);
    dataset->last_cell = (uint32_t)last_cell;
    VECTOR_PUSH(dataset->bindings, (Binding){name, value, origin, dataset->last_cell});
    return true;
}

/* Shared parts count each time, as the copy spells them out. Stops once it is beyond the limit. */
static size_t copied_size(Value value) {
    size_t count = data_part_count(value);
    size_t size = count;
    if (value.type == VALUE_ARRAY && value_depth(value) == 1)
        return size;
    size_t part_size = 0;
    for (size_t index = 0; index < count && size <= DATA_CELL_LIMIT; index++) {
        if (!index || !value_identical(data_part(value, index), data_part(value, index - 1)))
            part_size = copied_size(data_part(value, index));
        size += part_size;
    }
    return size;
}

static Value copy_value(Dataset *dataset, Value value);

static ValueType common_type(Value array) {
    ValueType type = array_length(array) ? array_item(array, 0).type : VALUE_NONE;
    for (size_t index = 1; type && index < array_length(array); index++)
        type = array_item(array, index).type == type ? type : VALUE_NONE;
    return type;
}

static Value copy_array(Dataset *dataset, Value array) {
    Value copy = dataset_new_array(dataset, common_type(array), array_length(array));
    /* A range that is spelled out still gives a loop its items as keys. */
    copy.array->kind = array.array->kind == ARRAY_PLAIN ? ARRAY_PLAIN : ARRAY_LEVELS;
    copy.array->keys = copy_value(dataset, array.array->keys);
    copy.array->order = copy_value(dataset, array.array->order);
    for (size_t index = 0; index < array_length(array); index++)
        array_put(copy, index, copy_value(dataset, array_item(array, index)));
    return copy;
}

static Value copy_value(Dataset *dataset, Value value) {
    value.flags = 0;
    value.cell = 0;
    if (value.type == VALUE_ARRAY)
        return copy_array(dataset, value);
    if (value.type != VALUE_RECORD && value.type != VALUE_TABLE)
        return value_freeze(&dataset->arena, value);
    const Text **names = NULL;
    Value copy = dataset_new_record(dataset, value.type, record_count(value), &names);
    for (size_t index = 0; index < record_count(value); index++) {
        names[index] = value.record->names[index];
        copy.record->fields[index] = copy_value(dataset, record_item(value, index));
    }
    return copy;
}

bool dataset_bind(Dataset *dataset, const Text *name, Value value, const char *origin, Error *error) {
    if (copied_size(value) > DATA_CELL_LIMIT)
        return refuse_size(origin, error);
    return dataset_add(dataset, name, copy_value(dataset, value),
                       (Origin){.label = arena_string(&dataset->arena, origin)}, error);
}

const Binding *dataset_own_binding(const Dataset *dataset, const Text *name) {
    for (size_t index = 0; index < dataset->bindings.count; index++)
        if (dataset->bindings.items[index].name == name)
            return &dataset->bindings.items[index];
    return NULL;
}

static const Binding *find_binding(const Dataset *dataset, const Text *name) {
    const Binding *binding = NULL;
    for (; dataset && !binding; dataset = dataset->base)
        binding = dataset_own_binding(dataset, name);
    return binding;
}

Value dataset_find(const Dataset *dataset, const Text *name) {
    const Binding *binding = find_binding(dataset, name);
    return binding ? binding->value : NO_VALUE;
}

/* A table's rows share its array of names. */
static bool are_headings(const Dataset *dataset, const Text *const *names) {
    for (; dataset; dataset = dataset->base) {
        for (size_t index = 0; index < dataset->bindings.count; index++) {
            const Binding *binding = &dataset->bindings.items[index];
            if (binding->value.type == VALUE_TABLE && binding->value.record->names == names)
                return binding->origin.column_count > 0;
        }
    }
    return false;
}

Value dataset_find_field(const Dataset *dataset, Value record, const Text *name) {
    Value field = record_find(record, name);
    if (field.type || !are_headings(dataset, record.record->names))
        return field;
    for (size_t position = 0; position < record_count(record); position++) {
        if (strcasecmp(record.record->names[position]->bytes, name->bytes) != 0)
            continue;
        if (field.type)
            return NO_VALUE;
        field = record_item(record, position);
    }
    return field;
}

/* Passes `*skipped` of the bindings that `top` sees, counting it down, and returns the next one if any. */
static const Binding *skip_visible(const Dataset *top, const Dataset *dataset, size_t *skipped) {
    const Binding *found = dataset->base ? skip_visible(top, dataset->base, skipped) : NULL;
    for (size_t index = 0; !found && index < dataset->bindings.count; index++) {
        const Binding *binding = &dataset->bindings.items[index];
        if ((dataset == top || find_binding(top, binding->name) == binding) && !(*skipped)--)
            found = binding;
    }
    return found;
}

size_t dataset_count(const Dataset *dataset) {
    size_t skipped = SIZE_MAX;
    skip_visible(dataset, dataset, &skipped);
    return SIZE_MAX - skipped;
}

const Binding *dataset_binding(const Dataset *dataset, size_t index) {
    return skip_visible(dataset, dataset, &index);
}

const Text *dataset_name(const Dataset *dataset, size_t index) {
    return dataset_binding(dataset, index)->name;
}
