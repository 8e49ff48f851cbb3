/* The particles' family tree, and the numbers that they drew. An epoch lasts from one resampling to the next,
   and a row holds one number for each particle of the epoch that wrote it. Resampling copies no row, and
   ancestors without descendants are dropped now and then, so time and memory are linear in the steps. */
#pragma once

#include "graph/circuit.h"

typedef struct Epoch {
    size_t count;
    uint32_t *parents; /* in the epoch before, ascending; NULL in the first */
    Indices rows;
} Epoch;

typedef struct History {
    VECTOR(Epoch) epochs;
    size_t particles, row_count;
    double **rows;
    uint32_t *homes;    /* each row's epoch */
    size_t kept, added; /* bytes after the last pruning, and since */
} History;

History history_open(size_t particles, size_t row_count);
void history_close(History *history);

/* Starts an epoch. */
void history_branch(History *history, const uint32_t *parents);
/* A row, for the present particles. It is added if it is new, and traced back if it is old. */
double *history_row(History *history, uint32_t row);
/* Traces some particles back: `table[row * stride + index]` is set for every row that there is. */
void history_take(const History *history, const uint32_t *particles, size_t count, double *table,
                  size_t stride);
/* How many of the first epochs have an effective number of ancestors below `few`, by these weights. */
size_t history_thin_epochs(const History *history, const double *weights, double few);
