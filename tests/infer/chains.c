/* Each method against answers that are known in closed form, and against itself across a checkpoint. */
#include "run.h"

#include <string.h>

typedef struct Known {
    const char *source;
    double mean, useful_error;
} Known;

static const Known CONTINUOUS[] = {
    {"sample r ~ Gamma(2, 1)\nobserve [3, 5] ~ Poisson(r)\npure r + 0", 10.0 / 3, 0.03},
    {"sample w ~ Dirichlet([1, 2, 3])\nobserve [4, 0, 1] ~ Multinomial(5, w)\npure w[0]", 5.0 / 11, 0.005},
    {"sample t ~ Uniform(0, 2)\nsample x ~ Uniform(t, 2)\npure x + 0", 1.5, 0.015},
    {"sample m ~ Flat()\nobserve [1e7, 1e7 + 2] ~ Normal(m, 0.01)\npure m - 1e7", 1, 3e-4},
    {"sample m ~ Normal(0, 1)\nobserve [2, missing] ~ Normal(m, 1)\npure m + 0", 1, 0.03},
    {"sample z ~ Ordered(Normal(0, 1), 2)\npure z[1]", 0.5641895835477563, 0.03},
    {"sample L ~ LKJCholesky(2, 2)\npure L[1, 0]^2", 0.2, 0.01},
    {"sample S ~ Wishart(4, [[2, 0.5], [0.5, 1]])\npure S[0, 1]", 2, 0.15},
    {"sample x ~ Normal(0, 1)\ncondition x > 0\npure x + 0", 0.7978845608028654, 0.04},
    {"sample s ~ Normal(0, 1)\nlet d = Normal(0, s)\npure s + 0", 0.7978845608028654, 0.04},
    {"sample t ~ Exponential(1)\nobserve 40 ~ Uniform(0, t)\nfactor log(t)\npure t + 0", 41, 0.1},
};

Test(chains, nuts_finds_known_means) {
    for (size_t index = 0; index < COUNT_OF(CONTINUOUS); index++)
        expect_mean(CONTINUOUS[index].source, METHOD_NUTS, 8000, CONTINUOUS[index].mean,
                    CONTINUOUS[index].useful_error);
}

Test(chains, metropolis_on_the_walker_finds_known_means) {
    for (size_t index = 0; index < COUNT_OF(CONTINUOUS); index++)
        expect_mean(CONTINUOUS[index].source, METHOD_WALKING, 8000, CONTINUOUS[index].mean,
                    CONTINUOUS[index].useful_error);
}

Test(chains, metropolis_finds_known_means) {
    for (size_t index = 0; index < COUNT_OF(CONTINUOUS); index++)
        expect_mean(CONTINUOUS[index].source, METHOD_MH, 8000, CONTINUOUS[index].mean,
                    CONTINUOUS[index].useful_error);
}

static const Known IRREGULAR[] = {
    /* The number of choices varies, and with no data its law must stay the prior's. */
    {"sample k ~ Poisson(2)\nsample x[0..k] ~ Normal(0, 1)\npure k + 0", 2, 0.05},
    /* P(n) is 2^-(n + 1) before, and proportional to 4^-n after. */
    {"fn count() { sample stop ~ Bernoulli(0.5); pure if stop then 0 else 1 + count() }\n"
     "let n = count()\nobserve true ~ Bernoulli(0.5^n)\npure n + 0",
     1.0 / 3, 0.015},
    /* Supports that do not overlap. */
    {"sample z ~ Bernoulli(0.3)\nsample x ~ if z then Uniform(0, 1) else Uniform(2, 3)\npure z + 0", 0.3,
     0.015},
    /* One address with two shapes, and with two kinds. */
    {"sample k ~ DiscreteUniform(2, 3)\nsample w ~ Dirichlet(ones(k))\nobserve 0 ~ Categorical(w)\npure k == "
     "2",
     0.6, 0.01},
    {"sample z ~ Bernoulli(0.4)\nsample x ~ if z then Poisson(3) else Normal(0, 1)\npure x + 0", 1.2, 0.04},
    {"sample a ~ Bernoulli(0.5)\nsample b ~ Bernoulli(0.5)\nsample c ~ Bernoulli(0.5)\npure (a + b + c) % 2",
     0.5, 0.01},
    {"sample c ~ Multinomial(6, [0.2, 0.3, 0.5])\nfactor c[0] * log(2)\npure c[0]", 2, 0.03},
    {"sample l ~ Categorical([0.2, 0.8], labels: [\"a\", \"b\"])\nfactor if l == \"a\" then log(4) else "
     "0\npure l == \"a\"",
     0.5, 0.01},
    {"sample m ~ Normal(0, 1)\nsample x ~ Censored(Normal(m, 1), lower: 0)\npure x == 0", 0.5, 0.015},
    /* The data lies far beyond what the prior draws: n - 60 is Poisson(1). */
    {"sample n ~ Poisson(2)\nobserve 60 ~ Binomial(n, 0.5)\npure n + 0", 61, 0.03},
    /* No independent run meets thirty conditions at once. */
    {"plate i in 0..30 { sample z[i] ~ DiscreteUniform(0, 2); condition z[i] > 0 }\npure z[3]", 1.5, 0.05},
};

static void expect_irregular_means(Method method) {
    for (size_t index = 0; index < COUNT_OF(IRREGULAR); index++)
        expect_mean(IRREGULAR[index].source, method, index + 1 < COUNT_OF(IRREGULAR) ? 12000 : 400,
                    IRREGULAR[index].mean, IRREGULAR[index].useful_error);
}

Test(chains, metropolis_is_right_where_the_structure_varies) {
    expect_irregular_means(METHOD_WALKING);
    expect_irregular_means(METHOD_MH);
}

Test(chains, auto_is_right_where_the_structure_varies) {
    expect_irregular_means(METHOD_AUTO);
}

Test(chains, the_prior_simulates_observations_and_leaves_out_factors) {
    expect_mean("data y = [9, 9]\nobserve y[0] ~ Normal(1, 1)\nobserve y[1] ~ Normal(2 * y[0], 1)\nfactor "
                "-y[1]\npure y[1] + 0",
                METHOD_PRIOR, 8000, 2, 0.04);
}

Test(chains, a_new_line_leaves_the_other_prior_draws_alone) {
    Trial before = trial_open("sample x ~ Normal(0, 1)\npure x + 0", METHOD_PRIOR);
    Trial after = trial_open("sample extra ~ Gamma(2, 2)\nsample x ~ Normal(0, 1)\npure x + 0", METHOD_PRIOR);
    Chain *first = trial_start(&before, NULL, 0);
    Chain *second = trial_start(&after, NULL, 0);
    for (int draw = 0; draw < 5; draw++)
        cr_assert_eq(next_result(first), next_result(second));
    first->free(first);
    second->free(second);
    trial_close(&before);
    trial_close(&after);
}

static void expect_exact_resume(const char *source, Method method) {
    Trial run = trial_open(source, method);
    const size_t stops[] = {0, 1, 37, run.settings.warmup + 3};
    for (size_t stop = 0; stop < COUNT_OF(stops); stop++) {
        Chain *whole = trial_start(&run, NULL, stops[stop]);
        Buffer checkpoint = {};
        whole->save(whole, &checkpoint);
        Chain *resumed =
            trial_start(&run, &(Cursor){.bytes = checkpoint.bytes, .left = checkpoint.length}, 0);
        for (int draw = 0; draw < 60; draw++)
            cr_assert_eq(next_result(whole), next_result(resumed), "%s, stopped at %zu",
                         method_name(run.settings.method), stops[stop]);
        cr_assert_eq(whole->rejections, resumed->rejections);
        Error error;
        cr_assert_null(sampler_chain(
            run.sampler, 0, &(Cursor){.bytes = checkpoint.bytes, .left = checkpoint.length - 1}, &error));
        whole->free(whole);
        resumed->free(resumed);
        buffer_free(&checkpoint);
    }
    trial_close(&run);
}

Test(chains, a_checkpoint_goes_on_with_the_same_bits) {
    const char *smooth =
        "sample w ~ Dirichlet([1, 2])\nsample s ~ Normal(1, 1)\nobserve 1 ~ Normal(w[0], s)\npure s + w[1]";
    expect_exact_resume(smooth, METHOD_NUTS);
    expect_exact_resume(smooth, METHOD_MH);
    expect_exact_resume(smooth, METHOD_WALKING);
    const char *mixed = "sample m ~ Normal(0, 1)\nsample z[0..3] ~ Binomial(40, 0.1)\nobserve [1, 5, 9] ~ "
                        "Normal(m + z, 1)\nsample next ~ Normal(0, m)\npure next + z[1]";
    expect_exact_resume(mixed, METHOD_NUTS);
    expect_exact_resume(mixed, METHOD_GIBBS);
    expect_exact_resume("sample a ~ HalfNormal(2)\nsample r ~ Gamma(a, 1)\nsample n ~ Poisson(r)\n"
                        "observe 3 ~ Binomial(n, 0.5)\npure a + r + n",
                        METHOD_GIBBS);
    expect_exact_resume("sample w ~ Dirichlet([1, 2])\nsample z ~ Categorical(w)\nfactor z\npure w[z]",
                        METHOD_GIBBS);
    expect_exact_resume("sample p ~ Beta(1, 1)\nobserve 1 ~ Bernoulli(p)\npure p + 0", METHOD_EXACT);
    expect_exact_resume("sample k ~ Binomial(9, 0.5)\npure k + 0", METHOD_EXACT);
    expect_exact_resume(smooth, METHOD_PRIOR);
    expect_exact_resume(smooth, METHOD_IMPORTANCE);
    expect_exact_resume("sample p ~ Beta(1, 1)\nobserve 1 ~ Bernoulli(p)\npure p + 0", METHOD_ABC);
    expect_exact_resume("sample l ~ Categorical([0.5, 0.5], labels: [\"a\", \"b\"])\n"
                        "sample x[0..1 + (l == \"a\")] ~ Normal(0, 1)\npure sum(x)",
                        METHOD_MH);
}

Test(chains, auto_picks_by_the_model) {
    static const struct {
        const char *source, *reason;
        Method method;
    } CASES[] = {
        {"sample x ~ Normal(0, 1)\nobserve 1 ~ Cauchy(x, 1)", "continuous", METHOD_NUTS},
        {"sample x ~ Normal(0, 1)\nsample k ~ Poisson(x^2)\nobserve 1 ~ Cauchy(x, 1)", "continuous",
         METHOD_NUTS},
        {"sample x ~ Normal(0, 1)\nsample z ~ Bernoulli(0.5)\nobserve 1 ~ Normal(x + z, 1)", "summed out",
         METHOD_NUTS},
        {"sample x ~ Normal(0, 1)\nsample k ~ Poisson(1)\nobserve 1 ~ Normal(x + k, 1)",
         "to sum over (line 2)", METHOD_GIBBS},
        {"sample k ~ Poisson(1)\nsample x[0..k] ~ Normal(0, 1)", "(line 2)", METHOD_MH},
        {"sample x ~ Normal(0, 1)\nobserve 1 ~ Normal(x, 1)", "conjugate", METHOD_EXACT},
        {"sample z ~ Bernoulli(0.5)\nobserve 1 ~ Normal(z, 1)", "every run is listed", METHOD_EXACT},
        {"sample z[0..40] ~ Bernoulli(0.5)\nobserve ones(40) ~ Normal(z, 1)", "summed out", METHOD_EXACT},
        {"sample z[0..40] ~ Bernoulli(0.5)\nobserve 9 ~ Normal(z @ sqrt(1..41), 1)",
         "too many discrete outcomes", METHOD_GIBBS},
        {"sample x ~ Normal(0, 1)\ncondition x > 1", "wall", METHOD_MH},
        {"sample top ~ LogNormal(2, 1)\nobserve [3, 9] ~ Uniform(0, top)", "wall", METHOD_MH},
        {"pure 1", "every run is listed", METHOD_EXACT},
    };
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        Trial run = trial_open(CASES[index].source, METHOD_AUTO);
        cr_expect_eq(run.settings.method, CASES[index].method);
        cr_expect(strstr(sampler_reason(run.sampler), CASES[index].reason), "%s",
                  sampler_reason(run.sampler));
        trial_close(&run);
    }
}

Test(chains, an_error_in_a_branch_stops_nuts_once_the_branch_is_taken) {
    Trial run = trial_open("sample x ~ Normal(0, 3)\nif x > 4 { require false, \"too far\" }", METHOD_NUTS);
    Chain *chain = trial_start(&run, NULL, 0);
    Error error;
    size_t steps = 0;
    while (steps < 5000 && chain->step(chain, &error))
        steps++;
    cr_assert_lt(steps, 5000);
    cr_assert_str_eq(error.message, "too far");
    chain->free(chain);
    trial_close(&run);
}

/* P(n) is 6 / ((n + 6)(n + 7)) before, so a redraw often recurses very deep. Given n < 2, P(n = 0) is 4 / 7.
 */
Test(chains, a_heavy_tailed_recursion_is_cut_short_without_bias) {
    expect_mean("fn count(p) { sample stop ~ Bernoulli(p); pure if stop then 0 else 1 + count(p) }\n"
                "sample p ~ Beta(1, 6)\nlet n = count(p)\ncondition n < 2\npure n == 0",
                METHOD_MH, 20000, 4.0 / 7, 0.02);
}
