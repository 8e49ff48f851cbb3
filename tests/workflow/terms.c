/* The compiled terms against the walker's. */
#include "workflow/terms.h"

#include "workflow/fit.h"

#include <criterion/criterion.h>
#include <math.h>

enum { TERMS = 2, DRAWS = 100 };

typedef VECTOR(double) Numbers;

static size_t term_of(void *context, const Site *site) {
    (void)context;
    return site->kind == SITE_OBSERVE;
}

static bool take(void *context, const double *terms, size_t draws, Error *error) {
    (void)error;
    for (size_t cell = 0; cell < draws * TERMS; cell++)
        VECTOR_PUSH(*(Numbers *)context, terms[cell]);
    return true;
}

static void expect_agreement(const char *text) {
    Project project = {};
    Error error;
    cr_assert(project_open(&project, &(ProjectRequest){.path = "model.prob", .text = text}, &error), "%s",
              error.message);
    Store *store = store_open(NULL, STORE_WRITE, &error);
    Fit fit = {&project.problem, project.recipe,
               .settings = {.chains = 1, .draws = DRAWS, .warmup = 100, .thin = 1}};
    Run *run = fit_run(store, &fit, &project.warnings, &error);
    cr_assert(run, "%s", error.message);
    size_t *picks = terms_pick_draws(run, &error);
    Numbers found[2] = {};
    for (int walks = 0; walks < 2; walks++) {
        TermRequest request = {TERMS, term_of, take, &found[walks], .walks = walks};
        cr_assert(terms_evaluate(&project, run, picks, &request, &error), "%s", error.message);
        cr_assert_eq(found[walks].count, (size_t)TERMS * DRAWS);
    }
    for (size_t cell = 0; cell < found[0].count; cell++)
        cr_assert_float_eq(found[0].items[cell], found[1].items[cell], 1e-9, "%s", text);
    free(found[0].items);
    free(found[1].items);
    free(picks);
    run_close(run);
    store_close(store);
    project_close(&project);
}

Test(terms, the_plan_agrees_with_the_walker) {
    static const char *const MODELS[] = {
        "data y = [1, missing, 3]\nsample m ~ Normal(0, 1)\nsample s ~ Gamma(2, 2)\nobserve y ~ StudentT(4, "
        "m, s)\n",
        "sample w ~ Dirichlet([1, 2, 3])\nobserve [0, 2, 2] ~ Categorical(w)\n",
        "sample m[0..2] ~ Normal(0, 2)\nfor i in 0..4 {\n sample z[i] ~ Categorical([0.3, 0.7])\n observe i "
        "~ Normal(m[z[i]], 1)\n}\n",
        "sample b ~ Bernoulli(0.5)\nsample x ~ Normal(0, 1)\nobserve 1 ~ Normal(if b and x > 0 then x else "
        "0, 1)\n",
        "sample b ~ Bernoulli(0.5)\nif b { observe 1 ~ Normal(0, 1) } else { observe 1 ~ Normal(0, 2) }\n",
        "sample n ~ Poisson(2)\nfor i in 0..n { sample x[i] ~ Normal(0, 1) }\nobserve 1.5 ~ Normal(n, 1)\n",
        "sample k ~ DiscreteUniform(0, 3)\nobserve [1, 2, 5, 6] ~ Poisson([if t < k then 1 else 5 for t in "
        "0..4])\n",
    };
    for (size_t index = 0; index < COUNT_OF(MODELS); index++)
        expect_agreement(MODELS[index]);
}
