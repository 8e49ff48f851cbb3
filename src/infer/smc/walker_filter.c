/* The particle filter for any program. Step n takes each run to its nth observe, factor or condition, or to
   its end. Its target is the runs cut off there, so runs of any length can stand side by side. */
#include "infer/mh/move.h"
#include "infer/smc/cloud.h"

#include <math.h>

enum {
    /* A move runs the program again, and leaves the particle a history of its own. So moves come each time
       the runs have doubled in length, and only while they are short. */
    MOVES = 4,
    FAVOURED_CHOICES = 8,
    MOST_MOVED_SITES = 512,
    MOST_MOVED_SITES_IN_ALL = 1 << 21,
};

/* A choice, and those before it. Particles share their past. */
typedef struct Link {
    Object object;
    const Address *address;
    const Node *node;
    size_t epoch;
    Value before, value;
    Value distribution; /* only while moves may come */
} Link;

typedef struct Particle {
    Walker walker;
    Value choices; /* the last link */
    bool waits;    /* at a site that has been weighed */
    bool ended;
} Particle;

typedef struct WalkerFilter {
    Cloud cloud;
    Session session;
    Recorder recorder;
    Mover mover;
    Particle *particles, *offspring;
    size_t longest, moved_at; /* the most sites in a run, and the step of the last moves */
    Span last_site;
} WalkerFilter;

static const Link *link_of(Value value) {
    return value.type ? (const Link *)value.object : NULL;
}

static bool may_move(const WalkerFilter *filter) {
    return filter->longest <= MOST_MOVED_SITES &&
           filter->longest * filter->cloud.swarm.count <= MOST_MOVED_SITES_IN_ALL;
}

static void add_link(const WalkerFilter *filter, Particle *particle, const TraceChoice *choice) {
    Link *link = object_new(offsetof(Link, before), 3);
    *link = (Link){.object = link->object,
                   .address = choice->address,
                   .node = choice->node,
                   .epoch = filter->cloud.swarm.history.epochs.count - 1,
                   .before = particle->choices,
                   .value = value_retain(choice->value),
                   .distribution = may_move(filter) ? value_retain(choice->distribution) : NO_VALUE};
    particle->choices = value_object(VALUE_INTERNAL, link);
}

static void particle_free(Particle *particle) {
    walker_free(&particle->walker);
    value_release(particle->choices);
    *particle = (Particle){.ended = true};
}

/* Takes one particle to its next weight. */
typedef struct Advance {
    Handler handler;
    WalkerFilter *filter;
    Particle *particle;
    Random random;
    double log_weight;
} Advance;

static bool advance_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Advance *advance = CONTAINER_OF(self, Advance, handler);
    Particle *particle = advance->particle;
    if (particle->waits) {
        particle->waits = false;
        return true;
    }
    advance->filter->last_site = site->node->span;
    if (site->kind == SITE_SAMPLE) {
        if (!distribution_sample(site->distribution, &advance->random, reply, error))
            return false;
        TraceChoice choice = {site->address, site->node, *reply, .distribution = site_distribution(site)};
        add_link(advance->filter, particle, &choice);
        return true;
    }
    Real log_prob = {};
    if (!site_log_prob(NULL, site, site->value, &log_prob, error))
        return false;
    advance->log_weight = isfinite(log_prob.number) ? log_prob.number : -INFINITY;
    particle->waits = true;
    return error_mark(error, ERROR_INTERRUPTED);
}

static bool advance_particle(WalkerFilter *filter, size_t index, Error *error) {
    Cloud *cloud = &filter->cloud;
    Particle *particle = &filter->particles[index];
    Advance advance = {
        {advance_handle}, filter, particle, .random = random_stream(cloud_key(cloud, index, STREAM_DRAWS))};
    particle->ended = session_run(&filter->session, &particle->walker, &advance.handler, error);
    if (!particle->ended && !particle->waits) {
        if (error->kind != ERROR_REJECTED)
            return false;
        chain_note_rejection(cloud->chain, error);
        advance.log_weight = -INFINITY;
    }
    if (particle->walker.sites > filter->longest)
        filter->longest = particle->walker.sites;
    cloud->swarm.log_weights[index] += advance.log_weight;
    if (advance.log_weight == -INFINITY)
        particle_free(particle);
    return true;
}

/* The parents go before any child runs on, so that an only child copies nothing. */
static void resample(WalkerFilter *filter) {
    Swarm *swarm = &filter->cloud.swarm;
    swarm_resample(swarm, cloud_key(&filter->cloud, 0, STREAM_RESAMPLING));
    Particle *parents = filter->particles;
    for (size_t index = 0; index < swarm->count; index++) {
        Particle *child = &filter->offspring[index];
        *child = parents[swarm->parents[index]];
        child->walker = walker_fork(&child->walker);
        value_retain(child->choices);
    }
    for (size_t index = 0; index < swarm->count; index++)
        particle_free(&parents[index]);
    filter->particles = filter->offspring;
    filter->offspring = parents;
}

static void read_trace(const Particle *particle, Trace *trace) {
    trace_clear(trace);
    size_t count = 0;
    for (const Link *link = link_of(particle->choices); link; link = link_of(link->before))
        count++;
    VECTOR_EXTEND(trace->choices, count);
    for (const Link *link = link_of(particle->choices); link; link = link_of(link->before))
        trace->choices.items[--count] = (TraceChoice){link->address, link->node, value_retain(link->value),
                                                      .distribution = value_retain(link->distribution)};
    trace->walker = walker_fork(&particle->walker);
}

/* Keeps the links that the moves have left as they were. */
static void write_trace(const WalkerFilter *filter, const Trace *trace, size_t unchanged, size_t old_count,
                        Particle *particle) {
    for (; old_count > unchanged; old_count--)
        value_replace(&particle->choices, value_retain(link_of(particle->choices)->before));
    for (size_t index = unchanged; index < trace->choices.count; index++)
        add_link(filter, particle, &trace->choices.items[index]);
    walker_free(&particle->walker);
    particle->walker = walker_fork(&trace->walker);
    particle->ended = !particle->walker.frame.type;
    particle->waits = !particle->ended;
}

static bool move_particle(WalkerFilter *filter, size_t index, Error *error) {
    Mover *mover = &filter->mover;
    Particle *particle = &filter->particles[index];
    read_trace(particle, &mover->current);
    size_t count = mover->current.choices.count;
    size_t unchanged = SIZE_MAX;
    if (!model_goes_on(&filter->cloud.problem->model, error) || !mover_adopt(mover, error))
        return false;
    for (uint64_t turn = 0; turn < MOVES; turn++) {
        Move move;
        if (!mover_move(mover, cloud_key(&filter->cloud, index, STREAM_MOVES + turn), true, &move, error))
            return false;
        if (move.accepted && move.changed < unchanged)
            unchanged = move.changed;
    }
    if (unchanged != SIZE_MAX)
        write_trace(filter, &mover->current, unchanged, count, particle);
    return true;
}

static bool rejuvenate(WalkerFilter *filter, Error *error) {
    if (!may_move(filter) || filter->cloud.steps < 2 * filter->moved_at)
        return true;
    filter->mover.weight_limit = filter->moved_at = filter->cloud.steps;
    for (size_t index = 0; index < filter->cloud.swarm.count; index++)
        if (!move_particle(filter, index, error))
            return false;
    return true;
}

static bool advance_all(WalkerFilter *filter, bool *going, Error *error) {
    *going = false;
    for (size_t index = 0; index < filter->cloud.swarm.count; index++) {
        if (!filter->particles[index].ended &&
            (!model_goes_on(&filter->cloud.problem->model, error) || !advance_particle(filter, index, error)))
            return false;
        *going |= !filter->particles[index].ended;
    }
    return true;
}

static bool filter_run(Cloud *self, Error *error) {
    WalkerFilter *filter = CONTAINER_OF(self, WalkerFilter, cloud);
    if (!trace_origin(&filter->session, &filter->mover.origin, error))
        return false;
    for (size_t index = 0; index < self->swarm.count; index++)
        filter->particles[index].walker = walker_fork(&filter->mover.origin);
    for (;;) {
        bool going = false;
        if (!advance_all(filter, &going, error))
            return false;
        double effective = swarm_weigh(&self->swarm);
        if (effective == 0)
            return cloud_fail_extinct(self, filter->last_site, error);
        if (!going)
            return true;
        self->steps++;
        if (!swarm_is_uneven(&self->swarm, effective))
            continue;
        resample(filter);
        if (!rejuvenate(filter, error))
            return false;
    }
}

static bool filter_draw(Cloud *self, const uint32_t *particles, size_t count, Draw *draw, Error *error) {
    (void)count;
    WalkerFilter *filter = CONTAINER_OF(self, WalkerFilter, cloud);
    read_trace(&filter->particles[particles[0]], &filter->mover.current);
    return recorder_record_trace(&filter->recorder, &filter->mover.current, draw, error);
}

/* By the heaviest particle. */
static bool filter_find_early(const Cloud *self, size_t epochs, const Address *ends[2], Span *span) {
    const WalkerFilter *filter = CONTAINER_OF(self, WalkerFilter, cloud);
    size_t index = 0;
    while (self->swarm.log_weights[index] != self->swarm.weighing.largest)
        index++;
    const Link *link = link_of(filter->particles[index].choices);
    while (link && link->epoch >= epochs)
        link = link_of(link->before);
    if (!link)
        return false;
    ends[1] = link->address;
    while (link->before.type)
        link = link_of(link->before);
    ends[0] = link->address;
    *span = link->node->span;
    return true;
}

static void filter_free(Cloud *self) {
    WalkerFilter *filter = CONTAINER_OF(self, WalkerFilter, cloud);
    for (size_t index = 0; index < self->swarm.count; index++)
        particle_free(&filter->particles[index]);
    free(filter->particles);
    free(filter->offspring);
    mover_close(&filter->mover);
    recorder_close(&filter->recorder);
    session_close(&filter->session);
    swarm_close(&self->swarm);
    free(filter);
}

Cloud *walker_filter_new(Cloud start, size_t particles) {
    start.run = filter_run;
    start.draw = filter_draw;
    start.find_early = filter_find_early;
    start.free = filter_free;
    start.swarm = swarm_open(particles, 0);
    WalkerFilter *filter = NEW(WalkerFilter, 1);
    *filter = (WalkerFilter){.cloud = start,
                             .mover = {.session = &filter->session, .favoured = FAVOURED_CHOICES},
                             .particles = NEW(Particle, particles),
                             .offspring = NEW(Particle, particles)};
    session_open(&filter->session, start.problem, NULL);
    filter->recorder = recorder_open(&filter->session.world, NULL);
    return &filter->cloud;
}
