/* What an export may add to a run's own quantities. */
#pragma once

#include "workflow/project.h"

typedef struct PointwiseRequest {
    bool log_lik, predictive;
    size_t threads;
} PointwiseRequest;

/* Copies `run` into `store` with them, and opens the copy. The project was opened from `run`, whose seed also
   decides the predictive draws. */
Run *pointwise_run(Project *project, Run *run, const PointwiseRequest *request, Store *store, Error *error);
