#include "value/format.h"

#include "value/record.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

static const char *const KINDS[] = {
    [VALUE_NONE] = "nothing",
    [VALUE_BOOLEAN] = "a boolean",
    [VALUE_INTEGER] = "a number",
    [VALUE_REAL] = "a number",
    [VALUE_SYMBOL] = "a number",
    [VALUE_TEXT] = "text",
    [VALUE_MISSING] = "missing",
    [VALUE_BUILTIN] = "a function",
    [VALUE_ARRAY] = "an array",
    [VALUE_RECORD] = "a record",
    [VALUE_TABLE] = "a table",
    [VALUE_CLOSURE] = "a function",
    [VALUE_DISTRIBUTION] = "a distribution",
    [VALUE_FAMILY] = "an array",
    [VALUE_INTERNAL] = "nothing",
};

static void format_until(Buffer *text, Value value, size_t limit);

static void format_text(Buffer *text, const Text *content) {
    buffer_append_string(text, "\"");
    for (const char *next = content->bytes; *next; next++) {
        if (strchr("\"\\\n\t", *next))
            buffer_append_string(text, "\\");
        buffer_append(text, *next == '\n' ? "n" : *next == '\t' ? "t" : next, 1);
    }
    buffer_append_string(text, "\"");
}

static void format_array(Buffer *text, Value array, size_t limit) {
    if (array_is_keyed(array)) {
        buffer_append_string(text, "keyed(");
        format_array(text, array.array->keys, limit);
        buffer_append_string(text, ", ");
    }
    buffer_append_string(text, "[");
    for (size_t index = 0; index < array_length(array) && text->length < limit; index++) {
        buffer_append_string(text, index ? ", " : "");
        format_until(text, array_item(array, index), limit);
    }
    buffer_append_string(text, array_is_keyed(array) ? "])" : "]");
}

static void format_record(Buffer *text, Value record, size_t limit) {
    buffer_append_string(text, "{");
    for (size_t index = 0; index < record_count(record) && text->length < limit; index++) {
        buffer_format(text, "%s%s: ", index ? ", " : "", record.record->names[index]->bytes);
        format_until(text, record_item(record, index), limit);
    }
    buffer_append_string(text, "}");
}

static void format_until(Buffer *text, Value value, size_t limit) {
    switch (value.type) {
    case VALUE_BOOLEAN:
        buffer_append_string(text, value.integer ? "true" : "false");
        break;
    case VALUE_INTEGER:
        buffer_format(text, "%" PRId64, value.integer);
        break;
    case VALUE_REAL:
        buffer_append_real(text, isnan(value.real) ? fabs(value.real) : value.real);
        break;
    case VALUE_TEXT:
        format_text(text, value.text);
        break;
    case VALUE_MISSING:
        buffer_append_string(text, "missing");
        break;
    case VALUE_ARRAY:
        format_array(text, value, limit);
        break;
    case VALUE_RECORD:
    case VALUE_TABLE:
        format_record(text, value, limit);
        break;
    default:
        buffer_format(text, "<%s>", value.type == VALUE_SYMBOL ? "random" : KINDS[value.type]);
    }
}

void value_format(Buffer *text, Value value) {
    format_until(text, value, SIZE_MAX);
}

Phrase phrase_take(Buffer *buffer) {
    Phrase phrase;
    size_t length = sizeof phrase.text - sizeof "...";
    if (buffer->length > length) {
        while (length && text_continues_character(buffer->bytes[length]))
            length--;
        buffer_truncate(buffer, length);
        buffer_append_string(buffer, "...");
    }
    memcpy(phrase.text, buffer_string(buffer), buffer->length + 1);
    buffer_free(buffer);
    return phrase;
}

Phrase value_brief(Value value) {
    Buffer text = {};
    format_until(&text, value, sizeof(Phrase));
    return phrase_take(&text);
}

Phrase value_describe(Value value) {
    Buffer text = {};
    size_t rank = value_rank(value);
    if (!rank) {
        buffer_append_string(&text, KINDS[value.type]);
    } else if (rank == 1) {
        buffer_format(&text, "%s array of %zu", array_is_keyed(value) ? "a keyed" : "an",
                      array_length(value));
    } else {
        buffer_format(&text, "%s of %zu", rank == 2 ? "a matrix" : "an array", array_length(value));
        for (size_t axis = 1; axis < rank; axis++) {
            value = array_item(value, 0);
            buffer_format(&text, " x %zu", array_length(value));
        }
    }
    return phrase_take(&text);
}

Phrase address_brief(const Address *address) {
    Buffer text = {};
    address_format(&text, address);
    return phrase_take(&text);
}
