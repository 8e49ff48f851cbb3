/* The graph against the walker. */
#include "generator.h"
#include "reference.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static void compare_outputs(Reference *reference, const Staged *staged, Evaluator *evaluator,
                            const double *position, const char *source) {
    Recorder recorder = recorder_open(&reference->session.world, NULL);
    Draw draw;
    Error error;
    cr_assert(recorder_record_trace(&recorder, &reference->trace, &draw, &error));
    cr_assert_eq(draw.count, staged->recording->recorded.values.count);
    double *outputs = NEW(double, draw.count);
    Value *values = NEW(Value, draw.count);
    evaluator_outputs(evaluator, position, outputs);
    staged_fill(staged, outputs, values);
    for (size_t index = 0; index < draw.count; index++) {
        double wanted = value_to_double(draw.values[index]);
        cr_assert_str_eq(draw.quantities[index].name,
                         staged->recording->recorded.quantities.items[index].name);
        cr_assert_float_eq(value_to_double(values[index]), wanted, 1e-10 * (1 + fabs(wanted)), "%s in\n%s",
                           draw.quantities[index].name, source);
    }
    free(values);
    free(outputs);
    recorder_close(&recorder);
}

/* Along a random direction, which tests every coordinate at once. */
static void compare_gradient(Reference *reference, const double *position, const double *gradient,
                             size_t count, Random *random, const char *source) {
    const double step = 1e-6;
    double *moved = NEW(double, 2 * count);
    double slope = 0;
    double size = 1;
    for (size_t index = 0; index < count; index++) {
        double direction = random_uniform(random) - 0.5;
        moved[index] = position[index] + step * direction;
        moved[count + index] = position[index] - step * direction;
        slope += direction * gradient[index];
        size += fabs(gradient[index]);
    }
    double difference =
        (walk(reference, moved, source) - walk(reference, moved + count, source)) / (2 * step);
    cr_assert_float_eq(slope, difference, 2e-5 * size, "%.12g against %.12g in\n%s", slope, difference,
                       source);
    free(moved);
}

static void compare(const char *source, unsigned passes, uint64_t seed) {
    TestModel *model = test_model_new(source);
    Error error;
    Staged *staged = stage_all(model, seed % 2 ? RECORD_NETWORK : RECORD_GRAPH, passes, &error);
    cr_assert(staged, "%s in\n%s", error.message, source);
    Reference reference;
    reference_open(&reference, model);
    Evaluator *evaluator = evaluator_new(staged->plan);
    size_t count = plan_facts(staged->plan).input_count;
    double *position = NEW(double, 2 * count);
    Random random = random_stream((RandomKey){.seed = seed, .chain = 1});
    for (int point = 0; point < 2; point++) {
        for (size_t index = 0; index < count; index++)
            position[index] = 2 * random_uniform(&random) - 1;
        double wanted = walk(&reference, position, source);
        double found = evaluator_gradient(evaluator, position, position + count);
        cr_assert_float_eq(found, wanted, 1e-9 * (1 + fabs(wanted)), "%.15g against %.15g, passes %u, in\n%s",
                           found, wanted, passes, source);
        compare_outputs(&reference, staged, evaluator, position, source);
        compare_gradient(&reference, position, position + count, count, &random, source);
    }
    free(position);
    evaluator_free(evaluator);
    reference_close(&reference);
    free_all(staged);
    test_model_free(model);
}

Test(staging, generated_programs_agree_with_the_walker) {
    for (uint64_t seed = 0; seed < 300; seed++) {
        Buffer source = {};
        generate_program(&source, seed);
        compare(source.bytes, PASS_ALL, seed);
        compare(source.bytes, (unsigned)seed % PASS_ALL, seed);
        buffer_free(&source);
    }
}

Test(staging, branches_on_choices_merge_families_records_and_returns) {
    static const char *const BODIES[] = {
        "plate i in 0..20 { if a > i / 20 { let m[i] = a } else { let m[i] = b * i } }\nfactor -sum(m^2)",
        "let r = if a > b then {p: a, q: [1, b]} else {p: 2, q: [a, 3]}\nfactor -r.p^2 - sum(r.q)",
        "fn first(z) { for k in 0..5 { if z < k / 5 { pure k * z } }; pure 7 }\nfactor -first(a) - first(b)",
        "var t = 0\nfor k in 0..9 { if a * k > b { t += a } }\nfactor -t^2",
        "if a > 0 { observe 1 ~ Normal(a, 1) as y } else { observe 1 ~ Cauchy(b, 1) as y }",
        "factor if a > 0 then sqrt(a) else 2 * a",
        "fn by(k) { pure fn(z) => k * z }\nlet f = if a > 0 then by(a) else by(2)\nfactor -f(b)^2",
        "factor [[1, a], [b, 2]][a > 0, 1] + [a, b, 3, 4][floor(2 * tanh(b)) + 2]",
        "if a > 50 { factor [1][3] }\nfactor -b^2",
        "if a < 50 { factor -a^2 } else { require false, \"never\" }",
    };
    for (size_t body = 0; body < COUNT_OF(BODIES); body++) {
        Buffer source = {};
        buffer_format(&source, "sample a ~ Normal(0, 1)\nsample b ~ Normal(0, 1)\n%s\n", BODIES[body]);
        for (uint64_t seed = 0; seed < 6; seed++)
            compare(source.bytes, PASS_ALL, seed);
        buffer_free(&source);
    }
}

static PlanFacts facts_of(const char *body, size_t rows) {
    Buffer source = {};
    buffer_format(&source,
                  "let n = %zu\nlet x = [sin(i) for i in 0..n]\nlet y = [i %% 3 for i in 0..n]\n"
                  "sample a ~ Normal(0, 1)\nsample b ~ Normal(0, 1)\n%s\n",
                  rows, body);
    TestModel *model = test_model_new(source.bytes);
    Error error;
    Staged *staged = stage_all(model, RECORD_EITHER, PASS_ALL, &error);
    cr_assert(staged, "%s", error.message);
    PlanFacts facts = plan_facts(staged->plan);
    free_all(staged);
    test_model_free(model);
    buffer_free(&source);
    return facts;
}

Test(staging, every_spelling_of_a_plate_gives_a_graph_that_does_not_grow_with_the_rows) {
    static const char *const SPELLINGS[] = {
        "observe y ~ Poisson(exp(a + b * x))",
        "plate i in 0..n { observe y[i] ~ Poisson(exp(a + b * x[i])) }",
        "for i, xi in x { observe y[i] ~ Poisson(log_rate: a + b * xi) }",
        "fn line(z) { pure a + b * z }\nobserve y ~ Poisson(exp([line(z) for z in x]))",
        ("plate i in 0..n { if x[i] > 0 { observe y[i] ~ Poisson(exp(a + b * x[i])) } else { observe y[i] ~ "
         "Poisson(exp(a * x[i])) } }"),
    };
    for (size_t spelling = 0; spelling < COUNT_OF(SPELLINGS); spelling++) {
        PlanFacts small = facts_of(SPELLINGS[spelling], 500);
        PlanFacts large = facts_of(SPELLINGS[spelling], 5000);
        cr_assert_eq(large.node_count, small.node_count, "%s", SPELLINGS[spelling]);
        cr_assert_eq(large.scalar_count, small.scalar_count, "%s", SPELLINGS[spelling]);
    }
}

Test(staging, a_choice_that_is_never_a_truth_is_an_error) {
    TestModel *model = test_model_new("sample p ~ Pareto(2, 2)\nif all(p) != .5 { factor -p^2 }\n");
    bool refused = false;
    for (RecordingForm form = RECORD_NETWORK; form <= RECORD_GRAPH; form++) {
        Error error = {};
        Recording *recording = recording_new(&model->problem, form, &error);
        refused |= !recording;
        cr_expect(recording || strstr(error.message, "true or false is needed"), "%s", error.message);
        recording_free(recording);
    }
    cr_expect(refused);
    test_model_free(model);
}

Test(staging, what_has_no_fixed_graph_is_refused_by_name) {
    static const char *const CASES[][2] = {
        {"sample k ~ Poisson(3)", "`k` is discrete"},
        {"if a > 0 { sample c ~ Normal(0, 1) }", "one arm"},
        {"var t = a\nwhile t < 9 { t += 1 }", "how often"},
        {"factor sum(0..floor(a))", "size"},
        {"factor sum([[1], [2, 3]][a > 0])", "different kinds or shapes"},
        {"fn down(z) { pure if z < 0 then z else down(z - 1) }\nfactor down(a)", "how far"},
        {"factor sum(if a > 0 then [1] else [1, 2])", "different kinds or shapes"},
    };
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        Buffer source = {};
        buffer_format(&source, "sample a ~ Normal(0, 1)\n%s\n", CASES[index][0]);
        TestModel *model = test_model_new(source.bytes);
        Error error;
        cr_assert_null(stage_all(model, RECORD_GRAPH, PASS_ALL, &error), "%s", source.bytes);
        cr_assert_eq(error.kind, ERROR_UNSTAGEABLE, "%s", error.message);
        cr_assert(strstr(error.message, CASES[index][1]), "%s", error.message);
        cr_assert_geq(span_position(error.span).line, 2);
        test_model_free(model);
        buffer_free(&source);
    }
}

Test(staging, recorded_functions_agree_with_the_walker) {
#define PRIORS "sample a ~ LogNormal(0, 0.5)\nsample b ~ LogNormal(0, 0.5)\n"
#define TIGHT "relative: 1e-11, absolute: 1e-12"
    static const char *const sources[] = {
        PRIORS
        "fn Kinked(m) {\n"
        "  pure Custom(fn(x) => log(b) + if x < m then a * log(x) else -b * x, lower: 0, upper: 9 + a)\n"
        "}\n"
        "sample c[0..3] ~ Kinked(a)\n"
        "observe (1..=20) / 5 ~ [Kinked(c[i % 3]) for i in 0..20]",
        PRIORS "let D = CustomDiscrete(fn(k) => log_prob(Poisson(a * b), k), lower: 0,\n"
               "                       log_cdf: fn(k) => log_cdf(Poisson(a * b), k))\n"
               "observe [0, 2, 3] ~ ZeroInflated(0.2, Censored(D, upper: 3))",
        PRIORS "let f = fn(t, y) => [a * y[0] - y[0] * y[1], y[0] * y[1] - b^2 * y[1] + sin(a * t)^2]\n"
               "let path = ode(f, [b, 1], [0.5, 0.5, 2, 2 + a], {start: -b, " TIGHT "})\n"
               "observe ones(4, 2) ~ Normal(path, 1)\npure path",
        PRIORS "let f = fn(t, y) => {u: -500 * a * (y.u - y.v), v: if y.v > 0 then -b * sqrt(y.v^3) else 0}\n"
               "factor ode(f, {u: 0, v: a}, [0.1, 1], {stiff: true, " TIGHT "}).u",
        PRIORS "plate i in 0..6 { factor ode(fn(t, y) => a * i - b * y, 1, [1, 2], {" TIGHT "}) }",
        "sample w[0..6, 0..6] ~ Normal(0, 1)\n"
        "factor ode(fn(t, y) => tanh(w @ y), ones(6), [1], {" TIGHT "})",
        PRIORS "let f = fn(t, y) => log_prob(Custom(fn(x) => -a * x * y - b), t)\n"
               "factor ode(f, 1, [1], {" TIGHT "})",
    };
    for (size_t index = 0; index < COUNT_OF(sources); index++)
        for (uint64_t seed = 0; seed < 2; seed++)
            compare(sources[index], PASS_ALL, seed);
}
