#include "cli/describe/describe.h"

static const char *const ACTIONS[OFFER_COUNT] = {
    [OFFER_NOTHING] = " ",
    [OFFER_WORDS] = "compadd",
    [OFFER_MODELS] = "_files -g \"*.prob(-.)\"",
    [OFFER_STORES] = "_files -g \"*.trace(-.)\"",
    [OFFER_FILES] = "_files",
    [OFFER_NAMED_FILES] = "{compset -P 1 \"*=\"; _files}",
};

/* For a field of an _arguments specification, inside single quotes. */
static void print_field(const char *text) {
    print_escaped(text, "'\\[]:", (const char *const[]){"'\\''", "\\\\", "\\[", "\\]", "\\:"});
}

static void print_value(const char *placeholder, Offer offer) {
    putchar(':');
    print_field(placeholder);
    /* After a space, an action is run as it stands. */
    printf(":%s%s", offer == OFFER_WORDS ? " " : "", ACTIONS[offer]);
}

static void print_option(const Option *option) {
    bool has_value = option->type != TAKES_NOTHING;
    printf(" \\\n        '%s%s%s[", option_is_repeatable(option) ? "*" : "", option->name,
           has_value ? "=" : "");
    print_field(option->help);
    putchar(']');
    if (has_value)
        print_value(option->placeholder, offer_for_option(option));
    if (option->choice)
        print_choices(option);
    putchar('\'');
}

static void print_command(const Grammar *grammar) {
    printf("%s)\n    _arguments -S '--help[explain this command]'", grammar->name);
    for (const OptionName *name = grammar->options; *name; name++)
        print_option(&OPTIONS[*name]);
    if (offer_for_operand(grammar) != OFFER_NOTHING) {
        printf(" \\\n        '%s", grammar->has_many_operands ? "*" : "");
        print_value(grammar->operand, offer_for_operand(grammar));
        if (offer_for_operand(grammar) == OFFER_WORDS)
            print_topics();
        putchar('\'');
    }
    puts(" ;;");
}

void describe_zsh(void) {
    puts("#compdef prob\n\nlocal -a names=(");
    for (const Command *const *command = COMMANDS; *command; command++) {
        printf("    '%s:", (*command)->grammar.name);
        print_field((*command)->summary);
        puts("'");
    }
    printf(")\n\n"
           "if ((CURRENT == 2)); then\n"
           "    _describe command names || compadd -- --help --version || %s\n"
           "    return\n"
           "elif [[ ${(Q)words[2]} == *.prob ]]; then\n"
           "    words[1]=run\n"
           "else\n"
           "    shift words\n"
           "    ((CURRENT--))\n"
           "fi\n\n"
           "case $words[1] in\n",
           ACTIONS[OFFER_MODELS]);
    for (const Command *const *command = COMMANDS; *command; command++)
        print_command(&(*command)->grammar);
    puts("esac");
}
