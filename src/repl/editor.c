#include "repl/editor.h"

#include <errno.h>
#include <histedit.h>
#include <string.h>

enum { HISTORY_LINES = 1000, MOST_LISTED = 60, EDITING_BYTES = 1 << 20 };

struct Editor {
    Repl *repl;
    EditLine *terminal; /* NULL for a pipe */
    History *history;
    Buffer history_path;
    const char *prompt;
    bool cancelled;
    Rescue rescue;
};

static Editor *editor_of(EditLine *terminal) {
    void *editor = NULL;
    el_get(terminal, EL_CLIENTDATA, &editor);
    return editor;
}

static char *give_prompt(EditLine *terminal) {
    return (char *)editor_of(terminal)->prompt;
}

static unsigned char cancel(EditLine *terminal, wint_t key) {
    (void)key;
    editor_of(terminal)->cancelled = true;
    return CC_EOF;
}

static void list_words(const Words *words) {
    Buffer text = {};
    for (size_t index = 0; index < words->count && index < MOST_LISTED; index++)
        buffer_format(&text, "%s ", words->items[index]);
    if (words->count > MOST_LISTED)
        buffer_format(&text, "… %zu more", words->count - MOST_LISTED);
    putchar('\n');
    display_say("%s", text.bytes);
    buffer_free(&text);
}

static unsigned char offer(EditLine *terminal, const Completions *completions) {
    const Words *words = &completions->words;
    if (!words->count)
        return CC_ERROR;
    const char *first = words->items[0];
    size_t typed = strlen(completions->word);
    size_t shared = typed;
    while (first[shared] && first[shared] == words->items[words->count - 1][shared])
        shared++;
    while (text_continues_character(first[shared]))
        shared--;
    if (shared == typed && words->count > 1) {
        list_words(words);
        return CC_REDISPLAY;
    }
    Buffer rest = {};
    buffer_format(&rest, "%.*s%s", (int)(shared - typed), first + typed,
                  words->count == 1 && *first == ':' ? " " : "");
    el_insertstr(terminal, buffer_string(&rest));
    buffer_free(&rest);
    return CC_REFRESH;
}

/* With nothing before it, a tab indents, as it does in pasted text. */
static unsigned char complete(EditLine *terminal, wint_t key) {
    (void)key;
    const LineInfo *line = el_line(terminal);
    char *text = memory_check(strndup(line->buffer, (size_t)(line->cursor - line->buffer)));
    unsigned char outcome = CC_REFRESH;
    Completions completions = {};
    if (text[strspn(text, " ")])
        completions_find(&completions, editor_of(terminal)->repl, text);
    if (completions.word && (*completions.word || *text == ':'))
        outcome = offer(terminal, &completions);
    else
        el_insertstr(terminal, "  ");
    completions_free(&completions);
    free(text);
    return outcome;
}

/* libedit does not survive every failed allocation, so memory must run out before it is called. */
static void check_room(void) {
    free(memory_resize(NULL, EDITING_BYTES, 1));
}

static void restore_terminal(void *terminal) {
    el_reset(terminal);
}

static void open_terminal(Editor *editor) {
    check_room();
    EditLine *terminal = editor->terminal = memory_check(el_init("prob", stdin, stdout, stderr));
    rescue_add(&editor->rescue, restore_terminal, terminal);
    HistEvent event;
    editor->history = memory_check(history_init());
    history(editor->history, &event, H_SETSIZE, HISTORY_LINES);
    history(editor->history, &event, H_SETUNIQUE, 1);
    if (getenv("HOME")) {
        buffer_format(&editor->history_path, "%s/.prob_history", getenv("HOME"));
        history(editor->history, &event, H_LOAD, editor->history_path.bytes);
    }
    el_set(terminal, EL_CLIENTDATA, editor);
    el_set(terminal, EL_PROMPT, give_prompt);
    el_set(terminal, EL_EDITOR, "emacs");
    el_set(terminal, EL_HIST, history, editor->history);
    el_set(terminal, EL_SIGNAL, 1);
    /* The narrow form of this call leaks its two texts. */
    el_wset(terminal, EL_ADDFN, L"prob-complete", L"Complete a name", complete);
    el_wset(terminal, EL_ADDFN, L"prob-cancel", L"Drop the entry", cancel);
    /* While a line is edited, Ctrl-C is a key and no signal. */
    el_set(terminal, EL_SETTY, "-d", "-intr", NULL);
    static const char *const KEYS[][2] = {
        {"^I", "prob-complete"},           {"^C", "prob-cancel"},
        {"^R", "em-inc-search-prev"},      {"^W", "ed-delete-prev-word"},
        {"\\e[3~", "ed-delete-next-char"}, {"\\e[1;5C", "em-next-word"},
        {"\\e[1;5D", "ed-prev-word"},
    };
    for (size_t index = 0; index < COUNT_OF(KEYS); index++)
        el_set(terminal, EL_BIND, KEYS[index][0], KEYS[index][1], NULL);
    el_source(terminal, NULL);
}

Editor *editor_open(Repl *repl) {
    Editor *editor = NEW(Editor, 1);
    editor->repl = repl;
    if (repl->interactive)
        open_terminal(editor);
    return editor;
}

void editor_close(Editor *editor) {
    if (editor->terminal) {
        rescue_remove(&editor->rescue);
        el_end(editor->terminal);
        history_end(editor->history);
    }
    buffer_free(&editor->history_path);
    free(editor);
}

static void append_line(Buffer *line, const char *text) {
    size_t length = strlen(text);
    while (length && strchr("\r\n", text[length - 1]))
        length--;
    buffer_append(line, text, length);
}

static Reading read_pipe(Buffer *line) {
    char *text = NULL;
    size_t capacity = 0;
    errno = 0;
    bool read = getline(&text, &capacity, stdin) >= 0;
    if (!read && errno == ENOMEM)
        rescue_out_of_memory();
    if (read)
        append_line(line, text + text_mark_length(text));
    free(text);
    return read ? READ_LINE : READ_END;
}

static void remember(Editor *editor, const char *line) {
    HistEvent event;
    if (!line[strspn(line, " ")])
        return;
    history(editor->history, &event, H_ENTER, line);
    if (editor->history_path.length)
        history(editor->history, &event, H_SAVE, editor->history_path.bytes);
}

Reading editor_read(Editor *editor, const char *prompt, Buffer *line) {
    fflush(stdout);
    if (!editor->terminal)
        return read_pipe(line);
    editor->prompt = prompt;
    editor->cancelled = false;
    check_room();
    el_resize(editor->terminal);
    int count = 0;
    errno = 0;
    const char *text = el_gets(editor->terminal, &count);
    if (errno == ENOMEM)
        rescue_out_of_memory();
    if (!text || editor->cancelled) {
        bool cancelled = editor->cancelled || (count < 0 && errno == EINTR);
        puts(cancelled ? "^C" : "");
        return cancelled ? READ_CANCELLED : READ_END;
    }
    size_t start = line->length;
    append_line(line, text);
    remember(editor, buffer_string(line) + start);
    return READ_LINE;
}
