/* Continuous choices whose distribution, given all the other choices, is in their prior's family. Only those
   are taken that are then independent of each other, so one pass over the data serves them all. */
#pragma once

#include "infer/pairs.h"

/* A row counts only where the truth is as wanted, and so is that of each outer branch. */
typedef struct Branch {
    Real truth;
    bool wanted;
    uint32_t outer; /* one more than its index, or 0 */
} Branch;

/* One datum of a pair, which is an observation or a discrete choice. */
typedef struct ConjugateRow {
    const ConjugatePair *pair;
    Real parameter, datum, other;
    Value options; /* borrowed: if there are any, the parameter is the one at `outcome` */
    Real outcome;
    uint32_t branch; /* as `outer` */
} ConjugateRow;

typedef struct Conditional {
    const Variable *variable;
    ConjugatePrior prior;
    size_t first_alpha;
    bool has_parents;
} Conditional;

/* What a gate is to the choices. */
typedef struct Role {
    uint32_t owner;   /* one more than the choice whose value it is part of, or 0 */
    uint32_t element; /* of that value */
    bool moves;       /* it depends on a choice */
} Role;

/* Starts zeroed. */
typedef struct Conditionals {
    VECTOR(Conditional) choices;
    VECTOR(ConjugateRow) rows;
    VECTOR(Branch) branches;
    Role *roles;          /* by gate */
    Indices gates, terms; /* the live ones that depend on the choices */
    Indices inputs;       /* the gates of their coordinates */
    size_t alpha_count;
} Conditionals;

/* Takes from NUTS the choices that are better drawn from their conditionals: they become stepped, and
   `is_conjugate`. */
void conditionals_choose(Network *network);
/* For the choices that are `is_conjugate`. */
void conditionals_plan(Conditionals *conditionals, const Network *network);
void conditionals_free(Conditionals *conditionals);

/* Gives the choices' inputs a draw from their conditionals. It neither reads nor updates the gates that
 * depend on them. */
void conditionals_draw(const Conditionals *conditionals, Signals *signals, Random *random);
