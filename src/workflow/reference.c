#include "workflow/reference.h"

#include "interp/interp.h"
#include "workflow/terminal.h"

#include <string.h>

static bool print_names(FILE *stream, Suggestion *nearest, const char *topic, bool functions) {
    if (strcmp(nearest->word, topic) != 0) {
        suggestion_offer(nearest, topic);
        return false;
    }
    Buffer names = {};
    const char *unused = NULL;
    for (size_t index = 0; index < global_count(); index++)
        if (global_help(index, &unused, &unused) == functions)
            buffer_format(&names, "%s ", global_name(index));
    terminal_print_wrapped(stream, buffer_string(&names), 0);
    buffer_free(&names);
    return true;
}

static const struct {
    const char *keyword, *example, *meaning;
} KEYWORDS[] = {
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
    {"as", "observe log(y) ~ Normal(0, 1) as size",
     "Sets the address of an `observe`, `factor` or `condition`."},
    {"in", "for key, x in xs { ... }", "Gives a loop or a comprehension its items."},
    {"then", "if x > 0 then a else b", "Gives the value for a true test. Only the chosen side is evaluated."},
    {"else", "if x > 0 { ... } else { ... }", "Gives the branch or the value for a false test."},
    {"and", "a and b", "Whether both are true, element by element."},
    {"or", "a or b", "Whether either is true, element by element."},
    {"not", "not a", "The opposite truth, element by element."},
    {"true", "true", "A boolean, which also serves as 1."},
    {"false", "false", "A boolean, which also serves as 0."},
    {"missing", "data y = [1.5, missing]", "A value that is absent. Observing it makes it a random choice."},
};

const char *reference_word(size_t index) {
    if (index < global_count())
        return global_name(index);
    return index - global_count() < COUNT_OF(KEYWORDS) ? KEYWORDS[index - global_count()].keyword : NULL;
}

Reference reference_at(size_t index) {
    Reference entry = {};
    const char *usage = NULL;
    if (index >= global_count()) {
        usage = KEYWORDS[index - global_count()].example;
        entry.meaning = KEYWORDS[index - global_count()].meaning;
    } else if (!global_help(index, &usage, &entry.meaning)) {
        const DistributionKind *kind = distribution_kind_named(global_name(index));
        return (Reference){distribution_kind_signature(kind), distribution_kind_meaning(kind), kind};
    }
    snprintf(entry.usage.text, sizeof entry.usage.text, "%s", usage);
    return entry;
}

static bool print_entry(FILE *stream, Suggestion *nearest) {
    for (size_t index = 0; reference_word(index); index++) {
        Reference entry = reference_at(index);
        if ((entry.kind ? strcasecmp : strcmp)(reference_word(index), nearest->word)) {
            suggestion_offer(nearest, reference_word(index));
            continue;
        }
        fprintf(stream, "%s\n\n", entry.usage.text);
        terminal_print_wrapped(stream, entry.meaning, 0);
        if (entry.kind)
            fprintf(stream, "Support: %s\n", distribution_kind_support(entry.kind));
        return true;
    }
    return false;
}

bool reference_print(FILE *stream, Suggestion *nearest) {
    return print_names(stream, nearest, "distributions", false) ||
           print_names(stream, nearest, "functions", true) || print_entry(stream, nearest);
}
