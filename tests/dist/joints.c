/* Transforms against their inverses and Jacobians, and the samplers of vectors and matrices against moments.
 */
#include "examples.h"
#include "expression.h"

#include <gsl/gsl_linalg.h>

enum { MOST = 16 };

/* The numbers that the density is taken over: a simplex without its last, or a matrix's free triangle. */
static void place(const Distribution *distribution, const Real *coordinates, double *numbers) {
    Event event = distribution_event(distribution);
    Real all[MOST];
    Value value = distribution_constrain(NULL, distribution, coordinates).value;
    flatten(value, all, 0);
    value_release(value);
    bool has_diagonal = event.free_count == event.rows * (event.rows + 1) / 2;
    for (size_t row = 0, next = 0; row < event.rows; row++)
        for (size_t column = 0; column < (event.rank == 2 ? row + has_diagonal : 1); column++)
            numbers[next++] = all[row * event.columns + column].number;
}

static double measured_log_jacobian(const Distribution *distribution, Real *coordinates) {
    size_t count = distribution_event(distribution).free_count;
    double slopes[MOST * MOST];
    for (size_t moved = 0; moved < count; moved++) {
        double above[MOST] = {};
        double below[MOST] = {};
        double middle = coordinates[moved].number;
        coordinates[moved].number = middle + 1e-5;
        place(distribution, coordinates, above);
        coordinates[moved].number = middle - 1e-5;
        place(distribution, coordinates, below);
        coordinates[moved].number = middle;
        for (size_t index = 0; index < count; index++)
            slopes[moved * count + index] = (above[index] - below[index]) / 2e-5;
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(slopes, count, count);
    size_t order[MOST];
    int sign = 0;
    gsl_linalg_LU_decomp(&matrix.matrix, &(gsl_permutation){count, order}, &sign);
    return gsl_linalg_LU_lndet(&matrix.matrix);
}

static void check_transform(const char *text, Random *random) {
    Expression *expression = expression_expect(text, NULL, NULL);
    const Distribution *distribution = expression->value.distribution;
    Event event = distribution_event(distribution);
    for (int trial = 0; trial < 4 && !event.discrete && !event.has_atoms; trial++) {
        Real coordinates[MOST] = {};
        double returned[MOST];
        for (size_t index = 0; index < event.free_count; index++)
            coordinates[index].number = 3 * random_uniform(random) - 1.5;
        Constrained placed = distribution_constrain(NULL, distribution, coordinates);
        double parts = log_prob_of(distribution, placed.value) + placed.log_jacobian.number;
        cr_expect(isfinite(parts) && is_near(placed.log_density.number, parts, 1e-10, 1e-10), "%s: density",
                  text);
        cr_expect_float_eq(placed.log_jacobian.number, measured_log_jacobian(distribution, coordinates), 1e-6,
                           "%s", text);
        cr_assert(distribution_unconstrain(distribution, placed.value, returned), "%s", text);
        for (size_t index = 0; index < event.free_count; index++)
            cr_expect_float_eq(returned[index], coordinates[index].number, 1e-9, "%s: round trip", text);
        value_release(placed.value);
    }
    expression_free(expression);
}

Test(transforms, invert_and_have_their_jacobian) {
    Random random = random_stream((RandomKey){.seed = 2});
    for (size_t index = 0; index < COUNT_OF(SCALARS); index++)
        check_transform(SCALARS[index], &random);
    for (size_t index = 0; index < COUNT_OF(JOINTS); index++)
        check_transform(JOINTS[index], &random);
    check_transform("Ordered(Flat(), 3)", &random);
    check_transform("Truncated(HalfFlat(), upper: 3)", &random);
}

/* Far enough out that the value is a bound, the log density falls in a line whose slope is the shape. */
Test(transforms, stay_exact_where_the_value_rounds_to_a_bound) {
    static const struct {
        const char *text;
        double coordinate, slope;
    } cases[] = {{"Beta(0.001, 0.003)", -2000, 0.001},
                 {"Beta(0.001, 0.003)", 2000, -0.003},
                 {"Gamma(0.001, 0.001)", -2000, 0.001},
                 {"InverseGamma(0.001, 0.001)", 2000, -0.001},
                 {"Truncated(Gamma(0.001, 1), upper: 2)", -2000, 0.001},
                 {"Dirichlet([1e-5, 2e-5])", 1e5, -2e-5 * M_SQRT2}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Expression *expression = expression_expect(cases[index].text, NULL, NULL);
        double logs[2];
        for (int times = 1; times <= 2; times++) {
            Real coordinate = real_number(times * cases[index].coordinate);
            Constrained placed = distribution_constrain(NULL, expression->value.distribution, &coordinate);
            logs[times - 1] = placed.log_density.number;
            value_release(placed.value);
        }
        cr_expect(is_near(logs[1] - logs[0], cases[index].slope * cases[index].coordinate, 1e-9, 0), "%s",
                  cases[index].text);
        expression_free(expression);
    }
}

Test(transforms, refuse_values_on_or_beyond_the_edge) {
    static const char *const pairs[] = {"[Beta(2, 2), 1]",
                                        "[Gamma(2, 2), -1]",
                                        "[Dirichlet([1, 1]), [0, 1]]",
                                        "[Dirichlet([1, 1]), [0.5, 0.6]]",
                                        "[Ordered(Normal(0, 1), 2), [1, 1]]",
                                        "[Wishart(3, eye(2)), [[1, 2], [2, 1]]]",
                                        "[Normal(0, 1), [1]]"};
    for (size_t index = 0; index < COUNT_OF(pairs); index++) {
        Expression *pair = expression_expect(pairs[index], NULL, NULL);
        double coordinates[MOST];
        cr_expect_not(distribution_unconstrain(array_item(pair->value, 0).distribution,
                                               array_item(pair->value, 1), coordinates),
                      "%s", pairs[index]);
        expression_free(pair);
    }
}

/* The mean of the product of two of a draw's numbers; an index of -1 stands for the number 1. */
Test(joints, draws_have_their_moments) {
    static const struct {
        const char *text;
        int first, second;
        double mean;
    } cases[] = {
        {"MvNormal([1, 2], [[2, 0.6], [0.6, 1]])", 0, 1, 2.6},
        {"MvNormal([1, 2], [[2, 0.6], [0.6, 1]])", 1, 1, 5},
        {"MvStudentT(10, [0, 0], [[2, 0.6], [0.6, 1]])", 0, 1, 0.75},
        {"Dirichlet([2, 3, 5])", 0, 2, 10.0 / 110},
        {"Dirichlet([1e-5, 2e-5, 5e-5])", 2, -1, 0.625},
        {"Multinomial(10, [0.2, 0.3, 0.5])", 0, 1, 5.4},
        {"LKJCholesky(3, 2)", 3, 3, 1.0 / 6},
        {"LKJCholesky(3, 2)", 6, 6, 1.0 / 6},
        {"LKJCholesky(3, 2)", 7, 7, 1.0 / 6},
        {"Wishart(4, [[2, 0.6], [0.6, 1]])", 1, -1, 2.4},
        {"Wishart(4, [[2, 0.6], [0.6, 1]])", 3, 3, 24},
        {"Ordered(Uniform(0, 1), 3)", 0, 2, 0.2},
        {"Mixture([0.25, 0.75], MvNormal([[4, 4], [0, 0]], eye(2)))", 0, 1, 4},
    };
    enum { DRAWS = 20000 };
    Random random = random_stream((RandomKey){.seed = 3});
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Expression *expression = expression_expect(cases[index].text, NULL, NULL);
        double sum = 0;
        double squares = 0;
        for (int count = 0; count < DRAWS; count++) {
            Real numbers[MOST + 1] = {real_number(1)};
            Value draw = draw_of(expression->value.distribution, &random);
            flatten(draw, numbers, 1);
            double miss = numbers[cases[index].first + 1].number * numbers[cases[index].second + 1].number -
                          cases[index].mean;
            sum += miss;
            squares += miss * miss;
            value_release(draw);
        }
        cr_expect_lt(fabs(sum), 4 * sqrt(squares), "%s is off by %g", cases[index].text, sum / DRAWS);
        expression_free(expression);
    }
}
