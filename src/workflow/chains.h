/* Where a run's chains come from, whatever its kind. */
#pragma once

#include "store/store.h"

/* `start`, `source` and `dispatcher` are a Runner's. It ends with free(source). */
typedef struct Chains {
    Chain *(*start)(const void *source, size_t index, Cursor *checkpoint, Error *error);
    void (*free)(void *source);
    void *source;
    const char *reason;
    Findings findings; /* borrowed from the source */
    Dispatcher *dispatcher;
} Chains;

/* As sampler_prepare. */
bool chains_prepare(Chains *chains, const Problem *problem, Settings *settings, Warnings *warnings,
                    Error *error);
