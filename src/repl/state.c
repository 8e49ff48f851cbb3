#include "repl/state.h"

#include <ctype.h>
#include <errno.h>
#include <string.h>

Draft repl_draft(const Repl *repl) {
    Draft draft = repl->stage->draft;
    draft.position = repl->stage->stop.position;
    return draft;
}

Outline *repl_edit_outline(Repl *repl, Draft *draft) {
    Outline *outline = arena_copy(&repl->arena, draft->outline, 1, sizeof *outline);
    outline->is_stored_model = false;
    draft->outline = outline;
    return outline;
}

Outline *repl_blank_outline(Repl *repl) {
    Outline *outline = ARENA_NEW(&repl->arena, Outline, 1);
    outline->saved = ARENA_NEW(&repl->arena, Saved, 1);
    outline->request = (ProjectRequest){.path = "model", .text = "", .encoding = repl->encoding};
    return outline;
}

Choices *repl_new_table(Repl *repl) {
    Choices *choices = ARENA_NEW(&repl->arena, Choices, 1);
    VECTOR_PUSH(repl->tables, choices);
    return choices;
}

static void stage_free(Stage *stage, const Stage *survivor) {
    if (!stage)
        return;
    if (stage->stepper.marks.count) {
        stop_free(&stage->stop);
        stepper_close(&stage->stepper);
    }
    if (!survivor || survivor->project != stage->project) {
        project_close(stage->project);
        free(stage->project);
    }
    free(stage);
}

static bool open_outline(Project *project, const Outline *outline, Error *error) {
    if (!outline->stored)
        return project_open(project, &outline->request, error);
    return project_open_run(project, outline->stored, outline->is_stored_model ? NULL : &outline->request,
                            error);
}

bool repl_try(Repl *repl, Draft draft, Error *error) {
    stage_free(repl->trial, repl->stage);
    Stage *trial = repl->trial = NEW(Stage, 1);
    bool same_model = repl->stage && repl->stage->draft.outline == draft.outline;
    trial->draft = draft;
    if (draft.kept && (!repl->stage || draft.kept != repl->stage->draft.kept))
        choices_move_texts(draft.kept, &repl->texts);
    trial->project = same_model ? repl->stage->project : NEW(Project, 1);
    trial->warnings_shown = same_model ? repl->stage->warnings_shown : 0;
    if (!same_model && !open_outline(trial->project, draft.outline, error))
        return false;
    trial->project->problem.model.stop = repl->interrupted;
    stepper_open(&trial->stepper, &trial->project->problem,
                 (Direction){draft.seed, draft.mode == MODE_PRIOR,
                             draft.mode == MODE_REPLAY ? draft.kept : NULL, &trial->project->interner});
    trial->stop = stepper_start(&trial->stepper);
    return (draft.mode != MODE_PRIOR || stepper_redraw(&trial->stepper, error)) &&
           stepper_seek(&trial->stepper, &trial->stop, draft.position, error);
}

void repl_commit(Repl *repl) {
    if (repl->stage)
        VECTOR_PUSH(repl->history, repl_draft(repl));
    stage_free(repl->stage, repl->trial);
    repl->stage = repl->trial;
    repl->trial = NULL;
}

bool repl_change(Repl *repl, Draft draft, Error *error) {
    if (!repl_try(repl, draft, error))
        return false;
    repl_commit(repl);
    return true;
}

void repl_tidy(Repl *repl) {
    stage_free(repl->trial, repl->stage);
    repl->trial = NULL;
    probe_free(&repl->probe);
}

void repl_close(Repl *repl) {
    repl_tidy(repl);
    metropolis_free(repl->metropolis);
    posterior_free(&repl->posterior);
    stage_free(repl->stage, NULL);
    for (size_t index = 0; index < repl->tables.count; index++)
        choices_free(repl->tables.items[index]);
    for (size_t index = 0; index < repl->runs.count; index++)
        run_close(repl->runs.items[index]);
    for (size_t index = 0; index < repl->stores.count; index++)
        store_close(repl->stores.items[index]);
    free(repl->tables.items);
    free(repl->runs.items);
    free(repl->stores.items);
    free(repl->history.items);
    free(repl->breakpoints.items);
    interner_free(&repl->texts);
    arena_free(&repl->arena);
}

bool stage_last(Stage *stage, Stop *last, Error *error) {
    *last = stop_copy(&stage->stop);
    return stepper_seek(&stage->stepper, last, SIZE_MAX, error);
}

const Text *stage_unbound(const Stage *stage) {
    const Program *program = &stage->project->program;
    for (size_t index = 0; index < program->inputs.count; index++) {
        const Node *input = program->inputs.items[index];
        if (!input->count && !dataset_find(stage->project->dataset, input->name).type)
            return input->name;
    }
    return NULL;
}

bool repl_parse_probe(Repl *repl, Probe *probe, const char *text, Error *error) {
    Project *project = repl->stage->project;
    return probe_parse(probe, &project->program, &project->interner, (Source){"input", text, strlen(text)},
                       error);
}

Pause repl_evaluate(Repl *repl, const char *text, Value *value, Error *error) {
    const Stop *stop = &repl->stage->stop;
    *value = NO_VALUE;
    if (!repl_parse_probe(repl, &repl->probe, text, error))
        return PAUSE_AT_ERROR;
    Pause pause = stop_evaluate(stop, &repl->probe, value, error);
    if (pause == PAUSE_AT_ERROR && strstr(error->message, "has no value here"))
        error_hint(error, "%s",
                   stop->kind == STOP_ERROR
                       ? "the run stops at an error before it is defined; `:where` shows that"
                   : stop->kind == STOP_END
                       ? "it belongs to a loop, a function or a branch that the run is not in; "
                         "`:back` or `:break` can take you there"
                       : "the run is paused where it is not defined; `:step` and `:continue` go on");
    return pause;
}

bool repl_read_number(const char **text, const char *what, uint64_t *number, Error *error) {
    char *end = NULL;
    errno = 0;
    *number = strtoull(*text, &end, 10);
    if (!isdigit((unsigned char)**text) || errno || (*end && *end != ' '))
        return **text ? error_set(error, NO_SPAN, "%s must be a whole number, not `%s`", what, *text)
                      : error_set(error, NO_SPAN, "%s is missing", what);
    *text = end + strspn(end, " ");
    return true;
}

bool repl_read_count(const char *text, const char *what, uint64_t *number, Error *error) {
    if (*text && !repl_read_number(&text, what, number, error))
        return false;
    return !*text || error_set(error, NO_SPAN, "expected nothing after %s, but found `%s`", what, text);
}
