#include "stats/sorted.h"

#include <math.h>

/* One draw in so many at each end is beyond a histogram's range, so that a heavy tail leaves it a shape. */
enum { DRAWS_PER_OUTLIER = 200 };

double sorted_median(const double *sorted, size_t count) {
    double lower = sorted[(count - 1) / 2];
    double upper = sorted[count / 2];
    return lower == upper ? lower : lower / 2 + upper / 2;
}

double sorted_quantile_floor(const double *sorted, size_t count, double probability) {
    return sorted[(size_t)((double)(count - 1) * probability)];
}

void sorted_hdi(const double *sorted, size_t count, double mass, double *low, double *high) {
    size_t span = (size_t)fmin(mass * (double)count, (double)(count - 1));
    size_t best = 0;
    double narrowest = INFINITY;
    for (size_t start = 0; start + span < count; start++) {
        double width = sorted[start + span] > sorted[start] ? sorted[start + span] - sorted[start] : 0;
        if (width < narrowest) {
            narrowest = width;
            best = start;
        }
    }
    *low = sorted[best];
    *high = sorted[best + span];
}

const double *sorted_finite(const double *sorted, size_t *count) {
    for (; *count && isinf(*sorted); --*count)
        sorted++;
    while (*count && isinf(sorted[*count - 1]))
        --*count;
    return sorted;
}

/* The searches keep step and have no branches, so the processor overlaps them. */
void sorted_count_below_each(const double *sorted, size_t count, const double *edges, size_t edge_count,
                             size_t *below) {
    for (size_t edge = 0; edge < edge_count; edge++)
        below[edge] = 0;
    for (; count; count /= 2) {
        size_t step = count - count / 2;
        for (size_t edge = 0; edge < edge_count; edge++)
            below[edge] += step & -(size_t)(sorted[below[edge] + step - 1] < edges[edge]);
    }
}

size_t sorted_count_below(const double *sorted, size_t count, double edge) {
    size_t below = 0;
    sorted_count_below_each(sorted, count, &edge, 1, &below);
    return below;
}

Histogram sorted_histogram(const double *sorted, size_t count, bool whole) {
    size_t outliers = count / DRAWS_PER_OUTLIER;
    if (sorted[outliers] == sorted[count - 1 - outliers] ||
        (whole && sorted[count - 1] - sorted[0] < STATS_BIN_COUNT))
        outliers = 0;
    Histogram histogram = {sorted[outliers], sorted[count - 1 - outliers], .bin_count = STATS_BIN_COUNT};
    double width = histogram.high / STATS_BIN_COUNT - histogram.low / STATS_BIN_COUNT;
    double values = histogram.high - histogram.low + 1;
    if (whole && isfinite(values)) {
        width = ceil(values / STATS_BIN_COUNT);
        histogram.bin_count = (size_t)fmin(ceil(values / width), STATS_BIN_COUNT);
        histogram.high = histogram.low + width * (double)histogram.bin_count;
    } else if (histogram.low == histogram.high) {
        histogram.bin_count = 1;
    }
    double edges[STATS_BIN_COUNT];
    size_t below[STATS_BIN_COUNT];
    for (size_t bin = 0; bin < STATS_BIN_COUNT; bin++)
        edges[bin] = bin + 1 < histogram.bin_count ? histogram.low + width * (double)(bin + 1) : INFINITY;
    sorted_count_below_each(sorted, count, edges, STATS_BIN_COUNT, below);
    for (size_t bin = 0; bin < STATS_BIN_COUNT; bin++)
        histogram.counts[bin] = below[bin] - (bin ? below[bin - 1] : 0);
    return histogram;
}
