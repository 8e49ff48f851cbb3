/* What the tests of the command line share. */
#pragma once

#include "../support/shell.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

#define EXPECT_HAS(text, part) cr_expect(strstr(text, part), "no `%s` in:\n%s", part, text)
#define EXPECT_LACKS(text, part) cr_expect(!strstr(text, part), "`%s` is in:\n%s", part, text)

/* Runs `prob WORDS --json`, which must succeed. */
static inline json_t *prob_json(Shell *shell, const char *words) {
    return shell_parse(shell, shell_succeed(shell, "prob %s --json", words).out);
}

static inline double number_at(const json_t *object, const char *key) {
    cr_assert(json_is_number(json_object_get(object, key)), "`%s` is not a number", key);
    return json_number_value(json_object_get(object, key));
}

static inline json_t *variable_of(const json_t *summary, const char *name) {
    json_t *variable = json_object_get(json_object_get(summary, "variables"), name);
    cr_assert(variable, "the summary lacks `%s`", name);
    return variable;
}

static inline void expect_mean(const json_t *summary, const char *name, double wanted) {
    const json_t *variable = variable_of(summary, name);
    double mean = number_at(variable, "mean");
    cr_expect_leq(fabs(mean - wanted), 4.5 * number_at(variable, "mcse") + 1e-12, "%s is %g, not %g", name,
                  mean, wanted);
}

static inline size_t warning_count(const json_t *document) {
    cr_assert(json_is_array(json_object_get(document, "warnings")));
    return json_array_size(json_object_get(document, "warnings"));
}

typedef struct Refusal {
    const char *words, *mention;
} Refusal;

static inline void expect_refusals(Shell *shell, int status, const Refusal *refusals, size_t count) {
    for (size_t index = 0; index < count; index++) {
        ShellResult result = shell_run(shell, "prob %s", refusals[index].words);
        cr_expect_eq(result.status, status, "prob %s: status %d\n%s", refusals[index].words, result.status,
                     result.err);
        cr_expect_str_empty(result.out, "prob %s printed a result", refusals[index].words);
        EXPECT_HAS(result.err, refusals[index].mention);
    }
}
