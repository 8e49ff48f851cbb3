/* A column's draws in order, and its levels: the values that occur, each with its number of draws. */
#pragma once

#include "base/base.h"
#include "stats/kernels.h"

/* Starts zeroed. */
typedef struct Levels {
    size_t count;
    VECTOR(double) sorted;    /* every draw */
    VECTOR(double) values;    /* ascending; among whole numbers, some may have no draws */
    VECTOR(uint32_t) weights; /* of each level: how many of the ranked draws have it */
    VECTOR(uint32_t) of_draw; /* each draw's level */
    VECTOR(uint64_t) entries, spare;
} Levels;

/* The draws hold no NaN, and the first `ranked` of them count towards the weights. */
void levels_find(Levels *levels, const double *draws, size_t count, size_t ranked, Extent extent);
void levels_free(Levels *levels);
