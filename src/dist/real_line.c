/* Distributions over all real numbers. */
#include "dist/kind.h"

#define LOCATION_AND_SCALE                                                                                   \
    {.form = {"loc", RULE_FINITE}}, {                                                                        \
        .form = { "scale", RULE_POSITIVE }                                                                   \
    }

/* `first` is the place of the location, which the scale follows. */
static Real standardize(Algebra *algebra, const Distribution *self, size_t first, Real x) {
    return OVER(MINUS(x, parameter(self, first)), parameter(self, first + 1));
}

static Real rescale(Algebra *algebra, const Distribution *self, size_t first, Real score) {
    return PLUS(parameter(self, first), TIMES(parameter(self, first + 1), score));
}

static double rescale_draw(const Distribution *self, size_t first, double score) {
    return rescale(NULL, self, first, NUMBER(score)).number;
}

/* The score whose lower tail is the wanted tail of a symmetric distribution. */
static Real mirrored_score(Algebra *algebra, const Distribution *self, size_t first, Real x, Side side) {
    Real score = standardize(algebra, self, first, x);
    return side.upper ? OP(NEGATE, score) : score;
}

static Real per_scale(Algebra *algebra, const Distribution *self, Real log_density) {
    return MINUS(log_density, OP(LOG, parameter(self, 1)));
}

/* The distance from `q` to the nearer of 0 and 1. */
static Real smaller_tail(Algebra *algebra, Real q) {
    return OP(MINIMUM, q, MINUS(ONE, q));
}

static Real signed_by_half(Algebra *algebra, Real q, Real size) {
    return SELECT(AT_MOST(q, HALF), OP(NEGATE, size), size);
}

Real normal_log_density(Algebra *algebra, Real x, Real mean, Real sd, double log_multiple) {
    Real kernel = OP(NORMAL_KERNEL, x, mean, sd);
    return MINUS(MINUS(kernel, OP(LOG, sd)), NUMBER(LOG_ROOT_TWO_PI - log_multiple));
}

static Real normal_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return normal_log_density(algebra, point->x, parameter(self, 0), parameter(self, 1), 0);
}

static Real normal_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return OP(NORMAL_LOG_CDF, mirrored_score(algebra, self, 0, x, side));
}

static double normal_draw(const Distribution *self, Random *random) {
    return rescale_draw(self, 0, random_normal(random));
}

static Real normal_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return rescale(algebra, self, 0, OP(NORMAL_QUANTILE, q));
}

const DistributionKind KIND_NORMAL = {
    .name = "Normal",
    .support = "a real number",
    .meaning = "The bell curve, by its standard deviation.",
    .parameters = {{.form = {"mean", RULE_FINITE}}, {.form = {"sd", RULE_POSITIVE}}},
    .scalar = {.log_density = normal_density, normal_tail, normal_draw, normal_quantile},
};

Real student_log_density(Algebra *algebra, Real x, Real df, Real loc, Real scale, double log_multiple) {
    Real factor = MINUS(OP(LOG_RISING, TIMES(HALF, df), HALF), TIMES(HALF, OP(LOG, df)));
    factor = MINUS(PLUS(factor, NUMBER(log_multiple - 0.5 * LOG_PI)), OP(LOG, scale));
    return PLUS(OP(STUDENT_KERNEL, x, loc, scale, df), factor);
}

static Real student_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return student_log_density(algebra, point->x, parameter(self, 0), parameter(self, 1), parameter(self, 2),
                               0);
}

static Real student_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return OP(STUDENT_LOG_CDF, mirrored_score(algebra, self, 1, x, side), parameter(self, 0));
}

static double student_draw(const Distribution *self, Random *random) {
    double normal = random_normal(random);
    return rescale_draw(self, 1, normal * draw_student_multiple(random, parameter(self, 0).number));
}

static Real student_quantile(Algebra *algebra, const Distribution *self, Real q) {
    Real df = parameter(self, 0);
    Real logit = OP(BETA_LOGIT_QUANTILE, TIMES(NUMBER(2), smaller_tail(algebra, q)), TIMES(HALF, df), HALF);
    Real size = OP(EXP, TIMES(HALF, MINUS(OP(LOG, df), logit)));
    return rescale(algebra, self, 1, signed_by_half(algebra, q, size));
}

const DistributionKind KIND_STUDENT_T = {
    .name = "StudentT",
    .support = "a real number",
    .meaning = "A bell with heavy tails, which lighten as `df` grows.",
    .parameters = {{.form = {"df", RULE_POSITIVE}}, LOCATION_AND_SCALE},
    .scalar = {.log_density = student_density, student_tail, student_draw, student_quantile},
};

static Real cauchy_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real kernel = OP(STUDENT_KERNEL, point->x, parameter(self, 0), parameter(self, 1), ONE);
    return MINUS(per_scale(algebra, self, kernel), NUMBER(LOG_PI));
}

static Real cauchy_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return OP(STUDENT_LOG_CDF, mirrored_score(algebra, self, 0, x, side), ONE);
}

static double cauchy_draw(const Distribution *self, Random *random) {
    return rescale_draw(self, 0, tan(M_PI * (random_uniform(random) - 0.5)));
}

/* A tangent, as a ratio of sines that are exact at the centre and in the tails. */
static Real cauchy_quantile(Algebra *algebra, const Distribution *self, Real q) {
    Real across = OP(SIN, TIMES(NUMBER(M_PI), MINUS(q, HALF)));
    return rescale(algebra, self, 0, OVER(across, OP(SIN, TIMES(NUMBER(M_PI), smaller_tail(algebra, q)))));
}

const DistributionKind KIND_CAUCHY = {
    .name = "Cauchy",
    .support = "a real number",
    .meaning = "A bell with tails so heavy that it has no mean.",
    .parameters = {LOCATION_AND_SCALE},
    .scalar = {.log_density = cauchy_density, cauchy_tail, cauchy_draw, cauchy_quantile},
};

static Real laplace_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return per_scale(algebra, self, MINUS(NUMBER(-M_LN2), OP(ABS, standardize(algebra, self, 0, point->x))));
}

static Real laplace_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real score = mirrored_score(algebra, self, 0, x, side);
    Real beyond = MINUS(NUMBER(-M_LN2), OP(MAXIMUM, score, ZERO));
    return SELECT(LESS(score, ZERO), MINUS(score, NUMBER(M_LN2)), OP(LOG_SUB_EXP, ZERO, beyond));
}

static Real laplace_quantile(Algebra *algebra, const Distribution *self, Real q) {
    Real size = OP(NEGATE, OP(LOG, TIMES(NUMBER(2), smaller_tail(algebra, q))));
    return rescale(algebra, self, 0, signed_by_half(algebra, q, size));
}

const DistributionKind KIND_LAPLACE = {
    .name = "Laplace",
    .support = "a real number",
    .meaning = "Two exponential tails that meet in a peak.",
    .parameters = {LOCATION_AND_SCALE},
    .scalar = {.log_density = laplace_density, laplace_tail, draw_by_quantile, laplace_quantile},
};

static Real logistic_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real score = standardize(algebra, self, 0, point->x);
    return per_scale(algebra, self, MINUS(TIMES(NUMBER(2), OP(LOG_INV_LOGIT, score)), score));
}

static Real logistic_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return OP(LOG_INV_LOGIT, mirrored_score(algebra, self, 0, x, side));
}

static Real logistic_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return rescale(algebra, self, 0, OP(LOGIT, q));
}

const DistributionKind KIND_LOGISTIC = {
    .name = "Logistic",
    .support = "a real number",
    .meaning = "The bell whose CDF is `inv_logit`.",
    .parameters = {LOCATION_AND_SCALE},
    .scalar = {.log_density = logistic_density, logistic_tail, draw_by_quantile, logistic_quantile},
};

/* -log of the CDF is a standard exponential, and this is the logarithm of that. */
static Real gumbel_exponent(Algebra *algebra, const Distribution *self, Real x) {
    return OP(NEGATE, standardize(algebra, self, 0, x));
}

static Real gumbel_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return per_scale(algebra, self, OP(GAMMA_LOG_KERNEL, ONE, gumbel_exponent(algebra, self, point->x)));
}

static Real gumbel_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real exponent = gumbel_exponent(algebra, self, x);
    return side.upper ? OP(LOG_INV_CLOGLOG, exponent) : OP(NEGATE, OP(EXP, exponent));
}

static Real gumbel_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return rescale(algebra, self, 0, OP(NEGATE, OP(LOG, OP(NEGATE, OP(LOG, q)))));
}

const DistributionKind KIND_GUMBEL = {
    .name = "Gumbel",
    .support = "a real number",
    .meaning = "The largest of many light-tailed values.",
    .parameters = {LOCATION_AND_SCALE},
    .scalar = {.log_density = gumbel_density, gumbel_tail, draw_by_quantile, gumbel_quantile},
};

static Real skew_normal_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real tilt = OP(NORMAL_LOG_CDF, TIMES(parameter(self, 2), standardize(algebra, self, 0, point->x)));
    return PLUS(normal_log_density(algebra, point->x, parameter(self, 0), parameter(self, 1), M_LN2), tilt);
}

static Real skew_normal_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real shape = side.upper ? OP(NEGATE, parameter(self, 2)) : parameter(self, 2);
    return OP(SKEW_NORMAL_LOG_CDF, mirrored_score(algebra, self, 0, x, side), shape);
}

static double skew_normal_draw(const Distribution *self, Random *random) {
    double score = random_normal(random);
    return rescale_draw(self, 0, random_normal(random) < parameter(self, 2).number * score ? score : -score);
}

const DistributionKind KIND_SKEW_NORMAL = {
    .name = "SkewNormal",
    .support = "a real number",
    .meaning = "A normal with a longer right tail if `shape` is positive.",
    .parameters = {LOCATION_AND_SCALE, {.form = {"shape", RULE_FINITE}}},
    .scalar = {.log_density = skew_normal_density, skew_normal_tail, skew_normal_draw},
};

static Real flat_density(Algebra *algebra, const Distribution *self, const Point *point) {
    (void)algebra, (void)self, (void)point;
    return ZERO;
}

const DistributionKind KIND_FLAT = {
    .name = "Flat",
    .support = "a real number",
    .meaning = "A density of 1 everywhere: improper, so it cannot be drawn from.",
    .improper = true,
    .scalar = {.log_density = flat_density},
};

const DistributionKind KIND_HALF_FLAT = {
    .name = "HalfFlat",
    .support = "a number from 0 up",
    .meaning = "A density of 1 from 0 up: improper, so it cannot be drawn from.",
    .improper = true,
    .scalar = {.support = support_nonnegative, flat_density},
};
