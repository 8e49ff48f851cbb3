#include "support.h"

#include <string.h>

typedef struct Pattern {
    const char *head, *open, *core, *close;
} Pattern;

/* A `?` in `open` stands for the number of the repeat. */
static Parsed parse_repeated(Pattern pattern, int count) {
    Buffer text = {};
    buffer_append_string(&text, pattern.head);
    for (int repeat = 0; repeat < count; repeat++) {
        for (const char *next = pattern.open; *next; next++) {
            if (*next == '?')
                buffer_format(&text, "%d", repeat);
            else
                buffer_append(&text, next, 1);
        }
    }
    buffer_append_string(&text, pattern.core);
    for (int repeat = 0; repeat < count; repeat++)
        buffer_append_string(&text, pattern.close);
    Parsed parsed = parse_with(text.bytes, NULL);
    buffer_free(&text);
    return parsed;
}

Test(limits, nesting_is_capped) {
    static const Pattern patterns[] = {
        {"pure ", "(", "1", ")"},
        {"pure ", "[", "1", "]"},
        {"pure ", "-", "1", ""},
        {"pure ", "1 + ", "1", ""},
        {"pure ", "2^", "1", ""},
        {"pure a", ".x", "", ""},
        {"pure ", "fn(x) => ", "x", ""},
        {"", "for x in xs {", "", "}"},
        {"", "if a {} else ", "{}", ""},
        {"", "fn h() {", "", "}"},
        {"pure ", "if a then b else ", "c", ""},
    };
    for (size_t index = 0; index < COUNT_OF(patterns); index++) {
        Parsed parsed = parse_repeated(patterns[index], NESTING_LIMIT / 4);
        cr_expect(parsed.succeeded, "%s: %s", patterns[index].open, parsed.error.message);
        parsed_free(&parsed);
        parsed = parse_repeated(patterns[index], 20 * NESTING_LIMIT);
        cr_expect(!parsed.succeeded && strstr(parsed.error.message, "nested"), "%s", patterns[index].open);
        parsed_free(&parsed);
    }
}

Test(limits, the_cap_is_the_depth_of_the_tree) {
    for (int depth = NESTING_LIMIT; depth <= NESTING_LIMIT + 1; depth++) {
        Parsed parsed = parse_repeated((Pattern){"pure ", "1 + ", "1", ""}, depth - 3);
        cr_expect_eq(parsed.succeeded, depth == NESTING_LIMIT);
        parsed_free(&parsed);
    }
}

Test(limits, width_is_not_capped) {
    enum { COUNT = 100000 };
    static const Pattern patterns[] = {
        {"pure [", "?, ", "]", ""},
        {"pure {", "x?: 1, ", "}", ""},
        {"", "let x? = f(a)\n", "", ""},
        {"", "let x? = 1; fn h?() { pure x? }; h?()\n", "", ""},
    };
    for (size_t index = 0; index < COUNT_OF(patterns); index++) {
        Parsed parsed = parse_repeated(patterns[index], COUNT);
        cr_expect(parsed.succeeded && parsed.program.nodes.count > COUNT, "%s", parsed.error.message);
        parsed_free(&parsed);
    }
}

Test(limits, captures_are_capped) {
    Buffer text = {};
    buffer_append_string(&text, "fn h0() {}\n");
    for (int link = 1; link < 1500; link++)
        buffer_format(&text, "let x%d = 1; fn h%d() { h%d(x%d) }\n", link, link, link - 1, link);
    Parsed parsed = parse_with(text.bytes, NULL);
    cr_expect(!parsed.succeeded && strstr(parsed.error.message, "outer names"));
    parsed_free(&parsed);
    buffer_free(&text);
}

Test(limits, a_long_chain_of_captures_names_the_last_that_is_not_ready) {
    enum { LINKS = 1000 };
    Buffer text = {};
    buffer_format(&text, "h%d()\nfn h0() {}\n", LINKS);
    for (int link = 1; link <= LINKS; link++)
        buffer_format(&text, "let x%d = 1; fn h%d() { h%d(x%d) }\n", link, link, link - 1, link);
    buffer_format(&text, "let after = 1\n");
    Parsed parsed = parse_with(text.bytes, NULL);
    cr_expect_str_eq(parsed.error.message, "`h1000` is used here before `x1000`, which it needs, is ready");
    parsed_free(&parsed);
    parsed = parse_with(strchr(text.bytes, '\n'), NULL);
    cr_assert(parsed.succeeded);
    const Node *body = parsed.program.main->body;
    cr_expect_eq(body->children[body->count - 2]->declaration.function->capture_count, LINKS);
    parsed_free(&parsed);
    buffer_free(&text);
}

Test(limits, an_oversized_source_is_refused_unread) {
    Parsed parsed = parse_bytes("", (size_t)SOURCE_SIZE_LIMIT + 1, NULL);
    cr_expect(!parsed.succeeded && strstr(parsed.error.message, "64 MiB"));
    parsed_free(&parsed);
}
