/* A source. Its tokens follow one another, leave out only spaces, and mean the same alone. */
#include "harness.h"

#include "syntax/token.h"

#include <jansson.h>
#include <string.h>

static void check_token(Token token, uint32_t from) {
    expect_span(token.span);
    size_t length = token.span.end - token.span.start;
    EXPECT(from <= token.span.start && !length == !token.kind, "a token is empty or out of order");
    const char *spelling = token_spelling(token.kind);
    EXPECT(!spelling || (strlen(spelling) == length && !memcmp(spelling, span_bytes(token.span), length)),
           "a token is not spelled `%s`", spelling);
    json_t *text = json_stringn(span_bytes(token.span), length);
    EXPECT(text, "a token is not UTF-8");
    Source alone = {"token", json_string_value(text), length};
    Token again;
    EXPECT(lexer_next(&(Lexer){&alone, 0}, &again, &(Error){}) && again.kind == token.kind &&
               again.span.end == length,
           "`%s` is another token when it stands alone", alone.text);
    json_decref(text);
}

static bool is_spaces(const Source *source, uint32_t from, uint32_t to) {
    while (from < to &&
           (source->text[from] & 0x80 || (source->text[from] && strchr(" \t\f", source->text[from]))))
        from++;
    return from == to;
}

void fuzz_one(const Input *input) {
    const Source *source = &input->sections[0];
    Lexer lexer = {source, 0};
    bool has_failed = false;
    for (Token token = {.kind = TOKEN_NEWLINE}; token.kind != TOKEN_END;) {
        uint32_t from = lexer.offset;
        Error error;
        if (lexer_next(&lexer, &token, &error)) {
            check_token(token, from);
            EXPECT(is_spaces(source, from, token.span.start), "the lexer drops text at byte %u", from);
        } else {
            if (!has_failed) /* printing each would take most of the time */
                expect_error(&error);
            has_failed = true;
            expect_span(error.span);
            EXPECT(lexer.offset == from && error.span.end > from, "an error moves the lexer, or is empty");
            lexer.offset = error.span.end;
        }
    }
    EXPECT(lexer.offset == source->length, "the lexer ends early");
}
