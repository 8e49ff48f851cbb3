/* Equally weighted numbers, and the heights that they give a plot. */
#pragma once

#include "plot/plot.h"

/* Starts zeroed. Add to it, settle it, and end with free(numbers.items). */
typedef struct Sample {
    VECTOR(double) numbers; /* finite, and sorted once settled */
    double bandwidth;
} Sample;

/* Evenly spaced places. */
typedef struct Mesh {
    double first, step;
    size_t count;
    bool whole; /* each place stands for the whole numbers within half a step */
} Mesh;

enum { MESH_POINTS = 121 };

/* Leaves out what is not finite. */
void sample_add(Sample *sample, double number);
void sample_settle(Sample *sample);
/* NaN if the sample is empty. */
double sample_quantile(const Sample *sample, double share);
size_t sample_count_below(const Sample *sample, double number);
/* The density at a place of the mesh. What would spill over `low` or `high` is mirrored back, so that a
   density does not sag at the edge of its support. */
double sample_density(const Sample *sample, Mesh mesh, size_t place, double low, double high);

/* `most` is no more than MESH_POINTS. */
Mesh mesh_between(double low, double high, bool whole, size_t most);
double mesh_place(Mesh mesh, size_t place);
