/* Exact inference on a network: its continuous choices by conjugacy, and its finite ones by elimination. */
#include "infer/conjugacy.h"
#include "infer/method.h"
#include "infer/state.h"

#include <math.h>

enum { FEWEST_TRIALS = 1000, MOST_TRIALS = 50000, TRIAL_GATES = 2000000 };

static const char *name_of(Findings *findings, const Variable *variable, size_t element) {
    Buffer name = {};
    address_format(&name, variable->address);
    if (variable->event.rank) {
        bool has_keys = variable->address->type;
        buffer_truncate(&name, name.length - has_keys);
        buffer_format(&name, "%s%zu]", has_keys ? "," : "[", element);
    }
    const char *kept = arena_string(&findings->arena, name.bytes);
    buffer_free(&name);
    return kept;
}

/* An element of a Dirichlet is a Beta. */
static void name_posterior(Findings *findings, const Variable *variable, const Distribution *posterior) {
    Value alphas = distribution_argument(posterior, "alpha");
    double total = 0;
    for (size_t element = 0; alphas.type && element < array_length(alphas); element++)
        total += array_item(alphas, element).real;
    for (size_t element = 0; alphas.type && array_length(alphas) > 1 && element < array_length(alphas);
         element++) {
        double alpha = array_item(alphas, element).real;
        VECTOR_PUSH(findings->closed_forms, (ClosedForm){.name = name_of(findings, variable, element),
                                                         .kind = "Beta",
                                                         .parameters = {alpha, total - alpha}});
    }
    const Value *parameters = object_values((const Object *)posterior); /* they come first */
    if (!alphas.type)
        VECTOR_PUSH(findings->closed_forms,
                    (ClosedForm){.name = name_of(findings, variable, 0),
                                 .kind = distribution_kind_name(distribution_kind_of(posterior)),
                                 .parameters = {parameters[0].real, parameters[1].real}});
}

static void tabulate_marginals(Findings *findings, const Staged *staged, const double *tables) {
    double **marginals = elimination_marginals(&staged->elimination, tables, &findings->arena);
    for (size_t index = 0; index < staged->elimination.buckets.count; index++) {
        const Variable *variable = bucket_choice(&staged->elimination.buckets.items[index], staged->network);
        if (!variable ||
            variable->guard.symbol) /* a guarded table also counts the runs in which it is absent */
            continue;
        Value *outcomes = ARENA_NEW(&findings->arena, Value, variable->outcome_count);
        for (size_t outcome = 0; outcome < variable->outcome_count; outcome++)
            outcomes[outcome] = distribution_outcome(variable->distribution.distribution,
                                                     variable->outcomes.first + (int64_t)outcome);
        VECTOR_PUSH(findings->closed_forms, (ClosedForm){.name = name_of(findings, variable, 0),
                                                         .count = variable->outcome_count,
                                                         .outcomes = outcomes,
                                                         .probabilities = marginals[index]});
    }
}

/* At any point, the evidence is prior times likelihood over posterior. */
static double conjugate_evidence(State *state) {
    const Network *network = state->staged->network;
    bool *skipped = NEW(bool, network->circuit.terms.count);
    double total = 0;
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        skipped[variable->term] = variable->treatment == TREAT_FORWARD;
        if (variable->treatment != TREAT_BY_CONJUGACY)
            continue;
        const Distribution *posterior = state->staged->posteriors[index].distribution;
        Real *inputs = state->signals.values + variable->first_input;
        Random random = random_stream((RandomKey){});
        Value typical = NO_VALUE;
        Error unused;
        distribution_sample(posterior, &random, &typical, &unused);
        state_set_value(state, variable, variable->distribution, typical);
        Constrained placed = distribution_constrain(NULL, posterior, inputs);
        total -= placed.log_density.number;
        value_release(placed.value);
        value_release(typical);
    }
    for (uint32_t gate = 1; gate < network->circuit.gates.count; gate++)
        signals_update(&state->signals, gate);
    for (size_t index = 0; index < network->circuit.terms.count; index++) {
        const Term *term = &network->circuit.terms.items[index];
        if (!network->live_terms[index] && !term_is_check(term) && !skipped[index])
            total += signals_read(&state->signals, term->value).number;
    }
    free(skipped);
    return total;
}

/* An end that is a number has no mass under a density, and is left out. */
static Range range_of_choice(const Variable *variable) {
    if (variable->outcome_count)
        return (Range){(double)variable->outcomes.first, (double)variable->outcomes.last};
    Ends ends = distribution_ends(NULL, variable->distribution.distribution);
    Range range = {ends.lower.number, ends.upper.number};
    if (variable_has_coordinates(variable))
        range = (Range){nextafter(range.low, INFINITY), nextafter(range.high, -INFINITY)};
    return (Range){fmax(range.low, -DBL_MAX), fmin(range.high, DBL_MAX)};
}

/* Whether the choices' supports alone keep every parameter valid. */
static bool is_always_valid(const Staged *staged) {
    const Circuit *circuit = &staged->network->circuit;
    GateRanges ranges = {};
    for (size_t index = 0; index < staged->network->variables.count; index++) {
        const Variable *variable = &staged->network->variables.items[index];
        if (variable->value.type == VALUE_SYMBOL && !variable->outcomes.labelled &&
            variable->value.symbol >= variable->first_input)
            gate_ranges_set(&ranges, circuit, variable->value.symbol, range_of_choice(variable));
    }
    bool valid = true;
    for (size_t index = 0; valid && index < staged->later_checks.count; index++)
        valid =
            gate_ranges_get(&ranges, circuit, circuit->terms.items[staged->later_checks.items[index]].value)
                .low > 0;
    free(ranges.items);
    return valid;
}

static size_t count_trials(const Staged *staged) {
    if (is_always_valid(staged))
        return 0;
    size_t affordable = TRIAL_GATES / (staged->report_gates.count + staged->network->variables.count + 1);
    return affordable < FEWEST_TRIALS ? FEWEST_TRIALS : affordable > MOST_TRIALS ? MOST_TRIALS : affordable;
}

/* A later choice that can make a parameter invalid cuts a piece out of the closed form. */
static bool try_draws(const Sampler *sampler, State *state, const double *tables, Error *error) {
    Chain counts = {};
    Judge judge;
    judge_open(&judge, sampler->problem, &counts);
    judge.counts = true;
    bool sound = true, valid = true;
    size_t trials = count_trials(state->staged);
    for (RandomKey key = {}; sound && valid && key.draw < trials; key.draw++)
        sound = state_complete(state, tables, key, &judge, &valid, error);
    judge_close(&judge);
    if (!sound || valid)
        return sound;
    error_unstageable(error, "a choice can make this parameter invalid");
    return error_locate(error, counts.rejection.span);
}

static bool find_closed_forms(Sampler *sampler, Error *error) {
    const Staged *staged = sampler->staged;
    Findings *findings = &sampler->findings;
    Evaluator *evaluator = evaluator_new(staged->plan);
    double *tables = NEW(double, staged->elimination.output_count);
    State state;
    state_open(&state, staged);
    double log_evidence = evaluator_gradient(evaluator, tables, tables) + conjugate_evidence(&state);
    evaluator_outputs(evaluator, tables, tables);
    bool found = isfinite(log_evidence) ? try_draws(sampler, &state, tables, error)
                                        : error_unstageable(error, "no run has weight");
    if (found) {
        findings->has_evidence = true;
        findings->log_evidence = log_evidence;
        tabulate_marginals(findings, staged, tables);
        for (size_t index = 0; index < staged->network->variables.count; index++)
            if (staged->posteriors[index].type)
                name_posterior(findings, &staged->network->variables.items[index],
                               staged->posteriors[index].distribution);
    }
    state_close(&state);
    free(tables);
    evaluator_free(evaluator);
    return found;
}

bool exact_on_network(Sampler *sampler, size_t entry_limit, Error *error) {
    Network *network = sampler->recording->network;
    network_assign(network, TREAT_BY_NUTS, TREAT_BY_SUMMING, sampler_passes(sampler) & PASS_DRAW_FORWARD);
    if (!network_refuse_steps(network, error))
        return false;
    const Value *posteriors = conjugacy_find(network, &sampler->findings.arena, error);
    if (!posteriors || !sampler_stage(sampler, entry_limit, error))
        return false;
    sampler->staged->posteriors = posteriors;
    return find_closed_forms(sampler, error);
}
