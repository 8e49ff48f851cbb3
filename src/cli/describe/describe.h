/* A program of the build, which prints the man page and the shells' completions from the tables of commands
   and options. */
#pragma once

#include "cli/cli.h"

/* What a shell offers for an operand or for an option's value. */
typedef enum Offer {
    OFFER_NOTHING,
    OFFER_WORDS,
    OFFER_MODELS,
    OFFER_STORES,
    OFFER_FILES,
    OFFER_NAMED_FILES, /* which may follow NAME= */
    OFFER_COUNT,
} Offer;

Offer offer_for_operand(const Grammar *grammar);
Offer offer_for_option(const Option *option);
/* Each prints the words of an OFFER_WORDS, with a space before each. None needs quoting. */
void print_topics(void);
void print_choices(const Option *option);
void print_command_names(void);

/* Prints each character that `special` has as its string in `escapes`. */
void print_escaped(const char *text, const char *special, const char *const *escapes);

/* `documents` is the folder in which the manual is installed. */
void describe_man(const char *documents);
void describe_bash(void);
void describe_zsh(void);
void describe_fish(void);
