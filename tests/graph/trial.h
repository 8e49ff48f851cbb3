/* Runs a model once on numbers and once on symbols, and compares the two. */
#pragma once

#include "graph/plan.h"

typedef struct Trial {
    Graph *graph; /* NULL on numbers */
    Algebra *algebra;
    const double *position;
    bool pinned;
    size_t size, input_count;
    Random random; /* for the model's data and shape */

    double log_density, magnitude;
    bool failed;
    uint32_t blamed;
    VECTOR(double) outputs;
} Trial;

typedef void Model(Trial *trial);

typedef struct Subject {
    Model *model;
    size_t size;
    uint64_t seed;
} Subject;

/* Makes the line the site. */
#define AT(trial) ((trial)->algebra->site = __LINE__, (trial)->algebra)
#define NUMBER real_number

Real trial_input(Trial *trial);
/* The caller frees them. */
Real *trial_inputs(Trial *trial, size_t count);
Real trial_datum(Trial *trial);
size_t trial_below(Trial *trial, size_t count);
void trial_term(Trial *trial, Real term);
void trial_require(Trial *trial, Real truth);
void trial_output(Trial *trial, Real output);
void trial_matrix(Trial *trial, MatrixOperation operation, MatrixShape shape, const Real *left,
                  const Real *right, Real *result);
void trial_normal(Trial *trial, Real x, Real mean, Real sd);

Plan *subject_plan(Subject subject, unsigned passes, InstructionSet instructions);
PlanFacts subject_facts(Subject subject, unsigned passes);
double subject_log_density(Subject subject, const double *position);
/* Under each set of passes, each instruction set, and pinned. Gives whether the point was valid. */
bool subject_check(Subject subject);
/* The same, but only with no passes and with all. */
bool subject_check_large(Subject subject);
