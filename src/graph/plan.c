#include "graph/plan.h"

#include "graph/passes.h"
#include "graph/shards.h"

#include <string.h>

struct Plan {
    Routine density, outputs;
    const Runner *runner;
    Ledger ledger;
};

struct Evaluator {
    const Plan *plan;
    Workspace density, outputs;
};

static const struct {
    unsigned needs; /* a set of Pass */
    void (*run)(Graph *graph);
} pipeline[] = {
    {PASS_COLLAPSE_AFFINE, pass_shorten_recurrences},
    {PASS_COLLAPSE_AFFINE, pass_collapse_affine},
    {PASS_MERGE_ROWS, regroup_drop_dead_rows},
    {PASS_MERGE_ROWS, pass_merge_rows},
    {PASS_SUFFICIENT_STATISTICS, pass_sufficient_statistics},
    {0, regroup_drop_dead_rows},
    {0, regroup_for_vectors},
    {0, pass_sort_rows},
};

static Routine compile(Graph *graph, unsigned passes) {
    graph->pinned = false;
    for (size_t index = 0; index < COUNT_OF(pipeline); index++)
        if (!(pipeline[index].needs & ~passes))
            pipeline[index].run(graph);
    return routine_new(graph);
}

Plan *plan_compile(Graph *graph, unsigned passes, InstructionSet instructions) {
    Plan *plan = NEW(Plan, 1);
    plan->outputs = compile(regroup_take_outputs(graph), passes);
    graph->ledger = &plan->ledger;
    plan->density = compile(graph, passes);
    plan->runner = LANES_PICK(graph_runner, instructions);
    return plan;
}

void plan_free(Plan *plan) {
    if (!plan)
        return;
    routine_free(&plan->density);
    routine_free(&plan->outputs);
    free(plan->ledger.items);
    free(plan);
}

const Ledger *plan_ledger(const Plan *plan) {
    return &plan->ledger;
}

PlanFacts plan_facts(const Plan *plan) {
    const Routine *density = &plan->density;
    return (PlanFacts){density->input_count,  plan->outputs.outputs.count, density->node_count,
                       density->scalar_count, density->shard_count,        density->cost};
}

static Workspace workspace_for(const Routine *routine) {
    Workspace workspace = workspace_new(routine->slot_count, routine->slopes.count);
    workspace_reset(&workspace, routine);
    return workspace;
}

static double run_at(const Plan *plan, const Routine *routine, Workspace *workspace, const double *position) {
    if (routine->input_count)
        memcpy(workspace->values, position, routine->input_count * sizeof *position);
    return plan->runner->run(routine, workspace);
}

Evaluator *evaluator_new(const Plan *plan) {
    return evaluator_new_shared(plan, (Sharing){});
}

Evaluator *evaluator_new_shared(const Plan *plan, Sharing sharing) {
    Evaluator *evaluator = memory_new_aligned(1, sizeof *evaluator);
    *evaluator = (Evaluator){plan, workspace_for(&plan->density), workspace_for(&plan->outputs)};
    evaluator->density.shards = shards_new(&plan->density, plan->runner, &evaluator->density, sharing);
    return evaluator;
}

void evaluator_free(Evaluator *evaluator) {
    if (!evaluator)
        return;
    shards_free(evaluator->density.shards);
    workspace_free(&evaluator->density);
    workspace_free(&evaluator->outputs);
    free(evaluator);
}

double evaluator_gradient(Evaluator *evaluator, const double *position, double *gradient) {
    const Plan *plan = evaluator->plan;
    double log_density = run_at(plan, &plan->density, &evaluator->density, position);
    if (plan->density.input_count)
        memcpy(gradient, evaluator->density.adjoints, plan->density.input_count * sizeof *gradient);
    return log_density;
}

bool evaluator_blame(const Evaluator *evaluator, uint32_t *site) {
    if (evaluator->density.failure)
        *site = (uint32_t)evaluator->density.failure;
    return evaluator->density.failure;
}

void evaluator_outputs(Evaluator *evaluator, const double *position, double *outputs) {
    const Routine *routine = &evaluator->plan->outputs;
    run_at(evaluator->plan, routine, &evaluator->outputs, position);
    for (size_t index = 0; index < routine->outputs.count; index++)
        outputs[index] = evaluator->outputs.values[routine->outputs.items[index]];
}
