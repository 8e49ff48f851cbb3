/* Predictive checks: the data beside data sets that the model makes up. */
#include "plot/study.h"

#include <math.h>

enum { MOST_PLOTS = 9, FEW_DATA = 8, MOST_CURVES = 30, CURVE_POINTS = 80, MOST_BARS = 40, MOST_LABELS = 20 };
enum { MOST_COUNTS = 24, HIGHEST_CURVE = 4 };
/* The share of made-up values that each end of the range leaves out, and that of an interval. */
static const double RANGE_TAIL = 0.01, INTERVAL_TAIL = 0.05;

typedef struct Check {
    Plot *plot;
    const Observed *outcome;
    Sample data, pooled; /* the latter has values from every replicate */
    Sample *replicates;
    size_t count;
    Ink ink;
} Check;

static void gather(Check *check, const Survey *survey, const Replicates *replicates) {
    const Observed *outcome = check->outcome;
    check->count = replicates->count;
    check->replicates = NEW(Sample, check->count);
    for (size_t member = 0; member < outcome->members.count; member++)
        sample_add(&check->data, survey->observations.items[outcome->members.items[member]].datum);
    sample_settle(&check->data);
    for (size_t index = 0; index < check->count; index++) {
        const double *draws = replicates->draws + index * survey->observations.count;
        Sample *sample = &check->replicates[index];
        for (size_t member = 0; member < outcome->members.count; member++)
            sample_add(sample, draws[outcome->members.items[member]]);
        for (size_t at = 0; at < sample->numbers.count; at += 1 + sample->numbers.count / 100)
            sample_add(&check->pooled, sample->numbers.items[at]);
        if (outcome->whole || index < MOST_CURVES)
            sample_settle(sample);
    }
    sample_settle(&check->pooled);
}

static Mesh lay_mesh(const Check *check, size_t most) {
    double low = fmin(sample_quantile(&check->data, 0), sample_quantile(&check->pooled, RANGE_TAIL));
    double high = fmax(sample_quantile(&check->data, 1), sample_quantile(&check->pooled, 1 - RANGE_TAIL));
    double spare = check->outcome->whole ? 0 : high > low ? (high - low) / 20 : 1;
    bool positive = !(sample_quantile(&check->pooled, 0) < 0) && low >= 0;
    return mesh_between(positive ? fmax(low - spare, 0) : low - spare, high + spare, check->outcome->whole,
                        most);
}

static void add_density(const Check *check, Curve *curve, const Sample *sample, Mesh mesh) {
    double low = fmin(sample_quantile(&check->pooled, 0), mesh.first);
    double high = fmax(sample_quantile(&check->pooled, 1), mesh_place(mesh, mesh.count - 1));
    for (size_t place = 0; sample->numbers.count && place < mesh.count; place++)
        curve_add(curve, mesh_place(mesh, place), sample_density(sample, mesh, place, low, high));
}

static double curve_peak(const Curve *curve) {
    double peak = 0;
    for (size_t index = 0; index < curve->points.count; index++)
        peak = fmax(peak, curve->points.items[index].y);
    return peak;
}

static void describe_few(const Check *check) {
    Plot *plot = check->plot;
    plot->from_zero = true;
    plot->discrete = check->outcome->whole;
    Curve *area = plot_add_curve(plot, "simulated", MARK_AREA, check->ink, WEIGHT_USUAL);
    add_density(check, area, &check->pooled, lay_mesh(check, plot->discrete ? MOST_BARS : CURVE_POINTS));
    double peak = curve_peak(area);
    Curve *strokes = plot_add_curve(plot, "observed", MARK_SPANS, INK_DATA, WEIGHT_USUAL);
    for (size_t index = 0; index < check->data.numbers.count; index++) {
        curve_add(strokes, check->data.numbers.items[index], 0);
        curve_add(strokes, check->data.numbers.items[index], peak / 2);
    }
}

/* A spike that would flatten the data's curve is cut off. */
static void describe_densities(const Check *check) {
    Plot *plot = check->plot;
    Mesh mesh = lay_mesh(check, CURVE_POINTS);
    Curve observed = {.label = "observed", .mark = MARK_CURVE, .ink = INK_DATA, .weight = WEIGHT_BOLD};
    add_density(check, &observed, &check->data, mesh);
    double ceiling = HIGHEST_CURVE * curve_peak(&observed);
    plot->from_zero = true;
    for (size_t index = 0; index < check->count && index < MOST_CURVES; index++) {
        Curve *curve =
            plot_add_curve(plot, index ? NULL : "simulated data sets", MARK_CURVE, check->ink, WEIGHT_FAINT);
        add_density(check, curve, &check->replicates[index], mesh);
        for (size_t place = 0; place < curve->points.count; place++)
            if (curve->points.items[place].y > ceiling)
                curve->points.items[place].y = NAN;
    }
    VECTOR_PUSH(plot->curves, observed);
}

static double count_at(const Sample *sample, Mesh mesh, size_t place) {
    return sample->numbers.count
               ? round(sample_density(sample, mesh, place, 0, 0) * mesh.step * (double)sample->numbers.count)
               : NAN;
}

/* Labels go down the side, and numbers along the bottom. */
static void add_count(const Plot *plot, Curve *curve, double place, double count) {
    curve_add(curve, plot->rows.count ? count : place, plot->rows.count ? place : count);
}

static void describe_counts(const Check *check, Mesh mesh) {
    Plot *plot = check->plot;
    plot_add_curve(plot, "90% of simulations", MARK_SPANS, check->ink, WEIGHT_BAR);
    plot_add_curve(plot, "observed", MARK_SCATTER, INK_DATA, WEIGHT_BOLD);
    Curve *curves = plot->curves.items;
    for (size_t place = 0; place < mesh.count; place++) {
        double at = mesh_place(mesh, place);
        Sample counts = {};
        for (size_t index = 0; index < check->count; index++)
            sample_add(&counts, count_at(&check->replicates[index], mesh, place));
        sample_settle(&counts);
        add_count(plot, &curves[0], at, sample_quantile(&counts, INTERVAL_TAIL));
        add_count(plot, &curves[0], at, sample_quantile(&counts, 1 - INTERVAL_TAIL));
        add_count(plot, &curves[1], at, count_at(&check->data, mesh, place));
        free(counts.numbers.items);
    }
}

static void describe_labels(const Check *check) {
    Plot *plot = check->plot;
    const Interner *labels = &check->outcome->labels;
    size_t count = !labels->count ? 2 : labels->count < MOST_LABELS ? labels->count : MOST_LABELS;
    if (labels->count > count)
        plot_say(&plot->caption, "The first %zu of %zu labels.", count, labels->count);
    for (size_t row = 0; row < count; row++)
        VECTOR_PUSH(plot->rows, row ? "true" : "false");
    for (size_t slot = 0; slot < labels->capacity; slot++)
        if (labels->table[slot] && labels->table[slot]->id < count)
            plot->rows.items[labels->table[slot]->id] =
                arena_string(&plot->texts, labels->table[slot]->bytes);
    plot->x_label = "count";
    describe_counts(check, (Mesh){0, 1, count, true});
}

static void describe_check(Check *check) {
    Plot *plot = check->plot;
    if (check->outcome->censored)
        plot_say(&plot->caption, "Censored data stops where it was cut off, but simulated data runs on.");
    if (!check->data.numbers.count || !check->pooled.numbers.count) {
        plot_say(&plot->caption, "There are no finite values to compare.");
    } else if (check->outcome->boolean || check->outcome->labels.count) {
        describe_labels(check);
    } else if (check->data.numbers.count <= FEW_DATA) {
        describe_few(check);
    } else if (check->outcome->whole) {
        plot->from_zero = plot->discrete = true;
        plot->y_label = "count";
        Mesh mesh =
            lay_mesh(check, check->data.numbers.count < MOST_BARS ? 2 * MOST_COUNTS / 3 : MOST_COUNTS);
        if (mesh.step > 1)
            plot_say(&plot->caption, "Each count is of %.0f neighbouring values.", mesh.step);
        describe_counts(check, mesh);
    } else {
        describe_densities(check);
    }
    for (size_t index = 0; index < check->count; index++)
        free(check->replicates[index].numbers.items);
    free(check->replicates);
    free(check->data.numbers.items);
    free(check->pooled.numbers.items);
}

static bool check_names(const Survey *survey, Strings only, Error *error) {
    if (!survey->outcomes.count)
        return error_set(error, NO_SPAN, "the model observes no data to compare with");
    for (size_t item = 0; item < only.count; item++) {
        bool found = false;
        for (size_t index = 0; index < survey->outcomes.count; index++)
            found |= outcome_is_named(&survey->outcomes.items[index], (Strings){only.items + item, 1});
        if (!found) {
            error_set(error, NO_SPAN, "--only names `%s`, but the model observes nothing of that name",
                      only.items[item]);
            return error_hint(error, "it observes `%s`", survey->outcomes.items[0].name->bytes);
        }
    }
    return true;
}

bool study_replicate(Study *study, bool from_prior, Error *error) {
    if (study->facts->kind != RUN_FIT && !from_prior) {
        error_set(error, NO_SPAN, "this plot needs a fit, but the run is a %s", study_subject(study));
        return error_hint(error, "`prob runs` lists the runs, and --run picks one");
    }
    if (!study_survey(study, error) || !check_names(&study->survey, study->request.summary.only, error))
        return false;
    if (from_prior && study->survey.improper) {
        error_set(error, NO_SPAN, "the prior is improper, so no data can be drawn from it");
        return error_hint(error, "replace `Flat` and `HalfFlat` with wide, proper priors");
    }
    return replicates_draw(from_prior ? &study->prior_data : &study->posterior_data, &study->survey,
                           from_prior, error);
}

static bool describe_checks(Plots *plots, Study *study, bool from_prior, Error *error) {
    if (!study_replicate(study, from_prior, error))
        return false;
    const Survey *survey = &study->survey;
    size_t named = 0;
    for (size_t index = 0; index < survey->outcomes.count; index++) {
        const Observed *outcome = &survey->outcomes.items[index];
        if (!outcome_is_named(outcome, study->request.summary.only) || ++named > MOST_PLOTS)
            continue;
        Check check = {
            .plot = plots_add(plots, ""), .outcome = outcome, .ink = from_prior ? INK_PRIOR : INK_FIT};
        check.plot->title = plot_text(check.plot, "%s, from the %s", outcome->name->bytes,
                                      from_prior ? "prior" : "posterior");
        gather(&check, survey, from_prior ? &study->prior_data : &study->posterior_data);
        describe_check(&check);
    }
    if (named > MOST_PLOTS)
        plot_say(&plots->note, "These are %d of %zu observed names; `prob plot --only NAME` shows others.",
                 MOST_PLOTS, named);
    return true;
}

bool describe_prior_checks(Plots *plots, Study *study, Error *error) {
    return describe_checks(plots, study, true, error);
}

bool describe_posterior_checks(Plots *plots, Study *study, Error *error) {
    return describe_checks(plots, study, false, error);
}
