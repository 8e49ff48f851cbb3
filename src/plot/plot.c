#include "plot/plot.h"

Curve *plot_add_curve(Plot *plot, const char *label, Mark mark) {
    VECTOR_PUSH(plot->curves, (Curve){.label = label, .mark = mark});
    return &plot->curves.items[plot->curves.count - 1];
}

void plot_free(Plot *plot) {
    for (size_t index = 0; index < plot->curves.count; index++)
        free(plot->curves.items[index].points.items);
    free(plot->curves.items);
    *plot = (Plot){0};
}
