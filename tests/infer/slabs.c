/* Long loops and arrays, which are staged many rows at a time, against the walker. */
#include "generator.h"
#include "reference.h"
#include "run.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

enum { ROWS = 2100 };

static const char PREAMBLE[] = "let n = 2100\n"
                               "data x = [sin(i) for i in 0..n]\n"
                               "data z = [1.5 + cos(3 * i) for i in 0..n]\n"
                               "data y = [cos(i) for i in 0..n]\n"
                               "data k = [i * i % 5 for i in 0..n]\n"
                               "data hit = [i % 3 == 0 for i in 0..n]\n"
                               "data gaps = [if i % 100 == 7 then missing else sin(2 * i) for i in 0..n]\n"
                               "data farm = [[\"north\", \"east\", \"west\"][i % 3] for i in 0..n]\n"
                               "sample a ~ Normal(0, 1)\n"
                               "sample b[0..5] ~ Normal(0, 1)\n"
                               "sample s ~ HalfNormal(1)\n";

static TestModel *model_with(const char *body) {
    Buffer source = {};
    buffer_format(&source, "%s%s\n", PREAMBLE, body);
    TestModel *model = test_model_new(source.bytes);
    buffer_free(&source);
    return model;
}

static double evaluate(const Staged *staged, const double *position, double *gradient) {
    Evaluator *evaluator = evaluator_new(staged->plan);
    double log_density = evaluator_gradient(evaluator, position, gradient);
    evaluator_free(evaluator);
    return log_density;
}

/* A network is always recorded row by row. It gives the gradient, which differences cannot where there are
   thousands of kinks. This frees the model, and gives how many rows went on slabs. */
static size_t compare(TestModel *model, const char *source) {
    Error error;
    Staged *staged = stage_all(model, RECORD_GRAPH, PASS_ALL, &error);
    cr_assert(staged, "%s in\n%s", error.message, source);
    Staged *by_rows = stage_all(model, RECORD_NETWORK, PASS_ALL, &error);
    cr_assert(by_rows, "%s in\n%s", error.message, source);
    size_t count = plan_facts(staged->plan).input_count, slabbed = staged->recording->slabbed_rows;
    cr_assert_eq(count, plan_facts(by_rows->plan).input_count, "%s", source);
    cr_assert_eq(!staged->recording->wall, !by_rows->recording->wall, "%s", source);
    cr_assert_eq(staged->recording->session.world.warnings.count,
                 by_rows->recording->session.world.warnings.count, "%s", source);
    double *position = NEW(double, 3 * count), *gradient = position + count,
           *wanted_gradient = gradient + count;
    Random random = random_stream((RandomKey){.seed = count});
    for (size_t index = 0; index < count; index++)
        position[index] = 2 * random_uniform(&random) - 1;
    Reference reference;
    reference_open(&reference, model);
    double wanted = walk(&reference, position, source), found = evaluate(staged, position, gradient);
    cr_assert_float_eq(found, wanted, 1e-9 * (1 + fabs(wanted)), "%.15g against %.15g in\n%s", found, wanted,
                       source);
    evaluate(by_rows, position, wanted_gradient);
    for (size_t index = 0; index < count; index++)
        cr_assert_float_eq(gradient[index], wanted_gradient[index],
                           1e-8 * (1 + fabs(wanted) + fabs(gradient[index])), "%.15g against %.15g in\n%s",
                           gradient[index], wanted_gradient[index], source);
    reference_close(&reference);
    free(position);
    free_all(by_rows);
    free_all(staged);
    test_model_free(model);
    return slabbed;
}

typedef struct Case {
    const char *body;
    size_t slabbed;
} Case;

static void compare_cases(const Case *cases, size_t count) {
    for (const Case *one = cases; one < cases + count; one++) {
        size_t slabbed = compare(model_with(one->body), one->body);
        cr_assert_eq(slabbed, one->slabbed, "%zu rows in\n%s", slabbed, one->body);
    }
}

#define PLATE(body) "plate i in 0..n { " body " }"

Test(slabs, loops_agree_with_the_walker) {
    static const Case CASES[] = {
        {PLATE("observe hit[i] ~ Bernoulli(inv_logit(a + b[0] * x[i] + b[1] * z[i] - y[i] * b[2]))"), ROWS},
        {PLATE("let p = inv_logit(a + b[0] * x[i] + b[1] * z[i]); observe hit[i] ~ Bernoulli(p)"), ROWS},
        {PLATE("observe y[i] ~ Normal(a + b[k[i]] * x[i], s * z[i])"), ROWS},
        {"sample f[levels(farm)] ~ Normal(0, s)\n" PLATE("observe y[i] ~ StudentT(3, f[farm[i]], s)"), ROWS},
        {"sample w[0..5, 0..2] ~ Normal(0, 1)\n" PLATE("observe y[i] ~ Cauchy(w[k[i], i % 2], s)"), ROWS},
        {"sample u[0..n] ~ Normal(0, 1)\n" PLATE("observe k[i] ~ Poisson(exp(a + s * u[i]))"), ROWS},
        {PLATE("observe k[i] ~ NegativeBinomial(exp(a * x[i]), s)"), ROWS},
        {PLATE("observe k[i] ~ BetaBinomial(k[i] + i % 4, s, z[i])"), ROWS},
        {PLATE("observe k[i] ~ Binomial(4 + i % 2, logit: a * x[i])"), ROWS},
        {PLATE("observe k[i] ~ Categorical(logits: b * x[i])"), ROWS},
        {PLATE("observe k[i] ~ OrderedLogistic(a * x[i], [-1, 0, s, 2 * s])"), ROWS},
        {PLATE("observe z[i] ~ Truncated(Normal(a, s), lower: x[i] - 1)"), ROWS},
        {PLATE("observe z[i] ~ Uniform(0, 3 + s)"), ROWS},
        {PLATE("observe y[i] ~ Custom(fn(v) => -abs(v - a * x[i]) * s)"), ROWS},
        {PLATE("var m = a; for j in 0..5 { m += b[j] * x[i]^j }; observe y[i] ~ Laplace(m, s)"), ROWS},
        {PLATE("for j in 0..2 { observe y[i] * j ~ Normal(b[j], s) }"), ROWS},
        {"fn one(v, m) { observe v ~ Normal(m, s) }\n" PLATE("one(y[i], a * x[i])"), ROWS},
        {"for t in 1..n { observe y[t] ~ Normal(a * y[t - 1], s) }", ROWS - 1},
        {"for i, v in y { observe v ~ Logistic(a * i / n, s); factor -(a * v)^2 }", ROWS},
        {"let named = keyed(5..n + 5, y)\nfor key, v in named { observe v ~ Normal(a * key / n, s) }", ROWS},
        {"data rows = [{v: y[i], u: [x[i], 1]} for i in 0..n]\n"
         "plate row in rows { observe row.v ~ Normal(row.u @ [a, b[0]], s) }",
         ROWS},
        {PLATE("factor -(a - (k[i]^3 == 64))^2"), ROWS},
    };
    compare_cases(CASES, COUNT_OF(CASES));
}

Test(slabs, rows_that_the_data_send_different_ways_are_taken_apart) {
    static const Case CASES[] = {
        {PLATE("if hit[i] { observe y[i] ~ Normal(a, s) } else { factor log_sf(Normal(a, s), y[i]) }"), ROWS},
        {PLATE("observe y[i] ~ Normal(if farm[i] == \"east\" or x[i] > 0 then a else b[0], s)"), ROWS},
        {PLATE("if not is_missing(gaps[i]) { observe gaps[i] ~ Normal(a, s) }"), ROWS - 21},
        {PLATE("observe gaps[i] ~ Normal(a, s); observe y[i] ~ Normal(gaps[i], s)"), ROWS - 21},
        {PLATE("if i == 600 { sample extra ~ Normal(a, 1) }; observe y[i] ~ Normal(a, s)"), ROWS - 1},
        {PLATE("observe y[i] ~ Truncated(Normal(a, s), upper: if i == 9 then inf else 2)"), ROWS - 1},
        {PLATE("factor -(a - ((2^53 + i % 2) == 2^53))^2"), 0},
        {"data ragged = [[x[i] for j in 0..i % 2 + 1] for i in 0..n]\n" PLATE(
             "observe ragged[i] ~ Normal(a, s)"),
         ROWS},
    };
    compare_cases(CASES, COUNT_OF(CASES));
}

Test(slabs, iterations_that_build_on_others_or_on_choices_go_one_by_one) {
    static const Case CASES[] = {
        {"var c = 0\nfor i in 0..n { if hit[i] { c += 1 } else { observe y[i] ~ Normal(a * c / n, s) } }", 0},
        {"for i in 0..n { if hit[i] { let m[i] = a } else { factor -(a * len(m) / n)^2 } }", 0},
        {PLATE("observe y[i] ~ Normal(if x[i] < a then b[0] else b[1], s)"), 0},
        {PLATE("observe y[i] ~ Normal(b[i // 500], s)"), 0},
        {PLATE("observe [x[i], y[i]] ~ MvNormal([a, a], [[s, 0], [0, 1]])"), 0},
        {"fn first() { for i in 0..n { factor -(a * x[i])^2; if i == 700 { pure 1 } }; pure 0 }\nfirst()", 0},
        {"if a < 5 { " PLATE("observe y[i] ~ Normal(a, s)") " }", 0},
        {PLATE("observe y[i] ~ Normal(a, s)") "\n" PLATE("observe y[i] ~ Normal(a, 2) as again"), ROWS},
    };
    compare_cases(CASES, COUNT_OF(CASES));
}

Test(slabs, arrays_agree_with_the_walker) {
    static const Case CASES[] = {
        {"observe hit ~ Bernoulli(inv_logit(a + b[0] * x + b[1] * z - y / 3 * b[2]))", ROWS},
        {"let m = a + b[k] + s * x\nobserve y ~ Normal(m, s * z)\npure {m, pairs: transpose([x, z])}", ROWS},
        {"let X = transpose([x, z, y])\nobserve k ~ Poisson(exp(a + X @ b[0..3]))", ROWS},
        {"observe k ~ Poisson(log_rate: b[0..3] @ [x, z, y])", ROWS},
        {"let X = transpose([x, z])\n" PLATE("observe y[i] ~ Normal(X[i] @ b[0..2] + a * X[i, 1], s)"), ROWS},
        {"data X = [[x[i], z[i]] for i in 0..n]\nobserve y ~ Cauchy(a + X @ b[0..2], s)", ROWS},
        {"data X = transpose([x, z])\nobserve y ~ Normal(X @ b[0..2], s)", ROWS},
        {"let m = tanh(a * x)\n" PLATE("observe y[i] ~ Normal(m[i] + m[k[i]], s)"), ROWS},
        {"let m = a * x\nobserve y ~ Normal(m - mean(m), s)", ROWS},
        {"observe z ~ Truncated(Normal(a * x, s), lower: 0)", ROWS},
        {"observe y ~ Mixture([0.3, 0.7], [Normal(a * x, s), Normal(0, 1)])", ROWS},
        {"observe k ~ Categorical(logits: a * x)", 0},
        {"observe gaps ~ Normal(a * x, s)", 0},
        {"data late = [if i == 1500 then missing else y[i] for i in 0..n]\nobserve late ~ Normal(a * x, s)",
         1024},
        {"var m = a * x\nfor j in 0..600 { m = m + 0.001 * b[j % 5] }\nobserve y ~ Normal(m, s)", ROWS},
        {"var m = a * x\nfor j in 0..60 { m = (m + m) / 2 }\nobserve y ~ Normal(m, s)", ROWS},
        {"let m = a * x\nobserve 0.5 ~ Custom(fn(v) => -(v - m[9])^2)", 0},
    };
    compare_cases(CASES, COUNT_OF(CASES));
}

Test(slabs, a_long_transpose_follows_the_cells_that_it_holds) {
    Trial run = trial_open("data y = zeros(2100)\nlet X = transpose([0..2100, y])\n"
                           "observe y ~ Normal(7, 1e-9)\npure sum(X @ [0, 1])",
                           METHOD_PRIOR);
    Chain *chain = trial_start(&run, NULL, 0);
    cr_assert_float_eq(next_result(chain), 7 * ROWS, 1e-6);
    chain->free(chain);
    trial_close(&run);
}

Test(slabs, generated_programs_agree_with_the_walker) {
    size_t slabbed = 0;
    for (uint64_t seed = 0; seed < 40; seed++) {
        Buffer source = {};
        generate_long_program(&source, seed, ROWS);
        slabbed += compare(test_model_new(source.bytes), source.bytes);
        buffer_free(&source);
    }
    cr_assert_gt(slabbed, 30 * (size_t)ROWS);
}

Test(slabs, errors_are_those_of_the_walk_row_by_row) {
    static const char *const CASES[][2] = {
        {PLATE("observe k[i] - (i == 1700) ~ Poisson(s)"), "obs1[1700] is -1"},
        {"observe k ~ Binomial(3, inv_logit(a * x))", "is 4, which Binomial can never produce"},
        {PLATE("observe 7 * (i == 900) ~ VonMises(a, s)"), "obs1[900]"},
        {PLATE("observe y[i] ~ Normal(a, 1500 - i)"), "sd"},
        {"observe y ~ Normal(a * x, 1500 - (0..n))", "sd"},
        {PLATE("observe y[i] ~ Normal(1 / (i - 800), s)"), "inf"},
        {PLATE("observe y[i] ~ Normal(a + i % (i - 800), s)"), "by zero"},
        {PLATE("factor a + i^6"), "overflows"},
        {PLATE("observe y[i] ~ Normal(a + x[i + 1], s)"), "no element 2100"},
        {PLATE("observe y[i] ~ Normal(a + gaps[i], s)"), "is missing"},
        {PLATE("require i != 1234; observe y[i] ~ Normal(a, s)"), "requirement"},
        {PLATE("observe y[i] * a ~ Normal(0, 1)"), "Jacobian"},
        {PLATE("observe y[i % 2000] ~ Normal(a, s)"), "`y[0]` is used twice"},
        {"observe y[700] ~ Normal(a, s)\nobserve y ~ Normal(a, s)", "`y[700]` is used twice"},
        {"observe y ~ Normal(a, s)\nobserve y[700] ~ Normal(a, s)", "`y[700]` is used twice"},
        {PLATE("factor a as f") "\n" PLATE("factor s as f"), "`f[0]` is used twice"},
        {PLATE("for j in 0..2 { factor a as f }") "\nplate i in 5..6 { for j in 1..2 { factor s as f } }",
         "`f[5,1]` is used twice"},
    };
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        TestModel *model = model_with(CASES[index][0]);
        Error found, wanted;
        cr_assert_null(recording_new(&model->problem, RECORD_GRAPH, &found), "%s", CASES[index][0]);
        cr_assert_null(recording_new(&model->problem, RECORD_NETWORK, &wanted), "%s", CASES[index][0]);
        cr_assert_str_eq(found.message, wanted.message);
        cr_assert_eq(found.span.start, wanted.span.start, "%s", CASES[index][0]);
        cr_assert_eq(found.related.start, wanted.related.start, "%s", CASES[index][0]);
        cr_assert(strstr(found.message, CASES[index][1]), "%s", found.message);
        test_model_free(model);
    }
}
