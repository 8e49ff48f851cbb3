#include "cli/describe/describe.h"

static const char *const ACTIONS[OFFER_COUNT] = {
    [OFFER_NOTHING] = "-f",
    [OFFER_WORDS] = "-f -a '",
    [OFFER_MODELS] = "-f -k -a '(__fish_complete_suffix .prob)'",
    [OFFER_STORES] = "-f -k -a '(__fish_complete_suffix .trace)'",
    [OFFER_FILES] = "-F",
    [OFFER_NAMED_FILES] = "-F",
};

static void end_with_description(const char *text) {
    fputs(" -d '", stdout);
    print_escaped(text, "'\\", (const char *const[]){"\\'", "\\\\"});
    puts("'");
}

static void start_rule(const char *command) {
    printf("complete -c prob -n '__prob_is %s'", command);
}

static void print_option(const Grammar *grammar, const Option *option) {
    start_rule(grammar->name);
    printf(" -l %s", option->name + 2);
    if (option->type != TAKES_NOTHING)
        printf(" -r %s", ACTIONS[offer_for_option(option)]);
    if (option->choice) {
        print_choices(option);
        putchar('\'');
    }
    end_with_description(option->help);
}

static void print_command(const Command *command) {
    const Grammar *grammar = &command->grammar;
    putchar('\n');
    start_rule("\"\"");
    printf(" -a %s", grammar->name);
    end_with_description(command->summary);
    start_rule(grammar->name);
    printf(" %s", ACTIONS[offer_for_operand(grammar)]);
    if (offer_for_operand(grammar) == OFFER_WORDS) {
        print_topics();
        putchar('\'');
    }
    putchar('\n');
    for (const OptionName *name = grammar->options; *name; name++)
        print_option(grammar, &OPTIONS[*name]);
}

void describe_fish(void) {
    puts("function __prob_is --argument-names wanted\n"
         "    set -l words (commandline -opc)\n"
         "    string match -q '*.prob' -- \"$words[2]\"; and set words[2] run\n"
         "    test \"$words[2]\" = \"$wanted\"\n"
         "end\n\n"
         "complete -c prob -l help -d 'explain this command'\n"
         "complete -c prob -n '__prob_is \"\"' -l version -d 'print the version'\n"
         "complete -c prob -n '__prob_is \"\"' -f -a '(__fish_complete_suffix .prob | string match -er "
         "\"(\\.prob|/)(\\t|\\$)\")'");
    for (const Command *const *command = COMMANDS; *command; command++)
        print_command(*command);
}
