/* Every option, and the parser that reads a command's words by this table. */
#pragma once

#include "workflow/project.h"

typedef enum OptionName {
    OPTION_END, /* closes a command's list */
    OPTION_DATA,
    OPTION_SET,
    OPTION_ENCODING,
    OPTION_DO,
    OPTION_GIVEN,
    OPTION_METHOD,
    OPTION_CHAINS,
    OPTION_DRAWS,
    OPTION_LENGTH,
    OPTION_UNTIL_ESS,
    OPTION_DELETE,
    OPTION_WARMUP,
    OPTION_THIN,
    OPTION_PARTICLES,
    OPTION_FAMILY,
    OPTION_SUMMARY,
    OPTION_TOLERANCE,
    OPTION_TARGET_ACCEPT,
    OPTION_MAX_DEPTH,
    OPTION_WITHOUT,
    OPTION_SEED,
    OPTION_THREADS,
    OPTION_SHARD,
    OPTION_STORE,
    OPTION_NO_STORE,
    OPTION_RUN,
    OPTION_CHAIN,
    OPTION_DRAW,
    OPTION_DIVERGENCES,
    OPTION_DIVERGENCE,
    OPTION_MODEL,
    OPTION_KEEP,
    OPTION_FRESH,
    OPTION_LOG_LIK,
    OPTION_PREDICTIVE,
    OPTION_AT,
    OPTION_GRADIENT,
    OPTION_CHECK,
    OPTION_FORMAT,
    OPTION_OUT,
    OPTION_KIND,
    OPTION_OVER,
    OPTION_PICTURE,
    OPTION_PAGE,
    OPTION_ONLY,
    OPTION_ONLY_OBSERVED,
    OPTION_PRIOR,
    OPTION_SIMULATIONS,
    OPTION_MODE,
    OPTION_QUANTILES,
    OPTION_HDI,
    OPTION_STDIO,
    OPTION_JSON,
    OPTION_COUNT,
} OptionName;

typedef enum OptionType {
    TAKES_NOTHING,
    TAKES_TEXT,
    TAKES_TEXTS, /* it may be repeated */
    TAKES_WHOLE,
    TAKES_POSITIVE,  /* a finite real, kept as a fraction is */
    TAKES_FRACTION,  /* strictly between 0 and 1 */
    TAKES_FRACTIONS, /* with commas between them */
    TAKES_CHOICE,
    TAKES_CHOICES, /* it may be repeated, and gives a bit for each */
} OptionType;

typedef struct Option {
    const char *name; /* with its dashes */
    OptionType type;
    const char *placeholder;
    const char *help;
    const char *fallback; /* read as if the user had typed it */
    uint64_t least, most;
    const char *(*choice)(size_t index); /* NULL after the last */
} Option;

extern const Option OPTIONS[OPTION_COUNT];

typedef struct OptionValue {
    bool given;
    const char *text;
    Words texts;
    uint64_t whole; /* also the index of a choice */
    double fraction;
    VECTOR(double) fractions;
} OptionValue;

/* Starts zeroed, and borrows the words. */
typedef struct Arguments {
    bool wants_help;
    Words operands;
    OptionValue options[OPTION_COUNT];
} Arguments;

/* What one command accepts. */
typedef struct Grammar {
    const char *name;
    const char *operand; /* such as MODEL; empty if it takes none */
    bool operand_is_optional;
    bool operand_is_code; /* so it may start with a minus sign */
    bool has_two_operands, has_many_operands;
    const OptionName *options;
} Grammar;

/* `words` ends with NULL. */
bool arguments_parse(Arguments *arguments, const Grammar *grammar, char *const *words, Error *error);
void arguments_free(Arguments *arguments);

bool option_is_repeatable(const Option *option);
/* The values that an option takes, as in "a whole number from 1 to 20". Empty if any text will do. */
Phrase option_range(const Option *option);
