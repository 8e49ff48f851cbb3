/* A chain on a staged problem. A step is a NUTS transition, then a sweep of the stepped choices, then draws
   of the summed and later ones; each part is left out where it has no choices. */
#include "infer/method.h"
#include "infer/nuts/nuts.h"
#include "infer/start.h"
#include "infer/sweep.h"

#include <math.h>
#include <string.h>

enum { MOST_STARTS = 20, MOST_INVALID_DRAWS = 100000 };
/* In more dimensions the higher point may only be deeper in a funnel. */
enum { MOST_SCOUTED = 100, FAR_HIGHER = 20 };
enum { SWEEP_STREAM = 1, COMPLETION_STREAM }; /* as particles of a key; NUTS has the first */

typedef struct StagedChain {
    Chain chain;
    const Staged *staged;
    Judge judge;
    State state; /* if there is a network */
    Sweeper sweeper;
    Evaluator *evaluator;
    NutsSettings settings;
    Nuts *nuts;
    RandomKey key; /* its draw counts rounds, of which a step makes one more for each invalid draw */
    uint64_t steps;
    size_t input_count;
    double *inputs, *gradient, *outputs;
    Value *values;
} StagedChain;

/* With stepped choices, their inputs follow the position. */
static double evaluate(StagedChain *chain, const double *position, double *gradient) {
    size_t bytes = chain->staged->dimension * sizeof *position;
    chain->chain.gradients++;
    if (!chain->staged->stepped.count)
        return evaluator_gradient(chain->evaluator, position, gradient);
    memmove(chain->inputs, position, bytes);
    double log_density = evaluator_gradient(chain->evaluator, chain->inputs, chain->gradient);
    memmove(gradient, chain->gradient, bytes);
    return log_density;
}

static bool judge_position(StagedChain *chain, const double *position, Error *error) {
    uint32_t site = UNKNOWN_SITE;
    evaluator_blame(chain->evaluator, &site);
    if (!chain->staged->network) {
        Placer placer = placer_at(&chain->staged->recording->centring, position);
        return judge_point(&chain->judge, site, &placer.chooser, error);
    }
    state_write_inputs(&chain->state, TREAT_BY_NUTS, position);
    return state_judge(&chain->state, &chain->judge, site, error);
}

static bool transition(StagedChain *chain, Error *error) {
    Nuts *nuts = chain->nuts;
    while (nuts_advance(nuts) == NUTS_WANTS_GRADIENT) {
        double log_density = evaluate(chain, nuts_query(nuts), nuts_gradient(nuts));
        if (isnan(log_density) && !judge_position(chain, nuts_query(nuts), error))
            return false;
        nuts_supply(nuts, log_density);
        chain->chain.attempts += chain->judge.counts;
    }
    if (chain->staged->network)
        state_write_inputs(&chain->state, TREAT_BY_NUTS, nuts_position(nuts));
    return true;
}

static void update_live_gates(StagedChain *chain) {
    state_update(&chain->state, chain->staged->live_gates.items, chain->staged->live_gates.count);
    state_read_inputs(&chain->state, TREAT_BY_STEPS, chain->inputs + chain->staged->dimension);
}

static RandomKey stream(const StagedChain *chain, uint64_t which) {
    RandomKey key = chain->key;
    key.particle = which;
    return key;
}

static bool step_choices(StagedChain *chain, Error *error) {
    if (chain->nuts)
        update_live_gates(chain);
    if (!sweep(&chain->sweeper, &chain->state, &chain->judge, stream(chain, SWEEP_STREAM),
               !chain->judge.counts, error))
        return false;
    state_read_inputs(&chain->state, TREAT_BY_STEPS, chain->inputs + chain->staged->dimension);
    if (chain->nuts)
        nuts_restate(chain->nuts, evaluate(chain, nuts_position(chain->nuts), chain->gradient),
                     chain->gradient);
    return true;
}

static bool complete(StagedChain *chain, bool *valid, Error *error) {
    if (chain->nuts && chain->staged->elimination.buckets.count)
        evaluator_outputs(chain->evaluator, nuts_position(chain->nuts), chain->outputs);
    chain->chain.attempts++;
    return state_complete(&chain->state, chain->outputs, stream(chain, COMPLETION_STREAM), &chain->judge,
                          valid, error);
}

static bool can_start_at(StagedChain *chain, const Trace *trace) {
    const Staged *staged = chain->staged;
    bool needs_whole_run = staged->stepped.count || !staged->elimination.buckets.count;
    if ((trace->violations && needs_whole_run) ||
        !(staged->network ? state_take_trace(&chain->state, trace)
                          : trace_to_position(trace, &staged->recording->centring, chain->inputs)))
        return false;
    if (staged->network) {
        state_read_inputs(&chain->state, TREAT_BY_NUTS, chain->inputs);
        update_live_gates(chain);
    }
    if (!staged->dimension)
        return isfinite(state_log_density(&chain->state));
    bool finite = isfinite(evaluate(chain, chain->inputs, chain->gradient));
    for (size_t index = 0; finite && index < staged->dimension; index++)
        finite = isfinite(chain->gradient[index]);
    return finite;
}

/* The first guess stops at the last choice, so that the walker seldom has to go over the data again. */
static bool find_start(StagedChain *chain, uint64_t scout, Error *error) {
    RandomKey key = {.seed = chain->key.seed, .chain = chain->key.chain, .draw = START_DRAW - scout};
    Judge *judge = &chain->judge;
    if (start_guess(&judge->trace, &judge->session, &judge->origin, key,
                    chain->staged->recording->choice_count, error) &&
        can_start_at(chain, &judge->trace))
        return true;
    for (; key.update < MOST_STARTS; key.update++) {
        if (!start_search(&judge->trace, &judge->session, &judge->origin, key, error))
            return false;
        if (can_start_at(chain, &judge->trace))
            return true;
    }
    error_set(error, NO_SPAN, "the gradient is not finite at any of %d starting points", MOST_STARTS);
    return error_hint(
        error, "look for `sqrt`, `log` or a power at 0, or use `--method mh`, which needs no gradient");
}

/* A start can lead to a local mode with no mass, as when a mixture's components merge. A first transition
   climbs to the nearest mode, so it is also made from a second start, which takes over if it ends far higher.
 */
static bool send_scout(StagedChain *chain, Error *error) {
    size_t dimension = chain->staged->dimension;
    if (!dimension || dimension > MOST_SCOUTED || chain->staged->stepped.count)
        return true;
    Nuts *first = chain->nuts;
    if (!find_start(chain, 1, error))
        return false;
    trace_clear(&chain->judge.trace);
    chain->nuts = nuts_new(&chain->settings, chain->inputs);
    bool moved = transition(chain, error);
    bool takes_over = nuts_transition(chain->nuts).log_density >
                      nuts_transition(first).log_density + FAR_HIGHER + 2 * (double)dimension;
    nuts_free(takes_over ? first : chain->nuts);
    chain->nuts = takes_over ? chain->nuts : first;
    return moved;
}

static bool staged_step(Chain *self, Error *error) {
    StagedChain *chain = CONTAINER_OF(self, StagedChain, chain);
    const Staged *staged = chain->staged;
    chain->judge.counts = chain->steps++ >= chain->settings.warmup;
    bool is_read = chain->judge.counts || chain->key.chain == PILOT_CHAIN;
    for (size_t round = 0; round < MOST_INVALID_DRAWS; round++) {
        bool valid = true;
        if ((chain->nuts && !transition(chain, error)) ||
            (!chain->key.draw && !chain->judge.counts && !send_scout(chain, error)) ||
            (staged->stepped.count && !step_choices(chain, error)) ||
            (staged->network && is_read && !complete(chain, &valid, error)))
            return false;
        chain->key.draw++;
        if (valid)
            return true;
    }
    error_set(error, self->rejection.span, "all of %d draws in a row have an invalid parameter: %s",
              MOST_INVALID_DRAWS, self->rejection.message);
    return error_hint(error, "choose priors that keep this parameter in its range");
}

static DrawStatistics statistics_of(const StagedChain *chain) {
    if (!chain->nuts)
        return chain->staged->stepped.count
                   ? (DrawStatistics){.log_density = state_log_density(&chain->state),
                                      .acceptance = chain->sweeper.acceptance}
                   : (DrawStatistics){0};
    NutsTransition last = nuts_transition(chain->nuts);
    return (DrawStatistics){.log_density = last.log_density,
                            .acceptance = last.acceptance,
                            .step_size = last.step_size,
                            .energy = last.energy,
                            .depth = last.depth,
                            .gradients = last.steps,
                            .divergent = last.divergent,
                            .reached_depth_limit = last.reached_depth_limit};
}

static bool staged_draw(Chain *self, Draw *draw, Error *error) {
    (void)error;
    StagedChain *chain = CONTAINER_OF(self, StagedChain, chain);
    const Recorder *recorded = &chain->staged->recording->recorded;
    if (chain->staged->network) {
        state_fill(&chain->state, chain->values);
    } else {
        evaluator_outputs(chain->evaluator, nuts_position(chain->nuts), chain->outputs);
        staged_fill(chain->staged, chain->outputs, chain->values);
    }
    *draw = (Draw){recorded->values.count, recorded->quantities.items, chain->values, statistics_of(chain)};
    return true;
}

static size_t stepped_bytes(const StagedChain *chain) {
    return (chain->input_count - chain->staged->dimension) * sizeof(double);
}

static void staged_save(const Chain *self, Buffer *checkpoint) {
    const StagedChain *chain = CONTAINER_OF(self, StagedChain, chain);
    chain_save_counts(self, chain->judge.session.world.model->program, checkpoint);
    BUFFER_PUT(checkpoint, chain->steps);
    BUFFER_PUT(checkpoint, chain->key.draw);
    buffer_append(checkpoint, chain->inputs + chain->staged->dimension, stepped_bytes(chain));
    tunings_save(&chain->sweeper.tunings, checkpoint);
    if (chain->nuts)
        nuts_save(chain->nuts, checkpoint);
}

static bool load(StagedChain *chain, Cursor *checkpoint, Error *error) {
    const NutsSettings *settings = &chain->settings;
    double *stepped = chain->inputs + chain->staged->dimension;
    chain_load_counts(&chain->chain, chain->judge.session.world.model->program, checkpoint);
    CURSOR_GET(checkpoint, chain->steps);
    CURSOR_GET(checkpoint, chain->key.draw);
    cursor_read(checkpoint, stepped, stepped_bytes(chain));
    tunings_load(&chain->sweeper.tunings, checkpoint);
    if (chain->staged->network) {
        state_write_inputs(&chain->state, TREAT_BY_STEPS, stepped);
        update_live_gates(chain);
    }
    if (settings->dimension)
        chain->nuts = nuts_load(settings, checkpoint);
    return (!checkpoint->overrun && (chain->nuts || !settings->dimension)) || fail_checkpoint(error);
}

static void staged_chain_free(Chain *self) {
    StagedChain *chain = CONTAINER_OF(self, StagedChain, chain);
    nuts_free(chain->nuts);
    evaluator_free(chain->evaluator);
    sweeper_close(&chain->sweeper);
    state_close(&chain->state);
    judge_close(&chain->judge);
    free(chain->inputs);
    free(chain->outputs);
    free(chain->values);
    free(chain);
}

static bool start(StagedChain *chain, Error *error) {
    if (chain->input_count && !find_start(chain, 0, error))
        return false;
    trace_clear(&chain->judge.trace);
    if (chain->settings.dimension)
        chain->nuts = nuts_new(&chain->settings, chain->inputs);
    return true;
}

Chain *staged_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    const Staged *staged = sampler->staged;
    PlanFacts facts = staged->plan ? plan_facts(staged->plan) : (PlanFacts){0};
    for (size_t stepped = 0; !staged->plan && stepped < staged->stepped.count; stepped++)
        facts.input_count += staged->network->variables.items[staged->stepped.items[stepped]].input_count;
    NutsSettings settings = {.dimension = staged->dimension,
                             .seed = sampler->settings.seed,
                             .chain = index,
                             .warmup = sampler->settings.warmup,
                             .target_acceptance = sampler->settings.target_acceptance,
                             .depth_limit = sampler->settings.depth_limit,
                             .gradient_cost = facts.cost,
                             .instructions = instruction_set_best()};
    StagedChain *chain = NEW(StagedChain, 1);
    *chain = (StagedChain){
        .chain = {.step = staged_step, .draw = staged_draw, .save = staged_save, .free = staged_chain_free},
        .staged = staged,
        .evaluator = staged->plan ? evaluator_new(staged->plan) : NULL,
        .key = {.seed = settings.seed, .chain = index},
        .settings = settings,
        .input_count = facts.input_count,
        .inputs = NEW(double, 2 * facts.input_count),
        .outputs = NEW(double, facts.output_count),
        .values = NEW(Value, staged->recording->recorded.values.count)};
    chain->gradient = chain->inputs + facts.input_count;
    if (staged->network)
        state_open(&chain->state, staged);
    if (staged->plan && !facts.input_count) /* the tables never change */
        evaluator_outputs(chain->evaluator, chain->inputs, chain->outputs);
    return chain_if_ready(&chain->chain,
                          judge_open(&chain->judge, sampler->problem, &chain->chain, error) &&
                              (checkpoint ? load(chain, checkpoint, error) : start(chain, error)));
}

const double *staged_chain_position(const Chain *chain) {
    return nuts_position(CONTAINER_OF(chain, StagedChain, chain)->nuts);
}
