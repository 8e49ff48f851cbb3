/* The walker: the one definition of the language. It runs a program up to its next effect and stops there. */
#pragma once

#include "data/data.h"
#include "dist/dist.h"
#include "math/slab.h"
#include "syntax/syntax.h"

#include <stdatomic.h>

enum {
    CALL_DEPTH_LIMIT = 1000000 / LIMIT_DIVISOR,
    STEP_LIMIT = 200000000 / LIMIT_DIVISOR, /* loop iterations and calls in one run */
    WHILE_LIMIT = 10000000 / LIMIT_DIVISOR, /* of one `while`, so that an endless one is soon found */
    SITE_LIMIT = 30000000 / LIMIT_DIVISOR,
    STIFF_STATE_LIMIT = 2000,
};

/* The names that are always in scope, for an Environment. */
size_t global_count(void);
const char *global_name(size_t index);
/* How a function or constant is written, and what it gives. False for a distribution. */
bool global_help(size_t index, const char **signature, const char **meaning);

/* Finds what is wrong with a resolved NODE_CALL whatever the run: the names and the number of its arguments,
   and a distribution's parameters if all are written as numbers. */
bool call_check(const Node *call, Error *error);

/* A program with its data. It is immutable, and threads share it. */
typedef struct Model {
    const Program *program;
    const Dataset *dataset;
    const Text *result_name; /* "result" */
    const atomic_bool *stop; /* if given, setting it ends any walk with an ERROR_INTERRUPTED */
} Model;

bool model_goes_on(const Model *model, Error *error);

/* What the walkers of one thread share. Values and addresses from a walk live no longer than this. */
typedef struct World {
    const Model *model;
    Algebra *algebra; /* NULL unless staging */
    AddressBook addresses;
    Dataset *dataset; /* the model's, and the defaults of its `data` statements */
    Warnings warnings;
    Value texts;            /* by id, those that a symbol may stand for */
    struct Slabs *slabs;    /* NULL unless a large model is being staged */
    bool keeps_scope;       /* a walk that has ended can still be inspected */
    uint64_t elements_read; /* roughly, by operations on arrays: work that steps and sites do not count */
} World;

void world_open(World *world, const Model *model, Algebra *algebra);
void world_close(World *world);

/* The option at a symbolic position from 0. An ERROR_UNSTAGEABLE if the options differ in kind or shape. */
bool world_pick(World *world, Real position, const Value *options, size_t count, Value *picked, Error *error);
/* `*value` becomes `first` where `truth` holds. False if the two differ in kind or shape. */
bool world_merge(World *world, Real truth, Value first, Value *value);
/* What a symbol stands for when it has this number. Only a real can be NaN: anything else is then absent. */
Value world_symbol_value(const World *world, Value symbol, double number);

typedef enum SiteKind { SITE_SAMPLE, SITE_OBSERVE, SITE_FACTOR, SITE_CONDITION } SiteKind;

/* An effect. What it points to is borrowed until the walker resumes. Observing `missing` is a SITE_SAMPLE. */
typedef struct Site {
    SiteKind kind;
    const Address *address;
    const Node *node;
    const Distribution *distribution; /* never a batch; NULL for a factor or a condition */
    Value value;                      /* what is observed, the log weight, or the truth */
    bool given;                       /* a choice that a handler has turned into an observation */
} Site;

/* Borrowed. */
static inline Value site_distribution(const Site *site) {
    return value_object(VALUE_DISTRIBUTION, (void *)site->distribution);
}

typedef enum Pause { PAUSE_AT_SITE, PAUSE_AT_END, PAUSE_AT_ERROR } Pause;

/* A suspended run. Its members are private. */
typedef struct Walker {
    World *world;
    Value frame;
    Value visited;        /* address id to the node that took it */
    Value slab_addresses; /* those that were taken on slabs */
    Value observed_cells; /* a bit a cell */
    Value replaced_cells; /* cell to the value of its site, where that is not the datum */
    Value result;
    Value last_frame; /* at the end, if the world keeps the scope */
    const Node *result_node;
    struct Split *split;
    uint32_t steps, sites, open_returns;
    bool has_split;
    bool is_on_slab;
    bool is_recording; /* it runs one function for another walker */
} Walker;

Walker walker_start(World *world);
/* Both go on independently. The cost does not depend on how far the run has come. */
Walker walker_fork(const Walker *walker);
void walker_free(Walker *walker);

/* Runs to the next site, or stays at the one that has not been answered yet. */
Pause walker_advance(Walker *walker, Site *site, Error *error);
/* Answers the site, and takes `value`. For an observe, no value keeps the datum and any other simulates it.
 */
void walker_resume(Walker *walker, Value value);

/* Whether the run has observed this cell of the data so far. */
bool walker_has_observed(const Walker *walker, uint32_t cell);

/* At the end: the model's `pure` value, borrowed, or no value. */
Value walker_result(const Walker *walker);

/* Calls `visit` with each scalar of the result and the address that it is reported under. */
typedef void ScalarVisitor(void *context, const Address *address, Value scalar);
bool walker_visit_result(Walker *walker, ScalarVisitor *visit, void *context, Error *error);
/* Likewise for the scalars of any value, under `address`. */
void world_visit_scalars(World *world, const Address *address, Value value, ScalarVisitor *visit,
                         void *context);

/* Gives effects their meaning. `handle` sets `*reply` as walker_resume wants it, or passes the site on. */
typedef struct Handler {
    bool (*handle)(struct Handler *self, const Site *site, Value *reply, Error *error);
} Handler;

/* Runs to the end. */
bool walker_run(Walker *walker, Handler *handler, Error *error);

typedef struct Taking {
    Value collection, positions, taken;
} Taking;

/* Lets a world's walks take long loops and arrays many rows at a time; see interp/slabs.h. */
typedef struct Slabs {
    Slab slab;
    Handler *handler; /* of the observations and factors on the slab, which pass by the walk's own */
    TermAdder *add_term;
    size_t row_count;              /* done so far */
    Value positions;               /* of the slab's rows in their loop or array */
    VECTOR(const Value *) sources; /* by column: the values that it was made from, or NULL */
    VECTOR(Taking) takings;
} Slabs;

/* The world has the algebra that the slabs are written to. Neither may move until they are closed. */
void slabs_open(Slabs *slabs, World *world, Handler *handler, TermAdder *add_term);
void slabs_close(Slabs *slabs, World *world);

/* Sets an ERROR_UNSTAGEABLE with no place, and returns false. */
bool error_unstageable(Error *error, const char *reason);

/* False if the algebra wants no more operations, so that a long array is not worked through in vain. */
static inline bool world_has_room(const World *world, Error *error) {
    return !algebra_is_full(world->algebra) || error_unstageable(error, "the model is too large to record");
}
