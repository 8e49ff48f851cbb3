/* The trace store: one SQLite file that holds many runs. docs/store.md gives its format.

   A store and the runs opened from it are used by one thread at a time. */
#pragma once

#include "infer/runner.h"

typedef struct Store Store;

typedef enum StoreAccess {
    STORE_READ,
    STORE_WRITE,  /* checks now that it can write; a new file appears only when a run is committed to it */
    STORE_CHANGE, /* likewise, but the file must exist */
} StoreAccess;

/* A NULL path gives a temporary store, which is gone once it is closed. */
Store *store_open(const char *path, StoreAccess access, Error *error);
/* Close its runs first. */
void store_close(Store *store);
/* NULL for a temporary store. */
const char *store_path(const Store *store);

/* Starts zeroed, and ends with free(numbers.items). */
typedef VECTOR(int64_t) RunNumbers;

/* Oldest first. Numbers start at 1 and are never reused. */
bool store_list(Store *store, RunNumbers *numbers, Error *error);

/* Makes this store the run's only writer, until it is closed or has written the run; it fails if another
   process is. It settles RUN_LATEST. Open the run afterwards, so that it cannot have moved on. */
bool store_claim(Store *store, int64_t *number, Error *error);
/* Erases a run, and the data that no other run uses. */
bool store_delete(Store *store, int64_t number, Error *error);

typedef struct Strings {
    const char *const *items;
    size_t count;
} Strings;

/* All that is needed to build a run's problem again. It borrows everything. */
typedef struct Recipe {
    const Source *const *sources; /* the model, then each imported file, as in a Program */
    size_t source_count;
    const Dataset *dataset; /* may be NULL */
    Strings forced, given;  /* the ADDRESS=EXPR of each --do and --given */
    int64_t parent;         /* of a prediction: the run that it reads */
    Strings fresh;          /* and the families of that run that it draws afresh */
} Recipe;

typedef enum RunKind { RUN_FIT, RUN_PRIOR, RUN_PREDICT } RunKind;

const char *run_kind_name(RunKind kind);

typedef struct RunFacts {
    int64_t number;
    RunKind kind;
    Settings settings;  /* as settled: the method is never METHOD_AUTO */
    const char *model;  /* the name of its source */
    const char *reason; /* for the method */
    const char *version, *fingerprint;
    int64_t started; /* seconds since 1970 */
    double seconds;
    bool complete;
    uint64_t until_ess;  /* the ESS that it samples on for, or 0 */
    const char *failure; /* the error that ended the run, or "" */
    Strings warnings;    /* from the model and the sampler; diagnostics of the draws are not stored */
    uint64_t gradients, divergences, depth_limit_hits;
    const size_t *chain_draws; /* by chain; in a partial run they may differ, and may be 0 */
    size_t total_draws;
    Findings findings; /* borrowed */
} RunFacts;

/* A stored run, as it was when it was opened. All that it returns lives until it is closed. */
typedef struct Run Run;

/* The latest fit or, in a store that has none, the latest run. */
enum { RUN_LATEST = 0 };

Run *run_open(Store *store, int64_t number, Error *error);
void run_close(Run *run);
const RunFacts *run_facts(const Run *run);
/* Binds the stored data in `dataset`, unless that is NULL. */
bool run_recipe(Run *run, Dataset *dataset, Recipe *recipe, Error *error);
/* Where each chain stopped, for a Runner to go on from. */
const Bookmark *run_bookmarks(Run *run, Error *error);

typedef struct StoredQuantity {
    const char *name;
    QuantityRole role;
    const char *family; /* the name without its keys: `p`, `w[]`, `a[].theta`; equal ones are one pointer */
    Strings keys;
} StoredQuantity;

/* Families come in the order in which the chains met them, each with its elements together, in key order. */
size_t run_quantity_count(const Run *run);
const StoredQuantity *run_quantities(const Run *run);

/* One quantity in every draw: chain 0's draws, then chain 1's, and so on. */
typedef struct Column {
    size_t count;          /* the run's total_draws */
    size_t present;        /* the draws in which it exists */
    unsigned types;        /* a bit `1 << type` for each ValueType in it, with VALUE_NONE for absence */
    const double *numbers; /* NaN where it is absent or text */
    const Value *values;   /* NULL if it is a real in every draw. Equal texts are the same pointer. */
} Column;

static inline Value column_value(const Column *column, size_t draw) {
    return column->types == 1U << VALUE_REAL ? value_real(column->numbers[draw]) : column->values[draw];
}

/* The column is borrowed until the next run_column. Rising order is the fastest. */
bool run_column(Run *run, size_t quantity, Column *column, Error *error);

typedef struct Row {
    const Value *values; /* by quantity; no value where it is absent */
    DrawStatistics statistics;
} Row;

/* Chains and draws count from 0. The row is borrowed until the next run_row. Rising order is the fastest. */
bool run_row(Run *run, size_t chain, size_t draw, Row *row, Error *error);

/* Fills total_draws items, in the order of a column. */
bool run_statistics(Run *run, DrawStatistics *statistics, Error *error);
