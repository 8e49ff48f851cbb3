/* The two tokens that depend on what follows them: a line break that ends a statement, and a real such as
   `2.`, which must not take the first dot of `2..5`. */
#include "tree_sitter/parser.h"

#include <string.h>

enum { LINE_END, REAL_ENDING_IN_DOT };

static bool is_among(int32_t letter, const char *letters) {
    return letter > 0 && letter < 0x80 && strchr(letters, letter);
}

static bool is_blank(int32_t letter) {
    return is_among(letter, " \t\f") || letter == 0xA0 || letter == 0x1680 ||
           (letter >= 0x2000 && letter <= 0x200A) || letter == 0x202F || letter == 0x205F ||
           letter == 0x3000 || letter == 0xFEFF;
}

static bool is_in_name(int32_t letter) {
    return letter == '_' || (letter >= '0' && letter <= '9') || (letter >= 'a' && letter <= 'z') ||
           (letter >= 'A' && letter <= 'Z') || (letter >= 0x80 && !is_blank(letter));
}

static bool take(TSLexer *lexer, const char *letters) {
    if (!is_among(lexer->lookahead, letters))
        return false;
    lexer->advance(lexer, false);
    return true;
}

static void pass_to_code(TSLexer *lexer) {
    bool in_comment = false;
    for (; !lexer->eof(lexer); lexer->advance(lexer, false)) {
        if (is_among(lexer->lookahead, "#\r\n"))
            in_comment = lexer->lookahead == '#';
        else if (!in_comment && !is_blank(lexer->lookahead))
            return;
    }
}

/* Whether a binary operator, `then` or `else` comes next. */
static bool continues_line(TSLexer *lexer) {
    if (take(lexer, "-+*/%@^<>"))
        return true;
    if (take(lexer, "=!"))
        return take(lexer, "=");
    if (take(lexer, "."))
        return take(lexer, ".");
    char word[sizeof "then"] = "";
    for (size_t length = 0; is_in_name(lexer->lookahead); lexer->advance(lexer, false)) {
        if (length + 1 == sizeof word || lexer->lookahead >= 0x80)
            return false;
        word[length++] = (char)lexer->lookahead;
    }
    return !strcmp(word, "and") || !strcmp(word, "or") || !strcmp(word, "then") || !strcmp(word, "else");
}

static bool scan_line_end(TSLexer *lexer) {
    lexer->result_symbol = LINE_END;
    lexer->mark_end(lexer);
    pass_to_code(lexer);
    return !continues_line(lexer);
}

static bool scan_real(TSLexer *lexer) {
    lexer->result_symbol = REAL_ENDING_IN_DOT;
    bool has_digits = false;
    while (take(lexer, "0123456789"))
        has_digits = true;
    return has_digits && take(lexer, ".") && !is_among(lexer->lookahead, ".0123456789eE");
}

bool tree_sitter_prob_external_scanner_scan(void *state, TSLexer *lexer, const bool *valid) {
    (void)state;
    for (; is_blank(lexer->lookahead) || is_among(lexer->lookahead, "\r\n"); lexer->advance(lexer, true))
        if (valid[LINE_END] && take(lexer, "\r\n"))
            return scan_line_end(lexer);
    return valid[REAL_ENDING_IN_DOT] && scan_real(lexer);
}

/* Tree-sitter requires these, although there is no state to keep. */

void *tree_sitter_prob_external_scanner_create(void) {
    return NULL;
}

void tree_sitter_prob_external_scanner_destroy(void *state) {
    (void)state;
}

unsigned tree_sitter_prob_external_scanner_serialize(void *state, char *bytes) {
    (void)state, (void)bytes;
    return 0;
}

void tree_sitter_prob_external_scanner_deserialize(void *state, const char *bytes, unsigned length) {
    (void)state, (void)bytes, (void)length;
}
