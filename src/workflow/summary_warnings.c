#include "workflow/summary.h"

#include <gsl/gsl_cdf.h>
#include <inttypes.h>
#include <math.h>

enum { NAMES_SHOWN = 3, ESS_FOR_A_CHAIN = 100, CHAINS_COUNTED = 4, FEWEST_DRAWS = 4 };

static const double RHAT_FINE = 1.01, RHAT_BAD = 1.05, PARETO_BAD = 0.7;
/* How often chance alone may give a healthy run an R-hat warning. */
static const double FALSE_ALARMS = 0.005;

/* The variables that have one kind of trouble. The worst is the one with the highest severity. */
typedef struct Suspects {
    size_t count;
    const Variable *worst;
    double severity;
    const char *families[NAMES_SHOWN]; /* the first few, each by its first suspect */
    const char *names[NAMES_SHOWN];
    size_t family_count;
} Suspects;

static void suspect(Suspects *suspects, const Variable *variable, double severity) {
    if (!suspects->count++ || severity > suspects->severity) {
        suspects->worst = variable;
        suspects->severity = severity;
    }
    size_t known = suspects->family_count;
    if (known < NAMES_SHOWN && (!known || suspects->families[known - 1] != variable->quantity->family)) {
        suspects->families[known] = variable->quantity->family;
        suspects->names[suspects->family_count++] = variable->quantity->name;
    }
}

/* Such as "`mu`, `a[3]` and 12 more". */
static Phrase list_suspects(const Suspects *suspects) {
    Buffer text = {};
    for (size_t index = 0; index < suspects->family_count; index++) {
        const char *joint = index + 1 == suspects->count ? " and " : ", ";
        buffer_format(&text, "%s`%s`", index ? joint : "", suspects->names[index]);
    }
    if (suspects->count > suspects->family_count)
        buffer_format(&text, " and %zu more", suspects->count - suspects->family_count);
    return phrase_take(&text);
}

static Error *new_warning(Summary *summary) {
    VECTOR_PUSH(summary->warnings, (Error){});
    return &summary->warnings.items[summary->warnings.count - 1];
}

static double least_ess(const Variable *variable) {
    return fmin(variable->figures.ess_bulk, variable->figures.ess_tail);
}

static double wanted_ess(const Settings *settings) {
    return ESS_FOR_A_CHAIN * fmin((double)settings->chains, CHAINS_COUNTED);
}

/* Among m half-chains that agree, 2 (R-hat - 1) ESS (m - 1) / m is at most about chi-squared with m - 1
   degrees of freedom. This is the (R-hat - 1) ESS that the largest of the run's R-hats seldom passes. */
static double rhat_by_chance(const Summary *summary) {
    double halves = 2 * (double)summary->facts->settings.chains;
    /* R-hat is the larger of two figures, for location and for scale. */
    double tail = FALSE_ALARMS / (2 * (double)summary->variables.count);
    /* Wilson and Hilferty's cube, as GSL's own quantile can fail to converge. */
    double spread = 2 / (9 * (halves - 1));
    return halves * pow(1 - spread + gsl_cdf_ugaussian_Qinv(tail) * sqrt(spread), 3) / 2;
}

static void check_rhat(Summary *summary) {
    double chance = rhat_by_chance(summary);
    Suspects suspects = {};
    for (size_t index = 0; index < summary->variables.count; index++) {
        const Variable *variable = &summary->variables.items[index];
        double ess = fmax(least_ess(variable), wanted_ess(&summary->facts->settings) * variable->present);
        double limit = fmin(fmax(1 + chance / ess, RHAT_FINE), RHAT_BAD);
        if (variable->present >= SUMMARY_RARE && variable->figures.rhat > limit)
            suspect(&suspects, variable, variable->figures.rhat);
    }
    if (!suspects.count)
        return;
    Error *warning = new_warning(summary);
    error_set(warning, NO_SPAN,
              "the %s disagree about %s (R-hat reaches %.3g), so do not trust these results",
              summary->facts->settings.chains > 1 ? "chains" : "halves of the chain",
              list_suspects(&suspects).text, suspects.severity);
    error_hint(warning, "try a longer --warmup and more --draws; if it stays, the posterior may have several "
                        "peaks, or parameters that the data cannot tell apart and that need firmer priors");
}

static void check_ess(Summary *summary) {
    const Settings *settings = &summary->facts->settings;
    double wanted = wanted_ess(settings);
    Suspects suspects = {};
    for (size_t index = 0; index < summary->variables.count; index++) {
        const Variable *variable = &summary->variables.items[index];
        if (variable->present >= SUMMARY_RARE && least_ess(variable) < wanted * variable->present)
            suspect(&suspects, variable, wanted * variable->present / least_ess(variable));
    }
    if (!suspects.count)
        return;
    Error *warning = new_warning(summary);
    error_set(
        warning, NO_SPAN,
        "too few effective draws for %s (as low as %.0f, where %.0f are wanted), so means and intervals "
        "are rough",
        list_suspects(&suspects).text, floor(least_ess(suspects.worst)), wanted * suspects.worst->present);
    double draws = 1.5 * suspects.severity * (double)summary->facts->total_draws / (double)settings->chains;
    double unit = pow(10, floor(log10(draws)));
    error_hint(warning, "try --%s %.0f", summary->draws == DRAWS_WEIGHTED ? "particles" : "draws",
               ceil(draws / unit) * unit);
}

/* A stuck chain keeps its random start. An exact 0 or 1 is fixed by a support, as in a Cholesky factor. */
static bool is_stuck(const Variable *variable) {
    return variable->figures.constant && variable->figures.mean != 0 && variable->figures.mean != 1 &&
           variable->present == 1 && variable->quantity->role == QUANTITY_CHOICE &&
           variable->types == 1U << VALUE_REAL;
}

static void check_values(Summary *summary, bool from_chains) {
    Suspects nonfinite = {};
    Suspects stuck = {};
    for (size_t index = 0; index < summary->variables.count; index++) {
        const Variable *variable = &summary->variables.items[index];
        if (variable->figures.nonfinite)
            suspect(&nonfinite, variable, 0);
        if (from_chains && is_stuck(variable))
            suspect(&stuck, variable, 0);
    }
    if (nonfinite.count) {
        Error *warning = new_warning(summary);
        error_set(warning, NO_SPAN, "some draws of %s are infinite or not a number",
                  list_suspects(&nonfinite).text);
        error_hint(warning,
                   "look for a division by zero, an overflow, or the log or root of a negative number");
    }
    if (stuck.count) {
        Error *warning = new_warning(summary);
        error_set(warning, NO_SPAN, "the sampler never moved %s", list_suspects(&stuck).text);
        error_hint(warning, "unless the model allows only that value, try a longer --warmup, more --chains, "
                            "or softer conditions");
    }
}

static void check_trajectories(Summary *summary) {
    const RunFacts *facts = summary->facts;
    if (facts->divergences) {
        Error *warning = new_warning(summary);
        error_set(warning, NO_SPAN,
                  "%" PRIu64 " of %zu draws diverged: the sampler met a region too narrow to follow, so the "
                  "results may be biased",
                  facts->divergences, facts->total_draws);
        error_hint(warning,
                   "try --target-accept %s or firmer priors on scales; write a group effect as "
                   "`mu + tau * z` with `z ~ Normal(0, 1)`",
                   facts->settings.target_acceptance < 0.95 ? "0.95" : "0.999");
    }
    if (facts->depth_limit_hits * 100 > facts->total_draws) {
        Error *warning = new_warning(summary);
        error_set(warning, NO_SPAN,
                  "%" PRIu64
                  " of %zu draws were cut short at the tree depth limit, which makes sampling slow",
                  facts->depth_limit_hits, facts->total_draws);
        error_hint(warning, "try a higher --max-depth; centre and scale the predictors, and give firmer "
                            "priors to parameters that the data cannot tell apart");
    }
}

/* Fewer draws can bear less of a tail. */
static void check_pareto_k(Summary *summary) {
    const RunFacts *facts = summary->facts;
    bool weighted = summary->draws == DRAWS_WEIGHTED;
    double limit = weighted ? fmin(1 - 1 / log10((double)facts->total_draws), PARETO_BAD) : PARETO_BAD;
    if (!facts->findings.has_pareto_k || !(facts->findings.pareto_k > limit))
        return;
    Error *warning = new_warning(summary);
    error_set(warning, NO_SPAN, "%s (Pareto k is %.2f, above %.2g), so do not trust these results",
              weighted ? "a few particles carry most of the weight"
                       : "the approximation is far from the posterior",
              facts->findings.pareto_k, limit);
    error_hint(warning, "%sleave the method to `auto`",
               weighted ? "try more --particles or `--method smc`, or " : "");
}

static void check_weights(Summary *summary) {
    if (summary->weights_ess >= FEWEST_DRAWS) {
        check_ess(summary);
    } else if (summary->facts->total_draws) {
        Error *warning = new_warning(summary);
        error_set(warning, NO_SPAN, "the weights are worth only %.1f draws, so do not trust these results",
                  summary->weights_ess);
        error_hint(warning, "try more --particles, or leave the method to `auto`");
    }
}

static void check_complete(Summary *summary) {
    const RunFacts *facts = summary->facts;
    if (!facts->complete)
        error_set(new_warning(summary), NO_SPAN, "this run stopped after %zu of %zu draws%s%s",
                  facts->total_draws, facts->settings.chains * facts->settings.draws,
                  *facts->failure ? ": " : "", facts->failure);
}

void summary_diagnose(Summary *summary) {
    const RunFacts *facts = summary->facts;
    bool from_chains = facts->kind == RUN_FIT && summary->draws == DRAWS_CHAINED;
    bool enough = facts->total_draws >= FEWEST_DRAWS * facts->settings.chains;
    check_complete(summary);
    check_trajectories(summary);
    check_values(summary, from_chains && enough);
    check_pareto_k(summary);
    if (summary->draws == DRAWS_WEIGHTED)
        check_weights(summary);
    if (!from_chains || !summary->variables.count)
        return;
    if (enough) {
        check_rhat(summary);
        check_ess(summary);
    } else {
        Error *warning = new_warning(summary);
        error_set(warning, NO_SPAN, "there are too few draws to tell whether the chains have settled");
        error_hint(warning, "try --draws 1000");
    }
}
