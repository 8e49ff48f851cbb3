/* What may be typed at a place. The editor narrows the list by what has been typed of the word. */
#include "lsp/server.h"

#include "interp/interp.h"

#include <string.h>

/* Beyond this many of the user's names, the editor is told to ask again as the word grows. */
enum { MOST_NAMES = 500 };

typedef enum ItemKind {
    ITEM_FUNCTION = 3,
    ITEM_CONSTRUCTOR = 4,
    ITEM_FIELD = 5,
    ITEM_VARIABLE = 6,
    ITEM_MODULE = 9,
    ITEM_KEYWORD = 14,
    ITEM_CONSTANT = 21,
} ItemKind;

typedef struct Offer {
    const Survey *survey;
    Span typed; /* the word, up to the place */
    json_t *items;
    Interner seen;
    Page page; /* of the next item */
    bool is_cut;
} Offer;

/* The items keep the order in which they are added. */
static void add(Offer *offer, const char *label, ItemKind kind, const char *detail) {
    Page page = offer->page;
    offer->page.text = (Buffer){};
    if (text_intern_string(&offer->seen, label)->id == json_array_size(offer->items))
        json_array_append_new(offer->items,
                              json_pack("{sosisososo*}", "label", lsp_text(label), "kind", kind, "detail",
                                        lsp_text(detail), "sortText",
                                        json_sprintf("%04zu", json_array_size(offer->items)), "documentation",
                                        page.text.length ? page_take(&page) : NULL));
    buffer_free(&page.text);
}

static void add_modules(Offer *offer) {
    for (const Source *module = STANDARD_MODULES; module->name; module++) {
        page_module(&offer->page, module);
        add(offer, module->name, ITEM_MODULE, "a standard module");
    }
}

static void add_label(Offer *offer, const Surroundings *around, const char *name, const char *detail) {
    Buffer label = {};
    buffer_format(&label, "%s:", name);
    if (!surroundings_have_label(around, name))
        add(offer, label.bytes, ITEM_FIELD, detail);
    buffer_free(&label);
}

static void add_labels(Offer *offer, const Surroundings *around) {
    Meaning callee = meaning_of(offer->survey, around->callee);
    const Function *function = callee.definition ? callee.definition->function : NULL;
    for (uint32_t index = around->position; function && index < function->parameter_count; index++)
        add_label(offer, around, function->parameter_names[index]->bytes, "a parameter");
    ParameterHelp help;
    for (size_t index = 0; callee.entry.kind && distribution_kind_parameter(callee.entry.kind, index, &help);
         index++) {
        if (surroundings_have_label(around, help.usual.name) ||
            surroundings_have_label(around, help.other.name))
            continue;
        add_label(offer, around, help.usual.name, help.usual.wanted);
        if (help.other.name)
            add_label(offer, around, help.other.name, help.other.wanted);
    }
}

static bool may_be_distribution(const Definition *definition) {
    return !definition->node ||
           (definition->node->kind != NODE_DATA && definition->node->kind != NODE_SAMPLE);
}

static void add_names(Offer *offer, const Definitions *visible, bool wants_distribution) {
    Span typed = offer->typed;
    offer->is_cut = visible->count > MOST_NAMES;
    for (size_t index = 0, added = 0; index < visible->count && added < MOST_NAMES; index++) {
        const Definition *definition = visible->items[index];
        if ((wants_distribution && !may_be_distribution(definition)) ||
            (offer->is_cut &&
             strncasecmp(definition->name->bytes, span_bytes(typed), typed.end - typed.start) != 0))
            continue;
        Buffer detail = {};
        describe_definition(&detail, definition);
        if (definition->function)
            page_comment(&offer->page, definition->span);
        add(offer, definition->name->bytes, definition->function ? ITEM_FUNCTION : ITEM_VARIABLE,
            detail.bytes);
        buffer_free(&detail);
        added++;
    }
}

static void add_reserved(Offer *offer, bool only_distributions, bool starts_statement) {
    for (size_t index = 0; reference_word(index); index++) {
        Reference entry = reference_at(index);
        const char *word = reference_word(index);
        TokenKind token = lexer_next_sound(&(Lexer){&(Source){"", word, strlen(word)}, 0}).kind;
        if ((only_distributions && !entry.kind) ||
            (!starts_statement && token != TOKEN_FOR && token_has_role(token, ROLE_STATEMENT)))
            continue;
        page_reference(&offer->page, &entry);
        ItemKind kind = strchr(entry.usage.text, '(') ? ITEM_FUNCTION : ITEM_CONSTANT;
        add(offer, word,
            entry.kind               ? ITEM_CONSTRUCTOR
            : index < global_count() ? kind
                                     : ITEM_KEYWORD,
            entry.usage.text);
    }
}

static void add_code(Offer *offer, const Surroundings *around) {
    TokenKind last = around->previous.kind;
    if (around->directly && (last == TOKEN_OPEN_ROUND || last == TOKEN_COMMA || last == TOKEN_NEWLINE))
        add_labels(offer, around);
    if (last == TOKEN_TILDE)
        add_reserved(offer, true, false);
    Definitions visible = definitions_at(offer->survey, offer->typed.source, offer->typed.start);
    add_names(offer, &visible, last == TOKEN_TILDE);
    free(visible.items);
    if (last != TOKEN_TILDE)
        add_reserved(offer, false,
                     last == TOKEN_NEWLINE || last == TOKEN_SEMICOLON || last == TOKEN_OPEN_CURLY);
}

/* A new name or a field comes next, or the place is not in code. */
static bool is_free_text(const Surroundings *around) {
    TokenKind last = around->previous.kind;
    TokenKind word = around->word.kind;
    return around->in_text || around->lists_names || last == TOKEN_SAMPLE ||
           (word && word != TOKEN_NAME && !token_is_keyword(word)) || last == TOKEN_DOT ||
           last == TOKEN_LET || last == TOKEN_VAR || last == TOKEN_DATA || last == TOKEN_FN ||
           last == TOKEN_AS || last == TOKEN_FOR || last == TOKEN_PLATE;
}

json_t *respond_completion(Request *request) {
    const Source *source = request->analysis->source;
    Surroundings around = surroundings_at(source, request->offset);
    Offer offer = {
        .survey = &request->analysis->survey,
        .typed = {source, around.word.kind ? around.word.span.start : request->offset, request->offset},
        .items = json_array(),
        .page.markdown = request->server->client.completion_markdown};
    if (!is_free_text(&around) && around.previous.kind == TOKEN_IMPORT)
        add_modules(&offer);
    else if (!is_free_text(&around))
        add_code(&offer, &around);
    interner_free(&offer.seen);
    return json_pack("{sbso}", "isIncomplete", offer.is_cut, "items", offer.items);
}
