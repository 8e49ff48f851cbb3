/* What both renderers need to know about a plot's axes. */
#pragma once

#include "plot/plot.h"
#include "value/format.h"

typedef struct Axis {
    double low, high;
    bool whole;
} Axis;

enum { MOST_TICKS = 24 };

typedef struct Ticks {
    size_t count;
    double places[MOST_TICKS];
    char labels[MOST_TICKS][32];
} Ticks;

/* Neither axis is empty. `slack` is the share of room to leave around scattered points and strokes. */
void axes_measure(const Plot *plot, double slack, Axis *x, Axis *y);
/* From 0 at the low end to 1 at the high. */
double axis_share(Axis axis, double number);
/* At round numbers, and few enough for their labels to fit in this many characters. */
Ticks axis_ticks(Axis axis, double room);

bool point_shows(Point point);
/* Cuts the middle out of a text that is wider than this. */
Phrase label_shorten(const char *text, size_t width);
size_t label_width(const char *text);
/* The width of the widest row label, up to `most`. */
size_t rows_width(const Plot *plot, size_t most);
