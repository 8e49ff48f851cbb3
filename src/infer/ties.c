#include "infer/ties.h"

#include <math.h>

enum { LARGEST_CLUSTER = 32 };
/* The correlation in the likelihood, given all else, that joins two choices. */
static const double CONFOUNDED = 0.6;
/* A smaller share of a curvature is taken for the error of the differences. */
static const double LEAST_REMAINDER = 1e-4;

/* Its log likelihood is a quadratic round the typical values. */
typedef struct Cluster {
    size_t count;
    size_t members[LARGEST_CLUSTER];
    double slopes[LARGEST_CLUSTER], curvatures[LARGEST_CLUSTER][LARGEST_CLUSTER];
} Cluster;

static Pull *pull_of(const Crossing *crossing, Pull *pulls, size_t index) {
    return &pulls[crossing->candidates[index].coordinate];
}

static double curvature(const Crossing *crossing, size_t one, size_t other) {
    return crossing->curvatures[one * crossing->count + other];
}

static bool are_joined(const Crossing *crossing, Pull *pulls, size_t one, size_t other) {
    const Candidate *left = &crossing->candidates[one];
    const Candidate *right = &crossing->candidates[other];
    if (curvature(crossing, one, other) == 0 || pull_of(crossing, pulls, one)->persistence != 0 ||
        pull_of(crossing, pulls, other)->persistence != 0)
        return false;
    if (left->element || right->element)
        return left->first == right->first;
    return fabs(curvature(crossing, one, other)) >
           CONFOUNDED * sqrt(curvature(crossing, one, one) * curvature(crossing, other, other));
}

/* All that `seed` is joined to, directly or not, into `members`. Gives their number. */
static size_t gather(const Crossing *crossing, Pull *pulls, size_t seed, bool *seen, size_t *members) {
    size_t count = 1;
    members[0] = seed;
    seen[seed] = true;
    for (size_t next = 0; next < count; next++) {
        for (size_t other = seed + 1; other < crossing->count; other++) {
            if (!seen[other] && are_joined(crossing, pulls, members[next], other)) {
                seen[other] = true;
                members[count++] = other;
            }
        }
    }
    return count;
}

/* Its members go in the order of the run. */
static void cluster_fill(Cluster *cluster, const Crossing *crossing, const size_t *members) {
    for (size_t index = 0; index < cluster->count; index++) {
        size_t rank = 0;
        for (size_t other = 0; other < cluster->count; other++)
            rank += crossing->candidates[members[other]].coordinate <
                    crossing->candidates[members[index]].coordinate;
        cluster->members[rank] = members[index];
    }
    for (size_t row = 0; row < cluster->count; row++) {
        size_t member = cluster->members[row];
        cluster->slopes[row] = crossing->typicals[member].slope;
        for (size_t column = 0; column <= row; column++)
            cluster->curvatures[row][column] = curvature(crossing, member, cluster->members[column]);
    }
}

/* Pulls the last member given the others, and integrates it out under its prior. A vector's prior comes in
   when it is placed. */
static void cluster_pop(Cluster *cluster, const Crossing *crossing, Pull *pulls, Tie *ties) {
    size_t last = --cluster->count;
    size_t member = cluster->members[last];
    const double *row = cluster->curvatures[last];
    Typical typical = crossing->typicals[member];
    Pull *pull = pull_of(crossing, pulls, member);
    if (!(row[last] > LEAST_REMAINDER * fabs(curvature(crossing, member, member)) &&
          isfinite(cluster->slopes[last] + row[last]))) {
        *pull = (Pull){.applies = true};
        return;
    }
    *pull = (Pull){.applies = true,
                   .precision = row[last],
                   .target = typical.value + cluster->slopes[last] / row[last],
                   .ties = ties};
    double prior = crossing->candidates[member].element ? 0 : 1 / typical.variance;
    double slope = cluster->slopes[last] + prior * (typical.location - typical.value);
    for (size_t at = 0; at < last; at++) {
        if (row[at] == 0)
            continue;
        Tie tie = {crossing->candidates[cluster->members[at]].coordinate, -row[at] / row[last]};
        ties[pull->tie_count++] = tie;
        pull->target -= tie.slope * crossing->typicals[cluster->members[at]].value;
        double share = row[at] / (row[last] + prior);
        cluster->slopes[at] -= share * slope;
        for (size_t column = 0; column <= at; column++)
            cluster->curvatures[at][column] -= share * row[column];
    }
}

Tie *ties_find(const Crossing *crossing, Pull *pulls, bool *tied) {
    Tie *ties = NEW(Tie, crossing->count * LARGEST_CLUSTER);
    bool *seen = NEW(bool, crossing->count);
    size_t *members = NEW(size_t, crossing->count);
    Cluster cluster;
    for (size_t seed = 0; seed < crossing->count; seed++) {
        cluster.count = seen[seed] ? 0 : gather(crossing, pulls, seed, seen, members);
        if (cluster.count < 2 || cluster.count > LARGEST_CLUSTER)
            continue;
        cluster_fill(&cluster, crossing, members);
        while (cluster.count) {
            size_t member = cluster.members[cluster.count - 1];
            tied[member] = true;
            cluster_pop(&cluster, crossing, pulls, ties + member * LARGEST_CLUSTER);
        }
    }
    free(members);
    free(seen);
    return ties;
}
