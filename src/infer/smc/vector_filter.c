/* The particle filter on a network. Parameters are moved each time the number of stages has doubled, and at
   the end, so that moves cost a fixed multiple of the filter. */
#include "infer/smc/shaker.h"

static bool has_parameters(const Staging *staging) {
    for (size_t index = 0; index < staging->network->variables.count; index++)
        if (staging->recipes[index].lasting)
            return true;
    return false;
}

static bool filter(Bank *bank, Shaker *shaker, Error *error) {
    Cloud *cloud = &bank->cloud;
    Swarm *swarm = &cloud->swarm;
    size_t count = bank->staging->stage_count;
    bool moves = has_parameters(bank->staging);
    size_t last_moved = 0;
    for (size_t stage = 0;; stage++) {
        double effective = 0;
        if (!bank_advance(bank, stage, stage + 1, swarm->log_weights, error) ||
            !bank_weigh(bank, stage, &effective, error))
            return false;
        if (stage == count)
            return true;
        size_t next = cloud->steps = stage + 1;
        if (next == count ? !moves : !swarm_is_uneven(swarm, effective))
            continue;
        swarm_resample(swarm, cloud_key(cloud, 0, STREAM_RESAMPLING));
        bank_gather(bank, next);
        if (!moves || (next < 2 * last_moved && next < count) || !shaker_aim(shaker, next, 1, true))
            continue;
        last_moved = next;
        if (!shaker_sweep(shaker, error) || !shaker_settle(shaker, error))
            return false;
    }
}

static bool run_filter(Cloud *self, Error *error) {
    Bank *bank = CONTAINER_OF(self, Bank, cloud);
    Shaker shaker = shaker_open(bank);
    bool done = filter(bank, &shaker, error);
    shaker_close(&shaker);
    return done;
}

Cloud *vector_filter_new(Cloud start, size_t particles, const Staging *staging) {
    return &bank_new(start, particles, staging, run_filter)->cloud;
}
