/* Loops over particles, built for each instruction set. */
#pragma once

#include "graph/circuit.h"

/* Particles are taken a sheet at a time, so that what the gates compute stays in the cache. */
enum { SHEET_ROWS = 256, SHEET_PADDING = 8 };

static inline size_t sheet_padded(size_t count) {
    return (count + SHEET_PADDING - 1) / SHEET_PADDING * SHEET_PADDING;
}

/* An operand over a sheet: a number for each particle, or else one for all. */
typedef struct Strand {
    const double *numbers;
    double constant;
} Strand;

static inline double strand_at(Strand strand, size_t row) {
    return strand.numbers ? strand.numbers[row] : strand.constant;
}

typedef struct Weighing {
    double largest;       /* log weight */
    double total, square; /* sums of the weights relative to that */
} Weighing;

/* `rows` is padded, and at most a sheet but for `weigh`. */
typedef struct SmcKernels {
    void (*apply)(Operation operation, const Strand *operands, size_t rows, double *results);
    /* totals += left * right */
    void (*add_product)(Strand left, Strand right, size_t rows, double *totals);
    /* A term that is +inf or NaN takes all weight away. True if some is NaN. */
    bool (*add_term)(Strand term, size_t rows, double *totals);
    bool (*any_zero)(Strand truth, size_t rows);
    void (*draw_normals)(Random *random, Strand mean, Strand sd, size_t rows, double *draws);
    /* Draws positions among `count` outcomes from their log probabilities, and adds `first`. */
    void (*draw_listed)(Random *random, const Strand *log_probs, size_t count, double first, size_t rows,
                        double *draws);
    Weighing (*weigh)(const double *log_weights, size_t rows, double *weights);
} SmcKernels;

LANES_DECLARE(SmcKernels, smc_kernels);
