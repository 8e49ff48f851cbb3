/* Forest plots: the elements of a family side by side, under their labels. */
#include "plot/study.h"

#include <math.h>
#include <string.h>

enum { MOST_FAMILIES = 6, MOST_ROWS = 30, MOST_NAMED_ROWS = 300, BAND_POINTS = 400 };

static bool has_interval(const Variable *variable) {
    return !variable->shares && isfinite(variable->figures.median);
}

static const char *row_label(Plot *plot, const StoredQuantity *quantity, bool by_keys) {
    if (!by_keys)
        return arena_string(&plot->texts, quantity->name);
    const char *label = NULL;
    for (size_t key = 0; key < quantity->keys.count; key++)
        label = plot_text(plot, "%s%s%s", key ? label : "", key ? ", " : "", quantity->keys.items[key]);
    return label;
}

static const char *interval_label(Plot *plot, const Study *study) {
    return plot_text(plot, "%.10g%% HDI", 100 * study->summary.hdi_mass);
}

/* A boolean's median says little, so it shows its probability. */
static bool add_rows(Plot *plot, Study *study, const Chosen *rows, bool by_keys, Error *error) {
    plot_add_curve(plot, interval_label(plot, study), MARK_SPANS, INK_FIT, WEIGHT_USUAL);
    plot_add_curve(plot, "middle half", MARK_SPANS, INK_FIT, WEIGHT_BOLD);
    plot_add_curve(plot, "median", MARK_SCATTER, INK_DATA, WEIGHT_BOLD);
    Curve *curves = plot->curves.items;
    size_t booleans = 0;
    for (size_t row = 0; row < rows->count; row++) {
        const Variable *variable = rows->items[row];
        const char *label = row_label(plot, variable->quantity, by_keys);
        VECTOR_PUSH(plot->rows, variable->present < 1 ? plot_text(plot, "%s (in %.2g%%)", label,
                                                                  fmin(100 * variable->present, 99))
                                                      : label);
        bool boolean = variable->types == 1U << VALUE_BOOLEAN;
        curve_add(&curves[2], boolean ? variable->figures.mean : variable->figures.median, (double)row);
        booleans += boolean;
        if (boolean)
            continue;
        Sample sample = {};
        if (!study_sample(study, variable, &sample, error))
            return false;
        curve_add(&curves[0], variable->figures.hdi_low, (double)row);
        curve_add(&curves[0], variable->figures.hdi_high, (double)row);
        curve_add(&curves[1], sample_quantile(&sample, 0.25), (double)row);
        curve_add(&curves[1], sample_quantile(&sample, 0.75), (double)row);
        free(sample.numbers.items);
    }
    if (booleans == rows->count) {
        curves[0].label = curves[1].label = NULL;
        curves[2].label = "probability";
    } else if (booleans) {
        plot_say(&plot->caption, "A true-or-false quantity shows its probability.");
    }
    return true;
}

static int by_mean(const void *left, const void *right) {
    const Variable *first = *(const Variable *const *)left;
    const Variable *second = *(const Variable *const *)right;
    if (first->figures.mean > second->figures.mean || first->figures.mean < second->figures.mean)
        return first->figures.mean > second->figures.mean ? -1 : 1;
    return (first > second) - (first < second);
}

static bool describe_forest(Plots *plots, Study *study, const char *title, Chosen *rows, bool by_keys,
                            Error *error) {
    size_t most = study->summary.selected ? MOST_NAMED_ROWS : MOST_ROWS;
    Plot *plot = plots_add(plots, title);
    if (rows->count > most) {
        plot_say(&plot->caption, "The highest %zu and the lowest %zu of %zu.", most / 2, most / 2,
                 rows->count);
        qsort((void *)rows->items, rows->count, sizeof *rows->items, by_mean);
        for (size_t row = most / 2; row < most; row++)
            rows->items[row] = rows->items[rows->count - most + row];
        rows->count = most;
    }
    return add_rows(plot, study, rows, by_keys, error);
}

static double key_number(const StoredQuantity *quantity) {
    char *end = NULL;
    double number = quantity->keys.count == 1 ? (double)strtoll(quantity->keys.items[0], &end, 10) : NAN;
    return end && !*end && end != quantity->keys.items[0] ? number : NAN;
}

typedef struct Placed {
    double x;
    const Variable *variable;
} Placed;

static int by_place(const void *left, const void *right) {
    const Placed *first = left;
    const Placed *second = right;
    return first->x == second->x  ? by_mean(&first->variable, &second->variable)
           : first->x < second->x ? -1
                                  : 1;
}

static void add_band(Plot *plot, const Study *study, const Placed *placed, size_t count) {
    size_t stride = 1 + (count - 1) / BAND_POINTS;
    bool boolean = placed->variable->types == 1U << VALUE_BOOLEAN;
    plot_add_curve(plot, boolean ? NULL : interval_label(plot, study), MARK_BAND, INK_FIT, WEIGHT_FAINT);
    plot_add_curve(plot, boolean ? "probability" : "median", MARK_CURVE, INK_FIT, WEIGHT_BOLD);
    for (size_t index = 0; index < count; index += stride) {
        const ColumnSummary *figures = &placed[index].variable->figures;
        curve_add(&plot->curves.items[0], placed[index].x, boolean ? NAN : figures->hdi_low);
        curve_add(&plot->curves.items[0], placed[index].x, boolean ? NAN : figures->hdi_high);
        curve_add(&plot->curves.items[1], placed[index].x, boolean ? figures->mean : figures->median);
    }
    if (stride > 1)
        plot_say(&plot->caption, "One in %zu of %zu elements.", stride, count);
}

bool describe_family_band(Plots *plots, const Study *study, const Variable *family, size_t count,
                          Value places) {
    Placed *placed = NEW(Placed, count);
    size_t found = 0;
    for (size_t index = 0; index < count; index++) {
        double x = key_number(family[index].quantity);
        if (places.type) {
            Value place =
                x >= 0 && x < (double)array_length(places) ? array_item(places, (size_t)x) : NO_VALUE;
            x = value_is_number(place) ? value_to_double(place) : NAN;
        }
        if (!isnan(x) && has_interval(&family[index]))
            placed[found++] = (Placed){x, &family[index]};
    }
    qsort(placed, found, sizeof *placed, by_place);
    bool enough = found > 1 && found > count / 2;
    if (enough) {
        Plot *plot = plots_add(plots, family->quantity->family);
        plot->x_label = places.type ? study->request.predictor : "index";
        add_band(plot, study, placed, found);
    }
    free(placed);
    return enough;
}

static bool describe_family(Plots *plots, Study *study, const Variable *family, size_t count, Error *error) {
    if (count > (study->summary.selected ? MOST_NAMED_ROWS : MOST_ROWS) &&
        describe_family_band(plots, study, family, count, NO_VALUE))
        return true;
    Chosen rows = {};
    for (size_t index = 0; index < count; index++)
        if (has_interval(&family[index]))
            VECTOR_PUSH(rows, &family[index]);
    bool described =
        !rows.count || describe_forest(plots, study, family->quantity->family, &rows, true, error);
    free((void *)rows.items);
    return described;
}

/* Lone quantities seldom share a scale, so they join in only if they are named or are all that there is. */
bool describe_forests(Plots *plots, Study *study, Error *error) {
    const Summary *summary = &study->summary;
    bool described = study_summarize(study, error);
    Chosen lone = {};
    size_t families = 0;
    for (size_t first = 0, length = 0; described && first < summary->variables.count; first += length) {
        const Variable *family = &summary->variables.items[first];
        length = family_length(summary, first);
        if (length == 1 && has_interval(family))
            VECTOR_PUSH(lone, family);
        else if (length > 1 && (++families <= MOST_FAMILIES || summary->selected))
            described = describe_family(plots, study, family, length, error);
    }
    if (families > MOST_FAMILIES && !summary->selected)
        plot_say(&plots->note, "These are %d of %zu families; `prob plot --only NAME` shows others.",
                 MOST_FAMILIES, families);
    if (described && lone.count && (summary->selected || !plots->plots.count))
        described = describe_forest(plots, study, study_subject(study), &lone, false, error);
    free((void *)lone.items);
    if (!described || plots->plots.count)
        return described;
    error_set(error, NO_SPAN, "a forest plot needs quantities that are numbers");
    return error_hint(error, "the `posterior` plot shows labels");
}
