/* What a plot shows, apart from how it is drawn, and the two ways to draw it. */
#pragma once

#include "base/base.h"

typedef enum Mark {
    MARK_AREA,    /* heights, filled down to 0 */
    MARK_LINE,    /* holds its height until the next point, as a chain stays where it is until it moves */
    MARK_DOTS,    /* heights, as a broken line */
    MARK_CROSSES, /* heights, as another broken line */
    MARK_CURVE,   /* straight from point to point */
    MARK_BAND,    /* points in pairs, each the bottom and the top at one x */
    MARK_SPANS,   /* points in pairs, each the ends of a level or upright stroke */
    MARK_SCATTER,
} Mark;

/* What a colour stands for. Chains count up from the last. */
typedef enum Ink { INK_FIT, INK_PRIOR, INK_LIKELIHOOD, INK_DATA, INK_ALARM, INK_CHAIN } Ink;

typedef enum Weight { WEIGHT_USUAL, WEIGHT_FAINT, WEIGHT_BOLD, WEIGHT_BAR } Weight;

typedef struct Point {
    double x, y; /* one that is not finite leaves a gap */
} Point;

typedef struct Curve {
    const char *label; /* NULL keeps it out of the legend */
    Mark mark;
    Ink ink;
    Weight weight;
    VECTOR(Point) points; /* heights and bands go by rising x */
} Curve;

/* Starts zeroed. Later curves lie over earlier ones; with none, the caption says all. */
typedef struct Plot {
    const char *title, *x_label, *y_label;
    Buffer caption;
    bool from_zero;            /* the y axis starts at 0 and has no labels, as for a density */
    bool discrete;             /* x is whole, and nothing joins heights */
    VECTOR(const char *) rows; /* if any, y counts these from the top */
    VECTOR(Curve) curves;
    Arena texts;
} Plot;

/* Starts zeroed. */
typedef struct Plots {
    VECTOR(Plot) plots;
    Buffer note; /* on them all, such as what was left out */
} Plots;

/* Each result lasts until the next is added. */
Plot *plots_add(Plots *plots, const char *title);
Curve *plot_add_curve(Plot *plot, const char *label, Mark mark, Ink ink, Weight weight);
void curve_add(Curve *curve, double x, double y);
/* A text that lives as long as the plot. */
__attribute__((format(printf, 2, 3))) const char *plot_text(Plot *plot, const char *format, ...);
/* Adds a sentence to a caption or a note. */
__attribute__((format(printf, 2, 3))) void plot_say(Buffer *text, const char *format, ...);
void plot_free(Plot *plot);
void plots_free(Plots *plots);

/* `width` is the terminal's, or 0. */
void plot_print(FILE *stream, const Plot *plot, size_t width, bool coloured);
void plots_print(FILE *stream, const Plots *plots, size_t width, bool coloured);

/* An element for a page. */
void plot_svg(Buffer *svg, const Plot *plot);
/* A whole file. */
void plots_svg(Buffer *svg, const Plots *plots);

/* Text for HTML or SVG, as content or within the quotes of an attribute. */
void markup_escape(Buffer *markup, const char *bytes, size_t length);
void markup_text(Buffer *markup, const char *text);
