/* NaN, infinity, failed requirements and matrix calls, each on the tape and in blocks. */
#include "trial.h"

#include <criterion/criterion.h>
#include <math.h>

static void check_sizes(Model *model, bool valid) {
    static const size_t sizes[] = {1, 5, 20};
    for (size_t index = 0; index < COUNT_OF(sizes); index++)
        for (uint64_t seed = 0; seed < 4; seed++)
            cr_assert_eq(subject_check((Subject){model, sizes[index], seed}), valid);
}

static Real negative_input(Trial *trial) {
    Algebra *algebra = AT(trial);
    return real_subtract(algebra, NUMBER(-1), REAL(algebra, SQUARE, trial_input(trial)));
}

static void nan_times_zero(Trial *trial) {
    for (size_t row = 0; row < trial->size; row++) {
        Real root = REAL(trial->algebra, SQRT, negative_input(trial));
        trial_term(trial, trial_below(trial, 2) ? real_multiply(AT(trial), NUMBER(0), root)
                                                : real_subtract(AT(trial), root, root));
    }
}

Test(edges, zero_weights_hide_no_nan) {
    check_sizes(nan_times_zero, false);
}

static void two_failures(Trial *trial) {
    for (size_t row = 0; row < trial->size; row++) {
        Real x = negative_input(trial);
        trial_require(trial, real_less(AT(trial), NUMBER(row == trial->size - 1 ? 0 : -1e3), x));
        trial_require(trial, real_less(AT(trial), NUMBER(row == trial->size / 2 ? 0 : -1e3), x));
    }
}

Test(edges, the_earliest_failure_is_blamed) {
    check_sizes(two_failures, false);
}

static void zero_dose(Trial *trial) {
    Real potency = REAL(AT(trial), EXP, trial_input(trial));
    for (size_t row = 0; row < trial->size; row++) {
        Real dose = real_multiply(AT(trial), potency, NUMBER((double)row));
        trial_term(trial, REAL(AT(trial), SQRT, dose));
    }
}

Test(edges, a_zero_slope_stops_an_infinite_adjoint) {
    check_sizes(zero_dose, true);
}

static void empty_component(Trial *trial) {
    Real mean = trial_input(trial), zero = REAL(trial->algebra, MAXIMUM, NUMBER(0), negative_input(trial));
    for (size_t row = 0; row < trial->size; row++) {
        Algebra *algebra = AT(trial);
        Real kernel = REAL(algebra, NORMAL_KERNEL, trial_datum(trial), mean, NUMBER(1));
        trial_term(trial,
                   REAL(algebra, LOG_ADD_EXP, real_add(algebra, REAL(algebra, LOG, zero), kernel), kernel));
    }
}

Test(edges, a_component_without_weight_adds_nothing) {
    check_sizes(empty_component, true);
}

static void add_waves(Trial *trial, const Real *reals, size_t count) {
    for (size_t index = 0; index < count; index++) {
        Real scaled = real_multiply(AT(trial), reals[index], trial_datum(trial));
        trial_term(trial, REAL(AT(trial), SIN, scaled));
    }
}

static Real *mixed_matrix(Trial *trial, size_t count, size_t constant_share) {
    Real *matrix = NEW(Real, count);
    for (size_t index = 0; index < count; index++)
        matrix[index] = trial_below(trial, 2) < constant_share ? trial_datum(trial) : trial_input(trial);
    return matrix;
}

static void factor_and_solve(Trial *trial, Real diagonal) {
    size_t side = trial->size, columns = 1 + trial_below(trial, 2) * side;
    Real *left = mixed_matrix(trial, side * side, trial_below(trial, 3));
    Real *right = mixed_matrix(trial, side * columns, trial_below(trial, 3));
    Real *factor = NEW(Real, side * side), *result = NEW(Real, side * columns);
    for (size_t index = 0; index < side; index++)
        left[index * (side + 1)] = real_add(AT(trial), left[index * (side + 1)], diagonal);
    MatrixShape shape = {side, side, columns};
    trial_matrix(trial, MATRIX_CHOLESKY, shape, left, NULL, factor);
    static const MatrixOperation operations[] = {MATRIX_SOLVE_LOWER, MATRIX_SOLVE, MATRIX_PRODUCT};
    for (size_t index = 0; index < 2 * COUNT_OF(operations); index++) {
        trial_matrix(trial, operations[index / 2], shape, index % 2 ? left : factor, right, result);
        add_waves(trial, result, side * columns);
    }
    free(left);
    free(right);
    free(factor);
    free(result);
}

static void matrices(Trial *trial) {
    factor_and_solve(trial, NUMBER(15));
}

Test(edges, matrix_operations_have_gradients) {
    check_sizes(matrices, true);
}

static void no_factor(Trial *trial) {
    factor_and_solve(trial, NUMBER(-15));
}

Test(edges, a_failed_factor_is_a_failed_requirement) {
    check_sizes(no_factor, false);
}

static void no_factor_untaken(Trial *trial) {
    Real x = negative_input(trial);
    trial_term(trial, x);
    trial->algebra->guard = real_less(AT(trial), trial_input(trial), NUMBER(-100));
    factor_and_solve(trial, REAL(AT(trial), SQRT, x));
}

Test(edges, a_failed_factor_is_harmless_where_it_is_not_taken) {
    check_sizes(no_factor_untaken, true);
}

Test(edges, requirements_that_hold_by_construction_are_known) {
    Graph *graph = graph_new();
    Algebra *algebra = graph_algebra(graph);
    Real input = graph_input(graph), share = REAL(algebra, INV_LOGIT, input);
    Real scale = real_multiply(algebra, REAL(algebra, EXP, input), share);
    cr_assert_eq(real_less(algebra, NUMBER(0), scale).number, 1);
    cr_assert_eq(real_less(algebra, share, NUMBER(1)).number, 1);
    cr_assert(real_less(algebra, NUMBER(0), input).symbol);
    cr_assert(real_less_equal(algebra, NUMBER(0), REAL(algebra, SQRT, input)).symbol);
    cr_assert_eq(REAL(algebra, LOG, REAL(algebra, EXP, input)).symbol, input.symbol);
    graph_free(graph);
}

Test(edges, pinned_symbols_decide_branches) {
    Graph *graph = graph_new();
    Algebra *algebra = graph_algebra(graph);
    Real square = REAL(algebra, SQUARE, graph_pinned_input(graph, 2.5));
    cr_assert(square.symbol);
    Real floor = REAL(algebra, FLOOR, square);
    cr_assert(!floor.symbol && floor.number == 6);
    graph_free(graph);
}
