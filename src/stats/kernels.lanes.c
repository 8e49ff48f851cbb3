#include "stats/kernels.h"

#include "math/lanes.h"

enum { BLOCK = 8, PARTS = BLOCK / LANE_COUNT };

#define UNROLLED _Pragma("GCC unroll 8")

typedef struct Accumulator {
    Lanes parts[PARTS];
} Accumulator;

LANES_INLINE double accumulator_total(Accumulator accumulator) {
    double sums[BLOCK];
    memcpy(sums, accumulator.parts, sizeof sums);
    return ((sums[0] + sums[1]) + (sums[2] + sums[3])) + ((sums[4] + sums[5]) + (sums[6] + sums[7]));
}

LANES_INLINE void fill_padding(double *end, double number) {
    for (size_t index = 0; index < STATS_PADDING; index += LANE_COUNT)
        lanes_store(end + index, lanes_of(number));
}

static Extent find_extent(double *numbers, size_t count) {
    fill_padding(numbers + count, numbers[0]);
    Lanes low = lanes_of(numbers[0]);
    Lanes high = low;
    Mask fractional = low < high;
    Mask unordered = fractional;
    for (size_t index = 0; index < count; index += LANE_COUNT) {
        Lanes x = lanes_load(numbers + index);
        low = lanes_select(x < low, x, low);
        high = lanes_select(x > high, x, high);
        fractional |= x != lanes_floor(x);
        unordered |= mask_not(x <= lanes_of(INFINITY));
    }
    Extent extent = {numbers[0], numbers[0], !mask_any(fractional), mask_any(unordered)};
    for (int lane = 0; lane < LANE_COUNT; lane++) {
        extent.low = fmin(extent.low, LANE(low, lane));
        extent.high = fmax(extent.high, LANE(high, lane));
    }
    return extent;
}

static void rescale(const double *numbers, size_t count, double scale, double shift, double *out) {
    for (size_t index = 0; index < count; index += LANE_COUNT)
        lanes_store(out + index, lanes_load(numbers + index) * scale - shift);
}

static void indicate(const double *numbers, size_t count, double threshold, double *out) {
    for (size_t index = 0; index < count; index += LANE_COUNT)
        lanes_store(out + index, lanes_indicator(lanes_load(numbers + index) <= threshold));
}

static Moments center(double *numbers, size_t count) {
    fill_padding(numbers + count, 0);
    Accumulator sum = {};
    for (size_t index = 0; index < count; index += BLOCK) {
        UNROLLED
            for (size_t part = 0; part < PARTS; part++)
                sum.parts[part] += lanes_load(numbers + index + part * LANE_COUNT);
    }
    double mean = accumulator_total(sum) / (double)count;
    fill_padding(numbers + count, mean);
    Accumulator squares = {};
    for (size_t index = 0; index < count; index += BLOCK) {
        UNROLLED
            for (size_t part = 0; part < PARTS; part++) {
                Lanes deviation = lanes_load(numbers + index + part * LANE_COUNT) - mean;
                lanes_store(numbers + index + part * LANE_COUNT, deviation);
                squares.parts[part] += deviation * deviation;
            }
    }
    fill_padding(numbers + count, 0);
    return (Moments){mean, accumulator_total(squares)};
}

static void add_products(const double *numbers, size_t count, size_t lag, double *sums) {
    Accumulator products[STATS_LAG_BATCH] = {};
    for (size_t index = 0; index + lag < count; index += BLOCK) {
        UNROLLED
            for (size_t part = 0; part < PARTS; part++) {
                const double *here = numbers + index + part * LANE_COUNT;
                UNROLLED
                    for (size_t step = 0; step < STATS_LAG_BATCH; step++)
                        products[step].parts[part] += lanes_load(here) * lanes_load(here + lag + step);
            }
    }
    UNROLLED
        for (size_t step = 0; step < STATS_LAG_BATCH; step++)
            sums[step] += accumulator_total(products[step]);
}

static double find_largest(const double *weights, size_t count) {
    Lanes most = lanes_of(0);
    size_t index = 0;
    for (; index + LANE_COUNT <= count; index += LANE_COUNT)
        most = LANES_EXACT(max, fmax)(lanes_load(weights + index), most);
    double largest = 0;
    for (; index < count; index++)
        largest = fmax(largest, weights[index]);
    for (int lane = 0; lane < LANE_COUNT; lane++)
        largest = fmax(largest, LANE(most, lane));
    return largest;
}

/* Relative to the largest, so that the squares neither overflow nor vanish. */
static WeightSums sum_weights(const double *weights, size_t count) {
    double largest = find_largest(weights, count);
    double rest[BLOCK] = {};
    for (size_t index = count / BLOCK * BLOCK; index < count; index++)
        rest[index % BLOCK] = weights[index];
    Accumulator sum = {};
    Accumulator squares = {};
    for (size_t index = 0; index < count; index += BLOCK) {
        const double *block = index + BLOCK <= count ? weights + index : rest;
        UNROLLED
            for (size_t part = 0; part < PARTS; part++) {
                Lanes weight = lanes_load(block + part * LANE_COUNT) / largest;
                sum.parts[part] += weight;
                squares.parts[part] += weight * weight;
            }
    }
    double total = accumulator_total(sum);
    return (WeightSums){total * largest, total * total / accumulator_total(squares)};
}

static void weigh_deviations(const double *numbers, const double *weights, size_t count, double total,
                             double mean, double sd, double *out) {
    size_t index = 0;
    for (; index + LANE_COUNT <= count; index += LANE_COUNT)
        lanes_store(out + index, lanes_load(weights + index) / total * (double)count *
                                     (lanes_load(numbers + index) - mean) / sd);
    for (; index < count; index++)
        out[index] = weights[index] / total * (double)count * (numbers[index] - mean) / sd;
}

const StatsKernels LANES_NAME(stats_kernels) = {find_extent,  rescale,     indicate,        center,
                                                add_products, sum_weights, weigh_deviations};
