#include "stats/stats.h"

#include <criterion/criterion.h>
#include <math.h>

enum { COUNT = 1000 };

Test(weighted, pareto_k_agrees_with_arviz) {
    static const double CASES[][2] = {
        {-0.5, -0.831607911785}, {0.3, 0.323560643826}, {0.9, 0.844266433403}, {0, NAN}};
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        double log_weights[COUNT];
        for (size_t draw = 0; draw < COUNT; draw++)
            log_weights[draw] = -CASES[index][0] * log(((double)draw + 0.5) / COUNT);
        double shape = stats_pareto_k(log_weights, COUNT);
        cr_expect(isnan(CASES[index][1]) ? isnan(shape) : fabs(shape - CASES[index][1]) < 1e-8, "%.12g",
                  shape);
    }
}

Test(weighted, a_table_is_described_by_its_masses) {
    ColumnSummary table = stats_describe((double[]){9, 1, 2, 1, 3}, (double[]){1, 1, 4, 1, 3}, 5, 0.7);
    cr_expect_float_eq(table.mean, 2.8, 1e-12);
    cr_expect_float_eq(table.sd, sqrt(12.6 - 2.8 * 2.8), 1e-12);
    cr_expect(table.median == 2 && table.hdi_low == 2 && table.hdi_high == 3);
}

Test(weighted, resampling_skips_what_has_no_weight) {
    size_t picks[4];
    stats_resample((double[]){0, 3, 0, 1, 0}, 5, 0.5, picks, COUNT_OF(picks));
    cr_expect_arr_eq(picks, ((size_t[]){1, 1, 1, 3}), sizeof picks);
}
