/* A branch on a symbol. The frame is forked; each side runs under its guard to the end of the branch, or of
   the function if an arm may leave it; and the two frames are merged value by value. */
#include "interp/machine.h"

/* Recursion on a symbol never ends, and arms that may return multiply the code after them. */
enum { SPLIT_DEPTH_LIMIT = 2000, OPEN_RETURN_LIMIT = 100000 };

typedef struct Split {
    struct Split *outer;
    Real truth, outer_guard;
    Value other; /* the frame before the second arm, and then the frame after the first */
    Value visited, observed_cells;
    uint32_t nesting, frame_depth, site;
    bool at_return, in_second_arm;
} Split;

static void set_guard(Algebra *algebra, const Split *split, Real truth) {
    algebra->site = split->site;
    algebra->guard = split->outer_guard.symbol ? REAL(algebra, AND, split->outer_guard, truth) : truth;
}

bool split_begin(Walker *walker, Real truth, Error *error) {
    Algebra *algebra = walker->world->algebra;
    Task *task = frame_task(walker_frame(walker));
    bool at_return = task->node->returns;
    uint32_t nesting = walker->split ? walker->split->nesting + 1 : 0;
    walker->open_returns = nesting ? walker->open_returns + at_return : 0;
    if (nesting > SPLIT_DEPTH_LIMIT || walker->open_returns > OPEN_RETURN_LIMIT)
        return error_unstageable(error, "how far this code runs depends on a random choice");
    Split *split = NEW(Split, 1);
    task->split = !at_return;
    task->state = BRANCH_ELSE;
    *split = (Split){.outer = walker->split,
                     .truth = truth,
                     .outer_guard = algebra->guard,
                     .other = value_retain(walker->frame),
                     .visited = value_retain(walker->visited),
                     .observed_cells = value_retain(walker->observed_cells),
                     .nesting = nesting,
                     .frame_depth = walker_frame(walker)->depth,
                     .site = task->node->id,
                     .at_return = at_return};
    frame_task(value_unshare(&walker->frame))->state = BRANCH_THEN;
    walker->split = split;
    walker->has_split = true;
    set_guard(algebra, split, truth);
    return true;
}

bool split_awaits_return(const Walker *walker) {
    return walker->split && walker->split->frame_depth == walker_frame(walker)->depth;
}

/* Arms exclude one another, so they may use the same addresses. */
static void forget_arm(Walker *walker, const Split *split) {
    value_replace(&walker->visited, value_retain(split->visited));
    value_replace(&walker->observed_cells, value_retain(split->observed_cells));
}

static void split_pop(Walker *walker) {
    Split *split = walker->split;
    walker->split = split->outer;
    value_release(split->other);
    value_release(split->visited);
    value_release(split->observed_cells);
    free(split);
}

static void split_close(Walker *walker) {
    forget_arm(walker, walker->split);
    walker->world->algebra->guard = walker->split->outer_guard;
    frame_task(value_unshare(&walker->frame))->split = false;
    split_pop(walker);
}

void split_free_all(Walker *walker) {
    while (walker->split)
        split_pop(walker);
}

/* A local that cannot be merged is unset, which matters only if it is read. */
static bool merge_frames(World *world, const Split *split, Frame *frame) {
    const Frame *first = frame_of(split->other);
    Value *slots = frame_slots(frame);
    for (uint32_t slot = 0; !split->at_return && slot < frame->function->slot_count; slot++) {
        bool is_family = slots[slot].type == VALUE_FAMILY || frame_slots(first)[slot].type == VALUE_FAMILY;
        if (world_merge(world, split->truth, frame_slots(first)[slot], &slots[slot]))
            continue;
        if (is_family)
            return false;
        value_replace(&slots[slot], NO_VALUE);
    }
    uint32_t base = frame_task(frame)->base;
    return merge_runs(world, split->truth, frame_stack(first) + base, frame_stack(frame) + base,
                      frame->stack_count - base);
}

bool split_join(Walker *walker, Error *error) {
    Algebra *algebra = walker->world->algebra;
    Split *split = walker->split;
    algebra->site = split->site;
    if (!split->in_second_arm) {
        Value finished = walker->frame;
        walker->frame = split->other;
        split->other = finished;
        split->in_second_arm = true;
        forget_arm(walker, split);
        set_guard(algebra, split, REAL(algebra, NOT, split->truth));
        return true;
    }
    algebra->guard = split->outer_guard;
    if (!merge_frames(walker->world, split, walker_frame(walker))) {
        error_unstageable(
            error, "the arms of this branch on a random choice give values of different kinds or shapes");
        return error_locate(error, walker->world->model->program->nodes.items[split->site]->span);
    }
    split_close(walker);
    return true;
}

/* The graph only finds that such a point is invalid. The walker, run there, says what the error is. An error
 * may also come only of a text being a symbol, and is then no requirement. */
bool split_recover(Walker *walker, const Node *node, const Error *error) {
    if (!walker->split || (error->kind != ERROR_FAULT && error->kind != ERROR_REJECTED) ||
        walker->steps >= STEP_LIMIT || walker->world->texts.type ||
        (walker->is_recording && error->kind == ERROR_FAULT))
        return false;
    Algebra *algebra = walker->world->algebra;
    Real taken = algebra->guard;
    algebra->site = node->id;
    algebra->guard = real_number(1);
    (error->kind == ERROR_FAULT ? real_insist : real_require)(algebra, REAL(algebra, NOT, taken));
    value_replace(&walker->frame, value_retain(walker->split->other));
    split_close(walker);
    return true;
}
