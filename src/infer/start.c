#include "infer/start.h"

#include <math.h>

enum { FEWEST_ATTEMPTS = 40, MOST_ATTEMPTS = 200000, SITE_BUDGET = 5000000, MOST_DOUBLINGS = 32 };
enum { DRAWING_IN_PASSES = 3, ELEMENTS_IN_A_SITE = 8 };
static const double CENTRAL_RADIUS = 2;
/* How much less likely than a prior draw, in nats for each coordinate, the central guess may be. */
static const double IMPLAUSIBLE = 10;
/* A wide count may size a plate, so it is kept modest. */
static const double WIDEST_COUNT = 1e5;

typedef enum Style { STYLE_CENTRAL, STYLE_PRIOR, STYLE_WIDE } Style;

typedef struct Starter {
    Chooser chooser;
    RandomKey key;
    Style style;
    double radius;
    const Trace *base; /* if given, all its choices but `changed` are kept */
    size_t changed, position;
} Starter;

static Constrained draw_within(const Distribution *distribution, size_t count, double radius,
                               Random *random) {
    double *coordinates = NEW(double, count);
    for (size_t index = 0; index < count; index++)
        coordinates[index] = radius * (2 * random_uniform(random) - 1);
    Constrained drawn = constrain_numbers(distribution, coordinates);
    free(coordinates);
    return drawn;
}

/* Of the value's coordinates; -inf on the edge of the support. */
static double coordinate_density(const Distribution *distribution, size_t count, Value value) {
    double *coordinates = NEW(double, count);
    double density = -INFINITY;
    if (distribution_unconstrain(distribution, value, coordinates)) {
        Constrained constrained = constrain_numbers(distribution, coordinates);
        density = constrained.log_density.number;
        value_release(constrained.value);
    }
    free(coordinates);
    return density;
}

static bool choose_continuous(const Starter *starter, const Distribution *distribution, Event event,
                              Random *random, Value *value, Error *error) {
    if (!event.improper && starter->style != STYLE_WIDE &&
        !distribution_sample(distribution, random, value, error))
        return false;
    double drawn_density =
        value->type ? coordinate_density(distribution, event.free_count, *value) : -INFINITY;
    if (starter->style == STYLE_PRIOR && isfinite(drawn_density))
        return true;
    Constrained placed =
        draw_within(distribution, event.free_count,
                    starter->style == STYLE_CENTRAL ? CENTRAL_RADIUS : starter->radius, random);
    if (value->type && !(placed.log_density.number >= drawn_density - IMPLAUSIBLE * (double)event.free_count))
        value_release(placed.value);
    else
        value_replace(value, placed.value);
    return true;
}

static Value choose_wide_outcome(const Distribution *distribution, double radius, Random *random) {
    Outcomes outcomes = distribution_outcomes(distribution);
    uint64_t count = (uint64_t)outcomes.last - (uint64_t)outcomes.first + 1;
    if (outcomes.last == INT64_MAX)
        count = (uint64_t)fmin(radius, WIDEST_COUNT) + 1;
    return distribution_outcome(distribution,
                                (int64_t)((uint64_t)outcomes.first + random_below(random, count)));
}

static bool starter_choose(Chooser *self, const Site *site, TraceChoice *choice, Error *error) {
    Starter *starter = CONTAINER_OF(self, Starter, chooser);
    size_t position = starter->position++;
    Phrase unused;
    if (starter->base && position != starter->changed && position < starter->base->choices.count) {
        const TraceChoice *kept = &starter->base->choices.items[position];
        if (kept->address == site->address &&
            distribution_admits(site->distribution, kept->value, false, &unused)) {
            choice->value = value_retain(kept->value);
            return true;
        }
    }
    Random random = address_stream(starter->key, site->address);
    Event event = distribution_event(site->distribution);
    if (!event.discrete && !event.has_atoms)
        return choose_continuous(starter, site->distribution, event, &random, &choice->value, error);
    if (starter->style != STYLE_WIDE || event.rank || !event.discrete)
        return distribution_sample(site->distribution, &random, &choice->value, error);
    choice->value = choose_wide_outcome(site->distribution, starter->radius, &random);
    return true;
}

bool start_guess(Trace *trace, Session *session, const Walker *origin, RandomKey key, size_t choice_limit,
                 Error *error) {
    Starter starter = {.chooser = {starter_choose, .choice_limit = choice_limit}, .key = key};
    return trace_run(trace, session, origin, &starter.chooser, error);
}

/* Plain values come first, since a start far out in a tail makes warm-up longer. */
static Starter plan_attempt(RandomKey key, size_t attempt, const Trace *best) {
    key.particle += attempt;
    Random random = random_stream(key);
    Starter starter = {.chooser = {starter_choose, .persists = true}, .key = key, .radius = CENTRAL_RADIUS};
    starter.style =
        (Style)(attempt < FEWEST_ATTEMPTS / 2 ? attempt % 2 : random_below(&random, STYLE_WIDE + 1));
    if (attempt >= FEWEST_ATTEMPTS / 2)
        starter.radius = ldexp(
            CENTRAL_RADIUS,
            (int)random_below(&random, 1 + (attempt / 4 < MOST_DOUBLINGS ? attempt / 4 : MOST_DOUBLINGS)));
    if (best->choices.count && attempt >= FEWEST_ATTEMPTS / 2 && random_below(&random, 4)) {
        starter.base = best;
        starter.changed = random_below(&random, best->choices.count + 1);
    }
    return starter;
}

/* A run that was cut short counts as worse than any that ended, and better the further it came. */
static double badness(const Trace *trace, bool ended) {
    return ended ? (double)trace->violations : SITE_LIMIT * 2.0 - (double)trace->sites;
}

static void swap_traces(Trace *first, Trace *second) {
    Trace held = *first;
    *first = *second;
    *second = held;
}

/* As trace_run, and adds its cost to `sites`. A run that stops early may still have worked on long arrays. */
static bool run_counted(Trace *trace, Session *session, const Walker *origin, Starter *starter, size_t *sites,
                        Error *error) {
    uint64_t before = session->world.elements_read;
    bool ran = trace_run(trace, session, origin, &starter->chooser, error);
    *sites +=
        trace->sites + trace->walker.steps + 1 + (session->world.elements_read - before) / ELEMENTS_IN_A_SITE;
    return ran;
}

/* A wide search may need only one choice far out, but throws the others as far, where a chain would stick.
   So each is drawn again in the plain way, and kept if the run is then more likely. */
static void draw_in(Trace *trace, Session *session, const Walker *origin, RandomKey key) {
    Trace trial = {};
    Error ignored;
    size_t sites = 0;
    for (size_t turn = 0; turn < DRAWING_IN_PASSES * trace->choices.count && sites < SITE_BUDGET; turn++) {
        key.particle++;
        Starter starter = {.chooser = {.choose = starter_choose},
                           .key = key,
                           .base = trace,
                           .changed = turn % trace->choices.count};
        if (run_counted(&trial, session, origin, &starter, &sites, &ignored) && !trial.violations &&
            trace_log_joint(&trial) > trace_log_joint(trace))
            swap_traces(trace, &trial);
    }
    trace_free(&trial);
}

bool start_search(Trace *trace, Session *session, const Walker *origin, RandomKey key, Error *error) {
    Trace best = {};
    double least = INFINITY;
    Error obstacle = {};
    size_t attempt = 0;
    bool found = false;
    for (size_t sites = 0;
         !found && attempt < MOST_ATTEMPTS && (attempt < FEWEST_ATTEMPTS || sites < SITE_BUDGET); attempt++) {
        Error violation;
        Starter starter = plan_attempt(key, attempt, &best);
        starter.chooser.violation = &violation;
        bool ran = run_counted(trace, session, origin, &starter, &sites, error);
        bool excluded = trace->violations || starter.style == STYLE_WIDE || starter.base;
        if (!ran && (error->kind == ERROR_INTERRUPTED || (error->kind == ERROR_FAULT && !excluded))) {
            trace_free(&best);
            return false;
        }
        found = ran && !trace->violations;
        double now = badness(trace, ran && !trace->walker.frame.type);
        if (!found && now <= least) {
            if (now < least)
                obstacle = trace->violations ? violation : *error;
            least = now;
            swap_traces(&best, trace);
        }
    }
    trace_free(&best);
    key.particle += attempt;
    if (found && attempt > FEWEST_ATTEMPTS / 2)
        draw_in(trace, session, origin, key);
    if (found)
        return true;
    error_set(error, obstacle.span, "no run of the model fits in %zu tries; in the closest, %s", attempt,
              obstacle.message);
    return error_hint(
        error, "%s",
        obstacle.hint[0] ? obstacle.hint
                         : "check this against the data, and that the priors allow the values that it needs");
}
