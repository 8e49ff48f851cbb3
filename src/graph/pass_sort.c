/* Sorts a long plate by the group whose effect each row reads. A stretch of rows then reads a stretch of the
   groups, which suits the cache, and leaves a shard little to merge. */
#include "graph/passes.h"

#include <string.h>

enum {
    LONG_NODE = 1 << 16, /* a graph without one is left as it is */
    RAREST = 512,        /* so is a node that is this many times shorter than the longest */
    LINE = 8,            /* rows that are fetched together */
    FEWEST_LINES = 256,  /* a column that reads fewer costs little in any order */
    VISITS = 4, /* a column is shuffled if it visits each line more often, or turns back within so many */
};

/* A kin is a set of nodes that read each other row for row, and so are sorted as one. */
typedef struct Sorter {
    Graph *graph;
    size_t fewest_rows;
    Order order;
    uint32_t *kin;      /* by node, a step towards the one that stands for its kin */
    size_t *first_line; /* by node, in a numbering of all lines; then their count */
} Sorter;

static uint32_t kin_of(const Sorter *sorter, uint32_t id) {
    while (sorter->kin[id] != id)
        id = sorter->kin[id] = sorter->kin[sorter->kin[id]];
    return id;
}

static bool is_sortable(const Sorter *sorter, const Node *node) {
    return node->rows >= sorter->fewest_rows &&
           (node->type.kind == NODE_APPLY || node->type.kind == NODE_LINEAR) &&
           !sorter->order.components.items[sorter->order.component_of[node->id]].depth;
}

static bool reads_row_for_row(const Sorter *sorter, const Node *node, const Column *column) {
    const Node *source = graph_source(sorter->graph, column->first.symbol);
    return !column->items && column->stride == 1 && source->rows == node->rows && is_sortable(sorter, source);
}

static size_t place_of(const Sorter *sorter, Symbol symbol) {
    return sorter->first_line[symbol_node(symbol)] * LINE + symbol_row(symbol);
}

typedef struct Key {
    const Column *column;
    size_t lines, visits, retreats;
    bool reads_kin;
} Key;

static Key survey(const Sorter *sorter, const Node *node, const Column *column) {
    Key key = {.column = column};
    bool *seen = NEW(bool, sorter->first_line[sorter->graph->nodes.count]);
    uint32_t kin = kin_of(sorter, node->id);
    for (size_t row = 0, last = SIZE_MAX; row < (column->items ? node->rows : 1); row++) {
        Symbol symbol = column_at(column, row).symbol;
        size_t line = place_of(sorter, symbol) / LINE;
        key.reads_kin |= kin_of(sorter, symbol_node(symbol)) == kin;
        key.visits += line != last;
        key.retreats += line < last;
        key.lines += !seen[line];
        seen[last = line] = true;
    }
    free(seen);
    return key;
}

#define EACH_MEMBER(node, sorter, kin)                                                                       \
    for (Node **node = (sorter)->graph->nodes.items;                                                         \
         (node) < (sorter)->graph->nodes.items + (sorter)->graph->nodes.count; (node)++)                     \
        if (kin_of(sorter, (*(node))->id) == (kin))

/* The column that reads most widely, if it is shuffled and sorting would shuffle none that is now in order.
 */
static const Column *find_key(const Sorter *sorter, uint32_t kin) {
    Key widest = {};
    EACH_MEMBER(node, sorter, kin) {
        EACH_SYMBOL_COLUMN(column, *node) {
            if (reads_row_for_row(sorter, *node, column))
                continue;
            Key key = survey(sorter, *node, column);
            if (key.reads_kin || (!column->items && column->stride))
                return NULL;
            widest = key.lines > widest.lines ? key : widest;
        }
    }
    bool shuffled = widest.visits > VISITS * widest.lines || VISITS * widest.retreats > widest.lines;
    return widest.lines >= FEWEST_LINES && shuffled ? widest.column : NULL;
}

/* Where each row goes, by a counting sort. */
static uint32_t *find_targets(const Sorter *sorter, const Column *key, size_t rows) {
    size_t least = SIZE_MAX, most = 0;
    for (size_t row = 0; row < rows; row++) {
        size_t place = place_of(sorter, key->items[row].symbol);
        least = place < least ? place : least;
        most = place > most ? place : most;
    }
    uint32_t *starts = NEW(uint32_t, most - least + 2), *targets = NEW(uint32_t, rows);
    for (size_t row = 0; row < rows; row++)
        starts[place_of(sorter, key->items[row].symbol) - least + 1]++;
    for (size_t place = 1; place <= most - least; place++)
        starts[place] += starts[place - 1];
    for (size_t row = 0; row < rows; row++)
        targets[row] = starts[place_of(sorter, key->items[row].symbol) - least]++;
    free(starts);
    return targets;
}

static void move_words(void *words, const uint32_t *targets, size_t rows, Word *spare) {
    if (!words)
        return;
    memcpy(spare, words, rows * sizeof *spare);
    for (size_t row = 0; row < rows; row++)
        memcpy((Word *)words + targets[row], &spare[row], sizeof *spare);
}

/* Tells the nodes outside a kin where the rows that they read have gone. */
static void rename_for_readers(const Sorter *sorter, uint32_t kin, const uint32_t *targets) {
    Graph *graph = sorter->graph;
    for (size_t id = 0; id < graph->nodes.count; id++) {
        Node *node = graph->nodes.items[id];
        if (!node->rows || kin_of(sorter, node->id) == kin)
            continue;
        EACH_SYMBOL_COLUMN(column, node) {
            uint32_t source = column_source(column, node->rows);
            if (source && kin_of(sorter, source) != kin)
                continue;
            Word *items = column->items ? column->items : NEW(Word, node->capacity);
            for (size_t row = 0; row < node->rows; row++) {
                Symbol symbol = column_at(column, row).symbol;
                bool moved = kin_of(sorter, symbol_node(symbol)) == kin;
                items[row].symbol =
                    moved ? symbol_at(graph_source(graph, symbol), targets[symbol_row(symbol)]) : symbol;
            }
            column->items = items;
        }
    }
}

static void sort_kin(const Sorter *sorter, uint32_t kin) {
    const Column *key = find_key(sorter, kin);
    if (!key)
        return;
    size_t rows = sorter->graph->nodes.items[kin]->rows;
    uint32_t *targets = find_targets(sorter, key, rows);
    Word *spare = NEW(Word, rows);
    EACH_MEMBER(node, sorter, kin) {
        for (size_t index = 0; index < (*node)->type.width; index++)
            move_words((*node)->columns[index].items, targets, rows, spare);
        move_words((*node)->weights, targets, rows, spare);
        move_words((*node)->checks, targets, rows, spare);
    }
    rename_for_readers(sorter, kin, targets);
    free(spare);
    free(targets);
}

void pass_sort_rows(Graph *graph) {
    size_t count = graph->nodes.count;
    size_t longest = 0;
    for (size_t id = INPUT_NODE + 1; id < count; id++)
        if (graph->nodes.items[id]->rows > longest)
            longest = graph->nodes.items[id]->rows;
    if (longest < LONG_NODE || graph->outputs.count)
        return;
    Sorter sorter = {graph, longest / RAREST, order_new(graph), NEW(uint32_t, count), NEW(size_t, count + 1)};
    for (uint32_t id = 0; id < count; id++) {
        sorter.kin[id] = id;
        sorter.first_line[id + 1] = sorter.first_line[id] + (graph->nodes.items[id]->rows + LINE - 1) / LINE;
    }
    for (uint32_t id = 0; id < count; id++) {
        const Node *node = graph->nodes.items[id];
        if (!is_sortable(&sorter, node))
            continue;
        EACH_SYMBOL_COLUMN(column, node)
            if (reads_row_for_row(&sorter, node, column))
                sorter.kin[kin_of(&sorter, symbol_node(column->first.symbol))] = kin_of(&sorter, id);
    }
    /* Sources first, so that the rows which a branch picks out of a sorted plate follow it. */
    for (size_t index = 0; index < sorter.order.components.count; index++) {
        const Node *node = sorter.order.runs.items[sorter.order.components.items[index].first_run].node;
        if (is_sortable(&sorter, node) && kin_of(&sorter, node->id) == node->id)
            sort_kin(&sorter, node->id);
    }
    order_free(&sorter.order);
    free(sorter.kin);
    free(sorter.first_line);
}
