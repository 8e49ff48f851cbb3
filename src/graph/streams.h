/* What the kernels and the runner share, in each instruction set's build. */
#pragma once

#include "graph/routine.h"
#include "math/lanes_sum.h"

#define EACH_VECTOR(row, part, rows)                                                                         \
    for (size_t start_ = 0; start_ < (rows); start_ += SUM_WIDTH)                                            \
    _Pragma("GCC unroll 8") for (size_t part = 0, row = start_; (part) < SUM_PARTS;                          \
                                 (part)++, (row) += LANE_COUNT)

LANES_INLINE Lanes stream_at(Stream stream, size_t row) {
    return lanes_load(stream.numbers + (row & stream.mask));
}

/* Rows that are not terms add nothing, whatever their values. */
LANES_INLINE Lanes weighted(Lanes weight, Lanes value) {
    return lanes_select(lanes_have_bits(weight), weight * value, lanes_of(0));
}

/* Fills `values`, and each of `slopes` that is not NULL. */
typedef void Kernel(const Stream *operands, size_t rows, double *values, double *const *slopes);
/* For a block of terms that nothing reads and that gathers nothing: value and adjoints in one pass. */
typedef void TermKernel(const Stream *operands, const Block *block, double *adjoints, Sum *total);

typedef struct Kernels {
    Kernel *operations[OPERATION_COUNT];
    TermKernel *terms[OPERATION_COUNT];
} Kernels;

extern const Kernels LANES_NAME(graph_kernels);
