/* What the resolver tells a survey. Without one, each function returns at once. */
#include "syntax/resolver.h"

#include <string.h>

bool note_error(Resolver *resolver) {
    if (resolver->survey)
        survey_report(resolver->survey, resolver->error);
    return resolver->survey;
}

bool note_excuses_unknown(Resolver *resolver, const Text *name) {
    const Survey *survey = resolver->survey;
    return survey && (!name->length || resolver->lacks_module || survey->errors.count == SURVEY_ERROR_LIMIT ||
                      survey_doubts(survey, name) ||
                      pair_map_at(&resolver->unknown, name, resolver->scope->file)->number++);
}

/* The tree keeps no place for a defined name, which is the first of its spelling in `within`. */
static Span find_name(Span within, const Text *name) {
    Lexer lexer = {within.source, within.start};
    Token token = lexer_next_sound(&lexer);
    while (token.kind && (token.kind != TOKEN_NAME || token.span.end - token.span.start != name->length ||
                          memcmp(span_bytes(token.span), name->bytes, name->length) != 0))
        token = lexer_next_sound(&lexer);
    return token.span;
}

static const Function *function_of(const Node *node) {
    if (node && node->kind == NODE_FUNCTION)
        return node->declaration.function;
    bool is_lambda =
        node && node->kind == NODE_LET && node->count == 1 && node->children[0]->kind == NODE_LAMBDA;
    return is_lambda ? node->children[0]->binding.function : NULL;
}

void note_reach(Resolver *resolver, const Symbol *symbol, uint32_t start) {
    Span extent = resolver->scope->extent;
    if (symbol->definition && !resolver->import_depth)
        VECTOR_PUSH(resolver->survey->reaches,
                    (Reach){symbol->definition, {extent.source, start, extent.end}});
}

void note_definition(Resolver *resolver, Symbol *symbol, const Node *node) {
    Survey *survey = resolver->survey;
    if (!survey || !symbol->name->length)
        return;
    Span within = node ? node->span : symbol->span;
    if (node && node->kind == NODE_COMPREHENSION)
        within.start = node->children[1]->span.end;
    Span span = find_name(within, symbol->name);
    if (!symbol->definition) {
        VECTOR_PUSH(survey->definitions, (Definition){.name = symbol->name,
                                                      .span = span,
                                                      .node = node,
                                                      .function = function_of(node),
                                                      .top_level = symbol->scope == symbol->scope->file});
        symbol->definition = (uint32_t)survey->definitions.count;
    } else {
        survey_definition(survey, symbol->definition)->function = NULL;
    }
    VECTOR_PUSH(survey->mentions, (Mention){span, MENTION_DEFINITION, symbol->definition, false});
    if (node && (node->kind == NODE_FOR || node->kind == NODE_PLATE))
        note_reach(resolver, symbol, node->children[0]->span.end);
    else if (!node || !node->name || node->kind == NODE_FUNCTION)
        note_reach(resolver, symbol, resolver->scope->extent.start);
    else
        note_reach(resolver, symbol, symbol->kind == SYMBOL_FAMILY ? span.end : node->span.end);
}

void note_parameter(Resolver *resolver, Symbol *symbol) {
    note_definition(resolver, symbol, NULL);
    if (resolver->survey)
        pair_map_at(&resolver->parameters, resolver->scope->frame->function, symbol->name)->number =
            symbol->definition;
}

void note_use(Resolver *resolver, const Node *node, const Symbol *symbol) {
    if (!resolver->survey)
        return;
    Span span = node->kind == NODE_NAME ? node->span : find_name(node->span, node->name);
    bool is_global = symbol->kind == SYMBOL_GLOBAL;
    if (!is_global && !symbol->definition)
        return;
    VECTOR_PUSH(resolver->survey->mentions, (Mention){span, is_global ? MENTION_GLOBAL : MENTION_USE,
                                                      is_global ? symbol->slot : symbol->definition, false});
    VECTOR_EXTEND(resolver->mention_of, resolver->program->nodes.count);
    resolver->mention_of.items[node->id] = resolver->survey->mentions.count;
}

static Mention *mention_of(const Resolver *resolver, const Node *node) {
    size_t number = node->id < resolver->mention_of.count ? resolver->mention_of.items[node->id] : 0;
    return number ? &resolver->survey->mentions.items[number - 1] : NULL;
}

static void note_arguments(Resolver *resolver, const Node *call) {
    Survey *survey = resolver->survey;
    const Mention *callee = mention_of(resolver, call->children[0]);
    if (callee && callee->kind == MENTION_GLOBAL)
        return;
    const Function *function = callee ? survey_definition(survey, callee->target)->function : NULL;
    for (uint32_t index = 1; index < call->count; index++) {
        Span span = call->labels[index] ? survey_label(call, index) : NO_SPAN;
        if (!span.source)
            continue;
        uint32_t parameter = pair_map_at(&resolver->parameters, function, call->labels[index])->number;
        VECTOR_PUSH(survey->mentions, (Mention){span, MENTION_LABEL, parameter, false});
    }
}

void note_labels(Resolver *resolver) {
    for (size_t id = 0; resolver->survey && id < resolver->program->nodes.count; id++) {
        const Node *node = resolver->program->nodes.items[id];
        if (node->kind == NODE_CALL && node->labels)
            note_arguments(resolver, node);
        for (uint32_t index = 0; node->kind == NODE_RECORD && index < node->count; index++) {
            Mention *mention = mention_of(resolver, node->children[index]);
            if (mention)
                mention->is_shorthand = !survey_label(node, index).source;
        }
    }
}
