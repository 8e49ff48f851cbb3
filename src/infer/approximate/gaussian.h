/* A normal distribution over the coordinates, and how well it matches the posterior. */
#pragma once

#include "infer/approximate/terrain.h"

/* A draw is mean + noise * factor, with rows as vectors. */
typedef struct Gaussian {
    size_t dimension;
    bool dense; /* or else the factor holds only its diagonal */
    double *mean, *factor;
    double log_determinant; /* of the factor */
} Gaussian;

/* With independent coordinates, at the spot's position and with its scales. */
Gaussian gaussian_at(const Spot *spot, size_t dimension, bool dense);
/* With the curvature that was measured at the spot, of which `root` is the factor. */
Gaussian gaussian_from_curvature(const Spot *spot, size_t dimension, const double *root);
void gaussian_free(Gaussian *gaussian);
size_t gaussian_factor_size(const Gaussian *gaussian);
/* The logarithm of its density's normalising constant. */
double gaussian_log_volume(const Gaussian *gaussian);
/* Turns `count` rows of standard normal noise into draws. */
void gaussian_place(const Gaussian *gaussian, const double *noise, size_t count, double *positions);
void gaussian_draw(const Gaussian *gaussian, Random *random, double *noise, double *position);

/* For each of `count` fresh draws, the log of the posterior's density over its own. Release them with free().
 */
double *gaussian_log_ratios(const Gaussian *gaussian, Terrain *terrain, RandomKey key, size_t count);
