#include "infer/nuts/scales.h"

#include <math.h>

enum { DRAWS_TO_WIDEN = 100 };

static const double SMALLEST_VARIANCE = 1e-200, LARGEST_VARIANCE = 1e200;
static const double SETTLED_REACH = 10, DRIFTING_REACH = 1e6;
static const double HIGH_LEVERAGE = 0.25;
static const double SLOW_VARIANCE = 1.4, WIDEST_FACTOR = 4, ENTANGLED = 2, STIFFNESS_SHARE = 0.3;

double scales_reach(bool drifting) {
    return drifting ? DRIFTING_REACH : SETTLED_REACH;
}

static double scale_of(double variance) {
    return sqrt(fmin(fmax(variance, SMALLEST_VARIANCE), LARGEST_VARIANCE));
}

void scales_guess(Metric *metric, const double *gradient) {
    for (size_t i = 0; i < metric->dimension; i++)
        metric->scales[i] = scale_of(1 / fmax(fabs(gradient[i]), 1));
}

static double next_variance(double old, double of_positions, double of_gradients, bool drifting) {
    if (!isfinite(of_positions) || !isfinite(of_gradients))
        return old;
    if (of_positions <= 0) /* the steps were lost in rounding */
        return old * SETTLED_REACH;
    if (of_gradients <= 0)
        return drifting ? fmax(old, of_positions) : of_positions;
    double limit = scales_reach(drifting) * (drifting ? fmax(old, of_positions) : of_positions);
    double variance = sqrt(of_positions / of_gradients);
    return variance < limit ? variance : limit;
}

void scales_estimate(Metric *metric, const SpectrumProblem *problem, Spreads spreads) {
    problem->kernels->moments(window_positions(problem->window), problem->weights, problem->positions.centre,
                              spreads.positions);
    problem->kernels->moments(window_gradients(problem->window), problem->weights, problem->gradients.centre,
                              spreads.gradients);
    /* Directions will be found again, so the scales leave out the spread that the present ones explain. */
    bool refine = !problem->drifting && problem->size && metric->rank < metric->dimension;
    for (size_t i = 0; i < metric->dimension; i++) {
        const MetricEntry nothing = {1, 1, 0};
        MetricEntry explained = refine ? metric_entry(metric, i) : nothing;
        if (explained.leverage >
            HIGH_LEVERAGE) /* a wrong scale and a direction that undoes it would both persist */
            explained = nothing;
        double variance =
            next_variance(metric->scales[i] * metric->scales[i], spreads.positions[i] / explained.variance,
                          spreads.gradients[i] / explained.precision, problem->drifting);
        metric->scales[i] = scale_of(variance);
        problem->positions.factor[i] = 1 / metric->scales[i];
        problem->gradients.factor[i] = metric->scales[i];
    }
}

static double covariance(const SpectrumProblem *problem, size_t i) {
    const DrawWindow *window = problem->window;
    double sum = 0;
    for (size_t draw = 0; draw < window->count; draw++)
        sum += problem->weights[draw] *
               (window->positions[draw * window->width + i] - problem->positions.centre[i]) *
               (window->gradients[draw * window->width + i] - problem->gradients.centre[i]);
    return sum;
}

/* A coordinate's variance in whitened units, if it is well above 1 and a change of its scale would leave the
   directions aligned. Otherwise 1. The covariance of x and g is truly -1, so dividing by its estimate cancels
   the chance excess that some among many normal coordinates will show. */
static double slowness(const Metric *metric, const SpectrumProblem *problem, Spreads spreads, size_t i) {
    MetricEntry explained = metric_entry(metric, i);
    double variance = spreads.positions[i] / (explained.variance * metric->scales[i] * metric->scales[i]);
    if (!(variance > SLOW_VARIANCE) || explained.variance * explained.precision > ENTANGLED)
        return 1;
    variance /= fmax(-covariance(problem, i), 1);
    return variance > SLOW_VARIANCE ? fmin(variance, WIDEST_FACTOR) : 1;
}

/* A coordinate that is tied to many others in a way that is not linear, such as the scale of group effects,
   is both wider and stiffer than the rest, and mixes worst. A few among many can be given their full width,
   as their stiffness hardly shortens the step. */
void scales_widen_slow(Metric *metric, const SpectrumProblem *problem, Spreads spreads) {
    if (problem->drifting || problem->window->count < DRAWS_TO_WIDEN || metric->rank == metric->dimension)
        return;
    double *growth = NEW(double, metric->dimension); /* of each coordinate's stiffness */
    double added = 0;
    for (size_t i = 0; i < metric->dimension; i++) {
        double variance = slowness(metric, problem, spreads, i);
        growth[i] = variance * variance - 1;
        added += variance * variance * growth[i];
    }
    double share = fmin(STIFFNESS_SHARE * (double)metric->dimension / added, 1);
    for (size_t i = 0; i < metric->dimension; i++)
        metric->scales[i] *= sqrt(sqrt(1 + share * growth[i]));
    free(growth);
}
