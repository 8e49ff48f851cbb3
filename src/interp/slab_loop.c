/* A loop's body on slabs. */
#include "interp/slabs.h"

/* How finely the rows of one slab are taken apart, where the data send them different ways. */
enum { MOST_TRIES = 48, FEWEST_ROWS = 4 };
enum { PAUSE_SHARE = 8 }; /* after a slab that failed, an eighth as many rows as are behind go untried */

static bool declares(const Node *node, uint32_t slot) {
    bool found = node->kind == NODE_VAR && node->binding.slot == slot;
    for (uint32_t index = 0; !found && node->kind >= NODE_BLOCK && index < node->count; index++)
        found = declares(node->children[index], slot);
    return found;
}

/* Whether one iteration can leave anything for another to read. */
static bool leaves_state(const Node *node, const Node *body) {
    bool leaves = node->kind == NODE_ASSIGN
                      ? !declares(body, node->binding.slot)
                      : (node->kind == NODE_LET || node->kind == NODE_SAMPLE) && node->count > 1;
    for (uint32_t index = 0; !leaves && node->kind >= NODE_BLOCK && index < node->count; index++)
        leaves = leaves_state(node->children[index], body);
    return leaves;
}

static bool bind_loop(Walker *fork, Task *task, Error *error) {
    Slabs *slabs = fork->world->slabs;
    const Loop *loop = &task->node->loop;
    Value collection = task_values(fork, task)[LOOP_COLLECTION], positions = slabs->positions;
    bool is_array = collection.type == VALUE_ARRAY;
    bool counts =
        is_array && collection.array->kind == ARRAY_RANGE && !collection.array->start && !collection.flags;
    Value item = positions, key = positions;
    if (!counts && !slabs_take(fork, collection, positions, &item, error))
        return false;
    value_replace(&frame_slots(walker_frame(fork))[loop->item_slot], item);
    if (is_array && collection.array->kind != ARRAY_PLAIN)
        key = item;
    else if (is_array && array_is_keyed(collection) &&
             !slabs_take(fork, collection.array->keys, positions, &key, error))
        return false;
    value_replace(&task_values(fork, task)[LOOP_ITEMS], key);
    if (loop->key_slot != NO_SLOT)
        value_replace(&frame_slots(walker_frame(fork))[loop->key_slot], key);
    return true;
}

static bool try_iterations(Walker *walker, const uint32_t *positions, size_t count) {
    Error unread;
    Site site;
    Walker fork = slabs_begin(walker, positions, count);
    Task *task = frame_task(value_unshare(&fork.frame));
    task->on_slab = true;
    task->iteration_started = fork.steps;
    return slabs_end(walker, &fork,
                     bind_loop(&fork, task, &unread) &&
                         walker_schedule(&fork, task->node->children[1], &unread) &&
                         walker_advance(&fork, &site, &unread) == PAUSE_AT_END);
}

typedef struct Stretch {
    Walker *walker;
    uint32_t first;
    Value done; /* a truth for each iteration from the first */
    size_t tries;
} Stretch;

static void try_in_parts(Stretch *stretch, uint32_t *positions, size_t count) {
    const Slab *slab = &stretch->walker->world->slabs->slab;
    if (count < FEWEST_ROWS || stretch->tries++ >= MOST_TRIES)
        return;
    if (try_iterations(stretch->walker, positions, count)) {
        for (size_t row = 0; row < count; row++)
            stretch->done.array->items[positions[row] - stretch->first] = value_boolean(true);
        return;
    }
    uint32_t others[SLAB_ROWS];
    size_t kept = 0, moved = 0;
    for (size_t row = 0; slab->divides && row < count; row++)
        *(slab->sides[row] ? &positions[kept++] : &others[moved++]) = positions[row];
    if (!kept || !moved)
        return;
    try_in_parts(stretch, positions, kept);
    try_in_parts(stretch, others, moved);
}

/* The loop keeps which iterations of its present stretch are done, and where that ends. */
static void try_stretch(Walker *walker, Task *task, size_t length) {
    uint32_t positions[SLAB_ROWS];
    size_t count = slabs_list_positions(positions, task->position, length);
    size_t before = walker->world->slabs->row_count;
    Stretch stretch = {walker, task->position, .done = array_new(count)};
    try_in_parts(&stretch, positions, count);
    if (walker->world->slabs->row_count == before) {
        value_replace(&stretch.done, NO_VALUE);
        count += task->position / PAUSE_SHARE;
    }
    value_replace(&task_values(walker, task)[LOOP_ITEMS], stretch.done);
    task_values(walker, task)[LOOP_ITEM_COUNT].integer = (int64_t)(task->position + count);
}

bool slabs_advance_loop(Walker *walker, Task *task, size_t length, Error *error) {
    const Node *node = task->node;
    const Value *values = task_values(walker, task);
    for (; task->position < length; task->position++) {
        if (task->position == values[LOOP_ITEM_COUNT].integer) {
            if (node->returns || !slabs_suit(walker, length) ||
                leaves_state(node->children[1], node->children[1])) {
                value_replace(&task_values(walker, task)[LOOP_ITEMS], NO_VALUE);
                return true;
            }
            if (!model_goes_on(walker->world->model, error))
                return false;
            try_stretch(walker, task, length);
        }
        Value done = values[LOOP_ITEMS];
        size_t left = (size_t)values[LOOP_ITEM_COUNT].integer - task->position;
        if (!done.type || !array_item(done, array_length(done) - left).type)
            break;
    }
    return true;
}
