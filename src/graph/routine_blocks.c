/* The steps over blocks of rows. */
#include "graph/lowering.h"

#include <string.h>

/* The gap keeps blocks from sharing cache sets. */
enum { BLOCK_SLOTS = BLOCK_ROWS + ROW_PADDING, POOLED_ROWS = BLOCK_ROWS / 2 };
enum { CACHED_NUMBERS = 1 << 20 }; /* more than these come from memory at each gradient */

static uint32_t new_block_slots(Lowering *lowering, size_t rows) {
    if (rows >= POOLED_ROWS && lowering->spare_blocks.count)
        return lowering->spare_blocks.items[--lowering->spare_blocks.count];
    Routine *routine = lowering->routine;
    routine->slot_count = padded_rows(routine->slot_count);
    return new_slots(routine, rows >= POOLED_ROWS ? BLOCK_SLOTS : padded_rows(rows));
}

/* An aligned copy with zeros for padding, which the routine owns. */
static void *padded_copy(Routine *routine, const void *words, size_t count) {
    void *copy = memcpy(memory_new_aligned(padded_rows(count), sizeof(Word)), words, count * sizeof(Word));
    VECTOR_PUSH(routine->arrays, copy);
    return copy;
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

void take_constants(Lowering *lowering, Node *node) {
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
    uint32_t slots[BLOCK_ROWS] = {};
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

Step lower_block(Lowering *lowering, const Task *task) {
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

void release_block(Lowering *lowering, const Block *block) {
    if (block->rows < POOLED_ROWS)
        return;
    VECTOR_PUSH(lowering->spare_blocks, block->slot);
    for (size_t index = 0; index < block->operand_count; index++)
        if (block->operands[index].slopes)
            VECTOR_PUSH(lowering->spare_blocks, block->operands[index].slopes);
}
