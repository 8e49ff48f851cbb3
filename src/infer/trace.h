/* A run with its choices, and the handler that makes one. */
#pragma once

#include "handlers/handlers.h"

typedef struct TraceChoice {
    const Address *address;
    const Node *node;
    Value value, distribution;
    double log_prob;
    double log_likelihood; /* of the sites between this choice and the next, with factors and conditions */
    size_t weights;        /* such sites before this choice, since the start of the run */
    Walker before;         /* waiting at this choice, if the chooser keeps forks */
} TraceChoice;

/* Starts zeroed. */
typedef struct Trace {
    VECTOR(TraceChoice) choices; /* in the order of the run */
    double log_likelihood;       /* of the sites before the first choice */
    size_t sites;
    size_t violations; /* sites whose density is zero or infinite */
    Walker walker;
} Trace;

/* Drops the choices from `count` on. */
void trace_truncate(Trace *trace, size_t count);
void trace_clear(Trace *trace);
void trace_free(Trace *trace);
/* Of the sites that are no choices, from the choice at `first` on. */
double trace_log_likelihood_from(const Trace *trace, size_t first);
double trace_log_joint(const Trace *trace);

/* Decides a trace's choices. `choose` sets the value, and may set `log_prob`, which is otherwise NaN. */
typedef struct Chooser {
    bool (*choose)(struct Chooser *self, const Site *site, TraceChoice *choice, Error *error);
    bool keeps_forks;
    bool persists;       /* past an observation, factor or condition that is violated */
    size_t choice_limit; /* if not 0, the run is left unfinished after this many choices */
    size_t weights;      /* observations, factors and conditions so far; a run counts on from here */
    size_t weight_limit; /* if not 0, the run is left waiting at the one that makes this many */
    Error *violation;    /* if given, it describes the first */
} Chooser;

/* Runs on from `from`; the trace holds only what follows. A violation ends the run, so that later code never
   sees a value that the model excludes; that is no failure. */
bool trace_run(Trace *trace, Session *session, const Walker *from, Chooser *chooser, Error *error);

/* A walker at the first site, so that runs need not repeat what comes before it. */
bool trace_origin(Session *session, Walker *origin, Error *error);

/* Only the values are saved: loading runs the program on them. */
void trace_save(const Trace *trace, Buffer *checkpoint);
bool trace_load(Trace *trace, Session *session, const Walker *from, Cursor *checkpoint, Error *error);

/* distribution_constrain, for coordinates that are numbers. */
Constrained constrain_numbers(const Distribution *distribution, const double *coordinates);
