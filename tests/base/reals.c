#include "base/base.h"

#include <criterion/criterion.h>
#include <float.h>
#include <math.h>
#include <stdio.h>
#include <string.h>

static void expect_first_that_reads_back(double number) {
    char text[32] = "";
    for (int digits = DBL_DIG; digits <= DBL_DECIMAL_DIG && (!*text || strtod(text, NULL) != number);
         digits++)
        snprintf(text, sizeof text, "%.*g", digits, number);
    Buffer buffer = {};
    buffer_append_real(&buffer, number);
    if (strcmp(buffer.bytes, text) != 0)
        cr_assert_fail("%s, not %s", buffer.bytes, text);
    buffer_free(&buffer);
}

Test(reals, skipping_lengths_changes_no_text) {
    Random random = random_stream((RandomKey){.seed = 1});
    for (int power = -323; power <= DBL_MAX_10_EXP; power++) {
        for (int digits = 0; digits < 2 * DBL_DECIMAL_DIG; digits++) {
            char text[64];
            snprintf(text, sizeof text, "%.*fe%d", digits / 2, 10 * random_uniform(&random) - 5, power);
            expect_first_that_reads_back(strtod(text, NULL));
            snprintf(text, sizeof text, "0.%.*se%d", digits / 2, "99999999999999999", power);
            expect_first_that_reads_back(strtod(text, NULL));
            expect_first_that_reads_back(random_normal(&random));
        }
        expect_first_that_reads_back(pow(10, power));
        expect_first_that_reads_back(ldexp(1, power));
    }
}
