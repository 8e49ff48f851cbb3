#include "handlers/choices.h"

#include <string.h>

enum { UNKNOWN, ABSENT, FIRST_ENTRY }; /* what a lookup remembers of an address */

/* A name as it was typed, and its tidied spelling, are two entries for one scalar. */
typedef struct Choice {
    const Text *name;
    Value value;
    uint32_t typed;
} Choice;

static void extend(Buffer *name, Value key) {
    bool has_keys = name->length && name->bytes[name->length - 1] == ']';
    buffer_truncate(name, name->length - has_keys);
    buffer_append_string(name, has_keys ? "," : "[");
    if (key.type == VALUE_TEXT)
        buffer_append_string(name, key.text->bytes);
    else
        value_format(name, key);
    buffer_append_string(name, "]");
}

static bool add_scalar(Choices *choices, const Buffer spellings[2], Value value, Error *error) {
    if (!value_is_number(value) && value.type != VALUE_TEXT)
        return error_set(error, NO_SPAN, "the value for `%s` is %s, not a number or text",
                         buffer_string(spellings), value_describe(value).text);
    uint32_t typed = (uint32_t)choices->entries.count;
    for (size_t spelling = 0; spelling < 2; spelling++) {
        const Text *name =
            text_intern(&choices->names, buffer_string(&spellings[spelling]), spellings[spelling].length);
        if (name->id < typed)
            return error_set(error, NO_SPAN, "`%s` is given a value twice", name->bytes);
        if (name->id == choices->entries.count)
            VECTOR_PUSH(choices->entries,
                        (Choice){name, {.type = value.type, .integer = value.integer}, typed});
    }
    return true;
}

static bool add_value(Choices *choices, const Buffer spellings[2], Value value, Error *error) {
    bool is_array = value.type == VALUE_ARRAY;
    if (!is_array && value.type != VALUE_RECORD)
        return add_scalar(choices, spellings, value, error);
    Buffer inner[2] = {};
    bool added = true;
    for (size_t position = 0; added && position < (is_array ? array_length(value) : record_count(value));
         position++) {
        for (size_t spelling = 0; spelling < 2; spelling++) {
            buffer_truncate(&inner[spelling], 0);
            buffer_append_string(&inner[spelling], buffer_string(&spellings[spelling]));
            if (is_array)
                extend(&inner[spelling], array_key(value, position));
            else
                buffer_format(&inner[spelling], ".%s", value.record->names[position]->bytes);
        }
        added = add_value(choices, inner,
                          is_array ? array_item(value, position) : record_item(value, position), error);
    }
    buffer_free(&inner[0]);
    buffer_free(&inner[1]);
    return added;
}

/* Drops quotes, and spaces that stand next to punctuation outside them. `[1][2]` becomes `[1,2]`. */
static void tidy(Buffer *tidied, const char *name) {
    bool quoted = false;
    for (const char *next = name; *next; next++) {
        if (*next == '"') {
            quoted = !quoted;
        } else if (!quoted && next[0] == ']' && next[1] == '[') {
            buffer_append_string(tidied, ",");
            next++;
        } else if (quoted || *next != ' ' ||
                   (tidied->length && !strchr("[,", tidied->bytes[tidied->length - 1]) &&
                    !strchr("[], ", next[1]))) {
            buffer_append(tidied, next, 1);
        }
    }
}

bool choices_add(Choices *choices, const char *name, Value value, Error *error) {
    Buffer spellings[2] = {};
    buffer_append_string(&spellings[0], name);
    tidy(&spellings[1], name);
    bool added = add_value(choices, spellings, value, error);
    buffer_free(&spellings[0]);
    buffer_free(&spellings[1]);
    return added;
}

size_t choices_entry(Choices *choices, const char *name) {
    const Text *text = text_intern_string(&choices->names, name);
    if (text->id == choices->entries.count)
        VECTOR_PUSH(choices->entries, (Choice){text, NO_VALUE, text->id});
    return text->id;
}

void choices_set(Choices *choices, size_t entry, Value scalar) {
    choices->entries.items[entry].value = scalar;
}

void choices_move_texts(Choices *choices, Interner *texts) {
    for (size_t index = 0; index < choices->entries.count; index++) {
        Value *value = &choices->entries.items[index].value;
        if (value->type == VALUE_TEXT)
            value->text = text_intern(texts, value->text->bytes, value->text->length);
    }
}

Phrase choices_tidy_name(const char *name) {
    Buffer tidied = {};
    tidy(&tidied, name);
    return phrase_take(&tidied);
}

const char *choices_name(const Choices *choices, size_t entry) {
    return choices->entries.items[entry].name->bytes;
}

Value choices_get(const Choices *choices, size_t entry) {
    return choices->entries.items[entry].value;
}

void choices_free(Choices *choices) {
    interner_free(&choices->names);
    free(choices->entries.items);
    *choices = (Choices){};
}

Lookup lookup_open(const Choices *choices, AddressBook *addresses) {
    if (!choices || !choices->entries.count)
        return (Lookup){.addresses = addresses};
    return (Lookup){.choices = choices, .addresses = addresses, .used = NEW(bool, choices->entries.count)};
}

void lookup_close(Lookup *lookup) {
    free(lookup->found.items);
    free(lookup->used);
}

Value lookup_scalar(Lookup *lookup, const Address *address) {
    const Choices *choices = lookup->choices;
    VECTOR_EXTEND(lookup->found, address->id + (size_t)1);
    uint32_t *found = &lookup->found.items[address->id];
    if (*found == UNKNOWN) {
        Buffer text = {};
        address_format(&text, address);
        const Text *name = text_find(&choices->names, text.bytes, text.length);
        *found = name ? FIRST_ENTRY + name->id : ABSENT;
        buffer_free(&text);
    }
    if (*found == ABSENT)
        return NO_VALUE;
    const Choice *choice = &choices->entries.items[*found - FIRST_ENTRY];
    lookup->used[choice->typed] = true;
    return choice->value;
}

/* `keyed` is an array whose keys the result takes, or no value. */
static Value assemble(Lookup *lookup, const Address *address, Value keyed, size_t length, size_t inner,
                      size_t rank, size_t *found) {
    if (!rank) {
        Value scalar = lookup_scalar(lookup, address);
        *found += scalar.type != VALUE_NONE;
        return scalar;
    }
    Value array = keyed.type ? array_like(keyed) : array_new(length);
    for (size_t position = 0; position < length; position++) {
        const Address *element = address_key(lookup->addresses, address, array_key(array, position));
        array.array->items[position] = assemble(lookup, element, NO_VALUE, inner, 1, rank - 1, found);
    }
    return array;
}

bool lookup_site(Lookup *lookup, const Site *site, Value *value, Error *error) {
    *value = NO_VALUE;
    if (!lookup->choices)
        return true;
    Event event = distribution_event(site->distribution);
    size_t found = 0;
    *value = assemble(lookup, site->address, distribution_keyed(site->distribution), event.rows,
                      event.columns, event.rank, &found);
    if (found == event.rows * event.columns)
        return true;
    value_replace(value, NO_VALUE);
    if (!found)
        return true;
    error_set(error, NO_SPAN, "`%s` is one choice of %zu numbers, but only %zu are given",
              address_brief(site->address).text, event.rows * event.columns, found);
    return error_hint(error, "give the whole of it, as an array");
}

static const Choice *first_unused(const Lookup *lookup) {
    for (size_t index = 0; lookup->choices && index < lookup->choices->entries.count; index++)
        if (!lookup->used[lookup->choices->entries.items[index].typed])
            return &lookup->choices->entries.items[index];
    return NULL;
}

bool lookup_all_used(const Lookup *lookup) {
    return !first_unused(lookup);
}

bool lookup_check_used(const Lookup *lookup, const char *option, Error *error) {
    const Choice *unused = first_unused(lookup);
    if (!unused)
        return true;
    error_set(error, NO_SPAN, "%s names `%s`, but the model makes no such choice", option,
              unused->name->bytes);
    error_hint(error,
               "name a choice as `prob prior` lists it; a family takes an array, or one element at a time");
    Suggestion suggestion = {.word = unused->name->bytes};
    Buffer name = {};
    const AddressBook *book = lookup->addresses;
    for (size_t entry = 0; entry < book->capacity; entry++) {
        const Address *address = book->table[entry];
        if (!address || address->id >= lookup->found.count || lookup->found.items[address->id] != ABSENT)
            continue;
        buffer_truncate(&name, 0);
        address_format(&name, address);
        size_t distance = suggestion.best ? suggestion.distance : SIZE_MAX;
        suggestion_offer(&suggestion, name.bytes);
        if (suggestion.best && suggestion.distance < distance)
            error_hint(error, "did you mean `%s`?", name.bytes);
    }
    buffer_free(&name);
    return false;
}
