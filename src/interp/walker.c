/* The walker's loop. Expressions that cannot reach an effect are evaluated by plain recursion, which the
   nesting limit bounds; all else goes through tasks in the frames, so that a run can stop anywhere. */
#include "interp/machine.h"

enum { STEPS_BETWEEN_STOP_CHECKS = 1 << 12 };

void world_open(World *world, const Model *model, Algebra *algebra) {
    *world = (World){.model = model, .algebra = algebra, .dataset = dataset_new(NULL, model->dataset)};
}

void world_close(World *world) {
    address_book_free(&world->addresses);
    dataset_free(world->dataset);
    free(world->warnings.items);
    value_release(world->texts);
}

bool error_unstageable(Error *error, const char *reason) {
    error_set(error, NO_SPAN, "%s", reason);
    return error_mark(error, ERROR_UNSTAGEABLE);
}

Walker walker_start(World *world) {
    return (Walker){.world = world, .frame = frame_open(world->model->program->main, NO_VALUE)};
}

Walker walker_fork(const Walker *walker) {
    value_retain(walker->frame);
    value_retain(walker->visited);
    value_retain(walker->slab_addresses);
    value_retain(walker->observed_cells);
    value_retain(walker->replaced_cells);
    value_retain(walker->result);
    value_retain(walker->last_frame);
    return *walker;
}

void walker_free(Walker *walker) {
    split_free_all(walker);
    value_release(walker->frame);
    value_release(walker->visited);
    value_release(walker->slab_addresses);
    value_release(walker->observed_cells);
    value_release(walker->replaced_cells);
    value_release(walker->result);
    value_release(walker->last_frame);
    *walker = (Walker){};
}

bool model_goes_on(const Model *model, Error *error) {
    if (!model->stop || !atomic_load(model->stop))
        return true;
    error_set(error, NO_SPAN, "interrupted");
    return error_mark(error, ERROR_INTERRUPTED);
}

bool error_too_many_steps(Error *error) {
    error_set(error, NO_SPAN, "this passes the limit of %d loop iterations and calls in one run", STEP_LIMIT);
    return error_hint(error, "check that this loop or recursion ends");
}

bool walker_count_step(Walker *walker, Error *error) {
    if (++walker->steps % STEPS_BETWEEN_STOP_CHECKS == 0 && !model_goes_on(walker->world->model, error))
        return false;
    return walker->steps < STEP_LIMIT || error_too_many_steps(error);
}

static size_t operand_count(const Node *node) {
    switch (node->kind) {
    case NODE_BLOCK:
    case NODE_IMPORT:
        return 0;
    case NODE_OBSERVE:
        return observe_operand_count(node->children[0]) + 1;
    default:
        return node->count;
    }
}

bool walker_schedule(Walker *walker, const Node *node, Error *error) {
    if (!node->direct) {
        task_begin(walker, TASK_NODE, node, operand_count(node));
        return true;
    }
    Value value = NO_VALUE;
    if (!evaluate_direct(walker, node, &value, error))
        return false;
    stack_push(walker, value);
    return true;
}

bool walker_gather(Walker *walker, Task *task, bool *ready, Error *error) {
    const Node *node = task->node;
    *ready = false;
    while (task->state < node->count) {
        size_t index = task->state++;
        const Node *operand = operand_node(node, index);
        if (!operand->direct)
            return walker_schedule(walker, operand, error);
        Value value = NO_VALUE;
        if (!evaluate_operand(walker, node, index, &value, error))
            return false;
        stack_push(walker, value);
    }
    *ready = true;
    return true;
}

static bool step_block(Walker *walker, Task *task, Error *error) {
    if (task->state == task->node->count) {
        task_end(walker);
        return true;
    }
    stack_drop_to(walker, task->base); /* the value of a call that stood as a statement */
    return walker_schedule(walker, task->node->children[task->state++], error);
}

static bool step_declaration(Walker *walker, const Declaration *declaration) {
    Value *slots = frame_slots(walker_frame(walker));
    for (uint32_t copy = 0; copy < declaration->copy_count; copy++)
        value_replace(&slots[declaration->copy_to[copy]], value_retain(slots[declaration->copy_from[copy]]));
    task_end(walker);
    return true;
}

static bool require(Walker *walker, const Node *node, Value *operands, Error *error) {
    Real truth = {};
    if (!cells_consume(walker, &operands[0], error) ||
        !value_all_true(walker->world, operands[0], &truth, error))
        return false;
    if (real_insist(walker->world->algebra, truth))
        return true;
    if (node->count == 1)
        error_set(error, NO_SPAN, "this requirement does not hold");
    else
        error_set(error, NO_SPAN, "%s",
                  operands[1].type == VALUE_TEXT ? operands[1].text->bytes : value_brief(operands[1]).text);
    return error_hint(error,
                      value_deep_flags(operands[0])
                          ? "`require` stops the program; to drop only the runs that fail, use `condition`"
                          : "the model requires this of its data or arguments");
}

/* Nodes that need all their operands, and then act. */
static bool step_strict(Walker *walker, Task *task, Error *error) {
    const Node *node = task->node;
    bool ready = false;
    if (!walker_gather(walker, task, &ready, error))
        return false;
    if (!ready)
        return true;
    Value *operands = task_values(walker, task);
    Value value = NO_VALUE;
    walker_mark_site(walker, node);
    switch (node->kind) {
    case NODE_LET:
    case NODE_VAR:
    case NODE_ASSIGN:
        if (!cells_consume_all(walker, operands, node->count - 1, error) ||
            !define_name(walker, node, operands, operands[node->count - 1], error))
            return false;
        break;
    case NODE_REQUIRE:
        if (!require(walker, node, operands, error))
            return false;
        break;
    case NODE_PURE:
        if (!walker_frame(walker)->depth)
            walker->result_node = node->children[0];
        return call_return(walker, stack_pop(walker), error);
    default:
        if (node->kind == NODE_CALL && operands[0].type == VALUE_CLOSURE)
            return call_closure(walker, task, error);
        return evaluate_apply(walker, node, operands, &value, error) &&
               family_settle(walker, &value, error) && task_yield(walker, value);
    }
    task_end(walker);
    return true;
}

static bool step_node(Walker *walker, Task *task, Error *error) {
    switch (task->node->kind) {
    case NODE_BLOCK:
    case NODE_IMPORT:
        return step_block(walker, task, error);
    case NODE_AND:
    case NODE_OR:
    case NODE_CHOOSE:
    case NODE_IF:
        return step_branch(walker, task, error);
    case NODE_COMPREHENSION:
    case NODE_PLATE:
    case NODE_FOR:
    case NODE_WHILE:
        return step_loop(walker, task, error);
    case NODE_DATA:
        return step_data(walker, task, error);
    case NODE_SAMPLE:
        return step_sample(walker, task, error);
    case NODE_OBSERVE:
        return step_observe(walker, task, error);
    case NODE_FACTOR:
    case NODE_CONDITION:
        return step_weight(walker, task, error);
    case NODE_FUNCTION:
        return step_declaration(walker, &task->node->declaration);
    default:
        return step_strict(walker, task, error);
    }
}

Pause walker_advance(Walker *walker, Site *site, Error *error) {
    while (walker->frame.type) {
        if (frame_task(walker_frame(walker))->kind == TASK_SITE) {
            *site = site_describe(walker, frame_task(walker_frame(walker)));
            walker_mark_site(walker, site->node);
            return PAUSE_AT_SITE;
        }
        Task *task = frame_task(value_unshare(&walker->frame));
        const Node *node = task->node;
        bool stepped = task->kind == TASK_NODE   ? step_node(walker, task, error)
                       : task->kind == TASK_AXIS ? step_axis(walker, task, error)
                                                 : step_body(walker, task, error);
        if (!stepped && !split_recover(walker, node, error)) {
            error_locate(error, node->span);
            call_blame_caller(walker, error);
            loop_blame_iteration(walker, error);
            return PAUSE_AT_ERROR;
        }
    }
    return PAUSE_AT_END;
}

bool walker_run(Walker *walker, Handler *handler, Error *error) {
    for (;;) {
        Site site;
        Pause pause = walker_advance(walker, &site, error);
        if (pause != PAUSE_AT_SITE)
            return pause == PAUSE_AT_END;
        Value reply = NO_VALUE;
        if (handler->handle(handler, &site, &reply, error)) {
            walker_resume(walker, reply);
            continue;
        }
        value_release(reply);
        if (!split_recover(walker, site.node, error)) {
            loop_blame_iteration(walker, error);
            return error_locate(error, site.node->span);
        }
    }
}
