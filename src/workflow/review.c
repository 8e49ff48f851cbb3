#include "workflow/review.h"

#include "interp/interp.h"

#include <string.h>

/* An imported file's errors stand together, at its import. */
static int compare_places(const void *left, const void *right, void *survey) {
    Span spans[] = {((const Error *)left)->span, ((const Error *)right)->span};
    int64_t apart = (int64_t)survey_entry(survey, spans[0]).start - survey_entry(survey, spans[1]).start;
    if (!apart && spans[0].source && spans[1].source)
        apart = strcmp(spans[0].source->name, spans[1].source->name);
    return (int)(apart ? apart : (int64_t)spans[0].start - spans[1].start);
}

static void sort_errors(Survey *survey) {
    if (survey->errors.count)
        qsort_r(survey->errors.items, survey->errors.count, sizeof(Error), compare_places, survey);
}

void review_source(Survey *survey, Source source, Importer *importer) {
    survey_read(survey, (Environment){NULL, global_count(), global_name, importer}, source);
    for (size_t id = 0; id < survey->program.nodes.count; id++) {
        const Node *node = survey->program.nodes.items[id];
        Error error;
        if (node->kind == NODE_CALL && !call_check(node, &error))
            survey_report(survey, &error);
    }
    sort_errors(survey);
}

void review_add(Survey *survey, Error error) {
    for (size_t index = 0; index < survey->program.sources.count; index++) {
        const Source *source = survey->program.sources.items[index];
        if (!strcmp(source->name, error.span.source->name) && source->length == error.span.source->length)
            error.span.source = source;
    }
    size_t kept = 0;
    for (size_t index = 0; index < survey->errors.count; index++) {
        Span span = survey->errors.items[index].span;
        if (span.source && (span.source != error.span.source || span.start != error.span.start))
            survey->errors.items[kept++] = survey->errors.items[index];
    }
    survey->errors.count = kept;
    VECTOR_PUSH(survey->errors, error);
    sort_errors(survey);
}
