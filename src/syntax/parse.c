#include "syntax/parse.h"

#include "syntax/survey.h"

/* No level of the tree keeps more symbols waiting than this. */
enum { SYMBOLS_A_LEVEL = 8 };

/* The next token that is neither a comment nor a newline. `newline` is the first one passed, if any. */
static bool next_code(Lexer *lexer, Token *token, Token *newline, Error *error) {
    *newline = (Token){};
    while (lexer_next(lexer, token, error)) {
        if (token->kind != TOKEN_NEWLINE && token->kind != TOKEN_COMMENT)
            return true;
        if (token->kind == TOKEN_NEWLINE && !newline->kind)
            *newline = *token;
    }
    return false;
}

bool parser_awaits_block(const Parser *parser) {
    return grammar_accepts(parser->grammar, TOKEN_OPEN_CURLY) &&
           !grammar_accepts(parser->grammar, TOKEN_INTEGER);
}

static bool opens_block(const Parser *parser, Token token) {
    return token.kind == TOKEN_OPEN_CURLY && parser_awaits_block(parser);
}

static bool line_goes_on(const Parser *parser, Token next) {
    return !parser_innermost(parser).is_block || token_has_role(parser->previous.kind, ROLE_JOINS_NEXT) ||
           token_has_role(next.kind, ROLE_JOINS_LAST) || opens_block(parser, next);
}

/* A keyword is a plain name as a field or a label. */
static bool serves_as_name(const Parser *parser, Token keyword) {
    if (parser->previous.kind == TOKEN_DOT)
        return true;
    if (parser_innermost(parser).is_block)
        return false;
    Lexer ahead = {keyword.span.source, keyword.span.end};
    Token next;
    Token newline;
    Error met_again_later;
    return next_code(&ahead, &next, &newline, &met_again_later) && next.kind == TOKEN_COLON;
}

static void track_brackets(Parser *parser, Token token) {
    if (token.kind == TOKEN_OPEN_ROUND || token.kind == TOKEN_OPEN_SQUARE || token.kind == TOKEN_OPEN_CURLY)
        VECTOR_PUSH(parser->open, (Bracket){token, opens_block(parser, token)});
    else if (token.kind == TOKEN_CLOSE_ROUND || token.kind == TOKEN_CLOSE_SQUARE ||
             token.kind == TOKEN_CLOSE_CURLY)
        parser->open.count--;
}

bool parser_starts_statement(const Parser *parser) {
    TokenKind last = parser->previous.kind;
    return last == TOKEN_NEWLINE || last == TOKEN_SEMICOLON ||
           (last == TOKEN_OPEN_CURLY && parser_innermost(parser).is_block);
}

void parser_shift(Parser *parser, Token token) {
    track_brackets(parser, token);
    if (parser->fed)
        VECTOR_PUSH(*parser->fed, (FedToken){token, parser_innermost(parser).is_block});
    grammar_feed(parser->grammar, token);
    parser->previous = token;
}

/* The grammar took the statement, so a survey only has to note what the tree found in it. */
static bool tolerate(Tree *tree) {
    if (!tree->program->survey || tree->too_deep)
        return false;
    survey_report_syntax(tree->program->survey, tree->error, tree->error->span);
    tree->failed = false;
    return true;
}

static bool feed(Parser *parser, Tree *tree, Token token, Error *error) {
    if (parser_starts_statement(parser)) {
        parser->statement = token;
        parser->heads_block = token.kind == TOKEN_FOR || token.kind == TOKEN_PLATE ||
                              token.kind == TOKEN_WHILE || token.kind == TOKEN_IF || token.kind == TOKEN_FN;
    } else if (token.kind == TOKEN_ELSE && parser->previous.kind == TOKEN_CLOSE_CURLY) {
        parser->heads_block = true;
    }
    if (!grammar_accepts(parser->grammar, token.kind))
        return mistake_token(parser, token, error);
    parser_shift(parser, token);
    if (tree->failed && !tolerate(tree))
        return false;
    tree->too_deep = parser->open.count > NESTING_LIMIT ||
                     grammar_depth(parser->grammar) > (size_t)SYMBOLS_A_LEVEL * NESTING_LIMIT;
    return !tree->too_deep || tree_refuse_depth(token.span, error);
}

/* Else a function's definition below an unfinished line would be taken for a faulty `fn(x) => ...`. */
static bool cuts_statement_short(const Parser *parser, Token token) {
    Lexer ahead = parser->lexer;
    return token.kind == TOKEN_FN && !parser_starts_statement(parser) &&
           lexer_next_sound(&ahead).kind == TOKEN_NAME;
}

static bool feed_all(Parser *parser, Tree *tree, Error *error) {
    Token token;
    do {
        Token newline;
        if (!next_code(&parser->lexer, &token, &newline, error))
            return false;
        if (newline.kind && !line_goes_on(parser, token) && !feed(parser, tree, newline, error))
            return false;
        if (token_is_keyword(token.kind) && serves_as_name(parser, token))
            token.kind = TOKEN_NAME;
        if (newline.kind && cuts_statement_short(parser, token))
            return mistake_token(parser, token, error);
        if (!feed(parser, tree, token, error))
            return false;
    } while (token.kind != TOKEN_END);
    return true;
}

static bool feed_past_errors(Parser *parser, Tree *tree, Error *error) {
    Survey *survey = tree->program->survey;
    while (!feed_all(parser, tree, error)) {
        if (!survey || survey->errors.count < SURVEY_ERROR_LIMIT)
            mistake_hint_comment(error);
        if (!survey || tree->too_deep)
            return false;
        Error met = *error;
        parser_recover(parser, survey, &met);
        if (tree->too_deep)
            return false;
        tree->failed = false;
    }
    return true;
}

static bool return_last(Tree *tree, Span whole, Error *error) {
    const Node *last = tree->stack.count ? tree->stack.items[tree->stack.count - 1].node : NULL;
    if (last && node_is_expression(last))
        tree_node(tree, NODE_PURE, last->span, last->span);
    else if (!last || last->kind != NODE_PURE)
        return error_set(error, last ? last->span : whole, "expected an expression at the end");
    return true;
}

Node *parse_source(Program *program, Interner *interner, const Source *source, ParseOptions options,
                   Error *error) {
    Tree tree = {.program = program,
                 .interner = interner,
                 .depth_limit = NESTING_LIMIT - options.depth,
                 .error = error};
    Parser parser = {.lexer = {.source = source},
                     .grammar = grammar_new(&tree),
                     .fed = options.fed,
                     .previous = {TOKEN_NEWLINE, {.source = source}}};
    Span whole = {source, 0, (uint32_t)source->length};
    Node *block = NULL;
    if (feed_past_errors(&parser, &tree, error) &&
        (!options.is_expression || return_last(&tree, whole, error))) {
        tree_node(&tree, NODE_BLOCK, whole, whole);
        block = tree.failed ? NULL : tree.stack.items[0].node;
    }
    grammar_free(parser.grammar);
    free(parser.open.items);
    tree_free(&tree);
    return block;
}
