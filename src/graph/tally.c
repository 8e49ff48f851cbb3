#include "graph/tally.h"

#include "graph/table.h"

#include <math.h>
#include <string.h>

/* Smaller tables are left alone, unless they carry on from a tally. */
enum { FEWEST_VARIABLES = 3, FEWEST_ENTRIES = 1024, LEAST_SHRINKING = 3 };

bool tally_is_due(const Tabulation *tabulation, const Scope *scope) {
    if (scope->count > 1 && scope->variables[scope->count - 1] >= tabulation->network->variables.count)
        return true;
    return scope->count >= FEWEST_VARIABLES && scope->size >= FEWEST_ENTRIES;
}

/* Numbers the entries' distinct values, and counts them. 0 if there are too many, or one is a symbol. */
static size_t number_values(const Real *entries, size_t size, uint32_t *numbers) {
    WordTable seen = {};
    size_t entry = 0;
    for (; entry < size && !entries[entry].symbol && seen.count * LEAST_SHRINKING <= size; entry++) {
        uint64_t bits = 0;
        memcpy(&bits, &entries[entry].number, sizeof bits);
        numbers[entry] = word_table_number(&seen, bits);
    }
    size_t count = entry == size && seen.count * LEAST_SHRINKING <= size ? seen.count : 0;
    word_table_free(&seen);
    return count;
}

/* The tally is the newest variable, so it changes fastest in the factor that ties it. */
static bool add_tally(Tabulation *tabulation, Factor *table, const uint32_t *numbers, size_t count,
                      uint32_t site, Error *error) {
    Scope scope = scopes_get(tabulation->scopes, table->scope);
    Scope own = EMPTY_SCOPE;
    uint32_t tally = tabulation_add_variable(tabulation, count, site);
    if (!scope_join(&scope, tabulation->scopes, &tally, 1) ||
        !scope_join(&own, tabulation->scopes, &tally, 1))
        return tabulation_fail_wide(tabulation, site, error);
    Real *ties = tabulation_new_table(tabulation, scope.size + count, site, error);
    if (!ties)
        return false;
    Real *values = ties + scope.size;
    for (size_t entry = 0; entry < scope.size; entry++)
        ties[entry] = real_number(numbers[entry / count] == entry % count ? 0 : -INFINITY);
    for (size_t entry = 0; entry < scope.size / count; entry++)
        values[numbers[entry]] = table->entries[entry];
    VECTOR_PUSH(tabulation->factors, (Factor){scopes_keep(tabulation->scopes, &scope), ties});
    *table = (Factor){scopes_keep(tabulation->scopes, &own), values};
    return true;
}

bool tally_shrink(Tabulation *tabulation, Factor *table, uint32_t site, Error *error) {
    Scope scope = scopes_get(tabulation->scopes, table->scope);
    if (!tabulation->tallies || !tally_is_due(tabulation, &scope))
        return true;
    uint32_t *numbers = NEW(uint32_t, scope.size);
    size_t count = number_values(table->entries, scope.size, numbers);
    bool made = !count || add_tally(tabulation, table, numbers, count, site, error);
    free(numbers);
    return made;
}

bool tally_can_add_up(const Tabulation *tabulation, const Gate *gate) {
    bool can = tabulation->tallies && (gate->kind == GATE_SUM || gate->kind == GATE_DOT);
    for (uint32_t index = 0; can && index < gate->count; index++) {
        Factor operand =
            tabulation_operand(tabulation, gate_operands(&tabulation->network->circuit, gate) + index);
        can = !real_any_symbol(operand.entries, scopes_get(tabulation->scopes, operand.scope).size);
    }
    return can;
}

static bool add_product(Tabulation *tabulation, Factor *total, Factor left, Factor right, uint32_t site,
                        Error *error) {
    Scope scope = scopes_get(tabulation->scopes, total->scope);
    if (!scope_join_kept(&scope, tabulation->scopes, left.scope) ||
        !scope_join_kept(&scope, tabulation->scopes, right.scope))
        return tabulation_fail_wide(tabulation, site, error);
    Real *entries = tabulation_new_table(tabulation, scope.size, site, error);
    if (!entries)
        return false;
    uint32_t kept = scopes_keep(tabulation->scopes, &scope);
    for (size_t entry = 0; entry < scope.size; entry++)
        entries[entry] = real_number(tabulation_read(tabulation, *total, kept, &scope, entry).number +
                                     tabulation_read(tabulation, left, kept, &scope, entry).number *
                                         tabulation_read(tabulation, right, kept, &scope, entry).number);
    *total = (Factor){kept, entries};
    return tally_shrink(tabulation, total, site, error);
}

bool tally_add_up(Tabulation *tabulation, uint32_t id, Error *error) {
    static const Real ZERO = {.number = 0}, ONE = {.number = 1};
    const Gate *gate = &tabulation->network->circuit.gates.items[id];
    const Real *operands = gate_operands(&tabulation->network->circuit, gate);
    size_t count = gate->kind == GATE_DOT ? gate->count / 2 : gate->count;
    Factor total = {0, &ZERO};
    for (size_t index = 0; index < count; index++)
        if (!add_product(
                tabulation, &total, tabulation_operand(tabulation, operands + index),
                tabulation_operand(tabulation, gate->kind == GATE_DOT ? operands + count + index : &ONE),
                gate->site, error))
            return false;
    tabulation->tables[id] = total;
    return true;
}
