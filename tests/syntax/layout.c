/* The formatter's style, and what it must keep in any program. */
#include "syntax/layout.h"
#include "support.h"
#include "syntax/parse.h"

#include <ctype.h>
#include <string.h>

#define LONG "a_name_that_takes_up_a_third_of_a_line"
#define TEN "1, -2.5, 1, -2.5, 1, -2.5, 1, -2.5, 1, -2.5,"

static Buffer format(const char *text) {
    Source source = {"model", text, strlen(text)};
    Buffer formatted = {};
    Error error;
    cr_assert(source_format(&source, &formatted, &error), "%.2000s\n%s", text, error.message);
    return formatted;
}

static void expect_layout(const char *text, const char *wanted) {
    Buffer found = format(text);
    cr_expect(!strcmp(buffer_string(&found), wanted), "%.2000s\ngave\n%.2000s\nnot\n%.2000s", text,
              buffer_string(&found), wanted);
    buffer_free(&found);
}

/* The tree, the spelling of the code, and the comments. */
static Buffer essence_of(const char *text) {
    Source source = {"model", text, strlen(text)};
    Parsed parsed = {};
    Function main = {
        .body = parse_source(&parsed.program, &parsed.interner, &source, (ParseOptions){}, &parsed.error)};
    cr_assert(main.body, "%.2000s\n%s", text, parsed.error.message);
    parsed.program.main = &main;
    Buffer essence = {};
    Buffer comments = {};
    append_shape(&essence, &parsed);
    Lexer lexer = {.source = &source};
    for (Token token; lexer_next(&lexer, &token, &parsed.error) && token.kind != TOKEN_END;) {
        int length = (int)(token.span.end - token.span.start);
        while (length && isspace((unsigned char)span_bytes(token.span)[length - 1]))
            length--;
        if (token.kind != TOKEN_NEWLINE && token.kind != TOKEN_SEMICOLON)
            buffer_format(token.kind == TOKEN_COMMENT ? &comments : &essence, "\n%.*s", length,
                          span_bytes(token.span));
    }
    buffer_append_string(&essence, buffer_string(&comments));
    buffer_free(&comments);
    parsed_free(&parsed);
    return essence;
}

static Buffer format_faithfully(const char *text) {
    Buffer formatted = format(text);
    const char *result = buffer_string(&formatted);
    Buffer before = essence_of(text);
    Buffer after = essence_of(result);
    cr_assert(!strcmp(buffer_string(&before), buffer_string(&after)), "%.2000s\nbecame\n%.2000s", text,
              result);
    cr_assert(!strstr(result, " \n") && !strstr(result, "\n\n\n") && !strchr(result, '\r'), "%.2000s",
              result);
    expect_layout(result, result);
    buffer_free(&before);
    buffer_free(&after);
    return formatted;
}

static void expect_layouts(const char *const (*pairs)[2], size_t count) {
    for (size_t index = 0; index < count; index++) {
        expect_layout(pairs[index][0], pairs[index][1]);
        Buffer formatted = format_faithfully(pairs[index][0]);
        buffer_free(&formatted);
    }
}

Test(layout, spacing_follows_each_token_s_role) {
    static const char *const PAIRS[][2] = {
        {"", ""},
        {" \n;\n", ""},
        {"\xEF\xBB\xBF\r\n\tdata\xC2\xA0x,y=1\r\n\r\n\r\npure x", "data x, y = 1\n\npure x\n"},
        {"let a=b- - c*-d ^ - 2", "let a = b - -c * -d^-2\n"},
        {"sample w [0 .. n , 1 ..= k+1]~D (1E3 , sd : .50)", "sample w[0..n, 1..=k + 1] ~ D(1E3, sd: .50)\n"},
        {"pure{a:X[ : ,1] . if,\"b  c\":X[1,:],data : not(x)}",
         "pure {a: X[:, 1].if, \"b  c\": X[1, :], data: not (x)}\n"},
        {"let f=fn (x,y=2)=>[- x for k,x in[1]if(k)]",
         "let f = fn(x, y = 2) => [-x for k, x in [1] if (k)]\n"},
        {"f(1 .. 2, 1. .. 2, 0 .. .5, 1 . x)", "f(1..2, 1. ..2, 0.. .5, 1 .x)\n"},
        {"let a = b\n- c", "let a = b - c\n"},
        {"let a = b; -c", "let a = b;\n-c\n"},
        {"if a\n{\n\nf();g()\n\n}\n\nelse if b{\n}\nelse{x+=1}",
         "if a {\n  f()\n  g()\n} else if b {} else {\n  x += 1\n}\n"},
    };
    expect_layouts(PAIRS, COUNT_OF(PAIRS));
}

Test(layout, long_lines_break_at_their_loosest_joints) {
    static const char *const PAIRS[][2] = {
        {"f(\n1,\n2\n)", "f(1, 2)\n"},
        {"f(1, 2,)", "f(\n  1,\n  2,\n)\n"},
        {"observe y[i] + 1 ~ D(" LONG ", " LONG ", s: " LONG ")[0] as z",
         "observe y[i] + 1 ~ D(\n  " LONG ",\n  " LONG ",\n  s: " LONG "\n)[0] as z\n"},
        {"let x = " LONG " * 2 + " LONG " - " LONG, "let x = " LONG " * 2\n  + " LONG "\n  - " LONG "\n"},
        {"while " LONG " and " LONG " and " LONG " { f() }",
         "while " LONG "\n    and " LONG "\n    and " LONG " {\n  f()\n}\n"},
        {"pure if a then " LONG " else if b then " LONG " else " LONG,
         "pure if a then " LONG "\n  else if b then " LONG "\n  else " LONG "\n"},
        {"pure sum([" LONG " for k, x in " LONG " if " LONG "])",
         "pure sum([\n  " LONG "\n  for k, x in " LONG "\n  if " LONG "\n])\n"},
        {"data y = [" TEN TEN TEN "7]",
         "data y = [" TEN " " TEN " 1, -2.5,\n  1, -2.5, 1, -2.5, 1, -2.5, 1, -2.5, 7]\n"},
        {"pure [[" TEN "0], [" TEN "0], [" TEN "0]]",
         "pure [\n  [" TEN " 0],\n  [" TEN " 0],\n  [" TEN " 0]\n]\n"},
    };
    expect_layouts(PAIRS, COUNT_OF(PAIRS));
}

Test(layout, comments_stay_with_their_code) {
    static const char *const PAIRS[][2] = {
        {"#!a \t\n\n\n  # b", "#!a\n\n# b\n"},
        {"f() # a\nlong(1);# b\n\ng()      # c", "f()      # a\nlong(1)  # b\n\ng()  # c\n"},
        {"fn f() { # a\n\n# b\n\ng()\n\n# c\n\n}", "fn f() {  # a\n  # b\n\n  g()\n\n  # c\n}\n"},
        {"if a {\n}\n# b\nelse {\n# c\n}", "if a {}\n# b\nelse {\n  # c\n}\n"},
        {"f(a # a\n, b\n# c\n)", "f(\n  a,  # a\n  b\n  # c\n)\n"},
        {"let x = a + # a\nb # b", "let x = a  # a\n  + b  # b\n"},
        {"let x = # a\n1", "let x =  # a\n  1\n"},
        {"data y = [1, 2, # a\n3,\n4]", "data y = [\n  1, 2,  # a\n  3, 4\n]\n"},
    };
    expect_layouts(PAIRS, COUNT_OF(PAIRS));
}

Test(layout, a_syntax_error_is_the_parser_s_own) {
    Source source = {"model", "f()\nlet = 1", 11};
    Buffer formatted = {};
    Error error;
    cr_assert(!source_format(&source, &formatted, &error));
    Parsed parsed = parse_with(source.text, NULL);
    cr_expect_str_eq(error.message, parsed.error.message);
    cr_expect_eq(span_position(error.span).line, 2);
    cr_expect_eq(formatted.length, 0);
    parsed_free(&parsed);
}

Test(layout, the_output_is_in_proportion_to_a_deep_or_long_source) {
    static const struct {
        const char *before, *core, *after;
        size_t count, growth;
    } SHAPES[] = {
        {"(", "1", ")", NESTING_LIMIT - 2, 64},
        {"f(1, ", "1", ")", NESTING_LIMIT - 2, 32},
        {"if a {", "f()", "}", NESTING_LIMIT / 2 - 2, 20},
        {"", "1", " + 1", NESTING_LIMIT - 2, 2},
        {"if a then b else ", "c", "", NESTING_LIMIT - 2, 2},
    };
    for (size_t index = 0; index < COUNT_OF(SHAPES); index++) {
        Buffer text = {};
        for (size_t level = 0; level < SHAPES[index].count; level++)
            buffer_append_string(&text, SHAPES[index].before);
        buffer_append_string(&text, SHAPES[index].core);
        for (size_t level = 0; level < SHAPES[index].count; level++)
            buffer_append_string(&text, SHAPES[index].after);
        Buffer formatted = format_faithfully(text.bytes);
        cr_expect_leq(formatted.length, SHAPES[index].growth * text.length, "shape %zu", index);
        buffer_free(&formatted);
        buffer_free(&text);
    }
}

Test(layout, a_large_array_fills_its_lines) {
    Buffer text = {};
    buffer_append_string(&text, "data y = [0");
    for (int item = 1; item < 100000; item++)
        buffer_format(&text, ",\n%d", item - 500);
    buffer_append_string(&text, "]");
    Buffer formatted = format_faithfully(text.bytes);
    for (const char *line = formatted.bytes, *end = NULL; *line; line = end + 1) {
        end = strchr(line, '\n');
        cr_assert(end - line <= 110 && (end - line > 100 || !end[1]), "%.120s", line);
    }
    buffer_free(&formatted);
    buffer_free(&text);
}

/* In a rule, S is a statement, B a block, L its lines, E an expression, P one that needs no brackets, and A
   an atom. $ ends a statement. The first rule of each is the way out of the recursion. */
static const char *const STATEMENTS[] = {"f ( )",
                                         "data x , y = E",
                                         "sample z [ E , E ] ~ E",
                                         "let x = E",
                                         "var x = E",
                                         "x = E",
                                         "x += E",
                                         "observe E ~ E",
                                         "observe E ~ E as y",
                                         "factor E",
                                         "condition E as c",
                                         "pure E",
                                         "plate k , x in E B",
                                         "for x in E B",
                                         "while E B",
                                         "if E B",
                                         "if E B else if E B else B",
                                         "fn g ( a , b = E ) B",
                                         "fn g ( ) B",
                                         "require E , A",
                                         "import gp",
                                         "P ( E )",
                                         "f ( ) ; - P",
                                         "f ( ) ; { a }",
                                         NULL};
static const char *const BLOCKS[] = {"{{ }}", "{{ S }}", "{{ $ L }}", NULL};
static const char *const LINES[] = {"S $", "S $ L", "S $ S $ L", NULL};
static const char *const EXPRESSIONS[] = {"A",
                                          "P",
                                          "P",
                                          "E + E",
                                          "E - E",
                                          "E * E",
                                          "E / E",
                                          "E // E",
                                          "E % E",
                                          "E @ E",
                                          "E ^ E",
                                          "- E",
                                          "not E",
                                          "E and E",
                                          "E or E",
                                          "( P < P )",
                                          "( P == - P )",
                                          "( P .. P )",
                                          "( A .. A )",
                                          "( P ..= P + P )",
                                          "if E then E else E",
                                          "fn ( a , b ) => E",
                                          NULL};
static const char *const PRIMARIES[] = {"A",
                                        "A",
                                        "( E )",
                                        "[ ]",
                                        "{ }",
                                        "[ E , E , ]",
                                        "[ A , - A , A , A , A , A , A , A ]",
                                        "P ( [ E , E ] )",
                                        "[ E for k , x in E if E ]",
                                        "{ a : E , b , \"c\" : E }",
                                        "{ else : E , }",
                                        "P ( )",
                                        "P ( E , in : E )",
                                        "P [ : , E ]",
                                        "P . x",
                                        "P . then",
                                        "P . not",
                                        NULL};
static const char *const ATOMS[] = {"x",    "σ²",  LONG,   "1",       "1.",         ".5",
                                    "1e-3", "007", "true", "missing", "\"#\\\";\"", NULL};
static const char *const *const RULES[] = {STATEMENTS, BLOCKS, LINES, EXPRESSIONS, PRIMARIES, ATOMS};

typedef struct Author {
    Random content; /* decides all that the formatter keeps */
    Random habit;   /* and all that it does not */
    bool comments;
    Buffer text;
    size_t open, comment_count;
    Token previous;
} Author;

#define PICK(random, ...)                                                                                    \
    ((const char *[]){__VA_ARGS__})[random_below(random, COUNT_OF(((const char *[]){__VA_ARGS__})))]

static void write_space(Author *author) {
    buffer_append_string(&author->text, PICK(&author->habit, " ", " ", "   ", "\t", "\xC2\xA0"));
}

static void end_lines(Author *author, Random *random) {
    do {
        if (author->comments && random_below(random, 2))
            buffer_format(&author->text, "#%zu \"(", author->comment_count++);
        buffer_append_string(&author->text, PICK(&author->habit, "\n", " \n", "\r\n", "\r "));
    } while (!random_below(random, 3));
}

static bool may_touch(char left, char right) {
    bool is_word[] = {isalnum((unsigned char)left) || left < 0, isalnum((unsigned char)right) || right < 0};
    return left != '.' && right != '.' && (is_word[0] != is_word[1] || strchr("()[]{},", left));
}

static void write_token(Author *author, const char *word) {
    bool is_block = !strcmp(word, "{{") || !strcmp(word, "}}");
    Source source = {"word", word + is_block, strlen(word) - is_block};
    Token token;
    cr_assert(lexer_next(&(Lexer){.source = &source}, &token, &(Error){}));
    if (author->previous.kind == TOKEN_DOT)
        token.kind = TOKEN_NAME;
    bool may_break = author->open || token_has_role(author->previous.kind, ROLE_JOINS_NEXT) ||
                     token_has_role(token.kind, ROLE_JOINS_LAST) || is_block;
    /* Line breaks decide which comments follow code, and blank lines count at a statement's start. */
    bool matters = author->comments || is_block || author->previous.kind == TOKEN_SEMICOLON;
    Random *random = matters ? &author->content : &author->habit;
    if (may_break && !random_below(random, 8))
        end_lines(author, random);
    const Buffer *text = &author->text;
    if (random_below(&author->habit, 2) || !may_touch(text->bytes[text->length - 1], *word))
        write_space(author);
    buffer_append_string(&author->text, source.text);
    author->open += !is_block && strchr("([{", *word);
    author->open -= !is_block && strchr(")]}", *word);
    author->previous = token;
}

static void write_rule(Author *author, const char *rule, size_t depth) {
    static const char SYMBOLS[] = "SBLEPA";
    char *words = memory_copy(rule, strlen(rule) + 1, 1);
    for (char *rest = words, *word = strsep(&rest, " "); word; word = strsep(&rest, " ")) {
        const char *symbol = word[1] ? NULL : strchr(SYMBOLS, *word);
        if (symbol) {
            const char *const *rules = RULES[symbol - SYMBOLS];
            size_t count = 1;
            while (rules[count] && (depth || rules == ATOMS))
                count++;
            write_rule(author, rules[random_below(&author->content, count)], depth - (depth > 0));
        } else if (*word == '$') {
            buffer_append_string(&author->text, PICK(&author->habit, "", "", ";"));
            end_lines(author, &author->content);
        } else {
            write_token(author, word);
        }
    }
    free(words);
}

static Buffer format_generated(uint64_t seed, uint64_t habit) {
    Author author = {.content = random_stream((RandomKey){.seed = seed}),
                     .habit = random_stream((RandomKey){.seed = seed, .chain = habit}),
                     .comments = seed % 2};
    buffer_append_string(&author.text, PICK(&author.habit, " ", "\n\n", "\xEF\xBB\xBF "));
    write_rule(&author, "L", 3 + seed % 5);
    Buffer formatted = format_faithfully(author.text.bytes);
    buffer_free(&author.text);
    return formatted;
}

Test(layout, generated_programs_keep_their_trees_and_comments_and_have_one_form) {
    for (uint64_t seed = 0; seed < 2000; seed++) {
        Buffer first = format_generated(seed, 1);
        Buffer second = format_generated(seed, 2);
        cr_assert_str_eq(buffer_string(&first), buffer_string(&second));
        buffer_free(&first);
        buffer_free(&second);
    }
}
