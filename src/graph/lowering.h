/* What the files that write a routine share. */
#pragma once

#include "graph/routine.h"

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

/* In the routine that computes it. An element follows its call. */
static inline uint32_t home_slot(const Lowering *lowering, Symbol symbol) {
    const Node *node = graph_source(lowering->graph, symbol);
    uint32_t row = symbol_row(symbol);
    if (node->type.kind == NODE_ELEMENT)
        return *row_count(&lowering->slots, node_operand(node, row, 0).symbol) + 1 +
               (uint32_t)node_operand(node, row, 1).number;
    return node->type.kind == NODE_INPUT ? row : *row_count(&lowering->slots, symbol);
}

static inline uint32_t slot_of(const Lowering *lowering, Symbol symbol) {
    uint32_t slot = home_slot(lowering, symbol);
    if (lowering->shard == TRUNK || schedule_task(&lowering->schedule, symbol)->shard != TRUNK)
        return slot;
    return lowering->imported[slot / ROW_PADDING] * ROW_PADDING + slot % ROW_PADDING;
}

static inline uint32_t new_slots(Routine *routine, size_t count) {
    routine->slot_count += count;
    return (uint32_t)(routine->slot_count - count);
}

static inline uint32_t real_slot(Lowering *lowering, Real real) {
    if (real.symbol)
        return slot_of(lowering, real.symbol);
    uint32_t slot = new_slots(lowering->routine, 1);
    VECTOR_PUSH(lowering->routine->presets, (Preset){slot, real.number});
    return slot;
}

static inline bool passes_adjoint(const Node *node, size_t index) {
    if (node->columns[index].constant || node->type.kind != NODE_APPLY)
        return !node->columns[index].constant;
    return !operation_is_step(node->type.operation) && (node->type.operation != OP_SELECT || index > 0);
}

/* routine_blocks.c. A node's constants are taken before any of its blocks is lowered. */
void take_constants(Lowering *lowering, Node *node);
Step lower_block(Lowering *lowering, const Task *task);
/* Lets later blocks have its slots. */
void release_block(Lowering *lowering, const Block *block);

/* routine_fixed.c */
Step lower_tape(Lowering *lowering, const Task *task);
Step lower_matrix(Lowering *lowering, const Task *task);
