#include "infer/mh/proposal.h"

#include "infer/trace.h"

#include <math.h>
#include <stdckdint.h>

static const double TARGET_ACCEPTANCE = 0.44; /* the best for a walk in one dimension */
/* Redraws never stop, since they cross between modes and keep flips from falling into step. */
static const double FEWEST_REDRAWS = 0.1, MOST_REDRAWS = 0.6;
/* A gain of this many nats shows that the chain is still far from the posterior. */
static const double STEEP_GAIN = 10;
static const double WIDEST_LOG_STEP = 40;
/* Now and then a step is much longer, to reach a second mode. */
static const double LONG_STEP_SHARE = 0.1, LONG_STEP = 4;

static Tuning *find_tuning(Tunings *tunings, uint64_t address_hash, uint64_t coordinate) {
    Tuning *next = tunings->next < tunings->all.count ? &tunings->all.items[tunings->next++] : NULL;
    if (next && next->address_hash == address_hash && next->coordinate == coordinate)
        return next;
    uint64_t identity[] = {address_hash, coordinate};
    size_t id = text_intern(&tunings->index, (const char *)identity, sizeof identity)->id;
    if (id == tunings->all.count)
        VECTOR_PUSH(tunings->all, (Tuning){.address_hash = address_hash,
                                           .coordinate = coordinate,
                                           .redraw_acceptance = MOST_REDRAWS});
    tunings->next = id + 1;
    return &tunings->all.items[id];
}

void tunings_free(Tunings *tunings) {
    interner_free(&tunings->index);
    free(tunings->all.items);
}

void tunings_save(const Tunings *tunings, Buffer *checkpoint) {
    uint64_t count = tunings->all.count;
    BUFFER_PUT(checkpoint, count);
    buffer_append(checkpoint, tunings->all.items, count * sizeof(Tuning));
}

void tunings_load(Tunings *tunings, Cursor *checkpoint) {
    uint64_t count = 0;
    for (CURSOR_GET(checkpoint, count); count && !checkpoint->overrun; count--) {
        Tuning tuning;
        CURSOR_GET(checkpoint, tuning);
        *find_tuning(tunings, tuning.address_hash, tuning.coordinate) = tuning;
    }
}

size_t proposal_coordinates(Event event) {
    size_t count = event.discrete ? event.rows : event.free_count;
    return count ? count : 1;
}

static double log_jacobian_at(const Distribution *distribution, const double *coordinates, Value *value) {
    Constrained constrained = constrain_numbers(distribution, coordinates);
    value_replace(value, constrained.value);
    return constrained.log_jacobian.number;
}

/* A value that rounds to the edge has no coordinates, so walks neither leave nor enter it. */
static void walk_continuous(const Distribution *distribution, size_t count, size_t coordinate, Value value,
                            double step, Proposal *proposal) {
    double *numbers = NEW(double, count);
    if (distribution_unconstrain(distribution, value, numbers)) {
        double before = log_jacobian_at(distribution, numbers, &proposal->value);
        numbers[coordinate] += step;
        double after = log_jacobian_at(distribution, numbers, &proposal->value);
        if (distribution_unconstrain(distribution, proposal->value, numbers))
            proposal->log_correction = after - before;
    }
    free(numbers);
}

static int64_t whole_step(double step) {
    return (int64_t)copysign(1 + floor(fmin(fabs(step), 0x1p60)), step);
}

static void walk_outcome(const Distribution *distribution, Value value, double step, Random *random,
                         Proposal *proposal) {
    Outcomes outcomes = distribution_outcomes(distribution);
    uint64_t others = (uint64_t)outcomes.last - (uint64_t)outcomes.first;
    int64_t number = 0;
    if (!others || !distribution_outcome_number(distribution, value, &number))
        return;
    if (!outcomes.ordered || others == 1) {
        int64_t other = outcomes.first + (int64_t)random_below(random, others);
        number = other + (other >= number);
    } else if (ckd_add(&number, number, whole_step(step)) || number < outcomes.first ||
               number > outcomes.last) {
        return;
    }
    proposal->value = distribution_outcome(distribution, number);
    proposal->log_correction = 0;
}

/* Counts with a fixed total: some move from one cell to another. */
static void walk_counts(Value value, size_t cell, double step, Random *random, Proposal *proposal) {
    size_t count = array_length(value);
    if (count < 2)
        return;
    size_t other = (cell + 1 + random_below(random, count - 1)) % count;
    proposal->value = value_retain(value);
    Value *cells = array_edit(&proposal->value);
    cells[cell].integer += whole_step(step);
    cells[other].integer -= whole_step(step);
    proposal->log_correction = 0;
}

Proposal proposal_plan(Tunings *tunings, const Address *address, Event event, Random *random) {
    size_t coordinate = random_below(random, proposal_coordinates(event));
    const Tuning *tuning = find_tuning(tunings, address->hash, coordinate);
    Proposal proposal = {.coordinate = coordinate, .tuning = (size_t)(tuning - tunings->all.items)};
    double redraw_share = event.improper || tunings->fixed_step
                              ? 0
                              : fmin(fmax(tuning->redraw_acceptance, FEWEST_REDRAWS), MOST_REDRAWS);
    proposal.redraws =
        event.has_atoms || (!event.discrete && !event.free_count) || random_uniform(random) < redraw_share;
    if (!proposal.redraws && tunings->fixed_step) {
        proposal.step = tunings->fixed_step * random_normal(random);
    } else if (!proposal.redraws) {
        proposal.step = exp(tuning->log_step) * random_normal(random);
        proposal.step *= random_uniform(random) < LONG_STEP_SHARE ? LONG_STEP : 1;
    }
    return proposal;
}

void proposal_walk(Proposal *proposal, const Distribution *distribution, Value value, Random *random) {
    Event event = distribution_event(distribution);
    proposal->log_correction = -INFINITY;
    if (!event.discrete)
        walk_continuous(distribution, event.free_count, proposal->coordinate, value, proposal->step,
                        proposal);
    else if (event.rank)
        walk_counts(value, proposal->coordinate, proposal->step, random, proposal);
    else
        walk_outcome(distribution, value, proposal->step, random, proposal);
}

void proposal_learn(Tunings *tunings, const Proposal *proposal, double acceptance, double log_ratio) {
    Tuning *tuning = &tunings->all.items[proposal->tuning];
    if (proposal->redraws) {
        tuning->redraw_acceptance += (acceptance - tuning->redraw_acceptance) / (double)++tuning->redraws;
        return;
    }
    if (log_ratio > STEEP_GAIN)
        tuning->walks = 0;
    tuning->log_step += 2 * (acceptance - TARGET_ACCEPTANCE) / sqrt((double)++tuning->walks);
    tuning->log_step = fmin(tuning->log_step, WIDEST_LOG_STEP);
}
