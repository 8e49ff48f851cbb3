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
