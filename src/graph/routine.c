/* Gives a schedule's rows their slots, and its turns their steps. */
#include "graph/routine.h"

#include <string.h>

/* The gap keeps blocks from sharing cache sets. */
enum { BLOCK_SLOTS = BLOCK_ROWS + ROW_PADDING, POOLED_ROWS = BLOCK_ROWS / 2 };
enum { CACHED_NUMBERS = 1 << 20 }; /* more than these come from memory at each gradient */

typedef struct Lowering {
    Graph *graph;
    Schedule schedule;
    Routine *trunk, *routine;  /* the second is being written */
    uint32_t shard;            /* its number */
    uint32_t *imported;        /* by line of the trunk, where the shard has it */
    RowCounts slots;           /* in the routine that computes the row */
    Step *steps;               /* by task */
    const double ***constants; /* by node and column, where they vary */
    VECTOR(uint32_t) spare_blocks;
    const double *last_weights;
    size_t last_weight_count;
} Lowering;

static Routine *routine_of(const Lowering *lowering, const Task *task) {
    return task->shard == TRUNK ? lowering->trunk : &lowering->trunk->shards[task->shard - 1];
}

/* In the routine that computes it. An element follows its call. */
static uint32_t home_slot(const Lowering *lowering, Symbol symbol) {
    const Node *node = graph_source(lowering->graph, symbol);
    uint32_t row = symbol_row(symbol);
    if (node->type.kind == NODE_ELEMENT)
        return *row_count(&lowering->slots, node_operand(node, row, 0).symbol) + 1 +
               (uint32_t)node_operand(node, row, 1).number;
    return node->type.kind == NODE_INPUT ? row : *row_count(&lowering->slots, symbol);
}

static uint32_t slot_of(const Lowering *lowering, Symbol symbol) {
    uint32_t slot = home_slot(lowering, symbol);
    if (lowering->shard == TRUNK || schedule_task(&lowering->schedule, symbol)->shard != TRUNK)
        return slot;
    return lowering->imported[slot / ROW_PADDING] * ROW_PADDING + slot % ROW_PADDING;
}

static uint32_t new_slots(Routine *routine, size_t count) {
    routine->slot_count += count;
    return (uint32_t)(routine->slot_count - count);
}

static uint32_t new_block_slots(Lowering *lowering, size_t rows) {
    if (rows >= POOLED_ROWS && lowering->spare_blocks.count)
        return lowering->spare_blocks.items[--lowering->spare_blocks.count];
    Routine *routine = lowering->routine;
    routine->slot_count = padded_rows(routine->slot_count);
    return new_slots(routine, rows >= POOLED_ROWS ? BLOCK_SLOTS : padded_rows(rows));
}

static uint32_t real_slot(Lowering *lowering, Real real) {
    if (real.symbol)
        return slot_of(lowering, real.symbol);
    uint32_t slot = new_slots(lowering->routine, 1);
    VECTOR_PUSH(lowering->routine->presets, (Preset){slot, real.number});
    return slot;
}

/* An aligned copy with zeros for padding, which the routine owns. */
static void *padded_copy(Routine *routine, const void *words, size_t count) {
    void *copy = memcpy(memory_new_aligned(padded_rows(count), sizeof(Word)), words, count * sizeof(Word));
    VECTOR_PUSH(routine->arrays, copy);
    return copy;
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

/* Aligns and pads the words where they lie, so that the data are never held twice. A scan's blocks may start
   at any row. */
static const double *adopt(Routine *routine, Word *words, size_t count) {
    double *memory = memory_resize(words, count + 2 * (size_t)ROW_PADDING, sizeof *memory);
    double *numbers = memory + -(uintptr_t)memory / sizeof *memory % ROW_PADDING;
    VECTOR_PUSH(routine->arrays, memory);
    memmove(numbers, memory, count * sizeof *memory);
    memset(numbers + count, 0, ROW_PADDING * sizeof *memory);
    return numbers;
}

static void take_constants(Lowering *lowering, Node *node) {
    const double **taken = lowering->constants[node->id] = NEW(const double *, node->type.width);
    for (size_t index = 0; index < node->type.width; index++) {
        Column *column = &node->columns[index];
        if (!column->constant || !column->items)
            continue;
        taken[index] = adopt(lowering->trunk, column->items, node->rows);
        column->items = NULL;
    }
}

static Operand block_operand(Lowering *lowering, const Column *column, const Task *task) {
    const double *numbers = lowering->constants[task->node->id][column - task->node->columns];
    if (numbers)
        return (Operand){ACCESS_NUMBERS, .numbers = numbers + task->first};
    if (column->constant)
        return (Operand){ACCESS_NUMBER, .number = column->first.number};
    uint32_t slots[BLOCK_ROWS] = {0};
    size_t rows = column_is_uniform(column) ? 1 : task->count;
    bool same = true, consecutive = true;
    for (size_t row = 0; row < rows; row++) {
        slots[row] = slot_of(lowering, column_at(column, task->first + row).symbol);
        same &= slots[row] == slots[0];
        consecutive &= slots[row] == slots[0] + row;
    }
    if (same || consecutive)
        return (Operand){same ? ACCESS_SLOT : ACCESS_RUN, .slot = slots[0]};
    for (size_t row = rows; row < padded_rows(rows); row++)
        slots[row] = slots[row % rows];
    lowering->trunk->cost += 0.7 * (double)rows;
    return (Operand){ACCESS_GATHER,
                     .slots = arena_copy(&lowering->trunk->arena, slots, padded_rows(rows), sizeof *slots)};
}

static bool passes_adjoint(const Node *node, size_t index) {
    if (node->columns[index].constant || node->type.kind != NODE_APPLY)
        return !node->columns[index].constant;
    return !operation_is_step(node->type.operation) && (node->type.operation != OP_SELECT || index > 0);
}

static void lower_operands(Lowering *lowering, const Task *task, Block *block) {
    const Node *node = task->node;
    block->operand_count = (uint32_t)node->type.width;
    for (size_t index = 0; index < node->type.width; index++) {
        Operand *operand = &block->operands[index];
        if (task->kind == TASK_SCAN && index == 1)
            *operand =
                (Operand){ACCESS_SLOT, .slot = slot_of(lowering, node_operand(node, task->first, 1).symbol)};
        else
            *operand = block_operand(lowering, &node->columns[index], task);
        if (task->kind == TASK_BLOCK && task->differentiated && passes_adjoint(node, index))
            operand->slopes = new_block_slots(lowering, task->count);
    }
}

static int term_rank(const LinearTerm *term) {
    return term->atom.access != ACCESS_SLOT ? 2 : term->coefficient.access == ACCESS_NUMBERS;
}

static void lower_terms(Lowering *lowering, const Task *task, Block *block) {
    const Column *columns = task->node->columns;
    size_t count = task->node->type.width / 2;
    LinearTerm *terms = NEW(LinearTerm, count), *next = ARENA_NEW(&lowering->trunk->arena, LinearTerm, count);
    block->operands[0] = block_operand(lowering, columns, task);
    for (size_t index = 0; index < count; index++)
        terms[index] = (LinearTerm){block_operand(lowering, &columns[1 + 2 * index], task),
                                    block_operand(lowering, &columns[2 + 2 * index], task)};
    const LinearTerm **starts[] = {&block->terms, &block->dense_terms, &block->other_terms};
    for (int rank = 0; rank < 3; rank++) {
        *starts[rank] = next;
        for (size_t index = 0; index < count; index++)
            if (term_rank(&terms[index]) == rank)
                *next++ = terms[index];
    }
    block->end_term = next;
    block->fetches_ahead =
        task->node->rows * (size_t)(block->other_terms - block->dense_terms) > CACHED_NUMBERS &&
        task->first + task->count + ROWS_AHEAD <= task->node->rows;
    free(terms);
}

static bool any_word(const void *words, size_t count) {
    static const Word zeros[BLOCK_ROWS];
    return memcmp(words, zeros, count * sizeof *zeros) != 0;
}

/* Blocks often have the same weights, which then stay in the cache. */
static void lower_marks(Lowering *lowering, const Task *task, Block *block) {
    const Node *node = task->node;
    size_t count = task->count;
    if (node->checks && any_word(node->checks + task->first, count))
        block->checks = padded_copy(lowering->trunk, node->checks + task->first, count);
    if (!node->weights || !any_word(node->weights + task->first, count))
        return;
    const void *weights = node->weights + task->first;
    if (count != lowering->last_weight_count ||
        memcmp(weights, lowering->last_weights, count * sizeof(Word)) != 0)
        lowering->last_weights = padded_copy(lowering->trunk, weights, count);
    lowering->last_weight_count = count;
    block->weights = lowering->last_weights;
    block->even_weights = memcmp(weights, (const Word *)weights + 1, (count - 1) * sizeof(Word)) == 0;
}

/* Runs that overlap would be added to in an order that depends on the lane count. */
static bool runs_overlap(const Operand *first, const Operand *second, size_t rows) {
    return first->access == ACCESS_RUN && second->access == ACCESS_RUN && first->slot < second->slot + rows &&
           second->slot < first->slot + rows;
}

static bool is_plain_terms(const Block *block) {
#define TERM_OPERATION(NAME, ...) [OP_##NAME] = true,
    static const bool has_kernel[OPERATION_COUNT] = {TERM_OPERATIONS(TERM_OPERATION)};
    bool plain = has_kernel[block->operation] && block->weights && !block->read && !block->checks;
    for (size_t index = 0; index < block->operand_count; index++) {
        plain &= block->operands[index].access != ACCESS_GATHER;
        for (size_t other = 0; other < index; other++)
            plain &= !runs_overlap(&block->operands[index], &block->operands[other], block->rows);
    }
    return plain;
}

static Step lower_block(Lowering *lowering, const Task *task) {
    const Node *node = task->node;
    Block *block = ARENA_NEW(&lowering->trunk->arena, Block, 1);
    *block = (Block){new_block_slots(lowering, task->count), (uint32_t)task->count, node->type.operation,
                     .read = task->readers || task->kind == TASK_SCAN};
    for (uint32_t row = 0; row < task->count; row++)
        lowering->slots.nodes[node->id][task->first + row] = block->slot + row;
    StepKind kind = task->kind == TASK_SCAN          ? STEP_SCAN
                    : node->type.kind == NODE_LINEAR ? STEP_LINEAR
                                                     : STEP_APPLY;
    if (kind == STEP_LINEAR)
        lower_terms(lowering, task, block);
    else
        lower_operands(lowering, task, block);
    lower_marks(lowering, task, block);
    return (Step){kind == STEP_APPLY && is_plain_terms(block) ? STEP_TERMS : kind, .block = block};
}

static void release_block(Lowering *lowering, const Block *block) {
    if (block->rows < POOLED_ROWS)
        return;
    VECTOR_PUSH(lowering->spare_blocks, block->slot);
    for (size_t index = 0; index < block->operand_count; index++)
        if (block->operands[index].slopes)
            VECTOR_PUSH(lowering->spare_blocks, block->operands[index].slopes);
}

typedef struct TapeWriter {
    VECTOR(uint32_t) code;
    VECTOR(Edge) edges;
} TapeWriter;

static void write_instruction(Lowering *lowering, TapeWriter *writer, Symbol symbol) {
    Routine *routine = lowering->routine;
    const Node *node = graph_source(lowering->graph, symbol);
    uint32_t row = symbol_row(symbol), result = slot_of(lowering, symbol);
    bool linear = node->type.kind == NODE_LINEAR;
    VECTOR_PUSH(writer->code, linear ? TAPE_LINEAR : node->type.operation);
    VECTOR_PUSH(writer->code, result);
    if (linear)
        VECTOR_PUSH(writer->code, (uint32_t)node->type.width / 2);
    for (size_t index = 0; index < node->type.width; index++) {
        Real operand = node_operand(node, row, index);
        if (!linear || !operand.symbol)
            VECTOR_PUSH(routine->slopes, operand.number);
        if (linear && !operand.symbol)
            continue;
        uint32_t slot = real_slot(lowering, operand);
        VECTOR_PUSH(writer->code, slot);
        if (passes_adjoint(node, index))
            VECTOR_PUSH(writer->edges, (Edge){result, slot, (uint32_t)routine->slopes.count - 1});
    }
}

static Step lower_tape(Lowering *lowering, const Task *task) {
    Arena *arena = &lowering->trunk->arena;
    TapeWriter writer = {0};
    Tape *tape = ARENA_NEW(arena, Tape, 1);
    tape->first_slope = lowering->routine->slopes.count;
    for (size_t index = 0; index < task->count; index++)
        write_instruction(lowering, &writer, lowering->schedule.scalars.items[task->first + index]);
    tape->code = arena_copy(arena, writer.code.items, writer.code.count, sizeof(uint32_t));
    tape->end_code = tape->code + writer.code.count;
    tape->edges = arena_copy(arena, writer.edges.items, writer.edges.count, sizeof(Edge));
    tape->end_edge = tape->edges + writer.edges.count;
    free(writer.code.items);
    free(writer.edges.items);
    return (Step){STEP_TAPE, .tape = tape};
}

static bool lies_in_order(const Lowering *lowering, const Task *task, size_t first, size_t count) {
    const Node *node = task->node;
    Symbol start = count ? node_operand(node, task->first, first).symbol : 0;
    for (size_t entry = 0; start && entry < count; entry++) {
        Symbol symbol = node_operand(node, task->first, first + entry).symbol;
        if ((first || matrix_reads(node->type.matrix, node->type.shape, entry)) &&
            (!symbol || slot_of(lowering, symbol) != slot_of(lowering, start) + entry))
            return false;
    }
    return start;
}

typedef VECTOR(Move) Moves;

static uint32_t matrix_operand(Lowering *lowering, const Task *task, size_t first, size_t count,
                               Moves *moves) {
    if (lies_in_order(lowering, task, first, count))
        return slot_of(lowering, node_operand(task->node, task->first, first).symbol);
    uint32_t slot = new_slots(lowering->routine, count);
    for (uint32_t entry = 0; entry < count; entry++) {
        Real operand = node_operand(task->node, task->first, first + entry);
        if (operand.symbol)
            VECTOR_PUSH(*moves, (Move){slot_of(lowering, operand.symbol), slot + entry});
        else
            VECTOR_PUSH(lowering->routine->presets, (Preset){slot + entry, operand.number});
    }
    return slot;
}

static Step lower_matrix(Lowering *lowering, const Task *task) {
    Routine *routine = lowering->routine;
    const NodeType *type = &task->node->type;
    MatrixSizes sizes = matrix_sizes(type->matrix, type->shape);
    MatrixStep *step = ARENA_NEW(&lowering->trunk->arena, MatrixStep, 1);
    *step =
        (MatrixStep){type->matrix, type->shape, .held = lowering->slots.nodes[task->node->id][task->first]};
    step->scratch = new_slots(routine, matrix_scratch_size(type->matrix, type->shape));
    Moves moves = {0};
    step->first_own = (uint32_t)routine->slot_count;
    step->left = matrix_operand(lowering, task, 0, sizes.left, &moves);
    step->right = matrix_operand(lowering, task, sizes.left, sizes.right, &moves);
    step->own_count = (uint32_t)routine->slot_count - step->first_own;
    step->moves = arena_copy(&lowering->trunk->arena, moves.items, moves.count, sizeof(Move));
    step->end_move = step->moves + moves.count;
    free(moves.items);
    return (Step){STEP_MATRIX, .matrix = step};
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
