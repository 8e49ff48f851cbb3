/* Which definition a name means. */
#include "syntax/resolver.h"

#include <string.h>

PairValue *pair_map_at(PairMap *map, const void *first, const void *second) {
    const void *pair[] = {first, second};
    uint32_t index = text_intern(&map->pairs, (const char *)pair, sizeof pair)->id;
    VECTOR_EXTEND(map->values, map->pairs.count);
    return &map->values.items[index];
}

void pair_map_free(PairMap *map) {
    interner_free(&map->pairs);
    free(map->values.items);
}

void scope_open(Resolver *resolver, Scope *scope, ScopeKind kind, Frame *frame, Span extent) {
    Scope *parent = resolver->scope;
    *scope = (Scope){.parent = parent,
                     .frame = frame,
                     .extent = extent,
                     .in_loop = kind == SCOPE_LOOP || kind == SCOPE_PLATE};
    if (kind != SCOPE_GLOBAL) {
        scope->depth = parent->depth + 1;
        scope->file = kind == SCOPE_FILE ? scope : parent->file;
    }
    if (scope->in_loop)
        scope->plate = kind == SCOPE_PLATE ? scope : parent->plate;
    resolver->scope = scope;
}

static Symbol **newest(Resolver *resolver, const Text *name) {
    VECTOR_EXTEND(resolver->newest, (size_t)name->id + 1);
    return &resolver->newest.items[name->id];
}

void scope_close(Resolver *resolver) {
    Scope *scope = resolver->scope;
    while (scope->symbols.count) {
        const Symbol *symbol = scope->symbols.items[--scope->symbols.count];
        *newest(resolver, symbol->name) = symbol->shadowed;
    }
    free(scope->symbols.items);
    free(scope->slots.items);
    resolver->scope = scope->parent;
}

uint32_t scope_new_slot(Scope *scope) {
    uint32_t slot = scope->frame->function->slot_count++;
    VECTOR_PUSH(scope->slots, slot);
    return slot;
}

Symbol *scope_add(Resolver *resolver, Symbol symbol) {
    symbol.owner = resolver->scope->frame;
    symbol.scope = resolver->scope;
    symbol.first_defined = symbol.last_defined = resolver->clock++;
    symbol.last_whole = symbol.kind == SYMBOL_FAMILY ? 0 : symbol.last_defined;
    symbol.shadowed = *newest(resolver, symbol.name);
    Symbol *added = arena_copy(&resolver->arena, &symbol, 1, sizeof symbol);
    *newest(resolver, symbol.name) = added;
    VECTOR_PUSH(resolver->scope->symbols, added);
    return added;
}

static bool in_other_arm(const Resolver *resolver, uint32_t time) {
    for (size_t index = resolver->other_arms.count; index--;) {
        Period arm = resolver->other_arms.items[index];
        if (time >= arm.start)
            return time < arm.end;
    }
    return false;
}

static bool is_visible(const Resolver *resolver, const Symbol *symbol) {
    return symbol->kind == SYMBOL_GLOBAL ||
           (symbol->scope->file == resolver->scope->file && !in_other_arm(resolver, symbol->last_defined));
}

static Symbol *refuse_repeat(Resolver *resolver, const Symbol *first, const Symbol *second,
                             const char *hint) {
    if (first->span.start > second->span.start) { /* hoisting met the later one first */
        const Symbol *earlier = second;
        second = first;
        first = earlier;
    }
    error_set(resolver->error, second->span, "`%s` is defined twice", first->name->bytes);
    error_hint(resolver->error, "%s", hint);
    resolver->error->related = first->span;
    resolver->error->note = "it is first defined here";
    return NULL;
}

/* Both arms of an `if` define the name. */
static Symbol *merge_arms(Resolver *resolver, Symbol *old, const Symbol *symbol) {
    if (old->kind == SYMBOL_FUNCTION || symbol->kind == SYMBOL_FUNCTION)
        return refuse_repeat(resolver, old, symbol,
                             "to choose a function, write `let f = fn(x) => ...` in each arm");
    if ((old->kind == SYMBOL_VARIABLE) != (symbol->kind == SYMBOL_VARIABLE))
        return refuse_repeat(resolver, old, symbol,
                             "make it a `var` in both arms of the `if`, or in neither");
    if (symbol->kind == SYMBOL_FAMILY)
        old->kind = SYMBOL_FAMILY;
    else
        old->last_whole = resolver->clock;
    old->callable |= symbol->callable;
    old->last_defined = resolver->clock++;
    return old;
}

/* Whether a new definition meets the old one, and does not shadow it. An element belongs to the whole
 * function. */
static bool competes(const Resolver *resolver, const Symbol *old, bool is_element) {
    if (old->original || old->scope->file != resolver->scope->file)
        return false;
    return is_element ? old->owner == resolver->scope->frame : old->scope == resolver->scope;
}

Symbol *scope_define(Resolver *resolver, Symbol symbol) {
    Symbol *old = *newest(resolver, symbol.name);
    bool is_element = symbol.kind == SYMBOL_FAMILY;
    if (!old || !competes(resolver, old, is_element)) {
        if (symbol.kind != SYMBOL_FUNCTION)
            symbol.slot = scope_new_slot(resolver->scope);
        return scope_add(resolver, symbol);
    }
    if (in_other_arm(resolver, old->last_defined) && old->scope == resolver->scope)
        return merge_arms(resolver, old, &symbol);
    if (is_element && (!old->last_whole || in_other_arm(resolver, old->last_whole)))
        return old;
    if (is_element || old->kind == SYMBOL_FAMILY)
        return refuse_repeat(resolver, old, &symbol,
                             "a name is either one value or a family of elements; rename one");
    return refuse_repeat(resolver, old, &symbol,
                         "rename one; for a value that changes, write `var x = ...` and then `x = ...`");
}

void scope_import(Resolver *resolver, Symbol *symbol) {
    Symbol *old = *newest(resolver, symbol->name);
    if (!old || old->scope != resolver->scope)
        scope_add(resolver, (Symbol){.name = symbol->name,
                                     .kind = symbol->kind,
                                     .callable = symbol->callable,
                                     .original = symbol});
    else if (old->original && old->original != symbol)
        old->rival = symbol;
}

static bool defines(const Node *node, const Text *name) {
    switch (node->kind) {
    case NODE_DATA:
    case NODE_SAMPLE:
    case NODE_LET:
    case NODE_VAR:
    case NODE_FUNCTION:
        return node->name == name;
    default:
        return false;
    }
}

/* The next definition of the name in the same file, or else the last. */
static const Node *find_elsewhere(const Program *program, const Node *use) {
    const Node *found = NULL;
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        if (node->span.source != use->span.source || !defines(node, use->name))
            continue;
        found = node;
        if (node->span.end >= use->span.end)
            break;
    }
    return found;
}

static bool explain_elsewhere(const Node *use, const Node *definition, Error *error) {
    const char *name = use->name->bytes;
    error->related = definition->span;
    error->note = "it is defined here";
    if (definition->span.start > use->span.start)
        return error_hint(error, "`%s` is defined further down; move its definition above this use", name);
    if (definition->span.end >= use->span.end)
        return error_hint(error, "`%s` cannot be used in its own definition", name);
    return error_hint(error,
                      "that definition is inside a loop, a function or another arm of an `if`; "
                      "a family such as `%s[i]` outlives its loop",
                      name);
}

static const char *nearest_name(const Resolver *resolver, const Text *name) {
    Suggestion suggestion = {.word = name->bytes};
    for (const Scope *scope = resolver->scope; scope; scope = scope->parent)
        for (size_t index = 0; index < scope->symbols.count; index++)
            if (is_visible(resolver, scope->symbols.items[index]))
                suggestion_offer(&suggestion, scope->symbols.items[index]->name->bytes);
    return suggestion.best;
}

static bool refuse_unknown(const Resolver *resolver, const Node *node) {
    Error *error = resolver->error;
    const char *name = node->name->bytes;
    Span span = {node->span.source, node->span.start, node->span.start + node->name->length};
    error_set(error, span, "unknown name `%s`", name);
    const Node *definition = find_elsewhere(resolver->program, node);
    if (definition)
        return explain_elsewhere(node, definition, error);
    if (mistake_foreign_word(span))
        return error_hint(error, "%s", mistake_foreign_word(span));
    if (node->kind == NODE_ASSIGN)
        return error_hint(error, "write `let %s = ...` for a constant, or `var %s = ...` for a variable",
                          name, name);
    if (!strncmp(span_bytes(span), "range(", strlen("range(")))
        return error_hint(error, "a range is written `0..n`");
    const char *nearest = nearest_name(resolver, node->name);
    if (nearest)
        error_hint(error, "did you mean `%s`?", nearest);
    else
        error_hint(error, "define it with `let` or `sample`, or declare it as `data %s`", name);
    return mistake_hint_comment(error);
}

static void refuse_ambiguous(const Resolver *resolver, const Node *node, const Symbol *symbol) {
    error_set(resolver->error, node->span, "`%s` is defined by both %s and %s", node->name->bytes,
              symbol->original->span.source->name, symbol->rival->span.source->name);
    error_hint(resolver->error, "rename it in one of them, or import only one");
}

Symbol *scope_find(Resolver *resolver, const Node *node, bool is_callee) {
    Symbol *found = NULL;
    for (Symbol *symbol = *newest(resolver, node->name); symbol; symbol = symbol->shadowed) {
        if (!is_visible(resolver, symbol))
            continue;
        if (!found || symbol->callable)
            found = symbol;
        if (!is_callee || symbol->callable)
            break;
    }
    if (found && !found->rival) {
        found = found->original ? found->original : found;
        note_use(resolver, node, found);
        return found;
    }
    if (found)
        refuse_ambiguous(resolver, node, found);
    else if (note_excuses_unknown(resolver, node->name))
        return NULL;
    else
        refuse_unknown(resolver, node);
    note_error(resolver);
    return NULL;
}
