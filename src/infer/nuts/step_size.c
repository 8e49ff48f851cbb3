#include "infer/nuts/step_size.h"

#include <math.h>

static const double FIRST_SIZE = 0.5, SMALLEST_SIZE = 1e-100, LARGEST_SIZE = 4;
static const double SHRINKAGE = 0.3, DELAY = 10;
/* The share of rejections that is aimed at changes by these factors. */
static const double ALARMING_ERROR = 10, AFTER_ALARM = 0.8, AFTER_CALM = 1.001, HIGHEST_TARGET = 0.95;
static const double BEST_TURN = 2.3, NEARLY = 1.12, WHITENED_DURATION = 9;
/* The worst R-hat among many coordinates needs the squares to mix a little better. */
static const double SAFER_TURN = 2.2, MANY_COORDINATES = 200;

StepSize step_size_new(double target) {
    return (StepSize){.target = target, .size = FIRST_SIZE};
}

static void set_size(StepSize *step, double size) {
    step->size = size < SMALLEST_SIZE ? SMALLEST_SIZE : size > LARGEST_SIZE ? LARGEST_SIZE : size;
}

static bool about_right(const StepSize *step, double acceptance) {
    return acceptance > step->target / 8 && 1 - acceptance > (1 - step->target) / 10;
}

/* Rejections grow as the square of the size. A lower power than a half damps their noise. */
bool step_size_search(StepSize *step, double acceptance) {
    double ratio = (1 - step->target) / fmax(1 - acceptance, 1e-4);
    set_size(step, step->size * (acceptance < 0.01 ? 0.3 : pow(ratio, 0.25)));
    return about_right(step, acceptance);
}

void step_size_learn(StepSize *step, double acceptance, unsigned steps) {
    if (!step->count) {
        if (!about_right(step, acceptance)) {
            step_size_search(step, acceptance);
            return;
        }
        step->log_centre = log(step->size);
    }
    double count = (double)++step->count;
    double root = sqrt(count);
    step->duration += (steps * step->size - step->duration) / count;
    step->total_shortfall += step->target - acceptance;
    double log_size = step->log_centre - root * step->total_shortfall / (SHRINKAGE * (count + DELAY));
    step->log_average += (log_size - step->log_average) * 2 / (count + 1);
    set_size(step, exp(log_size));
}

void step_size_heed(StepSize *step, double worst_error, double usual) {
    double rejection = (1 - step->target) * (worst_error > ALARMING_ERROR ? AFTER_ALARM : AFTER_CALM);
    step->target = fmin(fmax(1 - rejection, usual), fmax(usual, HIGHEST_TARGET));
}

void step_size_settle(StepSize *step) {
    if (step->count)
        set_size(step, exp(step->log_average));
    *step = (StepSize){.target = step->target, .size = step->size};
}

/* In a whitened posterior, a step of size h turns an orbit by 2 asin(h / 2), and a draw lies a power of two
   of steps from the last. Near BEST_TURN, successive draws are antithetic while their squares still mix.
   Sizes between two that reach it spend a whole doubling for little, so they go down to the smaller. */
void step_size_finish(StepSize *step, size_t dimension) {
    bool whitened = step->duration < WHITENED_DURATION;
    step_size_settle(step);
    double turn = (dimension < MANY_COORDINATES ? BEST_TURN : SAFER_TURN) / 2;
    while (2 * sin(turn / 2) > NEARLY * step->size)
        turn /= 2;
    if (whitened)
        step->size = fmin(step->size, 2 * sin(turn / 2));
}
