#include "base/base.h"

#include <criterion/criterion.h>
#include <locale.h>
#include <string.h>

static Span span_of(const Source *source, const char *part) {
    uint32_t start = (uint32_t)(strstr(source->text, part) - source->text);
    return (Span){source, start, start + (uint32_t)strlen(part)};
}

static char *printed(const Error *error) {
    char *text = NULL;
    size_t length = 0;
    FILE *stream = open_memstream(&text, &length);
    error_print(stream, "error", error);
    fclose(stream);
    return text;
}

static void expect_printed(const Error *error, const char *expected) {
    char *text = printed(error);
    cr_expect(!strcmp(text, expected), "printed:\n%s", text);
    free(text);
}

Test(diagnostic, shows_both_places_and_the_hint) {
    Source source = {.name = "m.prob", .text = "let σ = 1\r\n\tlet σ = two\r\n"};
    Error error;
    error_set(&error, span_of(&source, "two"), "found %d", 2);
    error_hint(&error, "try %s", "one");
    error.related = span_of(&source, "1");
    error.note = "first here";
    expect_printed(&error, "m.prob:2:10: error: found 2\n"
                           "    2 |  let σ = two\n"
                           "      |          ^~~\n"
                           "m.prob:1:9: note: first here\n"
                           "    1 | let σ = 1\n"
                           "      |         ^\n"
                           "  hint: try one\n");
}

Test(diagnostic, carets_go_by_display_width) {
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    Source source = {.name = "m", .text = "年齢 + 身長\nnext"};
    Error error;
    error_set(&error, span_of(&source, "身長\nnext"), "wide");
    expect_printed(&error, "m:1:6: error: wide\n    1 | 年齢 + 身長\n      |        ^~~~\n");
}

Test(diagnostic, control_characters_stay_off_the_terminal) {
    Error error;
    error_set(&error, NO_SPAN, "bad \033[2J cell");
    expect_printed(&error, "error: bad  [2J cell\n");
}

Test(diagnostic, long_lines_and_messages_are_cut_between_characters) {
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    Buffer line = {};
    for (int index = 0; index < 2000; index++)
        buffer_append_string(&line, index == 1000 ? "here" : "€");
    Source source = {"m", line.bytes, line.length};
    Error error;
    error_set(&error, span_of(&source, "here"), "%s", line.bytes);
    char *text = printed(&error);
    cr_expect(strlen(text) < 1000 && strstr(text, "€...\n") && strstr(text, "€here€"));
    cr_expect_neq(mbstowcs(NULL, text, 0), (size_t)-1);
    free(text);
    buffer_free(&line);
}

Test(diagnostic, an_error_keeps_its_first_place_and_may_quote_itself) {
    Source source = {.name = "m", .text = "ab"};
    Error error;
    error_set(&error, NO_SPAN, "inner");
    error_set(&error, NO_SPAN, "outer: %s", error.message);
    error_locate(&error, span_of(&source, "b"));
    error_locate(&error, span_of(&source, "a"));
    cr_expect(error.span.start == 1 && !strcmp(error.message, "outer: inner"));
}
