/* Summaries, warnings and stored runs. */
#include "expect.h"

Test(summary, a_stored_run_prints_as_it_did) {
    Shell shell = shell_open();
    ShellResult first = shell_succeed(&shell, "prob examples/coin.prob --seed 18446744073709551615");
    EXPECT_HAS(first.out, "exact");
    EXPECT_HAS(first.out, "seed 18446744073709551615");
    EXPECT_HAS(first.out, "94% HDI");
    cr_expect_str_eq(first.err, "Stored as run 1 in coin.trace\n");
    const char *second = shell_succeed(&shell, "prob run examples/coin.prob --json").out;
    cr_expect_str_eq(shell_succeed(&shell, "prob summary coin.trace --json").out, second);
    cr_expect_str_eq(shell_succeed(&shell, "prob summary coin.trace --run 1").out, first.out);
    EXPECT_HAS(shell_succeed(&shell, "prob summary coin.trace --run 1 --json").out,
               "\"seed\": 18446744073709551615,");
    shell_close(&shell);
}

Test(summary, the_store_is_where_it_is_asked_for) {
    Shell shell = shell_open();
    shell_succeed(&shell,
                  "prob examples/coin.prob --no-store && prob prior examples/coin.prob --store x --draws 5");
    cr_expect_str_eq(shell_run(&shell, "ls").out, "examples\nx\n");
    cr_expect_str_eq(shell_succeed(&shell, "prob export x | wc -l").out, "21\n");
    shell_parse(&shell, shell_succeed(&shell, "prob export x --out x.json && cat x.json").out);
    cr_expect_eq(warning_count(prob_json(&shell, "export x --out x.csv")), 0);
    shell_close(&shell);
}

Test(summary, threads_change_no_bit) {
    static const char *const RUNS[] = {"run m.prob --method nuts", "run m.prob --method mh", "prior m.prob"};
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample a[0..40] ~ Normal(0, 1)\nobserve 1 ~ Normal(a[0], 1)\n");
    for (size_t index = 0; index < COUNT_OF(RUNS); index++) {
        json_t *variables[2];
        for (int side = 0; side < 2; side++) {
            ShellResult result = shell_succeed(&shell, "prob %s --seed 5 --draws 300 --threads %d --json",
                                               RUNS[index], 1 + 2 * side);
            variables[side] = json_object_get(shell_parse(&shell, result.out), "variables");
        }
        cr_expect(json_equal(variables[0], variables[1]), "%s", RUNS[index]);
    }
    shell_close(&shell);
}

Test(summary, long_families_fold_until_they_are_asked_for) {
    Shell shell = shell_open();
    shell_write(
        &shell, "m.prob",
        "sample a[0..30] ~ Normal(0, 1)\nsample ab ~ Normal(0, 1)\nsample w[0..2, 0..2] ~ Normal(0, 1)\n");
    const char *folded = shell_succeed(&shell, "prob prior m.prob").out;
    EXPECT_HAS(folded, "… 24 more");
    EXPECT_HAS(folded, "a[29]");
    EXPECT_HAS(folded, "--only a");
    EXPECT_LACKS(folded, "a[17]");
    const char *unfolded = shell_succeed(&shell, "prob summary m.trace --only a").out;
    EXPECT_HAS(unfolded, "a[17]");
    EXPECT_LACKS(unfolded, "\nab ");
    json_t *some = prob_json(&shell, "summary m.trace --only 'a[2], ab' --only 'w[1]'");
    cr_expect_eq(json_object_size(json_object_get(some, "variables")), 4);
    shell_close(&shell);
}

Test(summary, a_slip_in_only_does_not_cost_the_run) {
    Shell shell = shell_open();
    ShellResult result = shell_run(&shell, "prob examples/coin.prob --no-store --only favors_heads");
    cr_expect_eq(result.status, 1);
    EXPECT_HAS(result.err, "did you mean `favours_heads`?");
    EXPECT_HAS(result.out, "\nfavours_heads");
    shell_close(&shell);
}

Test(summary, each_kind_of_quantity) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob",
                "sample colour ~ Categorical([0.2, 0.8], labels: [\"red\", \"blue\"])\n"
                "if colour == \"red\" { sample u ~ Uniform(0, 1) }\n"
                "sample tiny ~ Normal(0, 1e-20)\nsample far ~ Normal(1e6, 0.1)\n"
                "pure {seven: 7, is_red: colour == \"red\"}\n");
    ShellResult result = shell_succeed(&shell, "prob prior m.prob --seed 1");
    EXPECT_HAS(result.out, "colour = blue");
    EXPECT_HAS(result.out, "constant");
    EXPECT_HAS(result.out, "probability");
    EXPECT_HAS(result.out, "present");
    EXPECT_HAS(result.out, "e-20");
    EXPECT_HAS(result.out, "[999999.8");
    EXPECT_LACKS(result.err, "warning");
    json_t *summary = prob_json(&shell, "summary m.trace --hdi 0.5");
    expect_mean(summary, "is_red", 0.2);
    double red = number_at(variable_of(summary, "is_red"), "mean");
    cr_expect_float_eq(number_at(json_object_get(variable_of(summary, "colour"), "shares"), "red"), red,
                       1e-12);
    cr_expect_float_eq(number_at(variable_of(summary, "u"), "present"), red, 1e-12);
    expect_mean(summary, "u", 0.5);
    json_t *hdi = json_object_get(variable_of(summary, "u"), "hdi");
    cr_expect_float_eq(json_number_value(json_array_get(hdi, 1)) - json_number_value(json_array_get(hdi, 0)),
                       0.48, 0.07);
    cr_expect(json_is_null(json_object_get(variable_of(summary, "seven"), "r_hat")));
    shell_close(&shell);
}

Test(summary, a_healthy_wide_run_has_no_warnings) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample a[0..1000] ~ Normal(0, 1)\nobserve 0 ~ Normal(a[0], 1)\n");
    cr_expect_eq(warning_count(prob_json(&shell, "run m.prob --seed 1 --draws 500 --no-store")), 0);
    cr_expect_eq(warning_count(prob_json(&shell, "prior m.prob --draws 10 --no-store")), 0);
    shell_close(&shell);
}

Test(summary, trouble_is_named_with_a_remedy) {
    static const char *const CASES[][4] = {
        {"sample x ~ Normal(0, 9)\nobserve 25 ~ Normal(x^2, 0.1)", "--chains 12", "disagree about `x`",
         "peaks"},
        {"sample a[0..50] ~ Normal(0, 1)", "--method nuts --draws 20", "and 49 more", "try --draws"},
        {"sample x ~ Normal(0, 1)", "--method nuts --draws 2", "too few draws", "try --draws"},
        {"sample x ~ Normal(0, 1)\nfactor -1e6 * max(x, 0)^2", "--method nuts", "diverged",
         "--target-accept"},
        {"sample a[0..50] ~ Normal(0, 1)", "--method nuts --max-depth 1", "tree depth", "--max-depth"},
        {"sample x ~ Normal(0, 1)\npure exp(1000 * x)", "", "infinite", "overflow"},
    };
    Shell shell = shell_open();
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        shell_write(&shell, "m.prob", CASES[index][0]);
        ShellResult result = shell_succeed(&shell, "prob m.prob --seed 1 --json %s", CASES[index][1]);
        size_t count = warning_count(shell_parse(&shell, result.out));
        cr_expect(count >= 1 && count <= 4, "%zu warnings", count);
        EXPECT_HAS(result.err, CASES[index][2]);
        EXPECT_HAS(result.err, CASES[index][3]);
        EXPECT_HAS(result.out, CASES[index][2]);
    }
    shell_close(&shell);
}

Test(summary, entries_that_a_support_fixes_are_not_called_stuck) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample L ~ LKJCholesky(3, 2)\n");
    cr_expect_eq(warning_count(prob_json(&shell, "run m.prob --method nuts --seed 1")), 0);
    shell_write(&shell, "m.prob", "sample x ~ Normal(0, 1)\nobserve 0.3 ~ Normal(x, 1e-30)\n");
    EXPECT_HAS(shell_succeed(&shell, "prob run m.prob --method nuts --chains 1 --draws 50 --seed 1").err,
               "never moved `x`");
    shell_close(&shell);
}
