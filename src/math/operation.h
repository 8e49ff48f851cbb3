/* The scalar functions that models and densities are made of. Each has one formula, in math/formulas.h or
   math/density_formulas.h, which gives its value and its partial derivatives for every lane width. */
#pragma once

#include "math/density_operations.h"

#include <stddef.h>

enum { OPERAND_LIMIT = 4 };

/* X(NAME, formula, operands). Truth is 1 or 0. */
#define ELEMENTARY_OPERATIONS(X)                                                                             \
    X(ADD, add, 2)                                                                                           \
    X(SUBTRACT, subtract, 2)                                                                                 \
    X(MULTIPLY, multiply, 2)                                                                                 \
    X(DIVIDE, divide, 2)                                                                                     \
    X(MULTIPLY_ADD, multiply_add, 3)                                                                         \
    X(NEGATE, negate, 1)                                                                                     \
    X(SQUARE, square, 1)                                                                                     \
    X(POWER, power, 2)                                                                                       \
    X(MODULO, modulo, 2) /* takes the sign of the divisor */                                                 \
    X(SQRT, sqrt, 1)                                                                                         \
    X(ABS, abs, 1)                                                                                           \
    X(MINIMUM, minimum, 2)                                                                                   \
    X(MAXIMUM, maximum, 2)                                                                                   \
    X(EXP, exp, 1)                                                                                           \
    X(EXPM1, expm1, 1)                                                                                       \
    X(LOG, log, 1)                                                                                           \
    X(LOG1P, log1p, 1)                                                                                       \
    X(LOG1M, log1m, 1) /* log(1 - x) */                                                                      \
    X(SIN, sin, 1)                                                                                           \
    X(COS, cos, 1)                                                                                           \
    X(TANH, tanh, 1)                                                                                         \
    X(LOGIT, logit, 1)                                                                                       \
    X(INV_LOGIT, inv_logit, 1)                                                                               \
    X(LOG_INV_LOGIT, log_inv_logit, 1)                                                                       \
    X(LOG_ADD_EXP, log_add_exp, 2)                                                                           \
    X(NORMAL_KERNEL, normal_kernel, 3) /* -((x - mean) / sd)^2 / 2 */                                        \
    X(SELECT, select, 3)               /* truth, then, else */                                               \
    X(FLOOR, floor, 1)                                                                                       \
    X(CEIL, ceil, 1)                                                                                         \
    X(ROUND, round, 1) /* halves go away from zero */                                                        \
    X(LESS, less, 2)                                                                                         \
    X(LESS_EQUAL, less_equal, 2)                                                                             \
    X(EQUAL, equal, 2)                                                                                       \
    X(NOT, not, 1)                                                                                           \
    X(AND, and, 2)                                                                                           \
    X(OR, or, 2)

#define OPERATIONS(X) ELEMENTARY_OPERATIONS(X) DENSITY_OPERATIONS(X)

#define OPERATION_ENUMERATOR(NAME, formula, operands) OP_##NAME,
typedef enum Operation { OPERATIONS(OPERATION_ENUMERATOR) OPERATION_COUNT } Operation;

int operation_operand_count(Operation operation);
const char *operation_name(Operation operation);
double operation_value(Operation operation, const double *operands);
/* Also fills one partial derivative for each operand. */
double operation_partials(Operation operation, const double *operands, double *partials);

/* Row r of a stream is `numbers[r & mask]`, so a mask of 0 repeats its start. */
typedef struct Stream {
    const double *numbers;
    size_t mask;
} Stream;

static inline double stream_number(Stream stream, size_t row) {
    return stream.numbers[row & stream.mask];
}

/* operation_value, `count` times. */
void operation_values(Operation operation, const Stream *operands, size_t count, double *results);

/* Whether the operation is flat almost everywhere, so that no gradient passes through it. */
static inline int operation_is_step(Operation operation) {
    return operation >= OP_FLOOR && operation <= OP_OR;
}

static inline int operation_gives_truth(Operation operation) {
    return operation >= OP_LESS && operation <= OP_OR;
}
