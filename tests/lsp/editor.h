/* An editor that calls the server directly, in a scratch folder. JSON is written with ' for ". */
#pragma once

#include "../support/shell.h"
#include "lsp/lsp.h"

#include <criterion/criterion.h>
#include <string.h>

/* It owns all that its functions return. */
typedef struct Editor {
    Shell shell;
    Server *server;
    json_t *kept;
    json_t *diagnostics; /* the latest, by URI */
    const char *uri;     /* of the document that was opened last */
    json_t *cursor;
} Editor;

/* With NULL, the server is not initialized. */
Editor editor_start(const char *capabilities);
void editor_stop(Editor *editor);

json_t *editor_json(Editor *editor, const char *text);
/* These give the messages that follow. editor_notify takes `parameters`. */
json_t *editor_send(Editor *editor, const char *message);
json_t *editor_notify(Editor *editor, const char *method, json_t *parameters);
/* Opens a URI or a file of the folder. A `@` in the text is left out, and sets the cursor. */
void editor_open(Editor *editor, const char *name, const char *text);
/* Takes `changes`. */
void editor_change(Editor *editor, json_t *changes);
json_t *editor_position(const char *text, size_t offset);
/* The result of a textDocument/ request at the cursor, or else its error. `more` adds parameters. */
json_t *editor_ask(Editor *editor, const char *method, const char *more);
json_t *editor_diagnostics(Editor *editor, const char *name);

/* As JSON without quotes, with ranges as LINE:COLUMN-LINE:COLUMN and URIs from the folder. */
const char *editor_show(Editor *editor, const json_t *value);
#define EXPECT_SHOWN(editor, value, expected)                                                                \
    do {                                                                                                     \
        const char *shown = editor_show(editor, value);                                                      \
        cr_expect(!strcmp(shown, expected), "gave %s\n not %s", shown, expected);                            \
    } while (0)

typedef struct Exchange {
    const char *text, *answer;
} Exchange;

/* Opens each text as model.prob, and asks. With no method, the answer is the diagnostics. */
void expect_answers(const char *method, const char *more, const Exchange *exchanges, size_t count);
