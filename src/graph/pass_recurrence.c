/* In a cycle that is linear in one state, each row is `gain * state + shift`, and neither gain nor shift
   depends on the cycle. They vectorise, as does all that reads the state, and one multiply-add stays serial.
 */
#include "graph/form.h"
#include "graph/passes.h"

enum { SHORTEST_CHAIN = 16, WIDEST_CYCLE = 16 };

typedef struct Response {
    Symbol state; /* 0 if the row depends on none, and is its shift alone */
    Real gain, shift;
} Response;

typedef struct Recurrence {
    Graph *graph;
    const Order *order;
    const Component *component;
    Response **responses; /* by node */
    Node *state;
    Renaming *renaming;
} Recurrence;

static bool is_inside(const Recurrence *recurrence, Symbol symbol) {
    const Order *order = recurrence->order;
    return order->component_of[symbol_node(symbol)] ==
           (size_t)(recurrence->component - order->components.items);
}

static Response response_of(const Recurrence *recurrence, Real operand) {
    if (!is_inside(recurrence, operand.symbol))
        return (Response){.shift = operand};
    if (symbol_node(operand.symbol) == recurrence->state->id)
        return (Response){operand.symbol, real_number(1), real_number(0)};
    return recurrence->responses[symbol_node(operand.symbol)][symbol_row(operand.symbol)];
}

/* Finds the state that a row is linear in, if there is at most one. */
static bool find_state(const Recurrence *recurrence, const Node *node, size_t row, Symbol *state) {
    bool scales = node_applies(node, OP_MULTIPLY), divides = node_applies(node, OP_DIVIDE);
    if (!scales && !divides && !node_is_affine(node))
        return false;
    for (size_t index = 0; index < node->type.width; index++) {
        Symbol read = response_of(recurrence, node_operand(node, row, index)).state;
        if (read && ((divides && index == 1) || (*state && (scales || *state != read))))
            return false;
        if (read)
            *state = read;
    }
    return true;
}

static bool is_linear(Recurrence *recurrence) {
    EACH_RUN(run, recurrence->order, recurrence->component) {
        Response **responses = &recurrence->responses[run->node->id];
        if (!*responses)
            *responses = NEW(Response, run->node->rows);
        EACH_ROW(row, run)
            if (!find_state(recurrence, run->node, row, &(*responses)[row].state))
                return false;
    }
    return true;
}

/* A shift of zero stays a number, as the gain carries whatever NaN the factor holds. */
static Response scaled(Algebra *algebra, Response response, Operation operation, Real factor) {
    if (response.state)
        response.gain = real_apply(algebra, operation, (Real[OPERAND_LIMIT]){response.gain, factor});
    if (!response.state || response.shift.symbol || response.shift.number != 0)
        response.shift = real_apply(algebra, operation, (Real[OPERAND_LIMIT]){response.shift, factor});
    return response;
}

static Response respond(const Recurrence *recurrence, const Node *node, size_t row, Form *form) {
    Algebra *algebra = &recurrence->graph->algebra;
    if (node_applies(node, OP_MULTIPLY) || node_applies(node, OP_DIVIDE)) {
        Response left = response_of(recurrence, node_operand(node, row, 0));
        Response right = response_of(recurrence, node_operand(node, row, 1));
        return scaled(algebra, right.state ? right : left, node->type.operation,
                      (right.state ? left : right).shift);
    }
    form_clear(form);
    form_add_row(form, node, row, 1);
    Response sum = {.shift = real_number(form->offset)};
    for (size_t index = 0; index < form->terms.count; index++) {
        Multiple term = form->terms.items[index];
        Response part = scaled(algebra, response_of(recurrence, real_symbol(term.symbol)), OP_MULTIPLY,
                               real_number(term.coefficient));
        sum = (Response){part.state ? part.state : sum.state, real_add(algebra, sum.gain, part.gain),
                         real_add(algebra, sum.shift, part.shift)};
    }
    return sum;
}

static void replace_state(Recurrence *recurrence, uint32_t row, Response response) {
    Graph *graph = recurrence->graph;
    Real next = response.shift;
    graph->serial = symbol_at(recurrence->state, UINT32_MAX);
    if (response.state)
        next = REAL(&graph->algebra, MULTIPLY_ADD, response.gain,
                    real_symbol(renaming_find(recurrence->renaming, response.state)), response.shift);
    node_move_marks(recurrence->state, row, graph_source(graph, next.symbol), symbol_row(next.symbol));
    renaming_set(recurrence->renaming, recurrence->state, row, next.symbol);
}

static void rewrite(Recurrence *recurrence) {
    Form form = {};
    EACH_RUN(run, recurrence->order, recurrence->component) {
        EACH_ROW(row, run) {
            recurrence->graph->serial = symbol_at(run->node, 0);
            Response response = respond(recurrence, run->node, row, &form);
            /* It may be an earlier cycle's state, and a renaming takes only one step. */
            response.shift.symbol = renaming_find(recurrence->renaming, response.shift.symbol);
            recurrence->responses[run->node->id][row] = response;
            if (run->node == recurrence->state)
                replace_state(recurrence, row, response);
        }
    }
    recurrence->graph->serial = 0;
    form_free(&form);
}

/* The state is the node that is read most. A running total that is read only at its end has none, as it
   collapses to one sum. */
static Node *choose_state(const Recurrence *recurrence, const RowCounts *uses, size_t *totals) {
    Node *best = NULL;
    size_t extra_uses = 0;
    bool affine = true;
    EACH_RUN(run, recurrence->order, recurrence->component) {
        affine &= node_is_affine(run->node);
        EACH_ROW(row, run) {
            uint32_t count = uses->nodes[run->node->id][row];
            totals[run->node->id] += count;
            extra_uses += count > 1;
        }
        if (!best || totals[run->node->id] > totals[best->id])
            best = run->node;
    }
    return affine && extra_uses < SHORTEST_CHAIN ? NULL : best;
}

static bool is_long_and_narrow(const Component *component) {
    return component->depth >= SHORTEST_CHAIN && component->rows < (size_t)WIDEST_CYCLE * component->depth;
}

void pass_shorten_recurrences(Graph *graph) {
    Order order = order_new(graph);
    size_t node_count = graph->nodes.count, *totals = NEW(size_t, node_count);
    RowCounts uses = {};
    Renaming renaming = {};
    Recurrence recurrence = {graph, &order, .responses = NEW(Response *, node_count), .renaming = &renaming};
    for (size_t index = 0; index < order.components.count; index++) {
        recurrence.component = &order.components.items[index];
        if (!is_long_and_narrow(recurrence.component))
            continue;
        if (!uses.nodes)
            uses = order_uses(&order, graph);
        graph->rewritten = order.runs.items[recurrence.component->first_run].node;
        recurrence.state = choose_state(&recurrence, &uses, totals);
        if (recurrence.state && is_linear(&recurrence))
            rewrite(&recurrence);
    }
    renaming_finish(&renaming, graph);
    for (size_t id = 0; id < node_count; id++)
        free(recurrence.responses[id]);
    free(recurrence.responses);
    free(totals);
    row_counts_free(&uses);
    order_free(&order);
}
