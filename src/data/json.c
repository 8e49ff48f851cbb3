/* JSON files. Jansson reads an outline of the file, in which each block of numbers is only its offset. */
#include "data/json_numbers.h"
#include "data/reader.h"
#include "data/release.h"

#include <ctype.h>
#include <jansson.h>
#include <math.h>
#include <string.h>

enum { PARSE_FLAGS = JSON_REJECT_DUPLICATES | JSON_DECODE_ANY };

typedef struct JsonReader {
    const Request *request;
    char *text;
    size_t length;
    bool releases; /* the text is large, and no error will need it again */
    Error *error;
} JsonReader;

/* Reads NaN, Inf or Infinity, signed and in any case, as Stan does. Returns its length, or 0. */
static size_t read_nonfinite(const char *text, double *number) {
    if (!isalpha((unsigned char)text[*text == '-' || *text == '+']))
        return 0;
    char *end = NULL;
    *number = strtod(text, &end);
    return isalnum((unsigned char)*end) || strchr("()", end[-(end > text)]) ? 0 : (size_t)(end - text);
}

static bool is_nonfinite(const json_t *json, double *number) {
    size_t length = json_string_length(json);
    return length && read_nonfinite(json_string_value(json), number) == length;
}

/* The length of the string or word at `text`, or else 1. */
static size_t token_length(const char *text) {
    size_t length = 1;
    if (*text != '"') {
        while (isalnum((unsigned char)*text) && isalnum((unsigned char)text[length]))
            length++;
        return length;
    }
    while (text[length] && text[length] != '"')
        length += text[length] == '\\' && text[length + 1] ? 2 : 1;
    return length + (text[length] == '"');
}

static json_t *parse_outline(JsonReader *reader) {
    Buffer outline = {};
    for (size_t offset = 0, length = 0; offset < reader->length; offset += length) {
        const char *next = reader->text + offset;
        double number = 0;
        if ((length = json_block_length(next))) {
            buffer_format(&outline, "[%zu]", offset);
            reader->releases = reader->releases && json_block_is_sound(next);
        } else if ((length = read_nonfinite(next, &number))) {
            buffer_format(&outline, "\"%.*s\"", (int)length, next);
        } else {
            buffer_append(&outline, next, length = token_length(next));
        }
    }
    json_t *root = json_loadb(outline.bytes, outline.length, PARSE_FLAGS, NULL);
    buffer_free(&outline);
    return root;
}

/* Jansson reads the text itself this time, so that it names the true line and column. */
static bool refuse_syntax(const JsonReader *reader) {
    for (char *next = reader->text; *next; next += token_length(next)) {
        double number = 0;
        size_t length = read_nonfinite(next, &number);
        if (length)
            *(char *)memset(next, ' ', length) = '0';
    }
    json_error_t fault;
    json_decref(json_loadb(reader->text, reader->length, PARSE_FLAGS, &fault));
    enum json_error_code code = json_error_code(&fault);
    if (code == json_error_stack_overflow)
        return data_refuse_depth(reader->request->label, reader->error);
    bool garbled = code == json_error_invalid_utf8 || strlen(reader->text) < reader->length;
    const char *cause = code == json_error_null_character ? "text cannot hold \\u0000" : fault.text;
    error_set(reader->error, NO_SPAN, "%s:%d:%d: %s", reader->request->label, fault.line,
              fault.column > 0 ? fault.column : 1, garbled ? "the text is not UTF-8" : cause);
    if (garbled)
        return data_hint_encoding(reader->error);
    if (code == json_error_duplicate_key)
        return error_hint(reader->error, "keep one of the two");
    if (code == json_error_numeric_overflow)
        return error_hint(reader->error, "write a large number as a real, such as 1e20, and a code as text");
    return error_hint(reader->error, "a JSON file is one value, with double quotes around keys and text, "
                                     "`null` for a missing value, no comments and no trailing commas");
}

/* R's jsonlite writes this for a missing number. */
static bool is_absent(Value item) {
    return item.type == VALUE_TEXT && !strcmp(item.text->bytes, "NA");
}

/* As in a CSV column, one real makes all the numbers reals, and "Inf" or "NA" among other words is a word. */
static void unify_items(Value array) {
    Value *items = array.array->items;
    bool reals = false;
    bool numbers = false;
    for (size_t index = 0; index < array_length(array); index++) {
        double number = 0;
        bool spelled = items[index].type == VALUE_TEXT && !is_absent(items[index]);
        const Text *text = items[index].text;
        if (spelled && (!text->length || read_nonfinite(text->bytes, &number) != text->length))
            return;
        reals |= spelled || items[index].type == VALUE_REAL;
        numbers |= spelled || value_is_number(items[index]);
    }
    for (Value *item = items; numbers && item < items + array_length(array); item++) {
        if (is_absent(*item))
            *item = value_missing();
        else if (item->type == VALUE_TEXT)
            *item = value_real(strtod(item->text->bytes, NULL));
        else if (item->type == VALUE_INTEGER && reals)
            *item = value_real((double)item->integer);
    }
}

static bool read_block(const JsonReader *reader, char *text, Value *array) {
    return json_read_block(reader->request->dataset, text, reader->releases ? text : NULL, array) ||
           refuse_syntax(reader);
}

static const Text *intern(const JsonReader *reader, const char *string) {
    return text_intern_string(reader->request->dataset->interner, string);
}

static bool convert(const JsonReader *reader, json_t *json, Value *value);

/* The items of `array`, or with a `key` that field of each. */
static bool convert_items(const JsonReader *reader, const json_t *array, const char *key, Value *value) {
    *value = dataset_new_array(reader->request->dataset, VALUE_NONE, json_array_size(array));
    for (size_t index = 0; index < json_array_size(array); index++) {
        json_t *json = json_array_get(array, index);
        json = key ? json_object_get(json, key) : json;
        Value *item = &value->array->items[index];
        if (json_is_string(json))
            *item = value_text(intern(reader, json_string_value(json)));
        else if (!convert(reader, json, item))
            return false;
    }
    unify_items(*value);
    return true;
}

/* An object's field, or with `rows` a table's column. */
static bool convert_field(const JsonReader *reader, const json_t *object, const json_t *rows, const char *key,
                          Value *value) {
    return rows ? convert_items(reader, rows, key, value)
                : convert(reader, json_object_get(object, key), value);
}

static bool convert_record(const JsonReader *reader, json_t *object, const json_t *rows, Value *value) {
    const Text **names = NULL;
    *value = dataset_new_record(reader->request->dataset, rows ? VALUE_TABLE : VALUE_RECORD,
                                json_object_size(object), &names);
    Value *field = value->record->fields;
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry)) {
        *names++ = intern(reader, json_object_iter_key(entry));
        if (!convert_field(reader, object, rows, json_object_iter_key(entry), field++))
            return false;
    }
    return true;
}

/* Jansson's own limit on nesting bounds the recursion. */
static bool convert(const JsonReader *reader, json_t *json, Value *value) {
    double number = 0;
    if (json_is_object(json))
        return convert_record(reader, json, NULL, value);
    if (json_array_size(json) == 1 && json_is_integer(json_array_get(json, 0)))
        return read_block(reader, reader->text + json_integer_value(json_array_get(json, 0)), value);
    if (json_is_array(json))
        return convert_items(reader, json, NULL, value);
    if (json_is_string(json))
        *value = is_nonfinite(json, &number) ? value_real(number)
                                             : value_text(intern(reader, json_string_value(json)));
    else if (json_is_number(json))
        *value =
            json_is_real(json) ? value_real(json_real_value(json)) : value_integer(json_integer_value(json));
    else
        *value = json_is_boolean(json) ? value_boolean(json_is_true(json)) : value_missing();
    return true;
}

/* For an array of objects that are alike, a new object with all their keys; else NULL. R leaves out the key
   of a missing value, so they are alike if they fill over half of the table. */
static json_t *table_keys(const json_t *rows) {
    json_t *keys = json_object();
    size_t filled = 0;
    bool objects = true;
    for (size_t index = 0; objects && index < json_array_size(rows); index++) {
        objects = !json_object_update_missing(keys, json_array_get(rows, index));
        filled += json_object_size(json_array_get(rows, index));
    }
    if (objects && 2 * filled > json_object_size(keys) * json_array_size(rows))
        return keys;
    json_decref(keys);
    return NULL;
}

static bool bind_root(const JsonReader *reader, json_t *object, const json_t *rows) {
    const Request *request = reader->request;
    Origin origin = {.label = request->label};
    Value value = NO_VALUE;
    if (request->whole)
        return (rows ? convert_record(reader, object, rows, &value) : convert(reader, object, &value)) &&
               dataset_add(request->dataset, request->whole, value, origin, reader->error);
    if (!json_is_object(object)) {
        error_set(reader->error, NO_SPAN, "%s holds a value without names, and not an object",
                  request->label);
        return error_hint(reader->error, "bind it to a name with `--data NAME=FILE`");
    }
    for (void *entry = json_object_iter(object); entry; entry = json_object_iter_next(object, entry))
        dataset_offer_name(request->dataset, json_object_iter_key(entry));
    for (size_t index = 0; index < request->wanted_count; index++) {
        const Text *name = request->wanted[index];
        if (json_object_get(object, name->bytes) &&
            !(convert_field(reader, object, rows, name->bytes, &value) &&
              dataset_add(request->dataset, name, value, origin, reader->error)))
            return false;
    }
    return true;
}

bool data_read_json(const Request *request, char *text, size_t length, Error *error) {
    JsonReader reader = {
        .request = request, .length = length, .releases = length > RELEASE_THRESHOLD, .error = error};
    reader.text = text;
    json_t *root = parse_outline(&reader);
    if (!root)
        return refuse_syntax(&reader);
    json_t *keys = table_keys(root);
    bool bound = keys ? bind_root(&reader, keys, root) : bind_root(&reader, root, NULL);
    json_decref(keys);
    json_decref(root);
    return bound;
}
