/* Standard normal draws in bulk. */
#pragma once

#include "base/random.h"
#include "math/lanes.h"

enum { NORMAL_ANGLE_BITS = 24 };

/* Box-Muller, with one random word for each pair: 24 bits of angle and 40 of radius. `width` is `count`
   rounded up to whole vectors; `normals` has room for that many numbers, and `scratch` for twice as many. */
LANES_INLINE void lanes_draw_normals(Random *random, size_t count, size_t width, double *scratch,
                                     double *normals) {
    const size_t pairs = (count + 1) / 2;
    double *radii = scratch;
    double *angles = scratch + width;
    for (size_t pair = 0; pair < pairs; pair++) {
        uint64_t bits = random_bits(random);
        radii[pair] = ((double)(int64_t)(bits >> NORMAL_ANGLE_BITS) + 0.5) * 0x1p-40;
        angles[pair] = ((double)(int64_t)(bits & ((1U << NORMAL_ANGLE_BITS) - 1)) + 0.5) * (M_PI * 0x1p-23);
    }
    for (size_t spare = pairs; spare % LANE_COUNT; spare++)
        radii[spare] = angles[spare] = 1;
    for (size_t pair = 0; pair < pairs; pair += LANE_COUNT) {
        Lanes radius = lanes_sqrt(-2 * lanes_log(lanes_load(radii + pair)));
        Lanes angle = lanes_load(angles + pair);
        lanes_store(normals + pair, radius * lanes_cos(angle));
        lanes_store(angles + pair, radius * lanes_sin(angle));
    }
    memcpy(normals + pairs, angles, (count - pairs) * sizeof(double));
}
