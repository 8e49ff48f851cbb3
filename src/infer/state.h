/* The values of a network's choices in one chain. */
#pragma once

#include "infer/judge.h"
#include "infer/staged.h"

typedef struct State {
    const Staged *staged;
    Signals signals;
    Chooser chooser; /* gives the walker these values */
    size_t next_variable;
    bool completed; /* so its later choices have values */
} State;

void state_open(State *state, const Staged *staged);
void state_close(State *state);

/* The inputs of the choices with a treatment, in order. Both give how many there are. */
size_t state_write_inputs(State *state, Treatment treatment, const double *numbers);
size_t state_read_inputs(const State *state, Treatment treatment, double *numbers);
/* False if a value has no coordinates. */
bool state_set_value(State *state, const Variable *variable, Value distribution, Value value);
/* Takes the choices that are not drawn later from a trace. False if one is on the edge of its support. */
bool state_take_trace(State *state, const Trace *trace);
void state_update(State *state, const uint32_t *gates, size_t count);
/* Owned. */
Value state_read(const State *state, Value value);

bool state_judge(State *state, Judge *judge, uint32_t site, Error *error);

/* Draws the summed choices back from `tables`, and then the later ones. `*valid` is false if a later one made
   a parameter invalid. Dropping such a draw leaves the others with the right law. */
bool state_complete(State *state, const double *tables, RandomKey key, Judge *judge, bool *valid,
                    Error *error);
/* After that: one value for each quantity. */
void state_fill(const State *state, Value *values);
