/* A graph as steps over numbered slots, each of which has a value and an adjoint.

   Inputs, scalars and matrix results have fixed slots, which come first. A block's slots are padded to whole
   sums, and are used again once it has run backwards. Padding holds any value and a zero adjoint.

   A shard is a routine of its own. Its inputs are copies of the lines of ROW_PADDING slots that it reads in
   the trunk, so it writes nothing that another does, and its result is no longer than what it touches. */
#pragma once

#include "graph/schedule.h"

enum { ROWS_AHEAD = 64 };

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
    bool fetches_ahead;    /* its dense coefficients, by ROWS_AHEAD */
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
typedef enum StepKind {
    STEP_APPLY,
    STEP_TERMS,
    STEP_LINEAR,
    STEP_SCAN,
    STEP_TAPE,
    STEP_MATRIX,
    STEP_SHARDS
} StepKind;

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

typedef struct Preset {
    size_t slot;
    double number;
} Preset;

typedef struct Routine Routine;
struct Routine {
    VECTOR(Step) steps;
    size_t input_count, fixed_count, slot_count;
    size_t first_weighted;
    double *weights; /* of the fixed slots from there on */
    VECTOR(SlotCheck) checks;
    VECTOR(uint32_t) outputs;
    VECTOR(Preset) presets; /* the constants among the values */
    VECTOR(double) slopes;  /* as a workspace starts, with the constants in place */
    double constant;
    Check failure;
    VECTOR(uint32_t) imports; /* of a shard: the lines of the trunk, in order */

    /* The rest is the trunk's, and covers its shards. */
    Routine *shards;
    size_t shard_count, node_count, scalar_count;
    double cost;
    Arena arena;
    VECTOR(void *) arrays;
};

/* Consumes the graph, which has no dead rows. It has outputs or a log density, not both. */
Routine routine_new(Graph *graph);
void routine_free(Routine *routine);

typedef struct Shards Shards;

typedef struct Workspace {
    double *values, *adjoints, *slopes;
    Check failure; /* the earliest in the last run */
    Shards *shards;
} Workspace;

Workspace workspace_new(size_t slot_count, size_t slope_count);
/* Puts the routine's constants in place. */
void workspace_reset(const Workspace *workspace, const Routine *routine);
void workspace_free(const Workspace *workspace);

void tape_forwards(const Tape *tape, const Workspace *workspace);
void tape_backwards(const Tape *tape, const Workspace *workspace);

/* Gives the log density at the values of the first slots, and leaves the gradient in their adjoints. */
typedef struct Runner {
    double (*run)(const Routine *routine, Workspace *workspace);
} Runner;

LANES_DECLARE(Runner, graph_runner);
