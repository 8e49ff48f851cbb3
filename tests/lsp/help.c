/* Hover, signatures, completion, symbols and formatting. */
#include "editor.h"

#define HOVER(value, range) "{contents:{kind:plaintext value:" value "} range:" range "}"

Test(help, hover) {
    static const Exchange exchanges[] = {
        {"sample a ~ Expon@ential(", HOVER("Exponential(rate | scale:)\n\nThe wait for an event that has a "
                                           "constant rate; the mean is 1 / rate.\n\n"
                                           "- `rate`: a positive number; or by name `scale`: a positive "
                                           "number\n\nSupport: a number from 0 up",
                                           "0:11-0:22")},
        {"# Doubles.\nfn f(a, b = 2) { pure a * b }\npure @f(1)",
         HOVER("fn f(a, b = 2)\n\nDoubles.", "2:5-2:6")},
        {"let σ = 1 # spread\npure @σ", HOVER("let σ = 1\n\nspread", "1:5-1:6")},
        {"let a = {sqrt: 1}\npure a.@sqrt", "null"},
        {"# @sqrt", "null"},
    };
    expect_answers("hover", NULL, exchanges, COUNT_OF(exchanges));
}

Test(help, a_comment_stays_text_in_markdown) {
    Editor editor = editor_start("{'textDocument':{'hover':{'contentFormat':['markdown']}}}");
    editor_open(&editor, "model.prob", "# <b> [a](b) `x_1`\nlet @a = 1");
    EXPECT_SHOWN(&editor, json_object_get(editor_ask(&editor, "hover", NULL), "contents"),
                 "{kind:markdown value:```prob\nlet a = 1\n```\n\n\\<b\\> \\[a\\](b) `x_1`}");
    editor_stop(&editor);
}

Test(help, signature) {
    static const Exchange exchanges[] = {
        {"sample a ~ Normal(@", "[Normal(mean, sd) 0]"},
        {"sample a ~ Normal([1, 2], @", "[Normal(mean, sd) 1]"},
        {"sample a ~ Normal(sd: @", "[Normal(mean, sd) 1]"},
        {"sample a ~ Normal(0, sqrt(@))", "[sqrt(x) 0]"},
        {"fn f(a, b = 2) { pure a }\npure f(1,\n@", "[f(a, b = 2) 1]"},
        {"sample a ~ Normal(mean: 0, @", "[Normal(mean, sd) 1]"},
        {"sample a ~ Normal(sd: 1, @", "[Normal(mean, sd) 0]"},
        {"sample a ~ Normal(@, sd: 1)", "[Normal(mean, sd) 0]"},
        {"fn f(a, b) { pure a }\npure f(b: 1, @", "[f(a, b) 0]"},
        {"let a = sqrt(\nlet b = @", "[]"},
    };
    Editor editor = editor_start("{}");
    for (size_t index = 0; index < COUNT_OF(exchanges); index++) {
        editor_open(&editor, "model.prob", exchanges[index].text);
        const json_t *help = editor_ask(&editor, "signatureHelp", NULL);
        json_t *gist = json_pack(
            "[O*O*]", json_object_get(json_array_get(json_object_get(help, "signatures"), 0), "label"),
            json_object_get(help, "activeParameter"));
        EXPECT_SHOWN(&editor, gist, exchanges[index].answer);
        json_decref(gist);
    }
    editor_stop(&editor);
}

Test(help, completion) {
    static const struct {
        const char *text, *label;
        bool is_offered;
    } cases[] = {
        {"sample a ~ @", "Normal", true},
        {"sample a ~ @", "sqrt", false},
        {"sam@", "sample", true},
        {"let a = @", "sample", false},
        {"let a = @", "a", false},
        {"let a = @\nlet b = 1", "b", false},
        {"let a = @\nfn f() { pure 1 }", "f", true},
        {"fn f(size) {\n  pure s@", "size", true},
        {"fn f(size) { pure 1 }\npure @", "size", false},
        {"sample a ~ Normal(@", "sd:", true},
        {"sample a ~ Normal(sd: 1, @", "sd:", false},
        {"import @", "gp", true},
        {"import sorting\npure @", "order", true},
        {"# @", "sqrt", false},
        {"pure \"s@", "sqrt", false},
        {"let s@", "sqrt", false},
        {"sample s@", "sqrt", false},
        {"data a, s@", "sqrt", false},
        {"data a = [1, s@", "sqrt", true},
        {"data a\nrequire a, s@", "sqrt", true},
        {"fn f(@", "sqrt", false},
        {"fn f(a = max(1, 2), s@", "sqrt", false},
        {"fn f(a = max(1, s@", "sqrt", true},
        {"let f = fn(a) => max(a, s@", "sqrt", true},
        {"for key, s@", "sqrt", false},
        {"for i in 0..@", "i", false},
        {"for i in 0..3 { f(1, @", "i", true},
        {"fn f(a, b, c) {}\nf(1, c: 2, @", "a:", false},
        {"fn f(a, b, c) {}\nf(1, c: 2, @", "b:", true},
    };
    Editor editor = editor_start("{}");
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        editor_open(&editor, "model.prob", cases[index].text);
        const json_t *items = json_object_get(editor_ask(&editor, "completion", NULL), "items");
        int count = 0;
        for (size_t item = 0; item < json_array_size(items); item++)
            count += !strcmp(json_string_value(json_object_get(json_array_get(items, item), "label")),
                             cases[index].label);
        cr_expect(items && count == cases[index].is_offered, "%s offers %s %d times", cases[index].text,
                  cases[index].label, count);
    }
    editor_stop(&editor);
}

Test(help, symbols) {
    static const Exchange flat = {
        "data y\nfn f(a) {\n  sample b ~ Beta(a, 1)\n}",
        "[{name:y kind:14 location:{uri:model.prob range:0:5-0:6}} {name:f kind:12 location:{uri:model.prob "
        "range:1:0-3:1}} "
        "{name:b kind:13 location:{uri:model.prob range:2:2-2:23} containerName:f}]"};
    expect_answers("documentSymbol", NULL, &flat, 1);
    Editor editor =
        editor_start("{'textDocument':{'documentSymbol':{'hierarchicalDocumentSymbolSupport':true}}}");
    editor_open(&editor, "model.prob", "fn f() { let b = 1 }");
    EXPECT_SHOWN(
        &editor, editor_ask(&editor, "documentSymbol", NULL),
        "[{name:f kind:12 detail:fn f() range:0:0-0:20 selectionRange:0:3-0:4 children:[{name:b kind:14 "
        "detail:let b = 1 range:0:9-0:18 selectionRange:0:13-0:14 children:[]}]}]");
    editor_stop(&editor);
}

Test(help, formatting) {
    static const Exchange exchanges[] = {
        {"let a = 1\nlet b=2\npure a\n", "[{range:1:0-2:0 newText:let b = 2\n}]"},
        {"let a = 1\rlet b = 2\r", "[]"},
        {"let a = 1\r\nlet b=2\r\n", "[{range:1:0-2:0 newText:let b = 2\r\n}]"},
        {"let a = 1\n", "[]"},
        {"let a=(", "null"},
    };
    expect_answers("formatting", NULL, exchanges, COUNT_OF(exchanges));
}
