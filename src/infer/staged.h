/* A recording, made ready for chains by its choices' treatments. Threads share it. */
#pragma once

#include "infer/blanket.h"
#include "infer/conditionals.h"
#include "infer/judge.h"
#include "infer/recording.h"

#include <pthread.h>

/* The walker that makes the first guess at a start for all the chains of a large model, one at a time. */
typedef struct Guesser {
    pthread_mutex_t lock;
    Judge judge;
} Guesser;

typedef struct Staged {
    const Recording *recording;
    const Network
        *network;     /* NULL if NUTS moves every choice: the plan's outputs are then the draw's symbols */
    Guesser *guesser; /* NULL if there is a network */
    Plan *plan;       /* NULL if nothing is moved by NUTS or summed out */
    size_t dimension; /* of NUTS; the plan's further inputs are those of the stepped choices */
    Elimination elimination;
    Blankets blankets;
    Conditionals conditionals; /* the stepped choices that `stepped` leaves out; there are none without it */
    Indices stepped, later;    /* variables; the later ones are drawn forward or by conjugacy */
    Indices live_gates;        /* what steps read */
    Indices moved_gates;       /* those of them that NUTS changes, less the conditionals' */
    Indices report_gates;      /* what a draw and its later choices need */
    Indices later_checks;      /* terms */
    const Value *posteriors;   /* by variable, of the conjugate ones */
} Staged;

/* `entry_limit` bounds the tables for summing out. */
Staged *staged_new(Recording *recording, unsigned passes, size_t entry_limit, Error *error);
void staged_free(Staged *staged);

/* Without a network. `values` has one for each quantity. */
void staged_fill(const Staged *staged, const double *outputs, Value *values);

/* The coordinates of a trace's choices. False if one is on the edge of its support. */
bool trace_to_position(const Trace *trace, const Centring *centring, double *position);

/* Gives the choices the values that they have at a position. */
typedef struct Placer {
    Chooser chooser;
    const Centring *centring;
    const double *position;
    size_t first; /* coordinate of the next choice */
    Real *placed; /* see centring_constrain */
} Placer;

Placer placer_at(const Centring *centring, const double *position);
void placer_free(Placer *placer);
