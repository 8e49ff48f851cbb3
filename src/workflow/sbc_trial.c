/* One simulation: a run of the prior, a fit to its observations, and the rank of each true value. */
#include "infer/recorder.h"
#include "workflow/sbc.h"

#include <math.h>
#include <string.h>

/* A chain runs again with more thinning until the draws that are ranked are about independent. */
enum { RANKED_DRAWS = 100, ENOUGH_ESS = 150, THINNING_STEP = 4, MOST_THINNING = 64, MOST_ATTEMPTS = 100000 };

#define LOG_LIKELIHOOD "(log likelihood)"

typedef struct Simulation {
    Handler handler;
    Prior prior;
    Problem problem; /* with the simulated observations */
    Choices truth, observed;
    Random random;
    Choices drawn; /* by the chain's quantities */
    size_t width, draws;
    Value **rows; /* by draw; each ends where `widths` says */
    size_t *widths;
    double *weights;
    Arena arena;
} Simulation;

static bool simulate_site(Handler *self, const Site *site, Value *reply, Error *error) {
    Simulation *simulation = CONTAINER_OF(self, Simulation, handler);
    if (site->kind == SITE_FACTOR) {
        error_set(error, NO_SPAN, "data cannot be simulated from a model that has a `factor`");
        return error_hint(error, "write it as an `observe` under a distribution");
    }
    if (site->kind == SITE_OBSERVE && distribution_has_flags(site->distribution)) {
        error_set(error, NO_SPAN, "data cannot be simulated where flags say which values are censored");
        return error_hint(error, "say where watching stops instead, as in `Censored(D, upper: limit)`");
    }
    if (site->kind == SITE_CONDITION && value_to_double(site->value) == 0) {
        error_set(error, NO_SPAN, "this condition fails");
        return error_mark(error, ERROR_REJECTED);
    }
    return simulation->prior.handler.handle(&simulation->prior.handler, site, reply, error);
}

static void keep_truth(Simulation *simulation, const Draw *draw) {
    for (size_t index = 0; index < draw->count; index++) {
        const Quantity *quantity = &draw->quantities[index];
        Choices *table = quantity->role == QUANTITY_SIMULATED ? &simulation->observed : &simulation->truth;
        if (draw->values[index].type)
            choices_set(table, choices_entry(table, quantity->name), draw->values[index]);
    }
}

static bool simulate(Simulation *simulation, const Problem *problem, double *log_likelihood, Error *error) {
    Session session;
    session_open(&session, problem, NULL);
    Recorder recorder = recorder_open(&session.world, &simulation->handler);
    bool done = false;
    RandomKey *key = &simulation->prior.key;
    for (; !done && key->particle < MOST_ATTEMPTS && (!key->particle || error->kind == ERROR_REJECTED);
         key->particle++) {
        Walker walker = walker_start(&session.world);
        Score score = score_handler(&recorder.handler);
        Draw draw;
        recorder_begin(&recorder);
        done = session_run(&session, &walker, &score.handler, error) &&
               recorder_end(&recorder, &walker, &draw, error);
        if (done)
            keep_truth(simulation, &draw);
        *log_likelihood = score.log_likelihood;
        walker_free(&walker);
    }
    recorder_close(&recorder);
    session_close(&session);
    if (!done && error->kind == ERROR_REJECTED) {
        error_hint(error, "so it went in all of %d runs of the prior, and no data could be simulated",
                   MOST_ATTEMPTS);
        error_mark(error, ERROR_FAULT);
    }
    return done;
}

static bool advance(Chain *chain, const Model *model, size_t steps, Error *error) {
    for (size_t step = 0; step < steps; step++)
        if (!model_goes_on(model, error) || !chain->step(chain, error))
            return false;
    return true;
}

static bool collect(Simulation *simulation, Chain *chain, size_t thinning, Trial *trial, Error *error) {
    Arena *arena = &simulation->arena;
    arena_free(arena);
    simulation->rows = ARENA_NEW(arena, Value *, simulation->draws);
    simulation->widths = ARENA_NEW(arena, size_t, simulation->draws);
    simulation->weights = ARENA_NEW(arena, double, simulation->draws);
    for (size_t index = 0; index < simulation->draws; index++) {
        Draw draw = {};
        if (!advance(chain, &simulation->problem.model, thinning, error) || !chain->draw(chain, &draw, error))
            return false;
        for (; simulation->width < draw.count; simulation->width++)
            choices_entry(&simulation->drawn, draw.quantities[simulation->width].name);
        simulation->rows[index] = arena_copy(arena, draw.values, draw.count, sizeof(Value));
        simulation->widths[index] = draw.count;
        simulation->weights[index] = draw.statistics.log_weight;
        trial->divergent |= draw.statistics.divergent;
    }
    stats_weights_from_logs(simulation->weights, simulation->draws);
    return true;
}

/* Any fixed order of labels will do. NaN if there is no value. */
static double number_of(Value value) {
    return value.type == VALUE_TEXT ? (double)(value.text->hash >> 12)
           : value.type             ? value_to_double(value)
                                    : NAN;
}

static Value value_at(const Simulation *simulation, size_t draw, size_t quantity) {
    return quantity < simulation->widths[draw] ? simulation->rows[draw][quantity] : NO_VALUE;
}

static bool has_mixed(const Simulation *simulation) {
    StatsWorkspace *workspace = stats_workspace_new();
    double *numbers = NEW(double, simulation->draws);
    bool mixed = true;
    for (size_t quantity = 0; mixed && quantity < simulation->width; quantity++) {
        for (size_t draw = 0; draw < simulation->draws; draw++)
            numbers[draw] = fmax(number_of(value_at(simulation, draw, quantity)), -INFINITY);
        mixed = !(stats_summarize(workspace, &(Series){numbers, simulation->draws}, 1, 0.5).ess_bulk <
                  ENOUGH_ESS);
    }
    free(numbers);
    stats_workspace_free(workspace);
    return mixed;
}

static bool sample(Simulation *simulation, Chain *chain, const Settings *settings, Trial *trial,
                   Error *error) {
    simulation->draws = settings->draws;
    if (!advance(chain, &simulation->problem.model, settings->warmup, error))
        return false;
    trial->unmixed = true;
    for (size_t thinning = 1; trial->unmixed && thinning <= MOST_THINNING; thinning *= THINNING_STEP) {
        if (!collect(simulation, chain, thinning, trial, error))
            return false;
        trial->unmixed = method_draws(settings->method) == DRAWS_CHAINED && !has_mixed(simulation);
    }
    return true;
}

/* Among the draws that have the quantity. Ties fall at random, and so does the place within one rank. */
static void add_rank(Simulation *simulation, Trial *trial, const char *name, double truth,
                     const double *numbers) {
    double below = 0;
    double ties = 1;
    double count = 1;
    for (size_t draw = 0; draw < RANKED_DRAWS; draw++) {
        bool tied =
            numbers[draw] == truth || (isfinite(truth) && fabs(numbers[draw] - truth) <= 1e-12 * fabs(truth));
        below += !tied && numbers[draw] < truth;
        ties += tied;
        count += !isnan(numbers[draw]);
    }
    if (!isnan(truth))
        VECTOR_PUSH(trial->ranks, (Rank){arena_string(&trial->names, name),
                                         (below + ties * random_uniform(&simulation->random)) / count});
}

static bool score_picks(Simulation *simulation, const size_t *picks, double *log_likelihoods, Error *error) {
    Session session;
    session_open(&session, &simulation->problem, NULL);
    Lookup lookup = lookup_open(&simulation->drawn, &session.world.addresses);
    Replay replay = replay_handler(&lookup, NULL);
    bool done = true;
    for (size_t pick = 0; done && pick < RANKED_DRAWS; pick++) {
        for (size_t quantity = 0; quantity < simulation->width; quantity++)
            choices_set(&simulation->drawn, quantity, value_at(simulation, picks[pick], quantity));
        Score score = score_handler(&replay.handler);
        done = session_walk(&session, &score.handler, error);
        log_likelihoods[pick] = score.log_likelihood;
    }
    lookup_close(&lookup);
    session_close(&session);
    return done;
}

static bool rank_all(Simulation *simulation, double log_likelihood, Trial *trial, Error *error) {
    size_t picks[RANKED_DRAWS];
    double numbers[RANKED_DRAWS];
    stats_resample(simulation->weights, simulation->draws, random_uniform(&simulation->random), picks,
                   RANKED_DRAWS);
    if (!score_picks(simulation, picks, numbers, error))
        return false;
    add_rank(simulation, trial, LOG_LIKELIHOOD, log_likelihood, numbers);
    for (size_t entry = 0; entry < simulation->truth.entries.count; entry++) {
        const char *name = choices_name(&simulation->truth, entry);
        const Text *drawn = text_find(&simulation->drawn.names, name, strlen(name));
        for (size_t pick = 0; pick < RANKED_DRAWS; pick++)
            numbers[pick] = drawn ? number_of(value_at(simulation, picks[pick], drawn->id)) : NAN;
        add_rank(simulation, trial, name, number_of(choices_get(&simulation->truth, entry)), numbers);
    }
    return true;
}

static bool fit(Simulation *simulation, const SbcRequest *request, double log_likelihood, Trial *trial,
                Error *error) {
    Settings settings = request->settings;
    settings.seed = random_bits(&simulation->random);
    settings.chains = settings.thin = 1;
    Chains chains = {};
    Warnings warnings = {};
    bool prepared = request->prepare(&chains, &simulation->problem, &settings, &warnings, error);
    free(warnings.items);
    if (!prepared)
        return false;
    trial->method = settings.method;
    Chain *chain = chains.start(chains.source, 0, NULL, error);
    bool done = chain && sample(simulation, chain, &settings, trial, error) &&
                rank_all(simulation, log_likelihood, trial, error);
    if (chain)
        chain->free(chain);
    chains.free(chains.source);
    return done;
}

static bool trial_run(Trial *trial, const Problem *problem, const SbcRequest *request, size_t index,
                      Error *error) {
    RandomKey key = {.seed = request->settings.seed, .draw = index};
    Simulation simulation = {{simulate_site}, prior_handler(key, true), .problem = *problem};
    key.chain = 1;
    simulation.random = random_stream(key);
    simulation.problem.observed = &simulation.observed;
    simulation.problem.sharing = (Sharing){}; /* the simulations have all the threads */
    double log_likelihood = 0;
    trial->simulated = simulate(&simulation, problem, &log_likelihood, error);
    bool done = trial->simulated && fit(&simulation, request, log_likelihood, trial, error);
    choices_free(&simulation.truth);
    choices_free(&simulation.observed);
    choices_free(&simulation.drawn);
    arena_free(&simulation.arena);
    return done;
}

void trial_free(Trial *trial) {
    free(trial->ranks.items);
    arena_free(&trial->names);
}

typedef struct TrialShare {
    Trials *trials;
    atomic_size_t next;
    size_t stride;
} TrialShare;

static void *work(void *context) {
    TrialShare *share = context;
    Trials *trials = share->trials;
    while (!*trials->halted) {
        size_t index = atomic_fetch_add(&share->next, share->stride);
        if (index >= trials->request->simulations)
            break;
        Trial trial = {};
        Error error = {};
        bool done = trial_run(&trial, trials->problem, trials->request, index, &error);
        trials->end(trials, index, &trial, done ? NULL : &error);
    }
    return NULL;
}

void trials_run(Trials *trials, size_t first, size_t stride, size_t threads) {
    threads_run(threads, (trials->request->simulations - first + stride - 1) / stride, work,
                &(TrialShare){trials, first, stride});
}
