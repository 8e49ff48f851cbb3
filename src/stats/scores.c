#include "stats/scores.h"

#include <gsl/gsl_cdf.h>
#include <math.h>

static double *prepare(Scores *scores, const Levels *levels, size_t ranked) {
    if (scores->ranked != ranked)
        scores->table.count = 0;
    scores->ranked = ranked;
    VECTOR_EXTEND(scores->table, 2 * ranked + 1);
    return VECTOR_RESERVE(scores->of_level, levels->count);
}

/* Blom's offset of 3/8. The table is antisymmetric. */
static __attribute__((noinline)) double fill_table(Scores *scores, size_t place) {
    size_t mirror = 2 * scores->ranked - place;
    double rank = (double)((place < mirror ? place : mirror) + 1) / 2;
    double score = gsl_cdf_ugaussian_Pinv((rank - 0.375) / ((double)scores->ranked + 0.25));
    scores->table.items[place < mirror ? mirror : place] = -score;
    scores->table.items[place < mirror ? place : mirror] = score;
    return scores->table.items[place];
}

/* Of `tied` draws that follow `below` others. */
static inline double normal_score(Scores *scores, size_t below, size_t tied) {
    double score = scores->table.items[2 * below + tied];
    return score < 0 || score > 0 ? score : fill_table(scores, 2 * below + tied);
}

const double *scores_by_value(Scores *scores, const Levels *levels, size_t ranked) {
    double *of_level = prepare(scores, levels, ranked);
    const uint32_t *weights = levels->weights.items;
    for (size_t level = 0, below = 0; level < levels->count; below += weights[level++])
        of_level[level] = normal_score(scores, below, weights[level]);
    return of_level;
}

/* The levels that hold the two middle draws. */
static void find_middle(const Levels *levels, size_t ranked, size_t *lower, size_t *upper) {
    size_t level = 0;
    size_t reached = levels->weights.items[0];
    while (reached < (ranked + 1) / 2)
        reached += levels->weights.items[++level];
    *lower = level;
    while (reached <= ranked / 2)
        reached += levels->weights.items[++level];
    *upper = level;
}

/* The distances fall and then rise, so the farthest level left is at one end. Taking it needs no branch. */
static void merge_ends(const double *distances, size_t count, uint32_t *order) {
    size_t left = 0;
    size_t right = count - 1;
    while (count) {
        size_t from_left = distances[left] > distances[right];
        order[--count] = (uint32_t)(right + ((left - right) & -from_left));
        left += from_left;
        right -= 1 - from_left;
    }
}

const double *scores_by_distance_from_median(Scores *scores, const Levels *levels, size_t ranked) {
    double *of_level = prepare(scores, levels, ranked);
    size_t count = levels->count;
    const double *values = levels->values.items;
    size_t lower = 0;
    size_t upper = 0;
    find_middle(levels, ranked, &lower, &upper);
    double median = values[lower] / 2 + values[upper] / 2;
    if (!isfinite(median))
        return scores_by_value(scores, levels, ranked);
    double *distances = VECTOR_RESERVE(scores->distances, count);
    for (size_t level = 0; level < count; level++)
        distances[level] = fabs(values[level] - median);
    uint32_t *order = VECTOR_RESERVE(scores->order, count);
    merge_ends(distances, count, order);
    const uint32_t *weights = levels->weights.items;
    for (size_t start = 0, below = 0; start < count;) {
        size_t tied = weights[order[start]];
        size_t end = start + 1;
        for (; end < count && distances[order[end]] <= distances[order[start]]; end++)
            tied += weights[order[end]];
        double score = normal_score(scores, below, tied);
        of_level[order[start]] = score;
        while (++start < end)
            of_level[order[start]] = score;
        below += tied;
    }
    return of_level;
}

void scores_free(Scores *scores) {
    free(scores->of_level.items);
    free(scores->table.items);
    free(scores->distances.items);
    free(scores->order.items);
}
