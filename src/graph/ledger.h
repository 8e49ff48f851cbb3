/* What compiling a graph did to each place in the program, in rows. */
#pragma once

#include "base/base.h"

typedef enum Rewrite {
    REWRITE_MERGED,
    REWRITE_COLLAPSED,
    REWRITE_REDUCED, /* to sufficient statistics */
    REWRITE_SCANNED,
    REWRITE_VECTORISED,
    REWRITE_TAPED, /* only rows of a recurrence count */
    REWRITE_COUNT,
} Rewrite;

typedef struct LedgerEntry {
    size_t rows[REWRITE_COUNT];
} LedgerEntry;

/* By site. It starts zeroed. */
typedef VECTOR(LedgerEntry) Ledger;
