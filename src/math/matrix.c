#include "math/matrix.h"

MatrixSizes matrix_sizes(MatrixOperation operation, MatrixShape shape) {
    size_t square = shape.rows * shape.rows, block = shape.rows * shape.columns;
    if (operation == MATRIX_PRODUCT)
        return (MatrixSizes){shape.rows * shape.inner, shape.inner * shape.columns, block};
    if (operation == MATRIX_ODE)
        return (MatrixSizes){shape.inner, shape.columns, shape.rows};
    if (operation == MATRIX_CHOLESKY)
        return (MatrixSizes){square, 0, square};
    return (MatrixSizes){square, block, block};
}

bool matrix_reads(MatrixOperation operation, MatrixShape shape, size_t entry) {
    bool triangular = operation == MATRIX_CHOLESKY || operation == MATRIX_SOLVE_LOWER;
    return !triangular || entry % shape.rows <= entry / shape.rows;
}

size_t matrix_scratch_size(MatrixOperation operation, MatrixShape shape) {
    return operation == MATRIX_SOLVE ? shape.rows * shape.rows : 0;
}

bool matrix_evaluate(MatrixOperation operation, MatrixShape shape, const double *left, const double *right,
                     double *result) {
    size_t scratch_size = matrix_scratch_size(operation, shape);
    MatrixCall call = {operation, shape, left, right,
                       .scratch = scratch_size ? NEW(double, scratch_size) : NULL};
    call.result = result;
    /* Choosing an instruction set takes longer than a small matrix does. */
    InstructionSet instructions = shape.rows < 16 ? INSTRUCTIONS_PORTABLE : instruction_set_best();
    bool solved = LANES_PICK(matrix_kernels, instructions)->evaluate(&call);
    free(call.scratch);
    return solved;
}
