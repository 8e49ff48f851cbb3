/* Reads lines: with editing, history and completion at a terminal, and plainly from a pipe. */
#pragma once

#include "repl/state.h"

typedef struct Editor Editor;

typedef enum Reading { READ_LINE, READ_CANCELLED, READ_END } Reading;

Editor *editor_open(Repl *repl);
void editor_close(Editor *editor);
/* Appends a line, without its end. */
Reading editor_read(Editor *editor, const char *prompt, Buffer *line);

/* Starts zeroed. The words are distinct and in order. */
typedef struct Completions {
    const char *word; /* the end of the line, which each of the words starts with */
    Interner seen;
    Words words;
} Completions;

/* `line` ends at the cursor. */
void completions_find(Completions *completions, Repl *repl, const char *line);
void completions_free(Completions *completions);
