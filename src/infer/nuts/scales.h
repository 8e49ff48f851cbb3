/* The diagonal part of the metric: each variance is sqrt(var x / var g). */
#pragma once

#include "infer/nuts/spectrum.h"

/* The variances of each coordinate and of its gradient. */
typedef struct Spreads {
    double *positions, *gradients;
} Spreads;

/* How many times the variance of the draws a metric's variance may be. */
double scales_reach(bool drifting);

/* A first guess, from one gradient. */
void scales_guess(Metric *metric, const double *gradient);
/* Also fills in the spreads, and how the new scales standardise the problem's window. */
void scales_estimate(Metric *metric, const SpectrumProblem *problem, Spreads spreads);
/* A last correction, after the directions have been found. */
void scales_widen_slow(Metric *metric, const SpectrumProblem *problem, Spreads spreads);
