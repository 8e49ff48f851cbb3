#include "infer/nuts/step_size.h"

#include <math.h>

static const double FIRST_SIZE = 0.5, SMALLEST_SIZE = 1e-100, LARGEST_SIZE = 4;
static const double SHRINKAGE = 0.2, DELAY = 10;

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

void step_size_learn(StepSize *step, double acceptance) {
    if (!step->count) {
        if (!about_right(step, acceptance)) {
            step_size_search(step, acceptance);
            return;
        }
        step->log_centre = log(step->size);
    }
    double count = (double)++step->count;
    double root = sqrt(count);
    step->total_shortfall += step->target - acceptance;
    double log_size = step->log_centre - root * step->total_shortfall / (SHRINKAGE * (count + DELAY));
    step->log_average += (log_size - step->log_average) * 2 / (count + 1);
    set_size(step, exp(log_size));
}

void step_size_settle(StepSize *step) {
    if (step->count)
        set_size(step, exp(step->log_average));
    *step = (StepSize){.target = step->target, .size = step->size};
}
