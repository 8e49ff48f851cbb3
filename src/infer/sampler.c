/* The table of methods. */
#include "infer/approximate/approximate.h"
#include "infer/method.h"
#include "infer/nuts/nuts.h"
#include "infer/smc/smc.h"
#include "infer/staged.h"

#include <string.h>

typedef struct MethodEntry {
    const char *name;
    size_t warmup;
    Prepare *prepare;
    Chain *(*chain)(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
    DrawKind draws;
    size_t particles; /* by default, if the draws are weighted */
    bool resamples;   /* so it can give another number of draws than it has particles */
} MethodEntry;

enum { DEFAULT_CHAINS = 4, DEFAULT_DRAWS = 1000, IMPORTANCE_PARTICLES = 20000, ABC_PARTICLES = 2000 };

static bool prepare_prior(Sampler *sampler, Warnings *warnings, Error *error) {
    return problem_check_prior(sampler->problem, sampler->settings.seed, warnings, error);
}

static bool prepare_weighing(Sampler *sampler, Warnings *warnings, Error *error) {
    return problem_check_start(sampler->problem, sampler->settings.seed, warnings, error);
}

static Chain *exact_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return (sampler->enumeration ? enumeration_chain : staged_chain)(sampler, index, checkpoint, error);
}

static Chain *metropolis_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return (sampler->staged ? staged_chain : walking_chain)(sampler, index, checkpoint, error);
}

static const MethodEntry METHODS[] = {
    [METHOD_AUTO] = {"auto", 0, prepare_automatic, NULL, .draws = DRAWS_CHAINED},
    [METHOD_NUTS] = {"nuts", NUTS_DEFAULT_WARMUP, prepare_nuts, staged_chain, .draws = DRAWS_CHAINED},
    [METHOD_MH] = {"mh", MH_DEFAULT_WARMUP, prepare_metropolis, metropolis_chain, .draws = DRAWS_CHAINED},
    [METHOD_GIBBS] = {"gibbs", MH_DEFAULT_WARMUP, prepare_gibbs, staged_chain, .draws = DRAWS_CHAINED},
    [METHOD_EXACT] = {"exact", 0, prepare_exact, exact_chain, .draws = DRAWS_INDEPENDENT},
    [METHOD_SMC] = {"smc", 0, prepare_smc, smc_chain, .draws = DRAWS_WEIGHTED,
                    .particles = SMC_DEFAULT_PARTICLES, .resamples = true},
    [METHOD_IMPORTANCE] = {"importance", 0, prepare_weighing, importance_chain, .draws = DRAWS_WEIGHTED,
                           .particles = IMPORTANCE_PARTICLES},
    [METHOD_ABC] = {"abc", 0, prepare_weighing, abc_chain, .draws = DRAWS_WEIGHTED,
                    .particles = ABC_PARTICLES},
    [METHOD_VI] = {"vi", 0, prepare_variational, approximate_chain, .draws = DRAWS_APPROXIMATE},
    [METHOD_LAPLACE] = {"laplace", 0, prepare_laplace, approximate_chain, .draws = DRAWS_APPROXIMATE},
    [METHOD_MAP] = {"map", 0, prepare_map, approximate_chain, .draws = DRAWS_POINT},
    [METHOD_PRIOR] = {"prior", 0, prepare_prior, forward_chain, .draws = DRAWS_INDEPENDENT},
};

const char *pass_name(size_t index) {
    static const char *const NAMES[] = {"merge-rows", "collapse-affine", "sufficient-statistics", "recentre",
                                        "draw-forward"};
    static_assert((1 << COUNT_OF(NAMES)) - 1 == PASS_ALL, "a name for each pass");
    return index < COUNT_OF(NAMES) ? NAMES[index] : NULL;
}

unsigned sampler_passes(const Sampler *sampler) {
    return PASS_ALL & ~sampler->settings.skipped_passes;
}

const char *method_name(Method method) {
    return METHODS[method].name;
}

const char *normal_family_name(size_t family) {
    static const char *const NAMES[] = {"auto", "mean-field", "full-rank"};
    return family < COUNT_OF(NAMES) ? NAMES[family] : NULL;
}

DrawKind method_draws(Method method) {
    return METHODS[method].draws;
}

bool method_find(const char *name, Method *method) {
    for (*method = 0; *method < COUNT_OF(METHODS); ++*method)
        if (!strcmp(name, METHODS[*method].name))
            return true;
    return false;
}

size_t settings_chain_count(const Settings *settings) {
    DrawKind kind = method_draws(settings->method);
    return settings->chains                                ? settings->chains
           : kind == DRAWS_WEIGHTED || kind == DRAWS_POINT ? 1
                                                           : DEFAULT_CHAINS;
}

static void settle_counts(Settings *settings) {
    const MethodEntry *method = &METHODS[settings->method];
    settings->chains = settings_chain_count(settings);
    if (method->draws == DRAWS_WEIGHTED) {
        if (!settings->particles)
            settings->particles = settings->draws ? settings->draws : method->particles;
        if (!settings->draws || !method->resamples)
            settings->draws = settings->particles;
    } else if (!settings->draws) {
        settings->draws = method->draws == DRAWS_POINT ? 1 : DEFAULT_DRAWS;
    }
}

static Sampler *prepare(const Problem *problem, Settings *settings, bool only_plans, Warnings *warnings,
                        Error *error) {
    Sampler *sampler = NEW(Sampler, 1);
    *sampler = (Sampler){.problem = problem, .settings = *settings, .only_plans = only_plans};
    settle_counts(&sampler->settings);
    if (!METHODS[settings->method].prepare(sampler, warnings, error)) {
        if (error->kind == ERROR_REJECTED) /* before any choice, so in every run */
            error_mark(error, ERROR_FAULT);
        sampler_free(sampler);
        return NULL;
    }
    if (settings->warmup == WARMUP_BY_METHOD)
        sampler->settings.warmup = METHODS[sampler->settings.method].warmup;
    *settings = sampler->settings;
    return sampler;
}

Sampler *sampler_prepare(const Problem *problem, Settings *settings, Warnings *warnings, Error *error) {
    return prepare(problem, settings, false, warnings, error);
}

Sampler *sampler_plan(const Problem *problem, Settings settings, Warnings *warnings, Error *error) {
    return prepare(problem, &settings, true, warnings, error);
}

void sampler_free(Sampler *sampler) {
    if (!sampler)
        return;
    staging_free(sampler->staging);
    staged_free(sampler->staged);
    recording_free(sampler->recording);
    free(sampler->pulls);
    free(sampler->ties);
    enumeration_free(sampler->enumeration);
    approximation_free(sampler->approximation);
    findings_free(&sampler->findings);
    free(sampler);
}

const Findings *sampler_findings(const Sampler *sampler) {
    return &sampler->findings;
}

const char *sampler_reason(const Sampler *sampler) {
    return sampler->reason;
}

Chain *sampler_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return METHODS[sampler->settings.method].chain(sampler, index, checkpoint, error);
}
