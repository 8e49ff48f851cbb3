/* Tokens, comments and newlines included, so that the source can be rebuilt from them. */
#pragma once

#include "syntax/ast.h"

#include "parser.h" /* the TOKEN_ kinds, which Lemon numbers */

typedef int TokenKind;
enum { TOKEN_END = 0, TOKEN_KINDS = TOKEN_COLON + 1 };

typedef struct Token {
    TokenKind kind;
    Span span;
} Token;

typedef struct Lexer {
    const Source *source;
    uint32_t offset;
} Lexer;

/* Gives TOKEN_END for ever at the end. After an error the lexer stays where it was. */
bool lexer_next(Lexer *lexer, Token *token, Error *error);

/* Passes over what lexer_next refuses. */
Token lexer_next_sound(Lexer *lexer);

typedef enum TokenRole {
    ROLE_STATEMENT = 1,  /* starts only statements */
    ROLE_OPERAND = 2,    /* starts an expression */
    ROLE_BINARY = 4,     /* stands between two expressions */
    ROLE_JOINS_NEXT = 8, /* a line that ends with it goes on */
    ROLE_JOINS_LAST = 16 /* a line that starts with it continues the one before */
} TokenRole;

bool token_has_role(TokenKind kind, unsigned roles); /* any of them */
bool token_is_keyword(TokenKind kind);
/* As it is written, or NULL for names, literals and the like, which have no one spelling. */
const char *token_spelling(TokenKind kind);
Operator token_binary_operator(TokenKind kind);

static inline const char *span_bytes(Span span) {
    return span.source->text + span.start;
}

static inline Span span_join(Span first, Span last) {
    return (Span){first.source, first.start, last.end};
}
