/* A graph, optimised and scheduled onto kernels. A plan is immutable; each thread has its own evaluator. */
#pragma once

#include "base/sharing.h"
#include "graph/builder.h"
#include "graph/ledger.h"

typedef enum Pass {
    PASS_MERGE_ROWS = 1 << 0,
    PASS_COLLAPSE_AFFINE = 1 << 1,
    PASS_SUFFICIENT_STATISTICS = 1 << 2,
    /* These two are made before there is a graph. */
    PASS_RECENTRE = 1 << 3,
    PASS_DRAW_FORWARD = 1 << 4,
    PASS_ALL = (1 << 5) - 1,
} Pass;

typedef struct Plan Plan;
typedef struct Evaluator Evaluator;

typedef struct PlanFacts {
    size_t input_count, output_count;
    size_t node_count;   /* vector steps */
    size_t scalar_count; /* operations left on the scalar tape */
    size_t shard_count;  /* that a gradient is cut into; 0 if it is not */
    double cost;         /* of a gradient, in rough nanoseconds, counted and never timed */
} PlanFacts;

/* Consumes the graph. `passes` is a set of Pass. */
Plan *plan_compile(Graph *graph, unsigned passes, InstructionSet instructions);
void plan_free(Plan *plan);
PlanFacts plan_facts(const Plan *plan);
/* Of the log density. */
const Ledger *plan_ledger(const Plan *plan);

Evaluator *evaluator_new(const Plan *plan);
/* Lets others help with a large gradient. The evaluator then belongs to this thread, which must free it. */
Evaluator *evaluator_new_shared(const Plan *plan, Sharing sharing);
void evaluator_free(Evaluator *evaluator);
/* The log density, with every constant, and its gradient. NaN where a requirement fails or a term is NaN. */
double evaluator_gradient(Evaluator *evaluator, const double *position, double *gradient);
/* After a NaN: whether a requirement failed in that evaluation, and the site of the earliest that did. */
bool evaluator_blame(const Evaluator *evaluator, uint32_t *site);
/* Computes only what the outputs need. */
void evaluator_outputs(Evaluator *evaluator, const double *position, double *outputs);
