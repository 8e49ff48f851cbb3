/* Replays, queries and pointwise exports. */
#include "expect.h"

static json_t *member(const json_t *document, const char *outer, const char *inner) {
    json_t *value = json_object_get(json_object_get(document, outer), inner);
    cr_assert(value, "no %s in %s", inner, outer);
    return value;
}

static double first_draw(const json_t *export, const char *name) {
    return json_number_value(json_array_get(json_array_get(variable_of(export, name), 0), 0));
}

static void expect_status(const json_t *replay, const char *site, const char *status) {
    cr_expect_str_eq(json_string_value(json_object_get(member(replay, "changes", site), "status")), status);
}

Test(replay, a_draw_is_scored_as_stored_and_as_edited) {
    Shell shell = shell_open();
    shell_write(
        &shell, "m.prob",
        "data y = [1.0]\nsample a ~ Normal(0, 1)\nsample b ~ Normal(0, 1)\nobserve y ~ Normal(a, 1)\n");
    shell_write(
        &shell, "e.prob",
        "data y = [1.0]\nsample a ~ Normal(0, 1)\nsample c ~ Normal(0, 1)\nobserve y ~ Normal(a, 2)\n");
    shell_succeed(&shell, "prob m.prob --seed 1 && prob prior m.prob --seed 1 && rm m.prob");
    json_t *export = prob_json(&shell, "export m.trace --log-lik --predictive");
    double gap = 1 - first_draw(export, "a");
    double log_lik = -0.5 * gap * gap - 0.5 * log(2 * M_PI);
    cr_expect_float_eq(first_draw(export, "log_lik[0]"), log_lik, 1e-12);
    cr_expect_neq(first_draw(export, "predicted.y[0]"), 1);
    cr_expect_float_eq(number_at(prob_json(&shell, "replay m.trace"), "log_likelihood"), log_lik, 1e-12);
    json_t *edited = prob_json(&shell, "replay m.trace --model e.prob");
    expect_status(edited, "a", "reused");
    expect_status(edited, "b", "dropped");
    expect_status(edited, "c", "new");
    expect_status(edited, "y[0]", "rescored");
    expect_status(prob_json(&shell, "replay m.trace --do a=1"), "a", "forced");
    cr_expect_eq(number_at(member(prob_json(&shell, "replay m.trace --run 2"), "sites", "y[0]"), "value"),
                 first_draw(prob_json(&shell, "export m.trace --run 2"), "y[0]"));
    static const Refusal REFUSALS[] = {{"replay m.trace --chain 4", "from 0 to 3"},
                                       {"replay m.trace --draw 1000", "from 0 to 999"},
                                       {"replay m.trace --divergence 0", "no divergence 0"}};
    expect_refusals(&shell, 1, REFUSALS, COUNT_OF(REFUSALS));
    shell_close(&shell);
}

Test(replay, divergences_are_listed_and_replayed) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample x ~ Normal(0, 1)\nfactor -1e6 * max(x, 0)^2\n");
    double count = number_at(prob_json(&shell, "m.prob --method nuts --seed 1 --draws 200"), "divergences");
    json_t *list = json_object_get(prob_json(&shell, "replay m.trace --divergences"), "divergences");
    cr_assert_gt(count, 1);
    cr_expect_eq((double)json_array_size(list), count);
    cr_expect_eq(number_at(prob_json(&shell, "replay m.trace --divergence 1"), "draw"),
                 number_at(json_array_get(list, 1), "draw"));
    shell_close(&shell);
}

Test(query, every_kind_of_name_is_read) {
    Shell shell = shell_open();
    shell_write(
        &shell, "m.prob",
        "data k = 3\nfn arm(m) {\n  sample rate ~ Normal(m, 1)\n  pure 2 * rate\n}\nfn times(x) { pure k * x "
        "}\n"
        "plate j in 0..2 { let a[j] = arm(j) }\nsample g[levels([\"A\", \"B, C\"])] ~ Normal(5, 1)\n"
        "sample on ~ Bernoulli(0.25)\nif on { sample extra ~ Normal(7, 1) }\nlet d = g[\"A\"] - a[1]\n"
        "pure {r: {s: d + 1}, d2: 2 * d}\n");
    shell_succeed(&shell, "prob prior m.prob --seed 1 && rm m.prob");
    json_t *summary =
        prob_json(&shell, "query m.trace '{p: a[1].rate, q: a[1] - 2 * a[1].rate == 0, "
                          "t: times(g[\"B, C\"]), d, u: r.s, v: d2, w: if on then extra else 0}'");
    expect_mean(summary, "p", 1);
    cr_expect_eq(number_at(variable_of(summary, "q"), "mean"), 1);
    expect_mean(summary, "t", 15);
    expect_mean(summary, "d", 3);
    expect_mean(summary, "u", 4);
    expect_mean(summary, "v", 6);
    expect_mean(summary, "w", 1.75);
    expect_mean(prob_json(&shell, "query m.trace '-g'"), "result[A]", -5);
    cr_expect_float_eq(number_at(variable_of(prob_json(&shell, "query m.trace extra"), "result"), "present"),
                       0.25, 0.03);
    static const Refusal REFUSALS[] = {{"query m.trace 'a[0].rate + nope'", "query:1:13: error"},
                                       {"query m.trace 'g[\"Z\"]'", "query:1:"},
                                       {"query m.trace 'arm(1)'", "makes no new choice"},
                                       {"query m.trace 'd) + (d'", "query:1:2"}};
    expect_refusals(&shell, 1, REFUSALS, COUNT_OF(REFUSALS));
    shell_close(&shell);
}
