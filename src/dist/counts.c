/* Distributions over counts. */
#include "dist/kind.h"

#define FROM_ZERO "a whole number from 0 up"
#define UP_TO_N "a whole number from 0 to `n`"
#define PROBABILITY_OR_LOGIT                                                                                 \
    {.form = {"p", RULE_PROBABILITY}, .other = {"logit", RULE_BOUND}, .link = "inv_logit"}

static Support trials_support(Knowledge knowledge, const Distribution *self) {
    return support_between(ZERO, known_bound(knowledge, self->slots[0], INFINITY));
}

/* The chance of success is the last parameter of a Bernoulli or a binomial. */
static Real chance(const Distribution *self) {
    return parameter(self, self->arity - 1);
}

static double chance_as_probability(const Distribution *self) {
    return self->others ? REAL(NULL, INV_LOGIT, chance(self)).number : chance(self).number;
}

/* The mean is the first parameter of a Poisson or a negative binomial. */
static Real mean_of(Algebra *algebra, const Distribution *self) {
    return self->others ? OP(EXP, parameter(self, 0)) : parameter(self, 0);
}

static bool is_modest(Algebra *algebra, Real count) {
    return real_is(AT_MOST(count, NUMBER(LARGE_POWER)), 1);
}

static Real bernoulli_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real y = point->x;
    if (self->others)
        return OP(LOG_INV_LOGIT, TIMES(MINUS(TIMES(NUMBER(2), y), ONE), chance(self)));
    if (y.symbol)
        return SELECT(y, OP(LOG, chance(self)), OP(LOG1M, chance(self)));
    return y.number != 0 ? OP(LOG, chance(self)) : OP(LOG1M, chance(self));
}

static Real bernoulli_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    (void)x;
    return bernoulli_density(algebra, self, &(Point){.x = NUMBER(side.upper)});
}

static double bernoulli_draw(const Distribution *self, Random *random) {
    return random_uniform(random) < chance_as_probability(self);
}

const DistributionKind KIND_BERNOULLI = {
    .name = "Bernoulli",
    .support = "true or false",
    .meaning = "One trial, which is true with probability `p`.",
    .parameters = {PROBABILITY_OR_LOGIT},
    .discrete = true,
    .booleans = true,
    .scalar = {.support = support_unit, bernoulli_density, bernoulli_tail, bernoulli_draw},
};

/* The binomial coefficient, in the form that goes with a beta kernel. */
static Real binomial_factor(Algebra *algebra, Real successes, Real failures) {
    if (real_is(successes, 0) || real_is(failures, 0))
        return ZERO;
    Real factor = OP(BETA_FACTOR, PLUS(successes, ONE), PLUS(failures, ONE));
    return MINUS(factor, OP(LOG1P, PLUS(successes, failures)));
}

static Real binomial_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real failures = MINUS(parameter(self, 0), point->x);
    Real p = chance(self);
    Real kernel = self->others ? OP(BETA_LOGIT_KERNEL, point->x, failures, p)
                               : OP(BETA_KERNEL, point->x, failures, OP(LOG, p), OP(LOG1M, p));
    return PLUS(kernel, binomial_factor(algebra, point->x, failures));
}

static Real binomial_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real logit = self->others ? chance(self) : OP(LOGIT, chance(self));
    return beta_log_tail(algebra, logit, PLUS(x, ONE), MINUS(parameter(self, 0), x), !side.upper);
}

static double binomial_draw(const Distribution *self, Random *random) {
    return draw_binomial(random, parameter(self, 0).number, chance_as_probability(self));
}

const DistributionKind KIND_BINOMIAL = {
    .name = "Binomial",
    .support = UP_TO_N,
    .meaning = "The successes in `n` trials.",
    .parameters = {{.form = {"n", RULE_COUNT}}, PROBABILITY_OR_LOGIT},
    .discrete = true,
    .scalar = {.support = trials_support, binomial_density, binomial_tail, binomial_draw},
};

/* Many trials go by Bayes' rule, likelihood times prior over posterior, at a point where all three are high.
 */
static Real beta_binomial_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real trials = parameter(self, 0);
    Real a = parameter(self, 1);
    Real b = parameter(self, 2);
    Real failures = MINUS(trials, point->x);
    Real factor = binomial_factor(algebra, point->x, failures);
    if (is_modest(algebra, trials)) {
        Real rising = PLUS(OP(LOG_RISING, a, point->x), OP(LOG_RISING, b, failures));
        return PLUS(MINUS(rising, OP(LOG_RISING, PLUS(a, b), trials)), factor);
    }
    Real later_a = PLUS(a, point->x);
    Real later_b = PLUS(b, failures);
    Real logit = OP(LOG, OVER(later_a, later_b));
    Real log_p = OP(LOG_INV_LOGIT, logit);
    Real log_rest = OP(LOG_INV_LOGIT, OP(NEGATE, logit));
    Real likelihood = PLUS(OP(BETA_KERNEL, point->x, failures, log_p, log_rest), factor);
    Real joint = PLUS(likelihood, beta_log_density(algebra, a, b, log_p, log_rest));
    return MINUS(joint, beta_log_density(algebra, later_a, later_b, log_p, log_rest));
}

static Real beta_binomial_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real trials = parameter(self, 0);
    Real count = side.upper ? MINUS(MINUS(trials, x), ONE) : x;
    return OP(BETA_BINOMIAL_LOG_CDF, count, trials, parameter(self, 1 + side.upper),
              parameter(self, 2 - side.upper));
}

static double beta_binomial_draw(const Distribution *self, Random *random) {
    double p = draw_beta(random, parameter(self, 1).number, parameter(self, 2).number);
    return draw_binomial(random, parameter(self, 0).number, p);
}

const DistributionKind KIND_BETA_BINOMIAL = {
    .name = "BetaBinomial",
    .support = UP_TO_N,
    .meaning = "A binomial whose probability is drawn from `Beta(a, b)`.",
    .parameters = {{.form = {"n", RULE_COUNT}},
                   {.form = {"a", RULE_POSITIVE}},
                   {.form = {"b", RULE_POSITIVE}}},
    .discrete = true,
    .scalar = {.support = trials_support, beta_binomial_density, beta_binomial_tail, beta_binomial_draw},
};

static Real poisson_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real given = parameter(self, 0);
    Real kernel = self->others ? OP(GAMMA_LOG_KERNEL, point->x, given)
                               : OP(GAMMA_KERNEL, point->x, given, OP(LOG, given));
    return PLUS(kernel, OP(GAMMA_FACTOR, PLUS(point->x, ONE)));
}

static Real poisson_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    Real mean = mean_of(algebra, self);
    return side.upper ? OP(GAMMA_LOG_CDF, mean, PLUS(x, ONE)) : OP(GAMMA_LOG_SF, mean, PLUS(x, ONE));
}

static double poisson_draw(const Distribution *self, Random *random) {
    return draw_poisson(random, mean_of(NULL, self).number);
}

const DistributionKind KIND_POISSON = {
    .name = "Poisson",
    .support = FROM_ZERO,
    .meaning = "The count of independent events; the mean and the variance are `rate`.",
    .parameters = {{.form = {"rate", RULE_NONNEGATIVE},
                    .other = {"log_rate", RULE_LOGARITHM},
                    .link = "exp"}},
    .discrete = true,
    .scalar = {.support = support_nonnegative, poisson_density, poisson_tail, poisson_draw},
};

/* A negative binomial counts the failures before `dispersion` successes; this is the logit of a failure. */
static Real failure_logit(Algebra *algebra, const Distribution *self) {
    Real log_mean = parameter_is_other(self, 0) ? parameter(self, 0) : OP(LOG, parameter(self, 0));
    return MINUS(log_mean, OP(LOG, parameter(self, 1)));
}

static Real negative_binomial_density(Algebra *algebra, const Distribution *self, const Point *point) {
    Real y = point->x;
    Real dispersion = parameter(self, 1);
    Real kernel = OP(BETA_LOGIT_KERNEL, y, dispersion, failure_logit(algebra, self));
    if (is_modest(algebra, y))
        return MINUS(PLUS(kernel, OP(LOG_RISING, dispersion, y)), OP(LGAMMA, PLUS(y, ONE)));
    Real last_succeeds = OP(LOG, OVER(dispersion, PLUS(dispersion, y)));
    return PLUS(kernel, PLUS(binomial_factor(algebra, y, dispersion), last_succeeds));
}

static Real negative_binomial_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return beta_log_tail(algebra, failure_logit(algebra, self), PLUS(x, ONE), parameter(self, 1),
                         !side.upper);
}

static double negative_binomial_draw(const Distribution *self, Random *random) {
    double dispersion = parameter(self, 1).number;
    return draw_poisson(random, draw_gamma(random, dispersion) / dispersion * mean_of(NULL, self).number);
}

const DistributionKind KIND_NEGATIVE_BINOMIAL = {
    .name = "NegativeBinomial",
    .support = FROM_ZERO,
    .meaning = "A count with variance mean + mean^2 / dispersion.",
    .parameters = {{.form = {"mean", RULE_NONNEGATIVE}, .other = {"log_mean", RULE_LOGARITHM}, .link = "exp"},
                   {.form = {"dispersion", RULE_POSITIVE}}},
    .discrete = true,
    .scalar = {.support = support_nonnegative,
               negative_binomial_density,
               negative_binomial_tail,
               negative_binomial_draw},
};

static Real geometric_density(Algebra *algebra, const Distribution *self, const Point *point) {
    return PLUS(OP(TIMES_LOG, point->x, OP(LOG1M, chance(self))), OP(LOG, chance(self)));
}

static Real geometric_tail(Algebra *algebra, const Distribution *self, Real x, Side side) {
    return tail_from_upper(algebra, TIMES(PLUS(x, ONE), OP(LOG1M, chance(self))), side);
}

static double geometric_draw(const Distribution *self, Random *random) {
    return floor(draw_exponential(random) / -log1p(-chance(self).number));
}

const DistributionKind KIND_GEOMETRIC = {
    .name = "Geometric",
    .support = FROM_ZERO,
    .meaning = "The failures before the first success.",
    .parameters = {{.form = {"p", RULE_SUCCESS}}},
    .discrete = true,
    .scalar = {.support = support_nonnegative, geometric_density, geometric_tail, geometric_draw},
};
