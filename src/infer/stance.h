/* Where one thread stands in a staged problem: the means to find a start, to evaluate the density there, and
   to turn a position into a draw. */
#pragma once

#include "infer/state.h"

/* It must not move once it is open. */
typedef struct Stance {
    const Staged *staged;
    Judge judge;
    State state; /* if there is a network */
    Evaluator *evaluator;
    size_t input_count;
    double *inputs; /* a position, and then the inputs of the stepped choices */
    double *gradient, *outputs;
    Value *values;
} Stance;

enum { MOST_INVALID_DRAWS = 100000 };

/* Gradients and rejections are counted in `chain`. */
void stance_open(Stance *stance, const Problem *problem, const Staged *staged, Chain *chain);
void stance_close(Stance *stance);

/* Leaves in `inputs` a point where the density and its gradient are finite. */
bool stance_find_start(Stance *stance, RandomKey key, Error *error);
double stance_evaluate(Stance *stance, const double *position, double *gradient);
/* After a NaN there. False if the run at that position is an error. */
bool stance_judge(Stance *stance, const double *position, Error *error);
/* Brings the gates that steps read, and the inputs of the stepped choices, up to date with the state. */
void stance_update(Stance *stance);

/* As state_complete, with a network. `position` is not read if it has no coordinates. */
bool stance_complete(Stance *stance, const double *position, RandomKey key, bool *valid, Error *error);
/* After that. Its statistics are 0. */
Draw stance_draw(Stance *stance, const double *position);
/* For when MOST_INVALID_DRAWS in a row were dropped. */
bool stance_fail_invalid(const Stance *stance, Error *error);
