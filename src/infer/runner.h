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

/* Seconds on a clock that never goes back. */
double runner_clock(void);
