/* Hierarchies in learned coordinates. */
#include "infer/judge.h"
#include "infer/staged.h"
#include "run.h"

#include <gsl/gsl_linalg.h>
#include <math.h>

static const char *const HIERARCHIES[] = {
    "sample x[0..3] ~ Normal(m, s)",
    "sample x[0..3] ~ StudentT(3, m, s)",
    "sample x[0..3] ~ LogNormal(m, s)",
    "sample x ~ MvNormal([m, 0, 1], [[s, 0.1 * s, 0], [0.1 * s, s, 0], [0, 0, 1 + s]])",
    "sample x ~ MvNormal(fill(m, 10), s * (eye(10) + 1))",
    "for t in 0..3 { sample x[t] ~ Normal(if t == 0 then m else x[t - 1], s) }",
};

enum { MOST_COORDINATES = 12 };

/* The walker's density in the plain coordinates, which it also gives. */
static double plain_density(Judge *judge, const Centring *centring, const double *position, double *plain) {
    Error error;
    Placer pulled = placer_at(centring, position);
    cr_assert(trace_run(&judge->trace, &judge->session, &judge->origin, &pulled.chooser, &error));
    placer_free(&pulled);
    cr_assert(trace_to_position(&judge->trace, NULL, plain));
    double back[MOST_COORDINATES];
    cr_assert(trace_to_position(&judge->trace, centring, back));
    for (size_t index = 0; index < centring->coordinate_count; index++)
        cr_assert_float_eq(back[index], position[index], 1e-10);
    Placer unpulled = placer_at(NULL, plain);
    cr_assert(trace_run(&judge->trace, &judge->session, &judge->origin, &unpulled.chooser, &error));
    return trace_log_joint(&judge->trace);
}

static double log_jacobian(Judge *judge, const Centring *centring, double *position) {
    size_t count = centring->coordinate_count;
    double slopes[MOST_COORDINATES * MOST_COORDINATES];
    for (size_t row = 0; row < count; row++) {
        double ends[2][MOST_COORDINATES];
        double kept = position[row];
        for (size_t side = 0; side < 2; side++) {
            position[row] = kept + (side ? 1e-5 : -1e-5);
            plain_density(judge, centring, position, ends[side]);
        }
        position[row] = kept;
        for (size_t column = 0; column < count; column++)
            slopes[row * count + column] = (ends[1][column] - ends[0][column]) / 2e-5;
    }
    gsl_matrix_view matrix = gsl_matrix_view_array(slopes, count, count);
    size_t order[MOST_COORDINATES];
    int sign = 0;
    gsl_linalg_LU_decomp(&matrix.matrix, &(gsl_permutation){count, order}, &sign);
    return gsl_linalg_LU_lndet(&matrix.matrix);
}

Test(centring, any_pulls_are_a_change_of_variables) {
    for (size_t index = 0; index < 2 * COUNT_OF(HIERARCHIES); index++) {
        Buffer source = {};
        buffer_format(&source,
                      "sample m ~ Normal(0, 1)\nsample s ~ HalfNormal(1)\n%s\nobserve 1 ~ Cauchy(sum(x), 1)",
                      HIERARCHIES[index / 2]);
        TestModel *model = test_model_new(source.bytes);
        Random random = random_stream((RandomKey){.seed = index});
        Pull pulls[MOST_COORDINATES];
        Tie ties[MOST_COORDINATES];
        double position[MOST_COORDINATES];
        for (size_t at = 0; at < MOST_COORDINATES; at++) {
            pulls[at] = (Pull){at >= 2,
                               at == 3                 ? 0
                               : at == 2 && index == 7 ? INFINITY
                                                       : 3 * random_uniform(&random),
                               random_normal(&random),
                               (double)(at % 2),
                               ties,
                               at > 2 ? at - 2 : 0};
            ties[at] = (Tie){at + 2, 0.3 * random_normal(&random)};
            position[at] = random_uniform(&random) - 0.5;
        }
        Error error;
        Recording *first = recording_new(&model->problem, index % 2 ? RECORD_NETWORK : RECORD_GRAPH, &error);
        Recording *pulled = recording_again(first, (Centring){.pulls = pulls}, &error);
        Staged *staged = staged_new(pulled, PASS_ALL, SIZE_MAX, &error);
        Evaluator *evaluator = evaluator_new(staged->plan);
        Judge judge;
        judge_open(&judge, &model->problem, NULL);
        cr_assert(judge_prepare(&judge, &error));
        double scratch[MOST_COORDINATES];
        double wanted = plain_density(&judge, &pulled->centring, position, scratch) +
                        log_jacobian(&judge, &pulled->centring, position);
        cr_expect_float_eq(evaluator_gradient(evaluator, position, scratch), wanted, 1e-7, "%s",
                           source.bytes);
        judge_close(&judge);
        evaluator_free(evaluator);
        staged_free(staged);
        recording_free(pulled);
        recording_free(first);
        test_model_free(model);
        buffer_free(&source);
    }
}

/* Data that say next to nothing leave the scale's prior, whose mass near 0 is the neck of a funnel. */
Test(centring, the_neck_of_a_funnel_is_reached) {
    for (size_t index = 0; index < COUNT_OF(HIERARCHIES); index++) {
        Buffer source = {};
        buffer_format(&source,
                      "sample m ~ Normal(0, 1)\nsample s ~ LogNormal(-4, 2)\n%s\nfactor 1e-9 * "
                      "tanh(sum(x))\npure log(s) < -6",
                      HIERARCHIES[index]);
        expect_mean(source.bytes, METHOD_NUTS, 4000, 0.15865525393145707, 0.012);
        buffer_free(&source);
    }
}

Test(centring, many_groups_with_much_data_stay_as_written) {
    for (int rich = 0; rich < 2; rich++) {
        Buffer source = {};
        buffer_format(&source,
                      "sample s ~ HalfNormal(1)\nplate j in 0..60 { sample x ~ Normal(0, s); observe sin(j) "
                      "~ Normal(x, %s) }",
                      rich ? "0.1" : "3");
        Trial trial = trial_open(source.bytes, METHOD_NUTS);
        cr_expect_eq(trial.sampler->pulls[1].applies, !rich);
        if (!rich) {
            cr_expect_float_eq(trial.sampler->pulls[2].precision, 1.0 / 9, 1e-5);
            cr_expect_float_eq(trial.sampler->pulls[2].target, sin(1), 1e-5);
        }
        trial_close(&trial);
        buffer_free(&source);
    }
}

/* The data give a + 2 b, with precision 4. Integrating b out leaves 1 / (1 / 4 + 4 s^2) for a. */
Test(centring, confounded_numbers_are_tied) {
    Trial trial =
        trial_open("sample s ~ Uniform(0.999, 1.001)\nsample a ~ Normal(0, s)\nsample b ~ Normal(1, s)\n"
                   "observe 3 ~ Normal(a + 2 * b, 0.5)",
                   METHOD_NUTS);
    const Pull *pulls = trial.sampler->pulls;
    cr_expect_float_eq(pulls[1].precision, 1 / 4.25, 1e-3);
    cr_expect_float_eq(pulls[1].target, 1, 1e-3);
    cr_assert_eq(pulls[2].tie_count, 1);
    cr_expect_float_eq(pulls[2].ties->slope, -0.5, 1e-5);
    cr_expect_float_eq(pulls[2].target, 1.5, 1e-5);
    trial_close(&trial);
}

/* The data pin the sum, which is Normal(0, 3 s) as there are nine terms. The answer is by quadrature. */
Test(centring, confounded_choices_leave_the_neck_open) {
    const char *const priors[] = {"sample x[0..9] ~ Normal(0, s)",
                                  "sample x ~ MvNormal(zeros(9), chol: s * eye(9))"};
    double mass[2] = {};
    for (int step = -6000; step < 6000; step++) {
        double log_scale = (step + 0.5) / 1000;
        double variance = 9 * exp(2 * log_scale) + 1e-4;
        mass[step < -2000] += exp(-0.5 * (log_scale * log_scale + 1e-4 / variance)) / sqrt(variance);
    }
    for (size_t index = 0; index < COUNT_OF(priors); index++) {
        Buffer source = {};
        buffer_format(&source,
                      "sample s ~ LogNormal(0, 1)\n%s\nobserve 0.01 ~ Normal(sum(x), 0.01)\npure log(s) < -2",
                      priors[index]);
        expect_mean(source.bytes, METHOD_NUTS, 4000, mass[1] / (mass[0] + mass[1]), 0.012);
        buffer_free(&source);
    }
}

/* At first the chain takes the whole climb for noise. The posterior has s near 0.56. */
Test(centring, the_pilot_reads_the_posterior) {
    Trial trial =
        trial_open("sample q ~ HalfNormal(1)\nsample s ~ HalfNormal(2)\nsample x[0] ~ Normal(0, 10)\n"
                   "for t in 1..200 { sample x[t] ~ Normal(x[t - 1], q) }\n"
                   "observe [0.3 * t + sin(t * t) for t in 0..200] ~ Normal(x, s)",
                   METHOD_NUTS);
    const Pull *pull = &trial.sampler->pulls[201];
    cr_assert(pull->applies);
    cr_expect_float_eq(pull->precision, 3.2, 1.5);
    cr_expect_float_eq(pull->target, 0.3 * 199, 2);
    trial_close(&trial);
}

Test(centring, gibbs_reaches_the_neck_too) {
    expect_mean("sample k ~ Poisson(2)\nsample s ~ LogNormal(-4, 2)\nsample x[0..3] ~ Normal(0, s)\nfactor "
                "1e-9 * tanh(k + sum(x))\npure log(s) < -6",
                METHOD_GIBBS, 4000, 0.15865525393145707, 0.012);
}
