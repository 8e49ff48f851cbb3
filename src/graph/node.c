#include "graph/node.h"

Node *graph_add_node(Graph *graph, const NodeType *type) {
    Node *node = NEW(Node, 1);
    node->id = (uint32_t)graph->nodes.count;
    node->site = graph->rewritten ? graph->rewritten->site : graph->algebra.site;
    node->type = *type;
    node->range = RANGE_UNKNOWN;
    VECTOR_PUSH(graph->nodes, node);
    return node;
}

void graph_note(const Graph *graph, const Node *node, Rewrite rewrite, size_t rows) {
    if (!graph->ledger)
        return;
    VECTOR_EXTEND(*graph->ledger, node->site + (size_t)1);
    graph->ledger->items[node->site].rows[rewrite] += rows;
}

static void *resized(void *words, size_t capacity) {
    return words ? memory_resize(words, capacity, sizeof(Word)) : NULL;
}

static void grow(Node *node) {
    node->capacity = node->capacity ? 2 * node->capacity : 4;
    if (!node->columns)
        node->columns = NEW(Column, node->type.width);
    for (size_t index = 0; index < node->type.width; index++)
        node->columns[index].items = resized(node->columns[index].items, node->capacity);
    node->weights = resized(node->weights, node->capacity);
    node->checks = resized(node->checks, node->capacity);
    node->pinned = resized(node->pinned, node->capacity);
}

static void break_pattern(Column *column, size_t row, Word word, size_t capacity) {
    if (row == 0) {
        column->first = word;
    } else if (row == 1 && !column->constant) {
        column->stride = word.symbol - column->first.symbol;
    } else {
        Word *items = memory_resize(NULL, capacity, sizeof *items);
        for (size_t earlier = 0; earlier < row; earlier++)
            items[earlier] = column_at(column, earlier);
        items[row] = word;
        column->items = items;
    }
}

static inline void column_push(Column *column, size_t row, Word word, size_t capacity) {
    if (column->items)
        column->items[row] = word;
    else if (column_at(column, row).symbol != word.symbol)
        break_pattern(column, row, word, capacity);
}

Symbol node_append(Node *node, const Real *operands) {
    uint32_t row = node->rows++;
    if (row == node->capacity)
        grow(node);
    for (size_t index = 0; index < node->type.width; index++) {
        Real operand = operands[index];
        node->columns[index].constant = !operand.symbol;
        Word word = operand.symbol ? (Word){operand.symbol} : (Word){.number = operand.number};
        column_push(&node->columns[index], row, word, node->capacity);
    }
    if (node->weights)
        node->weights[row] = 0;
    if (node->checks)
        node->checks[row] = 0;
    return symbol_at(node, row);
}

void node_add_weight(Node *node, size_t row, double weight) {
    if (!node->weights)
        node->weights = NEW(double, node->capacity);
    node->weights[row] = weight_sum(node->weights[row], weight);
}

void node_add_check(Node *node, size_t row, Check check) {
    if (!node->checks)
        node->checks = NEW(Check, node->capacity);
    node->checks[row] = check_earliest(node->checks[row], check);
}

void node_move_marks(Node *node, size_t row, Node *target, size_t target_row) {
    if (node_is_term(node, row)) {
        node_add_weight(target, target_row, node->weights[row]);
        node->weights[row] = 0;
    }
    if (node_is_checked(node, row)) {
        node_add_check(target, target_row, node->checks[row]);
        node->checks[row] = 0;
    }
}

Symbol node_copy_row(Graph *graph, const Node *node, size_t row, Node *target) {
    VECTOR_RESERVE(graph->row, node->type.width);
    for (size_t index = 0; index < node->type.width; index++)
        graph->row.items[index] = node_operand(node, row, index);
    return node_append(target, graph->row.items);
}

void node_clear(Node *node) {
    for (size_t index = 0; node->columns && index < node->type.width; index++)
        free(node->columns[index].items);
    free(node->columns);
    free(node->weights);
    free(node->checks);
    free(node->pinned);
    *node = (Node){.id = node->id, .type = node->type};
}

void renaming_set(Renaming *renaming, const Node *node, size_t row, Symbol replacement) {
    if (node->id >= renaming->count)
        VECTOR_EXTEND(*renaming, node->id + 1);
    if (!renaming->items[node->id])
        renaming->items[node->id] = NEW(Symbol, node->rows);
    renaming->items[node->id][row] = replacement;
}

static void rename_column(const Renaming *renaming, const Node *node, Column *column) {
    uint32_t source = column_source(column, node->rows);
    if (source && (source >= renaming->count || !renaming->items[source]))
        return;
    Column renamed = {};
    size_t rows = column_is_uniform(column) ? 1 : node->rows;
    for (size_t row = 0; row < rows; row++)
        column_push(&renamed, row, (Word){renaming_find(renaming, column_at(column, row).symbol)},
                    node->capacity);
    free(column->items);
    *column = renamed;
}

void renaming_apply(const Renaming *renaming, Node *node) {
    if (!renaming->count || !node->rows)
        return;
    EACH_SYMBOL_COLUMN(column, node)
        rename_column(renaming, node, column);
}

void renaming_finish(Renaming *renaming, Graph *graph) {
    for (size_t id = 0; id < graph->nodes.count; id++)
        renaming_apply(renaming, graph->nodes.items[id]);
    for (size_t index = 0; index < graph->outputs.count; index++)
        graph->outputs.items[index].symbol = renaming_find(renaming, graph->outputs.items[index].symbol);
    for (size_t id = 0; id < renaming->count; id++)
        free(renaming->items[id]);
    free(renaming->items);
}
