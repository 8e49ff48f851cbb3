/* Open documents, their analyses and their diagnostics. */
#include "lsp/server.h"

#include <string.h>

enum { SEVERITY_ERROR = 1 };

Document *document_with_key(const Server *server, const char *key) {
    for (size_t index = 0; index < server->documents.count; index++)
        if (!strcmp(server->documents.items[index]->key, key))
            return server->documents.items[index];
    return NULL;
}

/* The parser drops a byte order mark, but an editor that sends one counts it. A space as long stands in. */
static void append_open(Buffer *text, const Document *document) {
    size_t skipped = text_mark_length(buffer_string(&document->text));
    buffer_append_string(text, skipped ? "\xE2\x80\x82" : "");
    buffer_append(text, buffer_string(&document->text) + skipped, document->text.length - skipped);
}

bool text_of_file(const Server *server, const Drafts *drafts, const char *name, Buffer *text, Error *error) {
    char *key = file_key_of(name);
    const Buffer *draft = NULL;
    for (size_t index = 0; drafts && index < drafts->count; index++)
        if (!strcmp(drafts->items[index].key, key))
            draft = &drafts->items[index].text;
    const Document *document = document_with_key(server, key);
    free(key);
    if (draft)
        buffer_append(text, draft->bytes, draft->length);
    else if (document)
        append_open(text, document);
    return draft || document || file_read(name, text, error);
}

static bool read_import(Importer *self, const char *path, Buffer *text, Error *error) {
    Analysis *analysis = CONTAINER_OF(self, Analysis, importer);
    VECTOR_PUSH(analysis->wanted, file_key_of(path));
    return text_of_file(analysis->server, analysis->drafts, path, text, error);
}

static void analyse(Analysis *analysis, const Server *server, const Drafts *drafts, const char *name,
                    Buffer *text) {
    *analysis = (Analysis){.importer = {read_import}, .server = server, .drafts = drafts};
    review_source(&analysis->survey, (Source){name, buffer_string(text), text->length}, &analysis->importer);
    if (analysis->survey.program.sources.count)
        analysis->source = analysis->survey.program.sources.items[0];
    buffer_free(text);
}

void analysis_open(Analysis *analysis, const Server *server, const Drafts *drafts, const char *name) {
    Buffer text = {};
    text_of_file(server, drafts, name, &text, &(Error){});
    analyse(analysis, server, drafts, name, &text);
}

void analysis_close(Analysis *analysis) {
    survey_free(&analysis->survey);
    paths_free(&analysis->wanted);
    for (size_t index = 0; index < analysis->lines.count; index++)
        free(analysis->lines.items[index].starts.items);
    free(analysis->lines.items);
    *analysis = (Analysis){};
}

json_t *analysis_range(Analysis *analysis, Span span) {
    static const Source nowhere = {"", "", 0};
    const Source *source = span.source ? span.source : &nowhere;
    size_t index = 0;
    while (index < analysis->lines.count && analysis->lines.items[index].source != source)
        index++;
    if (index == analysis->lines.count)
        VECTOR_PUSH(analysis->lines, lines_of(source));
    return lines_range(&analysis->lines.items[index], span.start, span.end);
}

json_t *analysis_uri(const Analysis *analysis, const Source *source) {
    char *key = file_is_standard(source) ? file_of_standard(source) : file_key_of(source->name);
    if (!key)
        return NULL;
    const Document *document = document_with_key(analysis->server, key);
    char *made = document ? NULL : file_uri_of(key);
    json_t *uri = json_string(document ? document->uri : made);
    free(made);
    free(key);
    return uri;
}

json_t *analysis_location(Analysis *analysis, Span span) {
    json_t *uri = analysis_uri(analysis, span.source);
    return uri ? json_pack("{soso}", "uri", uri, "range", analysis_range(analysis, span)) : NULL;
}

static void relate(json_t *places, Analysis *analysis, Span span, const char *note) {
    json_t *location = span.source ? analysis_location(analysis, span) : NULL;
    if (location)
        json_array_append_new(places, json_pack("{soso}", "location", location, "message", lsp_text(note)));
}

static json_t *diagnostic_of(Analysis *analysis, const Error *error) {
    Span shown = survey_entry(&analysis->survey, error->span);
    bool is_imported = shown.source != error->span.source;
    Buffer message = {};
    if (is_imported)
        buffer_format(&message, "in %s:%u: ", basename(error->span.source->name),
                      span_position(error->span).line);
    buffer_format(&message, "%s%s%s", error->message, *error->hint ? "\nhint: " : "", error->hint);
    json_t *diagnostic = json_pack("{sosissso}", "range", analysis_range(analysis, shown), "severity",
                                   SEVERITY_ERROR, "source", "prob", "message", lsp_text(message.bytes));
    buffer_free(&message);
    if (analysis->server->client.related_places && (is_imported || error->note)) {
        json_t *places = json_array();
        relate(places, analysis, is_imported ? error->span : NO_SPAN, error->message);
        relate(places, analysis, error->related, error->note);
        json_object_set_new(diagnostic, "relatedInformation", places);
    }
    return diagnostic;
}

static void publish(Server *server, const Document *document, json_t *diagnostics) {
    server_notify(server, "textDocument/publishDiagnostics",
                  json_pack("{sssIso}", "uri", document->uri, "version", document->version, "diagnostics",
                            diagnostics));
}

static void refresh(Server *server, Document *document) {
    Analysis *analysis = &document->analysis;
    analysis_close(analysis);
    Buffer text = {};
    append_open(&text, document);
    analyse(analysis, server, NULL, document->name, &text);
    json_t *diagnostics = json_array();
    for (size_t index = 0; index < analysis->survey.errors.count; index++)
        json_array_append_new(diagnostics, diagnostic_of(analysis, &analysis->survey.errors.items[index]));
    publish(server, document, diagnostics);
}

/* With no document, those that import any file. */
static void refresh_importers(Server *server, const Document *changed) {
    for (size_t index = 0; index < server->documents.count; index++) {
        Document *document = server->documents.items[index];
        const Paths *wanted = &document->analysis.wanted;
        if (document != changed && (changed ? paths_hold(wanted, changed->key) : wanted->count > 0))
            refresh(server, document);
    }
}

static void take_version(Request *request, Document *document) {
    document->version = json_integer_value(lsp_member(request->parameters, "textDocument.version"));
    refresh(request->server, document);
    refresh_importers(request->server, document);
}

json_t *document_open(Request *request) {
    const char *uri = json_string_value(lsp_member(request->parameters, "textDocument.uri"));
    const json_t *text = lsp_member(request->parameters, "textDocument.text");
    if (!uri || !json_is_string(text))
        return REQUEST_FAIL(request, FAILURE_PARAMETERS, "a document needs a `uri` and a `text`");
    Document *document = request->document;
    if (!document) {
        document = NEW(Document, 1);
        document->uri = memory_check(strdup(uri));
        document->name = file_name_of(uri);
        document->key = file_key_of(document->name);
        VECTOR_PUSH(request->server->documents, document);
    }
    document->is_out_of_step = false;
    buffer_truncate(&document->text, 0);
    buffer_append(&document->text, json_string_value(text), json_string_length(text));
    take_version(request, document);
    return NULL;
}

static bool apply_change(Document *document, const json_t *change) {
    Buffer *text = &document->text;
    const json_t *range = json_object_get(change, "range");
    bool is_whole = !range || json_is_null(range);
    const json_t *inserted = json_object_get(change, "text");
    uint32_t start = 0;
    uint32_t end = (uint32_t)text->length;
    if (!is_whole && (!position_offset(json_object_get(range, "start"), text->bytes, text->length, &start) ||
                      !position_offset(json_object_get(range, "end"), text->bytes, text->length, &end)))
        return false;
    if (!json_is_string(inserted) || end < start ||
        text->length - (end - start) + json_string_length(inserted) > LSP_MESSAGE_LIMIT)
        return false;
    Buffer changed = {};
    buffer_append(&changed, text->bytes, start);
    buffer_append(&changed, json_string_value(inserted), json_string_length(inserted));
    buffer_append(&changed, text->bytes + end, text->length - end);
    buffer_free(text);
    *text = changed;
    document->is_out_of_step &= !is_whole;
    return true;
}

json_t *document_change(Request *request) {
    const json_t *changes = lsp_member(request->parameters, "contentChanges");
    bool applied = json_is_array(changes);
    for (size_t index = 0; applied && index < json_array_size(changes); index++)
        applied = apply_change(request->document, json_array_get(changes, index));
    request->document->is_out_of_step |= !applied;
    take_version(request, request->document);
    return applied ? NULL
                   : REQUEST_FAIL(request, FAILURE_PARAMETERS,
                                  "a change could not be applied; open the document again");
}

void document_free(Document *document) {
    analysis_close(&document->analysis);
    buffer_free(&document->text);
    free(document->uri);
    free(document->name);
    free(document->key);
    free(document);
}

json_t *document_close(Request *request) {
    Server *server = request->server;
    size_t index = 0;
    while (server->documents.items[index] != request->document)
        index++;
    server->documents.items[index] = server->documents.items[--server->documents.count];
    publish(server, request->document, json_array());
    refresh_importers(server, request->document);
    document_free(request->document);
    return NULL;
}

json_t *documents_refresh(Request *request) {
    refresh_importers(request->server, NULL);
    return NULL;
}
