/* The rows of a CSV text, one at a time, and where its table lies. */
#pragma once

#include "data/reader.h"

#include <csv.h>

typedef struct Rows {
    struct csv_parser parser;
    const char *start, *next, *end; /* of the current row, of the next one, and of the text */
    size_t number;                  /* of the current row, from 1, as a spreadsheet counts */
    size_t filled;                  /* its cells that are not empty */
    bool broken;                    /* it has an open quote, in the cell after its last */
    bool ended;
    const char *scan; /* how far rows_is_quoted has come in the text, and in cells */
    size_t scanned;
    Buffer bytes;
    VECTOR(size_t) cells; /* offsets into `bytes` */
} Rows;

/* Lines end in LF. `rows_before` is how many rows precede `text`. */
void rows_open(Rows *rows, const char *text, const char *end, char delimiter, size_t rows_before);
/* False at the end. A broken row is only its first line. A blank line has no cells. */
bool rows_next(Rows *rows);
void rows_close(Rows *rows);

/* Trimmed, and valid until the next row. */
static inline const char *rows_cell(const Rows *rows, size_t position) {
    return rows->bytes.bytes + rows->cells.items[position];
}

/* Whether the line at `start` looks like a comment. It may still be a header or data. */
static inline bool line_is_comment(const char *start) {
    return start[0] == '#' && (start[1] == ' ' || start[1] == '\n' || !start[1]);
}

/* As rows_cell, less the `#` that NumPy and others put before a first heading. */
const char *rows_heading(const Rows *rows, size_t position);
/* Within a row, ask from left to right. */
bool rows_is_quoted(Rows *rows, size_t position);

typedef struct Layout {
    char delimiter;
    const char *header; /* where it starts, or NULL if there is none */
    size_t rows_before; /* the header */
    bool row_names;     /* rows start with a name that has no cell in the header */
    bool has_values;    /* a row soon after the header has a number, a boolean or NA */
} Layout;

Layout layout_find(const Request *request, const char *text, const char *end);
