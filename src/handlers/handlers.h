/* Handlers, each named by what it does to a site. Those with a `next` pass on what they do not decide. */
#pragma once

#include "handlers/choices.h"

/* Draws each choice from its distribution, on a stream keyed by its address, and ignores factors and
 * conditions. */
typedef struct Prior {
    Handler handler;
    RandomKey key;
    bool simulates; /* observed sites are drawn too */
} Prior;

Prior prior_handler(RandomKey key, bool simulates);
/* A prior run with an invalid parameter is drawn again, at most so many times in a row. */
enum { MOST_PRIOR_REJECTIONS = 10000 };

/* The stream for a forward draw at `address`. */
Random address_stream(RandomKey key, const Address *address);

/* Answers choices from a table. One that the table lacks goes to `next`, or is an error if there is none. */
typedef struct Replay {
    Handler handler;
    Lookup *choices;
    Handler *next;
} Replay;

Replay replay_handler(Lookup *choices, Handler *next);

/* Adds up log densities, at the values that `next` gives to the choices. */
typedef struct Score {
    Handler handler;
    Handler *next;
    double log_prior, log_likelihood, log_factors;
    /* If set, it hears of each site. */
    void (*listen)(void *context, const Site *site, Value value, double log_prob);
    void *context;
} Score;

Score score_handler(Handler *next);
double score_log_joint(const Score *score);
/* A site's log density or weight at `value`. NaN from a factor is an error, as an invalid parameter would be.
 */
bool site_log_prob(Algebra *algebra, const Site *site, Value value, Real *log_prob, Error *error);

/* Forces the table's choices, which `next` then never sees, so they have no density. */
typedef struct Do {
    Handler handler;
    Lookup *forced;
    Handler *next;
} Do;

Do do_handler(Lookup *forced, Handler *next);

/* Shows the table's choices to `next` as observations. */
typedef struct Given {
    Handler handler;
    Lookup *given;
    Handler *next;
} Given;

Given given_handler(Lookup *given, Handler *next);

/* Shows `next` the table's values in place of the observed ones, and the run goes on with them. */
typedef struct Substitute {
    Handler handler;
    Lookup *observed;
    Handler *next;
} Substitute;

Substitute substitute_handler(Lookup *observed, Handler *next);

/* A model with its interventions: what every method is asked about. Threads share it. */
typedef struct Problem {
    Model model;
    const Choices *forced, *given; /* either may be NULL */
    const Choices *observed;       /* if set, it stands in for every observed value */
    bool omits_jacobians;          /* when it is staged */
    Sharing sharing;               /* of its gradients */
} Problem;

/* One thread's means to walk a problem. It must not move once it is open. */
typedef struct Session {
    World world;
    Lookup forced, given, observed;
} Session;

void session_open(Session *session, const Problem *problem, Algebra *algebra);
void session_close(Session *session);
/* Runs to the end under `do`, then `given`, then `handler`. */
bool session_run(Session *session, Walker *walker, Handler *handler, Error *error);
/* Likewise, from the start. */
bool session_walk(Session *session, Handler *handler, Error *error);
bool session_all_used(const Session *session);
/* An error if a forced or given address has matched no choice so far. */
bool session_check_used(const Session *session, Error *error);
