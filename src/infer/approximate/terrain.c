#include "infer/approximate/terrain.h"

#include "infer/method.h"

#include <math.h>
#include <string.h>

double terrain_height(Terrain *terrain, const double *position, double *gradient) {
    Stance *stance = &terrain->stance;
    Hill *hill = &terrain->hill;
    hill->failed = hill->failed || !model_goes_on(stance->judge.session.world.model, terrain->error);
    if (hill->failed)
        return -INFINITY;
    double height = stance_evaluate(stance, position, gradient);
    hill->failed = isnan(height) && !stance_judge(stance, position, terrain->error);
    return isfinite(height) && isfinite(numbers_dot(gradient, gradient, hill->dimension)) ? height
                                                                                          : -INFINITY;
}

static double height_of(Hill *self, const double *position, double *gradient) {
    return terrain_height(CONTAINER_OF(self, Terrain, hill), position, gradient);
}

void terrain_open(Terrain *terrain, const Problem *problem, const Staged *staged, uint64_t seed,
                  Error *error) {
    *terrain = (Terrain){
        .hill = {.dimension = staged->dimension, .height = height_of}, .seed = seed, .error = error};
    stance_open(&terrain->stance, problem, staged, &terrain->counts);
}

void terrain_close(Terrain *terrain) {
    stance_close(&terrain->stance);
}

RandomKey terrain_key(const Terrain *terrain, uint64_t stream) {
    return (RandomKey){.seed = terrain->seed, .chain = UINT64_MAX, .particle = stream};
}

bool terrain_start(Terrain *terrain, size_t number, double *position) {
    RandomKey key = {.seed = terrain->seed, .chain = number, .draw = START_DRAW};
    terrain->hill.failed = terrain->hill.failed || !stance_find_start(&terrain->stance, key, terrain->error);
    memcpy(position, terrain->stance.inputs, terrain->hill.dimension * sizeof *position);
    return !terrain->hill.failed;
}

static size_t assign(Owner *owners, size_t first, size_t count, Owner owner) {
    for (size_t index = 0; index < count; index++)
        owners[first + index] = owner;
    return first + count;
}

static void find_by_walking(Judge *judge, const Recording *recording, const double *position, Owner *owners) {
    Placer placer = placer_at(&recording->centring, position);
    placer.chooser.persists = true;
    placer.chooser.choice_limit = recording->choice_count;
    Error ignored;
    if (judge_prepare(judge, &ignored))
        trace_run(&judge->trace, &judge->session, &judge->origin, &placer.chooser, &ignored);
    placer_free(&placer);
    for (size_t index = 0, next = 0; index < judge->trace.choices.count; index++) {
        const TraceChoice *choice = &judge->trace.choices.items[index];
        const Distribution *distribution = choice->distribution.distribution;
        Constrained placed = constrain_numbers(distribution, position + next);
        value_release(placed.value);
        next = assign(owners, next, distribution_event(distribution).free_count,
                      (Owner){choice->address, choice->node->span, placed.log_jacobian.number != 0});
    }
}

Owner *terrain_owners(Terrain *terrain, const double *position) {
    Owner *owners = NEW(Owner, terrain->hill.dimension);
    const Network *network = terrain->stance.staged->recording->network;
    if (!network)
        find_by_walking(&terrain->stance.judge, terrain->stance.staged->recording, position, owners);
    for (size_t index = 0, next = 0; network && index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        if (variable->treatment == TREAT_BY_NUTS)
            next = assign(owners, next, variable->input_count,
                          (Owner){variable->address, variable->node->span, variable->bounded});
    }
    return owners;
}

Phrase owner_name(Owner owner) {
    return owner.address ? address_brief(owner.address) : (Phrase){"a choice"};
}
