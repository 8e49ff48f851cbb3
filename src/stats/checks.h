/* The statistics behind the checks of sensitivity and calibration. */
#pragma once

#include "stats/stats.h"

/* The cumulative Jensen-Shannon distance (Nguyen and Vreeken 2015) that weights put between rising numbers
   and themselves, from whichever end gives more. The weights may be on any scale. */
double stats_weighting_distance(const double *sorted, const double *weights, size_t count);

enum { UNIFORMITY_DEGREE = 4 };

/* Neyman's smooth test of whether numbers are uniform between 0 and 1. Starts zeroed. */
typedef struct Uniformity {
    size_t count;
    double sums[UNIFORMITY_DEGREE]; /* of the orthonormal polynomials: the first sees a slope, the second a
                                       bowl */
    Histogram histogram;
} Uniformity;

void uniformity_add(Uniformity *uniformity, double number);
double uniformity_p_value(const Uniformity *uniformity);
