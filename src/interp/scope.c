/* The part of an address that comes from the calls and loops around a site. */
#include "interp/machine.h"

static const Address *add_loop_keys(AddressBook *book, const Address *address, const Frame *frame,
                                    const Task *first, const Task *last) {
    for (const Task *task = first; task <= last; task++) {
        if (!task->looping)
            continue;
        Value key = loop_key(frame, task);
        bool usable = key.type == VALUE_TEXT || (value_is_number(key) && key.type != VALUE_SYMBOL);
        usable |= task->on_slab;
        address = address_key(book, address, usable ? key : value_integer(task->position));
    }
    return address;
}

/* The caller is waiting at the call, with the indices of its `let` still on the stack. */
static const Address *call_scope(AddressBook *book, const Frame *caller) {
    const Task *task = frame_task(caller);
    const Call *call = &task->node->call;
    const Address *address = address_name(book, caller->scope, call->scope);
    if (!call->definition)
        return add_loop_keys(book, address, caller, caller->tasks, task);
    while (task->node != call->definition)
        task--;
    for (uint32_t index = 0; index + 1 < task->node->count; index++) {
        Value key = NO_VALUE;
        if (value_to_key(frame_stack(caller)[task->base + index], &key))
            address = address_key(book, address, key);
    }
    return add_loop_keys(book, address, caller, task, frame_task(caller));
}

/* Most calls never reach a site, so scopes are filled in late. They are caches: shared frames may be written.
 */
static void fill_scopes(AddressBook *book, Frame *innermost) {
    VECTOR(Frame *) pending = {};
    for (Frame *frame = innermost; frame->depth && !frame->scope; frame = frame_of(*frame_caller(frame)))
        VECTOR_PUSH(pending, frame);
    while (pending.count) {
        Frame *frame = pending.items[--pending.count];
        frame->scope = call_scope(book, frame_of(*frame_caller(frame)));
    }
    free(pending.items);
}

static bool loop_defines(const Loop *loop, uint32_t slot) {
    for (uint32_t local = 0; local < loop->local_count; local++)
        if (loop->local_slots[local] == slot)
            return true;
    return loop->item_slot == slot;
}

const Task *scope_defining_loop(const Walker *walker, const Node *name) {
    const Frame *frame = walker_frame(walker);
    if (name->binding.kind == BINDING_GLOBAL || name->binding.kind == BINDING_FUNCTION)
        return NULL;
    for (const Task *task = frame_task(frame); task > frame->tasks; task--)
        if (task->looping && loop_defines(&task->node->loop, name->binding.slot))
            return task;
    return NULL;
}

const Address *scope_address(Walker *walker, const Text *name, const Task *last_loop) {
    AddressBook *book = &walker->world->addresses;
    Frame *frame = walker_frame(walker);
    if (frame->depth && !frame->scope)
        fill_scopes(book, frame);
    const Address *address = address_name(book, frame->scope, name);
    return last_loop ? add_loop_keys(book, address, frame, frame->tasks, last_loop) : address;
}
