/* Draws the conjugate choices, and then updates each other stepped choice in turn, at the cost of its Markov
   blanket: from its exact conditional if it has few outcomes, and otherwise by Metropolis-Hastings. */
#pragma once

#include "infer/mh/proposal.h"
#include "infer/state.h"

/* Starts zeroed. */
typedef struct Sweeper {
    Tunings tunings;
    VECTOR(double) saved;
    Indices terms;     /* of a pair's blankets */
    double acceptance; /* in the last sweep */
} Sweeper;

/* The state's live gates must be up to date, but for those of the conditionals. All are so afterwards. */
bool sweep(Sweeper *sweeper, State *state, Judge *judge, RandomKey key, bool adapts, Error *error);
void sweeper_close(Sweeper *sweeper);
/* Of the live terms; -inf where a check fails. */
double state_log_density(const State *state);
