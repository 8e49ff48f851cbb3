/* Each algorithm against known answers. Tolerances come from the spread of independent runs. */
#include "../support/model.h"
#include "infer/smc/cloud.h"

#include <criterion/criterion.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

typedef enum Algorithm { WALKER = 1, VECTOR = 2, TEMPERING = 4, ALL = 7 } Algorithm;

enum { RUNS = 24 };

typedef struct Estimates {
    double means[RUNS], log_evidences[RUNS], errors[RUNS];
} Estimates;

/* Of the last quantity that is named `result`. */
static double weighted_mean(Cloud *cloud) {
    const Swarm *swarm = &cloud->swarm;
    Indices living = {};
    for (uint32_t index = 0; index < swarm->count; index++)
        if (swarm->weights[index] > 0)
            VECTOR_PUSH(living, index);
    double total = 0;
    for (size_t index = 0; index < living.count; index++) {
        Draw draw;
        Error error;
        cr_assert(cloud->draw(cloud, living.items + index, living.count - index, &draw, &error), "%s",
                  error.message);
        size_t quantity = draw.count - 1;
        while (strcmp(draw.quantities[quantity].name, "result") != 0)
            quantity--;
        total += swarm->weights[living.items[index]] * value_to_double(draw.values[quantity]);
    }
    free(living.items);
    return total / swarm->weighing.total;
}

static Estimates estimate(TestModel *model, Algorithm algorithm, size_t particles) {
    Error error;
    Recording *recording =
        algorithm == WALKER ? NULL : recording_new(&model->problem, RECORD_NETWORK, &error);
    cr_assert(recording || algorithm == WALKER, "%s", error.message);
    Staging *staging = recording ? staging_new(recording) : NULL;
    Estimates estimates;
    for (size_t run = 0; run < RUNS; run++) {
        Chain chain = {};
        Cloud start = {.problem = &model->problem, .chain = &chain, .key = {.seed = 7, .chain = run}};
        Cloud *cloud = algorithm == WALKER   ? walker_filter_new(start, particles)
                       : algorithm == VECTOR ? vector_filter_new(start, particles, staging)
                                             : tempering_new(start, particles, staging);
        cr_assert(cloud->run(cloud, &error), "%s", error.message);
        estimates.means[run] = weighted_mean(cloud);
        estimates.log_evidences[run] = swarm_log_evidence(&cloud->swarm);
        estimates.errors[run] = swarm_evidence_error(&cloud->swarm);
        cloud->free(cloud);
    }
    staging_free(staging);
    recording_free(recording);
    return estimates;
}

typedef struct Known {
    const char *source;
    unsigned algorithms;
    double mean, log_evidence;
} Known;

static void expect_near(const double *estimates, double truth, const Known *known, unsigned algorithm) {
    double mean = gsl_stats_mean(estimates, 1, RUNS);
    double error = gsl_stats_sd(estimates, 1, RUNS) / sqrt(RUNS);
    cr_expect(fabs(mean - truth) <= 4.5 * error + 1e-9 && error < 0.06,
              "algorithm %u gives %g +- %g for %g in\n%s", algorithm, mean, error, truth, known->source);
}

static void expect_known_of(TestModel *model, const Known *known) {
    for (unsigned algorithm = WALKER; algorithm <= TEMPERING; algorithm *= 2) {
        if (!(known->algorithms & algorithm))
            continue;
        Estimates estimates = estimate(model, algorithm, algorithm == WALKER ? 400 : 1003);
        expect_near(estimates.means, known->mean, known, algorithm);
        for (size_t run = 0; run < RUNS; run++) /* it is the evidence, and not its log, that has no bias */
            estimates.log_evidences[run] = exp(estimates.log_evidences[run] - known->log_evidence);
        expect_near(estimates.log_evidences, 1, known, algorithm);
    }
    test_model_free(model);
}

static void expect_known(const Known *known, size_t count) {
    for (size_t index = 0; index < count; index++)
        expect_known_of(test_model_new(known[index].source), &known[index]);
}

static double normal_log_density(double x, double variance) {
    return -0.5 * (x * x / variance + log(2 * M_PI * variance));
}

Test(clouds, fixed_structures) {
    const Known known[] = {
        {"sample p ~ Beta(1, 1)\nobserve [1, 1, 1, 1, 1, 1, 1, 1, 0] ~ Bernoulli(p)\npure p + 0", ALL,
         9.0 / 11, log(1.0 / 90)},
        {"sample x ~ LogNormal(1, 2)\nobserve 3 ~ Normal(log(x), 1)\npure log(x)", ALL, 2.6,
         normal_log_density(2, 5)},
        {"sample x ~ Normal(0, 1)\ncondition x > 0\npure x + 0", ALL, sqrt(2 / M_PI), log(0.5)},
        {"sample s ~ Normal(0, 1)\nfactor s * 0\nsample x ~ Normal(1, s)\npure s + 0", ALL, sqrt(2 / M_PI),
         log(0.5)},
        {"sample w ~ Dirichlet([1, 1, 1])\nobserve [0, 0, 2] ~ Categorical(w)\npure w[0]", ALL, 0.5,
         log(1.0 / 30)},
        {"sample n ~ Poisson(2)\nobserve 3 ~ Binomial(n, 0.5)\npure n + 0", ALL, 4, -1 - log(6)},
        {"sample l ~ Categorical([0.2, 0.8], labels: [\"a\", \"b\"])\n"
         "factor if l == \"a\" then log(4) else 0\npure l == \"a\"",
         ALL, 0.5, log(1.6)},
        {"sample a ~ Bernoulli(0.5)\nif a { sample b ~ Bernoulli(0.2); condition b }\npure a + 0", ALL,
         1.0 / 6, log(0.6)},
        {"sample m ~ Normal(0, 1)\nobserve [2, missing] ~ Normal(m, 1)\nsample z ~ Normal(m, 1)\npure z + 0",
         ALL, 1, normal_log_density(2, 2)},
        {"sample s ~ Uniform(1, 2)\nsample x ~ MvNormal([0, 0], [[s, 0], [0, 1]])\n"
         "observe 2 ~ Normal(x[1], 1)\npure x[1] + s",
         ALL, 2.5, normal_log_density(2, 2)},
        {"sample c ~ Multinomial(6, [0.2, 0.3, 0.5])\nfactor c[0] * log(2)\npure c[0]", WALKER | VECTOR, 2,
         6 * log(1.2)},
        {"sample x ~ Normal(3, 1)\nobserve 1 ~ Normal(0, 1)\npure x + 0", WALKER | VECTOR, 3,
         normal_log_density(1, 1)},
    };
    expect_known(known, COUNT_OF(known));
}

Test(clouds, runs_of_different_lengths) {
    const Known known[] = {
        /* P(n) is 2^-(n + 1) before, and each failure costs a factor of 1/4. */
        {"fn count() { sample stop ~ Bernoulli(0.5)\nif stop { pure 0 }\nfactor log(0.25)\npure 1 + count() "
         "}\n"
         "let n = count()\npure n + 0",
         WALKER, 1.0 / 7, log(4.0 / 7)},
        /* Each of k conditions holds one time in four, so k is Poisson(1) after. */
        {"sample k ~ Poisson(4)\nfor i in 0..k { sample u[i] ~ Uniform(0, 1); condition u[i] < 0.25 }\npure "
         "k + 0",
         WALKER, 1, -3},
        {"sample k ~ Poisson(12)\nsample x[0..k] ~ Normal(0, 1)\nobserve 3 ~ Binomial(k, 0.75)\nfactor "
         "1\npure k + 0",
         WALKER, 6, 1 - 9 + 3 * log(9) - log(6)},
    };
    expect_known(known, COUNT_OF(known));
}

Test(clouds, forced_and_given_choices) {
    const Known known = {"sample a ~ Normal(0, 1)\nsample b ~ Normal(a, 1)\nsample c ~ Normal(b, 1)\n"
                         "sample d ~ Normal(b, 1)\npure b + 0",
                         ALL, 6, normal_log_density(2, 2)};
    TestModel *model = test_model_new(known.source);
    Error error;
    cr_assert(choices_add(&model->forced, "a", value_real(5), &error));
    cr_assert(choices_add(&model->given, "c", value_real(7), &error));
    expect_known_of(model, &known);
}

/* For x[t] ~ Normal(x[t - 1], 1) from 0, seen as 3 sin(t / 10) with this noise. */
static Known kalman(const char *source, unsigned algorithms, int steps, double noise) {
    Known known = {source, algorithms, 0, 0};
    double variance = 0;
    for (int step = 0; step < steps; step++) {
        double surprise = 3 * sin(step / 10.0) - known.mean;
        double total = ++variance + noise * noise;
        known.log_evidence += normal_log_density(surprise, total);
        known.mean += variance / total * surprise;
        variance *= 1 - variance / total;
    }
    return known;
}

#define STATE "sample x[t] ~ Normal(if t == 0 then 0 else x[t - 1], 1)"
#define SEEN "observe 3 * sin(t / 10) ~ Normal(x[t], 1)"

Test(clouds, filters_agree_with_kalman) {
    const Known known[] = {
        kalman("for t in 0..30 {" STATE ";" SEEN "}\npure x[29] + 0", WALKER | VECTOR, 30, 1),
        kalman("for t in 0..6 {" STATE ";" SEEN "}\npure x[5] + 0", ALL, 6, 1),
        kalman("for t in 0..60 {" STATE "}\nfor t in 0..60 {" SEEN "}\npure x[59] + 0", VECTOR, 60, 1),
    };
    expect_known(known, COUNT_OF(known));
}

/* A shared level, which only moves can keep alive: each y is Normal(level, sqrt(2)). */
Test(clouds, moves_keep_the_target) {
    const Known known = {"sample level ~ Normal(0, 1)\n"
                         "for t in 0..14 { sample x[t] ~ Normal(level, 1); observe 2 ~ Normal(x[t], 1) }\n"
                         "pure level + 0",
                         ALL, 1.75, 14 * normal_log_density(0, 2) - 0.5 * log(8) - 1.75};
    expect_known(&known, 1);
}

Test(clouds, the_error_matches_the_spread) {
    const char *sources[] = {
        "for t in 0..300 {" STATE ";" SEEN "}\npure x[0] + 0",
        "sample x[0..3] ~ Normal(0, 10)\nobserve [1, 2, 3] ~ Normal(x, 0.1)\npure x[0] + 0"};
    for (size_t index = 0; index < COUNT_OF(sources); index++) {
        TestModel *model = test_model_new(sources[index]);
        Estimates estimates = estimate(model, index ? TEMPERING : VECTOR, 1000);
        double ratio =
            gsl_stats_mean(estimates.errors, 1, RUNS) / gsl_stats_sd(estimates.log_evidences, 1, RUNS);
        cr_expect(ratio > 0.6 && ratio < 1.7, "the error is %g times the spread in\n%s", ratio,
                  sources[index]);
        test_model_free(model);
    }
}

Test(clouds, what_is_carried_does_not_grow_with_the_steps) {
    TestModel *model = test_model_new("sample a ~ Normal(0, 1)\nfor t in 0..200 {" STATE
                                      "; observe 1 ~ Normal(x[t], exp(a * t)) }");
    Error error;
    Recording *recording = recording_new(&model->problem, RECORD_NETWORK, &error);
    Staging *staging = staging_new(recording);
    cr_expect_eq(staging->stage_count, 200);
    cr_expect_leq(staging->filter.carried_count, 4);
    cr_expect(staging->recipes[0].lasting && !staging->recipes[1].lasting);
    staging_free(staging);
    recording_free(recording);
    test_model_free(model);
}
