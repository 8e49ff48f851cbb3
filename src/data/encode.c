#include "data/codec.h"

#include <endian.h>
#include <string.h>

enum { BLOCK_BYTES = 512 * CODEC_WORD };

/* A record starts with its length, so it is encoded twice: to measure it, and then a block at a time. */
typedef struct Encoder {
    const DataSink *sink; /* NULL while it measures */
    Error *error;
    bool failed;
    uint64_t length;
    uint64_t hash; /* of the blocks that have been passed on */
    size_t used;
    char block[BLOCK_BYTES];
    VECTOR(size_t) numbers; /* of the texts that were written, from 1, by their ids */
    size_t text_count;
    Value refused;
} Encoder;

static Tag tag_of(Value value) {
    Tag tag = 0;
    while (tag < TAG_COUNT && tag_type(tag) != value.type)
        tag++;
    return tag;
}

static void pass_on(Encoder *encoder, const void *bytes, size_t length) {
    const DataSink *sink = encoder->sink;
    encoder->failed = encoder->failed || !sink->write(sink->context, bytes, length, encoder->error);
}

static void put_bytes(Encoder *encoder, const void *bytes, size_t length) {
    encoder->length += length;
    for (const char *next = bytes; encoder->sink && length;) {
        size_t taken = length < BLOCK_BYTES - encoder->used ? length : BLOCK_BYTES - encoder->used;
        memcpy(encoder->block + encoder->used, next, taken);
        next += taken;
        length -= taken;
        encoder->used = (encoder->used + taken) % BLOCK_BYTES;
        if (!encoder->used) {
            encoder->hash = hash_words(encoder->hash, encoder->block, BLOCK_BYTES / CODEC_WORD);
            pass_on(encoder, encoder->block, BLOCK_BYTES);
        }
    }
}

static void put_count(Encoder *encoder, uint64_t count) {
    uint8_t bytes[10];
    size_t length = 0;
    for (; count >= CODEC_MORE; count /= CODEC_MORE)
        bytes[length++] = (uint8_t)(count | CODEC_MORE);
    bytes[length++] = (uint8_t)count;
    put_bytes(encoder, bytes, length);
}

static void put_string(Encoder *encoder, const char *string, size_t length) {
    put_count(encoder, length);
    put_bytes(encoder, string, length);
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

static void put_values(Encoder *encoder, Value collection);

static void put_array(Encoder *encoder, Value array) {
    put_count(encoder, array_length(array));
    put_count(encoder, (array.array->kind == ARRAY_LEVELS ? SHAPE_LEVELS : 0) |
                           (array_is_keyed(array) ? SHAPE_KEYED : 0));
    if (array_is_keyed(array))
        put_values(encoder, array.array->keys);
    put_values(encoder, array);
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
        bits = htole64(bits);
        put_bytes(encoder, &bits, sizeof bits);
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
        put_values(encoder, value);
        break;
    default:
        encoder->refused = value;
    }
}

static Tag start_run(Encoder *encoder, Value first, size_t length) {
    Tag tag = tag_of(first);
    put_count(encoder, length * TAG_COUNT + tag);
    return tag;
}

static void put_values(Encoder *encoder, Value collection) {
    size_t count = data_part_count(collection);
    for (size_t start = 0, end = value_is_packed(collection) ? count : 0; start < count; start = end) {
        Value first = data_part(collection, start);
        while (end < count && data_part(collection, end).type == first.type)
            end++;
        Tag tag = start_run(encoder, first, end - start);
        for (size_t index = start; index < end; index++)
            put_payload(encoder, tag, data_part(collection, index));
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

static void put_body(Encoder *encoder, const Binding *binding) {
    put_count(encoder, CODEC_VERSION);
    put_text(encoder, binding->name);
    put_origin(encoder, &binding->origin);
    put_payload(encoder, start_run(encoder, binding->value, 1), binding->value);
    free(encoder->numbers.items);
}

static void pass_word(Encoder *encoder, uint64_t word) {
    word = htole64(word);
    pass_on(encoder, &word, sizeof word);
}

bool dataset_encode(const Dataset *dataset, size_t index, DataSink sink, Error *error) {
    const Binding *binding = dataset_binding(dataset, index);
    Encoder measurer = {};
    put_body(&measurer, binding);
    if (measurer.refused.type) {
        error_set(error, NO_SPAN, "`%s` (%s) holds %s, which cannot be stored", binding->name->bytes,
                  binding->origin.label, value_describe(measurer.refused).text);
        return error_hint(error, "define it in the model with `let`, or run with `--no-store`");
    }
    Encoder encoder = {.sink = &sink, .error = error, .hash = measurer.length};
    pass_word(&encoder, measurer.length);
    put_body(&encoder, binding);
    pass_on(&encoder, encoder.block, encoder.used);
    pass_word(&encoder, hash_finish(encoder.hash, encoder.block, encoder.used));
    return !encoder.failed;
}
