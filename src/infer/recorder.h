/* Gathers the scalars of a run's choices and result into a Draw. */
#pragma once

#include "infer/draws.h"
#include "infer/trace.h"

/* A name spells out every call above its choice, so deeper recursion would fill memory with names. */
enum { QUANTITY_NAME_LIMIT = 1 << 16 };

typedef struct Recorder {
    Handler handler; /* records what `next` replies */
    Handler *next;
    World *world;
    Arena names;
    VECTOR(Quantity) quantities;
    VECTOR(Value) values;
    VECTOR(uint32_t) positions; /* by address id; 0 if there is none yet, and else one more */
    QuantityRole role;
    Span place;  /* of what was recorded last */
    bool unlike; /* a guarded choice has no one symbol */
    const Address *clash, *too_long;
} Recorder;

Recorder recorder_open(World *world, Handler *next);
void recorder_close(Recorder *recorder);

void recorder_begin(Recorder *recorder);
/* Adds the scalars of a value that no handler replied. */
void recorder_add(Recorder *recorder, const Node *node, QuantityRole role, const Address *address,
                  Value value);
/* Whether this draw has a scalar at the address. */
bool recorder_holds(const Recorder *recorder, const Address *address);
/* Adds the result of a walker that has ended. */
bool recorder_end(Recorder *recorder, Walker *walker, Draw *draw, Error *error);
/* All of that, for a trace that has ended. */
bool recorder_record_trace(Recorder *recorder, Trace *trace, Draw *draw, Error *error);
