/* Builds the graph of a network's live terms, with the summed choices eliminated. */
#pragma once

#include "graph/builder.h"
#include "graph/scopes.h"

/* One eliminated choice. Its table holds log weights, with a row for each joint outcome of `given`, which are
   eliminated later, and a column for each of its own outcomes. */
typedef struct Bucket {
    uint32_t variable;
    uint32_t given;      /* a kept scope */
    uint32_t parent;     /* the bucket that took in its sum, unless `given` is empty */
    size_t first_output; /* of its table */
} Bucket;

/* NULL for a tally. */
static inline const Variable *bucket_choice(const Bucket *bucket, const Network *network) {
    return bucket->variable < network->variables.count ? &network->variables.items[bucket->variable] : NULL;
}

/* Starts zeroed. */
typedef struct Elimination {
    Scopes scopes;
    VECTOR(Bucket) buckets; /* in order of elimination */
    size_t output_count;
} Elimination;

/* The graph's inputs are the coordinates for NUTS, then the inputs of the stepped choices. Its outputs are
   the buckets' tables, then `outputs`, which must not depend on a summed choice. Where the tables would have
   more than `entry_limit` entries in all, it gives NULL and an ERROR_UNSTAGEABLE. */
Graph *eliminate(const Network *network, const Real *outputs, size_t output_count, size_t entry_limit,
                 Elimination *elimination, Error *error);
void elimination_free(Elimination *elimination);

/* Draws each summed choice from its exact conditional, into its input. False if the tables have no weight. */
bool elimination_draw(const Elimination *elimination, const Network *network, const double *tables,
                      Random *random, Real *values);
/* For each bucket, the probability of each of its choice's outcomes, allocated in `arena`. */
double **elimination_marginals(const Elimination *elimination, const double *tables, Arena *arena);

/* An index drawn in proportion to exp(log_weights), or `count` if none has weight. */
size_t draw_by_log_weight(const double *log_weights, size_t count, Random *random);
