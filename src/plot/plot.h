/* What a plot shows, apart from how it is drawn. */
#pragma once

#include "store/store.h"

typedef enum Mark { MARK_AREA, MARK_LINE, MARK_DOTS, MARK_CROSSES } Mark;

typedef struct Point {
    double x, y; /* a y that is not finite leaves a gap */
} Point;

typedef struct Curve {
    const char *label;
    Mark mark;
    VECTOR(Point) points; /* by rising x */
} Curve;

/* Starts zeroed, and borrows its texts. Later curves lie over earlier ones. */
typedef struct Plot {
    const char *title;
    const char *caption;
    bool from_zero; /* the y axis starts at 0 and has no labels, as for a density */
    bool discrete;  /* the points are all that there is, so nothing joins them */
    VECTOR(Curve) curves;
} Plot;

/* The curve lasts until the next one is added. */
Curve *plot_add_curve(Plot *plot, const char *label, Mark mark);
void plot_free(Plot *plot);

/* `width` is the terminal's, or 0. */
void plot_print(FILE *stream, const Plot *plot, size_t width, bool coloured);

/* The prior, likelihood and posterior of one quantity of `posterior`, which is a fit of `problem`. */
bool plot_update(Plot *plot, const Problem *problem, Run *posterior, const char *name, Error *error);
