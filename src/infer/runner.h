/* Runs chains on threads, and hands their draws to a sink. */
#pragma once

#include "infer/infer.h"
#include "infer/sink.h"

/* All that a sink was told of a chain, from which it goes on with the same bits. The checkpoint may be older
   than the last draw: the chain then repeats those transitions, and their draws are not delivered again. */
typedef struct Bookmark {
    ChainTally tally;
    const Quantity *quantities;
    Cursor checkpoint;
} Bookmark;

typedef struct Dispatcher Dispatcher;

typedef struct Runner {
    /* As sampler_chain. */
    Chain *(*start)(const void *source, size_t index, Cursor *checkpoint, Error *error);
    const void *source;
    Settings settings;         /* with the warm-up settled */
    const Bookmark *bookmarks; /* by chain; NULL to start afresh */
    const size_t *lengths;     /* by chain, to stop short of the settings' draws; may be NULL */
    size_t threads;            /* 0 for as many as this process may use */
    const atomic_bool *stop;   /* may be NULL */
    Sink *sink;
    void (*progress)(void *context, uint64_t done, uint64_t total); /* may be NULL */
    void *context;
    Dispatcher *dispatcher; /* NULL to run every chain in this process */
} Runner;

typedef struct Outcome {
    bool complete;
    bool failed_at_once; /* the first chain failed before its first draw */
    uint64_t rejections, attempts;
    Error rejection;       /* of the first chain that has one */
    Conclusion conclusion; /* pooled over the chains */
} Outcome;

/* A stop is no failure. Of several chains that fail, the error is that of the first. */
bool runner_run(const Runner *runner, Outcome *outcome, Error *error);

/* How one chain ended. It owns nothing. */
typedef struct Ending {
    size_t chain;
    bool finished, failed, has_draws;
    uint64_t rejections, attempts;
    Error rejection, failure;
    Conclusion conclusion;
} Ending;

/* What running chains report to, from any threads at once. */
typedef struct Overseer Overseer;
struct Overseer {
    void (*deliver)(Overseer *self, const Delivery *delivery);
    /* About ten times a second for each chain: its transitions since it last told. */
    void (*count)(Overseer *self, uint64_t steps);
    void (*conclude)(Overseer *self, const Ending *ending);
    /* Chains from here on give up. Earlier ones go on after a failure, since theirs would be the one to
       report. */
    atomic_size_t *chain_limit;
};

/* Runs the chains `first`, `first + stride` and so on. The runner's sink, progress and dispatcher are not
 * used. */
void runner_work(const Runner *runner, Overseer *overseer, size_t first, size_t stride);

/* Shares the chains out among several processes, each of which calls runner_work. */
struct Dispatcher {
    void (*run)(Dispatcher *self, const Runner *runner, Overseer *overseer);
};

/* Seconds on a clock that never goes back. */
double runner_clock(void);
