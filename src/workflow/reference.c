#include "workflow/reference.h"

#include "interp/interp.h"
#include "workflow/terminal.h"

#include <string.h>

static bool print_names(FILE *stream, Suggestion *nearest, const char *topic, bool functions) {
    if (strcmp(nearest->word, topic) != 0) {
        suggestion_offer(nearest, topic);
        return false;
    }
    Buffer names = {0};
    const char *unused = NULL;
    for (size_t index = 0; index < global_count(); index++)
        if (global_help(index, &unused, &unused) == functions)
            buffer_format(&names, "%s ", global_name(index));
    terminal_print_wrapped(stream, buffer_string(&names), 0);
    buffer_free(&names);
    return true;
}

static bool print_function(FILE *stream, Suggestion *nearest) {
    for (size_t index = 0; index < global_count(); index++) {
        const char *signature = NULL;
        const char *meaning = NULL;
        if (global_help(index, &signature, &meaning) && !strcmp(global_name(index), nearest->word)) {
            fprintf(stream, "%s\n\n", signature);
            terminal_print_wrapped(stream, meaning, 0);
            return true;
        }
        suggestion_offer(nearest, global_name(index));
    }
    return false;
}

static bool print_distribution(FILE *stream, const char *name) {
    for (size_t index = 0; index < distribution_kind_count(); index++) {
        const DistributionKind *kind = distribution_kind(index);
        if (!strcasecmp(distribution_kind_name(kind), name)) {
            fprintf(stream, "%s\n\n", distribution_kind_signature(kind).text);
            terminal_print_wrapped(stream, distribution_kind_meaning(kind), 0);
            fprintf(stream, "Support: %s\n", distribution_kind_support(kind));
            return true;
        }
    }
    return false;
}

bool reference_print(FILE *stream, Suggestion *nearest) {
    return print_names(stream, nearest, "distributions", false) ||
           print_names(stream, nearest, "functions", true) || print_function(stream, nearest) ||
           print_distribution(stream, nearest->word);
}
