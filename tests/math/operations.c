/* Every operation's slopes, against finite differences of its value. */
#include "math/math.h"
#include "math/special.h"

#include <criterion/criterion.h>
#include <math.h>

typedef struct Sample {
    Operation operation;
    double operands[OPERAND_LIMIT];
} Sample;

/* Truths and counts have no slope. */
static bool is_smooth_in(Operation operation, int index) {
    return !(operation == OP_SELECT && index == 0) && !(operation == OP_BETA_BINOMIAL_LOG_CDF && index < 2);
}

static double value_moved(Sample sample, int index, double step) {
    sample.operands[index] += step;
    return operation_value(sample.operation, sample.operands);
}

static void check_slopes(Sample sample) {
    const char *name = operation_name(sample.operation);
    double slopes[OPERAND_LIMIT];
    double value = operation_partials(sample.operation, sample.operands, slopes);
    cr_assert(isfinite(value), "%s is %g at %g", name, value, sample.operands[0]);
    cr_expect_eq(value, operation_value(sample.operation, sample.operands), "%s", name);
    for (int index = 0; index < operation_operand_count(sample.operation); index++) {
        double size = fabs(sample.operands[index]);
        double step = 1e-4 * fmin(size, sqrt(size));
        double near = value_moved(sample, index, step) - value_moved(sample, index, -step);
        double far = value_moved(sample, index, 2 * step) - value_moved(sample, index, -2 * step);
        double measured = (8 * near - far) / (12 * step);
        if (is_smooth_in(sample.operation, index))
            cr_expect_float_eq(slopes[index], measured,
                               1e-6 * fabs(measured) + 1e-13 * (1 + fabs(value)) / step,
                               "%s at %g: slope %d is %.10g, not %.10g", name, sample.operands[0], index,
                               slopes[index], measured);
    }
}

Test(operations, have_their_slopes_at_ordinary_points) {
    static const double points[][OPERAND_LIMIT] = {
        {0.37, 1.6, 2.3, 0.8}, {0.81, 9.3, 0.45, 12.5}, {0.62, 0.93, 11.2, 3.4}};
    for (Operation operation = 0; operation < OPERATION_COUNT; operation++)
        for (size_t index = 0; index < COUNT_OF(points); index++) {
            const double *x = points[index];
            bool descending = operation == OP_LOG_SUB_EXP;
            double second = operation == OP_VON_MISES_LOG_ARC ? fmin(x[1], 5) : x[!descending];
            check_slopes((Sample){operation, {x[descending], second, x[2], x[3]}});
        }
}

Test(operations, have_their_slopes_in_tails_and_at_extreme_shapes) {
    static const Sample samples[] = {
        {OP_ABS, {-2}},
        {OP_MINIMUM, {3, 2}},
        {OP_MAXIMUM, {3, 2}},
        {OP_MODULO, {-7.3, 2}},
        {OP_INV_LOGIT, {-4}},
        {OP_LOG_INV_LOGIT, {-800}},
        {OP_LOG_ADD_EXP, {3, -2}},
        {OP_LGAMMA, {-2.5}},
        {OP_LGAMMA, {1e-6}},
        {OP_LGAMMA, {300}},
        {OP_LOG_RISING, {1e6, 30}},
        {OP_LOG_RISING, {1e-4, 30}},
        {OP_LOG_INV_CLOGLOG, {-900}},
        {OP_LOG_INV_CLOGLOG, {2.5}},
        {OP_STUDENT_KERNEL, {40, 1, 0.01, 1e5}},
        {OP_GAMMA_LOG_KERNEL, {5000, 8.5}},
        {OP_GAMMA_LOG_KERNEL, {5000, 3}},
        {OP_GAMMA_FACTOR, {5000}},
        {OP_BETA_LOGIT_KERNEL, {5000, 9000, -0.6}},
        {OP_BETA_LOGIT_KERNEL, {5000, 9000, 4}},
        {OP_BETA_FACTOR, {5000, 9000}},
        {OP_BETA_FACTOR, {0.01, 9000}},
        {OP_LOG_BESSEL, {2e5}},
        {OP_NORMAL_LOG_CDF, {-29}},
        {OP_NORMAL_LOG_CDF, {-1000}},
        {OP_NORMAL_LOG_CDF, {4}},
        {OP_STUDENT_LOG_CDF, {-50, 3}},
        {OP_STUDENT_LOG_CDF, {-9, 1e5}},
        {OP_SKEW_NORMAL_LOG_CDF, {-3, 20}},
        {OP_SKEW_NORMAL_LOG_CDF, {-3, -2}},
        {OP_GAMMA_LOG_CDF, {1e-50, 4}},
        {OP_GAMMA_LOG_CDF, {99000, 1e5}},
        {OP_GAMMA_LOG_SF, {900, 4}},
        {OP_GAMMA_LOG_SF, {0.1, 1e-5}},
        {OP_BETA_LOG_CDF, {-200, 2, 3}},
        {OP_BETA_LOG_CDF, {-0.7, 1e4, 2e4}},
        {OP_BETA_BINOMIAL_LOG_CDF, {7, 20, 2, 3}},
        {OP_BETA_BINOMIAL_LOG_CDF, {7e5, 2e6, 2, 3}},
        {OP_VON_MISES_LOG_ARC, {2, 4, 300}},
        {OP_NORMAL_QUANTILE, {1e-30}},
        {OP_GAMMA_QUANTILE, {0.5, 0.05}},
        {OP_BETA_LOGIT_QUANTILE, {1e-9, 0.01, 2}},
    };
    for (size_t index = 0; index < COUNT_OF(samples); index++)
        check_slopes(samples[index]);
}

static bool is_at_least(double x, const void *goal) {
    return x >= *(const double *)goal;
}

Test(special, search_finds_the_exact_double) {
    static const double goals[] = {-1e308, -3, -5e-324, 0, 1e-300, 0.1, 1e308, INFINITY};
    for (size_t index = 0; index < COUNT_OF(goals); index++)
        cr_expect_eq(special_search(is_at_least, &goals[index], -INFINITY, INFINITY), goals[index]);
}
