#include "chains.h"

#include <criterion/criterion.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

static double above_two(double z) {
    return z > 2;
}

static double below_minus_two(double z) {
    return z < -2;
}

Test(sampling, a_normal_has_its_moments_and_tails) {
    const size_t dimensions[] = {1, 2, 3, 9};
    for (size_t i = 0; i < COUNT_OF(dimensions); i++) {
        Target target = target_normal(dimensions[i], 0.5);
        Fit fit = fit_chains(&target, default_settings(&target, i), 20000, NULL);
        expect_moments(&fit, 20000);
        expect_average(&fit, 0, above_two, gsl_cdf_ugaussian_Q(2));
        cr_expect_eq(fit.divergences, 0);
        free(fit.draws);
    }
}

Test(sampling, draws_of_a_normal_are_antithetic_and_its_tails_still_mix) {
    Target target = target_normal(12, 0.3);
    Fit fit = fit_chains(&target, default_settings(&target, 1), 1000, NULL);
    for (size_t i = 0; i < target.dimension; i++) {
        ColumnSummary summary = fit_summary(&fit, i);
        cr_expect(summary.ess_bulk > 9000 && summary.ess_tail > 2000 && summary.rhat <= 1.01);
    }
    free(fit.draws);
}

/* A low target makes the weights within a tree uneven, which is where a wrong choice among them would show.
 */
Test(sampling, a_skewed_density_is_exact_at_any_acceptance_and_depth) {
    const double acceptances[] = {0.5, 0.8, 0.97, 0.8};
    Target target = target_log_gamma(3, 2);
    for (size_t i = 0; i < COUNT_OF(acceptances); i++) {
        NutsSettings settings = default_settings(&target, i);
        settings.target_acceptance = acceptances[i];
        settings.depth_limit = i == 3 ? 2 : 0;
        Fit fit = fit_chains(&target, settings, 30000, NULL);
        expect_moments(&fit, 10000);
        expect_average(&fit, 0, below_minus_two,
                       gsl_cdf_gamma_P(exp(target.means[0] - 2 * target.sds[0]), 2, 1));
        cr_expect_geq(fit.acceptance, acceptances[i] - 0.03);
        free(fit.draws);
    }
}

Test(sampling, heavy_tails_are_reached) {
    const double degrees[] = {1, 3};
    for (size_t i = 0; i < COUNT_OF(degrees); i++) {
        Target target = target_student(2, degrees[i]);
        target.sds[0] = 3; /* only a unit for the check */
        Fit fit = fit_chains(&target, default_settings(&target, i), 5000, NULL);
        expect_average(&fit, 0, above_two, gsl_cdf_tdist_Q(6, degrees[i]));
        cr_expect_eq(fit.divergences, 0);
        free(fit.draws);
    }
}

Test(sampling, a_mild_funnel_is_explored) {
    Target target = target_funnel(10, 1);
    Fit fit = fit_chains(&target, default_settings(&target, 1), 5000, NULL);
    expect_moments(&fit, 800);
    expect_average(&fit, 0, below_minus_two, gsl_cdf_ugaussian_Q(2));
    free(fit.draws);
}

Test(sampling, a_steep_side_gets_a_careful_step) {
    Target target = target_log_gamma(1, 1);
    for (uint64_t seed = 0; seed < 10; seed++) {
        Fit fit = fit_chains(&target, default_settings(&target, seed), 1000, NULL);
        cr_expect_eq(fit.divergences, 0);
        free(fit.draws);
    }
}

Test(sampling, a_deep_funnel_reports_divergences) {
    Target target = target_funnel(2, 4);
    Fit fit = fit_chains(&target, default_settings(&target, 1), 5000, NULL);
    cr_expect_gt(fit.divergences, 0);
    free(fit.draws);
}

Test(sampling, walls_are_divergences_that_leave_the_draws_right) {
    const Target targets[] = {target_walled(3, -INFINITY), target_walled(3, NAN), target_walled(3, INFINITY),
                              target_box(2)};
    for (size_t i = 0; i < COUNT_OF(targets); i++) {
        Fit fit = fit_chains(&targets[i], default_settings(&targets[i], i), 4000, NULL);
        expect_moments(&fit, 400);
        cr_expect_gt(fit.divergences, 0);
        free(fit.draws);
    }
}

Test(sampling, a_transition_describes_its_draw) {
    Target target = target_normal(20, 0);
    NutsSettings settings = default_settings(&target, 1);
    settings.depth_limit = 2;
    Nuts *nuts = start_chain(&settings);
    advance_chain(nuts, &target, settings.warmup + 1);
    double step_size = nuts_transition(nuts).step_size;
    int cut_short = 0;
    for (int draw = 0; draw < 100; draw++) {
        size_t gradients = advance_chain(nuts, &target, 1);
        NutsTransition transition = nuts_transition(nuts);
        double gradient[20];
        cr_assert(transition.log_density == target.density(&target, nuts_position(nuts), gradient));
        cr_assert(transition.energy > -transition.log_density && transition.step_size == step_size);
        cr_assert(transition.steps == gradients && gradients <= 3);
        cut_short += transition.reached_depth_limit;
    }
    cr_expect_gt(cut_short, 50);
    nuts_free(nuts);
}
