/* docs/limits.md gives the figures that the code has, and no others. */
#include "../support/shell.h"
#include "infer/recorder.h"
#include "interp/machine.h"
#include "math/recipe.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <inttypes.h>
#include <string.h>

typedef struct Limit {
    const char *name;
    uint64_t figure;
    const char *option; /* which is tried, in place of a figure */
} Limit;

/* There is no such model, so a command line that is accepted gives 1, and one that is refused 2. */
static void expect_most(const char *option, uint64_t most) {
    Shell shell = shell_open();
    for (int beyond = 0; beyond < 2; beyond++) {
        ShellResult result =
            shell_run(&shell, "prob run absent.prob --method smc %s %" PRIu64, option, most + beyond);
        cr_expect_eq(result.status, 1 + beyond, "the limit on %s is out of date", option);
    }
    shell_close(&shell);
}

Test(limits, the_manual_states_each_one) {
    const Limit limits[] = {
        {"source file, in MiB", .figure = SOURCE_SIZE_LIMIT >> 20},
        {"nesting of expressions and blocks", .figure = NESTING_LIMIT},
        {"depth of imports", .figure = IMPORT_DEPTH_LIMIT},
        {"all calls in the source", .figure = CAPTURE_LIMIT},
        {"depth of calls", .figure = CALL_DEPTH_LIMIT},
        {"steps in one run", .figure = STEP_LIMIT},
        {"iterations of one `while`", .figure = WHILE_LIMIT},
        {"sites in one run", .figure = SITE_LIMIT},
        {"iterations of one plate", .figure = SITE_LIMIT},
        {"elements of an array", .figure = ARRAY_LENGTH_LIMIT},
        {"indices of a family", .figure = KEY_LIMIT},
        {"`ode` or a distribution", .figure = RECIPE_LINE_LIMIT},
        {"nesting of such functions", .figure = RECIPE_NESTING_LIMIT},
        {"states of a stiff equation", .figure = STIFF_STATE_LIMIT},
        {"nesting of values", .figure = VALUE_DEPTH_LIMIT},
        {"reported address, in bytes", .figure = QUANTITY_NAME_LIMIT},
        {"data file, in MiB", .figure = DATA_FILE_MEBIBYTES},
        {"rows of a CSV file", .figure = ARRAY_LENGTH_LIMIT},
        {"values, over all data", .figure = DATA_CELL_LIMIT},
        {"nesting of data", .figure = VALUE_DEPTH_LIMIT},
        {"chains", .option = "--chains"},
        {"draws of one chain", .option = "--draws"},
        {"draws of all chains", .figure = INT32_MAX},
        {"particles", .option = "--particles"},
    };
    Buffer page = {};
    Error error;
    cr_assert(buffer_read_file(&page, "docs/limits.md", SIZE_MAX, &error), "%s", error.message);
    size_t row = 0;
    for (const char *bar = strstr(page.bytes, " | "); bar; bar = strstr(bar + 1, " | ")) {
        const char *digit = bar + strlen(" | ");
        if (!isdigit((unsigned char)*digit))
            continue;
        cr_assert_lt(row, COUNT_OF(limits), "docs/limits.md has a limit that is not checked");
        Limit limit = limits[row++];
        cr_assert(!strncmp(bar - strlen(limit.name), limit.name, strlen(limit.name)), "no row for %s",
                  limit.name);
        uint64_t stated = 0;
        for (; *digit != ' '; digit++)
            stated = *digit == ',' ? stated : 10 * stated + (uint64_t)(*digit - '0');
        if (limit.option)
            expect_most(limit.option, stated);
        else
            cr_expect_eq(stated, limit.figure, "the limit on %s is out of date", limit.name);
    }
    cr_expect_eq(row, COUNT_OF(limits));
    buffer_free(&page);
}
