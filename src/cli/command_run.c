/* `prob run` and `prob prior`. */
#include "cli/cli.h"

#include <errno.h>
#include <string.h>
#include <sys/random.h>

/* The options that apply to some kinds of draws only, with a bit for each such kind. */
static const struct Scope {
    OptionName option;
    unsigned kinds;
    const char *hint;
} SCOPES[] = {
    {OPTION_CHAINS, ~(1U << DRAWS_POINT), "it finds a single point"},
    {OPTION_DRAWS, ~(1U << DRAWS_POINT), "it finds a single point"},
    {OPTION_WARMUP, 1U << DRAWS_CHAINED | 1U << DRAWS_INDEPENDENT, "it runs no Markov chain"},
    {OPTION_THIN, 1U << DRAWS_CHAINED | 1U << DRAWS_INDEPENDENT, "it runs no Markov chain"},
    {OPTION_PARTICLES, 1U << DRAWS_WEIGHTED, "the methods with particles are smc, importance and abc"},
};

static bool check_scopes(const OptionValue *options, Error *error) {
    Method method = (Method)options[OPTION_METHOD].whole;
    for (const struct Scope *scope = SCOPES; scope < SCOPES + COUNT_OF(SCOPES); scope++)
        if (options[scope->option].given && !(scope->kinds >> method_draws(method) & 1)) {
            error_set(error, NO_SPAN, "%s does not apply to --method %s", OPTIONS[scope->option].name,
                      method_name(method));
            return error_hint(error, "%s", scope->hint);
        }
    if (method != METHOD_SMC && options[OPTION_PARTICLES].given && options[OPTION_DRAWS].given &&
        options[OPTION_PARTICLES].whole != options[OPTION_DRAWS].whole) {
        error_set(error, NO_SPAN, "--draws and --particles contradict each other");
        return error_hint(error, "each particle is one draw, so give only --particles");
    }
    return true;
}

static bool check_together(const OptionValue *options, Error *error) {
    bool tunes_nuts = options[OPTION_TARGET_ACCEPT].given || options[OPTION_MAX_DEPTH].given;
    uint64_t method = options[OPTION_METHOD].whole;
    if (options[OPTION_STORE].given && options[OPTION_NO_STORE].given)
        return error_set(error, NO_SPAN, "--store and --no-store contradict each other");
    if (tunes_nuts && method != METHOD_AUTO && method != METHOD_NUTS)
        return error_set(error, NO_SPAN, "--target-accept and --max-depth apply to NUTS, not to --method %s",
                         options[OPTION_METHOD].text);
    if (options[OPTION_FAMILY].given && method != METHOD_VI)
        return error_set(error, NO_SPAN, "--family applies only to --method vi");
    if ((options[OPTION_SUMMARY].given || options[OPTION_TOLERANCE].given) && method != METHOD_ABC)
        return error_set(error, NO_SPAN, "--summary and --tolerance apply only to --method abc");
    OptionName length =
        options[OPTION_PARTICLES].given && !options[OPTION_DRAWS].given ? OPTION_PARTICLES : OPTION_DRAWS;
    return invocation_check_size(options[OPTION_CHAINS].whole, options[length].whole, error);
}

/* A fresh seed is short, so that it is easy to type and survives readers that hold numbers as doubles. */
bool invocation_choose_seed(const Invocation *call, uint64_t *seed, Error *error) {
    const OptionValue *given = &call->options[OPTION_SEED];
    uint32_t fresh = 0;
    if (!given->given && getentropy(&fresh, sizeof fresh)) {
        error_set(error, NO_SPAN, "cannot draw a fresh seed: %s", strerror(errno));
        return error_hint(error, "give one with --seed");
    }
    *seed = given->given ? given->whole : fresh;
    return true;
}

static Settings settings_of(const OptionValue *options, RunKind kind) {
    return (Settings){
        .method = kind == RUN_PRIOR ? METHOD_PRIOR : (Method)options[OPTION_METHOD].whole,
        .chains = options[OPTION_CHAINS].given ? options[OPTION_CHAINS].whole : 0,
        .draws = options[OPTION_DRAWS].given ? options[OPTION_DRAWS].whole : 0,
        .particles = options[OPTION_PARTICLES].whole,
        .warmup = options[OPTION_WARMUP].given ? options[OPTION_WARMUP].whole : WARMUP_BY_METHOD,
        .thin = options[OPTION_THIN].given ? options[OPTION_THIN].whole : 1,
        .summary = options[OPTION_SUMMARY].text,
        .tolerance = options[OPTION_TOLERANCE].fraction,
        .family = (NormalFamily)options[OPTION_FAMILY].whole,
        .target_acceptance = options[OPTION_TARGET_ACCEPT].fraction,
        .depth_limit = (unsigned)options[OPTION_MAX_DEPTH].whole,
        .skipped_passes = (unsigned)options[OPTION_WITHOUT].whole,
    };
}

static bool open_store(Invocation *call, Error *error) {
    const char *path = call->options[OPTION_STORE].text;
    if (!path && !call->options[OPTION_NO_STORE].given)
        path = project_store_path(&call->project);
    call->store = store_open(path, STORE_WRITE, error);
    return call->store;
}

bool invocation_settings(const Invocation *call, RunKind kind, Settings *settings, Error *error) {
    if (!check_scopes(call->options, error) || !check_together(call->options, error))
        return error_mark(error, ERROR_USAGE);
    *settings = settings_of(call->options, kind);
    return invocation_choose_seed(call, &settings->seed, error);
}

static bool sample(Invocation *call, RunKind kind, Error *error) {
    Fit fit = {.kind = kind, .until_ess = call->options[OPTION_UNTIL_ESS].whole};
    if (!invocation_settings(call, kind, &fit.settings, error) || !invocation_open_model(call, error) ||
        !open_store(call, error))
        return false;

    return invocation_fit(call, &fit, error);
}

static bool run_posterior(Invocation *call, Error *error) {
    return sample(call, RUN_FIT, error);
}

static bool run_prior(Invocation *call, Error *error) {
    return sample(call, RUN_PRIOR, error);
}

#define SAMPLING_OPTIONS                                                                                     \
    OPTION_SEED, OPTION_THREADS, OPTION_STORE, OPTION_NO_STORE, OPTION_ONLY, FIGURE_OPTIONS, OPTION_JSON

const Command COMMAND_RUN = {
    .grammar = {"run", "MODEL",
                .options =
                    OPTION_LIST(DATA_OPTIONS, OPTION_DO, OPTION_GIVEN, OPTION_METHOD, OPTION_CHAINS,
                                OPTION_DRAWS, OPTION_UNTIL_ESS, OPTION_WARMUP, OPTION_THIN, OPTION_PARTICLES,
                                OPTION_SUMMARY, OPTION_TOLERANCE, OPTION_FAMILY, OPTION_TARGET_ACCEPT,
                                OPTION_MAX_DEPTH, OPTION_WITHOUT, OPTION_SHARD, SAMPLING_OPTIONS)},
    .summary = "infer the posterior, store its draws and print a summary",
    .description = "Infers the posterior, adds its draws to a store and prints a summary. It picks a method "
                   "that suits the model and says why. Ctrl-C keeps and summarises the draws so far.",
    .examples = {"prob run examples/coin.prob",
                 "prob run examples/regression.prob --data examples/regression.csv",
                 "prob run examples/coin.prob --set 'flips=[1, 1, 0]' --seed 7 --json"},
    .run = run_posterior,
};

const Command COMMAND_PRIOR = {
    .grammar = {"prior", "MODEL",
                .options =
                    OPTION_LIST(DATA_OPTIONS, OPTION_DO, OPTION_CHAINS, OPTION_DRAWS, SAMPLING_OPTIONS)},
    .summary = "run the model forward, and simulate its observations too",
    .description = "Runs the model forward, to show what it believes before it sees the data. Observed sites "
                   "are simulated too; `factor` and `condition` are left out.",
    .examples = {"prob prior examples/coin.prob", "prob prior examples/coin.prob --do p=0.9"},
    .run = run_prior,
};
