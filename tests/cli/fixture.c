/* A store of format 1, from scripts/make-store-fixture. Every later release must pass this with the same
 * files. */
#include "stored.h"

enum { RUNS = 3, CHAINS = 2, DRAWS = 12 };

static Shell open_fixture(void) {
    Shell shell = shell_open();
    char *folder = realpath("tests/store/format1", NULL);
    shell_succeed(&shell, "cp '%s'/* .", folder);
    free(folder);
    return shell;
}

static json_t *recorded_export(Shell *shell, int run) {
    return shell_parse(shell, shell_succeed(shell, "cat %d.json", run).out);
}

Test(fixture, gives_back_every_bit_and_summarises) {
    static const char *const METHODS[RUNS] = {"nuts", "mh", "prior"};
    Shell shell = open_fixture();
    cr_expect_eq(json_array_size(runs_in(&shell, "runs.store")), RUNS);
    for (int run = 1; run <= RUNS; run++) {
        json_t *recorded = recorded_export(&shell, run);
        json_t *now =
            shell_parse(&shell, shell_succeed(&shell, "prob export runs.store --run %d --json", run).out);
        cr_expect(json_equal(json_object_get(now, "variables"), json_object_get(recorded, "variables")));
        json_t *summary =
            shell_parse(&shell, shell_succeed(&shell, "prob summary runs.store --run %d --json", run).out);
        cr_expect(is_complete(summary));
        cr_expect_str_eq(json_string_value(json_object_get(summary, "method")), METHODS[run - 1]);
        cr_expect_eq(json_object_size(json_object_get(summary, "variables")),
                     json_object_size(json_object_get(recorded, "variables")));
    }
    shell_succeed(&shell, "prob examples/coin.prob --store runs.store && prob verify runs.store --run 4");
    shell_close(&shell);
}

static double as_number(const json_t *value) {
    return json_is_boolean(value) ? json_is_true(value) : json_number_value(value);
}

/* Each choice that the replay meets has the recorded value, and it meets every one that was recorded. */
static void expect_replayed(Shell *shell, json_t *variables, int run, size_t chain, size_t draw) {
    ShellResult result = shell_succeed(shell, "prob replay runs.store --run %d --chain %zu --draw %zu --json",
                                       run, chain, draw);
    json_t *replay = shell_parse(shell, result.out);
    cr_expect(isfinite(number_at(replay, "log_joint")));
    const char *name = NULL;
    json_t *chains = NULL;
    json_object_foreach(variables, name, chains) {
        json_t *recorded = json_array_get(json_array_get(chains, chain), draw);
        json_t *site = json_object_get(json_object_get(replay, "sites"), name);
        if (json_is_string(recorded)) /* the `pure` value is no site */
            continue;
        cr_assert_eq(!site, json_is_null(recorded), "%s in run %d", name, run);
        cr_expect(!site || as_number(json_object_get(site, "value")) == as_number(recorded), "%s in run %d",
                  name, run);
    }
}

Test(fixture, replays_every_draw, .timeout = 120) {
    Shell shell = open_fixture();
    for (int run = 1; run <= RUNS; run++) {
        json_t *variables = json_object_get(recorded_export(&shell, run), "variables");
        for (size_t chain = 0; chain < CHAINS; chain++)
            for (size_t draw = 0; draw < DRAWS; draw++)
                expect_replayed(&shell, variables, run, chain, draw);
    }
    shell_close(&shell);
}

Test(fixture, a_store_of_twenty_reals_is_within_a_tenth_of_its_doubles) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample x[0..20] ~ Normal(0, 1)");
    shell_succeed(&shell, "prob m.prob --method nuts --seed 1");
    cr_expect_leq(strtod(shell_succeed(&shell, "wc -c <m.trace").out, NULL), 1.1 * 8 * (20 + 3) * 4000);
    shell_close(&shell);
}
