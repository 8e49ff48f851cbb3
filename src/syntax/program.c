#include "syntax/resolver.h"

static bool load(Program *program, const Environment *environment, Source source, ParseOptions options,
                 Error *error) {
    const Source *kept = import_keep_source(program, source, error);
    if (!kept)
        return false;
    VECTOR_PUSH(program->sources, kept);
    Node *body = parse_source(program, environment->interner, kept, options, error);
    if (!body)
        return false;
    program->main = ARENA_NEW(&program->arena, Function, 1);
    *program->main = (Function){.span = body->span, .body = body};
    if (!resolve_program(program, environment, error))
        return false;
    if (!program->survey)
        sites_annotate(program->main, environment->interner);
    return true;
}

bool program_parse(Program *program, const Environment *environment, Source source, Error *error) {
    return load(program, environment, source, (ParseOptions){}, error);
}

bool program_parse_expression(Program *program, const Environment *environment, Source source, Error *error) {
    return load(program, environment, source, (ParseOptions){.is_expression = true}, error);
}

void program_free(Program *program) {
    arena_free(&program->arena);
    free(program->nodes.items);
    free(program->inputs.items);
    free(program->sources.items);
    free(program->outer.items);
    *program = (Program){};
}
