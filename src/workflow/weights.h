/* The weights of a stored run's draws. */
#pragma once

#include "store/store.h"

bool run_is_weighted(const RunFacts *facts);
/* In the order of a column, with 1 as the largest. NULL after an error; otherwise the caller frees them. */
double *run_weights(Run *run, Error *error);
/* Likewise, but positions in a column, each as often as its weight says; once, if there are no weights. */
size_t *run_resample(Run *run, Error *error);
