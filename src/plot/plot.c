#include "plot/plot.h"

#include <stdarg.h>

Plot *plots_add(Plots *plots, const char *title) {
    VECTOR_PUSH(plots->plots, (Plot){});
    Plot *plot = &plots->plots.items[plots->plots.count - 1];
    plot->title = arena_string(&plot->texts, title);
    return plot;
}

Curve *plot_add_curve(Plot *plot, const char *label, Mark mark, Ink ink, Weight weight) {
    VECTOR_PUSH(plot->curves, (Curve){.label = label, .mark = mark, .ink = ink, .weight = weight});
    return &plot->curves.items[plot->curves.count - 1];
}

void curve_add(Curve *curve, double x, double y) {
    VECTOR_PUSH(curve->points, (Point){x, y});
}

const char *plot_text(Plot *plot, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *text = text_format_anew(format, arguments);
    va_end(arguments);
    const char *kept = arena_string(&plot->texts, text);
    free(text);
    return kept;
}

void plot_say(Buffer *text, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    char *sentence = text_format_anew(format, arguments);
    va_end(arguments);
    buffer_format(text, "%s%s", text->length ? " " : "", sentence);
    free(sentence);
}

void plot_free(Plot *plot) {
    for (size_t index = 0; index < plot->curves.count; index++)
        free(plot->curves.items[index].points.items);
    free(plot->curves.items);
    free(plot->rows.items);
    buffer_free(&plot->caption);
    arena_free(&plot->texts);
    *plot = (Plot){};
}

void plots_free(Plots *plots) {
    for (size_t index = 0; index < plots->plots.count; index++)
        plot_free(&plots->plots.items[index]);
    free(plots->plots.items);
    buffer_free(&plots->note);
    *plots = (Plots){};
}
