/* Rank normalisation: each level's average rank among the ranked draws, as a standard normal quantile. */
#pragma once

#include "stats/levels.h"

/* Starts zeroed. */
typedef struct Scores {
    VECTOR(double) of_level;
    size_t ranked;        /* how many draws the table is for */
    VECTOR(double) table; /* by twice the rank less one; 0 until it is needed */
    VECTOR(double) distances;
    VECTOR(uint32_t) order;
} Scores;

/* Both return a score for each level, which lasts until the next call. `ranked` is the sum of the weights. */
const double *scores_by_value(Scores *scores, const Levels *levels, size_t ranked);
const double *scores_by_distance_from_median(Scores *scores, const Levels *levels, size_t ranked);
void scores_free(Scores *scores);
