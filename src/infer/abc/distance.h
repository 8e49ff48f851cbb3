/* How far the data that a run has simulated lie from the observed data. */
#pragma once

#include "handlers/handlers.h"

/* The sites of one run that observe one name, in order. */
typedef struct Observed {
    const Node *node; /* the first that has the name */
    VECTOR(Value) data, simulated;
    bool keyed;
    Value distribution; /* of its first site; held only while learning */
    /* What the learning runs showed. */
    Value first_data; /* of the first run that had any */
    bool differs;     /* its sites differ in distribution, or from run to run, so their order matters */
    size_t most;      /* scalars in a run */
    double scale;     /* 0 until it is known */
} Observed;

/* Starts zeroed. */
typedef struct Comparison {
    VECTOR(Observed) names;
    bool learning;
    size_t first_count; /* one more than the sites of the first whole run */
    bool count_varies;
    Value summary; /* the user's function, or no value */
    VECTOR(Value) scalars[2];
} Comparison;

void comparison_begin(Comparison *comparison);
/* Takes `simulated`. */
void comparison_add(Comparison *comparison, const Site *site, Value simulated);
/* Infinite if a summary is not a number. */
bool comparison_distance(Comparison *comparison, World *world, double *distance, Error *error);
/* Fails if there are too many unlike observations for their distance to say much. */
bool comparison_check_default(const Comparison *comparison, Error *error);
/* Fails if runs observe different numbers of values, unless the values themselves were matched exactly. */
bool comparison_check_counts(const Comparison *comparison, double tolerance, Error *error);
void comparison_free(Comparison *comparison);
