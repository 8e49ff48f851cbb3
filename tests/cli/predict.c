/* Predictions, against known answers. */
#include "expect.h"

static void fit(Shell *shell, const char *model) {
    shell_write(shell, "m.prob", model);
    shell_succeed(shell, "prob run m.prob --seed 1 && rm m.prob");
}

static json_t *predict(Shell *shell, const char *words, const char *account) {
    json_t *summary =
        shell_parse(shell, shell_succeed(shell, "prob predict m.trace --seed 2 --json %s", words).out);
    EXPECT_HAS(json_string_value(json_object_get(summary, "reason")), account);
    return summary;
}

static void expect_normal(const json_t *summary, const char *name, double mean, double variance) {
    expect_mean(summary, name, mean);
    const json_t *variable = variable_of(summary, name);
    double ratio = number_at(variable, "sd") / sqrt(variance);
    cr_expect_leq(fabs(ratio - 1), 4.5 / sqrt(2 * number_at(variable, "ess_tail")), "%s: sd is off by %g",
                  name, ratio);
}

Test(predict, groups_are_matched_by_label) {
    Shell shell = shell_open();
    fit(&shell,
        "data g = [0]\ndata y = [3.0]\nsample mu ~ Normal(0, 1)\nsample a[levels(g)] ~ Normal(mu, 1)\n"
        "plate i in 0..len(g) { observe y[i] ~ Normal(a[g[i]], 1) }\n");
    json_t *summary = predict(&shell, "--set 'g=[0, 1]'", "kept: mu, a; drawn where the fit has none: a");
    expect_normal(summary, "y[0]", 2, 5.0 / 3);
    expect_normal(summary, "y[1]", 1, 8.0 / 3);
    cr_expect_gt(warning_count(predict(&shell, "--do mu=5", "kept: a")), 0);
    expect_normal(predict(&shell, "--do mu=5 --fresh a", "afresh: a"), "y[0]", 5, 2);
    shell_close(&shell);
}

Test(predict, a_choice_a_row_belongs_to_the_old_rows) {
    Shell shell = shell_open();
    fit(&shell, "data x = [0, 0]\ndata y = [4.0, 2.0]\nsample mu ~ Flat()\n"
                "sample z[0..len(x)] ~ Normal(mu + x, 1)\nobserve y ~ Normal(z, 1)\npure y\n");
    expect_normal(predict(&shell, "", "kept: mu, z"), "y[0]", 3.5, 1.75);
    json_t *summary = predict(&shell, "--set 'x=[1, 2, 3]'", "afresh: z; absent from the new data: y");
    expect_normal(summary, "y[0]", 4, 3);
    expect_normal(summary, "y[2]", 6, 3);
    expect_mean(predict(&shell, "--set 'x=[1]' --keep z", "kept: mu, z"), "y[0]", 3.5);
    shell_succeed(&shell,
                  "prob verify m.trace --run 3 --threads 1 && prob verify m.trace --run 4 --threads 3");
    cr_expect_eq(number_at(prob_json(&shell, "summary m.trace"), "run"), 1);
    shell_close(&shell);
}

Test(predict, a_state_that_is_carried_on_is_kept) {
    Shell shell = shell_open();
    fit(&shell, "data y = [2.0]\nvar level = 0\nfor t in 0..len(y) {\n  sample step ~ Normal(0, 1)\n"
                "  level += step\n  observe y[t] ~ Normal(level, 1)\n}\n");
    expect_normal(predict(&shell, "--set 'y=[2, missing]'", "kept: step"), "y[1]", 1, 2.5);
    shell_close(&shell);
}

Test(predict, forecasts_start_from_the_real_history) {
    Shell shell = shell_open();
    fit(&shell, "data y = [0, 1.0, missing]\nsample d ~ Flat()\n"
                "for t in 1..len(y) { observe y[t] ~ Normal(y[t - 1] + d, 1) }\n");
    json_t *summary = predict(&shell, "--set 'y=[0, 10, missing, missing]'", "afresh: y");
    expect_normal(summary, "y[1]", 1, 2);
    expect_normal(summary, "y[2]", 11, 2);
    expect_normal(summary, "y[3]", 12, 6);
    shell_close(&shell);
}

Test(predict, absent_names_follow_the_new_sizes) {
    Shell shell = shell_open();
    fit(&shell,
        "data n = 1\ndata y = [[1.0, 1.0]]\ndata w = [1.0, 1.0]\nsample m ~ Flat()\n"
        "plate i in 0..n { observe y[i] ~ Normal(m, 1) }\nobserve log(w) ~ Normal(zeros(n + 1), 1) as v\n"
        "sample next ~ Normal(m + n, 1)\n");
    json_t *summary = predict(&shell, "--set n=3", "afresh: next");
    expect_normal(summary, "y[2,1]", 1, 1.5);
    expect_normal(summary, "v[3]", 0, 1);
    expect_normal(summary, "next", 4, 1.5);
    shell_close(&shell);
}

Test(predict, a_table_may_lack_its_observed_column) {
    Shell shell = shell_open();
    shell_write(&shell, "old.csv", "X,Y\n1,2\n");
    shell_write(&shell, "gap.csv", "X\n1\nNA\n");
    shell_write(&shell, "new.csv", "X\n1\n3\n");
    shell_write(&shell, "m.prob",
                "data t\nsample b ~ Flat()\nplate r in t { observe r.y ~ Normal(b * r.x, 1) }\n");
    shell_succeed(&shell, "prob m.prob --data t=old.csv --seed 1");
    expect_normal(predict(&shell, "--data t=new.csv", "kept: b"), "y[1]", 6, 10);
    expect_mean(prob_json(&shell, "query m.trace --run 2 'mean(t.y)'"), "result", 4);
    static const Refusal REFUSALS[] = {
        {"predict m.trace --keep c", "no such choice"},
        {"predict m.trace --do c=1", "no such choice"},
        {"predict m.trace --data t=gap.csv", "`is_missing`; also, the new data leave out `y`"},
        {"predict m.trace --run 2", "itself a prediction"}};
    expect_refusals(&shell, 1, REFUSALS, COUNT_OF(REFUSALS));
    shell_close(&shell);
}

/* With one row a group, no move tells a group's effect from a row's. */
Test(predict, what_is_looked_up_is_kept_though_each_row_has_its_own) {
    static const char *const LIKELIHOODS[] = {
        "plate i, k in g { observe y[i] ~ Normal(a[k], 1) }",
        "plate i in 0..len(g) {\n  let k = g[i]\n  observe y[i] ~ Normal(a[k], 1)\n}",
        "observe y ~ Normal(eye(len(g)) @ a, 1)"};
    for (size_t index = 0; index < COUNT_OF(LIKELIHOODS); index++) {
        Shell shell = shell_open();
        char model[256];
        snprintf(model, sizeof model,
                 "data g = [0, 1]\ndata y = [2.0, 4.0]\nsample a[0..2] ~ Normal(0, 1)\n%s",
                 LIKELIHOODS[index]);
        fit(&shell, model);
        expect_normal(predict(&shell, "--set 'g=[0, 1]'", "kept: a"), "y[1]", 2, 1.5);
        shell_close(&shell);
    }
}

Test(predict, a_rare_label_belongs_to_its_row) {
    Shell shell = shell_open();
    fit(&shell,
        "data y = [0, 50.0, 0, 0, 0, 0, 0, 0]\nplate i in 0..len(y) {\n  sample odd ~ Bernoulli(1e-6)\n"
        "  sample kind ~ Categorical([1 - 1e-6, 1e-6])\n"
        "  observe y[i] ~ Normal(25 * odd + 25 * kind, 1)\n}\n");
    expect_normal(predict(&shell, "--set 'y=[missing, missing]'", "afresh: odd, kind"), "y[1]", 0, 1);
    shell_close(&shell);
}

Test(predict, a_prior_run_may_be_asked_twice) {
    Shell shell = shell_open();
    shell_succeed(&shell, "prob prior examples/coin.prob --store m.trace && prob predict m.trace");
    predict(&shell, "", "predicted from run 1");
    shell_close(&shell);
}

Test(predict, a_row_index_is_judged_by_its_own_loop_and_not_by_the_result) {
    Shell shell = shell_open();
    fit(&shell, "data y = [4.0, 2.0]\nlet zero = sum([i for i in [-1, 1]])\nplate i in 0..len(y) {\n"
                "  sample z[i] ~ Normal(zero, 1)\n  observe y[i] ~ Normal(z[i], 1)\n}\npure z[0]\n");
    expect_normal(predict(&shell, "--set 'y=[missing]'", "afresh: z"), "y[0]", 0, 2);
    shell_close(&shell);
}

Test(predict, a_vector_a_row_belongs_to_the_old_rows) {
    static const char *const MEANS[] = {"z[0] + z[1]", "ones(2) @ z", "effect()"};
    for (size_t index = 0; index < COUNT_OF(MEANS); index++) {
        Shell shell = shell_open();
        char model[320];
        snprintf(
            model, sizeof model,
            "data y = [6.0, 3.0]\nfn effect() {\n  sample u[0..2] ~ Normal(0, 1)\n  pure u[0] + u[1]\n}\n"
            "plate i in 0..len(y) {\n  sample z ~ MvNormal(zeros(2), eye(2))\n  let m = %s\n"
            "  observe y[i] ~ Normal(m, 1)\n}\n",
            MEANS[index]);
        fit(&shell, model);
        expect_normal(predict(&shell, "--set 'y=[missing]'", "afresh"), "y[0]", 0, 3);
        shell_close(&shell);
    }
}
