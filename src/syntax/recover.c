/* After a syntax error: passes over the rest of the statement, and finishes what was read of it with made-up
   tokens, so that its names are still defined and the block that it heads is still read. */
#include "syntax/parse.h"
#include "syntax/survey.h"

/* In this order they always lead towards the statement's end. */
static const TokenKind FILLERS[] = {
    TOKEN_CLOSE_ROUND, TOKEN_CLOSE_SQUARE, TOKEN_CLOSE_CURLY, TOKEN_TILDE, TOKEN_THEN,  TOKEN_ELSE,
    TOKEN_IN,          TOKEN_ARROW,        TOKEN_ASSIGN,      TOKEN_NAME,  TOKEN_COLON, TOKEN_OPEN_ROUND};

static void make_up(Parser *parser, TokenKind kind) {
    Span last = parser->previous.span;
    parser_shift(parser, (Token){kind, {last.source, last.end, last.end}});
}

/* Returns true if it stops short, where a block is wanted and the source has one. */
static bool finish_statement(Parser *parser, bool has_block) {
    while (!grammar_accepts(parser->grammar, TOKEN_NEWLINE)) {
        if (parser_awaits_block(parser)) {
            if (has_block)
                return true;
            make_up(parser, TOKEN_OPEN_CURLY);
            make_up(parser, TOKEN_CLOSE_CURLY);
            continue;
        }
        size_t filler = 0;
        while (filler + 1 < COUNT_OF(FILLERS) && !grammar_accepts(parser->grammar, FILLERS[filler]))
            filler++;
        make_up(parser, FILLERS[filler]);
    }
    return false;
}

typedef struct Skip {
    size_t brackets, records; /* that the statement has left open */
    size_t curlies;           /* opened in what was passed over */
    bool in_block;
    bool starts_line, joined;
} Skip;

static Skip skip_start(const Parser *parser) {
    Skip skip = {};
    for (size_t place = parser->open.count; place-- && !skip.in_block;) {
        Bracket bracket = parser->open.items[place];
        skip.in_block = bracket.is_block;
        skip.records += !bracket.is_block && bracket.token.kind == TOKEN_OPEN_CURLY;
        skip.brackets += bracket.token.kind != TOKEN_OPEN_CURLY;
    }
    skip.joined = token_has_role(parser->previous.kind, ROLE_JOINS_NEXT);
    return skip;
}

static bool begins_anew(const Skip *skip, const Parser *parser, Token token) {
    if (skip->curlies)
        return false;
    if (token.kind == TOKEN_CLOSE_CURLY)
        return !skip->records && skip->in_block;
    if (token.kind == TOKEN_SEMICOLON)
        return !skip->brackets && !skip->records;
    if (!skip->starts_line)
        return false;
    Lexer ahead = parser->lexer;
    TokenKind next = lexer_next_sound(&ahead).kind;
    if (token_has_role(token.kind, ROLE_STATEMENT) || (token.kind == TOKEN_FN && next == TOKEN_NAME))
        return next != TOKEN_COLON;
    return !skip->brackets && !skip->records && !skip->joined && token_has_role(token.kind, ROLE_OPERAND) &&
           token.kind != TOKEN_MINUS && token.kind != TOKEN_OPEN_CURLY;
}

static void pass_over(Skip *skip, TokenKind kind) {
    if (kind == TOKEN_OPEN_ROUND || kind == TOKEN_OPEN_SQUARE)
        skip->brackets++;
    else if ((kind == TOKEN_CLOSE_ROUND || kind == TOKEN_CLOSE_SQUARE) && skip->brackets)
        skip->brackets--;
    else if (kind == TOKEN_OPEN_CURLY)
        skip->curlies++;
    else if (kind == TOKEN_CLOSE_CURLY && skip->curlies)
        skip->curlies--;
    else if (kind == TOKEN_CLOSE_CURLY && skip->records)
        skip->records--;
    skip->starts_line = kind == TOKEN_NEWLINE;
    if (kind != TOKEN_NEWLINE && kind != TOKEN_COMMENT)
        skip->joined = token_has_role(kind, ROLE_JOINS_NEXT);
}

/* The first token that the grammar is ready for again. */
static Token skip_statement(Parser *parser, uint32_t flaw) {
    Skip skip = skip_start(parser);
    bool is_empty = parser_starts_statement(parser);
    parser->lexer.offset = parser->previous.span.end;
    for (;;) {
        Token token = lexer_next_sound(&parser->lexer);
        bool may_stop = !is_empty || token.span.start > flaw;
        if (token.kind == TOKEN_END || (may_stop && begins_anew(&skip, parser, token))) {
            finish_statement(parser, false);
            make_up(parser, TOKEN_NEWLINE);
            return token;
        }
        if (token.kind == TOKEN_OPEN_CURLY && !skip.curlies && !is_empty && parser->heads_block &&
            finish_statement(parser, true))
            return token;
        pass_over(&skip, token.kind);
    }
}

void parser_recover(Parser *parser, Survey *survey, const Error *error) {
    Span damage = error->span;
    if (!parser_starts_statement(parser) && parser->statement.span.start < damage.start)
        damage.start = parser->statement.span.start;
    Token next = skip_statement(parser, error->span.start);
    damage.end = parser->lexer.offset = next.span.start;
    parser->previous.span.start = parser->previous.span.end = next.span.start;
    survey_report_syntax(survey, error, damage);
    while (next.kind == TOKEN_END && parser->open.count)
        make_up(parser, TOKEN_CLOSE_CURLY);
}
