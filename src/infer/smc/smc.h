/* Sequential Monte Carlo: a particle filter, or tempering. */
#pragma once

#include "infer/method.h"

enum { SMC_DEFAULT_PARTICLES = 4000 };

Prepare prepare_smc;
Chain *smc_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error);
void staging_free(struct Staging *staging);
