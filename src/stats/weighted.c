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

/* The distinct numbers, ascending, with shares that add up to 1. There are none if a number is NaN. */
typedef struct Table {
    Atom *atoms;
    size_t count;
    Extent extent;
} Table;

static const StatsKernels *best_kernels(void) {
    return LANES_PICK(stats_kernels, instruction_set_best());
}

/* Copies of a particle lie together, so merging equal neighbours leaves far fewer to sort. Where a run ends
   is too random for a branch. Returns how many runs there are. */
static size_t merge_runs(const double *numbers, const double *weights, size_t count, double *values,
                         double *totals) {
    static const double KEPT[] = {1, 0};
    size_t last = 0;
    double previous = values[0] = numbers[0];
    double total = totals[0] = weights[0];
    for (size_t index = 1; index < count; index++) {
        size_t starts = numbers[index] != previous;
        last += starts;
        values[last] = previous = numbers[index];
        totals[last] = total = total * KEPT[starts] + weights[index];
    }
    return last + 1;
}

static void sort_runs(Table *table, const double *values, const double *totals, size_t runs) {
    Levels levels = {};
    levels_find(&levels, values, runs, runs, table->extent);
    Atom *atoms = table->atoms = NEW(Atom, levels.count);
    double total = 0;
    for (size_t run = 0; run < runs; run++) {
        atoms[levels.of_draw.items[run]].share += totals[run];
        total += totals[run];
    }
    for (size_t level = 0; level < levels.count; level++)
        if (levels.weights.items[level])
            atoms[table->count++] = (Atom){levels.values.items[level], atoms[level].share / total};
    levels_free(&levels);
}

static Table make_table(const double *numbers, const double *weights, size_t count) {
    double *values = memory_resize(NULL, 2 * count + STATS_PADDING, sizeof *values);
    double *totals = values + count + STATS_PADDING;
    size_t runs = merge_runs(numbers, weights, count, values, totals);
    Table table = {.extent = best_kernels()->extent(values, runs)};
    if (!table.extent.has_nan)
        sort_runs(&table, values, totals, runs);
    free(values);
    return table;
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

/* The first number that reaches the level. */
static double find_quantile(const Atom *atoms, size_t count, double level) {
    size_t atom = 0;
    for (double below = atoms->share; atom + 1 < count && below < level - ROUNDING;)
        below += atoms[++atom].share;
    return atoms[atom].number;
}

/* The same at the middles of QUANTILES equal shares, without branches: each atom marks the first level that
   those before it fell short of, and is overwritten if it does too. */
static void find_even_quantiles(const Atom *atoms, size_t count, double *quantiles) {
    uint32_t marks[QUANTILES + 1] = {};
    double below = ROUNDING + 0.5 / QUANTILES;
    for (uint32_t atom = 0; atom < count; atom++) {
        marks[(int)(below * QUANTILES)] = atom;
        below += atoms[atom].share;
    }
    uint32_t latest = 0;
    for (size_t index = 0; index < QUANTILES; index++) {
        latest = marks[index] > latest ? marks[index] : latest;
        quantiles[index] = atoms[latest].number;
    }
}

static void find_shape(const Atom *atoms, size_t count, bool whole, double mass, ColumnSummary *summary) {
    double quantiles[QUANTILES];
    find_even_quantiles(atoms, count, quantiles);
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
    Table table = make_table(numbers, weights, count);
    for (size_t index = 0; index < levels.count; index++)
        quantiles[index] = table.atoms ? find_quantile(table.atoms, table.count, levels.items[index]) : NAN;
    free(table.atoms);
}

ColumnSummary stats_describe(const double *numbers, const double *weights, size_t count, double hdi_mass) {
    ColumnSummary summary = stats_undefined(count);
    if (!count)
        return summary;
    Table table = make_table(numbers, weights, count);
    if (table.extent.has_nan || isinf(table.extent.low) || isinf(table.extent.high))
        for (size_t index = 0; index < count; index++)
            summary.nonfinite += !isfinite(numbers[index]);
    if (!table.atoms)
        return summary;
    summary.median = find_quantile(table.atoms, table.count, 0.5);
    find_hdi(table.atoms, table.count, hdi_mass, &summary);
    find_shape(table.atoms, table.count, table.extent.whole, hdi_mass, &summary);
    summary.constant = table.count == 1;
    if (summary.constant) {
        summary.mean = summary.median;
        summary.sd = summary.mcse = 0;
    } else {
        find_moments(table.atoms, table.count, &summary);
    }
    free(table.atoms);
    return summary;
}

double stats_weights_ess(const double *weights, size_t count) {
    return best_kernels()->sum_weights(weights, count).effective;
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
    WeightSums sums = best_kernels()->sum_weights(weights, count);
    double *terms = memory_resize(NULL, count, sizeof *terms);
    best_kernels()->weigh_deviations(numbers, weights, count, sums.total, summary.mean, summary.sd, terms);
    Series *series = NEW(Series, chain_count);
    for (size_t chain = 0; chain < chain_count; chain++)
        series[chain] = (Series){terms + (chains[chain].numbers - numbers), chains[chain].length};
    double relative_error = stats_mean_error(workspace, series, chain_count);
    summary.ess_bulk = fmin(sums.effective, pow(relative_error, -2));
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
        largest = weights[index] > largest ? weights[index] : largest;
    for (size_t index = 0; index < count; index++)
        weights[index] = exp(weights[index] - largest);
    return largest;
}
