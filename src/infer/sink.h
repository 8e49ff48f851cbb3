/* Where a run's draws go. */
#pragma once

#include "infer/band.h"

/* How far a chain has come. */
typedef struct ChainTally {
    uint64_t draws, quantities;
    uint64_t gradients;
    uint64_t divergences, depth_limit_hits; /* among the draws */
    uint64_t checkpoint_steps;              /* the transitions before its last checkpoint; 0 if it has none */
} ChainTally;

typedef struct Delivery {
    size_t chain;
    /* It may be empty. One that is not full may come again with more rows, and then replaces the former. */
    const Band *band;
    size_t known_quantities;  /* those that earlier deliveries had */
    const Buffer *checkpoint; /* NULL if the last one stands */
    ChainTally tally;
} Delivery;

/* Called from any thread, but one at a time, and not again after a failure. */
typedef struct Sink Sink;
struct Sink {
    bool (*accept)(Sink *self, const Delivery *delivery, Error *error);
    /* Time has passed: a chance to commit. */
    bool (*tick)(Sink *self, Error *error);
};
