#include "syntax/token.h"

#include "syntax/syntax.h"

enum { INFIX = ROLE_BINARY | ROLE_JOINS_NEXT | ROLE_JOINS_LAST };

static const struct {
    const char *spelling;
    unsigned roles;
} TOKENS[TOKEN_KINDS] = {
    [TOKEN_AND] = {"and", INFIX},
    [TOKEN_AS] = {"as", 0},
    [TOKEN_CONDITION] = {"condition", ROLE_STATEMENT},
    [TOKEN_DATA] = {"data", ROLE_STATEMENT},
    [TOKEN_ELSE] = {"else", ROLE_JOINS_NEXT | ROLE_JOINS_LAST},
    [TOKEN_FACTOR] = {"factor", ROLE_STATEMENT},
    [TOKEN_FALSE] = {"false", ROLE_OPERAND},
    [TOKEN_FN] = {"fn", ROLE_OPERAND},
    [TOKEN_FOR] = {"for", ROLE_STATEMENT},
    [TOKEN_IF] = {"if", ROLE_OPERAND},
    [TOKEN_IMPORT] = {"import", ROLE_STATEMENT},
    [TOKEN_IN] = {"in", ROLE_JOINS_NEXT},
    [TOKEN_LET] = {"let", ROLE_STATEMENT},
    [TOKEN_MISSING] = {"missing", ROLE_OPERAND},
    [TOKEN_NOT] = {"not", ROLE_OPERAND | ROLE_JOINS_NEXT},
    [TOKEN_OBSERVE] = {"observe", ROLE_STATEMENT},
    [TOKEN_OR] = {"or", INFIX},
    [TOKEN_PLATE] = {"plate", ROLE_STATEMENT},
    [TOKEN_PURE] = {"pure", ROLE_STATEMENT},
    [TOKEN_REQUIRE] = {"require", ROLE_STATEMENT},
    [TOKEN_SAMPLE] = {"sample", ROLE_STATEMENT},
    [TOKEN_THEN] = {"then", ROLE_JOINS_NEXT | ROLE_JOINS_LAST},
    [TOKEN_TRUE] = {"true", ROLE_OPERAND},
    [TOKEN_VAR] = {"var", ROLE_STATEMENT},
    [TOKEN_WHILE] = {"while", ROLE_STATEMENT},
    [TOKEN_NAME] = {NULL, ROLE_OPERAND},
    [TOKEN_INTEGER] = {NULL, ROLE_OPERAND},
    [TOKEN_REAL] = {NULL, ROLE_OPERAND},
    [TOKEN_TEXT] = {NULL, ROLE_OPERAND},
    [TOKEN_OPEN_ROUND] = {"(", ROLE_OPERAND},
    [TOKEN_CLOSE_ROUND] = {")", 0},
    [TOKEN_OPEN_SQUARE] = {"[", ROLE_OPERAND},
    [TOKEN_CLOSE_SQUARE] = {"]", 0},
    [TOKEN_OPEN_CURLY] = {"{", ROLE_OPERAND},
    [TOKEN_CLOSE_CURLY] = {"}", 0},
    [TOKEN_COMMA] = {",", ROLE_JOINS_NEXT},
    [TOKEN_COLON] = {":", 0},
    [TOKEN_SEMICOLON] = {";", 0},
    [TOKEN_DOT] = {".", 0},
    [TOKEN_TILDE] = {"~", ROLE_JOINS_NEXT},
    [TOKEN_ASSIGN] = {"=", ROLE_JOINS_NEXT},
    [TOKEN_PLUS_ASSIGN] = {"+=", ROLE_JOINS_NEXT},
    [TOKEN_ARROW] = {"=>", ROLE_JOINS_NEXT},
    [TOKEN_PLUS] = {"+", INFIX},
    [TOKEN_MINUS] = {"-", INFIX | ROLE_OPERAND},
    [TOKEN_STAR] = {"*", INFIX},
    [TOKEN_SLASH] = {"/", INFIX},
    [TOKEN_DOUBLE_SLASH] = {"//", INFIX},
    [TOKEN_PERCENT] = {"%", INFIX},
    [TOKEN_AT] = {"@", INFIX},
    [TOKEN_CARET] = {"^", INFIX},
    [TOKEN_EQUAL] = {"==", INFIX},
    [TOKEN_NOT_EQUAL] = {"!=", INFIX},
    [TOKEN_LESS] = {"<", INFIX},
    [TOKEN_LESS_EQUAL] = {"<=", INFIX},
    [TOKEN_GREATER] = {">", INFIX},
    [TOKEN_GREATER_EQUAL] = {">=", INFIX},
    [TOKEN_RANGE] = {"..", INFIX},
    [TOKEN_RANGE_INCLUSIVE] = {"..=", INFIX},
};

static const TokenKind OPERATOR_TOKENS[] = {
    [OPERATOR_ADD] = TOKEN_PLUS,
    [OPERATOR_SUBTRACT] = TOKEN_MINUS,
    [OPERATOR_MULTIPLY] = TOKEN_STAR,
    [OPERATOR_DIVIDE] = TOKEN_SLASH,
    [OPERATOR_FLOOR_DIVIDE] = TOKEN_DOUBLE_SLASH,
    [OPERATOR_MODULO] = TOKEN_PERCENT,
    [OPERATOR_POWER] = TOKEN_CARET,
    [OPERATOR_EQUAL] = TOKEN_EQUAL,
    [OPERATOR_NOT_EQUAL] = TOKEN_NOT_EQUAL,
    [OPERATOR_LESS] = TOKEN_LESS,
    [OPERATOR_LESS_EQUAL] = TOKEN_LESS_EQUAL,
    [OPERATOR_GREATER] = TOKEN_GREATER,
    [OPERATOR_GREATER_EQUAL] = TOKEN_GREATER_EQUAL,
    [OPERATOR_NEGATE] = TOKEN_MINUS,
    [OPERATOR_NOT] = TOKEN_NOT,
    [OPERATOR_PRODUCT] = TOKEN_AT,
    [OPERATOR_RANGE] = TOKEN_RANGE,
    [OPERATOR_RANGE_INCLUSIVE] = TOKEN_RANGE_INCLUSIVE,
};

Token lexer_next_sound(Lexer *lexer) {
    Token token;
    for (Error error; !lexer_next(lexer, &token, &error);)
        lexer->offset = error.span.end;
    return token;
}

bool token_has_role(TokenKind kind, unsigned roles) {
    return TOKENS[kind].roles & roles;
}

bool token_is_keyword(TokenKind kind) {
    return kind >= TOKEN_AND && kind <= TOKEN_WHILE;
}

const char *token_spelling(TokenKind kind) {
    return TOKENS[kind].spelling;
}

Operator token_binary_operator(TokenKind kind) {
    size_t operation = 0;
    while (operation + 1 < COUNT_OF(OPERATOR_TOKENS) && OPERATOR_TOKENS[operation] != kind)
        operation++;
    return (Operator)operation;
}

const char *operator_text(Operator operation) {
    return token_spelling(OPERATOR_TOKENS[operation]);
}
