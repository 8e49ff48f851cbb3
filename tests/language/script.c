#include "script.h"

#include <criterion/criterion.h>
#include <string.h>

static const char *const MARKS[MARK_COUNT] = {
    [MARK_RUN] = "# run: ",       [MARK_SHELL] = "# shell: ",     [MARK_REFUSED] = "# refused: ",
    [MARK_EXPECT] = "# expect: ", [MARK_NAMES] = "# names: ",     [MARK_VALUE] = "# is ",
    [MARK_ERROR] = "# error: ",   [MARK_WARNING] = "# warning: ", [MARK_ACCEPTED] = "# accepted",
};

static Line read_line(char *text, size_t number) {
    for (Mark mark = MARK_NONE + 1; mark < MARK_COUNT; mark++) {
        char *found = strstr(text, MARKS[mark]);
        if (found) {
            *found = '\0';
            return (Line){number, mark, text, found + strlen(MARKS[mark])};
        }
    }
    return (Line){number, MARK_NONE, text, ""};
}

Script script_read(const char *path) {
    Script script = {.path = path};
    Error error;
    cr_assert(buffer_read_file(&script.text, path, SIZE_MAX, &error), "%s", error.message);
    char *rest = script.text.bytes;
    for (char *text = strsep(&rest, "\n"); text; text = strsep(&rest, "\n")) {
        Line line = read_line(text, script.lines.count + 1);
        VECTOR_PUSH(script.lines, line);
    }
    return script;
}

void script_free(Script *script) {
    buffer_free(&script->text);
    free(script->lines.items);
}

Buffer script_model(const Script *script, const Line *tried) {
    Buffer model = {};
    for (size_t index = 0; index < script->lines.count; index++) {
        const Line *line = &script->lines.items[index];
        buffer_format(&model, "%s\n", line->mark == MARK_NONE || line == tried ? line->code : "");
    }
    return model;
}

Buffer script_values(const Script *script) {
    Buffer program = {};
    size_t count = 0;
    for (size_t index = 0; index < script->lines.count; index++) {
        const Line *line = &script->lines.items[index];
        if (line->mark == MARK_VALUE)
            buffer_format(&program, "let shown[%zu] = %s\n", count++, line->code);
        else
            buffer_format(&program, "%s\n", line->mark == MARK_NONE ? line->code : "");
    }
    buffer_append_string(&program, "shown");
    return program;
}
