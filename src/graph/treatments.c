/* Which part of a network a sampler has to deal with. */
#include "graph/network.h"

#include <string.h>

static bool is_read(const Variable *variable, const bool *marks) {
    for (uint32_t gate = variable->first_input; gate < variable->end_gate; gate++)
        if (marks[gate])
            return true;
    return false;
}

/* One pass from the end: whatever reads a choice comes after it. */
static void find_forward(Network *network) {
    const Circuit *circuit = &network->circuit;
    bool *marks = NEW(bool, circuit->gates.count);
    for (size_t index = 0; index < circuit->terms.count; index++)
        marks[circuit->terms.items[index].value.symbol] |=
            circuit->terms.items[index].kind == TERM_LIKELIHOOD;
    size_t left = network->variables.count;
    for (size_t id = circuit->gates.count; id > 0; id--) {
        for (; left && network->variables.items[left - 1].end_gate >= id; left--) {
            Variable *variable = &network->variables.items[left - 1];
            bool sums_to_one = !variable->event.improper &&
                               !(circuit->algebra.omits_jacobians && variable_has_coordinates(variable));
            if (sums_to_one && !is_read(variable, marks)) {
                variable->treatment = TREAT_FORWARD;
                continue;
            }
            marks[circuit->terms.items[variable->term].value.symbol] = marks[variable->guard.symbol] = true;
            value_mark_gates(variable->distribution, marks);
        }
        circuit_mark_operands(circuit, id - 1, marks);
    }
    free(marks);
}

void network_assign(Network *network, Treatment continuous, Treatment discrete, bool draws_forward) {
    for (size_t index = 0; index < network->variables.count; index++) {
        Variable *variable = &network->variables.items[index];
        variable->treatment = variable_has_coordinates(variable) ? continuous
                              : variable->outcome_count          ? discrete
                                                                 : TREAT_BY_STEPS;
        variable->is_conjugate = false;
    }
    if (draws_forward)
        find_forward(network);
    network_settle(network);
}

void network_mark_dependents(const Network *network, unsigned treatments, bool *marks) {
    const Circuit *circuit = &network->circuit;
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        if (treatments >> variable->treatment & 1)
            memset(marks + variable->first_input, true, variable->end_gate - variable->first_input);
    }
    for (size_t id = 1; id < circuit->gates.count; id++) {
        const Gate *gate = &circuit->gates.items[id];
        for (uint32_t index = 0; !marks[id] && index < gate->count; index++)
            marks[id] = marks[gate_operands(circuit, gate)[index].symbol];
    }
}

void network_settle(Network *network) {
    const Circuit *circuit = &network->circuit;
    bool *later = NEW(bool, circuit->gates.count);
    network_mark_dependents(network, 1 << TREAT_FORWARD | 1 << TREAT_BY_CONJUGACY, later);
    free(network->live_terms);
    free(network->live_gates);
    network->live_terms = NEW(bool, circuit->terms.count);
    network->live_gates = NEW(bool, circuit->gates.count);
    for (size_t index = 0; index < circuit->terms.count; index++)
        network->live_terms[index] = !later[circuit->terms.items[index].value.symbol];
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        network->live_terms[variable->term] = variable->treatment < TREAT_BY_CONJUGACY;
        if (variable->treatment == TREAT_BY_STEPS) {
            value_mark_gates(variable->distribution, network->live_gates);
            value_mark_gates(variable->value, network->live_gates);
            network->live_gates[variable->guard.symbol] = true;
        }
    }
    for (size_t index = 0; index < circuit->terms.count; index++)
        network->live_gates[circuit->terms.items[index].value.symbol] |= network->live_terms[index];
    circuit_mark_needs(circuit, network->live_gates);
    free(later);
}

size_t network_count(const Network *network, Treatment treatment) {
    size_t count = 0;
    for (size_t index = 0; index < network->variables.count; index++)
        count += network->variables.items[index].treatment == treatment;
    return count;
}

const Variable *network_find(const Network *network, Treatment treatment) {
    for (size_t index = 0; index < network->variables.count; index++)
        if (network->variables.items[index].treatment == treatment)
            return &network->variables.items[index];
    return NULL;
}
