/* From a path to text, and on to the reader of its format. */
#include "data/reader.h"

#include <errno.h>
#include <iconv.h>
#include <string.h>

enum { CONVERSION_BLOCK = 1 << 14, OFFERED_BYTES = 80 };

static const struct {
    const char *signature, *kind, *remedy;
} FOREIGN_FORMATS[] = {
    {"PK\3\4", "a workbook or a zip archive", "save the sheet as CSV, or unpack the archive"},
    {"\xD0\xCF\x11\xE0", "an Excel workbook", "save the sheet as CSV"},
    {"\x1F\x8B", "compressed", "unpack it, or pipe it in: `zcat FILE | prob run MODEL --data -`"},
    {"BZh91AY&SY", "compressed", "unpack it with `bunzip2`"},
    {"\3757zXZ", "compressed", "unpack it with `unxz`"},
    {"\x28\xB5\x2F\xFD", "compressed", "unpack it with `unzstd`"},
    {"PAR1\x15", "a Parquet file", "save the table as CSV"},
    {"$FL2", "an SPSS file", "save the table as CSV"},
    {"<stata_dta>", "a Stata file", "save the table as CSV"},
    {"<!DOCTYPE html", "a web page", "download the file itself, and not the page that shows it"},
};

static bool starts_with(const char *text, const char *prefix) {
    return !strncmp(text, prefix, strlen(prefix));
}

static bool check_signature(const char *label, const char *text, Error *error) {
    for (size_t index = 0; index < COUNT_OF(FOREIGN_FORMATS); index++) {
        if (starts_with(text, FOREIGN_FORMATS[index].signature)) {
            error_set(error, NO_SPAN, "%s is %s, and not CSV or JSON", label, FOREIGN_FORMATS[index].kind);
            return error_hint(error, "%s", FOREIGN_FORMATS[index].remedy);
        }
    }
    return true;
}

/* Returns how many bytes were sound, or SIZE_MAX for an unknown encoding. `utf8` may be NULL. */
static size_t convert(const char *encoding, const char *bytes, size_t length, Buffer *utf8) {
    iconv_t converter = iconv_open("UTF-8", encoding);
    if ((intptr_t)converter == -1 && (errno == ENOMEM || !strcmp(encoding, "UTF-8")))
        rescue_out_of_memory(); /* glibc has UTF-8 built in, but may give another errno */
    if ((intptr_t)converter == -1)
        return SIZE_MAX;
    char *next = (char *)bytes;
    for (bool more = true; more;) {
        char block[CONVERSION_BLOCK];
        char *end = block;
        size_t room = sizeof block;
        more = iconv(converter, &next, &length, &end, &room) == (size_t)-1 && errno == E2BIG;
        if (utf8)
            buffer_append(utf8, block, sizeof block - room);
    }
    iconv_close(converter);
    return (size_t)(next - bytes);
}

size_t data_valid_length(const char *text, size_t length) {
    return convert("UTF-8", text, strnlen(text, length), NULL);
}

bool data_hint_encoding(Error *error) {
    return error_hint(error, "save the file as UTF-8, or name its encoding, as in `--encoding windows-1252` "
                             "or `--encoding utf-16`");
}

static bool recode(const char *label, const char *encoding, Buffer *text, Error *error) {
    Buffer utf8 = {};
    size_t length = text->length;
    size_t sound = convert(encoding, buffer_string(text), length, &utf8);
    buffer_free(text);
    *text = utf8;
    if (sound == SIZE_MAX) {
        error_set(error, NO_SPAN, "unknown encoding `%s`", encoding);
        error_hint(error, "`iconv --list` shows the names");
        return error_mark(error, ERROR_USAGE);
    }
    if (sound == length)
        return true;
    error_set(error, NO_SPAN, "%s, byte %zu: the text is not %s", label, sound + 1, encoding);
    return data_hint_encoding(error);
}

static bool is_json(const char *path, const char *text) {
    const char *extension = strrchr(path, '.');
    if (extension && !strcasecmp(extension, ".json"))
        return true;
    if (extension && (!strcasecmp(extension, ".csv") || !strcasecmp(extension, ".tsv")))
        return false;
    char first = text[strspn(text, " \t\r\n")];
    return first == '{' || first == '[';
}

static bool read_text(const Request *request, const char *path, Buffer *text, Error *error) {
    size_t start = 0;
    for (size_t mark; (mark = text_mark_length(buffer_string(text) + start));)
        start += mark;
    size_t length = text->length - start;
    if (!text->bytes || strspn(text->bytes + start, " \t\r\n") == length)
        return error_set(error, NO_SPAN, "%s is empty", request->label);
    char *bytes = text->bytes + start;
    return (is_json(path, bytes) ? data_read_json : data_read_csv)(request, bytes, length, error);
}

static bool load(Request request, const char *path, Error *error) {
    bool piped = !strcmp(path, "-");
    const char *encoding = request.dataset->encoding;
    request.label = piped ? "standard input" : arena_string(&request.dataset->arena, path);
    size_t limit = (size_t)DATA_FILE_MEBIBYTES << 20;
    request.dataset->offered = (Phrase){""};
    Buffer text = {};
    bool loaded = (piped ? buffer_read_stream(&text, stdin, request.label, limit, error)
                         : buffer_read_file(&text, path, limit, error)) &&
                  check_signature(request.label, buffer_string(&text), error) &&
                  (!encoding || text_mark_length(buffer_string(&text)) ||
                   recode(request.label, encoding, &text, error)) &&
                  read_text(&request, path, &text, error);
    buffer_free(&text);
    return loaded;
}

bool dataset_load_names(Dataset *dataset, const char *path, const Text *const *wanted, size_t wanted_count,
                        Error *error) {
    return load((Request){.dataset = dataset, .wanted = wanted, .wanted_count = wanted_count}, path, error);
}

void dataset_offer_name(Dataset *dataset, const char *name) {
    if (strlen(dataset->offered.text) >= OFFERED_BYTES)
        return;
    Buffer text = {};
    buffer_format(&text, "%s%s`%s`", dataset->offered.text, *dataset->offered.text ? ", " : "", name);
    if (text.length >= OFFERED_BYTES)
        buffer_append_string(&text, ", ...");
    dataset->offered = phrase_take(&text);
}

const char *dataset_offered_names(const Dataset *dataset) {
    return dataset->offered.text;
}

bool dataset_load_whole(Dataset *dataset, const char *path, const Text *name, Error *error) {
    return load((Request){.dataset = dataset, .whole = name}, path, error);
}
