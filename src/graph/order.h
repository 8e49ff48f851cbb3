/* An order in which every row comes after its operands, and counts of how rows are used. */
#pragma once

#include "graph/node.h"

typedef struct Run {
    Node *node;
    uint32_t first, end;
} Run;

/* Nodes that depend on each other. A component that is not cyclic is one node, in one run. */
typedef struct Component {
    size_t first_run, end_run;
    size_t rows;
    uint32_t depth; /* the longest chain of rows in it, or 0 if it is not cyclic */
} Component;

/* A number for each row: `[node][row]`. */
typedef struct RowCounts {
    uint32_t **nodes;
    size_t count;
} RowCounts;

typedef struct Order {
    VECTOR(Run) runs;
    VECTOR(Component) components;
    uint32_t *component_of; /* by node */
    RowCounts depths;       /* from 1, in cyclic components only */
} Order;

#define EACH_ROW(row, run) for (uint32_t row = (run)->first; (row) < (run)->end; (row)++)
#define EACH_ROW_BACKWARDS(row, run) for (uint32_t row = (run)->end; (row)-- > (run)->first;)
#define EACH_RUN(run, order, component)                                                                      \
    for (const Run *run = (order)->runs.items + (component)->first_run;                                      \
         (run) < (order)->runs.items + (component)->end_run; (run)++)

static inline uint32_t *row_count(const RowCounts *counts, Symbol symbol) {
    return &counts->nodes[symbol_node(symbol)][symbol_row(symbol)];
}

RowCounts row_counts_new(const Graph *graph);
void row_counts_free(RowCounts *counts);

Order order_new(const Graph *graph);
void order_free(Order *order);
/* How many outputs and live rows read each row. */
RowCounts order_uses(const Order *order, const Graph *graph);

static inline bool row_is_live(const RowCounts *uses, const Node *node, size_t row) {
    return uses->nodes[node->id][row] || node_is_term(node, row) || node_is_checked(node, row);
}

/* The nodes that each node reads: those of node n are the ids from `starts[n]` up to `starts[n + 1]`. */
typedef struct Sources {
    size_t *starts;
    VECTOR(uint32_t) ids;
} Sources;

Sources sources_new(const Graph *graph);
void sources_free(Sources *sources);
