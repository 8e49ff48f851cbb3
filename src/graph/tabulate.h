/* Replays a network's live gates into a graph. A gate that depends on summed choices becomes a table over
   just those choices. */
#pragma once

#include "graph/builder.h"
#include "graph/scopes.h"

typedef struct Factor {
    uint32_t scope;
    const Real *entries;
} Factor;

typedef struct Tabulation {
    const Network *network;
    Graph *graph;
    Scopes *scopes;
    Arena arena;
    Signals plain;  /* of the gates with no scope */
    Factor *tables; /* by gate, for the others */
    VECTOR(Factor) factors;
    size_t entry_count, entry_limit;
    bool tallies;  /* whether it may make any: see tally.h */
    Indices sites; /* by variable of the scopes */
} Tabulation;

Tabulation tabulation_open(const Network *network, size_t entry_limit, bool tallies, Scopes *scopes);

/* Adds the terms that have no scope to the graph, and makes factors of the rest. */
bool tabulate(Tabulation *tabulation, const bool *wanted_gates, Error *error);
void tabulation_close(Tabulation *tabulation);

/* Gives its index in the scopes. */
uint32_t tabulation_add_variable(Tabulation *tabulation, size_t outcome_count, uint32_t site);
/* An operand's value at an entry of a table over `scope`, which is kept as `kept` and includes the operand's.
 */
Real tabulation_read(const Tabulation *tabulation, Factor operand, uint32_t kept, const Scope *scope,
                     size_t entry);
/* With no scope, its one entry is the operand's value. */
Factor tabulation_operand(const Tabulation *tabulation, const Real *operand);
/* NULL, with an error at `site`, once the tables together are too large. */
Real *tabulation_new_table(Tabulation *tabulation, size_t size, uint32_t site, Error *error);
bool tabulation_fail_wide(const Tabulation *tabulation, uint32_t site, Error *error);
/* Gives the operations for one entry of a small table a node of their own, which then runs over a plate's
 * rows. */
void tabulation_mark_entry(const Tabulation *tabulation, uint32_t site, size_t entry, size_t size);
