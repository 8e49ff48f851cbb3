#include "graph/tabulate.h"

#include "graph/tally.h"

#include <math.h>
#include <string.h>

enum { SEPARATE_ENTRIES = 32 };

static bool fail_at(const Tabulation *tabulation, uint32_t site, const char *reason, Error *error) {
    error_unstageable(error, reason);
    return error_locate(error, tabulation->network->world->model->program->nodes.items[site]->span);
}

bool tabulation_fail_wide(const Tabulation *tabulation, uint32_t site, Error *error) {
    return fail_at(tabulation, site, "too many discrete outcomes meet here to be summed out", error);
}

Real *tabulation_new_table(Tabulation *tabulation, size_t size, uint32_t site, Error *error) {
    tabulation->entry_count += size;
    if (tabulation->entry_count <= tabulation->entry_limit)
        return ARENA_NEW(&tabulation->arena, Real, size);
    tabulation_fail_wide(tabulation, site, error);
    return NULL;
}

void tabulation_mark_entry(const Tabulation *tabulation, uint32_t site, size_t entry, size_t size) {
    size_t site_count = tabulation->network->world->model->program->nodes.count;
    graph_algebra(tabulation->graph)->site =
        (uint32_t)(site + (size <= SEPARATE_ENTRIES ? entry * site_count : 0));
}

static void add_inputs(Tabulation *tabulation, Treatment treatment) {
    for (size_t index = 0; index < tabulation->network->variables.count; index++) {
        const Variable *variable = &tabulation->network->variables.items[index];
        for (uint32_t input = 0; variable->treatment == treatment && input < variable->input_count; input++)
            tabulation->plain.values[variable->first_input + input] = graph_input(tabulation->graph);
    }
}

static bool add_outcomes(Tabulation *tabulation, uint32_t index, Error *error) {
    const Variable *variable = &tabulation->network->variables.items[index];
    Scope scope = EMPTY_SCOPE;
    if (!scope_join(&scope, tabulation->scopes, &index, 1))
        return tabulation_fail_wide(tabulation, variable->node->id, error);
    Real *entries = tabulation_new_table(tabulation, scope.size, variable->node->id, error);
    for (size_t entry = 0; entries && entry < scope.size; entry++)
        entries[entry] = real_number((double)(variable->outcomes.first + (int64_t)entry));
    tabulation->tables[variable->first_input] = (Factor){scopes_keep(tabulation->scopes, &scope), entries};
    return entries;
}

Factor tabulation_operand(const Tabulation *tabulation, const Real *operand) {
    if (tabulation->tables[operand->symbol].scope)
        return tabulation->tables[operand->symbol];
    return (Factor){0, operand->symbol ? &tabulation->plain.values[operand->symbol] : operand};
}

Real tabulation_read(const Tabulation *tabulation, Factor operand, uint32_t kept, const Scope *scope,
                     size_t entry) {
    if (!operand.scope || operand.scope == kept)
        return operand.entries[operand.scope ? entry : 0];
    Scope part = scopes_get(tabulation->scopes, operand.scope);
    return operand.entries[scope_project(tabulation->scopes, scope, entry, &part)];
}

static Real read_entry(const Tabulation *tabulation, Real operand, const Factor *own, const Scope *scope,
                       size_t entry) {
    return tabulation_read(tabulation, tabulation_operand(tabulation, &operand), own->scope, scope, entry);
}

/* A pick whose index is known reads one option, however many there are. */
static size_t read_operands(const Tabulation *tabulation, const Gate *gate, const Factor *own,
                            const Scope *scope, size_t entry, Real *operands) {
    const Real *written = gate_operands(&tabulation->network->circuit, gate);
    operands[0] = read_entry(tabulation, written[0], own, scope, entry);
    if (gate->kind == GATE_PICK && !operands[0].symbol) {
        double index = operands[0].number;
        operands[0] = index >= 0 && index < gate->count - 1
                          ? read_entry(tabulation, written[1 + (size_t)index], own, scope, entry)
                          : real_number(NAN);
        return 0;
    }
    for (uint32_t index = 1; index < gate->count; index++)
        operands[index] = read_entry(tabulation, written[index], own, scope, entry);
    return gate->count;
}

static bool tabulate_gate(Tabulation *tabulation, uint32_t id, const Scope *scope, Error *error) {
    const Circuit *circuit = &tabulation->network->circuit;
    const Gate *gate = &circuit->gates.items[id];
    size_t width = 1 + gate_element_count(circuit, gate);
    Real *entries = tabulation_new_table(tabulation, scope->size * width, gate->site, error);
    if (!entries)
        return false;
    uint32_t kept = scopes_keep(tabulation->scopes, scope);
    for (size_t part = 0; part < width; part++)
        tabulation->tables[id + part] = (Factor){kept, entries + part * scope->size};
    size_t room = gate->count + (size_t)OPERAND_LIMIT;
    VECTOR_RESERVE(tabulation->plain.operands, 2 * room + width);
    Real *operands = tabulation->plain.operands.items;
    Real *previous = operands + room;
    Real *results = previous + room;
    for (size_t entry = 0, previous_count = 0; entry < scope->size; entry++) {
        size_t count = read_operands(tabulation, gate, &tabulation->tables[id], scope, entry, operands);
        tabulation_mark_entry(tabulation, gate->site, gate->kind == GATE_MATRIX ? 0 : entry, scope->size);
        if (!count)
            results[0] = operands[0];
        else if (count != previous_count || memcmp(operands, previous, count * sizeof *operands) != 0)
            gate_apply(circuit, gate, graph_algebra(tabulation->graph), operands, results);
        memcpy(previous, operands, count * sizeof *operands);
        previous_count = count;
        for (size_t part = 0; part < width; part++)
            entries[part * scope->size + entry] = results[part];
    }
    return true;
}

static bool replay_gate(Tabulation *tabulation, uint32_t id, Error *error) {
    const Circuit *circuit = &tabulation->network->circuit;
    const Gate *gate = &circuit->gates.items[id];
    Scope scope;
    scope.count = 0;
    scope.size = 1;
    if (gate->kind == GATE_INPUT || gate->kind == GATE_ELEMENT)
        return true;
    bool fits = true;
    for (uint32_t index = 0; fits && index < gate->count; index++)
        fits = scope_join_kept(&scope, tabulation->scopes,
                               tabulation->tables[gate_operands(circuit, gate)[index].symbol].scope);
    if ((!fits || tally_is_due(tabulation, &scope)) && tally_can_add_up(tabulation, gate))
        return tally_add_up(tabulation, id, error);
    if (!fits)
        return tabulation_fail_wide(tabulation, gate->site, error);
    if (scope.count)
        return tabulate_gate(tabulation, id, &scope, error) &&
               tally_shrink(tabulation, &tabulation->tables[id], gate->site, error);
    signals_update(&tabulation->plain, id);
    return true;
}

/* An outcome that makes a parameter invalid loses its own weight, and the other outcomes keep theirs. */
static bool add_check_factor(Tabulation *tabulation, const Term *term, Factor truths, Error *error) {
    size_t size = scopes_get(tabulation->scopes, truths.scope).size;
    size_t holding = 0;
    while (holding < size && !truths.entries[holding].symbol && truths.entries[holding].number != 0)
        holding++;
    if (holding == size)
        return true;
    if (term->kind == TERM_FATAL)
        return fail_at(tabulation, term->site,
                       "this is an error for some discrete outcomes, which may never occur", error);
    Real *entries = tabulation_new_table(tabulation, size, term->site, error);
    for (size_t entry = 0; entries && entry < size; entry++) {
        tabulation_mark_entry(tabulation, term->site, entry, size);
        entries[entry] = real_select(graph_algebra(tabulation->graph), truths.entries[entry], real_number(0),
                                     real_number(-INFINITY));
    }
    VECTOR_PUSH(tabulation->factors, (Factor){truths.scope, entries});
    return entries;
}

static bool add_term(Tabulation *tabulation, const Term *term, Error *error) {
    Algebra *algebra = graph_algebra(tabulation->graph);
    Factor table = tabulation->tables[term->value.symbol];
    algebra->site = term->site;
    if (table.scope && term_is_check(term))
        return add_check_factor(tabulation, term, table, error);
    if (table.scope)
        VECTOR_PUSH(tabulation->factors, table);
    else if (term_is_check(term))
        algebra->require(algebra, signals_read(&tabulation->plain, term->value));
    else
        graph_add_term(tabulation->graph, signals_read(&tabulation->plain, term->value));
    return true;
}

uint32_t tabulation_add_variable(Tabulation *tabulation, size_t outcome_count, uint32_t site) {
    VECTOR_PUSH(tabulation->sites, site);
    return scopes_add_variable(tabulation->scopes, outcome_count);
}

Tabulation tabulation_open(const Network *network, size_t entry_limit, bool tallies, Scopes *scopes) {
    Graph *graph = graph_new();
    Tabulation tabulation = {.network = network,
                             .graph = graph,
                             .scopes = scopes,
                             .entry_limit = entry_limit,
                             .tallies = tallies,
                             .plain = signals_open(&network->circuit, graph_algebra(graph)),
                             .tables = NEW(Factor, network->circuit.gates.count)};
    for (size_t index = 0; index < network->variables.count; index++)
        tabulation_add_variable(&tabulation, network->variables.items[index].outcome_count,
                                network->variables.items[index].node->id);
    return tabulation;
}

bool tabulate(Tabulation *tabulation, const bool *wanted_gates, Error *error) {
    const Network *network = tabulation->network;
    const Circuit *circuit = &network->circuit;
    add_inputs(tabulation, TREAT_BY_NUTS);
    add_inputs(tabulation, TREAT_BY_STEPS);
    for (uint32_t index = 0; index < network->variables.count; index++)
        if (network->variables.items[index].treatment == TREAT_BY_SUMMING &&
            !add_outcomes(tabulation, index, error))
            return false;
    for (uint32_t id = 1; id < circuit->gates.count; id++)
        if (wanted_gates[id] && !replay_gate(tabulation, id, error))
            return false;
    for (size_t index = 0; index < circuit->terms.count; index++)
        if (network->live_terms[index] && !add_term(tabulation, &circuit->terms.items[index], error))
            return false;
    return true;
}

void tabulation_close(Tabulation *tabulation) {
    graph_free(tabulation->graph);
    arena_free(&tabulation->arena);
    signals_close(&tabulation->plain);
    free(tabulation->tables);
    free(tabulation->sites.items);
    free(tabulation->factors.items);
}
