/* A network, ordered for running over many particles at once.

   A choice is put off until an observation needs it. A stage is some choices and the observations that they
   allow, and the stage after the last holds the choices that nothing observed depends on. */
#pragma once

#include "infer/recording.h"
#include "infer/smc/smc.h"

typedef enum RecipeKind {
    RECIPE_NORMAL,  /* its coordinate is normal; the operands are the mean and the sd */
    RECIPE_LISTED,  /* the operands are the outcomes' log probabilities */
    RECIPE_GENERAL, /* one particle at a time; the operands are the distribution's symbols */
} RecipeKind;

/* How a variable is drawn. Its operands start with its guard. */
typedef struct Recipe {
    RecipeKind kind;
    uint32_t row; /* of its first input, in a table of all inputs */
    uint32_t stage;
    bool lasting; /* a parameter: stages far apart use it */
    const Real *operands;
    size_t operand_count;
} Recipe;

typedef enum CueKind { CUE_CHOOSE, CUE_GATE, CUE_PRIOR, CUE_LIKELIHOOD, CUE_CHECK, CUE_OUTPUT } CueKind;

typedef struct Cue {
    uint32_t stage, gate;
    CueKind kind;
    uint32_t item; /* a variable, a term or a quantity */
} Cue;

typedef VECTOR(Cue) Cues;

/* Where a gate's values are kept. A register is free again once its last reader has run. */
typedef struct Seat {
    uint32_t index;
    uint32_t carried_until; /* 0 for a register of one sheet; else the last stage that reads it */
} Seat;

typedef struct Script {
    Cues cues;
    size_t *starts; /* of each stage's cues, and then their end */
    Seat *seats;    /* by gate */
    size_t local_count, carried_count;
} Script;

/* Immutable, and threads share it. */
typedef struct Staging {
    const Recording *recording;
    const Network *network;
    Recipe *recipes; /* by variable */
    size_t stage_count, row_count;
    Script filter; /* draws choices and weighs them, carrying values from stage to stage */
    Script score;  /* the prior and the likelihood of given inputs */
    Script report; /* the quantities, from given inputs */
    /* For tempering, where the passes make a graph cheaper than `score`: its plan, and the prior alone. */
    const Plan *plan;
    Script prior;
    Arena arena;
} Staging;

Staging *staging_new(const Recording *recording);

/* What a cue reads, and how many gates it sets, from its own on. */
const Real *cue_operands(const Staging *staging, const Cue *cue, size_t *count, Real *single);
size_t cue_result_count(const Staging *staging, const Cue *cue);

/* Keeps the cues of the kinds that are given as bits, with all that they need, and gives out registers. */
Script script_compile(const Staging *staging, const Cues *all, unsigned kinds, bool carries);
void script_free(Script *script);
