/* The weights of a stored run's draws. */
#pragma once

#include "store/store.h"

bool run_is_weighted(const RunFacts *facts);
/* In the order of a column, with 1 as the largest. NULL after an error; otherwise the caller frees them. */
double *run_weights(Run *run, Error *error);
