/* The conjugate pairs: which priors and likelihoods they are, and what one datum does to a belief. */
#pragma once

#include "graph/graph.h"

typedef enum Conjugate {
    CONJUGATE_NONE,
    CONJUGATE_BETA,
    CONJUGATE_GAMMA,
    CONJUGATE_NORMAL,
    CONJUGATE_DIRICHLET,
} Conjugate;

/* Of the distribution. */
const char *conjugate_name(Conjugate family);

/* A prior's arguments, which may be symbols. */
typedef struct ConjugatePrior {
    Conjugate family;
    Real a, b;
    double power; /* that turns `b` into a belief's */
    Value alphas; /* borrowed */
} ConjugatePrior;

ConjugatePrior conjugate_prior(const Distribution *distribution);

/* Beta(a, b), Gamma(shape a, rate b), Normal(mean a, precision b) or Dirichlet(alphas). */
typedef struct Belief {
    Conjugate family;
    double a, b;
    double *alphas;
} Belief;

/* `alphas` has room for a Dirichlet's. `signals` are read only for symbols. */
Belief belief_from_prior(const ConjugatePrior *prior, const Signals *signals, double *alphas);

/* A datum whose parameter is `slope * x + offset`, where x is an element of a choice. */
typedef struct Evidence {
    double datum, other; /* the latter is the likelihood's other argument */
    double slope, offset;
    size_t element;
} Evidence;

/* Takes the evidence from an arithmetic gate down to one of its two operands, given the other. */
void evidence_descend(Evidence *evidence, Operation operation, bool to_first, double constant);

/* A Dirichlet's pair sees one outcome at a time: its parameter is that outcome's probability, and its datum
   is how often the outcome occurs. A Beta choice can be such a probability too. */
typedef struct ConjugatePair {
    Conjugate family;
    const char *likelihood, *parameter, *other;
    /* False if the slope and the offset leave the family. */
    bool (*see)(Belief *belief, const Evidence *evidence);
} ConjugatePair;

/* NULL unless the likelihood is in a pair, with the parameter in its usual form. */
const ConjugatePair *conjugate_pair(const Distribution *likelihood);
/* 0 if the pair has no other argument. */
Real conjugate_other(const ConjugatePair *pair, const Distribution *likelihood);
