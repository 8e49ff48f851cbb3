/* Test series from a recurrence that any language can reproduce. */
#pragma once

#include "stats/stats.h"

typedef enum Shape { SMOOTH, HEAVY, COUNTS, BOOLEAN, QUARTERS, STICKY, FAR } Shape;

/* Each chain is x = memory * x + noise, plus `drift` and times 1 + `spread` for each chain before it. */
typedef struct Recipe {
    Shape shape;
    size_t chains, length;
    double memory, drift, spread;
} Recipe;

/* The chains end to end. Free them. */
double *series_make(Recipe recipe, uint64_t seed);
/* With a workspace of its own, and a 94% HDI. */
ColumnSummary series_summarize(const double *draws, size_t chains, size_t length);
