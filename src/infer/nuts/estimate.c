#include "infer/nuts/estimate.h"

#include "infer/nuts/spectrum.h"

#include <math.h>
#include <string.h>

enum { SPARE_DIRECTIONS = 6, SPARE_DRAWS = 4, LARGEST_SUBSPACE = 512 };

static const double SMALLEST_VARIANCE = 1e-200, LARGEST_VARIANCE = 1e200;
/* How many times the variance of the draws a metric's variance may be. */
static const double SETTLED_REACH = 10, EXPLORING_REACH = 1e6;
/* The widest variance that any estimate is taken to leave, and what each direction must gain. */
static const double LEFTOVER_VARIANCE = 1.2, GAIN_PER_DIRECTION = 1.005;

static double scale_of(double variance) {
    return sqrt(fmin(fmax(variance, SMALLEST_VARIANCE), LARGEST_VARIANCE));
}

void estimate_from_gradient(Metric *metric, const double *gradient) {
    for (size_t i = 0; i < metric->dimension; i++)
        metric->scales[i] = scale_of(1 / fmax(fabs(gradient[i]), 1));
}

static double next_variance(double old, double of_positions, double of_gradients, bool exploring) {
    if (!isfinite(of_positions) || !isfinite(of_gradients))
        return old;
    if (of_positions <= 0) /* the steps were lost in rounding */
        return old * SETTLED_REACH;
    if (of_gradients <= 0)
        return exploring ? fmax(old, of_positions) : of_positions;
    double limit = exploring ? EXPLORING_REACH * fmax(old, of_positions) : SETTLED_REACH * of_positions;
    double variance = sqrt(of_positions / of_gradients);
    return variance < limit ? variance : limit;
}

/* Also fills in how the new scales standardise the window. */
static void estimate_scales(Metric *metric, const SpectrumProblem *problem, bool exploring) {
    Standard positions = problem->positions;
    Standard gradients = problem->gradients;
    problem->kernels->moments(window_positions(problem->window), problem->weights, positions.centre,
                              positions.factor);
    problem->kernels->moments(window_gradients(problem->window), problem->weights, gradients.centre,
                              gradients.factor);

    bool refine = !exploring && problem->size && metric->rank < metric->dimension;
    for (size_t i = 0; i < metric->dimension; i++) {
        if (refine) { /* leave out the spread that the directions explain */
            MetricEntry explained = metric_entry(metric, i);
            positions.factor[i] /= explained.variance;
            gradients.factor[i] /= explained.precision;
        }
        double old = metric->scales[i] * metric->scales[i];
        metric->scales[i] = scale_of(next_variance(old, positions.factor[i], gradients.factor[i], exploring));
        positions.factor[i] = 1 / metric->scales[i];
        gradients.factor[i] = metric->scales[i];
    }
}

/* The whole space if the draws and the budget allow it, or else room for the rank to double. 0 for none. */
static size_t choose_subspace(const Metric *metric, const MetricRequest *request) {
    size_t dimension = metric->dimension;
    size_t draws = request->window->count;
    size_t size = 2 * metric->rank + SPARE_DIRECTIONS;
    if (dimension == 1 || draws < SPARE_DRAWS + 2)
        return 0;
    if (draws >= dimension + dimension / 4 + SPARE_DRAWS && dimension <= LARGEST_SUBSPACE &&
        (2 * size >= dimension || spectrum_cost(dimension, draws, dimension) <= request->budget))
        size = dimension;
    else
        size = (size_t)fmin(fmin((double)size, LARGEST_SUBSPACE),
                            fmin((double)draws / 2, (double)dimension - 1));
    return request->required || spectrum_cost(dimension, draws, size) <= request->budget ? size : 0;
}

/* The steps for an independent draw grow as the widest sd times the 4-norm of the inverse sds (Langmore and
   others, arXiv:1905.09813). Directions that the metric takes in, or that were not examined, count as 1. */
static size_t choose_rank(const Metric *metric, Spectrum spectrum, double gradient_cost) {
    double widest = LEFTOVER_VARIANCE;
    double stiffness = (double)metric->dimension;
    double least = INFINITY;
    size_t best = 0;
    for (size_t rank = spectrum.directions.count;; rank--) {
        double step_cost = fmin(metric_step_cost(metric, rank), metric_step_cost(metric, metric->dimension));
        double cost = sqrt(widest * sqrt(stiffness)) * (gradient_cost + step_cost) *
                      pow(GAIN_PER_DIRECTION, (double)rank);
        if (cost <= least) {
            least = cost;
            best = rank;
        }
        if (!rank)
            return best;
        double variance = spectrum.variances[rank - 1];
        widest = fmax(widest, variance);
        stiffness += fmax(1 / (variance * variance) - 1, 0);
    }
}

static void set_dense(Metric *metric, const NutsKernels *kernels, Spectrum spectrum) {
    metric_set_rank(metric, metric->dimension);
    for (size_t i = 0; i < metric->dimension; i++) {
        double *row = metric->rows + i * metric->width;
        row[i] = 1;
        for (size_t k = 0; k < spectrum.directions.count; k++)
            metric->loadings[k] = (sqrt(spectrum.variances[k]) - 1) * rows_at(spectrum.directions, k)[i];
        kernels->combine(spectrum.directions, metric->loadings, 1, row, row);
    }
}

static void set_directions(Metric *metric, const MetricRequest *request, Spectrum spectrum) {
    size_t rank = choose_rank(metric, spectrum, request->gradient_cost);
    if (rank && metric_step_cost(metric, metric->dimension) <= metric_step_cost(metric, rank)) {
        set_dense(metric, request->kernels, spectrum);
        return;
    }
    metric_set_rank(metric, rank);
    for (size_t k = 0; k < rank; k++) {
        memcpy(metric->rows + k * metric->width, rows_at(spectrum.directions, k),
               metric->width * sizeof(double));
        metric->stretches[k] = sqrt(spectrum.variances[k]) - 1;
    }
}

/* The smallest eigenvalue of a sample covariance falls short by this factor (Marchenko and Pastur). */
static double shortfall(size_t size, size_t draws) {
    double edge = 1 - sqrt((double)size / (double)draws);
    return edge * edge;
}

bool estimate_metric(Metric *metric, const MetricRequest *request, double *spent) {
    size_t draws = request->window->count;
    size_t size = choose_subspace(metric, request);
    *spent = size ? spectrum_cost(metric->dimension, draws, size) : 0;
    if (draws < (request->exploring ? 2 : SPARE_DRAWS) || (metric->rank && !size && !request->required))
        return false;
    Rows vectors = {padded_new(4, metric->width), 4, metric->width};
    Arena arena = {0};
    double *weights = ARENA_NEW(&arena, double, draws);
    window_weights(request->window, request->large_climb, weights);
    SpectrumProblem problem = {.weights = weights,
                               .kernels = request->kernels,
                               .window = request->window,
                               .positions = {rows_at(vectors, 0), rows_at(vectors, 1)},
                               .gradients = {rows_at(vectors, 2), rows_at(vectors, 3)},
                               .dimension = metric->dimension,
                               .size = size,
                               .drifting = request->exploring,
                               .reach = (request->exploring ? EXPLORING_REACH : SETTLED_REACH) /
                                        shortfall(size, draws)};
    estimate_scales(metric, &problem, request->exploring);
    set_directions(metric, request, size ? spectrum_solve(&problem, &arena) : (Spectrum){0});
    arena_free(&arena);
    free(vectors.numbers);
    return true;
}
