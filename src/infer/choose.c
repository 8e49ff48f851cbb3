/* Whether each exact or asymptotically exact method fits a problem, and the choice among them. A method that
   does not fit gives an ERROR_UNSTAGEABLE, which says why. */
#include "infer/conjugacy.h"
#include "infer/method.h"
#include "infer/staged.h"

enum {
    /* Up to this many coordinates, a density with a wall in it is better served by MH than by diverging NUTS.
     */
    FEW_COORDINATES = 8,
    /* Up to this many choices, whole runs are cheap, and the walker's moves can change several choices at
       once. */
    FEW_CHOICES = 32,
    FEW_RUNS = 4096,
    /* How much work is spent on listing runs, and how large the tables for summing out may be. `auto` has
       other methods to turn to, so it gives up sooner. */
    AUTO_WORK = 1000000,
    MOST_WORK = 50000000,
    AUTO_ENTRIES = 2000000,
    AUTO_ENTRIES_FOR_A_GATE = 64,
    MOST_ENTRIES = 50000000,
    /* Outcomes with moving ends make large tables in small models, so these are held to about the cost of the
       steps that would replace them. A step on the walker costs far more than one on a blanket. */
    AUTO_ENTRIES_WITH_MOVING_ENDS = 50000,
    AUTO_ENTRIES_FOR_A_WALKED_GATE = 2048,
};

static bool does_not_fit(const Error *error) {
    return error->kind == ERROR_UNSTAGEABLE;
}

/* It walks the model at most once; a refusal is remembered. */
static bool record(Sampler *sampler, bool any_size, Error *error) {
    if (!sampler->recording && !does_not_fit(&sampler->refusal))
        sampler->recording =
            recording_new(sampler->problem, any_size ? RECORD_NETWORK : RECORD_EITHER, &sampler->refusal);
    if (!sampler->recording)
        *error = sampler->refusal;
    return sampler->recording;
}

static Network *network_of(const Sampler *sampler) {
    return sampler->recording ? sampler->recording->network : NULL;
}

static size_t entry_limit(const Sampler *sampler, bool automatic) {
    const Network *network = network_of(sampler);
    if (!automatic || !network)
        return MOST_ENTRIES;
    size_t gates = network->circuit.gates.count;
    size_t usual = AUTO_ENTRIES + AUTO_ENTRIES_FOR_A_GATE * gates;
    size_t stepping = AUTO_ENTRIES_WITH_MOVING_ENDS + gates * (network->variables.count > FEW_CHOICES
                                                                   ? AUTO_ENTRIES_FOR_A_GATE
                                                                   : AUTO_ENTRIES_FOR_A_WALKED_GATE);
    return network->has_moving_ends && stepping < usual ? stepping : usual;
}

bool sampler_stage(Sampler *sampler, size_t limit, Error *error) {
    staged_free(sampler->staged);
    sampler->staged = staged_new(sampler->recording, sampler_passes(sampler), limit, error);
    return sampler->staged;
}

/* Staging sees each arm of a branch apart, so after a split the walker checks a whole run too. Where choices
   are summed out, a whole run with weight may be hard to find, and is not needed. */
static bool accept_staged(Sampler *sampler, Warnings *warnings, Error *error) {
    if (sampler->recording->has_split && !sampler->staged->elimination.buckets.count)
        return problem_check_start(sampler->problem, sampler->settings.seed, warnings, error);
    warnings_append(warnings, &sampler->recording->session.world.warnings);
    return true;
}

bool network_refuse_steps(const Network *network, Error *error) {
    const Variable *stepped = network_find(network, TREAT_BY_STEPS);
    if (!stepped)
        return true;
    error_set(error, stepped->node->span, "`%s` %s", address_brief(stepped->address).text,
              stepped->event.discrete ? "is discrete, with no fixed list of outcomes to sum over"
                                      : "has single values with mass of their own");
    return error_mark(error, ERROR_UNSTAGEABLE);
}

/* 0 if some choice is continuous. */
static double count_runs(const Network *network) {
    double runs = 1;
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        if (!variable->event.discrete)
            return 0;
        runs *= variable->outcome_count ? (double)variable->outcome_count : FEW_RUNS + 1;
    }
    return runs;
}

/* Listing the runs makes results exact too, and not only choices, so it comes first where it is cheap. */
static bool fit_exact(Sampler *sampler, bool automatic, Warnings *warnings, Error *error) {
    size_t work = automatic ? AUTO_WORK : MOST_WORK;
    if (!record(sampler, !automatic, error))
        return does_not_fit(error) && exact_by_enumeration(sampler, work, warnings, error);
    if (!network_of(sampler))
        return error_unstageable(error, "the model is large and continuous");
    double runs = count_runs(network_of(sampler));
    if (runs && runs <= FEW_RUNS &&
        (exact_by_enumeration(sampler, work, warnings, error) || !does_not_fit(error)))
        return sampler->enumeration;
    if (exact_on_network(sampler, entry_limit(sampler, automatic), error))
        return accept_staged(sampler, warnings, error);
    return does_not_fit(error) && runs > FEW_RUNS && exact_by_enumeration(sampler, work, warnings, error);
}

static bool fit_nuts(Sampler *sampler, bool automatic, Error *error) {
    if (!record(sampler, false, error))
        return false;
    Network *network = network_of(sampler);
    if (network) {
        network_assign(network, TREAT_BY_NUTS, TREAT_BY_SUMMING, sampler_passes(sampler) & PASS_DRAW_FORWARD);
        if (!network_count(network, TREAT_BY_NUTS) &&
            !automatic) /* it was asked for, so it gets something to move */
            network_assign(network, TREAT_BY_NUTS, TREAT_BY_SUMMING, false);
        if (!network_refuse_steps(network, error))
            return false;
    }
    return sampler_stage(sampler, entry_limit(sampler, automatic), error) &&
           (sampler->staged->dimension ||
            error_unstageable(error, automatic ? "no choice needs a gradient"
                                               : "the model has no continuous choice"));
}

/* Gives the posteriors, if they all have closed forms. Where nothing else is stepped, a sweep would add a
   pass over the circuit to each transition, which costs more than NUTS spends on the choices that it takes.
 */
static const Value *take_conjugates(Sampler *sampler) {
    Network *network = network_of(sampler);
    Error unread;
    if (!network_count(network, TREAT_BY_STEPS))
        return conjugacy_find(network, &sampler->findings.arena, &unread);
    conditionals_choose(network);
    return NULL;
}

static bool fit_steps(Sampler *sampler, Treatment continuous, Error *error) {
    if (!record(sampler, continuous == TREAT_BY_STEPS, error))
        return false;
    Network *network = network_of(sampler);
    if (network)
        network_assign(network, continuous, TREAT_BY_STEPS, sampler_passes(sampler) & PASS_DRAW_FORWARD);
    const Value *posteriors =
        network && network_count(network, TREAT_BY_NUTS) ? take_conjugates(sampler) : NULL;
    if (!sampler_stage(sampler, MOST_ENTRIES, error))
        return false;
    sampler->staged->posteriors = posteriors;
    return true;
}

/* Where every choice is drawn forward, no chain looks for a start, so none would notice an impossible model.
 */
static bool accept_steps(Sampler *sampler, Warnings *warnings, Error *error) {
    if (!sampler->staged->dimension && !sampler->staged->stepped.count)
        return problem_check_start(sampler->problem, sampler->settings.seed, warnings, error);
    return accept_staged(sampler, warnings, error);
}

/* A discrete choice that moves another's distribution may need both to change in one move. */
static bool suits_the_walker(const Network *network) {
    if (!network || network->variables.count > FEW_CHOICES)
        return false;
    const Variable *variables = network->variables.items;
    bool *read = NEW(bool, network->circuit.gates.count);
    for (size_t index = 0; index < network->variables.count; index++)
        if (variables[index].treatment != TREAT_FORWARD)
            value_mark_gates(variables[index].distribution, read);
    circuit_mark_needs(&network->circuit, read);
    bool suits = false;
    for (size_t index = 0; index < network->variables.count; index++)
        for (uint32_t input = 0; variables[index].event.discrete && input < variables[index].input_count;
             input++)
            suits |= read[variables[index].first_input + input];
    free(read);
    return suits;
}

static bool explain_refusal(const char *needs, const char *advice, Error *error) {
    if (!does_not_fit(error))
        return false;
    error_set(error, error->span, "%s, but %s", needs, error->message);
    return error_hint(error, "use %s, or leave the choice to `auto`", advice);
}

static const char *advice_after_nuts(const Sampler *sampler) {
    return sampler->recording ? "`--method gibbs` or `--method mh`" : "`--method mh`, which fits any program";
}

/* An impossible model fails here as it does under every other method. */
bool prepare_exact(Sampler *sampler, Warnings *warnings, Error *error) {
    Error refusal;
    if (fit_exact(sampler, false, warnings, &refusal))
        return true;
    if (does_not_fit(&refusal) &&
        !problem_check_start(sampler->problem, sampler->settings.seed, warnings, error))
        return false;
    *error = refusal;
    Network *network = network_of(sampler);
    bool suits_nuts =
        network && network_count(network, TREAT_BY_NUTS) && !network_count(network, TREAT_BY_STEPS);
    return explain_refusal("`exact` needs a finite or conjugate model",
                           suits_nuts ? "`--method nuts`" : advice_after_nuts(sampler), error);
}

bool prepare_gradients(Sampler *sampler, Warnings *warnings, Error *error) {
    if (fit_nuts(sampler, false, error))
        return accept_staged(sampler, warnings, error);
    char needs[64];
    snprintf(needs, sizeof needs, "`%s` needs a fixed set of continuous choices",
             method_name(sampler->settings.method));
    return explain_refusal(needs, advice_after_nuts(sampler), error);
}

bool prepare_nuts(Sampler *sampler, Warnings *warnings, Error *error) {
    return prepare_gradients(sampler, warnings, error) && sampler_recentre(sampler, error);
}

bool prepare_gibbs(Sampler *sampler, Warnings *warnings, Error *error) {
    if (fit_steps(sampler, TREAT_BY_NUTS, error))
        return accept_steps(sampler, warnings, error) && sampler_recentre(sampler, error);
    return explain_refusal("`gibbs` needs a fixed set of choices", "`--method mh`, which fits any program",
                           error);
}

bool prepare_metropolis(Sampler *sampler, Warnings *warnings, Error *error) {
    if (sampler->recording && !network_of(sampler)) {
        recording_free(sampler->recording);
        sampler->recording = NULL;
    }
    bool staged = fit_steps(sampler, TREAT_BY_STEPS, error);
    if (staged && !suits_the_walker(network_of(sampler)))
        return accept_steps(sampler, warnings, error);
    staged_free(sampler->staged);
    sampler->staged = NULL;
    return (staged || does_not_fit(error)) &&
           problem_check_start(sampler->problem, sampler->settings.seed, warnings, error);
}

static void settle(Sampler *sampler, Method method, const char *reason, Span span) {
    sampler->settings.method = method;
    if (span.source)
        snprintf(sampler->reason, sizeof sampler->reason, "%s (line %u)", reason, span_position(span).line);
    else
        snprintf(sampler->reason, sizeof sampler->reason, "%s", reason);
}

static const char *exact_reason(const Sampler *sampler) {
    if (sampler->enumeration)
        return "the model is finite, so every run is listed";
    if (network_count(network_of(sampler), TREAT_BY_CONJUGACY))
        return "the priors are conjugate, so the posterior has a closed form";
    return sampler->staged->elimination.buckets.count
               ? "the choices are finite, and can be summed out in turn"
               : "nothing observed depends on a choice, so each is drawn forward";
}

bool prepare_automatic(Sampler *sampler, Warnings *warnings, Error *error) {
    if (fit_exact(sampler, true, warnings, error)) {
        settle(sampler, METHOD_EXACT, exact_reason(sampler), NO_SPAN);
        return true;
    }
    if (!does_not_fit(error))
        return false;
    if (fit_nuts(sampler, true, error)) {
        bool sums = sampler->staged->elimination.buckets.count;
        const Node *wall = sampler->recording->wall;
        if (!wall || sums || sampler->staged->dimension > FEW_COORDINATES) {
            settle(sampler, METHOD_NUTS,
                   sums ? "the discrete choices are summed out, and the rest are continuous"
                        : "the choices are continuous, and the model has one fixed structure",
                   NO_SPAN);
            return accept_staged(sampler, warnings, error) && sampler_recentre(sampler, error);
        }
        settle(sampler, METHOD_MH,
               "a condition or a moving bound puts a wall in the density, which gradients cannot see",
               wall->span);
        return prepare_metropolis(sampler, warnings, error);
    }
    if (!does_not_fit(error))
        return false;
    settle(sampler, METHOD_GIBBS, error->message, error->span);
    if (network_of(sampler) && !suits_the_walker(network_of(sampler)) &&
        fit_steps(sampler, TREAT_BY_NUTS, error))
        return accept_steps(sampler, warnings, error) && sampler_recentre(sampler, error);
    sampler->settings.method = METHOD_MH;
    return prepare_metropolis(sampler, warnings, error);
}
