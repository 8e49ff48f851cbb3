#include "syntax/wording.h"

#include "syntax/parse.h"
#include "syntax/syntax.h"

#include <string.h>

/* Brackets no wider than this, such as `[i, j]`, are never broken. */
enum { SHORT_BRACKET = 20 };

typedef struct Reader {
    Wording *wording;
    const Source *source;
    VECTOR(uint32_t) open;
    uint32_t newlines; /* since the last token or comment */
    bool line_ended;   /* since the last word that a comment may trail */
    bool statement_ended;
} Reader;

static bool is_opening(TokenKind kind) {
    return kind == TOKEN_OPEN_ROUND || kind == TOKEN_OPEN_SQUARE || kind == TOKEN_OPEN_CURLY;
}

static bool is_closing(TokenKind kind) {
    return kind == TOKEN_CLOSE_ROUND || kind == TOKEN_CLOSE_SQUARE || kind == TOKEN_CLOSE_CURLY;
}

static bool is_atom(TokenKind kind) {
    return kind == TOKEN_NAME || kind == TOKEN_INTEGER || kind == TOKEN_REAL || kind == TOKEN_TEXT ||
           kind == TOKEN_TRUE || kind == TOKEN_FALSE || kind == TOKEN_MISSING;
}

static bool ends_operand(const Word *word) {
    return is_atom(word->kind) || is_closing(word->kind);
}

static bool is_tight(TokenKind kind) {
    return kind == TOKEN_DOT || kind == TOKEN_CARET || kind == TOKEN_RANGE || kind == TOKEN_RANGE_INCLUSIVE;
}

static Joint joint_of_operator(TokenKind kind) {
    if (!token_has_role(kind, ROLE_BINARY) || is_tight(kind))
        return JOINT_FIRM;
    switch (kind) {
    case TOKEN_OR:
        return JOINT_OR;
    case TOKEN_AND:
        return JOINT_AND;
    case TOKEN_PLUS:
    case TOKEN_MINUS:
        return JOINT_SUM;
    case TOKEN_STAR:
    case TOKEN_SLASH:
    case TOKEN_DOUBLE_SLASH:
    case TOKEN_PERCENT:
    case TOKEN_AT:
        return JOINT_PRODUCT;
    default:
        return JOINT_COMPARISON;
    }
}

static bool is_loose_operator(const Word *word) {
    return word->joint >= JOINT_OR && word->joint <= JOINT_PRODUCT;
}

/* The word is not the first of its statement, and its bracket is not yet known to be short. */
static Joint choose_joint(const Word *word) {
    const Word *previous = word - 1;
    if (is_opening(previous->kind) || is_closing(word->kind))
        return JOINT_EDGE;
    switch (previous->kind) {
    case TOKEN_COMMA: /* of which one stands in `for key, item` */
        return word[-3].kind == TOKEN_FOR || word[-3].kind == TOKEN_PLATE ? JOINT_FIRM : JOINT_ITEM;
    case TOKEN_ARROW:
        return is_opening(word->kind) ? JOINT_SIDE : JOINT_BODY;
    case TOKEN_ASSIGN:
    case TOKEN_PLUS_ASSIGN:
    case TOKEN_TILDE:
        return JOINT_SIDE;
    default:
        break;
    }
    if (!ends_operand(previous))
        return JOINT_FIRM;
    if (word->kind == TOKEN_FOR || word->kind == TOKEN_IF)
        return JOINT_ITEM;
    if (word->kind == TOKEN_THEN || word->kind == TOKEN_ELSE)
        return word->kind == TOKEN_THEN ? JOINT_THEN : JOINT_ELSE;
    return joint_of_operator(word->kind);
}

/* Without a space, `1. ..2`, `1 .x` and `0.. .5` would be read otherwise, by the lexer or by a person. */
static bool dots_would_merge(const char *text, const Word *word) {
    const Word *previous = word - 1;
    return text[word->start] == '.' &&
           (text[previous->end - 1] == '.' || (previous->kind == TOKEN_INTEGER && word->kind == TOKEN_DOT));
}

static bool is_spaced(const char *text, const Word *word) {
    const Word *previous = word - 1;
    if (is_opening(previous->kind) || is_closing(word->kind))
        return false;
    if (previous->kind == TOKEN_COMMA || dots_would_merge(text, word))
        return true;
    if (word->kind == TOKEN_COMMA || word->kind == TOKEN_COLON || is_tight(word->kind) ||
        is_tight(previous->kind) || (previous->kind == TOKEN_MINUS && !is_loose_operator(previous)))
        return false;
    bool may_be_suffix = word->kind == TOKEN_OPEN_ROUND || word->kind == TOKEN_OPEN_SQUARE;
    return !may_be_suffix || !(ends_operand(previous) || previous->kind == TOKEN_FN);
}

/* Comments move behind a comma and ahead of an operator, as that is where lines break. */
static void place_comments(Word *word) {
    Word *previous = word - 1;
    if (word->kind == TOKEN_COMMA)
        word->comments = previous->comments;
    if (is_loose_operator(previous))
        previous->comments = word->comments;
}

static void add_word(Reader *reader, FedToken fed) {
    Wording *wording = reader->wording;
    uint32_t index = (uint32_t)wording->words.count;
    VECTOR_PUSH(wording->words, (Word){.kind = fed.token.kind,
                                       .start = fed.token.span.start,
                                       .end = fed.token.span.end,
                                       .last = index,
                                       .comments = (uint32_t)wording->comments.count,
                                       .in_block = fed.in_block,
                                       .after_blank = reader->newlines > 1});
    Word *word = &wording->words.items[index];
    if (is_opening(word->kind))
        VECTOR_PUSH(reader->open, index);
    if (is_closing(word->kind) && reader->open.count) {
        Word *opening = &wording->words.items[reader->open.items[--reader->open.count]];
        opening->last = index;
        reader->statement_ended |= word_opens_block(opening);
    }
    if (index && !reader->statement_ended && word->kind != TOKEN_END) {
        word->joint = choose_joint(word);
        word->spaced = is_spaced(reader->source->text, word);
        place_comments(word);
    }
    reader->statement_ended = word_opens_block(word);
    reader->line_ended &= word->kind == TOKEN_COMMA || is_loose_operator(word);
}

static void add_comment(Reader *reader, Span span) {
    while (strchr(" \t\f", reader->source->text[span.end - 1]))
        span.end--;
    VECTOR_PUSH(reader->wording->comments, (Comment){span.start, span.end, .trails = !reader->line_ended,
                                                     .after_blank = reader->newlines > 1});
}

/* The lexer gives the comments and blank lines, and the parser has said what each other token is. */
static void read_words(Reader *reader, const FedToken *fed) {
    Lexer lexer = {.source = reader->source};
    Token token;
    do {
        Error cannot_happen;
        lexer_next(&lexer, &token, &cannot_happen);
        if (token.kind == TOKEN_NEWLINE) {
            reader->newlines++;
            reader->line_ended = true;
            continue;
        }
        if (token.kind == TOKEN_COMMENT) {
            add_comment(reader, token.span);
        } else {
            for (; fed->token.kind == TOKEN_NEWLINE; fed++)
                reader->statement_ended = true;
            if (token.kind == TOKEN_SEMICOLON)
                reader->statement_ended = true;
            else
                add_word(reader, *fed);
            fed++;
        }
        reader->newlines = 0;
    } while (token.kind != TOKEN_END);
}

/* A comma after the last item asks for the list to be broken. */
static bool must_start_line(const Word *word) {
    return word->comments > word[-1].comments || (is_closing(word->kind) && word[-1].kind == TOKEN_COMMA);
}

static void measure(Wording *wording, const char *text) {
    Word *words = wording->words.items;
    for (Word *word = words; word < words + wording->words.count; word++) {
        if (word > words)
            word->left = word[-1].right + (must_start_line(word) ? LAYOUT_WIDTH : word->spaced);
        word->right = word->left + text_width(text + word->start, word->end - word->start);
    }
}

/* Marks a list to be filled, if it holds only literals and names. */
static bool fill_plain_items(Word *first) {
    Word *end = first;
    while (end->joint != JOINT_LINE && (is_atom(end->kind) || end->kind == TOKEN_COMMA ||
                                        (end->kind == TOKEN_MINUS && !is_loose_operator(end))))
        end++;
    if (end->joint != JOINT_LINE && !is_closing(end->kind))
        return false;
    for (Word *word = first; word < end; word++)
        word->fills = true;
    return true;
}

static void shape_bracket(Word *words, Word *opening) {
    Word *first = opening + 1;
    Word *closing = words + opening->last;
    if (closing->right - opening->left <= SHORT_BRACKET) {
        for (Word *word = first; word <= closing; word++)
            word->joint = JOINT_FIRM;
        return;
    }
    bool is_array =
        opening->kind == TOKEN_OPEN_SQUARE && (opening->joint == JOINT_LINE || !ends_operand(opening - 1));
    bool hangs = is_array && fill_plain_items(first) && closing->comments == opening->comments;
    bool hugs = opening->kind == TOKEN_OPEN_ROUND && words + first->last + 1 == closing &&
                (first->kind == TOKEN_OPEN_SQUARE || first->kind == TOKEN_OPEN_CURLY);
    if ((hangs || hugs) && !must_start_line(first) && !must_start_line(closing))
        first->joint = closing->joint = JOINT_FIRM;
}

static void shape(Wording *wording) {
    Word *words = wording->words.items;
    uint32_t end = (uint32_t)wording->words.count - 1;
    for (Word *word = words; word < words + end; word++) {
        if (word->kind == TOKEN_DATA)
            fill_plain_items(word + 1);
        if (is_opening(word->kind) && !word_opens_block(word))
            shape_bracket(words, word);
    }
    words[end].reach = end;
    for (uint32_t index = end; index-- > 1;) {
        Word *word = &words[index];
        word->reach = joint_breaks(word->joint) || must_start_line(word) ? index : word[1].reach;
    }
}

bool wording_read(Wording *wording, const Source *source, Error *error) {
    Program program = {};
    Interner interner = {};
    FedTokens fed = {};
    bool parsed = parse_source(&program, &interner, source, (ParseOptions){.fed = &fed}, error);
    program_free(&program);
    interner_free(&interner);
    if (parsed) {
        Reader reader = {wording, source, .line_ended = true};
        read_words(&reader, fed.items);
        free(reader.open.items);
        measure(wording, source->text);
        shape(wording);
    }
    free(fed.items);
    return parsed;
}

void wording_free(Wording *wording) {
    free(wording->words.items);
    free(wording->comments.items);
}
