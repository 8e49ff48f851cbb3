#include "syntax/survey.h"

#include <string.h>

void survey_read(Survey *survey, Environment environment, Source source) {
    environment.interner = &survey->interner;
    survey->program.survey = survey;
    Error error;
    if (!program_parse(&survey->program, &environment, source, &error))
        survey_report(survey, &error);
}

void survey_free(Survey *survey) {
    program_free(&survey->program);
    interner_free(&survey->interner);
    interner_free(&survey->doubtful);
    free(survey->errors.items);
    free(survey->definitions.items);
    free(survey->mentions.items);
    free(survey->reaches.items);
    free(survey->imports.items);
    free(survey->damage.items);
    *survey = (Survey){};
}

static void keep(Survey *survey, const Error *error) {
    if (survey->errors.count == SURVEY_ERROR_LIMIT)
        return;
    for (size_t index = 0; index < survey->errors.count; index++) {
        Span known = survey->errors.items[index].span;
        if (known.source == error->span.source && known.start == error->span.start)
            return;
    }
    VECTOR_PUSH(survey->errors, *error);
}

void survey_report(Survey *survey, const Error *error) {
    for (size_t index = 0; index < survey->damage.count; index++) {
        Span damage = survey->damage.items[index];
        if (damage.source == error->span.source && damage.start <= error->span.start &&
            error->span.start < damage.end)
            return;
    }
    keep(survey, error);
}

void survey_report_syntax(Survey *survey, const Error *error, Span damage) {
    keep(survey, error);
    if (survey->errors.count < SURVEY_ERROR_LIMIT)
        VECTOR_PUSH(survey->damage, damage);
    Lexer lexer = {damage.source, damage.start};
    for (Token token = lexer_next_sound(&lexer); token.kind && token.span.start < damage.end;
         token = lexer_next_sound(&lexer))
        if (token.kind == TOKEN_NAME)
            text_intern(&survey->doubtful, span_bytes(token.span), token.span.end - token.span.start);
}

bool survey_doubts(const Survey *survey, const Text *name) {
    return text_find(&survey->doubtful, name->bytes, name->length);
}

const Mention *survey_mention_at(const Survey *survey, const Source *source, uint32_t offset) {
    for (size_t index = 0; index < survey->mentions.count; index++) {
        const Mention *mention = &survey->mentions.items[index];
        if (mention->span.source == source && mention->span.start <= offset && offset <= mention->span.end)
            return mention;
    }
    return NULL;
}

Span survey_label(const Node *node, uint32_t index) {
    Lexer lexer = {node->span.source, index ? node->children[index - 1]->span.end : node->span.start};
    Span last = NO_SPAN;
    for (Token token = lexer_next_sound(&lexer);
         token.kind && token.span.start < node->children[index]->span.start;
         token = lexer_next_sound(&lexer)) {
        if (token.kind == TOKEN_COLON)
            return last;
        if (token.kind != TOKEN_NEWLINE && token.kind != TOKEN_COMMENT)
            last = token.span;
    }
    return NO_SPAN;
}

Span survey_entry(const Survey *survey, Span span) {
    for (size_t index = 0; index < survey->imports.count; index++)
        if (survey->imports.items[index].source == span.source)
            return survey->imports.items[index].entry;
    return span;
}
