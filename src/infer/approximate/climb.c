#include "infer/approximate/climb.h"

#include <float.h>
#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

enum { REMEMBERED_STEPS = 16, MOST_TRIALS = 60, MOST_EXPANSIONS = 8, MOST_IDLE_STEPS = 10 };
/* Wolfe's conditions. */
static const double LEAST_GAIN = 1e-4, MOST_SLOPE = 0.9;

double numbers_dot(const double *left, const double *right, size_t count) {
    return cblas_ddot((int)count, left, 1, right, 1);
}

void numbers_add_scaled(double *sum, double factor, const double *term, size_t count) {
    cblas_daxpy((int)count, factor, term, 1, sum, 1);
}

Spot spot_new(size_t dimension) {
    Spot spot = {-INFINITY, NEW(double, dimension), NEW(double, dimension), NEW(double, dimension)};
    for (size_t index = 0; index < dimension; index++)
        spot.scales[index] = 1;
    return spot;
}

void spot_free(Spot *spot) {
    free(spot->position);
    free(spot->gradient);
    free(spot->scales);
}

void spot_swap(Spot *left, Spot *right) {
    Spot kept = *left;
    *left = *right;
    *right = kept;
}

double spot_slope(const Spot *spot, size_t dimension) {
    double slope = 0;
    for (size_t index = 0; index < dimension; index++) {
        double promise = spot->gradient[index] * spot->scales[index];
        slope += promise * promise;
    }
    return slope;
}

static double rounding_of(double height) {
    return 16 * DBL_EPSILON * (1 + fabs(height));
}

static void try_length(Hill *hill, const Spot *from, const double *direction, double length, Spot *to) {
    for (size_t index = 0; index < hill->dimension; index++)
        to->position[index] = from->position[index] + length * direction[index];
    to->height = hill->height(hill, to->position, to->gradient);
}

/* Near the top, heights differ by less than their rounding, and then only the slope can tell a gain. */
bool climb_along(Hill *hill, Spot *spot, const double *direction, Spot *other) {
    double slope = numbers_dot(spot->gradient, direction, hill->dimension);
    double length = 1, good = 0, bad = INFINITY;
    bool arrived = false;
    for (size_t trial = 0; !arrived && slope > 0 && trial < MOST_TRIALS && !hill->failed; trial++) {
        try_length(hill, spot, direction, length, other);
        double gain = other->height - spot->height;
        double left = numbers_dot(other->gradient, direction, hill->dimension);
        bool gains = gain >= LEAST_GAIN * length * slope ||
                     (gain >= -rounding_of(spot->height) && fabs(left) <= MOST_SLOPE * slope);
        *(gains ? &good : &bad) = length;
        arrived = gains && (left <= MOST_SLOPE * slope || trial >= MOST_EXPANSIONS);
        double parabola = 0.5 * slope * length / (slope * length - gain);
        length = isinf(bad) ? 4 * length : good ? (good + bad) / 2 : length * fmin(0.5, fmax(0.1, parabola));
    }
    if (!good || hill->failed)
        return false;
    if (!arrived)
        try_length(hill, spot, direction, good, other);
    memcpy(other->scales, spot->scales, hill->dimension * sizeof *spot->scales);
    spot_swap(spot, other);
    return true;
}

/* The latest steps, and the fall of the gradient over each, in a ring. */
typedef struct History {
    size_t dimension, count;
    double *steps, *falls;
    double curvatures[REMEMBERED_STEPS];
} History;

static void choose_direction(const History *history, const Spot *spot, double *direction) {
    size_t dimension = history->dimension;
    size_t oldest = history->count > REMEMBERED_STEPS ? history->count - REMEMBERED_STEPS : 0;
    double shares[REMEMBERED_STEPS] = {};
    memcpy(direction, spot->gradient, dimension * sizeof *direction);
    for (size_t past = history->count; past > oldest; past--) {
        size_t slot = (past - 1) % REMEMBERED_STEPS;
        shares[slot] =
            numbers_dot(history->steps + slot * dimension, direction, dimension) / history->curvatures[slot];
        numbers_add_scaled(direction, -shares[slot], history->falls + slot * dimension, dimension);
    }
    double caution = history->count ? 1 : 1 / fmax(1, sqrt(spot_slope(spot, dimension)));
    for (size_t index = 0; index < dimension; index++)
        direction[index] *= caution * spot->scales[index] * spot->scales[index];
    for (size_t past = oldest; past < history->count; past++) {
        size_t slot = past % REMEMBERED_STEPS;
        double back =
            numbers_dot(history->falls + slot * dimension, direction, dimension) / history->curvatures[slot];
        numbers_add_scaled(direction, shares[slot] - back, history->steps + slot * dimension, dimension);
    }
}

/* The diagonal of the BFGS update, rescaled first, after Gilbert and Lemaréchal (1989). */
static void learn_scales(double *scales, const double *step, const double *fall, double curvature,
                         size_t dimension) {
    double fall_size = 0, step_size = 0;
    for (size_t index = 0; index < dimension; index++) {
        double variance = scales[index] * scales[index];
        fall_size += fall[index] * fall[index] * variance;
        step_size += step[index] * step[index] / variance;
    }
    for (size_t index = 0; index < dimension; index++) {
        double old = 1 / (scales[index] * scales[index]);
        double kept = 1 - step[index] * step[index] * old / step_size;
        double precision = (fall_size * old * kept + fall[index] * fall[index]) / curvature;
        if (precision > 0 && isnormal(precision))
            scales[index] = 1 / sqrt(precision);
    }
}

/* It spoils `before`. */
static void remember(History *history, Spot *before, Spot *after) {
    size_t dimension = history->dimension, slot = history->count % REMEMBERED_STEPS;
    double *step = before->position, *fall = before->gradient;
    for (size_t index = 0; index < dimension; index++) {
        step[index] = after->position[index] - step[index];
        fall[index] -= after->gradient[index];
    }
    double curvature = numbers_dot(step, fall, dimension);
    if (curvature <= 0 || !isnormal(curvature))
        return;
    memcpy(history->steps + slot * dimension, step, dimension * sizeof *step);
    memcpy(history->falls + slot * dimension, fall, dimension * sizeof *fall);
    history->curvatures[slot] = curvature;
    history->count++;
    learn_scales(after->scales, step, fall, curvature, dimension);
}

void climb(Hill *hill, Spot *spot, double tolerance, size_t most_steps) {
    size_t dimension = hill->dimension, idle = 0;
    History history = {.dimension = dimension,
                       .steps = NEW(double, REMEMBERED_STEPS *dimension),
                       .falls = NEW(double, REMEMBERED_STEPS *dimension)};
    double *direction = NEW(double, dimension);
    Spot before = spot_new(dimension);
    spot->height = hill->height(hill, spot->position, spot->gradient);
    for (size_t step = 0; step < most_steps && idle < MOST_IDLE_STEPS && isfinite(spot->height); step++) {
        choose_direction(&history, spot, direction);
        if (spot_slope(spot, dimension) < tolerance &&
            numbers_dot(spot->gradient, direction, dimension) < tolerance)
            break;
        if (climb_along(hill, spot, direction, &before)) {
            idle = spot->height - before.height > rounding_of(spot->height) ? 0 : idle + 1;
            remember(&history, &before, spot);
        } else if (history.count) {
            history.count = 0;
        } else {
            break;
        }
    }
    spot_free(&before);
    free(direction);
    free(history.steps);
    free(history.falls);
}
