/* Normal kernels with one scale sum to a weighted sum of squares of affine residuals, and rotations keep such
   a sum while they shrink it to a triangle. Atoms that most rows read are shared. Rows with the same other,
   local, atoms form a cell, which keeps a row for each of those and passes the rest to the shared triangle.
 */
#include "graph/form.h"
#include "graph/passes.h"

#include <string.h>

enum { FEWEST_ROWS = 4, FEW_ATOMS = 32 /* so few are all shared */ };

typedef struct Atom {
    Symbol symbol;
    size_t readers;
    size_t column; /* if it is shared; otherwise SIZE_MAX */
} Atom;

/* Rows over the local atoms, the shared atoms and the number 1. Row r starts at column r, where its weight is
   kept in place of its coefficient of 1. */
typedef struct Cell {
    Symbol first_atom;
    size_t first_local, local_count;
    size_t first_number;
} Cell;

typedef struct Reduction {
    Graph *graph;
    WordTable *keys;
    Node *node;
    const uint32_t *rows;
    size_t row_count;
    Real scale;

    Form residual;
    WordTable atom_numbers, cell_numbers;
    VECTOR(Atom) atoms;
    VECTOR(Symbol) shared, locals;
    VECTOR(Cell) cells;
    VECTOR(double) row; /* of the last residual that was read */
    VECTOR(Symbol) row_locals;
    double *numbers; /* the shared triangle, then each cell's rows */
    size_t number_count, term_count;
} Reduction;

static void add_side(Reduction *reduction, Real side, double sign) {
    const Node *source = graph_source(reduction->graph, side.symbol);
    if (source->type.kind == NODE_LINEAR)
        form_add_row(&reduction->residual, source, symbol_row(side.symbol), sign);
    else
        form_add(&reduction->residual, side, sign);
}

static const Form *read_residual(Reduction *reduction, size_t index) {
    form_clear(&reduction->residual);
    add_side(reduction, node_operand(reduction->node, reduction->rows[index], 0), 1);
    add_side(reduction, node_operand(reduction->node, reduction->rows[index], 1), -1);
    return &reduction->residual;
}

/* A row mostly has the first row's atoms, in their order, so its term's position is a good guess. */
static Atom *find_atom(Reduction *reduction, Symbol symbol, size_t guess) {
    if (guess < reduction->atoms.count && reduction->atoms.items[guess].symbol == symbol)
        return &reduction->atoms.items[guess];
    size_t number = word_table_number(&reduction->atom_numbers, symbol);
    if (number == reduction->atoms.count)
        VECTOR_PUSH(reduction->atoms, (Atom){symbol, 0, SIZE_MAX});
    return &reduction->atoms.items[number];
}

static void choose_shared_atoms(Reduction *reduction) {
    for (size_t index = 0; index < reduction->row_count; index++) {
        const Form *residual = read_residual(reduction, index);
        reduction->term_count += residual->terms.count;
        for (size_t term = 0; term < residual->terms.count; term++)
            find_atom(reduction, residual->terms.items[term].symbol, term)->readers++;
    }
    bool few = reduction->atoms.count <= FEW_ATOMS && 4 * reduction->atoms.count <= reduction->row_count;
    for (size_t index = 0; index < reduction->atoms.count; index++) {
        Atom *atom = &reduction->atoms.items[index];
        if (few || 2 * atom->readers > reduction->row_count) {
            atom->column = reduction->shared.count;
            VECTOR_PUSH(reduction->shared, atom->symbol);
        }
    }
}

static size_t shared_width(const Reduction *reduction) {
    return reduction->shared.count + 1;
}

static Cell *find_cell(Reduction *reduction, uint64_t hash) {
    size_t number = word_table_number(&reduction->cell_numbers, hash), count = reduction->row_locals.count;
    if (number == reduction->cells.count) {
        Symbol first = count ? reduction->row_locals.items[0] : 0;
        VECTOR_PUSH(reduction->cells, (Cell){first, reduction->locals.count, count, reduction->number_count});
        for (size_t index = 0; index < count; index++)
            VECTOR_PUSH(reduction->locals, reduction->row_locals.items[index]);
        reduction->number_count += count * (count + shared_width(reduction));
    }
    return &reduction->cells.items[number];
}

/* Lays a residual out in its cell's columns, and gives where they start. */
static double *read_row(Reduction *reduction, size_t index, Cell **cell) {
    const Form *residual = read_residual(reduction, index);
    size_t count = residual->terms.count, width = shared_width(reduction);
    double *row = VECTOR_RESERVE(reduction->row, count + width), *shared = row + count;
    memset(shared, 0, width * sizeof *shared);
    shared[width - 1] = residual->offset;
    uint64_t hash = 0;
    reduction->row_locals.count = 0;
    for (const Multiple *term = residual->terms.items; term < residual->terms.items + count; term++) {
        size_t column = find_atom(reduction, term->symbol, (size_t)(term - residual->terms.items))->column;
        if (column != SIZE_MAX) {
            shared[column] += term->coefficient;
            continue;
        }
        row[reduction->row_locals.count] = term->coefficient;
        VECTOR_PUSH(reduction->row_locals, term->symbol);
        hash = hash_combine(hash, term->symbol);
    }
    *cell = find_cell(reduction, hash);
    return memmove(shared - (*cell)->local_count, row, (*cell)->local_count * sizeof *row);
}

/* Gentleman's rotations without square roots. They take the first `count` entries out of `row`, and give the
   weight of what is left. */
static double rotate(double *triangle, size_t count, size_t width, double *row, double weight) {
    for (size_t pivot = 0; pivot < count && weight != 0; pivot++) {
        double *kept = triangle + pivot * width, entry = row[pivot];
        double total = kept[pivot] + weight * entry * entry;
        if (entry == 0 || total == 0)
            continue;
        double cosine = kept[pivot] / total, sine = weight * entry / total;
        for (size_t column = pivot + 1; column < width; column++) {
            double rest = row[column] - entry * kept[column];
            /* A small correction to a large mean rounds less than a fresh average does. */
            kept[column] =
                cosine > 0.5 ? kept[column] + sine * rest : cosine * kept[column] + sine * row[column];
            row[column] = rest;
        }
        kept[pivot] = total;
        weight *= cosine;
    }
    return weight;
}

/* False if the numbers overflow. */
static bool reduce(Reduction *reduction) {
    size_t width = shared_width(reduction);
    reduction->numbers = NEW(double, reduction->number_count);
    for (size_t index = 0; index < reduction->row_count; index++) {
        Cell *cell = NULL;
        double *row = read_row(reduction, index, &cell);
        Real scale = node_operand(reduction->node, reduction->rows[index], 2);
        double weight = reduction->node->weights[reduction->rows[index]];
        if (!scale.symbol)
            weight /= scale.number * scale.number;
        weight = rotate(reduction->numbers + cell->first_number, cell->local_count, cell->local_count + width,
                        row, weight);
        rotate(reduction->numbers, width, width, row + cell->local_count, weight);
    }
    for (size_t index = 0; index < reduction->number_count; index++)
        if (!isfinite(reduction->numbers[index]))
            return false;
    return true;
}

static void append_kernel(Reduction *reduction, double weight) {
    Graph *graph = reduction->graph;
    Symbol residual = form_append(&reduction->residual, graph, reduction->keys, reduction->node->id);
    NodeType type = reduction->node->type;
    Node *kernels = graph_keyed_node(graph, reduction->keys, symbol_node(residual), &type);
    Symbol kernel = node_append(kernels, (Real[]){real_symbol(residual), real_number(0), reduction->scale});
    node_add_weight(kernels, symbol_row(kernel), weight);
}

/* Every row has every atom, zeros and all, so that a node is one dense block and no NaN is lost. */
static void append_rows(Reduction *reduction, const Cell *cell, size_t count) {
    size_t width = cell->local_count + shared_width(reduction);
    for (size_t pivot = 0; pivot < count; pivot++) {
        const double *kept = reduction->numbers + cell->first_number + pivot * width;
        if (kept[pivot] == 0 && pivot)
            continue;
        form_clear(&reduction->residual);
        for (size_t column = 0; column < width; column++) {
            Real atom = real_number(1);
            if (column < cell->local_count)
                atom.symbol = reduction->locals.items[cell->first_local + column];
            else if (column + 1 < width)
                atom.symbol = reduction->shared.items[column - cell->local_count];
            form_add(&reduction->residual, atom, column > pivot ? kept[column] : column == pivot);
        }
        append_kernel(reduction, kept[pivot]);
    }
}

static int compare_cells(const void *first, const void *second) {
    const Cell *left = first, *right = second;
    if (left->first_atom != right->first_atom)
        return left->first_atom < right->first_atom ? -1 : 1;
    return (left->first_number > right->first_number) - (left->first_number < right->first_number);
}

static void replace_rows(Reduction *reduction) {
    reduction->graph->rewritten = reduction->node;
    graph_note(reduction->graph, reduction->node, REWRITE_REDUCED, reduction->row_count);
    qsort(reduction->cells.items, reduction->cells.count, sizeof(Cell), compare_cells);
    for (size_t index = 0; index < reduction->cells.count; index++)
        append_rows(reduction, &reduction->cells.items[index], reduction->cells.items[index].local_count);
    append_rows(reduction, &(Cell){}, shared_width(reduction));
    for (size_t index = 0; index < reduction->row_count; index++)
        reduction->node->weights[reduction->rows[index]] = 0;
}

static bool gains(Reduction *reduction) {
    choose_shared_atoms(reduction);
    size_t before = reduction->term_count + reduction->row_count;
    reduction->number_count = shared_width(reduction) * shared_width(reduction);
    for (size_t index = 0; index < reduction->row_count; index++) {
        if (3 * reduction->number_count > 2 * before)
            return false;
        Cell *cell = NULL;
        read_row(reduction, index, &cell);
    }
    return reduction->term_count > 0;
}

static void reduce_group(Reduction reduction) {
    if (gains(&reduction) && reduce(&reduction))
        replace_rows(&reduction);
    form_free(&reduction.residual);
    word_table_free(&reduction.atom_numbers);
    word_table_free(&reduction.cell_numbers);
    free(reduction.atoms.items);
    free(reduction.shared.items);
    free(reduction.locals.items);
    free(reduction.cells.items);
    free(reduction.row.items);
    free(reduction.row_locals.items);
    free(reduction.numbers);
}

/* Groups by scale the rows that are terms and nothing else. Constant scales go into the weights. */
static void reduce_node(Graph *graph, WordTable *keys, Node *node, const uint32_t *uses) {
    WordTable scales = {};
    uint32_t *groups = NEW(uint32_t, node->rows), *rows = NEW(uint32_t, node->rows);
    uint32_t *ends = NEW(uint32_t, node->rows + 2);
    for (uint32_t row = 0; row < node->rows; row++) {
        if (node->weights[row] > 0 && !uses[row] && !node_is_checked(node, row))
            groups[row] = 1 + word_table_number(&scales, node_operand(node, row, 2).symbol);
        ends[groups[row] + 1]++;
    }
    for (size_t group = 0; group < scales.count; group++)
        ends[group + 1] += ends[group];
    for (uint32_t row = 0; row < node->rows; row++)
        rows[ends[groups[row]]++] = row;
    for (size_t group = 0; group < scales.count; group++) {
        size_t count = ends[group + 1] - ends[group];
        Real scale = {1, node_operand(node, rows[ends[group]], 2).symbol};
        if (count >= FEWEST_ROWS)
            reduce_group((Reduction){graph, keys, node, rows + ends[group], count, .scale = scale});
    }
    word_table_free(&scales);
    free(groups);
    free(rows);
    free(ends);
}

void pass_sufficient_statistics(Graph *graph) {
    Order order = order_new(graph);
    RowCounts uses = order_uses(&order, graph);
    WordTable keys = {};
    for (size_t id = 0; id < uses.count; id++) {
        Node *node = graph->nodes.items[id];
        if (node_applies(node, OP_NORMAL_KERNEL) && node->weights)
            reduce_node(graph, &keys, node, uses.nodes[id]);
    }
    word_table_free(&keys);
    row_counts_free(&uses);
    order_free(&order);
}
