/* The special functions that densities evaluate for every row, written for any lane width. Each returns its
   value and sets its slopes, which the compiler drops if nobody reads them. */
#pragma once

#include "math/formulas.h"
#include "math/special.h"

/* log(1 + x) - x, for x within 0.2 of zero. */
LANES_INLINE Lanes log1p_excess(Lanes x) {
    Lanes half = x / (2.0 + x);
    Lanes square = half * half;
    Lanes series = lanes_of(0);
    for (int odd = 17; odd > 1; odd -= 2)
        series = (series + 1.0 / odd) * square;
    return half * (2.0 * series - x);
}

/* What Stirling's formula lacks of lgamma(x), for x from 8 up. */
LANES_INLINE Lanes stirling_error(Lanes x, Lanes *slope) {
    static const double terms[] = {1.0 / 12,   -1.0 / 360,      1.0 / 1260, -1.0 / 1680,
                                   1.0 / 1188, -691.0 / 360360, 1.0 / 156};
    Lanes reciprocal = 1.0 / x;
    Lanes square = reciprocal * reciprocal;
    Lanes series = lanes_of(0);
    *slope = lanes_of(0);
#pragma GCC unroll 7
    for (int index = 6; index >= 0; index--) {
        series = series * square + terms[index];
        *slope = (*slope - (2 * index + 1) * terms[index]) * square;
    }
    return series * reciprocal;
}

/* x (x + 1) ... (x + 7) where `shifted` holds and 1 elsewhere, with the slope of its logarithm. */
LANES_INLINE Lanes rising_eight(Mask shifted, Lanes x, Lanes *log_slope) {
    Lanes ends = x * (x + 7.0);
    Lanes outer = ends * (ends + 6.0);
    Lanes inner = (ends + 10.0) * (ends + 12.0);
    Lanes slope = (2.0 * x + 7.0) * ((2.0 * ends + 6.0) * inner + (2.0 * ends + 22.0) * outer);
    *log_slope = lanes_select(shifted, slope / (outer * inner), lanes_of(0));
    return lanes_select(shifted, outer * inner, lanes_of(1));
}

LANES_INLINE Lanes positive_log_gamma(Lanes x, Lanes *slope) {
    Mask shifted = x < 8.0;
    Lanes large = x + 8.0 * lanes_indicator(shifted);
    Lanes log_large = lanes_log(large);
    Lanes error_slope;
    Lanes product_slope;
    Lanes error = stirling_error(large, &error_slope);
    Lanes product = rising_eight(shifted, x, &product_slope);
    *slope = log_large - 0.5 / large + error_slope - product_slope;
    Lanes value = (large - 0.5) * log_large - large + LOG_ROOT_TWO_PI + error - lanes_log(product);
    /* The C library's is exact near 1 and 2, but has no vector form. Only one side is compiled. */
    return lanes_select(lanes_of(LANE_COUNT) == 1.0, lanes_each(special_log_gamma, x), value);
}

/* lgamma(x + steps) - lgamma(x), which stays exact where x is huge. */
LANES_INLINE Lanes log_rising(Lanes x, Lanes steps, Lanes *slope) {
    Mask shifted = x < 8.0;
    Lanes first = x + 8.0 * lanes_indicator(shifted);
    Lanes last = first + steps;
    Lanes log_first = lanes_log(first);
    Lanes growth = log1p_of_fraction(steps / first, first / last);
    Lanes error_slopes[2];
    Lanes product_slopes[2];
    Lanes errors = stirling_error(last, &error_slopes[1]) - stirling_error(first, &error_slopes[0]);
    Lanes products =
        rising_eight(shifted, x + steps, &product_slopes[1]) / rising_eight(shifted, x, &product_slopes[0]);
    slope[0] = growth + 0.5 * (steps / first) / last + (error_slopes[1] - error_slopes[0]) -
               (product_slopes[1] - product_slopes[0]);
    slope[1] = log_first + growth - 0.5 / last + error_slopes[1] - product_slopes[1];
    return (last - 0.5) * growth + steps * (log_first - 1.0) + errors - lanes_log(products);
}

LANES_INLINE Lanes times_log(Lanes power, Lanes logarithm) {
    return lanes_select(power == 0.0, lanes_of(0), power * logarithm);
}

/* count log(mean / count) + count - mean, without cancellation; and that logarithm. */
LANES_INLINE Lanes deviance(Lanes count, Lanes mean, Lanes log_mean, Lanes *log_ratio) {
    Lanes change = (mean - count) / count;
    Lanes excess = log1p_excess(change);
    Mask near = lanes_abs(change) < 0.2;
    *log_ratio = lanes_select(near, change + excess, log_mean - lanes_log(count));
    return lanes_select(near, count * excess, count * *log_ratio + (count - mean));
}

/* x^power exp(-x). The slope is the power's. */
LANES_INLINE Lanes gamma_kernel(Lanes power, Lanes x, Lanes log_x, Lanes *slope) {
    Lanes kernel = times_log(power, log_x) - x;
    Mask large = power > LARGE_POWER;
    *slope = log_x;
    if (mask_any(large)) {
        Lanes log_ratio;
        kernel = lanes_select(large, deviance(power, x, log_x, &log_ratio), kernel);
        *slope = lanes_select(large, log_ratio, log_x);
    }
    return kernel;
}

/* Of a large power: log(power^power exp(-power) / power!). */
LANES_INLINE Lanes large_gamma_factor(Lanes power, Lanes *slope) {
    Lanes error = stirling_error(power, slope);
    *slope = -*slope - 0.5 / power;
    return -error - 0.5 * lanes_log(power) - LOG_ROOT_TWO_PI;
}

LANES_INLINE Lanes gamma_factor(Lanes shape, Lanes *slope) {
    Lanes factor = -positive_log_gamma(shape, slope);
    Mask large = shape - 1.0 > LARGE_POWER;
    *slope = -*slope;
    if (mask_any(large)) {
        Lanes large_slope;
        factor = lanes_select(large, large_gamma_factor(shape - 1.0, &large_slope), factor);
        *slope = lanes_select(large, large_slope, *slope);
    }
    return factor;
}

/* x^powers[0] (1 - x)^powers[1], from the logarithms of x and 1 - x. The slopes are the powers'. */
LANES_INLINE Lanes beta_kernel(const Lanes *powers, const Lanes *logs, Lanes *slope) {
    Lanes kernel = times_log(powers[0], logs[0]) + times_log(powers[1], logs[1]);
    Mask large = (powers[0] > LARGE_POWER) & (powers[1] > LARGE_POWER);
    slope[0] = logs[0];
    slope[1] = logs[1];
    if (!mask_any(large))
        return kernel;
    Lanes total = powers[0] + powers[1];
    Lanes deviances = lanes_of(0);
    for (int side = 0; side < 2; side++) {
        Lanes log_ratio;
        Lanes mean = total * lanes_exp(logs[side]);
        deviances += deviance(powers[side], mean, lanes_log(total) + logs[side], &log_ratio);
        slope[side] = lanes_select(large, log_ratio, logs[side]);
    }
    return lanes_select(large, deviances, kernel);
}

LANES_INLINE Lanes beta_factor(Lanes a, Lanes b, Lanes *slope) {
    Mask swapped = a < b;
    Lanes smaller = lanes_select(swapped, a, b);
    Lanes slopes[3];
    Lanes factor =
        log_rising(lanes_select(swapped, b, a), smaller, slopes) - positive_log_gamma(smaller, &slopes[2]);
    slope[0] = lanes_select(swapped, slopes[1] - slopes[2], slopes[0]);
    slope[1] = lanes_select(swapped, slopes[0], slopes[1] - slopes[2]);
    Mask large = smaller - 1.0 > LARGE_POWER;
    if (!mask_any(large))
        return factor;
    Lanes reduced = large_gamma_factor(a - 1.0, &slopes[0]) + large_gamma_factor(b - 1.0, &slopes[1]) -
                    large_gamma_factor(a + b - 2.0, &slopes[2]) + lanes_log(a + b - 1.0);
    for (int side = 0; side < 2; side++)
        slope[side] = lanes_select(large, slopes[side] - slopes[2] + 1.0 / (a + b - 1.0), slope[side]);
    return lanes_select(large, reduced, factor);
}

/* log(1 + score^2 / df), even where the square overflows; and 1 / (1 + score^2 / df). */
LANES_INLINE Lanes student_spread(Lanes score, Lanes df, Lanes *reciprocal) {
    Lanes ratio = score * score / df;
    *reciprocal = 1.0 / (1.0 + ratio);
    Lanes spread = log1p_of_fraction(ratio, *reciprocal);
    if (mask_any(ratio > 1e300))
        spread = lanes_select(ratio > 1e300, 2.0 * lanes_log(lanes_abs(score)) - lanes_log(df), spread);
    return spread;
}

/* The logarithms of inv_logit(x) and inv_logit(-x), and those two themselves. */
LANES_INLINE void logistic_sides(Lanes x, Lanes *logs, Lanes *sides) {
    Lanes odds = lanes_exp(-lanes_abs(x));
    Lanes larger = 1.0 / (1.0 + odds);
    Lanes shortfall = log1p_of_fraction(odds, larger);
    logs[0] = lanes_select(x < 0.0, x, lanes_of(0)) - shortfall;
    logs[1] = lanes_select(x < 0.0, lanes_of(0), -x) - shortfall;
    sides[0] = lanes_select(x < 0.0, odds * larger, larger);
    sides[1] = lanes_select(x < 0.0, larger, odds * larger);
}
