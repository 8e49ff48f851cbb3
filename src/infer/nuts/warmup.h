/* The schedule of adaptation, which listens to finished trajectories and plans the next.

   A chain first seeks the posterior, in short trajectories that are not counted as transitions, until its
   density stops climbing. Warm-up then refreshes the metric from ever longer windows, goes back to seeking if
   the density climbs again, and ends with a stretch in which only the step size is tuned. */
#pragma once

#include "infer/nuts/step_size.h"
#include "infer/nuts/tree.h"
#include "infer/nuts/window.h"

/* Plain numbers without padding, which a checkpoint holds as they are. */
typedef struct WarmupProgress {
    uint64_t transitions;
    uint64_t mode;                /* a TreeMode */
    uint64_t rounds, calm_rounds; /* of seeking */
    uint64_t settled_at;          /* the transition at which seeking last ended */
    uint64_t next_update, next_required;
    double record; /* the log density after the last climb */
    double budget; /* for estimating the metric, earned as a share of the sampling's cost */
    StepSize step;
} WarmupProgress;

typedef struct Warmup {
    const NutsSettings *settings;
    WarmupProgress progress;
    DrawWindow window;
} Warmup;

Warmup warmup_new(const NutsSettings *settings);
void warmup_free(Warmup *warmup);

/* Takes in the starting point, which is the tree's draw. */
void warmup_start(Warmup *warmup, Tree *tree, Metric *metric);
TreePlan warmup_plan(const Warmup *warmup);
RandomKey warmup_key(const Warmup *warmup);
/* Takes in a finished trajectory. True if it counts as a transition. */
bool warmup_listen(Warmup *warmup, Tree *tree, Metric *metric);
