/* The weights of a set of particles: resampling, and the evidence with its error.

   The particles that descend from one founder are a family. If the families were independent, the relative
   variance of the evidence would be the sum of their squared shares of the weight, less what it is when the
   shares are even (Chan and Lai, 2013). Families die out, so when few are left each particle founds a new
   one, and the variances add up. */
#pragma once

#include "infer/smc/history.h"
#include "infer/smc/kernels.h"

typedef struct Swarm {
    const SmcKernels *kernels;
    size_t count, width; /* the arrays are padded to `width`, with particles that have no weight */
    double *log_weights; /* since the last resampling */
    double *weights;     /* relative to the largest, as of the last weighing */
    Weighing weighing;
    uint32_t *parents; /* at the last resampling */
    History history;
    double log_evidence, variance; /* up to the last resampling */
    double *cumulative;
    uint32_t *family_ends;
    size_t family_count;
    double concentration; /* the families' squared shares, after the last resampling */
} Swarm;

Swarm swarm_open(size_t count, size_t history_rows);
void swarm_close(Swarm *swarm);

/* Call it after the log weights change, and before the rest. It gives the effective number of particles,
   which is 0 if none has weight. */
double swarm_weigh(Swarm *swarm);
static inline bool swarm_is_uneven(const Swarm *swarm, double effective) {
    return effective < 0.5 * (double)swarm->count;
}
/* Systematic resampling, which leaves the weights even. */
void swarm_resample(Swarm *swarm, RandomKey key);
/* Likewise picks any number of particles, in order, and leaves the swarm as it is. Owned. */
uint32_t *swarm_pick(Swarm *swarm, size_t count, RandomKey key);
double swarm_log_evidence(const Swarm *swarm);
double swarm_evidence_error(Swarm *swarm);
