/* The table of kinds, and how a call's arguments meet a kind's parameters. */
#include "dist/kind.h"

#include <string.h>

#define KIND_ADDRESS(NAME) &KIND_##NAME,
static const DistributionKind *const TABLE[] = {KINDS(KIND_ADDRESS)};

size_t distribution_kind_count(void) {
    return COUNT_OF(TABLE);
}

const DistributionKind *distribution_kind(size_t index) {
    return TABLE[index];
}

const char *distribution_kind_name(const DistributionKind *kind) {
    return kind->name;
}

const char *distribution_kind_support(const DistributionKind *kind) {
    return kind->support;
}

const char *distribution_kind_meaning(const DistributionKind *kind) {
    return kind->meaning;
}

size_t kind_arity(const DistributionKind *kind) {
    size_t arity = 0;
    while (arity < PARAMETER_LIMIT && kind->parameters[arity].form.name)
        arity++;
    return arity;
}

Phrase distribution_kind_signature(const DistributionKind *kind) {
    Buffer text = {};
    buffer_format(&text, "%s(", kind->name);
    for (size_t index = 0; index < kind_arity(kind); index++) {
        const Parameter *declared = &kind->parameters[index];
        buffer_format(&text, "%s%s%s", index ? ", " : "", declared->form.name, declared->optional ? ":" : "");
        if (declared->other.name)
            buffer_format(&text, " | %s:", declared->other.name);
    }
    buffer_append_string(&text, ")");
    return phrase_take(&text);
}

bool kind_hint(const DistributionKind *kind, Error *error) {
    return error_hint(error, "it is written `%s`", distribution_kind_signature(kind).text);
}

const char *distribution_linked_label(const DistributionKind *kind, size_t position, const char *label,
                                      const char *link) {
    for (size_t index = 0; index < kind_arity(kind); index++) {
        const Parameter *declared = &kind->parameters[index];
        if (declared->link && (label ? !strcmp(label, declared->form.name) : position == index))
            return strcmp(link, declared->link) ? NULL : declared->other.name;
    }
    return NULL;
}

static bool refuse_label(const DistributionKind *kind, const char *label, Error *error) {
    Suggestion suggestion = {.word = label};
    for (size_t index = 0; index < kind_arity(kind); index++) {
        suggestion_offer(&suggestion, kind->parameters[index].form.name);
        if (kind->parameters[index].other.name)
            suggestion_offer(&suggestion, kind->parameters[index].other.name);
    }
    error_set(error, NO_SPAN, "%s has no parameter `%s`", kind->name, label);
    if (!suggestion.best)
        return kind_hint(kind, error);
    return error_hint(error, "did you mean `%s`? It is written `%s`", suggestion.best,
                      distribution_kind_signature(kind).text);
}

static bool bind_named(const DistributionKind *kind, Argument argument, Value *bound, uint8_t *others,
                       Error *error) {
    for (size_t index = 0; index < kind_arity(kind); index++) {
        const Parameter *declared = &kind->parameters[index];
        bool other = declared->other.name && !strcmp(argument.label, declared->other.name);
        if (!other && strcmp(argument.label, declared->form.name) != 0)
            continue;
        if (bound[index].type) {
            error_set(error, NO_SPAN, "%s is given its `%s` twice", kind->name, declared->form.name);
            return kind_hint(kind, error);
        }
        bound[index] = argument.value;
        *others |= (uint8_t)(other << index);
        return true;
    }
    return refuse_label(kind, argument.label, error);
}

/* The named go first, and the positional fill the places that are left. */
bool kind_bind(const DistributionKind *kind, const Argument *arguments, size_t count, Value *bound,
               uint8_t *others, Error *error) {
    for (size_t index = 0; index < count; index++)
        if (arguments[index].label && !bind_named(kind, arguments[index], bound, others, error))
            return false;
    size_t next = 0;
    for (size_t index = 0; index <= PARAMETER_LIMIT; index++) {
        while (next < count && arguments[next].label)
            next++;
        if (index == PARAMETER_LIMIT || !kind->parameters[index].form.name ||
            kind->parameters[index].optional)
            break;
        if (bound[index].type)
            continue;
        if (next == count) {
            error_set(error, NO_SPAN, "%s needs its `%s`", kind->name, kind->parameters[index].form.name);
            return kind_hint(kind, error);
        }
        bound[index] = arguments[next++].value;
    }
    if (next == count)
        return true;
    error_set(error, NO_SPAN, "%s is given too many arguments without a name", kind->name);
    return kind_hint(kind, error);
}

bool distribution_check_names(const DistributionKind *kind, const Argument *arguments, size_t count,
                              Error *error) {
    Value bound[PARAMETER_LIMIT] = {};
    return kind_bind(kind, arguments, count, bound, &(uint8_t){}, error);
}

const DistributionKind *distribution_kind_named(const char *name) {
    for (size_t index = 0; index < distribution_kind_count(); index++)
        if (!strcmp(distribution_kind(index)->name, name))
            return distribution_kind(index);
    return NULL;
}
