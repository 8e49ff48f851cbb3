/* Ties the pulls of choices that the data confound (see graph/centring.h).

   Given its slope, a group's intercept can look well known although the data say little about either. So in
   each small cluster of such choices, one is pulled by what is known of it given only those before it. */
#pragma once

#include "graph/centring.h"

/* A candidate's posterior means: of its value, the likelihood's slope, and its prior's location and variance.
 */
typedef struct Typical {
    double value, slope, location, variance;
} Typical;

typedef struct Crossing {
    size_t count;
    const Candidate *candidates;
    const Typical *typicals;
    const double *curvatures; /* of the likelihood, between each two candidates */
} Crossing;

/* Revises pulls that each took the other values as known, and marks the candidates of clusters in `tied`.
   Gives the ties that the pulls now borrow, to be freed. */
Tie *ties_find(const Crossing *crossing, Pull *pulls, bool *tied);
