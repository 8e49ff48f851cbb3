/* The steps whose results have fixed slots: tapes and matrix calls. */
#include "graph/lowering.h"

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

Step lower_tape(Lowering *lowering, const Task *task) {
    Arena *arena = &lowering->trunk->arena;
    TapeWriter writer = {};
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

Step lower_matrix(Lowering *lowering, const Task *task) {
    Routine *routine = lowering->routine;
    const NodeType *type = &task->node->type;
    MatrixSizes sizes = matrix_sizes(type->matrix, type->shape);
    MatrixStep *step = ARENA_NEW(&lowering->trunk->arena, MatrixStep, 1);
    *step =
        (MatrixStep){type->matrix, type->shape, .held = lowering->slots.nodes[task->node->id][task->first]};
    step->scratch = new_slots(routine, matrix_scratch_size(type->matrix, type->shape));
    Moves moves = {};
    step->first_own = (uint32_t)routine->slot_count;
    step->left = matrix_operand(lowering, task, 0, sizes.left, &moves);
    step->right = matrix_operand(lowering, task, sizes.left, sizes.right, &moves);
    step->own_count = (uint32_t)routine->slot_count - step->first_own;
    step->moves = arena_copy(&lowering->trunk->arena, moves.items, moves.count, sizeof(Move));
    step->end_move = step->moves + moves.count;
    free(moves.items);
    return (Step){STEP_MATRIX, .matrix = step};
}
