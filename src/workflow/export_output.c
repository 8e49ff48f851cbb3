#include "workflow/export_parts.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { DRAIN_BYTES = 1 << 16, PERMISSION_BITS = 0777, NEW_FILE_MODE = 0666 };

static bool cannot_write(const Output *output, Error *error) {
    return error_set(error, NO_SPAN, "cannot write %s: %s", buffer_string(&output->path), strerror(errno));
}

bool export_file_starts_with(const char *path, const char *start) {
    FILE *file = fopen(path, "rb");
    if (!file && errno == ENOMEM)
        rescue_out_of_memory();
    if (!file)
        return false;
    while (*start && fgetc(file) == (unsigned char)*start)
        start++;
    fclose(file);
    return !*start;
}

/* A link is followed, so that it is the file that is replaced. */
static bool prepare_to_replace(Output *output, Error *error) {
    const char *path = output->path.bytes;
    if (export_file_starts_with(path, "SQLite format 3")) {
        error_set(error, NO_SPAN, "%s is a trace store or another database, and export never overwrites one",
                  path);
        return error_hint(error, "give --out another name");
    }
    char *target = faccessat(AT_FDCWD, path, W_OK, AT_EACCESS) ? NULL : realpath(path, NULL);
    if (!target)
        return cannot_write(output, error);
    buffer_truncate(&output->path, 0);
    buffer_append_string(&output->path, target);
    free(target);
    return true;
}

static void remove_file(void *path) {
    unlink(path);
}

static FILE *open_temporary(Output *output, mode_t mode) {
    output->removal = NEW(Rescue, 1);
    int descriptor = -1;
    errno = EEXIST;
    for (unsigned attempt = 0; descriptor < 0 && errno == EEXIST; attempt++) {
        buffer_truncate(&output->temporary, 0);
        buffer_format(&output->temporary, "%s.%u.partial", output->path.bytes, attempt);
        descriptor = open(output->temporary.bytes, O_WRONLY | O_CREAT | O_EXCL | O_CLOEXEC, mode);
    }
    if (descriptor < 0) {
        buffer_truncate(&output->temporary, 0);
        return NULL;
    }
    rescue_add(output->removal, remove_file, output->temporary.bytes);
    if (output->replaces)
        fchmod(descriptor, mode);
    return fdopen(descriptor, "wb");
}

static bool is_standard_output(const struct stat *status) {
    struct stat standard;
    return !fstat(STDOUT_FILENO, &standard) && standard.st_dev == status->st_dev &&
           standard.st_ino == status->st_ino;
}

bool output_open(Output *output, const char *path, Error *error) {
    struct stat status;
    if (path && !*path)
        return error_set(error, NO_SPAN, "the name of the file to write is empty");
    bool exists = path && !stat(path, &status);
    buffer_append_string(&output->path, path ? path : "the output");
    if (!path || (exists && is_standard_output(&status))) {
        output->stream = stdout;
    } else if (exists && !S_ISREG(status.st_mode)) {
        output->stream = fopen(path, "wb");
    } else {
        output->replaces = exists;
        if (exists && !prepare_to_replace(output, error))
            return false;
        output->stream = open_temporary(output, exists ? status.st_mode & PERMISSION_BITS : NEW_FILE_MODE);
    }
    return output->stream || cannot_write(output, error);
}

static bool write_text(Output *output, Error *error) {
    size_t length = output->text.length;
    bool written = fwrite(buffer_string(&output->text), 1, length, output->stream) == length;
    buffer_truncate(&output->text, 0);
    return written || cannot_write(output, error);
}

bool output_drain(Output *output, Error *error) {
    return output->text.length < DRAIN_BYTES || write_text(output, error);
}

static bool release_stream(Output *output) {
    FILE *stream = output->stream;
    output->stream = NULL;
    buffer_free(&output->text);
    return !stream || stream == stdout || !fclose(stream);
}

bool output_close(Output *output, Error *error) {
    if (!write_text(output, error))
        return false;
    if (fflush(output->stream) || (output->replaces && fsync(fileno(output->stream))))
        return cannot_write(output, error);
    return release_stream(output) || cannot_write(output, error);
}

bool output_publish(Output *output, Error *error) {
    if (output->temporary.length && rename(output->temporary.bytes, output->path.bytes))
        return cannot_write(output, error);
    buffer_truncate(&output->temporary, 0);
    return true;
}

void output_free(Output *output) {
    release_stream(output);
    if (output->temporary.length)
        unlink(output->temporary.bytes);
    if (output->removal)
        rescue_remove(output->removal);
    free(output->removal);
    output->removal = NULL;
    buffer_free(&output->path);
    buffer_free(&output->temporary);
}

bool export_text(const char *path, const Buffer *text, Error *error) {
    Output output = {};
    buffer_append(&output.text, buffer_string(text), text->length);
    bool written =
        output_open(&output, path, error) && output_close(&output, error) && output_publish(&output, error);
    output_free(&output);
    return written;
}
