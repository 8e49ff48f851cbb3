#include "graph/passes.h"

enum {
    SHORT_NODE = 32,
    TRIAL_ROWS = 1 << 16, /* a node that repeats itself too little in these is searched no further */
};

typedef struct Merge {
    Graph *graph;
    WordTable first_rows; /* by hash */
    Renaming equals;
    uint32_t *repeats; /* by node */
} Merge;

static uint64_t canonical_word(const Merge *merge, const Column *column, size_t row) {
    Symbol word = column_at(column, row).symbol;
    return column->constant ? word : renaming_find(&merge->equals, word);
}

static bool types_are_equal(const NodeType *first, const NodeType *second) {
    return first->kind == second->kind && first->operation == second->operation &&
           first->matrix == second->matrix && first->width == second->width &&
           first->shape.rows == second->shape.rows && first->shape.columns == second->shape.columns;
}

static bool rows_are_equal(const Merge *merge, const Node *node, size_t row, Symbol other) {
    const Node *other_node = graph_source(merge->graph, other);
    if (!types_are_equal(&node->type, &other_node->type))
        return false;
    for (size_t index = 0; index < node->type.width; index++) {
        const Column *column = &node->columns[index], *other_column = &other_node->columns[index];
        if (column->constant != other_column->constant ||
            canonical_word(merge, column, row) != canonical_word(merge, other_column, symbol_row(other)))
            return false;
    }
    return true;
}

static void find_equals(Merge *merge, const Run *run) {
    const Node *node = run->node;
    uint64_t seed = hash_combine(0, node->type.kind << 24 | node->type.matrix << 16 | node->type.operation);
    EACH_ROW(row, run) {
        if (row >= TRIAL_ROWS && merge->repeats[node->id] < row / 16)
            return;
        uint64_t hash = seed;
        for (size_t index = 0; index < node->type.width; index++)
            hash += hash_combine(index, canonical_word(merge, &node->columns[index], row));
        Symbol first = word_table_intern(&merge->first_rows, hash, symbol_at(node, row));
        if (first != symbol_at(node, row) && rows_are_equal(merge, node, row, first)) {
            renaming_set(&merge->equals, node, row, first);
            merge->repeats[node->id]++;
        }
    }
}

/* Readers of a merged node must gather from it, so it has to shrink by more than a node of terms does. */
static void merge_node(Merge *merge, Node *node) {
    size_t repeats = merge->repeats[node->id];
    bool always =
        node->rows < SHORT_NODE || node->type.kind == NODE_MATRIX || node->type.kind == NODE_ELEMENT;
    Symbol *equals = merge->equals.items[node->id];
    bool merges = always || 8 * repeats >= node->rows;
    graph_note(merge->graph, node, REWRITE_MERGED, merges ? repeats : 0);
    for (size_t row = 0; merges && row < node->rows; row++)
        if (equals[row])
            node_move_marks(node, row, graph_source(merge->graph, equals[row]), symbol_row(equals[row]));
    if (!always && 5 * repeats < 2 * (size_t)node->rows) {
        free(equals);
        merge->equals.items[node->id] = NULL;
    }
}

void pass_merge_rows(Graph *graph) {
    Order order = order_new(graph);
    Merge merge = {graph, .repeats = NEW(uint32_t, graph->nodes.count)};
    for (size_t index = 0; index < order.runs.count; index++)
        if (order.runs.items[index].node->type.kind != NODE_INPUT)
            find_equals(&merge, &order.runs.items[index]);
    for (size_t id = 0; id < merge.equals.count; id++)
        if (merge.equals.items[id])
            merge_node(&merge, graph->nodes.items[id]);
    renaming_finish(&merge.equals, graph);
    word_table_free(&merge.first_rows);
    free(merge.repeats);
    order_free(&order);
}
