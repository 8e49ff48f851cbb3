#include "plot/axis.h"

#include <math.h>
#include <string.h>

enum { TICK_GAP = 4 };

bool point_shows(Point point) {
    return isfinite(point.x) && isfinite(point.y);
}

static void widen(Axis *axis, double number) {
    axis->low = fmin(axis->low, number);
    axis->high = fmax(axis->high, number);
}

static Axis padded(Axis axis, double share) {
    if (axis.low > axis.high)
        return (Axis){0, 1, axis.whole};
    double padding = fmax(share * axis.high - share * axis.low, axis.whole ? 0.6 : 0);
    if (axis.high - axis.low <= 1e-14 * fabs(axis.low))
        padding = fmax(0.5, fabs(axis.low) / 1000);
    return (Axis){axis.low - padding, axis.high + padding, axis.whole};
}

void axes_measure(const Plot *plot, double slack, Axis *x, Axis *y) {
    *x = (Axis){INFINITY, -INFINITY, plot->discrete};
    *y = (Axis){INFINITY, -INFINITY, false};
    bool scattered = false;
    for (size_t index = 0; index < plot->curves.count; index++) {
        const Curve *curve = &plot->curves.items[index];
        scattered |= !plot->from_zero && curve->mark >= MARK_SPANS;
        for (size_t at = 0; at < curve->points.count; at++) {
            if (!point_shows(curve->points.items[at]))
                continue;
            widen(x, curve->points.items[at].x);
            widen(y, curve->points.items[at].y);
        }
    }
    *x = padded(*x, scattered ? slack : 0);
    if (plot->rows.count)
        *y = (Axis){(double)plot->rows.count - 0.5, -0.5, true};
    else if (plot->from_zero)
        *y = (Axis){0, y->high > 0 ? y->high * (1 + slack) : 1, false};
    else
        *y = padded(*y, slack);
}

/* Halves cannot overflow. */
double axis_share(Axis axis, double number) {
    return (number / 2 - axis.low / 2) / (axis.high / 2 - axis.low / 2);
}

/* Returns the characters that they need. */
static double lay_ticks(Ticks *ticks, Axis axis, double step) {
    double size = fmax(fabs(axis.low), fabs(axis.high));
    int digits = (int)fmin(floor(log10(size)) - floor(log10(step)) + 1, 17);
    size_t widest = 0;
    for (ticks->count = 0; ticks->count < MOST_TICKS; ticks->count++) {
        double place = (ceil(axis.low / step) + (double)ticks->count) * step + 0.0;
        if (!(place <= axis.high))
            break;
        char *label = ticks->labels[ticks->count];
        snprintf(label, sizeof *ticks->labels, "%.*g", size < 1e7 && digits < 7 ? 7 : digits, place);
        ticks->places[ticks->count] = place;
        widest = strlen(label) > widest ? strlen(label) : widest;
    }
    return (double)(widest + TICK_GAP) * (axis.high / step - axis.low / step);
}

Ticks axis_ticks(Axis axis, double room) {
    static const double STEPS[] = {1, 2, 5, 10, 20, 50};
    double unit = fmax(pow(10, floor(log10(axis.high / 10 - axis.low / 10))), axis.whole);
    Ticks ticks = {};
    for (size_t index = 0; index < COUNT_OF(STEPS); index++) {
        Ticks fewer;
        double needed = lay_ticks(&fewer, axis, unit * STEPS[index]);
        if (fewer.count < 2 && ticks.count)
            break;
        ticks = fewer;
        if (needed <= room && ticks.count < MOST_TICKS / 2)
            break;
    }
    return ticks;
}

size_t label_width(const char *text) {
    return text_width(text, strlen(text));
}

Phrase label_shorten(const char *text, size_t width) {
    Buffer label = {};
    size_t length = strlen(text);
    if (label_width(text) <= width) {
        buffer_append_string(&label, text);
        return phrase_take(&label);
    }
    size_t head = length < 2 * width ? length : 2 * width;
    size_t tail = length - head;
    while (head && (text_width(text, head) > width / 2 || text_continues_character(text[head])))
        head--;
    while (text[tail] && (text_width(text, head) + label_width(text + tail) >= width ||
                          text_continues_character(text[tail])))
        tail++;
    buffer_format(&label, "%.*s…%s", (int)head, text, text + tail);
    return phrase_take(&label);
}

size_t rows_width(const Plot *plot, size_t most) {
    size_t widest = 0;
    for (size_t row = 0; row < plot->rows.count; row++)
        widest = label_width(plot->rows.items[row]) > widest ? label_width(plot->rows.items[row]) : widest;
    return widest < most ? widest : most;
}
