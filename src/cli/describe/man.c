#include "base/version.h"
#include "cli/describe/describe.h"

/* Otherwise these are typeset as other characters, which a shell would not take. \& keeps a leading full stop
   from starting a request. */
static void print_line(const char *before, const char *text, const char *after) {
    static const char *const ESCAPES[] = {"\\(rs", "\\-", "\\(aq", "\\(ga", "\\(dq", "\\(ha", "\\(ti"};
    printf("%s\\&", before);
    print_escaped(text, "\\-'`\"^~", ESCAPES);
    fputs(after, stdout);
}

static void print_option(const Option *option) {
    print_line(".TP\n\\fB", option->name, "\\fR");
    if (option->placeholder)
        print_line(" \\fI", option->placeholder, "\\fR");
    Buffer text = {};
    help_describe_option(&text, option);
    print_line("\n", text.bytes, "\n");
    buffer_free(&text);
}

static void print_command(const Command *command) {
    print_line(".SS \"", help_usage(&command->grammar).text, "\"\n");
    print_line("", command->description, "\n");
    for (const OptionName *name = command->grammar.options; *name; name++)
        print_option(&OPTIONS[*name]);
    puts(".PP\nExamples:\n.RS");
    for (const char *const *example = command->examples; *example; example++)
        print_line("", *example, "\n.br\n");
    puts(".RE");
}

void describe_man(const char *documents) {
    puts(".TH PROB 1 \"\" \"Prob " PROB_VERSION "\"\n.nh\n.ad l");
    print_line(".SH NAME\nprob \\- ", HELP_PURPOSE, "\n");
    puts(".SH SYNOPSIS\n"
         "\\fBprob\\fR [\\fICOMMAND\\fR ...]\n.br\n"
         "\\fBprob\\fR \\fIMODEL\\fB.prob\\fR [\\fIOPTION\\fR...]\n.br\n"
         "\\fBprob \\-\\-version\\fR\n"
         ".SH DESCRIPTION\n"
         "With no command, \\fBprob\\fR opens a prompt. With a model, it is short for \\fBprob run\\fR.\n"
         "Every command takes \\fB\\-\\-help\\fR. The commands are:");
    for (const Command *const *command = COMMANDS; *command; command++) {
        print_line(".TP 14\n.B ", (*command)->grammar.name, "\n");
        print_line("", (*command)->summary, "\n");
    }
    puts(".SH COMMANDS");
    for (const Command *const *command = COMMANDS; *command; command++)
        print_command(*command);
    puts(".SH EXIT STATUS\n"
         "0 when done, 1 for a fault in the model, the data, the store or the output, 2 for a wrong command\n"
         "line, and 130 when interrupted.\n"
         ".SH FILES");
    print_line(".TP\n\\fI", documents, "/docs\\fR\nThe manual. Start with \\fItutorial.md\\fR.\n");
    print_line(".TP\n\\fI", documents, "/examples\\fR\nThe models and data that the examples use.\n");
}
