/* Tells apart what may be typed at a prompt. */
#include "syntax/parse.h"

#include <string.h>

static bool opens(TokenKind kind) {
    return kind == TOKEN_OPEN_ROUND || kind == TOKEN_OPEN_SQUARE || kind == TOKEN_OPEN_CURLY;
}

static bool closes(TokenKind kind) {
    return kind == TOKEN_CLOSE_ROUND || kind == TOKEN_CLOSE_SQUARE || kind == TOKEN_CLOSE_CURLY;
}

/* A text that does not parse goes by its first word, so that its error comes from the right reading. */
static bool is_expression(const Source *source, TokenKind first) {
    Program program = {};
    Interner interner = {};
    const Node *block = parse_source(&program, &interner, source, (ParseOptions){}, &(Error){});
    bool expression = block ? block->count == 1 && node_is_expression(block->children[0])
                            : !token_has_role(first, ROLE_STATEMENT) && first != TOKEN_ELSE &&
                                  first != TOKEN_FN && first != TOKEN_IF;
    program_free(&program);
    interner_free(&interner);
    return expression;
}

static bool parses_with(const Source *source, const char *ending) {
    Program program = {};
    Interner interner = {};
    Buffer text = {};
    buffer_format(&text, "%.*s\n%s", (int)source->length, source->text, ending);
    Source whole = {source->name, text.bytes, text.length};
    bool parsed = parse_source(&program, &interner, &whole, (ParseOptions){}, &(Error){});
    program_free(&program);
    interner_free(&interner);
    buffer_free(&text);
    return parsed;
}

EntryKind entry_classify(Source source) {
    Lexer lexer = {.source = &source};
    TokenKind first = TOKEN_END;
    TokenKind last = TOKEN_END;
    long depth = 0;
    Token token = {};
    Error unreadable;
    while (depth >= 0) {
        if (!lexer_next(&lexer, &token, &unreadable))
            return ENTRY_EXPRESSION;
        if (token.kind == TOKEN_END)
            break;
        if (token.kind == TOKEN_NEWLINE || token.kind == TOKEN_COMMENT)
            continue;
        depth += opens(token.kind) - closes(token.kind);
        last = last == TOKEN_DOT ? TOKEN_NAME : token.kind;
        first = first ? first : token.kind;
    }
    if (!first)
        return ENTRY_BLANK;
    if (depth > 0 || token_has_role(last, ROLE_JOINS_NEXT) || parses_with(&source, "else 0") ||
        parses_with(&source, "then 0 else 0"))
        return ENTRY_UNFINISHED;
    return is_expression(&source, first) ? ENTRY_EXPRESSION : ENTRY_STATEMENTS;
}

bool entry_continues(Source source) {
    Lexer lexer = {.source = &source};
    Token token = {};
    return lexer_next(&lexer, &token, &(Error){}) && token_has_role(token.kind, ROLE_JOINS_LAST) &&
           (token.kind != TOKEN_MINUS || token.span.start);
}

static bool is_definition(const Node *node) {
    return node->kind == NODE_DATA || node->kind == NODE_SAMPLE || node->kind == NODE_LET ||
           node->kind == NODE_VAR || node->kind == NODE_FUNCTION;
}

/* The indices of a family's elements, as they are written. */
static Span indices_of(const Node *node) {
    bool indexed = (node->kind == NODE_SAMPLE || node->kind == NODE_LET) && node->count > 1;
    return (Span){node->span.source, indexed ? node->children[0]->span.start : 0,
                  indexed ? node->children[node->count - 2]->span.end : 0};
}

static bool define_the_same(const Node *left, const Node *right) {
    if (!is_definition(left) || !is_definition(right) || strcmp(left->name->bytes, right->name->bytes) != 0)
        return false;
    Span one = indices_of(left);
    Span other = indices_of(right);
    return one.end - one.start == other.end - other.start &&
           !memcmp(one.source->text + one.start, other.source->text + other.start, one.end - one.start);
}

const Node *entry_redefines(const Source *source, const Program *model, Span *definition) {
    Program program = {};
    Interner interner = {};
    const Node *block = parse_source(&program, &interner, source, (ParseOptions){}, &(Error){});
    const Node *body = model->main->body;
    const Node *former = NULL;
    for (size_t index = 0; block && block->count == 1 && index < body->count; index++) {
        if (define_the_same(body->children[index], block->children[0])) {
            former = body->children[index];
            *definition = block->children[0]->span;
            definition->source = source;
        }
    }
    program_free(&program);
    interner_free(&interner);
    return former;
}
