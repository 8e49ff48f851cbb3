#include "infer/mh/move.h"

#include <math.h>
#include <string.h>

/* The share of moves that also redraw each choice whose distribution has changed. Keeping its value cannot
   cross between supports that do not overlap, nor between modes that need both choices to move. */
static const double REFRESH_SHARE = 0.15;
/* Likewise, every later discrete choice. A condition such as `a + b == 10` forbids each change of just one.
 */
static const double SCATTER_SHARE = 0.3;

static const double LONG_RUN = 1000; /* choices */

typedef struct Retrace {
    Chooser chooser;
    Mover *mover;
    RandomKey key;
    size_t changed;
    Value walked; /* no value if the changed choice is redrawn */
    bool refreshes, scatters, redrew_others;
    double log_ratio, log_prior_change;
} Retrace;

static bool same_bytes(Value left, Value right) {
    return left.object->values_offset == right.object->values_offset &&
           !memcmp(left.object + 1, right.object + 1, left.object->values_offset - sizeof(Object));
}

static ValueType outcome_type(const Distribution *distribution, Event event) {
    if (!event.discrete || event.rank)
        return VALUE_NONE;
    return distribution_outcome(distribution, distribution_outcomes(distribution).first).type;
}

/* Whether the two have densities over the same space. The reverse move must decide alike, so this looks only
   at the distributions, and treats them the same. */
static bool can_keep(const Retrace *retrace, Value before, Value after) {
    Event old = distribution_event(before.distribution);
    Event now = distribution_event(after.distribution);
    if ((retrace->scatters && now.discrete) || old.discrete != now.discrete || old.rank != now.rank ||
        old.rows != now.rows || old.columns != now.columns || old.free_count != now.free_count ||
        outcome_type(before.distribution, old) != outcome_type(after.distribution, now))
        return false;
    bool needs_same =
        old.has_atoms || now.has_atoms || (retrace->refreshes && !old.improper && !now.improper);
    return !needs_same || value_same(before, after, same_bytes);
}

static const TraceChoice *find_choice(const Mover *mover, const Address *address, size_t *position) {
    *position = address->id < mover->positions.count ? mover->positions.items[address->id] : SIZE_MAX;
    const TraceChoice *choice =
        *position < mover->current.choices.count ? &mover->current.choices.items[*position] : NULL;
    return choice && choice->address == address ? choice : NULL;
}

static bool retrace_choose(Chooser *self, const Site *site, TraceChoice *choice, Error *error) {
    Retrace *retrace = CONTAINER_OF(self, Retrace, chooser);
    size_t position = 0;
    const TraceChoice *old = find_choice(retrace->mover, site->address, &position);

    bool is_changed = old && position == retrace->changed;
    if (!old || (is_changed ? !retrace->walked.type
                            : !can_keep(retrace, old->distribution, site_distribution(site)))) {
        Random random = address_stream(retrace->key, site->address);
        retrace->redrew_others |= old && !is_changed;
        bool drawn = distribution_sample(site->distribution, &random, &choice->value, error);
        if (is_changed)
            value_replace(&retrace->mover->offered, value_retain(choice->value));
        return drawn;
    }
    Value value = is_changed ? retrace->walked : old->value;
    Real log_prob = {};
    if (!site_log_prob(NULL, site, value, &log_prob, error))
        return false;
    choice->value = value_retain(value);
    choice->log_prob = log_prob.number;
    retrace->log_ratio += log_prob.number - old->log_prob;
    retrace->log_prior_change += log_prob.number - old->log_prob;
    return true;
}

static void index_from(Mover *mover, size_t first) {
    VECTOR_EXTEND(mover->positions, mover->session->world.addresses.count);
    for (size_t position = first; position < mover->current.choices.count; position++)
        mover->positions.items[mover->current.choices.items[position].address->id] = (uint32_t)position;
}

/* The proposed trace holds the choices from `first` on. */
static void accept(Mover *mover, size_t first) {
    Trace *current = &mover->current;
    Trace *proposed = &mover->proposed;
    trace_truncate(current, first);
    for (size_t index = 0; index < proposed->choices.count; index++)
        VECTOR_PUSH(current->choices, proposed->choices.items[index]);
    proposed->choices.count = 0;
    walker_free(&current->walker);
    current->walker = walker_fork(&proposed->walker);
    index_from(mover, first);
}

bool mover_adopt(Mover *mover, Error *error) {
    Retrace retrace = {.chooser = {retrace_choose, .keeps_forks = true}, .mover = mover, .changed = SIZE_MAX};
    retrace.chooser.weight_limit = mover->weight_limit;
    index_from(mover, 0);
    if (!trace_run(&mover->proposed, mover->session, &mover->origin, &retrace.chooser, error))
        return false;
    accept(mover, 0);
    return true;
}

void mover_close(Mover *mover) {
    trace_free(&mover->current);
    trace_free(&mover->proposed);
    walker_free(&mover->origin);
    free(mover->positions.items);
    tunings_free(&mover->tunings);
    value_release(mover->former);
    value_release(mover->offered);
}

static size_t count_favoured(const Mover *mover, size_t count) {
    return mover->favoured && mover->favoured < count ? mover->favoured : count;
}

static double chance_of_picking(const Mover *mover, size_t position, size_t count) {
    size_t favoured = count_favoured(mover, count);
    return 0.5 / (double)count + (position < favoured ? 0.5 / (double)favoured : 0);
}

static size_t pick_choice(const Mover *mover, Random *random) {
    size_t count = mover->current.choices.count;
    return random_below(random,
                        mover->favoured && random_bits(random) & 1 ? count_favoured(mover, count) : count);
}

/* A heavy-tailed prior now and then proposes a run that is far too long to make. So the move is accepted in
   two stages, of which the first has the ratio bulk(before) / bulk(after), and is drawn before the run
   starts. */
static double bulk(size_t choice_count) {
    return fmax((double)choice_count, LONG_RUN);
}

static size_t longest_allowed(const Mover *mover, RandomKey key) {
    key.update = ~key.update;
    Random random = random_stream(key);
    return (size_t)fmin(bulk(mover->current.choices.count) / random_uniform(&random), SITE_LIMIT);
}

static bool weigh(Mover *mover, Retrace *retrace, Move *move, Error *error) {
    const Trace *current = &mover->current;
    Trace *proposed = &mover->proposed;
    retrace->chooser.weights = current->choices.items[retrace->changed].weights;
    retrace->chooser.weight_limit = mover->weight_limit;
    retrace->chooser.choice_limit = longest_allowed(mover, retrace->key) + 1 - retrace->changed;
    bool ran = trace_run(proposed, mover->session, &current->choices.items[retrace->changed].before,
                         &retrace->chooser, error);
    move->rejected_as_invalid = !ran && error->kind == ERROR_REJECTED;
    move->log_prior_change = retrace->log_prior_change;
    if (!ran || proposed->violations || proposed->choices.count == retrace->chooser.choice_limit) {
        retrace->log_ratio = -INFINITY;
        move->log_likelihood_change = isfinite(move->log_prior_change) ? -INFINITY : 0;
    } else {
        double picking =
            log(chance_of_picking(mover, retrace->changed, retrace->changed + proposed->choices.count) /
                chance_of_picking(mover, retrace->changed, current->choices.count));
        picking -= log(bulk(current->choices.count) / bulk(retrace->changed + proposed->choices.count));
        move->log_likelihood_change =
            trace_log_likelihood_from(proposed, 0) - trace_log_likelihood_from(current, retrace->changed);
        move->log_correction += picking;
        retrace->log_ratio += move->log_likelihood_change + picking;
    }
    return ran || move->rejected_as_invalid;
}

bool mover_move(Mover *mover, RandomKey key, bool adapts, Move *move, Error *error) {
    *move = (Move){};
    if (!mover->current.choices.count)
        return true;
    Random random = random_stream(key);
    Retrace retrace = {
        .chooser = {retrace_choose, .keeps_forks = true}, .mover = mover, .key = key, .log_ratio = -INFINITY};
    retrace.changed = move->changed = pick_choice(mover, &random);
    double style = random_uniform(&random);
    retrace.refreshes = style < REFRESH_SHARE;
    retrace.scatters = mover->scatters && style > 1 - SCATTER_SHARE;
    const TraceChoice *choice = &mover->current.choices.items[retrace.changed];
    const Distribution *distribution = choice->distribution.distribution;
    Proposal proposal =
        proposal_plan(&mover->tunings, choice->address, distribution_event(distribution), &random);
    if (!proposal.redraws)
        proposal_walk(&proposal, distribution, choice->value, &random);
    retrace.walked = proposal.value;
    retrace.log_ratio = move->log_correction = proposal.log_correction;
    move->address = choice->address;
    move->redraws = proposal.redraws;
    value_replace(&mover->former, value_retain(choice->value));
    value_replace(&mover->offered, proposal.value);
    bool weighed = !isfinite(retrace.log_ratio) || weigh(mover, &retrace, move, error);
    move->former = mover->former;
    move->proposed = mover->offered;
    move->log_ratio = retrace.log_ratio;
    if (!weighed)
        return false;
    move->acceptance = retrace.log_ratio >= 0 ? 1 : isnan(retrace.log_ratio) ? 0 : exp(retrace.log_ratio);
    if (adapts && !retrace.redrew_others)
        proposal_learn(&mover->tunings, &proposal, move->acceptance, retrace.log_ratio);
    move->accepted = random_uniform(&random) < move->acceptance;
    if (move->accepted)
        accept(mover, retrace.changed);
    return true;
}
