/* A graph as steps over numbered slots, each of which has a value and an adjoint.

   Inputs, scalars and matrix results have fixed slots, which come first. A block's slots are padded to whole
   sums, and are used again once it has run backwards. Padding holds any value and a zero adjoint. */
#pragma once

#include "graph/schedule.h"

enum { ROW_PADDING = 8 };

static inline size_t padded_rows(size_t rows) {
    return (rows + ROW_PADDING - 1) / ROW_PADDING * ROW_PADDING;
}

typedef enum Access {
    ACCESS_NUMBER,
    ACCESS_NUMBERS,
    ACCESS_SLOT, /* the same for every row */
    ACCESS_RUN,  /* consecutive slots */
    ACCESS_GATHER,
} Access;

typedef struct Operand {
    Access access;
    uint32_t slopes; /* the slot where they are kept, or 0 if no adjoint passes */
    union {
        double number;
        const double *numbers;
        size_t slot;
        const uint32_t *slots;
    };
} Operand;

typedef struct LinearTerm {
    Operand coefficient, atom;
} LinearTerm;

typedef struct Block {
    uint32_t slot, rows;
    Operation operation;
    uint32_t operand_count;
    bool read;             /* if not, its adjoints are its weights */
    bool even_weights;     /* all rows have the same one */
    const double *weights; /* or NULL */
    const Check *checks;   /* or NULL */
    /* A linear block has its offset as an operand. Its terms are those that are the same for every row, then
       those with one atom and many coefficients, then the rest. */
    const LinearTerm *terms, *dense_terms, *other_terms, *end_term;
    Operand operands[OPERAND_LIMIT];
} Block;

typedef struct Edge {
    uint32_t result, operand, slope;
} Edge;

enum { TAPE_LINEAR = OPERATION_COUNT };

/* An instruction is an operation, its result's slot and its operands' slots; it takes the next slopes, one
   for each operand. TAPE_LINEAR has a count before its slots, and finds its offset and coefficients there. */
typedef struct Tape {
    const uint32_t *code, *end_code;
    const Edge *edges, *end_edge;
    size_t first_slope;
} Tape;

typedef struct Move {
    uint32_t from, to;
} Move;

/* An operand that does not lie in order already is moved into slots of the call's own. */
typedef struct MatrixStep {
    MatrixOperation operation;
    MatrixShape shape;
    uint32_t left, right, scratch;
    uint32_t held; /* the result follows it */
    uint32_t first_own, own_count;
    const Move *moves, *end_move;
} MatrixStep;

/* The operations that are commonly terms, and cheap enough to gain from a kernel for that:
   X(NAME, formula, operands, the formula as a SoftCorner). */
#define TERM_OPERATIONS(X)                                                                                   \
    X(NORMAL_KERNEL, normal_kernel, 3, NULL)                                                                 \
    X(SQUARE, square, 1, NULL)                                                                               \
    X(MULTIPLY, multiply, 2, NULL)                                                                           \
    X(EXP, exp, 1, NULL)                                                                                     \
    X(LOG, log, 1, NULL)                                                                                     \
    X(LOG_INV_LOGIT, log_inv_logit, 1, soft_log_inv_logit)                                                   \
    X(LOG_ADD_EXP, log_add_exp, 2, soft_log_add_exp)

/* A step of terms goes forwards and backwards at once. */
typedef enum StepKind { STEP_APPLY, STEP_TERMS, STEP_LINEAR, STEP_SCAN, STEP_TAPE, STEP_MATRIX } StepKind;

typedef struct Step {
    StepKind kind;
    bool backwards;
    union {
        const Block *block;
        const Tape *tape;
        const MatrixStep *matrix;
    };
} Step;

typedef struct SlotCheck {
    size_t slot;
    Check check;
} SlotCheck;

typedef struct Routine {
    VECTOR(Step) steps;
    size_t input_count, fixed_count;
    double *weights; /* of the fixed slots */
    VECTOR(SlotCheck) checks;
    VECTOR(uint32_t) outputs;
    VECTOR(double) values, slopes; /* as a workspace starts, with the constants in place */
    double constant;
    Check failure;

    size_t node_count, scalar_count;
    double cost;
    Arena arena;
    VECTOR(void *) arrays;
} Routine;

typedef struct Workspace {
    double *values, *adjoints, *slopes;
    Check failure; /* the earliest in the last run */
} Workspace;

/* Consumes the graph, which has no dead rows. It has outputs or a log density, not both. */
Routine routine_new(Graph *graph);
void routine_free(Routine *routine);

void tape_forwards(const Tape *tape, const Workspace *workspace);
void tape_backwards(const Tape *tape, const Workspace *workspace);

/* Gives the log density, and leaves the gradient in the adjoints of the first slots. */
typedef struct Runner {
    double (*run)(const Routine *routine, Workspace *workspace, const double *position);
} Runner;

LANES_DECLARE(Runner, graph_runner);
