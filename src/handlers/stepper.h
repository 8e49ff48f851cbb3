/* Steps through one run, forwards and back. Draws are keyed by address, so a stretch of the run can be walked
   again from a fork, and forks kept at even intervals bound the cost of going anywhere already seen. */
#pragma once

#include "handlers/handlers.h"
#include "interp/inspect.h"

typedef enum StopKind { STOP_START, STOP_SITE, STOP_END, STOP_ERROR } StopKind;

/* A moment of the run. At a site, the site has its value and counts in the totals. */
typedef struct Stop {
    StopKind kind;
    size_t position; /* 0 at the start; sites count from 1, and the end or the error comes after the last */
    size_t choices;  /* so far, less the forced and the given */
    Walker walker;
    Site site; /* with `value` set for every kind */
    Value reply;
    bool forced, simulated;
    double log_density;
    double log_prior, log_likelihood; /* factors and conditions count as likelihood */
    Error error;
} Stop;

Stop stop_copy(const Stop *stop);
void stop_free(Stop *stop);
/* Evaluates the expression in the stop's scope. */
Pause stop_evaluate(const Stop *stop, const Probe *probe, Value *value, Error *error);

/* What decides the run's choices. */
typedef struct Direction {
    uint64_t seed;       /* draws are those of the first prior run with this seed */
    bool simulates;      /* observed sites are drawn too */
    const Choices *kept; /* if given, these are not drawn */
    Interner *interner;  /* the model's, since kept texts may come from another */
} Direction;

/* It must not move once it is open, and outlives its stops. */
typedef struct Stepper {
    Session session;
    Direction direction;
    Lookup kept;
    uint64_t redraws; /* runs that `stepper_redraw` passed over */
    VECTOR(Stop) marks;
} Stepper;

void stepper_open(Stepper *stepper, const Problem *problem, Direction direction);
void stepper_close(Stepper *stepper);

/* Answers one site as the direction says. */
bool stepper_choose(Stepper *stepper, const Site *site, Value *reply, Error *error);

Stop stepper_start(const Stepper *stepper);
static inline bool stop_is_last(const Stop *stop) {
    return stop->kind == STOP_END || stop->kind == STOP_ERROR;
}
/* These fail only if they are interrupted, and the stop is then good only for its position. An error in the
   model is a stop like any other. Neither goes past the last stop. */
bool stepper_next(Stepper *stepper, Stop *stop, Error *error);
bool stepper_seek(Stepper *stepper, Stop *stop, size_t position, Error *error);

/* Passes over runs with an invalid parameter, as the prior's sampler does; if all have one, it keeps the
   first. It walks the whole run, and only a stop at the start stays good. It fails only if it is interrupted.
 */
bool stepper_redraw(Stepper *stepper, Error *error);

/* Adds each choice of the whole run that `choices` lacks. */
bool stepper_capture(Stepper *stepper, Choices *choices, Error *error);
/* Likewise for one choice. */
void choices_capture(Choices *choices, World *world, const Address *address, Value value);
