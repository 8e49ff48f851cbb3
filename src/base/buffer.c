#include "base/buffer.h"

#include <errno.h>
#include <float.h>
#include <math.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

enum { READ_SIZE = 1 << 16, MEBIBYTE = 1 << 20 };

static char *make_room(Buffer *buffer, size_t length) {
    buffer->bytes = memory_reserve(buffer->bytes, &buffer->capacity, buffer->length + length + 1, 1);
    return buffer->bytes + buffer->length;
}

void buffer_append(Buffer *buffer, const void *bytes, size_t length) {
    char *end = make_room(buffer, length);
    if (length)
        memcpy(end, bytes, length);
    buffer_truncate(buffer, buffer->length + length);
}

void buffer_append_string(Buffer *buffer, const char *string) {
    buffer_append(buffer, string, strlen(string));
}

void buffer_format(Buffer *buffer, const char *format, ...) {
    for (size_t room = 63;;) {
        va_list arguments;
        va_start(arguments, format);
        size_t length = (size_t)vsnprintf(make_room(buffer, room), room + 1, format, arguments);
        va_end(arguments);
        if (length <= room) {
            buffer->length += length;
            return;
        }
        room = length;
    }
}

/* Skips the lengths at which no decimal is near enough to read back, since each try is slow. It errs towards
   too few digits. */
static int digits_to_try_first(double number) {
    if (!isnormal(number) || number == floor(number))
        return DBL_DIG;
    double size = fabs(number);
    long double scaled = size * __builtin_powil(10, DBL_DIG - 1 - (int)floor(log10(size) - 1e-9));
    long double slack = (nextafter(size, INFINITY) - size) / size / 2 + 64 * LDBL_EPSILON;
    int digits = DBL_DIG;
    for (; digits < DBL_DECIMAL_DIG && fabsl(scaled - rintl(scaled)) > scaled * slack; digits++)
        scaled *= 10;
    return digits;
}

void buffer_append_real(Buffer *buffer, double number) {
    char text[32];
    for (int digits = digits_to_try_first(number); digits <= DBL_DECIMAL_DIG; digits++) {
        snprintf(text, sizeof text, "%.*g", digits, number);
        if (digits == DBL_DECIMAL_DIG || strtod(text, NULL) == number)
            break;
    }
    buffer_append_string(buffer, text);
}

const char *buffer_string(const Buffer *buffer) {
    return buffer->bytes ? buffer->bytes : "";
}

void buffer_truncate(Buffer *buffer, size_t length) {
    buffer->length = length;
    if (buffer->bytes)
        buffer->bytes[length] = '\0';
}

void buffer_free(Buffer *buffer) {
    free(buffer->bytes);
    *buffer = (Buffer){};
}

bool buffer_read_stream(Buffer *buffer, FILE *file, const char *path, size_t limit, Error *error) {
    struct stat status;
    bool too_large =
        !fstat(fileno(file), &status) && S_ISREG(status.st_mode) && (size_t)status.st_size > limit;
    size_t total = too_large ? limit + 1 : 0;
    size_t length = READ_SIZE;
    while (length == READ_SIZE && total <= limit) {
        length = fread(make_room(buffer, READ_SIZE), 1, READ_SIZE, file);
        buffer_truncate(buffer, buffer->length + length);
        total += length;
    }
    if (ferror(file))
        return error_set(error, NO_SPAN, "cannot read %s: %s", path, strerror(errno));
    if (total > limit)
        return error_set(error, NO_SPAN, "%s is larger than the limit of %zu MiB", path, limit / MEBIBYTE);
    return true;
}

bool buffer_read_file(Buffer *buffer, const char *path, size_t limit, Error *error) {
    FILE *file = fopen(path, "rb");
    if (!file)
        return error_set(error, NO_SPAN, "cannot open %s: %s", path, strerror(errno));
    bool read = buffer_read_stream(buffer, file, path, limit, error);
    fclose(file);
    return read;
}

Cursor cursor_take(Cursor *cursor, size_t length) {
    if (length > cursor->left)
        return *cursor = (Cursor){"", 0, true};
    Cursor taken = {length ? cursor->bytes : "", length, false};
    if (length)
        *cursor = (Cursor){cursor->bytes + length, cursor->left - length, cursor->overrun};
    return taken;
}

void cursor_read(Cursor *cursor, void *out, size_t length) {
    Cursor taken = cursor_take(cursor, length);
    if (taken.overrun)
        memset(out, 0, length);
    else if (length)
        memcpy(out, taken.bytes, length);
}
