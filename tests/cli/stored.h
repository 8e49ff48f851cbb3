/* What the tests of stored runs share. */
#pragma once

#include "expect.h"

#define REGRESSION "examples/regression.prob --data examples/regression.csv"

/* Its addresses come and go, and some of its values are text. */
static inline void write_varying_model(Shell *shell) {
    shell_write(shell, "varying.prob",
                "sample count ~ Poisson(2)\n"
                "for i in 0..count { sample x[i] ~ Normal(0, 1) }\n"
                "observe 1.5 ~ Normal(count, 1)\n"
                "pure if count > 1 then \"many\" else \"few\"\n");
}

/* Each is a store, perhaps with --run. */
static inline void expect_same_draws(Shell *shell, const char *left, const char *right) {
    shell_succeed(shell, "prob export %s --out 1.csv && prob export %s --out 2.csv && cmp 1.csv 2.csv >&2",
                  left, right);
}

static inline void expect_verified(Shell *shell, const char *words) {
    cr_expect(json_is_true(
        json_object_get(shell_parse(shell, shell_succeed(shell, "prob verify %s", words).out), "identical")));
}

static inline bool is_complete(const json_t *document) {
    cr_assert(json_is_boolean(json_object_get(document, "complete")));
    return json_is_true(json_object_get(document, "complete"));
}

static inline json_t *runs_in(Shell *shell, const char *store) {
    return json_object_get(shell_parse(shell, shell_succeed(shell, "prob runs %s --json", store).out),
                           "runs");
}

static inline void await_run(Shell *shell, const char *store) {
    shell_succeed(shell, "until prob runs %s 2>&1 | grep -q partial; do sleep 0.05; done", store);
}
