/* Simulation-based calibration (Talts et al. 2018), with the log likelihood as one more quantity (Modrák et
   al. 2023): if inference is right, the value that made the data has a uniform rank among the posterior's
   draws. */
#pragma once

#include "cluster/cluster.h"
#include "stats/checks.h"
#include "workflow/chains.h"

typedef struct SbcRequest {
    Settings settings; /* of each fit, which has one chain; the seed is that of the whole */
    size_t simulations, threads;
    /* Where each fit's chains come from, such as chains_prepare. Several threads call it. */
    bool (*prepare)(Chains *chains, const Problem *problem, Settings *settings, Warnings *warnings,
                    Error *error);
    void (*progress)(void *context, uint64_t done, uint64_t total); /* may be NULL */
    void *context;
    Cluster *cluster;     /* may be NULL; the other ranks prepare by chains_prepare */
    const Recipe *recipe; /* from which they make the problem */
} SbcRequest;

typedef struct Calibration {
    const char *name;
    Uniformity ranks;
    double p_value; /* NaN if it was in too few simulations to judge */
    bool flagged;
} Calibration;

/* Starts zeroed, and ends with sbc_free, also after a failure. */
typedef struct Sbc {
    uint64_t seed;
    Method method; /* of the first fit */
    size_t simulations;
    size_t failed, unmixed, divergent; /* of their fits */
    size_t flagged;                    /* of the quantities */
    VECTOR(Calibration) quantities;
    Warnings warnings;
    Interner names;
} Sbc;

bool sbc_run(Sbc *sbc, const Problem *problem, const SbcRequest *request, Error *error);
void sbc_free(Sbc *sbc);
void sbc_print(FILE *stream, const Sbc *sbc, size_t width);
void sbc_json(Buffer *json, const Sbc *sbc);

/* For sbc_run: one data set, drawn from the model and fitted. */
typedef struct Rank {
    const char *name;
    double rank; /* between 0 and 1 */
} Rank;

/* Starts zeroed. */
typedef struct Trial {
    Method method;
    bool simulated, unmixed, divergent;
    VECTOR(Rank) ranks;
    Arena names;
} Trial;

void trial_free(Trial *trial);

typedef struct Trials Trials;
struct Trials {
    const Problem *problem;
    const SbcRequest *request;
    const atomic_bool *halted;
    /* From any thread, in any order. It takes over the trial. `failure` is NULL if there was none. */
    void (*end)(Trials *self, size_t index, Trial *trial, const Error *failure);
};

/* Runs the trials `first`, `first + stride` and so on. */
void trials_run(Trials *trials, size_t first, size_t stride, size_t threads);
/* Runs them all, on the request's cluster. */
bool trials_spread(Trials *trials, Error *error);
