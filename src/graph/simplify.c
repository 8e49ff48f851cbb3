/* Rewrites of single operations. None turns a NaN into a number that plain arithmetic would not. */
#include "graph/building.h"
#include "math/logarithm.h"

static bool is_number(Real real, double number) {
    return !real.symbol && real.number == number;
}

static bool found(Real *result, Real equal) {
    *result = equal;
    return true;
}

static bool match(Algebra *algebra, Real real, Operation operation, Real *operands) {
    const Node *node = graph_source(algebra_graph(algebra), real.symbol);
    if (!node_applies(node, operation))
        return false;
    for (size_t index = 0; index < node->type.width; index++)
        operands[index] = node_operand(node, symbol_row(real.symbol), index);
    return true;
}

static bool is_truth(const Graph *graph, Real real) {
    const Node *node = graph_source(graph, real.symbol);
    return node->type.kind == NODE_APPLY && operation_gives_truth(node->type.operation);
}

static bool simplify_power(Algebra *algebra, Real base, Real exponent, Real *result) {
    if (is_number(exponent, 0) || is_number(exponent, 1))
        return found(result, exponent.number == 0 ? real_number(1) : base);
    if (is_number(exponent, 0.5))
        return found(result, REAL(algebra, SQRT, base));
    if (is_number(exponent, -1))
        return found(result, real_divide(algebra, real_number(1), base));
    if (is_number(exponent, 3))
        return found(result, real_multiply(algebra, REAL(algebra, SQUARE, base), base));
    return is_number(exponent, 2) && found(result, REAL(algebra, SQUARE, base));
}

static bool simplify_square(Graph *graph, Real operand, Real *result) {
    Real inner[OPERAND_LIMIT] = {};
    return match(&graph->algebra, operand, OP_SQRT, inner) && graph_range(graph, inner[0]).low >= 0 &&
           found(result, inner[0]);
}

static bool simplify_comparison(const Graph *graph, Operation operation, const Real *operands, Real *result) {
    Range ranges[OPERAND_LIMIT] = {graph_range(graph, operands[0]), graph_range(graph, operands[1])};
    if (operands[0].symbol == operands[1].symbol && !isnan(ranges[0].low))
        return found(result, real_number(operation != OP_LESS));
    Range truth = range_of_operation(operation, ranges);
    return truth.low == truth.high && found(result, real_number(truth.low));
}

/* `decisive` is the truth that settles the answer alone. */
static bool simplify_logic(const Graph *graph, const Real *operands, bool decisive, Real *result) {
    Real known = operands[!!operands[0].symbol], other = operands[!operands[0].symbol];
    if (known.symbol)
        return false;
    if ((known.number != 0) == decisive)
        return found(result, real_number(decisive));
    return is_truth(graph, other) && found(result, other);
}

bool simplify_operation(Graph *graph, Operation operation, const Real *operands, Real *result) {
    switch (operation) {
    case OP_LOG:
    case OP_LOG1M:
        return logarithm_simplify(&graph->algebra, match, operation, operands[0], result);
    case OP_POWER:
        return simplify_power(&graph->algebra, operands[0], operands[1], result);
    case OP_SQUARE:
        return simplify_square(graph, operands[0], result);
    case OP_MULTIPLY:
        return operands[0].symbol == operands[1].symbol &&
               found(result, REAL(&graph->algebra, SQUARE, operands[0]));
    case OP_ABS:
        return graph_range(graph, operands[0]).low > 0 && found(result, operands[0]);
    case OP_SELECT:
        return !operands[0].symbol && found(result, operands[operands[0].number != 0 ? 1 : 2]);
    case OP_LESS:
    case OP_LESS_EQUAL:
    case OP_EQUAL:
        return simplify_comparison(graph, operation, operands, result);
    case OP_AND:
    case OP_OR:
        return simplify_logic(graph, operands, operation == OP_OR, result);
    default:
        return false;
    }
}

bool simplify_identity(Operation operation, const Real *operands, Real *result) {
    bool additive = operation == OP_ADD || operation == OP_SUBTRACT;
    if (!additive && operation != OP_MULTIPLY && operation != OP_DIVIDE)
        return false;
    double neutral = additive ? 0 : 1;
    if (is_number(operands[1], neutral))
        return found(result, operands[0]);
    bool commutes = operation == OP_ADD || operation == OP_MULTIPLY;
    return commutes && is_number(operands[0], neutral) && found(result, operands[1]);
}
