/* Editors pass on stray bytes and halves of UTF-16 pairs, which Jansson refuses. To drop such a message would
   leave the document out of step, so each flaw becomes one character, as the editor counts it. */
#include "lsp/server.h"

#include <ctype.h>
#include <string.h>

enum { ESCAPE_LENGTH = 6 };

/* Returns the bytes that it took. */
static size_t append_character(Buffer *text, const char *bytes, size_t left) {
    size_t length = text_character_length(bytes, left);
    buffer_append(text, length ? bytes : STAND_IN, length ? length : strlen(STAND_IN));
    return length ? length : 1;
}

json_t *lsp_text(const char *text) {
    json_t *string = json_string(text);
    if (string)
        return string;
    Buffer mended = {};
    for (size_t done = 0, length = strlen(text); done < length;)
        done += append_character(&mended, text + done, length - done);
    string = json_string(mended.bytes);
    buffer_free(&mended);
    return string;
}

/* Whether \uDxxx starts here, with one of `digits` after the D. */
static bool is_half(const char *bytes, size_t left, const char *digits) {
    return left >= ESCAPE_LENGTH && !strncasecmp(bytes, "\\ud", 3) && bytes[3] && strchr(digits, bytes[3]) &&
           isxdigit((unsigned char)bytes[4]) && isxdigit((unsigned char)bytes[5]);
}

static size_t append_escape(Buffer *text, const char *bytes, size_t left) {
    bool is_pair =
        is_half(bytes, left, "89abAB") && is_half(bytes + ESCAPE_LENGTH, left - ESCAPE_LENGTH, "cdefCDEF");
    if (!is_pair && is_half(bytes, left, "89abcdefABCDEF")) {
        buffer_append_string(text, STAND_IN);
        return ESCAPE_LENGTH;
    }
    size_t length = is_pair ? 2 * ESCAPE_LENGTH : left > 1 ? 2 : 1;
    buffer_append(text, bytes, length);
    return length;
}

json_t *lsp_parse(const char *message, size_t length, json_error_t *flaw) {
    const size_t flags = JSON_DECODE_ANY | JSON_ALLOW_NUL;
    json_t *parsed = json_loadb(message, length, flags, flaw);
    if (parsed)
        return parsed;
    Buffer mended = {};
    for (size_t done = 0; done < length;)
        done += (message[done] == '\\' ? append_escape : append_character)(&mended, message + done,
                                                                           length - done);
    parsed = json_loadb(buffer_string(&mended), mended.length, flags, flaw);
    buffer_free(&mended);
    return parsed;
}
