/* The walker's insides. Functions here leave an error without a place unless they know a narrower one than
   the node that is running. */
#pragma once

#include "interp/operators.h"
#include "math/recipe.h"

typedef enum TaskKind {
    TASK_NODE,
    TASK_BODY, /* a function's defaults, then its body */
    TASK_AXIS, /* one axis of an array of sites */
    TASK_SITE,
} TaskKind;

/* A node that is part way through. Its operands and working values lie on the frame's stack from `base`. */
typedef struct Task {
    const Node *node;
    union {
        const Address *address; /* of an axis or a site */
        struct {
            uint32_t started, iteration_started; /* of a plate, in steps */
        };
    };
    uint32_t base, state, position;
    uint8_t kind;
    uint8_t outer_control;
    bool looping : 1, picked : 1, split : 1;
    bool on_slab : 1;  /* of a loop: this is one iteration for all the rows of a slab */
    uint8_t key_index; /* of an axis: how many of the statement's keys are in its address */
} Task;

/* One call. It is copied on write, so a fork shares it and all its callers. In memory the tasks are followed
   by the caller, the slots and the stack. */
typedef struct Frame {
    Object object;
    const Function *function;
    const Address *scope; /* worked out by the first site that needs it */
    uint32_t depth;
    uint32_t task_count, task_capacity, stack_count;
    uint32_t plate_started; /* the step at which the outermost open plate began, or 0 */
    uint8_t control;        /* FROM_PICKING if a choice decided that this code runs */
    Task tasks[];
} Frame;

typedef struct Closure {
    Object object;
    const Function *function;
    Value captures[];
} Closure;

static inline Frame *frame_of(Value frame) {
    return (Frame *)frame.object;
}

static inline Frame *walker_frame(const Walker *walker) {
    return frame_of(walker->frame);
}

static inline Value *frame_caller(const Frame *frame) {
    return object_values(&frame->object);
}

static inline Value *frame_slots(const Frame *frame) {
    return frame_caller(frame) + 1;
}

static inline Value *frame_stack(const Frame *frame) {
    return frame_slots(frame) + frame->function->slot_count;
}

static inline Value *task_values(const Walker *walker, const Task *task) {
    return frame_stack(walker_frame(walker)) + task->base;
}

static inline Task *frame_task(const Frame *frame) {
    return (Task *)&frame->tasks[frame->task_count - 1];
}

/* Takes the value. task_begin has made room for a node's operands and TASK_SPARE_VALUES more. */
enum { TASK_SPARE_VALUES = 3 };
static inline void stack_push(Walker *walker, Value value) {
    Frame *frame = walker_frame(walker);
    frame_stack(frame)[frame->stack_count++] = value;
}

static inline Value stack_pop(Walker *walker) {
    Frame *frame = walker_frame(walker);
    Value *top = &frame_stack(frame)[--frame->stack_count];
    Value value = *top;
    *top = NO_VALUE;
    return value;
}

static inline void stack_drop_to(Walker *walker, uint32_t count) {
    while (walker_frame(walker)->stack_count > count)
        value_release(stack_pop(walker));
}

static inline void task_end(Walker *walker) {
    Frame *frame = walker_frame(walker);
    stack_drop_to(walker, frame->tasks[--frame->task_count].base);
}

/* Ends the task, and takes its value. */
static inline bool task_yield(Walker *walker, Value value) {
    task_end(walker);
    stack_push(walker, value);
    return true;
}

static inline void walker_mark_site(const Walker *walker, const Node *node) {
    if (walker->world->algebra)
        walker->world->algebra->site = node->id;
}

/* frame.c */
/* Takes the caller. The new frame has its TASK_BODY. */
Value frame_open(const Function *function, Value caller);
/* May move the frame, and so every pointer into it. */
Task *task_begin(Walker *walker, TaskKind kind, const Node *node, size_t operand_count);

/* walker.c */
/* Starts on a node: an expression leaves its value on the stack. Like task_begin, it may move the frame. */
bool walker_schedule(Walker *walker, const Node *node, Error *error);
/* Puts a node's operands on the stack one by one. `*ready` says that all are there and the frame has not
 * moved. */
bool walker_gather(Walker *walker, Task *task, bool *ready, Error *error);
bool error_too_many_steps(Error *error);
bool walker_count_step(Walker *walker, Error *error);

/* evaluate.c */
/* `captures` are slots of `frame`. */
Value closure_new(const Frame *frame, const Function *function, const uint32_t *captures);
const Node *operand_node(const Node *node, size_t index);
bool evaluate_operand(Walker *walker, const Node *node, size_t index, Value *value, Error *error);
bool evaluate_direct(Walker *walker, const Node *node, Value *value, Error *error);
/* The value of a node from those of its operands, which it may replace. Not for calls to closures. */
bool evaluate_apply(Walker *walker, const Node *node, Value *operands, Value *value, Error *error);

/* control.c */
/* A loop's values on the stack. The last two are a comprehension's; other loops lend them to slabs. */
enum { LOOP_COLLECTION, LOOP_ITEMS, LOOP_ITEM_COUNT };
bool step_branch(Walker *walker, Task *task, Error *error);
bool step_loop(Walker *walker, Task *task, Error *error);
/* The key of the iteration that a loop's task is in. */
Value loop_key(const Frame *frame, const Task *task);
/* Takes the map of items from 0 to `length` - 1, and moves them into `array`. */
void collect_items(Value array, Value items);

/* call.c */
bool call_check_function(const Function *function, const Node *call, Error *error);
bool call_closure(Walker *walker, Task *task, Error *error);
bool step_body(Walker *walker, Task *task, Error *error);
/* Takes the value. */
bool call_return(Walker *walker, Value value, Error *error);
/* Moves an error in the standard library to the call that led there, which its reader can change. */
void call_blame_caller(const Walker *walker, Error *error);
/* control.c: says how far the longest open loop has come, since one row among many is hard to find. */
void loop_blame_iteration(const Walker *walker, Error *error);

/* record_call.c */
typedef struct RecordedCall {
    Value function;
    const char *usage; /* how it should be written */
    const Value *arguments;
    size_t count;
    Handler *handler; /* NULL if it may have no sites */
} RecordedCall;

/* Walks the call into a recipe that is open inside the walker's algebra. `*result` may be no value. */
bool record_call(const Walker *outer, Recipe *recipe, RecordedCall call, Value *result, Error *error);
/* Replaces the functions among the operands of a call to Custom or CustomDiscrete. */
bool record_arguments(const Walker *walker, const Node *call, const DistributionKind *kind, Value *operands,
                      Error *error);

/* define.c */
enum { KEY_LIMIT = 16 }; /* indices of a family */
bool family_check_rank(const Node *node, Error *error);
bool step_data(Walker *walker, Task *task, Error *error);
/* Binds the name of a `sample`, `let`, `var` or assignment, or the elements at `indices`. */
bool define_name(Walker *walker, const Node *node, const Value *indices, Value value, Error *error);
/* Whether the position of `array` that goes with `position` of a plate's `axis` exists. */
bool plate_pair(Value axis, size_t position, Value array, size_t *paired, Error *error);
/* A family that is read whole becomes an array. */
bool family_settle(Walker *walker, Value *value, Error *error);
bool plate_check_read(const Walker *walker, Value element, int64_t time, Error *error);

/* scope.c */
/* A name's address in the running function, with the keys of its loops up to the task `last_loop`, if any. */
const Address *scope_address(Walker *walker, const Text *name, const Task *last_loop);
/* The open loop that gives this NODE_NAME a new value in each iteration, or NULL. */
const Task *scope_defining_loop(const Walker *walker, const Node *name);

/* statement_sites.c */
size_t observe_operand_count(const Node *path);
bool step_sample(Walker *walker, Task *task, Error *error);
bool step_observe(Walker *walker, Task *task, Error *error);
bool step_weight(Walker *walker, Task *task, Error *error);

/* axes.c and site.c */
/* Starts the sites of `datum` (no value for a `sample`) under `distribution`, where `keys` from `key_index`
   on are still to be added to the address. It leaves their values on the stack if this is a `sample`. */
bool sites_begin(Walker *walker, const Node *node, const Address *address, size_t key_index, Value datum,
                 Value distribution, Error *error);
bool site_begin(Walker *walker, const Node *node, const Address *address, Value value, Value distribution,
                Error *error);
bool site_claim_address(Walker *walker, const Node *node, const Address *address, Error *error);
bool error_too_many_sites(Error *error);
bool step_axis(Walker *walker, Task *task, Error *error);
Site site_describe(const Walker *walker, const Task *task);

/* cells.c */
/* Brings in the values of observed cells' sites. */
void cells_refresh(const Walker *walker, Value *value);
/* Likewise, for a value that is about to be used, where `missing` is an error. */
bool cells_consume_deep(const Walker *walker, Value *value, Error *error);
static inline bool cells_consume(const Walker *walker, Value *value, Error *error) {
    return (value_is_number(*value) && !walker->replaced_cells.type) ||
           cells_consume_deep(walker, value, error);
}
static inline bool cells_consume_all(const Walker *walker, Value *values, size_t count, Error *error) {
    for (size_t index = 0; index < count; index++)
        if (!cells_consume(walker, &values[index], error))
            return false;
    return true;
}
void cells_replace(Walker *walker, Value datum, Value value);
/* False if the cell was observed before. 0 is no cell. */
bool cells_mark(Walker *walker, uint32_t cell);
void cells_mark_observed(Walker *walker, const Node *node, Value datum);

/* split.c: while staging, a branch on a symbol runs both arms, each under a guard, and merges them. */
bool split_begin(Walker *walker, Real truth, Error *error);
/* At the end of an arm. Either the other arm is next, or the frame holds the merged values. */
bool split_join(Walker *walker, Error *error);
/* Whether the running function has a split that ends only when it returns. */
bool split_awaits_return(const Walker *walker);
/* Whether the error belongs to one arm alone, which then becomes a requirement that the arm is not taken. */
bool split_recover(Walker *walker, const Node *node, const Error *error);
void split_free_all(Walker *walker);

/* merge.c */
bool merge_runs(World *world, Real truth, const Value *first, Value *second, size_t count);

/* The states of a branch's task. A split sets BRANCH_ELSE in the frame that it saves. */
enum { BRANCH_START, BRANCH_DECIDE, BRANCH_THEN, BRANCH_ELSE, BRANCH_END, BRANCH_COMBINE };
/* The state of a TASK_BODY whose value is on the stack. */
#define BODY_RETURNING UINT32_MAX

/* indexing.c */
/* No value as an index is `:`. The result may be a family if the base is one. */
bool value_index(Walker *walker, const Node *node, Value base, const Value *indices, size_t count,
                 Value *result, Error *error);
bool value_field(const World *world, Value base, const Text *name, Value *result, Error *error);
bool index_is_mask(Value index);
/* The keys at which a boolean array is true. */
bool mask_to_keys(const World *world, Value mask, Value *keys, Error *error);
