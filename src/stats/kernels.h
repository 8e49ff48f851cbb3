/* The loops that run over every draw. Sums go through eight accumulators, so all builds give the same bits.
 */
#pragma once

#include "math/instruction_set.h"

#include <stddef.h>

/* Each array that a kernel is given has room for STATS_PADDING more numbers. */
enum { STATS_PADDING = 16, STATS_LAG_BATCH = 4 };

typedef struct Extent {
    double low, high;
    bool whole, has_nan;
} Extent;

typedef struct Moments {
    double mean;
    double squares; /* the sum of the squared deviations */
} Moments;

typedef struct WeightSums {
    double total;
    double effective; /* how many equal weights they are worth */
} WeightSums;

/* `count` is at least 1. */
typedef struct StatsKernels {
    Extent (*extent)(double *numbers, size_t count);
    /* These write number * scale - shift, and whether number <= threshold. */
    void (*rescale)(const double *numbers, size_t count, double scale, double shift, double *out);
    void (*indicate)(const double *numbers, size_t count, double threshold, double *out);
    /* Subtracts the mean in place, and leaves zeros in the padding. */
    Moments (*center)(double *numbers, size_t count);
    /* For STATS_LAG_BATCH lags from `lag` on, adds the lagged products of centred numbers to `sums`. */
    void (*add_products)(const double *numbers, size_t count, size_t lag, double *sums);
    /* These two need no padding. The second writes weight / total * count * (number - mean) / sd. */
    WeightSums (*sum_weights)(const double *weights, size_t count);
    void (*weigh_deviations)(const double *numbers, const double *weights, size_t count, double total,
                             double mean, double sd, double *out);
} StatsKernels;

LANES_DECLARE(StatsKernels, stats_kernels);
