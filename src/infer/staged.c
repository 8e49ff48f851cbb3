#include "infer/staged.h"

typedef VECTOR(Real) Outputs;

static Outputs recorded_symbols(const Recording *recording) {
    Outputs outputs = {};
    for (size_t index = 0; index < recording->recorded.values.count; index++)
        if (recording->recorded.values.items[index].type == VALUE_SYMBOL)
            VECTOR_PUSH(outputs, value_to_real(recording->recorded.values.items[index]));
    return outputs;
}

static void list_marked(Indices *list, const bool *marks, size_t count) {
    for (uint32_t index = 1; index < count; index++)
        if (marks[index])
            VECTOR_PUSH(*list, index);
}

/* A later choice with coordinates is given its value outright, so its own gates never run. */
static void plan_reports(Staged *staged, const Outputs *outputs) {
    const Network *network = staged->network;
    const Circuit *circuit = &network->circuit;
    bool *needed = NEW(bool, circuit->gates.count);
    bool *skipped = NEW(bool, circuit->gates.count);
    for (size_t index = 0; index < outputs->count; index++)
        needed[outputs->items[index].symbol] = true;
    for (size_t index = 0; index < staged->later.count; index++) {
        const Variable *variable = &network->variables.items[staged->later.items[index]];
        value_mark_gates(variable->distribution, needed);
        needed[variable->guard.symbol] = true;
        for (uint32_t gate = variable->first_input;
             variable_has_coordinates(variable) && gate < variable->end_gate; gate++)
            skipped[gate] = true;
    }
    for (uint32_t index = 0; index < circuit->terms.count; index++) {
        const Term *term = &circuit->terms.items[index];
        if (term_is_check(term) && !network->live_terms[index] && !skipped[term->value.symbol]) {
            needed[term->value.symbol] = true;
            VECTOR_PUSH(staged->later_checks, index);
        }
    }
    for (size_t gate = circuit->gates.count - 1; gate > 0; gate--) {
        needed[gate] &= !skipped[gate];
        circuit_mark_operands(circuit, gate, needed);
    }
    list_marked(&staged->report_gates, needed, circuit->gates.count);
    free(skipped);
    free(needed);
}

static void plan_steps(Staged *staged, bool has_conjugates) {
    const Network *network = staged->network;
    size_t count = network->circuit.gates.count;
    list_marked(&staged->live_gates, network->live_gates, count);
    if (has_conjugates)
        conditionals_plan(&staged->conditionals, network);
    bool *moved = NEW(bool, count);
    network_mark_dependents(network, 1 << TREAT_BY_NUTS, moved);
    for (size_t gate = 0; gate < count; gate++)
        moved[gate] &=
            network->live_gates[gate] && !(has_conjugates && staged->conditionals.roles[gate].moves);
    list_marked(&staged->moved_gates, moved, count);
    free(moved);
}

static bool plan_network(Staged *staged, const Outputs *outputs, size_t entry_limit, Graph **graph,
                         Error *error) {
    const Network *network = staged->recording->network;
    bool has_conjugates = false;
    for (uint32_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        if (variable->treatment == TREAT_BY_NUTS)
            staged->dimension += variable->input_count;
        else if (variable->is_conjugate)
            has_conjugates = true;
        else if (variable->treatment == TREAT_BY_STEPS)
            VECTOR_PUSH(staged->stepped, index);
        else if (variable->treatment != TREAT_BY_SUMMING)
            VECTOR_PUSH(staged->later, index);
    }
    bool is_plain = staged->dimension && network_count(network, TREAT_BY_NUTS) == network->variables.count;
    if (staged->dimension || !staged->stepped.count) {
        *graph = eliminate(network, outputs->items, is_plain ? outputs->count : 0, entry_limit,
                           &staged->elimination, error);
        if (!*graph)
            return false;
    }
    if (is_plain)
        return true;
    staged->network = network;
    plan_reports(staged, outputs);
    if (staged->stepped.count)
        plan_steps(staged, has_conjugates);
    return blankets_find(&staged->blankets, network, &staged->stepped, error);
}

Staged *staged_new(Recording *recording, unsigned passes, size_t entry_limit, Error *error) {
    Staged *staged = NEW(Staged, 1);
    staged->recording = recording;
    Outputs outputs = recorded_symbols(recording);
    Graph *graph = recording->network
                       ? NULL
                       : recording_take_graph(recording, outputs.items, outputs.count, 0, NULL, error);
    bool planned = graph || plan_network(staged, &outputs, entry_limit, &graph, error);
    free(outputs.items);
    if (!planned) {
        graph_free(graph);
        staged_free(staged);
        return NULL;
    }
    staged->plan = graph ? plan_compile(graph, passes, instruction_set_best()) : NULL;
    if (!recording->network) {
        staged->dimension = plan_facts(staged->plan).input_count;
        staged->guesser = NEW(Guesser, 1);
        pthread_mutex_init(&staged->guesser->lock, NULL);
        judge_open(&staged->guesser->judge, recording->problem, NULL);
    }
    return staged;
}

void staged_free(Staged *staged) {
    if (!staged)
        return;
    if (staged->guesser) {
        judge_close(&staged->guesser->judge);
        pthread_mutex_destroy(&staged->guesser->lock);
    }
    free(staged->guesser);
    plan_free(staged->plan);
    elimination_free(&staged->elimination);
    blankets_free(&staged->blankets);
    conditionals_free(&staged->conditionals);
    free(staged->stepped.items);
    free(staged->later.items);
    free(staged->live_gates.items);
    free(staged->moved_gates.items);
    free(staged->report_gates.items);
    free(staged->later_checks.items);
    free(staged);
}

void staged_fill(const Staged *staged, const double *outputs, Value *values) {
    const Recording *recording = staged->recording;
    for (size_t index = 0; index < recording->recorded.values.count; index++) {
        Value value = recording->recorded.values.items[index];
        values[index] = value.type == VALUE_SYMBOL
                            ? world_symbol_value(&recording->session.world, value, *outputs++)
                            : value;
    }
}

static Real *room_for_ties(const Centring *centring) {
    return centring && centring->pulls ? NEW(Real, centring->coordinate_count) : NULL;
}

bool trace_to_position(const Trace *trace, const Centring *centring, double *position) {
    Real *placed = room_for_ties(centring);
    bool inside = true;
    for (size_t index = 0, first = 0; inside && index < trace->choices.count; index++) {
        const TraceChoice *choice = &trace->choices.items[index];
        inside = centring_unconstrain(centring, first, choice->distribution.distribution, choice->value,
                                      position + first, placed);
        first += distribution_event(choice->distribution.distribution).free_count;
    }
    free(placed);
    return inside;
}

static bool placer_choose(Chooser *self, const Site *site, TraceChoice *choice, Error *error) {
    (void)error;
    Placer *placer = CONTAINER_OF(self, Placer, chooser);
    size_t count = distribution_event(site->distribution).free_count;
    Real *coordinates = reals_from_numbers(placer->position + placer->first, count);
    Constrained placed = centring_constrain(placer->centring, placer->first, NULL, site->distribution,
                                            coordinates, placer->placed);
    free(coordinates);
    placer->first += count;
    choice->value = placed.value;
    choice->log_prob = placed.log_density.number;
    return true;
}

Placer placer_at(const Centring *centring, const double *position) {
    return (Placer){.chooser = {.choose = placer_choose},
                    .centring = centring,
                    .position = position,
                    .placed = room_for_ties(centring)};
}

void placer_free(Placer *placer) {
    free(placer->placed);
}
