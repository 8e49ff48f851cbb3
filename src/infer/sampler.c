/* The table of methods. */
#include "infer/method.h"
#include "infer/nuts/nuts.h"
#include "infer/staged.h"

#include <string.h>

typedef struct MethodEntry {
    const char *name;
    size_t warmup;
    Prepare *prepare;
    Chain *(*chain)(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
} MethodEntry;

static bool prepare_prior(Sampler *sampler, Warnings *warnings, Error *error) {
    return problem_check_prior(sampler->problem, sampler->settings.seed, warnings, error);
}

static Chain *exact_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return (sampler->enumeration ? enumeration_chain : staged_chain)(sampler, index, checkpoint, error);
}

static Chain *metropolis_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return (sampler->staged ? staged_chain : walking_chain)(sampler, index, checkpoint, error);
}

static const MethodEntry METHODS[] = {
    [METHOD_AUTO] = {"auto", 0, prepare_automatic, NULL},
    [METHOD_NUTS] = {"nuts", NUTS_DEFAULT_WARMUP, prepare_nuts, staged_chain},
    [METHOD_MH] = {"mh", MH_DEFAULT_WARMUP, prepare_metropolis, metropolis_chain},
    [METHOD_GIBBS] = {"gibbs", MH_DEFAULT_WARMUP, prepare_gibbs, staged_chain},
    [METHOD_EXACT] = {"exact", 0, prepare_exact, exact_chain},
    [METHOD_PRIOR] = {"prior", 0, prepare_prior, forward_chain},
};

const char *method_name(Method method) {
    return METHODS[method].name;
}

bool method_find(const char *name, Method *method) {
    for (*method = 0; *method < COUNT_OF(METHODS); ++*method)
        if (!strcmp(name, METHODS[*method].name))
            return true;
    return false;
}

Sampler *sampler_prepare(const Problem *problem, Settings *settings, Warnings *warnings, Error *error) {
    Sampler *sampler = NEW(Sampler, 1);
    *sampler = (Sampler){.problem = problem, .settings = *settings};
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

void sampler_free(Sampler *sampler) {
    if (!sampler)
        return;
    staged_free(sampler->staged);
    recording_free(sampler->recording);
    enumeration_free(sampler->enumeration);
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
