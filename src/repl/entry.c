/* Statements join the model's text, which is then parsed and walked as a whole. */
#include "repl/state.h"
#include "workflow/show.h"

#include <string.h>

enum { MOST_SITES_SHOWN = 8, FIRST_SITES_SHOWN = 4, LONGEST_VALUE = 2000 };

static bool starts_with_pure(const char *statements) {
    statements += strspn(statements, " \t");
    return !strncmp(statements, "pure", strlen("pure")) && strchr(" {([\t", statements[strlen("pure")]);
}

static Edit splice(Repl *repl, size_t start, const char *before, const char *inserted, const char *after,
                   size_t end) {
    const char *old = repl->stage->project->program.sources.items[0]->text;
    Buffer text = {};
    buffer_format(&text, "%.*s%s%s", (int)start, old, before, inserted);
    Edit edit = {.end = text.length};
    buffer_format(&text, "%s%s", after, old + end);
    edit.text = arena_string(&repl->arena, text.bytes);
    buffer_free(&text);
    return edit;
}

static Edit extend(Repl *repl, const char *statements) {
    const Program *program = &repl->stage->project->program;
    const Source *source = program->sources.items[0];
    const Node *body = program->main->body;
    const Node *last = body->count ? body->children[body->count - 1] : NULL;
    size_t cut = last && last->kind == NODE_PURE ? last->span.start : source->length;
    return splice(repl, cut, cut && source->text[cut - 1] != '\n' ? "\n" : "", statements, "\n",
                  starts_with_pure(statements) ? source->length : cut);
}

const char *repl_extended_text(Repl *repl, const char *statements) {
    return extend(repl, statements).text;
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

/* An error that the edit brings refuses it, unless it only lacks data or comes from an unlucky draw.
   `*known` is lowered to the number of sites that the run had. */
static bool apply_edit(Repl *repl, Edit edit, size_t *known, Error *error) {
    Stop last;
    bool walked = stage_last(repl->stage, &last, error);
    *known = last.position - 1 < *known ? last.position - 1 : *known;
    bool was_sound = last.kind == STOP_END;
    stop_free(&last);
    Draft draft = repl_draft(repl);
    ProjectRequest *request = &repl_edit_outline(repl, &draft)->request;
    request->text = edit.text;
    if (edit.unbinds)
        repl_unbind(repl, request, edit.unbinds);
    draft.position = SIZE_MAX;
    if (!walked || !repl_try(repl, draft, error))
        return false;
    const Stop *end = &repl->trial->stop;
    if (was_sound && end->kind == STOP_ERROR && end->error.kind != ERROR_REJECTED &&
        !stage_unbound(repl->trial)) {
        *error = end->error;
        return false;
    }
    repl->trial->warnings_shown = repl->stage->warnings_shown;
    repl_commit(repl);
    repl->latest = (Insertion){edit.end, *known};
    return true;
}

/* Later definitions move up only if the new one does not work without them. */
static bool redefine(Repl *repl, const Node *former, Span definition, Error *error) {
    uint32_t line = span_position(former->span).line;
    size_t known = 0;
    Edit plain = repl_redefine(repl, former, definition, false);
    Edit moved = repl_redefine(repl, former, definition, true);
    if (former->kind == NODE_DATA && strcspn(definition.source->text, "=~") < definition.end)
        plain.unbinds = moved.unbinds = former->name->bytes;
    bool in_place = apply_edit(repl, plain, &known, error);
    if (!in_place && (error->kind == ERROR_INTERRUPTED || moved.end == plain.end ||
                      !apply_edit(repl, moved, &known, error)))
        return false;
    display_say("Replaced the definition on line %u%s; `:undo` brings it back.", line,
                in_place ? "" : ", and moved those that it uses above it");
    return show_new_sites(repl, known, error);
}

static bool add_statements(Repl *repl, const char *text, Error *error) {
    Source source = {"input", text, strlen(text)};
    Span definition;
    const Node *former = entry_redefines(&source, &repl->stage->project->program, &definition);
    if (former)
        return redefine(repl, former, definition, error);
    size_t known = SIZE_MAX;
    return apply_edit(repl, extend(repl, text), &known, error) && show_new_sites(repl, known, error);
}

bool repl_continue_entry(Repl *repl, Insertion latest, const char *text, Error *error) {
    return apply_edit(repl, splice(repl, latest.end, "\n", text, "", latest.end), &latest.known, error) &&
           show_new_sites(repl, latest.known, error);
}

static void print_value(Value value) {
    Buffer text = {};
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
