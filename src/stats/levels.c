/* Small whole numbers are counted. Other draws are sorted as entries, which hold a draw's index below a
   coarse key for its value: two radix passes order the keys, and the few draws that share one follow. */
#include "stats/levels.h"

#include <math.h>
#include <string.h>

enum { KEY_SHIFT = 32, WIDEST_DIGIT = 12, SHORT_RUN = 24 };

static double entry_draw(const double *draws, uint64_t entry) {
    return draws[(uint32_t)entry];
}

/* About as many buckets as entries. */
static unsigned digit_width(size_t count) {
    unsigned width = 63U - (unsigned)__builtin_clzll(count);
    return width < WIDEST_DIGIT ? width : WIDEST_DIGIT;
}

static void sort_by_key(uint64_t *entries, uint64_t *spare, size_t count) {
    unsigned width = digit_width(count);
    size_t mask = ((size_t)1 << width) - 1;
    uint32_t low_starts[1 << WIDEST_DIGIT];
    uint32_t high_starts[1 << WIDEST_DIGIT];
    memset(low_starts, 0, (mask + 1) * sizeof *low_starts);
    memset(high_starts, 0, (mask + 1) * sizeof *high_starts);
    for (size_t index = 0; index < count; index++) {
        low_starts[entries[index] >> KEY_SHIFT & mask]++;
        high_starts[entries[index] >> (KEY_SHIFT + width)]++;
    }
    for (uint32_t digit = 0, low = 0, high = 0; digit <= mask; digit++) {
        uint32_t low_count = low_starts[digit];
        uint32_t high_count = high_starts[digit];
        low_starts[digit] = low;
        high_starts[digit] = high;
        low += low_count;
        high += high_count;
    }
    for (size_t index = 0; index < count; index++)
        spare[low_starts[entries[index] >> KEY_SHIFT & mask]++] = entries[index];
    for (size_t index = 0; index < count; index++)
        entries[high_starts[spare[index] >> (KEY_SHIFT + width)]++] = spare[index];
}

static void sort_by_insertion(const double *draws, uint64_t *entries, size_t count) {
    for (size_t index = 1; index < count; index++) {
        uint64_t entry = entries[index];
        size_t place = index;
        for (; place && entry_draw(draws, entries[place - 1]) > entry_draw(draws, entry); place--)
            entries[place] = entries[place - 1];
        entries[place] = entry;
    }
}

static uint64_t ordered_bits(double number) {
    uint64_t bits = 0;
    memcpy(&bits, &number, sizeof bits);
    return bits >> 63 ? ~bits : bits | (uint64_t)1 << 63;
}

/* Keys from the leading bits that differ, so that a few rounds suffice however the draws cluster. False if
   all are equal. */
static bool set_bit_keys(const double *draws, uint64_t *entries, size_t count) {
    uint64_t low = UINT64_MAX;
    uint64_t high = 0;
    for (size_t index = 0; index < count; index++) {
        uint64_t bits = ordered_bits(entry_draw(draws, entries[index]));
        low = bits < low ? bits : low;
        high = bits > high ? bits : high;
    }
    if (low == high)
        return false;
    int unused = __builtin_clzll(high - low);
    unsigned dropped = 64 - 2 * digit_width(count);
    for (size_t index = 0; index < count; index++) {
        uint64_t key = (ordered_bits(entry_draw(draws, entries[index])) - low) << unused >> dropped;
        entries[index] = key << KEY_SHIFT | (uint32_t)entries[index];
    }
    return true;
}

static void sort_entries(const double *draws, uint64_t *entries, uint64_t *spare, size_t count) {
    sort_by_key(entries, spare, count);
    for (size_t end = 1; end < count; end++) {
        if ((entries[end] ^ entries[end - 1]) >> KEY_SHIFT)
            continue;
        size_t start = end - 1;
        while (end < count && !((entries[end] ^ entries[start]) >> KEY_SHIFT))
            end++;
        if (end - start <= SHORT_RUN)
            sort_by_insertion(draws, entries + start, end - start);
        else if (set_bit_keys(draws, entries + start, end - start))
            sort_entries(draws, entries + start, spare, end - start);
    }
}

static void sort_draws(Levels *levels, const double *draws, size_t count, Extent extent) {
    uint64_t *entries = VECTOR_RESERVE(levels->entries, count);
    double scale = (ldexp(1, 2 * (int)digit_width(count)) - 1) / (extent.high - extent.low);
    bool linear = isnormal(scale);
    for (size_t index = 0; index < count; index++) {
        int64_t key = linear ? (int64_t)((draws[index] - extent.low) * scale) : 0;
        entries[index] = (uint64_t)key << KEY_SHIFT | index;
    }
    sort_entries(draws, entries, VECTOR_RESERVE(levels->spare, count), count);
    double *sorted = levels->sorted.items;
    double *values = levels->values.items;
    uint32_t *weights = levels->weights.items;
    uint32_t *of_draw = levels->of_draw.items;
    uint32_t level = 0;
    uint32_t weight = 0;
    double previous = extent.low;
    for (size_t index = 0; index < count; index++) {
        double draw = entry_draw(draws, entries[index]);
        uint32_t rises = draw > previous;
        level += rises;
        weight = (weight & (rises - 1)) + 1;
        sorted[index] = values[level] = previous = draw;
        weights[level] = weight;
        of_draw[(uint32_t)entries[index]] = level;
    }
    levels->count = (size_t)level + 1;
}

static void count_draws(Levels *levels, const double *draws, size_t count, Extent extent) {
    uint32_t *weights = levels->weights.items;
    uint32_t *of_draw = levels->of_draw.items;
    levels->count = (size_t)(extent.high - extent.low) + 1;
    memset(weights, 0, levels->count * sizeof *weights);
    for (size_t index = 0; index < count; index++) {
        uint32_t level = (uint32_t)(draws[index] - extent.low);
        of_draw[index] = level;
        weights[level]++;
    }
    double *sorted = levels->sorted.items;
    for (size_t level = 0; level < levels->count; level++) {
        double value = levels->values.items[level] = extent.low + (double)level;
        for (uint32_t left = weights[level]; left; left--)
            *sorted++ = value;
    }
}

void levels_find(Levels *levels, const double *draws, size_t count, size_t ranked, Extent extent) {
    VECTOR_RESERVE(levels->sorted, count + STATS_PADDING);
    VECTOR_RESERVE(levels->values, count);
    VECTOR_RESERVE(levels->weights, count);
    VECTOR_RESERVE(levels->of_draw, count);
    if (extent.whole && extent.high - extent.low < (double)count)
        count_draws(levels, draws, count, extent);
    else
        sort_draws(levels, draws, count, extent);
    for (size_t index = ranked; index < count; index++)
        levels->weights.items[levels->of_draw.items[index]]--;
}

void levels_free(Levels *levels) {
    free(levels->sorted.items);
    free(levels->values.items);
    free(levels->weights.items);
    free(levels->of_draw.items);
    free(levels->entries.items);
    free(levels->spare.items);
}
