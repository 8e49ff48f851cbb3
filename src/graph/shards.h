/* Runs a routine's shards, with whoever shares the work (see base/sharing.h), and merges their results. */
#pragma once

#include "base/sharing.h"
#include "graph/routine.h"

/* For one workspace of the routine, which must not move. NULL if the routine has no shards. */
Shards *shards_new(const Routine *routine, const Runner *runner, Workspace *trunk, Sharing sharing);
void shards_free(Shards *shards);
/* Gives their log density, and adds their adjoints and their earliest failure to the trunk's. */
double shards_run(Shards *shards);
