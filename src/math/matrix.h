/* Dense linear algebra on numbers. */
#pragma once

#include "math/real.h"

/* How many numbers each operand and the result hold. */
typedef struct MatrixSizes {
    size_t left, right, result;
} MatrixSizes;

MatrixSizes matrix_sizes(MatrixOperation operation, MatrixShape shape);
/* False if there is no factor or solution. */
bool matrix_evaluate(MatrixOperation operation, MatrixShape shape, const double *left, const double *right,
                     double *result);
