#include "cli/describe/describe.h"
#include "workflow/reference.h"

#include <string.h>

static Offer offer_for_placeholder(const char *placeholder) {
    static const struct {
        const char *part;
        Offer offer;
    } OFFERS[] = {{"MODEL", OFFER_MODELS},
                  {"STORE", OFFER_STORES},
                  {"=]FILE", OFFER_NAMED_FILES},
                  {"FILE", OFFER_FILES},
                  {"PATH", OFFER_FILES}};
    for (size_t index = 0; placeholder && index < COUNT_OF(OFFERS); index++)
        if (strstr(placeholder, OFFERS[index].part))
            return OFFERS[index].offer;
    return OFFER_NOTHING;
}

Offer offer_for_operand(const Grammar *grammar) {
    return grammar == &COMMAND_HELP.grammar ? OFFER_WORDS : offer_for_placeholder(grammar->operand);
}

Offer offer_for_option(const Option *option) {
    return option->choice ? OFFER_WORDS : offer_for_placeholder(option->placeholder);
}

void print_command_names(void) {
    for (const Command *const *command = COMMANDS; *command; command++)
        printf(" %s", (*command)->grammar.name);
}

void print_topics(void) {
    print_command_names();
    fputs(" distributions functions", stdout);
    for (size_t index = 0; reference_word(index); index++)
        printf(" %s", reference_word(index));
}

void print_choices(const Option *option) {
    for (size_t index = 0; option->choice(index); index++)
        printf(" %s", option->choice(index));
}

void print_escaped(const char *text, const char *special, const char *const *escapes) {
    for (; *text; text++) {
        const char *found = strchr(special, *text);
        if (found)
            fputs(escapes[found - special], stdout);
        else
            putchar(*text);
    }
}
