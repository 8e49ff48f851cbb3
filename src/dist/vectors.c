/* Distributions over vectors. */
#include "dist/kind.h"

#define COVARIANCE_OR_FACTOR                                                                                 \
    {                                                                                                        \
        .form = {"cov", RULE_COVARIANCE}, .other = { "chol", RULE_FACTOR }                                   \
    }

/* The vector that a draw is shaped and keyed like: the location, the concentrations or the probabilities. */
static size_t model_place(const Distribution *self) {
    return self->kind->parameters[0].form.rule < RULE_DISTRIBUTION;
}

static Value vector_model(const Distribution *self) {
    return self->slots[model_place(self)];
}

static Real model_item(const Distribution *self, size_t position) {
    return parameter_item(self, model_place(self), position);
}

static void describe_vector(const Distribution *self, Event *event) {
    event->rows = event->free_count = array_length(vector_model(self));
}

/* An MvNormal or an MvStudentT is its location plus a Cholesky factor times a round, "white" vector. */
static const Prepared *elliptical_factor(const Distribution *self) {
    return parameter_prepared(self, self->arity - 1);
}

static bool elliptical_check(Algebra *algebra, Distribution *self, Error *error) {
    (void)algebra;
    Value center = vector_model(self);
    Value spread = self->slots[self->arity - 1];
    if (array_length(center) != array_length(spread)) {
        error_set(error, NO_SPAN, "the shapes differ: %s's `%s` is %s, and its `%s` is %s", self->kind->name,
                  parameter_form(self, model_place(self)).name, value_describe(center).text,
                  parameter_form(self, self->arity - 1).name, value_describe(spread).text);
        return error_hint(error, "a vector of n needs a matrix of n x n");
    }
    for (size_t index = 0; array_is_keyed(spread) && index < array_length(spread); index++)
        if (value_compare(array_key(center, index), array_key(spread, index))) {
            error_set(error, NO_SPAN, "the rows of %s's matrix are keyed unlike its vector",
                      self->kind->name);
            return error_hint(error,
                              "give both the same keys in the same order, or drop them with `values(a)`");
        }
    return true;
}

static Real white_log_density(Algebra *algebra, const Distribution *self, const Real *white) {
    double half_size = 0.5 * (double)self->event.rows;
    Real squares = real_dot(algebra, white, white, self->event.rows);
    if (self->kind == &KIND_MV_NORMAL)
        return MINUS(TIMES(NUMBER(-0.5), squares), NUMBER(2 * half_size * LOG_ROOT_TWO_PI));
    Real df = parameter(self, 0);
    Real half_df = TIMES(HALF, df);
    Real factor = MINUS(OP(LOG_RISING, half_df, NUMBER(half_size)),
                        TIMES(NUMBER(half_size), OP(LOG, TIMES(NUMBER(M_PI), df))));
    return MINUS(factor, TIMES(PLUS(half_df, NUMBER(half_size)), OP(LOG1P, OVER(squares, df))));
}

/* The result is to be freed. */
static Real *whiten(Algebra *algebra, const Distribution *self, const Real *x) {
    size_t size = self->event.rows;
    Real *white = NEW(Real, 2 * size);
    Real *centered = white + size;
    for (size_t index = 0; index < size; index++)
        centered[index] = MINUS(x[index], model_item(self, index));
    real_matrix(algebra, MATRIX_SOLVE_LOWER, (MatrixShape){size, size, 1}, elliptical_factor(self)->items,
                centered, white);
    return white;
}

static void color(Algebra *algebra, const Distribution *self, const Real *white, Real *x) {
    size_t size = self->event.rows;
    real_matrix(algebra, MATRIX_PRODUCT, (MatrixShape){size, size, 1}, elliptical_factor(self)->items, white,
                x);
    for (size_t index = 0; index < size; index++)
        x[index] = PLUS(x[index], model_item(self, index));
}

static Real elliptical_density(Algebra *algebra, const Distribution *self, const Real *x) {
    Real *white = whiten(algebra, self, x);
    Real log_density = white_log_density(algebra, self, white);
    free(white);
    return MINUS(log_density, elliptical_factor(self)->total);
}

static void elliptical_draw(const Distribution *self, Random *random, Real *x) {
    double multiple =
        self->kind == &KIND_MV_NORMAL ? 1 : draw_student_multiple(random, parameter(self, 0).number);
    Real *white = NEW(Real, self->event.rows);
    for (size_t index = 0; index < self->event.rows; index++)
        white[index] = NUMBER(multiple * random_normal(random));
    color(NULL, self, white, x);
    free(white);
}

static Placement elliptical_constrain(Algebra *algebra, const Distribution *self, const Real *free, Real *x) {
    color(algebra, self, free, x);
    return (Placement){elliptical_factor(self)->total, white_log_density(algebra, self, free)};
}

static void elliptical_unconstrain(const Distribution *self, const Real *x, double *coordinates) {
    Real *white = whiten(NULL, self, x);
    for (size_t index = 0; index < self->event.rows; index++)
        coordinates[index] = white[index].number;
    free(white);
}

#define ELLIPTICAL                                                                                           \
    .rank = 1, .describe = describe_vector, .check = elliptical_check, .names = vector_model,                \
    .joint = {                                                                                               \
        .log_density = elliptical_density, elliptical_draw, elliptical_constrain, elliptical_unconstrain}

const DistributionKind KIND_MV_NORMAL = {
    .name = "MvNormal",
    .support = "a vector of finite numbers",
    .meaning = "Correlated normals, by their covariance or its Cholesky factor.",
    .parameters = {{.form = {"mean", RULE_LOCATIONS}}, COVARIANCE_OR_FACTOR},
    ELLIPTICAL,
};

const DistributionKind KIND_MV_STUDENT_T = {
    .name = "MvStudentT",
    .support = "a vector of finite numbers",
    .meaning = "Correlated heavy tails; the covariance is cov * df / (df - 2).",
    .parameters = {{.form = {"df", RULE_POSITIVE}}, {.form = {"loc", RULE_LOCATIONS}}, COVARIANCE_OR_FACTOR},
    ELLIPTICAL,
};

static void describe_simplex(const Distribution *self, Event *event) {
    describe_vector(self, event);
    event->free_count--;
}

static Real simplex_inside(Knowledge knowledge, const Distribution *self, const Real *x) {
    Algebra *algebra = knowledge.algebra;
    Real inside = is_nearly_one(algebra, real_sum(algebra, x, self->event.rows));
    for (size_t index = 0; index < self->event.rows; index++)
        inside = BOTH(inside, AT_MOST(ZERO, x[index]));
    return inside;
}

/* Large shapes go as independent gammas given their sum, in which nothing cancels. */
static Real dirichlet_at(Algebra *algebra, const Distribution *self, const Real *x, const Real *logs) {
    size_t count = self->event.rows;
    Real *terms = NEW(Real, count);
    for (size_t index = 0; index < count; index++)
        terms[index] = model_item(self, index);
    Real total = real_sum(algebra, terms, count);
    bool large = !total.symbol && total.number > LARGE_POWER;
    Real log_total = large ? OP(LOG, total) : ZERO;
    for (size_t index = 0; index < count; index++) {
        Real shape = terms[index];
        Real log_x = logs ? logs[index] : OP(LOG, x[index]);
        terms[index] = large
                           ? gamma_log_density(algebra, shape, TIMES(total, x[index]), PLUS(log_total, log_x))
                           : MINUS(OP(TIMES_LOG, MINUS(shape, ONE), log_x), OP(LGAMMA, shape));
    }
    Real factor = large ? MINUS(TIMES(NUMBER((double)count - 1), log_total),
                                gamma_log_density(algebra, total, total, log_total))
                        : OP(LGAMMA, total);
    return PLUS(sum_and_free(algebra, terms, count), factor);
}

static Real dirichlet_density(Algebra *algebra, const Distribution *self, const Real *x) {
    return dirichlet_at(algebra, self, x, NULL);
}

static void dirichlet_draw(const Distribution *self, Random *random, Real *x) {
    size_t count = self->event.rows;
    double largest = -INFINITY;
    for (size_t index = 0; index < count; index++) {
        x[index] = NUMBER(draw_log_gamma(random, model_item(self, index).number));
        largest = fmax(largest, x[index].number);
    }
    for (size_t index = 0; index < count; index++)
        x[index].number = exp(x[index].number - largest);
    double total = real_sum(NULL, x, count).number;
    for (size_t index = 0; index < count; index++)
        x[index].number = fmax(x[index].number / total, DBL_MIN);
}

static Placement dirichlet_constrain(Algebra *algebra, const Distribution *self, const Real *coordinates,
                                     Real *x) {
    Real *logs = NEW(Real, self->event.rows);
    Real log_jacobian = simplex_constrain(algebra, coordinates, self->event.rows, logs);
    for (size_t index = 0; index < self->event.rows; index++)
        x[index] = OP(EXP, logs[index]);
    Real log_density = dirichlet_at(algebra, self, x, logs);
    free(logs);
    return (Placement){log_jacobian, PLUS(log_density, log_jacobian)};
}

static void dirichlet_unconstrain(const Distribution *self, const Real *x, double *free) {
    simplex_unconstrain(x, self->event.rows, free);
}

const DistributionKind KIND_DIRICHLET = {
    .name = "Dirichlet",
    .support = "a vector of probabilities that sum to 1",
    .meaning = "Unknown probabilities; their mean is alpha / sum(alpha).",
    .parameters = {{.form = {"alpha", RULE_CONCENTRATIONS}}},
    .rank = 1,
    .describe = describe_simplex,
    .names = vector_model,
    .joint = {.inside = simplex_inside,
              dirichlet_density,
              dirichlet_draw,
              dirichlet_constrain,
              dirichlet_unconstrain},
};

static Real multinomial_inside(Knowledge knowledge, const Distribution *self, const Real *x) {
    Algebra *algebra = knowledge.algebra;
    Real trials = known_bound(knowledge, self->slots[0], INFINITY);
    Real inside = real_is(trials, INFINITY) ? ONE : OP(EQUAL, real_sum(algebra, x, self->event.rows), trials);
    for (size_t index = 0; index < self->event.rows; index++)
        inside =
            BOTH(inside, support_contains(algebra, support_nonnegative(knowledge, self), true, x[index]));
    return inside;
}

/* Many trials go as independent Poissons given their sum, in which nothing cancels. */
static Real multinomial_density(Algebra *algebra, const Distribution *self, const Real *x) {
    Real trials = parameter(self, 0);
    bool large = !trials.symbol && trials.number > LARGE_POWER;
    Real log_trials = large ? OP(LOG, trials) : ZERO;
    Real *terms = NEW(Real, self->event.rows);
    for (size_t index = 0; index < self->event.rows; index++) {
        Real log_p = parameter_prepared(self, 1)->items[index];
        Real shape = PLUS(x[index], ONE);
        terms[index] = large ? gamma_log_density(algebra, shape, TIMES(trials, model_item(self, index)),
                                                 PLUS(log_trials, log_p))
                             : MINUS(OP(TIMES_LOG, x[index], log_p), OP(LGAMMA, shape));
    }
    Real sum = sum_and_free(algebra, terms, self->event.rows);
    Real shape = PLUS(trials, ONE);
    return large ? MINUS(sum, gamma_log_density(algebra, shape, trials, log_trials))
                 : PLUS(sum, OP(LGAMMA, shape));
}

/* From the last outcome down, each takes its share of what is left, so the first possible one takes the rest.
 */
static void multinomial_draw(const Distribution *self, Random *random, Real *x) {
    double left = parameter(self, 0).number;
    double total = 0;
    for (size_t index = 0; index < self->event.rows; index++) {
        total += model_item(self, index).number;
        x[index].number = total > 0 ? model_item(self, index).number / total : 0;
    }
    for (size_t index = self->event.rows; index--;) {
        x[index].number = draw_binomial(random, left, x[index].number);
        left -= x[index].number;
    }
}

const DistributionKind KIND_MULTINOMIAL = {
    .name = "Multinomial",
    .support = "a vector of counts that sum to `n`",
    .meaning = "How often each outcome occurs in `n` trials.",
    .parameters = {{.form = {"n", RULE_COUNT}}, {.form = {"p", RULE_WEIGHTS}}},
    .discrete = true,
    .rank = 1,
    .describe = describe_vector,
    .names = vector_model,
    .joint = {.inside = multinomial_inside, multinomial_density, multinomial_draw},
};
