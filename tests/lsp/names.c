/* Definitions, references and renaming. */
#include "editor.h"

#define AT(range) "{uri:model.prob range:" range "}"
#define EDIT(range) "{range:" range " newText:fresh}"
#define CHANGES(edits) "{changes:{model.prob:[" edits "]}}"
#define REFUSED(message) "{code:-32803 message:" message "}"

static const char FRESH[] = "{'newName':'fresh'}";

Test(names, definition) {
    static const Exchange exchanges[] = {
        {"let a = 1\npure a@", AT("0:4-0:5")},
        {"let a = 1\nfn f(a) { pure @a }", AT("1:5-1:6")},
        {"pure @f(1)\nfn f(a) { pure a }", AT("1:3-1:4")},
        {"fn f(a) { pure a }\npure f(@a: 1)", AT("0:5-0:6")},
        {"pure [@x for x in 0..2]", AT("0:12-0:13")},
        {"let a = (1 +\nlet b = @a", AT("0:4-0:5")},
        {"pure @sqrt(2)", "null"},
    };
    expect_answers("definition", NULL, exchanges, COUNT_OF(exchanges));
}

Test(names, a_standard_module_opens_as_a_copy) {
    Editor editor = editor_start("{}");
    editor_open(&editor, "model.prob", "import sorting\npure @order([2, 1])");
    const char *uri = NULL;
    int line = 0;
    cr_assert(!json_unpack(editor_ask(&editor, "definition", NULL), "{sss{s{si}}}", "uri", &uri, "range",
                           "start", "line", &line));
    cr_expect_str_eq(shell_succeed(&editor.shell, "sed -n %dp %s", line + 1, uri + strlen("file://")).out,
                     "fn order(x) {\n");
    EXPECT_SHOWN(&editor, editor_ask(&editor, "rename", FRESH),
                 REFUSED("`order` belongs to the standard library, so it cannot be renamed"));
    editor_stop(&editor);
}

Test(names, references) {
    static const Exchange uses = {"var @a = 1\nfn f(a) { pure a }\na = a + 1 # a",
                                  "[" AT("2:0-2:1") " " AT("2:4-2:5") "]"};
    static const Exchange all = {"let a = 1\npure {a: @a}.a", "[" AT("0:4-0:5") " " AT("1:9-1:10") "]"};
    expect_answers("references", "{'context':{'includeDeclaration':false}}", &uses, 1);
    expect_answers("references", "{'context':{'includeDeclaration':true}}", &all, 1);
}

Test(names, rename_keeps_the_meaning_or_refuses) {
    static const Exchange exchanges[] = {
        {"let @a = 1\npure [\"😀\", a]", CHANGES(EDIT("0:4-0:5") " " EDIT("1:12-1:13"))},
        {"let @a = 1\npure {a}", CHANGES(EDIT("0:4-0:5") " {range:1:6-1:7 newText:a: fresh}")},
        {"fn f(@a) { pure a }\npure f(a: 1)",
         CHANGES(EDIT("0:5-0:6") " " EDIT("0:15-0:16") " " EDIT("1:7-1:8"))},
        {"if true { sample @a ~ Beta(1, 1) } else { sample a ~ Beta(2, 1) }\npure a",
         CHANGES(EDIT("0:17-0:18") " " EDIT("0:48-0:49") " " EDIT("1:5-1:6"))},
        {"sample @a[0] ~ Beta(1, 1)\nsample a[1] ~ Beta(a[0], 1)",
         CHANGES(EDIT("0:7-0:8") " " EDIT("1:7-1:8") " " EDIT("1:19-1:20"))},
        {"let @a = 1\nlet fresh = 2",
         REFUSED("`a` would clash with another `fresh` in model.prob; choose another name")},
        {"let @a = 1\nfn f(fresh) { pure a }",
         REFUSED("`a` would clash with another `fresh` in model.prob; choose another name")},
        {"let @a = 1\nlet b = ) a",
         REFUSED("`a` is in a statement with a syntax error; mend model.prob first")},
        {"fn f(@a) { pure a }\nfn g(h) { pure h(a: 1) }",
         REFUSED("`a:` at model.prob:2 goes to a function that only a run would tell")},
        {"pure @sqrt(2)", REFUSED("`sqrt` is built in, so it cannot be renamed")},
    };
    expect_answers("rename", FRESH, exchanges, COUNT_OF(exchanges));
    expect_answers("prepareRename", NULL, &(Exchange){"let ab@c = 1", "0:4-0:7"}, 1);
    expect_answers("rename", "{'newName':'for'}",
                   &(Exchange){"let @a = 1", REFUSED("`for` is a keyword; choose another name")}, 1);
    expect_answers(
        "rename", "{'newName':'a b'}",
        &(Exchange){
            "let @a = 1",
            REFUSED("`a b` is not a name: start with a letter, and go on with letters, digits and `_`")},
        1);
}

Test(names, rename_reaches_files_that_are_not_open) {
    Editor editor = editor_start("{}");
    shell_succeed(&editor.shell, "mkdir deep");
    shell_write(&editor.shell, "lib.prob", "\xEF\xBB\xBFlet rate = 1");
    shell_write(&editor.shell, "deep/user.prob", "import \"../lib.prob\"\r\npure rate");
    shell_write(&editor.shell, "stranger.prob", "let rate = 2");
    editor_open(&editor, "model.prob", "import \"lib.prob\"\npure @rate");
    EXPECT_SHOWN(&editor, editor_ask(&editor, "rename", FRESH),
                 "{changes:{model.prob:[" EDIT("1:5-1:9") "] lib.prob:[" EDIT(
                     "0:4-0:8") "] deep/user.prob:[" EDIT("1:5-1:9") "]}}");
    shell_write(&editor.shell, "lib.prob", "let cost = 1\nlet rate = cost");
    EXPECT_SHOWN(&editor, editor_ask(&editor, "rename", FRESH),
                 REFUSED("the file that defines `rate` has changed; try again"));
    editor_stop(&editor);
}
