/* Many choices often matter only through a number with few values, such as their sum or their maximum. That
   number then becomes a summed variable of its own, a tally, tied to them by a factor that is 0 or -inf.
   Tables that read it are over the tally alone, so a sum of n coins needs no table of 2^n entries. */
#pragma once

#include "graph/tabulate.h"

/* Whether a table over this scope is wide enough to look for a tally. */
bool tally_is_due(const Tabulation *tabulation, const Scope *scope);
/* Replaces the table by one over a new tally, where that pays. */
bool tally_shrink(Tabulation *tabulation, Factor *table, uint32_t site, Error *error);

/* Whether the gate is a sum or a dot product that depends on summed choices alone. */
bool tally_can_add_up(const Tabulation *tabulation, const Gate *gate);
/* Makes its table term by term, with tallies for the running total. */
bool tally_add_up(Tabulation *tabulation, uint32_t id, Error *error);
