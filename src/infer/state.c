#include "infer/state.h"

static const Network *network_of(const State *state) {
    return state->staged->network;
}

static bool is_later(const Variable *variable) {
    return variable->treatment >= TREAT_BY_CONJUGACY;
}

static bool is_at(const Variable *variable, const Address *address, const Node *node) {
    return variable->node == node && variable->address->hash == address->hash;
}

Value state_read(const State *state, Value value) {
    return value_read_signals(&state->signals, network_of(state)->world, value);
}

void state_update(State *state, const uint32_t *gates, size_t count) {
    for (size_t index = 0; index < count; index++)
        signals_update(&state->signals, gates[index]);
}

static bool state_choose(Chooser *self, const Site *site, TraceChoice *choice, Error *error) {
    State *state = CONTAINER_OF(self, State, chooser);
    const Network *network = network_of(state);
    while (state->next_variable < network->variables.count) {
        const Variable *variable = &network->variables.items[state->next_variable++];
        if (is_at(variable, site->address, site->node)) {
            choice->value = state_read(state, variable->value);
            return true;
        }
    }
    return error_set(error, NO_SPAN, "`%s` is not among the staged choices",
                     address_brief(site->address).text);
}

void state_open(State *state, const Staged *staged) {
    *state = (State){.staged = staged,
                     .signals = signals_open(&staged->network->circuit, NULL),
                     .chooser = {.choose = state_choose}};
    for (size_t index = 0; index < staged->network->variables.count; index++) {
        const Variable *variable = &staged->network->variables.items[index];
        if (variable->outcome_count)
            state->signals.values[variable->first_input] = real_number((double)variable->outcomes.first);
    }
}

void state_close(State *state) {
    signals_close(&state->signals);
}

size_t state_write_inputs(State *state, Treatment treatment, const double *numbers) {
    size_t count = 0;
    for (size_t index = 0; index < network_of(state)->variables.count; index++) {
        const Variable *variable = &network_of(state)->variables.items[index];
        for (uint32_t input = 0; variable->treatment == treatment && input < variable->input_count; input++)
            state->signals.values[variable->first_input + input].number = numbers[count++];
    }
    return count;
}

size_t state_read_inputs(const State *state, Treatment treatment, double *numbers) {
    size_t count = 0;
    for (size_t index = 0; index < network_of(state)->variables.count; index++) {
        const Variable *variable = &network_of(state)->variables.items[index];
        for (uint32_t input = 0; variable->treatment == treatment && input < variable->input_count; input++)
            numbers[count++] = state->signals.values[variable->first_input + input].number;
    }
    return count;
}

static void write_scalars(Real *values, Value symbols, Value value) {
    if (symbols.type == VALUE_SYMBOL)
        values[symbols.symbol].number = value_to_double(value);
    for (size_t position = 0; symbols.type == VALUE_ARRAY && position < array_length(symbols); position++)
        write_scalars(values, array_item(symbols, position), array_item(value, position));
}

static const Pull *tied_pull(const State *state, const Variable *variable) {
    const Centring *centring = network_of(state)->centring;
    const Pull *pull = centring && centring->pulls && variable->input_count
                           ? &centring->pulls[variable->first_coordinate]
                           : NULL;
    return pull && pull->tie_count ? pull : NULL;
}

/* The present values that a variable's pull is tied to, by coordinate; NULL for none. */
static Real *read_tied(const State *state, const Variable *variable) {
    const Centring *centring = network_of(state)->centring;
    const Pull *pull = tied_pull(state, variable);
    if (!pull)
        return NULL;
    Real *placed = NEW(Real, variable->first_coordinate + 1);
    for (const Tie *tie = pull->ties; tie < pull->ties + pull->tie_count; tie++)
        placed[tie->coordinate] = signals_read(&state->signals, centring->placed.items[tie->coordinate]);
    return placed;
}

bool state_set_value(State *state, const Variable *variable, Value distribution, Value value) {
    Real *inputs = state->signals.values + variable->first_input;
    int64_t number = 0;
    if (variable_has_coordinates(variable)) {
        double *coordinates = NEW(double, variable->input_count);
        Real *placed = read_tied(state, variable);
        bool inside = centring_unconstrain(network_of(state)->centring, variable->first_coordinate,
                                           distribution.distribution, value, coordinates, placed);
        free(placed);
        for (uint32_t input = 0; inside && input < variable->input_count; input++)
            inputs[input].number = coordinates[input];
        free(coordinates);
        return inside;
    }
    if (variable->event.discrete && !variable->event.rank &&
        distribution_outcome_number(distribution.distribution, value, &number))
        inputs->number = (double)number;
    else
        write_scalars(state->signals.values, variable->value, value);
    return true;
}

bool state_take_trace(State *state, const Trace *trace) {
    const Network *network = network_of(state);
    size_t taken = 0;
    uint32_t gate = 1;
    for (size_t index = 0; index < network->variables.count && taken < trace->choices.count; index++) {
        const Variable *variable = &network->variables.items[index];
        const TraceChoice *choice = &trace->choices.items[taken];
        if (!is_at(variable, choice->address, choice->node))
            continue;
        taken++;
        for (; tied_pull(state, variable) && gate < variable->first_input; gate++)
            signals_update(&state->signals, gate);
        if (!state_set_value(state, variable, choice->distribution, choice->value) && !is_later(variable))
            return false;
    }
    return true;
}

/* On a copy, since this computes every gate. A later choice keeps the value of its last draw. */
bool state_judge(State *state, Judge *judge, uint32_t site, Error *error) {
    if (judge_has_heard(judge, site))
        return judge_point(judge, site, NULL, error);
    const Network *network = network_of(state);
    Real *kept = state->signals.values;
    state->signals.values = memory_copy(kept, network->circuit.gates.count, sizeof *kept);
    uint32_t gate = 1;
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        bool is_set = state->completed && is_later(variable) && variable_has_coordinates(variable);
        for (; gate < variable->end_gate; gate++)
            if (!is_set || gate < variable->first_input)
                signals_update(&state->signals, gate);
    }
    state->next_variable = 0;
    bool sound = judge_point(judge, site, &state->chooser, error);
    free(state->signals.values);
    state->signals.values = kept;
    return sound;
}

typedef struct Progress {
    size_t gate, check;
} Progress;

/* Computes the gates before `end_gate`, and gives the first of the checks before `end_term` that fails. */
static const Term *advance(State *state, Progress *progress, uint32_t end_gate, uint32_t end_term) {
    const Staged *staged = state->staged;
    for (;
         progress->gate < staged->report_gates.count && staged->report_gates.items[progress->gate] < end_gate;
         progress->gate++)
        signals_update(&state->signals, staged->report_gates.items[progress->gate]);
    for (; progress->check < staged->later_checks.count &&
           staged->later_checks.items[progress->check] < end_term;
         progress->check++) {
        const Term *check =
            &staged->network->circuit.terms.items[staged->later_checks.items[progress->check]];
        if (check->value.symbol >= end_gate)
            break;
        if (signals_read(&state->signals, check->value).number == 0)
            return check;
    }
    return NULL;
}

static bool draw_later(State *state, uint32_t index, RandomKey key, Error *error) {
    const Variable *variable = &network_of(state)->variables.items[index];
    if (signals_read(&state->signals, variable->guard).number == 0)
        return true;
    Value distribution = variable->treatment == TREAT_FORWARD ? state_read(state, variable->distribution)
                                                              : state->staged->posteriors[index];
    Random random = address_stream(key, variable->address);
    Value value = NO_VALUE;
    bool drawn = distribution_sample(distribution.distribution, &random, &value, error) ||
                 error_locate(error, variable->node->span);
    if (drawn && variable_has_coordinates(variable))
        write_scalars(state->signals.values, variable->value, value);
    else if (drawn)
        state_set_value(state, variable, distribution, value);
    value_release(value);
    value_release(distribution);
    return drawn;
}

bool state_complete(State *state, const double *tables, RandomKey key, Judge *judge, bool *valid,
                    Error *error) {
    const Staged *staged = state->staged;
    Random random = random_stream(key);
    *valid = elimination_draw(&staged->elimination, staged->network, tables, &random, state->signals.values);
    if (!*valid)
        return true;
    state->completed = true;
    Progress progress = {};
    const Term *failed = NULL;
    for (size_t index = 0; !failed && index < staged->later.count; index++) {
        const Variable *variable = &staged->network->variables.items[staged->later.items[index]];
        failed = advance(state, &progress, variable->first_input, variable->term);
        if (!failed && !draw_later(state, staged->later.items[index], key, error))
            return false;
    }
    if (!failed)
        failed = advance(state, &progress, UINT32_MAX, UINT32_MAX);
    *valid = !failed;
    return !failed || state_judge(state, judge, failed->site, error);
}

void state_fill(const State *state, Value *values) {
    const Recorder *recorded = &state->staged->recording->recorded;
    for (size_t index = 0; index < recorded->values.count; index++)
        values[index] = state_read(state, recorded->values.items[index]);
}
