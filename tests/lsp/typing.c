/* Half-typed and damaged programs: every request is answered, and the errors are those of a run. */
#include "editor.h"

#include "base/random.h"
#include "interp/interp.h"
#include "lsp/server.h"

#include <glob.h>

static const char *const METHODS[] = {"hover",  "signatureHelp",  "definition", "references", "prepareRename",
                                      "rename", "documentSymbol", "formatting", "completion"};
static const char NESTED[] = "{'textDocument':{'documentSymbol':{'hierarchicalDocumentSymbolSupport':true}}}";

static json_int_t rank_of(const json_t *value, const char *path) {
    const json_t *position = lsp_member(value, path);
    return json_integer_value(lsp_member(position, "line")) * 100000 +
           json_integer_value(lsp_member(position, "character"));
}

/* An editor may drop the whole outline if one name lies outside its symbol. */
static void check_symbols(const json_t *symbols, const char *text) {
    for (size_t index = 0; index < json_array_size(symbols); index++) {
        const json_t *symbol = json_array_get(symbols, index);
        if (rank_of(symbol, "range.start") > rank_of(symbol, "selectionRange.start") ||
            rank_of(symbol, "range.end") < rank_of(symbol, "selectionRange.end"))
            cr_assert_fail("a name lies outside its symbol in\n%s", text);
        check_symbols(lsp_member(symbol, "children"), text);
    }
}

static void check_diagnostics(Editor *editor, const char *text) {
    Interner interner = {};
    Program program = {};
    Error error;
    Environment environment = {&interner, global_count(), global_name, NULL};
    bool sound = program_parse(&program, &environment, (Source){"model", text, strlen(text)}, &error);
    for (size_t id = 0; sound && id < program.nodes.count; id++)
        sound = program.nodes.items[id]->kind != NODE_CALL || call_check(program.nodes.items[id], &error);
    const json_t *diagnostics = editor_diagnostics(editor, "untitled:model");
    json_t *place = editor_position(text, sound ? 0 : error.span.start);
    bool agrees = sound && !json_array_size(diagnostics);
    for (size_t index = 0; !sound && index < json_array_size(diagnostics); index++) {
        const json_t *diagnostic = json_array_get(diagnostics, index);
        agrees |= json_equal(lsp_member(diagnostic, "range.start"), place) &&
                  strstr(json_string_value(lsp_member(diagnostic, "message")), error.message);
    }
    if (!agrees)
        cr_assert_fail("a run says: %s\nthe server: %.300s\n%.600s", sound ? "nothing" : error.message,
                       editor_show(editor, diagnostics), text);
    json_decref(place);
    program_free(&program);
    interner_free(&interner);
}

/* Makes the edit on both sides, and asks everything where it ends. Completion, being long, is asked less
 * often. */
static void edit(Editor *editor, Buffer *text, size_t start, size_t end, const char *inserted,
                 bool completes) {
    const char *old = buffer_string(text);
    editor_change(editor, json_pack("[{s{soso}ss}]", "range", "start", editor_position(old, start), "end",
                                    editor_position(old, end), "text", inserted));
    Buffer changed = {};
    buffer_format(&changed, "%.*s%s%s", (int)start, old, inserted, old + end);
    buffer_free(text);
    *text = changed;
    check_diagnostics(editor, buffer_string(text));
    editor->cursor = editor_position(buffer_string(text), start + strlen(inserted));
    for (size_t index = 0; index < COUNT_OF(METHODS) - !completes; index++) {
        const json_t *answer = editor_ask(editor, METHODS[index], "{'newName':'fresh'}");
        const json_t *code = lsp_member(answer, "code");
        if (!answer ||
            (code && (json_integer_value(code) != FAILURE_REFUSED || !strstr(METHODS[index], "ename"))))
            cr_assert_fail("%s gave %s for\n%s", METHODS[index], editor_show(editor, answer), text->bytes);
        if (!strcmp(METHODS[index], "documentSymbol"))
            check_symbols(answer, text->bytes);
    }
    json_decref(editor->cursor);
    json_array_clear(editor->kept);
}

static size_t whole_character(const Buffer *text, size_t offset) {
    while (offset < text->length && text_continues_character(text->bytes[offset]))
        offset++;
    return offset < text->length ? offset : text->length;
}

static void type_out(Editor *editor, const Buffer *source, Random *random) {
    Buffer text = {};
    editor_open(editor, "untitled:model", "");
    while (text.length < source->length) {
        char key[5] = {};
        memcpy(key, source->bytes + text.length, whole_character(source, text.length + 1) - text.length);
        edit(editor, &text, text.length, text.length, key, !random_below(random, 16));
    }
    cr_expect_eq(json_array_size(editor_diagnostics(editor, editor->uri)), 0);
    buffer_free(&text);
}

static void damage(Editor *editor, const Buffer *source, Random *random) {
    static const char *const pieces[] = {
        "",       "",       "",         "(",       ")",         "[",     "]",    "{",     "}",        "\"",
        "\n",     ",",      ":",        "~",       ".",         "..",    "=",    "=>",    "#",        ";",
        "-",      "1e",     " fn ",     " if ",    " else ",    " for ", " in ", " let ", " sample ", " as ",
        " then ", " data ", "\nplate ", "\npure ", "\nimport ", "x",     "σ",    "😀"};
    editor_open(editor, "untitled:model", "");
    for (int round = 0; round < 25; round++) {
        Buffer text = {};
        buffer_append(&text, source->bytes, source->length);
        editor_change(editor, json_pack("[{ss}]", "text", text.bytes));
        for (int count = 0; count < 4; count++) {
            size_t start = whole_character(&text, random_below(random, text.length));
            edit(editor, &text, start, whole_character(&text, start + random_below(random, 6)),
                 pieces[random_below(random, COUNT_OF(pieces))], !count);
        }
        buffer_free(&text);
    }
}

static void on_each(const char *pattern, void (*act)(Editor *, const Buffer *, Random *)) {
    glob_t found;
    cr_assert(!glob(pattern, 0, NULL, &found));
    Editor editor = editor_start(NESTED);
    Random random = random_stream((RandomKey){.seed = 1});
    for (size_t index = 0; index < found.gl_pathc; index++) {
        Buffer source = {};
        cr_assert(buffer_read_file(&source, found.gl_pathv[index], SOURCE_SIZE_LIMIT, &(Error){}));
        act(&editor, &source, &random);
        buffer_free(&source);
    }
    editor_stop(&editor);
    globfree(&found);
}

Test(typing, each_example_key_by_key) {
    on_each("examples/*.prob", type_out);
}

Test(typing, random_edits_of_the_examples) {
    on_each("examples/*.prob", damage);
}

Test(typing, random_edits_of_the_standard_modules) {
    on_each("stdlib/*.prob", damage);
}
