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
            Lanes x[OPERAND_LIMIT] = {}, slope[OPERAND_LIMIT] = {};                                          \
            UNROLLED(index, count)                                                                           \
                x[index] = lanes_load(streams[index].numbers + (row & streams[index].mask));                 \
            lanes_store(values + row, formula_##formula(x, slope));                                          \
            UNROLLED(index, count)                                                                           \
                if (kept[index])                                                                             \
                    lanes_store(kept[index] + row, slope[index]);                                            \
        }                                                                                                    \
    }
OPERATIONS(KERNEL)

/* What a loop over terms is specialised for. */
typedef struct TermLoop {
    Lanes (*formula)(const Lanes *x, Lanes *slope);
    size_t count;
    bool shared_last; /* as a scale often is; the compiler then hoists what depends on it */
    SoftCorner (*soft)(const Lanes *x, Lanes *slope); /* replaces the formula, if the weights are even */
} TermLoop;

static_assert(BLOCK_ROWS / SUM_WIDTH < DBL_MAX_EXP, "a lane's product of numbers up to 2 must not overflow");

/* Leaves the logarithm out of a soft corner, and multiplies `product` by its argument. */
LANES_INLINE Lanes term_value(TermLoop loop, const Lanes *x, Lanes *slope, Lanes weight, Lanes *product) {
    if (!loop.soft)
        return loop.formula(x, slope);
    SoftCorner soft = loop.soft(x, slope);
    *product *=
        lanes_select(lanes_have_bits(weight), soft.sign > 0 ? 1.0 + soft.odds : soft.larger, lanes_of(1));
    return soft.corner;
}

LANES_INLINE void term_loop(TermLoop loop, const Stream *operands, const Block *block, double *adjoints,
                            Sum *total) {
    size_t count = loop.count;
    Stream streams[OPERAND_LIMIT];
    double *runs[OPERAND_LIMIT];
    UNROLLED(index, count) {
        streams[index] = operands[index];
        runs[index] =
            block->operands[index].access == ACCESS_RUN ? adjoints + block->operands[index].slot : NULL;
    }
    Lanes last = stream_at(streams[count - 1], 0);
    Sum sum = {}, shared[OPERAND_LIMIT] = {}, product;
    UNROLLED(part, SUM_PARTS)
        product.parts[part] = lanes_of(1);
    const double *weights = block->weights;
    size_t rows = block->rows;
    EACH_VECTOR(row, part, rows) {
        Lanes x[OPERAND_LIMIT] = {}, slope[OPERAND_LIMIT] = {}, weight = lanes_load(weights + row);
        UNROLLED(index, count)
            x[index] = loop.shared_last && index == count - 1 ? last : stream_at(streams[index], row);
        sum.parts[part] += weighted(weight, term_value(loop, x, slope, weight, &product.parts[part]));
        UNROLLED(index, count) {
            Lanes passed = lanes_chain(weight, slope[index]);
            if (runs[index])
                lanes_store(runs[index] + row, lanes_load(runs[index] + row) + passed);
            else
                shared[index].parts[part] += passed;
        }
    }
    UNROLLED(part, SUM_PARTS)
        total->parts[part] +=
            loop.soft ? sum.parts[part] + weights[0] * lanes_log(product.parts[part]) : sum.parts[part];
    UNROLLED(index, count)
        if (block->operands[index].access == ACCESS_SLOT)
            adjoints[block->operands[index].slot] += sum_total(&shared[index]);
}

#define TERM_KERNEL(NAME, formula, count, soft_form)                                                         \
    static void terms_##formula(const Stream *operands, const Block *block, double *adjoints, Sum *total) {  \
        TermLoop plain = {formula_##formula, count, false, NULL}, shared = plain, soft = plain;              \
        shared.shared_last = true;                                                                           \
        soft.soft = soft_form;                                                                               \
        if (soft.soft && block->even_weights)                                                                \
            term_loop(soft, operands, block, adjoints, total);                                               \
        else if ((count) > 2 && !operands[(count) - 1].mask)                                                 \
            term_loop(shared, operands, block, adjoints, total);                                             \
        else                                                                                                 \
            term_loop(plain, operands, block, adjoints, total);                                              \
    }
TERM_OPERATIONS(TERM_KERNEL)

#define KERNEL_NAME(NAME, formula, count) kernel_##formula,
#define TERM_KERNEL_NAME(NAME, formula, ...) [OP_##NAME] = terms_##formula,
const Kernels LANES_NAME(graph_kernels) = {{OPERATIONS(KERNEL_NAME)}, {TERM_OPERATIONS(TERM_KERNEL_NAME)}};
