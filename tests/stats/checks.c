/* The reference figures are those of ArviZ 0.23.4 (loo, compare, psislw and psens) on the same draws. */
#include "stats/checks.h"

#include "stats/psis.h"

#include <criterion/criterion.h>
#include <gsl/gsl_cdf.h>
#include <gsl/gsl_sort_double.h>
#include <math.h>

enum { DRAWS = 4000 };

static double level(size_t draw) {
    return fmod(((double)draw + 0.5) * 0.6180339887498949, 1);
}

static double mean_in(size_t draw) {
    return 0.5 * gsl_cdf_ugaussian_Pinv(level(draw));
}

static HeldOutFigures hold_out(double datum, double sd, double efficiency) {
    HeldOut row = held_out_open(psis_tail_length(DRAWS, efficiency));
    for (size_t draw = 0; draw < DRAWS; draw++)
        held_out_add(&row, &(double){-0.5 * pow((datum - mean_in(draw)) / sd, 2) - log(sd)}, 1, 1);
    HeldOutFigures figures = held_out_finish(&row);
    held_out_close(&row);
    return figures;
}

Test(psis, agrees_with_arviz) {
    static const double DATA[] = {0, 1, 3, 6, 40};
    static const struct {
        double efficiency, elpd[5], k[5], p_loo, se;
    } CASES[] = {{1,
                  {-0.143835588, -0.812522286, -6.131503685, -23.648700453, -867.458916211},
                  {0.263451826, 0.400349617, 0.717699531, 1.249949093, 6.775205803},
                  139.6310265,
                  769.2408499},
                 {0.3,
                  {-0.14381858, -0.812344601, -6.146167118, -23.903438623, -870.47822198},
                  {0.263661474, 0.393032273, 0.74764347, 1.354801552, 7.542311508},
                  142.9195392,
                  771.8856704}};
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        double elpd[COUNT_OF(DATA)];
        double p_loo = 0;
        for (size_t row = 0; row < COUNT_OF(DATA); row++) {
            HeldOutFigures figures = hold_out(DATA[row], 1, CASES[index].efficiency);
            cr_expect_float_eq(figures.elpd, CASES[index].elpd[row], 1e-7);
            cr_expect_float_eq(figures.pareto_k, CASES[index].k[row], 1e-7);
            elpd[row] = figures.elpd;
            p_loo += figures.p_loo;
        }
        cr_expect_float_eq(p_loo, CASES[index].p_loo, 1e-6);
        cr_expect_float_eq(psis_sum_error(elpd, COUNT_OF(DATA)), CASES[index].se, 1e-6);
    }
}

Test(psis, stacks_as_arviz_does) {
    static const double DATA[] = {-1.5, -1, 0, 0.5, 1, 2.5, 3};
    double elpd[3][COUNT_OF(DATA)];
    for (size_t row = 0; row < COUNT_OF(DATA); row++) {
        elpd[0][row] = hold_out(DATA[row], 1, 1).elpd;
        elpd[1][row] = hold_out(DATA[row] - 2, 1, 1).elpd;
        elpd[2][row] = hold_out(DATA[row] - 0.5, 9, 1).elpd;
    }
    double weights[3];
    psis_stack((const double *[]){elpd[0], elpd[1], elpd[2]}, 3, COUNT_OF(DATA), weights);
    cr_expect_float_eq(weights[0], 0.6451, 1e-3);
    cr_expect_float_eq(weights[1], 0.3549, 1e-3);
    cr_expect_float_eq(weights[2], 0, 1e-9);
}

Test(psis, a_density_with_two_values_has_no_tail) {
    HeldOut row = held_out_open(psis_tail_length(DRAWS, 1));
    for (size_t draw = 0; draw < DRAWS; draw++)
        held_out_add(&row, &(double){log(draw % 4 ? 0.8 : 0.1)}, 1, 1);
    HeldOutFigures figures = held_out_finish(&row);
    cr_expect(isnan(figures.pareto_k));
    cr_expect_float_eq(figures.elpd, -log(0.75 / 0.8 + 0.25 / 0.1), 1e-12);
    held_out_close(&row);
}

Test(weighting, distance_agrees_with_arviz) {
    static const double CASES[][2] = {{0.01, 0.001383350259}, {1, 0.1106986010}};
    double sorted[DRAWS];
    double weights[DRAWS];
    for (size_t draw = 0; draw < DRAWS; draw++)
        sorted[draw] = mean_in(draw);
    gsl_sort(sorted, 1, DRAWS);
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        for (size_t draw = 0; draw < DRAWS; draw++)
            weights[draw] = -CASES[index][0] * exp(sorted[draw]);
        psis_smooth(weights, DRAWS);
        stats_weights_from_logs(weights, DRAWS);
        cr_expect_float_eq(stats_weighting_distance(sorted, weights, DRAWS) / CASES[index][1], 1, 1e-3);
    }
}

Test(uniformity, false_alarms_come_at_the_stated_rate) {
    Random random = random_stream((RandomKey){.seed = 1});
    double alarms = 0;
    for (int round = 0; round < 4000; round++) {
        Uniformity uniformity = {};
        while (uniformity.count < 100)
            uniformity_add(&uniformity, random_uniform(&random));
        alarms += uniformity_p_value(&uniformity) < 0.05;
    }
    cr_expect_float_eq(alarms, 200, 55);
}

typedef double Sample(Random *random);

/* Each draw stays for `repeats`, as in a chain that rejects. */
static ColumnSummary shape_of(Sample *sample, uint64_t seed, size_t repeats, double mass) {
    Random random = random_stream((RandomKey){.seed = seed});
    double draws[DRAWS];
    for (size_t draw = 0; draw < DRAWS; draw++)
        draws[draw] = draw % repeats ? draws[draw - 1] : sample(&random);
    StatsWorkspace *workspace = stats_workspace_new();
    ColumnSummary summary = stats_summarize(workspace, &(Series){draws, DRAWS}, 1, mass);
    stats_workspace_free(workspace);
    return summary;
}

static double cauchy(Random *random) {
    return 3 + tan(M_PI * random_uniform(random));
}

static double exponential(Random *random) {
    return -log(random_uniform(random));
}

static double gamma_3(Random *random) {
    double total = 0;
    for (int term = 0; term < 3; term++)
        total += exponential(random);
    return total;
}

static double geometric(Random *random) {
    return floor(3 * exponential(random));
}

static double two_humps(Random *random) {
    double centre = random_uniform(random) < 0.3 ? -4 : 4;
    return centre + random_normal(random);
}

static double two_whole_humps(Random *random) {
    return round(2 * two_humps(random));
}

Test(shape, one_peak_has_its_mode_and_one_interval) {
    static const struct {
        Sample *sample;
        double mode, tolerance;
    } CASES[] = {{random_normal, 0, 0.25}, {cauchy, 3, 0.25}, {exponential, 0, 0.1},
                 {gamma_3, 2, 0.45},       {geometric, 0, 0}, {random_uniform, 0.5, 0.5}};
    for (size_t index = 0; index < COUNT_OF(CASES); index++)
        for (uint64_t seed = 0; seed < 40; seed++) {
            ColumnSummary summary = shape_of(CASES[index].sample, seed, 1, 0.94);
            cr_expect_float_eq(summary.mode, CASES[index].mode, CASES[index].tolerance, "%zu: %g", index,
                               summary.mode);
            cr_expect_eq(summary.interval_count, 0, "case %zu", index);
            cr_expect_eq(shape_of(CASES[index].sample, seed, 8, 0.94).interval_count, 0, "sticky case %zu",
                         index);
            cr_expect_eq(shape_of(CASES[index].sample, seed, 8, 0.5).interval_count, 0, "half of case %zu",
                         index);
        }
}

/* At equal densities, the humps reach 1.565 and 2.035 from their centres. */
Test(shape, two_peaks_have_two_intervals) {
    for (uint64_t seed = 0; seed < 20; seed++) {
        ColumnSummary summary = shape_of(two_humps, seed, 1, 0.94);
        cr_assert_eq(summary.interval_count, 2);
        cr_expect_float_eq(summary.mode, 4, 0.3);
        cr_expect_float_eq(summary.intervals[0].low, -5.565, 0.35);
        cr_expect_float_eq(summary.intervals[0].high, -2.435, 0.35);
        cr_expect_float_eq(summary.intervals[1].low, 1.965, 0.35);
        cr_expect_float_eq(summary.intervals[1].high, 6.035, 0.35);
        cr_expect_eq(shape_of(two_whole_humps, seed, 1, 0.94).interval_count, 2);
        cr_expect_eq(shape_of(two_humps, seed, 1, 0.3).interval_count, 0);
    }
}
