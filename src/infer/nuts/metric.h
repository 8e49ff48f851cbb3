/* The metric, as the map from whitened coordinates to the model's: x = diag(scales) · B · y. B is symmetric:
   the identity, the identity stretched along a few orthonormal directions, or a dense matrix. */
#pragma once

#include "base/base.h"

/* Vectors are aligned, and padded with zeros to a `width` that is a multiple of this. */
enum { VECTOR_BLOCK = 8 };

static inline size_t padded_width(size_t length) {
    return (length + VECTOR_BLOCK - 1) / VECTOR_BLOCK * VECTOR_BLOCK;
}

static inline double *padded_new(size_t count, size_t width) {
    return memory_new_aligned(count, width * sizeof(double));
}

typedef struct Metric {
    size_t dimension, width;
    size_t rank; /* the dimension if B is dense */
    double *scales;
    double *rows;              /* `rank` vectors: the directions, or B itself */
    double *stretches;         /* B multiplies each direction by 1 + its stretch */
    double *loadings, *scaled; /* scratch for the kernels */
} Metric;

Metric metric_new(size_t dimension);
void metric_free(Metric *metric);
/* Leaves the rows and stretches zero. */
void metric_set_rank(Metric *metric, size_t rank);
void metric_variances(const Metric *metric, double *variances);
/* An entry on the diagonal of B² and of its inverse, for a metric that is not dense. */
typedef struct MetricEntry {
    double variance, precision;
    double leverage; /* the share of the coordinate that the directions span */
} MetricEntry;
MetricEntry metric_entry(const Metric *metric, size_t i);

/* Rough nanoseconds for a leapfrog step at some rank, without its gradient. */
double metric_step_cost(const Metric *metric, size_t rank);
