#include "support.h"

#include "syntax/token.h"

#include <string.h>

static void expect_value(const char *expression, const char *shape) {
    Buffer text = {};
    Buffer wanted = {};
    buffer_format(&text, "pure %s", expression);
    buffer_format(&wanted, "(pure %s)", shape);
    expect_shape(text.bytes, wanted.bytes);
    buffer_free(&text);
    buffer_free(&wanted);
}

Test(grammar, precedence) {
    expect_value("a or b and not c == d", "(or a (and b (not (== c d))))");
    expect_value("a < b..c + d * -e", "(< a (.. b (+ c (* d (- e)))))");
    expect_value("a - b - c", "(- (- a b) c)");
    expect_value("a / b // c % d @ e", "(@ (% (// (/ a b) c) d) e)");
    expect_value("-a^b^c", "(- (^ a (^ b c)))");
    expect_value("a^-2 * b", "(* (^ a (- 2)) b)");
    expect_value("-a * b", "(* (- a) b)");
    expect_value("-f(a)[0].x^2", "(- (^ (field x (index (call f a) 0)) 2))");
    expect_value("(a < b) == c", "(== (< a b) c)");
    expect_value("a <-1", "(< a (- 1))");
    expect_value("1 + if a then b else c or d", "(+ 1 (choose a b (or c d)))");
    expect_value("fn(x, y = 1) => x + y", "(lambda x y:1 (block (pure (+ x y))))");
}

Test(grammar, literals) {
    expect_value("[0..5, 1..=4, 1e-10, 0.5, .5, 2., 1E3]",
                 "(array (.. 0 5) (..= 1 4) 1e-10r 0.5r 0.5r 2r 1000r)");
    expect_value("[9223372036854775807, 010, true, false, missing]",
                 "(array 9223372036854775807 10 true false (missing))");
    expect_value("\"a\\\"b\\\\\\n\\t # é\"", "'a\"b\\\n\t # é'");
    expect_value("[[], {}, \"\"]", "(array (array) (record) '')");
}

Test(grammar, collections_and_calls) {
    expect_value("{x: 1, b, \"long name\": 2,}", "(record x:1 b:b long name:2)");
    expect_value("f(1, scale: 2,)", "(call f 1 scale:2)");
    expect_value("a[:, 1,]", "(index a (whole) 1)");
    expect_value("[x for k, x in xs if k > 0]", "(each k x xs x (> k 0))");
    expect_value("[if a then b else c for x in if a then b else c]",
                 "(each x (choose a b c) (choose a b c))");
}

Test(grammar, keywords_name_fields_and_labels) {
    expect_value("{sample: 1, if: f(data: 2)}.condition",
                 "(field condition (record sample:1 if:(call f data:2)))");
    expect_shape("let x = a.else\nlet y = a.and\nf()",
                 "(let x (field else a)); (let y (field and a)); (call f)");
}

Test(grammar, statements) {
    expect_shape("data x; data y, n = 3", "(data x); (block (data y) (data n 3))");
    expect_shape("sample w[0..2, a] ~ D; let v[0] = 1", "(sample w (.. 0 2) a D); (let v 0 1)");
    expect_shape("var x = 0; x = 1; x += (2)", "(var x 0); (assign x 1); (assign x (+ x 2))");
    expect_shape("require a; require a, \"no\"", "(require a); (require a 'no')");
    expect_shape("for x in xs { f(x) }", "(for x xs (block (call f x)))");
    expect_shape("plate k, x in {b} {}", "(plate k x (record b:b) (block))");
    expect_shape("while a {;}", "(while a (block))");
    expect_shape("if a {} else if b {} else { f() }", "(if a (block) (if b (block) (block (call f))))");
    expect_shape("fn h(x, y = x,) { pure {y} }", "(fn h x y:x (block (pure (record y:y))))");
    expect_shape("# nothing\n", "");
}

Test(grammar, lines_go_on) {
    expect_shape("let x =\n a +\n\n b # why\n # and\n - c\nf()", "(let x (- (+ a b) c)); (call f)");
    expect_shape("sample x ~\n D\nrequire a,\n b", "(sample x D); (require a b)");
    expect_shape("pure if a\n then {\n x: 1\n }\n else [\n1\n]", "(pure (choose a (record x:1) (array 1)))");
    expect_shape("pure fn(\nx\n) =>\n x", "(pure (lambda x (block (pure x))))");
    expect_shape("if a\n{\n f()\n g()\n}\nelse\n{\n}", "(if a (block (call f) (call g)) (block))");
    expect_shape("let x = f\n(g)()", "(let x f); (call g)");
}

Test(grammar, files_as_people_save_them) {
    expect_shape("\xEF\xBB\xBFlet μ = 1\r\nlet σ² = μ\r\n\tlet x₁\xC2\xA0= σ²",
                 "(let μ 1); (let σ² μ); (let x₁ σ²)");
}

Test(grammar, an_expression_becomes_the_result) {
    Parsed parsed = parse_as_expression("let x = 1\n{x}\n");
    cr_assert(parsed.succeeded);
    Buffer shape = {};
    append_shape(&shape, &parsed);
    cr_expect(!strcmp(shape.bytes, "(let x 1); (pure (record x:x))"));
    buffer_free(&shape);
    parsed_free(&parsed);
    const char *const refused[] = {"", "let x = 1", "1; 2"};
    for (size_t index = 0; index < COUNT_OF(refused); index++) {
        parsed = parse_as_expression(refused[index]);
        cr_expect_not(parsed.succeeded, "%s", refused[index]);
        parsed_free(&parsed);
    }
}

Test(grammar, spans_cover_parentheses_of_operands) {
    Parsed parsed = parse_valid("pure (a + b) * (c)");
    Span sum = find_node(&parsed, NODE_OPERATOR, 0)->span;
    Span product = find_node(&parsed, NODE_OPERATOR, 1)->span;
    cr_expect(sum.start == 6 && sum.end == 11 && product.start == 5 && product.end == 18);
    parsed_free(&parsed);
}

Test(grammar, tokens_leave_out_only_blanks) {
    const char *text = "let σ = 0..5 # why\r\n\n\"a b\"";
    Source source = {"model", text, strlen(text)};
    Lexer lexer = {.source = &source};
    Buffer seen = {};
    Token token;
    Error error;
    while (lexer_next(&lexer, &token, &error) && token.kind != TOKEN_END)
        buffer_format(&seen, "%.*s|", (int)(token.span.end - token.span.start), span_bytes(token.span));
    cr_expect(!strcmp(buffer_string(&seen), "let|σ|=|0|..|5|# why|\r\n|\n|\"a b\"|"));
    buffer_free(&seen);
}

/* Writes a random expression with no more parentheses than its precedence needs. */
static void write_expression(Random *random, int depth, int least, Buffer *text, Buffer *shape) {
    static const struct {
        const char *spelling;
        int level, left, right; /* the least level of each operand; no left one if 0 */
    } forms[] = {{"or", 1, 1, 2}, {"and", 2, 2, 3}, {"not", 3, 0, 3}, {"<", 4, 5, 5}, {"!=", 4, 5, 5},
                 {"..", 5, 6, 6}, {"+", 6, 6, 7},   {"-", 6, 6, 7},   {"*", 7, 7, 8}, {"//", 7, 7, 8},
                 {"@", 7, 7, 8},  {"-", 8, 0, 8},   {"^", 9, 10, 8}};
    if (!depth || !random_below(random, 6)) {
        char name = (char)('a' + random_below(random, 5));
        buffer_format(text, "%c", name);
        buffer_format(shape, "%c", name);
        return;
    }
    size_t form = random_below(random, COUNT_OF(forms));
    bool grouped = forms[form].level < least;
    buffer_append_string(text, grouped ? "(" : "");
    buffer_format(shape, "(%s ", forms[form].spelling);
    if (forms[form].left) {
        write_expression(random, depth - 1, forms[form].left, text, shape);
        buffer_append_string(text, random_below(random, 4) ? " " : "\n");
        buffer_append_string(shape, " ");
    }
    buffer_format(text, "%s%s", forms[form].spelling, random_below(random, 4) ? " " : " # why\n");
    write_expression(random, depth - 1, forms[form].right, text, shape);
    buffer_append_string(text, grouped ? ")" : "");
    buffer_append_string(shape, ")");
}

Test(grammar, random_expressions_read_back) {
    Random random = random_stream((RandomKey){.seed = 1});
    for (int trial = 0; trial < 2000; trial++) {
        Buffer text = {};
        Buffer shape = {};
        write_expression(&random, 5, 0, &text, &shape);
        expect_value(text.bytes, shape.bytes);
        buffer_free(&text);
        buffer_free(&shape);
    }
}
