#include "infer/approximate/gaussian.h"

#include <math.h>
#include <string.h>

size_t gaussian_factor_size(const Gaussian *gaussian) {
    return gaussian->dimension * (gaussian->dense ? gaussian->dimension : 1);
}

Gaussian gaussian_at(const Spot *spot, size_t dimension, bool dense) {
    Gaussian gaussian = {.dimension = dimension,
                         .dense = dense,
                         .mean = memory_copy(spot->position, dimension, sizeof(double))};
    gaussian.factor = NEW(double, gaussian_factor_size(&gaussian));
    for (size_t index = 0; index < dimension; index++) {
        gaussian.factor[dense ? index * (dimension + 1) : index] = spot->scales[index];
        gaussian.log_determinant += log(spot->scales[index]);
    }
    return gaussian;
}

Gaussian gaussian_from_curvature(const Spot *spot, size_t dimension, const double *root) {
    Gaussian gaussian = gaussian_at(spot, dimension, true);
    double *scales = gaussian.factor;
    gaussian.factor = NEW(double, dimension *dimension);
    matrix_evaluate(MATRIX_SOLVE_LOWER, (MatrixShape){dimension, dimension, dimension}, root, scales,
                    gaussian.factor);
    for (size_t index = 0; index < dimension; index++)
        gaussian.log_determinant -= log(root[index * (dimension + 1)]);
    free(scales);
    return gaussian;
}

void gaussian_free(Gaussian *gaussian) {
    free(gaussian->mean);
    free(gaussian->factor);
}

double gaussian_log_volume(const Gaussian *gaussian) {
    return gaussian->log_determinant + (double)gaussian->dimension * log(2 * M_PI) / 2;
}

void gaussian_place(const Gaussian *gaussian, const double *noise, size_t count, double *positions) {
    size_t dimension = gaussian->dimension;
    if (gaussian->dense)
        matrix_evaluate(MATRIX_PRODUCT, (MatrixShape){count, dimension, dimension}, noise, gaussian->factor,
                        positions);
    for (size_t row = 0; row < count; row++, noise += dimension, positions += dimension)
        for (size_t index = 0; index < dimension; index++)
            positions[index] = gaussian->mean[index] +
                               (gaussian->dense ? positions[index] : noise[index] * gaussian->factor[index]);
}

void gaussian_draw(const Gaussian *gaussian, Random *random, double *noise, double *position) {
    for (size_t index = 0; index < gaussian->dimension; index++)
        noise[index] = random_normal(random);
    gaussian_place(gaussian, noise, 1, position);
}

double *gaussian_log_ratios(const Gaussian *gaussian, Terrain *terrain, RandomKey key, size_t count) {
    size_t dimension = gaussian->dimension;
    double *ratios = NEW(double, count);
    double *noise = NEW(double, dimension);
    Spot spot = spot_new(dimension);
    Random random = random_stream(key);
    for (size_t index = 0; index < count && !terrain->hill.failed; index++) {
        gaussian_draw(gaussian, &random, noise, spot.position);
        ratios[index] = terrain_height(terrain, spot.position, spot.gradient) +
                        numbers_dot(noise, noise, dimension) / 2 + gaussian_log_volume(gaussian);
    }
    spot_free(&spot);
    free(noise);
    return ratios;
}
