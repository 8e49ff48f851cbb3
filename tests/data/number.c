#include "data/number.h"

#include <criterion/criterion.h>
#include <math.h>

static bool reads_as_strtod(const char *text) {
    Value number = NO_VALUE;
    const char *end = number_read(text, '.', &number);
    return end && !*end && value_identical(number, value_real(strtod(text, NULL)));
}

Test(number, reals_have_the_bits_that_strtod_gives) {
    static const char *const EDGES[] = {"-0.0",
                                        "4.9e-324",
                                        "1e-400",
                                        "1.7976931348623157e308",
                                        "9007199254740993.0",
                                        "1e23",
                                        "9007199254740992.999",
                                        "0.000000000000000000012345",
                                        "18446744073709551616.0",
                                        "0e99999999999999999999"};
    for (size_t index = 0; index < COUNT_OF(EDGES); index++)
        cr_expect(reads_as_strtod(EDGES[index]), "%s", EDGES[index]);
    Random random = random_stream((RandomKey){.seed = 1});
    for (int round = 0; round < 300000; round++) {
        char text[64];
        double number = random_normal(&random) * pow(10, 8 * random_normal(&random));
        snprintf(text, sizeof text, round % 2 ? "%.*e" : "%#.*g", round / 2 % 22, number);
        if (!reads_as_strtod(text))
            cr_assert_fail("%s", text);
    }
}

Test(number, integers_fit_or_are_refused) {
    Value number = NO_VALUE;
    cr_expect(number_read("-9223372036854775808", '.', &number) &&
              value_identical(number, value_integer(INT64_MIN)));
    cr_expect(number_read("9223372036854775807", '.', &number) &&
              value_identical(number, value_integer(INT64_MAX)));
    cr_expect(!number_read("9223372036854775808", '.', &number));
    cr_expect(!number_read("18446744073709551617", '.', &number));
}
