/* Ordinary differential equations, as the operation MATRIX_ODE. Its left operand is the whole problem written
   as constants, and its right operand is the recipe's parameters. A graph or a circuit therefore copies,
   compares and shares it as it does any other call. */
#pragma once

#include "math/matrix.h"
#include "math/recipe.h"

typedef struct OdeSettings {
    double relative, absolute; /* the error allowed in a step */
    double steps;              /* the most from one time to the next */
    bool stiff;
} OdeSettings;

/* The recipe's inputs are the time and then the state. `times` ascend, and the first is that of `start`. */
typedef struct OdeProblem {
    Recipe *recipe;
    const Real *rates, *start, *times;
    size_t state_count, time_count;
    OdeSettings settings;
} OdeProblem;

typedef enum OdeOutcome { ODE_SOLVED, ODE_TOO_MANY_STEPS, ODE_FAILED } OdeOutcome;

/* Gives the state at each time after the first. With symbols, a failure makes the point invalid. */
OdeOutcome ode_solve(const OdeProblem *problem, Real *states);

/* As in MatrixKernels. */
bool ode_evaluate(const MatrixCall *call);
void ode_reverse(const MatrixCall *call, MatrixAdjoints adjoints);
