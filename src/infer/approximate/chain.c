/* Independent draws from a fit. One that the model gives no weight is dropped. */
#include "infer/approximate/approximate.h"

#include <math.h>
#include <string.h>

enum { COMPLETION_STREAM = 1 }; /* as a particle of a key; the noise has the first */

typedef struct ApproximateChain {
    Chain chain;
    Stance stance;
    const Gaussian *gaussian;
    bool stays;    /* at the mean */
    RandomKey key; /* its draw counts tries */
    double log_density;
    double *noise;
} ApproximateChain;

static bool try_draw(ApproximateChain *chain, bool *valid, Error *error) {
    Stance *stance = &chain->stance;
    RandomKey key = chain->key;
    Random random = random_stream(key);
    chain->key.draw++;
    if (!chain->stays)
        gaussian_draw(chain->gaussian, &random, chain->noise, stance->inputs);
    chain->log_density = stance_evaluate(stance, stance->inputs, stance->gradient);
    *valid = isfinite(chain->log_density);
    if (!*valid || !stance->staged->network) {
        chain->chain.attempts++;
        return !isnan(chain->log_density) || stance_judge(stance, stance->inputs, error);
    }
    key.particle = COMPLETION_STREAM;
    state_write_inputs(&stance->state, TREAT_BY_NUTS, stance->inputs);
    return stance_complete(stance, stance->inputs, key, valid, error);
}

static bool approximate_step(Chain *self, Error *error) {
    ApproximateChain *chain = CONTAINER_OF(self, ApproximateChain, chain);
    for (size_t round = 0; round < MOST_INVALID_DRAWS; round++) {
        bool valid = false;
        if (round && !model_goes_on(chain->stance.judge.session.world.model, error))
            return false;
        if (!try_draw(chain, &valid, error))
            return false;
        if (valid)
            return true;
    }
    return stance_fail_invalid(&chain->stance, error);
}

static bool approximate_draw(Chain *self, Draw *draw, Error *error) {
    (void)error;
    ApproximateChain *chain = CONTAINER_OF(self, ApproximateChain, chain);
    *draw = stance_draw(&chain->stance, chain->stance.inputs);
    draw->statistics.log_density = chain->log_density;
    return true;
}

static void approximate_save(const Chain *self, Buffer *checkpoint) {
    const ApproximateChain *chain = CONTAINER_OF(self, ApproximateChain, chain);
    chain_save_counts(self, chain->stance.judge.session.world.model->program, checkpoint);
    BUFFER_PUT(checkpoint, chain->key.draw);
}

static bool load(ApproximateChain *chain, Cursor *checkpoint, Error *error) {
    chain_load_counts(&chain->chain, chain->stance.judge.session.world.model->program, checkpoint);
    CURSOR_GET(checkpoint, chain->key.draw);
    return !checkpoint->overrun || fail_checkpoint(error);
}

static void approximate_free(Chain *self) {
    ApproximateChain *chain = CONTAINER_OF(self, ApproximateChain, chain);
    stance_close(&chain->stance);
    free(chain->noise);
    free(chain);
}

Chain *approximate_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    const Gaussian *gaussian = &sampler->approximation->gaussian;
    ApproximateChain *chain = NEW(ApproximateChain, 1);
    *chain = (ApproximateChain){.chain = {.step = approximate_step,
                                          .draw = approximate_draw,
                                          .save = approximate_save,
                                          .free = approximate_free,
                                          .gradients = index ? 0 : sampler->approximation->gradients},
                                .gaussian = gaussian,
                                .stays = sampler->settings.method == METHOD_MAP,
                                .key = {.seed = sampler->settings.seed, .chain = index},
                                .noise = NEW(double, gaussian->dimension)};
    stance_open(&chain->stance, sampler->problem, sampler->staged, &chain->chain);
    chain->stance.judge.counts = true;
    memcpy(chain->stance.inputs, gaussian->mean, gaussian->dimension * sizeof *gaussian->mean);
    return chain_if_ready(&chain->chain, !checkpoint || load(chain, checkpoint, error));
}
