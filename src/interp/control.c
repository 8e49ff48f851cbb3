/* Branches and loops. */
#include "interp/slabs.h"

#include <string.h>

enum { FEWEST_BLAMED = 50 }; /* iterations; the culprit of a shorter loop is seen at a glance */

enum { LOOP_START, LOOP_OPEN, LOOP_NEXT, LOOP_TEST, LOOP_BODY_DONE };

/* Whatever these statements defined, a random choice decided that it was. */
static void flag_definitions(Value *slots, const Node *node) {
    switch (node->kind) {
    case NODE_LET:
    case NODE_VAR:
    case NODE_ASSIGN:
    case NODE_SAMPLE:
        slots[node->binding.slot].flags |= FROM_PICKING;
        break;
    case NODE_BLOCK:
    case NODE_IF:
    case NODE_PLATE:
    case NODE_FOR:
    case NODE_WHILE:
        for (uint32_t index = 0; index < node->count; index++)
            flag_definitions(slots, node->children[index]);
        break;
    default:
        break;
    }
}

static void note_picking(Walker *walker, Task *task, unsigned flags) {
    Frame *frame = walker_frame(walker);
    if (!flags)
        return;
    task->picked = true;
    frame->control = FROM_PICKING;
    frame->tasks[0].picked |= task->node->returns;
}

/* Code after a `pure` that was passed by is still under the choice's control. */
static void end_picking(Walker *walker, const Task *task) {
    Frame *frame = walker_frame(walker);
    if (!task->picked)
        return;
    flag_definitions(frame_slots(frame), task->node);
    if (!task->node->returns)
        frame->control = task->outer_control;
}

static bool pop_truth(Walker *walker, Task *task, const Node *condition, Real *truth, Error *error) {
    Value value = stack_pop(walker);
    bool read = cells_consume(walker, &value, error) && value_to_truth(walker->world, value, truth, error);
    note_picking(walker, task, value.flags);
    value_release(value);
    if (read && (walker->is_on_slab || slab_owns(*truth))) {
        Slab *slab = &walker->world->slabs->slab;
        *truth = real_number(slab_decide(slab, *truth));
        read = !slab->refused || slabs_refuse(walker->world, error);
    }
    return read || error_locate(error, condition->span);
}

static bool is_logical(const Node *node) {
    return node->kind == NODE_AND || node->kind == NODE_OR;
}

static bool decide(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    if (is_logical(node) && task_values(walker, task)[0].type == VALUE_ARRAY) {
        task->state = BRANCH_COMBINE;
        return walker_schedule(walker, node->children[1], error);
    }
    Real truth = {};
    if (!pop_truth(walker, task, node->children[0], &truth, error))
        return false;
    task->state = truth.symbol || truth.number != 0 ? BRANCH_THEN : BRANCH_ELSE;
    return !truth.symbol || split_begin(walker, truth, error);
}

/* `a and b` is `if a then b else false`, and `a or b` is `if a then true else b`. */
static bool take_arm(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    bool holds = task->state == BRANCH_THEN;
    task->state = BRANCH_END;
    if (!is_logical(node)) {
        uint32_t arm = holds ? 1 : 2;
        return arm == node->count || walker_schedule(walker, node->children[arm], error);
    }
    if (holds == (node->kind == NODE_AND))
        return walker_schedule(walker, node->children[1], error);
    stack_push(walker, value_boolean(holds));
    return true;
}

/* With one operand, this checks that it is a truth and makes it a boolean. */
static bool combine(Walker *walker, Task *task, size_t count, Error *error) {
    Value *operands = task_values(walker, task);
    Value value = NO_VALUE;
    if (!cells_consume(walker, &operands[0], error) || !cells_consume(walker, &operands[count - 1], error))
        return false;
    Value pair[] = {operands[0], count == 2 ? operands[1] : value_boolean(task->node->kind == NODE_AND)};
    return operator_logical(walker->world, task->node->kind == NODE_AND ? OP_AND : OP_OR, pair, &value,
                            error) &&
           task_yield(walker, value_flagged(value, task->picked ? FROM_PICKING : 0));
}

bool step_branch(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    walker_mark_site(walker, node);
    switch (task->state) {
    case BRANCH_START:
        task->state = BRANCH_DECIDE;
        return walker_schedule(walker, node->children[0], error);
    case BRANCH_DECIDE:
        return decide(walker, task, error);
    case BRANCH_COMBINE:
        return combine(walker, task, 2, error);
    case BRANCH_END:
        break;
    default:
        return take_arm(walker, task, error);
    }
    if (task->split)
        return split_join(walker, error);
    end_picking(walker, task);
    if (is_logical(node))
        return combine(walker, task, 1, error);
    if (node->kind == NODE_CHOOSE)
        return task_yield(walker, value_flagged(stack_pop(walker), task->picked ? FROM_PICKING : 0));
    task_end(walker);
    return true;
}

static size_t collection_length(Value collection) {
    return collection.type == VALUE_TABLE ? table_length(collection) : array_length(collection);
}

static Value loop_collection(const Frame *frame, const Task *task) {
    return frame_stack(frame)[task->base + LOOP_COLLECTION];
}

Value loop_key(const Frame *frame, const Task *task) {
    if (task->on_slab)
        return frame_stack(frame)[task->base + LOOP_ITEMS];
    Value collection = loop_collection(frame, task);
    return collection.type == VALUE_ARRAY ? array_loop_key(collection, task->position)
                                          : value_integer(task->position);
}

/* NULL if none is worth naming. An error in the first iteration is seldom that row's alone. */
static const Task *longest_open_loop(const Walker *walker, const Frame **owner) {
    const Task *found = NULL;
    size_t longest = FEWEST_BLAMED - 1;
    for (Value link = walker->frame; link.type; link = *frame_caller(frame_of(link))) {
        const Frame *frame = frame_of(link);
        for (const Task *task = frame->tasks; task < frame->tasks + frame->task_count; task++) {
            if (!task->looping || task->on_slab || task->node->kind == NODE_WHILE)
                continue;
            size_t length = collection_length(loop_collection(frame, task));
            if (length <= longest || !task->position || task->position >= length)
                continue;
            longest = length;
            found = task;
            *owner = frame;
        }
    }
    return found;
}

void loop_blame_iteration(const Walker *walker, Error *error) {
    if (error->kind != ERROR_FAULT && error->kind != ERROR_REJECTED)
        return;
    const Frame *frame = NULL;
    const Task *task = longest_open_loop(walker, &frame);
    if (!task)
        return;
    Value collection = loop_collection(frame, task);
    bool is_key = collection.type == VALUE_ARRAY && collection.array->kind != ARRAY_PLAIN;
    Error longer;
    error_set(&longer, NO_SPAN, "%s, where `%s` %s %s", error->message, task->node->loop.item_name->bytes,
              is_key ? "is" : "has the index", value_brief(loop_key(frame, task)).text);
    memcpy(error->message, longer.message, sizeof error->message);
}

void collect_items(Value array, Value items) {
    for (size_t position = 0; position < array_length(array); position++)
        array.array->items[position] = value_retain(map_get(items, position));
    value_release(items);
}

static bool open_loop(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    Frame *frame = walker_frame(walker);
    Value collection = task_values(walker, task)[LOOP_COLLECTION];
    if (node->kind != NODE_WHILE && collection.type != VALUE_ARRAY && collection.type != VALUE_TABLE) {
        error_set(error, node->children[0]->span, "cannot loop over %s", value_describe(collection).text);
        return error_hint(error, "loop over an array, a table, or a range such as `0..n`");
    }
    size_t length = node->kind == NODE_WHILE || node->returns ? 0 : collection_length(collection);
    if (node->kind == NODE_PLATE && length > SITE_LIMIT) {
        error_set(error, node->children[0]->span, "a plate may have at most %d iterations", SITE_LIMIT);
        return error_hint(error, "check the size of what it loops over");
    }
    if (walker->steps + length >= STEP_LIMIT)
        return error_too_many_steps(error);
    note_picking(walker, task, collection.flags);
    stack_push(walker, NO_VALUE);
    stack_push(walker, value_integer(0));
    task->looping = true;
    task->started = walker->steps + 1;
    if (node->kind == NODE_PLATE && !frame->plate_started)
        frame->plate_started = task->started;
    task->state = LOOP_NEXT;
    return true;
}

static bool close_loop(Walker *walker, Task *task, Error *error) {
    Frame *frame = walker_frame(walker);
    end_picking(walker, task);
    if (task->node->kind == NODE_PLATE && frame->plate_started == task->started)
        frame->plate_started = 0;
    if (task->node->kind != NODE_COMPREHENSION) {
        task_end(walker);
        return true;
    }
    Value array = array_new((size_t)stack_pop(walker).integer);
    collect_items(array, stack_pop(walker));
    return value_check_depth(array, error) &&
           task_yield(walker, value_flagged(array, task->picked ? FROM_PICKING : 0));
}

static const Node *loop_test(const Node *node) {
    return node->kind == NODE_WHILE ? node->children[0] : node->count == 3 ? node->children[2] : NULL;
}

static bool begin_iteration(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    Frame *frame = walker_frame(walker);
    Value collection = task_values(walker, task)[LOOP_COLLECTION];
    if (node->kind != NODE_WHILE) {
        if (walker->world->slabs && node->kind != NODE_COMPREHENSION &&
            !slabs_advance_loop(walker, task, collection_length(collection), error))
            return false;
        if (task->position == collection_length(collection))
            return close_loop(walker, task, error);
        Value item = collection.type == VALUE_TABLE ? table_row(collection, task->position)
                                                    : value_retain(array_item(collection, task->position));
        value_replace(&frame_slots(frame)[node->loop.item_slot], item);
        if (node->loop.key_slot != NO_SLOT)
            value_replace(&frame_slots(frame)[node->loop.key_slot], value_retain(loop_key(frame, task)));
    } else if (task->position > WHILE_LIMIT) {
        error_set(error, NO_SPAN, "this `while` passes the limit of %d iterations", WHILE_LIMIT);
        return error_hint(error, "check that its condition turns false");
    }
    if (!walker_count_step(walker, error))
        return false;
    task->iteration_started = walker->steps;
    task->state = loop_test(node) ? LOOP_TEST : LOOP_BODY_DONE;
    return walker_schedule(walker, loop_test(node) ? loop_test(node) : node->children[1], error);
}

static bool next_iteration(Walker *walker, Task *task, Error *error) {
    const Loop *loop = &task->node->loop;
    Value *slots = frame_slots(walker_frame(walker));
    for (uint32_t local = 0; local < loop->local_count; local++)
        value_replace(&slots[loop->local_slots[local]], NO_VALUE);
    task->position++;
    return begin_iteration(walker, task, error);
}

static bool test_iteration(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    Real truth = {};
    if (!pop_truth(walker, task, loop_test(node), &truth, error))
        return false;
    if (truth.symbol)
        return error_unstageable(error, "how often this loop runs depends on a random choice");
    if (truth.number == 0)
        return node->kind == NODE_WHILE ? close_loop(walker, task, error)
                                        : next_iteration(walker, task, error);
    task->state = LOOP_BODY_DONE;
    return walker_schedule(walker, node->children[1], error);
}

bool step_loop(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    if (task->on_slab) { /* the fork that tried it has done its work */
        value_replace(&walker->frame, NO_VALUE);
        return true;
    }
    switch (task->state) {
    case LOOP_START:
        task->state = LOOP_OPEN;
        if (node->kind != NODE_WHILE)
            return walker_schedule(walker, node->children[0], error);
        stack_push(walker, NO_VALUE);
        return true;
    case LOOP_OPEN:
        return open_loop(walker, task, error);
    case LOOP_NEXT:
        return begin_iteration(walker, task, error);
    case LOOP_TEST:
        return test_iteration(walker, task, error);
    default:
        if (node->kind == NODE_COMPREHENSION) {
            Value *values = task_values(walker, task);
            *map_entry(&values[LOOP_ITEMS], (uint64_t)values[LOOP_ITEM_COUNT].integer++) = stack_pop(walker);
        }
        return next_iteration(walker, task, error);
    }
}
