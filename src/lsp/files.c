/* URIs, paths, and the copies of the standard modules that an editor can open. */
#include "lsp/server.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

char *file_name_of(const char *uri) {
    static const char *const prefixes[] = {"file://localhost/", "file:///", "file:/"};
    const char *path = NULL;
    for (size_t index = 0; !path && index < COUNT_OF(prefixes); index++)
        if (!strncasecmp(uri, prefixes[index], strlen(prefixes[index])))
            path = uri + strlen(prefixes[index]) - 1;
    if (!path || path[1] == '/' || strstr(path, "%00"))
        return memory_check(strdup(uri));
    Buffer name = {};
    for (; *path; path++) {
        char byte = *path;
        if (byte == '%' && isxdigit((unsigned char)path[1]) && isxdigit((unsigned char)path[2])) {
            byte = (char)strtol((char[]){path[1], path[2], 0}, NULL, 16);
            path += 2;
        }
        BUFFER_PUT(&name, byte);
    }
    return name.bytes;
}

char *file_uri_of(const char *path) {
    Buffer uri = {};
    buffer_append_string(&uri, "file://");
    for (const unsigned char *byte = (const unsigned char *)path; *byte; byte++)
        buffer_format(&uri, isalnum(*byte) || strchr("/-._~", *byte) ? "%c" : "%%%02X", *byte);
    return uri.bytes;
}

char *file_key_of(const char *name) {
    char *key = *name == '/' ? realpath(name, NULL) : memory_check(strdup(name));
    if (key)
        return key;
    const char *slash = strrchr(name, '/'); /* a file that is not saved yet goes by its folder */
    char *folder = memory_check(strndup(name, (size_t)(slash - name)));
    char *real = realpath(folder, NULL);
    Buffer joined = {};
    buffer_format(&joined, "%s%s", real ? real : folder, slash);
    free(folder);
    free(real);
    return joined.bytes;
}

bool file_read(const char *path, Buffer *text, Error *error) {
    if (*path != '/') {
        error_set(error, NO_SPAN, "cannot find %s from a document that is not a file", path);
        return error_hint(error, "save the document first");
    }
    return import_read_file(path, text, error);
}

bool file_is_standard(const Source *source) {
    const Source *module = STANDARD_MODULES;
    while (module->name && module != source)
        module++;
    return module->name;
}

static bool append_cache(Buffer *path) {
    const char *cache = getenv("XDG_CACHE_HOME");
    const char *home = getenv("HOME");
    if (cache && *cache == '/')
        buffer_format(path, "%s/prob/stdlib/", cache);
    else if (home && *home == '/')
        buffer_format(path, "%s/.cache/prob/stdlib/", home);
    return path->length;
}

/* It appears whole or not at all, since several servers may share the folder. */
static bool write_copy(char *path, const Source *module) {
    for (char *slash = strchr(path + 1, '/'); slash; slash = strchr(slash + 1, '/')) {
        *slash = '\0';
        mkdir(path, S_IRWXU);
        *slash = '/';
    }
    Buffer draft = {};
    buffer_format(&draft, "%s.XXXXXX", path);
    int file = mkstemp(draft.bytes);
    bool written = file >= 0 && write(file, module->text, module->length) == (ssize_t)module->length &&
                   !fchmod(file, S_IRUSR) && !rename(draft.bytes, path);
    if (file >= 0)
        close(file);
    if (file >= 0 && !written)
        unlink(draft.bytes);
    buffer_free(&draft);
    return written;
}

char *file_of_standard(const Source *module) {
    Buffer path = {};
    if (!append_cache(&path))
        return NULL;
    buffer_format(&path, "%016" PRIx64 "/%s.prob", hash_bytes(module->text, module->length), module->name);
    Buffer text = {};
    bool is_current = file_read(path.bytes, &text, &(Error){}) && !strcmp(buffer_string(&text), module->text);
    buffer_free(&text);
    if (!is_current && !write_copy(path.bytes, module))
        buffer_free(&path);
    return path.bytes;
}

bool file_is_copy(const char *key) {
    Buffer path = {};
    char *folder = append_cache(&path) ? realpath(path.bytes, NULL) : NULL;
    bool inside = folder && !strncmp(key, folder, strlen(folder)) && key[strlen(folder)] == '/';
    free(folder);
    buffer_free(&path);
    return inside;
}

bool paths_hold(const Paths *paths, const char *path) {
    for (size_t index = 0; index < paths->count; index++)
        if (!strcmp(paths->items[index], path))
            return true;
    return false;
}

void paths_free(Paths *paths) {
    for (size_t index = 0; index < paths->count; index++)
        free(paths->items[index]);
    free(paths->items);
    *paths = (Paths){};
}
