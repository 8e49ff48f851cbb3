/* Fits whose gradients are large enough to be cut into shards. */
#include "stored.h"

/* The groups come in no order. */
static Shell open_with_groups(void) {
    Shell shell = shell_open();
    shell_succeed(&shell,
                  "awk 'BEGIN { print \"group,x,y\"; for (i = 0; i < 70000; i++) "
                  "print i * 7919 %% 3000 \",\" sin(i) \",\" int(3 + sin(i) + 2 * cos(i * i)) }' >d.csv");
    shell_write(&shell, "m.prob",
                "data group, x, y\nsample slope ~ Normal(0, 1)\nsample sd ~ LogNormal(0, 0.1)\n"
                "sample a[0..3000] ~ Normal(1, sd)\n"
                "plate i in 0..len(y) { observe y[i] ~ Poisson(exp(a[group[i]] + slope * x[i])) }\n");
    return shell;
}

Test(shards, threads_change_no_bit) {
    static const char *const FITS[] = {"--chains 2 --warmup 15 --draws 5 --max-depth 3",
                                       "--method map --do sd=0.3"};
    for (size_t index = 0; index < COUNT_OF(FITS); index++) {
        Shell shell = open_with_groups();
        shell_succeed(&shell, "prob run m.prob --data d.csv --seed 1 --threads 1 %s", FITS[index]);
        expect_verified(&shell, "m.trace --threads 3");
        expect_verified(&shell, "m.trace --threads 8");
        shell_close(&shell);
    }
}

/* The note gives six digits, and any one row adds more than 1. */
Test(shards, the_density_is_the_walkers) {
    Shell shell = open_with_groups();
    json_t *fit = prob_json(&shell, "run m.prob --data d.csv --seed 1 --threads 3 --method map --do sd=0.3");
    const char *height = strrchr(json_string_value(json_object_get(fit, "note")), ' ');
    cr_expect_float_eq(strtod(height, NULL), number_at(prob_json(&shell, "replay m.trace"), "log_joint"),
                       0.51);
    shell_close(&shell);
}
