#include "support.h"

#include <string.h>

Test(mistakes, say_what_was_expected) {
    static const Refusal refusals[] = {
        {"sample y Normal(0, 1)", "1:10", "expected `~` or `[`, but found `Normal`", ""},
        {"let x = 1 +\n", "1:12", "expected an expression, but found the end of the source", ""},
        {"let x\nlet y = 1", "1:6", "expected `=` or `[`, but found the end of the line", ""},
        {"f(1 2)", "1:5", "expected `,`, `)` or an operator, but found `2`", ""},
        {"let x = 1 2", "1:11", "expected the end of the line or an operator, but found `2`", ""},
        {"f()\n)", "2:1", "expected a statement, but found `)`", ""},
        {"for x xs {}", "1:7", "expected `in` or `,`", ""},
        {"pure [1, 2)", "1:11", "`]`", ""},
        {"let x = if a then b\nf()", "1:20", "`else`", "needs an `else`"},
        {"sample data ~ D", "1:8", "expected a name", "keyword"},
        {"a + 1", "1:1", "nothing uses", "`pure`"},
        {"if a then f() else g()", "1:1", "expected a statement", "if c {"},
    };
    expect_refusals(refusals, COUNT_OF(refusals), NULL);
}

Test(mistakes, point_at_the_unclosed_bracket) {
    static const Refusal refusals[] = {
        {"sample x ~ Normal(0, 1\nsample y ~ D", "1:18", "`(` is never closed", "`)`"},
        {"for x in xs {\n if a { f() }\n", "1:13", "`{` is never closed", "`}`"},
        {"for x in xs {\n let y = [1, 2\n}", "2:10", "`[` is never closed", "`]`"},
        {"pure {x: 1", "1:6", "`{` is never closed", "`}`"},
        {"pure \"abc\nf()", "1:6", "text is never closed", "\""},
    };
    expect_refusals(refusals, COUNT_OF(refusals), NULL);
}

Test(mistakes, from_other_languages_get_hints) {
    static const Refusal refusals[] = {
        {"pure “a”", "1:6", "“", "straight"},
        {"pure \"a”", "1:6", "never closed", "straight"},
        {"pure 'a'", "1:6", "'", "double quotes"},
        {"pure −1", "1:6", "−", "`-`"},
        {"pure a && b", "1:8", "&&", "`and`"},
        {"pure a || b", "1:8", "||", "`or`"},
        {"pure !a", "1:6", "!", "`not`"},
        {"pure a ** 2", "1:8", "**", "`^`"},
        {"pure 2a", "1:7", "`a`", "`*`"},
        {"x <- 1", "1:1", "<-", "let x ="},
        {"let x <- 1", "1:7", "expected `=`", "let x ="},
        {"// a model", "1:1", "expected a statement", "`#`"},
        {"f()\n// the next part", "2:8", "expected", "`#`"},
        {"f() // it's odd", "1:10", "'", "`#`"},
        {"f() // compare x = 1, really?", "1:16", "expected", "`#`"},
        {"sample x ~ D // priors", "1:17", "unknown name", "`#`"},
        {"/* a model */", "1:1", "/*", "`#`"},
        {"fn h(x) { return x }", "1:18", "expected", "`pure`"},
        {"fn h(x) { return(x) }", "1:11", "unknown name", "`pure`"},
        {"fn h(x) { return -x }", "1:11", "unknown name", "`pure`"},
        {"y ~ Normal(0, 1)", "1:3", "`~`", "`observe y ~ D`"},
        {"let y ~ D", "1:7", "`~`", "`sample x ~ D`"},
        {"sample y = D", "1:10", "expected `~`", "follows `~`"},
        {"x = 1", "1:1", "unknown name `x`", "`let x = ...`"},
        {"xs[0] = 1", "1:1", "only a variable", "let x[i]"},
        {"f(scale = 1)", "1:9", "`=`", "name: value"},
        {"if a = 1 {}", "1:6", "`=`", "`==`"},
        {"for i in 1:3 {}", "1:11", "`:`", "a..b"},
        {"for (i in xs) {}", "1:5", "expected a name", "parentheses"},
        {"if a:\n f()", "1:5", "`:`", "braces"},
        {"real<lower=0> s;", "1:1", "only a variable", "bounds"},
        {"pure fn(x) { pure x }", "1:12", "expected `=>`", "named function"},
        {"if a {}; else {}", "1:10", "`else`", "right after"},
        {"pure True", "1:6", "unknown name", "`true`"},
        {"pure 0 < a <= 1", "1:6", "do not chain", "`and`"},
        {"pure 0..1..2", "1:6", "do not chain", ""},
    };
    expect_refusals(refusals, COUNT_OF(refusals), NULL);
}

Test(mistakes, in_literals_and_lists) {
    static const Refusal refusals[] = {
        {"pure 9223372036854775808", "1:6", "too large", ".0"},
        {"pure 1e999", "1:6", "too large", "inf"},
        {"pure \"C:\\data\"", "1:9", "unknown escape", "backslash"},
        {"pure \"caf\xE9\"", "1:10", "not valid UTF-8", "UTF-8"},
        {"# caf\xE9\n", "1:6", "not valid UTF-8", "UTF-8"},
        {"\xFF\xFE", "1:1", "not valid UTF-8", "UTF-8"},
        {"pure a\xE2\x80\x8B", "1:7", "invisible", ""},
        {"fn h(x, y, x) {}", "1:12", "`x` appears twice", ""},
        {"f(x: 1, x: g(x: 2))", "1:9", "`x` appears twice", ""},
        {"pure {a, a: 1}", "1:10", "`a` appears twice", ""},
        {"for x, x in xs {}", "1:8", "`x` appears twice", ""},
        {"f(x: 1, 2)", "1:9", "cannot follow a named one", ""},
    };
    expect_refusals(refusals, COUNT_OF(refusals), NULL);
}

Test(mistakes, a_nul_does_not_end_the_source) {
    static const char sources[][9] = {"f()\0 g()", "f() # \0 ", "f(\"a\0b\")"};
    for (size_t index = 0; index < COUNT_OF(sources); index++) {
        Parsed parsed = parse_bytes(sources[index], sizeof sources[index] - 1, NULL);
        cr_expect(!parsed.succeeded && strstr(parsed.error.message, "NUL"), "%s", parsed.error.message);
        parsed_free(&parsed);
    }
}

Test(mistakes, damaged_programs_parse_or_get_a_place) {
    static const char model[] =
        "import decisions\ndata y, n = 2\nvar t = 0\nfn h(x, k = n) { pure fn(z) => x + t + h(z) }\n"
        "for i, v in y {\n if v > 0 { sample s[i] ~ D } else { let s[i] = {v, q: \"é\"}.q }\n"
        " t += [h(w)(1) for w in 0..=i if not w][:, 0]\n}\nobserve y ~ f(s, sd: 1.5) as o\n";
    Random random = random_stream((RandomKey){.seed = 2});
    int accepted = 0;
    for (int trial = 0; trial < 5000; trial++) {
        char text[sizeof model];
        memcpy(text, model, sizeof model);
        size_t length = 1 + random_below(&random, 6);
        size_t target = random_below(&random, sizeof model - length);
        memcpy(text + target, model + random_below(&random, sizeof model - length), length);
        Parsed parsed = parse_with(text, NULL);
        Span span = parsed.error.span;
        cr_assert(parsed.succeeded ||
                      (span.source && span.start <= span.end && span.end <= span.source->length),
                  "%s", text);
        accepted += parsed.succeeded;
        parsed_free(&parsed);
    }
    cr_expect(accepted > 0 && accepted < 2500);
}
