/* Tells apart what may be typed at a prompt. */
#include "syntax/parse.h"

static bool opens(TokenKind kind) {
    return kind == TOKEN_OPEN_ROUND || kind == TOKEN_OPEN_SQUARE || kind == TOKEN_OPEN_CURLY;
}

static bool closes(TokenKind kind) {
    return kind == TOKEN_CLOSE_ROUND || kind == TOKEN_CLOSE_SQUARE || kind == TOKEN_CLOSE_CURLY;
}

/* A text that does not parse goes by its first word, so that its error comes from the right reading. */
static bool is_expression(const Source *source, TokenKind first) {
    Program program = {0};
    Interner interner = {0};
    const Node *block = parse_source(&program, &interner, source, (ParseOptions){0}, &(Error){0});
    bool expression = block ? block->count == 1 && node_is_expression(block->children[0])
                            : !token_has_role(first, ROLE_STATEMENT) && first != TOKEN_ELSE &&
                                  first != TOKEN_FN && first != TOKEN_IF;
    program_free(&program);
    interner_free(&interner);
    return expression;
}

EntryKind entry_classify(Source source) {
    Lexer lexer = {.source = &source};
    TokenKind first = TOKEN_END;
    TokenKind last = TOKEN_END;
    long depth = 0;
    Token token = {0};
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
    if (depth > 0 || token_has_role(last, ROLE_JOINS_NEXT))
        return ENTRY_UNFINISHED;
    return is_expression(&source, first) ? ENTRY_EXPRESSION : ENTRY_STATEMENTS;
}
