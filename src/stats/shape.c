/* The peaks of sorted draws: the highest, and an HDI that leaves out the valleys between them. Both read a
   few hundred order statistics, so their cost hardly grows with the draws. */
#include "stats/sorted.h"

#include <math.h>

enum { ATOM_SHARE = 20, HALF_STEPS = 16, BINS = 64, MOST_REACH = 48 };
enum { CELLS = 100, FEWEST_IN_A_CELL = 4, PEAK_CELLS = 3, TRIMS = 400 };

/* A valley is so many times less dense than the whole and the peaks on both sides, and so much of the HDI's
 * span. */
static const double VALLEY_DEPTH = 3, VALLEY_SHARE = 0.05;

static size_t count_up_to(const double *sorted, size_t count, double number) {
    return sorted_count_below(sorted, count, nextafter(number, INFINITY));
}

/* The commonest value, if more than one draw in ATOM_SHARE has it; otherwise NaN. */
static double find_atom(const double *sorted, size_t count) {
    size_t step = count / ATOM_SHARE / 2 + 1;
    size_t most = count / ATOM_SHARE + 1;
    double atom = NAN;
    for (size_t index = 0; index + step < count; index += step) {
        if (sorted[index] != sorted[index + step])
            continue;
        size_t ties =
            count_up_to(sorted, count, sorted[index]) - sorted_count_below(sorted, count, sorted[index]);
        atom = ties > most ? sorted[index] : atom;
        most = ties > most ? ties : most;
    }
    return atom;
}

/* Bins beyond an end of the draws are left out of the average, so a density that is highest at its edge stays
 * so. */
static void smooth(const double *counts, double bandwidth, double *density) {
    int reach = (int)fmin(ceil(2.65 * bandwidth), MOST_REACH);
    double kernel[MOST_REACH + 1];
    for (int offset = 0; offset <= reach; offset++) {
        double rest = 1 - (double)(offset * offset) / ((reach + 1) * (reach + 1));
        kernel[offset] = rest * rest;
    }
    double padded[BINS + 2 * MOST_REACH] = {};
    double inside[BINS + 2 * MOST_REACH] = {};
    double totals[BINS] = {};
    double weights[BINS] = {};
    for (int bin = 0; bin < BINS; bin++) {
        padded[MOST_REACH + bin] = counts[bin];
        inside[MOST_REACH + bin] = 1;
    }
    for (int offset = -reach; offset <= reach; offset++) {
        double height = kernel[abs(offset)];
        for (int bin = 0; bin < BINS; bin++) {
            totals[bin] += height * padded[MOST_REACH + offset + bin];
            weights[bin] += height * inside[MOST_REACH + offset + bin];
        }
    }
    for (int bin = 0; bin < BINS; bin++)
        density[bin] = totals[bin] / weights[bin];
}

/* The peak of a kernel estimate around the shortest half, which heavy tails cannot stretch. */
static double find_peak(const double *sorted, size_t count, double *height) {
    size_t half = count / 2;
    size_t start = 0;
    for (size_t index = 0; index + half < count; index += half / HALF_STEPS + 1)
        start = sorted[index + half] - sorted[index] < sorted[start + half] - sorted[start] ? index : start;
    double spread = sorted[start + half] - sorted[start];
    double low = fmax(sorted[start] - spread, sorted[0]);
    double width = (fmin(sorted[start + half] + spread, sorted[count - 1]) - low) / BINS;
    *height = INFINITY;
    if (!(width > 0) || isinf(width))
        return sorted[start + half / 2];
    double counts[BINS];
    double edges[BINS + 1];
    size_t below[BINS + 1];
    for (int edge = 0; edge <= BINS; edge++)
        edges[edge] = low + width * edge;
    sorted_count_below_each(sorted, count, edges, BINS + 1, below);
    for (int bin = 0; bin < BINS; bin++)
        counts[bin] = (double)(below[bin + 1] - below[bin]);
    double density[BINS];
    smooth(counts, 0.6 * spread / width * pow((double)count, -1.0 / 7), density);
    int top = 0;
    for (int bin = 1; bin < BINS; bin++)
        top = density[bin] > density[top] ? bin : top;
    *height = density[top] / width;
    if (top == 0 || top == BINS - 1)
        return low + width * (top ? BINS : 0);
    double bend = 2 * density[top] - density[top - 1] - density[top + 1];
    return low + width * (top + 0.5 + (density[top + 1] - density[top - 1]) / (2 * bend));
}

/* Draws from `first` to before `end`. */
typedef struct Hump {
    size_t first, end;
} Hump;

/* Equal whole numbers are spread over their unit, so that neighbours have no gap between them. */
static inline double place_of(const double *sorted, size_t count, size_t index, bool whole) {
    if (!whole)
        return sorted[index];
    size_t below = sorted_count_below(sorted, index, sorted[index]);
    return sorted[index] +
           (double)(index - below) / fmax((double)(count_up_to(sorted, count, sorted[index]) - below), 1);
}

static size_t after_widest_gap(const double *sorted, size_t first, size_t last) {
    size_t after = first + 1;
    for (size_t index = after; index <= last; index++)
        after = sorted[index] - sorted[index - 1] > sorted[after] - sorted[after - 1] ? index : after;
    return after;
}

/* Cells hold equal shares of the draws, so a wide one is a thin density. Too many humps count as one. */
static size_t find_humps(const double *sorted, size_t count, bool whole, Hump *humps) {
    humps[0] = (Hump){0, count};
    if (count < (size_t)CELLS * FEWEST_IN_A_CELL)
        return 1;
    double edges[CELLS + 1];
    for (size_t cell = 0; cell <= CELLS; cell++)
        edges[cell] = place_of(sorted, count, cell * (count - 1) / CELLS, whole);
    size_t found = 1;
    double peak = INFINITY; /* the narrowest cells since the last cut */
    double valley = 0;      /* the widest since those */
    size_t deepest = 0;
    for (size_t cell = 0; cell + PEAK_CELLS <= CELLS; cell++) {
        double here = (edges[cell + PEAK_CELLS] - edges[cell]) / PEAK_CELLS;
        bool cuts = valley > VALLEY_DEPTH * (here > peak ? here : peak) &&
                    valley > VALLEY_DEPTH * (edges[CELLS - PEAK_CELLS] - edges[PEAK_CELLS]) / CELLS;
        if (cuts && found == STATS_MOST_INTERVALS) {
            humps[0].end = count;
            return 1;
        }
        if (cuts) {
            humps[found - 1].end = after_widest_gap(sorted, deepest * (count - 1) / CELLS,
                                                    (deepest + PEAK_CELLS) * (count - 1) / CELLS);
            humps[found] = (Hump){humps[found - 1].end, count};
            found++;
        }
        if (cuts || here < peak) {
            peak = here;
            valley = 0;
        } else if (here > valley) {
            valley = here;
            deepest = cell;
        }
    }
    return found;
}

/* Takes draws from whichever end is least dense, until `excess` are gone. A remnant too small to judge goes
 * first. */
static void trim(const double *sorted, size_t count, bool whole, Hump *humps, size_t hump_count,
                 size_t excess) {
    size_t look = 2 * count / CELLS;
    while (excess) {
        Hump *thinnest = NULL;
        bool from_start = false;
        double widest = -1;
        for (size_t end = 0; end < 2 * hump_count; end++) {
            Hump *hump = &humps[end / 2];
            if (hump->first == hump->end)
                continue;
            size_t span = hump->end - hump->first > look ? look : hump->end - hump->first - 1;
            size_t first = end % 2 ? hump->end - 1 - span : hump->first;
            double width =
                span < look / 2
                    ? INFINITY
                    : (place_of(sorted, count, first + span, whole) - place_of(sorted, count, first, whole)) /
                          (double)span;
            if (!thinnest || width > widest) {
                thinnest = hump;
                from_start = end % 2 == 0;
                widest = width;
            }
        }
        if (!thinnest)
            return;
        size_t step = count / TRIMS < excess ? count / TRIMS : excess;
        step = step < thinnest->end - thinnest->first ? step : thinnest->end - thinnest->first;
        thinnest->first += from_start ? step : 0;
        thinnest->end -= from_start ? 0 : step;
        excess -= step;
    }
}

static void join_humps(const double *sorted, const Hump *humps, size_t hump_count, bool whole,
                       ColumnSummary *summary) {
    double least_gap = VALLEY_SHARE * (summary->hdi_high - summary->hdi_low) + whole;
    size_t count = 0;
    for (const Hump *hump = humps; hump < humps + hump_count; hump++) {
        if (hump->first == hump->end)
            continue;
        if (!count || sorted[hump->first] - summary->intervals[count - 1].high > least_gap)
            summary->intervals[count++].low = sorted[hump->first];
        summary->intervals[count - 1].high = sorted[hump->end - 1];
    }
    summary->interval_count = count > 1 ? count : 0;
}

void sorted_shape(const double *sorted, size_t count, bool whole, double hdi_mass, ColumnSummary *summary) {
    Hump humps[STATS_MOST_INTERVALS];
    size_t hump_count = find_humps(sorted, count, whole, humps);
    summary->mode = find_atom(sorted, count);
    bool has_atom = !isnan(summary->mode);
    double highest = -1;
    for (const Hump *hump = humps; !has_atom && hump < humps + hump_count; hump++) {
        double height = 0;
        double peak = find_peak(sorted + hump->first, hump->end - hump->first, &height);
        summary->mode = height <= highest ? summary->mode : whole ? round(peak) : peak;
        highest = fmax(highest, height);
    }
    if (hump_count == 1)
        return;
    trim(sorted, count, whole, humps, hump_count, (size_t)((1 - hdi_mass) * (double)count));
    join_humps(sorted, humps, hump_count, whole, summary);
}
