/* `prob fmt`. */
#include "cli/cli.h"
#include "syntax/layout.h"
#include "workflow/export.h"
#include "workflow/rewrite.h"

#include <errno.h>
#include <fts.h>
#include <string.h>
#include <sys/stat.h>

static void report(Invocation *call, const Error *error) {
    error_print(stderr, "error", error);
    call->has_reported_failure = true;
}

/* A NULL path is standard input, whose result goes to standard output. */
static bool deliver(Invocation *call, const char *path, const Source *source, const Buffer *formatted,
                    Error *error) {
    bool changed = formatted->length != source->length ||
                   memcmp(buffer_string(formatted), source->text, source->length) != 0;
    if (formatted->length > SOURCE_SIZE_LIMIT) {
        error_set(error, NO_SPAN, "formatting would take %s past the limit of %d MiB", source->name,
                  SOURCE_SIZE_LIMIT >> 20);
        return error_hint(error, "keep data in a CSV or JSON file, and bind it with --data");
    }
    if (!call->options[OPTION_CHECK].given)
        return path ? !changed || rewrite_file(path, formatted, error) : export_text(NULL, formatted, error);
    if (changed) {
        text_print(stdout, source->name, strlen(source->name));
        putchar('\n');
        call->has_reported_failure = true;
    }
    return true;
}

static void format_file(Invocation *call, const char *path) {
    const char *name = path ? path : "<stdin>";
    Buffer text = {};
    Buffer formatted = {};
    Error error = {};
    bool read = path ? buffer_read_file(&text, path, SOURCE_SIZE_LIMIT, &error)
                     : buffer_read_stream(&text, stdin, name, SOURCE_SIZE_LIMIT, &error);
    Source source = {name, buffer_string(&text), text.length};
    Source unmarked = source_without_mark(source);
    if (!read || !source_format(&unmarked, &formatted, &error) ||
        !deliver(call, path, &source, &formatted, &error))
        report(call, &error);
    buffer_free(&text);
    buffer_free(&formatted);
}

static void refuse_path(Invocation *call, const char *path, const char *cause) {
    Error error;
    error_set(&error, NO_SPAN, "cannot format %s: %s", path, cause);
    report(call, &error);
}

static void visit(Invocation *call, FTS *walk, FTSENT *entry) {
    bool is_named = entry->fts_level == FTS_ROOTLEVEL;
    struct stat status;
    if (!is_named && entry->fts_name[0] == '.')
        fts_set(walk, entry, FTS_SKIP);
    else if (entry->fts_info == FTS_DNR || entry->fts_info == FTS_ERR || entry->fts_info == FTS_NS)
        refuse_path(call, entry->fts_path, strerror(entry->fts_errno));
    else if (entry->fts_info == FTS_D || entry->fts_info == FTS_DP ||
             !(is_named || path_is_model(entry->fts_name)))
        return;
    else if (!stat(entry->fts_path, &status) && !S_ISREG(status.st_mode))
        refuse_path(call, entry->fts_path, "it is not a regular file");
    else
        format_file(call, entry->fts_path);
}

static int compare_names(const FTSENT **first, const FTSENT **second) {
    return strcmp((*first)->fts_name, (*second)->fts_name);
}

static void format_tree(Invocation *call, const char *path) {
    FTS *walk =
        fts_open((char *[]){(char *)path, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR, compare_names);
    if (!walk) {
        refuse_path(call, path, strerror(errno));
        return;
    }
    for (FTSENT *entry = fts_read(walk); entry; entry = fts_read(walk))
        visit(call, walk, entry);
    fts_close(walk);
}

static bool run_fmt(Invocation *call, Error *error) {
    (void)error; /* each file's is printed in its turn */
    const Words *paths = &call->arguments.operands;
    if (!paths->count)
        format_file(call, NULL);
    for (size_t index = 0; index < paths->count; index++) {
        if (!strcmp(paths->items[index], "-"))
            format_file(call, NULL);
        else
            format_tree(call, paths->items[index]);
    }
    return true;
}

const Command COMMAND_FMT = {
    .grammar = {"fmt", "FILE...", .operand_is_optional = true, .has_many_operands = true,
                .options = OPTION_LIST(OPTION_CHECK)},
    .summary = "rewrite models in the standard style",
    .description = "Rewrites each FILE in the standard style, keeping its meaning and its comments. A folder "
                   "stands for the .prob files under it. With `-` or no FILE, it reads standard input and "
                   "prints the result. A file that does not parse is reported and left as it is.",
    .examples = {"prob fmt examples/coin.prob", "prob fmt --check examples",
                 "echo 'sample p~Beta(2,2)' | prob fmt"},
    .run = run_fmt,
};
