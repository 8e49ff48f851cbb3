#include "graph/network.h"

#include "graph/stage.h"

#include <math.h>

static bool wire_listed(World *world, const Site *site, Variable *variable, Real number, Value *value,
                        Real *log_prob, Error *error) {
    Algebra *algebra = world->algebra;
    size_t count = variable->outcome_count;
    Real position = variable->outcomes.first
                        ? real_subtract(algebra, number, real_number((double)variable->outcomes.first))
                        : number;
    Real *log_probs = NEW(Real, count);
    Value outcomes = array_new(count);
    bool scored = true;
    for (size_t index = 0; scored && index < count; index++) {
        outcomes.array->items[index] =
            distribution_outcome(site->distribution, variable->outcomes.first + (int64_t)index);
        scored = site_log_prob(algebra, site, outcomes.array->items[index], &log_probs[index], error);
    }
    *log_prob = real_pick(algebra, position, log_probs, count);
    if (scored && variable->outcomes.labelled)
        scored = world_pick(world, position, outcomes.array->items, count, value, error);
    value_release(outcomes);
    free(log_probs);
    return scored;
}

static Range discrete_range(Network *network, Real real) {
    for (; network->ranged_count < network->variables.count; network->ranged_count++) {
        const Variable *variable = &network->variables.items[network->ranged_count];
        if (variable->outcome_count)
            gate_ranges_set(&network->ranges, &network->circuit, variable->first_input,
                            (Range){(double)variable->outcomes.first, (double)variable->outcomes.last});
    }
    return gate_ranges_get(&network->ranges, &network->circuit, real);
}

static bool are_finite(Outcomes outcomes) {
    return outcomes.first > INT64_MIN && outcomes.last < INT64_MAX;
}

/* An end that other finite choices move, such as a Binomial's count, is put as far out as it can go. The
   density gives no weight to what lies beyond it in a run. */
static Outcomes find_outcomes(Network *network, const Distribution *distribution) {
    Outcomes outcomes = distribution_outcomes(distribution);
    if (are_finite(outcomes))
        return outcomes;
    Ends ends = distribution_ends(&network->circuit.algebra, distribution);
    if (!ends.lower.symbol && !ends.upper.symbol)
        return outcomes;
    Range widest = {ceil(discrete_range(network, ends.lower).low),
                    floor(discrete_range(network, ends.upper).high)};
    if (range_within(widest, (Range){-0x1p53, 0x1p53}) && widest.low <= widest.high) {
        outcomes.first = (int64_t)widest.low;
        outcomes.last = (int64_t)widest.high;
        network->has_moving_ends = true;
    }
    return outcomes;
}

static bool wire_direct(Network *network, const Site *site, Variable *variable, Value *value, Real *log_prob,
                        Error *error) {
    World *world = network->world;
    Circuit *circuit = &network->circuit;
    Event event = variable->event;
    if (event.rank) {
        *value = array_new(event.rows);
        for (size_t index = 0; index < event.rows; index++)
            value->array->items[index] =
                value_from_real(circuit_input(circuit), event.discrete ? VALUE_INTEGER : VALUE_REAL);
        variable->input_count = (uint32_t)event.rows;
        return site_log_prob(world->algebra, site, *value, log_prob, error);
    }
    if (event.discrete)
        variable->outcomes = find_outcomes(network, site->distribution);
    Real number = circuit_input(circuit);
    variable->first_input = (uint32_t)number.symbol; /* after any gates for the ends */
    variable->input_count = 1;
    *value = value_from_real(number, VALUE_REAL);
    if (!event.discrete)
        return site_log_prob(world->algebra, site, *value, log_prob, error);
    Outcomes outcomes = variable->outcomes;
    if (outcomes.labels_vary)
        return stage_refuse(site, "has labels that depend on a random choice", error);
    value->symbol_type = distribution_outcome(site->distribution, outcomes.first).type == VALUE_BOOLEAN
                             ? VALUE_BOOLEAN
                             : VALUE_INTEGER;
    if (are_finite(outcomes))
        variable->outcome_count = (uint64_t)outcomes.last - (uint64_t)outcomes.first + 1;
    if (variable->outcome_count &&
        (variable->outcome_count <= LISTED_OUTCOMES || !outcomes.ordered || outcomes.labelled))
        return wire_listed(world, site, variable, number, value, log_prob, error);
    return site_log_prob(world->algebra, site, *value, log_prob, error);
}

static Constrained wire_coordinates(Network *network, const Site *site, Variable *variable) {
    Circuit *circuit = &network->circuit;
    variable->first_coordinate = network->centring->coordinate_count;
    variable->input_count = (uint32_t)variable->event.free_count;
    Real *coordinates = NEW(Real, variable->input_count);
    for (uint32_t index = 0; index < variable->input_count; index++)
        coordinates[index] = circuit_input(circuit);
    Constrained choice = centring_place(network->centring, &circuit->algebra, site, coordinates);
    free(coordinates);
    return choice;
}

/* Where its branch is not taken, a finite choice is equally likely to be any outcome, which sums to 1. */
static bool add_variable(Network *network, const Site *site, Value *reply, Error *error) {
    Circuit *circuit = &network->circuit;
    Algebra *algebra = &circuit->algebra;
    Variable variable = {.address = site->address,
                         .node = site->node,
                         .event = distribution_event(site->distribution),
                         .guard = algebra->guard,
                         .first_input = (uint32_t)circuit->gates.count};
    Real log_prob = {};
    if (variable_has_coordinates(&variable)) {
        Constrained choice = wire_coordinates(network, site, &variable);
        *reply = choice.value;
        log_prob = stage_choice_term(algebra, choice);
        variable.bounded = choice.log_jacobian.symbol;
    } else {
        algebra->size_limit = 0;
        if (!wire_direct(network, site, &variable, reply, &log_prob, error))
            return false;
    }
    if (variable.guard.symbol && !variable.outcome_count)
        return stage_refuse(site, STAGE_GUARDED, error);
    log_prob =
        real_select(algebra, variable.guard, log_prob, real_number(-log((double)variable.outcome_count)));
    variable.term = (uint32_t)circuit->terms.count;
    VECTOR_PUSH(circuit->terms, (Term){log_prob, site->node->id, TERM_CHOICE});
    variable.end_gate = (uint32_t)circuit->gates.count;
    variable.distribution = value_freeze(&network->arena, site_distribution(site));
    variable.value = value_freeze(&network->arena, *reply);
    VECTOR_PUSH(network->variables, variable);
    return true;
}

static bool network_handle(Handler *self, const Site *site, Value *reply, Error *error) {
    Network *network = CONTAINER_OF(self, Network, handler);
    Circuit *circuit = &network->circuit;
    if (!world_has_room(network->world, error))
        return false;
    if (site->kind == SITE_SAMPLE) {
        circuit->shares = false; /* a choice's gates are its own */
        bool added = add_variable(network, site, reply, error);
        circuit->shares = true;
        return added;
    }
    Real log_prob = {};
    if (!site_log_prob(&circuit->algebra, site, site->value, &log_prob, error))
        return false;
    if (!network->wall && stage_is_wall(&circuit->algebra, site, log_prob))
        network->wall = site->node;
    if (site->distribution && log_prob.symbol)
        VECTOR_PUSH(network->observations,
                    (Observation){value_retain(site_distribution(site)), value_retain(site->value),
                                  circuit->algebra.guard, (uint32_t)circuit->terms.count});
    circuit_add_term(circuit, TERM_LIKELIHOOD, log_prob);
    return true;
}

void network_open(Network *network, World *world, Centring *centring, size_t gate_limit) {
    *network = (Network){.handler = {network_handle}, .world = world, .centring = centring};
    circuit_open(&network->circuit);
    network->circuit.algebra.size_limit = gate_limit;
}

void network_close(Network *network) {
    for (size_t index = 0; index < network->observations.count; index++) {
        value_release(network->observations.items[index].distribution);
        value_release(network->observations.items[index].datum);
    }
    free(network->observations.items);
    free(network->variables.items);
    free(network->ranges.items);
    free(network->live_terms);
    free(network->live_gates);
    arena_free(&network->arena);
    circuit_close(&network->circuit);
}

void value_mark_gates(Value value, bool *marks) {
    if (value.type == VALUE_SYMBOL)
        marks[value.symbol] = true;
    for (uint32_t index = 0; value_is_object(value) && index < value.object->value_count; index++)
        value_mark_gates(object_values(value.object)[index], marks);
}

typedef struct Reading {
    const Signals *signals;
    const World *world;
} Reading;

static Value read_part(void *context, Value value) {
    const Reading *reading = context;
    if (value.type == VALUE_SYMBOL)
        return world_symbol_value(reading->world, value, reading->signals->values[value.symbol].number);
    if (!value_holds_symbol(value))
        return value_retain(value);
    if (value.type == VALUE_DISTRIBUTION)
        return distribution_rebuild(value.distribution, read_part, context);
    Value array = array_like(value);
    for (size_t position = 0; position < array_length(value); position++)
        array.array->items[position] = read_part(context, array_item(value, position));
    return array;
}

Value value_read_signals(const Signals *signals, const World *world, Value value) {
    return read_part(&(Reading){signals, world}, value);
}
