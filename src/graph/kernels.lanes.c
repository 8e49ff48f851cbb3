/* One loop for each operation. */
#include "graph/streams.h"
#include "math/density_formulas.h"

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

typedef Lanes Formula(const Lanes *x, Lanes *slope);

/* The last operand is often a scale that all rows share, and then the compiler hoists what depends on it. */
LANES_INLINE void term_loop(Formula *formula, size_t count, bool shared_last, const Stream *operands,
                            const Block *block, double *adjoints, Sum *total) {
    Stream streams[OPERAND_LIMIT];
    double *runs[OPERAND_LIMIT];
    UNROLLED(index, count) {
        streams[index] = operands[index];
        runs[index] = block->operands[index].access == ACCESS_RUN ? adjoints + block->operands[index].slot : NULL;
    }
    Lanes last = stream_at(streams[count - 1], 0);
    Sum sum = {0}, shared[OPERAND_LIMIT] = {0};
    const double *weights = block->weights;
    size_t rows = block->rows;
    EACH_VECTOR(row, part, rows) {
        Lanes x[OPERAND_LIMIT] = {0}, slope[OPERAND_LIMIT] = {0}, weight = lanes_load(weights + row);
        UNROLLED(index, count) x[index] = shared_last && index == count - 1 ? last : stream_at(streams[index], row);
        sum.parts[part] += weighted(weight, formula(x, slope));
        UNROLLED(index, count) {
            Lanes passed = lanes_chain(weight, slope[index]);
            if (runs[index])
                lanes_store(runs[index] + row, lanes_load(runs[index] + row) + passed);
            else
                shared[index].parts[part] += passed;
        }
    }
    UNROLLED(part, SUM_PARTS) total->parts[part] += sum.parts[part];
    UNROLLED(index, count)
        if (block->operands[index].access == ACCESS_SLOT)
            adjoints[block->operands[index].slot] += sum_total(&shared[index]);
}

#define TERM_KERNEL(NAME, formula, count) \
    static void terms_##formula(const Stream *operands, const Block *block, double *adjoints, Sum *total) { \
        if ((count) > 2 && !operands[(count)-1].mask) \
            term_loop(formula_##formula, count, true, operands, block, adjoints, total); \
        else \
            term_loop(formula_##formula, count, false, operands, block, adjoints, total); \
    }
TERM_OPERATIONS(TERM_KERNEL)

#define KERNEL_NAME(NAME, formula, count) kernel_##formula,
#define TERM_KERNEL_NAME(NAME, formula, count) [OP_##NAME] = terms_##formula,
const Kernels LANES_NAME(graph_kernels) = {{OPERATIONS(KERNEL_NAME)}, {TERM_OPERATIONS(TERM_KERNEL_NAME)}};
