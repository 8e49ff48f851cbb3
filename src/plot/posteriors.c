/* How the data moved each quantity. For a model's only choice the three curves are computed. Otherwise the
   posterior is estimated from draws, and the likelihood, with all else integrated out, is its ratio to the
   prior. */
#include "plot/study.h"

#include <math.h>
#include <string.h>

enum { MOST_PLOTS = 12, MOST_LABELS = 16, MOST_SCORED_SITES = 20000, FEWEST_PRIOR_DRAWS = 50 };
/* The share of draws that each end of a range leaves out, how far the plot may reach for the prior, in widths
   of the posterior, and how far the prior may rise above it. */
static const double TAIL = 0.002, RATIO_TAIL = 0.01, FARTHEST_REACH = 0.75, HIGHEST_PRIOR = 2.5;

typedef struct Update {
    Study *study;
    const Variable *variable;
    Plot *plot;
    Sample posterior, prior;
    const Distribution *fixed; /* the prior, if it depends on no other choice */
    Column prior_draws;        /* or else these, if there are any */
    Mesh mesh;
    double priors[MESH_POINTS], likelihoods[MESH_POINTS], posteriors[MESH_POINTS];
} Update;

static bool find_prior(Update *update, Error *error) {
    Study *study = update->study;
    const char *name = update->variable->quantity->name;
    if (study->facts->kind != RUN_FIT)
        return true;
    if (!study_survey(study, error))
        return false;
    update->fixed = survey_prior(&study->survey, name);
    Run *prior = update->fixed ? NULL : study_prior(study);
    for (size_t index = 0; prior && index < run_quantity_count(prior); index++)
        if (!strcmp(run_quantities(prior)[index].name, name) &&
            !run_column(prior, index, &update->prior_draws, error))
            return false;
    if (update->prior_draws.present < FEWEST_PRIOR_DRAWS)
        update->prior_draws.count = 0;
    if (!update->fixed && study->survey.improper)
        plot_say(&update->plot->caption, "No prior is drawn, as the model's is improper.");
    return model_goes_on(&study->project->problem.model, error);
}

static double fixed_density(const Update *update, Value value) {
    Real log_prob = {};
    Error unsuited;
    return distribution_log_prob(NULL, update->fixed, value, &log_prob, &unsuited) ? exp(log_prob.number)
                                                                                   : NAN;
}

static double prior_share(const Update *update, const char *label) {
    const Column *column = &update->prior_draws;
    bool boolean = !update->variable->shares;
    if (update->fixed)
        return fixed_density(
            update, boolean ? value_boolean(!strcmp(label, "true"))
                            : value_text(text_intern_string(&update->study->project->interner, label)));
    size_t count = 0;
    for (size_t draw = 0; draw < column->count; draw++) {
        Value value = column_value(column, draw);
        count += !strcmp(value.type == VALUE_TEXT ? value.text->bytes
                         : value.type             ? value_brief(value).text
                                                  : "",
                         label) &&
                 value.type;
    }
    return column->count ? (double)count / (double)column->present : NAN;
}

static void describe_shares(Update *update, const Share *shares, size_t count) {
    Plot *plot = update->plot;
    if (count > MOST_LABELS) {
        plot_say(&plot->caption, "The likeliest %d of %zu labels.", MOST_LABELS, count);
        count = MOST_LABELS;
    }
    plot->x_label = "probability";
    Curve *bars = plot_add_curve(plot, study_subject(update->study), MARK_SPANS, INK_FIT, WEIGHT_BAR);
    for (size_t row = 0; row < count; row++) {
        VECTOR_PUSH(plot->rows,
                    plot_text(plot, "%s: %.3g%%", shares[row].label, round(1000 * shares[row].share) / 10));
        curve_add(bars, 0, (double)row);
        curve_add(bars, shares[row].share, (double)row);
    }
    if (!update->fixed && !update->prior_draws.count)
        return;
    Curve *dots = plot_add_curve(plot, "prior", MARK_SCATTER, INK_PRIOR, WEIGHT_BOLD);
    for (size_t row = 0; row < count; row++)
        curve_add(dots, prior_share(update, shares[row].label), (double)row);
}

static double prior_quantile(const Update *update, double share) {
    if (!update->fixed)
        return sample_quantile(&update->prior, share);
    Value result = NO_VALUE;
    Error improper;
    distribution_cumulative(NULL, update->fixed, CUMULATIVE_QUANTILE, value_real(share), &result, &improper);
    return value_is_number(result) ? value_to_double(result) : NAN;
}

/* Heavy tails are cut off a few interval widths out. */
static void lay_mesh(Update *update) {
    const ColumnSummary *figures = &update->variable->figures;
    bool whole = !(update->variable->types & 1U << VALUE_REAL);
    double width = figures->hdi_high > figures->hdi_low ? figures->hdi_high - figures->hdi_low : INFINITY;
    double low = fmax(sample_quantile(&update->posterior, TAIL), figures->hdi_low - width);
    double high = fmin(sample_quantile(&update->posterior, 1 - TAIL), figures->hdi_high + width);
    if (figures->interval_count) {
        low = fmin(low, figures->intervals[0].low);
        high = fmax(high, figures->intervals[figures->interval_count - 1].high);
    }
    if (low >= high) {
        low = sample_quantile(&update->posterior, 0);
        high = sample_quantile(&update->posterior, 1);
    }
    double reach = FARTHEST_REACH * fmax(high - low, 2 * whole);
    double first = prior_quantile(update, TAIL);
    double last = prior_quantile(update, 1 - TAIL);
    update->mesh = mesh_between(first < low ? fmax(first, low - reach) : low,
                                last > high ? fmin(last, high + reach) : high, whole, MESH_POINTS);
}

static double estimate(const Update *update, const Sample *sample, size_t place) {
    return sample->numbers.count ? sample_density(sample, update->mesh, place, sample_quantile(sample, 0),
                                                  sample_quantile(sample, 1))
                                 : NAN;
}

static Value value_at(const Update *update, size_t place) {
    return value_from_real(real_number(mesh_place(update->mesh, place)),
                           update->mesh.whole ? VALUE_INTEGER : VALUE_REAL);
}

static double peak_of(const Update *update, const double *heights) {
    double peak = -INFINITY;
    for (size_t place = 0; place < update->mesh.count; place++)
        peak = isfinite(heights[place]) ? fmax(peak, heights[place]) : peak;
    return peak;
}

static void scale_to(const Update *update, double *heights, double peak) {
    double factor = peak / peak_of(update, heights);
    for (size_t place = 0; place < update->mesh.count; place++)
        heights[place] *= factor;
}

/* False unless this is the model's only choice. */
static bool multiply_curves(Update *update) {
    Survey *survey = &update->study->survey;
    bool alone = update->fixed && survey->choice_count == 1 && survey->site_count <= MOST_SCORED_SITES;
    double logs[MESH_POINTS] = {};
    for (size_t place = 0; alone && place < update->mesh.count; place++)
        logs[place] = survey_score(survey, update->variable->quantity->name, value_at(update, place), &alone);
    double peak = peak_of(update, logs);
    if (!alone || !isfinite(peak))
        return false;
    double mass = 0;
    for (size_t place = 0; place < update->mesh.count; place++) {
        update->likelihoods[place] = exp(logs[place] - peak);
        double product = update->priors[place] * update->likelihoods[place];
        mass += isfinite(product) ? product * update->mesh.step : 0;
    }
    /* An approximate method is shown as it came out. */
    bool exact = method_draws(update->study->facts->settings.method) != DRAWS_APPROXIMATE;
    for (size_t place = 0; exact && place < update->mesh.count; place++)
        update->posteriors[place] = update->priors[place] * update->likelihoods[place] / mass;
    return true;
}

static void divide_curves(Update *update) {
    double low = sample_quantile(&update->posterior, RATIO_TAIL);
    double high = sample_quantile(&update->posterior, 1 - RATIO_TAIL);
    for (size_t place = 0; place < update->mesh.count; place++) {
        double x = mesh_place(update->mesh, place);
        if (x >= low && x <= high)
            update->likelihoods[place] = update->posteriors[place] / update->priors[place];
    }
    if (isfinite(peak_of(update, update->likelihoods)))
        plot_say(&update->plot->caption,
                 "The likelihood is the posterior over the prior, where there are draws enough to tell.");
}

static void add_heights(const Update *update, const char *label, Mark mark, Ink ink, const double *heights) {
    if (!isfinite(peak_of(update, heights)))
        return;
    double ceiling = HIGHEST_PRIOR * peak_of(update, update->posteriors);
    Curve *curve = plot_add_curve(update->plot, label, mark, ink, WEIGHT_USUAL);
    for (size_t place = 0; place < update->mesh.count; place++)
        curve_add(curve, mesh_place(update->mesh, place), heights[place] <= ceiling ? heights[place] : NAN);
}

/* With digits enough to tell its ends apart. */
static void add_interval(const Update *update, const char *lead, double low, double high) {
    double size = fmax(fabs(low), fabs(high));
    double spread = size / (high - low);
    int digits =
        update->mesh.whole
            ? 15
            : (int)fmin(fmax(ceil(log10(spread)) + 2, size < 1e6 ? fmax(ceil(log10(size)), 3) : 3), 15);
    const char *label = plot_text(update->plot, "%s %.*g to %.*g", lead, digits, low, digits, high);
    Curve *curve = plot_add_curve(update->plot, label, MARK_SPANS, INK_DATA, WEIGHT_BOLD);
    double overhang = update->mesh.whole ? 0.4 : 0;
    curve_add(curve, low - overhang, 0);
    curve_add(curve, high + overhang, 0);
}

static void add_hdi(const Update *update) {
    const ColumnSummary *figures = &update->variable->figures;
    const char *name = plot_text(update->plot, "%.10g%% HDI", 100 * update->study->summary.hdi_mass);
    for (size_t index = 0; index < figures->interval_count; index++)
        add_interval(update, index ? "and" : name, figures->intervals[index].low,
                     figures->intervals[index].high);
    if (!figures->interval_count && isfinite(figures->hdi_low) && isfinite(figures->hdi_high))
        add_interval(update, name, figures->hdi_low, figures->hdi_high);
}

static void describe_density(Update *update) {
    const Summary *summary = &update->study->summary;
    for (size_t draw = 0; draw < update->prior_draws.count; draw++)
        sample_add(&update->prior, update->prior_draws.numbers[draw]);
    sample_settle(&update->prior);
    lay_mesh(update);
    for (size_t place = 0; place < update->mesh.count; place++) {
        update->posteriors[place] = estimate(update, &update->posterior, place);
        update->priors[place] = update->fixed ? fixed_density(update, value_at(update, place))
                                              : estimate(update, &update->prior, place);
        update->likelihoods[place] = NAN;
    }
    if (!multiply_curves(update) && summary->selected && summary->variables.count == 1)
        divide_curves(update);
    double peak = peak_of(update, update->posteriors);
    bool improper = update->fixed && distribution_event(update->fixed).improper;
    if (improper)
        scale_to(update, update->priors, peak / 10);
    scale_to(update, update->likelihoods, peak);
    update->plot->from_zero = true;
    update->plot->discrete = update->mesh.whole;
    add_heights(update, study_subject(update->study), MARK_AREA, INK_FIT, update->posteriors);
    add_heights(update, "likelihood (scaled)", MARK_CROSSES, INK_LIKELIHOOD, update->likelihoods);
    add_heights(update, improper ? "prior (improper)" : "prior", MARK_DOTS, INK_PRIOR, update->priors);
    add_hdi(update);
}

static bool describe_numbers(Update *update, Error *error) {
    const Variable *variable = update->variable;
    Buffer *caption = &update->plot->caption;
    if (!study_sample(update->study, variable, &update->posterior, error))
        return false;
    double least = sample_quantile(&update->posterior, 0);
    if (variable->figures.nonfinite)
        plot_say(caption, "%zu draws are infinite or not a number, and are left out.",
                 variable->figures.nonfinite);
    if (least == sample_quantile(&update->posterior, 1))
        plot_say(caption, "It is %.10g in %s.", least,
                 variable->figures.nonfinite || variable->present < 1 ? "all the rest" : "every draw");
    else if (isnan(least))
        plot_say(caption, "No draw gives it a number.");
    else if (find_prior(update, error))
        describe_density(update);
    else
        return false;
    return true;
}

static bool describe_posterior(Update *update, Error *error) {
    const Variable *variable = update->variable;
    if (variable->present < 1)
        plot_say(&update->plot->caption, "It is absent from %.3g%% of the draws.",
                 100 * (1 - variable->present));
    if (!variable->shares && variable->types != 1U << VALUE_BOOLEAN)
        return describe_numbers(update, error);
    if (!find_prior(update, error))
        return false;
    Share truths[] = {{"true", variable->figures.mean}, {"false", 1 - variable->figures.mean}};
    describe_shares(update, variable->shares ? variable->shares : truths,
                    variable->shares ? variable->share_count : COUNT_OF(truths));
    return true;
}

bool describe_posteriors(Plots *plots, Study *study, Error *error) {
    Chosen chosen = {};
    bool described = study_choose(study, NULL, MOST_PLOTS, &chosen, &plots->note, error);
    for (size_t index = 0; described && index < chosen.count; index++) {
        const Variable *variable = chosen.items[index];
        Update update = {
            .study = study, .variable = variable, .plot = plots_add(plots, variable->quantity->name)};
        described = describe_posterior(&update, error);
        free(update.posterior.numbers.items);
        free(update.prior.numbers.items);
    }
    free(chosen.items);
    return described;
}
