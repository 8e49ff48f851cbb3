#include "workflow/json.h"

#include "workflow/show.h"

#include <inttypes.h>
#include <math.h>

static size_t plain_character_length(const char *text) {
    if (*text & 0x80)
        return text_character_length(text, SIZE_MAX); /* the NUL continues none */
    return *text >= ' ' && *text != '"' && *text != '\\';
}

/* A file's name, a cut message or a store's text may not be UTF-8, which JSON must be. */
void json_append_string(Buffer *json, const char *text) {
    buffer_append_string(json, "\"");
    while (*text) {
        size_t plain = 0;
        for (size_t length; (length = plain_character_length(text + plain));)
            plain += length;
        buffer_append(json, text, plain);
        text += plain;
        if (*text & 0x80)
            buffer_append_string(json, "\\ufffd");
        else if (*text)
            buffer_format(json, *text < ' ' ? "\\u%04x" : "\\%c", *text);
        text += !!*text;
    }
    buffer_append_string(json, "\"");
}

void json_append_real(Buffer *json, double number) {
    if (number == 0 && signbit(number))
        buffer_append_string(json, "-0.0"); /* as an integer it would lose its sign */
    else if (isfinite(number))
        buffer_append_real(json, number);
    else
        json_append_string(json, isnan(number) ? "NaN" : number > 0 ? "Inf" : "-Inf");
}

static void append_separator(Buffer *json) {
    char last = json->bytes[json->length - 1];
    if (last != '{' && last != '[')
        buffer_append_string(json, ", ");
}

void json_key(Buffer *json, const char *key) {
    append_separator(json);
    json_append_string(json, key);
    buffer_append_string(json, ": ");
}

static void append_array(Buffer *json, Value array) {
    bool keyed = array_is_keyed(array);
    buffer_append_string(json, keyed ? "{" : "[");
    for (size_t index = 0; index < array_length(array); index++) {
        Value key = array_key(array, index);
        if (keyed)
            json_key(json, key.type == VALUE_TEXT ? key.text->bytes : value_brief(key).text);
        else
            append_separator(json);
        json_append_value(json, array_item(array, index));
    }
    buffer_append_string(json, keyed ? "}" : "]");
}

static void append_record(Buffer *json, Value record) {
    buffer_append_string(json, "{");
    for (size_t index = 0; index < record_count(record); index++) {
        json_key(json, record.record->names[index]->bytes);
        json_append_value(json, record_item(record, index));
    }
    buffer_append_string(json, "}");
}

void json_append_value(Buffer *json, Value value) {
    if (value.type == VALUE_REAL) {
        json_append_real(json, value.real);
    } else if (value.type == VALUE_BOOLEAN || value.type == VALUE_INTEGER) {
        value_format(json, value);
    } else if (value.type == VALUE_TEXT) {
        json_append_string(json, value.text->bytes);
    } else if (value.type == VALUE_NONE || value.type == VALUE_MISSING) {
        buffer_append_string(json, "null");
    } else if (value.type == VALUE_ARRAY) {
        append_array(json, value);
    } else if (value.type == VALUE_RECORD || value.type == VALUE_TABLE) {
        append_record(json, value);
    } else {
        Buffer text = {};
        show_value(&text, value);
        json_append_string(json, text.bytes);
        buffer_free(&text);
    }
}

void json_open(Buffer *json, const char *key) {
    json_key(json, key);
    buffer_append_string(json, "{");
}

void json_text(Buffer *json, const char *key, const char *text) {
    json_key(json, key);
    json_append_string(json, text);
}

void json_count(Buffer *json, const char *key, uint64_t count) {
    json_key(json, key);
    buffer_format(json, "%" PRIu64, count);
}

void json_figure(Buffer *json, const char *key, double figure) {
    json_key(json, key);
    if (isnan(figure))
        buffer_append_string(json, "null");
    else
        json_append_real(json, figure);
}

void json_warnings(Buffer *json, Strings texts, const Warnings *warnings) {
    json_key(json, "warnings");
    buffer_append_string(json, "[");
    for (size_t index = 0; index < texts.count; index++) {
        append_separator(json);
        json_append_string(json, texts.items[index]);
    }
    for (size_t index = 0; index < warnings->count; index++) {
        Buffer text = {};
        show_warning(&text, &warnings->items[index]);
        append_separator(json);
        json_append_string(json, text.bytes);
        buffer_free(&text);
    }
    buffer_append_string(json, "]");
}
