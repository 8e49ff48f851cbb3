#include "infer/nuts/window.h"

#include <string.h>

DrawWindow window_new(size_t capacity, size_t width) {
    return (DrawWindow){padded_new(capacity, width), padded_new(capacity, width), 0, capacity, width};
}

void window_free(DrawWindow *window) {
    free(window->positions);
    free(window->gradients);
    *window = (DrawWindow){.width = window->width};
}

void window_add(DrawWindow *window, const Phase *draw) {
    if (window->count == window->capacity)
        window_keep_latest(window, window->capacity - window->capacity / 8);
    size_t end = window->count++ * window->width;
    memcpy(window->positions + end, draw->position, window->width * sizeof(double));
    memcpy(window->gradients + end, draw->gradient, window->width * sizeof(double));
}

void window_keep_latest(DrawWindow *window, size_t count) {
    if (count >= window->count)
        return;
    size_t dropped = (window->count - count) * window->width;
    memmove(window->positions, window->positions + dropped, count * window->width * sizeof(double));
    memmove(window->gradients, window->gradients + dropped, count * window->width * sizeof(double));
    window->count = count;
}
