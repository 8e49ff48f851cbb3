#include "lsp/server.h"

static bool ends_line(const char *text, size_t offset) {
    return text[offset] == '\n' || (text[offset] == '\r' && text[offset + 1] != '\n');
}

/* The UTF-16 units of the character that starts with this byte; 0 inside one. */
static uint32_t units_of(char byte) {
    return text_continues_character(byte) ? 0 : (unsigned char)byte >= 0xF0 ? 2 : 1;
}

Lines lines_of(const Source *source) {
    Lines lines = {.source = source};
    VECTOR_PUSH(lines.starts, 0);
    for (uint32_t offset = 0; offset < source->length; offset++)
        if (ends_line(source->text, offset))
            VECTOR_PUSH(lines.starts, offset + 1);
    return lines;
}

static json_t *position_of(Lines *lines, uint32_t offset) {
    size_t line = 0;
    for (size_t after = lines->starts.count; line + 1 < after;) {
        size_t middle = (line + after) / 2;
        *(lines->starts.items[middle] <= offset ? &line : &after) = middle;
    }
    uint32_t start = lines->starts.items[line];
    if (lines->last_offset <= start ||
        (line + 1 < lines->starts.count && lines->last_offset >= lines->starts.items[line + 1])) {
        lines->last_offset = start;
        lines->last_column = 0;
    }
    while (lines->last_offset < offset)
        lines->last_column += units_of(lines->source->text[lines->last_offset++]);
    while (lines->last_offset > offset)
        lines->last_column -= units_of(lines->source->text[--lines->last_offset]);
    return json_pack("{sIsI}", "line", (json_int_t)line, "character", (json_int_t)lines->last_column);
}

json_t *lines_range(Lines *lines, uint32_t start, uint32_t end) {
    json_t *first = position_of(lines, start);
    return json_pack("{soso}", "start", first, "end", position_of(lines, end));
}

bool position_offset(const json_t *position, const char *text, size_t length, uint32_t *offset) {
    json_int_t line = 0;
    json_int_t column = 0;
    if (json_unpack((json_t *)position, "{sIsI}", "line", &line, "character", &column) || line < 0 ||
        column < 0)
        return false;
    size_t place = 0;
    for (; line && place < length; place++)
        line -= ends_line(text, place);
    for (; place < length && text[place] != '\n' && text[place] != '\r' && units_of(text[place]) <= column;
         place++)
        column -= units_of(text[place]);
    *offset = (uint32_t)place;
    return true;
}
