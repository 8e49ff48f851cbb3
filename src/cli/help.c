#include "cli/cli.h"
#include "cli/terminal.h"

#include <string.h>

enum { PAGE_WIDTH = 100, NARROWEST_PAGE = 50, MARGIN = 24 };

static const char DISTRIBUTIONS[] = "distributions";

/* Goes on from `column`, and starts later lines there too. */
static void print_wrapped(FILE *stream, const char *text, size_t column) {
    size_t width = terminal_width(stream);
    width = width < NARROWEST_PAGE || width > PAGE_WIDTH ? PAGE_WIDTH : width;
    for (size_t used = column; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (used > column && used + 1 + length > width) {
            fprintf(stream, "\n%*s", (int)column, "");
            used = column;
        }
        used += (size_t)fprintf(stream, "%s%.*s", used > column ? " " : "", (int)length, text);
        text += length;
    }
    fputc('\n', stream);
}

static void print_entry(FILE *stream, const char *name, const char *placeholder, const char *text) {
    int used = fprintf(stream, "  %s %s", name, placeholder ? placeholder : "");
    fprintf(stream, "%*s", used < MARGIN ? MARGIN - used : 1, "");
    print_wrapped(stream, text, MARGIN);
}

static void print_option(FILE *stream, const Option *option) {
    Buffer text = {0};
    buffer_append_string(&text, option->help);
    Phrase range = option_range(option);
    if (range.text[0])
        buffer_format(&text, " (%s%s%s)", range.text, option->fallback ? "; default " : "",
                      option->fallback ? option->fallback : "");
    if (option->type == TAKES_TEXTS || option->type == TAKES_CHOICES)
        buffer_append_string(&text, " (repeatable)");
    print_entry(stream, option->name, option->placeholder, text.bytes);
    buffer_free(&text);
}

void help_print_command(FILE *stream, const Command *command) {
    const Grammar *grammar = &command->grammar;
    fprintf(stream, grammar->operand_is_optional ? "Usage: prob %s [%s]%s\n\n" : "Usage: prob %s %s%s\n\n",
            grammar->name, grammar->operand, *grammar->options ? " [OPTION...]" : "");
    print_wrapped(stream, command->description, 0);
    fputs(*grammar->options ? "\nOptions:\n" : "", stream);
    for (const OptionName *name = grammar->options; *name; name++)
        print_option(stream, &OPTIONS[*name]);
    fputs("\nExamples:\n", stream);
    for (const char *const *example = command->examples; *example; example++)
        fprintf(stream, "  %s\n", *example);
}

void help_print_overview(FILE *stream) {
    fputs(
        "Prob is a probabilistic programming language: write how the data came to be, get the posterior.\n\n"
        "Usage: prob COMMAND ...\n"
        "       prob MODEL.prob ...    short for prob run\n"
        "       prob --version\n\n"
        "Commands:\n",
        stream);
    for (const Command *const *command = COMMANDS; *command; command++)
        print_entry(stream, (*command)->grammar.name, (*command)->grammar.operand, (*command)->summary);
    fputs("\nExamples:\n", stream);
    for (const Command *const *command = COMMANDS; *command; command++)
        fprintf(stream, "  %s\n", (*command)->examples[0]);
    fputs("\n`prob COMMAND --help` lists a command's options.\n", stream);
}

static void print_distribution_names(FILE *stream) {
    Buffer names = {0};
    for (size_t index = 0; index < distribution_kind_count(); index++)
        buffer_format(&names, "%s ", distribution_kind_name(distribution_kind(index)));
    print_wrapped(stream, names.bytes, 0);
    buffer_free(&names);
}

/* False if no distribution has the name; every name is then offered to `nearest`. */
static bool print_distribution(FILE *stream, Suggestion *nearest) {
    for (size_t index = 0; index < distribution_kind_count(); index++) {
        const DistributionKind *kind = distribution_kind(index);
        if (!strcasecmp(distribution_kind_name(kind), nearest->word)) {
            fprintf(stream, "%s\n\n", distribution_kind_signature(kind).text);
            print_wrapped(stream, distribution_kind_meaning(kind), 0);
            fprintf(stream, "Support: %s\n", distribution_kind_support(kind));
            return true;
        }
        suggestion_offer(nearest, distribution_kind_name(kind));
    }
    return false;
}

static bool run_help(Invocation *call, Error *error) {
    if (!call->operand) {
        help_print_overview(stdout);
        return true;
    }
    Suggestion nearest = {.word = call->operand};
    const Command *command = command_find(&nearest);
    if (command) {
        help_print_command(stdout, command);
        return true;
    }
    if (!strcmp(call->operand, DISTRIBUTIONS)) {
        print_distribution_names(stdout);
        return true;
    }
    suggestion_offer(&nearest, DISTRIBUTIONS);
    if (print_distribution(stdout, &nearest))
        return true;
    error_set(error, NO_SPAN, "there is no help on `%s`", call->operand);
    if (nearest.best)
        error_hint(error, "did you mean `prob help %s`?", nearest.best);
    else
        error_hint(error, "`prob help` lists the commands, and `prob help distributions` the distributions");
    return error_mark(error, ERROR_USAGE);
}

const Command COMMAND_HELP = {
    .grammar = {"help", "NAME", .operand_is_optional = true, .options = (const OptionName[]){OPTION_END}},
    .summary = "explain a command or a distribution",
    .description = "Explains a command or a distribution. With no name it lists the commands, and `prob help "
                   "distributions` lists those.",
    .examples = {"prob help Gamma", "prob help distributions", "prob help run"},
    .run = run_help,
};
