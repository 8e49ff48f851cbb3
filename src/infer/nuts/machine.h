/* The parts of the sampler, for the files that drive and save it. */
#pragma once

#include "infer/nuts/warmup.h"

typedef enum NutsStage { STAGE_AT_START, STAGE_BETWEEN, STAGE_IN_TREE, STAGE_DRAWN } NutsStage;

struct Nuts {
    NutsSettings settings;
    NutsStage stage;
    Metric metric;
    Tree tree;
    Warmup warmup;
};
