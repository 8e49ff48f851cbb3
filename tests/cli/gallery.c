/* The larger examples: against a worked answer where there is one, and otherwise against the values that
   their data was simulated from. */
#include "expect.h"

typedef struct Known {
    const char *name;
    double value;
} Known;

typedef void Expectation(const json_t *summary, const char *name, double wanted);

static void expect_recovered(const json_t *summary, const char *name, double truth) {
    const json_t *variable = variable_of(summary, name);
    double sd = number_at(variable, "sd");
    cr_expect_leq(fabs(number_at(variable, "mean") - truth), 3 * sd, "%s misses %g", name, truth);
    cr_expect_lt(sd, fabs(truth) / 2, "%s is hardly learned", name);
}

static void check_example(const char *words, Expectation *expect, Known first, Known second) {
    Shell shell = shell_open();
    ShellResult result = shell_succeed(&shell, "prob examples/%s --seed 3 --no-store --json", words);
    cr_expect_str_empty(result.err, "%s: %s", words, result.err);
    json_t *summary = shell_parse(&shell, result.out);
    expect(summary, first.name, first.value);
    expect(summary, second.name, second.value);
    shell_close(&shell);
}

/* By summing over the week, with the rates in closed form. */
Test(gallery, change_point) {
    check_example("change_point.prob", expect_mean, (Known){"change", 18.81682}, (Known){"before", 5.94955});
}

/* By the forward algorithm on a grid. */
Test(gallery, hidden_markov) {
    check_example("hidden_markov.prob", expect_mean, (Known){"stay", 0.88593}, (Known){"rate[1]", 9.18153});
}

/* Trees of 1 to 4 numbers have the weights 0.6 / 4, 0.144 * 3 / 16, 0.192 * 3 / 64 and 0.064 / 256. */
Test(gallery, grammar) {
    check_example("grammar.prob", expect_mean, (Known){"numbers", 0.232 / 0.18625},
                  (Known){"whole.splits", 0.03625 / 0.18625});
}

Test(gallery, intervention) {
    check_example("intervention.prob --given treated=true", expect_mean, (Known){"severe", 0.9 / 1.1},
                  (Known){"recovers", (0.9 * 0.4 + 0.2 * 0.9) / 1.1});
    check_example("intervention.prob --do treated=true", expect_mean, (Known){"severe", 0.5},
                  (Known){"recovers", 0.65});
}

Test(gallery, survival) {
    check_example("survival.prob", expect_recovered, (Known){"shape", 1.5}, (Known){"hazard_ratio", 0.5});
}

Test(gallery, ordinal) {
    check_example("ordinal.prob", expect_recovered, (Known){"per_minute", -0.25}, (Known){"cuts[2]", 1.5});
}

Test(gallery, volatility) {
    check_example("volatility.prob", expect_recovered, (Known){"persistence", 0.9}, (Known){"step", 0.4});
}

Test(gallery, gaussian_process) {
    check_example("gaussian_process.prob", expect_recovered, (Known){"noise", 0.2},
                  (Known){"height[0]", sin(5)});
}

Test(gallery, epidemic) {
    check_example("epidemic.prob", expect_recovered, (Known){"contact", 1.2}, (Known){"recovery", 0.4});
}

Test(gallery, missing_data) {
    check_example("missing_data.prob", expect_recovered, (Known){"per_hour", 5}, (Known){"noise", 3});
}
