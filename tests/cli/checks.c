/* `prob loo`, `compare`, `sensitivity` and `sbc`, and the further figures of a summary. */
#include "stored.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_randist.h>

#define MEAN_MODEL                                                                                           \
    "data y = [1.3, 0.7, 2.1, 0.4, 1.5]\ndata at = 0\ndata sd = 2\nsample mu ~ Normal(at, sd)\nobserve y ~ " \
    "Normal(mu, 1)\n"

static Shell open_with_fit(const char *source, const char *options) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", source);
    shell_succeed(&shell, "prob run m.prob --seed 1 %s", options);
    return shell;
}

static void expect_same_at_any_thread_count(Shell *shell, const char *words) {
    shell_succeed(shell, "prob %s --json --threads 1 >1 && prob %s --json --threads 3 >3 && cmp 1 3", words,
                  words);
}

Test(loo, matches_the_closed_form_by_any_method) {
    static const double DATA[] = {1.3, 0.7, 2.1, 0.4, 1.5};
    double wanted = 0;
    for (size_t row = 0; row < COUNT_OF(DATA); row++)
        wanted += log(gsl_ran_gaussian_pdf(DATA[row] - (6 - DATA[row]) / 4.25, sqrt(1 + 1 / 4.25)));
    static const char *const METHODS[] = {"--method exact", "--method nuts", "--method smc"};
    for (size_t index = 0; index < COUNT_OF(METHODS); index++) {
        Shell shell = open_with_fit(MEAN_MODEL, METHODS[index]);
        cr_expect_float_eq(number_at(prob_json(&shell, "loo m.trace"), "elpd"), wanted, 0.1);
        shell_close(&shell);
    }
}

Test(loo, names_an_outlier) {
    Shell shell = open_with_fit(
        "data y = [0, 0.2, -0.1, 0.1, 0.3, -0.2, 25]\nsample s ~ HalfCauchy(1)\nobserve y ~ Normal(0, s)\n",
        "");
    ShellResult result = shell_succeed(&shell, "prob loo m.trace");
    EXPECT_HAS(result.out, "y[6]");
    EXPECT_HAS(result.err, "1 of 7 observations: `y[6]`");
    shell_close(&shell);
}

Test(loo, only_chooses_among_observed_variables) {
    Shell shell = open_with_fit(MEAN_MODEL "data z = [0, 1]\nobserve z ~ Normal(mu, 3)\n", "");
    json_t *of_z = prob_json(&shell, "loo m.trace --only z");
    cr_expect_eq(number_at(of_z, "observations"), 2);
    cr_expect_float_eq(number_at(of_z, "elpd") + number_at(prob_json(&shell, "loo m.trace --only y"), "elpd"),
                       number_at(prob_json(&shell, "loo m.trace"), "elpd"), 1e-9);
    shell_write(&shell, "none.prob", "sample x ~ Normal(0, 1)\nfactor -x^2\n");
    shell_succeed(&shell, "prob prior m.prob && prob run none.prob");
    static const Refusal REFUSALS[] = {
        {"loo m.trace --only w", "`z`"},         {"loo m.trace --only z,w", "`z`"},
        {"loo m.trace --run 2", "is not a fit"}, {"loo none.trace", "observes nothing"},
        {"sbc none.prob", "`factor`"},           {"sensitivity m.trace --prior nu", "no such choice"}};
    expect_refusals(&shell, 1, REFUSALS, COUNT_OF(REFUSALS));
    shell_close(&shell);
}

Test(sbc, censoring_is_simulated_from_bounds_and_not_from_flags) {
    Shell shell = shell_open();
    shell_write(&shell, "flags.prob",
                "data t = [1, 2]\nsample rate ~ Gamma(2, 2)\n"
                "observe t ~ Censored(Exponential(rate), right: [false, true])\n");
    shell_write(&shell, "bound.prob",
                "data t = [1, 2]\nsample rate ~ Gamma(2, 2)\n"
                "observe t ~ Censored(Exponential(rate), upper: 2)\n");
    shell_succeed(&shell, "prob sbc bound.prob --simulations 50 --seed 1 | grep 'No fault'");
    static const Refusal REFUSALS[] = {{"sbc flags.prob", "censored"}};
    expect_refusals(&shell, 1, REFUSALS, COUNT_OF(REFUSALS));
    shell_close(&shell);
}

Test(compare, ranks_fits_of_the_same_values_only) {
    Shell shell = open_with_fit(MEAN_MODEL, "--set at=9 --set sd=0.1");
    shell_succeed(&shell, "prob run m.prob --seed 1 && prob run m.prob --set 'y=[1.3, 0.7, 2.1, 0.5, 1.5]' "
                          "&& prob run m.prob --set 'y=[1.3]'");
    json_t *ranking = prob_json(&shell, "compare m.trace:1 m.trace:2");
    cr_expect_str_eq(json_string_value(json_object_get(ranking, "best")), "m.trace:2");
    json_t *worse = json_object_get(json_object_get(ranking, "models"), "m.trace:1");
    cr_expect_float_eq(number_at(worse, "elpd_diff"),
                       number_at(worse, "elpd") - number_at(prob_json(&shell, "loo m.trace --run 2"), "elpd"),
                       1e-9);
    cr_expect_lt(number_at(worse, "weight"), 1e-6);
    static const Refusal DIFFERENT[] = {{"compare m.trace:2 m.trace:3", "values differ: `y[3]`"},
                                        {"compare m.trace:2 m.trace:4", "observations but"}};
    expect_refusals(&shell, 1, DIFFERENT, COUNT_OF(DIFFERENT));
    static const Refusal MISUSED[] = {{"compare m.trace", "at least two"},
                                      {"compare m.trace m.trace", "twice"}};
    expect_refusals(&shell, 2, MISUSED, COUNT_OF(MISUSED));
    shell_close(&shell);
}

Test(sensitivity, tells_conflict_from_a_weak_likelihood_and_from_neither) {
    static const Refusal CASES[] = {
        {"--set sd=10", "No quantity is sensitive"},
        {"--set at=-3 --set sd=0.5", "fights the data over `mu`: the data pull `mu` up"},
        {"--set at=1.2 --set sd=0.05", "say little about `mu`"}};
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        Shell shell = open_with_fit(MEAN_MODEL, CASES[index].words);
        const char *out = shell_succeed(&shell, "prob sensitivity m.trace").out;
        EXPECT_HAS(out, CASES[index].mention);
        shell_close(&shell);
    }
}

Test(checks, give_the_same_bits_at_any_thread_count) {
    Shell shell = shell_open();
    shell_succeed(&shell, "prob run " REGRESSION " --seed 1");
    expect_same_at_any_thread_count(&shell, "loo regression.trace");
    expect_same_at_any_thread_count(&shell, "sensitivity regression.trace");
    expect_same_at_any_thread_count(&shell, "sbc " REGRESSION " --simulations 20 --seed 2");
    shell_close(&shell);
}

Test(sbc, fits_the_simulated_history_and_keeps_to_conditions) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob",
                "data y = [0, 9, 9, 9]\nsample a ~ Normal(0, 0.7)\ncondition a > -0.3\n"
                "for t in 1..4 { observe y[t] ~ Normal(a * y[t - 1], 1) }\n");
    cr_expect(json_is_true(
        json_object_get(prob_json(&shell, "sbc m.prob --simulations 100 --seed 1"), "calibrated")));
    shell_close(&shell);
}

Test(summary, has_the_mode_and_quantiles) {
    static const char *const METHODS[] = {"--method exact", "--method nuts", "--method smc"};
    for (size_t index = 0; index < COUNT_OF(METHODS); index++) {
        Shell shell = open_with_fit("sample p ~ Beta(1, 2)\nobserve 2 ~ Binomial(10, p)\n", METHODS[index]);
        json_t *p = variable_of(prob_json(&shell, "summary m.trace --quantiles 0.1,0.9"), "p");
        cr_expect_float_eq(number_at(p, "mode"), 2.0 / 11, index ? 0.04 : 1e-12);
        cr_expect_float_eq(number_at(json_object_get(p, "quantiles"), "0.9"), gsl_cdf_beta_Pinv(0.9, 3, 10),
                           index ? 0.02 : 1e-9);
        cr_expect_eq(json_array_size(json_object_get(p, "hdi_intervals")), 1);
        const char *out = shell_succeed(&shell, "prob summary m.trace --mode --quantiles 0.025").out;
        EXPECT_HAS(out, "2.5%");
        EXPECT_HAS(out, "mode");
        expect_refusals(&shell, 2, &(Refusal){"summary m.trace --quantiles 5,95", "between 0 and 1"}, 1);
        shell_close(&shell);
    }
}

Test(summary, splits_the_hdi_of_two_peaks) {
    Shell shell =
        open_with_fit("sample side ~ Bernoulli(0.5)\nsample x ~ Normal(if side then 5 else -5, 1)\n", "");
    json_t *x = variable_of(prob_json(&shell, "summary m.trace"), "x");
    cr_expect_eq(json_array_size(json_object_get(x, "hdi_intervals")), 2);
    cr_expect_lt(json_number_value(json_array_get(json_object_get(x, "hdi"), 0)), -5);
    const char *out = shell_succeed(&shell, "prob summary m.trace").out;
    EXPECT_HAS(out, "] [");
    shell_close(&shell);
}

Test(sensitivity, a_likely_truth_raises_no_alarm_beside_its_parameter) {
    Shell shell = shell_open();
    shell_succeed(&shell, "prob examples/coin.prob --seed 1");
    cr_expect_null(strstr(shell_succeed(&shell, "prob sensitivity coin.trace").out, "fights"));
    EXPECT_HAS(shell_succeed(&shell, "prob sensitivity coin.trace --only favours_heads").out,
               "favours_heads");
    shell_close(&shell);
}
