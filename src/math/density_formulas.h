/* The formulas of math/density_operations.h, in the form that math/formulas.h describes. */
#pragma once

#include "math/special_lanes.h"

FORMULA(lgamma) {
    Lanes value = positive_log_gamma(x[0], slope);
    Mask unusual = mask_not((x[0] > 0.0) & (x[0] < 1e300));
    if (mask_any(unusual)) {
        value = lanes_select(unusual, lanes_each(special_log_gamma, x[0]), value);
        slope[0] = lanes_select(unusual, lanes_each(special_digamma, x[0]), slope[0]);
    }
    return value;
}

FORMULA(log_rising) {
    return log_rising(x[0], x[1], slope);
}

FORMULA(times_log) {
    slope[0] = x[1];
    slope[1] = x[0];
    return times_log(x[0], x[1]);
}

FORMULA(log_sub_exp) {
    Lanes gap = lanes_select(x[1] == -INFINITY, x[1], x[1] - x[0]);
    slope[1] = -1.0 / lanes_expm1(-gap);
    slope[0] = 1.0 - slope[1];
    return x[0] + lanes_each(special_log1m_exp, gap);
}

FORMULA(log_inv_cloglog) {
    Lanes hazard = lanes_exp(x[0]);
    Lanes value = lanes_select(x[0] < -40.0, x[0], lanes_each(special_log1m_exp, -hazard));
    slope[0] = lanes_exp(x[0] - hazard - value);
    return value;
}

FORMULA(student_kernel) {
    Lanes precision = 1.0 / x[2];
    Lanes score = (x[0] - x[1]) * precision;
    Lanes reciprocal;
    Lanes spread = student_spread(score, x[3], &reciprocal);
    Lanes weight = (x[3] + 1.0) / x[3];
    Lanes pull = weight * score * reciprocal;
    slope[1] = pull * precision;
    slope[0] = -slope[1];
    slope[2] = score * slope[1];
    slope[3] = 0.5 * (pull * score / x[3] - spread);
    return -0.5 * (x[3] + 1.0) * spread;
}

FORMULA(gamma_kernel) {
    slope[1] = lanes_of(-1);
    slope[2] = x[0];
    return gamma_kernel(x[0], x[1], x[2], slope);
}

FORMULA(gamma_log_kernel) {
    Lanes mean = lanes_exp(x[1]);
    slope[1] = x[0] - mean;
    return gamma_kernel(x[0], mean, x[1], slope);
}

FORMULA(gamma_factor) {
    return gamma_factor(x[0], slope);
}

FORMULA(beta_kernel) {
    slope[2] = x[0];
    slope[3] = x[1];
    return beta_kernel(x, x + 2, slope);
}

FORMULA(beta_logit_kernel) {
    Lanes logs[2];
    Lanes sides[2];
    logistic_sides(x[2], logs, sides);
    slope[2] = x[0] * sides[1] - x[1] * sides[0];
    return beta_kernel(x, logs, slope);
}

FORMULA(beta_factor) {
    return beta_factor(x[0], x[1], slope);
}

/* A rare formula is written for doubles, and runs lane by lane. */
#define SCALAR_FORMULA(name, count)                                                                          \
    LANES_INLINE double scalar_##name(const double *x, double *slope);                                       \
    FORMULA(name) {                                                                                          \
        Lanes value = x[0];                                                                                  \
        for (int lane = 0; lane < LANE_COUNT; lane++) {                                                      \
            double operands[count];                                                                          \
            double slopes[count] = {};                                                                       \
            _Pragma("GCC unroll 4") for (int index = 0; index < (count); index++) operands[index] =          \
                LANE(x[index], lane);                                                                        \
            LANE(value, lane) = scalar_##name(operands, slopes);                                             \
            _Pragma("GCC unroll 4") for (int index = 0; index < (count); index++) LANE(slope[index], lane) = \
                slopes[index];                                                                               \
        }                                                                                                    \
        return value;                                                                                        \
    }                                                                                                        \
    LANES_INLINE double scalar_##name(const double *x, double *slope)

/* The slope of a tail in a shape has no closed form. This central difference stands in for it:
   `call` takes the shape times `nudge`, and the step is small against the tail's scale, at most its root. */
#define SHAPE_SLOPE(shape, call)                                                                             \
    __extension__({                                                                                          \
        double step = 2e-5 / sqrt(1 + (shape)) + 1e-14;                                                      \
        double nudge = 1 + step;                                                                             \
        double above = call;                                                                                 \
        nudge = 1 - step;                                                                                    \
        (above - (call)) / ((shape) * (1 + step) - (shape) * (1 - step));                                    \
    })

SCALAR_FORMULA(log_bessel, 1) {
    slope[0] = special_log_bessel_slope(x[0]);
    return special_log_bessel(x[0]);
}

SCALAR_FORMULA(log_erf, 1) {
    double mass = erf(x[0]);
    slope[0] = M_2_SQRTPI * exp(-x[0] * x[0]) / mass;
    return log(mass);
}

SCALAR_FORMULA(normal_log_cdf, 1) {
    slope[0] = special_normal_log_cdf_slope(x[0]);
    return special_normal_log_cdf(x[0]);
}

SCALAR_FORMULA(student_log_cdf, 2) {
    double tail = special_student_log_cdf(x[0], x[1]);
    slope[0] = exp(special_student_log_density(x[0], x[1]) - tail);
    slope[1] = SHAPE_SLOPE(x[1], special_student_log_cdf(x[0], x[1] * nudge));
    return tail;
}

SCALAR_FORMULA(skew_normal_log_cdf, 2) {
    double tail = special_skew_normal_log_cdf(x[0], x[1]);
    double spread = 1 + x[1] * x[1];
    slope[0] = 2 * exp(special_normal_log_cdf(x[0] * x[1]) - 0.5 * x[0] * x[0] - LOG_ROOT_TWO_PI - tail);
    slope[1] = -exp(-0.5 * x[0] * x[0] * spread - tail) / (M_PI * spread);
    return tail;
}

LANES_INLINE double gamma_tail_with_slopes(const double *x, bool upper, double *slope) {
    double tail = special_gamma_log_tail(x[0], x[1], upper);
    slope[0] = (upper ? -1 : 1) * exp(special_gamma_log_density(x[0], x[1]) - tail);
    slope[1] = SHAPE_SLOPE(x[1], special_gamma_log_tail(x[0], x[1] * nudge, upper));
    return tail;
}

SCALAR_FORMULA(gamma_log_cdf, 2) {
    return gamma_tail_with_slopes(x, false, slope);
}

SCALAR_FORMULA(gamma_log_sf, 2) {
    return gamma_tail_with_slopes(x, true, slope);
}

SCALAR_FORMULA(beta_log_cdf, 3) {
    double tail = special_beta_log_cdf(x[0], x[1], x[2]);
    slope[0] = exp(special_beta_log_density(x[0], x[1], x[2]) - tail);
    slope[1] = SHAPE_SLOPE(x[1], special_beta_log_cdf(x[0], x[1] * nudge, x[2]));
    slope[2] = SHAPE_SLOPE(x[2], special_beta_log_cdf(x[0], x[1], x[2] * nudge));
    return tail;
}

SCALAR_FORMULA(beta_binomial_log_cdf, 4) {
    slope[2] = SHAPE_SLOPE(x[2], special_beta_binomial_log_cdf(x[0], x[1], x[2] * nudge, x[3]));
    slope[3] = SHAPE_SLOPE(x[3], special_beta_binomial_log_cdf(x[0], x[1], x[2], x[3] * nudge));
    return special_beta_binomial_log_cdf(x[0], x[1], x[2], x[3]);
}

SCALAR_FORMULA(von_mises_log_arc, 3) {
    double arc = special_von_mises_log_arc(x[0], x[1], x[2]);
    double log_total = 2 * LOG_ROOT_TWO_PI + special_log_bessel(x[2]) + arc;
    double step = 1e-5 * (1 + x[2]); /* the mass is smooth through a concentration of 0 */
    slope[0] = -exp(x[2] * (cos(x[0]) - 1) - log_total);
    slope[1] = exp(x[2] * (cos(x[1]) - 1) - log_total);
    slope[2] = (special_von_mises_log_arc(x[0], x[1], x[2] + step) -
                special_von_mises_log_arc(x[0], x[1], x[2] - step)) /
               (2 * step);
    return arc;
}

SCALAR_FORMULA(normal_quantile, 1) {
    double point = special_normal_quantile(x[0]);
    slope[0] = exp(0.5 * point * point + LOG_ROOT_TWO_PI);
    return point;
}

/* A quantile moves so that the CDF stays as it is. */
SCALAR_FORMULA(gamma_quantile, 2) {
    double point = special_gamma_quantile(x[0], x[1]);
    double tail_slopes[2];
    scalar_gamma_log_cdf((const double[]){point, x[1]}, tail_slopes);
    slope[0] = 1 / (x[0] * tail_slopes[0]);
    slope[1] = -tail_slopes[1] / tail_slopes[0];
    return point;
}

SCALAR_FORMULA(beta_logit_quantile, 3) {
    double point = special_beta_logit_quantile(x[0], x[1], x[2]);
    double tail_slopes[3];
    scalar_beta_log_cdf((const double[]){point, x[1], x[2]}, tail_slopes);
    slope[0] = 1 / (x[0] * tail_slopes[0]);
    slope[1] = -tail_slopes[1] / tail_slopes[0];
    slope[2] = -tail_slopes[2] / tail_slopes[0];
    return point;
}
