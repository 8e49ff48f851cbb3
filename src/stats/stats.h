/* Summaries and convergence diagnostics of one column of draws, after Vehtari et al. (2021). */
#pragma once

#include "base/base.h"

enum { STATS_BIN_COUNT = 10, STATS_MOST_INTERVALS = 6 };

/* One chain's numbers, in the order of their draws. It may be empty. */
typedef struct Series {
    const double *numbers;
    size_t length;
} Series;

/* Equal bins from `low` to `high`; the two end bins also hold what lies beyond. Whole numbers get bins of a
   whole width, and so may use fewer than STATS_BIN_COUNT. Draws that are not finite are left out. */
typedef struct Histogram {
    double low, high;
    size_t bin_count;
    size_t counts[STATS_BIN_COUNT];
} Histogram;

/* A figure that is undefined is NaN. The estimates use every draw. The diagnostics use as many draws from the
   start of each chain as the shortest has, and need at least 4; a chain with fewer takes no part in them. */
typedef struct ColumnSummary {
    size_t count;     /* of draws */
    size_t nonfinite; /* of them; one NaN leaves all undefined, and an infinity only sd and MCSE */
    bool constant;    /* all draws are equal: sd and MCSE are 0, and ESS and R-hat are undefined */
    double mean, sd, median;
    double mode;
    double hdi_low, hdi_high; /* the narrowest single interval */
    size_t interval_count;    /* 0 unless the HDI falls apart around several peaks */
    struct {
        double low, high;
    } intervals[STATS_MOST_INTERVALS];
    double mcse; /* of the mean */
    double ess_bulk, ess_tail;
    double rhat; /* infinite if the chains are stuck at different values */
    Histogram histogram;
} ColumnSummary;

ColumnSummary stats_undefined(size_t count);

/* Scratch memory, which grows to fit the longest column. Each thread needs its own. */
typedef struct StatsWorkspace StatsWorkspace;

StatsWorkspace *stats_workspace_new(void);
void stats_workspace_free(StatsWorkspace *workspace);

/* `hdi_mass` lies between 0 and 1. There must be fewer than 2^31 draws in all. */
ColumnSummary stats_summarize(StatsWorkspace *workspace, const Series *chains, size_t chain_count,
                              double hdi_mass);

/* Only the MCSE, of draws that have been brought to a scale near 1. */
double stats_mean_error(StatsWorkspace *workspace, const Series *chains, size_t chain_count);

/* The figures of a distribution on these numbers, with no diagnostics. Weights are positive, on any scale. */
ColumnSummary stats_describe(const double *numbers, const double *weights, size_t count, double hdi_mass);
/* The same for weighted draws, with the MCSE and the ESS of their mean. The chains lie end to end. */
ColumnSummary stats_summarize_weighted(StatsWorkspace *workspace, const Series *chains, size_t chain_count,
                                       const double *weights, double hdi_mass);

/* Between 0 and 1 each. */
typedef struct Fractions {
    const double *items;
    size_t count;
} Fractions;

/* Interpolated between draws, or with `weights` the first number that reaches each level. There is a number,
 * and no NaN. */
void stats_quantiles(const double *numbers, const double *weights, size_t count, Fractions levels,
                     double *quantiles);

/* In place, and so that the largest is 1. Returns the log that it had. */
double stats_weights_from_logs(double *weights, size_t count);
/* How many equal weights they are worth (Kish). */
double stats_weights_ess(const double *weights, size_t count);
/* Systematic resampling: rising positions, each as often as its weight says. `offset` lies between 0 and 1.
 */
void stats_resample(const double *weights, size_t count, double offset, size_t *picks, size_t wanted);

/* The shape k of a generalised Pareto fit to the largest importance weights. Above 0.7, estimates that use
   them are unreliable. It is NaN for 20 weights or fewer, and where several share the largest value, so that
   there is no tail. No log weight may be NaN. */
double stats_pareto_k(const double *log_weights, size_t count);
