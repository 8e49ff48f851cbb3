/* Inference methods, and the choice among them. */
#pragma once

#include "handlers/handlers.h"
#include "infer/draws.h"
#include "infer/findings.h"

typedef enum Method {
    METHOD_AUTO,
    METHOD_NUTS,
    METHOD_MH,
    METHOD_GIBBS,
    METHOD_EXACT,
    METHOD_SMC,
    METHOD_IMPORTANCE,
    METHOD_ABC,
    METHOD_VI,
    METHOD_LAPLACE,
    METHOD_MAP,
    METHOD_PRIOR,
} Method;

/* What a method's draws are. It decides which settings apply, and what a summary shows and warns of. */
typedef enum DrawKind {
    DRAWS_CHAINED,     /* by a Markov chain */
    DRAWS_INDEPENDENT, /* from the target itself */
    DRAWS_WEIGHTED,    /* one for each particle of a population; one chain by default */
    DRAWS_APPROXIMATE, /* independent, from an approximation to the target */
    DRAWS_POINT,       /* one chain of one draw */
} DrawKind;

DrawKind method_draws(Method method);

const char *method_name(Method method);
/* False if no method has that name. */
bool method_find(const char *name, Method *method);

/* The normals that `vi` chooses among. */
typedef enum NormalFamily { FAMILY_BY_SIZE, FAMILY_MEAN_FIELD, FAMILY_FULL_RANK } NormalFamily;

/* NULL after the last. */
const char *normal_family_name(size_t family);

#define WARMUP_BY_METHOD SIZE_MAX

enum {
    MOST_DRAWS = 100000000,
    MOST_PARTICLES = 10000000,
    MOST_CHAINS = 1024,
    MOST_THIN = 1000000,
    MOST_DEPTH = 20
};

typedef struct Settings {
    Method method;
    uint64_t seed;
    size_t chains, draws, warmup,
        thin; /* draws are for each chain, after thinning; 0 chains or draws leaves them to the method */
    size_t
        particles; /* of a weighted method, in each chain; 0 for as many as the draws, or else its default */
    double target_acceptance; /* of NUTS; 0 for the default */
    unsigned depth_limit;     /* likewise */
    unsigned skipped_passes;  /* a bit for each, in the order of pass_name */
    NormalFamily family;
    const char *summary; /* of abc: the name of a function in the model; NULL or "" for the default */
    double tolerance;    /* of abc; 0 for as close as it can come */
} Settings;

/* What `chains` is once it is settled. */
size_t settings_chain_count(const Settings *settings);

/* NULL past the last. */
const char *pass_name(size_t index);

/* A problem that is ready to be sampled. Threads share it. */
typedef struct Sampler Sampler;

/* Settles the method and the counts in `settings`, and finds what errors it can before any chain starts. It
   appends the model's warnings. The problem must outlive the sampler. */
Sampler *sampler_prepare(const Problem *problem, Settings *settings, Warnings *warnings, Error *error);
void sampler_free(Sampler *sampler);
/* Why this method, in one line. */
const char *sampler_reason(const Sampler *sampler);
/* What the method knows before any chain has run. */
const Findings *sampler_findings(const Sampler *sampler);
/* Starts chain `index`, from 0, or goes on from a checkpoint if one is given. */
Chain *sampler_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);

/* Finds errors of shape and support, and whether any run has weight, without sampling. */
bool problem_check(const Problem *problem, Warnings *warnings, Error *error);

/* Calls `visit` with the derivative of the log joint by each scalar of each continuous choice, at `choices`.
 */
bool problem_gradient(const Problem *problem, const Choices *choices, ScalarVisitor *visit, void *context,
                      Error *error);
