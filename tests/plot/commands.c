/* `prob plot` and `prob report`, as a user runs them. */
#include "../cli/expect.h"
#include "plot/study.h"

static const char AWKWARD[] = "# </pre><script>alert(1)</script>\n"
                              "data g = [\"<b>\", \"a&b \\\"q\\\"\", \"</svg><script>\", \"]]><!--\", "
                              "\"\033[31m\", \"<b>\", \"<b>\", \"<b>\", \"<b>\"]\n"
                              "data n = [0, 2, 1, 3, 5, 4, 6, 12, 8]\n"
                              "data x = [1, 2, 3, 4, 5, 6, 7, 8, 9]\n"
                              "data said = [\"<img>\", \"no\"]\n"
                              "sample rate[levels(g)] ~ Gamma(2, 0.5)\n"
                              "observe n ~ Poisson(rate[g] + x / 9)\n"
                              "sample kind ~ Categorical([0.5, 0.5], labels: [\"<img>\", \"`<b>`\"])\n"
                              "observe said ~ Categorical([0.5, 0.5], labels: [\"<img>\", \"no\"])\n"
                              "sample on ~ Bernoulli(0.4)\n"
                              "if on { sample extra ~ Normal(0, 1) }\n"
                              "pure {seven: 7, far: 1 / 0}\n";

static Shell fitted(const char *model, const char *options) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", model);
    shell_succeed(&shell, "prob run m.prob --seed 1 %s", options);
    return shell;
}

static const char *report_of(Shell *shell) {
    return shell_succeed(shell, "prob report m.trace --out m.html && cat m.html").out;
}

static void expect_only_text(const char *markup) {
    static const char *const RAW[] = {"<script", "<img", "<b><", "<b>]", "]]>",
                                      "<!--",    "a&b",  "\033", "nan",  "inf "};
    for (size_t index = 0; index < COUNT_OF(RAW); index++)
        cr_expect(!strstr(markup, RAW[index]), "`%s` is in the markup", RAW[index]);
}

Test(commands, every_kind_keeps_labels_as_text) {
    Shell shell = fitted(AWKWARD, "--draws 200");
    for (size_t kind = 0; plot_kind(kind); kind++) {
        const char *name = plot_kind(kind)->name;
        EXPECT_LACKS(shell_succeed(&shell, "prob plot m.trace --kind %s", name).out, "\033");
        const char *svg =
            shell_succeed(&shell, "prob plot m.trace --kind %s --out m.svg && cat m.svg", name).out;
        cr_expect(strstr(svg, "<path"), "%s", name);
        expect_only_text(svg);
    }
    const char *page = report_of(&shell);
    expect_only_text(page);
    EXPECT_HAS(page, "rate[&lt;/svg&gt;&lt;script&gt;]");
    EXPECT_HAS(page, "# &lt;/pre&gt;&lt;script&gt;");
    EXPECT_HAS(page, "It is 7 in every draw.");
    EXPECT_HAS(page, "It is absent from ");
    shell_close(&shell);
}

Test(commands, a_report_gives_its_verdict_first_and_is_the_same_each_time) {
    Shell shell = fitted("data y = [1, 2, 3]\nsample m ~ Normal(0, 5)\nobserve y ~ Normal(m, 1)\n", "");
    const char *page = report_of(&shell);
    const char *rest = page;
    const char *parts[] = {"The computation is sound", "<h2>Model", "<h2>Summary", "<svg",
                           "<h2>Cross-validation"};
    for (size_t index = 0; index < COUNT_OF(parts); index++) {
        rest = strstr(rest, parts[index]);
        cr_assert(rest, "%s", parts[index]);
    }
    EXPECT_LACKS(page, "src=");
    shell_succeed(&shell, "prob report m.trace --threads 1 --out again.html && cmp m.html again.html");
    shell_succeed(&shell, "prob run m.prob --method mh --draws 10");
    EXPECT_HAS(report_of(&shell), "Do not rely on these results yet");
    shell_close(&shell);
}

Test(commands, every_method_has_a_report) {
    Shell shell = fitted(
        "data y = [1, 2, 3]\nsample m ~ Normal(0, 5)\nsample s ~ HalfNormal(1)\nobserve y ~ Normal(m, s)\n",
        "--method map");
    EXPECT_HAS(report_of(&shell), "These results are approximate");
    const char *runs[] = {"run m.prob --method laplace", "run m.prob --method smc",
                          "run m.prob --chains 1 --draws 1", "prior m.prob"};
    for (size_t index = 0; index < COUNT_OF(runs); index++) {
        shell_succeed(&shell, "rm m.trace && prob %s --seed 1", runs[index]);
        expect_only_text(report_of(&shell));
    }
    EXPECT_HAS(report_of(&shell), "This is the prior");
    shell_close(&shell);
}

Test(commands, a_fan_is_never_drawn_over_the_outcome_itself) {
    Shell shell = fitted("data y = [1, 2, 3, 4, 5, 6]\ndata x = [1, 3, 2, 4, 5, 6]\nsample b ~ Normal(0, 1)\n"
                         "observe log(y) ~ Normal(b * x, 1) as log_y\n",
                         "");
    EXPECT_HAS(shell_succeed(&shell, "prob plot m.trace --kind fan").out, "log_y over x");
    shell_succeed(&shell, "prob run examples/ab_test.prob");
    EXPECT_HAS(shell_succeed(&shell, "prob plot ab_test.trace --kind predictive").out, "new.signups, from");
    shell_close(&shell);
}

Test(commands, an_improper_prior_is_named) {
    Shell shell = fitted("data y = [1, 2]\nsample m ~ Flat()\nobserve y ~ Normal(m, 1)\n", "");
    EXPECT_HAS(shell_succeed(&shell, "prob plot m.trace").out, "prior (improper)");
    ShellResult result = shell_run(&shell, "prob plot m.trace --kind prior-predictive");
    cr_expect_eq(result.status, 1);
    EXPECT_HAS(result.err, "the prior is improper");
    EXPECT_HAS(report_of(&shell), "The prior is improper");
    shell_close(&shell);
}

Test(commands, a_large_family_gives_a_small_page) {
    Shell shell = fitted("sample a[0..10000] ~ Normal(0, 1)\n", "--draws 20");
    const char *page = report_of(&shell);
    cr_expect_lt(strlen(page), 500000);
    EXPECT_HAS(page, "of 10000 quantities");
    shell_close(&shell);
}

Test(commands, slips_are_refused_and_lose_nothing) {
    Shell shell = fitted(AWKWARD, "--draws 50");
    const char *slips[][2] = {
        {"plot m.trace --only rat", "did you mean `rate`"},
        {"plot m.trace --kind predictive --only rate", "observes nothing of that name"},
        {"plot m.trace --over z", "no such column"},
        {"plot m.trace --kind trace --over x", "only with --kind fan"},
        {"plot m.trace --kind pairs --only seven", "needs two"},
        {"plot m.trace --out m.prob", "try --out m.svg"},
        {"report m.trace --out m.trace", "try --out m.html"},
        {"report m.trace", "--out report.html"},
    };
    for (size_t index = 0; index < COUNT_OF(slips); index++) {
        ShellResult result = shell_run(&shell, "prob %s", slips[index][0]);
        cr_expect_neq(result.status, 0);
        EXPECT_HAS(result.err, slips[index][1]);
    }
    shell_succeed(&shell, "prob check m.prob && prob summary m.trace");
    shell_close(&shell);
}
