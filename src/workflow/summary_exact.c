/* A quantity's figures from its closed form. */
#include "workflow/summary.h"

#include <gsl/gsl_cdf.h>
#include <gsl/gsl_errno.h>
#include <gsl/gsl_roots.h>
#include <math.h>
#include <string.h>

enum { MOST_ITERATIONS = 100, LOWEST_LOG_TAIL = -256 };

static const double ROOT_TOLERANCE = 1e-12, ROUNDING = 1e-12;

/* A Gamma of rate 1, or a Beta that leans to 0: either way, the HDI leaves out less below than above. */
typedef struct Skewed {
    Value distribution;
    double shape, other_shape; /* the latter is 0 for a Gamma */
    double mass;
} Skewed;

static double quantile(const Skewed *skewed, double level) {
    Value result = value_real(NAN);
    Error impossible;
    if (skewed->distribution.type)
        distribution_cumulative(NULL, skewed->distribution.distribution, CUMULATIVE_QUANTILE,
                                value_real(level), &result, &impossible);
    return value_to_double(result);
}

/* `log_tail` is the log of the mass below the interval, as a share of what equal tails would leave. */
static void interval_at(const Skewed *skewed, double log_tail, double *low, double *high) {
    double below = (1 - skewed->mass) / 2 * exp(log_tail);
    *low = quantile(skewed, below);
    *high = quantile(skewed, below + skewed->mass);
}

/* The log density at the lower end, less that at the upper. */
static double imbalance(double log_tail, void *context) {
    const Skewed *skewed = context;
    double low = 0;
    double high = 0;
    interval_at(skewed, log_tail, &low, &high);
    return (skewed->shape - 1) * log(low / high) +
           (skewed->other_shape ? (skewed->other_shape - 1) * (log1p(-low) - log1p(-high)) : high - low);
}

static double balance(Skewed *skewed) {
    if (skewed->shape == skewed->other_shape && skewed->shape >= 1)
        return 0;
    if (skewed->shape <= 1)
        return -INFINITY;
    double lower = -1;
    while (lower >= LOWEST_LOG_TAIL && imbalance(lower, skewed) > 0)
        lower *= 4;
    if (lower < LOWEST_LOG_TAIL)
        return -INFINITY;
    gsl_root_fsolver *solver = memory_check(gsl_root_fsolver_alloc(gsl_root_fsolver_brent));
    gsl_function function = {imbalance, skewed};
    double root = 0; /* stands if the skew is lost in rounding */
    bool sound = gsl_root_fsolver_set(solver, &function, lower, 0) == GSL_SUCCESS;
    for (int step = 0; sound && step < MOST_ITERATIONS; step++) {
        sound = gsl_root_fsolver_iterate(solver) == GSL_SUCCESS &&
                gsl_root_fsolver_x_upper(solver) - gsl_root_fsolver_x_lower(solver) > ROOT_TOLERANCE;
        root = gsl_root_fsolver_root(solver);
    }
    gsl_root_fsolver_free(solver);
    return root;
}

/* No value if the parameters are impossible. */
static Value make_distribution(const char *kind, double first, double second) {
    const Argument arguments[] = {{NULL, value_real(first)}, {NULL, value_real(second)}};
    Value distribution = NO_VALUE;
    distribution_new(NULL, distribution_kind_named(kind), arguments, COUNT_OF(arguments), &distribution,
                     &(Error){});
    return distribution;
}

static void locate(Skewed skewed, const char *kind, ColumnSummary *figures) {
    skewed.distribution = make_distribution(kind, skewed.shape, skewed.other_shape ? skewed.other_shape : 1);
    figures->median = quantile(&skewed, 0.5);
    interval_at(&skewed, balance(&skewed), &figures->hdi_low, &figures->hdi_high);
    value_release(skewed.distribution);
}

static void describe_beta(double alpha, double beta, double mass, ColumnSummary *figures) {
    figures->mode = alpha > 1 && beta > 1 ? (alpha - 1) / (alpha + beta - 2)
                    : alpha == beta       ? NAN
                                          : (double)(alpha > beta);
    figures->mean = alpha / (alpha + beta);
    figures->sd = sqrt(alpha * beta / (alpha + beta + 1)) / (alpha + beta);
    locate((Skewed){.shape = fmin(alpha, beta), .other_shape = fmax(alpha, beta), .mass = mass}, "Beta",
           figures);
    if (alpha <= beta)
        return;
    double low = 1 - figures->hdi_high;
    figures->hdi_high = 1 - figures->hdi_low;
    figures->hdi_low = low;
    figures->median = 1 - figures->median;
}

static void describe_gamma(double shape, double rate, double mass, ColumnSummary *figures) {
    locate((Skewed){.shape = shape, .mass = mass}, "Gamma", figures);
    figures->mode = fmax(shape - 1, 0) / rate;
    figures->mean = shape / rate;
    figures->sd = sqrt(shape) / rate;
    figures->median /= rate;
    figures->hdi_low /= rate;
    figures->hdi_high /= rate;
}

static void describe_normal(double mean, double sd, double mass, ColumnSummary *figures) {
    double reach = sd * gsl_cdf_ugaussian_Qinv((1 - mass) / 2);
    figures->mean = figures->median = figures->mode = mean;
    figures->sd = sd;
    figures->hdi_low = mean - reach;
    figures->hdi_high = mean + reach;
}

static const struct Describer {
    const char *kind;
    void (*describe)(double first, double second, double mass, ColumnSummary *figures);
} DESCRIBERS[] = {{"Beta", describe_beta}, {"Gamma", describe_gamma}, {"Normal", describe_normal}};

static void find_quantiles(Variable *variable, const ClosedForm *form, Fractions levels) {
    Skewed posterior = {.distribution =
                            make_distribution(form->kind, form->parameters[0], form->parameters[1])};
    for (size_t index = 0; index < levels.count; index++)
        variable->quantiles[index] = quantile(&posterior, levels.items[index]);
    value_release(posterior.distribution);
}

static bool describe_distribution(Variable *variable, const ClosedForm *form, const Summary *summary) {
    double mass = summary->hdi_mass;
    for (size_t index = 0; index < COUNT_OF(DESCRIBERS); index++)
        if (!strcmp(form->kind, DESCRIBERS[index].kind)) {
            DESCRIBERS[index].describe(form->parameters[0], form->parameters[1], mass, &variable->figures);
            variable->figures.constant = false;
            variable->figures.interval_count = 0;
            if (variable->quantiles)
                find_quantiles(variable, form, summary->levels);
            return true;
        }
    return false;
}

static void describe_table(Variable *variable, const ClosedForm *form, const Summary *summary) {
    Value *labels = NEW(Value, form->count);
    double *numbers = NEW(double, form->count);
    double *weights = NEW(double, form->count);
    size_t count = 0;
    double present = 0;
    for (size_t index = 0; index < form->count; index++) {
        if (!(form->probabilities[index] > 0))
            continue;
        Value outcome = labels[count] = form->outcomes[index];
        variable->types |= 1U << outcome.type;
        numbers[count] = value_is_number(outcome) ? value_to_double(outcome) : NAN;
        present += weights[count++] = form->probabilities[index];
    }
    variable->present = present < 1 - ROUNDING * sqrt((double)count) ? present : 1;
    ColumnSummary drawn = variable->figures;
    if (variable->types & 1U << VALUE_TEXT)
        free(variable_share_labels(variable, labels, weights, count));
    else
        variable->figures = stats_describe(numbers, weights, count, summary->hdi_mass);
    variable_find_quantiles(variable, numbers, weights, count, summary->levels);
    variable->figures.ess_bulk = drawn.ess_bulk;
    variable->figures.ess_tail = drawn.ess_tail;
    variable->figures.rhat = drawn.rhat;
    free(labels);
    free(numbers);
    free(weights);
}

void variable_make_exact(Variable *variable, const ClosedForm *form, const Summary *summary) {
    if (!form->kind)
        describe_table(variable, form, summary);
    else if (!describe_distribution(variable, form, summary))
        return;
    variable->form = form;
    variable->figures.mcse = 0;
}

Phrase variable_posterior(const Variable *variable, int digits) {
    Buffer text = {};
    const ClosedForm *form = variable->form;
    if (form && form->kind)
        buffer_format(&text, "%s(%.*g, %.*g)", form->kind, digits, form->parameters[0], digits,
                      form->parameters[1]);
    return phrase_take(&text);
}
