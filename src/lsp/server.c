/* The life of a session, and which function answers each method. */
#include "lsp/server.h"

#include "base/version.h"

#include <string.h>

enum { SYNC_INCREMENTAL = 2, MESSAGE_ERROR = 1 };

json_t *lsp_member(const json_t *object, const char *path) {
    size_t length = strcspn(path, ".");
    json_t *member = json_object_getn(object, path, length);
    return path[length] ? lsp_member(member, path + length + 1) : member;
}

json_t *lsp_failure(json_t *id, FailureCode code, const char *message) {
    return json_pack("{ssso?s{siso}}", "jsonrpc", "2.0", "id", id, "error", "code", code, "message",
                     lsp_text(message));
}

void server_notify(Server *server, const char *method, json_t *parameters) {
    json_array_append_new(server->outbox,
                          json_pack("{ssssso}", "jsonrpc", "2.0", "method", method, "params", parameters));
}

static bool is_word(const json_t *value, const char *word) {
    return json_is_string(value) && !strcmp(json_string_value(value), word);
}

/* The formats are in the order that the client prefers. */
static bool prefers_markdown(const json_t *abilities, const char *path) {
    return is_word(json_array_get(lsp_member(abilities, path), 0), "markdown");
}

static Client client_of(const json_t *capabilities) {
    const json_t *text = lsp_member(capabilities, "textDocument");
    return (Client){
        prefers_markdown(text, "hover.contentFormat"),
        prefers_markdown(text, "completion.completionItem.documentationFormat"),
        prefers_markdown(text, "signatureHelp.signatureInformation.documentationFormat"),
        json_is_true(lsp_member(text, "documentSymbol.hierarchicalDocumentSymbolSupport")),
        json_is_true(
            lsp_member(text, "signatureHelp.signatureInformation.parameterInformation.labelOffsetSupport")),
        json_is_true(lsp_member(text, "publishDiagnostics.relatedInformation")),
        json_is_true(lsp_member(capabilities, "workspace.didChangeWatchedFiles.dynamicRegistration")),
    };
}

static void set_folder(Server *server, const json_t *uri, bool present) {
    if (!json_is_string(uri))
        return;
    char *name = file_name_of(json_string_value(uri));
    Paths *folders = &server->folders;
    for (size_t index = folders->count; index--;) {
        if (!strcmp(folders->items[index], name)) {
            free(folders->items[index]);
            folders->items[index] = folders->items[--folders->count];
        }
    }
    if (present && *name == '/')
        VECTOR_PUSH(*folders, name);
    else
        free(name);
}

static void set_folders(Server *server, const json_t *folders, bool present) {
    for (size_t index = 0; index < json_array_size(folders); index++)
        set_folder(server, lsp_member(json_array_get(folders, index), "uri"), present);
}

static json_t *change_folders(Request *request) {
    set_folders(request->server, lsp_member(request->parameters, "event.removed"), false);
    set_folders(request->server, lsp_member(request->parameters, "event.added"), true);
    return NULL;
}

static json_t *initialize(Request *request) {
    Server *server = request->server;
    if (!json_is_object(request->parameters))
        return REQUEST_FAIL(request, FAILURE_PARAMETERS, "`initialize` needs an object as its `params`");
    server->phase = PHASE_SERVING;
    server->client = client_of(lsp_member(request->parameters, "capabilities"));
    set_folders(server, lsp_member(request->parameters, "workspaceFolders"), true);
    if (!server->folders.count)
        set_folder(server, lsp_member(request->parameters, "rootUri"), true);
    // clang-format off
    return json_pack("{s{ssss} s{ss s{sbsisb} sb sb sb sb sb s{s[ss]} s{s[sss]} s{sb} s{s{sbsb}}}}",
        "serverInfo", "name", "prob", "version", PROB_VERSION,
        "capabilities",
            "positionEncoding", "utf-16",
            "textDocumentSync", "openClose", true, "change", SYNC_INCREMENTAL, "save", true,
            "hoverProvider", true,
            "definitionProvider", true,
            "referencesProvider", true,
            "documentSymbolProvider", true,
            "documentFormattingProvider", true,
            "completionProvider", "triggerCharacters", "~", "(",
            "signatureHelpProvider", "triggerCharacters", "(", ",", ":",
            "renameProvider", "prepareProvider", true,
            "workspace", "workspaceFolders", "supported", true, "changeNotifications", true);
    // clang-format on
}

static json_t *watch_files(Request *request) {
    if (request->server->client.watches_files)
        json_array_append_new(request->server->outbox,
                              json_pack("{ss ss ss s{s[{ss ss s{s[{ss}]}}]}}", "jsonrpc", "2.0", "id",
                                        "watch", "method", "client/registerCapability", "params",
                                        "registrations", "id", "watch", "method",
                                        "workspace/didChangeWatchedFiles", "registerOptions", "watchers",
                                        "globPattern", "**/*.prob"));
    request->server->client.watches_files = false;
    return NULL;
}

static json_t *shut_down(Request *request) {
    request->server->phase = PHASE_SHUT_DOWN;
    return NULL;
}

typedef enum Needs { NEEDS_NOTHING, NEEDS_DOCUMENT, NEEDS_POSITION } Needs;

typedef struct Route {
    const char *method;
    Responder *respond;
    bool is_request;
    Needs needs;
} Route;

static const Route ROUTES[] = {
    {"initialize", initialize, true, NEEDS_NOTHING},
    {"initialized", watch_files, false, NEEDS_NOTHING},
    {"shutdown", shut_down, true, NEEDS_NOTHING},
    {"workspace/didChangeWorkspaceFolders", change_folders, false, NEEDS_NOTHING},
    {"workspace/didChangeWatchedFiles", documents_refresh, false, NEEDS_NOTHING},
    {"textDocument/didOpen", document_open, false, NEEDS_NOTHING},
    {"textDocument/didChange", document_change, false, NEEDS_DOCUMENT},
    {"textDocument/didSave", documents_refresh, false, NEEDS_NOTHING},
    {"textDocument/didClose", document_close, false, NEEDS_DOCUMENT},
    {"textDocument/hover", respond_hover, true, NEEDS_POSITION},
    {"textDocument/completion", respond_completion, true, NEEDS_POSITION},
    {"textDocument/signatureHelp", respond_signature, true, NEEDS_POSITION},
    {"textDocument/definition", respond_definition, true, NEEDS_POSITION},
    {"textDocument/references", respond_references, true, NEEDS_POSITION},
    {"textDocument/prepareRename", respond_prepare_rename, true, NEEDS_POSITION},
    {"textDocument/rename", respond_rename, true, NEEDS_POSITION},
    {"textDocument/documentSymbol", respond_symbols, true, NEEDS_DOCUMENT},
    {"textDocument/formatting", respond_formatting, true, NEEDS_DOCUMENT},
};

static Document *find_document(const Server *server, const char *uri) {
    char *name = file_name_of(uri);
    Document *found = NULL;
    for (size_t index = 0; index < server->documents.count; index++)
        if (!strcmp(server->documents.items[index]->name, name))
            found = server->documents.items[index];
    free(name);
    return found;
}

static json_t *follow(Request *request, const Route *route) {
    const char *uri = json_string_value(lsp_member(request->parameters, "textDocument.uri"));
    Document *document = request->document = uri ? find_document(request->server, uri) : NULL;
    if (route->needs == NEEDS_NOTHING)
        return route->respond(request);
    if (!uri)
        return REQUEST_FAIL(request, FAILURE_PARAMETERS, "`%s` needs `textDocument.uri`", route->method);
    if (!document)
        return REQUEST_FAIL(request, FAILURE_PARAMETERS, "%s is not open", uri);
    if (route->is_request && document->is_out_of_step)
        return REQUEST_FAIL(request, FAILURE_REFUSED, "a change to %s was lost; open it again", uri);
    request->analysis = &document->analysis;
    if (route->needs == NEEDS_POSITION &&
        !position_offset(lsp_member(request->parameters, "position"), document->text.bytes,
                         document->text.length, &request->offset))
        return REQUEST_FAIL(request, FAILURE_PARAMETERS,
                            "a `position` has a `line` and a `character`, from 0 up");
    return route->is_request && !document->analysis.source ? NULL : route->respond(request);
}

static json_t *dispatch(Request *request, const char *method, bool is_request) {
    Phase phase = request->server->phase;
    bool initializes = !strcmp(method, "initialize");
    if (phase == PHASE_NEW && !initializes)
        return REQUEST_FAIL(request, FAILURE_TOO_EARLY, "`initialize` must come first");
    if (phase == PHASE_SHUT_DOWN)
        return REQUEST_FAIL(request, FAILURE_REQUEST, "only `exit` may follow `shutdown`");
    if (phase == PHASE_SERVING && initializes)
        return REQUEST_FAIL(request, FAILURE_REQUEST, "`initialize` may come only once");
    for (size_t index = 0; index < COUNT_OF(ROUTES); index++)
        if (ROUTES[index].is_request == is_request && !strcmp(ROUTES[index].method, method))
            return follow(request, &ROUTES[index]);
    return REQUEST_FAIL(request, FAILURE_METHOD, "there is no method `%s`", method);
}

/* The response, or NULL if none is due. */
static json_t *respond(Server *server, const json_t *message) {
    json_t *id = json_object_get(message, "id");
    bool has_sound_id = json_is_string(id) || json_is_number(id);
    const json_t *method = json_object_get(message, "method");
    if (!method && (json_object_get(message, "result") || json_object_get(message, "error")))
        return NULL;
    if (!json_is_string(method) || !is_word(json_object_get(message, "jsonrpc"), "2.0") ||
        (id && !has_sound_id))
        return lsp_failure(
            has_sound_id ? json_incref(id) : NULL, FAILURE_REQUEST,
            "a message is an object with `jsonrpc` 2.0, a `method`, and a number or string as any `id`");
    if (!id && is_word(method, "exit")) {
        server->has_exited = true;
        return NULL;
    }
    Request request = {.server = server, .parameters = json_object_get(message, "params")};
    json_t *result = dispatch(&request, json_string_value(method), id);
    if (!id && request.code == FAILURE_PARAMETERS)
        server_notify(
            server, "window/logMessage",
            json_pack("{siso}", "type", MESSAGE_ERROR, "message", lsp_text(request.failure.message)));
    if (!id)
        return NULL;
    if (request.code)
        return lsp_failure(json_incref(id), request.code, request.failure.message);
    return json_pack("{sssOso?}", "jsonrpc", "2.0", "id", id, "result", result);
}

json_t *lsp_handle(Server *server, const char *message, size_t length) {
    server->outbox = json_array();
    json_error_t flaw;
    json_t *parsed = lsp_parse(message, length, &flaw);
    json_t *response = parsed ? respond(server, parsed) : lsp_failure(NULL, FAILURE_PARSE, flaw.text);
    if (response)
        json_array_append_new(server->outbox, response);
    json_decref(parsed);
    return server->outbox;
}

Server *lsp_new(void) {
    return NEW(Server, 1);
}

void lsp_free(Server *server) {
    for (size_t index = 0; index < server->documents.count; index++)
        document_free(server->documents.items[index]);
    free(server->documents.items);
    paths_free(&server->folders);
    free(server);
}
