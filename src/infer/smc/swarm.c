#include "infer/smc/swarm.h"

#include <math.h>
#include <string.h>

enum { LARGEST_MEAN_FAMILY = 32 };

static void found_families(Swarm *swarm) {
    for (uint32_t index = 0; index < swarm->count; index++)
        swarm->family_ends[index] = index + 1;
    swarm->family_count = swarm->count;
    swarm->concentration = 1 / (double)swarm->count;
}

Swarm swarm_open(size_t count, size_t history_rows) {
    size_t width = sheet_padded(count);
    Swarm swarm = {.kernels = LANES_PICK(smc_kernels, instruction_set_best()),
                   .count = count,
                   .width = width,
                   .log_weights = memory_new_aligned(width, sizeof(double)),
                   .weights = memory_new_aligned(width, sizeof(double)),
                   .parents = NEW(uint32_t, count + 1),
                   .history = history_open(count, history_rows),
                   .cumulative = NEW(double, count + 1),
                   .family_ends = NEW(uint32_t, count)};
    for (size_t index = count; index < width; index++)
        swarm.log_weights[index] = -INFINITY;
    found_families(&swarm);
    return swarm;
}

void swarm_close(Swarm *swarm) {
    history_close(&swarm->history);
    free(swarm->log_weights);
    free(swarm->weights);
    free(swarm->parents);
    free(swarm->cumulative);
    free(swarm->family_ends);
}

double swarm_weigh(Swarm *swarm) {
    Weighing weighing = swarm->weighing =
        swarm->kernels->weigh(swarm->log_weights, swarm->width, swarm->weights);
    return isfinite(weighing.largest) ? weighing.total * weighing.total / weighing.square : 0;
}

double swarm_log_evidence(const Swarm *swarm) {
    return swarm->log_evidence + swarm->weighing.largest + log(swarm->weighing.total / (double)swarm->count);
}

/* Evenly spaced points along the cumulative weight. */
typedef struct Comb {
    double density, offset;
} Comb;

/* The offset keeps clear of 0 and 1 by more than rounding, so that exactly `count` points fall on weight. */
static Comb lay_comb(Swarm *swarm, size_t count, RandomKey key) {
    double total = 0;
    for (size_t index = 0; index < swarm->count; index++)
        swarm->cumulative[index + 1] = total += swarm->weights[index];
    Random random = random_stream(key);
    return (Comb){(double)count / total, fmin(fmax(random_uniform(&random), 0x1p-20), 1 - 0x1p-20)};
}

static uint32_t points_before(const Swarm *swarm, Comb comb, size_t particle) {
    return (uint32_t)(swarm->cumulative[particle] * comb.density + comb.offset);
}

/* Without branches: each particle marks where its offspring start, and a barren one is overwritten. `picks`
   has a spare place at its end. */
static void pick_by_comb(const Swarm *swarm, Comb comb, size_t count, uint32_t *picks) {
    memset(picks, 0, count * sizeof *picks);
    for (uint32_t index = 0; index < swarm->count; index++)
        picks[points_before(swarm, comb, index)] = index;
    uint32_t parent = 0;
    for (size_t index = 0; index < count; index++)
        picks[index] = parent = picks[index] > parent ? picks[index] : parent;
}

uint32_t *swarm_pick(Swarm *swarm, size_t count, RandomKey key) {
    uint32_t *picks = NEW(uint32_t, count + 1);
    pick_by_comb(swarm, lay_comb(swarm, count, key), count, picks);
    return picks;
}

static double variance_since_resampling(const Swarm *swarm) {
    double square = 0;
    double before = 0;
    for (size_t family = 0; family < swarm->family_count; family++) {
        double after = swarm->cumulative[swarm->family_ends[family]];
        square += (after - before) * (after - before);
        before = after;
    }
    return square / (before * before) - swarm->concentration;
}

/* Resampling keeps the order, so a family stays in one stretch. */
static void pass_on_families(Swarm *swarm, Comb comb) {
    size_t count = 0;
    uint64_t square = 0;
    uint32_t before = 0;
    for (size_t family = 0; family < swarm->family_count; family++) {
        uint32_t end = points_before(swarm, comb, swarm->family_ends[family]);
        square += (uint64_t)(end - before) * (end - before);
        swarm->family_ends[count] = end;
        count += end > before;
        before = end;
    }
    swarm->family_count = count;
    swarm->concentration = (double)square / ((double)swarm->count * (double)swarm->count);
    if (count * LARGEST_MEAN_FAMILY < swarm->count || count == 1)
        found_families(swarm);
}

void swarm_resample(Swarm *swarm, RandomKey key) {
    Comb comb = lay_comb(swarm, swarm->count, key);
    swarm->log_evidence = swarm_log_evidence(swarm);
    swarm->variance += variance_since_resampling(swarm);
    pick_by_comb(swarm, comb, swarm->count, swarm->parents);
    pass_on_families(swarm, comb);
    history_branch(&swarm->history, swarm->parents);
    memset(swarm->log_weights, 0, swarm->count * sizeof(double));
}

double swarm_evidence_error(Swarm *swarm) {
    lay_comb(swarm, swarm->count, (RandomKey){});
    return sqrt(fmax(swarm->variance + variance_since_resampling(swarm), 0));
}
