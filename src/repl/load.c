/* Commands that read, change and write the model's text and data. */
#include "repl/actions.h"
#include "workflow/export_parts.h"

#include <ctype.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

/* A path may be typed in quotes, or start at the home folder. */
static const char *read_path(Repl *repl, const char *typed) {
    size_t length = strlen(typed);
    bool quoted = length > 1 && strchr("\"'", *typed) && typed[length - 1] == *typed;
    const char *home = !strncmp(typed + quoted, "~/", 2) ? getenv("HOME") : NULL;
    size_t skipped = quoted + (home != NULL);
    Buffer path = {};
    buffer_format(&path, "%s%.*s", home ? home : "", (int)(length - skipped - quoted), typed + skipped);
    const char *kept = arena_string(&repl->arena, buffer_string(&path));
    buffer_free(&path);
    return kept;
}

static bool read_model(Repl *repl, Outline *outline, const char *path, Error *error) {
    Buffer text = {};
    bool read = buffer_read_file(&text, path, SOURCE_SIZE_LIMIT, error);
    if (read && strlen(buffer_string(&text)) < text.length) {
        error_set(error, NO_SPAN, "%s is neither a model nor a store", path);
        read = error_hint(error, "a model is text in UTF-8");
    }
    outline->file = outline->request.path = path;
    outline->request.extends_stored = false;
    outline->on_disk = outline->request.text = arena_string(&repl->arena, buffer_string(&text));
    buffer_free(&text);
    return read;
}

/* Only what the user adds to a stored model may import from the disk. */
static bool check_stands_alone(Run *run, Error *error) {
    Project project = {};
    bool opened = project_open_run(&project, run, NULL, error);
    error->span = error->related = NO_SPAN;
    project_close(&project);
    return opened;
}

static bool read_store(Repl *repl, Draft *draft, Outline *outline, int64_t number, Error *error) {
    ProjectRequest *request = &outline->request;
    Store *store = store_open(request->path, STORE_READ, error);
    if (!store)
        return false;
    VECTOR_PUSH(repl->stores, store);
    Run *run = outline->stored = run_open(store, number, error);
    if (!run)
        return false;
    VECTOR_PUSH(repl->runs, run);
    Recipe recipe;
    if (!run_recipe(run, NULL, &recipe, error))
        return false;
    request->extends_stored = true;
    request->path = recipe.source_count ? recipe.sources[0]->name : "";
    request->text = recipe.source_count ? recipe.sources[0]->text : "";
    outline->is_stored_model =
        !(request->data.count + request->set.count + request->forced.count + request->given.count);
    return (outline->is_stored_model || check_stands_alone(run, error)) &&
           draft_replay_draw(repl, draft, run, 0, 0, error);
}

static void display_loaded(Repl *repl) {
    const Outline *outline = repl->stage->draft.outline;
    const Text *unbound = stage_unbound(repl->stage);
    if (outline->stored && !outline->file) {
        const RunFacts *facts = run_facts(outline->stored);
        display_say(
            "Run %" PRId64 " of %s, at the start of chain 0, draw 0. `:draw CHAIN DRAW` opens another%s.",
            facts->number, facts->model, facts->divergences ? ", and `:divergence` a divergent one" : "");
    } else if (unbound) {
        display_say("Loaded %s. It needs data for `%s`: see `:help data`.", outline->file, unbound->bytes);
    } else {
        display_say("Loaded %s. `:step` walks through it, and `:infer` fits it.", outline->file);
    }
}

bool repl_load(Repl *repl, ProjectRequest request, int64_t run, Error *error) {
    Outline *outline = repl_blank_outline(repl);
    Draft draft = {.outline = outline, .mode = MODE_SCORE, .seed = repl->stage->draft.seed};
    outline->request = request;
    bool is_store = run || export_file_starts_with(request.path, "SQLite format 3");
    if (!(is_store ? read_store(repl, &draft, outline, run, error)
                   : read_model(repl, outline, request.path, error)) ||
        !repl_change(repl, draft, error))
        return false;
    repl->breakpoints.count = 0;
    display_loaded(repl);
    return true;
}

bool action_load(Repl *repl, const char *operand, Error *error) {
    return repl_load(repl, (ProjectRequest){.path = read_path(repl, operand), .encoding = repl->encoding},
                     RUN_LATEST, error);
}

/* The file that `:save` writes and `:reload` reads, or NULL. */
static const char *file_of(const Outline *outline) {
    return outline->saved->file ? outline->saved->file : outline->file;
}

bool action_reload(Repl *repl, const char *operand, Error *error) {
    (void)operand;
    Draft draft = repl_draft(repl);
    Outline *outline = repl_edit_outline(repl, &draft);
    const char *path = file_of(outline);
    if (!path && outline->stored && path_leads_to_model(outline->request.path))
        path = outline->request.path;
    if (!path) {
        error_set(error, NO_SPAN, "this model does not come from a file");
        return error_hint(error, "write it to one with `:save FILE`, or open one with `:load FILE`");
    }
    draft.position = 0;
    if (!read_model(repl, outline, path, error) || !repl_change(repl, draft, error))
        return false;
    display_loaded(repl);
    return true;
}

/* The bindings, and then `added` if it is given. It leaves out those that start with `dropped`, or if that is
 * `added` itself, those that equal it. */
static Strings rebind(Repl *repl, Strings bindings, const char *dropped, const char *added) {
    size_t compared = strlen(dropped) + (dropped == added);
    const char **items = ARENA_NEW(&repl->arena, const char *, bindings.count + 1);
    size_t count = 0;
    for (size_t index = 0; index < bindings.count; index++)
        if (strncmp(bindings.items[index], dropped, compared) != 0)
            items[count++] = bindings.items[index];
    if (added)
        items[count++] = added;
    return (Strings){items, count};
}

void repl_unbind(Repl *repl, ProjectRequest *request, const char *name) {
    Buffer start = {};
    buffer_format(&start, "%s=", name);
    request->data = rebind(repl, request->data, start.bytes, NULL);
    request->set = rebind(repl, request->set, start.bytes, NULL);
    buffer_free(&start);
}

static bool declares(const Program *program, const char *name) {
    for (size_t index = 0; index < program->inputs.count; index++)
        if (!strcmp(program->inputs.items[index]->name->bytes, name))
            return true;
    return false;
}

static bool looks_like_file(const char *path) {
    const char *dot = strrchr(path, '.');
    return !access(path, F_OK) ||
           (dot && (!strcasecmp(dot, ".csv") || !strcasecmp(dot, ".json") || !strcasecmp(dot, ".tsv")));
}

static void bind_name(Repl *repl, ProjectRequest *request, const char *operand, const char *equals) {
    const char *name = text_intern(&repl->texts, operand, strcspn(operand, " ="))->bytes;
    const char *value = equals + 1 + strspn(equals + 1, " ");
    const char *path = read_path(repl, value);
    bool is_file = looks_like_file(path);
    Buffer text = {};
    buffer_format(&text, "data %s", name);
    if (!declares(&repl->stage->project->program, name))
        request->text = repl_extended_text(repl, text.bytes);
    buffer_truncate(&text, 0);
    buffer_format(&text, "%s=%s", name, is_file ? path : value);
    const char *binding = arena_string(&repl->arena, text.bytes);
    repl_unbind(repl, request, name);
    Strings *bindings = is_file ? &request->data : &request->set;
    *bindings = rebind(repl, *bindings, binding, binding);
    buffer_free(&text);
}

static void list_data(const Repl *repl) {
    const Project *project = repl->stage->project;
    for (size_t index = 0; index < project->program.inputs.count; index++) {
        const Node *input = project->program.inputs.items[index];
        Value value = dataset_find(project->dataset, input->name);
        if (value.type == VALUE_TABLE) {
            Buffer columns = {};
            for (size_t column = 0; column < record_count(value); column++)
                buffer_format(&columns, "%s%s", column ? ", " : "", value.record->names[column]->bytes);
            display_line(repl, STYLE_PLAIN, "%s: a table of %zu rows: %s", input->name->bytes,
                         table_length(value), phrase_take(&columns).text);
        } else {
            display_line(repl, STYLE_PLAIN, "%s: %s", input->name->bytes,
                         value.type     ? value_describe(value).text
                         : input->count ? "its default"
                                        : "not bound");
        }
    }
    if (!project->program.inputs.count)
        display_say("The model has no data. `:data NAME=FILE` gives it some.");
}

bool action_data(Repl *repl, const char *operand, Error *error) {
    if (*operand) {
        Draft draft = repl_draft(repl);
        ProjectRequest *request = &repl_edit_outline(repl, &draft)->request;
        const char *path = read_path(repl, operand);
        const char *equals = project_find_equals(operand);
        if (equals && access(path, F_OK))
            bind_name(repl, request, operand, equals);
        else
            request->data = rebind(repl, request->data, path, path);
        if (!strcmp(path, "-"))
            return error_set(error, NO_SPAN,
                             "the prompt reads standard input, so data cannot come from there");
        bool builds = stop_is_last(&repl->stage->stop) && !draft.outline->file;
        draft.position = builds ? SIZE_MAX : 0;
        if (!repl_change(repl, draft, error))
            return false;
    }
    list_data(repl);
    if (*operand && repl->stage->stop.kind == STOP_ERROR)
        display_stop(repl);
    return true;
}

bool action_list(Repl *repl, const char *operand, Error *error) {
    (void)operand;
    (void)error;
    const Source *source = repl->stage->project->program.sources.items[0];
    const Stop *stop = &repl->stage->stop;
    Span here = stop->kind == STOP_SITE    ? stop->site.node->span
                : stop->kind == STOP_ERROR ? stop->error.span
                                           : NO_SPAN;
    uint32_t current = here.source && here.source == source ? span_position(here).line : 0;
    const char *line = source->text;
    for (uint32_t number = 1; *line; number++) {
        int length = (int)strcspn(line, "\r\n");
        display_line(repl, number == current ? STYLE_NAME : STYLE_PLAIN, "%c%3u%s%.*s",
                     number == current ? '>' : ' ', number, length ? "  " : "", length, line);
        line += strcspn(line, "\n");
        line += *line == '\n';
    }
    if (!source->length)
        display_say("The model is empty.");
    return true;
}

static bool may_replace(const Repl *repl, const char *path, Error *error) {
    const Outline *outline = repl->stage->draft.outline;
    Buffer held = {};
    if (access(path, F_OK))
        return true;
    bool known = buffer_read_file(&held, path, SOURCE_SIZE_LIMIT, error) &&
                 ((outline->on_disk && !strcmp(buffer_string(&held), outline->on_disk)) ||
                  (outline->saved->text && !strcmp(buffer_string(&held), outline->saved->text)));
    buffer_free(&held);
    if (known)
        return true;
    error_set(error, NO_SPAN, "%s exists, and holds something that this session has not loaded or saved",
              path);
    return error_hint(error, "choose another name, or remove the file first");
}

static void append_word(Buffer *command, const char *word) {
    bool plain = true;
    for (const char *next = word; *next; next++)
        plain &= isalnum((unsigned char)*next) || strchr("_-./=", *next);
    buffer_append_string(command, plain ? " " : " '");
    for (const char *next = word; *next; next++)
        buffer_append(command, *next == '\'' ? "'\\''" : next, *next == '\'' ? strlen("'\\''") : 1);
    buffer_append_string(command, plain ? "" : "'");
}

static void append_options(Buffer *command, const char *option, Strings values) {
    for (size_t index = 0; index < values.count; index++) {
        append_word(command, option);
        append_word(command, values.items[index]);
    }
}

static void display_command(const ProjectRequest *request, const char *path) {
    Buffer command = {};
    append_word(&command, path);
    append_options(&command, "--data", request->data);
    append_options(&command, "--encoding", (Strings){&request->encoding, request->encoding != NULL});
    append_options(&command, "--set", request->set);
    append_options(&command, "--do", request->forced);
    append_options(&command, "--given", request->given);
    fputs("Saved. To fit it: prob run", stdout);
    text_print(stdout, command.bytes, command.length);
    putchar('\n');
    buffer_free(&command);
}

bool action_save(Repl *repl, const char *operand, Error *error) {
    const Outline *outline = repl->stage->draft.outline;
    const char *path = *operand ? read_path(repl, operand) : file_of(outline);
    if (!path)
        return error_set(error, NO_SPAN, "this model has no file yet: write `:save FILE.prob`");
    Output output = {};
    bool saved = may_replace(repl, path, error) && output_open(&output, path, error);
    buffer_append_string(&output.text, outline->request.text);
    saved = saved && output_close(&output, error) && output_publish(&output, error);
    output_free(&output);
    if (!saved)
        return false;
    *outline->saved = (Saved){path, outline->request.text};
    display_command(&outline->request, path);
    if (outline->stored && repl->stage->project->program.inputs.count)
        display_say("The stored run's data is not in the file: give it again with `--data` or `--set`.");
    return true;
}

bool action_undo(Repl *repl, const char *operand, Error *error) {
    (void)operand;
    size_t count = repl->history.count;
    if (!count)
        return error_set(error, NO_SPAN, "there is nothing to undo");
    Draft undone = repl_draft(repl);
    if (!repl_change(repl, repl->history.items[count - 1], error))
        return false;
    repl->history.count = count - 1;
    const Outline *outline = repl->stage->draft.outline;
    display_say("Took back the last change to the %s.",
                undone.outline == outline                                     ? "choices"
                : strcmp(undone.outline->request.text, outline->request.text) ? "model"
                                                                              : "data");
    return true;
}

bool action_reset(Repl *repl, const char *operand, Error *error) {
    (void)operand;
    Draft blank = {repl_blank_outline(repl), MODE_SCORE, repl->stage->draft.seed, NULL, SIZE_MAX};
    if (!repl_change(repl, blank, error))
        return false;
    repl->breakpoints.count = repl->posterior.shown.count = 0;
    display_say("The model is empty; `:undo` brings it back.");
    return true;
}
