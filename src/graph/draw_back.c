/* Reading the tables of an elimination from the last bucket to the first. */
#include "graph/eliminate.h"

#include <math.h>

static double greatest(const double *numbers, size_t count) {
    double best = -INFINITY;
    for (size_t index = 0; index < count; index++)
        best = numbers[index] > best ? numbers[index] : best;
    return best;
}

static double relative_weight(double log_weight, double peak) {
    return log_weight == peak ? 1 : exp(log_weight - peak);
}

/* One pass, in which each index takes over with its share of the weight so far. */
size_t draw_by_log_weight(const double *log_weights, size_t count, Random *random) {
    double peak = greatest(log_weights, count);
    size_t drawn = count;
    double total = 0;
    for (size_t index = 0; isfinite(peak) && index < count; index++) {
        double weight = relative_weight(log_weights[index], peak);
        if (!(weight > 0))
            continue;
        total += weight;
        if (drawn == count || random_uniform(random) * total < weight)
            drawn = index;
    }
    return drawn;
}

bool elimination_draw(const Elimination *elimination, const Network *network, const double *tables,
                      Random *random, Real *values) {
    const uint32_t *counts = elimination->scopes.outcome_counts.items;
    size_t *drawn = NEW(size_t, elimination->buckets.count ? elimination->scopes.outcome_counts.count : 0);
    size_t left = elimination->buckets.count;
    for (; left > 0; left--) {
        const Bucket *bucket = &elimination->buckets.items[left - 1];
        size_t row = 0;
        if (bucket->given) {
            Scope given = scopes_get(&elimination->scopes, bucket->given);
            for (uint32_t member = 0; member < given.count; member++)
                row = row * counts[given.variables[member]] + drawn[given.variables[member]];
        }
        size_t count = counts[bucket->variable];
        size_t outcome = drawn[bucket->variable] =
            draw_by_log_weight(tables + bucket->first_output + row * count, count, random);
        if (outcome == count)
            break;
        const Variable *variable = bucket_choice(bucket, network);
        if (variable)
            values[variable->first_input] =
                real_number((double)(variable->outcomes.first + (int64_t)outcome));
    }
    free(drawn);
    return !left;
}

typedef struct BucketScopes {
    Scope given, own, whole;
} BucketScopes;

static BucketScopes bucket_scopes(const Elimination *elimination, const Bucket *bucket) {
    BucketScopes scopes = {.given = scopes_get(&elimination->scopes, bucket->given), .own = EMPTY_SCOPE};
    scopes.whole = scopes.given;
    scope_join(&scopes.own, &elimination->scopes, &bucket->variable, 1);
    scope_join(&scopes.whole, &elimination->scopes, &bucket->variable, 1);
    return scopes;
}

static double *marginalise(const Scopes *kept, const Scope *whole, const double *joint, const Scope *part,
                           Arena *arena) {
    double *marginal = ARENA_NEW(arena, double, part->size);
    for (size_t entry = 0; entry < whole->size; entry++)
        marginal[scope_project(kept, whole, entry, part)] += joint[entry];
    return marginal;
}

/* A bucket's joint law is its conditional times the law of what it is given, which its parent's joint holds.
 */
double **elimination_marginals(const Elimination *elimination, const double *tables, Arena *arena) {
    double **joints = ARENA_NEW(arena, double *, elimination->buckets.count);
    double **marginals = ARENA_NEW(arena, double *, elimination->buckets.count);
    for (size_t left = elimination->buckets.count; left > 0; left--) {
        const Bucket *bucket = &elimination->buckets.items[left - 1];
        BucketScopes scopes = bucket_scopes(elimination, bucket);
        size_t outcomes = scopes.own.size;
        double *scales = arena_copy(arena, &(double){1}, 1, sizeof(double));
        if (bucket->given) {
            BucketScopes parent = bucket_scopes(elimination, &elimination->buckets.items[bucket->parent]);
            scales = marginalise(&elimination->scopes, &parent.whole, joints[bucket->parent], &scopes.given,
                                 arena);
        }
        double *rows = ARENA_NEW(arena, double, scopes.whole.size);
        for (size_t row = 0; row < scopes.given.size; row++) {
            const double *log_weights = tables + bucket->first_output + row * outcomes;
            double peak = greatest(log_weights, outcomes);
            double total = 0;
            for (size_t outcome = 0; outcome < outcomes; outcome++)
                total += rows[row * outcomes + outcome] = relative_weight(log_weights[outcome], peak);
            scales[row] /= total;
        }
        double *joint = joints[left - 1] = ARENA_NEW(arena, double, scopes.whole.size);
        for (size_t entry = 0; entry < scopes.whole.size; entry++) {
            size_t row = scope_project(&elimination->scopes, &scopes.whole, entry, &scopes.given);
            joint[entry] =
                scales[row] *
                rows[row * outcomes + scope_project(&elimination->scopes, &scopes.whole, entry, &scopes.own)];
        }
        marginals[left - 1] = marginalise(&elimination->scopes, &scopes.whole, joint, &scopes.own, arena);
    }
    return marginals;
}
