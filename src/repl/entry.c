/* Statements join the model's text, which is then parsed and walked as a whole. */
#include "repl/state.h"
#include "workflow/show.h"

#include <string.h>

enum { MOST_SITES_SHOWN = 8, FIRST_SITES_SHOWN = 4, LONGEST_VALUE = 2000 };

static bool starts_with_pure(const char *statements) {
    statements += strspn(statements, " \t");
    return !strncmp(statements, "pure", strlen("pure")) && strchr(" {([\t", statements[strlen("pure")]);
}

const char *repl_extended_text(Repl *repl, const char *statements) {
    const Program *program = &repl->stage->project->program;
    const Source *source = program->sources.items[0];
    const Node *body = program->main->body;
    const Node *last = body->count ? body->children[body->count - 1] : NULL;
    size_t cut = last && last->kind == NODE_PURE ? last->span.start : source->length;
    Buffer text = {0};
    buffer_append(&text, source->text, cut);
    buffer_format(&text, "%s%s\n%s", cut && source->text[cut - 1] != '\n' ? "\n" : "", statements,
                  starts_with_pure(statements) ? "" : source->text + cut);
    const char *kept = arena_string(&repl->arena, text.bytes);
    buffer_free(&text);
    return kept;
}

/* Those after the first `known`. */
static bool show_new_sites(Repl *repl, size_t known, Error *error) {
    Stage *stage = repl->stage;
    size_t last = stage->stop.position - 1;
    Stop stop = stepper_start(&stage->stepper);
    bool weighs = false;
    bool shown = true;
    for (size_t position = known + 1; shown && position <= last; position++) {
        if (last - known > MOST_SITES_SHOWN && position == known + 1 + FIRST_SITES_SHOWN) {
            display_line(repl, STYLE_FAINT, "… %zu more", last - position);
            position = last;
        }
        shown = stepper_seek(&stage->stepper, &stop, position, error);
        if (shown)
            display_site(repl, &stop);
        weighs |= stop.site.kind != SITE_SAMPLE;
    }
    stop_free(&stop);
    if (stage->stop.kind == STOP_ERROR)
        display_stop(repl);
    else if (shown && weighs)
        display_totals(&stage->stop);
    display_warnings(repl);
    return shown;
}

/* An error that the statements bring refuses them, unless it only lacks data or comes from an unlucky draw.
 */
static bool add_statements(Repl *repl, const char *text, Error *error) {
    Stop last;
    bool walked = stage_last(repl->stage, &last, error);
    size_t known = last.position - 1;
    bool was_sound = last.kind == STOP_END;
    stop_free(&last);
    if (!walked)
        return false;
    Draft draft = repl_draft(repl);
    repl_edit_outline(repl, &draft)->request.text = repl_extended_text(repl, text);
    draft.position = SIZE_MAX;
    if (!repl_try(repl, draft, error)) {
        if (error->note && strstr(error->message, "is defined twice"))
            error_hint(error,
                       "choose another name, or take the first back with `:undo`; `:list` shows the model");
        return false;
    }
    const Stop *end = &repl->trial->stop;
    if (was_sound && end->kind == STOP_ERROR && end->error.kind != ERROR_REJECTED &&
        !stage_unbound(repl->trial)) {
        *error = end->error;
        return false;
    }
    repl->trial->warnings_shown = repl->stage->warnings_shown;
    repl_commit(repl);
    return show_new_sites(repl, known, error);
}

static void print_value(Value value) {
    Buffer text = {0};
    show_value(&text, value);
    size_t length = text.length < LONGEST_VALUE ? text.length : LONGEST_VALUE;
    while (text_continues_character(text.bytes[length]))
        length--;
    text_print(stdout, text.bytes, length);
    if (length < text.length)
        printf("… (%s)", value_describe(value).text);
    putchar('\n');
    buffer_free(&text);
}

bool repl_enter(Repl *repl, const char *text, EntryKind kind, Error *error) {
    if (kind == ENTRY_STATEMENTS)
        return add_statements(repl, text, error);
    Value value;
    Pause pause = repl_evaluate(repl, text, &value, error);
    if (pause == PAUSE_AT_END)
        print_value(value);
    value_release(value);
    /* A call with effects is a statement, but while a run is paused nothing may change it unasked. */
    if (pause == PAUSE_AT_SITE && repl->stage->stop.kind == STOP_END &&
        repl->probe.program.main->body->children[0]->children[0]->kind == NODE_CALL)
        return add_statements(repl, text, error);
    return pause == PAUSE_AT_END;
}
