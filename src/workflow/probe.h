/* Trial walks of a model at a stored draw, which show what depends on what. */
#pragma once

#include "workflow/project.h"

typedef struct ProbedSite {
    const Address *address;
    const Node *node;
    Value value; /* owned: the choice, the datum or the weight */
    double log_prob;
    bool is_choice;
} ProbedSite;

/* It must not move once it is open. */
typedef struct Probe {
    Handler handler;
    Session session;
    Lookup stored;
    Walker walker; /* at the end of the last probe_walk */
    VECTOR(ProbedSite) sites;
    VECTOR(uint32_t) positions; /* in `sites` by address id; 0 if there is none, and else one more */
    RandomKey key;
} Probe;

void probe_open(Probe *probe, const Problem *problem, const Choices *stored);
void probe_close(Probe *probe);
/* Walks with the stored values, draws what they lack, and notes every site. */
bool probe_walk(Probe *probe, Error *error);

/* How far the effects of moving choices have reached. A site's row is the first key of its address. */
typedef struct Reach {
    bool within, beyond; /* the choice's own row */
    bool wide;           /* several sites of one statement in its row */
} Reach;

/* Moves one choice of the last walk, and in turn each site whose density that changes. */
void probe_move(Probe *probe, size_t position, Reach *reach);

/* NULL if it has no key. */
const Address *address_row(const Address *address);
/* Without its keys: `a.theta` for `a[2].theta`. */
const Text *address_stem(Interner *interner, const Address *address);
/* Likewise for a stored quantity. */
const Text *quantity_stem(Interner *interner, const StoredQuantity *quantity);
