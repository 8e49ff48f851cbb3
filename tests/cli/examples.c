/* Each example against an answer worked out in another way. */
#include "expect.h"

#include <gsl/gsl_cdf.h>

static json_t *fit_example(Shell *shell, const char *words) {
    ShellResult result = shell_succeed(shell, "prob examples/%s --seed 3 --json", words);
    cr_expect_str_empty(result.err);
    return shell_parse(shell, result.out);
}

Test(examples, coin) {
    Shell shell = shell_open();
    json_t *summary = fit_example(&shell, "coin.prob");
    expect_mean(summary, "p", 11.0 / 16);
    expect_mean(summary, "favours_heads", gsl_cdf_beta_Q(0.5, 11, 5));
    shell_close(&shell);
}

Test(examples, screening) {
    Shell shell = shell_open();
    expect_mean(fit_example(&shell, "screening.prob"), "ill", 0.018 / (0.018 + 0.98 * 0.06));
    shell_close(&shell);
}

Test(examples, two_humps) {
    double mass = 0;
    double moment = 0;
    for (int step = 0; step < 5000; step++) {
        double x = (step + 0.5) / 1000;
        double density = exp(-x * x / 8 - pow(2 - x * x, 2) / 2);
        mass += density;
        moment += x * density;
    }
    Shell shell = shell_open();
    json_t *summary = fit_example(&shell, "two_humps.prob --draws 4000");
    expect_mean(summary, "right", 0.5);
    expect_mean(summary, "distance", moment / mass);
    shell_close(&shell);
}

Test(examples, ab_test) {
    Shell shell = shell_open();
    json_t *summary = fit_example(&shell, "ab_test.prob");
    expect_mean(summary, "old.rate", 85.0 / 1202);
    expect_mean(summary, "lift", 105.0 / 1152 - 85.0 / 1202);
    shell_close(&shell);
}

/* The figures below come from quadrature over the scales, with the Gaussian rest in closed form. */

Test(examples, regression) {
    Shell shell = shell_open();
    json_t *summary = fit_example(&shell, "regression.prob --data examples/regression.csv");
    expect_mean(summary, "at_day_20", 11.96628);
    expect_mean(summary, "per_day", 0.51248);
    expect_mean(summary, "noise", 1.10153);
    shell_close(&shell);
}

Test(examples, pooling) {
    Shell shell = shell_open();
    json_t *summary = fit_example(&shell, "pooling.prob --data fields=examples/pooling.csv");
    expect_mean(summary, "typical", 7.30752);
    expect_mean(summary, "spread", 1.81956);
    expect_mean(summary, "farm[Cedar]", 9.65450);
    shell_close(&shell);
}
