/* Packed arrays: booleans, integers or reals, all of one type, at 8 bytes each. They read like any array.

   The numbers lie where `items` would, outside the object's run of values. They have no flags of their own,
   and they are either consecutive cells of the data or no cells at all. */
#pragma once

#include "value/array.h"

static inline bool type_is_packable(ValueType type) {
    return type >= VALUE_BOOLEAN && type <= VALUE_REAL;
}

enum { FEWEST_PACKED = 64 }; /* of the items of a computed array */

Value packed_read(const Array *array, size_t position);

static inline bool value_is_packed(Value value) {
    return value.type == VALUE_ARRAY && value.array->read == packed_read;
}

/* Each is the `integer` of a Value, and so the bits of a real. */
static inline int64_t *packed_words(const Array *array) {
    return (int64_t *)array->items;
}

static inline double packed_number(const Array *array, size_t position) {
    Value item = {.integer = packed_words(array)[position]};
    return array->item_type == VALUE_REAL ? item.real : (double)item.integer;
}

static inline size_t packed_size(size_t length) {
    return sizeof(Array) + length * sizeof(int64_t);
}

/* Makes an array of packed_size(length) bytes, of which the first sizeof(Array) are overwritten. */
Value packed_place(void *memory, size_t references, ValueType type, size_t length);

/* As array_like. */
Value packed_like(Value model, ValueType type);

/* Fills a place of a new array, packed or not. Takes the item, which has a packed array's type. */
static inline void array_put(Value array, size_t position, Value item) {
    if (array.array->read)
        packed_words(array.array)[position] = item.integer;
    else
        array.array->items[position] = item;
}

/* Makes an array like `model` an item at a time, from `*array` with no value and position 0. Takes the item.
   A long array is packed for as long as its items allow. */
void array_fill_slowly(Value *array, Value model, size_t position, Value item);
static inline void array_fill(Value *array, Value model, size_t position, Value item) {
    if (position && array->array->read && item.type == array->array->item_type && !item.flags && !item.cell)
        packed_words(array->array)[position] = item.integer;
    else
        array_fill_slowly(array, model, position, item);
}

/* As value_unshare, for changing an array's items, which are returned. It unpacks the array if need be. */
Value *array_edit(Value *array);
