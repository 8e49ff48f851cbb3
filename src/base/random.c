#include "base/random.h"

#include "base/rescue.h"

#include <Random123/philox.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_randist.h>

static void note_gsl_error(const char *reason, const char *file, int line, int code) {
    (void)reason;
    (void)file;
    (void)line;
    if (code == GSL_ENOMEM)
        rescue_out_of_memory();
}

/* GSL's default handler aborts. Every program that links this file gets status codes and NaN instead. */
__attribute__((constructor)) static void silence_gsl(void) {
    gsl_set_error_handler(note_gsl_error);
}

void random_refill(Random *random) {
    RandomKey key = random->key;
    philox4x64_ctr_t counter = {{random->block++, key.draw, key.particle, key.update}};
    philox4x64_key_t secret = {{key.seed, key.chain}};
    philox4x64_ctr_t block = philox4x64(counter, secret);
    /* Word by word: a wider copy would wait for the narrow stores before it. */
    for (size_t index = 0; index < 4; index++)
        ((volatile uint64_t *)random->words)[index] = block.v[index];
    random->left = 4;
}

uint64_t random_below(Random *random, uint64_t count) {
    uint64_t bits = random_bits(random);
    if (!count)
        return bits;
    for (uint64_t uneven = -count % count; bits < uneven;)
        bits = random_bits(random);
    return bits % count;
}

double random_normal(Random *random) {
    gsl_rng generator = random_gsl(random);
    return gsl_ran_gaussian_ratio_method(&generator, 1); /* the ziggurat keeps only 24 bits */
}

static unsigned long next_bits(void *state) {
    return random_bits(state) >> 32;
}

static double next_uniform(void *state) {
    return random_uniform(state);
}

gsl_rng random_gsl(Random *random) {
    static const gsl_rng_type philox = {.name = "philox4x64",
                                        .max = UINT32_MAX,
                                        .size = sizeof(Random),
                                        .get = next_bits,
                                        .get_double = next_uniform};
    return (gsl_rng){&philox, random};
}
