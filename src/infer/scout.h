/* Moves of one discrete choice can end in a local mode with no mass, as when two change points both settle
   after the last change. So a small model is tried from a few starts before its chain begins. */
#pragma once

#include "infer/method.h"

/* In nats. A lesser gain may be chance, and would make the chains' starts more alike. */
enum { FAR_HIGHER = 20 };

typedef struct Scouting {
    Chain *(*open)(const Sampler *sampler, size_t index, uint64_t start, Cursor *checkpoint, Error *error);
    double (*log_density)(const Chain *chain);
} Scouting;

/* A chain from the best start, which then repeats the steps of its trial; or from the checkpoint. */
Chain *scouted_chain(Scouting scouting, const Sampler *sampler, size_t index, Cursor *checkpoint,
                     Error *error);
