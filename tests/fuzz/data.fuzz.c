/* A file; the names that a model wants of it, between spaces; and its encoding. It is read as CSV and as
   JSON, whole and by those names. Every cell can be described, and what was bound comes back from its stored
   bytes. */
#include "harness.h"

#include "data/data.h"

#include <string.h>

static const char *const FILES[] = {"data.csv", "data.json"};
static const char *const ENCODINGS[] = {"windows-1252", "UTF-16", "UTF-16LE", "SHIFT_JIS", "UTF-7"};
static const char USUAL_NAMES[] = "x y";

static void describe_cells(Buffer *text, const Dataset *dataset, Value value) {
    if (value.type == VALUE_ARRAY) {
        for (size_t position = 0; position < array_length(value); position++)
            describe_cells(text, dataset, array_item(value, position));
    } else if (value.type == VALUE_RECORD || value.type == VALUE_TABLE) {
        for (size_t position = 0; position < record_count(value); position++)
            describe_cells(text, dataset, record_item(value, position));
    } else {
        EXPECT(value.cell, "a scalar of the data is no cell");
        const Text *content = NULL;
        buffer_format(text, "\n%s %d %u", dataset_describe_cell(dataset, value.cell).text, value.type,
                      value.type == VALUE_TEXT ? dataset_first_non_number(dataset, value.cell, &content) : 0);
    }
}

static Buffer describe(const Dataset *dataset) {
    Buffer text = {};
    for (size_t index = 0; index < dataset_count(dataset); index++) {
        Value value = dataset_find(dataset, dataset_name(dataset, index));
        value_format(&text, value);
        describe_cells(&text, dataset, value);
    }
    return text;
}

static bool gather(void *buffer, const void *bytes, size_t length, Error *error) {
    (void)error;
    buffer_append(buffer, bytes, length);
    return true;
}

static void check_stored(const Dataset *dataset, Interner *interner) {
    Dataset *again = dataset_new(interner, NULL);
    for (size_t index = 0; index < dataset_count(dataset); index++) {
        Buffer bytes = {};
        Error error;
        EXPECT(dataset_encode(dataset, index, (DataSink){gather, &bytes}, &error) &&
                   dataset_decode(again, &(Cursor){bytes.bytes, bytes.length, false}, &error),
               "data cannot be stored and read back: %s", error.message);
        buffer_free(&bytes);
    }
    Buffer before = describe(dataset);
    Buffer after = describe(again);
    EXPECT(before.length == after.length &&
               !memcmp(buffer_string(&before), buffer_string(&after), after.length),
           "%s\ncomes back as\n%s", buffer_string(&before), buffer_string(&after));
    buffer_free(&before);
    buffer_free(&after);
    dataset_free(again);
}

/* With no names it binds the whole file. */
static void load(const char *file, const char *names, const char *encoding) {
    Interner interner = {};
    VECTOR(const Text *) wanted = {};
    for (size_t length = 0; names && *names; names += length + !!names[length]) {
        length = strcspn(names, " \n");
        if (length && !text_find(&interner, names, length))
            VECTOR_PUSH(wanted, text_intern(&interner, names, length));
    }
    Dataset *dataset = dataset_new(&interner, NULL);
    dataset_set_encoding(dataset, encoding);
    Error error = {};
    if (names ? dataset_load_names(dataset, file, wanted.items, wanted.count, &error)
              : dataset_load_whole(dataset, file, text_intern_string(&interner, "whole"), &error))
        check_stored(dataset, &interner);
    else
        expect_error(&error);
    dataset_free(dataset);
    free(wanted.items);
    interner_free(&interner);
}

void fuzz_one(const Input *input) {
    const Source *names = &input->sections[1];
    const Source *choice = &input->sections[2];
    const char *encoding =
        choice->length ? ENCODINGS[(unsigned char)*choice->text % COUNT_OF(ENCODINGS)] : NULL;
    for (size_t index = 0; index < COUNT_OF(FILES); index++) {
        scratch_write(FILES[index], input->sections[0].text, input->sections[0].length);
        load(FILES[index], NULL, encoding);
        load(FILES[index], names->length ? names->text : USUAL_NAMES, encoding);
    }
}
