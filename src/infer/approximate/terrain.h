/* A staged problem's log density, as a hill over its coordinates. */
#pragma once

#include "infer/approximate/climb.h"
#include "infer/stance.h"

/* Streams of a fit, as particles of a key. */
enum { FIXED_STREAM = 1, FRESH_STREAM };

/* It must not move once it is open. The hill fails on an interrupt, or on an error in the model. */
typedef struct Terrain {
    Hill hill;
    Stance stance;
    Chain counts;
    uint64_t seed;
    Error *error;
} Terrain;

/* `error` is where later failures go. */
void terrain_open(Terrain *terrain, const Problem *problem, const Staged *staged, uint64_t seed,
                  Error *error);
void terrain_close(Terrain *terrain);
double terrain_height(Terrain *terrain, const double *position, double *gradient);
bool terrain_start(Terrain *terrain, size_t number, double *position);
RandomKey terrain_key(const Terrain *terrain, uint64_t stream);

/* The choice that a coordinate belongs to. */
typedef struct Owner {
    const Address *address; /* NULL if the model cannot be walked that far */
    Span span;
    bool bounded;
} Owner;

/* One for each coordinate; release them with free(). */
Owner *terrain_owners(Terrain *terrain, const double *position);
Phrase owner_name(Owner owner);
