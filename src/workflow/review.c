#include "workflow/review.h"

#include "interp/interp.h"

static int compare_places(const void *left, const void *right, void *survey) {
    Span spans[] = {((const Error *)left)->span, ((const Error *)right)->span};
    int64_t apart = (int64_t)survey_entry(survey, spans[0]).start - survey_entry(survey, spans[1]).start;
    return (int)(apart ? apart : (int64_t)spans[0].start - spans[1].start);
}

void review_source(Survey *survey, Source source, Importer *importer) {
    survey_read(survey, (Environment){NULL, global_count(), global_name, importer}, source);
    for (size_t id = 0; id < survey->program.nodes.count; id++) {
        const Node *node = survey->program.nodes.items[id];
        Error error;
        if (node->kind == NODE_CALL && !call_check(node, &error))
            survey_report(survey, &error);
    }
    if (survey->errors.count)
        qsort_r(survey->errors.items, survey->errors.count, sizeof(Error), compare_places, survey);
}
