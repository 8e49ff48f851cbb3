/* A finished population of particles, by whichever algorithm. */
#pragma once

#include "infer/method.h"
#include "infer/smc/script.h"
#include "infer/smc/swarm.h"

/* The `update` of a key says what its stream is for. Moves count on from the last. */
enum { STREAM_DRAWS, STREAM_RESAMPLING, STREAM_MOVES };

typedef struct Cloud Cloud;
struct Cloud {
    /* An ERROR_UNSTAGEABLE if it met something that only the walker can handle or explain. */
    bool (*run)(Cloud *self, Error *error);
    /* The draw of `particles[0]`. The rest of the `count` are those that will be asked for next. */
    bool (*draw)(Cloud *self, const uint32_t *particles, size_t count, Draw *draw, Error *error);
    /* The first and last choices that were made in these first epochs. False if there is none. */
    bool (*find_early)(const Cloud *self, size_t epochs, const Address *ends[2], Span *span);
    void (*free)(Cloud *self);
    const Problem *problem;
    Chain *chain; /* counts the rejections */
    RandomKey key;
    Swarm swarm;
    size_t steps;  /* or temperatures */
    bool is_stuck; /* its moves failed to spread the particles */
};

/* The `start` of each has the problem, the chain and the key. */
Cloud *walker_filter_new(Cloud start, size_t particles);
Cloud *vector_filter_new(Cloud start, size_t particles, const Staging *staging);
Cloud *tempering_new(Cloud start, size_t particles, const Staging *staging);

/* Whether tempering can move every choice that matters, and suits the model better than a filter. */
bool tempering_suits(const Staging *staging);

/* Gives the sampler's staging a plan, if there is one that makes tempering faster. */
void tempering_plan(Sampler *sampler);

static inline RandomKey cloud_key(const Cloud *cloud, uint64_t particle, uint64_t stream) {
    return (RandomKey){cloud->key.seed, cloud->key.chain, cloud->steps, particle, stream};
}

/* The error for when no particle has weight after this site. */
bool cloud_fail_extinct(const Cloud *cloud, Span span, Error *error);
