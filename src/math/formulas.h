/* The formulas of the elementary operations. A formula returns its value at the operands `x`, and sets each
   operand's `slope`, which starts at zero. The compiler drops the slopes that a caller does not read,
   provided that they come from `const` functions. */
#pragma once

#include "math/lanes.h"

#define FORMULA(name) LANES_INLINE Lanes formula_##name(const Lanes *x, [[maybe_unused]] Lanes *slope)

FORMULA(add) {
    slope[0] = slope[1] = lanes_of(1);
    return x[0] + x[1];
}

FORMULA(subtract) {
    slope[0] = lanes_of(1);
    slope[1] = lanes_of(-1);
    return x[0] - x[1];
}

FORMULA(multiply) {
    slope[0] = x[1];
    slope[1] = x[0];
    return x[0] * x[1];
}

FORMULA(divide) {
    Lanes quotient = x[0] / x[1];
    slope[0] = 1.0 / x[1];
    slope[1] = -quotient * slope[0];
    return quotient;
}

FORMULA(multiply_add) {
    slope[0] = x[1];
    slope[1] = x[0];
    slope[2] = lanes_of(1);
    return x[0] * x[1] + x[2];
}

FORMULA(negate) {
    slope[0] = lanes_of(-1);
    return -x[0];
}

FORMULA(square) {
    slope[0] = 2.0 * x[0];
    return x[0] * x[0];
}

FORMULA(power) {
    Lanes power = lanes_pow(x[0], x[1]);
    slope[0] = lanes_select(x[1] == 0.0, lanes_of(0), x[1] * lanes_pow(x[0], x[1] - 1.0));
    slope[1] = lanes_select(x[0] == 0.0, lanes_of(0), power * lanes_log(x[0]));
    return power;
}

static inline __attribute__((const)) double floored_remainder(double dividend, double divisor) {
    double rest = fmod(dividend, divisor);
    return rest != 0 && (rest < 0) != (divisor < 0) ? rest + divisor : rest;
}

FORMULA(modulo) {
    Lanes rest = x[0];
    for (int lane = 0; lane < LANE_COUNT; lane++)
        LANE(rest, lane) = floored_remainder(LANE(x[0], lane), LANE(x[1], lane));
    slope[0] = lanes_of(1);
    slope[1] = -lanes_floor(x[0] / x[1]);
    return rest;
}

FORMULA(sqrt) {
    Lanes root = lanes_sqrt(x[0]);
    slope[0] = 0.5 / root;
    return root;
}

FORMULA(abs) {
    slope[0] = lanes_indicator(x[0] > 0.0) - lanes_indicator(x[0] < 0.0);
    return lanes_abs(x[0]);
}

/* Picks the first operand where `first` holds or it is NaN, so that NaN is never lost. */
LANES_INLINE Lanes pick_operand(Mask first, const Lanes *x, Lanes *slope) {
    first |= x[0] != x[0]; // NOLINT(misc-redundant-expression)
    slope[0] = lanes_indicator(first);
    slope[1] = 1.0 - slope[0];
    return lanes_select(first, x[0], x[1]);
}

FORMULA(minimum) {
    return pick_operand(x[0] <= x[1], x, slope);
}

FORMULA(maximum) {
    return pick_operand(x[0] >= x[1], x, slope);
}

FORMULA(exp) {
    return slope[0] = lanes_exp(x[0]);
}

FORMULA(expm1) {
    slope[0] = lanes_exp(x[0]);
    return lanes_expm1(x[0]);
}

FORMULA(log) {
    slope[0] = 1.0 / x[0];
    return lanes_log(x[0]);
}

FORMULA(log1p) {
    slope[0] = 1.0 / (1.0 + x[0]);
    return lanes_log1p(x[0]);
}

FORMULA(log1m) {
    slope[0] = 1.0 / (x[0] - 1.0);
    return lanes_log1p(-x[0]);
}

FORMULA(sin) {
    slope[0] = lanes_cos(x[0]);
    return lanes_sin(x[0]);
}

FORMULA(cos) {
    slope[0] = -lanes_sin(x[0]);
    return lanes_cos(x[0]);
}

FORMULA(tanh) {
    Lanes tangent = lanes_tanh(x[0]);
    slope[0] = 1.0 - tangent * tangent;
    return tangent;
}

FORMULA(logit) {
    slope[0] = 1.0 / (x[0] * (1.0 - x[0]));
    return lanes_log(x[0] / (1.0 - x[0]));
}

FORMULA(inv_logit) {
    Lanes odds = lanes_exp(-lanes_abs(x[0]));
    Lanes larger = 1.0 / (1.0 + odds);
    slope[0] = odds * larger * larger;
    return lanes_select(x[0] < 0.0, odds * larger, larger);
}

/* log(1 + small) for `small` in [0, 1], given 1 / (1 + small). It is log1p at the price of a log. */
LANES_INLINE Lanes log1p_of_fraction(Lanes small, Lanes reciprocal) {
    Lanes sum = 1.0 + small;
    return lanes_log(sum) + (small - (sum - 1.0)) * reciprocal;
}

/* `corner + sign * log(1 + odds)`, in parts, so that a sum of many can take one logarithm of a product. */
typedef struct SoftCorner {
    Lanes corner, odds, larger; /* the last is 1 / (1 + odds) */
    double sign;
} SoftCorner;

LANES_INLINE SoftCorner soft_log_inv_logit(const Lanes *x, Lanes *slope) {
    Lanes odds = lanes_exp(-lanes_abs(x[0]));
    Lanes larger = 1.0 / (1.0 + odds);
    slope[0] = lanes_select(x[0] < 0.0, larger, odds * larger);
    return (SoftCorner){lanes_select(x[0] < 0.0, x[0], lanes_of(0)), odds, larger, -1};
}

LANES_INLINE SoftCorner soft_log_add_exp(const Lanes *x, Lanes *slope) {
    Mask first = x[0] >= x[1];
    Lanes odds = lanes_exp(lanes_select(x[0] == x[1], lanes_of(0), -lanes_abs(x[0] - x[1])));
    Lanes larger = 1.0 / (1.0 + odds);
    slope[0] = lanes_select(first, larger, odds * larger);
    slope[1] = lanes_select(first, odds * larger, larger);
    return (SoftCorner){lanes_select(first, x[0], x[1]), odds, larger, 1};
}

FORMULA(log_inv_logit) {
    SoftCorner soft = soft_log_inv_logit(x, slope);
    return soft.corner - log1p_of_fraction(soft.odds, soft.larger);
}

FORMULA(log_add_exp) {
    SoftCorner soft = soft_log_add_exp(x, slope);
    return soft.corner + log1p_of_fraction(soft.odds, soft.larger);
}

FORMULA(normal_kernel) {
    Lanes precision = 1.0 / x[2];
    Lanes score = (x[0] - x[1]) * precision;
    slope[1] = score * precision;
    slope[0] = -slope[1];
    slope[2] = score * slope[1];
    return -0.5 * score * score;
}

FORMULA(select) {
    slope[1] = lanes_indicator(x[0] != 0.0);
    slope[2] = 1.0 - slope[1];
    return lanes_select(x[0] != 0.0, x[1], x[2]);
}

FORMULA(floor) {
    return lanes_floor(x[0]);
}

FORMULA(ceil) {
    return lanes_ceil(x[0]);
}

FORMULA(round) {
    return lanes_each(round, x[0]);
}

FORMULA(less) {
    return lanes_indicator(x[0] < x[1]);
}

FORMULA(less_equal) {
    return lanes_indicator(x[0] <= x[1]);
}

FORMULA(equal) {
    return lanes_indicator(x[0] == x[1]);
}

FORMULA(not) {
    return lanes_indicator(x[0] == 0.0);
}

FORMULA(and) {
    return lanes_indicator((x[0] != 0.0) & (x[1] != 0.0));
}

FORMULA(or) {
    return lanes_indicator((x[0] != 0.0) | (x[1] != 0.0));
}
