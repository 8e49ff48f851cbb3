#include "workflow/fit.h"
#include "../data/encoded.h"

#include "mock.h"
#include "workflow/project.h"

#include <string.h>
#include <sys/stat.h>

TestSuite(fit, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

typedef struct Fitted {
    Project project;
    Store *store;
    Run *run;
    Error error;
} Fitted;

static void fit_model(Fitted *fitted, const char *source, ProjectRequest request, Fit fit, bool stopped) {
    atomic_bool stop = stopped;
    write_file("m.prob", source, strlen(source));
    request.path = "m.prob";
    cr_assert(project_open(&fitted->project, &request, &fitted->error), "%s", fitted->error.message);
    fitted->project.problem.model.stop = &stop;
    fitted->store = store_open("m.trace", STORE_WRITE, &fitted->error);
    fit.problem = &fitted->project.problem;
    fit.recipe = fitted->project.recipe;
    fit.settings.chains = 3;
    fit.settings.draws = 200;
    fit.settings.thin = 1;
    fit.settings.warmup = WARMUP_BY_METHOD;
    fitted->run = fit_run(fitted->store, &fit, &fitted->project.warnings, &fitted->error);
    fitted->project.problem.model.stop = NULL;
}

static void fitted_close(Fitted *fitted) {
    run_close(fitted->run);
    store_close(fitted->store);
    project_close(&fitted->project);
}

static uint64_t digest(Run *run) {
    uint64_t sum = 0;
    for (size_t index = 0; index < run_quantity_count(run); index++) {
        Column column;
        Error error;
        const char *name = run_quantities(run)[index].name;
        cr_assert(run_column(run, index, &column, &error));
        sum = hash_combine(sum, hash_bytes(name, strlen(name)));
        sum = hash_combine(sum, hash_bytes(column.numbers, column.count * sizeof(double)));
    }
    return sum;
}

Test(fit, threads_change_no_bit_and_no_order) {
    static const char *const MODELS[] = {
        "sample a ~ Normal(0, 1)\nsample b[0..3] ~ Normal(a, 1)\nobserve ones(3) ~ Cauchy(b, 1)\n",
        "sample n ~ Poisson(3)\nfor i in 0..n { sample x ~ Normal(0, 1) }\n",
    };
    for (size_t model = 0; model < COUNT_OF(MODELS); model++) {
        uint64_t digests[2];
        for (size_t index = 0; index < 2; index++) {
            Fitted fitted = {};
            fit_model(&fitted, MODELS[model], (ProjectRequest){}, (Fit){.threads = 1 + 2 * index}, false);
            cr_assert(fitted.run, "%s", fitted.error.message);
            const RunFacts *facts = run_facts(fitted.run);
            cr_expect(facts->complete && facts->total_draws == 600 && *facts->reason);
            cr_expect_eq(facts->settings.method, model ? METHOD_MH : METHOD_NUTS);
            cr_expect_gt(strcspn(facts->fingerprint, " "), 8, "%s", facts->fingerprint);
            digests[index] = digest(fitted.run);
            fitted_close(&fitted);
        }
        cr_expect_eq(digests[0], digests[1]);
    }
}

static void expect_recipe(Fitted *fitted, const char *source) {
    Interner interner = {};
    Dataset *dataset = dataset_new(&interner, NULL);
    Recipe recipe;
    cr_assert(run_recipe(fitted->run, dataset, &recipe, &fitted->error), "%s", fitted->error.message);
    cr_assert(recipe.source_count == 2 && recipe.forced.count == 1 && !recipe.given.count);
    cr_expect_str_eq(recipe.sources[0]->text, source);
    cr_expect_str_eq(recipe.sources[1]->text, "let k = 2\n");
    EXPECT_CONTAINS(recipe.sources[1]->name, "lib.prob");
    cr_expect_str_eq(recipe.forced.items[0], "b=1");
    Buffer stored = {};
    Buffer given = {};
    cr_assert(encode_into(dataset, 0, &stored, &fitted->error) &&
              encode_into(fitted->project.dataset, 0, &given, &fitted->error));
    cr_expect(stored.length == given.length && !memcmp(stored.bytes, given.bytes, given.length));
    cr_expect_gt(stored.length, 1 << 20, "it takes more than one chunk");
    buffer_free(&stored);
    buffer_free(&given);
    dataset_free(dataset);
    interner_free(&interner);
}

Test(fit, the_recipe_comes_back_and_equal_data_is_stored_once) {
    static const char SOURCE[] = "import \"lib.prob\"\ndata y\nsample b ~ Normal(0, 1)\n"
                                 "sample a ~ Normal(y[3] + b, k)\n";
    write_file("lib.prob", "let k = 2\n", 10);
    ProjectRequest request = {.set = {(const char *[]){"y=sqrt(0..200000)"}, 1},
                              .forced = {(const char *[]){"b=1"}, 1}};
    struct stat sizes[2];
    for (size_t index = 0; index < 2; index++) {
        Fitted fitted = {};
        fit_model(&fitted, SOURCE, request, (Fit){}, false);
        cr_assert(fitted.run, "%s", fitted.error.message);
        expect_recipe(&fitted, SOURCE);
        fitted_close(&fitted);
        cr_assert(!stat("m.trace", &sizes[index]));
    }
    cr_expect_lt(sizes[1].st_size - sizes[0].st_size, sizes[0].st_size / 10);
}

Test(fit, rejections_are_stored_as_a_warning_with_their_place) {
    Fitted fitted = {};
    fit_model(&fitted, "sample s ~ Normal(1, 1)\nobserve 0.5 ~ Normal(0, s)\n", (ProjectRequest){},
              (Fit){.settings.method = METHOD_MH}, false);
    cr_assert(fitted.run, "%s", fitted.error.message);
    Strings warnings = run_facts(fitted.run)->warnings;
    cr_assert(warnings.count == 1 && fitted.project.warnings.count == 1);
    EXPECT_CONTAINS(warnings.items[0], "m.prob:2:");
    EXPECT_CONTAINS(warnings.items[0], "zero weight");
    fitted_close(&fitted);
}

Test(fit, a_fault_or_a_stop_before_sampling_leaves_no_file) {
    for (int stopped = 0; stopped < 2; stopped++) {
        Fitted fitted = {};
        fit_model(&fitted, stopped ? "sample a ~ Normal(0, 1)\n" : "sample a ~ Normal(0, -1)\n",
                  (ProjectRequest){}, (Fit){}, stopped);
        cr_expect(!fitted.run && fitted.error.kind == (stopped ? ERROR_INTERRUPTED : ERROR_FAULT));
        fitted_close(&fitted);
        cr_expect_eq(count_files("."), 1);
    }
}
