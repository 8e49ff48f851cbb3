#include "infer/nuts/kernels.h"

#include "math/lanes_normal.h"

enum { PARTS = VECTOR_BLOCK / LANE_COUNT, ROWS_AT_ONCE = 4 };

/* A sum has one accumulator for each place in a block, whatever the number of lanes. */
typedef struct Sum {
    Lanes parts[PARTS];
} Sum;

#define UNROLLED _Pragma("GCC unroll 8")
/* Runs its body with `i` at each group of lanes, and `part` at that group's accumulator. */
#define EACH_PART(width)                                                                                     \
    for (size_t block = 0; block < (width); block += VECTOR_BLOCK)                                           \
        UNROLLED                                                                                             \
            for (size_t part = 0, i = block; part < PARTS; part++, i += LANE_COUNT)
#define EACH_GROUP(width) for (size_t i = 0; i < (width); i += LANE_COUNT)

LANES_INLINE double total(Sum sum) {
#if LANE_COUNT == 1
    const double *p = sum.parts;
    return ((p[0] + p[4]) + (p[2] + p[6])) + ((p[1] + p[5]) + (p[3] + p[7]));
#else
#if LANE_COUNT == 8
    __m256d four = _mm512_castpd512_pd256(sum.parts[0]) + _mm512_extractf64x4_pd(sum.parts[0], 1);
#else
    __m256d four = sum.parts[0] + sum.parts[1];
#endif
    __m128d two = _mm256_castpd256_pd128(four) + _mm256_extractf128_pd(four, 1);
    return two[0] + two[1];
#endif
}

LANES_INLINE Lanes load_or_zero(const double *numbers, size_t i) {
    return numbers ? lanes_load(numbers + i) : lanes_of(0);
}

/* Several rows at once hide the latency of the additions. */
LANES_INLINE void project_rows(const double *rows, size_t count, size_t width, const double *vector,
                               double *products) {
    Sum sums[ROWS_AT_ONCE] = {};
    EACH_PART(width) {
        UNROLLED
            for (size_t row = 0; row < count; row++) {
                sums[row].parts[part] += lanes_load(rows + row * width + i) * lanes_load(vector + i);
            }
    }
    UNROLLED
        for (size_t row = 0; row < count; row++) {
            products[row] = total(sums[row]);
        }
}

static void project(Rows rows, const double *vector, double *products) {
    size_t row = 0;
    for (; row + ROWS_AT_ONCE <= rows.count; row += ROWS_AT_ONCE)
        project_rows(rows_at(rows, row), ROWS_AT_ONCE, rows.width, vector, products + row);
    for (; row + 2 <= rows.count; row += 2)
        project_rows(rows_at(rows, row), 2, rows.width, vector, products + row);
    if (row < rows.count)
        project_rows(rows_at(rows, row), 1, rows.width, vector, products + row);
}

LANES_INLINE void combine_groups(Rows rows, const double *weights, size_t stride, const double *base,
                                 double *out, size_t start, size_t groups) {
    Lanes sums[ROWS_AT_ONCE];
    UNROLLED
        for (size_t group = 0; group < groups; group++) {
            sums[group] = load_or_zero(base, start + group * LANE_COUNT);
        }
    for (size_t row = 0; row < rows.count; row++) {
        UNROLLED
            for (size_t group = 0; group < groups; group++) {
                sums[group] +=
                    weights[row * stride] * lanes_load(rows_at(rows, row) + start + group * LANE_COUNT);
            }
    }
    UNROLLED
        for (size_t group = 0; group < groups; group++) {
            lanes_store(out + start + group * LANE_COUNT, sums[group]);
        }
}

LANES_INLINE void combine(Rows rows, const double *weights, size_t stride, const double *base, double *out) {
    const size_t span = (size_t)ROWS_AT_ONCE * LANE_COUNT;
    size_t i = 0;
    for (; i + span <= rows.width; i += span)
        combine_groups(rows, weights, stride, base, out, i, ROWS_AT_ONCE);
    for (; i < rows.width; i += LANE_COUNT)
        combine_groups(rows, weights, stride, base, out, i, 1);
}

/* out = B · vector, for a metric that is not diagonal. */
LANES_INLINE void stretch(const Metric *metric, const double *vector, double *out) {
    Rows rows = {metric->rows, metric->rank, metric->width};
    if (metric->rank == metric->dimension) {
        combine(rows, vector, 1, NULL, out);
        return;
    }
    project(rows, vector, metric->loadings);
    for (size_t row = 0; row < rows.count; row++)
        metric->loadings[row] *= metric->stretches[row];
    combine(rows, metric->loadings, 1, vector, out);
}

static void drift(const Metric *metric, const Phase *from, const Phase *to, double step) {
    const Phase old = *from;
    const Phase new = *to;
    const double *scales = metric->scales;
    const size_t width = metric->width;
    const bool diagonal = !metric->rank;
    EACH_GROUP(width) {
        Lanes momentum = lanes_load(old.momentum + i) + 0.5 * step * lanes_load(old.force + i);
        lanes_store(new.momentum + i, momentum);
        if (diagonal)
            lanes_store(new.position + i,
                        lanes_load(old.position + i) + step * lanes_load(scales + i) * momentum);
    }
    if (diagonal)
        return;
    stretch(metric, new.momentum, new.position);
    EACH_GROUP(width) {
        Lanes move = step * lanes_load(scales + i) * lanes_load(new.position + i);
        lanes_store(new.position + i, lanes_load(old.position + i) + move);
    }
}

static double kick(const Metric *metric, const Phase *point, double step) {
    const Phase at = *point;
    const double *scales = metric->scales;
    const size_t width = metric->width;
    const bool diagonal = !metric->rank;
    if (!diagonal) {
        double *scaled = metric->scaled;
        EACH_GROUP(width) {
            lanes_store(scaled + i, lanes_load(scales + i) * lanes_load(at.gradient + i));
        }
        stretch(metric, scaled, at.force);
    }
    Sum squares = {};
    EACH_PART(width) {
        Lanes force =
            diagonal ? lanes_load(scales + i) * lanes_load(at.gradient + i) : lanes_load(at.force + i);
        Lanes momentum = lanes_load(at.momentum + i) + 0.5 * step * force;
        lanes_store(at.force + i, force);
        lanes_store(at.momentum + i, momentum);
        squares.parts[part] += momentum * momentum;
    }
    return 0.5 * total(squares);
}

static bool join_points(const double *earlier, const double *later, double *sum, size_t width) {
    Sum along_earlier = {};
    Sum along_later = {};
    EACH_PART(width) {
        Lanes first = lanes_load(earlier + i);
        Lanes last = lanes_load(later + i);
        lanes_store(sum + i, first + last);
        along_earlier.parts[part] += (first + last) * first;
        along_later.parts[part] += (first + last) * last;
    }
    return (int)(total(along_earlier) <= 0) | (total(along_later) <= 0);
}

static bool join(const Momenta *earlier, const Momenta *later, double *sum, size_t width) {
    const Momenta left = *earlier;
    const Momenta right = *later;
    if (left.first == left.last)
        return join_points(left.first, right.first, sum, width);
    Sum checks[6] = {};
    EACH_PART(width) {
        Lanes whole = lanes_load(left.sum + i) + lanes_load(right.sum + i);
        Lanes early = lanes_load(left.sum + i) + lanes_load(right.first + i);
        Lanes late = lanes_load(right.sum + i) + lanes_load(left.last + i);
        checks[0].parts[part] += whole * lanes_load(left.first + i);
        checks[1].parts[part] += whole * lanes_load(right.last + i);
        checks[2].parts[part] += early * lanes_load(left.first + i);
        checks[3].parts[part] += early * lanes_load(right.first + i);
        checks[4].parts[part] += late * lanes_load(left.last + i);
        checks[5].parts[part] += late * lanes_load(right.last + i);
        lanes_store(sum + i, whole);
    }
    bool turned = false;
    UNROLLED
        for (size_t check = 0; check < COUNT_OF(checks); check++) {
            turned |= total(checks[check]) <= 0;
        }
    return turned;
}

static double refresh(const Metric *metric, Random *random, double *scratch, double *momentum) {
    lanes_draw_normals(random, metric->dimension, metric->width, scratch, momentum);
    for (size_t spare = metric->dimension; spare < metric->width; spare++)
        momentum[spare] = 0;
    double square = 0;
    project_rows(momentum, 1, metric->width, momentum, &square);
    return 0.5 * square;
}

/* Sums are taken about the last row, so that a constant column has exactly no spread. */
static void moments(Rows rows, const double *weights, double *means, double *variances) {
    EACH_GROUP(rows.width) {
        Lanes origin = lanes_load(rows_at(rows, rows.count - 1) + i);
        Lanes mean = lanes_of(0);
        Lanes square = lanes_of(0);
        for (size_t row = 0; row < rows.count; row++) {
            Lanes offset = lanes_load(rows_at(rows, row) + i) - origin;
            mean += weights[row] * offset;
            square += weights[row] * offset * offset;
        }
        lanes_store(means + i, origin + mean);
        lanes_store(variances + i, square - mean * mean);
    }
}

static void standardise(Standard standard, const double *vector, double amplitude, const double *base,
                        double *out, size_t width) {
    EACH_GROUP(width) {
        Lanes offset = lanes_load(vector + i) - lanes_load(standard.centre + i);
        lanes_store(out + i, load_or_zero(base, i) + amplitude * offset * lanes_load(standard.factor + i));
    }
}

const NutsKernels LANES_NAME(nuts_kernels) = {.refresh = refresh,
                                              .drift = drift,
                                              .kick = kick,
                                              .join = join,
                                              .project = project,
                                              .combine = combine,
                                              .moments = moments,
                                              .standardise = standardise};
