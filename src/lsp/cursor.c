#include "lsp/server.h"

#include <string.h>

bool span_spells(Span span, const char *word) {
    return word && span.source && span.end - span.start == strlen(word) &&
           !memcmp(span_bytes(span), word, strlen(word));
}

bool surroundings_have_label(const Surroundings *around, const char *label) {
    for (size_t index = 0; index < around->label_count; index++)
        if (span_spells(around->labels[index], label))
            return true;
    return false;
}

static bool is_word(TokenKind kind) {
    return token_is_keyword(kind) || (!token_spelling(kind) && kind != TOKEN_NEWLINE);
}

static bool opens(TokenKind kind) {
    return kind == TOKEN_OPEN_ROUND || kind == TOKEN_OPEN_SQUARE || kind == TOKEN_OPEN_CURLY;
}

static bool closes(TokenKind kind) {
    return kind == TOKEN_CLOSE_ROUND || kind == TOKEN_CLOSE_SQUARE || kind == TOKEN_CLOSE_CURLY;
}

/* Whether the token shows that any call before it was left open. `rest` follows the token. */
static bool starts_statement(Token previous, Token token, Lexer rest) {
    if (previous.kind != TOKEN_NEWLINE || token.kind == TOKEN_FOR)
        return false;
    if (token.kind == TOKEN_FN)
        return lexer_next_sound(&rest).kind == TOKEN_NAME;
    return token_has_role(token.kind, ROLE_STATEMENT) && lexer_next_sound(&rest).kind != TOKEN_COLON;
}

static void read_arguments(Surroundings *around, uint32_t offset) {
    Lexer lexer = {around->callee.span.source, around->callee.span.end};
    Token previous = lexer_next_sound(&lexer);
    size_t depth = 0;
    bool is_past = false; /* the argument that holds the place */
    for (Token token = lexer_next_sound(&lexer); token.kind;
         previous = token, token = lexer_next_sound(&lexer)) {
        if ((closes(token.kind) && !depth--) || starts_statement(previous, token, lexer))
            break;
        depth += opens(token.kind);
        if (!depth && token.kind == TOKEN_COMMA && token.span.end <= offset) {
            around->position += !around->label.source;
            around->label = NO_SPAN;
        } else if (!depth && token.kind == TOKEN_COMMA) {
            is_past = true;
        }
        if (depth || token.kind != TOKEN_COLON)
            continue;
        if (around->label_count < COUNT_OF(around->labels))
            around->labels[around->label_count++] = previous.span;
        if (!is_past)
            around->label = previous.span;
    }
}

/* What `list_depth` becomes after the last of three tokens, which leaves `depth` brackets open. */
static size_t depth_of_names(size_t list_depth, size_t depth, TokenKind first, TokenKind second,
                             TokenKind last) {
    bool opens_parameters =
        last == TOKEN_OPEN_ROUND && (second == TOKEN_FN || (first == TOKEN_FN && second == TOKEN_NAME));
    bool follows_keyword =
        last == TOKEN_NAME && (second == TOKEN_DATA || second == TOKEN_FOR || second == TOKEN_PLATE);
    if (opens_parameters || follows_keyword)
        return depth;
    bool ends =
        last == TOKEN_IN || last == TOKEN_SEMICOLON || (last == TOKEN_NEWLINE && second != TOKEN_COMMA);
    return depth < list_depth || ends ? SIZE_MAX : list_depth;
}

Surroundings surroundings_at(const Source *source, uint32_t offset) {
    Surroundings around = {.previous = {TOKEN_NEWLINE, {.source = source}}};
    VECTOR(Token) open = {};      /* each bracket's callee, if it has one */
    size_t list_depth = SIZE_MAX; /* the brackets that are open around a list of new names */
    TokenKind earlier = TOKEN_END;
    Lexer lexer = {source, 0};
    for (Token token = lexer_next_sound(&lexer); token.kind && token.span.start <= offset;
         token = lexer_next_sound(&lexer)) {
        if (token.span.end >= offset && is_word(token.kind))
            around.word = token;
        if (around.word.kind || token.span.end > offset)
            break;
        bool calls = token.kind == TOKEN_OPEN_ROUND && around.previous.kind == TOKEN_NAME &&
                     earlier != TOKEN_FN && earlier != TOKEN_DOT;
        if (opens(token.kind))
            VECTOR_PUSH(open, calls ? around.previous : (Token){});
        else if (closes(token.kind) && open.count)
            open.count--;
        else if (starts_statement(around.previous, token, lexer))
            open.count = 0;
        list_depth = depth_of_names(list_depth, open.count, earlier, around.previous.kind, token.kind);
        earlier = around.previous.kind;
        around.previous = token;
    }
    around.lists_names = list_depth == open.count &&
                         (around.previous.kind == TOKEN_COMMA || around.previous.kind == TOKEN_OPEN_ROUND);
    uint32_t gap = around.previous.span.end;
    around.in_text = !around.word.kind && memchr(source->text + gap, '"', offset - gap);
    for (size_t place = open.count; place-- && !around.callee.kind;) {
        around.callee = open.items[place];
        around.directly = around.callee.kind && place + 1 == open.count;
    }
    free(open.items);
    if (around.callee.kind)
        read_arguments(&around, offset);
    return around;
}

/* The first arms of the `if`s whose `else` holds the place. */
typedef VECTOR(Span) Arms;

static Arms arms_passed(const Program *program, const Source *source, uint32_t offset) {
    Arms arms = {};
    for (size_t id = 0; id < program->nodes.count; id++) {
        const Node *node = program->nodes.items[id];
        if (node->kind == NODE_IF && node->count == 3 && node->span.source == source &&
            node->children[2]->span.start < offset && offset < node->span.end)
            VECTOR_PUSH(arms, node->children[1]->span);
    }
    return arms;
}

static bool lies_in(const Arms *arms, Span span) {
    for (size_t index = 0; index < arms->count; index++)
        if (span.source == arms->items[index].source && span.start > arms->items[index].start &&
            span.start < arms->items[index].end)
            return true;
    return false;
}

Definitions definitions_at(const Survey *survey, const Source *source, uint32_t offset) {
    uint32_t back = offset; /* an unfinished statement or scope ends at its last token */
    while (back && (source->text[back - 1] == ' ' || source->text[back - 1] == '\t'))
        back--;
    bool follows_closer = back && strchr("}]", source->text[back - 1]);
    Arms arms = arms_passed(&survey->program, source, offset);
    Definitions found = {};
    bool *taken = NEW(bool, survey->interner.count);
    for (size_t index = survey->reaches.count; index--;) {
        Reach reach = survey->reaches.items[index];
        const Definition *definition = survey_definition(survey, reach.definition);
        if ((reach.span.start && reach.span.start >= back) || back + follows_closer > reach.span.end ||
            taken[definition->name->id] || lies_in(&arms, (Span){source, reach.span.start, reach.span.end}))
            continue;
        taken[definition->name->id] = true;
        VECTOR_PUSH(found, definition);
    }
    free(taken);
    free(arms.items);
    return found;
}

Meaning meaning_of(const Survey *survey, Token word) {
    Meaning meaning = {};
    if (!word.kind)
        return meaning;
    const Mention *mention = survey_mention_at(survey, word.span.source, word.span.start + 1);
    if (mention && mention->kind != MENTION_GLOBAL) {
        meaning.definition = mention->target ? survey_definition(survey, mention->target) : NULL;
        return meaning;
    }
    if (!mention && word.kind == TOKEN_NAME) { /* it may lie in text that the parser passed over */
        Definitions visible = definitions_at(survey, word.span.source, word.span.start);
        for (size_t index = 0; index < visible.count; index++)
            if (span_spells(word.span, visible.items[index]->name->bytes))
                meaning.definition = visible.items[index];
        free(visible.items);
    }
    for (size_t index = 0; !meaning.definition && reference_word(index); index++)
        if (span_spells(word.span, reference_word(index)))
            meaning.entry = reference_at(index);
    return meaning;
}
