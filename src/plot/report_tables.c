/* The report's tables, which have the cells that the terminal shows. */
#include "plot/report.h"

#include <math.h>
#include <string.h>

enum { MOST_ROWS = 300, MOST_LOO_ROWS = 10, LOO_POINTS = 1000, BAR_WIDTH = 7, BAR_UNIT = 2 };

/* The terminal's histogram is a run of spaces and of the blocks from U+2581, which fonts space unevenly. */
static bool add_sparkline(Buffer *page, const char *cell, size_t length) {
    Buffer bars = {};
    size_t bin = 0;
    size_t at = 0;
    for (; at < length && (cell[at] == ' ' || !strncmp(cell + at, "\xE2\x96", 2)); bin++) {
        int height = cell[at] == ' ' ? 0 : (unsigned char)cell[at + 2] - 0x80;
        at += height ? 3 : 1;
        buffer_format(&bars, "M%zu 16v-%dh%dV16z", bin * BAR_WIDTH, height * BAR_UNIT, BAR_WIDTH - 1);
    }
    bool drawn = at && at == length;
    if (drawn)
        buffer_format(
            page,
            "<svg width=\"%d\" height=\"16\" aria-hidden=\"true\"><path fill=\"#7fa7d3\" d=\"%s\"/></svg>",
            STATS_BIN_COUNT * BAR_WIDTH, bars.bytes);
    buffer_free(&bars);
    return drawn;
}

static void add_row(Buffer *page, const Grid *grid, size_t row, const bool *used) {
    buffer_append_string(page, "<tr>");
    for (size_t column = 0; column < grid->column_count; column++) {
        size_t index = row * grid->column_count + column;
        if (!used[column] || index >= grid->ends.count)
            continue;
        size_t start = index ? grid->ends.items[index - 1] : 0;
        const char *cell = buffer_string(&grid->text) + start;
        size_t length = grid->ends.items[index] - start;
        buffer_append_string(page, column ? "<td>" : "<th>");
        if (!column || !add_sparkline(page, cell, length))
            markup_escape(page, cell, length);
        buffer_append_string(page, column ? "</td>" : "</th>");
    }
    buffer_append_string(page, "</tr>\n");
}

static void add_table(Buffer *page, const Grid *grid) {
    size_t rows = (grid->ends.count + grid->column_count - 1) / grid->column_count;
    bool *used = NEW(bool, grid->column_count);
    for (size_t index = 0; index < grid->ends.count; index++)
        used[index % grid->column_count] |=
            grid->ends.items[index] > (index ? grid->ends.items[index - 1] : 0);
    buffer_append_string(page, "<div class=\"table\"><table><thead><tr>");
    for (size_t column = 0; column < grid->column_count; column++)
        if (used[column])
            buffer_format(page, "<th>%s</th>", grid->columns[column].heading);
    buffer_append_string(page, "</tr></thead><tbody>\n");
    for (size_t row = 0; row < rows && row < MOST_ROWS; row++)
        add_row(page, grid, row, used);
    buffer_append_string(page, "</tbody></table></div>\n");
    if (rows > MOST_ROWS)
        buffer_format(page, "<p>These are %d of %zu rows; <code>prob summary</code> prints them all.</p>\n",
                      MOST_ROWS, rows);
    free(used);
}

void report_summary(Buffer *page, const Summary *summary) {
    SummaryTable table;
    summary_tabulate(&table, summary);
    add_table(page, &table.grid);
    if (table.folded)
        buffer_append_string(
            page,
            "<p>Long families are folded; <code>prob summary --only NAME</code> prints one in full.</p>\n");
    grid_free(&table.grid);
}

static void add_high_rows(Buffer *page, const Loo *loo) {
    static const GridColumn COLUMNS[] = {
        {.heading = "least reliable"}, {.heading = "Pareto k"}, {.heading = "elpd"}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    const LooRow **rows = loo_high_rows(loo);
    for (size_t index = 0; index < loo->high_count && index < MOST_LOO_ROWS; index++) {
        grid_cell(&grid, rows[index]->name);
        buffer_format(&grid.text, "%.2f", rows[index]->pareto_k);
        grid_end_cell(&grid);
        buffer_format(&grid.text, "%.2f", rows[index]->elpd);
        grid_end_cell(&grid);
    }
    add_table(page, &grid);
    grid_free(&grid);
    free((void *)rows);
}

/* Of many rows, each stretch shows its highest. */
static void describe_pareto(Plot *plot, const Loo *loo) {
    size_t stride = 1 + (loo->rows.count - 1) / LOO_POINTS;
    plot_add_curve(plot, NULL, MARK_SCATTER, INK_FIT, loo->rows.count > 200 ? WEIGHT_FAINT : WEIGHT_USUAL);
    plot_add_curve(plot, loo->high_count ? "unreliable" : NULL, MARK_SCATTER, INK_ALARM, WEIGHT_USUAL);
    for (size_t first = 0; first < loo->rows.count; first += stride) {
        double highest = NAN;
        for (size_t row = first; row < first + stride && row < loo->rows.count; row++)
            highest = fmax(highest, loo->rows.items[row].pareto_k);
        if (isfinite(highest))
            curve_add(&plot->curves.items[highest > loo->k_limit], (double)first, highest);
    }
    Curve *limit = plot_add_curve(plot, plot_text(plot, "limit, %.2g", loo->k_limit), MARK_DOTS, INK_PRIOR,
                                  WEIGHT_USUAL);
    curve_add(limit, 0, loo->k_limit);
    curve_add(limit, (double)loo->rows.count - 1, loo->k_limit);
    if (stride > 1)
        plot_say(&plot->caption, "Each dot is the highest of %zu observations.", stride);
}

void report_loo(Buffer *page, const Loo *loo) {
    buffer_append_string(page, "<dl class=\"tiles\">");
    report_tile(page, "Score (elpd)", isnan(loo->se) ? "%.1f" : "%.1f ± %.1f", loo->elpd, loo->se);
    report_tile(page, "Effective parameters", "%.1f", loo->p_loo);
    report_tile(page, "Unreliable observations", "%zu of %zu", loo->high_count, loo->rows.count);
    buffer_append_string(page, "</dl>\n<div class=\"plots few\">");
    Plot plot = {.title = "Influence of each observation", .x_label = "observation", .y_label = "Pareto k"};
    describe_pareto(&plot, loo);
    if (plot.curves.items[0].points.count + plot.curves.items[1].points.count > 1)
        report_figure(page, &plot);
    plot_free(&plot);
    if (loo->high_count)
        add_high_rows(page, loo);
    buffer_append_string(page, "</div>\n");
    for (size_t index = 0; index < loo->warnings.count; index++) {
        buffer_append_string(page, "<p>");
        report_sentence(page, loo->warnings.items[index].message);
        buffer_append_string(page, " ");
        report_sentence(page, loo->warnings.items[index].hint);
        buffer_append_string(page, "</p>\n");
    }
}
