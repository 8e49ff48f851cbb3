/* Each algorithm works along rows, through `dot` and `add_scaled`, which is where the lanes are. */
#include "math/lanes_sum.h"
#include "math/matrix.h"
#include "math/ode.h"

enum { SHORT_ROW = 2 * SUM_WIDTH }; /* below this, scalars are quicker */

LANES_INLINE double dot(const double *left, const double *right, size_t count) {
    size_t index = 0;
    double total = 0;
    if (count >= SHORT_ROW) {
        Sum sum = {};
        for (; index + SUM_WIDTH <= count; index += SUM_WIDTH)
            UNROLLED(part, SUM_PARTS) {
                size_t at = index + part * LANE_COUNT;
                sum.parts[part] += lanes_load(left + at) * lanes_load(right + at);
            }
        total = sum_total(&sum);
    }
    for (; index < count; index++)
        total += left[index] * right[index];
    return total;
}

LANES_INLINE void add_scaled(double *target, double scale, const double *source, size_t count) {
    size_t index = 0;
    if (count >= SHORT_ROW)
        for (; index + LANE_COUNT <= count; index += LANE_COUNT)
            lanes_store(target + index, lanes_load(target + index) + scale * lanes_load(source + index));
    for (; index < count; index++)
        target[index] += scale * source[index];
}

/* The next two are for adjoints, where a zero outweighs an infinity or a NaN. */
static double chain_dot(const double *left, const double *right, size_t count) {
    double total = dot(left, right, count);
    if (!isnan(total))
        return total;
    total = 0;
    for (size_t index = 0; index < count; index++)
        total += scalar_chain(left[index], right[index]);
    return total;
}

LANES_INLINE void chain_scaled(double *target, double scale, const double *source, size_t count) {
    if (!isfinite(scale))
        for (size_t index = 0; index < count; index++)
            target[index] += scalar_chain(scale, source[index]);
    else if (scale != 0)
        add_scaled(target, scale, source, count);
}

/* Adds `sign` times the product of a row of adjoints with each of the first `count` rows of `values`. */
static void chain_rows(double *target, double sign, const double *adjoints, const double *values,
                       size_t count, size_t width) {
    if (width == 1)
        chain_scaled(target, sign * *adjoints, values, count);
    else
        for (size_t row = 0; row < count; row++)
            target[row] += sign * chain_dot(adjoints, values + row * width, width);
}

/* Adds to each of the first `count` rows of `target` a row of adjoints, times `sign` and its own scale. */
static void chain_outer(double *target, double sign, const double *adjoints, const double *scales,
                        size_t count, size_t width) {
    if (width == 1)
        chain_scaled(target, sign * *adjoints, scales, count);
    else
        for (size_t row = 0; row < count; row++)
            chain_scaled(target + row * width, sign * scales[row], adjoints, width);
}

/* Adds `sign` times a combination of the first `count` rows of `rows`. */
static void add_combination(double *target, double sign, const double *scales, const double *rows,
                            size_t count, size_t width) {
    if (width == 1)
        *target += sign * dot(scales, rows, count);
    else
        for (size_t row = 0; row < count; row++)
            add_scaled(target, sign * scales[row], rows + row * width, width);
}

static bool product(const MatrixCall *call) {
    MatrixShape shape = call->shape;
    memset(call->result, 0, sizeof(double) * shape.rows * shape.columns);
    for (size_t row = 0; row < shape.rows; row++)
        add_combination(call->result + row * shape.columns, 1, call->left + row * shape.inner, call->right,
                        shape.inner, shape.columns);
    return true;
}

static void product_reverse(const MatrixCall *call, MatrixAdjoints adjoints) {
    MatrixShape shape = call->shape;
    for (size_t row = 0; row < shape.rows; row++) {
        const double *passed = adjoints.result + row * shape.columns;
        chain_rows(adjoints.left + row * shape.inner, 1, passed, call->right, shape.inner, shape.columns);
        chain_outer(adjoints.right, 1, passed, call->left + row * shape.inner, shape.inner, shape.columns);
    }
}

static bool cholesky(const MatrixCall *call) {
    size_t size = call->shape.rows;
    double *factor = memset(call->result, 0, sizeof(double) * size * size);
    for (size_t column = 0; column < size; column++) {
        double *pivot_row = factor + column * size;
        double square = call->left[column * size + column] - dot(pivot_row, pivot_row, column);
        if (!(square > 0 && square < INFINITY))
            return false;
        pivot_row[column] = sqrt(square);
        double reciprocal = 1 / pivot_row[column];
        for (size_t at = (column + 1) * size; at < size * size; at += size)
            factor[at + column] =
                (call->left[at + column] - dot(factor + at, pivot_row, column)) * reciprocal;
    }
    return true;
}

/* A factor that exists is finite, so plain products do. */
static void cholesky_reverse(const MatrixCall *call, MatrixAdjoints adjoints) {
    size_t size = call->shape.rows;
    const double *factor = call->result;
    for (size_t column = size; column-- > 0;) {
        const double *pivot_row = factor + column * size;
        double *pivot_adjoints = adjoints.result + column * size;
        double reciprocal = 1 / pivot_row[column], diagonal = pivot_adjoints[column];
        for (size_t at = (column + 1) * size; at < size * size; at += size) {
            double passed = adjoints.result[at + column] * reciprocal;
            adjoints.left[at + column] += passed;
            diagonal -= passed * factor[at + column];
            add_scaled(adjoints.result + at, -passed, pivot_row, column);
            add_scaled(pivot_adjoints, -passed, factor + at, column);
        }
        diagonal *= reciprocal;
        adjoints.left[column * size + column] += 0.5 * diagonal;
        add_scaled(pivot_adjoints, -diagonal, pivot_row, column);
    }
}

/* Finishes one row of a triangular system from the solved rows in [first, end). */
static bool substitute(MatrixShape shape, const double *matrix, size_t row, size_t first, size_t end,
                       double *solution) {
    double *target = solution + row * shape.columns, pivot = matrix[row * shape.rows + row];
    add_combination(target, -1, matrix + row * shape.rows + first, solution + first * shape.columns,
                    end - first, shape.columns);
    for (size_t column = 0; column < shape.columns; column++)
        target[column] /= pivot;
    return fabs(pivot) > 0;
}

static double *copy_right(const MatrixCall *call) {
    return memcpy(call->result, call->right, sizeof(double) * call->shape.rows * call->shape.columns);
}

static bool solve_lower(const MatrixCall *call) {
    double *solution = copy_right(call);
    for (size_t row = 0; row < call->shape.rows; row++)
        if (!substitute(call->shape, call->left, row, 0, row, solution))
            return false;
    return true;
}

/* Given a row of the transposed system's solution; `count` entries of that row of the matrix were read. */
static void pass_solved_row(const MatrixCall *call, MatrixAdjoints adjoints, size_t row, size_t count) {
    size_t width = call->shape.columns;
    const double *passed = adjoints.result + row * width;
    add_scaled(adjoints.right + row * width, 1, passed, width);
    chain_rows(adjoints.left + row * call->shape.rows, -1, passed, call->result, count, width);
}

static void solve_lower_reverse(const MatrixCall *call, MatrixAdjoints adjoints) {
    size_t size = call->shape.rows, width = call->shape.columns;
    for (size_t row = size; row-- > 0;) {
        double *passed = adjoints.result + row * width, reciprocal = 1 / call->left[row * size + row];
        for (size_t column = 0; column < width; column++)
            passed[column] *= reciprocal;
        chain_outer(adjoints.result, -1, passed, call->left + row * size, row, width);
        pass_solved_row(call, adjoints, row, row + 1);
    }
}

static void swap_rows(double *matrix, size_t width, size_t first, size_t second) {
    for (size_t column = 0; column < width; column++) {
        double kept = matrix[first * width + column];
        matrix[first * width + column] = matrix[second * width + column];
        matrix[second * width + column] = kept;
    }
}

/* Gaussian elimination with partial pivoting, in place. */
static bool eliminate(MatrixShape shape, double *matrix, double *solution) {
    size_t size = shape.rows, width = shape.columns;
    for (size_t step = 0; step < size; step++) {
        size_t best = step;
        for (size_t row = step + 1; row < size; row++)
            if (fabs(matrix[row * size + step]) > fabs(matrix[best * size + step]))
                best = row;
        swap_rows(matrix, size, step, best);
        swap_rows(solution, width, step, best);
        for (size_t row = step + 1; row < size; row++) {
            double scale = -matrix[row * size + step] / matrix[step * size + step];
            add_scaled(matrix + row * size + step, scale, matrix + step * size + step, size - step);
            add_scaled(solution + row * width, scale, solution + step * width, width);
        }
    }
    for (size_t row = size; row-- > 0;)
        if (!substitute(shape, matrix, row, row + 1, size, solution))
            return false;
    return true;
}

static bool solve(const MatrixCall *call) {
    for (size_t entry = 0; entry < call->shape.rows * call->shape.rows; entry++)
        call->scratch[entry] = call->left[entry];
    return eliminate(call->shape, call->scratch, copy_right(call));
}

static void solve_reverse(const MatrixCall *call, MatrixAdjoints adjoints) {
    size_t size = call->shape.rows;
    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; column < size; column++)
            call->scratch[row * size + column] = call->left[column * size + row];
    eliminate(call->shape, call->scratch, adjoints.result);
    for (size_t row = 0; row < size; row++)
        pass_solved_row(call, adjoints, row, size);
}

static const MatrixKernels algorithms[] = {
    [MATRIX_PRODUCT] = {product, product_reverse},
    [MATRIX_CHOLESKY] = {cholesky, cholesky_reverse},
    [MATRIX_SOLVE_LOWER] = {solve_lower, solve_lower_reverse},
    [MATRIX_SOLVE] = {solve, solve_reverse},
    [MATRIX_ODE] = {ode_evaluate, ode_reverse},
};

static bool evaluate(const MatrixCall *call) {
    return algorithms[call->operation].evaluate(call);
}

static void reverse(const MatrixCall *call, MatrixAdjoints adjoints) {
    size_t count = matrix_sizes(call->operation, call->shape).result, first = 0;
    while (first < count && adjoints.result[first] == 0)
        first++;
    if (first < count)
        algorithms[call->operation].reverse(call, adjoints);
}

const MatrixKernels LANES_NAME(matrix_kernels) = {evaluate, reverse};
