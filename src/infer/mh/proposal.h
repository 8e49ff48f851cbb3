/* New values for one choice: a redraw from its distribution, or a symmetric walk with a learned step. */
#pragma once

#include "dist/dist.h"

typedef struct Tuning {
    uint64_t address_hash, coordinate;
    double log_step, redraw_acceptance;
    uint64_t walks, redraws;
} Tuning;

/* One for each coordinate of each address that has been seen. Starts zeroed. */
typedef struct Tunings {
    Interner index;
    VECTOR(Tuning) all;
    size_t next;       /* a sweep asks for them in order, which spares the index its cache misses */
    double fixed_step; /* if not 0, every choice that can walk does so, with this step */
} Tunings;

void tunings_free(Tunings *tunings);
void tunings_save(const Tunings *tunings, Buffer *checkpoint);
void tunings_load(Tunings *tunings, Cursor *checkpoint);

typedef struct Proposal {
    Value value;           /* owned; no value for a redraw */
    double log_correction; /* -inf if the walk left the support */
    bool redraws;
    size_t tuning, coordinate;
    double step;
} Proposal;

/* How many separate walks it takes to move all of a draw. */
size_t proposal_coordinates(Event event);
/* Decides between a redraw and a walk, and how far that goes. */
Proposal proposal_plan(Tunings *tunings, const Address *address, Event event, Random *random);
/* Gives a walk its value. */
void proposal_walk(Proposal *proposal, const Distribution *distribution, Value value, Random *random);
void proposal_learn(Tunings *tunings, const Proposal *proposal, double acceptance, double log_ratio);
