/* The family tree against copying every path at each resampling. */
#include "infer/smc/swarm.h"

#include <criterion/criterion.h>
#include <math.h>

enum { PARTICLES = 4001, STEPS = 200 };

Test(history, pruning_keeps_every_living_path) {
    Swarm swarm = swarm_open(PARTICLES, STEPS);
    Random random = random_stream((RandomKey){.seed = 1});
    uint32_t *parents = NEW(uint32_t, ((size_t)STEPS * PARTICLES));
    for (uint32_t step = 0; step < STEPS; step++) {
        double *row = history_row(&swarm.history, step);
        for (size_t index = 0; index < PARTICLES; index++) {
            row[index] = (double)index;
            swarm.log_weights[index] = index % 7 ? random_normal(&random) : -INFINITY;
        }
        if (step % 50 == 49)
            history_row(&swarm.history, step / 2);
        swarm_weigh(&swarm);
        swarm_resample(&swarm, (RandomKey){.draw = step});
        for (size_t index = 0; index < PARTICLES; index++)
            parents[(size_t)step * PARTICLES + index] = swarm.parents[index];
    }
    cr_expect_lt(swarm.history.epochs.items[0].count, PARTICLES / 20);
    size_t wrong = 0;
    for (uint32_t particle = 0; particle < PARTICLES; particle++) {
        double path[STEPS];
        history_take(&swarm.history, &particle, 1, path, 1);
        uint32_t ancestor = particle;
        for (size_t step = STEPS; step; step--) {
            ancestor = parents[(step - 1) * PARTICLES + ancestor];
            wrong += path[step - 1] != ancestor || ancestor % 7 == 0;
        }
    }
    cr_expect_eq(wrong, 0);
    free(parents);
    swarm_close(&swarm);
}

Test(history, offspring_are_within_one_of_their_share) {
    Swarm swarm = swarm_open(4, 0);
    for (size_t index = 0; index < 4; index++)
        swarm.log_weights[index] = log((double)index);
    swarm_weigh(&swarm);
    uint32_t *picks = swarm_pick(&swarm, 100, (RandomKey){.seed = 3});
    double counts[4] = {};
    for (size_t index = 0; index < 100; index++)
        counts[picks[index]]++;
    for (size_t index = 0; index < 4; index++)
        cr_expect_lt(fabs(counts[index] - 100.0 * (double)index / 6), 1);
    free(picks);
    swarm_close(&swarm);
}
