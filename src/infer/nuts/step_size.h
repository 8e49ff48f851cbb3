/* The step size: a coarse search for its magnitude, then dual averaging (Hoffman and Gelman, 2014). */
#pragma once

#include <stddef.h>
#include <stdint.h>

typedef struct StepSize {
    double target; /* acceptance rate */
    double size;
    double log_centre, log_average, total_shortfall;
    double duration; /* the mean of a trajectory's steps times their size */
    uint64_t count;  /* of averaged transitions; the search goes on while there are none */
} StepSize;

StepSize step_size_new(double target);
/* One move of the search. True if the size was about right already. */
bool step_size_search(StepSize *step, double acceptance);
void step_size_learn(StepSize *step, double acceptance, unsigned steps);
/* Raises the target after a trajectory that came close to diverging, and else lets it sink back to `usual`.
 */
void step_size_heed(StepSize *step, double worst_error, double usual);
/* Takes the average so far as the size, from which any further learning starts afresh. */
void step_size_settle(StepSize *step);
/* Settles, and shortens the step if that makes for better trajectories. */
void step_size_finish(StepSize *step, size_t dimension);
