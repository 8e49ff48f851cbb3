/* A test script is a model whose comments say what to run and what must hold.

   On a line of their own:
     # run: COMMAND OPTIONS     runs `prob COMMAND script.prob OPTIONS --json`, which must succeed
     # run: every method ...    the same under `prior`, `run --method mh` and `run --method nuts`
     # run: each posterior ...  the same under the last two
     # shell: COMMAND           runs a shell command, which must succeed
     # refused: WORDS           the command on the line above must fail instead, with these words
     # expect: PATH = JSON      in its output; `a/b` is a path, and `+- 0.1` at the end is a tolerance
     # names: a, b[0]           exactly these variables or sites are in its output

   After code:
     EXPRESSION  # is JSON      its value
     CODE  # error: WORDS       an error on this line, with a hint
     CODE  # warning: WORDS     likewise a warning
     CODE  # accepted           neither

   The last three kinds of line are left out of the script but for one at a time, which is tried under the
   `run` above it, or under `prior` if there is none. WORDS are pieces of the message, parted by ` | `. A
   piece
   `^code` says that the message points at the first `code` in the line. */
#pragma once

#include "base/base.h"

typedef enum Mark {
    MARK_NONE,
    MARK_RUN,
    MARK_SHELL,
    MARK_REFUSED,
    MARK_EXPECT,
    MARK_NAMES,
    MARK_VALUE,
    MARK_ERROR, /* from here on, a line is tried alone */
    MARK_WARNING,
    MARK_ACCEPTED,
    MARK_COUNT,
} Mark;

typedef struct Line {
    size_t number;
    Mark mark;
    const char *code, *argument; /* before the mark, and after it */
} Line;

typedef struct Script {
    const char *path;
    Buffer text;
    VECTOR(Line) lines;
} Script;

Script script_read(const char *path);
void script_free(Script *script);

/* The script as a model, with the same line numbers. `tried` may be NULL. */
Buffer script_model(const Script *script, const Line *tried);
/* The script as a program for `prob eval`, which gives an array with the value of each `# is` line. */
Buffer script_values(const Script *script);
