/* The script is loaded by bash-completion, and uses its functions. */
#include "cli/describe/describe.h"

static const char *const ACTIONS[OFFER_COUNT] = {
    [OFFER_NOTHING] = ":",
    [OFFER_WORDS] = "_prob_words",
    [OFFER_MODELS] = "_prob_files prob",
    [OFFER_STORES] = "_prob_files trace",
    [OFFER_FILES] = "_filedir",
    [OFFER_NAMED_FILES] = "cur=${cur#*=}; _filedir",
};

static void print_command(const Command *command) {
    const Grammar *grammar = &command->grammar;
    printf("    %s%s)\n        case $prev:$cur in\n", grammar->name,
           command == &COMMAND_RUN ? " | *.prob" : "");
    for (const OptionName *name = grammar->options; *name; name++) {
        const Option *option = &OPTIONS[*name];
        if (option->type == TAKES_NOTHING)
            continue;
        printf("        %s:*) %s", option->name, ACTIONS[offer_for_option(option)]);
        if (option->choice)
            print_choices(option);
        puts(" ;;");
    }
    fputs("        *:-*) _prob_words --help", stdout);
    for (const OptionName *name = grammar->options; *name; name++)
        printf(" %s", OPTIONS[*name].name);
    printf(" ;;\n        *) %s", ACTIONS[offer_for_operand(grammar)]);
    if (offer_for_operand(grammar) == OFFER_WORDS)
        print_topics();
    puts(" ;;\n        esac ;;");
}

void describe_bash(void) {
    fputs("_prob_words() {\n"
          "    mapfile -t COMPREPLY < <(IFS=' ' && compgen -W \"$*\" -- \"$cur\")\n"
          "}\n\n"
          "_prob_files() {\n"
          "    _filedir \"$1\"\n"
          "    ((${#COMPREPLY[@]})) || _filedir\n"
          "}\n\n"
          "_prob() {\n"
          "    local cur prev words cword split\n"
          "    _init_completion -s || return\n"
          "    if ((cword == 1)); then\n"
          "        _prob_words --help --version",
          stdout);
    print_command_names();
    puts("\n"
         "        ((${#COMPREPLY[@]})) || _filedir prob\n"
         "        return\n"
         "    fi\n"
         "    case ${words[1]%[\\\"\\']} in");
    for (const Command *const *command = COMMANDS; *command; command++)
        print_command(*command);
    puts("    esac\n}\n\ncomplete -F _prob prob");
}
