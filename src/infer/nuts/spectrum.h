/* What a diagonal metric leaves undone. With draws x and gradients g in its coordinates, the best inverse
   metric is the S that solves S · cov(g) · S = cov(x) (Seyboldt, Carlson and Carpenter, arXiv:2603.18845). */
#pragma once

#include "infer/nuts/window.h"

typedef struct SpectrumProblem {
    const NutsKernels *kernels;
    const DrawWindow *window;
    const double *weights; /* of the draws */
    Standard positions, gradients;
    size_t dimension;
    size_t size;   /* of the subspace in which to solve */
    bool drifting; /* then successive differences are used, lest the drift pass for a correlation */
    double reach;  /* S is at most this many times cov(x) */
} SpectrumProblem;

/* Eigenvectors of S and their eigenvalues, those furthest from 1 first. */
typedef struct Spectrum {
    Rows directions;
    double *variances;
} Spectrum;

/* The result is in the arena. It may have fewer directions than asked for, or none. */
Spectrum spectrum_solve(const SpectrumProblem *problem, Arena *arena);
/* In rough nanoseconds. */
double spectrum_cost(size_t dimension, size_t draws, size_t size);
