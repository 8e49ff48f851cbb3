#include "infer/approximate/variational.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum {
    MOST_ROUNDS = 30,
    STEPS_IN_A_ROUND = 60,
    MOST_DOUBLINGS = 3,
    MOST_SHRINKINGS = 60,
    FRESH_DRAWS = 1000
};
/* Up to this dimension, even a mean-field fit gets enough draws for them to be uncorrelated. */
enum { MOST_DECORRELATED = 128, USUAL_PAIRS = 128, FEWEST_PAIRS = 32 };
static const double LEVEL_SLOPE = 1e-5;

/* The bound as a hill. A position is a change to `base`, in units of its own noise, so that the hill is round
   near its top: a shift, then the logarithms of a triangular stretch's diagonal, then its other entries. */
typedef struct Objective {
    Hill hill;
    Terrain *terrain;
    Gaussian *base, trial;
    size_t count;                                        /* of fixed draws */
    double *noise, *positions, *gradients;               /* a row for each */
    double *noise_columns, *stretch, *moments, *scratch; /* if dense */
} Objective;

static void transpose(const double *matrix, size_t rows, size_t columns, double *result) {
    for (size_t row = 0; row < rows; row++)
        for (size_t column = 0; column < columns; column++)
            result[column * rows + row] = matrix[row * columns + column];
}

static void multiply(size_t rows, size_t inner, size_t columns, const double *left, const double *right,
                     double *result) {
    matrix_evaluate(MATRIX_PRODUCT, (MatrixShape){rows, inner, columns}, left, right, result);
}

/* Opposite pairs with exactly unit covariance, so that a normal posterior is found without error. */
static void fix_noise(Objective *objective, size_t pairs) {
    size_t dimension = objective->base->dimension, count = objective->count;
    RandomKey key = terrain_key(objective->terrain, FIXED_STREAM);
    key.draw = pairs;
    Random random = random_stream(key);
    for (size_t index = 0; index < dimension; index++) {
        double *column = objective->noise_columns + index * count;
        for (size_t pair = 0; pair < pairs; pair++)
            column[pair] = random_normal(&random);
        for (size_t earlier = 0; pairs > dimension && earlier < index; earlier++) {
            const double *other = objective->noise_columns + earlier * count;
            numbers_add_scaled(column, -numbers_dot(column, other, pairs) / (double)pairs, other, pairs);
        }
        double scale = sqrt((double)pairs / numbers_dot(column, column, pairs));
        for (size_t pair = 0; pair < pairs; pair++) {
            column[pair] *= scale;
            column[pairs + pair] = -column[pair];
        }
    }
    transpose(objective->noise_columns, dimension, count, objective->noise);
}

static void set_trial(Objective *objective, const double *change) {
    const Gaussian *base = objective->base;
    Gaussian *trial = &objective->trial;
    size_t dimension = base->dimension;
    const double *logs = change + dimension, *above = logs + dimension;
    gaussian_place(base, change, 1, trial->mean);
    trial->log_determinant = base->log_determinant;
    for (size_t row = 0; row < dimension; row++) {
        trial->log_determinant += logs[row];
        if (!base->dense) {
            trial->factor[row] = exp(logs[row]) * base->factor[row];
            continue;
        }
        objective->stretch[row * (dimension + 1)] = exp(logs[row]);
        for (size_t column = row + 1; column < dimension; column++)
            objective->stretch[row * dimension + column] = *above++;
    }
    if (base->dense)
        multiply(dimension, dimension, dimension, objective->stretch, base->factor, trial->factor);
}

/* These two give sums over the draws, by the shift and by the stretch's entries. */
static void sum_diagonal_slopes(const Objective *objective, double *slopes) {
    size_t dimension = objective->base->dimension;
    memset(slopes, 0, 2 * dimension * sizeof *slopes);
    for (size_t row = 0; row < objective->count; row++)
        for (size_t index = 0; index < dimension; index++) {
            double slope = objective->gradients[row * dimension + index] * objective->base->factor[index];
            slopes[index] += slope;
            slopes[dimension + index] += slope * objective->noise[row * dimension + index];
        }
}

static void sum_dense_slopes(Objective *objective, double *slopes) {
    size_t dimension = objective->base->dimension;
    const double *factor = objective->base->factor;
    memset(objective->scratch, 0, dimension * sizeof *slopes);
    for (size_t row = 0; row < objective->count; row++)
        numbers_add_scaled(objective->scratch, 1, objective->gradients + row * dimension, dimension);
    multiply(dimension, dimension, 1, factor, objective->scratch, slopes);
    multiply(dimension, objective->count, dimension, objective->noise_columns, objective->gradients,
             objective->moments);
    transpose(objective->moments, dimension, dimension, objective->scratch);
    multiply(dimension, dimension, dimension, factor, objective->scratch, objective->moments);
    double *above = slopes + 2 * dimension;
    for (size_t row = 0; row < dimension; row++) {
        slopes[dimension + row] = objective->moments[row * (dimension + 1)];
        for (size_t column = row + 1; column < dimension; column++)
            *above++ = objective->moments[column * dimension + row];
    }
}

static double bound_at(Hill *self, const double *change, double *slopes) {
    Objective *objective = CONTAINER_OF(self, Objective, hill);
    size_t dimension = objective->base->dimension;
    double count = (double)objective->count, total = 0;
    set_trial(objective, change);
    gaussian_place(&objective->trial, objective->noise, objective->count, objective->positions);
    for (size_t row = 0; row < objective->count && isfinite(total); row++)
        total += terrain_height(objective->terrain, objective->positions + row * dimension,
                                objective->gradients + row * dimension);
    self->failed = objective->terrain->hill.failed;
    if (!isfinite(total))
        return -INFINITY;
    if (objective->base->dense)
        sum_dense_slopes(objective, slopes);
    else
        sum_diagonal_slopes(objective, slopes);
    for (size_t index = 0; index < self->dimension; index++)
        slopes[index] /= count;
    for (size_t index = dimension; index < 2 * dimension; index++)
        slopes[index] = slopes[index] * exp(change[index]) + 1;
    return total / count + gaussian_log_volume(&objective->trial) + (double)dimension / 2;
}

static Objective objective_new(Terrain *terrain, Gaussian *base, size_t pairs) {
    size_t dimension = base->dimension, size = gaussian_factor_size(base), block = 2 * pairs * dimension;
    Objective objective = {.hill = {.dimension = 2 * dimension + (size - dimension) / 2, .height = bound_at},
                           .terrain = terrain,
                           .base = base,
                           .trial = {dimension, base->dense, NEW(double, dimension), NEW(double, size), 0},
                           .count = 2 * pairs,
                           .noise = NEW(double, 4 * block + 3 * size)};
    objective.positions = objective.noise + block;
    objective.gradients = objective.positions + block;
    objective.noise_columns = objective.gradients + block;
    objective.stretch = objective.noise_columns + block;
    objective.moments = objective.stretch + size;
    objective.scratch = objective.moments + size;
    fix_noise(&objective, pairs);
    return objective;
}

/* Makes the change part of the base. */
static void rebase(Objective *objective, Spot *change) {
    set_trial(objective, change->position);
    Gaussian former = *objective->base;
    *objective->base = objective->trial;
    objective->trial = former;
    spot_free(change);
    *change = spot_new(objective->hill.dimension);
}

/* A start that is too wide has draws without density, or with gradients that drown all others. */
static void shrink_while_it_helps(Objective *objective, Spot *change) {
    size_t dimension = objective->base->dimension;
    double height = bound_at(&objective->hill, change->position, change->gradient);
    for (size_t count = 0; count < MOST_SHRINKINGS && !objective->hill.failed; count++) {
        for (size_t index = 0; index < dimension; index++)
            change->position[dimension + index] = -1;
        double shrunk = bound_at(&objective->hill, change->position, change->gradient);
        if (isfinite(height) && shrunk <= height)
            break;
        height = shrunk;
        rebase(objective, change);
    }
    memset(change->position + dimension, 0, dimension * sizeof *change->position);
}

/* Gives the bound on the fixed draws. */
static double fit_to_draws(Terrain *terrain, Gaussian *gaussian, size_t pairs, bool *reached_top) {
    Objective objective = objective_new(terrain, gaussian, pairs);
    Spot change = spot_new(objective.hill.dimension);
    shrink_while_it_helps(&objective, &change);
    double tolerance = LEVEL_SLOPE * (double)gaussian->dimension, height = -INFINITY, gain = INFINITY;
    for (size_t round = 0; round < MOST_ROUNDS && gain > tolerance && !objective.hill.failed; round++) {
        climb(&objective.hill, &change, tolerance / 10, STEPS_IN_A_ROUND * (round + 1));
        gain = change.height - height;
        height = change.height;
        *reached_top = isfinite(height) && gain <= tolerance &&
                       spot_slope(&change, objective.hill.dimension) < 1000 * tolerance;
        rebase(&objective, &change);
    }
    spot_free(&change);
    gaussian_free(&objective.trial);
    free(objective.noise);
    return height;
}

/* Draws without density are dropped, here as in the result, which cuts the normal down to the rest. */
static void measure(Terrain *terrain, const Gaussian *gaussian, Bound *bound) {
    double *ratios = gaussian_log_ratios(gaussian, terrain, terrain_key(terrain, FRESH_STREAM), FRESH_DRAWS);
    size_t kept = 0;
    for (size_t index = 0; index < FRESH_DRAWS; index++)
        if (isfinite(ratios[index]))
            ratios[kept++] = ratios[index];
    bound->value = gsl_stats_mean(ratios, 1, kept) + log((double)kept / FRESH_DRAWS);
    bound->error = kept > 1 ? gsl_stats_sd(ratios, 1, kept) / sqrt((double)kept) : NAN;
    free(ratios);
}

bool variational_fit(Terrain *terrain, Gaussian *gaussian, Bound *bound) {
    size_t dimension = gaussian->dimension;
    size_t pairs =
        gaussian->dense || dimension <= MOST_DECORRELATED ? USUAL_PAIRS + 2 * dimension : FEWEST_PAIRS;
    *bound = (Bound){};
    for (size_t doubling = 0; doubling <= MOST_DOUBLINGS && !bound->generalises && !terrain->hill.failed;
         doubling++) {
        double fitted = fit_to_draws(terrain, gaussian, pairs << doubling, &bound->reached_top);
        measure(terrain, gaussian, bound);
        bound->generalises = fitted - bound->value < 0.02 + 0.005 * (double)dimension + 3 * bound->error;
        if (!bound->reached_top)
            break;
    }
    return !terrain->hill.failed;
}
