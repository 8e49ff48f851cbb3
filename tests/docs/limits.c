/* docs/limits.md gives the figures that the code has, and no others. */
#include "cli/cli.h"
#include "infer/recorder.h"
#include "interp/machine.h"
#include "math/recipe.h"

#include <criterion/criterion.h>
#include <ctype.h>
#include <string.h>

typedef struct Limit {
    const char *name;
    uint64_t figure;
} Limit;

Test(limits, the_manual_states_each_one) {
    const Limit limits[] = {
        {"source file, in MiB", SOURCE_SIZE_LIMIT >> 20},
        {"nesting of expressions and blocks", NESTING_LIMIT},
        {"depth of imports", IMPORT_DEPTH_LIMIT},
        {"all calls in the source", CAPTURE_LIMIT},
        {"depth of calls", CALL_DEPTH_LIMIT},
        {"steps in one run", STEP_LIMIT},
        {"iterations of one `while`", WHILE_LIMIT},
        {"sites in one run", SITE_LIMIT},
        {"iterations of one plate", SITE_LIMIT},
        {"elements of an array", ARRAY_LENGTH_LIMIT},
        {"indices of a family", KEY_LIMIT},
        {"`ode` or a distribution", RECIPE_LINE_LIMIT},
        {"nesting of such functions", RECIPE_NESTING_LIMIT},
        {"states of a stiff equation", STIFF_STATE_LIMIT},
        {"nesting of values", VALUE_DEPTH_LIMIT},
        {"reported address, in bytes", QUANTITY_NAME_LIMIT},
        {"data file, in MiB", DATA_FILE_MEBIBYTES},
        {"rows of a CSV file", ARRAY_LENGTH_LIMIT},
        {"values, over all data", DATA_CELL_LIMIT},
        {"nesting of data", VALUE_DEPTH_LIMIT},
        {"chains", (uint64_t)OPTIONS[OPTION_CHAINS].most},
        {"draws of one chain", (uint64_t)OPTIONS[OPTION_DRAWS].most},
        {"draws of all chains", INT32_MAX},
        {"particles", (uint64_t)OPTIONS[OPTION_PARTICLES].most},
    };
    Buffer page = {0};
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
        cr_expect_eq(stated, limit.figure, "the limit on %s is out of date", limit.name);
    }
    cr_expect_eq(row, COUNT_OF(limits));
    buffer_free(&page);
}
