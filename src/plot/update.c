/* How the data moved one quantity. For a model's only choice the three curves are computed. Otherwise the
   posterior is estimated from draws, and the likelihood, with all else integrated out, is its ratio to the
   prior. */
#include "plot/plot.h"

#include "handlers/stepper.h"
#include "workflow/fit.h"

#include <gsl/gsl_sort.h>
#include <gsl/gsl_statistics_double.h>
#include <math.h>
#include <string.h>

enum { GRID_POINTS = 121, PRIOR_DRAWS = 4000 };
/* The share of draws that each end of a range leaves out, and how far the plot may reach for the prior, in
   widths of the posterior. */
static const double TAIL = 0.002, RATIO_TAIL = 0.01, FARTHEST_REACH = 1.5;

/* Finite numbers, sorted. */
typedef struct Sample {
    VECTOR(double) numbers;
    bool whole;
} Sample;

typedef struct Update {
    const Problem *problem;
    const char *name;
    Sample posterior, prior;
    Stepper stepper;
    Stop site; /* the choice of that name, if its distribution is fixed and scalar */
    bool only_choice;
    size_t count;
    double x[GRID_POINTS], priors[GRID_POINTS], likelihoods[GRID_POINTS], posteriors[GRID_POINTS];
} Update;

/* Takes each draw as often as its weight says, which is once if the draws have no weights. */
static bool resample(Sample *sample, Run *run, size_t quantity, Error *error) {
    size_t count = run_facts(run)->total_draws;
    DrawStatistics *statistics = NEW(DrawStatistics, count);
    Column column = {0};
    bool read = run_statistics(run, statistics, error) && run_column(run, quantity, &column, error);
    double heaviest = -INFINITY;
    double total = 0;
    for (size_t draw = 0; draw < count; draw++)
        heaviest = fmax(heaviest, statistics[draw].log_weight);
    for (size_t draw = 0; draw < count; draw++)
        total += exp(statistics[draw].log_weight - heaviest);
    double owed = 0.5;
    for (size_t draw = 0; read && draw < count; draw++) {
        owed += exp(statistics[draw].log_weight - heaviest) / total * (double)count;
        for (size_t copy = 0; copy < (size_t)owed && isfinite(column.numbers[draw]); copy++)
            VECTOR_PUSH(sample->numbers, column.numbers[draw]);
        owed -= floor(owed);
    }
    sample->whole = !(column.types & 1U << VALUE_REAL);
    free(statistics);
    return read;
}

static bool read_sample(Sample *sample, Run *run, const char *name, Error *error) {
    Suggestion nearest = {.word = name};
    const char *element = NULL;
    for (size_t index = 0; index < run_quantity_count(run); index++) {
        const char *candidate = run_quantities(run)[index].name;
        if (strcmp(candidate, name) != 0) {
            suggestion_offer(&nearest, candidate);
            if (!element && !strncmp(candidate, name, strlen(name)) && strchr("[.", candidate[strlen(name)]))
                element = candidate;
            continue;
        }
        if (!resample(sample, run, index, error))
            return false;
        if (!sample->numbers.count) {
            error_set(error, NO_SPAN, "`%s` has no numbers to plot", name);
            return error_hint(error, "the summary gives the probability of each label");
        }
        gsl_sort(sample->numbers.items, 1, sample->numbers.count);
        return true;
    }
    error_set(error, NO_SPAN, "the posterior has no quantity `%s`", name);
    if (element)
        return error_hint(error, "plot one element, such as `%s`", element);
    return nearest.best ? error_hint(error, "did you mean `%s`?", nearest.best)
                        : error_hint(error, "name a choice, or a field of the model's `pure` value");
}

static double quantile(const Sample *sample, double share) {
    return gsl_stats_quantile_from_sorted_data(sample->numbers.items, 1, sample->numbers.count, share);
}

/* A prior that cannot be drawn from just has no draws. */
static bool draw_prior(Update *update, uint64_t seed, Error *error) {
    Problem problem = *update->problem;
    problem.given = NULL;
    Fit fit = {
        .problem = &problem,
        .recipe = {.sources = problem.model.program->sources.items, .source_count = 1},
        .kind = RUN_PRIOR,
        .settings = {.method = METHOD_PRIOR, .seed = seed, .chains = 1, .draws = PRIOR_DRAWS, .thin = 1}};
    Warnings warnings = {0};
    Store *store = store_open(NULL, STORE_WRITE, error);
    if (!store)
        return false;
    Run *run = fit_run(store, &fit, &warnings, error);
    if (run) {
        read_sample(&update->prior, run, update->name, error);
        run_close(run);
    }
    store_close(store);
    free(warnings.items);
    return model_goes_on(&problem.model, error);
}

static bool find_site(Update *update, Error *error) {
    Stop stop = stepper_start(&update->stepper);
    while (!stop_is_last(&stop) && stepper_next(&update->stepper, &stop, error)) {
        const Site *site = &stop.site;
        if (stop.kind != STOP_SITE || site->kind != SITE_SAMPLE || stop.forced || site->given)
            continue;
        if (!update->site.kind && !value_deep_flags(site_distribution(site)) &&
            !distribution_event(site->distribution).has_atoms &&
            !strcmp(address_brief(site->address).text, update->name))
            update->site = stop_copy(&stop);
    }
    bool ended = stop_is_last(&stop);
    update->only_choice = update->site.kind && stop.choices == 1 && stop.kind == STOP_END;
    stop_free(&stop);
    return ended;
}

static double site_quantile(const Update *update, double share, double otherwise) {
    Value result = NO_VALUE;
    return distribution_cumulative(NULL, update->site.site.distribution, CUMULATIVE_QUANTILE,
                                   value_real(share), &result, &(Error){0}) &&
                   value_is_number(result)
               ? value_to_double(result)
               : otherwise;
}

static double prior_quantile(const Update *update, double share, double otherwise) {
    if (update->site.kind)
        return site_quantile(update, share, otherwise);
    return update->prior.numbers.count ? quantile(&update->prior, share) : otherwise;
}

static void lay_grid(Update *update) {
    double low = quantile(&update->posterior, TAIL);
    double high = quantile(&update->posterior, 1 - TAIL);
    double reach = FARTHEST_REACH * fmax(high - low, update->posterior.whole);
    low = fmin(low, fmax(prior_quantile(update, TAIL, low), low - reach));
    high = fmax(high, fmin(prior_quantile(update, 1 - TAIL, high), high + reach));
    double step = (high - low) / (GRID_POINTS - 1);
    update->count = GRID_POINTS;
    if (update->posterior.whole) {
        low = floor(low);
        step = fmax(ceil((ceil(high) - low) / (GRID_POINTS - 1)), 1);
        update->count = (size_t)((ceil(high) - low) / step) + 1;
    }
    for (size_t index = 0; index < update->count; index++)
        update->x[index] = low + (double)index * step;
}

static double kernel(double distance, double width) {
    return exp(-distance * distance / (2 * width * width)) / (width * sqrt(2 * M_PI));
}

/* Draws are mirrored at the ends of the sample, so that a density does not sag at the edge of its support. */
static double estimate(const Update *update, const Sample *sample, double x) {
    const double *numbers = sample->numbers.items;
    size_t count = sample->numbers.count;
    double step = update->count > 1 ? update->x[1] - update->x[0] : 1;
    double spread =
        fmin(gsl_stats_sd(numbers, 1, count), (quantile(sample, 0.75) - quantile(sample, 0.25)) / 1.34);
    double width = fmax(1.2 * spread * pow((double)count, -0.2), step);
    double first = numbers[0];
    double last = numbers[count - 1];
    double sum = 0;
    if (x < first - step / 2 || x > last + step / 2)
        return 0;
    for (size_t index = 0; index < count; index++) {
        double draw = numbers[index];
        if (update->posterior.whole)
            sum += (draw >= x - step / 2 && draw < x + step / 2) / step;
        else
            sum += kernel(x - draw, width) + kernel(x + draw - 2 * first, width) +
                   kernel(x + draw - 2 * last, width);
    }
    return sum / (double)count;
}

static Value value_at(const Update *update, double x) {
    return value_from_real(real_number(x), update->site.site.value.type);
}

static double prior_at(const Update *update, double x) {
    Real log_prob = {0};
    if (!update->site.kind)
        return update->prior.numbers.count ? estimate(update, &update->prior, x) : NAN;
    return distribution_log_prob(NULL, update->site.site.distribution, value_at(update, x), &log_prob,
                                 &(Error){0})
               ? exp(log_prob.number)
               : NAN;
}

/* Sets the log likelihood. If this value brings another choice into being, the choice was not the only one.
 */
static bool score_at(Update *update, size_t index, Error *error) {
    Choices choices = {0};
    Stepper stepper;
    bool scored = choices_add(&choices, update->name, value_at(update, update->x[index]), error);
    stepper_open(&stepper, update->problem, (Direction){.kept = &choices});
    Stop stop = stepper_start(&stepper);
    scored = scored && stepper_seek(&stepper, &stop, SIZE_MAX, error);
    update->likelihoods[index] = stop.kind == STOP_END ? stop.log_likelihood : -INFINITY;
    update->only_choice &= stop.choices <= 1;
    stop_free(&stop);
    stepper_close(&stepper);
    choices_free(&choices);
    return scored;
}

static double peak_of(const double *heights, size_t count) {
    double peak = -INFINITY;
    for (size_t index = 0; index < count; index++)
        peak = isfinite(heights[index]) ? fmax(peak, heights[index]) : peak;
    return peak;
}

static void scale(double *heights, size_t count, double factor) {
    for (size_t index = 0; index < count; index++)
        heights[index] *= factor;
}

static void multiply_curves(Update *update) {
    double peak = peak_of(update->likelihoods, update->count);
    double step = update->count > 1 ? update->x[1] - update->x[0] : 1;
    double mass = 0;
    for (size_t index = 0; index < update->count; index++) {
        update->likelihoods[index] = exp(update->likelihoods[index] - peak);
        update->posteriors[index] = update->priors[index] * update->likelihoods[index];
        mass += isfinite(update->posteriors[index]) ? update->posteriors[index] * step : 0;
    }
    scale(update->posteriors, update->count, 1 / mass);
}

static void divide_curves(Update *update) {
    double low = quantile(&update->posterior, RATIO_TAIL);
    double high = quantile(&update->posterior, 1 - RATIO_TAIL);
    for (size_t index = 0; index < update->count; index++) {
        double x = update->x[index];
        update->posteriors[index] = estimate(update, &update->posterior, x);
        update->likelihoods[index] =
            x >= low && x <= high ? update->posteriors[index] / update->priors[index] : NAN;
    }
}

static void add_curve(Plot *plot, const Update *update, const char *label, Mark mark, const double *heights) {
    if (!isfinite(peak_of(heights, update->count)))
        return;
    Curve *curve = plot_add_curve(plot, label, mark);
    for (size_t index = 0; index < update->count; index++)
        VECTOR_PUSH(curve->points, (Point){update->x[index], heights[index]});
}

static bool describe(Plot *plot, Update *update, Error *error) {
    lay_grid(update);
    if (!update->posterior.whole && update->x[0] == update->x[update->count - 1])
        return error_set(error, NO_SPAN, "`%s` is %g in every draw", update->name, update->x[0]);
    for (size_t index = 0; index < update->count; index++) {
        update->priors[index] = prior_at(update, update->x[index]);
        if (update->only_choice && !score_at(update, index, error))
            return false;
    }
    if (update->only_choice)
        multiply_curves(update);
    else
        divide_curves(update);
    scale(update->likelihoods, update->count,
          peak_of(update->posteriors, update->count) / peak_of(update->likelihoods, update->count));
    *plot = (Plot){.title = update->name, .from_zero = true, .discrete = update->posterior.whole};
    if (!update->only_choice)
        plot->caption =
            "The likelihood is the posterior over the prior, where there are draws enough to tell.";
    add_curve(plot, update, "posterior", MARK_AREA, update->posteriors);
    add_curve(plot, update, "likelihood (scaled)", MARK_CROSSES, update->likelihoods);
    add_curve(plot, update, "prior", MARK_DOTS, update->priors);
    return true;
}

bool plot_update(Plot *plot, const Problem *problem, Run *posterior, const char *name, Error *error) {
    Update update = {.problem = problem, .name = name};
    uint64_t seed = run_facts(posterior)->settings.seed;
    stepper_open(&update.stepper, problem, (Direction){.seed = seed});
    bool plotted = read_sample(&update.posterior, posterior, name, error) && find_site(&update, error) &&
                   (update.site.kind || draw_prior(&update, seed, error)) && describe(plot, &update, error);
    stop_free(&update.site);
    stepper_close(&update.stepper);
    free(update.posterior.numbers.items);
    free(update.prior.numbers.items);
    return plotted;
}
