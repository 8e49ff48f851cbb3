/* Functions of numbers, and reductions. */
#include "interp/builtins.h"

static Real real_function(Algebra *algebra, int code, Real first, Real last) {
    return real_apply(algebra, (Operation)code, (Real[OPERAND_LIMIT]){first, last});
}

static bool scalar_function(const Elementwise *self, const Value *scalars, Value *result, Error *error) {
    Operation operation = (Operation)self->code;
    Value first = scalars[0];
    Value last = scalars[self->count - 1];
    if (!value_expect_number(self->world, first, error) || !value_expect_number(self->world, last, error))
        return false;
    bool keeps_whole = operation == OP_ABS || operation == OP_MINIMUM || operation == OP_MAXIMUM;
    bool whole = value_number_type(first) != VALUE_REAL && value_number_type(last) != VALUE_REAL;
    if (whole && first.type != VALUE_SYMBOL && last.type != VALUE_SYMBOL &&
        (keeps_whole || operation_is_step(operation))) {
        if (operation == OP_ABS && first.integer < 0) /* a double would round a large one */
            return operator_apply(self->world, OPERATOR_NEGATE, &first, result, error);
        *result = value_integer((first.integer < last.integer) == (operation == OP_MINIMUM) ? first.integer
                                                                                            : last.integer);
    } else {
        Real real =
            real_function(self->world->algebra, self->code, value_to_real(first), value_to_real(last));
        *result = value_from_real(real, operation_is_step(operation) || (whole && keeps_whole) ? VALUE_INTEGER
                                                                                               : VALUE_REAL);
    }
    result->flags = first.flags | last.flags;
    return true;
}

static bool apply_scalar(const Invocation *call, Operation operation, const Value *operands, Value *result,
                         Error *error) {
    Elementwise function = {call->world,    scalar_function,
                            (int)operation, (size_t)operation_operand_count(operation),
                            true,           operation_is_step(operation) ? NULL : real_function};
    return elementwise_apply(&function, operands, result, error);
}

bool builtin_scalar(const Invocation *call, Value *result, Error *error) {
    return apply_scalar(call, (Operation)call->builtin->code, call->arguments, result, error);
}

bool builtin_sum(const Invocation *call, Value *result, Error *error) {
    return value_total(call->world, call->arguments[0], result, error);
}

static bool fail_too_few(const Invocation *call, size_t fewest, Error *error) {
    return error_set(error, NO_SPAN, "`%s` needs at least %s", call->builtin->name,
                     fewest == 1 ? "one element" : "two elements");
}

typedef Real Reduction(Algebra *algebra, Reals *reals);

static bool reduce(const Invocation *call, size_t fewest, Reduction *reduction, Value *result, Error *error) {
    Reals reals;
    if (!value_flatten(call->world, call->arguments[0], &reals, error))
        return false;
    if (reals.rows >= fewest)
        *result =
            value_flagged(value_from_real(reduction(call->world->algebra, &reals), VALUE_REAL), reals.flags);
    free(reals.items);
    return reals.rows >= fewest || fail_too_few(call, fewest, error);
}

static Real mean_of(Algebra *algebra, Reals *reals) {
    return real_divide(algebra, real_sum(algebra, reals->items, reals->rows),
                       real_number((double)reals->rows));
}

static Real deviation_of(Algebra *algebra, Reals *reals) {
    Real mean = mean_of(algebra, reals);
    for (size_t index = 0; index < reals->rows; index++)
        reals->items[index] = REAL(algebra, SQUARE, real_subtract(algebra, reals->items[index], mean));
    Real squares = real_sum(algebra, reals->items, reals->rows);
    return REAL(algebra, SQRT, real_divide(algebra, squares, real_number((double)reals->rows - 1)));
}

static Real log_sum_exp_of(Algebra *algebra, Reals *reals) {
    return real_log_sum_exp(algebra, reals->items, reals->rows);
}

bool builtin_mean(const Invocation *call, Value *result, Error *error) {
    return reduce(call, 1, mean_of, result, error);
}

bool builtin_sd(const Invocation *call, Value *result, Error *error) {
    return reduce(call, 2, deviation_of, result, error);
}

bool builtin_log_sum_exp(const Invocation *call, Value *result, Error *error) {
    if (call->count == 2)
        return apply_scalar(call, OP_LOG_ADD_EXP, call->arguments, result, error);
    return reduce(call, 0, log_sum_exp_of, result, error);
}

bool builtin_extreme(const Invocation *call, Value *result, Error *error) {
    if (call->count == 2)
        return builtin_scalar(call, result, error);
    Scalars scalars = {};
    scalars_append(&scalars, call->arguments[0]);
    bool found = scalars.count ? value_expect_number(call->world, scalars.items[0], error)
                               : fail_too_few(call, 1, error);
    Value best = found ? scalars.items[0] : NO_VALUE;
    for (size_t index = 1; found && index < scalars.count; index++)
        found = apply_scalar(call, (Operation)call->builtin->code, (Value[]){best, scalars.items[index]},
                             &best, error);
    free(scalars.items);
    if (found)
        *result = best;
    return found;
}

bool builtin_softmax(const Invocation *call, Value *result, Error *error) {
    Algebra *algebra = call->world->algebra;
    Reals reals;
    if (!value_expect_reals(call->world, call->arguments[0], 1, &reals, error))
        return false;
    Real total = log_sum_exp_of(algebra, &reals);
    *result = array_like(call->arguments[0]);
    for (size_t index = 0; index < reals.rows; index++) {
        Real share = REAL(algebra, EXP, real_subtract(algebra, reals.items[index], total));
        result->array->items[index] = value_flagged(value_from_real(share, VALUE_REAL), reals.flags);
    }
    free(reals.items);
    return true;
}

bool builtin_running(const Invocation *call, Value *result, Error *error) {
    Value array = call->arguments[0];
    Operator operation = (Operator)call->builtin->code;
    if (!builtin_expect_array(call, array, error))
        return false;
    Value running = value_flagged(array_like(array), array.flags);
    Value *items = running.array->items;
    for (size_t position = 0; position < array_length(array); position++) {
        Value pair[] = {position ? items[position - 1] : value_integer(operation == OPERATOR_MULTIPLY),
                        array_item(array, position)};
        if (!operator_apply(call->world, operation, pair, &items[position], error)) {
            value_release(running);
            return false;
        }
    }
    *result = running;
    return true;
}

static bool give_truth(const Invocation *call, Real truth, Value *result) {
    unsigned flags =
        value_deep_flags(call->arguments[0]) | value_deep_flags(call->arguments[call->count - 1]);
    *result = value_flagged(value_from_real(truth, VALUE_BOOLEAN), flags);
    return true;
}

bool builtin_all(const Invocation *call, Value *result, Error *error) {
    Real truth = {};
    return value_all_true(call->world, call->arguments[0], &truth, error) && give_truth(call, truth, result);
}

bool builtin_any(const Invocation *call, Value *result, Error *error) {
    Value negated = NO_VALUE;
    Real none = {};
    bool read = operator_apply(call->world, OPERATOR_NOT, call->arguments, &negated, error) &&
                value_all_true(call->world, negated, &none, error);
    value_release(negated);
    return read && give_truth(call, REAL(call->world->algebra, NOT, none), result);
}

static Real same_values(const World *world, Value left, Value right) {
    Error unlike;
    Value scalar = NO_VALUE;
    if (!value_is_object(left) && !value_is_object(right))
        return operator_apply(world, OPERATOR_EQUAL, (Value[]){left, right}, &scalar, &unlike)
                   ? value_to_real(scalar)
                   : real_number(0);
    if (left.type != right.type || left.type == VALUE_CLOSURE || left.type == VALUE_DISTRIBUTION)
        return real_number(value_identical(left, right));
    bool is_array = left.type == VALUE_ARRAY;
    size_t count = is_array ? array_length(left) : record_count(left);
    Real same = real_number(count == (is_array ? array_length(right) : record_count(right)));
    for (size_t position = 0, paired = 0; position < count && (same.symbol || same.number != 0); position++) {
        if (is_array && !array_pair(left, position, right, &paired, &unlike))
            return real_number(0);
        Real items = is_array ? same_values(world, array_item(left, position), array_item(right, paired))
                              : same_values(world, record_item(left, position),
                                            record_find(right, left.record->names[position]));
        same = REAL(world->algebra, AND, same, items);
    }
    return same;
}

bool builtin_equal(const Invocation *call, Value *result, Error *error) {
    (void)error;
    return give_truth(call, same_values(call->world, call->arguments[0], call->arguments[1]), result);
}
