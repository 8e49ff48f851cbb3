#include "infer/nuts/spectrum.h"

#include <gsl/gsl_eigen.h>
#include <gsl/gsl_linalg.h>
#include <math.h>
#include <string.h>

enum { POWER_ITERATIONS = 2 };

static const double JITTER = 1e-14;
static const double LEAST_NEW_SHARE = 1e-20; /* of a vector's square, for it to add to a basis */

typedef struct Solver {
    const SpectrumProblem *problem;
    const NutsKernels *kernels;
    Arena *arena;
} Solver;

static Rows new_rows(const Solver *solver, size_t count, size_t length) {
    size_t width = padded_width(length);
    double *numbers = ARENA_NEW(solver->arena, double, count *width + VECTOR_BLOCK);
    size_t misaligned = (uintptr_t)numbers / sizeof(double) % VECTOR_BLOCK;
    return (Rows){numbers + (VECTOR_BLOCK - misaligned), count, width};
}

static gsl_matrix_view square_view(Rows rows) {
    return gsl_matrix_view_array_with_tda(rows.numbers, rows.count, rows.count, rows.width);
}

static void scale_row(Rows rows, size_t row, double factor) {
    double *numbers = rows_at(rows, row);
    for (size_t i = 0; i < rows.width; i++)
        numbers[i] *= factor;
}

/* leftᵀ · right, where `left` has `columns` columns. */
static Rows cross_product(const Solver *solver, Rows left, size_t columns, Rows right) {
    Rows product = new_rows(solver, columns, right.width);
    for (size_t row = 0; row < columns; row++)
        solver->kernels->combine(right, left.numbers + row, left.width, NULL, rows_at(product, row));
    return product;
}

static Rows product(const Solver *solver, Rows left, Rows right) {
    Rows result = new_rows(solver, left.count, right.width);
    for (size_t row = 0; row < left.count; row++)
        solver->kernels->combine(right, rows_at(left, row), 1, NULL, rows_at(result, row));
    return result;
}

/* Gram-Schmidt, twice over for accuracy. Rows that add nothing are dropped. */
static void orthonormalise(const Solver *solver, Rows *rows, double *overlaps) {
    Rows basis = {rows->numbers, 0, rows->width};
    for (size_t row = 0; row < rows->count; row++) {
        Rows next = {rows_at(basis, basis.count), 1, rows->width};
        memmove(next.numbers, rows_at(*rows, row), rows->width * sizeof(double));
        double before = 0;
        double after = 0;
        solver->kernels->project(next, next.numbers, &before);
        for (int pass = 0; pass < 2; pass++) {
            solver->kernels->project(basis, next.numbers, overlaps);
            for (size_t i = 0; i < basis.count; i++)
                overlaps[i] = -overlaps[i];
            solver->kernels->combine(basis, overlaps, 1, next.numbers, next.numbers);
        }
        solver->kernels->project(next, next.numbers, &after);
        if (after > LEAST_NEW_SHARE * before)
            scale_row(basis, basis.count++, 1 / sqrt(after));
    }
    *rows = basis;
}

static void deviation(const Solver *solver, Rows vectors, Standard standard, size_t draw, const double *base,
                      double *out) {
    const SpectrumProblem *problem = solver->problem;
    double weight = problem->weights[draw];
    if (problem->drifting) {
        standard.centre = rows_at(vectors, draw + 1 < vectors.count ? draw + 1 : draw);
        weight /= 2;
    }
    solver->kernels->standardise(standard, rows_at(vectors, draw), sqrt(weight), base, out, vectors.width);
}

/* x + g vanishes wherever the diagonal is right. Its leading principal components are thus the directions
   that are too wide or too narrow, free of the sampling noise in cov(x) and cov(g). */
static Rows find_subspace(const Solver *solver) {
    const SpectrumProblem *problem = solver->problem;
    const DrawWindow *window = problem->window;
    Rows misfits = new_rows(solver, window->count, window->width);
    for (size_t draw = 0; draw < window->count; draw++) {

        double *misfit = rows_at(misfits, draw);
        deviation(solver, window_positions(window), problem->positions, draw, NULL, misfit);
        deviation(solver, window_gradients(window), problem->gradients, draw, misfit, misfit);
    }
    Rows basis = new_rows(solver, problem->size, window->width);
    double *weights = ARENA_NEW(solver->arena, double, window->count);
    for (size_t row = 0; row < basis.count; row++)
        memcpy(rows_at(basis, row), rows_at(misfits, row * window->count / basis.count),
               window->width * sizeof(double));
    for (int iteration = 0; iteration < POWER_ITERATIONS; iteration++) {
        for (size_t row = 0; row < basis.count; row++) {
            solver->kernels->project(misfits, rows_at(basis, row), weights);
            solver->kernels->combine(misfits, weights, 1, NULL, rows_at(basis, row));
        }
        orthonormalise(solver, &basis, weights);
    }
    return basis;
}

/* Standardised vectors in the basis, or as they are if there is none. */
static Rows coordinates(const Solver *solver, Rows vectors, Standard standard, Rows basis) {
    Rows result = new_rows(solver, vectors.count, basis.count);
    double *whole = new_rows(solver, 1, vectors.width).numbers;
    for (size_t row = 0; row < vectors.count; row++) {
        double *out = rows_at(result, row);
        deviation(solver, vectors, standard, row, NULL, basis.numbers ? whole : out);
        if (basis.numbers)
            solver->kernels->project(basis, whole, out);
    }
    return result;
}

static bool all_finite(Rows rows) {
    for (size_t i = 0; i < rows.count * rows.width; i++)
        if (!isfinite(rows.numbers[i]))
            return false;
    return true;
}

/* Replaces a symmetric matrix with its eigenvectors, as rows. */
static bool diagonalise(const Solver *solver, Rows *matrix, double *values) {
    if (!all_finite(*matrix))
        return false; /* GSL would never return */
    Rows vectors = new_rows(solver, matrix->count, matrix->count);
    gsl_matrix_view input = square_view(*matrix);
    gsl_matrix_view output = square_view(vectors);
    gsl_vector_view eigenvalues = gsl_vector_view_array(values, matrix->count);
    gsl_eigen_symmv_workspace *workspace = gsl_eigen_symmv_alloc(matrix->count);
    bool solved =
        workspace && !gsl_eigen_symmv(&input.matrix, &eigenvalues.vector, &output.matrix, workspace);
    gsl_eigen_symmv_free(workspace);
    gsl_matrix_transpose(&output.matrix);
    *matrix = vectors;
    return solved;
}

/* Replaces a covariance with its lower Cholesky factor. */
static bool factorise(Rows covariance) {
    for (size_t row = 0; row < covariance.count; row++)
        rows_at(covariance, row)[row] *= 1 + JITTER;
    gsl_matrix_view view = square_view(covariance);
    if (gsl_linalg_cholesky_decomp1(&view.matrix))
        return false;
    for (size_t row = 0; row < covariance.count; row++)
        memset(rows_at(covariance, row) + row + 1, 0, (covariance.count - row - 1) * sizeof(double));
    return true;
}

/* With cov(x) = L Lᵀ and Lᵀ cov(g) L = V M Vᵀ, S is L V M^(-1/2) Vᵀ Lᵀ. M is at least 1 for any smooth
   density that has been explored (Cramér-Rao), but not at a wall, which no gradient shows: hence its floor.
 */
static bool balance(const Solver *solver, Rows positions, Rows gradients, size_t size, Rows *solution) {
    Rows factor = cross_product(solver, positions, size, positions);
    if (!factorise(factor))
        return false;
    Rows whitened = product(solver, gradients, factor);
    Rows middle = cross_product(solver, whitened, size, whitened);
    double *values = ARENA_NEW(solver->arena, double, size);
    if (!diagonalise(solver, &middle, values))
        return false;
    gsl_matrix_view view = square_view(factor);
    gsl_matrix_transpose(&view.matrix);
    Rows root = product(solver, middle, factor);
    double least = 1 / solver->problem->reach;
    for (size_t row = 0; row < size; row++)
        scale_row(root, row, pow(fmax(values[row], least * least), -0.25));
    *solution = cross_product(solver, root, size, root);
    return true;
}

static double distance_from_one(double variance) {
    return variance + 1 / variance;
}

static void sort_spectrum(Rows vectors, double *variances) {
    gsl_matrix_view view = square_view(vectors);
    for (size_t row = 0; row < vectors.count; row++) {
        size_t furthest = row;
        for (size_t other = row + 1; other < vectors.count; other++)
            if (distance_from_one(variances[other]) > distance_from_one(variances[furthest]))
                furthest = other;
        double variance = variances[furthest];
        variances[furthest] = variances[row];
        variances[row] = variance;
        gsl_matrix_swap_rows(&view.matrix, row, furthest);
    }
}

Spectrum spectrum_solve(const SpectrumProblem *problem, Arena *arena) {
    const Solver solver = {problem, problem->kernels, arena};
    Rows basis = problem->size < problem->dimension ? find_subspace(&solver) : (Rows){.count = problem->size};
    if (!basis.count)
        return (Spectrum){};
    Rows positions = coordinates(&solver, window_positions(problem->window), problem->positions, basis);
    Rows gradients = coordinates(&solver, window_gradients(problem->window), problem->gradients, basis);
    double *variances = ARENA_NEW(arena, double, basis.count);
    Rows vectors = {};
    if (!balance(&solver, positions, gradients, basis.count, &vectors) ||
        !diagonalise(&solver, &vectors, variances))
        return (Spectrum){};
    for (size_t row = 0; row < basis.count; row++)
        if (!(variances[row] > 0))
            return (Spectrum){};
    sort_spectrum(vectors, variances);
    return (Spectrum){basis.numbers ? product(&solver, vectors, basis) : vectors, variances};
}

double spectrum_cost(size_t dimension, size_t draws, size_t size) {
    double k = (double)size;
    double passes = size < dimension ? 2 * POWER_ITERATIONS + 2 : 3;
    double products = (double)draws * (double)padded_width(dimension) * (0.5 + 0.06 * passes * k);
    return 1500 + products + k * k * (100 + 5 * k);
}
