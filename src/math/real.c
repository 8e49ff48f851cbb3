#include "math/real.h"

#include "math/matrix.h"

#include <math.h>

Real real_apply(Algebra *algebra, Operation operation, const Real *operands) {
    double numbers[OPERAND_LIMIT] = {};
    for (int index = operation_operand_count(operation) - 1; index >= 0; index--) {
        if (operands[index].symbol)
            return algebra->apply(algebra, operation, operands);
        numbers[index] = operands[index].number;
    }
    return real_number(operation_value(operation, numbers));
}

bool real_insist(Algebra *algebra, Real truth) {
    if (!truth.symbol)
        return truth.number != 0;
    algebra->fatal = true;
    algebra->require(algebra, truth);
    algebra->fatal = false;
    return true;
}

Real real_pick(Algebra *algebra, Real index, const Real *options, size_t count) {
    if (!index.symbol)
        return index.number >= 0 && index.number < (double)count ? options[(size_t)index.number]
                                                                 : real_number(NAN);
    if (algebra->pick)
        return algebra->pick(algebra, index, options, count);
    Real picked = real_number(NAN);
    for (size_t option = 0; option < count; option++)
        picked = real_select(algebra, REAL(algebra, EQUAL, index, real_number((double)option)),
                             options[option], picked);
    return picked;
}

Real *reals_from_numbers(const double *numbers, size_t count) {
    Real *reals = memory_resize(NULL, count, sizeof *reals);
    for (size_t index = 0; index < count; index++)
        reals[index] = real_number(numbers[index]);
    return reals;
}

bool real_any_symbol(const Real *reals, size_t count) {
    for (size_t index = 0; reals && index < count; index++)
        if (reals[index].symbol)
            return true;
    return false;
}

Real real_sum(Algebra *algebra, const Real *terms, size_t count) {
    return real_dot(algebra, terms, NULL, count);
}

Real real_dot(Algebra *algebra, const Real *left, const Real *right, size_t count) {
    if (real_any_symbol(left, count) || real_any_symbol(right, count))
        return algebra->dot(algebra, left, right, count);
    double total = 0;
    for (size_t index = 0; index < count; index++)
        total += right ? left[index].number * right[index].number : left[index].number;
    return real_number(total);
}

/* By halves, so that a graph gets a shallow tree and not a chain. */
Real real_log_sum_exp(Algebra *algebra, const Real *terms, size_t count) {
    if (count < 2)
        return count ? terms[0] : real_number(-INFINITY);
    Real first = real_log_sum_exp(algebra, terms, count / 2);
    Real second = real_log_sum_exp(algebra, terms + count / 2, count - count / 2);
    return REAL(algebra, LOG_ADD_EXP, first, second);
}

bool real_matrix(Algebra *algebra, MatrixOperation operation, MatrixShape shape, const Real *left,
                 const Real *right, Real *result) {
    MatrixSizes sizes = matrix_sizes(operation, shape);
    if (real_any_symbol(left, sizes.left) || real_any_symbol(right, sizes.right)) {
        algebra->matrix(algebra, operation, shape, left, right, result);
        return true;
    }
    double *numbers = NEW(double, sizes.left + sizes.right + sizes.result);
    double *computed = numbers + sizes.left + sizes.right;
    for (size_t index = 0; index < sizes.left; index++)
        numbers[index] = left[index].number;
    for (size_t index = 0; index < sizes.right; index++)
        numbers[sizes.left + index] = right[index].number;
    bool solved = matrix_evaluate(operation, shape, numbers, numbers + sizes.left, computed);
    for (size_t index = 0; index < sizes.result; index++)
        result[index] = real_number(computed[index]);
    free(numbers);
    return solved;
}
