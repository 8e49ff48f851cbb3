/* Operators, and the pieces of them that built-in functions share. Operands hold no `missing`. */
#pragma once

#include "interp/interp.h"

bool operator_apply(const World *world, Operator operation, const Value *operands, Value *result,
                    Error *error);
/* OP_AND or OP_OR on two operands, element by element. */
bool operator_logical(const World *world, Operation operation, const Value *operands, Value *result,
                      Error *error);
bool operator_product(const World *world, Value left, Value right, Value *result, Error *error);

/* A function of one or two scalars. `code` says which, if it stands for several. */
typedef struct Elementwise {
    const World *world;
    bool (*apply)(const struct Elementwise *self, const Value *scalars, Value *result, Error *error);
    int code;
    size_t count;
    bool is_total; /* it cannot fail on numbers of which one is a symbol */
    /* If set, the real that `apply` gives for numbers of which one is a real. */
    Real (*on_reals)(Algebra *algebra, int code, Real left, Real right);
} Elementwise;

/* A scalar pairs with anything, and arrays pair by key or position. */
bool elementwise_apply(const Elementwise *function, const Value *operands, Value *result, Error *error);

/* A number, or a text as the id that a symbol for it would hold. */
static inline Real key_to_real(Value key) {
    return key.type == VALUE_TEXT ? real_number(key.text->id) : value_to_real(key);
}

bool value_expect_number(const World *world, Value value, Error *error);
bool value_to_truth(const World *world, Value value, Real *truth, Error *error);
/* A whole number that is known now, such as a length. */
bool value_to_count(const World *world, Value value, int64_t *count, Error *error);
bool index_to_key(const World *world, Value index, Value *key, Error *error);
/* These report a limit that a value would pass, and return false. */
bool error_too_deep(Error *error);
bool error_too_long(Error *error);
bool error_overflow(Error *error);
/* Releases a new collection that nests too deeply. */
bool value_check_depth(Value value, Error *error);
/* These two go over every scalar of an array of any rank. */
bool value_all_true(const World *world, Value value, Real *truth, Error *error);
bool value_total(const World *world, Value value, Value *total, Error *error);

/* The scalars of a value in order. It starts zeroed, and ends with free(scalars.items). */
typedef VECTOR(Value) Scalars;
void scalars_append(Scalars *scalars, Value value);
/* Every scalar as a number, with the flags of all that it came from. Free `items`. */
bool value_flatten(const World *world, Value value, Reals *reals, Error *error);
bool value_expect_reals(const World *world, Value value, size_t rank, Reals *reals, Error *error);

/* If `value` holds text from a CSV column that one stray cell kept from being numeric, the hint names that
 * cell. */
bool hint_at_stray_text(const World *world, Value value, Error *error);
