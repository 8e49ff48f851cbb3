#include "math/range.h"

Range range_union(Range first, Range second) {
    if (isnan(first.low) || isnan(second.low))
        return RANGE_UNKNOWN;
    return (Range){first.low < second.low ? first.low : second.low,
                   first.high > second.high ? first.high : second.high};
}

/* For operations of one or two operands that are monotone in each. */
static Range corners(Operation operation, const Range *operands) {
    int count = operation_operand_count(operation);
    Range range = {INFINITY, -INFINITY};
    for (int corner = 0; corner < 1 << count; corner++) {
        double numbers[OPERAND_LIMIT] = {};
        for (int index = 0; index < count; index++)
            numbers[index] = corner >> index & 1 ? operands[index].high : operands[index].low;
        double value = operation_value(operation, numbers);
        range = range_union(range, (Range){value, value});
    }
    return range;
}

static double clamp(double number, double low, double high) {
    return number < low ? low : number > high ? high : number;
}

static Range clamped(Range range, double low, double high) {
    return (Range){clamp(range.low, low, high), clamp(range.high, low, high)};
}

static Range magnitude(Range range) {
    return (Range){fmax(0, fmax(range.low, -range.high)), fmax(-range.low, range.high)};
}

static Range without_overflow(Operation operation, const Range *operands, bool positive) {
    return clamped(corners(operation, operands), positive ? DBL_MIN : -DBL_MAX, DBL_MAX);
}

static Range of_finite_operands(Operation operation, const Range *operands) {
    bool positive = operands[0].low > 0;
    switch (operation) {
    case OP_ADD:
    case OP_SUBTRACT:
    case OP_NEGATE:
    case OP_MINIMUM:
    case OP_MAXIMUM:
    case OP_EXPM1:
    case OP_TANH:
    case OP_LOG_ADD_EXP:
    case OP_FLOOR:
    case OP_CEIL:
    case OP_ROUND:
        return without_overflow(operation, operands, false);
    case OP_DIVIDE:
        if (magnitude(operands[1]).low == 0)
            return RANGE_UNKNOWN;
        return without_overflow(operation, operands, positive && operands[1].low > 0);
    case OP_MULTIPLY:
        return without_overflow(operation, operands, positive && operands[1].low > 0);
    case OP_POWER:
        return positive ? without_overflow(operation, operands, true) : RANGE_UNKNOWN;
    case OP_ABS:
    case OP_SQUARE: {
        Range size[OPERAND_LIMIT] = {magnitude(operands[0])};
        return without_overflow(operation, size, size[0].low > 0);
    }
    case OP_EXP:
        return without_overflow(operation, operands, true);
    case OP_INV_LOGIT:
        return clamped(corners(operation, operands), DBL_MIN, 1 - DBL_EPSILON / 2);
    case OP_SIN:
    case OP_COS:
        return (Range){-1, 1};
    case OP_SQRT:
    case OP_LOG:
    case OP_LOG1P:
    case OP_LOG1M:
    case OP_LOGIT:
    case OP_LOG_INV_LOGIT:
        return corners(operation, operands);
    default:
        return RANGE_UNKNOWN;
    }
}

static Range truth(bool always, bool never) {
    return (Range){always, !never};
}

Range range_of_operation(Operation operation, const Range *operands) {
    const Range *left = operands, *right = operands + 1;
    switch (operation) {
    case OP_LESS:
        return truth(left->high < right->low, left->low >= right->high);
    case OP_LESS_EQUAL:
        return truth(left->high <= right->low, left->low > right->high);
    case OP_EQUAL:
        return truth(false, left->high < right->low || left->low > right->high);
    case OP_AND:
        return truth(left->low > 0 && right->low > 0, false);
    case OP_NOT:
    case OP_OR:
        return truth(false, false);
    case OP_SELECT:
        return range_union(operands[1], operands[2]);
    default:
        for (int index = operation_operand_count(operation) - 1; index >= 0; index--)
            if (!range_within(operands[index], RANGE_FINITE))
                return RANGE_UNKNOWN;
        return of_finite_operands(operation, operands);
    }
}
