/* Binding data, and the commands that do not sample. */
#include "expect.h"

Test(model, eval_prints_values) {
    static const char *const CASES[][2] = {
        {"'[1, 2] / 4'", "[0.25, 0.5]\n"},
        {"'[Normal(0, 1)]'", "[Normal(0, 1)]\n"},
        {"'0.1 + 0.2' --json", "{\"value\": 0.30000000000000004}\n"},
        {"'[inf, -inf, missing, true]' --json", "{\"value\": [\"Inf\", \"-Inf\", null, true]}\n"},
        {"'{a: keyed([3, 5], [\"x\\\"\", \"\\n\"])}' --json",
         "{\"value\": {\"a\": {\"3\": \"x\\\"\", \"5\": \"\\u000a\"}}}\n"},
        {"'r.b + n' --set 'r={b: 2}' --set ' n = 3'", "5\n"},
        {"'data days; len(days)' --data examples/regression.csv", "30\n"},
        {"'sum(t.y)' --data t=a=b.csv", "3\n"},
        {"'data y; sum(y)' --data a=b.csv", "3\n"},
        {"'t.name[0]' --data t=latin.csv --encoding latin1", "\"é\"\n"},
    };
    Shell shell = shell_open();
    shell_write(&shell, "a=b.csv", "y\n1\n2\n");
    shell_write(&shell, "latin.csv", "name\n\xe9\n");
    for (size_t index = 0; index < COUNT_OF(CASES); index++)
        cr_expect_str_eq(shell_succeed(&shell, "prob eval %s", CASES[index][0]).out, CASES[index][1]);
    shell_close(&shell);
}

Test(model, check_says_how_far_it_looked) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "data y\nsample p ~ Beta(1, 1)\nobserve y ~ Bernoulli(p)\n");
    EXPECT_HAS(shell_succeed(&shell, "prob check m.prob").out, "syntax or names");
    cr_expect_str_eq(shell_succeed(&shell, "prob check m.prob --set y=[1]").out, "m.prob: no errors\n");
    cr_expect_eq(warning_count(prob_json(&shell, "check m.prob --set y=[1]")), 0);
    expect_refusals(&shell, 1, &(Refusal){"check m.prob --set y=[1,2]", "y[1]"}, 1);
    shell_close(&shell);
}

Test(model, score_adds_up_the_sites) {
    Shell shell = shell_open();
    json_t *score = prob_json(&shell, "score examples/coin.prob --at p=1/4 --gradient");
    cr_expect_float_eq(number_at(score, "log_prior"), log(6 * 0.25 * 0.75), 1e-12);
    cr_expect_float_eq(number_at(score, "log_likelihood"), 9 * log(0.25) + 3 * log(0.75), 1e-12);
    cr_expect_float_eq(number_at(json_object_get(score, "gradient"), "p"), 10 / 0.25 - 4 / 0.75, 1e-9);
    cr_expect_eq(json_object_size(json_object_get(score, "sites")), 13);
    shell_write(&shell, "at.json", "{\"p\": 0.25}");
    cr_expect(json_equal(prob_json(&shell, "score examples/coin.prob --at at.json --gradient"), score));
    const char *table = shell_succeed(&shell, "prob score examples/coin.prob --at at.json --gradient").out;
    EXPECT_HAS(table, "flips[11]");
    EXPECT_HAS(table, "-13.2219");
    EXPECT_HAS(table, "34.6667");
    shell_close(&shell);
}

Test(model, score_of_an_invalid_parameter_is_minus_infinity) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample s ~ Normal(0, 1)\nsample x ~ Normal(0, s)\n");
    json_t *score = prob_json(&shell, "score m.prob --at s=-1 --at x=0 --gradient");
    cr_expect_str_eq(json_string_value(json_object_get(score, "log_joint")), "-Inf");
    cr_expect(json_is_null(json_object_get(score, "log_prior")));
    cr_expect(json_is_null(json_object_get(score, "gradient")));
    cr_assert_eq(warning_count(score), 1);
    EXPECT_HAS(json_string_value(json_array_get(json_object_get(score, "warnings"), 0)), "m.prob:2:");
    shell_close(&shell);
}

Test(model, a_key_may_hold_an_equals_sign) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample a[levels([\"x=1\"])] ~ Exponential(1)\n");
    cr_expect_eq(
        number_at(prob_json(&shell, "score m.prob --at 'a[x=1]=if 1 == 1 then 3 else 0'"), "log_joint"), -3);
    shell_close(&shell);
}

Test(model, do_cuts_a_choice_from_its_causes_and_given_does_not) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample rain ~ Normal(0, 1)\nsample wet ~ Normal(rain, 1)\n");
    expect_mean(prob_json(&shell, "run m.prob --seed 1 --given wet=3"), "rain", 1.5);
    expect_mean(prob_json(&shell, "run m.prob --seed 1 --do wet=3"), "rain", 0);
    shell_close(&shell);
}
