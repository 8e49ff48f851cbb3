/* Lambda lifting: which outer values each function needs, for itself and for the functions that it names. */
#include "syntax/resolver.h"

Frame *frame_new(Resolver *resolver, Function *function, Node *statement) {
    Frame *frame = ARENA_NEW(&resolver->arena, Frame, 1);
    *frame = (Frame){.function = function, .statement = statement};
    VECTOR_PUSH(resolver->frames, frame);
    return frame;
}

void frame_free(Frame *frame) {
    for (size_t index = 0; index < frame->users.count; index++)
        free(frame->users.items[index]->slots.items);
    free(frame->users.items);
    free(frame->copy_from.items);
    free(frame->copy_to.items);
    free(frame->capture_slots.items);
    free(frame->owners_slots.items);
}

static uint32_t slot_in(Resolver *resolver, Frame *frame, Symbol *symbol) {
    if (symbol->owner == frame)
        return symbol->slot;
    PairValue *known = pair_map_at(&resolver->capture_slots, frame, symbol);
    if (!known->pointer) {
        if (!symbol->captors)
            VECTOR_PUSH(resolver->captured, symbol);
        Capture capture = {frame, frame->function->slot_count++, symbol->captors};
        known->pointer = symbol->captors = arena_copy(&resolver->arena, &capture, 1, sizeof capture);
    }
    return ((const Capture *)known->pointer)->slot;
}

/* The hidden copy that a named function's statement makes of a variable or family of the frame around it. */
static Symbol *copy_for(Resolver *resolver, Frame *function, const Symbol *symbol) {
    PairValue *known = pair_map_at(&resolver->copies, function, symbol);
    if (!known->pointer) {
        Symbol *copy = arena_copy(&resolver->arena, symbol, 1, sizeof *symbol);
        copy->slot = scope_new_slot(function->home);
        copy->captors = NULL;
        copy->first_defined = function->declared;
        copy->span = function->function->span;
        VECTOR_PUSH(function->copy_from, symbol->slot);
        VECTOR_PUSH(function->copy_to, copy->slot);
        known->pointer = copy;
    }
    return known->pointer;
}

uint32_t capture_symbol(Resolver *resolver, Symbol *symbol) {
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

typedef VECTOR(Frame *) Frames;

static void reach(Frames *reached, Frame *frame, const Symbol *symbol, uint32_t slot) {
    frame->spread = symbol;
    frame->spread_slot = slot;
    VECTOR_PUSH(*reached, frame);
}

/* Whoever names a function needs its captures too. A survey never runs, so it keeps no slots. */
static void spread_to_users(const Resolver *resolver, Frames *reached, Frame *frame) {
    const Symbol *symbol = frame->spread;
    if (!resolver->survey) {
        VECTOR_PUSH(frame->capture_slots, frame->spread_slot);
        VECTOR_PUSH(frame->owners_slots, symbol->slot);
        frame->captures_local |= symbol->owner != resolver->frames.items[0];
    }
    for (size_t index = 0; index < frame->users.count; index++) {
        Use *use = frame->users.items[index];
        bool owns = use->user == symbol->owner;
        if (owns && symbol->first_defined > (use->unready ? use->unready->first_defined : use->first_time))
            use->unready = symbol;
        if (!owns && use->user->spread != symbol)
            reach(reached, use->user, symbol, use->user->function->slot_count++);
        if (!resolver->survey)
            VECTOR_PUSH(use->slots, owns ? symbol->slot : use->user->spread_slot);
    }
}

/* One symbol at a time, so that a mark on each frame tells whether it has that one yet. */
static bool spread_captures(Resolver *resolver) {
    Frames reached = {};
    size_t total = 0;
    for (size_t index = 0; index < resolver->captured.count && total <= CAPTURE_LIMIT; index++) {
        const Symbol *symbol = resolver->captured.items[index];
        reached.count = 0;
        for (const Capture *capture = symbol->captors; capture; capture = capture->next)
            reach(&reached, capture->frame, symbol, capture->slot);
        for (size_t next = 0; next < reached.count && total <= CAPTURE_LIMIT; next++) {
            Frame *frame = reached.items[next];
            spread_to_users(resolver, &reached, frame);
            total += frame->users.count;
            if (total > CAPTURE_LIMIT)
                error_set(resolver->error, frame->function->span,
                          "the functions here reach more than %d outer names between them", CAPTURE_LIMIT);
        }
    }
    free(reached.items);
    return total <= CAPTURE_LIMIT ||
           error_hint(resolver->error, "gather the values in a record, or pass them as arguments");
}

static bool refuse_early_use(const Use *use, Error *error) {
    const Symbol *symbol = use->unready;
    const Text *function = use->used->function->name;
    error_set(error, use->first->span, "`%s` is used here before `%s`, which it needs, is ready",
              function ? function->bytes : "fn", symbol->name->bytes);
    error->related = symbol->span;
    error->note = symbol->kind == SYMBOL_CONSTANT ? "it is defined here"
                                                  : "this function takes its value as it is at this point";
    return error_hint(error, "move that definition above this use");
}

static uint32_t *keep_slots(Resolver *resolver, const Slots *slots) {
    return arena_copy(&resolver->program->arena, slots->items, slots->count, sizeof *slots->items);
}

static bool finish_frame(Resolver *resolver, Frame *frame) {
    frame->function->capture_count = (uint32_t)frame->capture_slots.count;
    frame->function->capture_slots = keep_slots(resolver, &frame->capture_slots);
    if (frame->statement) {
        Declaration *declaration = &frame->statement->declaration;
        declaration->captures = frame->captures_local ? NULL : keep_slots(resolver, &frame->owners_slots);
        declaration->copy_count = (uint32_t)frame->copy_from.count;
        declaration->copy_from = keep_slots(resolver, &frame->copy_from);
        declaration->copy_to = keep_slots(resolver, &frame->copy_to);
    }
    for (size_t index = 0; index < frame->users.count; index++) {
        Use *use = frame->users.items[index];
        if (use->unready)
            return refuse_early_use(use, resolver->error);
        use->captures = keep_slots(resolver, &use->slots);
    }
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
