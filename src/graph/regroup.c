/* Moves rows between nodes, which changes no value. */
#include "graph/passes.h"

enum {
    WIDE_CYCLE = 6,        /* rows of one node at one depth, on average */
    ROWS_FOR_A_SPLIT = 64, /* each further part must be paid for by this many */
    SYMBOL_PARTS = 32,
};

static const uint32_t dropped = UINT32_MAX;

/* Moves the rows with each label to a new node. */
static void split(Graph *graph, Renaming *renaming, Node *node, const uint32_t *labels) {
    WordTable parts = {};
    for (uint32_t row = 0; row < node->rows; row++) {
        if (labels[row] == dropped)
            continue;
        Node *part = graph_keyed_node(graph, &parts, labels[row], &node->type);
        part->site = node->site;
        Symbol moved = node_copy_row(graph, node, row, part);
        node_move_marks(node, row, part, symbol_row(moved));
        renaming_set(renaming, node, row, moved);
    }
    word_table_free(&parts);
    node_clear(node);
}

void regroup_drop_dead_rows(Graph *graph) {
    Order order = order_new(graph);
    RowCounts uses = order_uses(&order, graph);
    Renaming renaming = {};
    for (size_t id = INPUT_NODE + 1; id < uses.count; id++) {
        Node *node = graph->nodes.items[id];
        uint32_t *labels = uses.nodes[id], dead = 0;
        for (size_t row = 0; row < node->rows; row++) {
            labels[row] = row_is_live(&uses, node, row) ? 0 : dropped;
            dead += labels[row] == dropped;
        }
        if (dead == node->rows)
            node_clear(node);
        else if (dead)
            split(graph, &renaming, node, labels);
    }
    renaming_finish(&renaming, graph);
    row_counts_free(&uses);
    order_free(&order);
}

static bool is_wide(const Order *order, const Component *component) {
    if (!component->depth || component->rows < (size_t)WIDE_CYCLE * component->depth)
        return false;
    WordTable levels = {};
    EACH_RUN(run, order, component)
        EACH_ROW(row, run)
            word_table_number(&levels, symbol_at(run->node, order->depths.nodes[run->node->id][row]));
    size_t count = levels.count;
    word_table_free(&levels);
    return component->rows >= WIDE_CYCLE * count;
}

static void split_wide_cycles(Graph *graph) {
    Order order = order_new(graph);
    Renaming renaming = {};
    for (size_t index = 0; index < order.components.count; index++) {
        const Component *component = &order.components.items[index];
        if (!is_wide(&order, component))
            continue;
        EACH_RUN(run, &order, component)
            if (run->node->rows)
                split(graph, &renaming, run->node, order.depths.nodes[run->node->id]);
    }
    renaming_finish(&renaming, graph);
    order_free(&order);
}

typedef struct Partition {
    uint32_t *labels, *trial;
    size_t count;
} Partition;

/* Tells rows apart by their operand's symbol, shifted, unless that makes more than `limit` parts. */
static bool refine(Partition *partition, const Node *node, const Column *column, int shift, size_t limit) {
    WordTable parts = {};
    for (size_t row = 0; row < node->rows && parts.count <= limit; row++) {
        uint64_t key = hash_combine(partition->labels[row], column_at(column, row).symbol >> shift);
        partition->trial[row] = word_table_number(&parts, key);
    }
    bool fits = parts.count <= limit;
    if (fits)
        *partition = (Partition){partition->trial, partition->labels, parts.count};
    word_table_free(&parts);
    return fits;
}

static void split_by_operands(Graph *graph, Renaming *renaming, Node *node) {
    size_t limit = 1 + node->rows / ROWS_FOR_A_SPLIT;
    bool gathers = false, streams = false;
    EACH_SYMBOL_COLUMN(column, node) {
        gathers |= column->items || column->stride > 1;
        streams |= !column->items && column->stride == 1;
    }
    if (!gathers)
        return;
    Partition partition = {NEW(uint32_t, node->rows), NEW(uint32_t, node->rows), 1};
    EACH_SYMBOL_COLUMN(column, node) {
        if (column_source(column, node->rows))
            continue;
        /* Splitting by symbol would turn an operand that is read in order into a gather. */
        if (streams || !refine(&partition, node, column, 0, limit < SYMBOL_PARTS ? limit : SYMBOL_PARTS))
            refine(&partition, node, column, 32, limit);
    }
    if (partition.count > 1)
        split(graph, renaming, node, partition.labels);
    free(partition.labels);
    free(partition.trial);
}

void regroup_for_vectors(Graph *graph) {
    split_wide_cycles(graph);
    Order order = order_new(graph);
    Renaming renaming = {};
    for (size_t index = 0; index < order.components.count; index++) {
        const Component *component = &order.components.items[index];
        Node *node = order.runs.items[component->first_run].node;
        bool vector = node->type.kind == NODE_APPLY || node->type.kind == NODE_LINEAR;
        if (component->depth || !vector || node->rows < ROWS_FOR_A_SPLIT)
            continue;
        renaming_apply(&renaming, node);
        split_by_operands(graph, &renaming, node);
    }
    renaming_finish(&renaming, graph);
    order_free(&order);
}

static bool *nodes_behind_outputs(const Graph *graph) {
    Sources sources = sources_new(graph);
    bool *needed = NEW(bool, graph->nodes.count);
    VECTOR(uint32_t) pending = {};
    VECTOR_PUSH(pending, INPUT_NODE);
    for (size_t index = 0; index < graph->outputs.count; index++)
        VECTOR_PUSH(pending, symbol_node(graph->outputs.items[index].symbol));
    while (pending.count) {
        uint32_t id = pending.items[--pending.count];
        for (size_t index = sources.starts[id]; !needed[id] && index < sources.starts[id + 1]; index++)
            VECTOR_PUSH(pending, sources.ids.items[index]);
        needed[id] = true;
    }
    free(pending.items);
    sources_free(&sources);
    return needed;
}

Graph *regroup_take_outputs(Graph *graph) {
    bool *needed = nodes_behind_outputs(graph);
    Graph *taken = graph_new();
    for (size_t id = INPUT_NODE; id < graph->nodes.count; id++) {
        const Node *node = graph->nodes.items[id];
        Node *copy = id == INPUT_NODE ? taken->nodes.items[id] : graph_add_node(taken, &node->type);
        for (size_t row = 0; needed[id] && row < node->rows; row++)
            node_copy_row(taken, node, row, copy);
    }
    free(needed);
    taken->outputs = graph->outputs;
    graph->outputs = (Reals){};
    return taken;
}
