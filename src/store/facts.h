/* Private to the store: a run's facts and recipe, to and from its parts. All need an open transaction. */
#pragma once

#include "store/database.h"

/* The names of the parts that each chain has. */
#define PART_TALLY "tally"
#define PART_QUANTITIES "quantities"
#define PART_CHECKPOINT "checkpoint"
#define PART_DRAWS "draws"
#define PART_STATISTICS "statistics"

/* Not those facts that are sums over the chains. Writing again brings them up to date. */
bool facts_write(Store *store, const RunFacts *facts, Error *error);
/* `facts->number` says which run. */
bool facts_read(Store *store, Arena *arena, RunFacts *facts, Error *error);

bool recipe_write(Store *store, int64_t run, const Recipe *recipe, Error *error);
bool recipe_read(Store *store, int64_t run, Arena *arena, Dataset *dataset, Recipe *recipe, Error *error);

/* The closed forms never change, so they are written apart, and once. */
bool findings_write(Store *store, int64_t run, const Findings *findings, Error *error);
bool closed_forms_write(Store *store, int64_t run, const Findings *findings, Error *error);
bool findings_read(Store *store, int64_t run, Arena *arena, Interner *texts, Findings *findings,
                   Error *error);
