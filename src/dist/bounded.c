/* Distributions between two bounds. */
#include "dist/kind.h"

static bool uniform_check(Algebra *algebra, Distribution *self, Error *error) {
    return rule_check_order(algebra, self, 0, error);
}

/* The length, or the number of outcomes, from one point to another. */
static Real uniform_span(Algebra *algebra, const Distribution *self, Real from, Real to) {
    return self->kind->discrete ? PLUS(MINUS(to, from), ONE) : MINUS(to, from);
}

static Real uniform_width(Algebra *algebra, const Distribution *self) {
    return uniform_span(algebra, self, parameter(self, 0), parameter(self, 1));
}

static Real uniform_density(Algebra *algebra, const Distribution *self, const Point *point) {
    (void)point;
    return MINUS(ZERO, OP(LOG, uniform_width(algebra, self)));
}

static Real uniform_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real part =
        side.upper ? MINUS(parameter(self, 1), x) : uniform_span(algebra, self, parameter(self, 0), x);
    return OP(LOG, OVER(part, uniform_width(algebra, self)));
}

static Real uniform_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return PLUS(parameter(self, 0), TIMES(q, uniform_width(algebra, self)));
}

const DistributionKind KIND_UNIFORM = {
    .name = "Uniform",
    .support = "a number from `lower` to `upper`",
    .meaning = "Every value between the bounds is as likely.",
    .parameters = {{.form = {"lower", RULE_FINITE}}, {.form = {"upper", RULE_FINITE}}},
    .check = uniform_check,
    .scalar =
        {.support = support_of_bounds, uniform_density, uniform_tail, draw_by_quantile, uniform_quantile},
};

static double discrete_uniform_draw(const Distribution *self, Random *random) {
    double width = uniform_width(NULL, self).number;
    return parameter(self, 0).number +
           (width < 0x1p63 ? (double)random_below(random, (uint64_t)width) : width * random_uniform(random));
}

const DistributionKind KIND_DISCRETE_UNIFORM = {
    .name = "DiscreteUniform",
    .support = "a whole number from `lower` to `upper`",
    .meaning = "Every whole number is as likely, both bounds included.",
    .parameters = {{.form = {"lower", RULE_WHOLE}}, {.form = {"upper", RULE_WHOLE}}},
    .discrete = true,
    .check = uniform_check,
    .scalar = {.support = support_of_bounds, uniform_density, uniform_tail, discrete_uniform_draw},
};

Real beta_log_density(Algebra *algebra, Real a, Real b, Real log_x, Real log_rest) {
    return PLUS(OP(BETA_KERNEL, MINUS(a, ONE), MINUS(b, ONE), log_x, log_rest), OP(BETA_FACTOR, a, b));
}

Real beta_log_tail(Algebra *algebra, Real logit, Real a, Real b, bool upper) {
    return upper ? OP(BETA_LOG_CDF, OP(NEGATE, logit), b, a) : OP(BETA_LOG_CDF, logit, a, b);
}

static Real beta_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real log_rest = point->has_log_rest ? point->log_rest : OP(LOG1M, point->x);
    return beta_log_density(algebra, parameter(self, 0), parameter(self, 1), point_log(algebra, point),
                            log_rest);
}

static Real beta_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return beta_log_tail(algebra, OP(LOGIT, x), parameter(self, 0), parameter(self, 1), side.upper);
}

static double beta_draw(const Distribution *self, Random *random) {
    return draw_beta(random, parameter(self, 0).number, parameter(self, 1).number);
}

static Real beta_quantile(Algebra *algebra, const Distribution *self, Real q) {
    return OP(INV_LOGIT, OP(BETA_LOGIT_QUANTILE, q, parameter(self, 0), parameter(self, 1)));
}

const DistributionKind KIND_BETA = {
    .name = "Beta",
    .support = "a number from 0 to 1",
    .meaning = "An unknown probability; the mean is a / (a + b).",
    .parameters = {{.form = {"a", RULE_POSITIVE}}, {.form = {"b", RULE_POSITIVE}}},
    .scalar = {.support = support_unit, beta_density, beta_tail, beta_draw, beta_quantile},
};

static Support von_mises_support(Knowledge knowledge, const Distribution *self) {
    (void)knowledge, (void)self;
    return (Support){NUMBER(-M_PI), NUMBER(M_PI), .circular = true};
}

/* The same direction, from -pi to pi. */
static Real wrap_angle(Algebra *algebra, Real angle) {
    return MINUS(angle, TIMES(NUMBER(2 * M_PI), OP(ROUND, TIMES(angle, NUMBER(0.5 * M_1_PI)))));
}

/* cos(turn) - 1 is written with a sine, which keeps its digits at a high concentration. */
static Real von_mises_at(Algebra *algebra, const Distribution *self, Real turn) {
    Real kernel = TIMES(TIMES(NUMBER(-2), parameter(self, 1)), OP(SQUARE, OP(SIN, TIMES(HALF, turn))));
    return MINUS(kernel, PLUS(OP(LOG_BESSEL, parameter(self, 1)), NUMBER(2 * LOG_ROOT_TWO_PI)));
}

static Real von_mises_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return von_mises_at(algebra, self, MINUS(point->x, parameter(self, 0)));
}

static Real von_mises_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real turn = MINUS(x, parameter(self, 0));
    Real end = MINUS(NUMBER(side.upper ? M_PI : -M_PI), parameter(self, 0));
    return OP(VON_MISES_LOG_ARC, side.upper ? turn : end, side.upper ? end : turn, parameter(self, 1));
}

/* By rejection from a uniform, or from the normal that sin(t / 2) >= t / pi puts above the density. */
static double von_mises_draw(const Distribution *self, Random *random) {
    double concentration = parameter(self, 1).number;
    for (;;) {
        double normal = concentration < 0.5 ? 0 : random_normal(random);
        double turn = concentration < 0.5 ? M_PI * (2 * random_uniform(random) - 1)
                                          : normal * M_PI_2 / sqrt(concentration);
        double excess = 2 * concentration * pow(sin(0.5 * turn), 2) - 0.5 * normal * normal;
        if (fabs(turn) < M_PI && draw_exponential(random) > excess)
            return wrap_angle(NULL, NUMBER(parameter(self, 0).number + turn)).number;
    }
}

/* The circle is cut opposite `loc`, where the density is least, so a mode near pi stays in one piece. */
static Placement von_mises_constrain(Algebra *algebra, const Distribution *self, Real free, Real *x) {
    Point turn;
    Real log_jacobian = support_constrain(algebra, von_mises_support((Knowledge){}, self), free, &turn);
    *x = wrap_angle(algebra, PLUS(parameter(self, 0), turn.x));
    return (Placement){log_jacobian, PLUS(von_mises_at(algebra, self, turn.x), log_jacobian)};
}

static double von_mises_unconstrain(const Distribution *self, double x) {
    double turn = wrap_angle(NULL, NUMBER(x - parameter(self, 0).number)).number;
    return support_unconstrain(von_mises_support((Knowledge){}, self), turn);
}

const DistributionKind KIND_VON_MISES = {
    .name = "VonMises",
    .support = "an angle from -pi to pi",
    .meaning = "A bell around a direction on the circle, in radians.",
    .parameters = {{.form = {"loc", RULE_FINITE}}, {.form = {"concentration", RULE_NONNEGATIVE}}},
    .scalar = {.support = von_mises_support,
               von_mises_density,
               von_mises_tail,
               von_mises_draw,
               NULL,
               von_mises_constrain,
               von_mises_unconstrain},
};
