/* Independent draws of a distribution, sorted. */
#include "dist/kind.h"

static const Distribution *inner_of(const Distribution *self) {
    return self->slots[0].distribution;
}

static void describe_ordered(const Distribution *self, Event *event) {
    event->rows = event->free_count = (size_t)parameter(self, 1).number;
    event->discrete = inner_of(self)->event.discrete;
    event->improper = inner_of(self)->event.improper;
    event->has_atoms = inner_of(self)->event.has_atoms;
}

static bool ordered_check(Algebra *algebra, Distribution *self, Error *error) {
    (void)algebra;
    return rule_check_inner(self, inner_of(self), true, error);
}

static Real ordered_inside(Knowledge knowledge, const Distribution *self, const Real *x) {
    Algebra *algebra = knowledge.algebra;
    Support support = inner_support(knowledge, self->slots[0]);
    support.circular = false;
    Real inside = ONE;
    for (size_t index = 0; index < self->event.rows; index++) {
        inside = BOTH(inside, support_contains(algebra, support, self->event.discrete, x[index]));
        inside = index ? BOTH(inside, AT_MOST(x[index - 1], x[index])) : inside;
    }
    return inside;
}

/* Each order of the draws gives the same sorted vector, but ties among point masses make fewer orders. */
static Real ordered_density(Algebra *algebra, const Distribution *self, const Real *x) {
    size_t count = self->event.rows;
    Real *terms = NEW(Real, count);
    Real ties = ONE;
    for (size_t index = 0; index < count; index++) {
        terms[index] = scalar_log_density(algebra, inner_of(self), &(Point){.x = x[index], .inside = true});
        if (index && (self->event.discrete || self->event.has_atoms)) {
            ties = SELECT(OP(EQUAL, x[index - 1], x[index]), PLUS(ties, ONE), ONE);
            terms[index] = MINUS(terms[index], OP(LOG, ties));
        }
    }
    return PLUS(sum_and_free(algebra, terms, count), NUMBER(special_log_gamma((double)count + 1)));
}

static int compare_reals(const void *left, const void *right) {
    return value_compare(value_real(((const Real *)left)->number), value_real(((const Real *)right)->number));
}

static void ordered_draw(const Distribution *self, Random *random, Real *x) {
    for (size_t index = 0; index < self->event.rows; index++)
        x[index] = NUMBER(scalar_draw(inner_of(self), random));
    qsort(x, self->event.rows, sizeof *x, compare_reals);
}

/* The first coordinate is the mean, so that zeros give a vector around 0; the rest are the gaps' logarithms.
 */
static Real spread_freely(Algebra *algebra, const Real *free, size_t count, Real *x) {
    for (size_t index = 1; index < count; index++)
        x[index] = PLUS(x[index - 1], OP(EXP, free[index]));
    Real shift = MINUS(free[0], OVER(real_sum(algebra, x, count), NUMBER((double)count)));
    for (size_t index = 0; index < count; index++)
        x[index] = PLUS(x[index], shift);
    return real_sum(algebra, free + 1, count - 1);
}

/* The gaps, those at both ends among them, are the width times a simplex. */
static Real spread_between(Algebra *algebra, Support support, const Real *coordinates, size_t count,
                           Real *x) {
    Real *logs = NEW(Real, count + 1);
    Real width = MINUS(support.upper, support.lower);
    Real log_jacobian = simplex_constrain(algebra, coordinates, count + 1, logs);
    for (size_t index = 0; index < count; index++)
        x[index] = PLUS(index ? x[index - 1] : support.lower, TIMES(width, OP(EXP, logs[index])));
    free(logs);
    return PLUS(log_jacobian, TIMES(NUMBER((double)count), OP(LOG, width)));
}

static Real spread(Algebra *algebra, Support support, const Real *free, size_t count, Real *x) {
    bool has_lower = !real_is(support.lower, -INFINITY);
    bool has_upper = !real_is(support.upper, INFINITY);
    if (has_lower == has_upper)
        return has_lower ? spread_between(algebra, support, free, count, x)
                         : spread_freely(algebra, free, count, x);
    for (size_t index = 0; has_lower && index < count; index++)
        x[index] = PLUS(index ? x[index - 1] : support.lower, OP(EXP, free[index]));
    for (size_t index = count; has_upper && index--;)
        x[index] = MINUS(index + 1 < count ? x[index + 1] : support.upper, OP(EXP, free[index]));
    return real_sum(algebra, free, count);
}

static Placement ordered_constrain(Algebra *algebra, const Distribution *self, const Real *free, Real *x) {
    Support support = scalar_support((Knowledge){.algebra = algebra}, inner_of(self));
    Real log_jacobian = spread(algebra, support, free, self->event.rows, x);
    return (Placement){log_jacobian, PLUS(ordered_density(algebra, self, x), log_jacobian)};
}

static void ordered_unconstrain(const Distribution *self, const Real *x, double *coordinates) {
    size_t count = self->event.rows;
    Support support = scalar_support((Knowledge){}, inner_of(self));
    bool has_lower = isfinite(support.lower.number);
    bool has_upper = isfinite(support.upper.number);
    Real *gaps = NEW(Real, count + 1);
    for (size_t index = 0; index <= count; index++)
        gaps[index].number =
            (index < count ? x[index] : support.upper).number - (index ? x[index - 1] : support.lower).number;
    for (size_t index = 0; index < count; index++)
        coordinates[index] = log(gaps[index + has_upper].number);
    if (has_lower && has_upper)
        simplex_unconstrain(gaps, count + 1, coordinates);
    if (!has_lower && !has_upper)
        coordinates[0] = real_sum(NULL, x, count).number / (double)count;
    free(gaps);
}

const DistributionKind KIND_ORDERED = {
    .name = "Ordered",
    .support = "a vector of increasing values of `D`",
    .meaning = "`k` independent draws of `D`, sorted.",
    .parameters = {{.form = {"D", RULE_DISTRIBUTION}}, {.form = {"k", RULE_SIZE}}},
    .rank = 1,
    .describe = describe_ordered,
    .check = ordered_check,
    .joint =
        {.inside = ordered_inside, ordered_density, ordered_draw, ordered_constrain, ordered_unconstrain},
};
