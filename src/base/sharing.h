/* Who works on one gradient.

   A large gradient is cut into shards that depend on the graph alone. Each shard leaves a partial result, a
   row of doubles, and the partial results are merged in the order of the shards. So the bits do not depend on
   who ran which shard: the threads of one process, or several processes. */
#pragma once

#include "base/squad.h"

/* Several processes that stage the same problem and ask for the same gradients in the same order. Each runs a
   stretch of the shards, and then all merge all. A gradient that has no shards makes no exchange. */
typedef struct ShardExchange ShardExchange;
struct ShardExchange {
    size_t member, member_count; /* `member` is this process, from 0 */
    /* Member m has written `partials` from `starts[m]` up to `starts[m + 1]`, which may be nothing. The call
       returns once the other members' stretches are filled in, bit for bit. `starts` is the same for all
       members. It is called once a gradient, on the thread that asked for that gradient, so a process that
       has an exchange must run its chains one after another. */
    void (*gather)(ShardExchange *self, double *partials, const size_t *starts);
};

/* Zeroed, it leaves every shard to the thread that asks. */
typedef struct Sharing {
    ThreadBudget *threads;
    ShardExchange *exchange;
} Sharing;
