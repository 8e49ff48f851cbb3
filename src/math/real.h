/* A Real is a number, or a symbol for one that is not known yet. Code that is written over Reals computes
   when it is given numbers and builds a graph when it is given symbols, so it is written only once. */
#pragma once

#include "base/base.h"
#include "math/range.h"

#include <stddef.h>

typedef uint64_t Symbol; /* 0 is none */

typedef struct Real {
    double number;
    Symbol symbol;
} Real;

/* Matrices are dense and row-major. Each line gives the operands, then the result. */
typedef enum MatrixOperation {
    MATRIX_PRODUCT,     /* rows x inner, inner x columns; rows x columns */
    MATRIX_CHOLESKY,    /* rows x rows, of which the lower triangle is read; its lower factor, zeros above */
    MATRIX_SOLVE_LOWER, /* a lower triangle of rows x rows, rows x columns; rows x columns */
    MATRIX_SOLVE,       /* rows x rows, rows x columns; rows x columns */
    MATRIX_ODE,         /* `inner` constants, `columns` parameters; `rows` states: see math/ode.h */
} MatrixOperation;

typedef struct MatrixShape {
    size_t rows, inner, columns;
} MatrixShape;

/* Receives the operations that have a symbol among their operands. Without symbols it may be NULL. */
typedef struct Algebra Algebra;
struct Algebra {
    Real (*apply)(Algebra *self, Operation operation, const Real *operands);
    Real (*dot)(Algebra *self, const Real *left, const Real *right, size_t count); /* a sum if no `right` */
    void (*matrix)(Algebra *self, MatrixOperation operation, MatrixShape shape, const Real *left,
                   const Real *right, Real *result);
    /* Where `guard` is true and `truth` is not, the point is invalid, and `site` is to blame. */
    void (*require)(Algebra *self, Real truth);
    /* May be NULL, and selects then serve. */
    Real (*pick)(Algebra *self, Real index, const Real *options, size_t count);
    /* Of one of its symbols. May be NULL, unless slabs are written to it. */
    Range (*range)(Algebra *self, Real real);
    bool fatal;              /* a requirement that fails now is an error, and not just a run without weight */
    bool omits_jacobians;    /* so that the mode over the coordinates is that of the choices as written */
    size_t size, size_limit; /* in operations; past a limit other than 0, the walk is given up */
    uint32_t site;           /* the place in the program that is running */
    Real guard;              /* the truth of the branches that lead there */
};

static inline bool algebra_is_full(const Algebra *algebra) {
    return algebra && algebra->size_limit && algebra->size > algebra->size_limit;
}

static inline Real real_number(double number) {
    return (Real){.number = number};
}

Real real_apply(Algebra *algebra, Operation operation, const Real *operands);
#define REAL(algebra, NAME, ...) real_apply(algebra, OP_##NAME, (const Real[OPERAND_LIMIT]){__VA_ARGS__})

#define REAL_ARITHMETIC(name, NAME, sign)                                                                    \
    static inline Real real_##name(Algebra *algebra, Real left, Real right) {                                \
        if ((left.symbol | right.symbol) && !algebra)                                                        \
            unreachable();                                                                                   \
        if (left.symbol | right.symbol)                                                                      \
            return algebra->apply(algebra, OP_##NAME, (const Real[]){left, right});                          \
        return real_number(left.number sign right.number);                                                   \
    }
REAL_ARITHMETIC(add, ADD, +)
REAL_ARITHMETIC(subtract, SUBTRACT, -)
REAL_ARITHMETIC(multiply, MULTIPLY, *)
REAL_ARITHMETIC(divide, DIVIDE, /)
REAL_ARITHMETIC(less, LESS, <)
REAL_ARITHMETIC(less_equal, LESS_EQUAL, <=)

/* A known truth picks its side at once. */
static inline Real real_select(Algebra *algebra, Real truth, Real chosen, Real otherwise) {
    if (truth.symbol)
        return REAL(algebra, SELECT, truth, chosen, otherwise);
    return truth.number != 0 ? chosen : otherwise;
}

/* False if `truth` is known to fail. A symbol passes for now, and is checked at each point. */
static inline bool real_require(Algebra *algebra, Real truth) {
    if (truth.symbol)
        algebra->require(algebra, truth);
    return truth.symbol || truth.number != 0;
}

/* Likewise, where failing is an error. */
bool real_insist(Algebra *algebra, Real truth);
/* The option at a whole index from 0, or NaN if there is none. */
Real real_pick(Algebra *algebra, Real index, const Real *options, size_t count);

/* To be freed. */
Real *reals_from_numbers(const double *numbers, size_t count);
bool real_any_symbol(const Real *reals, size_t count);
Real real_sum(Algebra *algebra, const Real *terms, size_t count);
Real real_dot(Algebra *algebra, const Real *left, const Real *right, size_t count);
Real real_log_sum_exp(Algebra *algebra, const Real *terms, size_t count);
/* False if the numbers have no factor or solution. With symbols, such a point is invalid, as by real_require.
 */
bool real_matrix(Algebra *algebra, MatrixOperation operation, MatrixShape shape, const Real *left,
                 const Real *right, Real *result);
