#include "value/array.h"

#include "value/format.h"
#include "value/packed.h"

#include <string.h>

enum { LEADING_VALUES = 2 }; /* keys and order */

Value array_new(size_t length) {
    Array *array = object_new(offsetof(Array, keys), LEADING_VALUES + length);
    array->length = length;
    return value_object(VALUE_ARRAY, array);
}

Value array_of(const Value *items, size_t length) {
    Value array = array_new(length);
    if (length)
        memcpy(array.array->items, items, length * sizeof *items);
    return array;
}

static Value read_range(const Array *range, size_t position) {
    return value_integer(range->start + (int64_t)position);
}

Value array_range(int64_t start, size_t length) {
    Value range = array_new(0);
    range.array->kind = ARRAY_RANGE;
    range.array->read = read_range;
    range.array->start = start;
    range.array->length = length;
    return range;
}

bool array_is_unfinished(Value array) {
    return array.array->read && array.object->value_count > LEADING_VALUES;
}

Value array_from_reals(const Real *reals, size_t length, unsigned flags) {
    Value array = array_new(length);
    for (size_t index = 0; index < length; index++)
        array.array->items[index] = value_flagged(value_from_real(reals[index], VALUE_REAL), flags);
    return array;
}

Value matrix_from_reals(const Real *reals, size_t rows, size_t columns, unsigned flags) {
    Value matrix = array_new(rows);
    for (size_t row = 0; row < rows; row++)
        matrix.array->items[row] = array_from_reals(reals + row * columns, columns, flags);
    return matrix;
}

bool value_to_key(Value value, Value *key) {
    *key = value.type == VALUE_TEXT ? value_text(value.text) : value_integer(0);
    return value.type == VALUE_TEXT || value_to_integer(value, &key->integer);
}

static size_t position_by_rank(const Array *array, size_t rank) {
    return array->order.type ? (size_t)array_item(array->order, rank).integer : rank;
}

bool array_find(Value array, Value key, size_t *position) {
    size_t length = array_length(array);
    if (!array_is_keyed(array)) {
        *position = (size_t)key.integer;
        return key.type == VALUE_INTEGER && *position < length;
    }
    for (size_t low = 0, high = length; low < high;) {
        size_t middle = low + (high - low) / 2;
        *position = position_by_rank(array.array, middle);
        int order = value_compare(key, array_key(array, *position));
        if (!order)
            return true;
        if (order < 0)
            high = middle;
        else
            low = middle + 1;
    }
    return false;
}

static int compare_positions(const void *left, const void *right, void *context) {
    Value keys = *(const Value *)context;
    return value_compare(array_item(keys, (size_t)((const Value *)left)->integer),
                         array_item(keys, (size_t)((const Value *)right)->integer));
}

Value array_set_keys(Value array, Value keys) {
    size_t length = array_length(keys);
    bool positional = true;
    bool sorted = true;
    for (size_t index = 0; index < length; index++) {
        Value key = array_item(keys, index);
        positional = positional && value_identical(key, value_integer((int64_t)index));
        sorted = sorted && (!index || value_compare(array_item(keys, index - 1), key) < 0);
    }
    if (positional) {
        value_release(keys);
        return NO_VALUE;
    }
    array.array->keys = keys;
    if (sorted)
        return NO_VALUE;
    array.array->order = array_new(length);
    Value *order = array.array->order.array->items;
    for (size_t index = 0; index < length; index++)
        order[index] = value_integer((int64_t)index);
    qsort_r(order, length, sizeof *order, compare_positions, &keys);
    for (size_t index = 1; index < length; index++)
        if (!compare_positions(&order[index - 1], &order[index], &keys))
            return array_item(keys, (size_t)order[index].integer);
    return NO_VALUE;
}

Value array_like(Value model) {
    Value array = array_new(array_length(model));
    array.array->keys = value_retain(model.array->keys);
    array.array->order = value_retain(model.array->order);
    return array;
}

bool array_check_pairing(Value array, Value other, Error *error) {
    if (array_length(array) != array_length(other)) {
        error_set(error, NO_SPAN, "the shapes differ: %s against %s", value_describe(array).text,
                  value_describe(other).text);
        return error_hint(error, "arrays pair element by element, and only a scalar pairs with any shape");
    }
    if (array_is_keyed(array) != array_is_keyed(other)) {
        error_set(error, NO_SPAN, "a keyed array cannot pair with a positional one");
        return error_hint(error, "add keys with `keyed(names, xs)`, or drop them with `values(a)`");
    }
    return true;
}

bool array_pair(Value array, size_t position, Value other, size_t *paired, Error *error) {
    *paired = position;
    if (array.array->keys.object == other.array->keys.object && array_length(array) == array_length(other))
        return true;
    if (!array_check_pairing(array, other, error))
        return false;
    Value key = array_key(array, position);
    if (array_find(other, key, paired))
        return true;
    error_set(error, NO_SPAN, "only one of the two arrays has the key %s", value_brief(key).text);
    return error_hint(error, "keyed arrays pair by key, so both need the same keys");
}

bool value_same(Value left, Value right, bool (*same_head)(Value left, Value right)) {
    if (left.type != right.type || left.integer == right.integer || !value_is_object(left))
        return value_identical(left, right);
    if (left.type == VALUE_ARRAY) {
        bool same = array_length(left) == array_length(right) &&
                    value_same(left.array->keys, right.array->keys, same_head);
        for (size_t position = 0; same && position < array_length(left); position++)
            same = value_same(array_item(left, position), array_item(right, position), same_head);
        return same;
    }
    bool same = left.object->value_count == right.object->value_count && same_head(left, right);
    for (uint32_t index = 0; same && index < left.object->value_count; index++)
        same = value_same(object_values(left.object)[index], object_values(right.object)[index], same_head);
    return same;
}

size_t value_rank(Value value) {
    size_t rank = 0;
    for (; value.type == VALUE_ARRAY; rank++)
        value = array_length(value) ? array_item(value, 0) : NO_VALUE;
    return rank;
}

size_t value_depth(Value value) {
    if (!value_is_object(value) || value.type == VALUE_CLOSURE)
        return 0;
    if (value.type == VALUE_ARRAY && value.array->depth)
        return value.array->depth;
    size_t deepest = 0;
    uint32_t first = value.type == VALUE_ARRAY ? LEADING_VALUES : 0;
    for (uint32_t index = first; index < value.object->value_count; index++) {
        size_t depth = value_depth(object_values(value.object)[index]);
        deepest = depth > deepest ? depth : deepest;
    }
    if (value.type == VALUE_ARRAY && value.object->references)
        value.array->depth = (uint32_t)deepest + 1;
    return deepest + 1;
}

static bool read_numbers(Value row, size_t length, Real *numbers, unsigned *flags) {
    if (row.type != VALUE_ARRAY || array_length(row) != length)
        return false;
    if (value_is_packed(row)) {
        for (size_t index = 0; index < length; index++)
            numbers[index] = real_number(packed_number(row.array, index));
        *flags |= row.flags;
        return true;
    }
    for (size_t index = 0; index < length; index++) {
        Value item = array_item(row, index);
        if (!value_is_number(item))
            return false;
        numbers[index] = value_to_real(item);
        *flags |= item.flags;
    }
    return true;
}

bool value_to_reals(Value value, size_t rank, Reals *reals) {
    *reals = (Reals){.flags = value.flags};
    if (value.type != VALUE_ARRAY || (array_length(value) && value_rank(value) != rank))
        return false;
    reals->rows = array_length(value);
    reals->columns = rank == 1 ? 1 : reals->rows ? array_length(array_item(value, 0)) : 0;
    reals->items = memory_resize(NULL, reals->rows, reals->columns * sizeof(Real));
    bool read = rank == 2 || read_numbers(value, reals->rows, reals->items, &reals->flags);
    for (size_t row = 0; rank == 2 && read && row < reals->rows; row++)
        read = read_numbers(array_item(value, row), reals->columns, reals->items + row * reals->columns,
                            &reals->flags);
    if (!read) {
        free(reals->items);
        reals->items = NULL;
    }
    return read;
}
