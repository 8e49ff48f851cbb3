#include "infer/approximate/curvature.h"

#include "math/math.h"

#include <gsl/gsl_cblas.h>
#include <math.h>
#include <string.h>

enum { MOST_RESCALINGS = 6 };
/* A difference spans this share of a scale, but never so little of the position that rounding would matter.
 */
static const double SPAN = 1e-4, LEAST_RELATIVE_SPAN = 1e-12;
static const double WIDEST_RELATIVE_SCALE = 1e4, LEAST_PIVOT = 1e-6, LEAST_FALL = 0.02, FLAT_SLOPE = 1e-20;

/* False if either side has no height. */
static bool differentiate(Hill *hill, Spot *spot, size_t index, double *row, double *scratch) {
    double *coordinate = &spot->position[index], centre = *coordinate;
    double span = fmax(SPAN * spot->scales[index], LEAST_RELATIVE_SPAN * fabs(centre));
    double low = centre - span, high = centre + span;
    *coordinate = low;
    bool inside = isfinite(hill->height(hill, spot->position, row));
    *coordinate = high;
    inside = inside && isfinite(hill->height(hill, spot->position, scratch));
    *coordinate = centre;
    for (size_t column = 0; column < hill->dimension; column++)
        row[column] = inside ? (row[column] - scratch[column]) / (high - low) : 0;
    return inside;
}

/* The right span depends on the answer, so it repeats until the two agree. */
static void measure_row(Hill *hill, Spot *spot, size_t index, double *row, double *scratch) {
    double *scale = &spot->scales[index], measured = *scale;
    for (size_t round = 0; round < MOST_RESCALINGS; round++) {
        double guess = *scale;
        if (!differentiate(hill, spot, index, row, scratch)) {
            *scale /= 100;
            continue;
        }
        if (row[index] != 0)
            *scale = fmin(1 / sqrt(fabs(row[index])), WIDEST_RELATIVE_SCALE * fmax(guess, 1));
        measured = *scale;
        if (*scale > guess / 10 && *scale < guess * 10)
            break;
    }
    *scale = measured;
}

double *curvature_measure(Hill *hill, Spot *spot) {
    size_t dimension = hill->dimension;
    double *curvature = NEW(double, dimension *dimension);
    double *scratch = NEW(double, dimension);
    for (size_t row = 0; row < dimension && !hill->failed; row++)
        measure_row(hill, spot, row, curvature + row * dimension, scratch);
    for (size_t row = 0; row < dimension; row++)
        for (size_t column = 0; column <= row; column++) {
            double *below = &curvature[row * dimension + column],
                   *above = &curvature[column * dimension + row];
            *below = *above = (*below + *above) / 2 * spot->scales[row] * spot->scales[column];
        }
    free(scratch);
    return curvature;
}

/* Of the first `size` coordinates. */
static double *factor_corner(const double *curvature, size_t dimension, size_t size, double damping) {
    double *corner = NEW(double, size *size);
    double *factor = NEW(double, size *size);
    for (size_t row = 0; row < size; row++) {
        memcpy(corner + row * size, curvature + row * dimension, size * sizeof *corner);
        corner[row * size + row] += damping;
    }
    bool falls = matrix_evaluate(MATRIX_CHOLESKY, (MatrixShape){size, size, size}, corner, NULL, factor);
    for (size_t row = 0; falls && row < size; row++)
        falls = factor[row * size + row] > LEAST_PIVOT;
    free(corner);
    if (falls)
        return factor;
    free(factor);
    return NULL;
}

double *curvature_factor(const double *curvature, size_t dimension, double damping) {
    return factor_corner(curvature, dimension, dimension, damping);
}

size_t curvature_flat_coordinate(const double *curvature, size_t dimension) {
    size_t sound = 0, flat = dimension;
    while (flat - sound > 1) {
        size_t middle = (sound + flat) / 2;
        double *factor = factor_corner(curvature, dimension, middle, 0);
        *(factor ? &sound : &flat) = middle;
        free(factor);
    }
    return sound;
}

/* One scale away on both sides, a smooth peak has fallen by about 1 in all. */
size_t curvature_kinked_coordinate(Hill *hill, const Spot *spot) {
    Spot probe = spot_new(hill->dimension);
    memcpy(probe.position, spot->position, hill->dimension * sizeof *probe.position);
    size_t index = 0;
    for (; index < hill->dimension; index++) {
        double fall = 0;
        for (int side = -1; side <= 1; side += 2) {
            probe.position[index] = spot->position[index] + side * spot->scales[index];
            fall += spot->height - hill->height(hill, probe.position, probe.gradient);
        }
        probe.position[index] = spot->position[index];
        if (fall < LEAST_FALL)
            break;
    }
    spot_free(&probe);
    return index;
}

static bool find_newton_step(Hill *hill, Spot *spot, double *step) {
    size_t dimension = hill->dimension;
    double *curvature = curvature_measure(hill, spot);
    double *factor = curvature_factor(curvature, dimension, 0);
    for (int power = -8; !factor && power <= 4 && !hill->failed; power += 2)
        factor = curvature_factor(curvature, dimension, pow(10, power));
    free(curvature);
    if (!factor)
        return false;
    for (size_t index = 0; index < dimension; index++)
        step[index] = spot->gradient[index] * spot->scales[index];
    int size = (int)dimension;
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasNoTrans, CblasNonUnit, size, factor, size, step, 1);
    cblas_dtrsv(CblasRowMajor, CblasLower, CblasTrans, CblasNonUnit, size, factor, size, step, 1);
    for (size_t index = 0; index < dimension; index++)
        step[index] *= spot->scales[index];
    free(factor);
    return true;
}

void curvature_polish(Hill *hill, Spot *spot, size_t most_steps) {
    double *step = NEW(double, hill->dimension);
    Spot before = spot_new(hill->dimension);
    for (size_t count = 0; count < most_steps && find_newton_step(hill, spot, step); count++) {
        double slope = numbers_dot(spot->gradient, step, hill->dimension);
        if (slope < FLAT_SLOPE || !climb_along(hill, spot, step, &before) ||
            slope < sqrt(FLAT_SLOPE) / 100) /* a step squares it */
            break;
    }
    spot_free(&before);
    free(step);
}
