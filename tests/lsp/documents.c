/* Diagnostics, changes, and the files that documents import. */
#include "editor.h"

#include "syntax/syntax.h"

#define FAULT(range, message) "{range:" range " severity:1 source:prob message:" message "}"
#define NO_NAME "unknown name `qqq`\nhint: define it with `let` or `sample`, or declare it as `data qqq`"
#define UNKNOWN(range) "[" FAULT(range, NO_NAME) "]"
#define RANGE(line, from, last, to)                                                                          \
    "'range':{'start':{'line':" #line ",'character':" #from "},'end':{'line':" #last ",'character':" #to "}" \
    "}"

Test(documents, diagnostics) {
    static const Exchange exchanges[] = {
        {"", "[]"},
        {"while true {}\nlet a = zeros(1000000000000)", "[]"},
        {"pure [\"é😀\", qqq]", UNKNOWN("0:13-0:16")},
        {"let a = 1\r\n\r\npure qqq", UNKNOWN("2:5-2:8")},
        {"\xEF\xBB\xBFpure qqq", UNKNOWN("0:6-0:9")},
        {"let a = (1 +\nlet b = a + qqq\nsample c ~ Normal(b, 1)",
         "[" FAULT("0:8-0:9", "this `(` is never "
                              "closed\nhint: add "
                              "the `)` that is "
                              "expected to match "
                              "it") " " FAULT("1:12-1:15", NO_NAME) "]"},
        {"let a =\nfn f() { pure qqq }\npure f()",
         "[" FAULT("1:0-1:2", "expected an expression, but found `fn`") " " FAULT("1:14-1:17", NO_NAME) "]"},
        {"fn f(a) { pure a }\nlet b = f(1, 2) + sqrt()",
         "[" FAULT("1:13-1:14", "too many arguments for `f`\nhint: it is defined as `f(a)`") " " FAULT(
             "1:18-1:24", "wrong arguments for `sqrt`\nhint: write `sqrt(x)`") "]"},
    };
    expect_answers(NULL, NULL, exchanges, COUNT_OF(exchanges));
}

static void change(Editor *editor, const char *changes) {
    editor_change(editor, json_incref(editor_json(editor, changes)));
}

Test(documents, changes_apply_in_order) {
    Editor editor = editor_start("{}");
    editor_open(&editor, "model.prob", "let a = [\"😀\", 1]\r\npure a");
    change(&editor, "[{" RANGE(0, 0, 0, 0) ",'text':'#\\n'},{" RANGE(1, 15, 1, 16) ",'text':'qqq'}]");
    EXPECT_SHOWN(&editor, editor_diagnostics(&editor, "model.prob"), UNKNOWN("1:15-1:18"));
    change(&editor, "[{" RANGE(1, 8, 1, 99) ",'text':'2'}]");
    EXPECT_SHOWN(&editor, editor_diagnostics(&editor, "model.prob"), "[]");
    change(&editor, "[{'text':'pure qqq'}]");
    EXPECT_SHOWN(&editor, editor_diagnostics(&editor, "model.prob"), UNKNOWN("0:5-0:8"));
    editor_notify(&editor, "textDocument/didClose", json_pack("{s{ss}}", "textDocument", "uri", editor.uri));
    EXPECT_SHOWN(&editor, editor_diagnostics(&editor, "model.prob"), "[]");
    editor_stop(&editor);
}

Test(documents, a_lost_change_stops_edits_until_the_whole_text_comes) {
    Editor editor = editor_start("{}");
    editor_open(&editor, "untitled:a", "let a=1");
    change(&editor, "[{" RANGE(0, 5, 0, 2) ",'text':''}]");
    change(&editor, "[{" RANGE(0, 0, 0, 0) ",'text':' '}]");
    EXPECT_SHOWN(&editor, editor_ask(&editor, "formatting", NULL),
                 "{code:-32803 message:a change to untitled:a was lost; open it again}");
    change(&editor, "[{'text':'let b = 1\\n'}]");
    EXPECT_SHOWN(&editor, editor_ask(&editor, "formatting", NULL), "[]");
    editor_stop(&editor);
}

Test(documents, an_import_comes_from_the_editor_or_else_the_disk) {
    Editor editor = editor_start("{}");
    shell_write(&editor.shell, "é b.prob", "let qqq = 1");
    editor_open(&editor, "model.prob", "import \"é b.prob\"\npure q@qq");
    EXPECT_SHOWN(&editor, editor_ask(&editor, "definition", NULL), "{uri:%C3%A9%20b.prob range:0:4-0:7}");
    editor_open(&editor, "%c3%a9%20b.prob", "let other = 1");
    EXPECT_SHOWN(&editor, editor_diagnostics(&editor, "model.prob"), UNKNOWN("1:5-1:8"));
    editor_notify(&editor, "textDocument/didClose", json_pack("{s{ss}}", "textDocument", "uri", editor.uri));
    EXPECT_SHOWN(&editor, editor_diagnostics(&editor, "model.prob"), "[]");
    shell_write(&editor.shell, "é b.prob", "let a = 1\nlet b = qqq");
    editor_notify(&editor, "workspace/didChangeWatchedFiles", json_object());
    EXPECT_SHOWN(&editor, editor_diagnostics(&editor, "model.prob"),
                 "[" FAULT("0:0-0:17", "in é b.prob:2: " NO_NAME) " " FAULT("1:5-1:8", NO_NAME) "]");
    editor_stop(&editor);
}

Test(documents, imports_that_cannot_be_read) {
    Editor editor = editor_start("{}");
    shell_succeed(&editor.shell, "mkfifo pipe.prob");
    editor_open(&editor, "model.prob", "import \"pipe.prob\"");
    cr_expect(
        strstr(editor_show(&editor, editor_diagnostics(&editor, "model.prob")), "is not a regular file"));
    editor_open(&editor, "model.prob", "import \"model.prob\"");
    cr_expect(strstr(editor_show(&editor, editor_diagnostics(&editor, "model.prob")), "form a cycle"));
    editor_open(&editor, "untitled:a", "import \"lib.prob\"\npure f(1)");
    EXPECT_SHOWN(
        &editor, editor_diagnostics(&editor, "untitled:a"),
        "[" FAULT(
            "0:0-0:17",
            "cannot find lib.prob from a document that is not a file\nhint: save the document first") "]");
    editor_stop(&editor);
}

Test(documents, check_lists_each_error_once_and_in_order) {
    Shell shell = shell_open();
    shell_write(&shell, "model.prob", "let a = qqq\nlet b = (1 +\nsample c ~ Normal(b, 1, 2)\n");
    ShellResult result = shell_run(&shell, "prob check model.prob --json");
    cr_expect_eq(result.status, 1);
    cr_expect_str_empty(result.out);
    cr_expect_str_eq(shell_run(&shell, "prob check model.prob 2>&1 | grep error: | cut -d: -f2 | xargs").out,
                     "1 2 3\n");
    shell_write(&shell, "deep.prob", "\nlet d = qqq");
    shell_write(&shell, "lib.prob", "let a = qqq\nimport \"deep.prob\"\nlet b = ~");
    shell_write(&shell, "model.prob", "let z = zzz\nimport \"lib.prob\"\nlet y = yyy");
    cr_expect_str_eq(
        shell_run(&shell, "prob check model.prob 2>&1 | grep error: | cut -d: -f1,2 | xargs").out,
        "model.prob:1 deep.prob:2 lib.prob:1 lib.prob:3 model.prob:3\n");
    shell_close(&shell);
}

static void open_repeated(Editor *editor, const char *name, const char *head, char filler, size_t count) {
    Buffer text = {};
    buffer_format(&text, "%s%*s", head, (int)count, "");
    memset(text.bytes + strlen(head), filler, count);
    editor_open(editor, name, text.bytes);
    buffer_free(&text);
}

Test(documents, a_source_past_a_limit_gets_its_error_and_works_again_once_cut) {
    static const struct {
        char filler;
        size_t count;
        const char *error;
    } cases[] = {{' ', SOURCE_SIZE_LIMIT, "larger than the limit of 64 MiB"},
                 {'(', NESTING_LIMIT + 1, "nested"}};
    static const char *const methods[] = {"definition", "references", "formatting", "hover", "signatureHelp"};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Editor editor = editor_start("{}");
        open_repeated(&editor, "model.prob", "let @a = 1\npure ", cases[index].filler, cases[index].count);
        json_t *errors = editor_diagnostics(&editor, "model.prob");
        cr_expect(json_array_size(errors) == 1 && strstr(editor_show(&editor, errors), cases[index].error));
        for (size_t method = 0; method < COUNT_OF(methods); method++)
            EXPECT_SHOWN(&editor, editor_ask(&editor, methods[method], NULL), "null");
        cr_expect(!json_array_size(editor_ask(&editor, "documentSymbol", NULL)));
        cr_expect(!json_array_size(json_object_get(editor_ask(&editor, "completion", NULL), "items")));
        cr_expect(!json_object_get(editor_ask(&editor, "rename", "{'newName':'b'}"), "changes"));
        change(&editor, "[{" RANGE(1, 0, 2, 0) ",'text':''}]");
        EXPECT_SHOWN(&editor, editor_diagnostics(&editor, "model.prob"), "[]");
        EXPECT_SHOWN(&editor, editor_ask(&editor, "definition", NULL), "{uri:model.prob range:0:4-0:5}");
        editor_stop(&editor);
    }
}
