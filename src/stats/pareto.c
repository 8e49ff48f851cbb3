/* The shape of the tail of importance weights, after Vehtari et al. (2024) and Zhang and Stephens (2009). */
#include "stats/psis.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

enum { SHORTEST_TAIL = 5, FEWEST_GRID_POINTS = 30, PRIOR_DRAWS = 10 };

static const double FAR_FROM_ONE = 1e200;

/* A mean of logs, taken as the log of a product for as long as that stays in range. */
static double shape_at(const double *excesses, size_t count, double theta) {
    double total = 0;
    double product = 1;
    for (size_t index = 0; index < count; index++) {
        double factor = 1 - theta * excesses[index];
        if (!(product * factor > 1 / FAR_FROM_ONE && product * factor < FAR_FROM_ONE)) {
            total += log(product);
            product = 1;
        }
        product *= factor;
    }
    return (total + log(product)) / (double)count;
}

/* Averages theta = -shape / scale over a grid, by its profile likelihood. The excesses are sorted. */
static double fit_shape(const double *excesses, size_t count, double *scale) {
    size_t points = FEWEST_GRID_POINTS + (size_t)sqrt((double)count);
    double quartile = excesses[(count + 2) / 4 - 1];
    double peak = -INFINITY;
    double mass = 0;
    double moment = 0;
    for (size_t point = 0; point < points; point++) {
        double theta =
            1 / excesses[count - 1] + (1 - sqrt((double)points / ((double)point + 0.5))) / (3 * quartile);
        double shape = shape_at(excesses, count, theta);
        double profile = (double)count * (log(-theta / shape) - shape - 1);
        if (!isfinite(profile))
            continue;
        double fading = exp(fmin(peak - profile, 0));
        peak = fmax(peak, profile);
        mass = mass * fading + exp(profile - peak);
        moment = moment * fading + theta * exp(profile - peak);
    }
    double shape = mass > 0 ? shape_at(excesses, count, moment / mass) : INFINITY;
    *scale = -shape * mass / moment;
    return ((double)count * shape + PRIOR_DRAWS * 0.5) / ((double)count + PRIOR_DRAWS);
}

size_t psis_tail_length(size_t draws, double efficiency) {
    return (size_t)ceil(fmin((double)draws / 5, 3 * sqrt((double)draws / efficiency)));
}

double psis_k_limit(size_t draws) {
    return fmin(1 - 1 / log10((double)draws), 0.7);
}

static size_t count_distinct(const double *sorted, size_t count) {
    size_t distinct = 1;
    for (size_t index = 1; index < count; index++)
        distinct += sorted[index] != sorted[index - 1];
    return distinct;
}

double psis_smooth_tail(double *sorted, size_t count) {
    if (count <= SHORTEST_TAIL)
        return INFINITY;
    double largest = sorted[count - 1];
    double cutoff = exp(fmax(sorted[0] - largest, log(DBL_MIN)));
    if (sorted[count - SHORTEST_TAIL] == largest && isfinite(largest) &&
        count_distinct(sorted, count) <= SHORTEST_TAIL)
        return NAN;
    double *excesses = NEW(double, count);
    size_t length = 0;
    for (size_t index = 1; index < count; index++) {
        excesses[length] = exp(sorted[index] - largest) - cutoff;
        length += excesses[length] > 0;
    }
    double scale = NAN;
    double shape = length < SHORTEST_TAIL ? INFINITY : fit_shape(excesses, length, &scale);
    free(excesses);
    for (size_t rank = 0; isfinite(shape) && scale > 0 && rank < length; rank++) {
        double depth = -log1p(-((double)rank + 0.5) / (double)length);
        double excess = scale * (shape == 0 ? depth : expm1(shape * depth) / shape);
        sorted[count - length + rank] = largest + fmin(log(cutoff + excess), 0);
    }
    return shape;
}

double psis_smooth(double *log_weights, size_t count) {
    size_t length = psis_tail_length(count, 1) + 1;
    if (length > count)
        return INFINITY;
    size_t *order = NEW(size_t, count);
    gsl_sort_index(order, log_weights, 1, count);
    const size_t *places = order + count - length;
    double *tail = NEW(double, length);
    for (size_t rank = 0; rank < length; rank++)
        tail[rank] = log_weights[places[rank]];
    double shape = psis_smooth_tail(tail, length);
    for (size_t rank = 0; rank < length; rank++)
        log_weights[places[rank]] = tail[rank];
    free(tail);
    free(order);
    return shape;
}

double stats_pareto_k(const double *log_weights, size_t count) {
    if (psis_tail_length(count, 1) < SHORTEST_TAIL)
        return NAN;
    double *copy = memory_copy(log_weights, count, sizeof *copy);
    double largest = gsl_stats_max(copy, 1, count);
    size_t ties = 0;
    for (size_t index = 0; index < count; index++)
        ties += copy[index] == largest;
    double shape = ties >= SHORTEST_TAIL && isfinite(largest) ? NAN : psis_smooth(copy, count);
    free(copy);
    return shape;
}
