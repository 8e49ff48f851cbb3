#include "data/column.h"

#include <string.h>

/* One cell, or up to one in so many, that differs from the rest is a slip rather than a label. */
enum { CELLS_PER_SLIP = 100 };

#define SPELLED(name) (1U << SPELLING_##name)
enum {
    POINTS = SPELLED(POINT) | SPELLED(GROUPED_POINT),
    COMMAS = SPELLED(COMMA) | SPELLED(GROUPED_COMMA),
    NUMBERS = POINTS | COMMAS | SPELLED(LONE_POINT) | SPELLED(LONE_COMMA) | SPELLED(INTEGER) | SPELLED(REAL),
};

static size_t count_of(const Tally *tally, unsigned spellings) {
    size_t count = 0;
    for (unsigned spelling = 0; spelling < SPELLING_COUNT; spelling++)
        count += spellings >> spelling & 1 ? tally->counts[spelling] : 0;
    return count;
}

size_t tally_values(const Tally *tally) {
    return count_of(tally, NUMBERS | SPELLED(BOOLEAN));
}

static ColumnType flawed(const Tally *tally, Flaw flaw, unsigned spellings) {
    ColumnType type = {.type = VALUE_TEXT, .flaw = flaw, .culprit = SIZE_MAX};
    for (unsigned spelling = 0; spelling < SPELLING_COUNT; spelling++)
        if (spellings >> spelling & 1 && tally->counts[spelling] && tally->first[spelling] < type.culprit)
            type.culprit = tally->first[spelling];
    return type;
}

char tally_decimal_mark(const Tally *file, char delimiter) {
    bool points = count_of(file, POINTS);
    bool commas = count_of(file, COMMAS);
    if (points != commas)
        return points ? '.' : ',';
    return delimiter == ';' ? 0 : '.';
}

static ColumnType number_type(const Tally *tally, char mark) {
    size_t points = count_of(tally, POINTS);
    size_t commas = count_of(tally, COMMAS);
    if (points && commas)
        return flawed(tally, FLAW_MIXED_MARKS, points < commas ? POINTS : COMMAS);
    if (points || commas)
        mark = points ? '.' : ',';
    /* A lone mark is the decimal mark if it can be, and sets off thousands only beside cells that surely do.
     */
    unsigned doubtful = 0;
    if (mark != '.' && !tally->counts[SPELLING_GROUPED_COMMA])
        doubtful |= SPELLED(LONE_POINT);
    if (mark != ',' && !tally->counts[SPELLING_GROUPED_POINT])
        doubtful |= SPELLED(LONE_COMMA);
    if (count_of(tally, doubtful))
        return flawed(tally, FLAW_AMBIGUOUS, doubtful);
    bool whole = count_of(tally, NUMBERS) == tally->counts[SPELLING_INTEGER];
    return (ColumnType){.type = whole ? VALUE_INTEGER : VALUE_REAL, .mark = mark == ',' ? ',' : '.'};
}

ColumnType column_type(const Tally *tally, char file_mark) {
    size_t numbers = count_of(tally, NUMBERS);
    size_t booleans = tally->counts[SPELLING_BOOLEAN];
    unsigned odd = SPELLED(TEXT) | SPELLED(CODE) | (booleans > numbers ? NUMBERS : SPELLED(BOOLEAN));
    size_t usual = booleans > numbers ? booleans : numbers;
    size_t unusual = count_of(tally, odd);
    if (!unusual)
        return booleans ? (ColumnType){.type = VALUE_BOOLEAN} : number_type(tally, file_mark);
    if (usual + tally->counts[SPELLING_CODE] < unusual - tally->counts[SPELLING_CODE])
        return (ColumnType){.type = VALUE_TEXT};
    if (tally->counts[SPELLING_CODE] || (unusual > 1 && unusual > usual / CELLS_PER_SLIP))
        return flawed(tally, FLAW_LABELS, odd);
    return flawed(tally, booleans > numbers ? FLAW_NOT_BOOLEAN : FLAW_NOT_NUMBER, odd);
}

Value column_value(const ColumnType *type, const char *cell, Interner *interner) {
    if (type->type == VALUE_INTEGER || type->type == VALUE_REAL) {
        Value number = spelling_number(cell, type->mark);
        if (number.type != VALUE_INTEGER || type->type == VALUE_INTEGER)
            return number;
        return value_real((double)number.integer);
    }
    /* Among words, NA may be Namibia. */
    bool words = type->type == VALUE_TEXT && !type->flaw;
    if (!*cell || (!words && spelling_of(cell) == SPELLING_ABSENT))
        return value_missing();
    return type->type == VALUE_TEXT ? value_text(text_intern_string(interner, cell))
                                    : value_boolean(!strcasecmp(cell, "true"));
}
