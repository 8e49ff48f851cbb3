/* `map`, `laplace` and `vi` against answers that are known in closed form. */
#include "expect.h"

static json_t *fit(Shell *shell, const char *source, const char *method) {
    shell_write(shell, "m.prob", source);
    return shell_parse(
        shell, shell_succeed(shell, "prob run m.prob --no-store --seed 5 --json --method %s", method).out);
}

static const struct {
    const char *source;
    double mode;
} MODES[] = {
    {"sample x ~ Beta(2, 2)\nobserve 7 ~ Binomial(10, x)", 2.0 / 3},
    {"sample x ~ Gamma(3, 1e-6)", 2e6},
    {"sample x ~ LogNormal(0, 1)", 0.36787944117144233},
    {"sample w ~ Dirichlet([2, 3, 4])\npure {x: w[2]}", 0.5},
    {"sample t ~ Gamma(4, 1)\nsample u ~ Beta(2, 2)\nsample x ~ Normal(t * u, 1)", 1.5},
    /* Scales and a correlation that are far from 1. */
    {"sample a ~ Flat()\nsample x ~ Flat()\nlet year = [1e5, 1e5 + 1, 1e5 + 2]\n"
     "observe [3e-4, 5e-4, 7e-4] ~ Normal(a + x * year, 1e-5)",
     2e-4},
    /* The label is summed out, and its two outcomes pull equally. */
    {"sample x ~ Normal(1, 1)\nsample z ~ Bernoulli(0.5)\nobserve 1.5 ~ Normal(x + z, 1)", 1},
    /* Large enough to be staged straight into a graph. */
    {"sample x ~ Gamma(2, 1)\nplate i in 0..20000 { observe i % 3 ~ Poisson(x) as y }", 20000.0 / 20001},
};

Test(approximate, map_finds_the_mode_as_written) {
    Shell shell = shell_open();
    for (size_t index = 0; index < COUNT_OF(MODES); index++) {
        json_t *summary = fit(&shell, MODES[index].source, "map");
        double found = number_at(variable_of(summary, "x"), "mean");
        cr_expect_lt(fabs(found / MODES[index].mode - 1), 1e-6, "%.9g in\n%s", found, MODES[index].source);
        cr_expect_eq(warning_count(summary), 0, "%s", MODES[index].source);
    }
    shell_close(&shell);
}

/* The posterior has means 2/3, variances 2/3 and a covariance of -1/3. */
static const char NORMAL[] =
    "sample a ~ Normal(0, 1)\nsample b ~ Normal(0, 1)\nobserve 2 ~ Normal(a + b, 1)\npure a * b";

Test(approximate, a_normal_posterior_is_found_exactly) {
    Shell shell = shell_open();
    double evidence = -0.5 * log(2 * M_PI * 3) - 2.0 / 3;
    json_t *laplace = fit(&shell, NORMAL, "laplace");
    cr_expect_lt(fabs(number_at(laplace, "log_evidence") - evidence), 1e-7);
    expect_mean(laplace, "a", 2.0 / 3);
    expect_mean(laplace, "result", 1.0 / 9);
    json_t *full = fit(&shell, NORMAL, "vi");
    expect_mean(full, "result", 1.0 / 9);
    EXPECT_HAS(json_string_value(json_object_get(full, "note")), "is -2.135");
    json_t *independent = fit(&shell, NORMAL, "vi --family mean-field");
    expect_mean(independent, "result", 4.0 / 9);
    cr_expect_lt(fabs(number_at(variable_of(independent, "a"), "sd") - sqrt(0.5)), 4.5 * sqrt(0.5 / 8000));
    shell_close(&shell);
}

/* For the logarithm of Gamma(5, 1), the mode is log 5, and the best normal has the mean log 5 - 1/10. */
Test(approximate, normals_lie_in_unconstrained_coordinates) {
    Shell shell = shell_open();
    const char *source = "sample x ~ Gamma(5, 1)\nfactor 0 * x\npure log(x)";
    expect_mean(fit(&shell, source, "laplace"), "result", log(5));
    expect_mean(fit(&shell, source, "vi"), "result", log(5) - 0.1);
    shell_close(&shell);
}

static const char FUNNEL[] =
    "sample tau ~ HalfNormal(1)\nsample mu ~ Normal(0, 1)\nsample x[0..6] ~ Normal(mu, tau)\n"
    "observe [0.1, 0, -0.2, 0.3, 0, 0.1] ~ Normal(x, 1)";

static const struct {
    const char *source, *method, *mention;
    int status;
} TROUBLES[] = {
    {"sample p ~ Beta(1, 1)\nobserve 5 ~ Binomial(5, p)", "map", "`p` on the boundary", 0},
    {"sample w ~ Dirichlet([1, 2, 3])", "map", "`w` on the boundary", 0},
    {"sample s ~ Gamma(0.5, 1)", "map", "without limit as `s`", 1},
    {FUNNEL, "map", "without limit as `tau`", 1},
    {FUNNEL, "laplace", "rising as `tau`", 1},
    {"sample x ~ Mixture([0.5, 0.5], [Normal(-2, 0.5), Normal(2, 0.5)])", "map", "several modes", 0},
    {"sample a ~ Flat()\nsample b ~ Flat()\nobserve 1 ~ Normal(a + b, 1)", "laplace", "no single peak", 1},
    {"sample x ~ Laplace(0, 1)\nobserve 0.3 ~ Normal(x, 1)", "laplace", "kink", 1},
    {"sample x[0..2001] ~ Normal(0, 1)\nfactor sum(x)", "laplace", "up to 2000", 1},
    {"sample x ~ Normal(0, 1)\ncondition x > 0", "vi", "m.prob:2:1: error: `vi` fits a normal", 1},
    {"sample x ~ Flat()", "vi", "has not converged", 0},
    {"sample n ~ Poisson(3)\nobserve 2 ~ Normal(n, 1)", "vi", "m.prob:1:1: error: `vi` needs", 1},
    {NORMAL, "laplace --family full-rank", "only to --method vi", 2},
};

Test(approximate, troubles_are_named) {
    Shell shell = shell_open();
    for (size_t index = 0; index < COUNT_OF(TROUBLES); index++) {
        shell_write(&shell, "m.prob", TROUBLES[index].source);
        ShellResult result =
            shell_run(&shell, "prob run m.prob --no-store --seed 5 --method %s", TROUBLES[index].method);
        cr_expect_eq(result.status, TROUBLES[index].status, "%s", TROUBLES[index].source);
        EXPECT_HAS(result.err, TROUBLES[index].mention);
    }
    shell_close(&shell);
}

Test(approximate, no_start_takes_a_spike_for_a_peak) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", FUNNEL);
    for (int seed = 1; seed <= 20; seed++)
        cr_expect_eq(shell_run(&shell, "prob run m.prob --no-store --method map --seed %d", seed).status, 1,
                     "seed %d", seed);
    shell_close(&shell);
}

/* The posterior has s near 1. The joint mode has it at about 10, with every z shrunk to match. */
Test(approximate, map_warns_where_the_mass_is_far_from_the_mode) {
    Shell shell = shell_open();
    json_t *summary = fit(&shell,
                          "sample s ~ HalfNormal(5)\nplate i in 0..200 {\nsample z ~ Normal(0, 1)\n"
                          "observe 2 * sin(i) ~ Normal(s * z, 1) as y\n}",
                          "map");
    cr_expect_gt(number_at(variable_of(summary, "s"), "mean"), 5);
    cr_expect_eq(warning_count(summary), 1);
    shell_close(&shell);
}

Test(approximate, stored_runs_repeat_and_go_on) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob",
                "sample x ~ Gamma(3, 1)\nsample z ~ Bernoulli(0.5)\nobserve 2 ~ Normal(x + z, 1) as y");
    static const char *const METHODS[] = {"map", "laplace --draws 50", "vi --family mean-field --draws 50"};
    for (size_t index = 0; index < COUNT_OF(METHODS); index++) {
        shell_succeed(&shell, "prob run m.prob --threads 1 --method %s", METHODS[index]);
        if (index)
            shell_succeed(&shell, "prob resume m.trace --draws 80");
        shell_succeed(&shell, "prob verify m.trace --threads 3");
        shell_succeed(&shell, "prob predict m.trace");
    }
    shell_close(&shell);
}
