/* Replays a network's live gates into a graph. A gate that depends on summed choices becomes a table over
   just those choices. */
#pragma once

#include "graph/builder.h"
#include "graph/scopes.h"

typedef struct Factor {
    uint32_t scope;
    Real *entries;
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

} Tabulation;

/* Adds the terms that have no scope to the graph, and makes factors of the rest. Close it either way. */
bool tabulate(Tabulation *tabulation, const Network *network, const bool *wanted_gates, size_t entry_limit,
              Scopes *scopes, Error *error);
void tabulation_close(Tabulation *tabulation);

/* NULL, with an error at `site`, once the tables together are too large. */
Real *tabulation_new_table(Tabulation *tabulation, size_t size, uint32_t site, Error *error);
bool tabulation_fail_wide(const Tabulation *tabulation, uint32_t site, Error *error);
/* Gives the operations for one entry of a small table a node of their own, which then runs over a plate's
 * rows. */
void tabulation_mark_entry(const Tabulation *tabulation, uint32_t site, size_t entry, size_t size);
