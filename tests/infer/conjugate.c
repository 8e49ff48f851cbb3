/* The conjugate updates of `gibbs`: which choices get them, and that they keep the law. */
#include "generator.h"
#include "infer/staged.h"
#include "run.h"

#include <math.h>
#include <string.h>

/* The first letters of the choices that get them. */
static void expect_conjugate(const char *source, const char *wanted) {
    Trial trial = trial_open(source, METHOD_GIBBS);
    const Conditionals *conditionals = &trial.sampler->staged->conditionals;
    char found[32] = {};
    for (size_t index = 0; index < conditionals->choices.count && index + 1 < sizeof found; index++)
        found[index] = *address_brief(conditionals->choices.items[index].variable->address).text;
    cr_expect_str_eq(found, wanted, "`%s` and not `%s` in\n%s", found, wanted, source);
    trial_close(&trial);
}

Test(conjugate, the_structure_decides_which_choices_leave_nuts) {
    static const char *const CASES[][2] = {
        {"observe 1 ~ Normal(if z then a else 2 * b + z, r)", "ab"},
        {"observe 1 ~ Normal(a + z * b, 1)", ""},
        {"observe 1 ~ Normal(if z then a else b * r, 1)", "a"},
        {"observe 1 ~ Normal(a * a + z, 1)", ""},
        {"observe 1 ~ Normal(a + z, exp(a))", ""},
        {"observe 1 ~ Normal(if a > 0 then a else b + z, 1)", "b"},
        {"observe 1 ~ Normal(a + z, 1)\ncondition a > 0", ""},
        {"observe 1 ~ Normal(a + z, 1)\nif z { factor -a^4 }", ""},
        {"sample c[0..3] ~ Normal(a, 1)\nobserve [1, 2, 3] ~ Normal(c + z, 1)", ""},
        {"sample c ~ Normal(z, 1 + z)\nobserve 1 ~ Normal(c, 1)", "c"},
        {"sample c ~ Gamma(r, 1)\nobserve 1 ~ Poisson(c * (1 + z))", "c"},
        {"sample c[0..9] ~ Gamma(r, 1)\nobserve ones(9) ~ Poisson(c * (1 + z))", ""},
        {"observe 1 ~ Poisson(r + z)", ""},
        {"observe 1 ~ Poisson((1 + z) / r)", ""},
        {"observe 1 ~ Poisson(p * (1 + z))", ""},
        {"observe 1 ~ (if z then Poisson(r) else Geometric(p))", "rp"},
        {"if z { observe 1 ~ Exponential(r / 2) } else { observe 1 ~ Cauchy(a, 1) }", "r"},
        {"observe false ~ Bernoulli(z * p)", "p"},
        {"observe false ~ Bernoulli((z + 1) / 2 * p)", ""},
        {"observe 0 ~ Categorical(if z then w else [p, 1 - p])", "pw"},
        {"observe false ~ Bernoulli(w[z])", ""},
        {"observe 1 ~ Categorical([w[z], 1 - w[z]])", ""},
        {"var h = a\nfor t in 0..300 { h += z }\nobserve 1 ~ Normal(h, 1)", ""},
    };
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        Buffer source = {};
        buffer_format(&source,
                      "sample a ~ Normal(0, 1)\nsample b ~ Normal(0, 1)\nsample r ~ Gamma(2, 1)\nsample p ~ "
                      "Beta(2, 2)\nsample w ~ Dirichlet([1, 2])\nsample z ~ Bernoulli(0.5)\n%s",
                      CASES[index][0]);
        expect_conjugate(source.bytes, CASES[index][1]);
        buffer_free(&source);
    }
}

static void expect_without_nuts(const char *source, double wanted, double useful_error) {
    Trial trial = trial_open(source, METHOD_GIBBS);
    cr_expect_eq(trial.sampler->staged->dimension, 0, "%s", source);
    trial_close(&trial);
    expect_mean(source, METHOD_GIBBS, 20000, wanted, useful_error);
}

Test(conjugate, joint_moments_have_their_known_values) {
    expect_without_nuts("sample p ~ Beta(2, 3)\nobserve 7 ~ Binomial(10, 1 - p)\npure p + 0", 5.0 / 15,
                        0.002);
    /* Thinning: r is Gamma(5, 1.5), and n - 3 is Poisson(r / 2) given r. */
    expect_without_nuts(
        "sample r ~ Gamma(2, 1)\nsample n ~ Poisson(r)\nobserve 3 ~ Binomial(n, 0.5)\npure r * n",
        3 * 5 / 1.5 + 30 / 2.25 / 2, 0.4);
    /* z has weights 1/3 for true and 1 for false, and p is then Beta(1, 3). */
    expect_without_nuts("sample p ~ Uniform(0, 1)\nsample z ~ Bernoulli(0.5)\nobserve 0 ~ Binomial(2, z * "
                        "p)\npure z * p",
                        0.25 * 0.25, 0.002);
    /* The datum is as likely under either z, and m is then Normal(0.4 (2 z - 1), sqrt(0.2)). */
    expect_without_nuts(
        "sample z ~ Bernoulli(0.5)\nsample m ~ Normal(0, 1)\nobserve 1 ~ Normal(sum([2 * z, [m, "
        "z] @ [-2, 0]]), 1)\npure z * m * m + z * m",
        0.5 * (0.2 + 0.16 + 0.4), 0.01);
    /* The label is "b" with odds of 3 * 0.6 to 1 * 0.2, and w is then Dirichlet(1, 4). */
    expect_without_nuts(
        "sample w ~ Dirichlet(keyed([\"a\", \"b\"], [1, 3]))\nsample l ~ Categorical(w)\nobserve "
        "true ~ Bernoulli(if l == \"b\" then 0.6 else 0.2)\npure (l == \"b\") * w[\"b\"]",
        0.9 * 0.8, 0.004);
}

Test(conjugate, a_draw_that_fails_a_check_is_refused) {
    expect_without_nuts("sample m ~ Normal(0, 1)\nsample z ~ Bernoulli(0.5)\nlet unused = Exponential(m)\n"
                        "observe 0 ~ Normal(m, 1)\nfactor z\npure m + 0",
                        1 / sqrt(M_PI), 0.01);
}

Test(conjugate, tiny_shapes_stay_inside_their_supports) {
    const char *source =
        "sample p ~ Beta(0.01, 0.01)\nsample r ~ Gamma(0.001, 0.001)\nsample w ~ Dirichlet(fill("
        "0.001, 3))\nsample z ~ Bernoulli(0.5)\nif z { observe 2 ~ Binomial(2, p); observe 0 ~ "
        "Poisson(r); observe [2, 0, 0] ~ Multinomial(2, w) }\n"
        "pure p > 0 and p < 1 and r > 0 and min(w) > 0";
    expect_conjugate(source, "prw");
    Trial trial = trial_open(source, METHOD_GIBBS);
    Chain *chain = trial_start(&trial, NULL, trial.settings.warmup);
    for (int draw = 0; draw < 5000; draw++)
        cr_assert_eq(next_result(chain), 1);
    cr_expect_eq(chain->rejections, 0);
    chain->free(chain);
    trial_close(&trial);
}

/* One datum from a symmetric prior says nothing of its shape, which keeps its own prior. */
Test(conjugate, a_parent_learns_from_values_that_round_to_a_bound) {
    const char *source =
        "sample a ~ Uniform(0.0005, 0.02)\nsample p ~ Beta(a, a)\nsample w ~ Dirichlet([a, a])\n"
        "sample z ~ Bernoulli(p)\nfactor z\nobserve [1, 0] ~ Multinomial(1, w)\npure a + 0";
    expect_conjugate(source, "pw");
    expect_mean(source, METHOD_GIBBS, 20000, 0.01025, 0.0002);
}

Test(conjugate, generated_models_agree_with_summing_out) {
    size_t conjugates = 0;
    for (uint64_t seed = 0; seed < 30; seed++) {
        Buffer source = {};
        generate_conjugate_program(&source, seed);
        Trial trial = trial_open(source.bytes, METHOD_GIBBS);
        conjugates += trial.sampler->staged->conditionals.choices.count;
        trial_close(&trial);
        Estimate stepped = estimate_mean(source.bytes, METHOD_GIBBS, 8000);
        Estimate summed = estimate_mean(source.bytes, METHOD_NUTS, 4000);
        double error = hypot(stepped.error, summed.error);
        cr_expect_lt(error, 0.1, "error %g in\n%s", error, source.bytes);
        cr_expect_leq(fabs(stepped.mean - summed.mean), 5 * error, "%g against %g in\n%s", stepped.mean,
                      summed.mean, source.bytes);
        buffer_free(&source);
    }
    cr_expect_gt(conjugates, 150);
}

/* Recentring stages the model again, with other gates. The log of s keeps its prior, and r is Gamma(5, 1.5).
 */
Test(conjugate, they_outlast_the_recentring_of_a_hierarchy) {
    const char *source =
        "sample s ~ LogNormal(0, 1)\nsample x[0..3] ~ Normal(0, s)\nfactor 1e-9 * tanh(sum(x))\n"
        "sample r ~ Gamma(2, 1)\nsample n ~ Poisson(r)\nobserve 3 ~ Binomial(n, 0.5)\npure log(s) + r + n";
    expect_conjugate(source, "r");
    expect_mean(source, METHOD_GIBBS, 8000, 5 / 1.5 + 3 + 5 / 3.0, 0.1);
}
