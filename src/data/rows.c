#include "data/rows.h"

#include <string.h>

enum { STRICT = CSV_STRICT | CSV_STRICT_FINI | CSV_REPALL_NL, CELL_GROWTH = 1 << 16 };

/* No-break, thin, ideographic and zero-width spaces, and a stray byte order mark. */
static const char *const WIDE_SPACES[] = {"\u00A0", "\u202F", "\u2009", "\u3000", "\u200B", "\uFEFF"};

/* The length of a space at the start of the text, or at its end. */
static size_t space_length(const char *text, size_t length, bool at_end) {
    if (!length)
        return 0;
    unsigned char edge = (unsigned char)text[at_end ? length - 1 : 0];
    if (edge < 0x80)
        return edge <= ' ';
    for (size_t index = 0; index < COUNT_OF(WIDE_SPACES); index++) {
        size_t size = strlen(WIDE_SPACES[index]);
        if (size <= length && !memcmp(at_end ? text + length - size : text, WIDE_SPACES[index], size))
            return size;
    }
    return 0;
}

static void take_cell(void *bytes, size_t length, void *context) {
    Rows *rows = context;
    const char *text = bytes;
    for (size_t size; (size = space_length(text, length, false)); length -= size)
        text += size;
    for (size_t size; (size = space_length(text, length, true));)
        length -= size;
    VECTOR_PUSH(rows->cells, rows->bytes.length);
    buffer_append(&rows->bytes, text, length);
    rows->bytes.length++; /* keeps the NUL */
    rows->filled += length > 0;
}

static void end_row(int terminator, void *context) {
    (void)terminator;
    ((Rows *)context)->ended = true;
}

static void *resize(void *memory, size_t size) {
    return memory_resize(memory, size, 1);
}

void rows_open(Rows *rows, const char *text, const char *end, char delimiter, size_t rows_before) {
    *rows = (Rows){.next = text, .end = end, .number = rows_before};
    csv_init(&rows->parser, STRICT);
    csv_set_delim(&rows->parser, (unsigned char)delimiter);
    csv_set_blk_size(&rows->parser, CELL_GROWTH);
    csv_set_realloc_func(&rows->parser, resize);
}

static bool feed_line(Rows *rows) {
    const char *line = rows->next;
    const char *newline = memchr(line, '\n', (size_t)(rows->end - line));
    size_t length = (size_t)((newline ? newline : rows->end) - line);
    rows->next = line + length + (newline != NULL);
    return csv_parse(&rows->parser, line, length, take_cell, end_row, rows) == length &&
           csv_parse(&rows->parser, "\n", 1, take_cell, end_row, rows) == 1;
}

static void restart_row(Rows *rows) {
    rows->next = rows->start;
    rows->cells.count = rows->bytes.length = rows->filled = 0;
    rows->ended = false;
}

/* A stray quote, as in `5" nail`, is harmless if the row still ends with its line. Anything more lenient
   would let an open quote swallow the rows up to the next quote. */
static void read_leniently(Rows *rows) {
    csv_set_opts(&rows->parser, CSV_REPALL_NL);
    csv_fini(&rows->parser, NULL, NULL, NULL);
    restart_row(rows);
    rows->broken = !feed_line(rows) || !rows->ended;
    csv_fini(&rows->parser, NULL, NULL, NULL);
    csv_set_opts(&rows->parser, STRICT);
}

bool rows_next(Rows *rows) {
    if (rows->next == rows->end)
        return false;
    rows->scan = rows->start = rows->next;
    rows->scanned = 0;
    rows->number++;
    rows->broken = false;
    restart_row(rows);
    bool sound = true;
    while (sound && !rows->ended && rows->next < rows->end)
        sound = feed_line(rows);
    if (!rows->ended)
        read_leniently(rows);
    return true;
}

const char *rows_heading(const Rows *rows, size_t position) {
    const char *cell = rows_cell(rows, position);
    bool marked = !position && !strncmp(rows->start, "# ", 2) && cell[1] && !strchr(cell + 2, ' ');
    return marked ? cell + 2 : cell;
}

bool rows_is_quoted(Rows *rows, size_t position) {
    char delimiter = (char)csv_get_delim(&rows->parser);
    for (;; rows->scanned++) {
        rows->scan += strspn(rows->scan, " ");
        bool quoted = *rows->scan == '"';
        if (rows->scanned == position)
            return quoted;
        for (bool inside = false; rows->scan < rows->next && (inside || *rows->scan != delimiter);
             rows->scan++)
            inside ^= quoted && *rows->scan == '"';
        rows->scan += rows->scan < rows->next;
    }
}

void rows_close(Rows *rows) {
    csv_free(&rows->parser);
    buffer_free(&rows->bytes);
    free(rows->cells.items);
}
