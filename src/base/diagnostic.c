#include "base/diagnostic.h"

#include "base/text.h"

#include <stdarg.h>
#include <string.h>

/* Bytes of a long line that are shown on each side of the place. */
enum { CONTEXT_BYTES = 100 };

Position span_position(Span span) {
    Position position = {1, 1};
    for (uint32_t offset = 0; offset < span.start; offset++) {
        char byte = span.source->text[offset];
        if (byte == '\n')
            position = (Position){position.line + 1, 1};
        else
            position.column += !text_continues_character(byte);
    }
    return position;
}

/* A text that is cut short loses its last character whole, so that it stays valid UTF-8. */
static void write_text(char *text, size_t size, const char *format, va_list arguments) {
    if ((size_t)vsnprintf(text, size, format, arguments) < size)
        return;
    size_t end = size - sizeof "...";
    while (end && text_continues_character(text[end]))
        end--;
    memcpy(text + end, "...", sizeof "...");
}

bool error_set(Error *error, Span span, const char *format, ...) {
    Error fresh = {.span = span}; /* the arguments may point into `error` */
    va_list arguments;
    va_start(arguments, format);
    write_text(fresh.message, sizeof fresh.message, format, arguments);
    va_end(arguments);
    *error = fresh;
    return false;
}

bool error_hint(Error *error, const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    write_text(error->hint, sizeof error->hint, format, arguments);
    va_end(arguments);
    return false;
}

bool error_mark(Error *error, ErrorKind kind) {
    error->kind = kind;
    return false;
}

bool error_locate(Error *error, Span span) {
    if (!error->span.source)
        error->span = span;
    return false;
}

static void print_excerpt(FILE *stream, Span span, uint32_t line) {
    const char *text = span.source->text;
    size_t first = span.start;
    while (first && text[first - 1] != '\n' &&
           (span.start - first < CONTEXT_BYTES || text_continues_character(text[first])))
        first--;
    size_t last = span.start;
    while (text[last] && text[last] != '\n' && text[last] != '\r' &&
           (last - span.start < CONTEXT_BYTES || text_continues_character(text[last])))
        last++;
    fprintf(stream, "%5u | ", line);
    text_print(stream, text + first, last - first);
    fprintf(stream, "\n      | %*s^", (int)text_width(text + first, span.start - first), "");
    size_t end = span.end < last ? span.end : last;
    for (size_t width = end > span.start ? text_width(text + span.start, end - span.start) : 0; width > 1;
         width--)
        fputc('~', stream);
    fputc('\n', stream);
}

static void print_message(FILE *stream, Span span, const char *severity, const char *message) {
    Position position = span.source ? span_position(span) : (Position){};
    if (span.source) {
        text_print(stream, span.source->name, strlen(span.source->name));
        fprintf(stream, ":%u:%u: ", position.line, position.column);
    }
    fprintf(stream, "%s: ", severity);
    text_print(stream, message, strlen(message));
    fputc('\n', stream);
    if (span.source)
        print_excerpt(stream, span, position.line);
}

void error_print(FILE *stream, const char *severity, const Error *error) {
    print_message(stream, error->span, severity, error->message);
    if (error->note)
        print_message(stream, error->related, "note", error->note);
    if (error->hint[0])
        print_message(stream, NO_SPAN, "  hint", error->hint);
}
