/* The fit over one predictor. It is taken at the observed rows, so it suits any model. Neighbouring rows are
   averaged where there are many, or where other predictors make the fit jump about. */
#include "plot/predictors.h"
#include "plot/study.h"

#include <math.h>

enum { MOST_PLOTS = 6, MOST_BINS = 60, FEWEST_BINS = 4, ROUGH_BINS = 12, ROWS_IN_A_ROUGH_BIN = 8 };
enum { LINES = 20, MOST_DOTS = 600, MOST_POOLED = 2000 };

typedef struct FanRow {
    double x;
    size_t position; /* among the observations */
} FanRow;

typedef struct Fan {
    const Survey *survey;
    const Replicates *replicates;
    VECTOR(FanRow) rows; /* by rising x */
    VECTOR(size_t) ends; /* of the bins */
} Fan;

static int by_x(const void *left, const void *right) {
    const FanRow *first = left;
    const FanRow *second = right;
    return first->x == second->x ? (first->position > second->position) - (first->position < second->position)
           : first->x < second->x ? -1
                                  : 1;
}

/* Rows with one x stay together. */
static void cut_bins(Fan *fan, size_t most) {
    size_t size = (fan->rows.count + most - 1) / most;
    fan->ends.count = 0;
    for (size_t end = 1, first = 0; end <= fan->rows.count; end++) {
        if (end == fan->rows.count || (end - first >= size && fan->rows.count - end > size / 2 &&
                                       fan->rows.items[end].x != fan->rows.items[end - 1].x)) {
            VECTOR_PUSH(fan->ends, end);
            first = end;
        }
    }
}

/* The middle of a bin's rows, and of their fits in one replicate. */
static Point bin_fit(const Fan *fan, size_t bin, size_t replicate) {
    const double *fits = fan->replicates->fits + replicate * fan->survey->observations.count;
    size_t first = bin ? fan->ends.items[bin - 1] : 0;
    double count = (double)(fan->ends.items[bin] - first);
    Point middle = {};
    for (size_t row = first; row < fan->ends.items[bin]; row++) {
        middle.x += fan->rows.items[row].x / count;
        middle.y += fits[fan->rows.items[row].position] / count;
    }
    return middle;
}

static bool is_level(const Fan *fan) {
    const double *fits = fan->replicates->fits;
    for (size_t row = 1; row < fan->rows.count; row++)
        if (fits[fan->rows.items[row].position] != fits[fan->rows.items[0].position])
            return false;
    return true;
}

static bool is_rough(const Fan *fan) {
    size_t turns = 0;
    for (size_t bin = 2; bin < fan->ends.count; bin++) {
        double middle = bin_fit(fan, bin - 1, 0).y;
        turns += (middle - bin_fit(fan, bin - 2, 0).y) * (bin_fit(fan, bin, 0).y - middle) < 0;
    }
    return turns > 2 && 4 * turns > fan->ends.count;
}

static void add_limits(Curve *band, double x, Sample *sample, double mass) {
    sample_settle(sample);
    curve_add(band, x, sample_quantile(sample, (1 - mass) / 2));
    curve_add(band, x, sample_quantile(sample, (1 + mass) / 2));
}

static void add_bin(const Fan *fan, size_t bin, double mass, Curve *new_data, Curve *band, Curve *middle) {
    size_t first = bin ? fan->ends.items[bin - 1] : 0;
    size_t stride = 1 + (fan->ends.items[bin] - first) * fan->replicates->count / MOST_POOLED;
    double x = bin_fit(fan, bin, 0).x;
    Sample fits = {};
    Sample draws = {};
    for (size_t replicate = 0; replicate < fan->replicates->count; replicate++) {
        const double *drawn = fan->replicates->draws + replicate * fan->survey->observations.count;
        sample_add(&fits, bin_fit(fan, bin, replicate).y);
        for (size_t row = first + replicate % stride; row < fan->ends.items[bin]; row += stride)
            sample_add(&draws, drawn[fan->rows.items[row].position]);
    }
    if (new_data->label)
        add_limits(new_data, x, &draws, mass);
    add_limits(band, x, &fits, mass);
    curve_add(middle, x, sample_quantile(&fits, 0.5));
    free(fits.numbers.items);
    free(draws.numbers.items);
}

static void draw_fan(Plot *plot, const Fan *fan, const Observed *outcome, double mass) {
    plot_add_curve(plot, outcome->boolean ? NULL : plot_text(plot, "%.10g%% of new data", 100 * mass),
                   MARK_BAND, INK_FIT, WEIGHT_FAINT);
    plot_add_curve(plot, plot_text(plot, "%.10g%% of fits", 100 * mass), MARK_BAND, INK_FIT, WEIGHT_USUAL);
    size_t count = fan->replicates->count;
    for (size_t replicate = 0; replicate < count; replicate += 1 + (count - 1) / LINES) {
        Curve *line = plot_add_curve(plot, NULL, MARK_CURVE, INK_FIT, WEIGHT_FAINT);
        for (size_t bin = 0; bin < fan->ends.count; bin++)
            VECTOR_PUSH(line->points, bin_fit(fan, bin, replicate));
    }
    Curve *dots = plot_add_curve(plot, "observed", MARK_SCATTER, INK_DATA,
                                 fan->rows.count > 100 ? WEIGHT_FAINT : WEIGHT_USUAL);
    for (size_t row = 0; row < fan->rows.count; row += 1 + (fan->rows.count - 1) / MOST_DOTS)
        curve_add(dots, fan->rows.items[row].x,
                  fan->survey->observations.items[fan->rows.items[row].position].datum);
    Curve *middle = plot_add_curve(plot, NULL, MARK_CURVE, INK_FIT, WEIGHT_BOLD);
    for (size_t bin = 0; bin < fan->ends.count; bin++)
        add_bin(fan, bin, mass, &plot->curves.items[0], &plot->curves.items[1], middle);
}

static void describe_fan(Plots *plots, const Study *study, const Observed *outcome, const char *name,
                         const double *places) {
    Fan fan = {.survey = &study->survey, .replicates = &study->posterior_data};
    for (size_t member = 0; member < outcome->members.count; member++)
        if (isfinite(places[member]) && isfinite(fan.replicates->fits[outcome->members.items[member]]))
            VECTOR_PUSH(fan.rows, (FanRow){places[member], outcome->members.items[member]});
    if (!fan.rows.count || (!study->request.predictor && is_level(&fan))) {
        free(fan.rows.items);
        return;
    }
    qsort(fan.rows.items, fan.rows.count, sizeof *fan.rows.items, by_x);
    Plot *plot = plots_add(plots, "");
    plot->title = plot_text(plot, "%s over %s", outcome->name->bytes, name);
    plot->x_label = arena_string(&plot->texts, name);
    plot->y_label = arena_string(&plot->texts, outcome->name->bytes);
    cut_bins(&fan, MOST_BINS);
    if (is_rough(&fan)) {
        size_t bins = fan.rows.count / ROWS_IN_A_ROUGH_BIN;
        cut_bins(&fan, bins < FEWEST_BINS ? FEWEST_BINS : bins > ROUGH_BINS ? ROUGH_BINS : bins);
        plot_say(&plot->caption, "Other things move the fit too, so it is averaged over neighbouring rows.");
    }
    if (fan.rows.count > MOST_DOTS || fan.replicates->stride > 1)
        plot_say(&plot->caption, "The dots are some of %zu rows.", outcome->members.count);
    draw_fan(plot, &fan, outcome, study->request.summary.hdi_mass);
    free(fan.rows.items);
    free(fan.ends.items);
}

static bool describe_outcomes(Plots *plots, Study *study, const Predictors *predictors,
                              const Predictor *wanted, Error *error) {
    const Survey *survey = &study->survey;
    if (!study_replicate(study, false, error))
        return false;
    for (size_t index = 0; index < survey->outcomes.count && plots->plots.count < MOST_PLOTS; index++) {
        const Observed *outcome = &survey->outcomes.items[index];
        if (outcome->labels.count || !outcome_is_named(outcome, study->request.summary.only))
            continue;
        const Predictor *predictor = wanted ? wanted : predictors_choose(predictors, survey, outcome);
        double *places = predictor ? predictor_places(predictors, predictor, survey, outcome) : NULL;
        if (places)
            describe_fan(plots, study, outcome, predictor->name->bytes, places);
        free(places);
    }
    if (plots->plots.count)
        return true;
    if (wanted)
        error_set(error, NO_SPAN, "`%s` does not go row by row with any observed numbers",
                  wanted->name->bytes);
    else
        error_set(error, NO_SPAN, "no column of the data is a clear predictor to draw the fit over");
    return error_hint(error, "name another column with --over, or a family of quantities with --only");
}

static bool describe_family(Plots *plots, const Study *study, const Variable *family, size_t length,
                            const Predictor *wanted, Error *error) {
    if (wanted && length != array_length(wanted->values))
        return error_set(error, NO_SPAN, "`%s` has %zu elements, but `%s` has %zu", family->quantity->family,
                         length, wanted->name->bytes, array_length(wanted->values));
    if (describe_family_band(plots, study, family, length, wanted ? wanted->values : NO_VALUE))
        return true;
    error_set(error, NO_SPAN, "`%s` is no family of numbers with a whole-number key",
              family->quantity->family);
    return error_hint(error, "the `forest` plot shows a family by its labels");
}

/* The name of a curve also selects the choices of the call that made it, so one family that suits is enough.
 */
static bool describe_families(Plots *plots, Study *study, const Predictor *wanted, Error *error) {
    const Summary *summary = &study->summary;
    if (!study_summarize(study, error))
        return false;
    Error unsuited = {};
    bool described = !summary->variables.count;
    for (size_t first = 0, length = 0; first < summary->variables.count; first += length) {
        length = family_length(summary, first);
        described |=
            describe_family(plots, study, &summary->variables.items[first], length, wanted, &unsuited);
    }
    if (!described)
        *error = unsuited;
    return described;
}

bool describe_fans(Plots *plots, Study *study, Error *error) {
    if (!study_survey(study, error))
        return false;
    Strings only = study->request.summary.only;
    bool observed = !only.count;
    for (size_t index = 0; study->facts->kind == RUN_FIT && index < study->survey.outcomes.count; index++)
        observed |= outcome_is_named(&study->survey.outcomes.items[index], only);
    Predictors predictors = predictors_list(&study->survey);
    const char *name = study->request.predictor;
    const Predictor *wanted = name ? predictors_find(&predictors, name, error) : NULL;
    bool described =
        (wanted || !name) && (observed ? describe_outcomes(plots, study, &predictors, wanted, error)
                                       : describe_families(plots, study, wanted, error));
    free(predictors.items);
    return described;
}
