#include "editor.h"

#include <string.h>

static json_t *keep(Editor *editor, json_t *value) {
    cr_assert(value);
    json_array_append_new(editor->kept, value);
    return value;
}

static const char *with_quotes(Editor *editor, const char *text) {
    char *copy = arena_copy(&editor->shell.arena, text, strlen(text) + 1, 1);
    for (char *quote = copy; (quote = strchr(quote, '\''));)
        *quote = '"';
    return copy;
}

json_t *editor_json(Editor *editor, const char *text) {
    return keep(editor, json_loads(with_quotes(editor, text), 0, NULL));
}

static json_t *deliver(Editor *editor, const char *message) {
    json_t *replies = keep(editor, lsp_handle(editor->server, message, strlen(message)));
    for (size_t index = 0; index < json_array_size(replies); index++) {
        json_t *parameters = json_object_get(json_array_get(replies, index), "params");
        if (json_object_get(parameters, "diagnostics"))
            json_object_set(editor->diagnostics, json_string_value(json_object_get(parameters, "uri")),
                            json_object_get(parameters, "diagnostics"));
    }
    return replies;
}

json_t *editor_send(Editor *editor, const char *message) {
    return deliver(editor, with_quotes(editor, message));
}

static json_t *post(Editor *editor, json_t *id, const char *method, json_t *parameters) {
    json_t *message =
        json_pack("{ssso*ssso}", "jsonrpc", "2.0", "id", id, "method", method, "params", parameters);
    char *text = json_dumps(keep(editor, message), 0);
    json_t *replies = deliver(editor, text);
    free(text);
    return replies;
}

json_t *editor_notify(Editor *editor, const char *method, json_t *parameters) {
    return post(editor, NULL, method, parameters);
}

static const char *uri_of(Editor *editor, const char *name) {
    return strchr(name, ':') ? name
                             : json_string_value(keep(
                                   editor, json_sprintf("file://%s/work/%s", editor->shell.folder, name)));
}

Editor editor_start(const char *capabilities) {
    Editor editor = {
        .shell = shell_open(), .server = lsp_new(), .kept = json_array(), .diagnostics = json_object()};
    setenv("XDG_CACHE_HOME", editor.shell.folder, true);
    if (capabilities)
        post(&editor, json_integer(0), "initialize",
             json_pack("{sssO}", "rootUri", uri_of(&editor, ""), "capabilities",
                       editor_json(&editor, capabilities)));
    return editor;
}

void editor_stop(Editor *editor) {
    lsp_free(editor->server);
    json_decref(editor->kept);
    json_decref(editor->diagnostics);
    shell_close(&editor->shell);
}

json_t *editor_position(const char *text, size_t offset) {
    int line = 0;
    int column = 0;
    for (size_t index = 0; index < offset; index++) {
        unsigned char byte = (unsigned char)text[index];
        bool ends = byte == '\n' || (byte == '\r' && text[index + 1] != '\n');
        line += ends;
        column = ends ? 0 : column + ((byte & 0xC0) != 0x80) + (byte >= 0xF0);
    }
    return json_pack("{sisi}", "line", line, "character", column);
}

void editor_open(Editor *editor, const char *name, const char *text) {
    size_t mark = strcspn(text, "@");
    editor->uri = uri_of(editor, name);
    editor->cursor = keep(editor, editor_position(text, mark));
    editor_notify(editor, "textDocument/didOpen",
                  json_pack("{s{sssiss#+}}", "textDocument", "uri", editor->uri, "version", 1, "text", text,
                            (int)mark, text + mark + (text[mark] == '@')));
}

void editor_change(Editor *editor, json_t *changes) {
    editor_notify(editor, "textDocument/didChange",
                  json_pack("{s{sssi}so}", "textDocument", "uri", editor->uri, "version", 2, "contentChanges",
                            changes));
}

json_t *editor_ask(Editor *editor, const char *method, const char *more) {
    char whole[64];
    snprintf(whole, sizeof whole, "textDocument/%s", method);
    json_t *parameters =
        json_pack("{s{ss}sO}", "textDocument", "uri", editor->uri, "position", editor->cursor);
    if (more)
        json_object_update(parameters, editor_json(editor, more));
    json_t *replies = post(editor, json_integer(1), whole, parameters);
    cr_assert_eq(json_array_size(replies), 1);
    json_t *result = json_object_get(json_array_get(replies, 0), "result");
    return result ? result : json_object_get(json_array_get(replies, 0), "error");
}

json_t *editor_diagnostics(Editor *editor, const char *name) {
    return json_object_get(editor->diagnostics, uri_of(editor, name));
}

static void append_value(Buffer *text, const char *folder, json_t *value);

static const char *within(const char *folder, const char *uri) {
    return strncmp(uri, folder, strlen(folder)) ? uri : uri + strlen(folder);
}

static void append_object(Buffer *text, const char *folder, json_t *object) {
    const char *key = NULL;
    json_t *member = NULL;
    const char *separator = "";
    buffer_append_string(text, "{");
    json_object_foreach(object, key, member) {
        if (!strcmp(key, "jsonrpc"))
            continue;
        buffer_format(text, "%s%s:", separator, within(folder, key));
        append_value(text, folder, member);
        separator = " ";
    }
    buffer_append_string(text, "}");
}

static void append_value(Buffer *text, const char *folder, json_t *value) {
    int ends[4];
    if (!json_unpack(value, "{s{sisi}s{sisi}}", "start", "line", &ends[0], "character", &ends[1], "end",
                     "line", &ends[2], "character", &ends[3])) {
        buffer_format(text, "%d:%d-%d:%d", ends[0], ends[1], ends[2], ends[3]);
    } else if (json_is_object(value)) {
        append_object(text, folder, value);
    } else if (json_is_array(value)) {
        buffer_append_string(text, "[");
        for (size_t index = 0; index < json_array_size(value); index++) {
            buffer_append_string(text, index ? " " : "");
            append_value(text, folder, json_array_get(value, index));
        }
        buffer_append_string(text, "]");
    } else if (json_is_string(value)) {
        buffer_append_string(text, within(folder, json_string_value(value)));
    } else {
        char *plain = json_dumps(value, JSON_ENCODE_ANY);
        buffer_append_string(text, plain ? plain : "absent");
        free(plain);
    }
}

const char *editor_show(Editor *editor, const json_t *value) {
    Buffer text = {};
    append_value(&text, uri_of(editor, ""), (json_t *)value);
    const char *shown = arena_string(&editor->shell.arena, buffer_string(&text));
    buffer_free(&text);
    return shown;
}

void expect_answers(const char *method, const char *more, const Exchange *exchanges, size_t count) {
    Editor editor = editor_start("{}");
    for (const Exchange *exchange = exchanges; exchange < exchanges + count; exchange++) {
        editor_open(&editor, "model.prob", exchange->text);
        const char *shown = editor_show(&editor, method ? editor_ask(&editor, method, more)
                                                        : editor_diagnostics(&editor, "model.prob"));
        cr_expect(!strcmp(shown, exchange->answer), "%s\n gave %s\n  not %s", exchange->text, shown,
                  exchange->answer);
    }
    editor_stop(&editor);
}
