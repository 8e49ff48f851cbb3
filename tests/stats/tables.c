/* The weighted figures, against plain sums over every draw. */
#include "stats/sorted.h"

#include <criterion/criterion.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { MOST = 700, CASES = 120, QUANTILES = 1000 };

typedef struct Sample {
    size_t count;
    bool whole;
    double numbers[MOST], weights[MOST], total;
} Sample;

/* Runs of copies, as resampling leaves them. Whole numbers also repeat far apart. */
static Sample make_sample(uint64_t seed) {
    Random random = random_stream((RandomKey){.seed = seed});
    Sample sample = {.count = seed < 20 ? seed + 1 : 1 + random_below(&random, MOST), .whole = seed % 3 == 0};
    double number = 0;
    for (size_t index = 0; index < sample.count; index++) {
        if (!index || !random_below(&random, 1 + seed % 7))
            number = 4 * random_normal(&random);
        sample.numbers[index] = sample.whole ? round(number) : number;
        sample.total += sample.weights[index] = exp(2 * random_normal(&random));
    }
    return sample;
}

static double plain_quantile(const Sample *sorted, double level) {
    size_t index = 0;
    for (double below = sorted->weights[0]; index + 1 < sorted->count && below < level * sorted->total;)
        below += sorted->weights[++index];
    return sorted->numbers[index];
}

static double plain_hdi_width(const Sample *sorted, double mass) {
    double narrowest = INFINITY;
    for (size_t start = 0; start < sorted->count; start++) {
        double held = 0;
        for (size_t end = start; end < sorted->count; end++) {
            held += sorted->weights[end];
            if (held >= mass * sorted->total) {
                narrowest = fmin(narrowest, sorted->numbers[end] - sorted->numbers[start]);
                break;
            }
        }
    }
    return narrowest;
}

static double plain_moment(const Sample *sample, double centre, double power) {
    double sum = 0;
    for (size_t index = 0; index < sample->count; index++)
        sum += sample->weights[index] * pow(sample->numbers[index] - centre, power);
    return sum / sample->total;
}

Test(tables, merged_runs_give_the_plain_figures) {
    for (uint64_t seed = 0; seed < CASES; seed++) {
        Sample sample = make_sample(seed);
        ColumnSummary summary = stats_describe(sample.numbers, sample.weights, sample.count, 0.9);
        gsl_sort2(sample.numbers, 1, sample.weights, 1, sample.count);
        cr_assert_float_eq(summary.mean, plain_moment(&sample, 0, 1), 1e-11);
        cr_assert_float_eq(summary.sd, sqrt(plain_moment(&sample, summary.mean, 2)), 1e-11);
        cr_assert_eq(summary.median, plain_quantile(&sample, 0.5));
        cr_assert_eq(summary.hdi_high - summary.hdi_low, plain_hdi_width(&sample, 0.9));
        double quantiles[QUANTILES];
        for (size_t index = 0; index < QUANTILES; index++)
            quantiles[index] = plain_quantile(&sample, ((double)index + 0.5) / QUANTILES);
        Histogram histogram = sorted_histogram(quantiles, QUANTILES, sample.whole);
        cr_assert(summary.histogram.low == histogram.low && summary.histogram.high == histogram.high);
        cr_assert_arr_eq(summary.histogram.counts, histogram.counts, sizeof histogram.counts);
    }
}

Test(tables, effective_sizes_are_the_plain_ones_on_any_scale) {
    StatsWorkspace *workspace = stats_workspace_new();
    for (uint64_t seed = 0; seed < CASES; seed++) {
        Sample sample = make_sample(seed);
        double mean = plain_moment(&sample, 0, 1);
        double sd = sqrt(plain_moment(&sample, mean, 2));
        double terms[MOST];
        double squares = 0;
        for (size_t index = 0; index < sample.count; index++) {
            double share = sample.weights[index] / sample.total;
            squares += share * share;
            terms[index] = share * (double)sample.count * (sample.numbers[index] - mean) / sd;
            sample.weights[index] *= seed % 2 ? 1e-250 : 1e250;
        }
        cr_assert_float_eq(stats_weights_ess(sample.weights, sample.count) * squares, 1, 1e-12);
        Series chain = {sample.numbers, sample.count};
        ColumnSummary summary = stats_summarize_weighted(workspace, &chain, 1, sample.weights, 0.9);
        if (summary.constant)
            continue;
        double error = stats_summarize(workspace, &(Series){terms, sample.count}, 1, 0.9).mcse;
        cr_assert_float_eq(summary.ess_bulk / fmin(1 / squares, pow(error, -2)), 1, 1e-9, "seed %d",
                           (int)seed);
    }
    stats_workspace_free(workspace);
}

Test(tables, every_copy_that_is_not_finite_counts) {
    const double weights[] = {1, 1, 1, 1, 1};
    ColumnSummary summary = stats_describe((double[]){INFINITY, INFINITY, 1, 2, 3}, weights, 5, 0.5);
    cr_expect(summary.nonfinite == 2 && summary.median == 3 && summary.mean == INFINITY);
    summary = stats_describe((double[]){1, NAN, NAN, -INFINITY, 3}, weights, 5, 0.5);
    cr_expect(summary.nonfinite == 3 && isnan(summary.median));
}

Test(tables, searches_agree_with_counting) {
    enum { LONGEST = 40 };
    double sorted[LONGEST];
    double edges[LONGEST];
    for (size_t index = 0; index < LONGEST; index++) {
        sorted[index] = floor((double)index / 3);
        edges[index] = (double)index / 2 - 1;
    }
    for (size_t count = 0; count <= LONGEST; count++) {
        size_t below[LONGEST];
        sorted_count_below_each(sorted, count, edges, LONGEST, below);
        for (size_t edge = 0; edge < LONGEST; edge++) {
            size_t counted = 0;
            while (counted < count && sorted[counted] < edges[edge])
                counted++;
            cr_assert_eq(below[edge], counted);
        }
    }
}
