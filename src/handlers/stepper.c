#include "handlers/stepper.h"

#include <math.h>

enum { SITES_BETWEEN_MARKS = 256 };

Stop stop_copy(const Stop *stop) {
    Stop copy = *stop;
    copy.walker = walker_fork(&stop->walker);
    value_retain(stop->reply);
    return copy;
}

void stop_free(Stop *stop) {
    walker_free(&stop->walker);
    value_replace(&stop->reply, NO_VALUE);
}

Pause stop_evaluate(const Stop *stop, const Probe *probe, Value *value, Error *error) {
    Walker walker = walker_fork(&stop->walker);
    SiteFigures figures = {};
    if (stop->kind == STOP_START) /* so that the data is in scope */
        walker_advance(&walker, &(Site){}, &(Error){});
    if (stop->kind == STOP_SITE) {
        figures = (SiteFigures){stop->site.value, value_real(stop->log_density)};
        walker_resume(&walker, value_retain(stop->reply));
        walker_settle(&walker, &stop->site);
    }
    Pause pause = probe_evaluate(probe, &walker, figures, value, error);
    walker_free(&walker);
    return pause;
}

void stepper_open(Stepper *stepper, const Problem *problem, Direction direction) {
    *stepper = (Stepper){.direction = direction};
    session_open(&stepper->session, problem, NULL);
    World *world = &stepper->session.world;
    world->keeps_scope = true;
    stepper->kept = lookup_open(direction.kept, &world->addresses);
    VECTOR_PUSH(stepper->marks, (Stop){.walker = walker_start(world)});
}

void stepper_close(Stepper *stepper) {
    for (size_t index = 0; index < stepper->marks.count; index++)
        stop_free(&stepper->marks.items[index]);
    free(stepper->marks.items);
    lookup_close(&stepper->kept);
    session_close(&stepper->session);
}

Stop stepper_start(const Stepper *stepper) {
    return stop_copy(&stepper->marks.items[0]);
}

typedef struct Decider {
    Handler handler;
    Stepper *stepper;
    Stop *stop;
} Decider;

/* An improper distribution has no draws, so its choice starts at the origin of its coordinates. */
static Value origin_of(const Distribution *distribution) {
    Real *coordinates = NEW(Real, distribution_event(distribution).free_count);
    Value value = distribution_constrain(NULL, distribution, coordinates).value;
    free(coordinates);
    return value;
}

bool stepper_choose(Stepper *stepper, const Site *site, Value *reply, Error *error) {
    const Direction *direction = &stepper->direction;
    if (site->kind == SITE_SAMPLE && !lookup_site(&stepper->kept, site, reply, error))
        return false;
    if (reply->type == VALUE_TEXT)
        reply->text = text_intern(direction->interner, reply->text->bytes, reply->text->length);
    if (!reply->type && site->kind == SITE_SAMPLE && distribution_event(site->distribution).improper)
        *reply = origin_of(site->distribution);
    Prior prior = prior_handler((RandomKey){.seed = direction->seed, .particle = stepper->redraws},
                                direction->simulates);
    return reply->type || prior.handler.handle(&prior.handler, site, reply, error);
}

static bool decide(Handler *self, const Site *site, Value *reply, Error *error) {
    const Decider *decider = CONTAINER_OF(self, Decider, handler);
    Stop *stop = decider->stop;
    Real log_prob = {};
    if (!stepper_choose(decider->stepper, site, reply, error))
        return false;
    /* A NaN is a figure to show, and not the end of the walk. */
    if (!site_log_prob(NULL, site, reply->type ? *reply : site->value, &log_prob, error) &&
        !isnan(log_prob.number))
        return false;
    stop->choices += site->kind == SITE_SAMPLE;
    stop->forced = false;
    stop->simulated = site->kind == SITE_OBSERVE && reply->type;
    stop->site.given = site->given;
    stop->log_density = log_prob.number;
    *(site->kind == SITE_SAMPLE ? &stop->log_prior : &stop->log_likelihood) += log_prob.number;
    return true;
}

static bool answer(Stepper *stepper, Stop *stop) {
    Decider decider = {{decide}, stepper, stop};
    Given given = given_handler(&stepper->session.given, &decider.handler);
    Do intervention = do_handler(&stepper->session.forced, &given.handler);
    stop->forced = true;
    stop->simulated = false;
    stop->log_density = 0;
    if (!intervention.handler.handle(&intervention.handler, &stop->site, &stop->reply, &stop->error))
        return error_locate(&stop->error, stop->site.node->span);
    if (stop->reply.type)
        stop->site.value = stop->reply;
    return true;
}

bool stepper_next(Stepper *stepper, Stop *stop, Error *error) {
    if (stop_is_last(stop))
        return true;
    if (!model_goes_on(stepper->session.world.model, error))
        return false;
    if (stop->kind == STOP_SITE)
        walker_resume(&stop->walker, stop->reply);
    stop->reply = NO_VALUE;
    Pause pause = walker_advance(&stop->walker, &stop->site, &stop->error);
    if (pause == PAUSE_AT_ERROR && stop->error.kind == ERROR_INTERRUPTED) {
        *error = stop->error;
        return false;
    }
    stop->position++;
    stop->kind = pause == PAUSE_AT_END                             ? STOP_END
                 : pause == PAUSE_AT_SITE && answer(stepper, stop) ? STOP_SITE
                                                                   : STOP_ERROR;
    if (stop->position == stepper->marks.count * SITES_BETWEEN_MARKS)
        VECTOR_PUSH(stepper->marks, stop_copy(stop));
    return true;
}

bool stepper_seek(Stepper *stepper, Stop *stop, size_t position, Error *error) {
    size_t index = position / SITES_BETWEEN_MARKS;
    const Stop *mark = &stepper->marks.items[index < stepper->marks.count ? index : stepper->marks.count - 1];
    if (position < stop->position || mark->position > stop->position) {
        stop_free(stop);
        *stop = stop_copy(mark);
    }
    while (stop->position < position && !stop_is_last(stop))
        if (!stepper_next(stepper, stop, error))
            return false;
    return true;
}

bool stepper_redraw(Stepper *stepper, Error *error) {
    for (; stepper->redraws < MOST_PRIOR_REJECTIONS; stepper->redraws++) {
        Stop last = stepper_start(stepper);
        bool walked = stepper_seek(stepper, &last, SIZE_MAX, error);
        bool rejected = last.kind == STOP_ERROR && last.error.kind == ERROR_REJECTED;
        stop_free(&last);
        if (!walked || !rejected)
            return walked;
        while (stepper->marks.count > 1)
            stop_free(&stepper->marks.items[--stepper->marks.count]);
    }
    stepper->redraws = 0;
    return true;
}

static void capture_scalar(void *choices, const Address *address, Value scalar) {
    Buffer name = {};
    Error already_there;
    address_format(&name, address);
    choices_add(choices, name.bytes, scalar, &already_there);
    buffer_free(&name);
}

void choices_capture(Choices *choices, World *world, const Address *address, Value value) {
    world_visit_scalars(world, address, value, capture_scalar, choices);
}

bool stepper_capture(Stepper *stepper, Choices *choices, Error *error) {
    Stop stop = stepper_start(stepper);
    while (!stop_is_last(&stop) && stepper_next(stepper, &stop, error))
        if (stop.kind == STOP_SITE && stop.site.kind == SITE_SAMPLE)
            choices_capture(choices, &stepper->session.world, stop.site.address, stop.site.value);
    bool ended = stop_is_last(&stop);
    stop_free(&stop);
    return ended;
}
