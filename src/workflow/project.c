#include "workflow/project.h"

#include <ctype.h>
#include <string.h>
#include <unistd.h>

typedef struct Assignment {
    const char *name;
    const char *right;
} Assignment;

const char *project_find_equals(const char *text) {
    for (size_t depth = 0; *text; text++) {
        if (*text == '=' && !depth)
            return text;
        depth += *text == '[';
        depth -= *text == ']' && depth;
    }
    return NULL;
}

static bool split(Project *project, const char *option, const char *text, Assignment *parts, Error *error) {
    const char *equals = project_find_equals(text);
    const char *start = text + strspn(text, " ");
    if (!equals || equals == start || !equals[1]) {
        error_set(error, NO_SPAN, "%s needs a name, `=` and a value, but got `%s`", option, text);
        error_hint(error, "quote it if it has spaces, as in %s 'x=[1, 2]'", option);
        error_mark(error, ERROR_USAGE);
        return false;
    }
    size_t length = (size_t)(equals - start);
    while (start[length - 1] == ' ')
        length--;
    *parts = (Assignment){text_intern(&project->interner, start, length)->bytes, equals + 1};
    return true;
}

static Environment environment_of(Project *project) {
    return (Environment){&project->interner, global_count(), global_name, NULL};
}

static bool refuse_effect(Handler *self, const Site *site, Value *reply, Error *error) {
    (void)self;
    (void)reply;
    error_set(error, site->node->span, "an expression cannot sample, observe or weigh");
    return error_hint(error, "put this in a model file, and use `prob prior` or `prob run`");
}

static bool evaluate(Project *project, const Model *model, Value *value, Error *error) {
    World world;
    world_open(&world, model, NULL);
    Walker walker = walker_start(&world);
    bool done = walker_run(&walker, &(Handler){refuse_effect}, error);
    *value = done ? value_freeze(&project->arena, walker_result(&walker)) : NO_VALUE;
    walker_free(&walker);
    world_close(&world);
    return done;
}

bool project_evaluate(Project *project, Value *value, Error *error) {
    return evaluate(project, &project->problem.model, value, error);
}

/* As a source's name and a value's origin: "--set y". */
static Phrase name_assignment(const char *option, Assignment parts) {
    Buffer text = {};
    buffer_format(&text, "%s %s", option, parts.name);
    return phrase_take(&text);
}

/* A run stores its interventions as text, which must then stand alone. */
static bool refuse_import(Importer *self, const char *path, Buffer *text, Error *error) {
    (void)self;
    (void)text;
    error_set(error, NO_SPAN, "this value cannot import %s", path);
    return error_hint(error, "only a model imports files");
}

static bool evaluate_right(Project *project, const char *option, Assignment parts, Value *value,
                           Error *error) {
    Program *program = ARENA_NEW(&project->arena, Program, 1);
    VECTOR_PUSH(project->expressions, program);
    Environment environment = environment_of(project);
    environment.importer = &(Importer){refuse_import};
    Phrase name = name_assignment(option, parts);
    Source source = {name.text, parts.right, strlen(parts.right)};
    if (!program_parse_expression(program, &environment, source, error)) {
        /* A shell has probably eaten the quotes. */
        if (isalpha((unsigned char)*parts.right) && !strpbrk(parts.right, "([\""))
            error_hint(error, "for text, write '%s=\"%s\"'; for a truth value, true or false", parts.name,
                       parts.right);
        return false;
    }
    Model model = project->problem.model;
    model.program = program;
    return evaluate(project, &model, value, error);
}

bool project_add_choice(Project *project, Choices *choices, const char *option, const char *assignment,
                        Error *error) {
    Assignment parts;
    Value value;
    return split(project, option, assignment, &parts, error) &&
           evaluate_right(project, option, parts, &value, error) &&
           choices_add(choices, parts.name, value, error);
}

/* A file's name may hold `=` too. */
static bool names_a_file(const char *text) {
    return !project_find_equals(text) || text[strcspn(text, "/=[")] == '/' || !access(text, F_OK);
}

bool project_add_choices(Project *project, Choices *choices, const char *option, const char *text,
                         Error *error) {
    if (!names_a_file(text))
        return project_add_choice(project, choices, option, text, error);
    Dataset *file = dataset_new(&project->interner, NULL);
    VECTOR_PUSH(project->side_files, file);
    const Text *name = text_intern_string(&project->interner, option);
    if (dataset_load_whole(file, text, name, error)) {
        Value object = dataset_find(file, name);
        bool added = object.type == VALUE_RECORD;
        if (!added)
            error_set(error, NO_SPAN, "%s does not hold a JSON object", text);
        for (size_t index = 0; added && index < record_count(object); index++)
            added =
                choices_add(choices, object.record->names[index]->bytes, record_item(object, index), error);
        if (added)
            return true;
    }
    if (!error->hint[0])
        error_hint(error, "%s takes ADDRESS=EXPR, or a JSON file such as {\"p\": 0.5}", option);
    return false;
}

static bool hint_inputs(const Program *program, Error *error) {
    if (!program->inputs.count)
        return error_hint(error, "the model takes no data; declare an input with `data NAME`");
    Buffer names = {};
    for (size_t index = 0; index < program->inputs.count; index++)
        buffer_format(&names, "%s`%s`", index ? ", " : "", program->inputs.items[index]->name->bytes);
    return error_hint(error, "the model's data: %s", phrase_take(&names).text);
}

static const Text *find_input(const Program *program, const char *option, const char *name, Error *error) {
    Suggestion nearest = {.word = name};
    for (size_t index = 0; index < program->inputs.count; index++) {
        const Text *input = program->inputs.items[index]->name;
        if (!strcmp(input->bytes, name))
            return input;
        suggestion_offer(&nearest, input->bytes);
    }
    error_set(error, NO_SPAN, "%s names `%s`, but the model has no such data", option, name);
    if (nearest.best)
        error_hint(error, "did you mean `%s`?", nearest.best);
    else
        hint_inputs(program, error);
    return NULL;
}

bool project_binds_anew(const Project *project, const Text *name) {
    Value value = dataset_find(project->dataset, name);
    Value stored = project->stored ? dataset_find(project->stored, name) : NO_VALUE;
    return !value_identical(value, stored) || value.cell != stored.cell;
}

static size_t count_bound_anew(const Project *project) {
    size_t count = 0;
    for (size_t index = 0; index < project->program.inputs.count; index++)
        count += project_binds_anew(project, project->program.inputs.items[index]->name);
    return count;
}

static bool bind_file_names(Project *project, const char *path, Error *error) {
    const Program *program = &project->program;
    const Text **wanted = ARENA_NEW(&project->arena, const Text *, program->inputs.count);
    for (size_t index = 0; index < program->inputs.count; index++)
        wanted[index] = program->inputs.items[index]->name;
    size_t before = count_bound_anew(project);
    if (!dataset_load_names(project->dataset, path, wanted, program->inputs.count, error))
        return false;
    if (count_bound_anew(project) > before)
        return true;
    const char *offered = dataset_offered_names(project->dataset);
    error_set(error, NO_SPAN, "%s has no column or key that the model names as data%s%s", path,
              *offered ? "; it has " : "", offered);
    hint_inputs(program, error);
    if (program->inputs.count) {
        Error plain = *error;
        error_hint(error, "%s; to bind the whole file to one name, write --data %s=%s", plain.hint,
                   wanted[0]->bytes, path);
        error_locate(error, program->inputs.items[0]->span);
    }
    return false;
}

static bool bind_file(Project *project, const char *text, Error *error) {
    if (names_a_file(text))
        return bind_file_names(project, text, error);
    Assignment parts;
    if (!split(project, "--data", text, &parts, error))
        return false;
    const Text *name = find_input(&project->program, "--data", parts.name, error);
    return name && dataset_load_whole(project->dataset, parts.right, name, error);
}

static bool bind_expression(Project *project, const char *text, Error *error) {
    Assignment parts;
    if (!split(project, "--set", text, &parts, error))
        return false;
    const Text *name = find_input(&project->program, "--set", parts.name, error);
    Value value;
    return name && evaluate_right(project, "--set", parts, &value, error) &&
           dataset_bind(project->dataset, name, value, name_assignment("--set", parts).text, error);
}

static bool parse_file(Project *project, const ProjectRequest *request, Importer *importer, Error *error) {
    const char *path = request->path;
    Environment environment = environment_of(project);
    environment.importer = importer;
    Buffer text = {};
    buffer_append_string(&text, request->text ? request->text : "");
    bool parsed = (request->text || buffer_read_file(&text, path, SOURCE_SIZE_LIMIT, error)) &&
                  program_parse(&project->program, &environment,
                                (Source){path, buffer_string(&text), text.length}, error);
    buffer_free(&text);
    return parsed;
}

static void declare_names(Buffer *text, Strings bindings) {
    for (size_t index = 0; index < bindings.count; index++) {
        const char *binding = bindings.items[index];
        if (!names_a_file(binding))
            buffer_format(text, "data %.*s; ", (int)(project_find_equals(binding) - binding), binding);
    }
}

/* Unless it declares its own data, an expression gets a declaration for each name that is bound. */
static bool parse_expression(Project *project, const ProjectRequest *request, Error *error) {
    Environment environment = environment_of(project);
    Buffer text = {};
    if (strncmp(request->expression, "data ", strlen("data ")) != 0) {
        declare_names(&text, request->data);
        declare_names(&text, request->set);
    }
    buffer_append_string(&text, request->expression);
    bool parsed = program_parse_expression(&project->program, &environment,
                                           (Source){"expression", buffer_string(&text), text.length}, error);
    if (!parsed && !error->hint[0] && request->data.count)
        error_hint(error, "declare the columns that it reads, as in 'data x, y; mean(y - x)'");
    buffer_free(&text);
    return parsed;
}

static bool add_all(Project *project, Choices *choices, const char *option, Strings texts, Error *error) {
    for (size_t index = 0; index < texts.count; index++)
        if (!project_add_choice(project, choices, option, texts.items[index], error))
            return false;
    return true;
}

static bool bind_request(Project *project, const ProjectRequest *request, Error *error) {
    project->dataset = dataset_new(&project->interner, project->stored);
    dataset_set_encoding(project->dataset, request->encoding);
    project->problem = (Problem){
        .model = {&project->program, project->dataset, text_intern_string(&project->interner, "result"),
                  NULL},
        .forced = request->forced.count ? &project->forced : NULL,
        .given = request->given.count ? &project->given : NULL,
    };
    project->recipe = (Recipe){project->program.sources.items, project->program.sources.count,
                               project->dataset, request->forced, .given = request->given};
    for (size_t index = 0; index < request->data.count; index++)
        if (!bind_file(project, request->data.items[index], error))
            return false;
    for (size_t index = 0; index < request->set.count; index++)
        if (!bind_expression(project, request->set.items[index], error))
            return false;
    return add_all(project, &project->forced, "--do", request->forced, error) &&
           add_all(project, &project->given, "--given", request->given, error);
}

bool project_open(Project *project, const ProjectRequest *request, Error *error) {
    return (request->path ? parse_file(project, request, NULL, error)
                          : parse_expression(project, request, error)) &&
           bind_request(project, request, error);
}

typedef struct StoredImporter {
    Importer importer;
    const Recipe *recipe;
    bool reads_files;   /* those that the run lacks */
    bool prefers_files; /* an edited model's imports may have been edited too */
} StoredImporter;

static bool read_stored_import(Importer *self, const char *path, Buffer *text, Error *error) {
    const StoredImporter *stored = CONTAINER_OF(self, StoredImporter, importer);
    for (size_t index = 1; index < stored->recipe->source_count; index++) {
        const Source *source = stored->recipe->sources[index];
        if (!strcmp(source->name, path) && (!stored->prefers_files || access(path, F_OK))) {
            buffer_append(text, source->text, source->length);
            return true;
        }
    }
    return stored->reads_files ? import_read_file(path, text, error)
                               : error_set(error, NO_SPAN, "the run was stored without its import %s", path);
}

bool project_parse_variant(Project *project, Program *program, const Buffer *text, Error *error) {
    StoredImporter importer = {{read_stored_import}, .recipe = &project->recipe};
    Environment environment = environment_of(project);
    environment.importer = &importer.importer;
    Source source = {project->recipe.sources[0]->name, buffer_string(text), text->length};
    return program_parse(program, &environment, source, error);
}

static bool assigns_any(const char *assignment, Strings others) {
    size_t length = (size_t)(project_find_equals(assignment) - assignment) + 1;
    for (size_t index = 0; index < others.count; index++)
        if (!strncmp(assignment, others.items[index], length))
            return true;
    return false;
}

static Strings join_interventions(Project *project, Strings stored, Strings added,
                                  const ProjectRequest *changes) {
    const char **items = ARENA_NEW(&project->arena, const char *, stored.count + added.count);
    size_t count = 0;
    for (size_t index = 0; index < stored.count; index++) {
        const char *text = stored.items[index];
        if (!project_find_equals(text) ||
            (!assigns_any(text, changes->forced) && !assigns_any(text, changes->given)))
            items[count++] = text;
    }
    for (size_t index = 0; index < added.count; index++)
        items[count++] = added.items[index];
    return (Strings){items, count};
}

bool project_open_recipe(Project *project, const Recipe *recipe, const ProjectRequest *changes,
                         Error *error) {
    ProjectRequest request = changes ? *changes : (ProjectRequest){};
    if (!recipe->source_count)
        return error_set(error, NO_SPAN, "the run was stored without its model");
    StoredImporter importer = {
        {read_stored_import}, recipe, request.path != NULL, request.path && !request.extends_stored};
    Environment environment = environment_of(project);
    environment.importer = &importer.importer;
    if (request.path ? !parse_file(project, &request, &importer.importer, error)
                     : !program_parse(&project->program, &environment, *recipe->sources[0], error))
        return false;
    ProjectRequest joined = request;
    joined.forced = join_interventions(project, recipe->forced, request.forced, &request);
    joined.given = join_interventions(project, recipe->given, request.given, &request);
    return bind_request(project, &joined, error);
}

bool project_open_run(Project *project, Run *run, const ProjectRequest *changes, Error *error) {
    Recipe recipe;
    project->stored = dataset_new(&project->interner, NULL);
    return run_recipe(run, project->stored, &recipe, error) &&
           project_open_recipe(project, &recipe, changes, error);
}

void project_close(Project *project) {
    choices_free(&project->forced);
    choices_free(&project->given);
    dataset_free(project->dataset);
    dataset_free(project->stored);
    for (size_t index = 0; index < project->side_files.count; index++)
        dataset_free(project->side_files.items[index]);
    for (size_t index = 0; index < project->expressions.count; index++)
        program_free(project->expressions.items[index]);
    free(project->side_files.items);
    free(project->expressions.items);
    free(project->warnings.items);
    program_free(&project->program);
    arena_free(&project->arena);
    interner_free(&project->interner);
    *project = (Project){};
}

bool project_check(Project *project, const Text **unbound, Error *error) {
    *unbound = NULL;
    for (size_t index = 0; index < project->program.inputs.count && !dataset_count(project->dataset);
         index++) {
        const Node *input = project->program.inputs.items[index];
        if (!input->count) {
            *unbound = input->name;
            return true;
        }
    }
    return problem_check(&project->problem, &project->warnings, error);
}

const char *project_store_path(Project *project) {
    const char *name = basename(project->program.sources.items[0]->name);
    const char *dot = strrchr(name, '.');
    Buffer text = {};
    buffer_append(&text, name, dot && dot != name ? (size_t)(dot - name) : strlen(name));
    buffer_append_string(&text, ".trace");
    const char *path = arena_string(&project->arena, text.bytes);
    buffer_free(&text);
    return path;
}
