#include "workflow/rewrite.h"

#include "workflow/export_parts.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/xattr.h>
#include <unistd.h>

/* Whether the copy could take the file's name with nothing lost. Access lists are among the attributes. */
static bool can_stand_in(const char *copy, const char *path, const struct stat *old) {
    struct stat new;
    return old->st_nlink == 1 && !stat(copy, &new) && new.st_uid == old->st_uid &&
           new.st_gid == old->st_gid && new.st_mode == old->st_mode && listxattr(path, NULL, 0) <= 0 &&
           listxattr(copy, NULL, 0) <= 0;
}

/* Room is claimed first, so that a full disk stops it before any byte changes. */
static bool overwrite(Output *copy, const Buffer *text, off_t old_length, Error *error) {
    off_t length = (off_t)text->length;
    int file = open(copy->path.bytes, O_RDWR | O_CLOEXEC);
    int refusal = file < 0 ? errno : length ? posix_fallocate(file, 0, length) : 0;
    errno = EIO; /* a short write sets none */
    bool written = !refusal && write(file, buffer_string(text), text->length) == length &&
                   !ftruncate(file, length) && !fsync(file);
    if (!written) {
        error_set(error, NO_SPAN, "cannot write %s: %s", copy->path.bytes,
                  strerror(refusal ? refusal : errno));
        if (file >= 0 && (!refusal || ftruncate(file, old_length))) {
            error_hint(error, "it may be damaged; its new text is whole in %s", copy->temporary.bytes);
            buffer_truncate(&copy->temporary, 0);
        }
    }
    if (file >= 0)
        close(file);
    return written;
}

bool rewrite_file(const char *path, const Buffer *text, Error *error) {
    Output copy = {};
    buffer_append(&copy.text, buffer_string(text), text->length);
    bool written = output_open(&copy, path, error) && output_close(&copy, error);
    struct stat old;
    if (written && copy.replaces && !stat(path, &old) && !can_stand_in(copy.temporary.bytes, path, &old))
        written = overwrite(&copy, text, old.st_size, error);
    else if (written)
        written = output_publish(&copy, error);
    output_free(&copy);
    return written;
}
