/* Metropolis moves for a bank's evenly weighted particles. They leave invariant the prior of the stages so
   far times a power of their likelihood. The continuous coordinates walk together, in steps shaped like the
   population, and each discrete choice moves alone. */
#pragma once

#include "infer/smc/bank.h"

typedef struct Shaker {
    Bank *bank;
    size_t end; /* stage */
    double power;
    double *likelihoods; /* if given, a sweep leaves each particle's here */
    Indices rows;        /* of the continuous coordinates that move */
    Indices discrete;    /* variables */
    double *factors;     /* of the covariance that shapes the steps, for each half of the population */
    double scale;
    double travel; /* the squared lengths of a particle's steps, for one coordinate, in variances */
    double *table, *kept, *normals;
    Evaluator *evaluator; /* of the staging's plan, if it has one */
    uint64_t sweeps;
} Shaker;

/* Whether a shaker has a move for it. */
bool variable_can_move(const Variable *variable);

Shaker shaker_open(Bank *bank);
void shaker_close(Shaker *shaker);
/* Chooses what moves, among the choices before stage `end`, and measures the population. False if nothing
 * does.
 */
bool shaker_aim(Shaker *shaker, size_t end, double power, bool lasting_only);
/* A few steps of the walk, and a move of each discrete choice. */
bool shaker_sweep(Shaker *shaker, Error *error);
/* After sweeps: brings the filter's registers up to date, so that it can go on from stage `end`. */
bool shaker_settle(Shaker *shaker, Error *error);
