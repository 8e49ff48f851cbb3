#include "interp/machine.h"

#include <string.h>

enum { FIRST_TASKS = 5, FIRST_STACK = 7 };

static Frame *allocate(const Function *function, size_t task_capacity, size_t stack_capacity) {
    Frame *frame = object_new(offsetof(Frame, tasks) + task_capacity * sizeof(Task),
                              1 + function->slot_count + stack_capacity);
    frame->function = function;
    frame->task_capacity = (uint32_t)task_capacity;
    return frame;
}

Value frame_open(const Function *function, Value caller) {
    Frame *frame = allocate(function, FIRST_TASKS, FIRST_STACK);
    *frame_caller(frame) = caller;
    if (caller.type) {
        frame->depth = frame_of(caller)->depth + 1;
        frame->plate_started = frame_of(caller)->plate_started;
        frame->control = frame_of(caller)->control;
    }
    frame->tasks[frame->task_count++] = (Task){.kind = TASK_BODY, .node = function->body};
    return value_object(VALUE_INTERNAL, frame);
}

static Frame *grow(Frame *old, size_t stack_wanted) {
    Frame *frame = allocate(old->function, 2 * (size_t)old->task_count + 1, 2 * stack_wanted);
    Object header = frame->object;
    uint32_t task_capacity = frame->task_capacity;
    memcpy(frame, old, offsetof(Frame, tasks) + old->task_count * sizeof(Task));
    frame->object = header;
    frame->task_capacity = task_capacity;
    memcpy(frame_caller(frame), frame_caller(old),
           (1 + old->function->slot_count + old->stack_count) * sizeof(Value));
    free(old);
    return frame;
}

Task *task_begin(Walker *walker, TaskKind kind, const Node *node, size_t operand_count) {
    Frame *frame = walker_frame(walker);
    size_t stack_wanted = frame->stack_count + operand_count + TASK_SPARE_VALUES;
    if (frame->task_count == frame->task_capacity ||
        1 + frame->function->slot_count + stack_wanted > frame->object.value_count) {
        frame = grow(frame, stack_wanted);
        walker->frame.object = &frame->object;
    }
    Task *task = &frame->tasks[frame->task_count++];
    *task = (Task){
        .kind = (uint8_t)kind, .node = node, .base = frame->stack_count, .outer_control = frame->control};
    return task;
}
