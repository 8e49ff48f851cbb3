/* The columns of data that a fan can be drawn over. */
#pragma once

#include "plot/replicates.h"

typedef struct Predictor {
    const Text *table, *name; /* no table for a plain array */
    Value values;             /* borrowed */
} Predictor;

typedef VECTOR(Predictor) Predictors;

/* Every array of the data that holds numbers, in tables and records too. End with free(items). */
Predictors predictors_list(const Survey *survey);
/* `name` is `x` or `table.x`. NULL after an error. */
const Predictor *predictors_find(const Predictors *predictors, const char *name, Error *error);
/* The model's own predictor that goes most with the outcome, or NULL if none has many values. */
const Predictor *predictors_choose(const Predictors *predictors, const Survey *survey,
                                   const Observed *outcome);
/* The predictor in the row of each of the outcome's members, or NULL if their rows do not match. Free it. */
double *predictor_places(const Predictors *predictors, const Predictor *predictor, const Survey *survey,
                         const Observed *outcome);
