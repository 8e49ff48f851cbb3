#include "infer/approximate/approximate.h"

#include "infer/approximate/curvature.h"
#include "infer/approximate/mode.h"
#include "infer/approximate/variational.h"
#include "stats/stats.h"

#include <gsl/gsl_statistics_double.h>
#include <math.h>

/* Limits on the coordinates. A dense normal costs their square for each draw, and their cube to factor. */
enum { MOST_FOR_LAPLACE = 2000, MOST_FOR_FULL_RANK = 500, USUAL_FOR_FULL_RANK = 100 };
enum { CHECKING_DRAWS = 4000, DRAWS_AT_A_MODE = 1000 };
static const double CAUTIOUS_SCALE = 0.3, VAST_SCALE = 1000, EVEN_WEIGHTS = 0.02;

/* One method's work. */
typedef struct Fitting {
    Sampler *sampler;
    Terrain terrain;
    size_t dimension;
    Mode mode;
    Gaussian *gaussian;
    Warnings *warnings;
    Error *error;
} Fitting;

static Error *add_warning(Fitting *fitting) {
    VECTOR_PUSH(*fitting->warnings, (Error){});
    return &fitting->warnings->items[fitting->warnings->count - 1];
}

static bool describe_spike(Owner owner, const char *consequence, Error *error) {
    error_set(error, owner.span, "the density grows without limit as `%s` nears an end of its range, so %s",
              owner_name(owner).text, consequence);
    return error_hint(
        error, "if it is the scale of other choices, write those as `mean + scale * z` with `z ~ Normal(0, "
               "1)`; or use `--method nuts` or `--method vi`, which need no mode");
}

static bool describe_stall(const Fitting *fitting, Error *error) {
    const Node *wall = fitting->sampler->recording->wall;
    error_set(error, wall ? wall->span : fitting->mode.culprit.span,
              "the search for the mode stopped where the density still slopes along `%s`",
              owner_name(fitting->mode.culprit).text);
    return error_hint(
        error, "the density may have a kink or a wall there, as from `abs`, `if`, `condition` or a Laplace "
               "prior; `--method nuts` and `--method mh` need no mode");
}

static bool describe_edge(Owner owner, Error *error) {
    error_set(error, owner.span, "the mode has `%s` on the boundary of its range", owner_name(owner).text);
    return error_hint(error, "most of the posterior may lie far from there; `--method nuts` shows where");
}

static bool describe_flat(Fitting *fitting, const double *curvature, Error *error) {
    size_t coordinate = curvature_flat_coordinate(curvature, fitting->dimension);
    Owner *owners = terrain_owners(&fitting->terrain, fitting->mode.spot.position),
          owner = owners[coordinate];
    bool far_out = false; /* a simplex's coordinates near its boundary together */
    for (size_t index = 0; index < fitting->dimension; index++)
        far_out |=
            owners[index].address == owner.address && fabs(fitting->mode.spot.position[index]) > FAR_OUT;
    free(owners);
    if (owner.bounded && far_out)
        return describe_edge(owner, error);
    error_set(error, owner.span, "the density has no single peak: it is level in a direction that moves `%s`",
              owner_name(owner).text);
    return error_hint(error, "give that choice a prior with a peak, or use `--method nuts`");
}

/* The normal with the curvature at the mode. False, and described in `flat`, if there is none. */
static bool take_curvature(Fitting *fitting, Error *flat) {
    double *curvature = curvature_measure(&fitting->terrain.hill, &fitting->mode.spot);
    double *root = fitting->terrain.hill.failed ? NULL : curvature_factor(curvature, fitting->dimension, 0);
    if (root) {
        gaussian_free(fitting->gaussian);
        *fitting->gaussian = gaussian_from_curvature(&fitting->mode.spot, fitting->dimension, root);
    } else if (!fitting->terrain.hill.failed) {
        describe_flat(fitting, curvature, flat);
    }
    free(curvature);
    free(root);
    return root;
}

static void warn_of_other_modes(Fitting *fitting) {
    const Mode *mode = &fitting->mode;
    if (mode->passed_spike && mode->ending != ENDING_UNBOUNDED)
        describe_spike(mode->spike, "the mode that was found is only a local one", add_warning(fitting));
    if (!mode->has_rival)
        return;
    Error *warning = add_warning(fitting);
    error_set(warning, NO_SPAN,
              "the density has several modes, and only the highest that %zu starts led to is used",
              mode->starts);
    error_hint(warning, "another seed may find a higher one; `--method smc` weighs all modes");
}

/* Towards a boundary that several coordinates share, the density levels off, and so the normal is vast. */
static void warn_of_shared_edge(Fitting *fitting) {
    size_t dimension = fitting->dimension;
    Owner *owners = terrain_owners(&fitting->terrain, fitting->mode.spot.position);
    for (size_t entry = 0; entry < dimension * dimension; entry++)
        if (owners[entry % dimension].bounded && fabs(fitting->gaussian->factor[entry]) > VAST_SCALE) {
            describe_edge(owners[entry % dimension], add_warning(fitting));
            break;
        }
    free(owners);
}

static void inspect_peak(Fitting *fitting) {
    Error flat;
    if (take_curvature(fitting, &flat)) {
        warn_of_shared_edge(fitting);
    } else if (!fitting->terrain.hill.failed) {
        *add_warning(fitting) = flat;
        fitting->mode.has_rival = false; /* the starts ended along one ridge */
    }
}

static void warn_if_atypical(Fitting *fitting) {
    Owner owner = {};
    if (!mode_is_atypical(&fitting->terrain, &fitting->mode, &owner))
        return;
    Error *warning = add_warning(fitting);
    error_set(warning, owner.span, "most of the posterior has `%s` far from its value at the mode",
              owner_name(owner).text);
    error_hint(warning,
               "the joint mode of a scale and many choices under it is a poor estimate; use `--method "
               "nuts` or `--method vi`");
}

static bool fit_map(Fitting *fitting) {
    const Mode *mode = &fitting->mode;
    Sampler *sampler = fitting->sampler;
    if (mode->ending == ENDING_UNBOUNDED)
        return describe_spike(mode->culprit, "it has no mode", fitting->error);
    if (mode->ending == ENDING_STALLED)
        describe_stall(fitting, add_warning(fitting));
    else if (mode->ending == ENDING_ON_EDGE)
        describe_edge(mode->culprit, add_warning(fitting));
    else if (fitting->dimension <= MOST_FOR_FULL_RANK)
        inspect_peak(fitting);
    if (mode->ending == ENDING_AT_PEAK)
        warn_if_atypical(fitting);
    warn_of_other_modes(fitting);
    if (sampler->staged->network && sampler->settings.draws == 1)
        sampler->settings.draws = DRAWS_AT_A_MODE;
    snprintf(sampler->findings.note, NOTE_SIZE,
             "Approximate: the highest point of the density, where its logarithm is %.6g%s.",
             mode->spot.height,
             sampler->staged->network ? "; discrete choices are drawn given that point" : "");
    return true;
}

/* Of importance weights whose mean is 1. */
static double weight_variance(const double *log_weights, size_t count) {
    double most = gsl_stats_max(log_weights, 1, count), sum = 0, squares = 0;
    for (size_t index = 0; index < count; index++) {
        double weight = exp(log_weights[index] - most);
        sum += weight;
        squares += weight * weight;
    }
    return (double)count * squares / (sum * sum) - 1;
}

/* Weights that hardly vary show a close match, and the shape of their tail is then mostly noise. */
static void find_pareto_k(Fitting *fitting) {
    Terrain *terrain = &fitting->terrain;
    RandomKey key = terrain_key(terrain, FRESH_STREAM);
    key.draw = 1;
    double *ratios = gaussian_log_ratios(fitting->gaussian, terrain, key, CHECKING_DRAWS);
    Findings *findings = &fitting->sampler->findings;
    findings->pareto_k =
        weight_variance(ratios, CHECKING_DRAWS) > EVEN_WEIGHTS ? stats_pareto_k(ratios, CHECKING_DRAWS) : NAN;
    findings->has_pareto_k = !isnan(findings->pareto_k);
    free(ratios);
}

static bool check_smooth(Fitting *fitting) {
    size_t kinked = curvature_kinked_coordinate(&fitting->terrain.hill, &fitting->mode.spot);
    if (kinked == fitting->dimension)
        return true;
    Owner *owners = terrain_owners(&fitting->terrain, fitting->mode.spot.position), owner = owners[kinked];
    free(owners);
    error_set(fitting->error, owner.span,
              "`laplace` needs a smooth peak, but the density has a kink or a spike along `%s`",
              owner_name(owner).text);
    return error_hint(fitting->error, "use `--method nuts` or `--method vi`, which need no mode");
}

static bool fit_laplace(Fitting *fitting) {
    const Mode *mode = &fitting->mode;
    if (mode->ending == ENDING_UNBOUNDED || mode->ending == ENDING_ON_EDGE) {
        error_set(fitting->error, mode->culprit.span,
                  "`laplace` needs a peak, but the density keeps rising as `%s` nears an end of its range",
                  owner_name(mode->culprit).text);
        return error_hint(fitting->error, "use `--method nuts` or `--method vi`, which need no mode");
    }
    if (mode->ending == ENDING_STALLED)
        return describe_stall(fitting, fitting->error);
    if (!take_curvature(fitting, fitting->error) || !check_smooth(fitting))
        return false;
    warn_of_other_modes(fitting);
    find_pareto_k(fitting);
    Findings *findings = &fitting->sampler->findings;
    findings->has_evidence = true;
    findings->log_evidence = mode->spot.height + gaussian_log_volume(fitting->gaussian);
    findings->log_evidence_error = NAN;
    snprintf(findings->note, NOTE_SIZE,
             "Approximate: the draws come from a normal at the mode, and so does the evidence.");
    return true;
}

/* Without a peak it starts afresh, since the search may have gone deep into a funnel. */
static void start_variational(Fitting *fitting, bool dense) {
    Spot *spot = &fitting->mode.spot;
    Error flat;
    bool has_peak = fitting->mode.ending == ENDING_AT_PEAK;
    if (has_peak && dense && take_curvature(fitting, &flat))
        return;
    if (!has_peak && fitting->mode.ending != ENDING_STALLED)
        terrain_start(&fitting->terrain, 0, spot->position);
    for (size_t index = 0; !has_peak && index < fitting->dimension; index++)
        spot->scales[index] = CAUTIOUS_SCALE;
    gaussian_free(fitting->gaussian);
    *fitting->gaussian = gaussian_at(spot, fitting->dimension, dense);
}

/* A wall squeezes the normal until all its draws are on one side, which may leave a point. */
static bool check_convergence(Fitting *fitting, const Bound *bound) {
    const Node *wall = fitting->sampler->recording->wall;
    if (wall && !bound->reached_top) {
        error_set(fitting->error, wall->span,
                  "`vi` fits a normal, but this line puts a wall in the density where the normal would lie");
        return error_hint(fitting->error,
                          "use `--method mh`, or build the bound into the prior with `Truncated`");
    }
    if (bound->reached_top && bound->generalises)
        return true;
    Error *warning = add_warning(fitting);
    error_set(warning, NO_SPAN, "`vi` has not converged: %s",
              bound->reached_top ? "the ELBO is lower on fresh draws than on those it was fitted to"
                                 : "the search stopped where the ELBO still slopes");
    error_hint(warning, "do not rely on these draws; use `--method nuts`");
    return true;
}

static bool fit_variational(Fitting *fitting) {
    NormalFamily family = fitting->sampler->settings.family;
    Bound bound;
    start_variational(fitting, family == FAMILY_FULL_RANK);
    if (!variational_fit(&fitting->terrain, fitting->gaussian, &bound) || !check_convergence(fitting, &bound))
        return false;
    if (bound.reached_top && fitting->mode.has_rival)
        warn_of_other_modes(fitting);
    find_pareto_k(fitting);
    snprintf(fitting->sampler->findings.note, NOTE_SIZE,
             "Approximate: the draws come from a %s normal. The ELBO, a lower bound on the log evidence, is "
             "%.3f +- %.2g.",
             normal_family_name(family), bound.value, bound.error);
    return true;
}

static bool stage(Sampler *sampler, Warnings *warnings, Error *error) {
    Approximation *approximation = sampler->approximation = NEW(Approximation, 1);
    approximation->problem = *sampler->problem;
    approximation->problem.omits_jacobians = sampler->settings.method == METHOD_MAP;
    sampler->problem = &approximation->problem;
    return prepare_gradients(sampler, warnings, error);
}

static bool check_size(const Sampler *sampler, const char *what, size_t limit, const char *advice,
                       Error *error) {
    if (sampler->staged->dimension <= limit)
        return true;
    error_set(error, NO_SPAN, "%s takes up to %zu continuous unknowns, but the model has %zu", what, limit,
              sampler->staged->dimension);
    return error_hint(error, "use `%s` or `--method nuts`, which have no such limit", advice);
}

static bool run(Sampler *sampler, bool (*fit)(Fitting *fitting), Warnings *warnings, Error *error) {
    Fitting fitting = {.sampler = sampler,
                       .dimension = sampler->staged->dimension,
                       .gaussian = &sampler->approximation->gaussian,
                       .warnings = warnings,
                       .error = error};
    terrain_open(&fitting.terrain, sampler->problem, sampler->staged, sampler->settings.seed, error);
    bool fitted = mode_find(&fitting.terrain, &fitting.mode);
    if (fitted)
        *fitting.gaussian = gaussian_at(&fitting.mode.spot, fitting.dimension, false);
    fitted = fitted && fit(&fitting) && !fitting.terrain.hill.failed;
    sampler->approximation->gradients = fitting.terrain.counts.gradients;
    spot_free(&fitting.mode.spot);
    terrain_close(&fitting.terrain);
    return fitted;
}

bool prepare_map(Sampler *sampler, Warnings *warnings, Error *error) {
    return stage(sampler, warnings, error) && (sampler->only_plans || run(sampler, fit_map, warnings, error));
}

bool prepare_laplace(Sampler *sampler, Warnings *warnings, Error *error) {
    return stage(sampler, warnings, error) &&
           check_size(sampler, "`laplace`", MOST_FOR_LAPLACE, "--method vi", error) &&
           (sampler->only_plans || run(sampler, fit_laplace, warnings, error));
}

bool prepare_variational(Sampler *sampler, Warnings *warnings, Error *error) {
    if (!stage(sampler, warnings, error) || !sampler_recentre(sampler, error))
        return false;
    NormalFamily *family = &sampler->settings.family;
    if (*family == FAMILY_BY_SIZE)
        *family = sampler->staged->dimension <= USUAL_FOR_FULL_RANK ? FAMILY_FULL_RANK : FAMILY_MEAN_FIELD;
    return (*family == FAMILY_MEAN_FIELD ||
            check_size(sampler, "full-rank `vi`", MOST_FOR_FULL_RANK, "--family mean-field", error)) &&
           (sampler->only_plans || run(sampler, fit_variational, warnings, error));
}

void approximation_free(Approximation *approximation) {
    if (approximation)
        gaussian_free(&approximation->gaussian);
    free(approximation);
}
