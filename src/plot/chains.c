/* Trace and rank plots: whether the chains agree. */
#include "plot/study.h"

#include <math.h>
#include <string.h>

enum { MOST_PLOTS = 6, MOST_DRAWN_CHAINS = 6, TRACE_POINTS = 250, RANK_BINS = 20 };
/* Standard errors that chance seldom passes in any bin of a plot. */
static const double BY_CHANCE = 3;

/* `numbers` are the variable's in every draw, with NaN for absence. */
typedef void DescribeChains(Plot *plot, const Study *study, const Variable *variable, const double *numbers);

static bool moves(const Variable *variable) {
    return variable_varies(variable) || variable->share_count > 1 ||
           (variable->quantity->role == QUANTITY_CHOICE && variable->types == 1U << VALUE_REAL);
}

static size_t chains_shown(const Study *study) {
    return study->facts->settings.chains < MOST_DRAWN_CHAINS ? study->facts->settings.chains
                                                             : MOST_DRAWN_CHAINS;
}

static Curve *add_chain(Plot *plot, size_t chain) {
    return plot_add_curve(plot, plot_text(plot, "chain %zu", chain), MARK_LINE, INK_CHAIN + chain,
                          WEIGHT_USUAL);
}

/* A long chain keeps the least and the greatest of each stretch, so that no excursion is lost. */
static void add_path(Curve *curve, const double *numbers, size_t count) {
    size_t stride = count <= TRACE_POINTS ? 1 : (2 * count + TRACE_POINTS - 1) / TRACE_POINTS;
    for (size_t first = 0; first < count; first += stride) {
        size_t least = first;
        size_t greatest = first;
        for (size_t draw = first; draw < first + stride && draw < count; draw++) {
            least = numbers[draw] < numbers[least] || !isfinite(numbers[least]) ? draw : least;
            greatest = numbers[draw] > numbers[greatest] || !isfinite(numbers[greatest]) ? draw : greatest;
        }
        size_t ends[] = {least < greatest ? least : greatest, least < greatest ? greatest : least};
        for (size_t end = least == greatest; end < COUNT_OF(ends); end++)
            curve_add(curve, (double)ends[end], numbers[ends[end]]);
    }
}

static void describe_trace(Plot *plot, const Study *study, const Variable *variable, const double *numbers) {
    const size_t *lengths = study->facts->chain_draws;
    plot->x_label = "draw";
    if (variable->shares)
        plot->y_label = "label, likeliest at 0";
    for (size_t chain = 0, first = 0; chain < chains_shown(study); first += lengths[chain++])
        add_path(add_chain(plot, chain), numbers + first, lengths[chain]);
    if (!study->facts->divergences)
        return;
    Curve *marks = plot_add_curve(plot, "divergence", MARK_SCATTER, INK_ALARM, WEIGHT_USUAL);
    size_t stride = 1 + study->facts->divergences / TRACE_POINTS;
    for (size_t chain = 0, first = 0, met = 0; chain < chains_shown(study); first += lengths[chain++])
        for (size_t draw = 0; draw < lengths[chain]; draw++)
            if (study->statistics[first + draw].divergent && met++ % stride == 0)
                curve_add(marks, (double)draw, numbers[first + draw]);
}

/* Equal draws are spread evenly over the ranks that they share. */
static size_t rank_bin(const Sample *all, double number, size_t draw) {
    size_t first = sample_count_below(all, number);
    size_t equal = sample_count_below(all, nextafter(number, INFINITY)) - first;
    return (first + (equal ? hash_combine(0, draw) % equal : 0)) * RANK_BINS / all->numbers.count;
}

static void add_chance_band(Plot *plot, const Study *study, const Variable *variable, size_t count) {
    double chains = (double)study->facts->settings.chains;
    /* A narrow bin forgets faster than the chain does, so the band is never wider than for a fair ESS. */
    double effective = fmin(fmax(variable->figures.ess_bulk, (double)count / 2), (double)count) / chains;
    double reach = BY_CHANCE * sqrt((RANK_BINS - 1) / effective * (1 - 1 / chains));
    Curve *band = plot_add_curve(plot, "chance", MARK_BAND, INK_PRIOR, WEIGHT_FAINT);
    for (size_t end = 0; end < 2; end++) {
        curve_add(band, 100 * (double)end, fmax(1 - reach, 0));
        curve_add(band, 100 * (double)end, 1 + reach);
    }
}

static void describe_rank(Plot *plot, const Study *study, const Variable *variable, const double *numbers) {
    const size_t *lengths = study->facts->chain_draws;
    Sample all = {};
    for (size_t draw = 0; draw < study->facts->total_draws; draw++)
        sample_add(&all, numbers[draw]);
    sample_settle(&all);
    plot->x_label = "rank among all draws (%)";
    plot->y_label = "times its fair share";
    add_chance_band(plot, study, variable, all.numbers.count);
    for (size_t chain = 0, first = 0; chain < chains_shown(study); first += lengths[chain++]) {
        double counts[RANK_BINS] = {};
        double total = 0;
        for (size_t draw = first; draw < first + lengths[chain]; draw++) {
            if (isfinite(numbers[draw])) {
                counts[rank_bin(&all, numbers[draw], draw)]++;
                total++;
            }
        }
        Curve *curve = add_chain(plot, chain);
        for (size_t bin = 0; bin <= RANK_BINS; bin++)
            curve_add(curve, 100.0 * (double)bin / RANK_BINS,
                      counts[bin - (bin == RANK_BINS)] * RANK_BINS / total);
    }
    free(all.numbers.items);
}

/* A label's number is its place among the shares. */
static double *number_draws(const Variable *variable, const Column *column) {
    double *numbers = memory_copy(column->numbers, column->count, sizeof *numbers);
    Interner labels = {};
    for (size_t share = 0; share < variable->share_count; share++)
        text_intern_string(&labels, variable->shares[share].label);
    for (size_t draw = 0; variable->shares && draw < column->count; draw++) {
        Value value = column_value(column, draw);
        if (value.type)
            numbers[draw] = text_intern_string(&labels, value.type == VALUE_TEXT ? value.text->bytes
                                                                                 : value_brief(value).text)
                                ->id;
    }
    interner_free(&labels);
    return numbers;
}

static bool describe_each(Plots *plots, Study *study, DescribeChains *describe, Error *error) {
    if (method_draws(study->facts->settings.method) == DRAWS_WEIGHTED || study->facts->total_draws < 2) {
        error_set(error, NO_SPAN, "the draws of --method %s form no chains",
                  method_name(study->facts->settings.method));
        return error_hint(error, "the `posterior` plot shows them");
    }
    Chosen chosen = {};
    bool described = study_choose(study, moves, MOST_PLOTS, &chosen, &plots->note, error);
    if (chains_shown(study) < study->facts->settings.chains)
        plot_say(&plots->note, "Only the first %d of %zu chains are drawn.", MOST_DRAWN_CHAINS,
                 study->facts->settings.chains);
    for (size_t index = 0; described && index < chosen.count; index++) {
        const Variable *variable = chosen.items[index];
        Column column;
        described = study_column(study, variable, &column, error);
        if (!described)
            break;
        Plot *plot = plots_add(plots, variable->quantity->name);
        double *numbers = number_draws(variable, &column);
        describe(plot, study, variable, numbers);
        free(numbers);
        if (!isnan(variable->figures.rhat))
            plot_say(&plot->caption, "R-hat %.2f, effective draws %.0f.", variable->figures.rhat,
                     variable->figures.ess_bulk);
    }
    free(chosen.items);
    return described;
}

bool describe_traces(Plots *plots, Study *study, Error *error) {
    return describe_each(plots, study, describe_trace, error);
}

bool describe_ranks(Plots *plots, Study *study, Error *error) {
    if (study->facts->settings.chains > 1 || method_draws(study->facts->settings.method) == DRAWS_WEIGHTED)
        return describe_each(plots, study, describe_rank, error);
    error_set(error, NO_SPAN, "a rank plot compares chains, and this run has only one");
    return error_hint(error, "try the `trace` plot, or run again with --chains 4");
}
