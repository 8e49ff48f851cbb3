#include "interp/slabs.h"

#include <stdckdint.h>

static bool check_ranks(Value left, Value right, Error *error) {
    if (!array_check_pairing(left, right, error))
        return false;
    if (!array_length(left) ||
        (array_item(left, 0).type == VALUE_ARRAY) == (array_item(right, 0).type == VALUE_ARRAY))
        return true;
    error_set(error, NO_SPAN, "the shapes differ: %s against %s", value_describe(left).text,
              value_describe(right).text);
    return error_hint(
        error,
        "nothing is stretched; `@` is the matrix product, and `[row + v for row in X]` goes row by row");
}

static bool is_plain(Value operand) {
    return !operand.flags &&
           (value_is_packed(operand) ? !array_is_keyed(operand) : type_is_packable(operand.type));
}

static bool is_real(Value plain) {
    return (plain.type == VALUE_ARRAY ? plain.array->item_type : plain.type) == VALUE_REAL;
}

static inline Real plain_number(Value plain, size_t position) {
    return real_number(plain.type == VALUE_ARRAY ? packed_number(plain.array, position)
                                                 : value_to_double(plain));
}

/* Packed numbers need no checks, flags or values on the way. */
static bool apply_to_packed(const Elementwise *function, const Value *operands, Value *result) {
    Value left = operands[0], right = operands[function->count - 1];
    if (!function->on_reals || !is_plain(left) || !is_plain(right) || !(is_real(left) || is_real(right)))
        return false;
    Value array = packed_like(left.type == VALUE_ARRAY ? left : right, VALUE_REAL);
    for (size_t position = 0; position < array_length(array); position++) {
        Real real = function->on_reals(function->world->algebra, function->code, plain_number(left, position),
                                       plain_number(right, position));
        packed_words(array.array)[position] = value_real(real.number).integer;
    }
    *result = array;
    return true;
}

bool elementwise_apply(const Elementwise *function, const Value *operands, Value *result, Error *error) {
    bool left_spreads = operands[0].type == VALUE_ARRAY;
    bool right_spreads = function->count == 2 && operands[1].type == VALUE_ARRAY;
    if (!left_spreads && !right_spreads)
        return function->apply(function, operands, result, error);
    if (left_spreads && right_spreads && !check_ranks(operands[0], operands[1], error))
        return false;
    if (apply_to_packed(function, operands, result) ||
        (function->is_total && defer_elementwise(function, operands, result)))
        return true;
    Value shape = operands[!left_spreads];
    Value array = array_length(shape) ? NO_VALUE : array_like(shape);
    Value scalars[] = {operands[0], operands[function->count - 1]};
    for (size_t position = 0; position < array_length(shape); position++) {
        size_t paired = position;
        bool applied = world_has_room(function->world, error) &&
                       (!right_spreads || !array_is_keyed(shape) ||
                        array_pair(shape, position, operands[1], &paired, error));
        if (left_spreads)
            scalars[0] = array_item(operands[0], position);
        if (applied && right_spreads)
            scalars[1] = array_item(operands[1], paired);
        Value item = NO_VALUE;
        bool nests = scalars[0].type == VALUE_ARRAY || scalars[function->count - 1].type == VALUE_ARRAY;
        if (!applied || !(nests ? elementwise_apply : function->apply)(function, scalars, &item, error)) {
            value_release(array);
            return false;
        }
        array_fill(&array, shape, position, item);
    }
    *result = value_flagged(array, shape.flags & FROM_PICKING);
    return true;
}

/* Data that is combined with a picked number is no longer just picked: it is computed from the choice. */
static unsigned combined_flags(Value left, Value right) {
    unsigned flags = left.flags | right.flags;
    bool mixes = (left.cell && !right.cell && (right.flags & FROM_PICKING)) ||
                 (right.cell && !left.cell && (left.flags & FROM_PICKING));
    return mixes ? flags | FROM_DISCRETE : flags;
}

static bool is_known_integer(Value value) {
    return value.type == VALUE_INTEGER || value.type == VALUE_BOOLEAN;
}

static bool power_overflows(int64_t base, int64_t exponent, int64_t *power) {
    for (*power = 1; exponent; exponent /= 2)
        if ((exponent % 2 && ckd_mul(power, *power, base)) || (exponent > 1 && ckd_mul(&base, base, base)))
            return true;
    return false;
}

static bool quotient_overflows(Operator operation, int64_t left, int64_t right, int64_t *result) {
    if (right == -1)
        return ckd_mul(result, left, operation == OPERATOR_MODULO ? 0 : -1);
    bool rounds_down = left % right != 0 && (left < 0) != (right < 0);
    *result =
        operation == OPERATOR_MODULO ? left % right + (rounds_down ? right : 0) : left / right - rounds_down;
    return false;
}

static bool integer_arithmetic(Operator operation, int64_t left, int64_t right, Value *result, Error *error) {
    int64_t whole = 0;
    bool overflows = false;
    switch (operation) {
    case OPERATOR_ADD:
        overflows = ckd_add(&whole, left, right);
        break;
    case OPERATOR_SUBTRACT:
        overflows = ckd_sub(&whole, left, right);
        break;
    case OPERATOR_MULTIPLY:
        overflows = ckd_mul(&whole, left, right);
        break;
    case OPERATOR_POWER:
        overflows = power_overflows(left, right, &whole);
        break;
    default:
        if (!right) {
            error_set(error, NO_SPAN, "`%s` by zero", operator_text(operation));
            return error_hint(error, "test the divisor first, as in `if n == 0 then ... else ...`");
        }
        overflows = quotient_overflows(operation, left, right, &whole);
    }
    *result = value_integer(whole);
    return !overflows || error_overflow(error);
}

static Real real_arithmetic(Algebra *algebra, int code, Real left, Real right) {
    switch ((Operator)code) {
    case OPERATOR_ADD:
        return real_add(algebra, left, right);
    case OPERATOR_SUBTRACT:
        return real_subtract(algebra, left, right);
    case OPERATOR_MULTIPLY:
        return real_multiply(algebra, left, right);
    case OPERATOR_DIVIDE:
        return real_divide(algebra, left, right);
    case OPERATOR_MODULO:
        return REAL(algebra, MODULO, left, right);
    default:
        return !right.symbol && right.number == 2 ? REAL(algebra, SQUARE, left)
                                                  : REAL(algebra, POWER, left, right);
    }
}

static bool arithmetic(const Elementwise *self, const Value *scalars, Value *result, Error *error) {
    Operator operation = (Operator)self->code;
    Value left = scalars[0];
    Value right = scalars[1];
    if (!(value_is_number(left) && value_is_number(right)))
        return value_expect_number(self->world, left, error) &&
               value_expect_number(self->world, right, error);
    bool stays_whole = operation != OPERATOR_DIVIDE &&
                       (operation != OPERATOR_POWER || (is_known_integer(right) && right.integer >= 0));
    if (operation == OPERATOR_FLOOR_DIVIDE) {
        if (!value_to_count(self->world, scalars[0], &left.integer, error) ||
            !value_to_count(self->world, scalars[1], &right.integer, error))
            return false;
    } else if (!stays_whole || !is_known_integer(left) || !is_known_integer(right)) {
        Real real =
            real_arithmetic(self->world->algebra, self->code, value_to_real(left), value_to_real(right));
        bool whole =
            stays_whole && value_number_type(left) != VALUE_REAL && value_number_type(right) != VALUE_REAL;
        *result =
            real.symbol ? value_from_real(real, whole ? VALUE_INTEGER : VALUE_REAL) : value_real(real.number);
        result->flags = (uint8_t)combined_flags(left, right);
        return true;
    }
    if (!integer_arithmetic(operation, left.integer, right.integer, result, error))
        return false;
    result->flags = (uint8_t)combined_flags(left, right);
    return true;
}

static bool comparison(const Elementwise *self, const Value *scalars, Value *result, Error *error) {
    Algebra *algebra = self->world->algebra;
    Operator operation = (Operator)self->code;
    bool reversed = operation == OPERATOR_GREATER || operation == OPERATOR_GREATER_EQUAL;
    Value left = scalars[reversed];
    Value right = scalars[!reversed];
    Real first = {};
    Real second = {};
    if ((left.type == VALUE_TEXT && right.type == VALUE_TEXT) ||
        (is_known_integer(left) && is_known_integer(right))) {
        first = real_number(value_compare(left, right));
    } else if (value_number_type(left) == VALUE_TEXT && value_number_type(right) == VALUE_TEXT) {
        if (operation != OPERATOR_EQUAL && operation != OPERATOR_NOT_EQUAL)
            return error_unstageable(error, "random texts are put in order");
        first = key_to_real(left);
        second = key_to_real(right);
    } else if (value_is_number(left) && value_is_number(right)) {
        first = value_to_real(left);
        second = value_to_real(right);
    } else {
        error_set(error, NO_SPAN, "cannot compare %s with %s", value_describe(scalars[0]).text,
                  value_describe(scalars[1]).text);
        error_hint(error, "numbers compare with numbers and text with text; `equal(a, b)` takes any values");
        return hint_at_stray_text(self->world, left.type == VALUE_TEXT ? left : right, error);
    }
    Real truth = {};
    if (operation == OPERATOR_LESS || operation == OPERATOR_GREATER)
        truth = real_less(algebra, first, second);
    else if (operation == OPERATOR_LESS_EQUAL || operation == OPERATOR_GREATER_EQUAL)
        truth = real_less_equal(algebra, first, second);
    else
        truth = REAL(algebra, EQUAL, first, second);
    if (operation == OPERATOR_NOT_EQUAL)
        truth = REAL(algebra, NOT, truth);
    *result = value_flagged(value_from_real(truth, VALUE_BOOLEAN), left.flags | right.flags);
    return true;
}

static bool logic(const Elementwise *self, const Value *scalars, Value *result, Error *error) {
    Real truths[OPERAND_LIMIT] = {};
    for (size_t index = 0; index < self->count; index++)
        if (!value_to_truth(self->world, scalars[index], &truths[index], error))
            return false;
    Real truth = real_apply(self->world->algebra, (Operation)self->code, truths);
    *result = value_flagged(value_from_real(truth, VALUE_BOOLEAN),
                            scalars[0].flags | scalars[self->count - 1].flags);
    return true;
}

bool operator_logical(const World *world, Operation operation, const Value *operands, Value *result,
                      Error *error) {
    return elementwise_apply(&(Elementwise){world, logic, (int)operation, .count = 2}, operands, result,
                             error);
}

static bool make_range(const World *world, bool inclusive, const Value *operands, Value *result,
                       Error *error) {
    int64_t start = 0;
    int64_t end = 0;
    if (!value_to_count(world, operands[0], &start, error) ||
        !value_to_count(world, operands[1], &end, error))
        return false;
    uint64_t span = (uint64_t)end - (uint64_t)start;
    if (end >= start && span >= ARRAY_LENGTH_LIMIT)
        return error_too_long(error);
    *result = value_flagged(array_range(start, end < start ? 0 : span + inclusive),
                            operands[0].flags | operands[1].flags ? FROM_PICKING : 0);
    return true;
}

bool operator_apply(const World *world, Operator operation, const Value *operands, Value *result,
                    Error *error) {
    bool counts = operation == OPERATOR_FLOOR_DIVIDE;
    Elementwise function = {world, arithmetic, (int)operation, 2, !counts, counts ? NULL : real_arithmetic};
    switch (operation) {
    case OPERATOR_NEGATE:
        function.code = OPERATOR_MULTIPLY;
        return elementwise_apply(&function, (Value[]){value_integer(-1), operands[0]}, result, error);
    case OPERATOR_NOT:
        return elementwise_apply(&(Elementwise){world, logic, OP_NOT, .count = 1}, operands, result, error);
    case OPERATOR_PRODUCT:
        return operator_product(world, operands[0], operands[1], result, error);
    case OPERATOR_RANGE:
    case OPERATOR_RANGE_INCLUSIVE:
        return make_range(world, operation == OPERATOR_RANGE_INCLUSIVE, operands, result, error);
    default:
        if (operation >= OPERATOR_EQUAL) {
            function.apply = comparison;
            function.on_reals = NULL;
        } else if (value_is_number(operands[0]) && value_is_number(operands[1])) {
            return arithmetic(&function, operands, result, error);
        }
        return elementwise_apply(&function, operands, result, error);
    }
}
