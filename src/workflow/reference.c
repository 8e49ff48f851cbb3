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

static const struct {
    const char *keyword, *example, *meaning;
} STATEMENTS[] = {
    {"data", "data y = [1, 0]",
     "Declares an input. The value is optional, and binding the name replaces it."},
    {"sample", "sample x ~ Normal(0, 1)", "Makes a random choice. `sample a[0..n]` makes n of them."},
    {"observe", "observe y ~ Normal(x, 1)",
     "Scores a value, or each element of an array, under a distribution."},
    {"factor", "factor -x^2", "Adds a number to the log density."},
    {"condition", "condition x > 0", "Rules out the runs in which this is false."},
    {"pure", "pure {odds: p / (1 - p)}", "Gives the value of a function, or what a model reports."},
    {"plate", "plate i in 0..n { ... }",
     "Repeats a block, with iterations that do not depend on each other."},
    {"for", "for t in 0..n { ... }", "Repeats a block in order, so that an iteration can use earlier ones."},
    {"while", "while x < 1 { ... }", "Repeats a block for as long as the test is true."},
    {"if", "if x > 0 { ... } else { ... }", "Takes one branch. For a value, write `if x > 0 then a else b`."},
    {"let", "let y = 2 * x", "Names a value that does not change."},
    {"var", "var total = 0", "Names a value that `=` and `+=` can change."},
    {"fn", "fn f(a, b = 1) { pure a + b }", "Defines a function, which can sample, observe and call itself."},
    {"require", "require n > 0, \"no rows\"", "Stops with this message if the test is false."},
    {"import", "import gp", "Brings in a standard module, or a file whose name is in quotes."},
};

static bool print_statement(FILE *stream, Suggestion *nearest) {
    for (size_t index = 0; index < COUNT_OF(STATEMENTS); index++) {
        if (!strcmp(STATEMENTS[index].keyword, nearest->word)) {
            fprintf(stream, "%s\n\n", STATEMENTS[index].example);
            terminal_print_wrapped(stream, STATEMENTS[index].meaning, 0);
            return true;
        }
        suggestion_offer(nearest, STATEMENTS[index].keyword);
    }
    return false;
}

bool reference_print(FILE *stream, Suggestion *nearest) {
    return print_names(stream, nearest, "distributions", false) ||
           print_names(stream, nearest, "functions", true) || print_function(stream, nearest) ||
           print_distribution(stream, nearest->word) || print_statement(stream, nearest);
}
