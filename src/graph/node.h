/* How a graph is stored. A symbol names one row of one node, and each operand of a node is a column. */
#pragma once

#include "graph/builder.h"
#include "graph/ledger.h"
#include "graph/table.h"
#include "math/range.h"

typedef union Word {
    Symbol symbol;
    double number;
} Word;

/* Holds `first + row * stride` until a row breaks that pattern, and `items` from then on. */
typedef struct Column {
    Word first;
    uint64_t stride; /* 0 for constants */
    Word *items;
    bool constant;
} Column;

typedef enum NodeKind {
    NODE_INPUT,
    NODE_APPLY,
    NODE_LINEAR,  /* columns: an offset, then a finite coefficient and a symbol for each term */
    NODE_MATRIX,  /* a row is one call, with a column for each entry; its value is whether the call held */
    NODE_ELEMENT, /* columns: a matrix call, and an index into its result */
} NodeKind;

typedef struct NodeType {
    NodeKind kind;
    Operation operation;
    MatrixOperation matrix;
    MatrixShape shape;
    size_t width; /* the number of columns */
} NodeType;

/* A requirement's order of arrival above its site, so that the earliest is the least; 0 is none. */
typedef uint64_t Check;

typedef struct Node {
    uint32_t id, rows, site;
    size_t capacity;
    Column *columns;
    uint64_t origin; /* what the builder tells this node's rows from others by */
    Range range;
    NodeType type;
    /* One for each row, or NULL. */
    double *weights; /* in the log density: +0 is no term, and -0 is a term that matters only as a NaN */
    Check *checks;   /* the row must be true */
    double *pinned;
    Range operand_ranges[OPERAND_LIMIT];
} Node;

enum { INPUT_NODE = 1 };

typedef VECTOR(Real) Reals;

typedef struct Inverse {
    double *matrix, *inverse;
    size_t size;
    MatrixOperation operation;
    bool exists;
} Inverse;

struct Graph {
    Algebra algebra;
    VECTOR(Node *) nodes; /* the first is always empty, so that no symbol is 0 */
    Reals outputs;
    double constant; /* of the log density */
    Check failure;   /* a requirement that never holds */

    Ledger *ledger;        /* may be NULL */
    const Node *rewritten; /* by a pass; new nodes take its site */
    WordTable keys;
    uint32_t check_count;
    uint64_t serial; /* unless 0, it keys operations, and counts them, in place of their operands' origins */
    bool pinned;
    Reals row;
    Inverse inverse; /* of the last constant matrix that was solved by */
};

static inline Symbol symbol_at(const Node *node, uint32_t row) {
    return (Symbol)node->id << 32 | row;
}

static inline uint32_t symbol_node(Symbol symbol) {
    return (uint32_t)(symbol >> 32);
}

static inline uint32_t symbol_row(Symbol symbol) {
    return (uint32_t)symbol;
}

static inline Real real_symbol(Symbol symbol) {
    return (Real){.symbol = symbol};
}

static inline Node *graph_source(const Graph *graph, Symbol symbol) {
    return graph->nodes.items[symbol_node(symbol)];
}

static inline Range graph_range(const Graph *graph, Real real) {
    return real.symbol ? graph_source(graph, real.symbol)->range : (Range){real.number, real.number};
}

static inline Word column_at(const Column *column, size_t row) {
    return column->items ? column->items[row] : (Word){column->first.symbol + row * column->stride};
}

static inline bool column_is_uniform(const Column *column) {
    return !column->items && !column->stride;
}

/* The one node that a column of symbols is known to read, or 0. */
static inline uint32_t column_source(const Column *column, size_t rows) {
    uint32_t first = symbol_node(column->first.symbol);
    return !column->items && first == symbol_node(column_at(column, rows - 1).symbol) ? first : 0;
}

static inline Real node_operand(const Node *node, size_t row, size_t index) {
    Word word = column_at(&node->columns[index], row);
    return node->columns[index].constant ? real_number(word.number) : real_symbol(word.symbol);
}

static inline bool node_applies(const Node *node, Operation operation) {
    return node->type.kind == NODE_APPLY && node->type.operation == operation;
}

static inline bool weight_is_term(double weight) {
    return (Word){.number = weight}.symbol;
}

static inline double weight_sum(double first, double second) {
    return first + second == 0 ? -0.0 : first + second;
}

static inline Check check_earliest(Check first, Check second) {
    return first && (!second || first < second) ? first : second;
}

static inline bool node_is_term(const Node *node, size_t row) {
    return node->weights && weight_is_term(node->weights[row]);
}

static inline bool node_is_checked(const Node *node, size_t row) {
    return node->checks && node->checks[row];
}

/* Visits the columns that hold symbols. The node must have rows. */
#define EACH_SYMBOL_COLUMN(column, node)                                                                     \
    for (Column *column = (node)->columns; (column) < (node)->columns + (node)->type.width; (column)++)      \
        if (!(column)->constant)

Node *graph_add_node(Graph *graph, const NodeType *type);

void graph_note(const Graph *graph, const Node *node, Rewrite rewrite, size_t rows);

/* The node that `keys` has for `key`, which is added if there is none. */
static inline Node *graph_keyed_node(Graph *graph, WordTable *keys, uint64_t key, const NodeType *type) {
    size_t id = word_table_intern(keys, key, graph->nodes.count);
    return id < graph->nodes.count ? graph->nodes.items[id] : graph_add_node(graph, type);
}

/* The first row settles which operands are constants. */
Symbol node_append(Node *node, const Real *operands);
void node_add_weight(Node *node, size_t row, double weight);
void node_add_check(Node *node, size_t row, Check check);
/* Moves a row's weight and check to another row. */
void node_move_marks(Node *node, size_t row, Node *target, size_t target_row);
/* Appends a row of one node to another of its type, without its weight and check. */
Symbol node_copy_row(Graph *graph, const Node *node, size_t row, Node *target);
void node_clear(Node *node);

/* Replacements for symbols. It starts zeroed. */
typedef VECTOR(Symbol *) Renaming;

static inline Symbol renaming_find(const Renaming *renaming, Symbol symbol) {
    const Symbol *rows = symbol_node(symbol) < renaming->count ? renaming->items[symbol_node(symbol)] : NULL;
    return rows && rows[symbol_row(symbol)] ? rows[symbol_row(symbol)] : symbol;
}

void renaming_set(Renaming *renaming, const Node *node, size_t row, Symbol replacement);
void renaming_apply(const Renaming *renaming, Node *node);
/* Applies the renaming to every operand and output, and frees it. */
void renaming_finish(Renaming *renaming, Graph *graph);
