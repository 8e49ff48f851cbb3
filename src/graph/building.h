/* What the builder's files share. */
#pragma once

#include "graph/node.h"

static inline Graph *algebra_graph(Algebra *algebra) {
    return CONTAINER_OF(algebra, Graph, algebra);
}

/* The node for one use of an operation at the current site. `use` is a hash that tells it from the others
 * there. */
Node *builder_node(Graph *graph, const NodeType *type, uint64_t use);
/* Appends a row, unless it repeats the last. In a pinned graph, `value` is its value. */
Real builder_append(Graph *graph, Node *node, const Real *operands, double value);
/* The value of a number, or of a symbol in a pinned graph. */
double builder_value(const Graph *graph, Real real);
void builder_matrix(Algebra *algebra, MatrixOperation operation, MatrixShape shape, const Real *left,
                    const Real *right, Real *result);

/* Finds an equal that is cheaper or more accurate. */
bool simplify_operation(Graph *graph, Operation operation, const Real *operands, Real *result);
/* Finds the operand that x + 0, x * 1 and their like leave unchanged. */
bool simplify_identity(Operation operation, const Real *operands, Real *result);
