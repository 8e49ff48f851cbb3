/* What every method produces: chains that yield draws one at a time. */
#pragma once

#include "infer/findings.h"

typedef enum QuantityRole {
    QUANTITY_CHOICE,    /* a scalar of a random choice */
    QUANTITY_IMPUTED,   /* likewise, where `missing` was observed */
    QUANTITY_SIMULATED, /* of an observed site that was drawn instead */
    QUANTITY_RESULT,    /* of the model's `pure` value, or of a forced or given choice that it names */
} QuantityRole;

typedef struct Quantity {
    const char *name; /* its address: `p`, `w[1,0]`, `a[Aitkin].theta`; unique within a chain */
    QuantityRole role;
} Quantity;

/* Figures that a method lacks are 0. */
typedef struct DrawStatistics {
    double log_density, acceptance, step_size, energy;
    double log_weight; /* of a weighted method, on any scale that is the same for all chains */
    uint32_t depth, gradients;
    bool divergent, reached_depth_limit;
} DrawStatistics;

/* Borrowed until the chain's next step. A chain's quantities keep their positions, and later draws may add
   more. A value is a boolean, integer, real or text, or no value where the address is absent from this draw.
 */
typedef struct Draw {
    size_t count;
    const Quantity *quantities;
    const Value *values;
    DrawStatistics statistics;
} Draw;

/* One chain of any method. A chain is used by one thread at a time. */
typedef struct Chain Chain;
struct Chain {
    /* Makes one transition; the first `warmup` of them adapt. */
    bool (*step)(Chain *self, Error *error);
    /* The state after the last step. */
    bool (*draw)(Chain *self, Draw *draw, Error *error);
    /* Between steps: all that a chain needs to go on with the same bits. */
    void (*save)(const Chain *self, Buffer *checkpoint);
    /* May be NULL. Called once the chain has stopped without failing, perhaps straight from a checkpoint. */
    void (*conclude)(Chain *self, Conclusion *conclusion);
    void (*free)(Chain *self);
    uint64_t gradients; /* so far, warm-up included */
    /* Runs after warm-up that had zero weight for an invalid parameter, out of how many, and the first. */
    uint64_t rejections, attempts;
    Error rejection;
};
