#include "lsp/server.h"

#include <ctype.h>
#include <string.h>

/* The most bytes of a user's code and comments that are quoted. */
enum { LONGEST_CODE = 160, LONGEST_COMMENT = 4000 };

static void start_paragraph(Page *page) {
    buffer_append_string(&page->text, page->text.length ? "\n\n" : "");
}

/* The code is one line that starts with a word, so it cannot close the fence. */
void page_code(Page *page, const char *code) {
    start_paragraph(page);
    buffer_format(&page->text, page->markdown ? "```prob\n%s\n```" : "%s", code);
}

/* The length of the `code` that starts here, or 0. */
static size_t code_length(const char *prose, const char *at) {
    const char *end = *at == '`' && (at == prose || at[-1] != '`') ? strchr(at + 1, '`') : NULL;
    return end && end > at + 1 && end[1] != '`' ? (size_t)(end + 1 - at) : 0;
}

void page_prose(Page *page, const char *prose) {
    if (!*prose)
        return;
    start_paragraph(page);
    const char *lead = prose + strspn(prose, "0123456789");
    for (const char *at = prose; *at;) {
        size_t length = code_length(prose, at);
        bool is_markup = strchr("\\`*_[]<>&~|$", *at) || (at == lead && ispunct((unsigned char)*at)) ||
                         !strncmp(at, "://", 3);
        if (page->markdown && !length && is_markup)
            buffer_append_string(&page->text, "\\");
        buffer_append(&page->text, at, length ? length : 1);
        at += length ? length : 1;
    }
}

static void append_parameter(Buffer *text, const ParameterHelp *help) {
    buffer_format(text, "`%s%s`%s: %s", help->usual.name, help->optional ? ":" : "",
                  help->optional ? " (optional)" : "", help->usual.wanted);
    if (help->other.name)
        buffer_format(text, "; or by name `%s`: %s", help->other.name, help->other.wanted);
}

void page_parameter(Page *page, const ParameterHelp *help) {
    start_paragraph(page);
    append_parameter(&page->text, help);
}

void page_reference(Page *page, const Reference *entry) {
    page_prose(page, entry->meaning);
    if (!entry->kind)
        return;
    ParameterHelp help;
    for (size_t index = 0; distribution_kind_parameter(entry->kind, index, &help); index++) {
        buffer_append_string(&page->text, index ? "\n- " : "\n\n- ");
        append_parameter(&page->text, &help);
    }
    Buffer support = {};
    buffer_format(&support, "Support: %s", distribution_kind_support(entry->kind));
    page_prose(page, support.bytes);
    buffer_free(&support);
}

static uint32_t line_start(const char *text, uint32_t offset) {
    while (offset && text[offset - 1] != '\n' && text[offset - 1] != '\r')
        offset--;
    return offset;
}

/* Joins the comments from `offset` on, up to a line that has none. */
static void add_comments(Page *page, const Source *source, uint32_t offset, bool only_one) {
    Lexer lexer = {source, offset};
    Buffer prose = {};
    for (Token token = lexer_next_sound(&lexer);
         token.kind == TOKEN_COMMENT && prose.length < LONGEST_COMMENT; token = lexer_next_sound(&lexer)) {
        const char *words = span_bytes(token.span) + strspn(span_bytes(token.span), "# \t");
        buffer_format(&prose, "%s%.*s", prose.length ? " " : "", (int)(source->text + token.span.end - words),
                      words);
        if (only_one || lexer_next_sound(&lexer).kind != TOKEN_NEWLINE)
            break;
    }
    page_prose(page, buffer_string(&prose));
    buffer_free(&prose);
}

void page_comment(Page *page, Span span) {
    const char *text = span.source->text;
    uint32_t own = line_start(text, span.start);
    uint32_t first = own;
    while (first) {
        uint32_t above = line_start(text, first - 1 - (first > 1 && !strncmp(text + first - 2, "\r\n", 2)));
        if (lexer_next_sound(&(Lexer){span.source, above}).kind != TOKEN_COMMENT)
            break;
        first = above;
    }
    if (first < own)
        add_comments(page, span.source, first, false);
    Lexer lexer = {span.source, span.start};
    Token token = lexer_next_sound(&lexer);
    while (token.kind && token.kind != TOKEN_NEWLINE && token.kind != TOKEN_COMMENT)
        token = lexer_next_sound(&lexer);
    if (token.kind == TOKEN_COMMENT)
        add_comments(page, span.source, token.span.start, true);
}

void page_module(Page *page, const Source *module) {
    add_comments(page, module, 0, false);
}

json_t *page_take(Page *page) {
    json_t *content = json_pack("{ssso}", "kind", page->markdown ? "markdown" : "plaintext", "value",
                                lsp_text(buffer_string(&page->text)));
    buffer_free(&page->text);
    return content;
}

/* Its first line. */
static void append_code(Buffer *text, Span span) {
    const char *bytes = span_bytes(span);
    size_t whole = span.end - span.start;
    size_t length = 0;
    while (length < whole && bytes[length] && bytes[length] != '\n' && bytes[length] != '\r' &&
           (length < LONGEST_CODE || text_continues_character(bytes[length])))
        length++;
    buffer_format(text, "%.*s%s", (int)length, bytes, length < whole ? " ..." : "");
}

void describe_parameter(Buffer *text, const Function *function, uint32_t index) {
    buffer_append_string(text, function->parameter_names[index]->bytes);
    if (function->defaults[index]) {
        buffer_append_string(text, " = ");
        append_code(text, function->defaults[index]->span);
    }
}

void describe_definition(Buffer *text, const Definition *definition) {
    const Node *node = definition->node;
    if (!node || node->kind == NODE_COMPREHENSION) {
        buffer_format(text, "%s  # %s", definition->name->bytes,
                      node ? "an item of a comprehension" : "a parameter");
    } else if (definition->function) {
        buffer_format(text, "fn %s(", definition->name->bytes);
        for (uint32_t index = 0; index < definition->function->parameter_count; index++) {
            buffer_append_string(text, index ? ", " : "");
            describe_parameter(text, definition->function, index);
        }
        buffer_append_string(text, ")");
    } else {
        buffer_append_string(text, node->kind == NODE_DATA ? "data " : "");
        append_code(text, node->name ? node->span : span_join(node->span, node->children[0]->span));
    }
}
