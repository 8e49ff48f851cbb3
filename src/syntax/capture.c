/* Lambda lifting: which outer values each function needs, for itself and for the functions that it names. */
#include "syntax/resolver.h"

Frame *frame_new(Resolver *resolver, Function *function, Node *statement) {
    Frame *frame = ARENA_NEW(&resolver->arena, Frame, 1);
    *frame = (Frame){.function = function, .statement = statement};
    VECTOR_PUSH(resolver->frames, frame);
    return frame;
}

void frame_free(Frame *frame) {
    free(frame->captures.items);
    free(frame->users.items);
    free(frame->copy_from.items);
    free(frame->copy_to.items);
}

static uint32_t slot_in(Resolver *resolver, Frame *frame, const Symbol *symbol) {
    if (symbol->owner == frame)
        return symbol->slot;
    PairValue *slot_after = pair_map_at(&resolver->capture_slots, frame, symbol);
    if (!slot_after->number) {
        slot_after->number = ++frame->function->slot_count;
        VECTOR_PUSH(frame->captures, symbol);
        VECTOR_PUSH(resolver->captures, (Capture){frame, symbol});
    }
    return slot_after->number - 1;
}

/* The hidden copy that a named function's statement makes of a variable or family of the frame around it. */
static const Symbol *copy_for(Resolver *resolver, Frame *function, const Symbol *symbol) {
    PairValue *known = pair_map_at(&resolver->copies, function, symbol);
    if (!known->pointer) {
        Symbol *copy = arena_copy(&resolver->arena, symbol, 1, sizeof *symbol);
        copy->slot = scope_new_slot(function->home);
        copy->first_defined = function->declared;
        copy->span = function->function->span;
        VECTOR_PUSH(function->copy_from, symbol->slot);
        VECTOR_PUSH(function->copy_to, copy->slot);
        known->pointer = copy;
    }
    return known->pointer;
}

uint32_t capture_symbol(Resolver *resolver, const Symbol *symbol) {
    Frame *frame = resolver->scope->frame;
    if (symbol->owner != frame && symbol->kind != SYMBOL_CONSTANT) {
        Frame *outermost = frame;
        while (outermost->home->frame != symbol->owner)
            outermost = outermost->home->frame;
        if (outermost->statement)
            symbol = copy_for(resolver, outermost, symbol);
    }
    return slot_in(resolver, frame, symbol);
}

void capture_function(Resolver *resolver, Node *node, Frame *function) {
    Frame *user = resolver->scope->frame;
    PairValue *known = pair_map_at(&resolver->uses, user, function);
    if (!known->pointer) {
        Use *use = ARENA_NEW(&resolver->arena, Use, 1);
        *use = (Use){.user = user, .used = function, .first = node, .first_time = resolver->clock++};
        VECTOR_PUSH(function->users, use);
        known->pointer = use;
    }
    node->binding = (Binding){.kind = BINDING_FUNCTION, .function = function->function};
    VECTOR_PUSH(resolver->namings, (Naming){node, known->pointer});
}

/* Whoever names a function needs its captures too. The list grows until nothing is new. */
static bool spread_captures(Resolver *resolver) {
    size_t total = 0;
    for (size_t next = 0; next < resolver->captures.count; next++) {
        Capture capture = resolver->captures.items[next];
        total += capture.frame->users.count;
        if (total > CAPTURE_LIMIT) {
            error_set(resolver->error, capture.frame->function->span,
                      "the functions here reach more than %d outer names between them", CAPTURE_LIMIT);
            return error_hint(resolver->error, "gather the values in a record, or pass them as arguments");
        }
        for (size_t index = 0; index < capture.frame->users.count; index++)
            slot_in(resolver, capture.frame->users.items[index]->user, capture.symbol);
    }
    return true;
}

static bool refuse_early_use(const Use *use, const Symbol *symbol, Error *error) {
    const Text *function = use->used->function->name;
    error_set(error, use->first->span, "`%s` is used here before `%s`, which it needs, is ready",
              function ? function->bytes : "fn", symbol->name->bytes);
    error->related = symbol->span;
    error->note = symbol->kind == SYMBOL_CONSTANT ? "it is defined here"
                                                  : "this function takes its value as it is at this point";
    return error_hint(error, "move that definition above this use");
}

static uint32_t *slots_of_captures(Resolver *resolver, const Frame *function, Frame *frame) {
    uint32_t *slots = ARENA_NEW(&resolver->program->arena, uint32_t, function->captures.count);
    for (size_t index = 0; index < function->captures.count; index++)
        slots[index] = slot_in(resolver, frame, function->captures.items[index]);
    return slots;
}

static bool finish_use(Resolver *resolver, Use *use) {
    for (size_t index = 0; index < use->used->captures.count; index++) {
        const Symbol *symbol = use->used->captures.items[index];
        if (symbol->owner == use->user && symbol->first_defined > use->first_time)
            return refuse_early_use(use, symbol, resolver->error);
    }
    use->captures = slots_of_captures(resolver, use->used, use->user);
    return true;
}

static uint32_t *slots_in_model(Resolver *resolver, const Frame *function) {
    Frame *model = resolver->frames.items[0];
    for (size_t index = 0; index < function->captures.count; index++)
        if (function->captures.items[index]->owner != model)
            return NULL;
    return slots_of_captures(resolver, function, model);
}

static bool finish_frame(Resolver *resolver, Frame *frame) {
    frame->function->capture_count = (uint32_t)frame->captures.count;
    frame->function->capture_slots = slots_of_captures(resolver, frame, frame);
    if (frame->statement) {
        Arena *arena = &resolver->program->arena;
        Declaration *declaration = &frame->statement->declaration;
        size_t count = frame->copy_from.count;
        declaration->captures = slots_in_model(resolver, frame);
        declaration->copy_count = (uint32_t)count;
        declaration->copy_from = arena_copy(arena, frame->copy_from.items, count, sizeof(uint32_t));
        declaration->copy_to = arena_copy(arena, frame->copy_to.items, count, sizeof(uint32_t));
    }
    for (size_t index = 0; index < frame->users.count; index++)
        if (!finish_use(resolver, frame->users.items[index]))
            return false;
    return true;
}

bool capture_finish(Resolver *resolver) {
    if (!spread_captures(resolver))
        return false;
    for (size_t index = 0; index < resolver->frames.count; index++)
        if (!finish_frame(resolver, resolver->frames.items[index]) && !note_error(resolver))
            return false;
    for (size_t index = 0; index < resolver->namings.count; index++) {
        Naming naming = resolver->namings.items[index];
        naming.node->binding.captures = naming.use->captures;
    }
    return true;
}
