/* Counter-based random streams (Philox). A stream depends only on its key, never on what was drawn before. */
#pragma once

#include <gsl/gsl_rng.h>
#include <stdint.h>

typedef struct RandomKey {
    uint64_t seed, chain, draw, particle;
    uint64_t update; /* an update's number within a draw, or the hash of an address */
} RandomKey;

typedef struct Random {
    RandomKey key;
    uint64_t block;
    uint64_t words[4];
    unsigned left;
} Random;

static inline Random random_stream(RandomKey key) {
    return (Random){.key = key};
}

void random_refill(Random *random);

static inline uint64_t random_bits(Random *random) {
    if (!random->left)
        random_refill(random);
    return random->words[--random->left];
}

/* Strictly between 0 and 1. */
static inline double random_uniform(Random *random) {
    return ((double)(random_bits(random) >> 12) + 0.5) * 0x1p-52;
}

/* Uniform over 0 to `count` - 1; a count of 0 stands for 2^64. */
uint64_t random_below(Random *random, uint64_t count);
double random_normal(Random *random);

/* The stream as GSL's samplers take it. It borrows `random`. */
gsl_rng random_gsl(Random *random);
