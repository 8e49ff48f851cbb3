/* Functions that make and rearrange arrays. */
#include "interp/slabs.h"

enum { SYMBOLIC_SORT_LIMIT = 200 }; /* its network is quadratic */

bool builtin_len(const Invocation *call, Value *result, Error *error) {
    Value collection = call->arguments[0];
    if (collection.type != VALUE_TABLE && !builtin_expect_array(call, collection, error))
        return false;
    size_t length = collection.type == VALUE_TABLE ? table_length(collection) : array_length(collection);
    *result = value_flagged(value_integer((int64_t)length), collection.flags & FROM_PICKING);
    return true;
}

bool builtin_concat(const Invocation *call, Value *result, Error *error) {
    size_t length = 0;
    for (size_t index = 0; index < call->count; index++)
        length += call->arguments[index].type == VALUE_ARRAY ? array_length(call->arguments[index]) : 1;
    if (length > ARRAY_LENGTH_LIMIT)
        return error_too_long(error);
    *result = array_new(length);
    Value *next = result->array->items;
    for (size_t index = 0; index < call->count; index++) {
        Value part = call->arguments[index];
        if (part.type != VALUE_ARRAY) {
            *next++ = value_retain(part);
            continue;
        }
        result->flags |= part.flags & FROM_PICKING;
        for (size_t position = 0; position < array_length(part); position++)
            *next++ = value_retain(array_item(part, position));
    }
    return true;
}

static Value copy_items(Value array) {
    Value copy = value_flagged(array_new(array_length(array)), array.flags);
    for (size_t position = 0; position < array_length(array); position++)
        copy.array->items[position] = value_retain(array_item(array, position));
    return copy;
}

static bool check_sortable(const Invocation *call, bool *has_symbols, Error *error) {
    Value array = call->arguments[0];
    if (!builtin_expect_array(call, array, error))
        return false;
    for (size_t position = 0; position < array_length(array); position++) {
        Value item = array_item(array, position);
        if (item.type != VALUE_TEXT && !value_is_number(item))
            return error_set(error, NO_SPAN, "`%s` takes numbers or texts, but this holds %s",
                             call->builtin->name, value_describe(item).text);
        *has_symbols |= item.type == VALUE_SYMBOL;
    }
    return true;
}

static bool sort_symbols(const Invocation *call, Value *result, Error *error) {
    Algebra *algebra = call->world->algebra;
    Reals reals;
    if (array_length(call->arguments[0]) > SYMBOLIC_SORT_LIMIT)
        return error_unstageable(error, "a long array of random values is sorted");
    if (!value_expect_reals(call->world, call->arguments[0], 1, &reals, error))
        return false;
    for (size_t round = 0; round < reals.rows; round++) {
        for (size_t low = round % 2; low + 1 < reals.rows; low += 2) {
            Real *pair = reals.items + low;
            Real least = REAL(algebra, MINIMUM, pair[0], pair[1]);
            pair[1] = REAL(algebra, MAXIMUM, pair[0], pair[1]);
            pair[0] = least;
        }
    }
    *result = array_from_reals(reals.items, reals.rows, reals.flags);
    free(reals.items);
    return true;
}

bool builtin_sort(const Invocation *call, Value *result, Error *error) {
    bool has_symbols = false;
    if (!check_sortable(call, &has_symbols, error))
        return false;
    if (has_symbols)
        return sort_symbols(call, result, error);
    *result = value_flagged(copy_items(call->arguments[0]),
                            value_deep_flags(call->arguments[0]) ? FROM_PICKING : 0);
    qsort(result->array->items, array_length(*result), sizeof(Value), value_compare_at);
    return true;
}

/* Most values repeat, so they are told apart by hashing and only the distinct ones are sorted. */
bool builtin_levels(const Invocation *call, Value *result, Error *error) {
    Value array = call->arguments[0];
    bool has_symbols = false;
    if (!check_sortable(call, &has_symbols, error))
        return false;
    if (has_symbols)
        return error_unstageable(error, "the levels depend on a random choice");
    Interner seen = {};
    Scalars distinct = {};
    for (size_t position = 0; position < array_length(array); position++) {
        Value level = array_item(array, position);
        if (!value_to_key(array_item(array, position), &level))
            level = value_real(array_item(array, position).real);
        int64_t identity[] = {level.type, level.integer};
        if (text_intern(&seen, (const char *)identity, sizeof identity)->id == distinct.count)
            VECTOR_PUSH(distinct, level);
    }
    *result =
        value_flagged(array_of(distinct.items, distinct.count), value_deep_flags(array) ? FROM_PICKING : 0);
    result->array->kind = ARRAY_LEVELS;
    qsort(result->array->items, distinct.count, sizeof(Value), value_compare_at);
    free(distinct.items);
    interner_free(&seen);
    return true;
}

bool builtin_filled(const Invocation *call, Value *result, Error *error) {
    size_t first_size = call->builtin->code == FILL_WITH_ARGUMENT;
    Value filled = first_size ? value_retain(call->arguments[0]) : value_integer(call->builtin->code);
    size_t elements = 1;
    for (size_t index = call->count; index > first_size; index--) {
        size_t size = 0;
        if (!builtin_expect_size(call, call->arguments[index - 1], elements, &size, error)) {
            value_release(filled);
            return false;
        }
        Value array = value_flagged(array_new(size), call->arguments[index - 1].flags ? FROM_PICKING : 0);
        for (size_t position = 0; position < size; position++)
            array.array->items[position] = value_retain(filled);
        value_replace(&filled, array);
        elements *= size ? size : 1;
    }
    if (!value_check_depth(filled, error))
        return false;
    *result = filled;
    return true;
}

bool builtin_keys(const Invocation *call, Value *result, Error *error) {
    Value collection = call->arguments[0];
    if (collection.type == VALUE_RECORD || collection.type == VALUE_TABLE) {
        *result = array_new(record_count(collection));
        for (size_t field = 0; field < record_count(collection); field++)
            result->array->items[field] = value_text(collection.record->names[field]);
        return true;
    }
    if (!builtin_expect_array(call, collection, error))
        return false;
    if (array_is_keyed(collection)) {
        *result = copy_items(collection.array->keys);
        result->array->kind = ARRAY_LEVELS;
    } else {
        *result = array_range(0, array_length(collection));
    }
    result->flags = collection.flags & FROM_PICKING;
    return true;
}

bool builtin_values(const Invocation *call, Value *result, Error *error) {
    Value collection = call->arguments[0];
    if (collection.type == VALUE_RECORD || collection.type == VALUE_TABLE) {
        *result = array_new(record_count(collection));
        for (size_t field = 0; field < record_count(collection); field++)
            result->array->items[field] = value_retain(record_item(collection, field));
        return true;
    }
    if (!builtin_expect_array(call, collection, error))
        return false;
    *result = copy_items(collection);
    return true;
}

bool builtin_keyed(const Invocation *call, Value *result, Error *error) {
    Value names = call->arguments[0];
    Value items = call->arguments[1];
    if (!builtin_expect_array(call, names, error) || !builtin_expect_array(call, items, error))
        return false;
    if (array_length(names) != array_length(items))
        return error_set(error, NO_SPAN, "there are %zu keys for %zu elements", array_length(names),
                         array_length(items));
    Value keys = array_new(array_length(names));
    for (size_t position = 0; position < array_length(names); position++) {
        if (!index_to_key(call->world, array_item(names, position), &keys.array->items[position], error)) {
            value_release(keys);
            return false;
        }
    }
    Value array = copy_items(items);
    Value repeated = array_set_keys(array, keys);
    if (!repeated.type) {
        *result = array;
        return true;
    }
    error_set(error, NO_SPAN, "the key %s occurs twice", value_brief(repeated).text);
    value_release(array);
    return error_hint(error, "keys are distinct; `levels(xs)` gives each value once");
}

static bool scalar_is_missing(const Elementwise *self, const Value *scalars, Value *result, Error *error) {
    if (value_is_unread_field(scalars[0]))
        return slabs_refuse(self->world, error);
    *result = value_flagged(value_boolean(scalars[0].type == VALUE_MISSING), scalars[0].flags & FROM_PICKING);
    return true;
}

bool builtin_is_missing(const Invocation *call, Value *result, Error *error) {
    return elementwise_apply(&(Elementwise){call->world, scalar_is_missing, .count = 1}, call->arguments,
                             result, error);
}
