#include "workflow/grid.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

/* A first column that is wider than ROOMY_NAME gives way before any other column is dropped. */
enum { GAP = 2, ROOMY_NAME = 28, SHORTEST_NAME = 8 };

typedef struct Cell {
    const char *bytes;
    size_t length;
} Cell;

typedef struct Layout {
    size_t width;    /* 0 if the column is left out */
    size_t fraction; /* the widest part from a decimal point on */
} Layout;

void grid_end_cell(Grid *grid) {
    VECTOR_PUSH(grid->ends, grid->text.length);
}

void grid_cell(Grid *grid, const char *text) {
    buffer_append_string(&grid->text, text);
    grid_end_cell(grid);
}

void grid_figure(Grid *grid, int decimals, double figure) {
    if (!isnan(figure))
        buffer_format(&grid->text, "%.*f", decimals, figure);
    grid_end_cell(grid);
}

void grid_histogram(Grid *grid, const Histogram *histogram) {
    static const char *const BARS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    size_t tallest = 1;
    for (size_t bin = 0; bin < histogram->bin_count; bin++)
        tallest = histogram->counts[bin] > tallest ? histogram->counts[bin] : tallest;
    for (size_t bin = 0; bin < histogram->bin_count; bin++)
        buffer_append_string(&grid->text,
                             BARS[(histogram->counts[bin] * (COUNT_OF(BARS) - 1) + tallest - 1) / tallest]);
    grid_end_cell(grid);
}

void grid_skip_to(Grid *grid, size_t column) {
    while (grid->ends.count % grid->column_count != column)
        grid_end_cell(grid);
}

static Cell cell_at(const Grid *grid, size_t index) {
    size_t start = index ? grid->ends.items[index - 1] : 0;
    return (Cell){buffer_string(&grid->text) + start, grid->ends.items[index] - start};
}

static Cell heading_of(const GridColumn *column) {
    return (Cell){column->heading, strlen(column->heading)};
}

static size_t cell_width(Cell cell) {
    return text_width(cell.bytes, cell.length);
}

/* What follows a number's leading digits. */
static size_t fraction_width(const GridColumn *column, Cell cell) {
    size_t sign = cell.length && *cell.bytes == '-';
    size_t whole = sign;
    while (whole < cell.length && isdigit((unsigned char)cell.bytes[whole]))
        whole++;
    return column->alignment == ALIGN_POINT && whole > sign ? cell.length - whole : 0;
}

static size_t larger(size_t left, size_t right) {
    return left > right ? left : right;
}

static Layout measure(const Grid *grid, size_t column) {
    Layout layout = {};
    size_t whole = 0;
    for (size_t index = column; index < grid->ends.count; index += grid->column_count) {
        Cell cell = cell_at(grid, index);
        size_t fraction = fraction_width(&grid->columns[column], cell);
        layout.fraction = larger(layout.fraction, fraction);
        whole = larger(whole, cell_width(cell) - fraction);
    }
    if (whole + layout.fraction)
        layout.width = larger(whole + layout.fraction, cell_width(heading_of(&grid->columns[column])));
    return layout;
}

static size_t excess(const Grid *grid, const Layout *layouts, size_t width) {
    size_t total = layouts[0].width;
    for (size_t column = 1; column < grid->column_count; column++)
        total += layouts[column].width ? GAP + layouts[column].width : 0;
    return total > width ? total - width : 0;
}

static void narrow(Layout *layout, size_t amount, size_t least) {
    if (layout->width > least)
        layout->width = layout->width - least > amount ? layout->width - amount : least;
}

static void fit(const Grid *grid, Layout *layouts, size_t width) {
    size_t full_name = layouts[0].width;
    narrow(layouts, full_name, ROOMY_NAME);
    for (size_t rank = grid->column_count; rank && excess(grid, layouts, width); rank--)
        for (size_t column = 0; column < grid->column_count; column++)
            if (grid->columns[column].expendable == rank)
                layouts[column].width = 0;
    layouts[0].width = full_name;
    narrow(layouts, excess(grid, layouts, width), SHORTEST_NAME);
}

/* Cuts out the middle, since names mostly differ at their ends. Returns the width that it took. */
static size_t print_shortened(FILE *stream, Cell cell, size_t width) {
    Cell head = {cell.bytes, cell.length < 2 * width ? cell.length : 2 * width};
    while (cell_width(head) > width / 2 || text_continues_character(cell.bytes[head.length]))
        head.length--;
    size_t skipped = cell.length > 2 * width ? cell.length - 2 * width : 0;
    Cell tail = {cell.bytes + skipped, cell.length - skipped};
    while (tail.length &&
           (cell_width(head) + cell_width(tail) >= width || text_continues_character(*tail.bytes)))
        tail = (Cell){tail.bytes + 1, tail.length - 1};
    text_print(stream, head.bytes, head.length);
    fputs("…", stream);
    text_print(stream, tail.bytes, tail.length);
    return cell_width(head) + 1 + cell_width(tail);
}

/* `owed` carries the spaces that are not printed yet, so that no line ends in any. */
static void print_cell(FILE *stream, Cell cell, size_t width, size_t after, size_t *owed) {
    size_t taken = cell_width(cell);
    if (taken > width) {
        *owed += width - print_shortened(stream, cell, width) + GAP;
    } else if (!cell.length) {
        *owed += width + GAP;
    } else {
        after = after < width - taken ? after : width - taken;
        fprintf(stream, "%*s", (int)(*owed + width - taken - after), "");
        text_print(stream, cell.bytes, cell.length);
        *owed = after + GAP;
    }
}

/* Row 0 is the headings. */
static void print_row(FILE *stream, const Grid *grid, const Layout *layouts, size_t row) {
    size_t owed = 0;
    for (size_t index = 0; index < grid->column_count; index++) {
        const GridColumn *column = &grid->columns[index];
        Cell cell = row ? cell_at(grid, (row - 1) * grid->column_count + index) : heading_of(column);
        size_t after = row ? layouts[index].fraction - fraction_width(column, cell) : 0;
        if (layouts[index].width)
            print_cell(stream, cell, layouts[index].width, column->alignment == ALIGN_LEFT ? SIZE_MAX : after,
                       &owed);
    }
    fputc('\n', stream);
}

void grid_print(FILE *stream, Grid *grid, size_t width) {
    Layout *layouts = NEW(Layout, grid->column_count);
    for (size_t column = 0; column < grid->column_count; column++)
        layouts[column] = measure(grid, column);
    if (width)
        fit(grid, layouts, width);
    for (size_t row = 0; grid->ends.count && row * grid->column_count <= grid->ends.count; row++)
        print_row(stream, grid, layouts, row);
    free(layouts);
    grid_free(grid);
}

void grid_free(Grid *grid) {
    buffer_free(&grid->text);
    free(grid->ends.items);
}

void grid_print_verdict(FILE *stream, Buffer text) {
    fputc('\n', stream);
    text_print(stream, text.bytes, text.length);
    fputc('\n', stream);
    buffer_free(&text);
}
