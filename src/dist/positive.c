/* Distributions over positive numbers. */
#include "dist/kind.h"

#define FROM_ZERO "a number from 0 up"
#define SHAPE                                                                                                \
    {                                                                                                        \
        .form = { "shape", RULE_POSITIVE }                                                                   \
    }
#define SCALE                                                                                                \
    {                                                                                                        \
        .form = { "scale", RULE_POSITIVE }                                                                   \
    }
#define RATE_OR_SCALE                                                                                        \
    {                                                                                                        \
        .form = {"rate", RULE_POSITIVE}, .other = { "scale", RULE_POSITIVE }                                 \
    }

static Real half_normal_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return normal_log_density(algebra, point->x, ZERO, parameter(self, 0), M_LN2);
}

static Real half_normal_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real score = OVER(x, parameter(self, 0));
    if (side.upper)
        return PLUS(OP(NORMAL_LOG_CDF, OP(NEGATE, score)), NUMBER(M_LN2));
    return OP(LOG_ERF, TIMES(score, NUMBER(M_SQRT1_2)));
}

static double half_normal_draw(const Distribution *self, Random *random) {
    return parameter(self, 0).number * fabs(random_normal(random));
}

/* Near 0, where 1 - q has lost the digits of q, the CDF is a straight line. */
static Real half_normal_quantile(Algebra *algebra, const Distribution *self, Real q) {
    Real score = OP(NEGATE, OP(NORMAL_QUANTILE, TIMES(HALF, MINUS(ONE, q))));
    return TIMES(parameter(self, 0), SELECT(LESS(q, NUMBER(5e-6)), TIMES(q, NUMBER(sqrt(M_PI_2))), score));
}

const DistributionKind KIND_HALF_NORMAL = {
    .name = "HalfNormal",
    .support = FROM_ZERO,
    .meaning = "The size of a normal around 0; the usual prior for a scale.",
    .parameters = {SCALE},
    .scalar = {.support = support_nonnegative,
               half_normal_density,
               half_normal_tail,
               half_normal_draw,
               half_normal_quantile},
};

/* A half Cauchy is the half Student t that has no `df` in front of its scale. */
static Real half_student_df(const Distribution *self) {
    return self->arity > 1 ? parameter(self, 0) : ONE;
}

static Real half_student_scale(const Distribution *self) {
    return parameter(self, self->arity - 1);
}

static Real half_student_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return student_log_density(algebra, point->x, half_student_df(self), ZERO, half_student_scale(self),
                               M_LN2);
}

static Real half_student_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real df = half_student_df(self);
    Real logit = MINUS(TIMES(NUMBER(2), OP(LOG, OVER(x, half_student_scale(self)))), OP(LOG, df));
    return beta_log_tail(algebra, logit, HALF, TIMES(HALF, df), side.upper);
}

static double half_student_draw(const Distribution *self, Random *random) {
    double size = half_student_scale(self).number * fabs(random_normal(random));
    return size * draw_student_multiple(random, half_student_df(self).number);
}

static Real half_student_quantile(Algebra *algebra, const Distribution *self, Real q) {
    Real df = half_student_df(self);
    Real logit = OP(BETA_LOGIT_QUANTILE, q, HALF, TIMES(HALF, df));
    return TIMES(half_student_scale(self), OP(EXP, TIMES(HALF, PLUS(logit, OP(LOG, df)))));
}

#define HALF_STUDENT_FUNCTIONS                                                                               \
    {.support = support_nonnegative,                                                                         \
     half_student_density,                                                                                   \
     half_student_tail,                                                                                      \
     half_student_draw,                                                                                      \
     half_student_quantile}

const DistributionKind KIND_HALF_CAUCHY = {
    .name = "HalfCauchy",
    .support = FROM_ZERO,
    .meaning = "The size of a Cauchy around 0.",
    .parameters = {SCALE},
    .scalar = HALF_STUDENT_FUNCTIONS,
};

const DistributionKind KIND_HALF_STUDENT_T = {
    .name = "HalfStudentT",
    .support = FROM_ZERO,
    .meaning = "The size of a Student t around 0.",
    .parameters = {{.form = {"df", RULE_POSITIVE}}, SCALE},
    .scalar = HALF_STUDENT_FUNCTIONS,
};

/* These have the parameters of a normal, whose functions they borrow. */
static Real log_normal_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real log_x = point_log(algebra, point);
    return MINUS(KIND_NORMAL.scalar.log_density(algebra, self, &(Point){.x = log_x}), log_x);
}

static Real log_normal_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return KIND_NORMAL.scalar.log_tail(algebra, self, OP(LOG, x), side);
}

static double log_normal_draw(const Distribution *self, Random *random) {
    return exp(KIND_NORMAL.scalar.draw(self, random));
}

static Real log_normal_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return OP(EXP, KIND_NORMAL.scalar.quantile(algebra, self, q));
}

const DistributionKind KIND_LOG_NORMAL = {
    .name = "LogNormal",
    .support = "a number above 0",
    .meaning = "A number whose logarithm is `Normal(loc, scale)`.",
    .parameters = {{.form = {"loc", RULE_FINITE}}, SCALE},
    .scalar = {.support = support_positive,
               log_normal_density,
               log_normal_tail,
               log_normal_draw,
               log_normal_quantile},
};

/* The rate or scale is the last parameter of an exponential or a gamma. A chi-squared has a rate of 1/2. */
static Real rate_or_scale(const Distribution *self) {
    return self->kind == &KIND_CHI_SQUARED ? HALF : parameter(self, self->arity - 1);
}

static Real times_rate(Algebra *algebra, const Distribution *self, Real x) {
    return self->others ? OVER(x, rate_or_scale(self)) : TIMES(x, rate_or_scale(self));
}

static Real over_rate(Algebra *algebra, const Distribution *self, Real x) {
    return self->others ? TIMES(x, rate_or_scale(self)) : OVER(x, rate_or_scale(self));
}

static Real log_rate(Algebra *algebra, const Distribution *self) {
    Real logarithm = OP(LOG, rate_or_scale(self));
    return self->others ? OP(NEGATE, logarithm) : logarithm;
}

/* The quantile of the exponential with rate 1. */
static Real hazard_at(Algebra *algebra, Real q) {
    return OP(NEGATE, OP(LOG1M, q));
}

static Real exponential_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return MINUS(log_rate(algebra, self), times_rate(algebra, self, point->x));
}

static Real exponential_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return tail_from_upper(algebra, OP(NEGATE, times_rate(algebra, self, x)), side);
}

static Real exponential_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return over_rate(algebra, self, hazard_at(algebra, q));
}

const DistributionKind KIND_EXPONENTIAL = {
    .name = "Exponential",
    .support = FROM_ZERO,
    .meaning = "The wait for an event that has a constant rate; the mean is 1 / rate.",
    .parameters = {RATE_OR_SCALE},
    .scalar = {.support = support_nonnegative,
               exponential_density,
               exponential_tail,
               draw_by_quantile,
               exponential_quantile},
};

Real gamma_log_density(Algebra *algebra, Real shape, Real x, Real log_x) {
    return PLUS(OP(GAMMA_KERNEL, MINUS(shape, ONE), x, log_x), OP(GAMMA_FACTOR, shape));
}

static Real gamma_log_tail(Algebra *algebra, Real x, Real shape, bool upper) {
    return upper ? OP(GAMMA_LOG_SF, x, shape) : OP(GAMMA_LOG_CDF, x, shape);
}

static Real gamma_shape(Algebra *algebra, const Distribution *self) {
    return self->kind == &KIND_CHI_SQUARED ? TIMES(HALF, parameter(self, 0)) : parameter(self, 0);
}

static Real gamma_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real shift = log_rate(algebra, self);
    Real log_scaled = PLUS(point_log(algebra, point), shift);
    Real scaled = times_rate(algebra, self, point->x);
    return PLUS(gamma_log_density(algebra, gamma_shape(algebra, self), scaled, log_scaled), shift);
}

static Real gamma_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return gamma_log_tail(algebra, times_rate(algebra, self, x), gamma_shape(algebra, self), side.upper);
}

static double gamma_draw(const Distribution *self, Random *random) {
    return over_rate(NULL, self, NUMBER(draw_gamma(random, gamma_shape(NULL, self).number))).number;
}

static Real gamma_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return over_rate(algebra, self, OP(GAMMA_QUANTILE, q, gamma_shape(algebra, self)));
}

const DistributionKind KIND_GAMMA = {
    .name = "Gamma",
    .support = FROM_ZERO,
    .meaning = "The wait for `shape` events; the mean is shape / rate.",
    .parameters = {SHAPE, RATE_OR_SCALE},
    .scalar = {.support = support_nonnegative, gamma_density, gamma_tail, gamma_draw, gamma_quantile},
};

const DistributionKind KIND_CHI_SQUARED = {
    .name = "ChiSquared",
    .support = FROM_ZERO,
    .meaning = "The sum of `df` squared standard normals.",
    .parameters = {{.form = {"df", RULE_POSITIVE}}},
    .scalar = {.support = support_nonnegative, gamma_density, gamma_tail, gamma_draw, gamma_quantile},
};

static Real inverse_gamma_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real log_x = point_log(algebra, point);
    Real log_ratio = MINUS(OP(LOG, parameter(self, 1)), log_x);
    Real density =
        gamma_log_density(algebra, parameter(self, 0), OVER(parameter(self, 1), point->x), log_ratio);
    return PLUS(density, MINUS(log_ratio, log_x));
}

static Real inverse_gamma_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return gamma_log_tail(algebra, OVER(parameter(self, 1), x), parameter(self, 0), !side.upper);
}

static double inverse_gamma_draw(const Distribution *self, Random *random) {
    return parameter(self, 1).number / draw_gamma(random, parameter(self, 0).number);
}

const DistributionKind KIND_INVERSE_GAMMA = {
    .name = "InverseGamma",
    .support = "a number above 0",
    .meaning = "The reciprocal of a gamma whose rate is `scale`.",
    .parameters = {SHAPE, SCALE},
    .scalar = {.support = support_positive, inverse_gamma_density, inverse_gamma_tail, inverse_gamma_draw},
};

static Real weibull_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real shape = parameter(self, 0);
    Real log_scale = OP(LOG, parameter(self, 1));
    Real log_score = MINUS(point_log(algebra, point), log_scale);
    Real kernel = MINUS(OP(TIMES_LOG, MINUS(shape, ONE), log_score), OP(EXP, TIMES(shape, log_score)));
    return PLUS(kernel, MINUS(OP(LOG, shape), log_scale));
}

static Real weibull_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real log_hazard = TIMES(parameter(self, 0), MINUS(OP(LOG, x), OP(LOG, parameter(self, 1))));
    return side.upper ? OP(NEGATE, OP(EXP, log_hazard)) : OP(LOG_INV_CLOGLOG, log_hazard);
}

static Real weibull_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return TIMES(parameter(self, 1), OP(POWER, hazard_at(algebra, q), OVER(ONE, parameter(self, 0))));
}

const DistributionKind KIND_WEIBULL = {
    .name = "Weibull",
    .support = FROM_ZERO,
    .meaning = "A lifetime whose hazard rises with age if `shape` is above 1, and falls if below.",
    .parameters = {SHAPE, SCALE},
    .scalar =
        {.support = support_nonnegative, weibull_density, weibull_tail, draw_by_quantile, weibull_quantile},
};

static Support pareto_support(Knowledge knowledge, const Distribution *self) {
    return support_between(known_bound(knowledge, self->slots[0], 0), NUMBER(INFINITY));
}

static Real pareto_log_upper(Algebra *algebra, const Distribution *self, Real log_x) {
    return TIMES(parameter(self, 1), MINUS(OP(LOG, parameter(self, 0)), log_x));
}

static Real pareto_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real log_x = point_log(algebra, point);
    return PLUS(pareto_log_upper(algebra, self, log_x), MINUS(OP(LOG, parameter(self, 1)), log_x));
}

static Real pareto_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    if (side.upper)
        return pareto_log_upper(algebra, self, OP(LOG, x));
    Real growth = OP(LOG1P, OVER(MINUS(x, parameter(self, 0)), parameter(self, 0)));
    return tail_from_upper(algebra, OP(NEGATE, TIMES(parameter(self, 1), growth)), side);
}

static Real pareto_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return TIMES(parameter(self, 0), OP(EXP, OVER(hazard_at(algebra, q), parameter(self, 1))));
}

const DistributionKind KIND_PARETO = {
    .name = "Pareto",
    .support = "a number from `min` up",
    .meaning = "A power law: the chance of exceeding x is (min / x)^shape.",
    .parameters = {{.form = {"min", RULE_POSITIVE}}, SHAPE},
    .scalar = {.support = pareto_support, pareto_density, pareto_tail, draw_by_quantile, pareto_quantile},
};
