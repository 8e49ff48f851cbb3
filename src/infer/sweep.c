#include "infer/sweep.h"

#include <math.h>

enum { MOST_ENUMERATED = 32, MOVES_FOR_EACH_COORDINATE = 3, FEWEST_MOVES = 8, NEIGHBOURS = 4 };

typedef struct Update {
    Sweeper *sweeper;
    State *state;
    Judge *judge;
    const Variable *variable;
    const Blanket *blanket;
    const uint32_t *gates;
    Random random;
} Update;

static double term_log_weight(const State *state, uint32_t index) {
    const Term *term = &state->staged->network->circuit.terms.items[index];
    double value = signals_read(&state->signals, term->value).number;
    return !term_is_check(term) ? value : value != 0 ? 0 : NAN;
}

double state_log_density(const State *state) {
    const Network *network = state->staged->network;
    double total = 0;
    for (uint32_t index = 0; index < network->circuit.terms.count; index++)
        total += network->live_terms[index] ? term_log_weight(state, index) : 0;
    return isnan(total) ? -INFINITY : total;
}

/* The terms are in the order of the run, so the first that excludes it decides, as it does for the walker. */
static bool weigh_terms(const Update *update, const uint32_t *terms, size_t count, double *total,
                        Error *error) {
    const Staged *staged = update->state->staged;
    *total = 0;
    for (size_t index = 0; index < count; index++) {
        uint32_t id = terms[index];
        double weight = term_log_weight(update->state, id);
        *total += weight;
        if (!isfinite(weight)) {
            *total = -INFINITY;
            return !isnan(weight) || state_judge(update->state, update->judge,
                                                 staged->network->circuit.terms.items[id].site, error);
        }
    }
    return true;
}

static const uint32_t *terms_of(const Update *update) {
    return update->state->staged->blankets.terms.items + update->blanket->first_term;
}

static bool weigh(const Update *update, double *total, Error *error) {
    return weigh_terms(update, terms_of(update), update->blanket->term_count, total, error);
}

static void aim(Update *update, size_t stepped) {
    const Staged *staged = update->state->staged;
    update->variable = &staged->network->variables.items[staged->stepped.items[stepped]];
    update->blanket = &staged->blankets.all.items[stepped];
    update->gates = staged->blankets.gates.items + update->blanket->first_gate;
}

static void recompute(const Update *update) {
    state_update(update->state, update->gates, update->blanket->gate_count);
}

static void keep_gates(const Update *update, const uint32_t *gates, size_t count, bool restores) {
    VECTOR_RESERVE(update->sweeper->saved, count);
    double *saved = update->sweeper->saved.items;
    for (size_t index = 0; index < count; index++) {
        double *value = &update->state->signals.values[gates[index]].number;
        *(restores ? value : &saved[index]) = restores ? saved[index] : *value;
    }
}

static void save_or_restore(const Update *update, bool restores) {
    keep_gates(update, update->gates, update->blanket->gate_count, restores);
}

static bool enumerate(Update *update, Error *error) {
    const Variable *variable = update->variable;
    double *input = &update->state->signals.values[variable->first_input].number;
    size_t current = (size_t)((int64_t)*input - variable->outcomes.first);
    double weights[MOST_ENUMERATED];
    save_or_restore(update, false);
    for (size_t step = 0; step < variable->outcome_count; step++) {
        size_t outcome = (current + step) % variable->outcome_count;
        *input = (double)(variable->outcomes.first + (int64_t)outcome);
        if (step)
            recompute(update);
        if (!weigh(update, &weights[outcome], error))
            return false;
    }
    size_t drawn = draw_by_log_weight(weights, variable->outcome_count, &update->random);
    double number = (double)(variable->outcomes.first + (int64_t)drawn);
    if (drawn == current || drawn == variable->outcome_count) {
        save_or_restore(update, true);
    } else if (number != *input) {
        *input = number;
        recompute(update);
    }
    return true;
}

/* The conditionals know nothing of checks. As a Metropolis proposal, their draw stands unless it fails one.
 */
static bool draw_conjugates(Update *update, Error *error) {
    State *state = update->state;
    const Conditionals *conditionals = &state->staged->conditionals;
    if (!conditionals->choices.count)
        return true;
    keep_gates(update, conditionals->inputs.items, conditionals->inputs.count, false);
    conditionals_draw(conditionals, &state->signals, &update->random);
    state_update(state, conditionals->gates.items, conditionals->gates.count);
    double total = 0;
    if (!weigh_terms(update, conditionals->terms.items, conditionals->terms.count, &total, error))
        return false;
    if (!isfinite(total)) {
        keep_gates(update, conditionals->inputs.items, conditionals->inputs.count, true);
        state_update(state, conditionals->gates.items, conditionals->gates.count);
    }
    return true;
}

/* A distribution that a symbol selects can have other coordinates in the circuit than it has by itself. */
static bool holds_value(const Update *update, Value wanted) {
    if (!variable_has_coordinates(update->variable) || update->variable->event.rank)
        return true;
    double held = signals_read(&update->state->signals, value_to_real(update->variable->value)).number;
    return fabs(held - wanted.real) <= 1e-9 * (1 + fabs(held));
}

/* `*made` is false if the proposal left the support. Only a walk in coordinates needs no distribution. */
static bool make_proposal(Update *update, Proposal *proposal, bool *made, Error *error) {
    const Variable *variable = update->variable;
    State *state = update->state;
    *made = true;
    if (variable_has_coordinates(variable) && !proposal->redraws) {
        state->signals.values[variable->first_input + proposal->coordinate].number += proposal->step;
        recompute(update);
        return true;
    }
    Value distribution = state_read(state, variable->distribution);
    Value value = state_read(state, variable->value);
    bool sound = true;
    if (distribution.type && proposal->redraws)
        sound = distribution_sample(distribution.distribution, &update->random, &proposal->value, error);
    else if (distribution.type)
        proposal_walk(proposal, distribution.distribution, value, &update->random);
    *made = proposal->value.type && state_set_value(state, variable, distribution, proposal->value);
    if (*made)
        recompute(update);
    *made = *made && holds_value(update, proposal->value);
    value_release(proposal->value);
    value_release(value);
    value_release(distribution);
    return sound || error_locate(error, variable->node->span);
}

/* The terms are densities of the inputs, in which a walk is symmetric. A redraw cancels the choice's own
 * term. */
static bool move(Update *update, bool adapts, double *current, double *acceptance, Error *error) {
    const Variable *variable = update->variable;
    Proposal proposal =
        proposal_plan(&update->sweeper->tunings, variable->address, variable->event, &update->random);
    double log_ratio = (proposal.redraws ? term_log_weight(update->state, variable->term) : 0) - *current;
    double proposed = -INFINITY;
    bool made = false;
    save_or_restore(update, false);
    if (!make_proposal(update, &proposal, &made, error) || (made && !weigh(update, &proposed, error)))
        return false;
    log_ratio =
        isfinite(proposed)
            ? log_ratio + proposed - (proposal.redraws ? term_log_weight(update->state, variable->term) : 0)
            : -INFINITY;
    *acceptance = log_ratio >= 0 ? 1 : exp(log_ratio);
    if (adapts)
        proposal_learn(&update->sweeper->tunings, &proposal, *acceptance, log_ratio);
    if (random_uniform(&update->random) < *acceptance)
        *current = proposed;
    else
        save_or_restore(update, true);
    return true;
}

static bool walk(Update *update, size_t moves, bool adapts, double *mean_acceptance, Error *error) {
    double current = 0;
    bool moved = weigh(update, &current, error);
    *mean_acceptance = 0;
    for (size_t made = 0; moved && made < moves; made++) {
        double acceptance = 0;
        moved = move(update, adapts, &current, &acceptance, error);
        *mean_acceptance += acceptance / (double)moves;
    }
    return moved;
}

static bool is_whole_number(const Variable *variable) {
    return variable->event.discrete && !variable->event.rank;
}

static double *number_of(const Update *update) {
    return &update->state->signals.values[update->variable->first_input].number;
}

static bool can_shift(const Update *update, double step) {
    double number = *number_of(update) + step;
    return number >= (double)update->variable->outcomes.first &&
           number <= (double)update->variable->outcomes.last && fabs(number) < 0x1p53;
}

static void shift(const Update *update, double step) {
    *number_of(update) += step;
    recompute(update);
}

/* Merges both blankets' terms in order. False if they have none in common. */
static bool join_terms(const Update *first, const Update *second, Indices *terms) {
    const uint32_t *left = terms_of(first), *left_end = left + first->blanket->term_count;
    const uint32_t *right = terms_of(second), *right_end = right + second->blanket->term_count;
    terms->count = 0;
    while (left < left_end || right < right_end) {
        uint32_t term = right == right_end || (left < left_end && *left < *right) ? *left : *right;
        VECTOR_PUSH(*terms, term);
        left += left < left_end && *left == term;
        right += right < right_end && *right == term;
    }
    return terms->count < first->blanket->term_count + second->blanket->term_count;
}

/* A condition such as `a + b == 10` forbids every change of one choice. So two whole numbers also move by the
   same amount, together or apart. The partner is often a neighbour, as the choices of one row are. */
static bool move_pair(Update *update, size_t stepped, Error *error) {
    if (!is_whole_number(update->variable))
        return true;
    Random *random = &update->random;
    size_t count = update->state->staged->stepped.count;
    size_t reach = count > NEIGHBOURS && random_below(random, 2) ? NEIGHBOURS : count - 1;
    Update partner = *update;
    aim(&partner, (stepped + 1 + random_below(random, reach)) % count);
    double step = floor(1 / random_uniform(random)) * (random_below(random, 2) ? 1 : -1);
    double partner_step = random_below(random, 2) ? step : -step;
    Indices *terms = &update->sweeper->terms;
    if (!is_whole_number(partner.variable) || !can_shift(update, step) ||
        !can_shift(&partner, partner_step) || !join_terms(update, &partner, terms))
        return true;
    double before = 0, after = 0;
    if (!weigh_terms(update, terms->items, terms->count, &before, error))
        return false;
    shift(update, step);
    shift(&partner, partner_step);
    if (!weigh_terms(update, terms->items, terms->count, &after, error))
        return false;
    if (!(random_uniform(random) < exp(after - before))) {
        shift(update, -step);
        shift(&partner, -partner_step);
    }
    return true;
}

/* Rounds of the whole sweep mix better than as many moves of one choice in a row. */
bool sweep(Sweeper *sweeper, State *state, Judge *judge, RandomKey key, bool adapts, Error *error) {
    const Staged *staged = state->staged;
    size_t count = staged->stepped.count;
    if (!count)
        return true;
    size_t rounds =
        count * MOVES_FOR_EACH_COORDINATE < FEWEST_MOVES ? FEWEST_MOVES / count : MOVES_FOR_EACH_COORDINATE;
    Update update = {.sweeper = sweeper, .state = state, .judge = judge, .random = random_stream(key)};
    if (!draw_conjugates(&update, error))
        return false;
    double total = 0;
    size_t updates = 0;
    for (size_t turn = 0; turn < rounds * count; turn++) {
        aim(&update, turn % count);
        const Variable *variable = update.variable;
        if (staged->network->wall && count > 1 && !move_pair(&update, turn % count, error))
            return false;
        double acceptance = 1;
        if (variable->outcome_count && variable->outcome_count <= MOST_ENUMERATED) {
            if (turn >= count)
                continue;
            if (!enumerate(&update, error))
                return false;
        } else if (signals_read(&state->signals, variable->guard).number == 0) {
            state->signals.values[variable->first_input].number =
                (double)(variable->outcomes.first +
                         (int64_t)random_below(&update.random, variable->outcome_count));
            recompute(&update);
        } else if (!walk(&update, proposal_coordinates(variable->event), adapts, &acceptance, error)) {
            return false;
        }
        total += acceptance;
        updates++;
    }
    sweeper->acceptance = total / (double)updates;
    judge->chain->attempts += judge->counts ? updates : 0;
    return true;
}

void sweeper_close(Sweeper *sweeper) {
    tunings_free(&sweeper->tunings);
    free(sweeper->saved.items);
    free(sweeper->terms.items);
}
