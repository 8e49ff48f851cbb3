/* Proves a stored run by making it again. */
#pragma once

#include "workflow/fit.h"

/* Reruns `run` from its start, as far as each chain had come, and compares each value and each of the
   sampler's figures, bit for bit. Of `fit` it uses only the problem, the threads and the progress. The error
   names the first difference that it finds. */
bool verify_run(Run *run, const Fit *fit, Error *error);
