/* The prompt at which a model is built line by line, and stepped through. */
#pragma once

#include "workflow/project.h"

typedef struct ReplRequest {
    ProjectRequest project; /* its path, if any, is a model or a store */
    int64_t run;            /* of a store */
    uint64_t seed;
    atomic_bool *interrupted; /* Ctrl-C sets it, and the prompt clears it */
} ReplRequest;

/* Reads standard input to its end, and prints each error as it comes. False if it could not start, or if the
   input is a script and some entry failed. */
bool repl_run(const ReplRequest *request);
