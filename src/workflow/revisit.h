/* Chains that make one draw from each draw of a stored run: what predictions, queries and exports share. */
#pragma once

#include "infer/recorder.h"
#include "workflow/chains.h"
#include "workflow/project.h"

typedef struct Visit Visit;

/* Set the first four members, and zero the rest. Threads share it once it is filled. */
typedef struct Revisit {
    Problem problem;
    Settings settings;
    /* Records the new draw. Unless it says otherwise, a walk's sites go to `answer`. */
    bool (*make)(Visit *visit, Error *error);
    bool (*answer)(Visit *visit, const Site *site, Value *reply, Error *error);
    Arena arena;
    VECTOR(Quantity) quantities; /* the stored ones that are wanted */
    size_t *starts;              /* of each chain among all draws, and then their count */
    FILE *spool;
} Revisit;

/* One chain. */
struct Visit {
    Chain chain;
    Handler handler; /* calls `answer` */
    const Revisit *revisit;
    Session session;
    Walker origin, walker;
    Recorder recorder; /* its next handler is `handler` */
    RandomKey key;     /* of this draw */
    uint64_t steps;
    Value *values; /* of the wanted quantities, in the stored draw */
    Choices choices;
    Lookup lookup; /* the same values, by address */
};

/* Reads the quantities for which `wanted` is true, or all if it is NULL. The run is not needed afterwards. */
bool revisit_fill(Revisit *revisit, Project *project, Run *run, const bool *wanted, Error *error);
void revisit_free(Revisit *revisit);
/* To lend to a Fit. */
Chains revisit_chains(Revisit *revisit, const char *reason);
/* Runs the chains into `store`, as a run of the same kind as `run`, and opens it. */
Run *revisit_record(Revisit *revisit, Run *run, Store *store, size_t threads, Error *error);

/* Walks the model from its start, with nothing recorded yet. */
bool visit_walk(Visit *visit, Handler *handler, Error *error);
