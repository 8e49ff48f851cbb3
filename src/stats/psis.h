/* Pareto-smoothed importance sampling (Vehtari et al. 2024), and leave-one-out figures by it. */
#pragma once

#include "stats/stats.h"

/* How many of the largest weights make the tail. `efficiency` is the draws' ESS over their count. */
size_t psis_tail_length(size_t draws, double efficiency);
/* The Pareto k above which so many draws give no reliable estimate. */
double psis_k_limit(size_t draws);
/* Smooths finite log weights in place, and returns their Pareto k. That is NaN if the largest take only a few
   values, and so have no tail; it is infinite if there are too few to fit one. */
double psis_smooth(double *log_weights, size_t count);

/* One observation's log likelihoods, draw after draw. It keeps only the lowest, and sums for the rest. */
typedef struct HeldOut {
    double *ratios; /* negated log likelihoods that may be in the tail */
    size_t count, tail, draws;
    double cutoff,
        body;          /* the other ratios are at most `cutoff`, and their weights sum to `body` times its */
    double peak, mass; /* the likelihoods sum to `mass` times exp(peak) */
} HeldOut;

typedef struct HeldOutFigures {
    double elpd, p_loo, pareto_k;
} HeldOutFigures;

HeldOut held_out_open(size_t tail);
/* The log likelihoods are finite, and lie `stride` apart. */
void held_out_add(HeldOut *row, const double *log_likelihoods, size_t count, size_t stride);
/* Once, after at least one draw. */
HeldOutFigures held_out_finish(HeldOut *row);
void held_out_close(HeldOut *row);

/* The standard error of a sum of pointwise figures. */
double psis_sum_error(const double *figures, size_t count);
/* The weights under which a mix of the models predicts best (Yao et al. 2018). `elpd[model][row]`. */
void psis_stack(const double *const *elpd, size_t models, size_t rows, double *weights);

/* `sorted` holds the largest log weights in rising order, after one more that marks where the tail starts.
   Puts the quantiles of a fitted tail in their place, and returns what psis_smooth does. */
double psis_smooth_tail(double *sorted, size_t count);
