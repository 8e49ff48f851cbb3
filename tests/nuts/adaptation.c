#include "chains.h"

#include <criterion/criterion.h>
#include <math.h>

enum { SEEDS = 4 };

static void expect_easy_at_each_seed(const Target *target, size_t most_gradients) {
    for (uint64_t seed = 0; seed < SEEDS; seed++)
        expect_easy(target, seed, most_gradients);
}

Test(starts, far_from_zero) {
    Target target = target_normal(3, 0);
    target.means[0] = 5e7;
    target.sds[0] = 0.05;
    expect_easy_at_each_seed(&target, 30000);
}

Test(starts, far_from_zero_with_an_unknown_scale) {
    Target target = target_regression(0, 0, 100, 5e7, 0.5);
    expect_easy_at_each_seed(&target, 30000);
}

Test(starts, scales_twelve_orders_apart) {
    Target target = target_normal(13, 0.3);
    target_spread(&target, 1e-6, 1e6);
    expect_easy_at_each_seed(&target, 50000);
}

Test(starts, an_enormous_gradient) {
    Target target = target_normal(2, 0);
    target.means[0] = 1e6;
    target.sds[0] = 1e-6;
    expect_easy_at_each_seed(&target, 30000);
}

Test(starts, collinear_uncentred_predictors) {
    Target few = target_regression(3, 0.9999, 1000, 5e7, 0.5);
    expect_easy_at_each_seed(&few, 45000);
    Target many = target_regression(24, 0.999, 5000, 8, 0.12);
    expect_easy(&many, 1, 60000);
}

Test(starts, no_gradient_at_all) {
    Target target = target_normal(5, 0);
    target_spread(&target, 1e-6, 1e6);
    Fit fit = fit_chains(&target, default_settings(&target, 1), 1000, target.means);
    expect_moments(&fit, 3000);
    free(fit.draws);
}

/* On the way to distant data, a large sigma hides the groups, and tau is free to collapse. */
Test(starts, rich_groups_stay_out_of_the_neck) {
    Target target = target_hierarchy(20, 1000);
    NutsSettings settings = default_settings(&target, 1);
    for (; settings.chain < 60; settings.chain++) {
        Nuts *nuts = start_chain(&settings);
        advance_chain(nuts, &target, settings.warmup);
        cr_expect_lt(fabs(nuts_position(nuts)[0] - target.means[0]), 6 * target.sds[0]);
        nuts_free(nuts);
    }
    expect_easy(&target, 2, 60000);
}

static double rising(const Target *target, const double *x, double *gradient) {
    gradient[0] = target->shape;
    gradient[1] = 0;
    return target->shape * x[0];
}

Test(starts, an_improper_density_still_ends) {
    for (int slope = 0; slope < 2; slope++) {
        Target target = {.dimension = 2, .density = rising, .shape = slope};
        NutsSettings settings = default_settings(&target, 1);
        Nuts *nuts = start_chain(&settings);
        advance_chain(nuts, &target, settings.warmup + 10);
        cr_expect(isfinite(nuts_position(nuts)[0]) && isfinite(nuts_position(nuts)[1]));
        nuts_free(nuts);
    }
}

Test(schedule, any_length_of_warm_up_works) {
    const size_t lengths[] = {0, 1, 2, 5, 19, 20, 21, 27, 50, 150, 3000};
    Target target = target_normal(4, 0.5);
    target_spread(&target, 0.01, 100);
    target.means[1] = 1000;
    for (size_t i = 0; i < COUNT_OF(lengths); i++) {
        NutsSettings settings = default_settings(&target, i);
        settings.warmup = lengths[i];
        Fit fit = fit_chains(&target, settings, 1000, NULL);
        expect_moments(&fit, 1000);
        free(fit.draws);
    }
}

Test(schedule, the_metric_is_frozen_after_warm_up) {
    Target target = target_log_gamma(3, 2);
    NutsSettings settings = default_settings(&target, 1);
    Nuts *nuts = start_chain(&settings);
    double before[3];
    double after[3];
    advance_chain(nuts, &target, settings.warmup);
    nuts_metric_diagonal(nuts, before);
    advance_chain(nuts, &target, 2000);
    nuts_metric_diagonal(nuts, after);
    cr_expect(before[0] == after[0] && before[1] == after[1] && before[2] == after[2]);
    nuts_free(nuts);
}

static void expect_rank(const Target *target, double gradient_cost, size_t least, size_t most) {
    NutsSettings settings = default_settings(target, 1);
    settings.gradient_cost = gradient_cost;
    Fit fit = fit_chains(target, settings, 500, NULL);
    cr_expect(fit.least_rank >= least && fit.most_rank <= most, "ranks %zu to %zu", fit.least_rank,
              fit.most_rank);
    expect_moments(&fit, 1000);
    free(fit.draws);
}

Test(metric, is_diagonal_low_rank_or_dense_as_the_correlations_need) {
    Target independent = target_log_gamma(100, 10);
    Target one_wide_direction = target_normal(200, 0.5);
    Target chain = target_chain(30, 0.95);
    expect_rank(&independent, 1000, 0, 0);
    expect_rank(&one_wide_direction, 500, 1, 3);
    expect_rank(&chain, 100, 30, 30);
}

/* The funnel's first coordinate has a variance of 0.09, and its gradient one of 60. */
Test(metric, gives_a_shared_scale_more_than_its_balanced_width) {
    Target target = target_funnel(100, 0.3);
    double total = 0;
    for (uint64_t seed = 0; seed < 10; seed++) {
        NutsSettings settings = default_settings(&target, seed);
        Nuts *nuts = start_chain(&settings);
        advance_chain(nuts, &target, settings.warmup);
        double variances[100];
        nuts_metric_diagonal(nuts, variances);
        total += variances[0];
        nuts_free(nuts);
    }
    cr_expect_gt(total / 10, 1.3 * sqrt(0.09 / 60));
}

Test(metric, takes_in_weak_correlations_only_for_a_costly_gradient) {
    Target target = target_chain(64, 0.35);
    expect_rank(&target, 10, 0, 8);
    expect_rank(&target, 1e5, 9, 64);
}

Test(metric, matches_the_variances_of_a_normal) {
    Target targets[] = {target_normal(5, 0), target_chain(6, 0.9), target_normal(60, 0.7)};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        target_spread(&targets[i], 0.001, 1000);
        NutsSettings settings = default_settings(&targets[i], 1);
        Nuts *nuts = start_chain(&settings);
        advance_chain(nuts, &targets[i], settings.warmup);
        double variances[TARGET_LARGEST];
        nuts_metric_diagonal(nuts, variances);
        for (size_t k = 0; k < settings.dimension; k++)
            cr_expect_float_eq(sqrt(variances[k]) / targets[i].sds[k], 1, i < 2 ? 1e-6 : 0.1);
        nuts_free(nuts);
    }
}
