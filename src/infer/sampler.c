/* The table of methods, and the choice among them. */
#include "infer/method.h"
#include "infer/nuts/nuts.h"
#include "infer/staged.h"

#include <string.h>

/* Up to this many coordinates, a density with a wall in it is better served by MH than by diverging NUTS. */
enum { FEW_COORDINATES = 8 };

typedef struct MethodEntry {
    const char *name;
    size_t warmup;
    bool (*prepare)(Sampler *sampler, Warnings *warnings, Error *error);
    Chain *(*chain)(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
} MethodEntry;

static bool prepare_prior(Sampler *sampler, Warnings *warnings, Error *error) {
    return problem_check_prior(sampler->problem, sampler->settings.seed, warnings, error);
}

static bool prepare_metropolis(Sampler *sampler, Warnings *warnings, Error *error) {
    return problem_check_start(sampler->problem, sampler->settings.seed, warnings, error);
}

/* Staging sees each arm of a branch apart, so after a split the walker checks a whole run too. */
static bool stage(Sampler *sampler, Warnings *warnings, Error *error) {
    Warnings found = {0};
    sampler->staged = staged_new(sampler->problem, PASS_ALL, &found, error);
    bool ready = sampler->staged && (plan_facts(sampler->staged->plan).input_count ||
                                     error_unstageable(error, "the model has no continuous choice"));
    if (ready && sampler->staged->has_split)
        ready = prepare_metropolis(sampler, warnings, error);
    else if (ready)
        warnings_append(warnings, &found);
    free(found.items);
    return ready;
}

static bool prepare_hamiltonian(Sampler *sampler, Warnings *warnings, Error *error) {
    if (stage(sampler, warnings, error))
        return true;
    if (error->kind != ERROR_UNSTAGEABLE)
        return false;
    error_set(error, error->span, "NUTS needs a fixed set of continuous choices, but %s", error->message);
    return error_hint(error, "use `--method mh`, which fits any program, or leave the choice to `auto`");
}

static void explain(Sampler *sampler, const char *reason, Span span) {
    if (span.source)
        snprintf(sampler->reason, sizeof sampler->reason, "%s (line %u)", reason, span_position(span).line);
    else
        snprintf(sampler->reason, sizeof sampler->reason, "%s", reason);
}

static bool prepare_automatic(Sampler *sampler, Warnings *warnings, Error *error) {
    size_t earlier = warnings->count;
    if (stage(sampler, warnings, error)) {
        const Node *condition = sampler->staged->condition;
        if (!condition || plan_facts(sampler->staged->plan).input_count > FEW_COORDINATES) {
            sampler->settings.method = METHOD_NUTS;
            explain(sampler, "every choice is continuous, and the model has one fixed structure", NO_SPAN);
            return true;
        }
        explain(sampler, "a condition puts a wall in the density, which gradients cannot see",
                condition->span);
    } else if (error->kind == ERROR_UNSTAGEABLE) {
        explain(sampler, error->message, error->span);
    } else {
        return false;
    }
    warnings->count = earlier;
    sampler->settings.method = METHOD_MH;
    return prepare_metropolis(sampler, warnings, error);
}

static const MethodEntry METHODS[] = {
    [METHOD_AUTO] = {"auto", 0, prepare_automatic, NULL},
    [METHOD_NUTS] = {"nuts", NUTS_DEFAULT_WARMUP, prepare_hamiltonian, hamiltonian_chain},
    [METHOD_MH] = {"mh", MH_DEFAULT_WARMUP, prepare_metropolis, metropolis_chain},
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
    if (sampler)
        staged_free(sampler->staged);
    free(sampler);
}

const char *sampler_reason(const Sampler *sampler) {
    return sampler->reason;
}

Chain *sampler_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return METHODS[sampler->settings.method].chain(sampler, index, checkpoint, error);
}
