/* Reading values as numbers, truths and counts. */
#include "interp/operators.h"

#include <stdckdint.h>

bool hint_at_stray_text(const World *world, Value value, Error *error) {
    while (value.type == VALUE_ARRAY && array_length(value))
        value = array_item(value, 0);
    const Text *content = NULL;
    uint32_t stray = value.type == VALUE_TEXT && value.cell
                         ? dataset_first_non_number(world->dataset, value.cell, &content)
                         : 0;
    if (stray)
        error_hint(error, "the column is text because %s is \"%s\", which is not a number",
                   dataset_describe_cell(world->dataset, stray).text, content->bytes);
    return false;
}

bool value_expect_number(const World *world, Value value, Error *error) {
    if (value_is_number(value))
        return true;
    if (value.cell)
        error_set(error, NO_SPAN, "a number is needed, but %s is %s",
                  dataset_describe_cell(world->dataset, value.cell).text, value_brief(value).text);
    else
        error_set(error, NO_SPAN, "a number is needed, but this is %s", value_describe(value).text);
    if (value.type == VALUE_DISTRIBUTION)
        return error_hint(error, "draw from it first, with `sample x ~ ...`");
    if (value.type == VALUE_CLOSURE || value.type == VALUE_BUILTIN)
        return error_hint(error, "call it with `( )`; if you meant a value of your own, define it first");
    if (value.type == VALUE_RECORD || value.type == VALUE_TABLE)
        return error_hint(error, "pick a field or a column, as in `t.name`");
    error_hint(error, value.type == VALUE_TEXT ? "compare text with `==`, or use it as an index"
                                               : "pick one element with `[ ]`, or count them with `len`");
    return hint_at_stray_text(world, value, error);
}

bool value_to_truth(const World *world, Value value, Real *truth, Error *error) {
    if (value_is_number(value)) {
        *truth = value_to_real(value);
        if (truth->symbol && value.symbol_type != VALUE_BOOLEAN) {
            Algebra *algebra = world->algebra;
            Real number = *truth;
            *truth = REAL(algebra, EQUAL, number, real_number(1));
            if (real_insist(algebra, REAL(algebra, OR, *truth, REAL(algebra, EQUAL, number, real_number(0)))))
                return true;
        } else if (truth->number == 0 || truth->number == 1) {
            return true;
        }
    }
    error_set(error, NO_SPAN, "true or false is needed, but %s is %s",
              value.cell ? dataset_describe_cell(world->dataset, value.cell).text : "this",
              value_is_object(value) ? value_describe(value).text : value_brief(value).text);
    return error_hint(error, value.type == VALUE_ARRAY
                                 ? "use `all` or `any`, or go element by element with `[... for x in xs]`"
                                 : "only 0 and 1 count as truths; write a comparison");
}

bool value_to_count(const World *world, Value value, int64_t *count, Error *error) {
    if (value_to_integer(value, count))
        return true;
    if (value.type == VALUE_SYMBOL)
        return error_unstageable(error, "a size or a count depends on a random choice");
    if (!value_expect_number(world, value, error))
        return false;
    error_set(error, NO_SPAN, "a whole number is needed, but this is %s", value_brief(value).text);
    return error_hint(error, "`/` gives a real; `//`, `floor` and `round` give whole numbers");
}

void scalars_append(Scalars *scalars, Value value) {
    if (value.type != VALUE_ARRAY) {
        VECTOR_PUSH(*scalars, value);
        return;
    }
    VECTOR_RESERVE(*scalars, scalars->count + array_length(value));
    for (size_t position = 0; position < array_length(value); position++)
        scalars_append(scalars, array_item(value, position));
}

bool value_flatten(const World *world, Value value, Reals *reals, Error *error) {
    if (value_to_reals(value, 1, reals))
        return true;
    Scalars scalars = {};
    scalars_append(&scalars, value);
    *reals = (Reals){.items = NEW(Real, scalars.count),
                     .rows = scalars.count,
                     .columns = 1,
                     .flags = value_deep_flags(value)};
    bool numeric = true;
    for (size_t index = 0; numeric && index < scalars.count; index++) {
        numeric = value_expect_number(world, scalars.items[index], error);
        reals->items[index] = value_to_real(scalars.items[index]);
    }
    free(scalars.items);
    if (!numeric) {
        free(reals->items);
        reals->items = NULL;
    }
    return numeric;
}

bool value_expect_reals(const World *world, Value value, size_t rank, Reals *reals, Error *error) {
    if (value_to_reals(value, rank, reals))
        return true;
    if (value.type == VALUE_ARRAY && !value_flatten(world, value, reals, error))
        return false;
    free(reals->items);
    reals->items = NULL;
    if (rank == 2 && value_rank(value) == 2) {
        error_set(error, NO_SPAN, "the rows of this matrix differ in length");
        return error_hint(error, "a matrix is an array of equally long arrays of numbers");
    }
    return error_set(error, NO_SPAN, "%s is needed, but this is %s", rank == 1 ? "a vector" : "a matrix",
                     value_describe(value).text);
}

bool value_all_true(const World *world, Value value, Real *truth, Error *error) {
    if (value.type != VALUE_ARRAY)
        return value_to_truth(world, value, truth, error);
    *truth = real_number(1);
    for (size_t position = 0; position < array_length(value); position++) {
        Real item = {};
        if (!value_all_true(world, array_item(value, position), &item, error))
            return false;
        *truth = REAL(world->algebra, AND, *truth, item);
    }
    return true;
}

/* False as soon as a scalar is not a known whole number. */
static bool add_integers(Value value, int64_t *total, bool *overflowed) {
    if (value.type != VALUE_ARRAY) {
        *overflowed |= ckd_add(total, *total, value.integer);
        return value.type == VALUE_INTEGER || value.type == VALUE_BOOLEAN;
    }
    for (size_t position = 0; position < array_length(value); position++)
        if (!add_integers(array_item(value, position), total, overflowed))
            return false;
    return true;
}

static bool holds_real(Value value) {
    for (size_t position = 0; value.type == VALUE_ARRAY && position < array_length(value); position++)
        if (holds_real(array_item(value, position)))
            return true;
    return value_number_type(value) == VALUE_REAL;
}

bool value_total(const World *world, Value value, Value *total, Error *error) {
    int64_t whole = 0;
    bool overflowed = false;
    if (add_integers(value, &whole, &overflowed)) {
        *total = value_flagged(value_integer(whole), value_deep_flags(value));
        return !overflowed || error_overflow(error);
    }
    Reals reals;
    if (!value_flatten(world, value, &reals, error))
        return false;
    *total = value_flagged(value_from_real(real_sum(world->algebra, reals.items, reals.rows),
                                           holds_real(value) ? VALUE_REAL : VALUE_INTEGER),
                           reals.flags);
    free(reals.items);
    return true;
}

bool error_too_deep(Error *error) {
    error_set(error, NO_SPAN, "values may nest at most %d deep", VALUE_DEPTH_LIMIT);
    return error_hint(error, "to lengthen an array, write `concat(xs, x)` and not `[xs, x]`");
}

bool error_too_long(Error *error) {
    error_set(error, NO_SPAN, "this array would pass the limit of %d elements", ARRAY_LENGTH_LIMIT);
    return error_hint(error, "check the sizes that it is made from");
}

bool error_overflow(Error *error) {
    error_set(error, NO_SPAN, "the result overflows a 64-bit integer");
    return error_hint(error, "write a number with a point, as in `2.0`, to compute with reals");
}

bool value_check_depth(Value value, Error *error) {
    if (value_depth(value) <= VALUE_DEPTH_LIMIT)
        return true;
    value_release(value);
    return error_too_deep(error);
}

bool index_to_key(const World *world, Value index, Value *key, Error *error) {
    if (value_to_key(index, key))
        return true;
    if (index.type == VALUE_SYMBOL)
        return error_unstageable(error, "an index depends on a random choice");
    error_set(error, NO_SPAN, "an index is a whole number or text, but %s is %s",
              index.cell ? dataset_describe_cell(world->dataset, index.cell).text : "this",
              value_brief(index).text);
    return error_hint(error, "`//`, `floor` and `round` give whole numbers");
}
