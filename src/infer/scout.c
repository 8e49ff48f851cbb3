#include "infer/scout.h"

#include "infer/staged.h"

#include <math.h>

enum { STARTS = 10, TRIAL_STEPS = 25, LEAST_WARMUP = 100, MOST_CHOICES = 32 };

static bool needs_scouts(const Sampler *sampler) {
    const Network *network = sampler->recording ? sampler->recording->network : NULL;
    if (!network || network->variables.count > MOST_CHOICES || sampler->settings.warmup < LEAST_WARMUP)
        return false;
    for (size_t index = 0; index < network->variables.count; index++)
        if (network->variables.items[index].event.discrete &&
            network->variables.items[index].treatment == TREAT_BY_STEPS)
            return true;
    return false;
}

/* A fault that a trial meets is left for the chain itself to meet. */
static double try_start(Scouting scouting, const Sampler *sampler, size_t index, uint64_t start) {
    Error ignored;
    Chain *chain = scouting.open(sampler, index, start, NULL, &ignored);
    bool sound = chain;
    for (size_t step = 0; sound && step < TRIAL_STEPS; step++)
        sound = chain->step(chain, &ignored);
    double log_density = sound ? scouting.log_density(chain) : NAN;
    if (chain)
        chain->free(chain);
    return log_density;
}

Chain *scouted_chain(Scouting scouting, const Sampler *sampler, size_t index, Cursor *checkpoint,
                     Error *error) {
    uint64_t best = 0;
    double height = !checkpoint && needs_scouts(sampler) ? try_start(scouting, sampler, index, 0) : NAN;
    for (uint64_t start = 1; !isnan(height) && start < STARTS; start++) {
        double reached = try_start(scouting, sampler, index, start);
        if (reached > height + FAR_HIGHER) {
            best = start;
            height = reached;
        }
    }
    return scouting.open(sampler, index, best, checkpoint, error);
}
