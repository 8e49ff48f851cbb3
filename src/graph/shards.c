#include "graph/shards.h"

#include <string.h>

typedef struct Line {
    double numbers[ROW_PADDING];
} Line;

/* What one shard leaves. It is a whole number of cache lines, so threads write to none in common. */
typedef struct Partial {
    alignas(sizeof(Line)) double log_density;
    Check failure;
    alignas(sizeof(Line)) Line adjoints[]; /* of its imports */
} Partial;

struct Shards {
    const Routine *routine;
    const Runner *runner;
    Workspace *trunk;
    ShardExchange *exchange;
    double *partials;
    size_t starts[MOST_SHARDS + 1]; /* by shard, in `partials` */
    size_t *member_starts;          /* the same by member of the exchange */
    size_t first_own;               /* the shard at which this process begins */
    Squad *squad;                   /* NULL if this process has no shard */
    size_t most_slots, most_slopes;
    Workspace workspaces[MOST_SHARDS]; /* by thread of the squad, which makes its own at first use */
};

static Partial *partial_of(const Shards *shards, size_t shard) {
    return (Partial *)(shards->partials + shards->starts[shard]);
}

static void run_shard(void *context, size_t part, size_t thread) {
    Shards *shards = context;
    const Routine *shard = &shards->routine->shards[shards->first_own + part];
    if (!shards->workspaces[thread].values)
        shards->workspaces[thread] = workspace_new(shards->most_slots, shards->most_slopes);
    Workspace workspace = shards->workspaces[thread];
    workspace_reset(&workspace, shard);
    const Line *from = (const Line *)shards->trunk->values;
    Line *to = (Line *)workspace.values;
    for (size_t line = 0; line < shard->imports.count; line++)
        to[line] = from[shard->imports.items[line]];
    Partial *partial = partial_of(shards, shards->first_own + part);
    partial->log_density = shards->runner->run(shard, &workspace);
    partial->failure = workspace.failure;
    memcpy(partial->adjoints, workspace.adjoints, shard->imports.count * sizeof(Line));
}

Shards *shards_new(const Routine *routine, const Runner *runner, Workspace *trunk, Sharing sharing) {
    size_t count = routine->shard_count;
    if (!count)
        return NULL;
    Shards *shards = NEW(Shards, 1);
    *shards = (Shards){routine, runner, trunk, .exchange = sharing.exchange};
    for (size_t index = 0; index < count; index++) {
        const Routine *shard = &routine->shards[index];
        shards->starts[index + 1] =
            shards->starts[index] + (sizeof(Partial) + shard->imports.count * sizeof(Line)) / sizeof(double);
        if (shard->slot_count > shards->most_slots)
            shards->most_slots = shard->slot_count;
        if (shard->slopes.count > shards->most_slopes)
            shards->most_slopes = shard->slopes.count;
    }
    shards->partials = memory_new_aligned(shards->starts[count], sizeof(double));
    ShardExchange exchange = sharing.exchange ? *sharing.exchange : (ShardExchange){.member_count = 1};
    shards->first_own = exchange.member * count / exchange.member_count;
    size_t own_count = (exchange.member + 1) * count / exchange.member_count - shards->first_own;
    shards->member_starts = NEW(size_t, exchange.member_count + 1);
    for (size_t member = 1; member <= exchange.member_count; member++)
        shards->member_starts[member] = shards->starts[member * count / exchange.member_count];
    if (own_count)
        shards->squad = squad_new(sharing.threads, own_count, run_shard, shards);
    return shards;
}

void shards_free(Shards *shards) {
    if (!shards)
        return;
    squad_free(shards->squad);
    for (size_t thread = 0; thread < MOST_SHARDS; thread++)
        workspace_free(&shards->workspaces[thread]);
    free(shards->partials);
    free(shards->member_starts);
    free(shards);
}

static void add_line(Line *restrict total, const Line *restrict part) {
    for (size_t index = 0; index < ROW_PADDING; index++)
        total->numbers[index] += part->numbers[index];
}

double shards_run(Shards *shards) {
    if (shards->squad)
        squad_run(shards->squad);
    if (shards->exchange)
        shards->exchange->gather(shards->exchange, shards->partials, shards->member_starts);
    Workspace *trunk = shards->trunk;
    double log_density = 0;
    for (size_t index = 0; index < shards->routine->shard_count; index++) {
        const Routine *shard = &shards->routine->shards[index];
        const Partial *partial = partial_of(shards, index);
        log_density += partial->log_density;
        trunk->failure = check_earliest(trunk->failure, partial->failure);
        for (size_t line = 0; line < shard->imports.count; line++)
            add_line((Line *)trunk->adjoints + shard->imports.items[line], &partial->adjoints[line]);
    }
    return log_density;
}
