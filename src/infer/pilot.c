/* Learns the pulls of a hierarchy's coordinates (see graph/centring.h) from a short chain, by differences of
   the gradient of the likelihood alone. */
#include "infer/method.h"
#include "infer/staged.h"
#include "infer/ties.h"

#include <math.h>
#include <string.h>

enum {
    PILOT_WARMUP = 300,
    CALM_STEPS = 24,
    MOST_SKIPPED = 160,
    PROBED_STEPS = 16,
    FEW_GROUPS = 32,
    CROSSINGS = 2,
    MOST_CROSSED = 1024,
    TIED_SHARE = 4
};
static const double NUDGE = 1e-4; /* of a scale */
/* Centred, a scale mixes this many times more slowly than it could before pulls pay for their arithmetic. */
static const double SLOWDOWN = 2;
static const double LEAST_PERSISTENCE = 0.3;

/* Sums over the probes, for one candidate. */
typedef struct Reading {
    double probes, curvature, slope, value, location, variance, movement;
    double whole_curvature,
        whole_slope; /* with other candidates' densities, which are all that a parent has */
} Reading;

typedef struct Pilot {
    const Staged *staged;
    Evaluator *whole, *likelihood;
    Candidate *candidates; /* those that NUTS moves, by site */
    size_t count;
    size_t *inputs; /* of the plan, by coordinate */
    size_t first_output;
    size_t input_count; /* with those of stepped choices, which a probe holds still */
    Reading *readings;
    double *crossed; /* the mean curvature between each two candidates; NULL if they are too many */
    const double
        *plain; /* the chain's position; `position` has vectors' values in place of their coordinates */
    double *shifted, *position, *nudged, *gradients, *outputs;
} Pilot;

static size_t *find_inputs(const Recording *recording) {
    size_t *inputs = NEW(size_t, recording->centring.coordinate_count);
    for (size_t coordinate = 0; coordinate < recording->centring.coordinate_count; coordinate++)
        inputs[coordinate] = recording->network ? SIZE_MAX : coordinate;
    for (size_t index = 0, next = 0; recording->network && index < recording->network->variables.count;
         index++) {
        const Variable *variable = &recording->network->variables.items[index];
        for (uint32_t input = 0; variable->treatment == TREAT_BY_NUTS && input < variable->input_count;
             input++)
            inputs[variable->first_coordinate + input] = next++;
    }
    return inputs;
}

static int compare_candidates(const void *left, const void *right) {
    const Candidate *first = left;
    const Candidate *second = right;
    if (first->site != second->site)
        return first->site < second->site ? -1 : 1;
    return first->coordinate < second->coordinate ? -1 : 1;
}

static void select_candidates(Pilot *pilot, const Centring *centring) {
    pilot->count = 0;
    for (size_t index = 0; index < centring->candidates.count; index++) {
        Candidate candidate = centring->candidates.items[index];
        if (pilot->inputs[candidate.coordinate] != SIZE_MAX)
            pilot->candidates[pilot->count++] = candidate;
    }
    qsort(pilot->candidates, pilot->count, sizeof *pilot->candidates, compare_candidates);
}

/* Its last outputs are each candidate's location and scale. */
static Plan *plan_likelihood(Sampler *sampler, Pilot *pilot, const Pull *pulls, Error *error) {
    Recording *recording =
        recording_again(sampler->recording, (Centring){.pulls = pulls, .probes = true}, error);
    if (!recording)
        return NULL;
    select_candidates(pilot, &recording->centring);
    Real *outputs = NEW(Real, 2 * pilot->count);
    for (size_t index = 0; index < pilot->count; index++) {
        outputs[2 * index] = pilot->candidates[index].location;
        outputs[2 * index + 1] = pilot->candidates[index].scale;
    }
    Elimination elimination = {};
    Graph *graph = recording_take_graph(recording, outputs, 2 * pilot->count, SIZE_MAX, &elimination, error);
    pilot->first_output = elimination.output_count;
    elimination_free(&elimination);
    free(outputs);
    recording_free(recording);
    return graph ? plan_compile(graph, sampler_passes(sampler), instruction_set_best()) : NULL;
}

static size_t site_end(const Pilot *pilot, size_t first) {
    size_t end = first;
    while (end < pilot->count && pilot->candidates[end].site == pilot->candidates[first].site)
        end++;
    return end;
}

/* Both gradients, then the outputs, into the `side` half of each buffer. False if they are not finite. */
static bool evaluate(Pilot *pilot, const double *position, size_t side) {
    size_t dimension = pilot->input_count;
    double *gradients = pilot->gradients + 2 * side * dimension;
    for (size_t input = 0; input < dimension; input++)
        pilot->shifted[input] = pilot->plain[input] + (position[input] - pilot->position[input]);
    evaluator_outputs(pilot->likelihood, position,
                      pilot->outputs + side * (pilot->first_output + 2 * pilot->count));
    return isfinite(evaluator_gradient(pilot->likelihood, position, gradients) +
                    evaluator_gradient(pilot->whole, pilot->shifted, gradients + dimension));
}

/* Random signs make the curvature between two elements average out. */
static void probe_site(Pilot *pilot, const double *position, size_t first, size_t end, Random *random) {
    size_t dimension = pilot->input_count;
    const double *before = pilot->outputs + pilot->first_output;
    const double *after = before + pilot->first_output + 2 * pilot->count;
    for (size_t input = 0; input < dimension; input++)
        pilot->nudged[input] = position[input];
    for (size_t index = first; index < end; index++)
        pilot->nudged[pilot->inputs[pilot->candidates[index].coordinate]] +=
            (random_bits(random) & 1 ? NUDGE : -NUDGE) * before[2 * index + 1];
    if (!evaluate(pilot, pilot->nudged, 1))
        return;
    for (size_t index = first; index < end; index++) {
        size_t input = pilot->inputs[pilot->candidates[index].coordinate];
        const double *slopes = pilot->gradients + input;
        double step = pilot->nudged[input] - position[input];
        double variance = before[2 * index + 1] * before[2 * index + 1];
        Reading *reading = &pilot->readings[index];
        if (step == 0)
            continue;
        reading->probes++;
        reading->curvature += (slopes[0] - slopes[2 * dimension]) / step;
        reading->slope += slopes[0];
        reading->whole_curvature += (slopes[dimension] - slopes[3 * dimension]) / step - 1 / variance;
        reading->whole_slope += slopes[dimension] + (position[input] - before[2 * index]) / variance;
        reading->value += position[input];
        reading->location += before[2 * index];
        reading->variance += variance;
        reading->movement += fabs((after[2 * index] - before[2 * index]) / step);
    }
}

/* Follows `evaluate` at the position. */
static void probe_pairs(Pilot *pilot) {
    size_t dimension = pilot->input_count;
    double *after = pilot->gradients + 2 * dimension;
    memcpy(pilot->nudged, pilot->position, dimension * sizeof(double));
    for (size_t row = 0; row < pilot->count; row++) {
        size_t input = pilot->inputs[pilot->candidates[row].coordinate];
        double step = NUDGE * pilot->outputs[pilot->first_output + 2 * row + 1];
        pilot->nudged[input] += step;
        bool finite = isfinite(evaluator_gradient(pilot->likelihood, pilot->nudged, after));
        pilot->nudged[input] = pilot->position[input];
        for (size_t column = 0; finite && column < pilot->count; column++) {
            size_t other = pilot->inputs[pilot->candidates[column].coordinate];
            if (pilot->gradients[other] != after[other])
                pilot->crossed[row * pilot->count + column] +=
                    (pilot->gradients[other] - after[other]) / (step * CROSSINGS);
        }
    }
}

/* The chain's position, with each vector's values for its coordinates. Both lists are in the order of the
 * run. */
static bool read_position(Pilot *pilot, Chain *chain, Error *error) {
    const Recording *recording = pilot->staged->recording;
    const Value *symbols = recording->recorded.values.items;
    Draw draw;
    if (!chain->draw(chain, &draw, error))
        return false;
    pilot->plain = staged_chain_position(chain);
    memcpy(pilot->position, pilot->plain, pilot->input_count * sizeof(double));
    for (size_t index = 0, quantity = 0; index < recording->centring.candidates.count; index++) {
        const Candidate *candidate = &recording->centring.candidates.items[index];
        if (!candidate->element || pilot->inputs[candidate->coordinate] == SIZE_MAX)
            continue;
        while (symbols[quantity].type != VALUE_SYMBOL || symbols[quantity].symbol != candidate->element)
            quantity++;
        pilot->position[pilot->inputs[candidate->coordinate]] = draw.values[quantity].real;
    }
    return true;
}

/* While its trajectories are cut short, the chain may be far from the posterior, as when noise still stands
   in for a trend. */
static bool settle(const Sampler *sampler, Chain *chain, Error *error) {
    for (size_t step = 0, calm = 0; step < MOST_SKIPPED && calm < CALM_STEPS; step++) {
        Draw draw;
        if (!model_goes_on(&sampler->problem->model, error) || !chain->step(chain, error) ||
            !chain->draw(chain, &draw, error))
            return false;
        calm = draw.statistics.reached_depth_limit ? 0 : calm + 1;
    }
    return true;
}

static bool fly(Sampler *sampler, Pilot *pilot, Error *error) {
    Sampler brief = *sampler;
    brief.settings.warmup = PILOT_WARMUP;
    Chain *chain = staged_chain(&brief, PILOT_CHAIN, NULL, error);
    Random random = random_stream((RandomKey){
        .seed = sampler->settings.seed, .chain = PILOT_CHAIN, .draw = START_DRAW, .particle = UINT64_MAX});
    bool flew = chain && settle(sampler, chain, error);
    for (size_t step = 0; flew && step < PROBED_STEPS; step++) {
        flew = model_goes_on(&sampler->problem->model, error) && chain->step(chain, error) &&
               read_position(pilot, chain, error);
        if (!flew || !evaluate(pilot, pilot->position, 0))
            continue;
        for (size_t first = 0; first < pilot->count; first = site_end(pilot, first))
            probe_site(pilot, pilot->position, first, site_end(pilot, first), &random);
        if (pilot->crossed && step % (PROBED_STEPS / CROSSINGS) == 0)
            probe_pairs(pilot);
    }
    if (chain)
        chain->free(chain);
    return flew;
}

static Pull as_written(const Candidate *candidate) {
    return (Pull){.applies = candidate->element, .precision = INFINITY};
}

/* A recurrence shares one precision, and is pulled towards where the pilot found it. */
static void pull_site(const Pilot *pilot, size_t first, size_t end, Pull *pulls) {
    Reading total = {};
    bool has_data = false;
    for (size_t index = first; index < end; index++) {
        total.probes += pilot->readings[index].probes;
        total.curvature += pilot->readings[index].curvature;
        total.movement += pilot->readings[index].movement;
        has_data |= pilot->readings[index].slope != 0;
    }
    bool is_recurrent = total.movement > LEAST_PERSISTENCE * total.probes;
    for (size_t index = first; index < end; index++) {
        const Reading *reading = &pilot->readings[index];
        bool is_parent = !has_data && !is_recurrent && !pilot->candidates[index].element;
        double curvature = is_parent ? reading->whole_curvature : reading->curvature;
        Pull pull = {.applies = true,
                     .precision = curvature / reading->probes,
                     .target = reading->value / reading->probes};
        if (is_recurrent)
            pull = (Pull){.applies = true,
                          .precision = total.curvature / total.probes,
                          .target = pull.target,
                          .persistence = 1};
        else
            pull.target += (is_parent ? reading->whole_slope : reading->slope) / curvature;
        if (!(pull.precision > 0 && isfinite(pull.precision + pull.target)))
            pull = (Pull){.applies = true};
        pulls[pilot->candidates[index].coordinate] = pull;
    }
}

static Tie *tie_pulls(const Pilot *pilot, Pull *pulls, bool *tied) {
    Typical *typicals = NEW(Typical, pilot->count);
    for (size_t index = 0; index < pilot->count; index++) {
        const Reading *reading = &pilot->readings[index];
        typicals[index] = (Typical){reading->value / reading->probes, reading->slope / reading->probes,
                                    reading->location / reading->probes, reading->variance / reading->probes};
    }
    Tie *ties =
        ties_find(&(Crossing){pilot->count, pilot->candidates, typicals, pilot->crossed}, pulls, tied);
    free(typicals);
    return ties;
}

/* Takes a site's pulls back unless they pay. */
static bool keep_pulls(const Pilot *pilot, size_t first, size_t end, const bool *tied, Pull *pulls) {
    double information = 0;
    size_t tied_count = 0;
    for (size_t index = first; index < end; index++) {
        const Reading *reading = &pilot->readings[index];
        double strength =
            pulls[pilot->candidates[index].coordinate].precision * reading->variance / reading->probes;
        information += strength > 0 ? pow(strength / (1 + strength), 2) : 0;
        tied_count += tied[index];
    }
    bool applies = end - first <= FEW_GROUPS || TIED_SHARE * tied_count >= end - first ||
                   (double)(end - first) > SLOWDOWN * information;
    for (size_t index = first; !applies && index < end; index++)
        pulls[pilot->candidates[index].coordinate] = as_written(&pilot->candidates[index]);
    return applies;
}

static bool learn_pulls(Sampler *sampler, Pilot *pilot, Pull *pulls, bool *changed, Error *error) {
    Plan *plan = plan_likelihood(sampler, pilot, pulls, error);
    if (!plan)
        return false;
    size_t dimension = pilot->input_count = plan_facts(plan).input_count;
    pilot->staged = sampler->staged;
    pilot->whole = evaluator_new_shared(sampler->staged->plan, sampler->problem->sharing);
    pilot->likelihood = evaluator_new_shared(plan, sampler->problem->sharing);
    pilot->readings = NEW(Reading, pilot->count);
    pilot->position = NEW(double, 7 * dimension + 2 * plan_facts(plan).output_count);
    pilot->shifted = pilot->position + dimension;
    pilot->nudged = pilot->shifted + dimension;
    pilot->gradients = pilot->nudged + dimension;
    pilot->outputs = pilot->gradients + 4 * dimension;
    pilot->crossed = pilot->count <= MOST_CROSSED ? NEW(double, pilot->count * pilot->count) : NULL;
    bool *tied = NEW(bool, pilot->count);
    bool flew = fly(sampler, pilot, error);
    for (size_t first = 0; flew && first < pilot->count; first = site_end(pilot, first))
        pull_site(pilot, first, site_end(pilot, first), pulls);
    if (flew && pilot->crossed)
        sampler->ties = tie_pulls(pilot, pulls, tied);
    for (size_t first = 0; flew && first < pilot->count; first = site_end(pilot, first))
        *changed |=
            keep_pulls(pilot, first, site_end(pilot, first), tied, pulls) || pilot->candidates[first].element;
    free(tied);
    free(pilot->crossed);
    free(pilot->position);
    free(pilot->readings);
    evaluator_free(pilot->likelihood);
    evaluator_free(pilot->whole);
    plan_free(plan);
    return flew;
}

static bool restage(Sampler *sampler, Error *error) {
    Recording *recording = recording_again(sampler->recording, (Centring){.pulls = sampler->pulls}, error);
    if (!recording)
        return false;
    staged_free(sampler->staged);
    sampler->staged = NULL;
    recording_free(sampler->recording);
    sampler->recording = recording;
    return sampler_stage(sampler, SIZE_MAX, error);
}

bool sampler_recentre(Sampler *sampler, Error *error) {
    const Centring *centring = &sampler->recording->centring;
    if (!centring->candidates.count || !sampler->staged || !sampler->staged->dimension ||
        !(sampler_passes(sampler) & PASS_RECENTRE))
        return true;
    Pull *pulls = sampler->pulls = NEW(Pull, centring->coordinate_count);
    Pilot pilot = {.inputs = find_inputs(sampler->recording),
                   .candidates = NEW(Candidate, centring->candidates.count)};
    select_candidates(&pilot, centring);

    for (size_t index = 0; index < pilot.count; index++) {
        pulls[pilot.candidates[index].coordinate] = as_written(&pilot.candidates[index]);
    }
    bool changed = false;
    bool done = (!pilot.count || learn_pulls(sampler, &pilot, pulls, &changed, error)) &&
                (!changed || restage(sampler, error));
    free(pilot.candidates);
    free(pilot.inputs);
    return done;
}
