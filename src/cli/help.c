#include "cli/cli.h"
#include "cli/terminal.h"

#include <string.h>

enum { PAGE_WIDTH = 100, NARROWEST_PAGE = 50, MARGIN = 24 };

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
    if (option->type == TAKES_TEXTS)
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
    error_set(error, NO_SPAN, "there is no help on `%s`", call->operand);
    if (nearest.best)
        error_hint(error, "did you mean `prob help %s`?", nearest.best);
    else
        error_hint(error, "`prob help` lists what there is");
    return error_mark(error, ERROR_USAGE);
}

const Command COMMAND_HELP = {
    .grammar = {"help", "NAME", .operand_is_optional = true, .options = (const OptionName[]){OPTION_END}},
    .summary = "explain a command",
    .description = "Explains a command. With no name, it lists them.",
    .examples = {"prob help run"},
    .run = run_help,
};
