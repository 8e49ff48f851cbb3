/* Gives a schedule's rows their slots, and its turns their steps. */
#include "graph/lowering.h"

static Routine *routine_of(const Lowering *lowering, const Task *task) {
    return task->shard == TRUNK ? lowering->trunk : &lowering->trunk->shards[task->shard - 1];
}

static void place_fixed_rows(Lowering *lowering) {
    Routine *routine = lowering->routine;
    const Schedule *schedule = &lowering->schedule;
    const Task *tasks = schedule->tasks.items, *end = tasks + schedule->tasks.count;
    new_slots(routine, routine->input_count);
    for (const Task *task = tasks; task < end; task++)
        for (size_t index = 0;
             task->shard == lowering->shard && task->kind == TASK_TAPE && index < task->count; index++)
            *row_count(&lowering->slots, schedule->scalars.items[task->first + index]) =
                new_slots(routine, 1);
    for (const Task *task = tasks; task < end; task++)
        if (task->shard == lowering->shard && task->kind == TASK_MATRIX)
            lowering->slots.nodes[task->node->id][task->first] =
                new_slots(routine, 1 + matrix_sizes(task->node->type.matrix, task->node->type.shape).result);
    routine->fixed_count = routine->slot_count = padded_rows(routine->slot_count + !routine->slot_count);
    routine->weights = memory_new_aligned(routine->fixed_count - routine->first_weighted, sizeof(double));
}

static bool is_in_blocks(const Lowering *lowering, const Node *node) {
    TaskKind kind = node->rows ? schedule_task(&lowering->schedule, symbol_at(node, 0))->kind : TASK_TAPE;
    return kind == TASK_BLOCK || kind == TASK_SCAN;
}

static void mark_fixed_rows(Lowering *lowering, const Node *node) {
    for (uint32_t row = 0; row < node->rows; row++) {
        Routine *routine = routine_of(lowering, schedule_task(&lowering->schedule, symbol_at(node, row)));
        uint32_t slot = home_slot(lowering, symbol_at(node, row));
        double *weight = &routine->weights[slot - routine->first_weighted];
        if (node_is_term(node, row))
            *weight = weight_sum(*weight, node->weights[row]);
        if (node_is_checked(node, row))
            VECTOR_PUSH(routine->checks, (SlotCheck){slot, node->checks[row]});
    }
}

static void lower_turn(Lowering *lowering, Turn turn) {
    const Task *task = &lowering->schedule.tasks.items[turn.task];
    Step *step = &lowering->steps[turn.task];
    if (task->kind == TASK_INPUTS)
        return;
    if (!turn.backwards)
        *step = task->kind == TASK_SHARDS   ? (Step){.kind = STEP_SHARDS}
                : task->kind == TASK_TAPE   ? lower_tape(lowering, task)
                : task->kind == TASK_MATRIX ? lower_matrix(lowering, task)
                                            : lower_block(lowering, task);
    step->backwards = turn.backwards;
    if (!turn.backwards || (task->differentiated && step->kind != STEP_TERMS))
        VECTOR_PUSH(lowering->routine->steps, *step);
    if (turn.backwards && (task->kind == TASK_BLOCK || task->kind == TASK_SCAN) &&
        !lowering->graph->outputs.count)
        release_block(lowering, step->block);
}

static void mark_import(void *context, Symbol symbol) {
    Lowering *lowering = context;
    if (schedule_task(&lowering->schedule, symbol)->shard == TRUNK)
        lowering->imported[home_slot(lowering, symbol) / ROW_PADDING] = true;
}

/* Lines keep their order, so that a run stays one. */
static void find_imports(Lowering *lowering, const Turn *first, const Turn *end) {
    const Schedule *schedule = &lowering->schedule;
    Routine *shard = lowering->routine;
    size_t line_count = padded_rows(lowering->trunk->slot_count) / ROW_PADDING;
    free(lowering->imported);
    lowering->imported = NEW(uint32_t, line_count);
    for (const Turn *turn = first; turn < end; turn++)
        if (!turn->backwards)
            task_visit_operands(schedule, lowering->graph, &schedule->tasks.items[turn->task], mark_import,
                                lowering);
    for (uint32_t line = 0; line < line_count; line++) {
        if (!lowering->imported[line])
            continue;
        lowering->imported[line] = (uint32_t)shard->imports.count;
        VECTOR_PUSH(shard->imports, line);
    }
    shard->input_count = shard->first_weighted = shard->imports.count * ROW_PADDING;
}

/* The trunk or the shard whose turns begin at `first`. Gives where they end. */
static const Turn *lower_routine(Lowering *lowering, const Turn *first) {
    const Schedule *schedule = &lowering->schedule;
    const Task *tasks = schedule->tasks.items;
    Routine *routine = lowering->routine = routine_of(lowering, &tasks[first->task]);
    lowering->shard = tasks[first->task].shard;
    lowering->spare_blocks.count = 0;
    const Turn *end = first;
    while (end < schedule->turns.items + schedule->turns.count && tasks[end->task].shard == lowering->shard)
        end++;
    if (lowering->shard != TRUNK)
        find_imports(lowering, first, end);
    place_fixed_rows(lowering);
    lowering->trunk->cost += 10 + 0.1 * (double)routine->fixed_count;
    for (const Turn *turn = first; turn < end; turn++) {
        lowering->trunk->cost += turn->backwards ? 0 : tasks[turn->task].cost;
        lower_turn(lowering, *turn);
    }
    for (size_t index = 0; index < lowering->graph->outputs.count; index++)
        VECTOR_PUSH(routine->outputs, real_slot(lowering, lowering->graph->outputs.items[index]));
    new_slots(routine, ROW_PADDING); /* a run may be read past its end */
    return end;
}

Routine routine_new(Graph *graph) {
    Routine trunk;
    Lowering lowering = {graph, schedule_new(graph), &trunk, .slots = row_counts_new(graph)};
    const Schedule *schedule = &lowering.schedule;
    trunk = (Routine){.input_count = graph->nodes.items[INPUT_NODE]->rows,
                      .constant = graph->constant,
                      .failure = graph->failure,
                      .shards = NEW(Routine, schedule->shard_count),
                      .shard_count = schedule->shard_count,
                      .node_count = schedule->vector_node_count,
                      .scalar_count = schedule->scalars.count};
    lowering.constants = NEW(const double **, graph->nodes.count);
    for (size_t id = 0; id < graph->nodes.count; id++)
        if (is_in_blocks(&lowering, graph->nodes.items[id]))
            take_constants(&lowering, graph->nodes.items[id]);
    lowering.steps = NEW(Step, schedule->tasks.count);
    for (const Turn *turn = schedule->turns.items; turn < schedule->turns.items + schedule->turns.count;)
        turn = lower_routine(&lowering, turn);
    for (size_t id = 0; id < graph->nodes.count; id++)
        if (!is_in_blocks(&lowering, graph->nodes.items[id]))
            mark_fixed_rows(&lowering, graph->nodes.items[id]);
    for (size_t id = 0; id < graph->nodes.count; id++)
        free(lowering.constants[id]);
    free(lowering.constants);
    free(lowering.imported);
    free(lowering.steps);
    free(lowering.spare_blocks.items);
    row_counts_free(&lowering.slots);
    schedule_free(&lowering.schedule);
    graph_free(graph);
    return trunk;
}

static void free_own(Routine *routine) {
    for (size_t index = 0; index < routine->arrays.count; index++)
        free(routine->arrays.items[index]);
    free(routine->arrays.items);
    free(routine->steps.items);
    free(routine->weights);
    free(routine->checks.items);
    free(routine->outputs.items);
    free(routine->presets.items);
    free(routine->imports.items);
    free(routine->slopes.items);
    arena_free(&routine->arena);
}

void routine_free(Routine *routine) {
    for (size_t index = 0; index < routine->shard_count; index++)
        free_own(&routine->shards[index]);
    free(routine->shards);
    free_own(routine);
}
