#include "data/codec.h"

#include <endian.h>
#include <string.h>

typedef struct Encoder {
    Buffer *bytes;
    VECTOR(size_t) numbers; /* of the texts that were written, from 1, by their ids */
    size_t text_count;
    Value refused;
} Encoder;

static Tag tag_of(Value value) {
    static const uint8_t TYPES[TAG_COUNT] = {VALUE_MISSING, VALUE_BOOLEAN, VALUE_INTEGER, VALUE_REAL,
                                             VALUE_TEXT,    VALUE_ARRAY,   VALUE_RECORD,  VALUE_TABLE};
    Tag tag = 0;
    while (tag < TAG_COUNT && TYPES[tag] != value.type)
        tag++;
    return tag;
}

static void put_word(Buffer *bytes, uint64_t word) {
    word = htole64(word);
    BUFFER_PUT(bytes, word);
}

static void put_count(Encoder *encoder, uint64_t count) {
    uint8_t bytes[10];
    size_t length = 0;
    for (; count >= CODEC_MORE; count /= CODEC_MORE)
        bytes[length++] = (uint8_t)(count | CODEC_MORE);
    bytes[length++] = (uint8_t)count;
    buffer_append(encoder->bytes, bytes, length);
}

static void put_string(Encoder *encoder, const char *string, size_t length) {
    put_count(encoder, length);
    buffer_append(encoder->bytes, string, length);
}

static void put_text(Encoder *encoder, const Text *text) {
    VECTOR_EXTEND(encoder->numbers, (size_t)text->id + 1);
    size_t *number = &encoder->numbers.items[text->id];
    put_count(encoder, *number);
    if (*number)
        return;
    *number = ++encoder->text_count;
    put_string(encoder, text->bytes, text->length);
}

static void put_values(Encoder *encoder, const Value *values, size_t count);

static void put_array(Encoder *encoder, Value array) {
    put_count(encoder, array_length(array));
    put_count(encoder, (array.array->kind == ARRAY_LEVELS ? SHAPE_LEVELS : 0) |
                           (array_is_keyed(array) ? SHAPE_KEYED : 0));
    if (array_is_keyed(array))
        put_values(encoder, array.array->keys.array->items, array_length(array));
    put_values(encoder, array.array->items, array_length(array));
}

static void put_payload(Encoder *encoder, Tag tag, Value value) {
    uint64_t bits = (uint64_t)value.integer;
    switch (tag) {
    case TAG_MISSING:
    case TAG_BOOLEAN:
        put_count(encoder, tag == TAG_BOOLEAN && bits);
        break;
    case TAG_INTEGER:
        put_count(encoder, bits << 1 ^ -(bits >> 63));
        break;
    case TAG_REAL:
        put_word(encoder->bytes, bits);
        break;
    case TAG_TEXT:
        put_text(encoder, value.text);
        break;
    case TAG_ARRAY:
        put_array(encoder, value);
        break;
    case TAG_RECORD:
    case TAG_TABLE:
        put_count(encoder, record_count(value));
        for (size_t index = 0; index < record_count(value); index++)
            put_text(encoder, value.record->names[index]);
        put_values(encoder, value.record->fields, record_count(value));
        break;
    default:
        encoder->refused = value;
    }
}

static void put_values(Encoder *encoder, const Value *values, size_t count) {
    for (size_t start = 0, end = 0; start < count; start = end) {
        while (end < count && values[end].type == values[start].type)
            end++;
        Tag tag = tag_of(values[start]);
        put_count(encoder, (end - start) * TAG_COUNT + tag);
        for (size_t index = start; index < end; index++)
            put_payload(encoder, tag, values[index]);
    }
}

static void put_origin(Encoder *encoder, const Origin *origin) {
    put_string(encoder, origin->label, strlen(origin->label));
    put_count(encoder, origin->run_count);
    for (size_t index = 0; index < origin->run_count; index++) {
        put_count(encoder, origin->runs[index].index);
        put_count(encoder, origin->runs[index].row);
    }
    put_count(encoder, origin->column_count);
    for (size_t index = 0; index < origin->column_count; index++) {
        put_text(encoder, origin->columns[index].heading);
        put_count(encoder, origin->columns[index].non_number);
    }
}

bool dataset_encode(const Dataset *dataset, size_t index, Buffer *bytes, Error *error) {
    const Binding *binding = dataset_binding(dataset, index);
    size_t start = bytes->length;
    Encoder encoder = {.bytes = bytes};
    put_word(bytes, 0);
    put_count(&encoder, CODEC_VERSION);
    put_text(&encoder, binding->name);
    put_origin(&encoder, &binding->origin);
    put_values(&encoder, &binding->value, 1);
    free(encoder.numbers.items);
    if (encoder.refused.type) {
        buffer_truncate(bytes, start);
        error_set(error, NO_SPAN, "`%s` (%s) holds %s, which cannot be stored", binding->name->bytes,
                  binding->origin.label, value_describe(encoder.refused).text);
        return error_hint(error, "define it in the model with `let`, or run with `--no-store`");
    }
    size_t length = bytes->length - start - CODEC_WORD;
    uint64_t stored_length = htole64(length);
    memcpy(bytes->bytes + start, &stored_length, CODEC_WORD);
    put_word(bytes, hash_bytes(bytes->bytes + start + CODEC_WORD, length));
    return true;
}
