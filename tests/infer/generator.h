/* Random programs whose choices are all continuous, so that they can be staged. */
#pragma once

#include "base/base.h"

void generate_program(Buffer *source, uint64_t seed);
void generate_long_program(Buffer *source, uint64_t seed, unsigned rows);

/* Its choices are finite, but for `m`, which the statement `parameter` defines. */
void generate_finite_program(Buffer *source, uint64_t seed, const char *parameter);
/* Labels that pick among choices with conjugate priors. Its result ties the choices to the labels. */
void generate_conjugate_program(Buffer *source, uint64_t seed);
