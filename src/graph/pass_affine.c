#include "graph/form.h"
#include "graph/passes.h"

#include <string.h>

/* Work counts the rows and atoms that expanding a row visits. Limits on it keep the pass linear. */
enum {
    WORK_IF_SHARED = 4, /* in a node whose rows have many readers */
    WORK_IF_PRIVATE = 32,
    LONG_NODE = 1024,
    SHORT_FORM = 32, /* longer ones are not searched for repeated atoms */
};

typedef struct Collapse {
    Graph *graph;
    Order order;
    RowCounts uses;
    RowCounts work; /* 0 unless the row is expanded in place wherever it is read */
    bool *settled;  /* by node */
    Renaming renaming;
    WordTable keys;
    Form pending, form;
} Collapse;

static void push_weights_down(Collapse *collapse, const Run *run) {
    Node *node = run->node;
    Form *form = &collapse->form;
    EACH_ROW_BACKWARDS(row, run) {
        if (!node_is_term(node, row) || !row_is_affine(node, row))
            continue;
        form_clear(form);
        form_add_row(form, node, row, node->weights[row]);
        node->weights[row] = 0;
        collapse->graph->constant += form->offset;
        for (size_t index = 0; index < form->terms.count; index++) {
            Multiple term = form->terms.items[index];
            node_add_weight(graph_source(collapse->graph, term.symbol), symbol_row(term.symbol),
                            term.coefficient);
        }
    }
}

/* Judged for a whole node, so that the forms built on its rows have one shape. */
static bool *find_shared_nodes(const Collapse *collapse) {
    bool *shared = NEW(bool, collapse->uses.count);
    for (size_t id = 0; id < collapse->uses.count; id++) {
        size_t uses = 0, live = 0;
        for (size_t row = 0; row < collapse->graph->nodes.items[id]->rows; row++) {
            uses += collapse->uses.nodes[id][row];
            live += collapse->uses.nodes[id][row] > 0;
        }
        shared[id] = 2 * uses > 3 * live;
    }
    return shared;
}

static void measure_work(Collapse *collapse, const Run *run, bool shared) {
    const Node *node = run->node;
    EACH_ROW(row, run) {
        uint32_t uses = collapse->uses.nodes[node->id][row];
        if (!uses || node_is_checked(node, row) || !row_is_affine(node, row))
            continue;
        size_t work = 1;
        EACH_SYMBOL_COLUMN(column, node) {
            uint32_t inner = *row_count(&collapse->work, column_at(column, row).symbol);
            work += inner ? inner : 1;
        }
        if (work <= (shared ? WORK_IF_SHARED : WORK_IF_PRIVATE) || (uses == 1 && !shared))
            collapse->work.nodes[node->id][row] = work > WORK_IF_PRIVATE ? WORK_IF_PRIVATE : (uint32_t)work;
    }
}

static bool absorbs_nothing(const Collapse *collapse, const Node *node) {
    EACH_SYMBOL_COLUMN(column, node)
        for (size_t row = 0; row < (column_is_uniform(column) ? 1 : node->rows); row++)
            if (*row_count(&collapse->work, column_at(column, row).symbol))
                return false;
    return true;
}

/* A long linear node that one column reads whole and in order would only be copied, and its data with it. */
static void settle_source(Collapse *collapse, const Node *reader, const Column *column) {
    const Node *node = collapse->graph->nodes.items[column_source(column, reader->rows)];
    bool settled = node->type.kind == NODE_LINEAR && node->rows == reader->rows && column->stride == 1 &&
                   absorbs_nothing(collapse, node);
    for (size_t row = 0; settled && row < node->rows; row++)
        settled = collapse->uses.nodes[node->id][row] == 1 && row_is_live(&collapse->uses, reader, row);
    if (settled)
        memset(collapse->work.nodes[node->id], 0, node->rows * sizeof(uint32_t));
    collapse->settled[node->id] |= settled;
}

static void find_settled_nodes(Collapse *collapse) {
    for (size_t id = 0; id < collapse->uses.count; id++) {
        const Node *reader = collapse->graph->nodes.items[id];
        if (reader->rows >= LONG_NODE && reader->type.kind == NODE_APPLY && !node_is_affine(reader))
            EACH_SYMBOL_COLUMN(column, reader)
                settle_source(collapse, reader, column);
    }
}

static void add_atom(Form *form, Multiple atom) {
    for (size_t index = 0; form->terms.count <= SHORT_FORM && index < form->terms.count; index++)
        if (form->terms.items[index].symbol == atom.symbol) {
            form->terms.items[index].coefficient += atom.coefficient;
            return;
        }
    VECTOR_PUSH(form->terms, atom);
}

static void replace_by_form(Collapse *collapse, Node *node, uint32_t row, uint64_t key) {
    Form *pending = &collapse->pending, *form = &collapse->form;
    form_clear(pending);
    form_clear(form);
    form_add_row(pending, node, row, 1);
    size_t absorbed = 0;
    while (pending->terms.count) {
        Multiple term = pending->terms.items[--pending->terms.count];
        bool absorbs = *row_count(&collapse->work, term.symbol);
        absorbed += absorbs;
        if (absorbs)
            form_add_row(pending, graph_source(collapse->graph, term.symbol), symbol_row(term.symbol),
                         term.coefficient);
        else
            add_atom(form, term);
    }
    collapse->graph->rewritten = node;
    graph_note(collapse->graph, node, REWRITE_COLLAPSED, absorbed);
    form->offset = pending->offset;
    Symbol linear = form_append(form, collapse->graph, &collapse->keys, key);
    node_move_marks(node, row, graph_source(collapse->graph, linear), symbol_row(linear));
    renaming_set(&collapse->renaming, node, row, linear);
}

/* The key gathers the forms that one column reads into a node, in the order of their readers. */
static void replace_operand(Collapse *collapse, Symbol symbol, uint64_t key) {
    if (symbol && *row_count(&collapse->work, symbol) && renaming_find(&collapse->renaming, symbol) == symbol)
        replace_by_form(collapse, graph_source(collapse->graph, symbol), symbol_row(symbol), key);
}

static void replace_run(Collapse *collapse, const Run *run) {
    Node *node = run->node;
    EACH_ROW(row, run) {
        if (!row_is_live(&collapse->uses, node, row) || collapse->work.nodes[node->id][row])
            continue;
        if (row_is_affine(node, row)) {
            replace_by_form(collapse, node, row, symbol_at(node, 0));
            continue;
        }
        /* A matrix call's entries share a node. */
        for (uint32_t index = 0; index < node->type.width; index++)
            replace_operand(collapse, node_operand(node, row, index).symbol,
                            symbol_at(node, node->type.kind == NODE_MATRIX ? 1 : 1 + index));
    }
}

void pass_collapse_affine(Graph *graph) {
    Collapse collapse = {graph, order_new(graph), .work = row_counts_new(graph),
                         .settled = NEW(bool, graph->nodes.count)};
    const Run *runs = collapse.order.runs.items;
    size_t run_count = collapse.order.runs.count;
    for (size_t index = run_count; index-- > 0;)
        if (runs[index].node->weights && node_is_affine(runs[index].node))
            push_weights_down(&collapse, &runs[index]);
    collapse.uses = order_uses(&collapse.order, graph);
    bool *shared = find_shared_nodes(&collapse);
    for (size_t index = 0; index < run_count; index++)
        if (node_is_affine(runs[index].node))
            measure_work(&collapse, &runs[index], shared[runs[index].node->id]);
    find_settled_nodes(&collapse);
    for (size_t index = 0; index < run_count; index++)
        if (!collapse.settled[runs[index].node->id])
            replace_run(&collapse, &runs[index]);
    for (size_t index = 0; index < graph->outputs.count; index++) {
        Symbol output = graph->outputs.items[index].symbol;
        replace_operand(&collapse, output, symbol_node(output));
    }
    renaming_finish(&collapse.renaming, graph);
    free(shared);
    free(collapse.settled);
    order_free(&collapse.order);
    row_counts_free(&collapse.uses);
    row_counts_free(&collapse.work);
    word_table_free(&collapse.keys);
    form_free(&collapse.pending);
    form_free(&collapse.form);
}
