/* The sampler's loops over padded vectors, built for each instruction set. */
#pragma once

#include "infer/nuts/metric.h"
#include "math/math.h"

/* A point in phase space. The momentum and the force, which is the gradient, are in whitened coordinates. */
typedef struct Phase {
    double *position, *gradient, *force, *momentum;
    double log_density, energy;
} Phase;

/* A stretch of a trajectory: the momenta at its ends, and the sum of all its momenta. */
typedef struct Momenta {
    const double *first, *last, *sum;
} Momenta;

typedef struct Rows {
    double *numbers;
    size_t count, width;
} Rows;

static inline double *rows_at(Rows rows, size_t row) {
    return rows.numbers + row * rows.width;
}

/* Standardises a vector: (vector - centre) * factor. */
typedef struct Standard {
    double *centre, *factor;
} Standard;

typedef struct NutsKernels {
    /* Draws a momentum and returns its kinetic energy. `scratch` holds two vectors. */
    double (*refresh)(const Metric *metric, Random *random, double *scratch, double *momentum);
    /* A leapfrog step is a drift, the gradient, and a kick, which sets the force and returns the kinetic
       energy. */
    void (*drift)(const Metric *metric, const Phase *from, const Phase *to, double step);
    double (*kick)(const Metric *metric, const Phase *point, double step);
    /* Adds up two stretches, `later` going on from the last point of `earlier`. True if the whole, or either
       part with the nearest point of the other, turns back. `sum` may be that of `earlier`. */
    bool (*join)(const Momenta *earlier, const Momenta *later, double *sum, size_t width);

    /* products[i] = rows[i] · vector */
    void (*project)(Rows rows, const double *vector, double *products);
    /* out = base + Σ weights[i * stride] rows[i]. `base` may be NULL, or `out`. */
    void (*combine)(Rows rows, const double *weights, size_t stride, const double *base, double *out);
    /* Of each column, with weights that add up to 1. */
    void (*moments)(Rows rows, const double *weights, double *means, double *variances);
    /* out = base + amplitude · the standardised vector. `base` may be NULL, or `out`. */
    void (*standardise)(Standard standard, const double *vector, double amplitude, const double *base,
                        double *out, size_t width);
} NutsKernels;

LANES_DECLARE(NutsKernels, nuts_kernels);
