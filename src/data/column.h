/* What type a CSV column has, from how its cells are spelled. */
#pragma once

#include "data/number.h"

typedef struct Tally {
    size_t counts[SPELLING_COUNT];
    size_t first[SPELLING_COUNT]; /* the index of the first cell of each spelling */
} Tally;

static inline void tally_add(Tally *tally, Spelling spelling, size_t index) {
    if (!tally->counts[spelling]++)
        tally->first[spelling] = index;
}

/* How many cells are numbers or booleans. */
size_t tally_values(const Tally *tally);

/* The decimal mark that a file's cells show, where they agree on one. Otherwise it is a point, but unknown
   (0) between semicolons. */
char tally_decimal_mark(const Tally *file, char delimiter);

typedef enum Flaw {
    FLAW_NONE,
    FLAW_LABELS, /* numbers among codes, or among too many words for a slip */
    FLAW_NOT_NUMBER,
    FLAW_NOT_BOOLEAN,
    FLAW_MIXED_MARKS,
    FLAW_AMBIGUOUS,
} Flaw;

/* A column with a flaw is text. */
typedef struct ColumnType {
    ValueType type;
    char mark;
    Flaw flaw;
    size_t culprit; /* the index of the cell that shows the flaw */
} ColumnType;

ColumnType column_type(const Tally *tally, char file_mark);
Value column_value(const ColumnType *type, const char *cell, Interner *interner);
