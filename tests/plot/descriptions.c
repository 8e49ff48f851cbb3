/* What plots say, against known answers. */
#include "../cli/expect.h"
#include "plot/axis.h"
#include "plot/study.h"

#include <gsl/gsl_randist.h>

typedef struct Scene {
    Shell shell;
    Store *store;
    Run *run;
    Project project;
    Study study;
    Plots plots;
} Scene;

/* Fits the model, and describes one kind of plot. */
static const Plot *scene_open(Scene *scene, const char *model, const char *options, Describe *describe,
                              const char *only) {
    *scene = (Scene){.shell = shell_open()};
    shell_write(&scene->shell, "m.prob", model);
    shell_succeed(&scene->shell, "prob run m.prob --store %s/m.trace --seed 1 %s", scene->shell.folder,
                  options);
    char path[64];
    snprintf(path, sizeof path, "%s/m.trace", scene->shell.folder);
    Error error = {};
    scene->store = store_open(path, STORE_READ, &error);
    cr_assert(scene->store, "%s", error.message);
    scene->run = run_open(scene->store, RUN_LATEST, &error);
    StudyRequest request = {.summary = {.only = {&only, only != NULL}, .hdi_mass = 0.94, .threads = 1}};
    cr_assert(scene->run && project_open_run(&scene->project, scene->run, NULL, &error) &&
                  study_open(&scene->study, &scene->project, scene->run, &request, &error) &&
                  describe(&scene->plots, &scene->study, &error),
              "%s", error.message);
    return scene->plots.plots.items;
}

static void scene_close(Scene *scene) {
    plots_free(&scene->plots);
    study_close(&scene->study);
    project_close(&scene->project);
    run_close(scene->run);
    store_close(scene->store);
    shell_close(&scene->shell);
}

static const Curve *curve_of(const Plot *plot, const char *start) {
    const Curve *found = NULL;
    for (size_t index = 0; index < plot->curves.count; index++)
        if (plot->curves.items[index].label &&
            !strncmp(plot->curves.items[index].label, start, strlen(start)))
            found = &plot->curves.items[index];
    cr_assert(found && found->points.count, "`%s` has no curve `%s`", plot->title, start);
    return found;
}

static void expect_normal(const Curve *curve, double mean, double sd, double share_of_peak) {
    for (size_t index = 0; index < curve->points.count; index++) {
        Point point = curve->points.items[index];
        cr_expect_float_eq(point.y, gsl_ran_gaussian_pdf(point.x - mean, sd),
                           share_of_peak * gsl_ran_gaussian_pdf(0, sd), "%s at %g", curve->label, point.x);
    }
}

#define ONE_NORMAL "data y = 2\nsample x ~ Normal(0, 1)\nobserve y ~ Normal(x, 1)\n"

Test(descriptions, one_choice_has_exact_curves) {
    Scene scene;
    const Plot *plot = scene_open(&scene, ONE_NORMAL, "", describe_posteriors, NULL);
    expect_normal(curve_of(plot, "prior"), 0, 1, 1e-9);
    expect_normal(curve_of(plot, "posterior"), 1, M_SQRT1_2, 0.01);
    const Curve *likelihood = curve_of(plot, "likelihood");
    for (size_t index = 0; index < likelihood->points.count; index++) {
        Point point = likelihood->points.items[index];
        cr_expect_float_eq(point.y, exp(-pow(point.x - 2, 2) / 2) / sqrt(M_PI), 0.01);
    }
    scene_close(&scene);
}

Test(descriptions, a_dependent_prior_comes_from_forward_runs) {
    Scene scene;
    const Plot *plot =
        scene_open(&scene, ONE_NORMAL "sample z ~ Normal(x, 1)\n", "", describe_posteriors, "z");
    expect_normal(curve_of(plot, "prior"), 0, M_SQRT2, 0.12);
    expect_normal(curve_of(plot, "posterior"), 1, sqrt(1.5), 0.12);
    scene_close(&scene);
}

Test(descriptions, a_prior_that_differs_by_branch_is_not_taken_from_one) {
    Scene scene;
    const char *model =
        "sample c ~ Bernoulli(0.5)\nif c { sample x ~ Normal(-3, 1) } else { sample x ~ Normal(3, 1) }\n";
    const Curve *prior = curve_of(scene_open(&scene, model, "", describe_posteriors, "x"), "prior");
    double below = 0;
    for (size_t index = 1; index < prior->points.count; index++)
        if (prior->points.items[index].x < 0)
            below += prior->points.items[index].y * (prior->points.items[1].x - prior->points.items[0].x);
    cr_expect_float_eq(below, 0.5, 0.05);
    scene_close(&scene);
}

Test(descriptions, weighted_draws_count_by_their_weights) {
    Scene scene;
    const Plot *plot = scene_open(&scene, ONE_NORMAL "sample other ~ Normal(0, 1)\n",
                                  "--method smc --particles 20000", describe_posteriors, "x");
    expect_normal(curve_of(plot, "posterior"), 1, M_SQRT1_2, 0.12);
    scene_close(&scene);
}

Test(descriptions, labels_have_their_probabilities_and_priors) {
    Scene scene;
    const char *model = "data y = true\nsample k ~ Categorical([0.2, 0.8], labels: [\"a\", \"b\"])\n"
                        "observe y ~ Bernoulli(if k == \"a\" then 0.9 else 0.075)\n";
    const Plot *plot = scene_open(&scene, model, "", describe_posteriors, NULL);
    cr_expect_eq(plot->rows.items[0][0], 'a');
    cr_expect_float_eq(curve_of(plot, "posterior")->points.items[1].x, 0.75, 0.04);
    cr_expect_float_eq(curve_of(plot, "prior")->points.items[0].x, 0.2, 1e-9);
    scene_close(&scene);
}

Test(descriptions, tied_draws_have_level_ranks) {
    Scene scene;
    const Plot *plot =
        scene_open(&scene, "sample c ~ Bernoulli(0.3)\n", "--draws 4000", describe_ranks, NULL);
    const Curve *chain = curve_of(plot, "chain 2");
    for (size_t index = 0; index < chain->points.count; index++)
        cr_expect_float_eq(chain->points.items[index].y, 1, 0.35);
    scene_close(&scene);
}

Test(descriptions, pairs_mark_every_divergence) {
    Scene scene;
    const char *model = "sample v ~ Normal(0, 3)\nsample x ~ Normal(0, exp(v))\n";
    const Plot *plot =
        scene_open(&scene, model,
                   "--method nuts --without recentre --without draw-forward --target-accept 0.5 --draws 150",
                   describe_pairs, NULL);
    cr_expect_eq(curve_of(plot, "divergence")->points.count, run_facts(scene.run)->divergences);
    scene_close(&scene);
}

Test(descriptions, a_check_shows_a_misfit) {
    Scene scene;
    const char *model =
        "data y = concat(fill(0, 20), fill(8, 20))\nsample r ~ Gamma(2, 1)\nobserve y ~ Poisson(r)\n";
    const Plot *plot = scene_open(&scene, model, "", describe_posterior_checks, NULL);
    cr_expect_eq(curve_of(plot, "observed")->points.items[0].y, 20);
    cr_expect_lt(curve_of(plot, "90%")->points.items[1].y, 5);
    scene_close(&scene);
}

Test(descriptions, a_fan_pairs_filtered_rows_with_their_own_predictor) {
    Scene scene;
    const char *model = "data x = [9, 1, 7, 2, 8, 3, 6, 4, 5]\ndata y = [0, 2, 14, 4, 16, 6, 12, 8, 10]\n"
                        "sample b ~ Normal(0, 10)\nobserve y[x < 9] ~ Normal(b * x[x < 9], 0.01)\n";
    const Plot *plot = scene_open(&scene, model, "", describe_fans, NULL);
    const Curve *curves[] = {curve_of(plot, "observed"), curve_of(plot, "94% of fits")};
    cr_expect_eq(curves[0]->points.count, 8);
    for (size_t curve = 0; curve < COUNT_OF(curves); curve++)
        for (size_t index = 0; index < curves[curve]->points.count; index++)
            cr_expect_float_eq(curves[curve]->points.items[index].y, 2 * curves[curve]->points.items[index].x,
                               0.03);
    scene_close(&scene);
}

Test(descriptions, a_curve_has_a_fan_though_its_name_selects_other_choices) {
    Scene scene;
    const char *model = "fn line() {\nsample slope ~ Normal(2, 0.001)\npure slope * [0, 1, 2]\n}\n"
                        "let f = line()\npure {f}\n";
    const Curve *median = curve_of(scene_open(&scene, model, "", describe_fans, "f"), "median");
    cr_expect_eq(scene.plots.plots.count, 1);
    cr_assert_eq(median->points.count, 3);
    cr_expect_float_eq(median->points.items[2].y, 4, 0.01);
    scene_close(&scene);
}

Test(descriptions, each_peak_has_its_own_interval) {
    Scene scene;
    const char *model = "sample c ~ Bernoulli(0.5)\nsample e ~ Normal(0, 1)\npure {x: 20 * c + e}\n";
    const Plot *plot = scene_open(&scene, model, "", describe_posteriors, "x");
    const Curve *intervals[] = {curve_of(plot, "94% HDI"), curve_of(plot, "and")};
    for (size_t peak = 0; peak < COUNT_OF(intervals); peak++) {
        cr_expect_float_eq(intervals[peak]->points.items[0].x, 20 * (double)peak - 1.88, 0.35);
        cr_expect_float_eq(intervals[peak]->points.items[1].x, 20 * (double)peak + 1.88, 0.35);
    }
    scene_close(&scene);
}

Test(descriptions, ticks_stay_apart_at_any_scale) {
    const Axis axes[] = {{0, 1, false},
                         {1e9, 1e9 + 1, false},
                         {-1e308, 1e308, false},
                         {1e-200, 3e-200, false},
                         {-0.6, 1.6, true}};
    for (size_t index = 0; index < COUNT_OF(axes); index++) {
        Ticks ticks = axis_ticks(axes[index], 50);
        cr_expect_geq(ticks.count, 2, "axis %zu", index);
        for (size_t tick = 1; tick < ticks.count; tick++)
            cr_expect_lt(strtod(ticks.labels[tick - 1], NULL), strtod(ticks.labels[tick], NULL));
    }
}
