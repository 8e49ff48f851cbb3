/* One loop for each operation. */
#include "graph/routine.h"
#include "math/density_formulas.h"
#include "math/lanes_sum.h"

#define KERNEL(NAME, formula, count)                                                                         \
    static void kernel_##formula(const Stream *operands, size_t rows, double *values,                        \
                                 double *const *slopes) {                                                    \
        Stream streams[count];                                                                               \
        double *kept[count];                                                                                 \
        UNROLLED(index, count) {                                                                             \
            streams[index] = operands[index];                                                                \
            kept[index] = slopes[index];                                                                     \
        }                                                                                                    \
        for (size_t row = 0; row < rows; row += LANE_COUNT) {                                                \
            Lanes x[OPERAND_LIMIT] = {0}, slope[OPERAND_LIMIT] = {0};                                        \
            UNROLLED(index, count)                                                                           \
                x[index] = lanes_load(streams[index].numbers + (row & streams[index].mask));                 \
            lanes_store(values + row, formula_##formula(x, slope));                                          \
            UNROLLED(index, count)                                                                           \
                if (kept[index])                                                                             \
                    lanes_store(kept[index] + row, slope[index]);                                            \
        }                                                                                                    \
    }
OPERATIONS(KERNEL)

#define KERNEL_NAME(NAME, formula, count) kernel_##formula,
const Kernels LANES_NAME(graph_kernels) = {{OPERATIONS(KERNEL_NAME)}};
