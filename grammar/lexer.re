/* Source text to tokens. */
#include "syntax/token.h"

#include <string.h>

/*!include:re2c "unicode_categories.re" */

static const unsigned char *bytes_of(const Lexer *lexer) {
    return (const unsigned char *)lexer->source->text;
}

#define SPAN ((Span){lexer->source, (uint32_t)(start - bytes_of(lexer)), (uint32_t)(cursor - bytes_of(lexer))})
#define EMIT(name) return *token = (Token){TOKEN_##name, SPAN}, lexer->offset = token->span.end, true
#define REFUSE(message, hint) return error_set(error, SPAN, "%s", message), error_hint(error, "%s", hint)
#define FOREIGN(hint)                                                                                        \
    return error_set(error, SPAN, "unexpected `%.*s`", (int)(cursor - start), start),                        \
           error_hint(error, "%s", hint)

bool lexer_next(Lexer *lexer, Token *token, Error *error) {
    const unsigned char *cursor = bytes_of(lexer) + lexer->offset;
    const unsigned char *limit = bytes_of(lexer) + lexer->source->length;
    const unsigned char *marker = cursor;
    for (;;) {
        const unsigned char *start = cursor;
        /*!re2c
        re2c:define:YYCTYPE = "unsigned char";
        re2c:define:YYCURSOR = cursor;
        re2c:define:YYMARKER = marker;
        re2c:define:YYLIMIT = limit;
        re2c:yyfill:enable = 0;
        re2c:eof = 0;

        digits = [0-9]+;
        exponent = [eE] [+-]? digits;
        name = (L | Nl | "_") (L | M | N | [_′])*;
        unclosed_text = ["] ([^"\\\r\n\x00] | [\\] [^\r\n\x00])*;

        $                    { EMIT(END); }
        ([ \t\f\uFEFF] | Zs)+ { continue; }
        "\r\n" | [\r\n]      { EMIT(NEWLINE); }
        "#" [^\r\n\x00]*     { EMIT(COMMENT); }

        "and"       { EMIT(AND); }
        "as"        { EMIT(AS); }
        "condition" { EMIT(CONDITION); }
        "data"      { EMIT(DATA); }
        "else"      { EMIT(ELSE); }
        "factor"    { EMIT(FACTOR); }
        "false"     { EMIT(FALSE); }
        "fn"        { EMIT(FN); }
        "for"       { EMIT(FOR); }
        "if"        { EMIT(IF); }
        "import"    { EMIT(IMPORT); }
        "in"        { EMIT(IN); }
        "let"       { EMIT(LET); }
        "missing"   { EMIT(MISSING); }
        "not"       { EMIT(NOT); }
        "observe"   { EMIT(OBSERVE); }
        "or"        { EMIT(OR); }
        "plate"     { EMIT(PLATE); }
        "pure"      { EMIT(PURE); }
        "require"   { EMIT(REQUIRE); }
        "sample"    { EMIT(SAMPLE); }
        "then"      { EMIT(THEN); }
        "true"      { EMIT(TRUE); }
        "var"       { EMIT(VAR); }
        "while"     { EMIT(WHILE); }
        name        { EMIT(NAME); }

        digits      { EMIT(INTEGER); }
        digits ".." { cursor -= 2; EMIT(INTEGER); }
        (digits "." digits? | "." digits) exponent? | digits exponent { EMIT(REAL); }

        unclosed_text ["] { EMIT(TEXT); }
        unclosed_text {
            if (cursor < limit && !memchr("\r\n\\", *cursor, 3))
                continue; /* it stopped at a byte that has an error of its own */
            REFUSE("this text is never closed", "end it with a straight `\"` on the same line");
        }

        "("   { EMIT(OPEN_ROUND); }
        ")"   { EMIT(CLOSE_ROUND); }
        "["   { EMIT(OPEN_SQUARE); }
        "]"   { EMIT(CLOSE_SQUARE); }
        "{"   { EMIT(OPEN_CURLY); }
        "}"   { EMIT(CLOSE_CURLY); }
        ","   { EMIT(COMMA); }
        ":"   { EMIT(COLON); }
        ";"   { EMIT(SEMICOLON); }
        "."   { EMIT(DOT); }
        "~"   { EMIT(TILDE); }
        "="   { EMIT(ASSIGN); }
        "+="  { EMIT(PLUS_ASSIGN); }
        "=>"  { EMIT(ARROW); }
        "+"   { EMIT(PLUS); }
        "-"   { EMIT(MINUS); }
        "*"   { EMIT(STAR); }
        "/"   { EMIT(SLASH); }
        "//"  { EMIT(DOUBLE_SLASH); }
        "%"   { EMIT(PERCENT); }
        "@"   { EMIT(AT); }
        "^"   { EMIT(CARET); }
        "=="  { EMIT(EQUAL); }
        "!="  { EMIT(NOT_EQUAL); }
        "<"   { EMIT(LESS); }
        "<="  { EMIT(LESS_EQUAL); }
        ">"   { EMIT(GREATER); }
        ">="  { EMIT(GREATER_EQUAL); }
        ".."  { EMIT(RANGE); }
        "..=" { EMIT(RANGE_INCLUSIVE); }

        [“”„‘’«»'`]  { FOREIGN("text goes in straight double quotes: \"like this\""); }
        [−–—‐‑]      { FOREIGN("this only looks like a minus sign; type `-`"); }
        [∼˜～]       { FOREIGN("this only looks like a tilde; type `~`"); }
        [×·⋅∗]       { FOREIGN("write `*` to multiply"); }
        [≤≥≠]        { FOREIGN("write `<=`, `>=` or `!=`"); }
        "&" "&"?     { FOREIGN("write `and`"); }
        "|" "|"?     { FOREIGN("write `or`"); }
        "!"          { FOREIGN("write `not`"); }
        "**"         { FOREIGN("write `^` for a power"); }
        "%*%"        { FOREIGN("write `@` for the matrix product"); }
        "." [*/^]    { FOREIGN("operators already apply element by element, so leave out the dot"); }
        [*/^-] "="   { FOREIGN("only `+=` has a short form; write the others out, as in `x = x * 2`"); }
        "/*"         { FOREIGN("a comment starts with `#` and runs to the end of the line"); }
        "?"          { FOREIGN("write `if c then a else b`"); }
        "$"          { FOREIGN("write `table.name` for a column"); }
        "\\"         { FOREIGN("a line goes on by itself inside brackets and after an operator"); }
        "\x00"       { REFUSE("the source holds a NUL byte", "save the file as plain text in UTF-8"); }
        Cc | Cf | Zl | Zp { REFUSE("unexpected invisible character", "delete it, or type the line again"); }
        [^]          { FOREIGN(""); }
        *            { REFUSE("the source is not valid UTF-8", "save the file with the UTF-8 encoding"); }
        */
    }
}
