/* The shape of the tail of importance weights, after Vehtari et al. (2024) and Zhang and Stephens (2009). */
#include "stats/stats.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { SHORTEST_TAIL = 5, FEWEST_GRID_POINTS = 30, PRIOR_DRAWS = 10 };

static double shape_at(const double *excesses, size_t count, double theta) {
    double total = 0;
    for (size_t index = 0; index < count; index++)
        total += log1p(-theta * excesses[index]);
    return total / (double)count;
}

/* Averages theta = -shape / scale over a grid, by its profile likelihood. The excesses are sorted. */
static double fit_shape(const double *excesses, size_t count) {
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
    return ((double)count * shape + PRIOR_DRAWS * 0.5) / ((double)count + PRIOR_DRAWS);
}

double stats_pareto_k(const double *log_weights, size_t count) {
    size_t wanted = (size_t)ceil(fmin((double)count / 5, 3 * sqrt((double)count)));
    if (wanted < SHORTEST_TAIL)
        return NAN;
    double *sorted = memory_copy(log_weights, count, sizeof *sorted);
    gsl_sort(sorted, 1, count);
    double largest = sorted[count - 1];
    double cutoff = fmax(sorted[count - 1 - wanted] - largest, log(DBL_MIN));
    size_t first = count;
    while (exp(sorted[first - 1] - largest) > exp(cutoff))
        first--;
    bool tied = sorted[count - SHORTEST_TAIL] == largest;
    for (size_t index = first; index < count; index++)
        sorted[index] = exp(sorted[index] - largest) - exp(cutoff);
    double shape = count - first < SHORTEST_TAIL ? INFINITY : fit_shape(sorted + first, count - first);
    free(sorted);
    return tied && isfinite(largest) ? NAN : shape;
}
