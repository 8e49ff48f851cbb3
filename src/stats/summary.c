#include "stats/stats.h"

#include "stats/halves.h"
#include "stats/scores.h"
#include "stats/sorted.h"

#include <float.h>
#include <math.h>
#include <string.h>

enum { SHORTEST_CHAIN = 4 };

static const double TAIL_PROBABILITY = 0.05;

struct StatsWorkspace {
    VECTOR(double) draws; /* the halves, end to end, then the draws that are in none */
    VECTOR(double) scratch;
    Levels levels;
    Scores scores;
    Halves halves;
};

StatsWorkspace *stats_workspace_new(void) {
    StatsWorkspace *workspace = NEW(StatsWorkspace, 1);
    workspace->halves.kernels = LANES_PICK(stats_kernels, instruction_set_best());
    return workspace;
}

void stats_workspace_free(StatsWorkspace *workspace) {
    if (!workspace)
        return;
    free(workspace->draws.items);
    free(workspace->scratch.items);
    levels_free(&workspace->levels);
    scores_free(&workspace->scores);
    halves_free(&workspace->halves);
    free(workspace);
}

static double *append_draws(double *end, Series chain, size_t from, size_t until) {
    return from < until ? mempcpy(end, chain.numbers + from, (until - from) * sizeof *end) : end;
}

/* Returns how many draws there are. */
static size_t gather_draws(StatsWorkspace *workspace, const Series *chains, size_t chain_count) {
    size_t count = 0;
    size_t split = 0;
    size_t shortest = 0;
    for (const Series *chain = chains; chain < chains + chain_count; chain++) {
        count += chain->length;
        if (chain->length >= SHORTEST_CHAIN && (!split++ || chain->length < shortest))
            shortest = chain->length;
    }
    size_t length = shortest / 2;
    halves_shape(&workspace->halves, 2 * split, length);
    double *half = VECTOR_RESERVE(workspace->draws, count + STATS_PADDING);
    double *rest = half + 2 * split * length;
    for (const Series *chain = chains; chain < chains + chain_count; chain++) {
        if (chain->length >= SHORTEST_CHAIN) {
            half = append_draws(half, *chain, 0, length);
            rest = append_draws(rest, *chain, length, shortest - length);
            half = append_draws(half, *chain, shortest - length, shortest);
        }
        rest = append_draws(rest, *chain, chain->length >= SHORTEST_CHAIN ? shortest : 0, chain->length);
    }
    return count;
}

/* A power of two that keeps the squares of the draws from overflowing or vanishing. */
static double safe_scale(Extent extent) {
    return ldexp(1, -ilogb(fmax(fmax(-extent.low, extent.high), DBL_MIN)));
}

static void find_moments(StatsWorkspace *workspace, Extent extent, ColumnSummary *summary) {
    if (summary->nonfinite) {
        summary->mean = extent.low + extent.high;
        return;
    }
    /* Draws far from zero are shifted, which loses nothing, so that their sum keeps the digits that differ.
     */
    double shift = fabs(summary->median) > 2 * (extent.high - extent.low) ? summary->median : 0;
    double scale = safe_scale(extent);
    const StatsKernels *kernels = workspace->halves.kernels;
    double *scratch = VECTOR_RESERVE(workspace->scratch, summary->count + STATS_PADDING);
    kernels->rescale(workspace->draws.items, summary->count, scale, shift * scale, scratch);
    Moments moments = kernels->center(scratch, summary->count);
    summary->mean = shift + moments.mean / scale;
    summary->sd = sqrt(moments.squares / (double)(summary->count - 1)) / scale;
}

static Halves *load_draws(StatsWorkspace *workspace, double scale) {
    Halves *halves = &workspace->halves;
    const double *draws = workspace->draws.items;
    for (size_t half = 0; half < halves->count; half++, draws += halves->length) {
        double shift = *draws * scale;
        halves->kernels->rescale(draws, halves->length, scale, shift, halves_numbers(halves, half));
        halves_center(halves, half, shift - workspace->draws.items[0] * scale);
    }
    return halves;
}

static Halves *load_indicator(StatsWorkspace *workspace, double threshold) {
    Halves *halves = &workspace->halves;
    const double *draws = workspace->draws.items;
    for (size_t half = 0; half < halves->count; half++, draws += halves->length) {
        halves->kernels->indicate(draws, halves->length, threshold, halves_numbers(halves, half));
        halves_center(halves, half, 0);
    }
    return halves;
}

static Halves *load_scores(StatsWorkspace *workspace, const double *scores) {
    Halves *halves = &workspace->halves;
    const uint32_t *levels = workspace->levels.of_draw.items;
    for (size_t half = 0; half < halves->count; half++, levels += halves->length) {
        double *numbers = halves_numbers(halves, half);
        double shift = scores[levels[0]];
        for (size_t index = 0; index < halves->length; index++)
            numbers[index] = scores[levels[index]] - shift;
        halves_center(halves, half, shift);
    }
    return halves;
}

/* A discrete column's quantile can be its largest value, so that no draw is beyond it. Such a tail is as sure
   as if the draws were independent; where both are like that, the bulk says how well the chains move. */
static double tail_ess(StatsWorkspace *workspace, const ColumnSummary *summary, double draws) {
    const double *sorted = workspace->levels.sorted.items;
    double low = sorted_quantile_floor(sorted, summary->count, TAIL_PROBABILITY);
    double high = sorted_quantile_floor(sorted, summary->count, 1 - TAIL_PROBABILITY);
    double lower = halves_ess(load_indicator(workspace, low));
    double upper = halves_ess(load_indicator(workspace, high));
    if (isnan(lower) && isnan(upper))
        return summary->ess_bulk;
    return fmin(isnan(lower) ? draws : lower, isnan(upper) ? draws : upper);
}

static void diagnose(StatsWorkspace *workspace, Extent extent, size_t ranked, ColumnSummary *summary) {
    const Levels *levels = &workspace->levels;
    /* With two values, every transformation that tells them apart gives the same figures. */
    bool binary = levels->count == 2;
    Halves *halves = binary ? load_indicator(workspace, extent.low)
                            : load_scores(workspace, scores_by_value(&workspace->scores, levels, ranked));
    summary->rhat = halves_rhat(halves);
    summary->ess_bulk = halves_ess(halves);
    summary->ess_tail = tail_ess(workspace, summary, (double)ranked);
    double mean_ess = summary->ess_bulk;
    if (!binary) {
        const double *folded = scores_by_distance_from_median(&workspace->scores, levels, ranked);
        summary->rhat = fmax(summary->rhat, halves_rhat(load_scores(workspace, folded)));
        if (!summary->nonfinite)
            mean_ess = halves_ess(load_draws(workspace, safe_scale(extent)));
    }
    summary->mcse = summary->sd / sqrt(mean_ess);
}

ColumnSummary stats_undefined(size_t count) {
    return (ColumnSummary){count,           .mean = NAN,     .mode = NAN,     .sd = NAN,
                           .median = NAN,   .hdi_low = NAN,  .hdi_high = NAN, .mcse = NAN,
                           .ess_bulk = NAN, .ess_tail = NAN, .rhat = NAN};
}

ColumnSummary stats_summarize(StatsWorkspace *workspace, const Series *chains, size_t chain_count,
                              double hdi_mass) {
    size_t count = gather_draws(workspace, chains, chain_count);
    ColumnSummary summary = stats_undefined(count);
    if (!count)
        return summary;
    double *draws = workspace->draws.items;
    Extent extent = workspace->halves.kernels->extent(draws, count);
    if (extent.has_nan) {
        for (size_t index = 0; index < count; index++)
            summary.nonfinite += !isfinite(draws[index]);
        return summary;
    }
    size_t ranked = workspace->halves.count * workspace->halves.length;
    levels_find(&workspace->levels, draws, count, ranked, extent);
    const double *sorted = workspace->levels.sorted.items;
    size_t finite_count = count;
    const double *finite = sorted_finite(sorted, &finite_count);
    summary.nonfinite = count - finite_count;
    if (finite_count)
        summary.histogram = sorted_histogram(finite, finite_count, extent.whole);
    summary.median = sorted_median(sorted, count);
    sorted_hdi(sorted, count, hdi_mass, &summary.hdi_low, &summary.hdi_high);
    if (!summary.nonfinite)
        sorted_shape(sorted, count, extent.whole, hdi_mass, &summary);
    summary.constant = extent.low == extent.high;
    if (summary.constant) {
        summary.mean = summary.median;
        summary.sd = summary.mcse = 0;
        return summary;
    }
    find_moments(workspace, extent, &summary);
    if (ranked)
        diagnose(workspace, extent, ranked, &summary);
    return summary;
}

double stats_mean_error(StatsWorkspace *workspace, const Series *chains, size_t chain_count) {
    size_t count = gather_draws(workspace, chains, chain_count);
    if (!workspace->halves.count)
        return NAN;
    Moments moments = workspace->halves.kernels->center(workspace->draws.items, count);
    return sqrt(moments.squares / (double)(count - 1) / halves_ess(load_draws(workspace, 1)));
}
