#include "math/matrix.h"

#include <math.h>
#include <string.h>

MatrixSizes matrix_sizes(MatrixOperation operation, MatrixShape shape) {
    size_t square = shape.rows * shape.rows, block = shape.rows * shape.columns;
    if (operation == MATRIX_PRODUCT)
        return (MatrixSizes){shape.rows * shape.inner, shape.inner * shape.columns, block};
    if (operation == MATRIX_CHOLESKY)
        return (MatrixSizes){square, 0, square};
    return (MatrixSizes){square, block, block};
}

static void add_scaled(double *target, double scale, const double *source, size_t count) {
    for (size_t index = 0; index < count; index++)
        target[index] += scale * source[index];
}

static void product(MatrixShape shape, const double *left, const double *right, double *result) {
    memset(result, 0, sizeof *result * shape.rows * shape.columns);
    for (size_t row = 0; row < shape.rows; row++)
        for (size_t inner = 0; inner < shape.inner; inner++)
            add_scaled(result + row * shape.columns, left[row * shape.inner + inner],
                       right + inner * shape.columns, shape.columns);
}

static bool cholesky(size_t size, const double *matrix, double *factor) {
    memset(factor, 0, sizeof *factor * size * size);
    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; column <= row; column++) {
            double rest = matrix[row * size + column];
            for (size_t inner = 0; inner < column; inner++)
                rest -= factor[row * size + inner] * factor[column * size + inner];
            if (row == column && !(rest > 0 && isfinite(rest)))
                return false;
            factor[row * size + column] = row == column ? sqrt(rest) : rest / factor[column * size + column];
        }
    return true;
}

/* Finishes one row of a triangular system from the solved rows in [first, end). */
static bool substitute(MatrixShape shape, const double *matrix, size_t row, size_t first, size_t end,
                       double *solution) {
    double *target = solution + row * shape.columns, pivot = matrix[row * shape.rows + row];
    for (size_t inner = first; inner < end; inner++)
        add_scaled(target, -matrix[row * shape.rows + inner], solution + inner * shape.columns,
                   shape.columns);
    for (size_t column = 0; column < shape.columns; column++)
        target[column] /= pivot;
    return fabs(pivot) > 0;
}

static bool solve_lower(MatrixShape shape, const double *lower, double *solution) {
    for (size_t row = 0; row < shape.rows; row++)
        if (!substitute(shape, lower, row, 0, row, solution))
            return false;
    return true;
}

static void swap_rows(double *matrix, size_t width, size_t first, size_t second) {
    for (size_t column = 0; column < width; column++) {
        double kept = matrix[first * width + column];
        matrix[first * width + column] = matrix[second * width + column];
        matrix[second * width + column] = kept;
    }
}

static bool solve(MatrixShape shape, const double *left, double *solution) {
    size_t size = shape.rows, width = shape.columns;
    double *upper = memory_copy(left, size * size, sizeof *left);
    for (size_t step = 0; step < size; step++) {
        size_t best = step;
        for (size_t row = step + 1; row < size; row++)
            if (fabs(upper[row * size + step]) > fabs(upper[best * size + step]))
                best = row;
        swap_rows(upper, size, step, best);
        swap_rows(solution, width, step, best);
        for (size_t row = step + 1; row < size; row++) {
            double scale = -upper[row * size + step] / upper[step * size + step];
            add_scaled(upper + row * size + step, scale, upper + step * size + step, size - step);
            add_scaled(solution + row * width, scale, solution + step * width, width);
        }
    }
    bool solved = true;
    for (size_t row = size; solved && row-- > 0;)
        solved = substitute(shape, upper, row, row + 1, size, solution);
    free(upper);
    return solved;
}

bool matrix_evaluate(MatrixOperation operation, MatrixShape shape, const double *left, const double *right,
                     double *result) {
    if (operation == MATRIX_PRODUCT) {
        product(shape, left, right, result);
        return true;
    }
    if (operation == MATRIX_CHOLESKY)
        return cholesky(shape.rows, left, result);
    memcpy(result, right, sizeof *result * shape.rows * shape.columns);
    return operation == MATRIX_SOLVE ? solve(shape, left, result) : solve_lower(shape, left, result);
}
