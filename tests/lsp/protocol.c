/* The life of a session, frames, and messages that are malformed. */
#include "editor.h"

#define CALL(rest) "{'jsonrpc':'2.0'," rest "}"

static json_int_t code_of(Editor *editor, const char *message) {
    const json_t *reply = json_array_get(editor_send(editor, message), 0);
    return json_integer_value(json_object_get(json_object_get(reply, "error"), "code"));
}

Test(protocol, requests_come_between_initialize_and_shutdown) {
    Editor editor = editor_start(NULL);
    cr_expect_eq(code_of(&editor, CALL("'id':1,'method':'shutdown'")), -32002);
    editor_open(&editor, "model.prob", "let");
    cr_expect_null(editor_diagnostics(&editor, "model.prob"));
    cr_expect_eq(code_of(&editor, CALL("'id':1,'method':'initialize'")), -32602);
    cr_expect(strstr(
        editor_show(
            &editor,
            editor_send(&editor,
                        CALL("'id':1,'method':'initialize','params':"
                             "{'capabilities':{'general':{'positionEncodings':['utf-8','utf-16']}}}"))),
        "positionEncoding:utf-16"));
    cr_expect_eq(code_of(&editor, CALL("'id':1,'method':'initialize','params':{}")), -32600);
    EXPECT_SHOWN(&editor, editor_send(&editor, CALL("'id':'last','method':'shutdown'")),
                 "[{id:last result:null}]");
    cr_expect_eq(code_of(&editor, CALL("'id':1,'method':'textDocument/hover'")), -32600);
    editor_stop(&editor);
}

#define HOVER(rest) CALL("'id':1,'method':'textDocument/hover','params':{'textDocument':{'uri':" rest "}")

Test(protocol, malformed_messages_get_their_codes) {
    static const struct {
        const char *message;
        int code;
    } cases[] = {
        {"", -32700},
        {"{", -32700},
        {"\xFF", -32700},
        {"'\\", -32700},
        {"'\\ud83d", -32700},
        {"'\xF0\x9F", -32700},
        {"[]", -32600},
        {"3", -32600},
        {"{'id':1,'method':'shutdown'}", -32600},
        {CALL("'id':1,'method':7"), -32600},
        {CALL("'id':[],'method':'shutdown'"), -32600},
        {CALL("'id':1,'method':'nothing'"), -32601},
        {CALL("'id':1,'method':'$/nothing'"), -32601},
        {CALL("'id':1,'method':'textDocument/hover','params':4"), -32602},
        {HOVER("'untitled:closed'},'position':{'line':0,'character':0}"), -32602},
        {HOVER("'untitled:open'}"), -32602},
        {HOVER("'untitled:open'},'position':{'line':-1,'character':0}"), -32602},
        {HOVER("'untitled:open'},'position':{'line':'0','character':0}"), -32602},
        {HOVER("'untitled:open'},'position':{'line':99999999999,'character':99999999999}"), 0},
    };
    Editor editor = editor_start("{}");
    editor_open(&editor, "untitled:open", "let a = 1");
    for (size_t index = 0; index < COUNT_OF(cases); index++)
        cr_expect_eq(code_of(&editor, cases[index].message), cases[index].code, "%s", cases[index].message);
    Buffer deep = {};
    while (deep.length < 1000000)
        buffer_append_string(&deep, "[");
    cr_expect_eq(code_of(&editor, deep.bytes), -32700);
    buffer_free(&deep);
    editor_stop(&editor);
}

Test(protocol, notifications_and_responses_get_no_answer) {
    Editor editor = editor_start("{'workspace':{'didChangeWatchedFiles':{'dynamicRegistration':true}}}");
    EXPECT_SHOWN(
        &editor, editor_send(&editor, CALL("'method':'initialized'")),
        "[{id:watch method:client/registerCapability params:{registrations:[{id:watch "
        "method:workspace/didChangeWatchedFiles registerOptions:{watchers:[{globPattern:**/*.prob}]}}]}}]");
    EXPECT_SHOWN(&editor, editor_send(&editor, CALL("'id':'watch','result':null")), "[]");
    EXPECT_SHOWN(&editor, editor_send(&editor, CALL("'method':'$/cancelRequest','params':{'id':1}")), "[]");
    EXPECT_SHOWN(&editor, editor_send(&editor, CALL("'method':'nothing'")), "[]");
    EXPECT_SHOWN(
        &editor, editor_send(&editor, CALL("'method':'textDocument/didOpen'")),
        "[{method:window/logMessage params:{type:1 message:a document needs a `uri` and a `text`}}]");
    editor_stop(&editor);
}

#define OPEN(text)                                                                                           \
    CALL("'method':'textDocument/didOpen','params':{'textDocument':{'uri':'untitled:a','text':'" text "'}}")

Test(protocol, text_that_is_not_unicode_keeps_its_columns) {
    static const char *const messages[] = {OPEN("pure [\\'\\ud83d\\ude00\\ud83d\\\\\\\\\\',nope]"),
                                           OPEN("pure [\\'\xE9\xF0\x9F\x98\x80\\udc00\xFF\\',nope]")};
    for (size_t index = 0; index < COUNT_OF(messages); index++) {
        Editor editor = editor_start("{}");
        editor_open(&editor, "untitled:a", "");
        editor_send(&editor, messages[index]);
        EXPECT_SHOWN(&editor,
                     json_object_get(json_array_get(editor_diagnostics(&editor, "untitled:a"), 0), "range"),
                     "0:14-0:18");
        EXPECT_SHOWN(&editor, editor_ask(&editor, "formatting", NULL), "null");
        editor_stop(&editor);
    }
}

#define START                                                                                                \
    "Content-Length: 58\r\n\r\n{\"jsonrpc\":\"2.0\",\"id\":1,\"method\":\"initialize\",\"params\":{}}"
#define SHUT_DOWN                                                                                            \
    "content-length:44\r\nContent-Type: application/vscode-jsonrpc; "                                        \
    "charset=utf-8\r\n\r\n{\"jsonrpc\":\"2.0\",\"id\":2,\"method\":\"shutdown\"}"
#define EXIT "Content-Length: 33\r\n\r\n{\"jsonrpc\":\"2.0\",\"method\":\"exit\"}"
#define FAREWELL "Content-Length: 38\r\n\r\n{\"jsonrpc\":\"2.0\",\"id\":2,\"result\":null}"

Test(protocol, frames_and_exit_statuses) {
    static const struct {
        const char *input;
        int status;
        const char *out, *err;
    } cases[] = {
        {START SHUT_DOWN EXIT "unread", 0, FAREWELL, ""},
        {START SHUT_DOWN, 0, FAREWELL, ""},
        {START EXIT, 1, "capabilities", "without `shutdown`"},
        {START, 1, "capabilities", "without `shutdown`"},
        {EXIT, 1, "", "without `shutdown`"},
        {START "Content-Length: -2\r\n\r\n{}" SHUT_DOWN EXIT, 0, "in digits\"}}" FAREWELL, ""},
        {START "Other: 2\r\n\r\n{}" SHUT_DOWN EXIT, 0, "in digits\"}}" FAREWELL, ""},
        {START "Content-Length: 0\r\n\r\n" SHUT_DOWN EXIT, 0, "-32700", ""},
        {START "Content-Length: 9\r\n\r\n{}", 1, "capabilities", "ends inside a message"},
        {START "Content-Length: 99999999999999999999999\r\n\r\n", 1, "-32600", "limit of 256 MiB"},
    };
    Shell shell = shell_open();
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        shell_write(&shell, "input", cases[index].input);
        ShellResult result = shell_run(&shell, "prob lsp --stdio <input");
        cr_expect(result.status == cases[index].status && strstr(result.out, cases[index].out) &&
                      strstr(result.err, cases[index].err),
                  "%s\n gave %d: %s\n%s", cases[index].input, result.status, result.out, result.err);
    }
    shell_close(&shell);
}
