/* For each stepped choice, the gates and terms that change with it. */
#pragma once

#include "graph/graph.h"

typedef struct Blanket {
    size_t first_gate, gate_count, first_term, term_count;
} Blanket;

/* Starts zeroed. */
typedef struct Blankets {
    VECTOR(Blanket) all;
    Indices gates, terms; /* each blanket's in ascending order */
} Blankets;

/* An ERROR_UNSTAGEABLE if they would be too large, as when every choice feeds one long recurrence. */
bool blankets_find(Blankets *blankets, const Network *network, const Indices *variables, Error *error);
void blankets_free(Blankets *blankets);
