/* Matrix operations on symbols. Small and constant ones become scalar operations, which vectorise where they
   recur and which the passes see through. The others become calls. */
#include "graph/building.h"

#include <string.h>

enum {
    TINY = 4,  /* a side up to which scalar operations always beat a call */
    SMALL = 16 /* and up to which they do when the same site comes often */
};

static void expand_product(Algebra *algebra, MatrixShape shape, const Real *left, const Real *right,
                           Real *result) {
    Real *column_entries = NEW(Real, shape.inner);
    for (size_t column = 0; column < shape.columns; column++) {
        for (size_t inner = 0; inner < shape.inner; inner++)
            column_entries[inner] = right[inner * shape.columns + column];
        for (size_t row = 0; row < shape.rows; row++)
            result[row * shape.columns + column] =
                real_dot(algebra, left + row * shape.inner, column_entries, shape.inner);
    }
    free(column_entries);
}

static void require_positive(Algebra *algebra, Real real) {
    algebra->require(algebra, real_less(algebra, real_number(0), real));
}

static void expand_cholesky(Algebra *algebra, size_t size, const Real *matrix, Real *factor) {
    memset(factor, 0, sizeof *factor * size * size);
    for (size_t row = 0; row < size; row++)
        for (size_t column = 0; column <= row; column++) {
            Real rest = real_subtract(algebra, matrix[row * size + column],
                                      real_dot(algebra, factor + row * size, factor + column * size, column));
            if (column == row)
                require_positive(algebra, rest);
            factor[row * size + column] = column == row
                                              ? REAL(algebra, SQRT, rest)
                                              : real_divide(algebra, rest, factor[column * size + column]);
        }
}

static void expand_solve_lower(Graph *graph, MatrixShape shape, const Real *lower, const Real *right,
                               Real *result) {
    Algebra *algebra = &graph->algebra;
    for (size_t row = 0; row < shape.rows; row++)
        require_positive(algebra, REAL(algebra, ABS, lower[row * shape.rows + row]));
    uint64_t serial = graph->serial;
    for (size_t column = 0; column < shape.columns; column++) {
        Real solved[SMALL];
        graph->serial = serial;
        for (size_t row = 0; row < shape.rows; row++) {
            const Real *entries = lower + row * shape.rows;
            Real rest = real_subtract(algebra, right[row * shape.columns + column],
                                      real_dot(algebra, entries, solved, row));
            result[row * shape.columns + column] = solved[row] = real_divide(algebra, rest, entries[row]);
        }
    }
}

static bool inverse_is_of(const Inverse *inverse, MatrixOperation operation, size_t size,
                          const Real *matrix) {
    if (!inverse->matrix || inverse->operation != operation || inverse->size != size)
        return false;
    for (size_t entry = 0; entry < size * size; entry++)
        if (inverse->matrix[entry] != matrix[entry].number)
            return false;
    return true;
}

static void invert(Inverse *inverse, MatrixOperation operation, size_t size, const Real *matrix) {
    free(inverse->matrix);
    double *numbers = NEW(double, 3 * size * size), *identity = numbers + 2 * size * size;
    for (size_t entry = 0; entry < size * size; entry++) {
        numbers[entry] = matrix[entry].number;
        identity[entry] = entry % (size + 1) == 0;
    }
    *inverse = (Inverse){numbers, numbers + size * size, size, operation, false};
    inverse->exists =
        matrix_evaluate(operation, (MatrixShape){size, size, size}, numbers, identity, inverse->inverse);
}

static void solve_by_constant(Graph *graph, MatrixOperation operation, MatrixShape shape, const Real *left,
                              const Real *right, Real *result) {
    size_t size = shape.rows;
    if (!inverse_is_of(&graph->inverse, operation, size, left))
        invert(&graph->inverse, operation, size, left);
    graph->algebra.require(&graph->algebra, real_number(graph->inverse.exists));
    Real *inverse = NEW(Real, size * size);
    for (size_t entry = 0; entry < size * size; entry++)
        inverse[entry].number = graph->inverse.inverse[entry];
    expand_product(&graph->algebra, (MatrixShape){size, size, shape.columns}, inverse, right, result);
    free(inverse);
}

/* Whether the call held, and then its result. */
static double *pinned_values(const Graph *graph, const NodeType *type, const Real *operands) {
    MatrixSizes sizes = matrix_sizes(type->matrix, type->shape);
    double *values = NEW(double, 1 + sizes.result + type->width), *numbers = values + 1 + sizes.result;
    for (size_t entry = 0; entry < type->width; entry++)
        numbers[entry] = builder_value(graph, operands[entry]);
    values[0] = matrix_evaluate(type->matrix, type->shape, numbers, numbers + sizes.left, values + 1);
    return values;
}

static void read_result(Graph *graph, const Node *node, Real call, const double *values, Real *result) {
    const NodeType *type = &node->type;
    size_t count = matrix_sizes(type->matrix, type->shape).result;
    size_t elements_each = type->matrix == MATRIX_CHOLESKY ? (count + type->shape.rows) / 2 : count;
    Node *elements = builder_node(graph, &(NodeType){NODE_ELEMENT, .width = 2}, hash_combine(0, node->id));
    size_t row = symbol_row(call.symbol) * elements_each;
    for (size_t entry = 0; entry < count; entry++) {
        if (type->matrix == MATRIX_CHOLESKY && !matrix_reads(type->matrix, type->shape, entry)) {
            result[entry] = real_number(0);
            continue;
        }
        if (row == elements->rows)
            builder_append(graph, elements, (Real[]){call, real_number((double)entry)},
                           values ? values[entry] : 0);
        result[entry] = real_symbol(symbol_at(elements, (uint32_t)row++));
    }
}

static Node *call_node(Graph *graph, const NodeType *type, const Real *operands) {
    uint64_t use = hash_combine(hash_combine(hash_combine(type->matrix, type->width), type->shape.rows),
                                type->shape.columns);
    for (size_t entry = 0; entry < type->width; entry++)
        use = hash_combine(use, !operands[entry].symbol);
    return builder_node(graph, type, use);
}

static void append_call(Graph *graph, Node *node, const Real *operands, Real *result) {
    double *values = graph->pinned ? pinned_values(graph, &node->type, operands) : NULL;
    Real call = builder_append(graph, node, operands, values ? values[0] : 0);
    if (node->type.matrix != MATRIX_PRODUCT)
        graph->algebra.require(&graph->algebra, call);
    read_result(graph, node, call, values ? values + 1 : NULL, result);
    free(values);
}

static bool is_worth_expanding(const Node *node) {
    MatrixShape shape = node->type.shape;
    if (node->type.matrix == MATRIX_CHOLESKY)
        return shape.rows <= TINY;
    return node->type.matrix == MATRIX_SOLVE_LOWER &&
           (shape.rows <= TINY || (shape.rows <= SMALL && node->rows >= TINY));
}

static void call_or_expand(Graph *graph, const NodeType *type, const Real *operands, Real *result) {
    Node *node = call_node(graph, type, operands);
    size_t size = type->shape.rows;
    if (!is_worth_expanding(node)) {
        append_call(graph, node, operands, result);
        return;
    }
    graph->serial = (uint64_t)node->id << 32;
    if (type->matrix == MATRIX_CHOLESKY)
        expand_cholesky(&graph->algebra, size, operands, result);
    else
        expand_solve_lower(graph, type->shape, operands, operands + size * size, result);
    graph->serial = 0;
}

static bool product_is_dots(MatrixShape shape, bool constant_side) {
    size_t narrow = shape.rows < shape.columns ? shape.rows : shape.columns;
    return shape.inner <= TINY || (constant_side ? narrow <= SMALL : narrow <= 1 && shape.inner <= SMALL);
}

void builder_matrix(Algebra *algebra, MatrixOperation operation, MatrixShape shape, const Real *left,
                    const Real *right, Real *result) {
    Graph *graph = algebra_graph(algebra);
    MatrixSizes sizes = matrix_sizes(operation, shape);
    NodeType type = {NODE_MATRIX, .matrix = operation, .shape = shape, .width = sizes.left + sizes.right};
    Real *operands = NEW(Real, type.width);
    for (size_t entry = 0; entry < sizes.left; entry++)
        if (matrix_reads(operation, shape, entry))
            operands[entry] = left[entry];
    for (size_t entry = 0; entry < sizes.right; entry++)
        operands[sizes.left + entry] = right[entry];
    bool constant_left = !real_any_symbol(operands, sizes.left);
    if (operation == MATRIX_PRODUCT &&
        product_is_dots(shape, constant_left || !real_any_symbol(right, sizes.right)))
        expand_product(algebra, shape, operands, operands + sizes.left, result);
    else if ((operation == MATRIX_SOLVE || operation == MATRIX_SOLVE_LOWER) && constant_left)
        solve_by_constant(graph, operation, shape, operands, operands + sizes.left, result);
    else
        call_or_expand(graph, &type, operands, result);
    free(operands);
}
