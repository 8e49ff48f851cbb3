/* Draws plots as SVG. All style is in attributes, which every editor reads. */
#include "plot/axis.h"

#include <math.h>
#include <string.h>

enum { WIDTH = 380, HEIGHT = 150, ROW_HEIGHT = 17, LINE_HEIGHT = 15, EDGE = 12, GUTTER = 16 };
enum { TITLE_CHARACTERS = 42, ROW_CHARACTERS = 22, LINE_CHARACTERS = 60, Y_TICK_ROOM = 44, MOST_COLUMNS = 3 };
static const double CHARACTER = 6.6, SLACK = 0.04;

#define OPENING "<svg xmlns=\"http://www.w3.org/2000/svg\" viewBox=\"0 0 %d %.0f\" "
#define LETTERING "font-family=\"system-ui,Helvetica,Arial,sans-serif\" font-size=\"11.5\" fill=\"#55606e\""
#define MIDDLE " text-anchor=\"middle\""
#define END " text-anchor=\"end\""

/* They stay apart for readers who confuse red and green. */
static const char *const COLOURS[] = {
    [INK_FIT] = "#2b6cb0",       [INK_PRIOR] = "#7b8794",     [INK_LIKELIHOOD] = "#d97706",
    [INK_DATA] = "#1a202c",      [INK_ALARM] = "#dc2626",     [INK_CHAIN] = "#0072b2",
    [INK_CHAIN + 1] = "#e69f00", [INK_CHAIN + 2] = "#009e73", [INK_CHAIN + 3] = "#cc79a7",
    [INK_CHAIN + 4] = "#56b4e9", [INK_CHAIN + 5] = "#d55e00"};

static const struct {
    double fill, line, stroke, dot, opacity;
} WEIGHTS[] = {
    [WEIGHT_USUAL] = {0.38, 1.6, 1.6, 5, 1},
    [WEIGHT_FAINT] = {0.16, 0.8, 1, 3, 0.3},
    [WEIGHT_BOLD] = {0.6, 2.2, 4, 7.5, 1},
    [WEIGHT_BAR] = {0.3, 1, 12, 5, 0.35},
};

typedef struct Frame {
    Buffer *svg;
    const Plot *plot;
    Axis x, y;
    double left, right, top, bottom;
} Frame;

static void put_text(Buffer *svg, double x, double y, const char *attributes, const char *text) {
    buffer_format(svg, "<text x=\"%.1f\" y=\"%.1f\"%s>", x, y, attributes);
    markup_text(svg, text);
    buffer_append_string(svg, "</text>\n");
}

/* Returns the baseline of the last line. */
static double put_paragraph(Buffer *svg, double y, const char *text, size_t characters) {
    Buffer line = {};
    while (*text) {
        size_t length = strcspn(text, " ");
        while (text[length] && text_width(text, length + 1 + strcspn(text + length + 1, " ")) <= characters)
            length += 1 + strcspn(text + length + 1, " ");
        buffer_append(&line, text, length);
        y += LINE_HEIGHT;
        put_text(svg, EDGE, y, "",
                 label_width(line.bytes) > characters ? label_shorten(line.bytes, characters).text
                                                      : line.bytes);
        buffer_truncate(&line, 0);
        text += length + (text[length] != '\0');
    }
    buffer_free(&line);
    return y;
}

static void open_path(Buffer *svg, const Curve *curve, bool discrete) {
    size_t inks = COUNT_OF(COLOURS) - INK_CHAIN;
    const char *colour =
        COLOURS[curve->ink < INK_CHAIN ? curve->ink : INK_CHAIN + (curve->ink - INK_CHAIN) % inks];
    if (curve->mark == MARK_AREA || curve->mark == MARK_BAND) {
        buffer_format(svg, "<path fill=\"%s\" fill-opacity=\"%g\" d=\"", colour, WEIGHTS[curve->weight].fill);
        return;
    }
    bool broken = curve->mark == MARK_DOTS || curve->mark == MARK_CROSSES;
    bool dotted = curve->mark == MARK_SCATTER || (broken && discrete);
    double width = dotted                      ? WEIGHTS[curve->weight].dot
                   : curve->mark == MARK_SPANS ? WEIGHTS[curve->weight].stroke
                                               : WEIGHTS[curve->weight].line;
    double opacity = fmax(WEIGHTS[curve->weight].opacity, dotted ? 0.45 : 0);
    if (curve->mark == MARK_LINE && curve->points.count > WIDTH / 2) {
        width = 0.7;
        opacity = 0.7;
    }
    buffer_format(svg, "<path fill=\"none\" stroke=\"%s\" stroke-width=\"%g\" stroke-opacity=\"%g\" ", colour,
                  width, opacity);
    buffer_append_string(svg, dotted ? "stroke-linecap=\"round\" " : "stroke-linejoin=\"round\" ");
    if (broken && !dotted)
        buffer_format(svg, "stroke-dasharray=\"%s\" ", curve->mark == MARK_DOTS ? "5 3" : "2 2");
    buffer_append_string(svg, "d=\"");
}

static double across(const Frame *frame, double x) {
    return frame->left + axis_share(frame->x, x) * (frame->right - frame->left);
}

static double down(const Frame *frame, double y) {
    return frame->bottom - axis_share(frame->y, y) * (frame->bottom - frame->top);
}

static void go(const Frame *frame, char command, Point point) {
    buffer_format(frame->svg, "%c%.1f %.1f", command, across(frame, point.x), down(frame, point.y));
}

static void trace_bars(const Frame *frame, const Curve *curve) {
    const Point *points = curve->points.items;
    double half = 0.42 * (curve->points.count > 1 ? points[1].x - points[0].x : 1);
    for (size_t index = 0; index < curve->points.count; index++) {
        if (!point_shows(points[index]))
            continue;
        go(frame, 'M', (Point){fmax(points[index].x - half, frame->x.low), 0});
        buffer_format(frame->svg, "V%.1fH%.1fV%.1fz", down(frame, points[index].y),
                      across(frame, fmin(points[index].x + half, frame->x.high)), down(frame, 0));
    }
}

/* Out along the top, and back along the bottom. */
static void trace_outline(const Frame *frame, const Curve *curve) {
    const Point *points = curve->points.items;
    size_t stride = curve->mark == MARK_BAND ? 2 : 1;
    char command = 'M';
    for (size_t index = stride - 1; index < curve->points.count; index += stride) {
        if (point_shows(points[index])) {
            go(frame, command, points[index]);
            command = 'L';
        }
    }
    for (size_t index = curve->points.count; command == 'L' && index >= stride; index -= stride) {
        Point point = points[index - stride];
        if (point_shows(point))
            go(frame, command, (Point){point.x, stride == 2 ? point.y : 0});
    }
}

static void trace_strokes(const Frame *frame, const Curve *curve) {
    const Point *points = curve->points.items;
    bool dotted = curve->mark == MARK_SCATTER ||
                  (frame->plot->discrete && (curve->mark == MARK_DOTS || curve->mark == MARK_CROSSES));
    for (size_t index = 0; index < curve->points.count; index++) {
        if (!point_shows(points[index]))
            continue;
        bool joined =
            !dotted && index && point_shows(points[index - 1]) && (curve->mark != MARK_SPANS || index % 2);
        if (joined && curve->mark == MARK_LINE)
            buffer_format(frame->svg, "H%.1fV%.1f", across(frame, points[index].x),
                          down(frame, points[index].y));
        else
            go(frame, joined ? 'L' : 'M', points[index]);
        if (dotted)
            buffer_append_string(frame->svg, "h.01");
    }
}

static void draw_curve(const Frame *frame, const Curve *curve) {
    open_path(frame->svg, curve, frame->plot->discrete);
    if (curve->mark == MARK_AREA && frame->plot->discrete)
        trace_bars(frame, curve);
    else if (curve->mark == MARK_AREA || curve->mark == MARK_BAND)
        trace_outline(frame, curve);
    else
        trace_strokes(frame, curve);
    buffer_append_string(frame->svg, "\"/>\n");
}

/* Returns the baseline of its last line. */
static double draw_legend(Buffer *svg, const Plot *plot, double y) {
    double x = INFINITY;
    for (size_t index = 0; index < plot->curves.count; index++) {
        Curve key = plot->curves.items[index];
        if (!key.label)
            continue;
        double needed = 30 + CHARACTER * (double)label_width(key.label);
        if (x + needed > WIDTH + EDGE) {
            x = EDGE;
            y += LINE_HEIGHT + 1;
        }
        key.points.count = 0;
        key.weight = key.mark == MARK_CURVE && key.weight == WEIGHT_FAINT ? WEIGHT_BAR : key.weight;
        open_path(svg, &key, plot->discrete);
        if (key.mark == MARK_AREA || key.mark == MARK_BAND)
            buffer_format(svg, "M%.1f %.1fh13v-9h-13z\"/>", x, y);
        else if (key.mark == MARK_SCATTER ||
                 (plot->discrete && (key.mark == MARK_DOTS || key.mark == MARK_CROSSES)))
            buffer_format(svg, "M%.1f %.1fh.01\"/>", x + 8, y - 4);
        else
            buffer_format(svg, "M%.1f %.1fh13\"/>", x, y - 4);
        put_text(svg, x + 17, y, "", key.label);
        x += needed;
    }
    return y;
}

static void put_rule(Buffer *svg, double x, double y, char direction, double end, const char *colour) {
    buffer_format(svg, "<path stroke=\"%s\" d=\"M%.1f %.1f%c%.1f\"/>", colour, x, y, direction, end);
}

static void draw_rows(Frame *frame) {
    const Plot *plot = frame->plot;
    frame->left += 8 + CHARACTER * (double)rows_width(plot, ROW_CHARACTERS);
    for (size_t row = 0; row < plot->rows.count; row++) {
        double y = down(frame, (double)row);
        put_rule(frame->svg, frame->left, y, 'H', frame->right, "#eef1f4");
        put_text(frame->svg, frame->left - 6, y + 4, END,
                 label_shorten(plot->rows.items[row], ROW_CHARACTERS).text);
    }
}

static void draw_y_axis(Frame *frame) {
    if (frame->plot->y_label) {
        buffer_append_string(frame->svg, "<g transform=\"rotate(-90)\">");
        put_text(frame->svg, -(frame->top + frame->bottom) / 2, EDGE + 8, MIDDLE,
                 label_shorten(frame->plot->y_label, ROW_CHARACTERS).text);
        buffer_append_string(frame->svg, "</g>");
        frame->left += LINE_HEIGHT;
    }
    Ticks ticks = axis_ticks(frame->y, Y_TICK_ROOM);
    size_t widest = 0;
    for (size_t tick = 0; tick < ticks.count; tick++)
        widest = strlen(ticks.labels[tick]) > widest ? strlen(ticks.labels[tick]) : widest;
    frame->left += 6 + CHARACTER * (double)widest;
    for (size_t tick = 0; tick < ticks.count; tick++) {
        double y = down(frame, ticks.places[tick]);
        put_rule(frame->svg, frame->left, y, 'H', frame->right, "#eef1f4");
        put_text(frame->svg, frame->left - 5, y + 4, END, ticks.labels[tick]);
    }
}

/* Returns the baseline of its last line. */
static double draw_x_axis(const Frame *frame) {
    Ticks ticks = axis_ticks(frame->x, (frame->right - frame->left) / CHARACTER);
    double y = frame->bottom + LINE_HEIGHT + 2;
    put_rule(frame->svg, frame->left, frame->bottom, 'H', frame->right, "#aab3bd");
    for (size_t tick = 0; tick < ticks.count; tick++) {
        double x = across(frame, ticks.places[tick]);
        double half = CHARACTER * (double)strlen(ticks.labels[tick]) / 2 + 2;
        put_rule(frame->svg, x, frame->bottom, 'V', frame->bottom + 4, "#aab3bd");
        if (frame->plot->rows.count)
            put_rule(frame->svg, x, frame->top, 'V', frame->bottom,
                     ticks.places[tick] == 0 ? "#aab3bd" : "#eef1f4");
        put_text(frame->svg, fmin(fmax(x, half), WIDTH - half), y, MIDDLE, ticks.labels[tick]);
    }
    if (!frame->plot->x_label)
        return y;
    put_text(frame->svg, (frame->left + frame->right) / 2, y + LINE_HEIGHT, MIDDLE,
             label_shorten(frame->plot->x_label, TITLE_CHARACTERS).text);
    return y + LINE_HEIGHT;
}

static double draw_picture(Buffer *svg, const Plot *plot, double top) {
    double rows = (double)plot->rows.count;
    double height = rows > 0 ? fmax(ROW_HEIGHT * rows, fmin(2 * ROW_HEIGHT * rows, HEIGHT)) : HEIGHT;
    Frame frame = {svg, plot, .left = EDGE, .right = WIDTH - EDGE, .top = top, .bottom = top + height};
    axes_measure(plot, SLACK, &frame.x, &frame.y);
    if (plot->rows.count)
        draw_rows(&frame);
    else if (!plot->from_zero || plot->y_label)
        draw_y_axis(&frame);
    double end = draw_x_axis(&frame);
    for (size_t index = 0; index < plot->curves.count; index++)
        draw_curve(&frame, &plot->curves.items[index]);
    return end;
}

/* Returns its height. */
static double draw_plot(Buffer *svg, const Plot *plot) {
    double y = EDGE + 12;
    buffer_append_string(svg, "<title>");
    markup_text(svg, plot->title);
    buffer_append_string(svg, "</title>");
    put_text(svg, EDGE, y, " font-size=\"14\" font-weight=\"600\" fill=\"#1a202c\"",
             label_shorten(plot->title, TITLE_CHARACTERS).text);
    if (plot->curves.count)
        y = draw_picture(svg, plot, draw_legend(svg, plot, y + 2) + 10);
    return put_paragraph(svg, y + 4, buffer_string(&plot->caption), LINE_CHARACTERS) + EDGE;
}

void plot_svg(Buffer *svg, const Plot *plot) {
    Buffer body = {};
    double height = draw_plot(&body, plot);
    buffer_format(svg, OPENING "role=\"img\" " LETTERING ">\n%s</svg>\n", WIDTH, height, body.bytes);
    buffer_free(&body);
}

void plots_svg(Buffer *svg, const Plots *plots) {
    size_t count = plots->plots.count;
    size_t columns = count == 4 ? 2 : count > MOST_COLUMNS ? MOST_COLUMNS : count + !count;
    Buffer body = {};
    double top = 0;
    double bottom = 0;
    for (size_t index = 0; index < count; index++) {
        top = index % columns ? top : bottom;
        buffer_format(&body, "<g transform=\"translate(%zu %.0f)\">", index % columns * (WIDTH + GUTTER),
                      top);
        bottom = fmax(bottom, top + draw_plot(&body, &plots->plots.items[index]));
        buffer_append_string(&body, "</g>\n");
    }
    if (plots->note.length)
        bottom = put_paragraph(&body, bottom, plots->note.bytes, LINE_CHARACTERS * columns) + EDGE;
    int width = (int)columns * (WIDTH + GUTTER) - GUTTER;
    buffer_format(svg, OPENING "width=\"%d\" height=\"%.0f\" " LETTERING ">\n", width, bottom, width, bottom);
    buffer_format(svg, "<rect width=\"100%%\" height=\"100%%\" fill=\"#fff\"/>\n%s</svg>\n",
                  buffer_string(&body));
    buffer_free(&body);
}
