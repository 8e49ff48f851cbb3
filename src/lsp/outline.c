/* The requests on a whole document: its symbols and its formatting. */
#include "lsp/server.h"

#include "syntax/layout.h"

#include <string.h>

enum { SYMBOL_KIND_FUNCTION = 12, SYMBOL_KIND_VARIABLE = 13, SYMBOL_KIND_CONSTANT = 14 };

static int symbol_kind(const Definition *definition) {
    if (definition->function)
        return SYMBOL_KIND_FUNCTION;
    NodeKind kind = definition->node->kind;
    return kind == NODE_LET || kind == NODE_DATA ? SYMBOL_KIND_CONSTANT : SYMBOL_KIND_VARIABLE;
}

static int compare_definitions(const void *left, const void *right) {
    return (int)(*(const Definition *const *)left)->span.start -
           (int)(*(const Definition *const *)right)->span.start;
}

static json_t *symbol_of(Request *request, const Definition *definition, const Definition *parent) {
    json_t *symbol = json_pack("{sssi}", "name", definition->name->bytes, "kind", symbol_kind(definition));
    json_t *range = analysis_range(request->analysis, definition->node->span);
    if (!request->server->client.nested_symbols) {
        json_object_update_new(symbol,
                               json_pack("{s{ssso}ss*}", "location", "uri", request->document->uri, "range",
                                         range, "containerName", parent ? parent->name->bytes : NULL));
        return symbol;
    }
    Buffer detail = {};
    describe_definition(&detail, definition);
    json_object_update_new(
        symbol, json_pack("{sososos[]}", "detail", lsp_text(detail.bytes), "range", range, "selectionRange",
                          analysis_range(request->analysis, definition->span), "children"));
    buffer_free(&detail);
    return symbol;
}

/* Adds the definitions from `next` on that lie inside `parent`, and returns the first that does not. */
static size_t add_symbols(Request *request, const Definitions *all, size_t next, const Definition *parent,
                          json_t *symbols) {
    while (next < all->count && (!parent || all->items[next]->span.start < parent->node->span.end)) {
        const Definition *definition = all->items[next];
        json_t *symbol = symbol_of(request, definition, parent);
        json_array_append_new(symbols, symbol);
        json_t *children = json_object_get(symbol, "children");
        next = add_symbols(request, all, next + 1, definition, children ? children : symbols);
    }
    return next;
}

json_t *respond_symbols(Request *request) {
    const Survey *survey = &request->analysis->survey;
    Definitions all = {};
    for (size_t index = 0; index < survey->definitions.count; index++) {
        const Definition *definition = &survey->definitions.items[index];
        if (definition->span.source == request->analysis->source && definition->node &&
            definition->node->name)
            VECTOR_PUSH(all, definition);
    }
    if (all.count)
        qsort(all.items, all.count, sizeof *all.items, compare_definitions);
    json_t *symbols = json_array();
    add_symbols(request, &all, 0, NULL, symbols);
    free(all.items);
    return symbols;
}

/* One edit, of the whole lines that differ. */
static json_t *edit_between(Analysis *analysis, const Buffer *old, const Buffer *new) {
    size_t shorter = old->length < new->length ? old->length : new->length;
    size_t head = 0;
    while (head < shorter && old->bytes[head] == new->bytes[head])
        head++;
    if (head == old->length && head == new->length)
        return json_array();
    while (head && old->bytes[head - 1] != '\n')
        head--;
    size_t tail = 0;
    while (head + tail < shorter && old->bytes[old->length - 1 - tail] == new->bytes[new->length - 1 - tail])
        tail++;
    while (tail && (tail == old->length || old->bytes[old->length - 1 - tail] != '\n'))
        tail--;
    Span span = {analysis->source, (uint32_t)head, (uint32_t)(old->length - tail)};
    return json_pack("[{soss%}]", "range", analysis_range(analysis, span), "newText",
                     buffer_string(new) + head, new->length - tail - head);
}

/* The editor decides how lines end. */
static void end_lines_as(Buffer *text, const char *model) {
    const char *end = model + strcspn(model, "\r\n");
    if (*end != '\r')
        return;
    Buffer ended = {};
    for (size_t index = 0; index < text->length; index++) {
        if (text->bytes[index] == '\n')
            buffer_append(&ended, end, end[1] == '\n' ? 2 : 1);
        else
            BUFFER_PUT(&ended, text->bytes[index]);
    }
    buffer_free(text);
    *text = ended;
}

/* A text that does not parse is left alone: its diagnostics say why, and saving it should raise no alarm.
   So is one with a stand-in, which an edit would write over the editor's own bytes. */
json_t *respond_formatting(Request *request) {
    const Document *document = request->document;
    Buffer text = {};
    Source source = {document->name, buffer_string(&document->text), document->text.length};
    json_t *edits = NULL;
    if (!strstr(source.text, STAND_IN) && source_format(&source, &text, &(Error){})) {
        end_lines_as(&text, source.text);
        edits = edit_between(request->analysis, &document->text, &text);
    }
    buffer_free(&text);
    return edits;
}
