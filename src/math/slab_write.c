/* Writes a slab to the algebra around it. A column is written only in the rows that need it, and a long sum
   of multiples is written as one dot product, without its parts. */
#include "math/slab.h"

#include <math.h>
#include <string.h>

enum { FEWEST_SUMMED = 3 }; /* shorter sums keep their operations, whose ranges say more */

typedef struct Multiple {
    Real coefficient, atom;
} Multiple;

typedef VECTOR(Multiple) Multiples;

/* What is done with one recorded column. */
typedef struct Draft {
    uint8_t readers[SLAB_ROWS]; /* 0, 1, or more */
    uint8_t wanted[SLAB_ROWS];
    size_t first, end; /* its multiples, if it is written as a sum */
    Real *reals;       /* once it is written */
} Draft;

typedef struct Writer {
    Slab *slab;
    Draft **drafts; /* by column; NULL where it is not recorded, or nothing reads it */
    Multiples multiples, pending;
} Writer;

static Draft *draft_of(Writer *writer, Real real) {
    if (!slab_recorded(writer->slab, real))
        return NULL;
    Draft **draft = &writer->drafts[slab_index(real)];
    if (!*draft)
        *draft = memset(slab_buffer(writer->slab), 0, sizeof **draft);
    return *draft;
}

/* The truths by which a column picks one of its other operands, if they are known. */
static const double *selector(const Slab *slab, const SlabColumn *column) {
    return column->operation == OP_SELECT ? slab_numbers(slab, column->operands[0]) : NULL;
}

/* Counts a reader of the operand in each row of `rows`, or in all if that is NULL. */
static void count_reader(const Slab *slab, uint8_t *counts, const uint8_t *rows) {
    for (size_t row = 0; row < slab->rows; row++)
        counts[row] += counts[row] < 2 && (!rows || rows[row]);
}

static void read_operands(Writer *writer, const SlabColumn *column, const uint8_t *rows, bool wants) {
    const double *truths = selector(writer->slab, column);
    uint8_t picked[SLAB_ROWS];
    for (int index = 0; index < operation_operand_count(column->operation); index++) {
        Draft *draft = draft_of(writer, column->operands[index]);
        for (size_t row = 0; draft && truths && row < writer->slab->rows; row++)
            picked[row] = rows[row] && (truths[row] != 0) == (index == 1);
        if (draft)
            count_reader(writer->slab, wants ? draft->wanted : draft->readers, truths ? picked : rows);
    }
}

static bool is_factor(const Slab *slab, Real real) {
    return slab_knows(slab, real) && isfinite(real.number);
}

static void push(Writer *writer, Real coefficient, Real factor, Real atom) {
    bool is_one = !coefficient.symbol && coefficient.number == 1;
    VECTOR_PUSH(
        writer->pending,
        (Multiple){is_one ? factor : real_multiply(&writer->slab->algebra, coefficient, factor), atom});
}

/* Replaces a multiple of an affine column by multiples of its operands, the first on top. */
static bool expand(Writer *writer, Multiple multiple) {
    Slab *slab = writer->slab;
    SlabColumn column = *slab_recorded(slab, multiple.atom);
    Real left = column.operands[0], right = column.operands[1], scale = multiple.coefficient;
    bool scales_right = column.operation == OP_MULTIPLY && is_factor(slab, left);
    if (column.operation == OP_NEGATE || column.operation == OP_SUBTRACT)
        push(writer, scale, real_number(-1), column.operation == OP_NEGATE ? left : right);
    else if (column.operation == OP_ADD)
        VECTOR_PUSH(writer->pending, (Multiple){scale, right});
    else if (scales_right || (column.operation == OP_MULTIPLY && is_factor(slab, right)))
        push(writer, scale, scales_right ? left : right, scales_right ? right : left);
    else
        return false;
    if (column.operation == OP_ADD || column.operation == OP_SUBTRACT)
        VECTOR_PUSH(writer->pending, (Multiple){scale, left});
    return true;
}

static bool has_one_reader(Writer *writer, Real real) {
    const Draft *draft = draft_of(writer, real);
    return draft && !memchr(draft->readers, 2, writer->slab->rows);
}

/* Gives the draft its multiples, unless they are too few. */
static void find_multiples(Writer *writer, Real column, Draft *draft) {
    Multiples *multiples = &writer->multiples;
    size_t first = multiples->count, symbols = 0;
    expand(writer, (Multiple){real_number(1), column});
    while (writer->pending.count) {
        Multiple next = writer->pending.items[--writer->pending.count];
        if (has_one_reader(writer, next.atom) && expand(writer, next))
            continue;
        VECTOR_PUSH(*multiples, next);
        symbols += !slab_knows(writer->slab, next.atom);
    }
    /* A product of coefficients may have left the range that a slab keeps to. */
    if (symbols < FEWEST_SUMMED || writer->slab->refused)
        multiples->count = first;
    writer->slab->refused = false;
    draft->first = first;
    draft->end = multiples->count;
}

static bool is_wanted(const Slab *slab, const Draft *draft) {
    return draft && (memchr(draft->wanted, 1, slab->rows) || memchr(draft->wanted, 2, slab->rows));
}

static void plan(Writer *writer, size_t count) {
    Slab *slab = writer->slab;
    for (size_t index = 0; index < slab->marks.count; index++) {
        Draft *draft = draft_of(writer, slab->marks.items[index].real);
        if (draft) {
            count_reader(slab, draft->readers, NULL);
            count_reader(slab, draft->wanted, NULL);
        }
    }
    for (size_t index = count; index-- > 0;)
        if (writer->drafts[index])
            read_operands(writer, &slab->columns.items[index], writer->drafts[index]->readers, false);
    for (size_t index = count; index-- > 0;) {
        Draft *draft = writer->drafts[index];
        if (!is_wanted(slab, draft))
            continue;
        find_multiples(writer, (Real){.symbol = SLAB_TAG | index}, draft);
        if (draft->first == draft->end)
            read_operands(writer, &slab->columns.items[index], draft->wanted, true);
        for (size_t term = draft->first; term < draft->end; term++) {
            Draft *atom = draft_of(writer, writer->multiples.items[term].atom);
            if (atom)
                count_reader(slab, atom->wanted, draft->wanted);
        }
    }
}

/* Where the entries of a column, or of what all rows share, are read. */
typedef struct Entries {
    const double *numbers;
    const Real *reals;
    Real shared;
} Entries;

static Entries entries_of(const Writer *writer, Real real) {
    if (!slab_owns(real))
        return (Entries){.shared = real};
    const SlabColumn *column = &writer->slab->columns.items[slab_index(real)];
    if (column->kind == SLAB_KNOWN)
        return (Entries){.numbers = column->numbers};
    return (Entries){.reals = column->kind == SLAB_GIVEN ? column->reals
                                                         : writer->drafts[slab_index(real)]->reals};
}

static inline Real entry(const Entries *entries, size_t row) {
    return entries->numbers ? real_number(entries->numbers[row])
           : entries->reals ? entries->reals[row]
                            : entries->shared;
}

static void write_operation(const Writer *writer, const SlabColumn *column, Draft *draft) {
    size_t count = (size_t)operation_operand_count(column->operation);
    Entries entries[OPERAND_LIMIT] = {};
    for (size_t index = 0; index < count; index++)
        entries[index] = entries_of(writer, column->operands[index]);
    const double *truths = selector(writer->slab, column);
    Real operands[OPERAND_LIMIT] = {};
    for (size_t row = 0; row < writer->slab->rows; row++) {
        if (!draft->wanted[row])
            continue;
        for (size_t index = 0; !truths && index < count; index++)
            operands[index] = entry(&entries[index], row);
        draft->reals[row] = truths ? entry(&entries[truths[row] != 0 ? 1 : 2], row)
                                   : real_apply(writer->slab->outer, column->operation, operands);
    }
}

static void write_sum(const Writer *writer, Draft *draft) {
    size_t count = draft->end - draft->first;
    Entries *entries = NEW(Entries, 2 * count);
    Real *operands = NEW(Real, 2 * count);
    for (size_t index = 0; index < count; index++) {
        entries[index] = entries_of(writer, writer->multiples.items[draft->first + index].coefficient);
        entries[count + index] = entries_of(writer, writer->multiples.items[draft->first + index].atom);
    }
    for (size_t row = 0; row < writer->slab->rows; row++) {
        if (!draft->wanted[row])
            continue;
        for (size_t index = 0; index < 2 * count; index++)
            operands[index] = entry(&entries[index], row);
        draft->reals[row] = real_dot(writer->slab->outer, operands, operands + count, count);
    }
    free(operands);
    free(entries);
}

static void write_mark(const Writer *writer, const SlabMark *mark, TermAdder *add_term) {
    Algebra *outer = writer->slab->outer;
    Entries entries = entries_of(writer, mark->real);
    outer->site = mark->site;
    outer->fatal = mark->fatal;
    for (size_t row = 0; row < (slab_owns(mark->real) ? writer->slab->rows : 1); row++) {
        Real real = entry(&entries, row);
        if (mark->is_term)
            add_term(writer->slab, real);
        else if (real.symbol || real.number == 0)
            outer->require(outer, real);
    }
    outer->fatal = false;
}

void slab_write(Slab *slab, TermAdder *add_term) {
    static_assert(sizeof(Draft) <= SLAB_ROWS * sizeof(Real), "a draft fits in a buffer");
    size_t count = slab->columns.count;
    Writer writer = {slab, .drafts = NEW(Draft *, count)};
    VECTOR_RESERVE(writer.multiples, count);
    plan(&writer, count);
    for (size_t index = 0; index < count; index++) {
        Draft *draft = writer.drafts[index];
        if (!is_wanted(slab, draft))
            continue;
        draft->reals = slab_buffer(slab);
        slab->outer->site = slab->columns.items[index].site;
        if (draft->first < draft->end)
            write_sum(&writer, draft);
        else
            write_operation(&writer, &slab->columns.items[index], draft);
    }
    for (size_t index = 0; index < slab->marks.count; index++)
        write_mark(&writer, &slab->marks.items[index], add_term);
    free(writer.drafts);
    free(writer.multiples.items);
    free(writer.pending.items);
}
