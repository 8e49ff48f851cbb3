#include "infer/nuts/estimate.h"

#include "infer/nuts/scales.h"

#include <math.h>
#include <string.h>

enum { SPARE_DIRECTIONS = 6, SPARE_DRAWS = 4, LARGEST_SUBSPACE = 512 };

/* The widest variance that any estimate is taken to leave, and what each direction must gain. */
static const double LEFTOVER_VARIANCE = 1.2, GAIN_PER_DIRECTION = 1.005;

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
    if (draws < (request->drifting ? 2 : SPARE_DRAWS) || (metric->rank && !size && !request->required))
        return false;
    Rows vectors = {padded_new(6, metric->width), 6, metric->width};
    Arena arena = {};
    double *weights = ARENA_NEW(&arena, double, draws);
    window_weights(request->window, request->large_climb, weights);
    SpectrumProblem problem = {.weights = weights,
                               .kernels = request->kernels,
                               .window = request->window,
                               .positions = {rows_at(vectors, 0), rows_at(vectors, 1)},
                               .gradients = {rows_at(vectors, 2), rows_at(vectors, 3)},
                               .dimension = metric->dimension,
                               .size = size,
                               .drifting = request->drifting,
                               .reach = scales_reach(request->drifting) / shortfall(size, draws)};
    Spreads spreads = {rows_at(vectors, 4), rows_at(vectors, 5)};
    scales_estimate(metric, &problem, spreads);
    set_directions(metric, request, size ? spectrum_solve(&problem, &arena) : (Spectrum){});
    scales_widen_slow(metric, &problem, spreads);
    arena_free(&arena);
    free(vectors.numbers);
    return true;
}
