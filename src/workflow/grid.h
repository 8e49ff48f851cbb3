/* Tables for the terminal, aligned by display width. */
#pragma once

#include "stats/stats.h"

typedef enum Alignment { ALIGN_LEFT, ALIGN_RIGHT, ALIGN_POINT } Alignment;

typedef struct GridColumn {
    const char *heading;
    Alignment alignment;
    unsigned expendable; /* the highest is the first to go if the table is too wide; 0 always stays */
} GridColumn;

/* Set the first two members, and zero the rest. */
typedef struct Grid {
    const GridColumn *columns;
    size_t column_count;
    Buffer text; /* append a cell's text here, then call grid_end_cell */
    VECTOR(size_t) ends;
} Grid;

/* Cells go row by row. */
void grid_end_cell(Grid *grid);
void grid_cell(Grid *grid, const char *text);
/* With so many decimals, or blank for NaN. */
void grid_figure(Grid *grid, int decimals, double figure);
/* A bar for each bin. */
void grid_histogram(Grid *grid, const Histogram *histogram);
/* Leaves cells blank until the next one is in `column`; column 0 thus ends the row. */
void grid_skip_to(Grid *grid, size_t column);

void grid_free(Grid *grid);

/* Leaves out the columns that are blank. To fit `width`, unless that is 0, it drops expendable columns and
   then shortens the first. Frees the grid. */
void grid_print(FILE *stream, Grid *grid, size_t width);
/* A paragraph under a table. Frees the text. */
void grid_print_verdict(FILE *stream, Buffer text);
