#include "cli/cli.h"
#include "workflow/reference.h"

#include <string.h>

const char HELP_PURPOSE[] =
    "a probabilistic programming language: write how the data came to be, get the posterior";

void help_describe_option(Buffer *text, const Option *option) {
    buffer_append_string(text, option->help);
    Phrase range = option_range(option);
    if (range.text[0])
        buffer_format(text, " (%s%s%s)", range.text, option->fallback ? "; default " : "",
                      option->fallback ? option->fallback : "");
    if (option_is_repeatable(option))
        buffer_append_string(text, " (repeatable)");
}

Phrase help_usage(const Grammar *grammar) {
    Buffer text = {};
    buffer_format(&text, grammar->operand_is_optional ? "prob %s%s[%s]%s" : "prob %s%s%s%s", grammar->name,
                  *grammar->operand ? " " : "", grammar->operand, *grammar->options ? " [OPTION...]" : "");
    return phrase_take(&text);
}

static void print_option(FILE *stream, const Option *option) {
    Buffer text = {};
    help_describe_option(&text, option);
    terminal_print_entry(stream, option->name, option->placeholder, text.bytes);
    buffer_free(&text);
}

void help_print_command(FILE *stream, const Command *command) {
    const Grammar *grammar = &command->grammar;
    fprintf(stream, "Usage: %s\n\n", help_usage(grammar).text);
    terminal_print_wrapped(stream, command->description, 0);
    fputs(*grammar->options ? "\nOptions:\n" : "", stream);
    for (const OptionName *name = grammar->options; *name; name++)
        print_option(stream, &OPTIONS[*name]);
    fputs("\nExamples:\n", stream);
    for (const char *const *example = command->examples; *example; example++)
        fprintf(stream, "  %s\n", *example);
}

void help_print_overview(FILE *stream) {
    fprintf(stream, "Prob is %s.\n\n", HELP_PURPOSE);
    fputs("Usage: prob COMMAND ...\n"
          "       prob MODEL.prob ...    short for prob run\n"
          "       prob --version\n\n"
          "Commands:\n",
          stream);
    for (const Command *const *command = COMMANDS; *command; command++)
        terminal_print_entry(stream, (*command)->grammar.name, (*command)->grammar.operand,
                             (*command)->summary);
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
    if (reference_print(stdout, &nearest))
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
    .summary = "explain a command, a function or a distribution",
    .description = "Explains a command, a function or a distribution. With no name it lists the commands, "
                   "and `prob help "
                   "distributions` and `prob help functions` list those.",
    .examples = {"prob help Gamma", "prob help distributions", "prob help run"},
    .run = run_help,
};
