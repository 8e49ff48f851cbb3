#include "infer/conjugacy.h"

#include "infer/pairs.h"

#include <math.h>

static Belief read_prior(const Variable *variable, Arena *arena) {
    ConjugatePrior prior = conjugate_prior(variable->distribution.distribution);
    if (!prior.family || value_holds_symbol(variable->distribution) ||
        (variable->event.rank && array_is_keyed(variable->value)))
        return (Belief){};
    return belief_from_prior(&prior, &(Signals){},
                             variable->event.rank ? ARENA_NEW(arena, double, variable->event.rows) : NULL);
}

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
        evidence_descend(evidence, gate->operation, is_first, operands[is_first].number);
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

static bool see_datum(const ConjugatePair *pair, const Observation *observation, Evidence *evidence,
                      Belief *belief) {
    Value datum = observation->datum;
    if (datum.type == VALUE_ARRAY) {
        for (; evidence->element < array_length(datum); evidence->element++) {
            evidence->datum = value_to_double(array_item(datum, evidence->element));
            pair->see(belief, evidence);
        }
        return true;
    }
    int64_t outcome = 0;
    bool is_outcome = pair->family == CONJUGATE_DIRICHLET;
    if (is_outcome && !distribution_outcome_number(observation->distribution.distribution, datum, &outcome))
        return false;
    evidence->element = (size_t)outcome;
    evidence->datum = is_outcome ? 1 : value_to_double(datum);
    return pair->see(belief, evidence);
}

static bool absorb(const Search *search, const Observation *observation) {
    const Distribution *likelihood = observation->distribution.distribution;
    const ConjugatePair *pair = conjugate_pair(likelihood);
    if (!pair || observation->guard.symbol || value_holds_symbol(observation->datum) ||
        conjugate_other(pair, likelihood).symbol)
        return false;
    Evidence evidence = {.other = conjugate_other(pair, likelihood).number, .slope = 1};
    Value parameter = distribution_argument(likelihood, pair->parameter);
    uint32_t owner = first_scalar(parameter).type == VALUE_SYMBOL
                         ? find_owner(search, first_scalar(parameter).symbol, &evidence)
                         : 0;
    Belief *belief = owner ? &search->beliefs[owner - 1] : NULL;
    return belief && belief->family == pair->family &&
           is_whole_of(parameter, &search->network->variables.items[owner - 1]) &&
           see_datum(pair, observation, &evidence, belief) && isfinite(belief->a + belief->b);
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
        {NULL, value_real(belief->family != CONJUGATE_NORMAL ? belief->b : 1 / sqrt(belief->b))}};
    if (belief->alphas) {
        arguments[0].value = array_new(variable->event.rows);
        for (size_t index = 0; index < variable->event.rows; index++)
            arguments[0].value.array->items[index] = value_real(belief->alphas[index]);
    }
    Value made = NO_VALUE;
    if (!distribution_new(NULL, distribution_kind_named(conjugate_name(belief->family)), arguments,
                          belief->alphas ? 1 : 2, &made, error)) {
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
