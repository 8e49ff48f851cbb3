/* Summing out, conjugacy and sweeps, against listing every run and against closed forms. */
#include "generator.h"
#include "infer/staged.h"
#include "run.h"

#include <math.h>
#include <string.h>

static const ClosedForm *find_form(const Findings *findings, const char *name) {
    for (size_t index = 0; index < findings->closed_forms.count; index++)
        if (!strcmp(findings->closed_forms.items[index].name, name))
            return &findings->closed_forms.items[index];
    cr_assert_fail("no closed form for %s", name);
    return NULL;
}

static double probability_of(const ClosedForm *form, Value outcome) {
    for (size_t index = 0; index < form->count; index++)
        if (!value_compare(form->outcomes[index], outcome))
            return form->probabilities[index];
    return 0;
}

static double table_mean(const ClosedForm *form) {
    double mean = 0;
    for (size_t index = 0; index < form->count; index++)
        mean += form->probabilities[index] * value_to_double(form->outcomes[index]);
    return mean;
}

static Trial open_listed(Buffer *source, uint64_t seed, const char *parameter) {
    generate_finite_program(source, seed, parameter);
    Trial listed = trial_open(source->bytes, METHOD_EXACT);
    cr_assert(listed.sampler->enumeration, "%s", source->bytes);
    return listed;
}

/* The plan's density at m is the prior's, plus the evidence of the model in which m is that constant. */
Test(discrete, summing_out_agrees_with_listing_every_run) {
    for (uint64_t seed = 0; seed < 60; seed++) {
        Buffer source = {};
        double evidence[2];
        for (size_t side = 0; side < 2; side++) {
            Trial listed = open_listed(&source, seed, side ? "let m = 0.30001" : "let m = 0.29999");
            evidence[side] = listed.sampler->findings.log_evidence;
            trial_close(&listed);
            buffer_truncate(&source, 0);
        }
        generate_finite_program(&source, seed, "sample m ~ Flat()");
        Trial summed = trial_open(source.bytes, METHOD_NUTS);
        Evaluator *evaluator = evaluator_new(summed.sampler->staged->plan);
        double gradient = 0;
        cr_assert_float_eq(evaluator_gradient(evaluator, &(double){0.3}, &gradient),
                           (evidence[0] + evidence[1]) / 2, 1e-8, "%s", source.bytes);
        cr_assert_float_eq(gradient, (evidence[1] - evidence[0]) / 2e-5, 1e-6, "%s", source.bytes);
        evaluator_free(evaluator);
        trial_close(&summed);
        buffer_free(&source);
    }
}

Test(discrete, marginals_by_elimination_agree_with_listing_every_run) {
    for (uint64_t seed = 100; seed < 160; seed++) {
        Buffer source = {};
        Trial listed = open_listed(&source, seed, "let m = 0.3");
        Findings wanted = listed.sampler->findings;
        listed.sampler->findings = (Findings){};
        Error error;
        if (exact_on_network(listed.sampler, SIZE_MAX, &error)) {
            const Findings *found = &listed.sampler->findings;
            cr_assert_float_eq(found->log_evidence, wanted.log_evidence, 1e-11, "%s", source.bytes);
            cr_assert_geq(found->closed_forms.count, 2);
            for (size_t index = 0; index < found->closed_forms.count; index++) {
                const ClosedForm *form = &found->closed_forms.items[index];
                for (size_t outcome = 0; outcome < form->count; outcome++)
                    cr_assert_float_eq(
                        form->probabilities[outcome],
                        probability_of(find_form(&wanted, form->name), form->outcomes[outcome]), 1e-12,
                        "%s in\n%s", form->name, source.bytes);
            }
        } else {
            cr_assert_fail("%s in\n%s", error.message, source.bytes);
        }
        findings_free(&wanted);
        trial_close(&listed);
        buffer_free(&source);
    }
}

Test(discrete, each_sampler_agrees_with_listing_every_run) {
    static const Method METHODS[] = {METHOD_EXACT, METHOD_GIBBS, METHOD_WALKING, METHOD_NUTS};
    for (uint64_t seed = 200; seed < 212; seed++) {
        Buffer source = {};
        Trial listed = open_listed(&source, seed, "let m = 0.3");
        double wanted = table_mean(find_form(&listed.sampler->findings, "result"));
        trial_close(&listed);
        buffer_truncate(&source, 0);
        Method method = METHODS[seed % COUNT_OF(METHODS)];
        generate_finite_program(&source, seed,
                                method == METHOD_NUTS ? "sample m ~ Normal(0.3, 1e-6)" : "let m = 0.3");
        expect_mean(source.bytes, method, method == METHOD_WALKING ? 1200 : 8000, wanted, 0.08);
        buffer_free(&source);
    }
}

/* No single change keeps these conditions, so a sweep would never move. */
Test(discrete, many_choices_that_meet_in_one_number_are_summed_out) {
    static const struct {
        const char *source;
        double mean, evidence;
    } CASES[] = {
        {"sample c[0..30] ~ Bernoulli(0.5)\ncondition sum(c) == 20", 2.0 / 3, 30045015 / 0x1p30},
        {"var total = 0\nfor i in 0..30 { sample c[i] ~ Bernoulli(0.5); total += c[i] }\ncondition total == "
         "20",
         2.0 / 3, 30045015 / 0x1p30},
        {"sample c[0..30] ~ Bernoulli(0.5)\ncondition fill(2, 30) @ c == 40", 2.0 / 3, 30045015 / 0x1p30},
        {"sample c[0..30] ~ Bernoulli(0.5)\ncondition sum(c) == 20 and c[0]", 1, 20030010 / 0x1p30},
        /* The 5 missing pips are shared among 10 dice in C(14, 5) ways. */
        {"sample c[0..10] ~ DiscreteUniform(1, 6)\ncondition sum(c) == 55", 5.5, 2002.0 / 60466176},
        {"sample c[0..30] ~ DiscreteUniform(0, 3)\ncondition max(c) <= 1", 0.5, 0x1p-30},
    };
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        Trial trial = trial_open(CASES[index].source, METHOD_AUTO);
        cr_assert_eq(trial.settings.method, METHOD_EXACT, "%s", CASES[index].source);
        cr_expect_float_eq(table_mean(find_form(&trial.sampler->findings, "c[0]")), CASES[index].mean, 1e-11,
                           "%s", CASES[index].source);
        cr_expect_float_eq(trial.sampler->findings.log_evidence, log(CASES[index].evidence), 1e-11, "%s",
                           CASES[index].source);
        trial_close(&trial);
    }
    /* p is Beta(21, 11), and two coins are both heads with probability 20 / 30 * 19 / 29. */
    expect_mean("sample p ~ Beta(1, 1)\nsample c[0..30] ~ Bernoulli(p)\ncondition sum(c) == 20\npure p + "
                "c[0] * c[29]",
                METHOD_AUTO, 4000, 21.0 / 32 + 38.0 / 87, 0.05);
}

static Trial open_change_point(int length, const char *mean, Method method) {
    Buffer source = {};
    buffer_format(&source,
                  "%s\nsample at ~ DiscreteUniform(1, %d)\ncondition at != 3\nplate t in 0..%d { observe "
                  "sin(t) ~ Cauchy(if t < at then m else -m, 1) }",
                  mean, length, length);
    Trial trial = trial_open(source.bytes, method);
    buffer_free(&source);
    return trial;
}

Test(discrete, a_change_point_shares_its_sums) {
    Trial listed = open_change_point(75, "let m = 0.3", METHOD_EXACT);
    Trial summed = open_change_point(75, "sample m ~ Flat()", METHOD_NUTS);
    Trial longer = open_change_point(300, "sample m ~ Flat()", METHOD_NUTS);
    cr_assert(listed.sampler->enumeration);
    Evaluator *evaluator = evaluator_new(summed.sampler->staged->plan);
    cr_expect_float_eq(evaluator_gradient(evaluator, &(double){0.3}, &(double){}),
                       listed.sampler->findings.log_evidence, 1e-10);
    cr_expect_lt(plan_facts(longer.sampler->staged->plan).cost,
                 8 * plan_facts(summed.sampler->staged->plan).cost);
    evaluator_free(evaluator);
    trial_close(&listed);
    trial_close(&summed);
    trial_close(&longer);
}

Test(discrete, conjugate_posteriors_and_their_evidence) {
    static const struct {
        const char *source, *name, *kind;
        double first, second, evidence;
    } CASES[] = {
        /* B(9, 5) / B(2, 2) */
        {"sample p ~ Beta(2, 2)\nplate i in 0..10 { observe i < 7 ~ Bernoulli(p) }", "p", "Beta", 9, 5,
         2.0 / 2145},
        {"fn arm() { sample p ~ Uniform(0, 1); observe 3 ~ Binomial(9, p) }\nplate i in 0..2 { arm() }",
         "arm[1].p", "Beta", 4, 7, 0.01},
        {"sample p ~ Beta(1, 1)\nobserve 2 ~ Geometric(p)", "p", "Beta", 2, 3, 1.0 / 12},
        /* With exposure 3: 3^2 / 2! * Gamma(3) / 4^3 */
        {"sample r ~ Exponential(1)\nobserve 2 ~ Poisson(3 * r)", "r", "Gamma", 3, 4, 9.0 / 64},
        {"sample r ~ Gamma(2, scale: 1)\nobserve 1 ~ Exponential(r)", "r", "Gamma", 3, 2, 0.25},
        /* y is Normal(1, sqrt(5)) */
        {"sample m ~ Normal(0, 1)\nobserve 1 ~ Normal(1 - 2 * m, 1)", "m", "Normal", 0, 0.4472135954999579,
         0.17841241161527712},
        {"sample w ~ Dirichlet([1, 2, 1])\nobserve \"b\" ~ Categorical(w, labels: [\"a\", \"b\", \"c\"])",
         "w[1]", "Beta", 3, 2, 0.5},
        {"sample w[0] ~ Dirichlet([1, 1])\nobserve [1, 2] ~ Multinomial(3, w[0])", "w[0,0]", "Beta", 2, 3,
         0.25},
        {"sample p ~ Beta(1, 1)\nsample z ~ Bernoulli(0.5)\nsample next ~ Binomial(4, p)\nobserve 1 ~ "
         "Bernoulli(p)\ncondition z",
         "p", "Beta", 2, 1, 0.25},
    };
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        Trial trial = trial_open(CASES[index].source, METHOD_AUTO);
        cr_assert_eq(trial.settings.method, METHOD_EXACT, "%s", CASES[index].source);
        const ClosedForm *form = find_form(&trial.sampler->findings, CASES[index].name);
        cr_expect_str_eq(form->kind, CASES[index].kind);
        cr_expect_float_eq(form->parameters[0], CASES[index].first, 1e-13, "%s", CASES[index].source);
        cr_expect_float_eq(form->parameters[1], CASES[index].second, 1e-13, "%s", CASES[index].source);
        cr_expect_float_eq(trial.sampler->findings.log_evidence, log(CASES[index].evidence), 1e-11, "%s",
                           CASES[index].source);
        trial_close(&trial);
    }
}

Test(discrete, what_only_looks_conjugate_is_not_taken_for_it) {
    static const char *const SOURCES[] = {
        "sample p ~ Beta(2, 2)\nobserve 1 ~ Bernoulli(p / 2)",
        "sample p ~ Beta(2, 2)\nobserve 1 ~ Bernoulli(p)\nfactor p",
        "sample p ~ Beta(2, 2)\nobserve 1 ~ Bernoulli(logit: p)",
        "sample p ~ Uniform(0, 0.5)\nobserve 1 ~ Bernoulli(p)",
        "sample r ~ Gamma(2, 2)\nobserve 1 ~ Exponential(scale: r)",
        "sample r ~ Gamma(2, 2)\nobserve 1 ~ Poisson(r + 1)",
        "sample m ~ Normal(1, 1)\nobserve 1 ~ Normal(m, exp(m))",
        "sample m ~ Normal(1, 1)\nobserve 1 ~ Normal(1 / m, 1)",
        "sample m ~ Normal(0, 1)\nobserve 1 ~ Normal(m, 1)\nsample next ~ Normal(0, m)",
        /* The scale is invalid once in 4,000 draws. */
        ("sample m ~ Normal(0, 1)\nobserve 1 ~ Normal(m, 1)\nsample s ~ Normal(3.5, 1)\nsample x ~ Normal(0, "
         "s)"),
        "sample m ~ Normal(0, 1)\nsample z ~ Bernoulli(0.5)\nif z { observe 1 ~ Normal(m, 1) }",
        "sample w ~ Dirichlet([1, 2])\nobserve 0 ~ Categorical([w[1], w[0]])",
    };
    for (size_t index = 0; index < COUNT_OF(SOURCES); index++) {
        Trial trial = trial_open(SOURCES[index], METHOD_AUTO);
        cr_expect_eq(trial.settings.method, METHOD_NUTS, "%s", SOURCES[index]);
        trial_close(&trial);
    }
}

Test(discrete, outcomes_with_moving_ends_are_summed_out) {
    static const char *const SOURCES[] = {
        "sample n ~ Binomial(20, 0.5)\nsample k ~ Binomial(n, inv_logit(m))\nobserve 6.2 ~ Normal(k, 1)",
        "sample a ~ DiscreteUniform(1, 4)\nsample b ~ DiscreteUniform(a + 1, 5)\n"
        "for t in 0..6 { observe t % 3 ~ Normal(if t < a then 0 else if t < b then m else 2, 1) }",
        "sample a ~ Binomial(6, 0.3)\nsample b ~ Binomial(6 - a, 0.4)\nsample c ~ Binomial(6 - a - b, 0.5)\n"
        "observe 1 ~ Normal(m * sqrt(6 - a - b - c), 1)",
        "sample z[0..3] ~ Bernoulli(0.4)\nsample k ~ DiscreteUniform(-sum(z), [1, 3][1 * z[0]])\n"
        "observe 1 ~ Normal(m + k, 1)",
        "sample z ~ Bernoulli(0.4)\nsample a ~ DiscreteUniform(1, 20)\n"
        "if z { sample b ~ Truncated(Poisson(5), upper: a); observe 4.2 ~ Normal(m + b, 1) }",
    };
    for (size_t index = 0; index < COUNT_OF(SOURCES); index++) {
        Buffer fixed = {}, moving = {};
        buffer_format(&fixed, "let m = 0.3\n%s", SOURCES[index]);
        buffer_format(&moving, "sample m ~ Flat()\n%s", SOURCES[index]);
        Trial listed = trial_open(fixed.bytes, METHOD_EXACT), summed = trial_open(moving.bytes, METHOD_NUTS);
        cr_assert(listed.sampler->enumeration, "%s", fixed.bytes);
        Evaluator *evaluator = evaluator_new(summed.sampler->staged->plan);
        double gradient = 0;
        cr_expect_float_eq(evaluator_gradient(evaluator, &(double){0.3}, &gradient),
                           listed.sampler->findings.log_evidence, 1e-10, "%s", moving.bytes);
        cr_expect(isfinite(gradient), "%s", moving.bytes);
        evaluator_free(evaluator);
        trial_close(&listed);
        trial_close(&summed);
        buffer_free(&fixed);
        buffer_free(&moving);
    }
}

Test(discrete, forward_choices_follow_the_posterior) {
    /* A missing count is drawn from the predictive law, whose mean is that of Gamma(5, 2). */
    expect_mean("data y = [3, missing]\nsample r ~ Gamma(2, 1)\nobserve y ~ Poisson(r)\npure y[1] + 0",
                METHOD_NUTS, 8000, 2.5, 0.05);
    /* An unobserved choice whose scale is invalid below 0 still cuts that half off. */
    expect_mean("sample m ~ Normal(0, 1)\nobserve 0 ~ Normal(0, 1)\nsample s ~ Normal(m, 1e-9)\nsample y ~ "
                "Normal(0, s)\npure m + 0",
                METHOD_AUTO, 8000, 0.7978845608028654, 0.03);
    /* n - 4 is Poisson(3) */
    expect_mean("sample n ~ Poisson(6)\nsample m ~ Normal(0, 1)\nobserve 4 ~ Binomial(n, 0.5)\nobserve 2 ~ "
                "Normal(m, 1)\npure n + m",
                METHOD_GIBBS, 8000, 8, 0.05);
}

Test(discrete, counts_under_a_condition_move_in_pairs) {
    /* Given the total, a is Binomial(12, 1 / 4). */
    expect_mean("sample a ~ Poisson(2)\nsample b ~ Poisson(6)\ncondition a + b == 12\npure a * a",
                METHOD_AUTO, 8000, 11.25, 0.4);
    expect_mean("sample c[0..12] ~ Bernoulli(0.3)\ncondition sum(c) == 8\npure c[0] * c[7]", METHOD_GIBBS,
                8000, 14.0 / 33, 0.03);
    /* The weights of 0, 1 and 2 are 1, 4 and 1. */
    expect_mean("sample a ~ Binomial(2, 0.5)\nsample b ~ Binomial(2, 0.5)\ncondition a == b\npure a * b",
                METHOD_MH, 8000, 4.0 / 3, 0.05);
}

Test(discrete, counts_under_a_condition_move_on_the_walker) {
    /* a is Poisson(1), and so Binomial(3, 1 / 3) given the total. */
    expect_mean("sample n ~ Poisson(2)\nsample a ~ Binomial(n, 0.5)\nsample b ~ Poisson(2)\ncondition a + b "
                "== 3\npure a * a",
                METHOD_AUTO, 6000, 5.0 / 3, 0.15);
}

Test(discrete, counts_that_share_a_continuous_rate_take_gibbs) {
    Trial trial = trial_open(
        "sample rate ~ Gamma(2, 1)\nsample n[0..5] ~ Poisson(rate)\nobserve ones(5) ~ Binomial(n, 0.5)",
        METHOD_AUTO);
    cr_expect_eq(trial.settings.method, METHOD_GIBBS);
    trial_close(&trial);
}

Test(discrete, two_change_points_leave_their_local_modes) {
    Trial trial = trial_open("sample a ~ DiscreteUniform(1, 42)\nsample b ~ DiscreteUniform(a + 1, "
                             "43)\nsample r[0..3] ~ Exponential(0.1)\n"
                             "plate t in 0..44 { observe (if t < 12 then 12 else if t < 28 then 2 else 25) ~ "
                             "Poisson(if t < a then r[0] else if t < b then r[1] else r[2]) }\npure a + 0",
                             METHOD_GIBBS);
    trial.sampler->settings.warmup = 100;
    for (trial.sampler->settings.seed = 0; trial.sampler->settings.seed < 12;
         trial.sampler->settings.seed++) {
        Chain *chain = trial_start(&trial, NULL, 100);
        cr_expect_float_eq(next_result(chain), 12, 2);
        chain->free(chain);
    }
    trial_close(&trial);
}

Test(discrete, a_local_choice_has_the_same_blanket_at_any_size) {
    size_t sizes[2];
    for (size_t index = 0; index < 2; index++) {
        Buffer source = {};
        buffer_format(&source,
                      "for t in 0..%d {\nsample x[t] ~ Normal(if t == 0 then 0 else x[t - 1], 1)\nobserve 1 "
                      "~ Cauchy(x[t], 1) }",
                      index ? 5000 : 50);
        Trial trial = trial_open(source.bytes, METHOD_MH);
        sizes[index] = trial.sampler->staged->blankets.all.items[20].gate_count;
        trial_close(&trial);
        buffer_free(&source);
    }
    cr_assert_eq(sizes[0], sizes[1]);
}
