#include "series.h"
#include "stats/levels.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <string.h>

static ColumnSummary summarize_chains(const Series *chains, size_t count) {
    StatsWorkspace *workspace = stats_workspace_new();
    ColumnSummary summary = stats_summarize(workspace, chains, count, 0.94);
    stats_workspace_free(workspace);
    return summary;
}

static bool undiagnosed(ColumnSummary summary) {
    return isnan(summary.rhat) && isnan(summary.ess_bulk) && isnan(summary.ess_tail);
}

static bool ranked_alike(ColumnSummary one, ColumnSummary other) {
    return one.rhat == other.rhat && one.ess_bulk == other.ess_bulk && one.ess_tail == other.ess_tail;
}

Test(summary, a_constant_is_marked) {
    const double draws[] = {0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1, 0.1};
    ColumnSummary summary = series_summarize(draws, 2, 4);
    cr_expect(summary.constant && undiagnosed(summary));
    cr_expect(summary.mean == 0.1 && summary.sd == 0 && summary.mcse == 0 && summary.hdi_high == 0.1);
    cr_expect(summary.histogram.bin_count == 1 && summary.histogram.counts[0] == 8);
}

Test(summary, chains_stuck_at_different_values_fail) {
    double draws[300];
    for (size_t chains = 2; chains <= 3; chains++) {
        for (size_t index = 0; index < COUNT_OF(draws); index++)
            draws[index] = 0.1 + floor((double)index / 100) / 3;
        ColumnSummary summary = series_summarize(draws, chains, 100);
        cr_expect(!summary.constant && summary.rhat == INFINITY && summary.ess_bulk < 5);
    }
}

Test(summary, a_nearly_sure_boolean_has_the_tail_ess_of_its_bulk) {
    double draws[4000];
    Random random = random_stream((RandomKey){.seed = 1});
    double sum = 0;
    for (size_t index = 0; index < COUNT_OF(draws); index++)
        sum += draws[index] = random_uniform(&random) < 0.98;
    ColumnSummary summary = series_summarize(draws, 4, 1000);
    cr_expect(summary.mean == sum / 4000);
    cr_expect(summary.ess_tail == summary.ess_bulk && summary.ess_tail > 3000 && summary.rhat < 1.01);
    cr_expect(summary.histogram.bin_count == 2 && summary.histogram.counts[1] == (size_t)sum);
}

Test(summary, few_draws_have_estimates_but_no_diagnostics) {
    const double draws[] = {1.5, 2.5, 5};
    cr_expect(isnan(summarize_chains(NULL, 0).mean) && !series_summarize(draws, 2, 0).count);
    cr_expect(series_summarize(draws, 1, 1).mean == 1.5);
    ColumnSummary two = series_summarize(draws, 2, 1);
    cr_expect(two.mean == 2 && two.median == 2 && two.sd == sqrt(0.5) && isnan(two.mcse) && undiagnosed(two));
    ColumnSummary three = series_summarize(draws, 1, 3);
    cr_expect(three.mean == 3 && three.median == 2.5 && undiagnosed(three));
}

Test(summary, uneven_chains_are_diagnosed_over_their_common_length) {
    double *draws = series_make((Recipe){SMOOTH, 1, 1000, .memory = 0.5}, 2);
    ColumnSummary uneven =
        summarize_chains((Series[]){{draws, 697}, {NULL, 0}, {draws + 697, 3}, {draws + 700, 300}}, 4);
    ColumnSummary even = summarize_chains((Series[]){{draws, 300}, {draws + 700, 300}}, 2);
    ColumnSummary pooled = series_summarize(draws, 1, 1000);
    cr_expect(uneven.rhat == even.rhat && uneven.ess_bulk == even.ess_bulk);
    cr_expect(uneven.count == 1000 && uneven.median == pooled.median && uneven.hdi_low == pooled.hdi_low);
    cr_expect(fabs(uneven.mean - pooled.mean) < 1e-15);
    free(draws);
}

Test(summary, infinities_keep_their_ranks_and_nan_spoils_all) {
    double *draws = series_make((Recipe){SMOOTH, 4, 100, .memory = 0.5}, 3);
    draws[7] = 1e9;
    ColumnSummary finite = series_summarize(draws, 4, 100);
    draws[7] = INFINITY;
    ColumnSummary infinite = series_summarize(draws, 4, 100);
    cr_expect(ranked_alike(finite, infinite) && infinite.median == finite.median);
    cr_expect(infinite.nonfinite == 1 && infinite.mean == INFINITY && isnan(infinite.sd) &&
              isnan(infinite.mcse));
    draws[0] = NAN;
    ColumnSummary spoiled = series_summarize(draws, 4, 100);
    cr_expect(spoiled.nonfinite == 2 && isnan(spoiled.mean) && isnan(spoiled.median) && undiagnosed(spoiled));
    free(draws);
}

Test(summary, moments_survive_any_scale) {
    const int exponents[] = {-900, 1020};
    for (size_t choice = 0; choice < COUNT_OF(exponents); choice++) {
        double *draws = series_make((Recipe){SMOOTH, 4, 100, .memory = 0.5}, 4);
        ColumnSummary plain = series_summarize(draws, 4, 100);
        double factor = ldexp(1, exponents[choice]);
        for (size_t index = 0; index < 400; index++)
            draws[index] *= factor;
        ColumnSummary scaled = series_summarize(draws, 4, 100);
        cr_expect(ranked_alike(plain, scaled) && scaled.mean == plain.mean * factor);
        cr_expect(scaled.sd == plain.sd * factor && scaled.mcse == plain.mcse * factor);
        free(draws);
    }
}

Test(summary, moments_are_exact_far_from_zero) {
    double draws[4000];
    for (size_t index = 0; index < COUNT_OF(draws); index++)
        draws[index] = 5e7 + (index % 2 ? 3 : -1) * 0x1p-27;
    ColumnSummary summary = series_summarize(draws, 4, 1000);
    cr_expect(summary.mean == 5e7 + 0x1p-27 && summary.sd == sqrt(4000.0 / 3999) * 0x1p-26);
}

Test(summary, histograms_have_equal_bins) {
    double draws[25];
    for (size_t index = 0; index < COUNT_OF(draws); index++)
        draws[index] = (double)index;
    Histogram whole = series_summarize(draws, 1, 25).histogram;
    cr_expect(whole.bin_count == 9 && whole.low == 0 && whole.high == 27);
    cr_expect(whole.counts[0] == 3 && whole.counts[7] == 3 && whole.counts[8] == 1);
    for (size_t index = 0; index < COUNT_OF(draws); index++)
        draws[index] += 0.5;
    Histogram real = series_summarize(draws, 1, 20).histogram;
    cr_expect(real.bin_count == STATS_BIN_COUNT && real.low == 0.5 && real.high == 19.5);
    for (size_t bin = 0; bin < STATS_BIN_COUNT; bin++)
        cr_expect(real.counts[bin] == 2);
}

static double awkward_draw(Random *random, unsigned kinds) {
    static const double EDGES[] = {0, -0.0, INFINITY, -INFINITY, DBL_MAX, -DBL_MAX, DBL_TRUE_MIN};
    uint64_t kind = random_below(random, 5);
    while (!(kinds >> kind & 1))
        kind = (kind + 1) % 5;
    const double choices[] = {random_normal(random), (double)random_below(random, 7),
                              1 + DBL_EPSILON * (double)random_below(random, 500),
                              exp(150 * random_normal(random)), EDGES[random_below(random, COUNT_OF(EDGES))]};
    return choices[kind];
}

static int compare_draws(const void *left, const void *right) {
    return (*(const double *)left > *(const double *)right) -
           (*(const double *)left < *(const double *)right);
}

Test(summary, a_reused_workspace_orders_awkward_draws_as_qsort_does) {
    StatsWorkspace *workspace = stats_workspace_new();
    Random random = random_stream((RandomKey){.seed = 5});
    double draws[1501];
    for (unsigned round = 0; round < 620; round++) {
        size_t count = 1 + 2 * random_below(&random, round % 2 ? 750 : 12);
        for (size_t index = 0; index < count; index++)
            draws[index] = awkward_draw(&random, 1 + round % 31);
        ColumnSummary reused = stats_summarize(workspace, &(Series){draws, count}, 1, 0.5);
        ColumnSummary fresh = series_summarize(draws, 1, count);
        cr_assert(ranked_alike(reused, fresh) || (undiagnosed(reused) && undiagnosed(fresh)), "round %u",
                  round);
        size_t binned = 0;
        for (size_t bin = 0; bin < reused.histogram.bin_count; bin++)
            binned += reused.histogram.counts[bin];
        cr_assert(binned + reused.nonfinite == count, "round %u", round);
        Levels levels = {};
        double copy[COUNT_OF(draws) + STATS_PADDING];
        memcpy(copy, draws, count * sizeof *draws);
        levels_find(&levels, copy, count, count, stats_kernels_portable.extent(copy, count));
        qsort(draws, count, sizeof *draws, compare_draws);
        size_t misplaced = 0;
        for (size_t index = 0; index < count; index++)
            misplaced += levels.sorted.items[index] != draws[index] ||
                         levels.values.items[levels.of_draw.items[index]] != copy[index];
        cr_assert(!misplaced && reused.median == draws[count / 2], "round %u", round);
        levels_free(&levels);
    }
    stats_workspace_free(workspace);
}
