/* A model, then the files a.prob and b.prob that it may import. A survey finds an error just when a run
   would, and the formatter keeps the tree and settles at once. */
#include "harness.h"

#include "interp/interp.h"
#include "syntax/layout.h"
#include "syntax/parse.h"
#include "workflow/review.h"

#include <string.h>

typedef struct Files {
    Importer importer;
    const Input *input;
} Files;

static bool read_section(Importer *self, const char *path, Buffer *text, Error *error) {
    static const char *const NAMES[] = {"model.prob", "a.prob", "b.prob"};
    const Source *sections = CONTAINER_OF(self, Files, importer)->input->sections;
    for (size_t index = 0; index < COUNT_OF(NAMES); index++) {
        if (!strcmp(path, NAMES[index])) {
            buffer_append(text, sections[index].text, sections[index].length);
            return true;
        }
    }
    return error_set(error, NO_SPAN, "there is no such file");
}

static bool same_tree(const Node *left, const Node *right);

static bool same_function(const Function *left, const Function *right) {
    bool same = left->parameter_count == right->parameter_count && same_tree(left->body, right->body);
    for (uint32_t index = 0; same && index < left->parameter_count; index++)
        same = left->parameter_names[index] == right->parameter_names[index] &&
               same_tree(left->defaults[index], right->defaults[index]);
    return same;
}

static bool same_detail(const Node *left, const Node *right) {
    switch (left->kind) {
    case NODE_INTEGER:
    case NODE_REAL:
    case NODE_BOOLEAN:
        return left->integer == right->integer;
    case NODE_OPERATOR:
        return left->operation == right->operation;
    case NODE_LAMBDA:
        return same_function(left->binding.function, right->binding.function);
    case NODE_FUNCTION:
        return same_function(left->declaration.function, right->declaration.function);
    case NODE_FOR:
    case NODE_PLATE:
    case NODE_COMPREHENSION:
        return left->loop.key_name == right->loop.key_name && left->loop.item_name == right->loop.item_name;
    default:
        return true;
    }
}

static bool same_tree(const Node *left, const Node *right) {
    if (!left || !right)
        return left == right;
    expect_span(left->span);
    bool same = left->kind == right->kind && left->name == right->name && left->count == right->count &&
                !left->labels == !right->labels && same_detail(left, right);
    for (uint32_t index = 0; same && index < left->count; index++)
        same = (!left->labels || left->labels[index] == right->labels[index]) &&
               same_tree(left->children[index], right->children[index]);
    return same;
}

static void check_format(Source source, Interner *interner) {
    Program program = {};
    Buffer once = {};
    Buffer twice = {};
    Error error = {};
    Source bare = source_without_mark(source);
    const Node *before = parse_source(&program, interner, &bare, (ParseOptions){}, &error);
    EXPECT(source_format(&source, &once, &error) == !!before, "the formatter and the parser disagree");
    if (before) {
        Source formatted = {source.name, buffer_string(&once), once.length};
        EXPECT(same_tree(before, parse_source(&program, interner, &formatted, (ParseOptions){}, &error)),
               "the formatter changes the tree:\n%s", formatted.text);
        EXPECT(source_format(&formatted, &twice, &error) && !strcmp(formatted.text, buffer_string(&twice)),
               "the formatter does not settle:\n%s\nbecomes\n%s", formatted.text, buffer_string(&twice));
    }
    buffer_free(&once);
    buffer_free(&twice);
    program_free(&program);
}

static void check_survey(Source source, const Environment *environment) {
    Program program = {};
    Error error = {};
    bool sound = program_parse(&program, environment, source, &error);
    for (size_t id = 0; sound && id < program.nodes.count; id++)
        sound = program.nodes.items[id]->kind != NODE_CALL || call_check(program.nodes.items[id], &error);
    if (!sound)
        expect_error(&error);
    Survey survey = {};
    review_source(&survey, source, environment->importer);
    for (size_t index = 0; index < survey.errors.count; index++)
        expect_error(&survey.errors.items[index]);
    for (size_t index = 0; index < survey.mentions.count; index++)
        expect_span(survey.mentions.items[index].span);
    EXPECT(sound == !survey.errors.count, "only a %s says: %s", sound ? "survey" : "run",
           sound ? survey.errors.items[0].message : error.message);
    survey_free(&survey);
    program_free(&program);
}

static void check_entry(Source source, const Environment *environment) {
    Program program = {};
    Error error = {};
    if (entry_classify(source) == ENTRY_EXPRESSION &&
        !program_parse_expression(&program, environment, source, &error))
        expect_error(&error);
    program_free(&program);
}

void fuzz_one(const Input *input) {
    Interner interner = {};
    Files files = {{read_section}, input};
    Environment environment = {&interner, global_count(), global_name, &files.importer};
    check_survey(input->sections[0], &environment);
    check_format(input->sections[0], &interner);
    check_entry(input->sections[0], &environment);
    interner_free(&interner);
}
