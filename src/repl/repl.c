/* The loop that gathers lines into entries and performs them. */
#include "base/version.h"
#include "repl/actions.h"
#include "repl/editor.h"

#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* Prints the error, if there is one, before what it points into is freed. */
static bool conclude(Repl *repl, bool succeeded, const Error *error) {
    if (!succeeded && error->kind == ERROR_INTERRUPTED)
        display_say("Interrupted.");
    else if (!succeeded)
        display_error("error", error);
    repl_tidy(repl);
    return succeeded;
}

/* What newcomers type for a command, which counts only where it means nothing else. */
static const char *command_for_word(const Repl *repl, const char *word) {
    static const char *const WORDS[][2] = {{"help", ":help"}, {"?", ":help"},      {"exit", ":quit"},
                                           {"quit", ":quit"}, {"exit()", ":quit"}, {"quit()", ":quit"}};
    if (text_find(&repl->stage->project->interner, word, strcspn(word, "(")))
        return word;
    for (size_t index = 0; index < COUNT_OF(WORDS); index++)
        if (!strcmp(word, WORDS[index][0]))
            return WORDS[index][1];
    return word;
}

static bool perform(Repl *repl, const char *entry, EntryKind kind) {
    Error error = {};
    const char *start = command_for_word(repl, entry + strspn(entry, " \t"));
    const Action *repeated = repl->repeated;
    repl->repeated = NULL;
    if (!*start && repeated && repl->interactive)
        start = repeated->name;
    if (kind == ENTRY_BLANK && *start != ':')
        return true;
    Insertion latest = repl->latest;
    repl->latest = (Insertion){};
    if (latest.end && entry_continues((Source){"input", entry, strlen(entry)}))
        return conclude(repl, repl_continue_entry(repl, latest, entry, &error), &error);
    if (*start == ':')
        return conclude(repl, action_perform(repl, start, &error), &error);
    return conclude(repl, repl_enter(repl, entry, kind, &error), &error);
}

static EntryKind classify(const Buffer *entry) {
    const char *text = buffer_string(entry);
    return text[strspn(text, " \t")] == ':' ? ENTRY_BLANK
                                            : entry_classify((Source){"input", text, entry->length});
}

/* Returns whether every entry succeeded. Ctrl-C ends a script, but at a terminal only the entry. */
static bool read_entries(Repl *repl) {
    Editor *editor = editor_open(repl);
    Buffer entry = {};
    bool sound = true;
    while (!repl->ending && (repl->interactive || !atomic_load(repl->interrupted))) {
        Reading reading = editor_read(editor, entry.length ? "  ... " : "prob> ", &entry);
        EntryKind kind = classify(&entry);
        if (reading == READ_LINE && kind == ENTRY_UNFINISHED) {
            buffer_append_string(&entry, "\n");
            continue;
        }
        repl->ending = reading == READ_END;
        if (reading == READ_LINE || (repl->ending && entry.length))
            sound &= perform(repl, buffer_string(&entry), kind == ENTRY_UNFINISHED ? ENTRY_STATEMENTS : kind);
        buffer_truncate(&entry, 0);
        if (repl->interactive)
            atomic_store(repl->interrupted, false);
    }
    buffer_free(&entry);
    editor_close(editor);
    return sound;
}

/* With no model, each named binding declares its name. */
static bool start(Repl *repl, const ReplRequest *request, Error *error) {
    const ProjectRequest *project = &request->project;
    if (!repl_change(repl, (Draft){repl_blank_outline(repl), MODE_SCORE, request->seed, NULL, SIZE_MAX},
                     error))
        return false;
    if (project->path)
        return repl_load(repl, *project, request->run, error);
    for (size_t index = 0; index < project->data.count; index++)
        if (!action_data(repl, project->data.items[index], error))
            return false;
    for (size_t index = 0; index < project->set.count; index++)
        if (!action_data(repl, project->set.items[index], error))
            return false;
    return true;
}

bool repl_run(const ReplRequest *request) {
    Repl repl = {.interrupted = request->interrupted,
                 .encoding = request->project.encoding,
                 .interactive = isatty(STDIN_FILENO) && isatty(STDOUT_FILENO),
                 .coloured = terminal_has_colour(stdout)};
    Error error = {};
    if (repl.interactive)
        display_say("Prob " PROB_VERSION ", seed %" PRIu64
                    ". Type a statement or an expression; `:help` lists the commands.",
                    request->seed);
    bool sound = conclude(&repl, start(&repl, request, &error), &error);
    repl.history.count = 0;
    sound = sound && (read_entries(&repl) || repl.interactive);
    repl_close(&repl);
    return sound;
}
