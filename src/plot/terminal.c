/* Draws a plot in characters. Each mark has its own, so that curves can be told apart without colour. */
#include "plot/plot.h"

#include "workflow/terminal.h"

#include <math.h>
#include <string.h>

enum { ROWS = 12, USUAL_COLUMNS = 72, MOST_COLUMNS = 100, FEWEST_COLUMNS = 12, Y_LABEL_WIDTH = 11 };
enum { EIGHTHS = 8, DOT_COLUMNS = 2, DOT_ROWS = 4, COLUMNS_A_TICK = 11 };

static const struct {
    const char *sample;
    Style style;
} MARKS[] = {
    [MARK_AREA] = {"█", STYLE_NAME},
    [MARK_LINE] = {"⠒", STYLE_NAME},
    [MARK_DOTS] = {"·", STYLE_PLAIN},
    [MARK_CROSSES] = {"+", STYLE_ACCENT},
};

typedef struct Cell {
    Mark mark;
    unsigned ink; /* eighths of an area, or the dots of a Braille pattern; 0 is blank */
} Cell;

typedef struct Range {
    double low, high;
} Range;

typedef struct Canvas {
    Cell cells[ROWS][MOST_COLUMNS]; /* from the bottom */
    size_t columns, margin;
    Range x, y;
} Canvas;

static void widen(Range *range, double number) {
    if (isfinite(number))
        *range = (Range){fmin(range->low, number), fmax(range->high, number)};
}

static Range padded(Range range, double padding) {
    if (range.low > range.high)
        return (Range){0, 1};
    if (range.low == range.high)
        padding = fmax(0.5, fabs(range.low) / 1000);
    return (Range){range.low - padding, range.high + padding};
}

static void measure(Canvas *canvas, const Plot *plot) {
    Range x = {INFINITY, -INFINITY};
    Range y = plot->from_zero ? (Range){0, 0} : x;
    for (size_t index = 0; index < plot->curves.count; index++) {
        const Curve *curve = &plot->curves.items[index];
        for (size_t point = 0; point < curve->points.count; point++) {
            widen(&x, curve->points.items[point].x);
            widen(&y, curve->points.items[point].y);
        }
    }
    canvas->x = padded(x, plot->discrete ? 0.5 : 0);
    canvas->y = padded(y, 0);
}

static double share_of(Range range, double number) {
    return (number - range.low) / (range.high - range.low);
}

static size_t bin_of(Range range, double number, size_t bins) {
    return (size_t)fmin(fmax(share_of(range, number) * (double)bins, 0), (double)bins - 1);
}

/* `slack` is half a column, within which a lone point still shows. */
static double height_at(const Curve *curve, bool discrete, double x, double slack) {
    const Point *points = curve->points.items;
    for (size_t index = 0; index < curve->points.count; index++) {
        if (discrete && fabs(points[index].x - x) <= fmax(slack, 0.35))
            return points[index].y;
        if (!discrete && index && points[index - 1].x <= x && x <= points[index].x) {
            double share = share_of((Range){points[index - 1].x, points[index].x}, x);
            return points[index - 1].y + share * (points[index].y - points[index - 1].y);
        }
    }
    return NAN;
}

static void draw_columns(Canvas *canvas, const Curve *curve, bool discrete) {
    double step = (canvas->x.high - canvas->x.low) / (double)canvas->columns;
    for (size_t column = 0; column < canvas->columns; column++) {
        double y = height_at(curve, discrete, canvas->x.low + ((double)column + 0.5) * step, step / 2);
        size_t eighths = isfinite(y) ? (size_t)lround(share_of(canvas->y, y) * ROWS * EIGHTHS) : 0;
        if (curve->mark == MARK_AREA) {
            for (size_t row = 0; row * EIGHTHS < eighths; row++)
                canvas->cells[row][column] =
                    (Cell){MARK_AREA, (unsigned)fmin(eighths - row * EIGHTHS, EIGHTHS)};
        } else if (eighths) {
            canvas->cells[(eighths - 1) / EIGHTHS][column] = (Cell){curve->mark, 1};
        }
    }
}

static void put_dot(Canvas *canvas, size_t across, size_t up) {
    static const unsigned DOTS[DOT_ROWS][DOT_COLUMNS] = {{0x40, 0x80}, {4, 0x20}, {2, 0x10}, {1, 8}};
    Cell *cell = &canvas->cells[up / DOT_ROWS][across / DOT_COLUMNS];
    *cell = (Cell){MARK_LINE,
                   (cell->mark == MARK_LINE ? cell->ink : 0) | DOTS[up % DOT_ROWS][across % DOT_COLUMNS]};
}

/* A line holds its height until the next point, as a chain stays where it is until it moves. */
static void draw_line(Canvas *canvas, const Curve *curve) {
    for (size_t index = 0; index < curve->points.count; index++) {
        Point to = curve->points.items[index];
        Point from = curve->points.items[index ? index - 1 : 0];
        if (!isfinite(from.y) || !isfinite(to.y))
            continue;
        size_t end = bin_of(canvas->x, to.x, canvas->columns * DOT_COLUMNS);
        for (size_t across = bin_of(canvas->x, from.x, canvas->columns * DOT_COLUMNS); across < end; across++)
            put_dot(canvas, across, bin_of(canvas->y, from.y, ROWS * DOT_ROWS));
        size_t top = bin_of(canvas->y, fmax(from.y, to.y), ROWS * DOT_ROWS);
        for (size_t up = bin_of(canvas->y, fmin(from.y, to.y), ROWS * DOT_ROWS); up <= top; up++)
            put_dot(canvas, end, up);
    }
}

static void print_cell(FILE *stream, Cell cell) {
    static const char *const BARS[] = {" ", "▁", "▂", "▃", "▄", "▅", "▆", "▇", "█"};
    if (!cell.ink || cell.mark == MARK_AREA)
        fputs(BARS[cell.ink], stream);
    else if (cell.mark == MARK_LINE) /* U+2800 and the dots */
        fprintf(stream, "\xE2%c%c", 0xA0 | cell.ink >> 6, 0x80 | (cell.ink & 0x3F));
    else
        fputs(MARKS[cell.mark].sample, stream);
}

static void print_row(FILE *stream, const Canvas *canvas, size_t row, bool coloured) {
    if (canvas->margin && (!row || row == ROWS - 1))
        fprintf(stream, "%*.4g ┤", Y_LABEL_WIDTH - 2, row ? canvas->y.high : canvas->y.low);
    else if (canvas->margin)
        fprintf(stream, "%*s│", Y_LABEL_WIDTH - 1, "");
    size_t end = canvas->columns;
    while (end && !canvas->cells[row][end - 1].ink)
        end--;
    Style style = STYLE_PLAIN;
    for (size_t column = 0; column < end; column++) {
        Cell cell = canvas->cells[row][column];
        if (cell.ink && MARKS[cell.mark].style != style) {
            style = MARKS[cell.mark].style;
            fputs(terminal_style(style, coloured), stream);
        }
        print_cell(stream, cell);
    }
    fprintf(stream, "%s\n", terminal_style(STYLE_PLAIN, coloured && style));
}

/* 1, 2 or 5 times a power of ten. */
static double round_step(double least) {
    double unit = pow(10, floor(log10(least)));
    return unit * (least <= unit ? 1 : least <= 2 * unit ? 2 : least <= 5 * unit ? 5 : 10);
}

static void print_axis(FILE *stream, const Canvas *canvas, bool discrete) {
    double least = (canvas->x.high - canvas->x.low) * COLUMNS_A_TICK / (double)canvas->columns;
    double step = round_step(discrete ? fmax(least, 1) : least);
    bool ticks[MOST_COLUMNS] = {0};
    Buffer labels = {0};
    for (size_t tick = 0; tick < canvas->columns; tick++) {
        double x = (ceil(canvas->x.low / step) + (double)tick) * step + 0.0;
        if (!(x <= canvas->x.high))
            break;
        char label[32];
        size_t length = (size_t)snprintf(label, sizeof label, "%.10g", x);
        size_t column = bin_of(canvas->x, x, canvas->columns);
        size_t start = column > length / 2 ? column - length / 2 : 0;
        if (start + length > canvas->columns && length <= canvas->columns)
            start = canvas->columns - length;
        if (start + length > canvas->columns || (labels.length && start <= labels.length))
            continue;
        ticks[column] = true;
        buffer_format(&labels, "%*s%s", (int)(start - labels.length), "", label);
    }
    fprintf(stream, "%*s", (int)canvas->margin, "");
    for (size_t column = 0; column < canvas->columns; column++)
        fputs(ticks[column] ? "┬" : "─", stream);
    fprintf(stream, "\n%*s%s\n", (int)canvas->margin, "", buffer_string(&labels));
    buffer_free(&labels);
}

static void print_legend(FILE *stream, const Plot *plot, size_t width, bool coloured) {
    size_t used = text_width(plot->title, strlen(plot->title));
    text_print(stream, plot->title, strlen(plot->title));
    for (size_t index = 0; index < plot->curves.count; index++) {
        const Curve *curve = &plot->curves.items[index];
        if (!curve->label)
            continue;
        size_t needed = strlen(curve->label) + strlen("   x ");
        bool fits = used + needed <= width;
        used = (fits ? used : 0) + needed;
        fprintf(stream, "%s   %s%s%s %s", fits ? "" : "\n",
                terminal_style(MARKS[curve->mark].style, coloured), MARKS[curve->mark].sample,
                terminal_style(STYLE_PLAIN, coloured), curve->label);
    }
    fputc('\n', stream);
}

void plot_print(FILE *stream, const Plot *plot, size_t width, bool coloured) {
    Canvas canvas = {.margin = plot->from_zero ? 0 : Y_LABEL_WIDTH};
    width = width ? width - 1 : USUAL_COLUMNS;
    canvas.columns = (size_t)fmin(fmax((double)width - (double)canvas.margin, FEWEST_COLUMNS), MOST_COLUMNS);
    measure(&canvas, plot);
    for (size_t index = 0; index < plot->curves.count; index++) {
        const Curve *curve = &plot->curves.items[index];
        if (curve->mark == MARK_LINE)
            draw_line(&canvas, curve);
        else
            draw_columns(&canvas, curve, plot->discrete);
    }
    print_legend(stream, plot, width, coloured);
    for (size_t row = ROWS; row--;)
        print_row(stream, &canvas, row, coloured);
    print_axis(stream, &canvas, plot->discrete);
    if (plot->caption)
        terminal_print_wrapped(stream, plot->caption, 0);
}
