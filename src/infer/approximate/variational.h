/* Fits a normal by maximising the evidence lower bound (ELBO). The bound is averaged over one fixed set of
   draws, after Giordano, Ingram and Broderick (2024), so it is a smooth function with a top that can be
   recognised, and there is no step size to tune. Fresh draws then show whether that set was large enough. */
#pragma once

#include "infer/approximate/gaussian.h"

typedef struct Bound {
    double value, error; /* on fresh draws */
    bool reached_top;
    bool generalises; /* the fixed draws gave about the same value */
} Bound;

/* Improves `gaussian`. False if the terrain failed. */
bool variational_fit(Terrain *terrain, Gaussian *gaussian, Bound *bound);
