/* The figures of numbers that carry weights. */
#include "stats/levels.h"
#include "stats/sorted.h"

#include <float.h>
#include <gsl/gsl_sort_double.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* The histogram is that of so many evenly spaced quantiles. */
enum { QUANTILES = 1000 };

/* A sum of probabilities that falls short of a level by no more than rounding has reached it. */
static const double ROUNDING = 1e-12;

typedef struct Atom {
    double number, share;
} Atom;

/* Sorts them and merges equal ones. Returns how many are left. Copies of a particle lie together, so merging
   neighbours first leaves far fewer to sort. */
static size_t merge_atoms(Atom *atoms, size_t count) {
    double *numbers = memory_resize(NULL, 2 * count + STATS_PADDING, sizeof *numbers);
    double *shares = numbers + count + STATS_PADDING;
    size_t runs = 0;
    for (size_t index = 0; index < count; index++) {
        if (!runs || atoms[index].number != numbers[runs - 1]) {
            numbers[runs] = atoms[index].number;
            shares[runs++] = 0;
        }
        shares[runs - 1] += atoms[index].share;
    }
    Levels levels = {0};
    levels_find(&levels, numbers, runs, runs,
                LANES_PICK(stats_kernels, instruction_set_best())->extent(numbers, runs));
    double *totals = NEW(double, levels.count);
    for (size_t run = 0; run < runs; run++)
        totals[levels.of_draw.items[run]] += shares[run];
    size_t distinct = 0;
    for (size_t level = 0; level < levels.count; level++)
        if (levels.weights.items[level])
            atoms[distinct++] = (Atom){levels.values.items[level], totals[level]};
    free(totals);
    free(numbers);
    levels_free(&levels);
    return distinct;
}

static void find_moments(const Atom *atoms, size_t count, ColumnSummary *summary) {
    if (summary->nonfinite) {
        summary->mean = atoms[0].number + atoms[count - 1].number;
        return;
    }
    double reach = fmax(summary->median - atoms[0].number, atoms[count - 1].number - summary->median);
    double offset = 0;
    double squares = 0;
    for (const Atom *atom = atoms; atom < atoms + count; atom++)
        offset += atom->share * (atom->number - summary->median);
    for (const Atom *atom = atoms; atom < atoms + count; atom++)
        squares += atom->share * pow((atom->number - summary->median - offset) / reach, 2);
    summary->mean = summary->median + offset;
    summary->sd = reach * sqrt(squares);
}

/* Of the narrowest intervals that have the mass, the one that has most. */
static void find_hdi(const Atom *atoms, size_t count, double mass, ColumnSummary *summary) {
    double narrowest = INFINITY;
    double most = 0;
    double held = 0;
    for (size_t start = 0, end = 0; start < count; start++) {
        held -= start ? atoms[start - 1].share : 0;
        while (end < count && (end <= start || held < mass - ROUNDING))
            held += atoms[end++].share;
        if (start && held < mass - ROUNDING)
            return;
        double width = end > start + 1 ? atoms[end - 1].number - atoms[start].number : 0;
        if (width < narrowest || (width == narrowest && held > most + ROUNDING)) {
            narrowest = width;
            most = held;
            summary->hdi_low = atoms[start].number;
            summary->hdi_high = atoms[end - 1].number;
        }
    }
}

/* At `wanted` levels, each in the middle of an equal share. */
static void find_quantiles(const Atom *atoms, size_t count, double *quantiles, size_t wanted) {
    double below = atoms->share;
    for (size_t index = 0, atom = 0; index < wanted; index++) {
        while (atom + 1 < count && below < ((double)index + 0.5) / (double)wanted - ROUNDING)
            below += atoms[++atom].share;
        quantiles[index] = atoms[atom].number;
    }
}

static void find_shape(const Atom *atoms, size_t count, double mass, ColumnSummary *summary) {
    double quantiles[QUANTILES];
    find_quantiles(atoms, count, quantiles, QUANTILES);
    bool whole = true;
    for (size_t index = 0; index < count; index++)
        whole &= atoms[index].number == floor(atoms[index].number);
    size_t finite_count = QUANTILES;
    const double *finite = sorted_finite(quantiles, &finite_count);
    if (finite_count)
        summary->histogram = sorted_histogram(finite, finite_count, whole);
    if (!summary->nonfinite)
        sorted_shape(quantiles, QUANTILES, whole, mass, summary);
    const Atom *heaviest = atoms;
    for (const Atom *atom = atoms; whole && atom < atoms + count; atom++)
        heaviest = atom->share > heaviest->share ? atom : heaviest;
    summary->mode = whole ? heaviest->number : summary->mode;
}

/* Sets `*count` to how many are distinct. */
static Atom *make_atoms(const double *numbers, const double *weights, size_t *count) {
    double total = 0;
    for (size_t index = 0; index < *count; index++)
        total += weights[index];
    Atom *atoms = NEW(Atom, *count);
    for (size_t index = 0; index < *count; index++)
        atoms[index] = (Atom){numbers[index], weights[index] / total};
    *count = merge_atoms(atoms, *count);
    return atoms;
}

void stats_quantiles(const double *numbers, const double *weights, size_t count, Fractions levels,
                     double *quantiles) {
    if (!weights) {
        double *sorted = memory_copy(numbers, count, sizeof *sorted);
        gsl_sort(sorted, 1, count);
        for (size_t index = 0; index < levels.count; index++) {
            double between = gsl_stats_quantile_from_sorted_data(sorted, 1, count, levels.items[index]);
            double below = sorted_quantile_floor(sorted, count, levels.items[index]);
            quantiles[index] =
                isnan(between) || fabs(between - below) <= DBL_EPSILON * fabs(below) ? below : between;
        }
        free(sorted);
        return;
    }
    Atom *atoms = make_atoms(numbers, weights, &count);
    for (size_t index = 0; index < levels.count; index++) {
        size_t atom = 0;
        for (double below = atoms->share; atom + 1 < count && below < levels.items[index] - ROUNDING;)
            below += atoms[++atom].share;
        quantiles[index] = atoms[atom].number;
    }
    free(atoms);
}

ColumnSummary stats_describe(const double *numbers, const double *weights, size_t count, double hdi_mass) {
    ColumnSummary summary = stats_undefined(count);
    bool has_nan = false;
    for (size_t index = 0; index < count; index++) {
        has_nan |= isnan(numbers[index]);
        summary.nonfinite += !isfinite(numbers[index]);
    }
    if (!count || has_nan)
        return summary;
    Atom *atoms = make_atoms(numbers, weights, &count);
    find_quantiles(atoms, count, &summary.median, 1);
    find_hdi(atoms, count, hdi_mass, &summary);
    find_shape(atoms, count, hdi_mass, &summary);
    summary.constant = count == 1;
    if (summary.constant) {
        summary.mean = summary.median;
        summary.sd = summary.mcse = 0;
    } else {
        find_moments(atoms, count, &summary);
    }
    free(atoms);
    return summary;
}

double stats_weights_ess(const double *weights, size_t count) {
    double largest = 0;
    for (size_t index = 0; index < count; index++)
        largest = fmax(largest, weights[index]);
    double total = 0;
    double squares = 0;
    for (size_t index = 0; index < count; index++) {
        total += weights[index] / largest;
        squares += pow(weights[index] / largest, 2);
    }
    return total * total / squares;
}

/* The weighted mean errs by the plain mean of weight times deviation. Diagnosing that series shows copies of
   one particle, which lie together, and chains that disagree. */
ColumnSummary stats_summarize_weighted(StatsWorkspace *workspace, const Series *chains, size_t chain_count,
                                       const double *weights, double hdi_mass) {
    size_t count = 0;
    for (size_t chain = 0; chain < chain_count; chain++)
        count += chains[chain].length;
    const double *numbers = chains->numbers;
    ColumnSummary summary = stats_describe(numbers, weights, count, hdi_mass);
    if (!(summary.sd > 0))
        return summary;
    double total = 0;
    for (size_t index = 0; index < count; index++)
        total += weights[index];
    double *terms = NEW(double, count);
    for (size_t index = 0; index < count; index++)
        terms[index] = weights[index] / total * (double)count * (numbers[index] - summary.mean) / summary.sd;
    Series *series = NEW(Series, chain_count);
    for (size_t chain = 0; chain < chain_count; chain++)
        series[chain] = (Series){terms + (chains[chain].numbers - numbers), chains[chain].length};
    double relative_error = stats_mean_error(workspace, series, chain_count);
    summary.ess_bulk = fmin(stats_weights_ess(weights, count), pow(relative_error, -2));
    summary.mcse = summary.sd / sqrt(summary.ess_bulk);
    free(terms);
    free(series);
    return summary;
}

void stats_resample(const double *weights, size_t count, double offset, size_t *picks, size_t wanted) {
    double total = 0;
    size_t last = 0;
    for (size_t index = 0; index < count; index++) {
        total += weights[index];
        last = weights[index] > 0 ? index : last;
    }
    double below = *weights;
    for (size_t pick = 0, index = 0; pick < wanted; pick++) {
        while (index < last && below <= total * ((double)pick + offset) / (double)wanted)
            below += weights[++index];
        picks[pick] = index;
    }
}

double stats_weights_from_logs(double *weights, size_t count) {
    double largest = -INFINITY;
    for (size_t index = 0; index < count; index++)
        largest = fmax(largest, weights[index]);
    for (size_t index = 0; index < count; index++)
        weights[index] = exp(weights[index] - largest);
    return largest;
}
