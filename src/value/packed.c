#include "value/packed.h"

Value packed_read(const Array *array, size_t position) {
    return (Value){.type = array->item_type,
                   .cell = array->first_cell ? array->first_cell + (uint32_t)position : 0,
                   .integer = packed_words(array)[position]};
}

Value packed_place(void *memory, size_t references, ValueType type, size_t length) {
    Array *array = memory;
    *array = (Array){.object = {.references = references,
                                .values_offset = offsetof(Array, keys),
                                .value_count = (sizeof(Array) - offsetof(Array, keys)) / sizeof(Value)},
                     .length = length,
                     .item_type = (uint8_t)type,
                     .depth = 1,
                     .read = packed_read};
    return value_object(VALUE_ARRAY, array);
}

Value packed_like(Value model, ValueType type) {
    size_t length = array_length(model);
    Value array = packed_place(memory_new(1, packed_size(length)), 1, type, length);
    array.array->keys = value_retain(model.array->keys);
    array.array->order = value_retain(model.array->order);
    return array;
}

void array_fill_slowly(Value *array, Value model, size_t position, Value item) {
    bool packs = !position && array_length(model) >= FEWEST_PACKED && type_is_packable(item.type) &&
                 !item.flags && !item.cell;
    if (!position)
        *array = packs ? packed_like(model, item.type) : array_like(model);
    else if (array->array->read)
        array_edit(array);
    array_put(*array, position, item);
}

Value *array_edit(Value *array) {
    const Array *old = array->array;
    if (old->read) {
        Value plain = value_flagged(array_like(*array), array->flags);
        plain.array->kind = old->kind == ARRAY_PLAIN ? ARRAY_PLAIN : ARRAY_LEVELS;
        for (size_t position = 0; position < old->length; position++)
            plain.array->items[position] = value_retain(old->read(old, position));
        value_replace(array, plain);
    }
    return ((Array *)value_unshare(array))->items;
}
