#include "infer/nuts/window.h"

#include <math.h>
#include <string.h>

DrawWindow window_new(size_t capacity, size_t width) {
    return (DrawWindow){
        padded_new(capacity, width), padded_new(capacity, width), NEW(double, capacity), 0, capacity, width};
}

void window_free(DrawWindow *window) {
    free(window->positions);
    free(window->gradients);
    free(window->levels);
    *window = (DrawWindow){.width = window->width};
}

void window_add(DrawWindow *window, const Phase *draw, double level) {
    if (window->count == window->capacity)
        window_keep_latest(window, window->capacity - window->capacity / 8);
    window->levels[window->count] = level;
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
    memmove(window->levels, window->levels + window->count - count, count * sizeof(double));
    window->count = count;
}

void window_weights(const DrawWindow *window, double large_climb, double *weights) {
    double total = 0;
    double recent = window->levels[window->count - 2]; /* two draws at least count in full */
    for (size_t draw = 0; draw < window->count; draw++) {
        double lag = window->levels[draw] < recent ? (recent - window->levels[draw]) / large_climb : 0;
        weights[draw] = 1 / ((1 + lag) * (1 + lag));
        total += weights[draw];
    }
    for (size_t draw = 0; draw < window->count; draw++)
        weights[draw] /= total;
}
