/* Draws a plot in characters. Each mark has its own, so that curves can be told apart without colour. */
#include "workflow/terminal.h"
#include "plot/axis.h"

#include <ctype.h>
#include <math.h>
#include <string.h>

enum { ROWS = 12, USUAL_COLUMNS = 72, MOST_COLUMNS = 100, FEWEST_COLUMNS = 12, Y_LABEL_WIDTH = 11 };
enum { EIGHTHS = 8, DOT_COLUMNS = 2, DOT_ROWS = 4, MOST_ROW_LABEL = 28 };

/* Holds a glyph, or else the dots of a Braille pattern; with neither it is blank. */
typedef struct Cell {
    const char *glyph;
    unsigned dots;
    Style style;
} Cell;

typedef struct Canvas {
    const Plot *plot;
    Cell *cells; /* row by row from the bottom; the axis comes after them */
    size_t rows, columns, margin;
    Axis x, y;
    bool coloured;
} Canvas;

static Style style_of(const Curve *curve) {
    static const Style STYLES[] = {[INK_FIT] = STYLE_NAME,
                                   [INK_PRIOR] = STYLE_PLAIN,
                                   [INK_LIKELIHOOD] = STYLE_ACCENT,
                                   [INK_DATA] = STYLE_PLAIN,
                                   [INK_ALARM] = STYLE_ALARM};
    static const Style CHAINS[] = {STYLE_NAME, STYLE_ACCENT, STYLE_PLAIN, STYLE_FAINT};
    return curve->ink < INK_CHAIN ? STYLES[curve->ink] : CHAINS[(curve->ink - INK_CHAIN) % COUNT_OF(CHAINS)];
}

/* NULL for what is drawn in Braille dots. */
static const char *glyph_of(const Plot *plot, const Curve *curve) {
    static const char *const CHAINS[] = {"0", "1", "2", "3", "4", "5", "6", "7", "8", "9"};
    bool faint = curve->weight == WEIGHT_FAINT;
    bool bold = curve->weight == WEIGHT_BOLD;
    if (curve->ink >= INK_CHAIN)
        return CHAINS[(curve->ink - INK_CHAIN) % COUNT_OF(CHAINS)];
    switch (curve->mark) {
    case MARK_AREA:
        return faint ? "░" : "█";
    case MARK_DOTS:
        return "·";
    case MARK_CROSSES:
        return "+";
    case MARK_BAND:
        return faint ? "░" : "▒";
    case MARK_SPANS:
        return curve->weight == WEIGHT_BAR ? "▒" : bold ? "━" : plot->rows.count ? "─" : "│";
    case MARK_SCATTER:
        return curve->ink == INK_ALARM ? "×" : faint ? NULL : "●";
    case MARK_CURVE:
        return bold ? "•" : NULL;
    default:
        return NULL;
    }
}

static size_t bin_of(Axis axis, double number, size_t bins) {
    return (size_t)fmin(fmax(axis_share(axis, number) * (double)bins, 0), (double)bins - 1);
}

static Cell *cell_at(const Canvas *canvas, size_t row, size_t column) {
    return &canvas->cells[row * canvas->columns + column];
}

/* `first` is 1 for the top of a band. A lone point shows in at least one column. */
static double height_at(const Canvas *canvas, const Curve *curve, size_t first, size_t column) {
    const Point *points = curve->points.items;
    size_t stride = curve->mark == MARK_BAND ? 2 : 1;
    double step = (canvas->x.high - canvas->x.low) / (double)canvas->columns;
    double x = canvas->x.low + ((double)column + 0.5) * step;
    double slack = fmax(step / 2, 0.35 * (curve->points.count > 1 ? points[1].x - points[0].x : 1));
    for (size_t index = first; index < curve->points.count; index += stride) {
        if (canvas->plot->discrete && fabs(points[index].x - x) <= slack)
            return points[index].y;
        if (canvas->plot->discrete || index < stride || points[index - stride].x > x || x > points[index].x)
            continue;
        Point before = points[index - stride];
        return before.y + (x - before.x) / (points[index].x - before.x) * (points[index].y - before.y);
    }
    return NAN;
}

static void draw_column(const Canvas *canvas, const Curve *curve, size_t column) {
    static const char *const BARS[] = {"▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    Cell cell = {glyph_of(canvas->plot, curve), 0, style_of(curve)};
    double y = height_at(canvas, curve, curve->mark == MARK_BAND, column);
    size_t eighths = isfinite(y) ? (size_t)lround(axis_share(canvas->y, y) * ROWS * EIGHTHS) : 0;
    if (!eighths)
        return;
    size_t top = (eighths - 1) / EIGHTHS;
    size_t bottom = curve->mark == MARK_AREA   ? 0
                    : curve->mark == MARK_BAND ? bin_of(canvas->y, height_at(canvas, curve, 0, column), ROWS)
                                               : top;
    for (size_t row = bottom; row <= top; row++)
        *cell_at(canvas, row, column) = cell;
    if (curve->mark == MARK_AREA && curve->weight != WEIGHT_FAINT)
        cell_at(canvas, top, column)->glyph = BARS[(eighths - 1) % EIGHTHS];
}

/* A thin line gives way to the band that it lies in. */
static void put_dot(const Canvas *canvas, const Curve *curve, size_t across, size_t up) {
    static const unsigned DOTS[DOT_ROWS][DOT_COLUMNS] = {{0x40, 0x80}, {4, 0x20}, {2, 0x10}, {1, 8}};
    Cell *cell = cell_at(canvas, up / DOT_ROWS, across / DOT_COLUMNS);
    const char *glyph = glyph_of(canvas->plot, curve);
    if (curve->ink >= INK_CHAIN && cell->glyph && isdigit((unsigned char)*cell->glyph) &&
        hash_combine(curve->ink, across / DOT_COLUMNS * ROWS + up / DOT_ROWS) % (curve->ink - INK_CHAIN + 1))
        return; /* chains that share a cell have an even chance of it */
    if (glyph || !cell->glyph || curve->mark == MARK_SCATTER)
        *cell = (Cell){glyph, glyph ? 0 : cell->dots | DOTS[up % DOT_ROWS][across % DOT_COLUMNS],
                       style_of(curve)};
}

static void draw_stroke(const Canvas *canvas, const Curve *curve, Point from, Point to) {
    double across = (double)bin_of(canvas->x, from.x, canvas->columns * DOT_COLUMNS);
    double up = (double)bin_of(canvas->y, from.y, canvas->rows * DOT_ROWS);
    double run = (double)bin_of(canvas->x, to.x, canvas->columns * DOT_COLUMNS) - across;
    double rise = (double)bin_of(canvas->y, to.y, canvas->rows * DOT_ROWS) - up;
    size_t steps = (size_t)fmax(fmax(fabs(run), fabs(rise)), 1);
    for (size_t step = 0; step <= steps; step++) {
        double share = (double)step / (double)steps;
        put_dot(canvas, curve, (size_t)lround(across + share * run), (size_t)lround(up + share * rise));
    }
}

/* A level stroke at the foot of a density lies on the axis. */
static void draw_span(const Canvas *canvas, const Curve *curve, Point from, Point to) {
    if (!canvas->plot->from_zero || curve->weight != WEIGHT_BOLD) {
        draw_stroke(canvas, curve, from, to);
        return;
    }
    for (size_t column = bin_of(canvas->x, from.x, canvas->columns);
         column <= bin_of(canvas->x, to.x, canvas->columns); column++)
        cell_at(canvas, canvas->rows, column)->glyph = glyph_of(canvas->plot, curve);
}

/* A chain of a few long steps has no upright strokes, which would only hide the other chains. */
static void draw_points(const Canvas *canvas, const Curve *curve, size_t index) {
    Point to = curve->points.items[index];
    Point from = curve->points.items[index && curve->mark != MARK_SCATTER ? index - 1 : index];
    if (!point_shows(from) || !point_shows(to))
        return;
    if (curve->mark == MARK_SPANS) {
        if (index % 2)
            draw_span(canvas, curve, from, to);
    } else if (curve->mark != MARK_LINE) {
        draw_stroke(canvas, curve, from, to);
    } else {
        draw_stroke(canvas, curve, from, (Point){to.x, from.y});
        Point rest =
            curve->ink < INK_CHAIN || curve->points.count > canvas->columns / 2 ? (Point){to.x, from.y} : to;
        draw_stroke(canvas, curve, rest, to);
    }
}

static void draw_curve(const Canvas *canvas, const Curve *curve) {
    bool by_column = curve->mark == MARK_AREA || curve->mark == MARK_DOTS || curve->mark == MARK_CROSSES ||
                     curve->mark == MARK_BAND;
    for (size_t column = 0; by_column && column < canvas->columns; column++)
        draw_column(canvas, curve, column);
    for (size_t index = 0; !by_column && index < curve->points.count; index++)
        draw_points(canvas, curve, index);
}

static void print_margin(FILE *stream, const Canvas *canvas, size_t row) {
    if (canvas->plot->rows.count) {
        Phrase label = label_shorten(canvas->plot->rows.items[canvas->rows - 1 - row], canvas->margin - 2);
        fprintf(stream, "%*s", (int)(canvas->margin - 2 - label_width(label.text)), "");
        text_print(stream, label.text, strlen(label.text));
        fputs(" │", stream);
    } else if (canvas->margin && (!row || row == ROWS - 1)) {
        fprintf(stream, "%*.4g ┤", Y_LABEL_WIDTH - 2, row ? canvas->y.high : canvas->y.low);
    } else if (canvas->margin) {
        fprintf(stream, "%*s│", Y_LABEL_WIDTH - 1, "");
    }
}

static void print_row(FILE *stream, const Canvas *canvas, size_t row) {
    print_margin(stream, canvas, row);
    const Cell *cells = cell_at(canvas, row, 0);
    size_t end = canvas->columns;
    while (end && !cells[end - 1].glyph && !cells[end - 1].dots)
        end--;
    Style style = STYLE_PLAIN;
    for (size_t column = 0; column < end; column++) {
        Cell cell = cells[column];
        if ((cell.glyph || cell.dots) && cell.style != style) {
            style = cell.style;
            fputs(terminal_style(style, canvas->coloured), stream);
        }
        if (cell.dots) /* U+2800 and the dots */
            fprintf(stream, "\xE2%c%c", 0xA0 | cell.dots >> 6, 0x80 | (cell.dots & 0x3F));
        else
            fputs(cell.glyph ? cell.glyph : " ", stream);
    }
    fprintf(stream, "%s\n", terminal_style(STYLE_PLAIN, canvas->coloured && style));
}

static void print_axis(FILE *stream, const Canvas *canvas) {
    Ticks ticks = axis_ticks(canvas->x, 0.8 * (double)canvas->columns);
    Cell *cells = cell_at(canvas, canvas->rows, 0);
    Buffer labels = {};
    for (size_t tick = 0; tick < ticks.count; tick++) {
        size_t length = strlen(ticks.labels[tick]);
        size_t column = bin_of(canvas->x, ticks.places[tick], canvas->columns);
        size_t start = column > length / 2 ? column - length / 2 : 0;
        if (start + length > canvas->columns && length <= canvas->columns)
            start = canvas->columns - length;
        if (start + length > canvas->columns || (labels.length && start <= labels.length))
            continue;
        cells[column].glyph = cells[column].glyph ? "┯" : "┬";
        buffer_format(&labels, "%*s%s", (int)(start - labels.length), "", ticks.labels[tick]);
    }
    fprintf(stream, "%*s", (int)canvas->margin, "");
    for (size_t column = 0; column < canvas->columns; column++)
        fputs(cells[column].glyph ? cells[column].glyph : "─", stream);
    fprintf(stream, "\n%*s%s\n", (int)canvas->margin, "", buffer_string(&labels));
    buffer_free(&labels);
    if (canvas->plot->x_label) {
        Phrase label = label_shorten(canvas->plot->x_label, canvas->columns);
        fprintf(stream, "%*s", (int)(canvas->margin + (canvas->columns - label_width(label.text)) / 2), "");
        text_print(stream, label.text, strlen(label.text));
        fputc('\n', stream);
    }
}

static void print_legend(FILE *stream, const Plot *plot, size_t width, bool coloured) {
    size_t used = label_width(plot->title);
    text_print(stream, plot->title, strlen(plot->title));
    for (size_t index = 0; index < plot->curves.count; index++) {
        const Curve *curve = &plot->curves.items[index];
        if (!curve->label)
            continue;
        size_t needed = strlen(curve->label) + strlen("   x ");
        bool fits = used + needed <= width;
        const char *glyph = glyph_of(plot, curve);
        used = (fits ? used : 0) + needed;
        fprintf(stream, "%s   %s%s%s %s", fits ? "" : "\n", terminal_style(style_of(curve), coloured),
                glyph ? glyph : "⠒", terminal_style(STYLE_PLAIN, coloured), curve->label);
    }
    fputc('\n', stream);
}

static void print_picture(FILE *stream, const Plot *plot, size_t width, bool coloured) {
    Canvas canvas = {plot, .rows = plot->rows.count ? plot->rows.count : ROWS, .coloured = coloured};
    if (plot->rows.count)
        canvas.margin = 2 + rows_width(plot, (size_t)fmin(fmax((double)width / 2, 4), MOST_ROW_LABEL));
    else if (!plot->from_zero || plot->y_label)
        canvas.margin = Y_LABEL_WIDTH;
    canvas.columns = (size_t)fmin(fmax((double)width - (double)canvas.margin, FEWEST_COLUMNS), MOST_COLUMNS);
    canvas.cells = NEW(Cell, (canvas.rows + 1) * canvas.columns);
    axes_measure(plot, 0, &canvas.x, &canvas.y);
    for (size_t index = 0; index < plot->curves.count; index++)
        draw_curve(&canvas, &plot->curves.items[index]);
    for (size_t row = canvas.rows; row--;)
        print_row(stream, &canvas, row);
    print_axis(stream, &canvas);
    free(canvas.cells);
}

void plot_print(FILE *stream, const Plot *plot, size_t width, bool coloured) {
    width = width ? width - 1 : USUAL_COLUMNS;
    print_legend(stream, plot, width, coloured);
    if (plot->curves.count)
        print_picture(stream, plot, width, coloured);
    if (plot->caption.length)
        terminal_print_wrapped(stream, plot->caption.bytes, 0);
}

void plots_print(FILE *stream, const Plots *plots, size_t width, bool coloured) {
    for (size_t index = 0; index < plots->plots.count; index++) {
        fputs(index ? "\n" : "", stream);
        plot_print(stream, &plots->plots.items[index], width, coloured);
    }
    if (plots->note.length) {
        fputc('\n', stream);
        terminal_print_wrapped(stream, plots->note.bytes, 0);
    }
}
