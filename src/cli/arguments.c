#include "cli/options.h"

#include <ctype.h>
#include <errno.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

bool option_is_repeatable(const Option *option) {
    return option->type == TAKES_TEXTS || option->type == TAKES_CHOICES;
}

Phrase option_range(const Option *option) {
    Buffer text = {};
    if (option->type == TAKES_WHOLE)
        buffer_format(&text, "a whole number from %" PRIu64 " to %" PRIu64, option->least, option->most);
    if (option->type == TAKES_POSITIVE)
        buffer_append_string(&text, "a number above 0");
    if (option->type == TAKES_FRACTION)
        buffer_append_string(&text, "a number between 0 and 1");
    if (option->type == TAKES_FRACTIONS)
        buffer_append_string(&text, "numbers between 0 and 1, with commas between them");
    for (size_t index = 0; option->choice && option->choice(index); index++) {
        const char *joint = option->choice(index + 1) ? ", " : " or ";
        buffer_format(&text, "%s%s", index ? joint : "", option->choice(index));
    }
    return phrase_take(&text);
}

static bool read_real(const char *text, double *number) {
    char *end = NULL;
    *number = strtod(text, &end);
    return end != text && !*end;
}

/* Digits, or a real that is exactly whole, such as 1e5. */
static bool read_whole(const char *text, uint64_t *whole) {
    if (*text && !text[strspn(text, "0123456789")]) {
        errno = 0;
        *whole = strtoull(text, NULL, 10);
        return !errno;
    }
    double number = 0;
    if (!read_real(text, &number) || !(number >= 0 && number < 0x1p53) || number != floor(number))
        return false;
    *whole = (uint64_t)number;
    return true;
}

static bool read_fractions(const char *text, OptionValue *value) {
    for (char *end = NULL;; text = end + 1) {
        double fraction = strtod(text, &end);
        if (!(fraction > 0 && fraction < 1))
            return false;
        bool repeated = false;
        for (size_t index = 0; index < value->fractions.count; index++)
            repeated |= value->fractions.items[index] == fraction;
        if (!repeated)
            VECTOR_PUSH(value->fractions, fraction);
        if (*end != ',')
            return !*end;
    }
}

static bool read_choice(const Option *option, Suggestion *nearest, uint64_t *index) {
    for (*index = 0; option->choice(*index); ++*index) {
        if (!strcmp(option->choice(*index), nearest->word))
            return true;
        suggestion_offer(nearest, option->choice(*index));
    }
    return false;
}

static bool read_value(const Option *option, const char *text, OptionValue *value, Error *error) {
    Suggestion nearest = {.word = text};
    bool valid = true;
    uint64_t earlier = value->whole;
    value->text = text;
    if (option->type == TAKES_TEXTS)
        VECTOR_PUSH(value->texts, text);
    else if (option->type == TAKES_WHOLE)
        valid =
            read_whole(text, &value->whole) && value->whole >= option->least && value->whole <= option->most;
    else if (option->type == TAKES_FRACTION || option->type == TAKES_POSITIVE)
        valid = read_real(text, &value->fraction) && value->fraction > 0 &&
                value->fraction < (option->type == TAKES_FRACTION ? 1 : INFINITY);
    else if (option->type == TAKES_FRACTIONS)
        valid = read_fractions(text, value);
    else if (option->choice)
        valid = read_choice(option, &nearest, &value->whole);
    if (valid && option->type == TAKES_CHOICES)
        value->whole = earlier | (uint64_t)1 << value->whole;
    if (valid)
        return true;
    error_set(error, NO_SPAN, "%s takes %s, not `%s`", option->name, option_range(option).text, text);
    return nearest.best ? error_hint(error, "did you mean `%s`?", nearest.best) : false;
}

static bool refuse_option(const Grammar *grammar, const char *name, Error *error) {
    error_set(error, NO_SPAN, "there is no option %s", name);
    for (OptionName other = OPTION_END + 1; other < OPTION_COUNT; other++)
        if (!strcmp(OPTIONS[other].name, name))
            return error_set(error, NO_SPAN, "%s does not apply to `prob %s`", name, grammar->name);
    Suggestion nearest = {.word = name + strspn(name, "-")};
    for (const OptionName *own = grammar->options; *own; own++)
        suggestion_offer(&nearest, OPTIONS[*own].name + 2);
    suggestion_offer(&nearest, "help");
    return nearest.best ? error_hint(error, "did you mean --%s?", nearest.best) : false;
}

/* OPTION_END if the command has no such option. */
static OptionName find_option(const Grammar *grammar, const char *word, size_t length, Error *error) {
    char *name = memory_copy(word, length + 1, 1);
    name[length] = '\0';
    const OptionName *own = grammar->options;
    while (*own && strcmp(OPTIONS[*own].name, name) != 0)
        own++;
    if (!*own)
        refuse_option(grammar, name, error);
    free(name);
    return *own;
}

static bool is_long_option(const char *word) {
    return !strncmp(word, "--", 2) && isalpha((unsigned char)word[2]);
}

/* Leaves `*words` at the last word that it used. */
static bool read_option(Arguments *arguments, const Grammar *grammar, char *const **words, Error *error) {
    const char *word = **words;
    size_t length = strcspn(word, "=");
    OptionName name = find_option(grammar, word, length, error);
    if (!name)
        return false;
    const Option *option = &OPTIONS[name];
    OptionValue *value = &arguments->options[name];
    if (option->type == TAKES_NOTHING) {
        value->given = true;
        return !word[length] || error_set(error, NO_SPAN, "%s takes no value", option->name);
    }
    if (value->given && !option_is_repeatable(option))
        return error_set(error, NO_SPAN, "%s is given twice", option->name);
    value->given = true;
    const char *text = word[length] ? word + length + 1 : *++*words;
    if (!text || !*text || (!word[length] && is_long_option(text)))
        return error_set(error, NO_SPAN, "%s needs a value: %s %s", option->name, option->name,
                         option->placeholder);
    return read_value(option, text, value, error);
}

static bool check_operands(const Words *operands, const Grammar *grammar, Error *error) {
    if (!*grammar->operand)
        return !operands->count || error_set(error, NO_SPAN, "`prob %s` takes only options, but got `%s`",
                                             grammar->name, operands->items[0]);
    size_t wanted = 1 + grammar->has_two_operands;
    if (operands->count < wanted && !grammar->operand_is_optional)
        return error_set(error, NO_SPAN, "`prob %s` needs its %s", grammar->name, grammar->operand);
    if (operands->count <= wanted || grammar->has_many_operands)
        return true;
    error_set(error, NO_SPAN, "`prob %s` takes one %s, but `%s` follows `%s`", grammar->name,
              grammar->operand, operands->items[wanted], operands->items[wanted - 1]);
    if (grammar->operand_is_code)
        return error_hint(error, "put the whole expression in single quotes");
    return error_hint(error, "name a data file with --data, and put a value that has spaces in quotes");
}

static bool asks_for_help(char *const *words) {
    for (; *words && strcmp(*words, "--") != 0; words++)
        if (!strcmp(*words, "--help") || !strcmp(*words, "-h"))
            return true;
    return false;
}

static bool read_words(Arguments *arguments, const Grammar *grammar, char *const *words, Error *error) {
    for (bool only_operands = false; *words; words++) {
        bool is_option = grammar->operand_is_code ? is_long_option(*words) : **words == '-' && (*words)[1];
        if (!only_operands && !strcmp(*words, "--"))
            only_operands = true;
        else if (only_operands || !is_option)
            VECTOR_PUSH(arguments->operands, *words);
        else if (!read_option(arguments, grammar, &words, error))
            return false;
    }
    return check_operands(&arguments->operands, grammar, error);
}

bool arguments_parse(Arguments *arguments, const Grammar *grammar, char *const *words, Error *error) {
    for (const OptionName *own = grammar->options; *own; own++)
        if (OPTIONS[*own].fallback)
            read_value(&OPTIONS[*own], OPTIONS[*own].fallback, &arguments->options[*own], error);
    arguments->wants_help = asks_for_help(words);
    if (arguments->wants_help || read_words(arguments, grammar, words, error))
        return true;
    if (!error->hint[0])
        error_hint(error, "see `prob %s --help`", grammar->name);
    return error_mark(error, ERROR_USAGE);
}

void arguments_free(Arguments *arguments) {
    free(arguments->operands.items);
    for (size_t index = 0; index < OPTION_COUNT; index++) {
        free(arguments->options[index].texts.items);
        free(arguments->options[index].fractions.items);
    }
}
