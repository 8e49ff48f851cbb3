/* A program as a circuit with its choices, discrete ones included. */
#pragma once

#include "graph/centring.h"
#include "graph/gate_ranges.h"

/* How a method gives a choice its values. */
typedef enum Treatment {
    TREAT_BY_NUTS,
    TREAT_BY_STEPS,   /* one update at a time, on its Markov blanket */
    TREAT_BY_SUMMING, /* and then drawn back */
    TREAT_BY_CONJUGACY,
    TREAT_FORWARD, /* nothing observed depends on it */
} Treatment;

/* Up to this many outcomes, a discrete density is a pick among the outcomes' own. */
enum { LISTED_OUTCOMES = 16 };

typedef struct Variable {
    const Address *address;
    const Node *node;
    Value distribution, value; /* frozen, with symbols in them */
    Event event;
    bool bounded; /* its coordinates are transformed */
    Real guard;
    /* Its inputs are its coordinates, the number of its outcome, or else the scalars of its value. */
    uint32_t first_input, input_count;
    uint32_t end_gate; /* the gates from its inputs up to here make its value and its density */
    uint32_t term;
    size_t first_coordinate; /* for the centring */
    Outcomes outcomes;       /* all that any run can have */
    size_t outcome_count;    /* 0 unless they are finite */
    Treatment treatment;
    bool is_conjugate; /* it is stepped, by a draw from its conditional in closed form */
} Variable;

/* An observation whose density depends on a choice. */
typedef struct Observation {
    Value distribution, datum;
    Real guard;
    uint32_t term;
} Observation;

/* It is also the handler that makes it. It must not move once it is open, and the world that it was walked in
   must outlive it. */
typedef struct Network {
    Handler handler;
    World *world;
    Centring *centring;
    Circuit circuit;
    Arena arena;
    VECTOR(Variable) variables; /* in the order of the run */
    VECTOR(Observation) observations;
    const Node *wall; /* as in a Stage */
    /* The ranges that follow from the discrete choices before `ranged_count`; found only when needed. */
    GateRanges ranges;
    size_t ranged_count;
    bool has_moving_ends; /* some choice's outcomes are finite, but depend on other choices */
    /* If not 0, staging gives up beyond this many gates, unless it has met a choice that only a network
     * holds. */
    /* Set by network_settle. Terms that are not live belong to choices that are drawn after the rest. */
    bool *live_terms, *live_gates;
} Network;

void network_open(Network *network, World *world, Centring *centring, size_t gate_limit);
void network_close(Network *network);

static inline bool variable_has_coordinates(const Variable *variable) {
    return !variable->event.discrete && !variable->event.has_atoms;
}

/* Marks the choices that nothing observed depends on as TREAT_FORWARD, and gives the others these treatments.
   A choice with no finite set of outcomes is stepped where it would be summed. */
void network_assign(Network *network, Treatment continuous, Treatment discrete, bool draws_forward);
/* Call it after any change of treatments. */
void network_settle(Network *network);
/* Marks the gates that depend on a choice with one of these treatments, which are given as bits. */
void network_mark_dependents(const Network *network, unsigned treatments, bool *marks);
size_t network_count(const Network *network, Treatment treatment);
const Variable *network_find(const Network *network, Treatment treatment);

/* Marks the gate of each symbol in a value. */
void value_mark_gates(Value value, bool *marks);
/* The value with the signals' numbers for its symbols; no value for a distribution that they make invalid. */
Value value_read_signals(const Signals *signals, const World *world, Value value);
