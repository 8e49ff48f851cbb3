/* The methods that approximate a posterior: `map`, `laplace` and `vi`. Each makes its fit while it is
   prepared, from the seed alone, and its chains only draw from that fit. */
#pragma once

#include "infer/approximate/gaussian.h"
#include "infer/method.h"

struct Approximation {
    Problem problem;   /* as it is staged */
    Gaussian gaussian; /* of `map`, only the mean counts */
    uint64_t gradients;
};

Prepare prepare_map, prepare_laplace, prepare_variational;
void approximation_free(Approximation *approximation);
Chain *approximate_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
