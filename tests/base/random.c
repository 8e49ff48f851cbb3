#include "base/base.h"

#include <criterion/criterion.h>
#include <gsl/gsl_cdf.h>
#include <math.h>

enum { DRAWS = 100000, BINS = 20 };

/* Philox4x64-10's published vectors. A block is handed out from its last word to its first. */
Test(random, matches_philox_known_answers) {
    static const struct {
        Random stream;
        uint64_t words[4];
    } cases[] = {
        {{.block = 0}, {0x16554d9eca36314c, 0xdb20fe9d672d0fdc, 0xd7e772cee186176b, 0x7e68b68aec7ba23b}},
        {{.key = {UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX, UINT64_MAX}, .block = UINT64_MAX},
         {0x87b092c3013fe90b, 0x438c3c67be8d0224, 0x9cc7d7c69cd777b6, 0xa09caebf594f0ba0}},
        {{.key = {0x452821e638d01377, 0xbe5466cf34e90c6c, 0x13198a2e03707344, 0xa4093822299f31d0,
                  0x082efa98ec4e6c89},
          .block = 0x243f6a8885a308d3},
         {0xa528f45403e61d95, 0x38c72dbd566e9788, 0xa5a1610e72fd18b5, 0x57bd43b5e52b7fe6}},
    };
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Random random = cases[index].stream;
        for (size_t word = 4; word--;)
            cr_expect_eq(random_bits(&random), cases[index].words[word], "case %zu, word %zu", index, word);
    }
}

static void expect_uniform(double (*draw)(Random *random)) {
    Random random = random_stream((RandomKey){.seed = 1});
    double counts[BINS] = {};
    for (int index = 0; index < DRAWS; index++) {
        double number = draw(&random);
        cr_assert(number >= 0 && number < 1);
        counts[(int)(number * BINS)]++;
    }
    double expected = (double)DRAWS / BINS;
    double statistic = 0;
    for (int bin = 0; bin < BINS; bin++)
        statistic += pow(counts[bin] - expected, 2) / expected;
    cr_expect_gt(gsl_cdf_chisq_Q(statistic, BINS - 1), 1e-4, "chi-squared is %g", statistic);
}

static double normal_rank(Random *random) {
    return gsl_cdf_ugaussian_P(random_normal(random));
}

/* A plain remainder would give the first third of this range twice its share. */
static double large_fraction(Random *random) {
    uint64_t count = UINT64_C(3) << 62;
    return (double)random_below(random, count) / (double)count;
}

static double gsl_fraction(Random *random) {
    gsl_rng generator = random_gsl(random);
    return ((double)gsl_rng_uniform_int(&generator, BINS) + 0.5) / BINS;
}

Test(random, draws_follow_their_laws) {
    expect_uniform(random_uniform);
    expect_uniform(normal_rank);
    expect_uniform(large_fraction);
    expect_uniform(gsl_fraction);
}

Test(random, a_uniform_is_never_0_or_1) {
    Random random = {.words = {0, UINT64_MAX}, .left = 2};
    cr_expect_lt(random_uniform(&random), 1);
    cr_expect_gt(random_uniform(&random), 0);
}
