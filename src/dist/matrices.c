/* Distributions over square matrices. */
#include "dist/kind.h"

static void describe_correlations(const Distribution *self, Event *event) {
    event->rows = event->columns = (size_t)parameter(self, 0).number;
    event->free_count = event->rows * (event->rows - 1) / 2;
}

static Real lkj_inside(Knowledge knowledge, const Distribution *self, const Real *x) {
    Algebra *algebra = knowledge.algebra;
    size_t size = self->event.rows;
    Real inside = matrix_is_lower(algebra, x, size);
    for (const Real *row = x; row < x + size * size; row += size)
        inside = BOTH(inside, is_nearly_one(algebra, real_dot(algebra, row, row, size)));
    return inside;
}

/* The partial correlations are independent, and those of a column are this symmetric beta on (-1, 1). */
static Real partial_shape(Algebra *algebra, const Distribution *self, size_t column) {
    return PLUS(parameter(self, 1), NUMBER(0.5 * (double)(self->event.rows - 2 - column)));
}

/* Frees the logarithms of the diagonal. */
static Real lkj_at(Algebra *algebra, const Distribution *self, Real *logs) {
    size_t size = self->event.rows;
    for (size_t row = 1; row < size; row++) {
        Real shape = partial_shape(algebra, self, row - 1);
        Real factor =
            TIMES(NUMBER((double)(size - row)), MINUS(OP(LOG_RISING, shape, HALF), NUMBER(0.5 * LOG_PI)));
        logs[row - 1] = PLUS(TIMES(TIMES(NUMBER(2), MINUS(shape, ONE)), logs[row]), factor);
    }
    return sum_and_free(algebra, logs, size - 1);
}

static Real lkj_density(Algebra *algebra, const Distribution *self, const Real *x) {
    size_t size = self->event.rows;
    Real *logs = NEW(Real, size);
    for (size_t row = 1; row < size; row++)
        logs[row] = OP(LOG, x[row * (size + 1)]);
    return lkj_at(algebra, self, logs);
}

/* Each coordinate's tanh is a partial correlation: the share of the row's remaining length that it takes. */
static Placement lkj_constrain(Algebra *algebra, const Distribution *self, const Real *free, Real *x) {
    size_t size = self->event.rows;
    Real *logs = NEW(Real, size);
    Real *slopes = NEW(Real, self->event.free_count);
    for (size_t row = 0, next = 0; row < size; row++) {
        for (size_t column = 0; column < row; column++, next++) {
            Real twice = TIMES(NUMBER(2), free[next]);
            Real log_sech = PLUS(MINUS(OP(LOG_INV_LOGIT, twice), free[next]), NUMBER(M_LN2));
            x[row * size + column] = TIMES(OP(TANH, free[next]), OP(EXP, logs[row]));
            slopes[next] = PLUS(TIMES(NUMBER(2), log_sech), logs[row]);
            logs[row] = PLUS(logs[row], log_sech);
        }
        x[row * (size + 1)] = OP(EXP, logs[row]);
    }
    Real log_jacobian = sum_and_free(algebra, slopes, self->event.free_count);
    return (Placement){log_jacobian, PLUS(lkj_at(algebra, self, logs), log_jacobian)};
}

static void lkj_unconstrain(const Distribution *self, const Real *x, double *free) {
    size_t size = self->event.rows;
    for (size_t row = 0; row < size; free += row++) {
        double rest = x[row * (size + 1)].number;
        for (size_t column = row; column--;) {
            free[column] = asinh(x[row * size + column].number / rest);
            rest = hypot(rest, x[row * size + column].number);
        }
    }
}

static void lkj_draw(const Distribution *self, Random *random, Real *x) {
    size_t size = self->event.rows;
    Real *coordinates = NEW(Real, self->event.free_count);
    for (size_t row = 0, next = 0; row < size; row++)
        for (size_t column = 0; column < row; column++) {
            double shape = partial_shape(NULL, self, column).number;
            double log_first = draw_log_gamma(random, shape);
            coordinates[next++] = NUMBER(0.5 * (log_first - draw_log_gamma(random, shape)));
        }
    lkj_constrain(NULL, self, coordinates, x);
    for (size_t row = 0; row < size; row++)
        x[row * (size + 1)].number = fmax(x[row * (size + 1)].number, DBL_MIN);
    free(coordinates);
}

const DistributionKind KIND_LKJ_CHOLESKY = {
    .name = "LKJCholesky",
    .support = "a lower triangular matrix whose rows have length 1",
    .meaning = "The Cholesky factor of a correlation matrix; an `eta` above 1 favours weak correlations.",
    .parameters = {{.form = {"k", RULE_SIZE}}, {.form = {"eta", RULE_POSITIVE}}},
    .rank = 2,
    .describe = describe_correlations,
    .joint = {.inside = lkj_inside, lkj_density, lkj_draw, lkj_constrain, lkj_unconstrain},
};

/* A Wishart is (L A)(L A)', where L is the scale's factor and A is Bartlett's lower triangle of independent
   normals, with the roots of chi-squareds on its diagonal. The coordinates are A's entries, row by row; those
   of the diagonal are logarithms, relative to sqrt(df). */

static void describe_covariances(const Distribution *self, Event *event) {
    event->rows = event->columns = array_length(self->slots[1]);
    event->free_count = event->rows * (event->rows + 1) / 2;
}

static bool wishart_check(Algebra *algebra, Distribution *self, Error *error) {
    if (real_require(algebra, LESS(NUMBER((double)self->event.rows - 1), parameter(self, 0))))
        return true;
    error_set(error, NO_SPAN, "Wishart's `df` must be above %zu, but it is %s", self->event.rows - 1,
              value_brief(self->slots[0]).text);
    error_hint(error, "a matrix of n x n needs more than n - 1 degrees of freedom");
    return error_mark(error, self->slots[0].flags ? ERROR_REJECTED : ERROR_FAULT);
}

static MatrixShape square_shape(const Distribution *self) {
    return (MatrixShape){self->event.rows, self->event.rows, self->event.rows};
}

static Real wishart_inside(Knowledge knowledge, const Distribution *self, const Real *x) {
    size_t size = self->event.rows;
    Real *factor = NEW(Real, size * size);
    bool definite = real_any_symbol(x, size * size) ||
                    real_matrix(NULL, MATRIX_CHOLESKY, square_shape(self), x, NULL, factor);
    free(factor);
    return definite ? matrix_is_symmetric(knowledge.algebra, x, size) : ZERO;
}

static Real half_diagonal_df(Algebra *algebra, const Distribution *self, size_t row) {
    return TIMES(HALF, MINUS(parameter(self, 0), NUMBER((double)row)));
}

static Placement wishart_place(Algebra *algebra, const Distribution *self, const Real *free) {
    size_t size = self->event.rows;
    Real log_half_df = OP(LOG, half_diagonal_df(algebra, self, 0));
    Real *slopes = NEW(Real, size);
    Real *densities = NEW(Real, self->event.free_count);
    for (size_t row = 0, next = 0; row < size; row++, next++) {
        for (size_t column = 0; column < row; column++, next++)
            densities[next] = normal_log_density(algebra, free[next], ZERO, ONE, 0);
        Real log_gamma = PLUS(TIMES(NUMBER(2), free[next]), log_half_df); /* of half the squared entry */
        Real log_square = PLUS(log_gamma, NUMBER(M_LN2));
        Real shape = half_diagonal_df(algebra, self, row);
        densities[next] = PLUS(gamma_log_density(algebra, shape, OP(EXP, log_gamma), log_gamma), log_square);
        slopes[row] = PLUS(TIMES(NUMBER(0.5 * (double)(size - row + 1)), log_square), NUMBER(M_LN2));
    }
    Real stretch = TIMES(NUMBER((double)size + 1), parameter_prepared(self, 1)->total);
    Real log_jacobian = PLUS(sum_and_free(algebra, slopes, size), stretch);
    return (Placement){log_jacobian, sum_and_free(algebra, densities, self->event.free_count)};
}

/* The result is to be freed. */
static Real *wishart_coordinates(Algebra *algebra, const Distribution *self, const Real *x) {
    size_t size = self->event.rows;
    Real *coordinates = NEW(Real, 2 * size * size);
    Real *triangle = coordinates + size * size;
    real_matrix(algebra, MATRIX_CHOLESKY, square_shape(self), x, NULL, coordinates);
    real_matrix(algebra, MATRIX_SOLVE_LOWER, square_shape(self), parameter_prepared(self, 1)->items,
                coordinates, triangle);
    Real root = OP(SQRT, parameter(self, 0));
    for (size_t row = 0, next = 0; row < size; row++)
        for (size_t column = 0; column <= row; column++) {
            Real entry = triangle[row * size + column];
            coordinates[next++] = column < row ? entry : OP(LOG, OVER(entry, root));
        }
    return coordinates;
}

static Real wishart_density(Algebra *algebra, const Distribution *self, const Real *x) {
    Real *coordinates = wishart_coordinates(algebra, self, x);
    Placement placement = wishart_place(algebra, self, coordinates);
    free(coordinates);
    return MINUS(placement.log_density, placement.log_jacobian);
}

static Placement wishart_constrain(Algebra *algebra, const Distribution *self, const Real *coordinates,
                                   Real *x) {
    size_t size = self->event.rows;
    Real *triangle = NEW(Real, 2 * size * size);
    Real *factor = triangle + size * size;
    Real root = OP(SQRT, parameter(self, 0));
    for (size_t row = 0, next = 0; row < size; row++)
        for (size_t column = 0; column <= row; column++, next++)
            triangle[row * size + column] =
                column < row ? coordinates[next] : TIMES(root, OP(EXP, coordinates[next]));
    real_matrix(algebra, MATRIX_PRODUCT, square_shape(self), parameter_prepared(self, 1)->items, triangle,
                factor);
    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; column <= row; column++)
            x[row * size + column] = x[column * size + row] =
                real_dot(algebra, factor + row * size, factor + column * size, column + 1);
    free(triangle);
    return wishart_place(algebra, self, coordinates);
}

static void wishart_unconstrain(const Distribution *self, const Real *x, double *result) {
    Real *coordinates = wishart_coordinates(NULL, self, x);
    for (size_t index = 0; index < self->event.free_count; index++)
        result[index] = coordinates[index].number;
    free(coordinates);
}

/* Near the least `df` a draw may be singular to within rounding; its diagonal then rises until it is not. */
static void wishart_draw(const Distribution *self, Random *random, Real *x) {
    size_t size = self->event.rows;
    Real *coordinates = NEW(Real, self->event.free_count);
    for (size_t row = 0, next = 0; row < size; row++) {
        for (size_t column = 0; column < row; column++)
            coordinates[next++] = NUMBER(random_normal(random));
        double log_gamma = draw_log_gamma(random, half_diagonal_df(NULL, self, row).number);
        coordinates[next++] = NUMBER(0.5 * (log_gamma - log(half_diagonal_df(NULL, self, 0).number)));
    }
    wishart_constrain(NULL, self, coordinates, x);
    free(coordinates);
    for (int exponent = -52; exponent < 0 && real_is(wishart_inside((Knowledge){}, self, x), 0); exponent++)
        for (size_t row = 0; row < size; row++)
            x[row * (size + 1)].number += ldexp(x[row * (size + 1)].number, exponent) + DBL_MIN;
}

const DistributionKind KIND_WISHART = {
    .name = "Wishart",
    .support = "a symmetric, positive definite matrix",
    .meaning = "A covariance or precision matrix; the mean is df * scale.",
    .parameters = {{.form = {"df", RULE_POSITIVE}}, {.form = {"scale", RULE_COVARIANCE}}},
    .rank = 2,
    .describe = describe_covariances,
    .check = wishart_check,
    .joint =
        {.inside = wishart_inside, wishart_density, wishart_draw, wishart_constrain, wishart_unconstrain},
};
