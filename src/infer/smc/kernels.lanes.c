#include "infer/smc/kernels.h"

#include "graph/streams.h"
#include "math/lanes_normal.h"

#define EACH_GROUP(row, rows) for (size_t row = 0; (row) < (rows); (row) += LANE_COUNT)

LANES_INLINE Lanes strand_lanes(Strand strand, size_t row) {
    return strand.numbers ? lanes_load(strand.numbers + row) : lanes_of(strand.constant);
}

static void apply(Operation operation, const Strand *operands, size_t rows, double *results) {
    double constants[OPERAND_LIMIT][LANE_COUNT];
    Stream streams[OPERAND_LIMIT];
    for (int index = operation_operand_count(operation) - 1; index >= 0; index--) {
        lanes_store(constants[index], lanes_of(operands[index].constant));
        streams[index] = operands[index].numbers ? (Stream){operands[index].numbers, SIZE_MAX}
                                                 : (Stream){constants[index], 0};
    }
    LANES_NAME(graph_kernels).operations[operation](streams, rows, results, (double *[OPERAND_LIMIT]){});
}

static void add_product(Strand left, Strand right, size_t rows, double *totals) {
    EACH_GROUP(row, rows)
    lanes_store(totals + row, lanes_load(totals + row) + strand_lanes(left, row) * strand_lanes(right, row));
}

static bool add_term(Strand term, size_t rows, double *totals) {
    Mask invalid = lanes_of(0) != 0.0;
    EACH_GROUP(row, rows) {
        Lanes addend = strand_lanes(term, row);
        Lanes total = lanes_load(totals + row);
        invalid |= mask_not(addend <= INFINITY) & (total > -INFINITY);
        lanes_store(totals + row, lanes_select(addend < INFINITY, total + addend, lanes_of(-INFINITY)));
    }
    return mask_any(invalid);
}

static bool any_zero(Strand truth, size_t rows) {
    Mask zero = lanes_of(0) != 0.0;
    EACH_GROUP(row, rows)
    zero |= strand_lanes(truth, row) == 0.0;
    return mask_any(zero);
}

static void draw_normals(Random *random, Strand mean, Strand sd, size_t rows, double *draws) {
    alignas(64) double scratch[2 * SHEET_ROWS];
    lanes_draw_normals(random, rows, rows, scratch, draws);
    EACH_GROUP(row, rows)
    lanes_store(draws + row, strand_lanes(mean, row) + strand_lanes(sd, row) * lanes_load(draws + row));
}

/* An outcome without mass is never drawn, even if the others add up to a little less than 1. */
static void draw_listed(Random *random, const Strand *log_probs, size_t count, double first, size_t rows,
                        double *draws) {
    for (size_t row = 0; row < rows; row++)
        draws[row] = random_uniform(random);
    EACH_GROUP(row, rows) {
        Lanes left = lanes_load(draws + row);
        Lanes drawn = lanes_of(first);
        for (size_t outcome = 0; outcome < count; outcome++) {
            Lanes mass = lanes_exp(strand_lanes(log_probs[outcome], row));
            drawn = lanes_select((left > 0.0) & (mass > 0.0), lanes_of(first + (double)outcome), drawn);
            left -= mass;
        }
        lanes_store(draws + row, drawn);
    }
}

static Weighing weigh(const double *log_weights, size_t rows, double *weights) {
    Lanes most = lanes_of(-INFINITY);
    EACH_GROUP(row, rows) {
        Lanes log_weight = lanes_load(log_weights + row);
        most = lanes_select(log_weight > most, log_weight, most);
    }
    double largest = -INFINITY;
    for (int lane = 0; lane < LANE_COUNT; lane++)
        largest = fmax(largest, LANE(most, lane));
    Sum total = {};
    Sum square = {};
    EACH_VECTOR(row, part, rows) {
        Lanes weight = lanes_exp(lanes_load(log_weights + row) - largest);
        lanes_store(weights + row, weight);
        total.parts[part] += weight;
        square.parts[part] += weight * weight;
    }
    return (Weighing){largest, sum_total(&total), sum_total(&square)};
}

const SmcKernels LANES_NAME(smc_kernels) = {apply,        add_product, add_term, any_zero,
                                            draw_normals, draw_listed, weigh};
