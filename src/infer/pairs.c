#include "infer/pairs.h"

#include <math.h>
#include <string.h>

const char *conjugate_name(Conjugate family) {
    static const char *const NAMES[] = {NULL, "Beta", "Gamma", "Normal", "Dirichlet"};
    return NAMES[family];
}

static bool is_kind(const Distribution *distribution, const char *name) {
    return !strcmp(distribution_kind_name(distribution_kind_of(distribution)), name);
}

static Real argument(const Distribution *distribution, const char *name) {
    return value_to_real(distribution_argument(distribution, name));
}

static bool argument_is(const Distribution *distribution, const char *name, double number) {
    return !argument(distribution, name).symbol && argument(distribution, name).number == number;
}

ConjugatePrior conjugate_prior(const Distribution *distribution) {
    const Distribution *prior = distribution;
    if (is_kind(prior, "Beta"))
        return (ConjugatePrior){CONJUGATE_BETA, argument(prior, "a"), argument(prior, "b"), .power = 1};
    if (is_kind(prior, "Uniform") && argument_is(prior, "lower", 0) && argument_is(prior, "upper", 1))
        return (ConjugatePrior){CONJUGATE_BETA, real_number(1), real_number(1), .power = 1};
    if (is_kind(prior, "Gamma") || is_kind(prior, "Exponential")) {
        bool has_rate = distribution_argument(prior, "rate").type;
        return (ConjugatePrior){CONJUGATE_GAMMA,
                                is_kind(prior, "Gamma") ? argument(prior, "shape") : real_number(1),
                                argument(prior, has_rate ? "rate" : "scale"), .power = has_rate ? 1 : -1};
    }
    if (is_kind(prior, "Normal"))
        return (ConjugatePrior){CONJUGATE_NORMAL, argument(prior, "mean"), argument(prior, "sd"),
                                .power = -2};
    if (is_kind(prior, "Dirichlet"))
        return (ConjugatePrior){CONJUGATE_DIRICHLET, .alphas = distribution_argument(prior, "alpha")};
    return (ConjugatePrior){};
}

Belief belief_from_prior(const ConjugatePrior *prior, const Signals *signals, double *alphas) {
    if (prior->family != CONJUGATE_DIRICHLET)
        return (Belief){prior->family, signals_read(signals, prior->a).number,
                        pow(signals_read(signals, prior->b).number, prior->power), NULL};
    for (size_t index = 0; index < array_length(prior->alphas); index++)
        alphas[index] = signals_read(signals, value_to_real(array_item(prior->alphas, index))).number;
    return (Belief){prior->family, .alphas = alphas};
}

void evidence_descend(Evidence *evidence, Operation operation, bool to_first, double constant) {
    if (operation == OP_ADD || operation == OP_SUBTRACT) {
        evidence->offset += evidence->slope * (operation == OP_SUBTRACT && to_first ? -constant : constant);
        evidence->slope *= operation == OP_SUBTRACT && !to_first ? -1 : 1;
    } else {
        evidence->slope *= operation == OP_MULTIPLY ? constant : to_first ? 1 / constant : NAN;
    }
}

static bool count_trials(Belief *belief, const Evidence *evidence, double successes, double failures) {
    bool is_complement = evidence->slope == -1 && evidence->offset == 1;
    belief->a += is_complement ? failures : successes;
    belief->b += is_complement ? successes : failures;
    return is_complement || (evidence->slope == 1 && evidence->offset == 0);
}

static bool see_bernoulli(Belief *belief, const Evidence *evidence) {
    return count_trials(belief, evidence, evidence->datum, 1 - evidence->datum);
}

static bool see_binomial(Belief *belief, const Evidence *evidence) {
    return count_trials(belief, evidence, evidence->datum, evidence->other - evidence->datum);
}

static bool see_geometric(Belief *belief, const Evidence *evidence) {
    return count_trials(belief, evidence, 1, evidence->datum);
}

static bool count_events(Belief *belief, const Evidence *evidence, double events, double time) {
    belief->a += events;
    belief->b += evidence->slope * time;
    return evidence->slope >= 0 && evidence->offset == 0;
}

static bool see_poisson(Belief *belief, const Evidence *evidence) {
    return count_events(belief, evidence, evidence->datum, 1);
}

static bool see_exponential(Belief *belief, const Evidence *evidence) {
    return count_events(belief, evidence, 1, evidence->datum);
}

/* By residuals, so that data far from zero keep their digits. */
static bool see_normal(Belief *belief, const Evidence *evidence) {
    double weight = evidence->slope * pow(evidence->other, -2);
    belief->b += weight * evidence->slope;
    belief->a += weight * (evidence->datum - evidence->offset - evidence->slope * belief->a) / belief->b;
    return true;
}

static bool see_outcome(Belief *belief, const Evidence *evidence) {
    if (belief->family == CONJUGATE_BETA)
        return count_trials(belief, evidence, evidence->datum, 0);
    belief->alphas[evidence->element] += evidence->datum;
    return true;
}

static const ConjugatePair PAIRS[] = {
    {CONJUGATE_BETA, "Bernoulli", "p", NULL, see_bernoulli},
    {CONJUGATE_BETA, "Binomial", "p", "n", see_binomial},
    {CONJUGATE_BETA, "Geometric", "p", NULL, see_geometric},
    {CONJUGATE_GAMMA, "Poisson", "rate", NULL, see_poisson},
    {CONJUGATE_GAMMA, "Exponential", "rate", NULL, see_exponential},
    {CONJUGATE_NORMAL, "Normal", "mean", "sd", see_normal},
    {CONJUGATE_DIRICHLET, "Categorical", "p", NULL, see_outcome},
    {CONJUGATE_DIRICHLET, "Multinomial", "p", "n", see_outcome},
};

const ConjugatePair *conjugate_pair(const Distribution *likelihood) {
    for (const ConjugatePair *pair = PAIRS; pair < PAIRS + COUNT_OF(PAIRS); pair++)
        if (is_kind(likelihood, pair->likelihood))
            return distribution_argument(likelihood, pair->parameter).type ? pair : NULL;
    return NULL;
}

Real conjugate_other(const ConjugatePair *pair, const Distribution *likelihood) {
    return pair->other ? argument(likelihood, pair->other) : real_number(0);
}
