/* Dense linear algebra on numbers. */
#pragma once

#include "math/instruction_set.h"
#include "math/real.h"

/* How many numbers each operand and the result hold. */
typedef struct MatrixSizes {
    size_t left, right, result;
} MatrixSizes;

MatrixSizes matrix_sizes(MatrixOperation operation, MatrixShape shape);
/* False if there is no factor or solution. */
bool matrix_evaluate(MatrixOperation operation, MatrixShape shape, const double *left, const double *right,
                     double *result);

/* Whether an entry of the operands, counted through `left` and then `right`, bears on the result. */
bool matrix_reads(MatrixOperation operation, MatrixShape shape, size_t entry);
size_t matrix_scratch_size(MatrixOperation operation, MatrixShape shape);

typedef struct MatrixCall {
    MatrixOperation operation;
    MatrixShape shape;
    const double *left, *right;
    double *result, *scratch;
} MatrixCall;

typedef struct MatrixAdjoints {
    double *left, *right, *result;
} MatrixAdjoints;

/* These allocate nothing, but for a differential equation. */
typedef struct MatrixKernels {
    bool (*evaluate)(const MatrixCall *call);
    /* After a call that held, adds to the operands' adjoints and spoils the result's. A zero adjoint adds
       exactly zero. */
    void (*reverse)(const MatrixCall *call, MatrixAdjoints adjoints);
} MatrixKernels;

LANES_DECLARE(MatrixKernels, matrix_kernels);
