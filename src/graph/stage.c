#include "graph/stage.h"

#include <math.h>

bool stage_is_wall(Algebra *algebra, const Site *site, Real log_prob) {
    return log_prob.symbol && (site->distribution ? distribution_support_moves(algebra, site->distribution)
                                                  : site->kind == SITE_CONDITION);
}

static bool add_site(Stage *stage, const Site *site, Value value, Error *error) {
    Real log_prob = {};
    if (!site_log_prob(graph_algebra(stage->graph), site, value, &log_prob, error))
        return false;
    if (!stage->wall && stage_is_wall(graph_algebra(stage->graph), site, log_prob))
        stage->wall = site->node;
    graph_add_term(stage->graph, log_prob);
    return true;
}

bool stage_refuse(const Site *site, const char *reason, Error *error) {
    error_set(error, NO_SPAN, "`%s` %s", address_brief(site->address).text, reason);
    return error_mark(error, ERROR_UNSTAGEABLE);
}

Real stage_choice_term(Algebra *algebra, Constrained choice) {
    return algebra->omits_jacobians ? real_subtract(algebra, choice.log_density, choice.log_jacobian)
                                    : choice.log_density;
}

static bool stage_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Stage *stage = CONTAINER_OF(self, Stage, handler);
    if (site->kind != SITE_SAMPLE)
        return add_site(stage, site, site->value, error);
    Algebra *algebra = graph_algebra(stage->graph);
    Event event = distribution_event(site->distribution);
    if (event.discrete)
        return stage_refuse(site, "is discrete", error);
    if (event.has_atoms)
        return stage_refuse(site, "has single values with mass of their own", error);
    if (algebra->guard.symbol)
        return stage_refuse(site, STAGE_GUARDED, error);
    Real *coordinates = NEW(Real, event.free_count);
    for (size_t index = 0; index < event.free_count; index++)
        coordinates[index] = graph_input(stage->graph);
    Constrained choice = centring_place(stage->centring, algebra, site, coordinates);
    free(coordinates);
    graph_add_term(stage->graph, stage_choice_term(algebra, choice));
    stage->choice_count++;
    *reply = choice.value;
    return true;
}

Stage stage_handler(Graph *graph, Centring *centring) {
    return (Stage){.handler = {stage_handle}, .graph = graph, .centring = centring};
}

/* Rows that are ruled out are left to the walker, which says why. An end that the data give is no wall. */
static bool stage_slab_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    (void)reply;
    Stage *stage = CONTAINER_OF(self, Stage, slab_handler);
    Slab *slab = &stage->slabs.slab;
    Real log_prob = {};
    if (!site_log_prob(&slab->algebra, site, site->value, &log_prob, error))
        return false;
    if (!isfinite(log_prob.number))
        slab_refuse(slab);
    if (!stage->wall && site->distribution && !slab_knows(slab, log_prob)) {
        Ends ends = distribution_ends(&slab->algebra, site->distribution);
        if (!slab_knows(slab, ends.lower) || !slab_knows(slab, ends.upper))
            stage->wall = site->node;
    }
    slab_add_term(slab, log_prob);
    return true;
}

static void add_slab_term(Slab *slab, Real term) {
    graph_add_term(CONTAINER_OF(slab, Stage, slabs.slab)->graph, term);
}

void stage_open_slabs(Stage *stage, World *world) {
    stage->slab_handler = (Handler){stage_slab_handle};
    slabs_open(&stage->slabs, world, &stage->slab_handler, add_slab_term);
}

static Value pin(Graph *graph, Value value) {
    if (value.type != VALUE_ARRAY)
        return value_is_number(value)
                   ? value_from_real(graph_pinned_input(graph, value_to_double(value)), VALUE_REAL)
                   : value;
    Value pinned = array_like(value);
    for (size_t position = 0; position < array_length(value); position++)
        pinned.array->items[position] = pin(graph, array_item(value, position));
    return pinned;
}

static bool stage_pinned_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Stage *stage = CONTAINER_OF(self, Stage, handler);
    if (!stage->pins->handle(stage->pins, site, reply, error))
        return false;
    if (site->kind == SITE_SAMPLE && !distribution_event(site->distribution).discrete)
        value_replace(reply, pin(stage->graph, *reply));
    return add_site(stage, site, reply->type ? *reply : site->value, error);
}

Stage stage_pinned_handler(Graph *graph, Handler *pins) {
    return (Stage){.handler = {stage_pinned_handle}, .graph = graph, .pins = pins};
}
