/* Plots of weighted runs. */
#include "plot/study.h"
#include "workflow/fit.h"
#include "workflow/project.h"

#include <criterion/criterion.h>
#include <math.h>

/* A filter draws its last step from the prior, so only the weights move it from 0.5 to 0.75. */
Test(weighted, draws_count_by_their_weights) {
    Project project = {};
    Error error = {};
    ProjectRequest request = {.path = "model",
                              .text = "sample x[0] ~ Normal(0, 1)\nfor t in 0..3 {\n"
                                      "  sample x[t + 1] ~ Normal(x[t], 1)\n  sample a[t] ~ Bernoulli(0.5)\n"
                                      "  observe 1 ~ Bernoulli(if a[t] then 0.75 else 0.25)\n}\n"};
    cr_assert(project_open(&project, &request, &error), "%s", error.message);
    Fit fit = {.problem = &project.problem,
               .recipe = project.recipe,
               .kind = RUN_FIT,
               .settings = {.method = METHOD_SMC,
                            .seed = 1,
                            .draws = 4000,
                            .particles = 4000,
                            .warmup = WARMUP_BY_METHOD,
                            .thin = 1}};
    Warnings warnings = {};
    Store *store = store_open(NULL, STORE_WRITE, &error);
    Run *run = fit_run(store, &fit, &warnings, &error);
    cr_assert(run, "%s", error.message);
    size_t count = run_facts(run)->total_draws;
    DrawStatistics *statistics = NEW(DrawStatistics, count);
    cr_assert(run_statistics(run, statistics, &error));
    bool weighted = false;
    for (size_t draw = 1; draw < count; draw++)
        weighted |= statistics[draw].log_weight != statistics[0].log_weight;
    cr_expect(weighted);
    StudyRequest wanted = {.summary = {.only = {&(const char *){"a[2]"}, 1}, .hdi_mass = 0.94}};
    Study study;
    Plots plots = {};
    cr_assert(study_open(&study, &project, run, &wanted, &error) &&
                  describe_posteriors(&plots, &study, &error),
              "%s", error.message);
    const Plot *plot = plots.plots.items;
    const Curve *posterior = plot->curves.items;
    cr_assert_eq(posterior->points.count, 4);
    size_t row = plot->rows.items[0][0] == 't' ? 0 : 1; /* of true */
    cr_expect_float_eq(posterior->points.items[2 * row + 1].x, 0.75, 2 / sqrt((double)count));
    plots_free(&plots);
    study_close(&study);
    free(statistics);
    free(warnings.items);
    run_close(run);
    store_close(store);
    project_close(&project);
}
