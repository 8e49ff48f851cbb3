/* Finds the choices and their rows. A choice is spoiled if it reaches the density in any other way than as
   the parameter of a row, or meets another continuous choice on its way there. */
#include "infer/conditionals.h"

/* Each draw follows each row's parameter back to its choice, so the way must be short. */
enum { LONGEST_WAY = 200 };
/* More numbers than this from one statement, under a continuous parent, hold that parent nearly still. */
enum { FEW_SIBLINGS = 8 };

typedef struct Survey {
    const Network *network;
    Conditionals *found;
    bool *spoiled; /* by gate */
} Survey;

static bool moves(const Survey *survey, Real real) {
    return survey->found->roles[real.symbol].moves;
}

static bool value_moves(const Survey *survey, Value value) {
    bool moving = value.type == VALUE_SYMBOL && survey->found->roles[value.symbol].moves;
    for (uint32_t index = 0; !moving && value_is_object(value) && index < value.object->value_count; index++)
        moving = value_moves(survey, object_values(value.object)[index]);
    return moving;
}

static bool is_moved(const Variable *variable, bool chosen) {
    return chosen ? variable->is_conjugate : variable->treatment == TREAT_BY_NUTS;
}

static void find_moving(const Survey *survey, bool chosen) {
    const Network *network = survey->network;
    Role *roles = survey->found->roles = NEW(Role, network->circuit.gates.count);
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        for (uint32_t input = 0; is_moved(variable, chosen) && input < variable->input_count; input++)
            roles[variable->first_input + input].moves = true;
    }
    for (size_t id = 1; id < network->circuit.gates.count; id++) {
        const Gate *gate = &network->circuit.gates.items[id];
        for (uint32_t index = 0; !roles[id].moves && index < gate->count; index++)
            roles[id].moves = moves(survey, gate_operands(&network->circuit, gate)[index]);
    }
}

static bool add_choice(const Survey *survey, const Variable *variable) {
    Conditionals *found = survey->found;
    ConjugatePrior prior = conjugate_prior(variable->distribution.distribution);
    if (!prior.family || !variable->input_count)
        return false;
    VECTOR_PUSH(found->choices, (Conditional){variable, prior, found->alpha_count,
                                              value_holds_symbol(variable->distribution)});
    found->alpha_count += variable->event.rank ? variable->event.rows : 0;
    for (uint32_t element = 0; element < variable->event.rows; element++) {
        Value scalar = variable->event.rank ? array_item(variable->value, element) : variable->value;
        found->roles[scalar.symbol] = (Role){(uint32_t)found->choices.count, element, true};
    }
    value_mark_gates(variable->distribution, survey->spoiled);
    return true;
}

static uint32_t add_branch(const Survey *survey, Real truth, bool wanted, uint32_t outer) {
    if (!truth.symbol && (truth.number != 0) == wanted)
        return outer;
    survey->spoiled[truth.symbol] = true;
    VECTOR_PUSH(survey->found->branches, (Branch){truth, wanted, outer});
    return (uint32_t)survey->found->branches.count;
}

static void add_row(const Survey *survey, ConjugateRow row) {
    survey->spoiled[row.other.symbol] = true;
    if (moves(survey, row.parameter) || value_moves(survey, row.options))
        VECTOR_PUSH(survey->found->rows, row);
}

static bool add_counts(const Survey *survey, ConjugateRow row, Value chances, Value counts) {
    for (size_t index = 0; array_is_keyed(counts) && index < array_length(counts); index++)
        if (value_compare(array_key(counts, index), array_key(chances, index)))
            return false;
    for (size_t index = 0; index < array_length(counts); index++) {
        row.parameter = value_to_real(array_item(chances, index));
        row.datum = value_to_real(array_item(counts, index));
        if (row.datum.symbol || row.datum.number != 0)
            add_row(survey, row);
    }
    return true;
}

/* `number` is the number of a choice's outcome, if that is at hand. */
static bool add_pair(const Survey *survey, const Distribution *likelihood, Value datum, Real number,
                     uint32_t branch) {
    const ConjugatePair *pair = conjugate_pair(likelihood);
    if (!pair)
        return false;
    Value parameter = distribution_argument(likelihood, pair->parameter);
    ConjugateRow row = {
        .pair = pair, .datum = real_number(1), .other = conjugate_other(pair, likelihood), .branch = branch};
    int64_t outcome = 0;
    if (datum.type == VALUE_ARRAY)
        return add_counts(survey, row, parameter, datum);
    if (pair->family != CONJUGATE_DIRICHLET) {
        row.parameter = value_to_real(parameter);
        row.datum = value_to_real(datum);
    } else if (datum.type == VALUE_SYMBOL && (number.symbol || !distribution_outcomes(likelihood).labelled)) {
        row.options = parameter;
        row.outcome = number.symbol ? number : value_to_real(datum);
    } else if (datum.type != VALUE_SYMBOL && distribution_outcome_number(likelihood, datum, &outcome)) {
        row.parameter = value_to_real(array_item(parameter, (size_t)outcome));
    } else {
        return false;
    }
    add_row(survey, row);
    return true;
}

static void add_likelihood(const Survey *survey, Value likelihood, Value datum, Real number,
                           uint32_t branch) {
    Selection selection;
    if (distribution_selection(likelihood.distribution, &selection)) {
        for (size_t side = 0; side < COUNT_OF(selection.sides); side++)
            add_likelihood(survey, selection.sides[side], datum, real_number(0),
                           add_branch(survey, selection.truth, side == 0, branch));
    } else if (!add_pair(survey, likelihood.distribution, datum, number, branch)) {
        value_mark_gates(likelihood, survey->spoiled);
    }
}

static bool add_site(const Survey *survey, Observation site, Real number) {
    if (!survey->network->live_terms[site.term] || value_moves(survey, site.datum) ||
        distribution_event(site.distribution.distribution).has_atoms)
        return false;
    add_likelihood(survey, site.distribution, site.datum, number, add_branch(survey, site.guard, true, 0));
    return true;
}

/* Checks are left out: a draw that fails one is refused, which leaves the law as it is. */
static Survey survey_network(const Network *network, Conditionals *found, bool chosen) {
    const Circuit *circuit = &network->circuit;
    Survey survey = {network, found, NEW(bool, circuit->gates.count)};
    bool *explained = NEW(bool, circuit->terms.count);
    find_moving(&survey, chosen);
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        Observation site = {variable->distribution, variable->value, variable->guard, variable->term};
        explained[variable->term] = variable->event.discrete
                                        ? add_site(&survey, site, (Real){.symbol = variable->first_input})
                                        : is_moved(variable, chosen) && add_choice(&survey, variable);
    }
    for (size_t index = 0; index < network->observations.count; index++)
        explained[network->observations.items[index].term] =
            add_site(&survey, network->observations.items[index], real_number(0));
    for (size_t index = 0; index < circuit->terms.count; index++)
        survey.spoiled[circuit->terms.items[index].value.symbol] |=
            network->live_terms[index] && !explained[index] && !term_is_check(&circuit->terms.items[index]);
    free(explained);
    return survey;
}

/* What is known of a gate on the way from the rows' parameters back to the choices. */
typedef struct Way {
    uint8_t families; /* a bit for each that a row wants the gate to be of */
    uint8_t length;   /* of the longest way back, up to LONGEST_WAY */
    bool is_binary;
} Way;

static bool is_binary(const Way *ways, Real real) {
    return real.symbol ? ways[real.symbol].is_binary : real.number == 0 || real.number == 1;
}

static bool is_complement(const Gate *gate, const Real *operands) {
    return gate->operation == OP_SUBTRACT && !operands[0].symbol && operands[0].number == 1;
}

static bool picks(const Gate *gate) {
    return gate->kind == GATE_PICK || (gate->kind == GATE_APPLY && gate->operation == OP_SELECT);
}

static bool gives_binary(const Way *ways, const Gate *gate, const Real *operands) {
    bool applies = gate->kind == GATE_APPLY;
    bool binary =
        picks(gate) || (applies && (gate->operation == OP_MULTIPLY || is_complement(gate, operands)));
    for (uint32_t index = picks(gate); binary && index < gate->count; index++)
        binary = is_binary(ways, operands[index]);
    return binary || (applies && gate->operation >= OP_LESS && gate->operation <= OP_OR);
}

static Way *measure_ways(const Survey *survey) {
    const Network *network = survey->network;
    Way *ways = NEW(Way, network->circuit.gates.count);
    for (size_t index = 0; index < network->variables.count; index++) {
        const Variable *variable = &network->variables.items[index];
        if (variable->outcome_count && variable->outcomes.first >= 0 && variable->outcomes.last <= 1)
            ways[variable->first_input].is_binary = true;
    }
    for (size_t id = 1; id < network->circuit.gates.count; id++) {
        const Gate *gate = &network->circuit.gates.items[id];
        const Real *operands = gate_operands(&network->circuit, gate);
        ways[id].is_binary |= gives_binary(ways, gate, operands);
        for (uint32_t index = 0; !survey->found->roles[id].owner && index < gate->count; index++) {
            uint8_t length = ways[operands[index].symbol].length;
            if (moves(survey, operands[index]) && length >= ways[id].length)
                ways[id].length = (uint8_t)(length + (length < LONGEST_WAY));
        }
    }
    return ways;
}

/* The families of a choice that stay conjugate through a gate in which only this operand moves. */
static unsigned families_through(const Way *ways, const Gate *gate, const Real *operands, uint32_t moving) {
    unsigned linear = 1U << CONJUGATE_NORMAL, scaled = linear | 1U << CONJUGATE_GAMMA;
    if (gate->kind != GATE_APPLY)
        return gate->kind == GATE_SUM || gate->kind == GATE_DOT ? linear : 0;
    if (is_complement(gate, operands))
        return linear | 1U << CONJUGATE_BETA;
    if (gate->operation == OP_MULTIPLY)
        return is_binary(ways, operands[!moving]) ? scaled | 1U << CONJUGATE_BETA : scaled;
    if (gate->operation == OP_DIVIDE)
        return moving ? 0 : scaled;
    return gate->operation == OP_ADD || gate->operation == OP_SUBTRACT || gate->operation == OP_NEGATE
               ? linear
               : 0;
}

/* Each row that gets here must allow the family. An outcome's probability may be a Dirichlet's or a Beta's,
   so its rows keep a bit of their own until arithmetic rules the Dirichlet out. */
static unsigned as_beta(unsigned families) {
    return families >> CONJUGATE_DIRICHLET ? (families ^ 1U << CONJUGATE_DIRICHLET) | 1U << CONJUGATE_BETA
                                           : families;
}

/* Hands what the rows want of a gate down to its operands. False if it cannot be that. */
static bool pass_down(const Survey *survey, Way *ways, size_t id) {
    const Gate *gate = &survey->network->circuit.gates.items[id];
    const Real *operands = gate_operands(&survey->network->circuit, gate);
    uint32_t owner = survey->found->roles[id].owner;
    unsigned families = ways[id].families;
    if (owner) {
        Conjugate family = survey->found->choices.items[owner - 1].prior.family;
        return (family == CONJUGATE_BETA ? as_beta(families) : families) == 1U << family;
    }
    if (ways[id].length == LONGEST_WAY)
        return false;
    if (picks(gate)) {
        survey->spoiled[operands[0].symbol] = true;
        for (uint32_t index = 1; index < gate->count; index++)
            ways[operands[index].symbol].families |= (uint8_t)families;
        return true;
    }
    uint32_t moving = 0, count = 0;
    for (uint32_t index = 0; index < gate->count; index++) {
        moving = moves(survey, operands[index]) ? index : moving;
        count += moves(survey, operands[index]);
    }
    if (count != 1 || as_beta(families) & ~families_through(ways, gate, operands, moving))
        return false;
    ways[operands[moving].symbol].families |= (uint8_t)as_beta(families);
    return true;
}

static void follow_rows(const Survey *survey) {
    const Circuit *circuit = &survey->network->circuit;
    Way *ways = measure_ways(survey);
    for (size_t index = 0; index < survey->found->rows.count; index++) {
        const ConjugateRow *row = &survey->found->rows.items[index];
        uint8_t family = (uint8_t)(1U << row->pair->family);
        ways[row->parameter.symbol].families |= family;
        for (size_t option = 0; row->options.type && option < array_length(row->options); option++)
            ways[value_to_real(array_item(row->options, option)).symbol].families |= family;
    }
    for (size_t id = circuit->gates.count - 1; id > 0; id--)
        if (ways[id].families && survey->found->roles[id].moves && !pass_down(survey, ways, id))
            survey->spoiled[id] = true;
    circuit_mark_needs(circuit, survey->spoiled);
    free(ways);
}

/* NUTS moves a hierarchy together with its parents, and can recentre a normal one. Simplices have so many
   coordinates that they are better drawn even there. */
static void spoil_hierarchies(const Survey *survey) {
    const Conditional *choices = survey->found->choices.items;
    size_t *siblings = NEW(size_t, survey->network->world->model->program->nodes.count);
    for (size_t index = 0; index < survey->found->choices.count; index++)
        siblings[choices[index].variable->node->id]++;
    for (size_t index = 0; index < survey->found->choices.count; index++) {
        const Variable *variable = choices[index].variable;
        if (!variable->event.rank && value_moves(survey, variable->distribution))
            survey->spoiled[variable->first_input] |= choices[index].prior.family == CONJUGATE_NORMAL ||
                                                      siblings[variable->node->id] > FEW_SIBLINGS;
    }
    free(siblings);
}

void conditionals_choose(Network *network) {
    Conditionals found = {};
    Survey survey = survey_network(network, &found, false);
    spoil_hierarchies(&survey);
    follow_rows(&survey);
    for (size_t index = 0; index < found.choices.count; index++) {
        Variable *variable =
            &network->variables.items[found.choices.items[index].variable - network->variables.items];
        variable->is_conjugate = true;
        for (uint32_t input = 0; input < variable->input_count; input++)
            variable->is_conjugate &= !survey.spoiled[variable->first_input + input];
        if (variable->is_conjugate)
            variable->treatment = TREAT_BY_STEPS;
    }
    free(survey.spoiled);
    conditionals_free(&found);
    network_settle(network);
}

void conditionals_plan(Conditionals *conditionals, const Network *network) {
    const Circuit *circuit = &network->circuit;
    free(survey_network(network, conditionals, true).spoiled);
    for (uint32_t id = 1; id < circuit->gates.count; id++) {
        Indices *list =
            circuit->gates.items[id].kind == GATE_INPUT ? &conditionals->inputs : &conditionals->gates;
        if (conditionals->roles[id].moves && network->live_gates[id])
            VECTOR_PUSH(*list, id);
    }
    for (uint32_t index = 0; index < circuit->terms.count; index++)
        if (network->live_terms[index] && conditionals->roles[circuit->terms.items[index].value.symbol].moves)
            VECTOR_PUSH(conditionals->terms, index);
}

void conditionals_free(Conditionals *conditionals) {
    free(conditionals->choices.items);
    free(conditionals->rows.items);
    free(conditionals->branches.items);
    free(conditionals->roles);
    free(conditionals->gates.items);
    free(conditionals->inputs.items);
    free(conditionals->terms.items);
}
