/* Numbers as files spell them. */
#pragma once

#include "value/value.h"

/* Reads `-12`, `.5` or `1e-3`, with `mark` as the decimal mark, to the nearest double. Returns the end of the
   number, or NULL if there is none, it is too large, or it is a whole number with leading zeros. */
const char *number_read(const char *text, char mark, Value *number);

/* A spelling with a decimal comma comes right after its twin with a point. */
typedef enum Spelling {
    SPELLING_EMPTY,
    SPELLING_ABSENT, /* NA */
    SPELLING_BOOLEAN,
    SPELLING_TEXT,
    SPELLING_CODE, /* digits that would not survive as a number: 007 */
    SPELLING_INTEGER,
    SPELLING_REAL,          /* with no mark: 1e9, Inf */
    SPELLING_POINT,         /* 1.5 */
    SPELLING_COMMA,         /* 1,5 */
    SPELLING_GROUPED_POINT, /* 1,234.5 and 1,234,567 */
    SPELLING_GROUPED_COMMA, /* 1.234,5 and 1.234.567 */
    SPELLING_LONE_POINT,    /* 1.234, where the mark might also set off thousands */
    SPELLING_LONE_COMMA,    /* 1,234 */
    SPELLING_COUNT,
} Spelling;

/* `cell` is trimmed. */
Spelling spelling_of(const char *cell);
/* The value of a cell that spells a number with that decimal mark, and otherwise missing. */
Value spelling_number(const char *cell, char mark);
