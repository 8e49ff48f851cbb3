/* Entering and leaving the user's functions. */
#include "interp/machine.h"

static const char *function_name(const Function *function) {
    return function->name ? function->name->bytes : "fn";
}

static bool hint_parameters(const Function *function, Error *error) {
    Buffer text = {};
    for (uint32_t index = 0; index < function->parameter_count; index++)
        buffer_format(&text, "%s%s", index ? ", " : "", function->parameter_names[index]->bytes);
    return error_hint(error, "it is defined as `%s(%s)`", function_name(function), phrase_take(&text).text);
}

static bool has_default(const Function *function, uint32_t parameter) {
    return function->defaults && function->defaults[parameter];
}

static uint32_t find_parameter(const Function *function, const Text *label) {
    uint32_t parameter = 0;
    while (parameter < function->parameter_count && function->parameter_names[parameter] != label)
        parameter++;
    return parameter;
}

static bool bind_arguments(const Function *function, const Node *call, const Value *operands, Value *slots,
                           Error *error) {
    const char *name = function_name(function);
    for (uint32_t index = 1; index < call->count; index++) {
        const Text *label = call->labels ? call->labels[index] : NULL;
        uint32_t parameter = label ? find_parameter(function, label) : index - 1;
        Span span = call->children[index]->span;
        if (parameter >= function->parameter_count)
            return label ? error_set(error, span, "`%s` has no parameter `%s`", name, label->bytes)
                         : error_set(error, span, "too many arguments for `%s`", name);
        if (slots[parameter].type)
            return error_set(error, span, "`%s` is given twice", function->parameter_names[parameter]->bytes);
        slots[parameter] = value_retain(operands[index]);
    }
    for (uint32_t parameter = 0; parameter < function->parameter_count; parameter++)
        if (!slots[parameter].type && !has_default(function, parameter))
            return error_set(error, NO_SPAN, "`%s` needs the argument `%s`", name,
                             function->parameter_names[parameter]->bytes);
    return true;
}

bool call_check_function(const Function *function, const Node *call, Error *error) {
    Value *operands = NEW(Value, call->count + function->parameter_count);
    for (uint32_t index = 0; index < call->count; index++)
        operands[index] = value_real(0);
    bool bound = bind_arguments(function, call, operands, operands + call->count, error);
    free(operands);
    return bound || hint_parameters(function, error);
}

bool call_closure(Walker *walker, Task *task, Error *error) {
    const Value *operands = task_values(walker, task);
    const Closure *closure = (const Closure *)operands[0].object;
    const Function *function = closure->function;
    if (walker_frame(walker)->depth == CALL_DEPTH_LIMIT) {
        error_set(error, NO_SPAN, "calls are nested deeper than the limit of %d", CALL_DEPTH_LIMIT);
        return error_hint(error, "check that the recursion in `%s` has a case that ends it",
                          function_name(function));
    }
    if (!walker_count_step(walker, error))
        return false;
    Value callee = frame_open(function, value_retain(walker->frame));
    Value *slots = frame_slots(frame_of(callee));
    if (!bind_arguments(function, task->node, operands, slots, error)) {
        value_release(callee);
        return hint_parameters(function, error);
    }
    for (uint32_t index = 0; index < function->capture_count; index++)
        slots[function->capture_slots[index]] = value_retain(closure->captures[index]);
    if (operands[0].flags) {
        task->picked = true;
        frame_of(callee)->control = FROM_PICKING;
    }
    stack_drop_to(walker, task->base); /* so that the callee may hold the only reference to an argument */
    value_replace(&walker->frame, callee);
    return true;
}

/* Leaves the frame with only its TASK_BODY and the value, which is the shape in which a split merges it. */
bool call_return(Walker *walker, Value value, Error *error) {
    Frame *frame = walker_frame(walker);
    stack_drop_to(walker, 0);
    stack_push(walker, value_flagged(value, frame->tasks[0].picked ? FROM_PICKING : 0));
    frame->task_count = 1;
    frame->tasks[0].state = BODY_RETURNING;
    return step_body(walker, frame->tasks, error);
}

/* A call stands as a statement where a block is waiting for it. */
static bool leave(Walker *walker, Error *error) {
    Value value = stack_pop(walker);
    if (walker->world->keeps_scope && !walker_frame(walker)->depth)
        walker->last_frame = value_retain(walker->frame);
    value_replace(&walker->frame, value_retain(*frame_caller(walker_frame(walker))));
    if (!walker->frame.type) {
        cells_refresh(walker, &value);
        walker->result = value;
        return true;
    }
    const Task *call = frame_task(value_unshare(&walker->frame));
    if (!value.type && (call[-1].kind != TASK_NODE || call[-1].node->kind != NODE_BLOCK)) {
        error_set(error, call->node->span, "this call gives no value");
        return error_hint(error, "end the function with `pure` and the value");
    }
    return task_yield(walker, value_flagged(value, call->picked ? FROM_PICKING : 0));
}

bool step_body(Walker *walker, Task *task, Error *error) {
    const Frame *frame = walker_frame(walker);
    const Function *function = frame->function;
    if (task->state == BODY_RETURNING)
        return split_awaits_return(walker) ? split_join(walker, error) : leave(walker, error);
    if (task->state > function->parameter_count)
        return call_return(walker, NO_VALUE, error);
    if (frame->stack_count)
        frame_slots(frame)[task->state] = stack_pop(walker);
    while (task->state < function->parameter_count && frame_slots(frame)[task->state].type)
        task->state++;
    if (task->state < function->parameter_count)
        return walker_schedule(walker, function->defaults[task->state], error);
    task->state++;
    return walker_schedule(walker, function->body, error);
}

static bool is_standard(Span span) {
    const Source *module = STANDARD_MODULES;
    while (module->name && module != span.source)
        module++;
    return module->name;
}

void call_blame_caller(const Walker *walker, Error *error) {
    if (!is_standard(error->span) || error->note)
        return;
    for (Value frame = walker->frame; frame.type; frame = *frame_caller(frame_of(frame))) {
        Span call = frame_task(frame_of(frame))->node->span;
        if (call.source && !is_standard(call)) {
            error->related = error->span;
            error->note = "in the standard library";
            error->span = call;
            return;
        }
    }
}
