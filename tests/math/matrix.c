#include "math/math.h"

#include <criterion/criterion.h>
#include <gsl/gsl_blas.h>
#include <gsl/gsl_linalg.h>
#include <math.h>

static const size_t sides[] = {1, 2, 11, 37};

/* The diagonal dominates, so that every operation is well conditioned. */
static gsl_matrix *random_matrix(size_t rows, size_t columns) {
    Random random = random_stream((RandomKey){.seed = rows, .chain = columns});
    gsl_matrix *matrix = gsl_matrix_alloc(rows, columns);
    for (size_t entry = 0; entry < rows * columns; entry++)
        matrix->data[entry] = random_uniform(&random) + (entry % (columns + 1) ? -0.5 : (double)rows);
    return matrix;
}

static void assert_close(const gsl_matrix *got, const gsl_matrix *wanted) {
    for (size_t entry = 0; entry < got->size1 * got->size2; entry++)
        cr_assert_float_eq(got->data[entry], wanted->data[entry], 1e-11 * (1 + fabs(wanted->data[entry])));
}

static void clear_upper_triangle(gsl_matrix *matrix) {
    for (size_t row = 0; row < matrix->size1; row++)
        for (size_t column = row + 1; column < matrix->size2; column++)
            gsl_matrix_set(matrix, row, column, 0);
}

Test(matrix, factors_agree_with_gsl) {
    for (size_t index = 0; index < COUNT_OF(sides); index++) {
        size_t side = sides[index];
        gsl_matrix *matrix = random_matrix(side, side), *factor = random_matrix(side, side);
        cr_assert(
            matrix_evaluate(MATRIX_CHOLESKY, (MatrixShape){side, 0, 0}, matrix->data, NULL, factor->data));
        gsl_linalg_cholesky_decomp1(matrix);
        clear_upper_triangle(matrix);
        assert_close(factor, matrix);
        gsl_matrix_free(matrix);
        gsl_matrix_free(factor);
    }
}

static void check_solution(MatrixOperation operation, MatrixShape shape) {
    gsl_matrix *left = random_matrix(shape.rows, shape.rows),
               *right = random_matrix(shape.rows, shape.columns);
    gsl_matrix *solution = gsl_matrix_alloc(shape.rows, shape.columns);
    gsl_matrix *product = gsl_matrix_alloc(shape.rows, shape.columns);
    if (operation == MATRIX_SOLVE)
        gsl_matrix_swap_rows(left, 0, shape.rows - 1);
    cr_assert(matrix_evaluate(operation, shape, left->data, right->data, solution->data));
    if (operation == MATRIX_SOLVE_LOWER)
        clear_upper_triangle(left);
    gsl_blas_dgemm(CblasNoTrans, CblasNoTrans, 1, left, solution, 0, product);
    assert_close(product, right);
    gsl_matrix_set_zero(product);
    cr_assert(matrix_evaluate(MATRIX_PRODUCT, shape, left->data, solution->data, product->data));
    assert_close(product, right);
    gsl_matrix_free(left);
    gsl_matrix_free(right);
    gsl_matrix_free(solution);
    gsl_matrix_free(product);
}

Test(matrix, solutions_multiply_back) {
    for (size_t rows = 0; rows < COUNT_OF(sides); rows++)
        for (size_t columns = 0; columns < COUNT_OF(sides); columns++) {
            check_solution(MATRIX_SOLVE, (MatrixShape){sides[rows], sides[rows], sides[columns]});
            check_solution(MATRIX_SOLVE_LOWER, (MatrixShape){sides[rows], sides[rows], sides[columns]});
        }
}

Test(matrix, singular_matrices_are_refused) {
    MatrixShape shape = {2, 2, 1};
    double right[] = {1, 2}, result[4];
    cr_assert_not(matrix_evaluate(MATRIX_CHOLESKY, shape, (double[]){1, 2, 2, 1}, NULL, result));
    cr_assert_not(matrix_evaluate(MATRIX_CHOLESKY, shape, (double[]){1, 0, NAN, 1}, NULL, result));
    cr_assert_not(matrix_evaluate(MATRIX_SOLVE, shape, (double[]){1, 2, 2, 4}, right, result));
    cr_assert_not(matrix_evaluate(MATRIX_SOLVE_LOWER, shape, (double[]){1, 5, 2, 0}, right, result));
}
