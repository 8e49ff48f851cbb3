/* Where a run's chains come from, whatever its kind. */
#pragma once

#include "store/store.h"

/* `start` and `source` are a Runner's. It ends with free(source). */
typedef struct Chains {
    Chain *(*start)(const void *source, size_t index, Cursor *checkpoint, Error *error);
    void (*free)(void *source);
    void *source;
    const char *reason;
    Findings findings; /* borrowed from the source */
} Chains;

/* As sampler_prepare. */
bool chains_prepare(Chains *chains, const Problem *problem, Settings *settings, Warnings *warnings,
                    Error *error);
/* The chains that made a stored run, given its problem. */
bool chains_of_run(Chains *chains, Run *run, const Problem *problem, Warnings *warnings, Error *error);
/* A copy whose `free` does nothing. False if `lent` is NULL. */
bool chains_borrow(Chains *chains, const Chains *lent);
