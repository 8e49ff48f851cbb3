/* The figures that are read off sorted draws. There is at least one draw, and no NaN. */
#pragma once

#include "stats/stats.h"

double sorted_median(const double *sorted, size_t count);
/* The last draw that is not above the quantile. */
double sorted_quantile_floor(const double *sorted, size_t count, double probability);
/* The first of the narrowest intervals that span `mass` of the draws. */
void sorted_hdi(const double *sorted, size_t count, double mass, double *low, double *high);
/* Narrows the draws to the finite ones, of which there may be none. */
const double *sorted_finite(const double *sorted, size_t *count);
/* Of finite draws. */
Histogram sorted_histogram(const double *sorted, size_t count, bool whole);
size_t sorted_count_below(const double *sorted, size_t count, double edge);
void sorted_count_below_each(const double *sorted, size_t count, const double *edges, size_t edge_count,
                             size_t *below);
/* Of finite draws: sets the mode and the intervals of a summary that has its single HDI. */
void sorted_shape(const double *sorted, size_t count, bool whole, double hdi_mass, ColumnSummary *summary);
