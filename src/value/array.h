/* Arrays: positional or keyed. A matrix is an array of rows. */
#pragma once

#include "value/core.h"

/* The fuzzers divide the limits of size and work, so that what still takes long or much memory is a fault. */
#ifndef LIMIT_DIVISOR
#define LIMIT_DIVISOR 1
#endif

enum { ARRAY_LENGTH_LIMIT = 200000000 / LIMIT_DIVISOR };

typedef enum ArrayKind {
    ARRAY_PLAIN,
    ARRAY_RANGE,  /* start, start + 1, ... */
    ARRAY_LEVELS, /* like a range, it gives a loop its items as keys */
} ArrayKind;

typedef struct Array {
    Object object;
    size_t length;
    union {
        int64_t start; /* of a range */
        struct {       /* see value/packed.h */
            uint32_t first_cell;
            uint8_t item_type;
        };
    };
    ArrayKind kind;
    uint32_t depth; /* see value_depth; 0 until it is asked for */
    /* If set, this gives the items, borrowed, and `items` does not hold them. They are all numbers, or all
       vectors of numbers with one length. */
    Value (*read)(const struct Array *array, size_t position);
    Value keys;  /* an array of distinct integers or texts, or none if positional */
    Value order; /* positions in key order, or none if the keys are sorted */
    Value items[];
} Array;

/* Fill `items` with owned values before sharing it. */
Value array_new(size_t length);
/* Takes the items. */
Value array_of(const Value *items, size_t length);
Value array_range(int64_t start, size_t length);
/* Reals as a vector, or as a matrix from its rows laid end to end. */
Value array_from_reals(const Real *reals, size_t length, unsigned flags);
Value matrix_from_reals(const Real *reals, size_t rows, size_t columns, unsigned flags);

static inline size_t array_length(Value array) {
    return array.array->length;
}

/* Borrowed, and flagged as the array is. */
static inline Value array_item(Value array, size_t position) {
    const Array *items = array.array;
    return value_flagged(items->read ? items->read(items, position) : items->items[position], array.flags);
}

/* Whether reading it may still set off work, so that threads cannot share it. */
bool array_is_unfinished(Value array);

static inline bool array_is_keyed(Value array) {
    return array.array->keys.type != VALUE_NONE;
}

static inline Value array_key(Value array, size_t position) {
    return array_is_keyed(array) ? array_item(array.array->keys, position) : value_integer((int64_t)position);
}

/* The key that a loop over the array gives this item. */
static inline Value array_loop_key(Value array, size_t position) {
    return array.array->kind == ARRAY_PLAIN ? array_key(array, position) : array_item(array, position);
}

/* A value as a key: bare text or a bare integer. False if it is neither text nor whole. */
bool value_to_key(Value value, Value *key);
/* `key` comes from value_to_key. */
bool array_find(Value array, Value key, size_t *position);

/* Gives a new array its keys, which it takes; 0, 1, 2, ... leave it positional. Returns a key that occurs
   twice, or else no value. */
Value array_set_keys(Value array, Value keys);
/* A new array with the length and keys of `model`. */
Value array_like(Value model);
/* The position in `other` that pairs with `position` in `array`, by key or by position. The error has no
 * place. */
bool array_pair(Value array, size_t position, Value other, size_t *paired, Error *error);
/* Whether the lengths agree and both or neither are keyed. */
bool array_check_pairing(Value array, Value other, Error *error);

/* Whether two values have the same content, bit for bit. `same_head` compares what objects other than arrays
   hold beside their values. */
bool value_same(Value left, Value right, bool (*same_head)(Value left, Value right));

/* 0 for a scalar, 1 for a vector, 2 for a matrix: how often the first item is an array. */
size_t value_rank(Value value);
/* How deeply arrays, records and distributions nest in it; 0 for a scalar. */
size_t value_depth(Value value);

/* The numbers of a vector, or of a matrix row by row. Free `items`. */
typedef struct Reals {
    Real *items;
    size_t rows, columns; /* a vector has one column */
    unsigned flags;
} Reals;

/* False, with nothing to free, unless `value` has that rank (1 or 2), is rectangular and holds only numbers.
 */
bool value_to_reals(Value value, size_t rank, Reals *reals);
