/* Runs a staging's scripts over sheets of particles. */
#pragma once

#include "infer/smc/cloud.h"

/* Some particles, and where their numbers go. */
typedef struct Sheet {
    size_t first, count;
    double *inputs;  /* a table, by the recipes' rows; NULL to draw them, into the history */
    double *outputs; /* a table, by quantity */
    size_t stride;   /* of both */
    double *prior, *likelihood;
} Sheet;

/* A cloud whose particles are a vector axis. */
typedef struct Bank {
    Cloud cloud;
    const Staging *staging;
    double *locals, **carried, *spare;
    uint32_t *carried_until; /* by register */
    VECTOR(Strand) strands;
    VECTOR(Real) reals;
    Signals signals; /* for one particle at a time */
    Random random;
    double *table, *outputs;  /* for reports */
    const uint32_t *reported; /* the particles whose outputs those are */
    size_t reported_count;
    Value *values;
} Bank;

Bank *bank_new(Cloud start, size_t particles, const Staging *staging, bool (*run)(Cloud *, Error *));

/* The sheet that starts at particle `first`, with no tables. */
Sheet bank_sheet(const Bank *bank, size_t first);
/* Runs the stages from `first` to before `end`. */
bool bank_run(Bank *bank, const Script *script, size_t first, size_t end, const Sheet *sheet, Error *error);
/* Draws the choices of these stages for every particle, and adds their likelihood to `totals`. */
bool bank_advance(Bank *bank, size_t first, size_t end, double *totals, Error *error);
/* Weighs the swarm after this stage. It fails if no particle has weight. */
bool bank_weigh(Bank *bank, size_t stage, double *effective, Error *error);
/* After resampling: gathers the registers that the stages from `next` on will read. */
void bank_gather(Bank *bank, size_t next);

/* The cloud's own functions; bank_report.c. */
bool bank_draw(Cloud *self, const uint32_t *particles, size_t count, Draw *draw, Error *error);
bool bank_find_early(const Cloud *self, size_t epochs, const Address *ends[2], Span *span);
/* Draws a variable into its registers; bank_choose.c. `operands` are those of its recipe. */
bool bank_choose(Bank *bank, uint32_t index, const Strand *operands, const Sheet *sheet, Error *error);
double *bank_register(const Bank *bank, const Script *script, size_t gate, const Sheet *sheet);
