#include "cli/terminal.h"

#include <string.h>

void terminal_print_line(Buffer *text) {
    buffer_append_string(text, "\n");
    fwrite(text->bytes, 1, text->length, stdout);
    buffer_free(text);
}

void terminal_warn_texts(Strings warnings) {
    fflush(stdout);
    for (size_t index = 0; index < warnings.count; index++) {
        fputs("warning: ", stderr);
        text_print(stderr, warnings.items[index], strlen(warnings.items[index]));
        fputc('\n', stderr);
    }
}
