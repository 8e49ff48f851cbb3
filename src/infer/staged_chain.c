/* A chain on a staged problem. A step is a NUTS transition, then a sweep of the stepped choices, then draws
   of the summed and later ones; each part is left out where it has no choices. */
#include "infer/method.h"
#include "infer/nuts/nuts.h"
#include "infer/scout.h"
#include "infer/stance.h"
#include "infer/sweep.h"

#include <math.h>

/* In more dimensions the higher point may only be deeper in a funnel. */
enum { MOST_SCOUTED = 100 };
/* In so few dimensions a transition turns back early and goes only part of the way, yet costs little beside a
   sweep. So where conjugate updates have left a block that small, it gets several after warm-up. */
enum { SMALL_BLOCK = 3, SMALL_BLOCK_TRANSITIONS = 4 };
enum { SWEEP_STREAM = 1, COMPLETION_STREAM }; /* as particles of a key; NUTS has the first */

typedef struct StagedChain {
    Chain chain;
    const Staged *staged;
    Stance stance;
    Sweeper sweeper;
    NutsSettings settings;
    Nuts *nuts;
    RandomKey key; /* its draw counts rounds, of which a step makes one more for each invalid draw */
    uint64_t steps;
    NutsTransition earlier; /* the sums of steps and flags over this round's transitions but the last */
} StagedChain;

static bool transition(StagedChain *chain, Error *error) {
    Nuts *nuts = chain->nuts;
    while (nuts_advance(nuts) == NUTS_WANTS_GRADIENT) {
        double log_density = stance_evaluate(&chain->stance, nuts_query(nuts), nuts_gradient(nuts));
        if (isnan(log_density) && !stance_judge(&chain->stance, nuts_query(nuts), error))
            return false;
        nuts_supply(nuts, log_density);
        chain->chain.attempts += chain->stance.judge.counts;
    }
    if (chain->staged->network)
        state_write_inputs(&chain->stance.state, TREAT_BY_NUTS, nuts_position(nuts));
    return true;
}

static bool move_block(StagedChain *chain, Error *error) {
    bool repeats = chain->stance.judge.counts && chain->staged->conditionals.choices.count &&
                   chain->staged->dimension <= SMALL_BLOCK;
    chain->earlier = (NutsTransition){};
    for (size_t made = 1; repeats && made < SMALL_BLOCK_TRANSITIONS; made++) {
        if (!transition(chain, error))
            return false;
        NutsTransition last = nuts_transition(chain->nuts);
        chain->earlier.steps += last.steps;
        chain->earlier.divergent |= last.divergent;
        chain->earlier.reached_depth_limit |= last.reached_depth_limit;
    }
    return transition(chain, error);
}

static RandomKey stream(const StagedChain *chain, uint64_t which) {
    RandomKey key = chain->key;
    key.particle = which;
    return key;
}

static bool step_choices(StagedChain *chain, Error *error) {
    state_update(&chain->stance.state, chain->staged->moved_gates.items, chain->staged->moved_gates.count);
    if (!sweep(&chain->sweeper, &chain->stance.state, &chain->stance.judge, stream(chain, SWEEP_STREAM),
               !chain->stance.judge.counts, error))
        return false;
    state_read_inputs(&chain->stance.state, TREAT_BY_STEPS, chain->stance.inputs + chain->staged->dimension);
    if (chain->nuts)
        nuts_restate(chain->nuts,
                     stance_evaluate(&chain->stance, nuts_position(chain->nuts), chain->stance.gradient),
                     chain->stance.gradient);
    return true;
}

static bool find_start(StagedChain *chain, uint64_t scout, Error *error) {
    RandomKey key = {.seed = chain->key.seed, .chain = chain->key.chain, .draw = START_DRAW - scout};
    return stance_find_start(&chain->stance, key, error);
}

static const double *position_of(const StagedChain *chain) {
    return chain->nuts ? nuts_position(chain->nuts) : NULL;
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
    chain->nuts = nuts_new(&chain->settings, chain->stance.inputs);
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
    chain->stance.judge.counts = chain->steps++ >= chain->settings.warmup;
    bool is_read = chain->stance.judge.counts || chain->key.chain == PILOT_CHAIN;
    for (size_t round = 0; round < MOST_INVALID_DRAWS; round++) {
        bool valid = true;
        if ((chain->nuts && !move_block(chain, error)) ||
            (!chain->key.draw && !chain->stance.judge.counts && !send_scout(chain, error)) ||
            (staged->stepped.count && !step_choices(chain, error)) ||
            (staged->network && is_read &&
             !stance_complete(&chain->stance, position_of(chain), stream(chain, COMPLETION_STREAM), &valid,
                              error)))
            return false;
        chain->key.draw++;
        if (valid)
            return true;
    }
    return stance_fail_invalid(&chain->stance, error);
}

static DrawStatistics statistics_of(const StagedChain *chain) {
    if (!chain->nuts)
        return chain->staged->stepped.count
                   ? (DrawStatistics){.log_density = state_log_density(&chain->stance.state),
                                      .acceptance = chain->sweeper.acceptance}
                   : (DrawStatistics){};
    NutsTransition last = nuts_transition(chain->nuts);
    return (DrawStatistics){.log_density = last.log_density,
                            .acceptance = last.acceptance,
                            .step_size = last.step_size,
                            .energy = last.energy,
                            .depth = last.depth,
                            .gradients = last.steps + chain->earlier.steps,
                            .divergent = last.divergent || chain->earlier.divergent,
                            .reached_depth_limit =
                                last.reached_depth_limit || chain->earlier.reached_depth_limit};
}

static bool staged_draw(Chain *self, Draw *draw, Error *error) {
    (void)error;
    StagedChain *chain = CONTAINER_OF(self, StagedChain, chain);
    *draw = stance_draw(&chain->stance, position_of(chain));
    draw->statistics = statistics_of(chain);
    return true;
}

static size_t stepped_bytes(const StagedChain *chain) {
    return (chain->stance.input_count - chain->staged->dimension) * sizeof(double);
}

static void staged_save(const Chain *self, Buffer *checkpoint) {
    const StagedChain *chain = CONTAINER_OF(self, StagedChain, chain);
    chain_save_counts(self, chain->stance.judge.session.world.model->program, checkpoint);
    BUFFER_PUT(checkpoint, chain->steps);
    BUFFER_PUT(checkpoint, chain->key.draw);
    buffer_append(checkpoint, chain->stance.inputs + chain->staged->dimension, stepped_bytes(chain));
    tunings_save(&chain->sweeper.tunings, checkpoint);
    if (chain->nuts)
        nuts_save(chain->nuts, checkpoint);
}

static bool load(StagedChain *chain, Cursor *checkpoint, Error *error) {
    const NutsSettings *settings = &chain->settings;
    double *stepped = chain->stance.inputs + chain->staged->dimension;
    chain_load_counts(&chain->chain, chain->stance.judge.session.world.model->program, checkpoint);
    CURSOR_GET(checkpoint, chain->steps);
    CURSOR_GET(checkpoint, chain->key.draw);
    cursor_read(checkpoint, stepped, stepped_bytes(chain));
    tunings_load(&chain->sweeper.tunings, checkpoint);
    if (chain->staged->network) {
        state_write_inputs(&chain->stance.state, TREAT_BY_STEPS, stepped);
        stance_update(&chain->stance);
    }
    if (settings->dimension)
        chain->nuts = nuts_load(settings, checkpoint);
    return (!checkpoint->overrun && (chain->nuts || !settings->dimension)) || fail_checkpoint(error);
}

static void staged_chain_free(Chain *self) {
    StagedChain *chain = CONTAINER_OF(self, StagedChain, chain);
    nuts_free(chain->nuts);
    sweeper_close(&chain->sweeper);
    stance_close(&chain->stance);
    free(chain);
}

static bool start(StagedChain *chain, uint64_t scout, Error *error) {
    if (chain->stance.input_count && !find_start(chain, scout, error))
        return false;
    if (chain->settings.dimension)
        chain->nuts = nuts_new(&chain->settings, chain->stance.inputs);
    return true;
}

static Chain *open_chain(const Sampler *sampler, size_t index, uint64_t scout, Cursor *checkpoint,
                         Error *error) {
    const Staged *staged = sampler->staged;
    NutsSettings settings = {.dimension = staged->dimension,
                             .seed = sampler->settings.seed,
                             .chain = index,
                             .warmup = sampler->settings.warmup,
                             .target_acceptance = sampler->settings.target_acceptance,
                             .depth_limit = sampler->settings.depth_limit,
                             .gradient_cost = staged->plan ? plan_facts(staged->plan).cost : 0,
                             .instructions = instruction_set_best()};
    StagedChain *chain = NEW(StagedChain, 1);
    *chain = (StagedChain){
        .chain = {.step = staged_step, .draw = staged_draw, .save = staged_save, .free = staged_chain_free},
        .staged = staged,
        .key = {.seed = settings.seed, .chain = index},
        .settings = settings};
    stance_open(&chain->stance, sampler->problem, staged, &chain->chain);
    return chain_if_ready(&chain->chain,
                          checkpoint ? load(chain, checkpoint, error) : start(chain, scout, error));
}

const double *staged_chain_position(const Chain *chain) {
    const StagedChain *self = CONTAINER_OF(chain, StagedChain, chain);
    return self->stance.staged->stepped.count ? self->stance.inputs : nuts_position(self->nuts);
}

static double height_of(const Chain *chain) {
    return statistics_of(CONTAINER_OF(chain, StagedChain, chain)).log_density;
}

Chain *staged_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    return scouted_chain((Scouting){open_chain, height_of}, sampler, index, checkpoint, error);
}
