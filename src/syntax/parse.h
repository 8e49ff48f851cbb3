/* Feeds tokens to the grammar, deciding which newlines end a statement, and explains what it refuses. */
#pragma once

#include "syntax/grammar.h"

typedef struct Bracket {
    Token token;
    bool is_block;
} Bracket;

/* A token as the grammar took it: a newline ends a statement, and a keyword that serves as a name is one. */
typedef struct FedToken {
    Token token;
    bool in_block; /* the innermost bracket that is open after it is a block's */
} FedToken;

typedef VECTOR(FedToken) FedTokens;

typedef struct Parser {
    Lexer lexer;
    Grammar *grammar;
    VECTOR(Bracket) open;
    Token previous;   /* the last token fed */
    Token statement;  /* the first token of the current statement */
    bool heads_block; /* that statement starts with a word that a block must follow */
    FedTokens *fed;
} Parser;

/* The top level counts as a block. */
static inline Bracket parser_innermost(const Parser *parser) {
    return parser->open.count ? parser->open.items[parser->open.count - 1] : (Bracket){.is_block = true};
}

bool parser_starts_statement(const Parser *parser);
bool parser_awaits_block(const Parser *parser);
/* Feeds a token that the grammar accepts. */
void parser_shift(Parser *parser, Token token);
/* Reports the error, and leaves the parser ready for the next token. */
void parser_recover(Parser *parser, struct Survey *survey, const Error *error);

typedef struct ParseOptions {
    uint32_t depth;     /* of the tree above this source's own */
    bool is_expression; /* the last statement is an expression, and becomes a `pure` */
    FedTokens *fed;     /* collects the tokens, unless it is NULL */
} ParseOptions;

/* An unresolved NODE_BLOCK, or NULL. `source` must live as long as the program. */
Node *parse_source(Program *program, Interner *interner, const Source *source, ParseOptions options,
                   Error *error);

/* All return false. */
bool mistake_token(const Parser *parser, Token token, Error *error);
bool mistake_unused_value(const Node *expression, Error *error);
/* Adds a hint about comments to an error, if `//` comes before it on its line. */
bool mistake_hint_comment(Error *error);
/* What to write for a word from another language, or NULL. */
const char *mistake_foreign_word(Span word);
/* Whether the expression is `x <- value`, which reads as `x < -value`. */
bool mistake_is_arrow(const Node *expression);
