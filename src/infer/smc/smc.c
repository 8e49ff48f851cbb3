/* The method as a chain. Its first step runs the whole population, and each step hands over one particle. A
   checkpoint holds only a count, since running again gives the same particles. */
#include "infer/smc/cloud.h"

#include <math.h>

enum { FEW_ANCESTORS = 25 };

typedef struct Smc {
    Chain chain;
    const Sampler *sampler;
    size_t index;
    uint64_t steps;
    Cloud *cloud;
    uint32_t *picks; /* the particle of each draw */
} Smc;

bool cloud_fail_extinct(const Cloud *cloud, Span span, Error *error) {
    error_set(error, span, "none of the %zu particles has any weight after this", cloud->swarm.count);
    return error_hint(error,
                      "raise `--particles`, or use `--method mh`, which searches for a run with weight");
}

static bool keeps_weights(const Smc *smc) {
    return smc->sampler->settings.draws == smc->sampler->settings.particles;
}

/* A particle without weight has no values, so it shows those of a neighbour. */
static uint32_t *pick_all(const Swarm *swarm) {
    uint32_t *picks = NEW(uint32_t, swarm->count);
    uint32_t shown = 0;
    while (swarm->log_weights[shown] == -INFINITY)
        shown++;
    for (uint32_t index = 0; index < swarm->count; index++)
        picks[index] = shown = swarm->log_weights[index] > -INFINITY ? index : shown;
    return picks;
}

static bool try_cloud(Smc *smc, Cloud *cloud, Error *error) {
    smc->chain.attempts = cloud->swarm.count;
    smc->chain.rejections = 0;
    if (!cloud->run(cloud, error)) {
        cloud->free(cloud);
        return false;
    }
    smc->cloud = cloud;
    smc->chain.attempts *= cloud->swarm.history.epochs.count; /* resampling replaces those that are lost */
    RandomKey key = cloud_key(cloud, 1, STREAM_RESAMPLING);
    smc->picks = keeps_weights(smc) ? pick_all(&cloud->swarm)
                                    : swarm_pick(&cloud->swarm, smc->sampler->settings.draws, key);
    return true;
}

static bool populate(Smc *smc, Error *error) {
    if (smc->cloud)
        return true;
    const Sampler *sampler = smc->sampler;
    const Staging *staging = sampler->staging;
    size_t count = sampler->settings.particles;
    Cloud start = {.problem = sampler->problem,
                   .chain = &smc->chain,
                   .key = {.seed = sampler->settings.seed, .chain = smc->index}};
    if (staging) {
        if (try_cloud(smc,
                      (tempering_suits(staging) ? tempering_new : vector_filter_new)(start, count, staging),
                      error))
            return true;
        if (error->kind != ERROR_UNSTAGEABLE)
            return false;
    }
    return try_cloud(smc, walker_filter_new(start, count), error);
}

static bool smc_step(Chain *self, Error *error) {
    Smc *smc = CONTAINER_OF(self, Smc, chain);
    if (!populate(smc, error))
        return false;
    smc->steps++;
    return true;
}

/* Weights are scaled by the evidence, so that those of several chains can be pooled. */
static bool smc_draw(Chain *self, Draw *draw, Error *error) {
    Smc *smc = CONTAINER_OF(self, Smc, chain);
    const Swarm *swarm = &smc->cloud->swarm;
    size_t count = smc->sampler->settings.draws;
    size_t index = (smc->steps - 1) % count;
    if (!smc->cloud->draw(smc->cloud, smc->picks + index, count - index, draw, error))
        return false;
    draw->statistics.log_weight =
        keeps_weights(smc) ? swarm->log_evidence + swarm->log_weights[index] : swarm_log_evidence(swarm);
    return true;
}

static void warn_of_few_ancestors(const Cloud *cloud, Conclusion *conclusion) {
    size_t epochs = history_thin_epochs(&cloud->swarm.history, cloud->swarm.weights, FEW_ANCESTORS);
    const Address *ends[2];
    Span span;
    if (!epochs || !cloud->find_early(cloud, epochs, ends, &span))
        return;
    Error warning;
    if (ends[0] == ends[1])
        error_set(&warning, span, "the particles have degenerated: `%s` rests on fewer than %d ancestors",
                  address_brief(ends[0]).text, FEW_ANCESTORS);
    else
        error_set(
            &warning, span,
            "the particles have degenerated: the choices from `%s` to `%s` rest on fewer than %d ancestors",
            address_brief(ends[0]).text, address_brief(ends[1]).text, FEW_ANCESTORS);
    error_hint(&warning, "their summaries are rough; raise `--particles`, or use `--method auto`");
    conclusion_warn(conclusion, &warning);
}

static void smc_conclude(Chain *self, Conclusion *conclusion) {
    Smc *smc = CONTAINER_OF(self, Smc, chain);
    Error warning;
    if (!populate(smc, &warning))
        return;
    Cloud *cloud = smc->cloud;
    conclusion->has_evidence = true;
    conclusion->log_evidence = swarm_log_evidence(&cloud->swarm);
    conclusion->log_evidence_error = swarm_evidence_error(&cloud->swarm);
    warn_of_few_ancestors(cloud, conclusion);
    if (cloud->is_stuck) {
        error_set(&warning, NO_SPAN,
                  "the particles have degenerated: their moves are too short to spread them");
        error_hint(&warning, "compare another seed, or use `--method nuts`");
        conclusion_warn(conclusion, &warning);
    }
}

static void smc_save(const Chain *self, Buffer *checkpoint) {
    BUFFER_PUT(checkpoint, CONTAINER_OF(self, Smc, chain)->steps);
}

static void smc_free(Chain *self) {
    Smc *smc = CONTAINER_OF(self, Smc, chain);
    if (smc->cloud)
        smc->cloud->free(smc->cloud);
    free(smc->picks);
    free(smc);
}

Chain *smc_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    Smc *smc = NEW(Smc, 1);
    *smc = (Smc){.chain = {.step = smc_step,
                           .draw = smc_draw,
                           .save = smc_save,
                           .conclude = smc_conclude,
                           .free = smc_free},
                 .sampler = sampler,
                 .index = index};
    if (checkpoint)
        CURSOR_GET(checkpoint, smc->steps);
    return chain_if_ready(&smc->chain, !checkpoint || !checkpoint->overrun || fail_checkpoint(error));
}

static const char *reason_for(const Staging *staging) {
    if (!staging)
        return "a particle filter, one run at a time, since the model has no fixed structure";
    return tempering_suits(staging) ? "tempering, since the same choices bear on many observations"
                                    : "a particle filter, since the choices can be weighed step by step";
}

bool prepare_smc(Sampler *sampler, Warnings *warnings, Error *error) {
    sampler->recording = recording_new(sampler->problem, RECORD_NETWORK, error);
    if (!sampler->recording && error->kind != ERROR_UNSTAGEABLE)
        return false;
    if (sampler->recording)
        sampler->staging = staging_new(sampler->recording);
    if (sampler->staging && tempering_suits(sampler->staging))
        tempering_plan(sampler);
    snprintf(sampler->reason, sizeof sampler->reason, "%s", reason_for(sampler->staging));
    if (!sampler->recording || sampler->recording->has_split)
        return problem_check_start(sampler->problem, sampler->settings.seed, warnings, error);
    warnings_append(warnings, &sampler->recording->session.world.warnings);
    return true;
}
