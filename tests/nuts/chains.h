/* Runs the sampler on a target, and checks its draws. */
#pragma once

#include "infer/nuts/nuts.h"
#include "stats/stats.h"
#include "targets.h"

enum { CHAIN_COUNT = 4 };

NutsSettings default_settings(const Target *target, uint64_t seed);
/* From a random start between -2 and 2. */
Nuts *start_chain(const NutsSettings *settings);
/* Makes some transitions, and returns the number of gradients that they took. */
size_t advance_chain(Nuts *nuts, const Target *target, size_t transitions);

typedef struct Fit {
    const Target *target;
    size_t length; /* of a chain */
    double *draws; /* by coordinate, chain and draw */
    size_t gradients, divergences, least_rank, most_rank;
    double acceptance;
} Fit;

/* `start` is NULL for a random one. */
Fit fit_chains(const Target *target, NutsSettings settings, size_t length, const double *start);
ColumnSummary fit_summary(const Fit *fit, size_t coordinate);
/* The mean of a function of a coordinate's distance from its exact mean, in exact sds, is within five Monte
   Carlo errors of `exact`. */
void expect_average(const Fit *fit, size_t coordinate, double (*function)(double), double exact);
/* Every coordinate has its exact mean and variance, an R-hat of at most 1.02 and this bulk ESS. */
void expect_moments(const Fit *fit, double least_ess);
/* With the default settings, the moments are right, nothing diverges, and the gradients are few enough. */
void expect_easy(const Target *target, uint64_t seed, size_t most_gradients);
