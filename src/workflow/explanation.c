#include "workflow/explanation.h"

#include "workflow/json.h"

#include <string.h>

enum { LONGEST_QUOTE = 96 };

static const char *line_start(Span span) {
    size_t start = span.start;
    while (start && span.source->text[start - 1] != '\n')
        start--;
    return &span.source->text[start];
}

typedef struct Ranked {
    Remark remark;
    const char *file; /* empty for the model's own */
    size_t line, arrival;
} Ranked;

static int compare_ranks(const void *first, const void *second) {
    const Ranked *left = first, *right = second;
    int files = strcmp(left->file, right->file);
    if (files)
        return files;
    if (left->line != right->line)
        return left->line < right->line ? -1 : 1;
    return (left->arrival > right->arrival) - (left->arrival < right->arrival);
}

void explanation_sort(Explanation *explanation, const Source *model) {
    size_t count = explanation->remarks.count;
    Ranked *ranks = NEW(Ranked, count);
    for (size_t index = 0; index < count; index++) {
        Remark remark = explanation->remarks.items[index];
        const Source *source = remark.span.source;
        ranks[index] = (Ranked){remark, source == model ? "" : source->name,
                                (size_t)(line_start(remark.span) - source->text), index};
    }
    qsort(ranks, count, sizeof *ranks, compare_ranks);
    for (size_t index = 0; index < count; index++)
        explanation->remarks.items[index] = ranks[index].remark;
    free(ranks);
}

static void print_line(FILE *stream, Span span) {
    const char *text = line_start(span);
    text += strspn(text, " \t");
    size_t length = strcspn(text, "\r\n"), shown = length < LONGEST_QUOTE ? length : LONGEST_QUOTE;
    while (shown && (text[shown] & 0xC0) == 0x80) /* the middle of a character */
        shown--;
    fprintf(stream, "%5u | ", span_position(span).line);
    text_print(stream, text, shown);
    fputs(shown < length ? "…\n" : "\n", stream);
}

static void print_text(FILE *stream, const char *before, const char *text, const char *after) {
    fputs(before, stream);
    text_print(stream, text, strlen(text));
    fputs(after, stream);
}

static void print_head(FILE *stream, const Explanation *explanation, const Source *model) {
    print_text(stream, "", model->name,
               explanation->varies ? ": the runs that were tried have up to " : ": ");
    fprintf(stream, "%zu random choice%s and %zu observation%s\n", explanation->choices,
            explanation->choices == 1 ? "" : "s", explanation->observations,
            explanation->observations == 1 ? "" : "s");
    fprintf(stream, "`auto` takes %s", method_name(explanation->automatic));
    print_text(stream, ": ", explanation->reason, ".\n");
    DrawKind draws = method_draws(explanation->method);
    if (explanation->method != explanation->automatic)
        fprintf(stream, "What follows is for %s%s.\n", method_name(explanation->method),
                draws == DRAWS_APPROXIMATE || draws == DRAWS_POINT ? ", which is approximate" : "");
    fprintf(stream, "%s\n", explanation->engine);
    if (explanation->dimension)
        fprintf(stream, "The gradient has %zu coordinate%s.\n", explanation->dimension,
                explanation->dimension == 1 ? "" : "s");
}

void explanation_print(FILE *stream, const Explanation *explanation, const Source *model) {
    print_head(stream, explanation, model);
    const Source *source = model;
    const char *line = NULL;
    for (size_t index = 0; index < explanation->remarks.count; index++) {
        const Remark *remark = &explanation->remarks.items[index];
        if (remark->span.source != source)
            print_text(stream, "\nIn ", remark->span.source->name, ":\n");
        else if (!index)
            fputc('\n', stream);
        if (line_start(remark->span) != line)
            print_line(stream, remark->span);
        source = remark->span.source;
        line = line_start(remark->span);
        print_text(stream, "          ", remark->text, "\n");
    }
}

void explanation_json(Buffer *json, const Explanation *explanation, const Warnings *warnings) {
    buffer_append_string(json, "{");
    json_text(json, "method", method_name(explanation->method));
    json_text(json, "auto", method_name(explanation->automatic));
    json_text(json, "reason", explanation->reason);
    json_text(json, "engine", explanation->engine);
    json_count(json, "choices", explanation->choices);
    json_count(json, "observations", explanation->observations);
    json_key(json, "varies");
    buffer_append_string(json, explanation->varies ? "true" : "false");
    json_count(json, "dimension", explanation->dimension);
    json_warnings(json, (Strings){}, warnings);
    json_key(json, "remarks");
    buffer_append_string(json, "[");
    for (size_t index = 0; index < explanation->remarks.count; index++) {
        const Remark *remark = &explanation->remarks.items[index];
        buffer_append_string(json, index ? ", {" : "{");
        json_text(json, "file", remark->span.source->name);
        json_count(json, "line", span_position(remark->span).line);
        json_text(json, "kind", remark->kind);
        json_count(json, "count", remark->count);
        json_text(json, "text", remark->text);
        buffer_append_string(json, "}");
    }
    buffer_append_string(json, "]}");
}
