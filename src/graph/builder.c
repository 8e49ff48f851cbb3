/* Rolls scalar operations up into nodes as they arrive. */
#include "graph/building.h"

enum { SHORT_DOT = 16, ANY_ORIGIN = 1 };

Node *builder_node(Graph *graph, const NodeType *type, uint64_t use) {
    uint64_t origin =
        hash_combine(0, (uint64_t)graph->algebra.site << 32 | type->kind << 16 | type->operation);
    if (graph->serial)
        origin = hash_combine(origin, graph->serial++);
    Node *node = graph_keyed_node(graph, &graph->keys, origin + use, type);
    node->origin = origin;
    return node;
}

/* Origins do not nest, so that a recurrence makes a bounded number of nodes. */
static uint64_t origin_of(const Graph *graph, Real operand) {
    return !operand.symbol ? 0 : graph->serial ? ANY_ORIGIN : graph_source(graph, operand.symbol)->origin;
}

/* This hoists what a loop does not change. Data that merely repeat are left, as they keep rows in step. */
static bool repeats_last_row(const Node *node, const Real *operands) {
    for (size_t index = 0; node->rows && index < node->type.width; index++) {
        const Column *column = &node->columns[index];
        Word word =
            column->constant ? (Word){.number = operands[index].number} : (Word){operands[index].symbol};
        if (column_at(column, node->rows - 1).symbol != word.symbol || (column->constant && column->items))
            return false;
    }
    return node->rows;
}

static Real append(Graph *graph, Node *node, const Real *operands, double value) {
    Symbol symbol = node_append(node, operands);
    if (graph->pinned) {
        if (!node->pinned)
            node->pinned = NEW(double, node->capacity);
        node->pinned[symbol_row(symbol)] = value;
    }
    return real_symbol(symbol);
}

Real builder_append(Graph *graph, Node *node, const Real *operands, double value) {
    if (repeats_last_row(node, operands))
        return real_symbol(symbol_at(node, node->rows - 1));
    return append(graph, node, operands, value);
}

double builder_value(const Graph *graph, Real real) {
    return real.symbol ? graph_source(graph, real.symbol)->pinned[symbol_row(real.symbol)] : real.number;
}

static double pinned_value(const Graph *graph, Operation operation, const Real *operands) {
    double numbers[OPERAND_LIMIT] = {};
    for (int index = operation_operand_count(operation) - 1; index >= 0; index--)
        numbers[index] = builder_value(graph, operands[index]);
    return operation_value(operation, numbers);
}

/* Keeps the node's range true of the row that is about to join it. */
static void widen_range(const Graph *graph, Node *node, const Real *operands) {
    if (node->rows && isnan(node->range.low))
        return;
    bool widened = false;
    for (size_t index = 0; index < node->type.width; index++) {
        Range range = graph_range(graph, operands[index]), *seen = &node->operand_ranges[index];
        if (node->rows && range_within(range, *seen))
            continue;
        *seen = node->rows ? range_union(*seen, range) : range;
        widened = true;
    }
    if (widened)
        node->range = range_of_operation(node->type.operation, node->operand_ranges);
}

static Real apply(Algebra *algebra, Operation operation, const Real *operands) {
    Graph *graph = algebra_graph(algebra);
    double value = graph->pinned ? pinned_value(graph, operation, operands) : 0;
    Real result = real_number(value);
    if ((graph->pinned && operation_is_step(operation)) ||
        simplify_operation(graph, operation, operands, &result))
        return result;
    NodeType type = {NODE_APPLY, operation, .width = (size_t)operation_operand_count(operation)};
    uint64_t use = 0;
    for (size_t index = 0; index < type.width; index++)
        use = (use + origin_of(graph, operands[index])) * 0x9E3779B97F4A7C15U; /* origins are hashes */
    Node *node = builder_node(graph, &type, use);
    /* Once a node has rows, a 0 or a 1 is likely to be data, and its row should stay with the others. */
    if (!node->rows && simplify_identity(operation, operands, &result))
        return result;
    /* Likewise for rows that differ only by a sign that the data choose. */
    if (operation == OP_NEGATE)
        node->origin = origin_of(graph, operands[0]);
    widen_range(graph, node, operands);
    return builder_append(graph, node, operands, value);
}

static Range linear_range(const Graph *graph, const Reals *row) {
    double offset = row->items[0].number;
    bool finite = isfinite(offset), negative = offset < 0, positive = offset > 0;
    for (size_t index = 1; index < row->count; index += 2) {
        double coefficient = row->items[index].number;
        Range range = graph_range(graph, row->items[index + 1]);
        finite &= range_within(range, RANGE_FINITE);
        negative |= coefficient < 0 || range.low < 0;
        positive |= coefficient > 0 && range.low > 0;
    }
    return !finite ? RANGE_UNKNOWN : negative ? RANGE_FINITE : (Range){positive ? DBL_MIN : 0, DBL_MAX};
}

/* A design matrix of indicators is mostly zeros, which can go where they cannot hide a NaN. */
static void drop_zeros(const Graph *graph, Reals *row) {
    size_t zeros = 0, kept = 1;
    for (size_t index = 1; index < row->count; index += 2)
        zeros += row->items[index].number == 0;
    if (zeros < SHORT_DOT || 8 * zeros < 7 * (row->count / 2))
        return;
    for (size_t index = 1; index < row->count; index += 2) {
        Real coefficient = row->items[index], term = row->items[index + 1];
        if (coefficient.number != 0 || !range_within(graph_range(graph, term), RANGE_FINITE)) {
            row->items[kept++] = coefficient;
            row->items[kept++] = term;
        }
    }
    row->count = kept;
}

static Real append_linear(Graph *graph, const Reals *row) {
    const Real *items = row->items;
    if (row->count == 1)
        return items[0];
    NodeType type = {NODE_LINEAR, .width = row->count};
    Node *node = builder_node(graph, &type, hash_combine(origin_of(graph, items[2]), row->count));
    if (!node->rows && row->count == 3 && items[0].number == 0 && items[1].number == 1)
        return items[2];
    Range range = linear_range(graph, row);
    node->range = node->rows ? range_union(node->range, range) : range;
    double value = items[0].number;
    for (size_t index = 1; graph->pinned && index < row->count; index += 2)
        value += items[index].number * builder_value(graph, items[index + 1]);
    return builder_append(graph, node, items, value);
}

/* In a short dot, each position gets a node of its own, unless it is a sum of squares. */
static Real dot_product(Graph *graph, Real left, Real right, size_t index, size_t count) {
    uint64_t serial = graph->serial;
    if (!serial && count <= SHORT_DOT && left.symbol != right.symbol)
        graph->serial = 1 + index;
    Real product = real_multiply(&graph->algebra, left, right);
    if (!serial)
        graph->serial = 0;
    return product;
}

static Real dot(Algebra *algebra, const Real *left, const Real *right, size_t count) {
    Graph *graph = algebra_graph(algebra);
    Reals *row = &graph->row;
    VECTOR_RESERVE(*row, 1 + 2 * count);
    row->items[0] = real_number(0);
    row->count = 1;
    for (size_t index = 0; index < count; index++) {
        Real other = right ? right[index] : real_number(1);
        Real term = other.symbol ? other : left[index], coefficient = other.symbol ? left[index] : other;
        if (!term.symbol) {
            row->items[0].number += coefficient.number * term.number;
            continue;
        }
        if (coefficient.symbol || !isfinite(coefficient.number)) {
            term = dot_product(graph, coefficient, term, index, count);
            coefficient = real_number(1);
        }
        row->items[row->count++] = coefficient;
        row->items[row->count++] = term;
    }
    drop_zeros(graph, row);
    return append_linear(graph, row);
}

static void require(Algebra *algebra, Real truth) {
    Graph *graph = algebra_graph(algebra);
    if (algebra->guard.symbol || algebra->guard.number == 0)
        truth = REAL(algebra, OR, REAL(algebra, NOT, algebra->guard), truth);
    graph->check_count += graph->check_count < UINT32_MAX;
    Check check = (Check)graph->check_count << 32 | algebra->site;
    if (truth.symbol)
        node_add_check(graph_source(graph, truth.symbol), symbol_row(truth.symbol), check);
    else if (truth.number == 0)
        graph->failure = check_earliest(graph->failure, check);
}

static Range range(Algebra *algebra, Real real) {
    return graph_range(algebra_graph(algebra), real);
}

Graph *graph_new(void) {
    Graph *graph = NEW(Graph, 1);
    graph->algebra = (Algebra){.apply = apply,
                               .dot = dot,
                               .matrix = builder_matrix,
                               .require = require,
                               .range = range,
                               .guard = real_number(1)};
    graph_add_node(graph, &(NodeType){.kind = NODE_INPUT});
    Node *inputs = graph_add_node(graph, &(NodeType){.kind = NODE_INPUT});
    inputs->origin = ANY_ORIGIN;
    inputs->range = RANGE_FINITE;
    return graph;
}

void graph_free(Graph *graph) {
    if (!graph)
        return;
    for (size_t id = 0; id < graph->nodes.count; id++) {
        node_clear(graph->nodes.items[id]);
        free(graph->nodes.items[id]);
    }
    free(graph->nodes.items);
    free(graph->outputs.items);
    free(graph->row.items);
    free(graph->inverse.matrix);
    word_table_free(&graph->keys);
    free(graph);
}

Algebra *graph_algebra(Graph *graph) {
    return &graph->algebra;
}

Real graph_input(Graph *graph) {
    return append(graph, graph->nodes.items[INPUT_NODE], NULL, 0);
}

Real graph_pinned_input(Graph *graph, double value) {
    graph->pinned = true;
    return append(graph, graph->nodes.items[INPUT_NODE], NULL, value);
}

void graph_add_term(Graph *graph, Real term) {
    term = real_select(&graph->algebra, graph->algebra.guard, term, real_number(0));
    if (term.symbol)
        node_add_weight(graph_source(graph, term.symbol), symbol_row(term.symbol), 1);
    else
        graph->constant += term.number;
}

void graph_add_output(Graph *graph, Real output) {
    VECTOR_PUSH(graph->outputs, output);
}
