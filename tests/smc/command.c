/* `--method smc` as a user meets it. */
#include "../support/shell.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#define WALK                                                                                                 \
    "for t in 0..400 {\n  sample x[t] ~ Normal(if t == 0 then 0 else x[t - 1], 1)\n  observe 0 ~ "           \
    "Normal(x[t], 1)\n}\n"
#define RAGGED "sample k ~ Poisson(3)\nsample u[0..k] ~ Uniform(0, 1)\n"

typedef struct Case {
    const char *source;
    int status;
    const char *words;
} Case;

static const Case CASES[] = {
    {WALK, 0, "a particle filter, since"},
    {WALK, 0, "from `x[0]` to `x["},
    {RAGGED WALK, 0, "one run at a time"},
    {RAGGED WALK, 0, "from `k` to `x["},
    {"sample m ~ Normal(0, 1)\nobserve [1, 2] ~ Normal(m, 1)", 0, "tempering"},
    {"sample s ~ Normal(0, 1)\nobserve 1 ~ Normal(0, s)", 0, "model.prob:2"},
    {"sample m ~ Flat()\nobserve 1 ~ Normal(m, 1)", 1, "cannot be drawn from"},
    {"sample m ~ Normal(0, 1)\nrequire m < 2, \"too large\"\nobserve 1 ~ Normal(m, 1)", 1, "too large"},
    {"sample m ~ Normal(0, 1)\ncondition m > 7", 1, "none of the 200 particles"},
};

Test(command, says_what_it_did_and_what_went_wrong) {
    Shell shell = shell_open();
    for (const Case *at = CASES; at < CASES + COUNT_OF(CASES); at++) {
        shell_write(&shell, "model.prob", at->source);
        ShellResult result =
            shell_run(&shell, "prob run model.prob --method smc --particles 200 --seed 1 --no-store 2>&1");
        cr_expect(result.status == at->status && strstr(result.out, at->words), "no `%s` in\n%s", at->words,
                  result.out);
    }
    shell_close(&shell);
}

/* Sufficient statistics stand in for the rows. The posterior of m is Normal(1000 / 1001, 1 / sqrt(1001)). */
Test(command, tempering_on_many_rows_has_the_known_evidence) {
    Shell shell = shell_open();
    shell_write(
        &shell, "model.prob",
        "sample m ~ Normal(0, 1)\nobserve [1 + (-1)^i * (i - i % 2) / 1000 for i in 0..1000] ~ Normal(m, 1)");
    json_t *summary = shell_parse(
        &shell, shell_succeed(&shell, "prob run model.prob --method smc --seed 1 --no-store --json").out);
    double truth = -500 * log(2 * M_PI) - 0.5 * log(1001) - 500.0 / 1001;
    for (int pair = 0; pair < 500; pair++)
        truth -= pow(pair / 500.0, 2);
    cr_expect_float_eq(json_number_value(json_object_get(summary, "log_evidence")), truth, 0.15);
    json_t *level = json_object_get(json_object_get(summary, "variables"), "m");
    cr_expect_float_eq(json_number_value(json_object_get(level, "mean")), 1000.0 / 1001, 0.003);
    shell_close(&shell);
}

/* Steps shaped by the very particles that take them would overstate this evidence by 0.7. One population's
   estimate has an error of 0.2, so the mean of four has 0.1. */
Test(command, tempering_in_many_coordinates_has_the_known_evidence) {
    Shell shell = shell_open();
    shell_write(&shell, "model.prob",
                "sample x[0..30] ~ Normal(0, 1)\nplate i in 0..30 { observe 0 ~ Normal(x[i], 0.1) }");
    const char *command =
        "prob run model.prob --method smc --particles 512 --chains 4 --seed 1 --no-store --json";
    json_t *summary = shell_parse(&shell, shell_succeed(&shell, "%s", command).out);
    cr_expect_float_eq(json_number_value(json_object_get(summary, "log_evidence")),
                       -15 * log(2 * M_PI * 1.01), 0.35);
    shell_close(&shell);
}

Test(command, fewer_draws_than_particles_verify_at_any_thread_count) {
    Shell shell = shell_open();
    const char *sources[] = {WALK, RAGGED "observe 1 ~ Poisson(k + 1)"};
    for (size_t index = 0; index < COUNT_OF(sources); index++) {
        shell_write(&shell, "model.prob", sources[index]);
        json_t *summary =
            shell_parse(&shell, shell_succeed(&shell, "prob run model.prob --method smc --particles 500 "
                                                      "--draws 40 --chains 3 --threads 3 --json")
                                    .out);
        cr_expect_eq(json_number_value(json_object_get(summary, "draws")), 40);
        cr_expect_eq(json_number_value(json_object_get(summary, "particles")), 500);
        shell_succeed(&shell, "prob verify model.trace --threads 1");
    }
    shell_close(&shell);
}
