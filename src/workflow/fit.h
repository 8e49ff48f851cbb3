/* Samples a problem into a store. */
#pragma once

#include "cluster/cluster.h"
#include "workflow/chains.h"

typedef struct Fit {
    const Problem *problem;
    Recipe recipe;
    RunKind kind;
    Settings settings;
    const Chains *chains; /* if set, they stand in for the sampler, and the settings are settled */
    /* If set, this run goes on, and of the kind and settings only `draws` counts. The store must have
       claimed it, and the problem must be its own. */
    Run *resumed;
    uint64_t until_ess; /* if not 0, the chains go on beyond `draws` until each quantity has this ESS */
    size_t threads;     /* 0 for as many as this process may use */
    /* If set, it hears about ten times a second, from any thread but one at a time, how many transitions of
       all chains are done, warm-up included. A short run never calls it. */
    void (*progress)(void *context, uint64_t done, uint64_t total);
    void *context;
    Cluster *cluster; /* may be NULL; the other ranks make the problem from the recipe */
    bool shards;      /* the ranks share out each large gradient, instead of the chains */
} Fit;

/* As chains_prepare, unless the fit brings chains of its own, which are then borrowed. */
bool fit_prepare(Chains *chains, const Fit *fit, Settings *settings, Warnings *warnings, Error *error);

/* Adds a run to the store, or resumes one, and opens it. The model's and the sampler's warnings are appended
   to `warnings`, and all of those are stored with the run, as text. If NUTS ends with a few divergences under
   its default step, a second run with a more careful one is added, and that is opened.

   Setting the model's `stop` flag gives a run that is not `complete` and may have no draws, or an
   ERROR_INTERRUPTED if no chain had started. After any other error, the draws so far stay in the store as a
   partial run; a run that fails before its first draw leaves nothing. */
Run *fit_run(Store *store, const Fit *fit, Warnings *warnings, Error *error);
