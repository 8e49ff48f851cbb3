/* Counts the sites of a few runs by statement. The walker does it, so it serves any program. */
#pragma once

#include "handlers/handlers.h"

enum { SITE_KINDS = SITE_CONDITION + 1 };

typedef struct Headcount {
    size_t now, fewest, most; /* in one run */
    const char *distribution; /* the first one's kind */
    bool discrete, mixed;     /* the latter if others have another kind */
} Headcount;

typedef struct Census {
    Headcount *counts; /* by statement, and then by SiteKind */
    size_t most[SITE_KINDS];
    bool varies;
} Census;

/* Release its counts with free(). Runs that fail are left out. */
Census census_take(const Problem *problem, size_t most_runs);
