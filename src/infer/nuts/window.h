/* The latest warm-up draws and their gradients, oldest first. */
#pragma once

#include "infer/nuts/kernels.h"

typedef struct DrawWindow {
    double *positions, *gradients;
    double *levels; /* the log density that the chain had climbed to at each draw */
    size_t count, capacity, width;
} DrawWindow;

DrawWindow window_new(size_t capacity, size_t width);
/* Leaves a window that holds nothing. */
void window_free(DrawWindow *window);
/* A full window first drops its oldest draws. */
void window_add(DrawWindow *window, const Phase *draw, double level);
void window_keep_latest(DrawWindow *window, size_t count);
/* Weights for two or more draws, which add up to 1. Draws from before a climb count for little, as their
   gradients would swamp the rest, but still span directions that later draws do not. */
void window_weights(const DrawWindow *window, double large_climb, double *weights);

static inline Rows window_positions(const DrawWindow *window) {
    return (Rows){window->positions, window->count, window->width};
}

static inline Rows window_gradients(const DrawWindow *window) {
    return (Rows){window->gradients, window->count, window->width};
}
