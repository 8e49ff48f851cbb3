/* Sets of summed choices, and tables with an entry for each joint outcome of such a set. */
#pragma once

#include "graph/network.h"

enum { SCOPE_LIMIT = 24, TABLE_LIMIT = 1 << 20 };

/* Variables in ascending order. In a table, the last of them changes fastest. */
typedef struct Scope {
    uint32_t count;
    uint32_t variables[SCOPE_LIMIT];
    size_t size; /* of a table */
} Scope;

#define EMPTY_SCOPE ((Scope){.size = 1})

/* A scope as it is kept: an index into these, where 0 is the empty one. They start zeroed. */
typedef struct Scopes {
    Interner interned;
    VECTOR(const Text *) by_id;
    Indices outcome_counts; /* by variable: those of the network, then the tallies */
} Scopes;

/* Gives the new variable's index. */
uint32_t scopes_add_variable(Scopes *scopes, size_t outcome_count);
/* False, and `scope` is spoilt, if a table over the union would pass the limits. */
bool scope_join(Scope *scope, const Scopes *scopes, const uint32_t *variables, size_t count);

uint32_t scopes_keep(Scopes *scopes, const Scope *scope);
Scope scopes_get(const Scopes *scopes, uint32_t id);
bool scope_join_kept(Scope *scope, const Scopes *scopes, uint32_t id);
void scopes_free(Scopes *scopes);

/* The entry of a table over `part` that goes with an entry of a table over `whole`. */
size_t scope_project(const Scopes *scopes, const Scope *whole, size_t entry, const Scope *part);
