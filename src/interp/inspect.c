#include "interp/inspect.h"

#include "interp/builtins.h"
#include "interp/machine.h"

#include <string.h>

static const char VALUE_NAME[] = "value", DENSITY_NAME[] = "log_density";

static const Frame *caller_of(const Frame *frame) {
    return frame_of(*frame_caller(frame));
}

static Place loop_place(const Frame *frame, const Task *task) {
    return (Place){PLACE_LOOP, task->node, NULL, loop_key(frame, task), task->position};
}

void walker_places(const Walker *walker, Places *places) {
    places->count = 0;
    for (const Frame *frame = walker_frame(walker); frame; frame = caller_of(frame)) {
        for (const Task *task = frame_task(frame); task > frame->tasks; task--) {
            if (task->looping)
                VECTOR_PUSH(*places, loop_place(frame, task));
            else if (task->kind == TASK_AXIS && task[-1].kind != TASK_AXIS)
                VECTOR_PUSH(*places, (Place){.kind = PLACE_ARRAY, .node = task->node});
        }
        if (frame->depth)
            VECTOR_PUSH(*places, (Place){.kind = PLACE_CALL,
                                         .node = frame_task(caller_of(frame))->node,
                                         .callee = frame->function});
    }
    for (size_t low = 0, high = places->count; low + 1 < high; low++, high--) {
        Place inner = places->items[low];
        places->items[low] = places->items[high - 1];
        places->items[high - 1] = inner;
    }
}

void walker_settle(Walker *walker, const Site *site) {
    Error met_again_later;
    for (bool stepped = site->node->kind == NODE_SAMPLE; stepped;) {
        Task *task = frame_task(value_unshare(&walker->frame));
        if (task->node != site->node || task->kind == TASK_SITE)
            return;
        stepped = task->kind == TASK_AXIS ? step_axis(walker, task, &met_again_later)
                                          : step_sample(walker, task, &met_again_later);
    }
}

/* Names are gone from a frame, but its function's tree says which slot each one has. */
typedef struct Search {
    const Text *name;
    const Frame *frame, *model;
    uint32_t slot; /* the last that fits, which is that of the innermost scope */
    Value function;
} Search;

static void offer_slot(Search *search, uint32_t slot) {
    if (frame_slots(search->frame)[slot].type && (search->slot == NO_SLOT || slot > search->slot))
        search->slot = slot;
}

static void offer_function(Search *search, const Frame *frame, const Function *function,
                           const uint32_t *captures) {
    if (captures && !search->function.type)
        search->function = closure_new(frame, function, captures);
}

static bool is_captured(const Function *function, uint32_t slot) {
    for (uint32_t index = 0; index < function->capture_count; index++)
        if (function->capture_slots[index] == slot)
            return true;
    return false;
}

static bool takes_slot(const Node *node) {
    return node->kind == NODE_DATA || node->kind == NODE_SAMPLE || node->kind == NODE_LET ||
           node->kind == NODE_VAR;
}

static void offer_node(Search *search, const Node *node) {
    const Binding *binding = &node->binding;
    if (node->kind == NODE_FUNCTION)
        offer_function(search, search->model, node->declaration.function, node->declaration.captures);
    else if (node->kind == NODE_NAME && binding->kind == BINDING_FUNCTION)
        offer_function(search, search->frame, binding->function, binding->captures);
    else if (takes_slot(node) || (node->kind == NODE_NAME && binding->kind != BINDING_GLOBAL &&
                                  is_captured(search->frame->function, binding->slot)))
        offer_slot(search, binding->slot);
}

static void search_tree(Search *search, const Node *node) {
    if (node->name == search->name)
        offer_node(search, node);
    for (uint32_t index = 0; index < node->count; index++)
        search_tree(search, node->children[index]);
}

static Value find_in_frame(const Frame *frame, const Frame *model, const Text *name) {
    Search search = {.name = name, .frame = frame, .model = model, .slot = NO_SLOT};
    for (uint32_t index = 0; index < frame->function->parameter_count; index++)
        if (frame->function->parameter_names[index] == name)
            offer_slot(&search, index);
    for (const Task *task = frame_task(frame); task > frame->tasks; task--) {
        if (task->looping && task->node->loop.key_name == name)
            offer_slot(&search, task->node->loop.key_slot);
        if (task->looping && task->node->loop.item_name == name)
            offer_slot(&search, task->node->loop.item_slot);
    }
    search_tree(&search, frame->function->body);
    if (search.slot != NO_SLOT)
        value_replace(&search.function, value_retain(frame_slots(frame)[search.slot]));
    return search.function;
}

Value walker_find(const Walker *walker, const Text *name) {
    const Frame *frame = frame_of(walker->frame.type ? walker->frame : walker->last_frame);
    const Frame *model = frame;
    while (model->depth)
        model = caller_of(model);
    Value value = find_in_frame(frame, model, name);
    return value.type || frame == model ? value : find_in_frame(model, model, name);
}

static void add_name(Names *names, const Text *name) {
    if (name)
        VECTOR_PUSH(*names, name);
}

void program_names(const Program *program, Names *names) {
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        const Function *function = node->kind == NODE_FUNCTION ? node->declaration.function
                                   : node->kind == NODE_LAMBDA ? node->binding.function
                                                               : NULL;
        if (takes_slot(node) || node->kind == NODE_FUNCTION)
            add_name(names, node->name);
        for (uint32_t parameter = 0; function && parameter < function->parameter_count; parameter++)
            add_name(names, function->parameter_names[parameter]);
        if (node->kind == NODE_PLATE || node->kind == NODE_FOR || node->kind == NODE_COMPREHENSION) {
            add_name(names, node->loop.key_name);
            add_name(names, node->loop.item_name);
        }
    }
}

static Value find_global(const Text *name) {
    for (size_t index = 0; index < global_count(); index++)
        if (!strcmp(global_name(index), name->bytes))
            return global_value(index);
    return NO_VALUE;
}

static bool mentions(const Program *program, NodeKind kind, const Text *name) {
    for (size_t index = 0; index < program->nodes.count; index++)
        if (program->nodes.items[index]->kind == kind && program->nodes.items[index]->name == name)
            return true;
    return false;
}

bool probe_parse(Probe *probe, const Program *model, Interner *interner, Source source, Error *error) {
    Names names = {};
    add_name(&names, text_intern_string(interner, VALUE_NAME));
    add_name(&names, text_intern_string(interner, DENSITY_NAME));
    program_names(model, &names);
    bool *known = NEW(bool, interner->count);
    for (size_t index = 0; index < names.count; index++) {
        const Text *name = names.items[index];
        if (!known[name->id])
            VECTOR_PUSH(probe->program.outer,
                        (OuterName){name, !find_global(name).type || mentions(model, NODE_FUNCTION, name)});
        known[name->id] = true;
    }
    free(known);
    free(names.items);
    Environment environment = {interner, global_count(), global_name, NULL};
    if (!program_parse_expression(&probe->program, &environment, source, error))
        return false;
    for (uint32_t slot = 0; slot < probe->program.outer.count; slot++)
        if (mentions(&probe->program, NODE_NAME, probe->program.outer.items[slot].name))
            VECTOR_PUSH(probe->used, slot);
    return true;
}

void probe_free(Probe *probe) {
    program_free(&probe->program);
    free(probe->used.items);
    *probe = (Probe){};
}

static Value find_outer(const Walker *paused, const Text *name, SiteFigures figures) {
    Value value = walker_find(paused, name);
    if (value.type)
        return value;
    if (!strcmp(name->bytes, VALUE_NAME))
        return value_retain(figures.value);
    return !strcmp(name->bytes, DENSITY_NAME) ? figures.log_density : find_global(name);
}

/* Frees the walker. */
static Pause finish_without_effects(Walker *walker, Value *value, Error *error) {
    Site site;
    Pause pause = walker_advance(walker, &site, error);
    if (pause == PAUSE_AT_SITE) {
        error_set(error, site.node->span, "an expression cannot sample, observe or weigh");
        error_hint(error, "make it part of the model, as in `let x = f()`");
    }
    *value = pause == PAUSE_AT_END ? value_retain(walker->result) : NO_VALUE;
    walker_free(walker);
    return pause;
}

Pause probe_evaluate(const Probe *probe, const Walker *paused, SiteFigures figures, Value *value,
                     Error *error) {
    Walker walker = {.world = paused->world,
                     .frame = frame_open(probe->program.main, NO_VALUE),
                     .replaced_cells = value_retain(paused->replaced_cells)};
    for (size_t index = 0; index < probe->used.count; index++) {
        uint32_t slot = probe->used.items[index];
        frame_slots(walker_frame(&walker))[slot] =
            find_outer(paused, probe->program.outer.items[slot].name, figures);
    }
    return finish_without_effects(&walker, value, error);
}

const Function *closure_function(Value closure) {
    return ((const Closure *)closure.object)->function;
}

bool closure_evaluate(World *world, Value closure, const Value *arguments, Value *value, Error *error) {
    const Function *function = closure_function(closure);
    Walker walker = {.world = world, .frame = frame_open(function, NO_VALUE)};
    Value *slots = frame_slots(walker_frame(&walker));
    for (uint32_t index = 0; index < function->parameter_count; index++)
        slots[index] = value_retain(arguments[index]);
    for (uint32_t index = 0; index < function->capture_count; index++)
        slots[function->capture_slots[index]] = value_retain(object_values(closure.object)[index]);
    Pause pause = finish_without_effects(&walker, value, error);
    if (pause == PAUSE_AT_SITE)
        error_set(error, error->span,
                  "this function is called on its own, so it cannot sample, observe or weigh");
    return pause == PAUSE_AT_END;
}
