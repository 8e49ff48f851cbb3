#include "syntax/layout.h"

#include "syntax/parse.h"
#include "syntax/syntax.h"

bool source_format(const Source *source, Buffer *formatted, Error *error) {
    Program program = {0};
    Interner interner = {0};
    bool parsed = parse_source(&program, &interner, source, (ParseOptions){0}, error);
    if (parsed)
        buffer_append(formatted, source->text, source->length);
    program_free(&program);
    interner_free(&interner);
    return parsed;
}
