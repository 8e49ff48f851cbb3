#include "graph/order.h"

RowCounts row_counts_new(const Graph *graph) {
    RowCounts counts = {NEW(uint32_t *, graph->nodes.count), graph->nodes.count};
    for (size_t id = 0; id < counts.count; id++)
        if (graph->nodes.items[id]->rows)
            counts.nodes[id] = NEW(uint32_t, graph->nodes.items[id]->rows);
    return counts;
}

void row_counts_free(RowCounts *counts) {
    for (size_t id = 0; id < counts->count; id++)
        free(counts->nodes[id]);
    free(counts->nodes);
}

static void add_sources(Sources *sources, const Node *node, uint32_t *last_reader) {
    EACH_SYMBOL_COLUMN(column, node) {
        size_t rows = column_source(column, node->rows) ? 1 : node->rows;
        for (size_t row = 0; row < rows; row++) {
            uint32_t source = symbol_node(column_at(column, row).symbol);
            if (last_reader[source] != node->id)
                VECTOR_PUSH(sources->ids, source);
            last_reader[source] = node->id;
        }
    }
}

Sources sources_new(const Graph *graph) {
    Sources sources = {.starts = NEW(size_t, graph->nodes.count + 1)};
    uint32_t *last_reader = NEW(uint32_t, graph->nodes.count);
    VECTOR_RESERVE(sources.ids, graph->nodes.count);
    for (size_t id = 0; id < graph->nodes.count; id++) {
        if (graph->nodes.items[id]->rows)
            add_sources(&sources, graph->nodes.items[id], last_reader);
        sources.starts[id + 1] = sources.ids.count;
    }
    free(last_reader);
    return sources;
}

void sources_free(Sources *sources) {
    free(sources->starts);
    free(sources->ids.items);
}

typedef struct Visit {
    Symbol symbol;
    size_t next; /* the column or source to look at */
    uint32_t depth;
} Visit;

/* Tarjan's search for strongly connected components, and then one through each cycle's rows. */
typedef struct Search {
    const Graph *graph;
    Order order;
    Sources sources;
    uint32_t *arrival, *lowest, clock;
    VECTOR(uint32_t) open;
    VECTOR(Visit) nodes, rows;
} Search;

static const uint32_t unassigned = UINT32_MAX;

static void finish_row(Search *search, Component *component) {
    Order *order = &search->order;
    Visit visit = search->rows.items[--search->rows.count];
    Node *node = graph_source(search->graph, visit.symbol);
    uint32_t row = symbol_row(visit.symbol);
    *row_count(&order->depths, visit.symbol) = visit.depth + 1;
    if (visit.depth >= component->depth)
        component->depth = visit.depth + 1;
    Run *last = order->runs.count > component->first_run ? &order->runs.items[order->runs.count - 1] : NULL;
    if (last && last->node == node && last->end == row)
        last->end++;
    else
        VECTOR_PUSH(order->runs, (Run){node, row, row + 1});
}

static void order_from_row(Search *search, Component *component, Symbol root) {
    const Order *order = &search->order;
    VECTOR_PUSH(search->rows, (Visit){.symbol = root});
    while (search->rows.count) {
        Visit *visit = &search->rows.items[search->rows.count - 1];
        const Node *node = graph_source(search->graph, visit->symbol);
        if (visit->next == node->type.width) {
            finish_row(search, component);
            continue;
        }
        Symbol operand = node_operand(node, symbol_row(visit->symbol), visit->next).symbol;
        if (order->component_of[symbol_node(operand)] == order->components.count) {
            uint32_t depth = *row_count(&order->depths, operand);
            if (!depth) {
                VECTOR_PUSH(search->rows, (Visit){.symbol = operand});
                continue;
            }
            visit->depth = depth > visit->depth ? depth : visit->depth;
        }
        visit->next++;
    }
}

static bool reads_itself(const Sources *sources, uint32_t id) {
    for (size_t index = sources->starts[id]; index < sources->starts[id + 1]; index++)
        if (sources->ids.items[index] == id)
            return true;
    return false;
}

static void close_component(Search *search, uint32_t root) {
    Order *order = &search->order;
    Component component = {.first_run = order->runs.count};
    size_t end = search->open.count;
    bool cyclic = search->open.items[end - 1] != root || reads_itself(&search->sources, root);
    while (order->component_of[root] == unassigned) {
        const Node *node = search->graph->nodes.items[search->open.items[--search->open.count]];
        order->component_of[node->id] = (uint32_t)order->components.count;
        component.rows += node->rows;
        if (cyclic)
            order->depths.nodes[node->id] = NEW(uint32_t, node->rows);
    }
    for (size_t index = search->open.count; index < end; index++) {
        Node *node = search->graph->nodes.items[search->open.items[index]];
        if (!cyclic)
            VECTOR_PUSH(order->runs, (Run){node, 0, node->rows});
        for (uint32_t row = 0; cyclic && row < node->rows; row++)
            if (!order->depths.nodes[node->id][row])
                order_from_row(search, &component, symbol_at(node, row));
    }
    component.end_run = order->runs.count;
    VECTOR_PUSH(order->components, component);
}

static void enter_node(Search *search, uint32_t id) {
    search->arrival[id] = search->lowest[id] = ++search->clock;
    VECTOR_PUSH(search->open, id);
    VECTOR_PUSH(search->nodes, (Visit){.symbol = (Symbol)id << 32, .next = search->sources.starts[id]});
}

static void search_from_node(Search *search, uint32_t root) {
    enter_node(search, root);
    while (search->nodes.count) {
        Visit *visit = &search->nodes.items[search->nodes.count - 1];
        uint32_t id = symbol_node(visit->symbol);
        if (visit->next == search->sources.starts[id + 1]) {
            search->nodes.count--;
            if (search->lowest[id] == search->arrival[id])
                close_component(search, id);
            continue;
        }
        uint32_t source = search->sources.ids.items[visit->next];
        if (!search->arrival[source]) {
            enter_node(search, source);
            continue;
        }
        if (search->order.component_of[source] == unassigned && search->lowest[source] < search->lowest[id])
            search->lowest[id] = search->lowest[source];
        visit->next++;
    }
}

Order order_new(const Graph *graph) {
    size_t count = graph->nodes.count;
    Search search = {graph, .sources = sources_new(graph), .arrival = NEW(uint32_t, count),
                     .lowest = NEW(uint32_t, count)};
    search.order = (Order){.component_of = NEW(uint32_t, count), .depths = {NEW(uint32_t *, count), count}};
    for (size_t id = 0; id < count; id++)
        search.order.component_of[id] = unassigned;
    for (uint32_t id = 0; id < count; id++)
        if (graph->nodes.items[id]->rows && !search.arrival[id])
            search_from_node(&search, id);
    sources_free(&search.sources);
    free(search.arrival);
    free(search.lowest);
    free(search.open.items);
    free(search.nodes.items);
    free(search.rows.items);
    return search.order;
}

void order_free(Order *order) {
    free(order->runs.items);
    free(order->components.items);
    free(order->component_of);
    row_counts_free(&order->depths);
}

static void count_uses(const RowCounts *uses, const Node *node, size_t first, size_t end) {
    EACH_SYMBOL_COLUMN(column, node) {
        Column symbols = *column;
        if (column_is_uniform(&symbols))
            *row_count(uses, symbols.first.symbol) += (uint32_t)(end - first);
        else
            for (size_t row = first; row < end; row++)
                ++*row_count(uses, column_at(&symbols, row).symbol);
    }
}

/* Stretches of live rows are counted together. A row that only such a stretch reads ends it, and is looked at
   again after that count. */
static void count_run(const RowCounts *uses, const Run *run) {
    for (size_t end = run->end; end > run->first;) {
        size_t first = end;
        while (first > run->first && row_is_live(uses, run->node, first - 1))
            first--;
        if (first < end)
            count_uses(uses, run->node, first, end);
        end = first < end ? first : end - 1;
    }
}

RowCounts order_uses(const Order *order, const Graph *graph) {
    RowCounts uses = row_counts_new(graph);
    for (size_t index = 0; index < graph->outputs.count; index++)
        if (graph->outputs.items[index].symbol)
            ++*row_count(&uses, graph->outputs.items[index].symbol);
    for (size_t index = order->runs.count; index-- > 0;)
        count_run(&uses, &order->runs.items[index]);
    return uses;
}
