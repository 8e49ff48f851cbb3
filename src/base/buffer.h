/* Growable bytes, for building text and binary records, and a cursor for reading records back. */
#pragma once

#include "base/diagnostic.h"
#include "base/memory.h"

/* Starts zeroed and ends with buffer_free. A NUL always follows the bytes. */
typedef struct Buffer {
    char *bytes;
    size_t length, capacity;
} Buffer;

void buffer_append(Buffer *buffer, const void *bytes, size_t length);
void buffer_append_string(Buffer *buffer, const char *string);
__attribute__((format(printf, 2, 3))) void buffer_format(Buffer *buffer, const char *format, ...);
/* The fewest digits that read back as the same double. */
void buffer_append_real(Buffer *buffer, double number);
const char *buffer_string(const Buffer *buffer);
void buffer_truncate(Buffer *buffer, size_t length);
void buffer_free(Buffer *buffer);
#define BUFFER_PUT(buffer, object) buffer_append(buffer, &(object), sizeof(object))

/* Appends a whole file, unless it is longer than `limit` bytes. The error names the path and the cause. */
bool buffer_read_file(Buffer *buffer, const char *path, size_t limit, Error *error);
/* The same for the rest of an open stream, which `path` names in messages. */
bool buffer_read_stream(Buffer *buffer, FILE *file, const char *path, size_t limit, Error *error);

/* Reading past the end gives zeros and sets `overrun`, so a caller checks once, after its last read. */
typedef struct Cursor {
    const char *bytes;
    size_t left;
    bool overrun;
} Cursor;

static inline Cursor buffer_cursor(const Buffer *buffer) {
    return (Cursor){buffer->bytes, buffer->length, false};
}

/* The next bytes, as a cursor of their own. */
Cursor cursor_take(Cursor *cursor, size_t length);
void cursor_read(Cursor *cursor, void *out, size_t length);
#define CURSOR_GET(cursor, object) cursor_read(cursor, &(object), sizeof(object))
