#include "plot/plot.h"

#include <string.h>

/* XML allows neither control characters nor U+FFFE and U+FFFF, even as references, nor stray bytes. */
void markup_escape(Buffer *markup, const char *bytes, size_t length) {
    static const char *const ENTITIES[] = {
        ['"'] = "&quot;", ['&'] = "&amp;", ['\''] = "&#39;", ['<'] = "&lt;", ['>'] = "&gt;"};
    for (size_t index = 0; index < length; index++) {
        unsigned char byte = (unsigned char)bytes[index];
        size_t size = text_character_length(bytes + index, length - index);
        if (byte < COUNT_OF(ENTITIES) && ENTITIES[byte]) {
            buffer_append_string(markup, ENTITIES[byte]);
        } else if (index + 2 < length && !memcmp(bytes + index, "\xEF\xBF", 2) &&
                   (unsigned char)bytes[index + 2] >= 0xBE) {
            buffer_append_string(markup, " ");
            index += 2;
        } else if (size && (byte >= ' ' || byte == '\n' || byte == '\t')) {
            buffer_append(markup, bytes + index, size);
            index += size - 1;
        } else {
            buffer_append_string(markup, " ");
        }
    }
}

void markup_text(Buffer *markup, const char *text) {
    markup_escape(markup, text, strlen(text));
}
