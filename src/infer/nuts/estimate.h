/* Sets the metric from a window of draws and their gradients, at the rank that should sample fastest. */
#pragma once

#include "infer/nuts/window.h"

typedef struct MetricRequest {
    const NutsKernels *kernels;
    const DrawWindow *window;
    double large_climb;
    double gradient_cost;
    double budget; /* what may be spent on looking for correlations, in rough nanoseconds */
    bool required; /* look even if that overspends */
    bool drifting; /* the draws may cover only a sliver of the posterior */
} MetricRequest;

/* False if the metric is left as it was. `spent` gets the cost of any look for correlations. */
bool estimate_metric(Metric *metric, const MetricRequest *request, double *spent);
