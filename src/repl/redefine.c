/* A new definition takes the place of the old, so that all that uses it follows. */
#include "repl/state.h"
#include "syntax/token.h"

#include <string.h>

static void append_span(Buffer *text, Span span) {
    buffer_append(text, span.source->text + span.start, span.end - span.start);
}

static bool mentions(const Buffer *text, const Text *name) {
    Source source = {"input", buffer_string(text), text->length};
    Lexer lexer = {.source = &source};
    Token token = {};
    for (TokenKind last = TOKEN_END; lexer_next(&lexer, &token, &(Error){}) && token.kind != TOKEN_END;
         last = token.kind)
        if (token.kind == TOKEN_NAME && last != TOKEN_DOT &&
            token.span.end - token.span.start == name->length &&
            !memcmp(source.text + token.span.start, name->bytes, name->length))
            return true;
    return false;
}

/* One that reads a `var` means something else in another place. */
static bool may_move(const Node *body, const Node *statement) {
    Buffer text = {};
    append_span(&text, statement->span);
    bool may = true;
    for (size_t index = 0; index < body->count; index++)
        may &= body->children[index]->kind != NODE_VAR || !mentions(&text, body->children[index]->name);
    buffer_free(&text);
    return may;
}

/* Marks the definitions after `former` that the new one uses, directly or through each other. */
static void mark_needed(const Node *body, const Node *former, Span definition, bool *needed) {
    Buffer users = {};
    append_span(&users, definition);
    for (size_t index = body->count - 1; body->children[index] != former; index--) {
        const Node *node = body->children[index];
        needed[index] = (node->kind == NODE_SAMPLE || node->kind == NODE_LET || node->kind == NODE_DATA) &&
                        strcmp(node->name->bytes, former->name->bytes) != 0 && mentions(&users, node->name) &&
                        may_move(body, node);
        if (needed[index]) {
            buffer_append_string(&users, "\n");
            append_span(&users, node->span);
        }
    }
    buffer_free(&users);
}

Edit repl_redefine(Repl *repl, const Node *former, Span definition, bool moves_needed) {
    const Node *body = repl->stage->project->program.main->body;
    const char *old = former->span.source->text;
    bool *needed = NEW(bool, body->count);
    if (moves_needed)
        mark_needed(body, former, definition, needed);
    Buffer text = {};
    Buffer rest = {};
    const char *next = old + former->span.end;
    buffer_append(&text, old, former->span.start);
    for (size_t index = 0; index < body->count; index++) {
        Span span = body->children[index]->span;
        if (!needed[index])
            continue;
        append_span(&text, span);
        buffer_append_string(&text, "\n");
        buffer_append(&rest, next, (size_t)(old + span.start - next));
        next = old + span.end + strspn(old + span.end, " ;\r");
        next += *next == '\n' && old[span.start - 1] == '\n';
    }
    append_span(&text, definition);
    Edit edit = {.end = text.length};
    buffer_format(&text, "%s%s", buffer_string(&rest), next);
    edit.text = arena_string(&repl->arena, text.bytes);
    buffer_free(&text);
    buffer_free(&rest);
    free(needed);
    return edit;
}
