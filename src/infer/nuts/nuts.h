/* Multinomial NUTS with its warm-up, as a machine that never calls a density: it asks for one gradient at a
   time.

       while (nuts_advance(nuts) == NUTS_WANTS_GRADIENT)
           nuts_supply(nuts, density(nuts_query(nuts), nuts_gradient(nuts)));

   makes one transition. The first `warmup` transitions adapt, and the rest do not. Before the first, and
   again if the density turns out to be still climbing, the machine spends gradients on finding the posterior,
   which no transition counts. */
#pragma once

#include "base/base.h"
#include "math/math.h"

typedef struct NutsSettings {
    size_t dimension; /* at least 1 */
    uint64_t seed, chain;
    size_t warmup;
    double target_acceptance; /* 0 for the default; the final step may be shorter than this needs */
    unsigned depth_limit;     /* 0 for the default; more than 20 counts as 20 */
    double gradient_cost;     /* in rough nanoseconds; the metric's rank is weighed against it */
    InstructionSet instructions;
} NutsSettings;

typedef struct NutsTransition {
    double log_density, acceptance, step_size, energy;
    unsigned depth, steps;
    bool divergent, reached_depth_limit;
} NutsTransition;

typedef enum NutsState { NUTS_WANTS_GRADIENT, NUTS_HAS_DRAW } NutsState;

typedef struct Nuts Nuts;

enum { NUTS_DEFAULT_WARMUP = 300 };

/* The density and its gradient must be finite at `start`, which may be far from the posterior. */
Nuts *nuts_new(const NutsSettings *settings, const double *start);
void nuts_free(Nuts *nuts);

NutsState nuts_advance(Nuts *nuts);
const double *nuts_query(const Nuts *nuts);
/* Where the gradient at the query goes. */
double *nuts_gradient(Nuts *nuts);
/* A density or gradient that is not finite is a divergence. */
void nuts_supply(Nuts *nuts, double log_density);

/* Between transitions: the density has changed, and these are its figures at the position. */
void nuts_restate(Nuts *nuts, double log_density, const double *gradient);

const double *nuts_position(const Nuts *nuts);
NutsTransition nuts_transition(const Nuts *nuts);
/* 0 for a diagonal metric, and the dimension for a dense one. */
size_t nuts_metric_rank(const Nuts *nuts);
/* The diagonal of the inverse metric. */
void nuts_metric_diagonal(const Nuts *nuts, double *variances);

/* Between transitions, warm-up included. A loaded machine goes on with the same bits. NULL for bad bytes. */
void nuts_save(const Nuts *nuts, Buffer *checkpoint);
Nuts *nuts_load(const NutsSettings *settings, Cursor *checkpoint);
