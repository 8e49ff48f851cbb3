#include "infer/band.h"

#include <criterion/criterion.h>

Test(band, a_short_chain_keeps_its_cells_and_cannot_overrun) {
    enum { LENGTH = 33 };
    const Quantity quantities[] = {{.name = "a"}, {.name = "b"}};
    Band band = {.chain_length = LENGTH};
    for (size_t row = 0; row <= LENGTH; row++) {
        const Value values[] = {value_real((double)row), value_real(-(double)row)};
        Draw draw = {.count = COUNT_OF(values), .quantities = quantities, .values = values};
        cr_assert_eq(band_add(&band, &draw), row < LENGTH);
    }
    for (size_t row = 0; row < LENGTH; row++)
        cr_assert(band_cells(&band, 0).words[row].real == (double)row &&
                  band_cells(&band, 1).words[row].real == -(double)row);
    band_free(&band);
}
