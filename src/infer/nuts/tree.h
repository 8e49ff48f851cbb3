/* One NUTS trajectory, built a leapfrog step at a time. Finished subtrees wait on a stack and merge like the
   carries of a binary counter. Points come from a pool, and are never copied. */
#pragma once

#include "infer/nuts/kernels.h"
#include "infer/nuts/nuts.h"

/* A tree of this depth holds at most 64 points at once, so a word says which are in use. */
enum { TREE_DEEPEST = 20 };

typedef enum TreeMode {
    TREE_EXACT,
    /* For finding the posterior, and not reversible: where the density climbs by more than chance allows, the
       highest point is taken, and errors in the energy are measured against the climb. */
    TREE_SEEKING,
    TREE_CLIMBING /* as above, and only in the direction that starts uphill */
} TreeMode;

typedef struct TreePlan {
    TreeMode mode;
    double step_size;
    unsigned depth_limit;
} TreePlan;

/* What adaptation hears of a finished trajectory. */
typedef struct TreeReport {
    NutsTransition transition;
    double accuracy;    /* has the mean of the acceptance rate, with less noise */
    double worst_error; /* in the energy, leaving out points beyond a wall */
    bool moved;
    bool climbed; /* by more than happens within the posterior's bulk */
} TreeReport;

typedef struct Subtree {
    Momenta momenta;
    unsigned first, last, candidate;
    double weight;
    uint64_t held; /* the points that this subtree and those below it on the stack still need */
} Subtree;

typedef struct Tree {
    const NutsKernels *kernels;
    const Metric *metric;
    Phase *points;
    double *vectors, *sums, *scratch;
    double large_climb;

    TreePlan plan;
    Random random;
    uint64_t directions;
    bool forward;
    Subtree stack[TREE_DEEPEST + 2]; /* the trajectory so far is at the bottom */
    unsigned height, leaves;
    unsigned draw, highest, newest;
    /* For each level, a uniform number that picks the earlier or the later half of a subtree. */
    double free_picks[TREE_DEEPEST], echo_picks[TREE_DEEPEST];
    const double *picks;
    double start_energy, start_log_density;
    TreeReport report;
} Tree;

void nuts_tree_init(Tree *tree, const NutsKernels *kernels, const Metric *metric, unsigned depth_limit);
void nuts_tree_free(Tree *tree);

/* The latest draw, from which the next trajectory starts. */
static inline Phase *nuts_tree_draw(const Tree *tree) {
    return &tree->points[tree->draw];
}

/* The point that awaits its gradient. */
static inline Phase *nuts_tree_newest(const Tree *tree) {
    return &tree->points[tree->newest];
}

/* Must follow any change to the metric or to the draw's gradient. */
void nuts_tree_whiten(Tree *tree);
void nuts_tree_begin(Tree *tree, TreePlan plan, RandomKey key);
/* Takes in the newest point. False when the trajectory is over, and its draw and report are ready. */
bool nuts_tree_grow(Tree *tree, double log_density);
