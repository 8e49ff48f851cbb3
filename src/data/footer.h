/* Totals, means and notes below a CSV file's table, which would otherwise pass for rows of data. */
#pragma once

#include "data/rows.h"

/* It starts zeroed, and describes the rows so far. */
typedef struct Footer {
    size_t last_row;
    size_t note_row;         /* the first of the notes that end the file, or 0 */
    bool is_total;           /* the last row is labelled as one */
    bool mentions_total;     /* its first word is such a label, though numbers may come before */
    size_t unlabelled_count; /* rows whose first cell is empty */
    bool is_unlabelled;
    size_t statistics_row; /* the first of the rows that end the file and are named for a statistic, or 0 */
    size_t statistics_index, mean_index; /* in a column: of that row, and of the last that is named a mean */
    size_t mean_count;
} Footer;

void footer_add_row(Footer *footer, const Rows *rows, size_t width, size_t index);
/* `columns` are the arrays that were read; those of the other columns have no value. */
bool footer_check(const Footer *footer, const char *label, const Value *columns, size_t count, Error *error);
