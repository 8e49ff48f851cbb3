#include "infer/conjugacy.h"

#include <math.h>
#include <string.h>

/* Beta(a, b), Gamma(shape a, rate b), Normal(mean a, precision b) or Dirichlet(alphas). */
typedef struct Belief {
    const char *family; /* NULL if the prior is none of these */
    double a, b;
    double *alphas;
} Belief;

/* An observation whose parameter is `slope * choice + offset`. */
typedef struct Evidence {
    const Distribution *distribution;
    Value datum;
    double slope, offset;
} Evidence;

static bool is_kind(const Distribution *distribution, const char *name) {
    return !strcmp(distribution_kind_name(distribution_kind_of(distribution)), name);
}

/* NaN unless the argument is given, and is a known number. */
static double known(const Distribution *distribution, const char *name) {
    Value value = distribution_argument(distribution, name);
    return value_is_number(value) && value.type != VALUE_SYMBOL ? value_to_double(value) : NAN;
}

static double known_rate(const Distribution *distribution) {
    return distribution_argument(distribution, "rate").type ? known(distribution, "rate")
                                                            : 1 / known(distribution, "scale");
}

static Belief read_prior(const Variable *variable, Arena *arena) {
    const Distribution *prior = variable->distribution.distribution;
    if (value_holds_symbol(variable->distribution))
        return (Belief){0};
    if (is_kind(prior, "Beta"))
        return (Belief){"Beta", known(prior, "a"), known(prior, "b"), NULL};
    if (is_kind(prior, "Uniform") && known(prior, "lower") == 0 && known(prior, "upper") == 1)
        return (Belief){"Beta", 1, 1, NULL};
    if (is_kind(prior, "Gamma") || is_kind(prior, "Exponential"))
        return (Belief){"Gamma", is_kind(prior, "Gamma") ? known(prior, "shape") : 1, known_rate(prior),
                        NULL};
    if (is_kind(prior, "Normal"))
        return (Belief){"Normal", known(prior, "mean"), pow(known(prior, "sd"), -2), NULL};
    if (!is_kind(prior, "Dirichlet") || array_is_keyed(variable->value))
        return (Belief){0};
    Belief belief = {.family = "Dirichlet", .alphas = ARENA_NEW(arena, double, variable->event.rows)};
    for (size_t index = 0; index < variable->event.rows; index++)
        belief.alphas[index] = value_to_double(array_item(distribution_argument(prior, "alpha"), index));
    return belief;
}

static bool count_trials(Belief *belief, const Evidence *evidence, double successes, double failures) {
    belief->a += successes;
    belief->b += failures;
    return evidence->slope == 1 && evidence->offset == 0;
}

static bool see_bernoulli(Belief *belief, const Evidence *evidence) {
    return count_trials(belief, evidence, value_to_double(evidence->datum),
                        1 - value_to_double(evidence->datum));
}

static bool see_binomial(Belief *belief, const Evidence *evidence) {
    double successes = value_to_double(evidence->datum);
    return count_trials(belief, evidence, successes, known(evidence->distribution, "n") - successes);
}

static bool see_geometric(Belief *belief, const Evidence *evidence) {
    return count_trials(belief, evidence, 1, value_to_double(evidence->datum));
}

static bool count_events(Belief *belief, const Evidence *evidence, double events, double time) {
    belief->a += events;
    belief->b += evidence->slope * time;
    return evidence->slope >= 0 && evidence->offset == 0;
}

static bool see_poisson(Belief *belief, const Evidence *evidence) {
    return count_events(belief, evidence, value_to_double(evidence->datum), 1);
}

static bool see_exponential(Belief *belief, const Evidence *evidence) {
    return count_events(belief, evidence, 1, value_to_double(evidence->datum));
}

/* By residuals, so that data far from zero keep their digits. */
static bool see_normal(Belief *belief, const Evidence *evidence) {
    double weight = evidence->slope * pow(known(evidence->distribution, "sd"), -2);
    belief->b += weight * evidence->slope;
    belief->a += weight *
                 (value_to_double(evidence->datum) - evidence->offset - evidence->slope * belief->a) /
                 belief->b;
    return true;
}

static bool see_categorical(Belief *belief, const Evidence *evidence) {
    int64_t outcome = 0;
    if (!distribution_outcome_number(evidence->distribution, evidence->datum, &outcome))
        return false;
    belief->alphas[outcome]++;
    return true;
}

static bool see_multinomial(Belief *belief, const Evidence *evidence) {
    for (size_t index = 0; index < array_length(evidence->datum); index++)
        belief->alphas[index] += value_to_double(array_item(evidence->datum, index));
    return !isnan(known(evidence->distribution, "n"));
}

static const struct Pair {
    const char *family, *likelihood, *parameter;
    bool (*see)(Belief *belief, const Evidence *evidence);
} PAIRS[] = {
    {"Beta", "Bernoulli", "p", see_bernoulli},          {"Beta", "Binomial", "p", see_binomial},
    {"Beta", "Geometric", "p", see_geometric},          {"Gamma", "Poisson", "rate", see_poisson},
    {"Gamma", "Exponential", "rate", see_exponential},  {"Normal", "Normal", "mean", see_normal},
    {"Dirichlet", "Categorical", "p", see_categorical}, {"Dirichlet", "Multinomial", "p", see_multinomial},
};

typedef struct Search {
    Network *network;
    Belief *beliefs;  /* by variable */
    uint32_t *owners; /* by gate: one more than the variable whose value, or its first scalar, it is */
    bool *absorbed;   /* by term */
} Search;

/* Follows sums with constants and products by them down to a choice's value. */
static uint32_t find_owner(const Search *search, Symbol symbol, Evidence *evidence) {
    const Circuit *circuit = &search->network->circuit;
    while (!search->owners[symbol]) {
        const Gate *gate = &circuit->gates.items[symbol];
        const Real *operands = gate_operands(circuit, gate);
        if (gate->kind != GATE_APPLY || gate->operation > OP_DIVIDE ||
            (operands[0].symbol && operands[1].symbol))
            return 0;
        bool is_first = operands[0].symbol;
        double constant = operands[is_first].number;
        if (gate->operation == OP_ADD || gate->operation == OP_SUBTRACT) {
            evidence->offset +=
                evidence->slope * (gate->operation == OP_SUBTRACT && is_first ? -constant : constant);
            evidence->slope *= gate->operation == OP_SUBTRACT && !is_first ? -1 : 1;
        } else {
            evidence->slope *= gate->operation == OP_MULTIPLY ? constant : is_first ? 1 / constant : NAN;
        }
        symbol = operands[!is_first].symbol;
    }
    return search->owners[symbol];
}

static bool is_whole_of(Value parameter, const Variable *variable) {
    if (parameter.type != VALUE_ARRAY || variable->value.type != VALUE_ARRAY)
        return parameter.type == variable->value.type;
    bool same = array_length(parameter) == array_length(variable->value) && !array_is_keyed(parameter);
    for (size_t index = 0; same && index < array_length(parameter); index++)
        same = value_identical(array_item(parameter, index), array_item(variable->value, index));
    return same;
}

static Value first_scalar(Value value) {
    return value.type == VALUE_ARRAY && array_length(value) ? first_scalar(array_item(value, 0)) : value;
}

static bool absorb(const Search *search, const Observation *observation) {
    Evidence evidence = {observation->distribution.distribution, observation->datum, 1, 0};
    const struct Pair *pair = PAIRS;
    while (pair < PAIRS + COUNT_OF(PAIRS) && !is_kind(evidence.distribution, pair->likelihood))
        pair++;
    if (pair == PAIRS + COUNT_OF(PAIRS) || value_holds_symbol(evidence.datum))
        return false;
    Value parameter = distribution_argument(evidence.distribution, pair->parameter);
    uint32_t owner = first_scalar(parameter).type == VALUE_SYMBOL
                         ? find_owner(search, first_scalar(parameter).symbol, &evidence)
                         : 0;
    Belief *belief = owner ? &search->beliefs[owner - 1] : NULL;
    return belief && belief->family && !strcmp(belief->family, pair->family) &&
           is_whole_of(parameter, &search->network->variables.items[owner - 1]) &&
           pair->see(belief, &evidence) && isfinite(belief->a + belief->b);
}

static bool refuse(const Network *network, uint32_t site, const char *reason, Error *error) {
    error_unstageable(error, reason);
    return error_locate(error, network->world->model->program->nodes.items[site]->span);
}

static bool read_priors(const Search *search, Arena *arena, Error *error) {
    for (uint32_t index = 0; index < search->network->variables.count; index++) {
        const Variable *variable = &search->network->variables.items[index];
        if (variable->treatment != TREAT_BY_NUTS)
            continue;
        search->beliefs[index] = read_prior(variable, arena);
        if (!search->beliefs[index].family)
            return refuse(search->network, variable->node->id, "this prior has no posterior in closed form",
                          error);
        search->absorbed[variable->term] = true;
        if (first_scalar(variable->value).type == VALUE_SYMBOL)
            search->owners[first_scalar(variable->value).symbol] = index + 1;
    }
    return true;
}

static bool absorb_all(const Search *search, Error *error) {
    const Network *network = search->network;
    for (size_t index = 0; index < network->observations.count; index++)
        search->absorbed[network->observations.items[index].term] =
            absorb(search, &network->observations.items[index]);
    bool *depends = NEW(bool, network->circuit.gates.count);
    network_mark_dependents(network, 1 << TREAT_BY_NUTS, depends);
    const Term *obstacle = NULL;
    for (size_t index = 0; !obstacle && index < network->circuit.terms.count; index++) {
        const Term *term = &network->circuit.terms.items[index];
        if (network->live_terms[index] && !term_is_check(term) && depends[term->value.symbol] &&
            !search->absorbed[index])
            obstacle = term;
    }
    free(depends);
    return !obstacle ||
           refuse(network, obstacle->site, "this is not conjugate to the priors of the choices in it", error);
}

static Value make_posterior(const Belief *belief, const Variable *variable, Arena *arena, Error *error) {
    Argument arguments[] = {
        {NULL, value_real(belief->a)},
        {NULL, value_real(strcmp(belief->family, "Normal") ? belief->b : 1 / sqrt(belief->b))}};
    if (belief->alphas) {
        arguments[0].value = array_new(variable->event.rows);
        for (size_t index = 0; index < variable->event.rows; index++)
            arguments[0].value.array->items[index] = value_real(belief->alphas[index]);
    }
    Value made = NO_VALUE;
    if (!distribution_new(NULL, distribution_kind_named(belief->family), arguments, belief->alphas ? 1 : 2,
                          &made, error)) {
        error_unstageable(error, "the data are impossible under this prior");
        error_locate(error, variable->node->span);
    }
    Value frozen = value_freeze(arena, made);
    value_release(made);
    value_release(arguments[0].value);
    return frozen;
}

const Value *conjugacy_find(Network *network, Arena *arena, Error *error) {
    size_t count = network->variables.count;
    Search search = {network, NEW(Belief, count), NEW(uint32_t, network->circuit.gates.count),
                     NEW(bool, network->circuit.terms.count)};
    bool found = read_priors(&search, arena, error) && absorb_all(&search, error);
    Value *posteriors = found ? ARENA_NEW(arena, Value, count) : NULL;
    for (size_t index = 0; found && index < count; index++) {
        if (search.beliefs[index].family) {
            posteriors[index] =
                make_posterior(&search.beliefs[index], &network->variables.items[index], arena, error);
            found = posteriors[index].type;
        }
    }
    for (size_t index = 0; found && index < count; index++)
        if (posteriors[index].type)
            network->variables.items[index].treatment = TREAT_BY_CONJUGACY;
    if (found)
        network_settle(network);
    free(search.beliefs);
    free(search.owners);
    free(search.absorbed);
    return found ? posteriors : NULL;
}
