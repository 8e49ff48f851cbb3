/* Walks the tree in source order, binding each name and checking the rules that need no run. */
#include "syntax/resolver.h"

static bool resolve_expression(Resolver *resolver, Node *node);
static bool resolve_statement(Resolver *resolver, Node *node);

static bool resolve_operands(Resolver *resolver, const Node *node, uint32_t first) {
    for (uint32_t index = first; index < node->count; index++)
        if (!resolve_expression(resolver, node->children[index]))
            return false;
    return true;
}

static Binding slot_binding(const Symbol *symbol, uint32_t slot) {
    return (Binding){.kind = symbol->kind == SYMBOL_FAMILY ? BINDING_FAMILY : BINDING_LOCAL, .slot = slot};
}

static bool resolve_name(Resolver *resolver, Node *node, bool is_callee) {
    Symbol *symbol = scope_find(resolver, node, is_callee);
    if (!symbol)
        return resolver->survey;
    if (symbol->kind == SYMBOL_GLOBAL)
        node->binding = (Binding){.kind = BINDING_GLOBAL, .slot = symbol->slot};
    else if (symbol->kind == SYMBOL_FUNCTION)
        capture_function(resolver, node, symbol->function);
    else
        node->binding = slot_binding(symbol, capture_symbol(resolver, symbol));
    return true;
}

static bool hoist_functions(Resolver *resolver, const Node *block) {
    for (uint32_t index = 0; index < block->count; index++) {
        Node *node = block->children[index];
        if (node->kind != NODE_FUNCTION)
            continue;
        Frame *frame = frame_new(resolver, node->declaration.function, node);
        pair_map_at(&resolver->declarations, node, NULL)->pointer = frame;
        Symbol symbol = {.name = node->name,
                         .kind = SYMBOL_FUNCTION,
                         .span = node->span,
                         .callable = true,
                         .function = frame};
        Symbol *defined = scope_define(resolver, symbol);
        if (defined)
            note_definition(resolver, defined, node);
        else if (!note_error(resolver))
            return false;
    }
    return true;
}

static bool resolve_block(Resolver *resolver, Node *block) {
    if (!hoist_functions(resolver, block))
        return false;
    for (uint32_t index = 0; index < block->count; index++)
        if (!resolve_statement(resolver, block->children[index]) && !note_error(resolver))
            return false;
    return true;
}

static bool resolve_parameters(Resolver *resolver, const Function *function) {
    for (uint32_t index = 0; index < function->parameter_count; index++) {
        if (function->defaults[index] && !resolve_expression(resolver, function->defaults[index]))
            return false;
        Symbol *symbol = scope_add(resolver, (Symbol){.name = function->parameter_names[index],
                                                      .kind = SYMBOL_CONSTANT,
                                                      .span = function->parameter_spans[index],
                                                      .slot = index,
                                                      .callable = true});
        note_parameter(resolver, symbol);
    }
    return true;
}

static bool resolve_function(Resolver *resolver, Frame *frame) {
    Function *function = frame->function;
    function->slot_count = function->parameter_count;
    frame->home = resolver->scope;
    frame->declared = resolver->clock++;
    Scope scope;
    scope_open(resolver, &scope, SCOPE_FUNCTION, frame, function->span);
    bool resolved = resolve_parameters(resolver, function) && resolve_block(resolver, function->body);
    scope_close(resolver);
    return resolved;
}

static bool resolve_lambda(Resolver *resolver, Node *node) {
    Frame *frame = frame_new(resolver, (Function *)node->binding.function, NULL);
    capture_function(resolver, node, frame);
    return resolve_function(resolver, frame);
}

static bool define(Resolver *resolver, Node *node, SymbolKind kind, bool callable) {
    Symbol *symbol = scope_define(
        resolver, (Symbol){.name = node->name, .kind = kind, .span = node->span, .callable = callable});
    if (!symbol)
        return note_error(resolver);
    node->binding =
        (Binding){.kind = kind == SYMBOL_FAMILY ? BINDING_FAMILY : BINDING_LOCAL, .slot = symbol->slot};
    note_definition(resolver, symbol, node);
    return true;
}

static bool defines_element(const Node *node) {
    return (node->kind == NODE_SAMPLE || node->kind == NODE_LET) && node->count > 1;
}

/* An iteration may read what an earlier one defined further down, so a loop's families exist before it. */
static bool hoist_families(Resolver *resolver, Node *node) {
    if (defines_element(node))
        return define(resolver, node, SYMBOL_FAMILY, false);
    for (uint32_t index = 0; index < node->count; index++)
        if (!node_is_expression(node->children[index]) && !hoist_families(resolver, node->children[index]))
            return false;
    return true;
}

static uint32_t add_loop_name(Resolver *resolver, const Node *node, const Text *name) {
    if (!name)
        return NO_SLOT;
    Symbol symbol = {.name = name,
                     .kind = SYMBOL_CONSTANT,
                     .span = span_join(node->span, node->children[0]->span),
                     .slot = resolver->scope->frame->function->slot_count++,
                     .callable = true};
    note_definition(resolver, scope_add(resolver, symbol), node);
    return symbol.slot;
}

static bool resolve_loop_body(Resolver *resolver, Node *node) {
    Scope scope;
    scope_open(resolver, &scope, node->kind == NODE_PLATE ? SCOPE_PLATE : SCOPE_LOOP, resolver->scope->frame,
               node->span);
    Loop *loop = &node->loop;
    loop->key_slot = add_loop_name(resolver, node, loop->key_name);
    loop->item_slot = add_loop_name(resolver, node, loop->item_name);
    bool resolved = node->kind == NODE_COMPREHENSION ? resolve_operands(resolver, node, 1)
                                                     : resolve_block(resolver, node->children[1]);
    loop->local_count = (uint32_t)scope.slots.count;
    loop->local_slots =
        arena_copy(&resolver->program->arena, scope.slots.items, scope.slots.count, sizeof(uint32_t));
    scope_close(resolver);
    return resolved;
}

static bool resolve_loop(Resolver *resolver, Node *node) {
    bool repeats_head = node->kind == NODE_WHILE;
    if (!repeats_head && !resolve_expression(resolver, node->children[0]))
        return false;
    if (!resolver->scope->in_loop && !hoist_families(resolver, node))
        return false;
    if (repeats_head && !resolve_expression(resolver, node->children[0]))
        return false;
    return resolve_loop_body(resolver, node);
}

static bool resolve_expression(Resolver *resolver, Node *node) {
    if (node->kind == NODE_NAME)
        return resolve_name(resolver, node, false);
    if (node->kind == NODE_LAMBDA)
        return resolve_lambda(resolver, node);
    if (node->kind == NODE_COMPREHENSION)
        return resolve_loop(resolver, node);
    if (node->kind == NODE_CALL && node->children[0]->kind == NODE_NAME)
        return resolve_name(resolver, node->children[0], true) && resolve_operands(resolver, node, 1);
    return resolve_operands(resolver, node, 0);
}

static bool may_be_function(const Node *value) {
    switch (value->kind) {
    case NODE_NAME:
    case NODE_LAMBDA:
    case NODE_INDEX:
    case NODE_FIELD:
        return true;
    case NODE_CHOOSE:
        return may_be_function(value->children[1]) || may_be_function(value->children[2]);
    case NODE_CALL:
        return !node_calls_builtin(value);
    default:
        return false;
    }
}

static bool resolve_definition(Resolver *resolver, Node *node) {
    if (defines_element(node))
        return define(resolver, node, SYMBOL_FAMILY, false) && resolve_operands(resolver, node, 0);
    if (!resolve_operands(resolver, node, 0))
        return false;
    if (node->kind == NODE_VAR)
        return define(resolver, node, SYMBOL_VARIABLE, true);
    return define(resolver, node, SYMBOL_CONSTANT,
                  node->kind == NODE_LET && may_be_function(node->children[0]));
}

static bool refuse_assignment(const Resolver *resolver, const Node *node, const Symbol *symbol,
                              const char *reason, const char *hint) {
    error_set(resolver->error, node->span, "cannot assign to `%s`, %s", node->name->bytes, reason);
    if (symbol->span.source) {
        resolver->error->related = symbol->span;
        resolver->error->note = "it is defined here";
    }
    return error_hint(resolver->error, "%s", hint);
}

static bool resolve_target(Resolver *resolver, Node *node) {
    const Symbol *symbol = node->name ? scope_find(resolver, node, false) : NULL;
    if (!symbol)
        return resolver->survey;
    const Scope *plate = resolver->scope->plate;
    if (symbol->kind == SYMBOL_GLOBAL)
        return refuse_assignment(resolver, node, symbol, "which is built in",
                                 "put `let` or `var` in front to define a name of your own");
    if (symbol->kind != SYMBOL_VARIABLE)
        return refuse_assignment(resolver, node, symbol, "which is not a variable",
                                 "only a name defined with `var` can change");
    if (symbol->owner != resolver->scope->frame)
        return refuse_assignment(
            resolver, node, symbol, "which is defined outside this function",
            "a function captures values, not variables; give the new value back with `pure`");
    if (plate && symbol->scope->depth < plate->depth)
        return refuse_assignment(resolver, node, symbol,
                                 "which is defined outside this plate: its iterations must be independent",
                                 "use `for` in place of `plate` when one iteration feeds the next");
    node->binding = slot_binding(symbol, symbol->slot);
    return true;
}

static bool resolve_branch(Resolver *resolver, Node *node) {
    if (!resolve_expression(resolver, node->children[0]))
        return false;
    uint32_t start = resolver->clock;
    if (!resolve_block(resolver, node->children[1]))
        return false;
    if (node->count < 3)
        return true;
    VECTOR_PUSH(resolver->other_arms, (Period){start, resolver->clock});
    bool resolved = resolve_statement(resolver, node->children[2]);
    resolver->other_arms.count--;
    return resolved;
}

static bool resolve_pure(Resolver *resolver, const Node *node) {
    if (!resolver->scope->plate)
        return resolve_operands(resolver, node, 0);
    error_set(resolver->error, node->span, "`pure` cannot end a plate early: its iterations have no order");
    error_hint(resolver->error, "use `for` to stop early, or `let x[i] = ...` to keep a value from each");
    return note_error(resolver) && resolve_operands(resolver, node, 0);
}

static bool refuse_nested(const Resolver *resolver, const Node *node) {
    error_set(resolver->error, node->span, "`%s` belongs at the top level",
              node->kind == NODE_DATA ? "data" : "import");
    return error_hint(resolver->error, "move it out of every `if`, loop and function");
}

static bool resolve_statement(Resolver *resolver, Node *node) {
    switch (node->kind) {
    case NODE_BLOCK:
        return resolve_block(resolver, node);
    case NODE_DATA:
        refuse_nested(resolver, node);
        return note_error(resolver) && resolve_definition(resolver, node);
    case NODE_IMPORT:
        resolver->lacks_module = true;
        return refuse_nested(resolver, node);
    case NODE_SAMPLE:
    case NODE_LET:
    case NODE_VAR:
        return resolve_definition(resolver, node);
    case NODE_ASSIGN:
        return (resolve_target(resolver, node) || note_error(resolver)) &&
               resolve_operands(resolver, node, 0);
    case NODE_PURE:
        return resolve_pure(resolver, node);
    case NODE_PLATE:
    case NODE_FOR:
    case NODE_WHILE:
        return resolve_loop(resolver, node);
    case NODE_IF:
        return resolve_branch(resolver, node);
    case NODE_FUNCTION:
        return resolve_function(resolver, pair_map_at(&resolver->declarations, node, NULL)->pointer);
    case NODE_OBSERVE:
    case NODE_FACTOR:
    case NODE_CONDITION:
    case NODE_REQUIRE:
    case NODE_CALL:
        return resolve_expression(resolver, node);
    default: /* an unknown name in it, such as `return`, is the better error */
        return (mistake_is_arrow(node) || resolve_expression(resolver, node)) &&
               mistake_unused_value(node, resolver->error);
    }
}

static bool resolve_top_statement(Resolver *resolver, Node *node) {
    if (node->kind == NODE_IMPORT) {
        bool imported = import_resolve(resolver, node);
        resolver->lacks_module |= !imported;
        return imported;
    }
    if (node->kind == NODE_BLOCK)
        return resolve_file(resolver, node);
    if (node->kind != NODE_DATA)
        return resolve_statement(resolver, node);
    VECTOR_PUSH(resolver->program->inputs, node);
    return resolve_definition(resolver, node);
}

bool resolve_file(Resolver *resolver, Node *block) {
    if (!hoist_functions(resolver, block))
        return false;
    for (uint32_t index = 0; index < block->count; index++)
        if (!resolve_top_statement(resolver, block->children[index]) && !note_error(resolver))
            return false;
    return true;
}

static void add_globals(Resolver *resolver) {
    const Environment *environment = resolver->environment;
    for (uint32_t index = 0; index < environment->global_count; index++) {
        const Text *name = text_intern_string(environment->interner, environment->global_name(index));
        scope_add(resolver, (Symbol){.name = name, .kind = SYMBOL_GLOBAL, .slot = index, .callable = true});
    }
}

/* They count as imported, so that the program may define the same names again. */
static void add_outer_names(Resolver *resolver) {
    for (size_t index = 0; index < resolver->program->outer.count; index++) {
        OuterName outer = resolver->program->outer.items[index];
        Symbol *original = scope_add(resolver, (Symbol){.name = outer.name,
                                                        .kind = SYMBOL_CONSTANT,
                                                        .slot = scope_new_slot(resolver->scope),
                                                        .callable = outer.callable});
        scope_add(resolver, (Symbol){.name = outer.name,
                                     .kind = SYMBOL_CONSTANT,
                                     .callable = outer.callable,
                                     .original = original});
    }
}

static void resolver_free(Resolver *resolver) {
    for (size_t index = 0; index < resolver->frames.count; index++)
        frame_free(resolver->frames.items[index]);
    free(resolver->newest.items);
    free(resolver->other_arms.items);
    free(resolver->frames.items);
    free(resolver->captured.items);
    free(resolver->namings.items);
    pair_map_free(&resolver->capture_slots);
    pair_map_free(&resolver->copies);
    pair_map_free(&resolver->uses);
    pair_map_free(&resolver->declarations);
    pair_map_free(&resolver->modules);
    pair_map_free(&resolver->unknown);
    pair_map_free(&resolver->parameters);
    free(resolver->mention_of.items);
    arena_free(&resolver->arena);
}

bool resolve_program(Program *program, const Environment *environment, Error *error) {
    Resolver resolver = {.program = program,
                         .environment = environment,
                         .error = error,
                         .clock = 1,
                         .survey = program->survey};
    Scope globals;
    scope_open(&resolver, &globals, SCOPE_GLOBAL, NULL, NO_SPAN);
    add_globals(&resolver);
    Scope model;
    scope_open(&resolver, &model, SCOPE_FILE, frame_new(&resolver, program->main, NULL), program->main->span);
    import_file_module(&resolver, program->main->span.source->name)->started = true;
    add_outer_names(&resolver);
    bool resolved = resolve_file(&resolver, program->main->body) && capture_finish(&resolver);
    note_labels(&resolver);
    scope_close(&resolver);
    scope_close(&resolver);
    resolver_free(&resolver);
    return resolved;
}
