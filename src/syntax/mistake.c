/* Syntax errors in plain words, with hints for habits from other languages. */
#include "syntax/parse.h"

#include <string.h>

enum { LONGEST_QUOTED_TOKEN = 60 };

static const char ARROW_HINT[] = "write `let x = ...` to define a name, and `x = ...` to assign to a `var`";

static const struct {
    const char *words; /* each between spaces */
    const char *hint;
} FOREIGN_WORDS[] = {
    {" return ", "write `pure` to give back a value"},
    {" def function func lambda ", "write `fn name(x) { ... }` or `fn(x) => ...` for a function"},
    {" elif elseif ", "write `else if`"},
    {" True TRUE False FALSE ", "the booleans are `true` and `false`"},
    {" NA None null NULL ", "a value that is absent is written `missing`"},
    {" Inf INF infinity ", "infinity is written `inf`"},
    {" pow square ", "write `x^y` for a power"},
    {" log10 log2 ", "divide by the logarithm of the base, as in `log(x) / log(10)`"},
    {" sigmoid expit plogis invlogit ", "the logistic function is `inv_logit`"},
    {" arange seq linspace ", "a range is written `0..n`; scale it for other steps, as in `0.1 * (0..n)`"},
    {" num_elements nrow ", "`len(xs)` counts elements or rows"},
    {" rep_vector rep_array rep_matrix ", "write `fill(value, n)`"},
    {" dot dot_product matmul ", "write `a @ b` for a dot or matrix product"},
    {" ifelse where ", "write `if c then a else b`, in a comprehension for an array"},
    {" unique ", "`levels(xs)` gives the distinct values"},
    {" multi_normal multi_normal_cholesky MultivariateNormal ",
     "write `MvNormal(mean, cov)`, or `MvNormal(mean, chol: L)`"},
    {" Gaussian gaussian dnorm rnorm ", "write `Normal(mean, sd)`"},
    {" TruncatedNormal ", "write `Truncated(Normal(mean, sd), lower: a, upper: b)`"},
    {" bernoulli_logit binomial_logit poisson_log ",
     "name the argument, as in `Bernoulli(logit: x)` or `Poisson(log_rate: x)`"},
    {" np pm numpy pymc ", "functions and distributions need no prefix: write `exp(x)` and `Normal(0, 1)`"},
    {" target ", "write `factor w` to add to the log weight"},
    {" break continue ", "a loop runs to its end; use `while`, or put the rest of the body in an `if`"},
    {" const real int vector matrix ", "names have no declared types; write `let`, `sample` or `data`"},
    {" parameters model transformed generated ",
     "a model has no sections; write `sample x ~ D` and `observe y ~ D` at the top level"},
};

const char *mistake_foreign_word(Span word) {
    char spaced[LONGEST_QUOTED_TOKEN];
    snprintf(spaced, sizeof spaced, " %.*s ", (int)(word.end - word.start), span_bytes(word));
    for (size_t index = 0; index < COUNT_OF(FOREIGN_WORDS); index++)
        if (strstr(FOREIGN_WORDS[index].words, spaced))
            return FOREIGN_WORDS[index].hint;
    return NULL;
}

static bool starts_with(Span span, const char *prefix) {
    return !strncmp(span_bytes(span), prefix, strlen(prefix));
}

static bool follows_double_slash(Span span) {
    Lexer lexer = {span.source, span.start};
    while (lexer.offset && span.source->text[lexer.offset - 1] != '\n')
        lexer.offset--;
    Token token;
    Error ignored;
    while (lexer.offset <= span.start && lexer_next(&lexer, &token, &ignored) && token.kind != TOKEN_END)
        if (token.kind == TOKEN_DOUBLE_SLASH)
            return true;
    return false;
}

bool mistake_hint_comment(Error *error) {
    if (!follows_double_slash(error->span))
        return false;
    Error before = *error;
    return error_hint(error, "a comment starts with `#`, as `//` divides%s%s",
                      before.hint[0] ? "; otherwise " : "", before.hint);
}

bool mistake_is_arrow(const Node *expression) {
    if (expression->kind != NODE_OPERATOR || expression->operation != OPERATOR_LESS)
        return false;
    const char *right = span_bytes(expression->children[1]->span);
    return right[-1] == '<' && right[0] == '-';
}

bool mistake_unused_value(const Node *expression, Error *error) {
    if (mistake_is_arrow(expression)) {
        error_set(error, expression->span, "`<-` does not assign");
        return error_hint(error, "%s", ARROW_HINT);
    }
    error_set(error, expression->span, "expected a statement, but found a value that nothing uses");
    if (expression->kind == NODE_CHOOSE)
        return error_hint(error, "as a statement, write `if c { ... } else { ... }`");
    return error_hint(error, "write `pure` before it to give it back, or `let name =` to keep it");
}

static const char *describe_class(TokenKind kind) {
    switch (kind) {
    case TOKEN_END:
        return "the end of the source";
    case TOKEN_NEWLINE:
        return "the end of the line";
    case TOKEN_NAME:
        return "a name";
    default:
        return "text in quotes";
    }
}

typedef struct Expectation {
    bool statement, expression, operation, line_end;
} Expectation;

/* Whether a broader phrase, such as "an expression", already covers the token. */
static bool is_covered(Expectation broad, TokenKind kind) {
    if (kind == TOKEN_END || kind == TOKEN_SEMICOLON)
        return true;
    if (broad.statement)
        return kind != TOKEN_CLOSE_CURLY;
    if (broad.expression)
        return token_has_role(kind, ROLE_OPERAND);
    if (broad.line_end && (kind == TOKEN_CLOSE_CURLY || kind == TOKEN_PLUS_ASSIGN))
        return true;
    return broad.operation && (token_has_role(kind, ROLE_BINARY) || kind == TOKEN_OPEN_ROUND ||
                               kind == TOKEN_OPEN_SQUARE || kind == TOKEN_DOT);
}

static void append_expected(Buffer *text, const Grammar *grammar) {
    Expectation broad = {.statement = grammar_accepts(grammar, TOKEN_LET),
                         .expression = grammar_accepts(grammar, TOKEN_INTEGER),
                         .operation = grammar_accepts(grammar, TOKEN_STAR),
                         .line_end = grammar_accepts(grammar, TOKEN_NEWLINE)};
    struct {
        const char *quote, *words;
    } phrases[TOKEN_KINDS + 1];
    size_t count = 0;
    if (broad.expression) {
        phrases[count].quote = "";
        phrases[count++].words = broad.statement ? "a statement" : "an expression";
    }
    for (TokenKind kind = 0; kind < TOKEN_KINDS; kind++) {
        if (is_covered(broad, kind) || !grammar_accepts(grammar, kind))
            continue;
        phrases[count].quote = token_spelling(kind) ? "`" : "";
        phrases[count++].words = token_spelling(kind) ? token_spelling(kind) : describe_class(kind);
    }
    if (broad.operation) {
        phrases[count].quote = "";
        phrases[count++].words = "an operator";
    }
    for (size_t index = 0; index < count; index++) {
        if (index)
            buffer_append_string(text, index + 1 == count ? " or " : ", ");
        buffer_format(text, "%s%s%s", phrases[index].quote, phrases[index].words, phrases[index].quote);
    }
}

static void append_found(Buffer *text, Token token) {
    uint32_t length = token.span.end - token.span.start;
    if (token.kind == TOKEN_END || token.kind == TOKEN_NEWLINE || token.kind == TOKEN_TEXT)
        buffer_append_string(text, describe_class(token.kind));
    else if (length > LONGEST_QUOTED_TOKEN)
        buffer_append_string(text, token.kind == TOKEN_NAME ? "a name" : "a number");
    else
        buffer_format(text, "`%.*s`", (int)length, span_bytes(token.span));
}

static const char *hint_for_assign(const Parser *parser) {
    TokenKind statement = parser->statement.kind;
    if (!parser_innermost(parser).is_block)
        return "write `name: value` to name an argument or a field, and `==` to compare";
    if (statement == TOKEN_SAMPLE || statement == TOKEN_OBSERVE)
        return "a distribution follows `~`, as in `sample x ~ Normal(0, 1)`";
    if (statement == TOKEN_FN)
        return "write `fn f(x) { pure ... }`, or `let f = fn(x) => ...`";
    return "write `==` to compare";
}

static const char *hint_for_found(const Parser *parser, Token token) {
    TokenKind last = parser->previous.kind;
    switch (token.kind) {
    case TOKEN_TILDE:
        return "write `sample x ~ D` for an unknown, or `observe y ~ D` for data";
    case TOKEN_ASSIGN:
        return hint_for_assign(parser);
    case TOKEN_LESS:
        if (starts_with(token.span, "<lower") || starts_with(token.span, "<upper"))
            return "bounds follow from the distribution: use one such as `HalfNormal` or `Truncated`";
        return starts_with(token.span, "<-") ? ARROW_HINT : NULL;
    case TOKEN_COLON:
        return starts_with(token.span, ":\n") || starts_with(token.span, ":\r")
                   ? "a body goes in braces: `{ ... }`"
                   : "a range is written `a..b`, which leaves out `b`, or `a..=b`";
    case TOKEN_OPEN_ROUND:
        return last == TOKEN_FOR || last == TOKEN_PLATE ? "leave out the parentheses: `i in 0..n { ... }`"
                                                        : NULL;
    case TOKEN_OPEN_SQUARE:
        return last == TOKEN_CLOSE_SQUARE ? "put the indices together: `x[i, j]`" : NULL;
    case TOKEN_ELSE:
        return grammar_accepts(parser->grammar, TOKEN_LET) ? "`else` must come right after the `}` of an `if`"
                                                           : NULL;
    case TOKEN_OPEN_CURLY:
        if (grammar_accepts(parser->grammar, TOKEN_ARROW))
            return "only a named function has a block; write `fn(x) => value` or `fn name(x) { ... }`";
        return last == TOKEN_DATA ? "list the inputs by name: `data x, y`" : NULL;
    case TOKEN_NAME:
        if (last == TOKEN_CLOSE_ROUND && starts_with(token.span, "T["))
            return "write `Truncated(D, lower: a, upper: b)` to truncate";
        if (grammar_accepts(parser->grammar, TOKEN_TILDE))
            return "write `~` before the distribution, as in `sample x ~ Normal(0, 1)`";
        return (last == TOKEN_INTEGER || last == TOKEN_REAL) && parser->previous.span.end == token.span.start
                   ? "write `*` to multiply; a name cannot start with a digit"
                   : NULL;
    default:
        return NULL;
    }
}

static bool lines_differ(Span first, Span second) {
    return memchr(span_bytes(first), '\n', second.start - first.start) != NULL;
}

static bool add_hint(const Parser *parser, Token token, Error *error) {
    const char *hint = mistake_foreign_word(parser->statement.span);
    if (!hint)
        hint = mistake_foreign_word(token.span);
    if (!hint)
        hint = hint_for_found(parser, token);
    if (hint)
        return error_hint(error, "%s", hint);
    if (token_is_keyword(token.kind) && grammar_accepts(parser->grammar, TOKEN_NAME) &&
        !lines_differ(parser->previous.span, token.span))
        return error_hint(error, "`%s` is a keyword, so it cannot be used as a name",
                          token_spelling(token.kind));
    if (grammar_accepts(parser->grammar, TOKEN_ELSE) && grammar_accepts(parser->grammar, TOKEN_STAR))
        return error_hint(error, "`if c then a` needs an `else`, so that it always has a value");
    if (token_has_role(token.kind, ROLE_STATEMENT) && grammar_accepts(parser->grammar, TOKEN_NEWLINE))
        return error_hint(error, "put each statement on its own line, or part them with `;`");
    return false;
}

/* Whether the token shows that the innermost bracket was left open. */
static bool abandons(const Parser *parser, Bracket bracket, Token token) {
    if (token.kind == TOKEN_END)
        return true;
    if (bracket.is_block)
        return false;
    if (token.kind == TOKEN_CLOSE_CURLY && bracket.token.kind != TOKEN_OPEN_CURLY)
        return parser->open.count > 1;
    return (token_has_role(token.kind, ROLE_STATEMENT) || token.kind == TOKEN_FN || token.kind == TOKEN_IF) &&
           lines_differ(parser->previous.span, token.span);
}

static bool refuse_unclosed(Token opener, Error *error) {
    static const char pairs[] = "()[]{}";
    const char *pair = strchr(pairs, *span_bytes(opener.span));
    error_set(error, opener.span, "this `%c` is never closed", pair[0]);
    return error_hint(error, "add the `%c` that is expected to match it", pair[1]);
}

bool mistake_token(const Parser *parser, Token token, Error *error) {
    Bracket bracket = parser_innermost(parser);
    if (parser->open.count && abandons(parser, bracket, token))
        return refuse_unclosed(bracket.token, error);
    Buffer text = {};
    append_expected(&text, parser->grammar);
    buffer_append_string(&text, ", but found ");
    append_found(&text, token);
    Span place = token.span;
    if (token.kind == TOKEN_END || token.kind == TOKEN_NEWLINE)
        place.start = place.end = parser->previous.span.end;
    error_set(error, place, "expected %s", buffer_string(&text));
    buffer_free(&text);
    if (!bracket.is_block && lines_differ(bracket.token.span, token.span)) {
        error->related = bracket.token.span;
        error->note = "the line goes on because this bracket is still open";
    }
    return add_hint(parser, token, error);
}
