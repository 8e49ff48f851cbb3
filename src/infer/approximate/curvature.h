/* The negated Hessian of a hill, by central differences of its gradient. */
#pragma once

#include "infer/approximate/climb.h"

/* It has a unit diagonal, since it is measured in the spot's scales, which this sets. Release it with free().
 */
double *curvature_measure(Hill *hill, Spot *spot);
/* The lower Cholesky factor of the curvature plus `damping` times the identity, to be released with free().
   NULL if the hill does not clearly fall in every direction. */
double *curvature_factor(const double *curvature, size_t dimension, double damping);
/* A coordinate that takes part in a direction where it does not. */
size_t curvature_flat_coordinate(const double *curvature, size_t dimension);
/* A coordinate along which the measured curvature holds only very near the spot, or else the dimension. */
size_t curvature_kinked_coordinate(Hill *hill, const Spot *spot);
/* Newton's method, damped where it must be. */
void curvature_polish(Hill *hill, Spot *spot, size_t most_steps);
