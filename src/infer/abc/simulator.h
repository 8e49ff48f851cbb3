/* Runs a model with its observed sites simulated, from the prior or from another run's choices. */
#pragma once

#include "infer/abc/distance.h"

typedef struct Kept {
    const Address *address;
    const DistributionKind *kind;
    size_t rows, columns;
    Value value;
    double log_prob;
} Kept;

/* A run's choices. Starts zeroed. */
typedef struct Candidate {
    VECTOR(Kept) choices;
    double distance;   /* infinite if the run has no weight */
    double log_weight; /* of factors and given choices, which cannot be simulated */
} Candidate;

void candidate_copy(Candidate *copy, const Candidate *original);
void candidate_free(Candidate *candidate);

/* A tally of the values at one address. */
typedef struct Scatter {
    const Address *address;
    double count, mean, squares;
} Scatter;

typedef VECTOR(Scatter) Scatters; /* by address id */

double scatter_sd(const Scatters *scatters, size_t id);

/* It must not move once it is open. */
typedef struct Simulator {
    Handler handler;
    Session session;
    Walker origin, walker;
    Comparison comparison;
    Scatters scatters;   /* they size the steps */
    struct Chain *chain; /* counts the runs, and those with an invalid parameter */
    uint64_t sites;
    double usual_count; /* of choices in a run */
    /* Of the run in hand. */
    RandomKey key;
    const Candidate *from;
    VECTOR(uint32_t) positions; /* by address id: a choice of `from`, if the address there agrees */
    Candidate *candidate;
    double share, stride; /* of the choices that change, and of their spread */
    double log_ratio;     /* of the prior, as far as the proposal does not cancel it */
    bool simulates, stopped;
} Simulator;

/* `summary` names a function of the model, or is empty. Close it after a failure too. */
bool simulator_open(Simulator *simulator, const Problem *problem, const char *summary, RandomKey key,
                    struct Chain *chain, Error *error);
void simulator_close(Simulator *simulator);

bool simulator_draw(Simulator *simulator, Candidate *candidate, Error *error);
/* One Metropolis-Hastings move that stays within the tolerance. `spare` is scratch. */
bool simulator_move(Simulator *simulator, Candidate *candidate, Candidate *spare, double tolerance,
                    bool *accepted, Error *error);
/* Prepares the handler and the walker to run the candidate's choices again, with the data as observed. */
void simulator_rewind(Simulator *simulator, const Candidate *candidate, uint64_t draw);
