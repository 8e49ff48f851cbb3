#include "plot/replicates.h"

#include "workflow/probe.h"

#include <math.h>
#include <string.h>

/* There are as many replicates as walks over about WALKED_SITES sites allow. */
enum { WALKED_SITES = 600000, FEWEST_REPLICATES = 10, MOST_REPLICATES = 400, MOST_FITS = 1500 };
enum { MOST_TERMS = 100, REPLICATE_STREAMS = 0x706C6F74 };

typedef struct Walk {
    Handler handler;
    Survey *survey;
    Prior prior;
    bool from_prior;
    const Site *site;
    double *draws, *fits; /* of this replicate */
    size_t stride;
} Walk;

static bool walk_once(Survey *survey, Handler *handler, Error *error) {
    Walker walker = walker_start(&survey->session.world);
    bool walked = session_run(&survey->session, &walker, handler, error);
    walker_free(&walker);
    return walked;
}

static bool load_draw(Survey *survey, size_t pick, Error *error) {
    const size_t *lengths = run_facts(survey->stored.run)->chain_draws;
    size_t draw = survey->picks[pick];
    size_t chain = 0;
    while (draw >= lengths[chain])
        draw -= lengths[chain++];
    return stored_draw_load(&survey->stored, chain, draw, error);
}

static bool answer_choice(Walk *walk, const Site *site, Value *reply, Error *error) {
    Replay replay = replay_handler(&walk->survey->lookup, &walk->prior.handler);
    Handler *handler = walk->from_prior ? &walk->prior.handler : &replay.handler;
    return handler->handle(handler, site, reply, error);
}

static double number_of(Observed *outcome, Value scalar) {
    if (scalar.type == VALUE_TEXT)
        return text_intern(&outcome->labels, scalar.text->bytes, scalar.text->length)->id;
    return value_is_number(scalar) ? value_to_double(scalar) : NAN;
}

static void note_datum(void *context, const Address *address, Value scalar) {
    const Walk *walk = context;
    Survey *survey = walk->survey;
    const Text *name = address_stem(&survey->outcome_names, walk->site->address);
    if (name->id == survey->outcomes.count)
        VECTOR_PUSH(survey->outcomes, (Observed){.name = name, .whole = true, .boolean = true});
    Observed *outcome = &survey->outcomes.items[name->id];
    const Distribution *distribution = walk->site->distribution;
    Event event = distribution_event(distribution);
    outcome->censored |= distribution_has_flags(distribution);
    outcome->whole &= event.discrete;
    outcome->boolean &=
        outcome->whole && !event.rank && distribution_outcome(distribution, 0).type == VALUE_BOOLEAN;
    VECTOR_PUSH(outcome->members, survey->observations.count);
    VECTOR_PUSH(survey->observations,
                (Observation){address, scalar.cell, name->id, number_of(outcome, scalar)});
    VECTOR_EXTEND(survey->positions, address->id + (size_t)1);
    survey->positions.items[address->id] = survey->observations.count;
}

/* Another statement, in another branch, may give the same address another prior. */
static bool has_namesake(const Program *program, const Node *node) {
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *other = program->nodes.items[index];
        if (other != node && other->kind == NODE_SAMPLE && other->name == node->name)
            return true;
    }
    return false;
}

static void note_choice(Survey *survey, const Site *site) {
    Event event = distribution_event(site->distribution);
    survey->choice_count++;
    survey->improper |= event.improper;
    if (event.rank || event.has_atoms || value_deep_flags(site_distribution(site)) ||
        has_namesake(survey->problem->model.program, site->node))
        return;
    Buffer name = {};
    address_format(&name, site->address);
    if (text_intern(&survey->fixed_names, name.bytes, name.length)->id == survey->fixed.count)
        VECTOR_PUSH(survey->fixed, value_retain(site_distribution(site)));
    buffer_free(&name);
}

static bool note_site(Handler *self, const Site *site, Value *reply, Error *error) {
    Walk *walk = CONTAINER_OF(self, Walk, handler);
    walk->survey->site_count++;
    walk->site = site;
    if (site->kind == SITE_OBSERVE && !site->given)
        world_visit_scalars(&walk->survey->session.world, site->address, site->value, note_datum, walk);
    if (site->kind != SITE_SAMPLE)
        return true;
    note_choice(walk->survey, site);
    return answer_choice(walk, site, reply, error);
}

static Prior prior_for(const Survey *survey, size_t draw) {
    uint64_t seed = run_facts(survey->stored.run)->settings.seed;
    return prior_handler((RandomKey){.seed = seed, .draw = draw, .update = REPLICATE_STREAMS}, true);
}

bool survey_open(Survey *survey, Project *project, Run *run, const size_t *picks, Error *error) {
    *survey =
        (Survey){.problem = &project->problem, .picks = picks, .stored = stored_draw_open(project, run)};
    session_open(&survey->session, survey->problem, NULL);
    survey->lookup = lookup_open(&survey->stored.choices, &survey->session.world.addresses);
    Walk walk = {.handler = {note_site}, .survey = survey, .prior = prior_for(survey, 0)};
    return load_draw(survey, 0, error) && walk_once(survey, &walk.handler, error);
}

void survey_close(Survey *survey) {
    if (!survey->problem)
        return;
    for (size_t index = 0; index < survey->outcomes.count; index++) {
        interner_free(&survey->outcomes.items[index].labels);
        free(survey->outcomes.items[index].members.items);
    }
    value_release_all(survey->fixed.items, survey->fixed.count);
    free(survey->fixed.items);
    free(survey->outcomes.items);
    free(survey->observations.items);
    free(survey->positions.items);
    interner_free(&survey->fixed_names);
    interner_free(&survey->outcome_names);
    lookup_close(&survey->lookup);
    stored_draw_close(&survey->stored);
    session_close(&survey->session);
    *survey = (Survey){};
}

const Distribution *survey_prior(const Survey *survey, const char *name) {
    const Text *found = text_find(&survey->fixed_names, name, strlen(name));
    return found ? survey->fixed.items[found->id].distribution : NULL;
}

typedef struct Stranger {
    Handler handler;
    bool met;
} Stranger;

static bool meet_stranger(Handler *self, const Site *site, Value *reply, Error *error) {
    (void)reply;
    CONTAINER_OF(self, Stranger, handler)->met |= site->kind == SITE_SAMPLE;
    return site->kind != SITE_SAMPLE || error_set(error, site->node->span, "there is a second choice");
}

double survey_score(Survey *survey, const char *name, Value value, bool *alone) {
    Choices choices = {};
    choices_set(&choices, choices_entry(&choices, name), value);
    Lookup lookup = lookup_open(&choices, &survey->session.world.addresses);
    Stranger stranger = {{meet_stranger}, false};
    Replay replay = replay_handler(&lookup, &stranger.handler);
    Score score = score_handler(&replay.handler);
    Error impossible;
    bool scored = walk_once(survey, &score.handler, &impossible);
    *alone &= !stranger.met;
    lookup_close(&lookup);
    choices_free(&choices);
    return scored ? score.log_likelihood + score.log_factors : -INFINITY;
}

/* NaN if too many outcomes matter. */
static double mean_count(const Distribution *distribution) {
    Outcomes outcomes = distribution_outcomes(distribution);
    double mass = 0;
    double sum = 0;
    Error unscored;
    for (int64_t number = outcomes.first; number <= outcomes.last && number < outcomes.first + MOST_TERMS;
         number++) {
        Value outcome = distribution_outcome(distribution, number);
        Real log_prob;
        if (!value_is_number(outcome) ||
            !distribution_log_prob(NULL, distribution, outcome, &log_prob, &unscored))
            break;
        mass += exp(log_prob.number);
        sum += exp(log_prob.number) * value_to_double(outcome);
        if (mass > 0.9999)
            return sum / mass;
    }
    return NAN;
}

static double fit_of(const Distribution *distribution) {
    Event event = distribution_event(distribution);
    double mean = event.discrete && !event.rank ? mean_count(distribution) : NAN;
    Value median = NO_VALUE;
    Error unknown;
    if (event.rank || !isnan(mean) ||
        !distribution_cumulative(NULL, distribution, CUMULATIVE_QUANTILE, value_real(0.5), &median, &unknown))
        return mean;
    return value_is_number(median) ? value_to_double(median) : NAN;
}

static void note_draw(void *context, const Address *address, Value scalar) {
    const Walk *walk = context;
    Survey *survey = walk->survey;
    size_t position = address->id < survey->positions.count ? survey->positions.items[address->id] : 0;
    if (!position--)
        return;
    walk->draws[position] =
        number_of(&survey->outcomes.items[survey->observations.items[position].outcome], scalar);
    if (!walk->from_prior && hash_combine(0, position) % walk->stride == 0)
        walk->fits[position] = fit_of(walk->site->distribution);
}

/* From the posterior the walk goes on with the datum, so that a series is predicted one step ahead. */
static bool replicate_site(Handler *self, const Site *site, Value *reply, Error *error) {
    Walk *walk = CONTAINER_OF(self, Walk, handler);
    if (site->kind == SITE_SAMPLE)
        return answer_choice(walk, site, reply, error);
    if (!walk->prior.handler.handle(&walk->prior.handler, site, reply, error))
        return false;
    walk->site = site;
    if (reply->type)
        world_visit_scalars(&walk->survey->session.world, site->address, *reply, note_draw, walk);
    if (!walk->from_prior)
        value_replace(reply, NO_VALUE);
    return true;
}

bool replicates_draw(Replicates *replicates, Survey *survey, bool from_prior, Error *error) {
    if (replicates->count)
        return true;
    free(replicates->draws);
    free(replicates->fits);
    size_t width = survey->observations.count;
    size_t wanted = WALKED_SITES / (survey->site_count + width / 2 + 1);
    wanted = wanted < FEWEST_REPLICATES ? FEWEST_REPLICATES
             : wanted > MOST_REPLICATES ? MOST_REPLICATES
                                        : wanted;
    replicates->draws = NEW(double, wanted *width);
    replicates->fits = NEW(double, wanted *width);
    replicates->stride = 1 + width / MOST_FITS;
    size_t total = run_facts(survey->stored.run)->total_draws;
    size_t count = 0;
    for (size_t index = 0; index < wanted; index++) {
        Walk walk = {{replicate_site},
                     survey,
                     prior_for(survey, index + 1),
                     from_prior,
                     NULL,
                     replicates->draws + count * width,
                     replicates->fits + count * width,
                     replicates->stride};
        for (size_t position = 0; position < width; position++)
            walk.draws[position] = walk.fits[position] = NAN;
        if (!from_prior && !load_draw(survey, (2 * index + 1) * total / (2 * wanted), error))
            return false;
        if (walk_once(survey, &walk.handler, error))
            count++;
        else if (error->kind != ERROR_REJECTED)
            return false;
    }
    replicates->count = count;
    return count;
}

void replicates_free(Replicates *replicates) {
    free(replicates->draws);
    free(replicates->fits);
    *replicates = (Replicates){};
}

bool outcome_is_named(const Observed *outcome, Strings only) {
    for (size_t index = 0; index < only.count; index++) {
        for (const char *name = only.items[index]; *name; name += strspn(name, ", ")) {
            size_t length = strcspn(name, ", ");
            if (length == outcome->name->length && !memcmp(name, outcome->name->bytes, length))
                return true;
            name += length;
        }
    }
    return !only.count;
}
