/* What distributions over vectors and matrices share: their spaces, and the edges of their densities. */
#include "dist/kind.h"

Real joint_inside(Knowledge knowledge, const Distribution *self, const Real *x) {
    for (size_t index = 0; index < self->event.rows * self->event.columns; index++)
        if (!x[index].symbol && !isfinite(x[index].number))
            return ZERO;
    return self->kind->joint.inside ? self->kind->joint.inside(knowledge, self, x) : ONE;
}

Real joint_log_density(Algebra *algebra, const Distribution *self, const Real *x) {
    Real inside = joint_inside((Knowledge){.algebra = algebra}, self, x);
    return real_is(inside, 0) ? IMPOSSIBLE
                              : SELECT(inside, self->kind->joint.log_density(algebra, self, x), IMPOSSIBLE);
}

/* A softmax over an orthonormal basis of the vectors that sum to 0, so that no component is special. The
   basis is a reflection; as a softmax ignores a common shift, all but the last logit are the coordinates
   themselves. */
Real simplex_constrain(Algebra *algebra, const Real *free, size_t count, Real *logs) {
    for (size_t index = 0; index + 1 < count; index++)
        logs[index] = free[index];
    logs[count - 1] = TIMES(real_sum(algebra, free, count - 1), NUMBER(-1 / (sqrt((double)count) + 1)));
    Real total = real_log_sum_exp(algebra, logs, count);
    for (size_t index = 0; index < count; index++)
        logs[index] = MINUS(logs[index], total);
    return PLUS(real_sum(algebra, logs, count), NUMBER(0.5 * log((double)count)));
}

void simplex_logs_to_coordinates(double *logs, size_t count) {
    double root = sqrt((double)count);
    double mean = 0;
    for (size_t index = 0; index < count; index++)
        mean += logs[index] / (double)count;
    double shift = mean + (logs[count - 1] - mean) / (root + 1);
    for (size_t index = 0; index + 1 < count; index++)
        logs[index] -= shift;
}

void simplex_unconstrain(const Real *x, size_t count, double *coordinates) {
    double *logs = NEW(double, count);
    for (size_t index = 0; index < count; index++)
        logs[index] = log(x[index].number);
    simplex_logs_to_coordinates(logs, count);
    for (size_t index = 0; index + 1 < count; index++)
        coordinates[index] = logs[index];
    free(logs);
}

Real is_nearly_one(Algebra *algebra, Real x) {
    return AT_MOST(OP(ABS, MINUS(x, ONE)), NUMBER(TOLERANCE));
}

/* Numbers are compared pair by pair. Symbols are compared all at once, which costs a graph much less. */
Real matrix_is_symmetric(Algebra *algebra, const Real *x, size_t size) {
    VECTOR(Real) gaps = {};
    Real symmetric = ONE;
    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; column < row; column++) {
            Real below = x[row * size + column];
            Real above = x[column * size + row];
            double scale = sqrt(fabs(x[row * (size + 1)].number)) * sqrt(fabs(x[column * (size + 1)].number));
            if (below.symbol != above.symbol)
                VECTOR_PUSH(gaps, MINUS(below, above));
            else if (!below.symbol &&
                     fabs(below.number - above.number) > TOLERANCE * (scale + fabs(below.number)))
                symmetric = ZERO;
        }
    if (gaps.count) {
        Real squares = real_dot(algebra, gaps.items, gaps.items, gaps.count);
        VECTOR_EXTEND(gaps, size);
        for (size_t row = 0; row < size; row++)
            gaps.items[row] = x[row * (size + 1)];
        Real allowed = OP(SQUARE, TIMES(NUMBER(TOLERANCE), real_sum(algebra, gaps.items, size)));
        symmetric = BOTH(symmetric, AT_MOST(squares, allowed));
    }
    free(gaps.items);
    return symmetric;
}

Real matrix_is_lower(Algebra *algebra, const Real *x, size_t size) {
    Real lower = ONE;
    for (size_t row = 0; row < size; row++) {
        lower = BOTH(lower, LESS(ZERO, x[row * (size + 1)]));
        for (size_t column = row + 1; column < size; column++)
            lower = BOTH(lower, OP(EQUAL, x[row * size + column], ZERO));
    }
    return lower;
}

Real matrix_log_diagonal(Algebra *algebra, const Real *x, size_t size) {
    Real *logs = NEW(Real, size);
    for (size_t row = 0; row < size; row++)
        logs[row] = OP(LOG, x[row * (size + 1)]);
    return sum_and_free(algebra, logs, size);
}

Real sum_and_free(Algebra *algebra, Real *terms, size_t count) {
    Real sum = real_sum(algebra, terms, count);
    free(terms);
    return sum;
}
