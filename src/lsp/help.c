/* Hover and signature help. */
#include "lsp/server.h"

#include <string.h>

static void add_meaning(Page *page, const Analysis *analysis, const Meaning *meaning) {
    const Definition *definition = meaning->definition;
    if (meaning->entry.meaning)
        page_reference(page, &meaning->entry);
    if (!definition || !definition->node)
        return;
    page_comment(page, definition->span);
    if (definition->span.source != analysis->source) {
        Buffer origin = {};
        buffer_format(&origin, "From %s%s.",
                      file_is_standard(definition->span.source) ? "the standard module " : "",
                      basename(definition->span.source->name));
        for (char *byte = origin.bytes; (byte = strpbrk(byte, "\r\n"));)
            *byte = ' ';
        page_prose(page, origin.bytes);
        buffer_free(&origin);
    }
}

static void add_word(Page *page, const Analysis *analysis, Token word) {
    Meaning meaning = meaning_of(&analysis->survey, word);
    Buffer code = {};
    if (meaning.definition)
        describe_definition(&code, meaning.definition);
    if (meaning.definition || meaning.entry.meaning)
        page_code(page, meaning.definition ? code.bytes : meaning.entry.usage.text);
    add_meaning(page, analysis, &meaning);
    buffer_free(&code);
}

static void add_label(Page *page, const Analysis *analysis, const Surroundings *around) {
    const DistributionKind *kind = meaning_of(&analysis->survey, around->callee).entry.kind;
    ParameterHelp help;
    for (size_t index = 0; kind && distribution_kind_parameter(kind, index, &help); index++)
        if (span_spells(around->label, help.usual.name) || span_spells(around->label, help.other.name))
            page_parameter(page, &help);
}

static void add_import(Page *page, const Survey *survey, Span word) {
    for (size_t index = 0; index < survey->imports.count; index++) {
        Span span = survey->imports.items[index].node->span;
        if (span.source == word.source && span.end == word.end)
            page_module(page, survey->imports.items[index].source);
    }
}

json_t *respond_hover(Request *request) {
    Analysis *analysis = request->analysis;
    Surroundings around = surroundings_at(analysis->source, request->offset);
    Token word = around.word;
    if (!word.kind || around.previous.kind == TOKEN_DOT || around.previous.kind == TOKEN_AS)
        return NULL;
    Page page = {.markdown = request->server->client.hover_markdown};
    bool is_label = lexer_next_sound(&(Lexer){analysis->source, word.span.end}).kind == TOKEN_COLON;
    if (around.previous.kind == TOKEN_IMPORT)
        add_import(&page, &analysis->survey, word.span);
    else if (!is_label || survey_mention_at(&analysis->survey, analysis->source, word.span.start))
        add_word(&page, analysis, word);
    else if (around.directly)
        add_label(&page, analysis, &around);
    if (!page.text.length)
        return NULL;
    return json_pack("{soso}", "contents", page_take(&page), "range", analysis_range(analysis, word.span));
}

/* Parameters are added in order, and each may prove to be the active one. */
typedef struct Signature {
    const Client *client;
    const Surroundings *around;
    Buffer label;
    json_t *parameters;
    size_t positions; /* that the parameters so far take */
    size_t active;
} Signature;

static json_int_t units_before(const Buffer *text, size_t offset) {
    Source source = {"", text->bytes, text->length};
    Lines lines = lines_of(&source);
    json_decref(lines_range(&lines, 0, (uint32_t)offset));
    free(lines.starts.items);
    return lines.last_column;
}

static json_t *add_parameter(Signature *signature, const char *text, size_t length, bool is_named,
                             bool is_positional) {
    const Surroundings *around = signature->around;
    size_t index = json_array_size(signature->parameters);
    if (around->label.source ? is_named : is_positional && signature->positions == around->position)
        signature->active = index;
    signature->positions += is_positional;
    Buffer *label = &signature->label;
    buffer_format(label, "%s%.*s", index ? ", " : "", (int)length, text);
    json_t *place = signature->client->label_offsets
                        ? json_pack("[II]", units_before(label, label->length - length),
                                    units_before(label, label->length))
                        : lsp_text(label->bytes + label->length - length);
    json_t *parameter = json_pack("{so}", "label", place);
    json_array_append_new(signature->parameters, parameter);
    return parameter;
}

static void add_own_parameters(Signature *signature, const Function *function) {
    for (uint32_t index = 0; index < function->parameter_count; index++) {
        Buffer text = {};
        describe_parameter(&text, function, index);
        const char *name = function->parameter_names[index]->bytes;
        add_parameter(signature, text.bytes, text.length, span_spells(signature->around->label, name),
                      !surroundings_have_label(signature->around, name));
        buffer_free(&text);
    }
}

static void add_global_parameters(Signature *signature, const Reference *entry) {
    const Surroundings *around = signature->around;
    const char *text = strchr(entry->usage.text, '(') + 1;
    for (size_t index = 0; *text && *text != ')'; index++) {
        size_t length = strcspn(text, ",)");
        ParameterHelp help = {};
        bool has_help = entry->kind && distribution_kind_parameter(entry->kind, index, &help);
        bool is_taken = surroundings_have_label(around, help.usual.name) ||
                        surroundings_have_label(around, help.other.name);
        if (*text == '.' && around->position > signature->positions)
            signature->positions = around->position;
        json_t *parameter = add_parameter(signature, text, length,
                                          span_spells(around->label, help.usual.name) ||
                                              span_spells(around->label, help.other.name),
                                          !is_taken && !help.optional);
        if (has_help) {
            Page page = {.markdown = signature->client->signature_markdown};
            page_parameter(&page, &help);
            json_object_set_new(parameter, "documentation", page_take(&page));
        }
        text += length + strspn(text + length, ", ");
    }
}

json_t *respond_signature(Request *request) {
    Surroundings around = surroundings_at(request->analysis->source, request->offset);
    Meaning meaning = meaning_of(&request->analysis->survey, around.callee);
    const Function *function = meaning.definition ? meaning.definition->function : NULL;
    if (!function && !strchr(meaning.entry.usage.text, '('))
        return NULL;
    Signature signature = {&request->server->client, &around, .parameters = json_array(), .active = SIZE_MAX};
    buffer_format(&signature.label, "%.*s(", (int)(around.callee.span.end - around.callee.span.start),
                  span_bytes(around.callee.span));
    if (function)
        add_own_parameters(&signature, function);
    else
        add_global_parameters(&signature, &meaning.entry);
    buffer_append_string(&signature.label, ")");
    Page page = {.markdown = signature.client->signature_markdown};
    if (function)
        add_meaning(&page, request->analysis, &meaning);
    else
        page_prose(&page, meaning.entry.meaning);
    size_t count = json_array_size(signature.parameters);
    json_t *help =
        json_pack("{s[{sososo}]sisI}", "signatures", "label", lsp_text(signature.label.bytes),
                  "documentation", page_take(&page), "parameters", signature.parameters, "activeSignature", 0,
                  "activeParameter", (json_int_t)(signature.active < count ? signature.active : count));
    buffer_free(&signature.label);
    return help;
}
