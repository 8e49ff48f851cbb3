/* Changes of bytes seldom leave a program that runs, so the fuzzers of source also change tokens and lines.
 */
#include "harness.h"

#include "interp/interp.h"
#include "syntax/token.h"

#include <ctype.h>
#include <string.h>

size_t LLVMFuzzerMutate(uint8_t *bytes, size_t length, size_t limit);
size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t limit, unsigned seed);

/* `$` stands for the operand that was there, and `?` for a built-in. */
static const char *const OPERANDS[] = {"0",
                                       "1",
                                       "2",
                                       "-1",
                                       "0.5",
                                       "2100",
                                       "1e308",
                                       "1e-320",
                                       "(0 / 0)",
                                       "(1 / 0)",
                                       "9223372036854775807",
                                       "(-9223372036854775807 - 1)",
                                       "true",
                                       "missing",
                                       "\"a\"",
                                       "[]",
                                       "[[]]",
                                       "{}",
                                       "(0..3)",
                                       "eye(2)",
                                       "[$]",
                                       "[$, $]",
                                       "[[$, 1], [1, $]]",
                                       "[$, [1]]",
                                       "{a: $}",
                                       "$[0]",
                                       "$[:, 0]",
                                       "$[[0, 0]]",
                                       "(-$)",
                                       "($ > 0)",
                                       "(0..$)",
                                       "?",
                                       "?($)",
                                       "?($)",
                                       "?($, $)",
                                       "?(0, $)",
                                       "?($, 1, 2)",
                                       "(fn(x) => $)",
                                       "keyed([\"a\", \"b\"], [$, 1])",
                                       "(if $ > 0 then $ else 1)",
                                       "[$ for _ in 0..3]"};

typedef VECTOR(Token) Tokens;

static void append_span(Buffer *text, Span span) {
    buffer_append(text, span_bytes(span), span.end - span.start);
}

static Token any_token(const Tokens *tokens, Random *random) {
    return tokens->items[random_below(random, tokens->count)];
}

static void append_operand(Buffer *text, Span old, Random *random) {
    for (const char *next = OPERANDS[random_below(random, COUNT_OF(OPERANDS))]; *next; next++) {
        if (*next == '$')
            append_span(text, old);
        else if (*next == '?')
            buffer_append_string(text, global_name(random_below(random, global_count())));
        else
            buffer_append(text, next, 1);
    }
}

static Span line_of(Span span) {
    const char *text = span.source->text;
    while (span.start && text[span.start - 1] != '\n')
        span.start--;
    span.end = span.start + strcspn(text + span.start, "\n");
    return span;
}

/* Appends what is to stand in the token's place. */
static void append_change(Buffer *text, const Tokens *tokens, Token token, Random *random) {
    bool is_operand = token_has_role(token.kind, ROLE_OPERAND) && !token_spelling(token.kind);
    const char *after = token.span.source->text + token.span.end;
    if (token.kind == TOKEN_NEWLINE) {
        buffer_append_string(text, "\n");
        append_span(text, line_of(any_token(tokens, random).span));
        buffer_append_string(text, "\n");
    } else if (token_has_role(token.kind, ROLE_BINARY)) {
        buffer_append_string(text, operator_text(random_below(random, OPERATOR_RANGE_INCLUSIVE + 1)));
    } else if (is_operand && *after == '(') {
        const char *name = NULL; /* a distribution for a distribution */
        do
            name = global_name(random_below(random, global_count()));
        while (!isupper((unsigned char)*name) != !isupper((unsigned char)*span_bytes(token.span)));
        buffer_append_string(text, name);
    } else if (is_operand && random_below(random, 3)) {
        append_operand(text, token.span, random);
    } else {
        Token other = any_token(tokens, random);
        for (size_t tries = tokens->count; other.kind != TOKEN_NAME && tries; tries--)
            other = any_token(tokens, random);
        append_span(text, other.span);
    }
}

size_t LLVMFuzzerCustomMutator(uint8_t *bytes, size_t length, size_t limit, unsigned seed) {
    Random random = random_stream((RandomKey){.seed = seed});
    Buffer old = {};
    buffer_append(&old, bytes, length);
    Source source = {"", buffer_string(&old), length};
    Tokens tokens = {};
    Lexer lexer = {&source, 0};
    for (Token token; (token = lexer_next_sound(&lexer)).kind;)
        if (token.kind == TOKEN_NEWLINE || token_has_role(token.kind, ROLE_BINARY) ||
            (token_has_role(token.kind, ROLE_OPERAND) && !token_spelling(token.kind)))
            VECTOR_PUSH(tokens, token);
    Buffer text = {};
    if (tokens.count && random_below(&random, 3)) {
        Token token = any_token(&tokens, &random);
        append_span(&text, (Span){&source, 0, token.span.start});
        append_change(&text, &tokens, token, &random);
        append_span(&text, (Span){&source, token.span.end, (uint32_t)length});
    }
    if (text.length && text.length <= limit)
        memcpy(bytes, text.bytes, length = text.length);
    else
        length = LLVMFuzzerMutate(bytes, length, limit);
    buffer_free(&text);
    buffer_free(&old);
    free(tokens.items);
    return length;
}
