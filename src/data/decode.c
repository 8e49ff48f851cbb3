/* The checksum catches accidents. The other checks keep bytes that were made to pass it from doing harm. */
#include "data/codec.h"
#include "data/release.h"

#include <endian.h>
#include <string.h>

typedef struct Decoder {
    Dataset *dataset;
    Cursor bytes;
    char *held;    /* see release_input */
    size_t budget; /* of items: each takes a byte at least, which bounds the memory that counts can claim */
    VECTOR(const Text *) texts;
} Decoder;

/* Damage counts as an overrun, after which every read gives 0. */
static bool expect(Decoder *decoder, bool truth) {
    if (!truth)
        decoder->bytes = (Cursor){.overrun = true};
    return !decoder->bytes.overrun;
}

static uint64_t get_word(Cursor *bytes) {
    uint64_t word = 0;
    CURSOR_GET(bytes, word);
    return le64toh(word);
}

static uint64_t get_count(Decoder *decoder) {
    uint64_t count = 0;
    uint8_t byte = CODEC_MORE;
    for (unsigned shift = 0; byte & CODEC_MORE && expect(decoder, shift < 64); shift += 7) {
        CURSOR_GET(&decoder->bytes, byte);
        count |= (uint64_t)(byte % CODEC_MORE) << shift;
    }
    return count;
}

static size_t get_length(Decoder *decoder) {
    uint64_t length = get_count(decoder);
    if (!expect(decoder, length <= decoder->budget && length <= ARRAY_LENGTH_LIMIT))
        return 0;
    decoder->budget -= length;
    return length;
}

static const Text *get_string(Decoder *decoder) {
    uint64_t length = get_count(decoder);
    const char *start = decoder->bytes.bytes;
    if (!expect(decoder, length <= decoder->bytes.left && length <= UINT32_MAX))
        return text_intern_string(decoder->dataset->interner, "");
    decoder->bytes.bytes += length;
    decoder->bytes.left -= length;
    return text_intern(decoder->dataset->interner, start, length);
}

static const Text *get_text(Decoder *decoder) {
    uint64_t number = get_count(decoder);
    if (number && expect(decoder, number <= decoder->texts.count))
        return decoder->texts.items[number - 1];
    const Text *text = get_string(decoder);
    VECTOR_PUSH(decoder->texts, text);
    return text;
}

static void get_values(Decoder *decoder, Value *values, size_t count, size_t depth);

static Value get_payload(Decoder *decoder, Tag tag, size_t depth);

/* One run of numbers makes a packed array. */
static Value get_items(Decoder *decoder, size_t length, size_t depth) {
    Decoder ahead = {.bytes = decoder->bytes};
    uint64_t run = get_count(&ahead);
    Tag tag = run % TAG_COUNT;
    Value array =
        dataset_new_array(decoder->dataset, run / TAG_COUNT == length ? tag_type(tag) : VALUE_NONE, length);
    if (!value_is_packed(array)) {
        get_values(decoder, array.array->items, length, depth);
        return array;
    }
    decoder->bytes = ahead.bytes;
    for (size_t index = 0; index < length && !decoder->bytes.overrun; index++)
        array_put(array, index, get_payload(decoder, tag, depth));
    return array;
}

static void set_keys(Decoder *decoder, Value array, Value keys) {
    for (size_t index = 0; index < array_length(keys); index++)
        expect(decoder,
               array_item(keys, index).type == VALUE_INTEGER || array_item(keys, index).type == VALUE_TEXT);
    if (decoder->bytes.overrun)
        return;
    expect(decoder, !array_set_keys(array, keys).type);
    value_replace(&array.array->order, value_freeze(&decoder->dataset->arena, array.array->order));
}

static Value get_array(Decoder *decoder, size_t depth) {
    size_t length = get_length(decoder);
    uint64_t shape = get_count(decoder);
    expect(decoder, shape <= (SHAPE_LEVELS | SHAPE_KEYED));
    Value keys = shape & SHAPE_KEYED ? get_items(decoder, length, depth) : NO_VALUE;
    Value array = get_items(decoder, length, depth);
    if (keys.type)
        set_keys(decoder, array, keys);
    if (shape & SHAPE_LEVELS) {
        array.array->kind = ARRAY_LEVELS;
        for (size_t index = 0; index < array_length(array); index++)
            expect(decoder, !value_is_object(array_item(array, index)));
    }
    return array;
}

static Value get_record(Decoder *decoder, ValueType type, size_t depth) {
    const Text **names = NULL;
    size_t count = get_length(decoder);
    Value record = dataset_new_record(decoder->dataset, type, count, &names);
    for (size_t index = 0; index < count; index++)
        names[index] = get_text(decoder);
    Value *fields = record.record->fields;
    get_values(decoder, fields, count, depth);
    for (size_t index = 0; type == VALUE_TABLE && index < count && !decoder->bytes.overrun; index++)
        expect(decoder,
               fields[index].type == VALUE_ARRAY && array_length(fields[index]) == array_length(fields[0]));
    return record;
}

static Value get_payload(Decoder *decoder, Tag tag, size_t depth) {
    if (!decoder->bytes.overrun)
        release_input(&decoder->held, decoder->bytes.bytes);
    switch (tag) {
    case TAG_REAL:
        return (Value){.type = VALUE_REAL, .integer = (int64_t)get_word(&decoder->bytes)};
    case TAG_TEXT:
        return value_text(get_text(decoder));
    case TAG_ARRAY:
        return get_array(decoder, depth + 1);
    case TAG_RECORD:
    case TAG_TABLE:
        return get_record(decoder, tag == TAG_TABLE ? VALUE_TABLE : VALUE_RECORD, depth + 1);
    default: {
        uint64_t count = get_count(decoder);
        if (tag == TAG_INTEGER)
            return value_integer((int64_t)(count >> 1 ^ -(count & 1)));
        return tag == TAG_BOOLEAN ? value_boolean(count) : value_missing();
    }
    }
}

static void get_values(Decoder *decoder, Value *values, size_t count, size_t depth) {
    for (size_t index = 0; index < count;) {
        uint64_t run = get_count(decoder);
        uint64_t length = run / TAG_COUNT;
        if (!expect(decoder, length && length <= count - index && depth <= VALUE_DEPTH_LIMIT))
            return;
        for (; length && !decoder->bytes.overrun; length--)
            values[index++] = get_payload(decoder, run % TAG_COUNT, depth);
    }
}

static Origin get_origin(Decoder *decoder) {
    Origin origin = {.label = get_string(decoder)->bytes};
    origin.run_count = get_length(decoder);
    RowRun *runs = ARENA_NEW(&decoder->dataset->arena, RowRun, origin.run_count);
    for (size_t index = 0; index < origin.run_count; index++) {
        runs[index].index = get_count(decoder);
        runs[index].row = get_count(decoder);
    }
    origin.column_count = get_length(decoder);
    ColumnOrigin *columns = ARENA_NEW(&decoder->dataset->arena, ColumnOrigin, origin.column_count);
    for (size_t index = 0; index < origin.column_count; index++) {
        columns[index].heading = get_text(decoder);
        columns[index].non_number = get_count(decoder);
    }
    origin.runs = runs;
    origin.columns = columns;
    return origin;
}

static bool fits_column(const ColumnOrigin *origin, Value column) {
    if (column.type != VALUE_ARRAY || value_depth(column) != 1 || origin->non_number > array_length(column))
        return false;
    return !origin->non_number || array_item(column, origin->non_number - 1).type == VALUE_TEXT;
}

static bool fits_origin(const Origin *origin, Value value) {
    if (!origin->column_count)
        return true;
    bool table = value.type == VALUE_TABLE;
    bool fits = origin->run_count && origin->column_count == (table ? record_count(value) : 1);
    for (size_t index = 0; fits && index < origin->column_count; index++)
        fits = fits_column(&origin->columns[index], table ? record_item(value, index) : value);
    return fits;
}

static bool refuse_damage(Error *error) {
    return error_set(error, NO_SPAN, "the stored data is damaged");
}

static bool decode(Dataset *dataset, Cursor *bytes, char *held, Error *error) {
    uint64_t length = get_word(bytes);
    if (bytes->overrun || length > bytes->left)
        return refuse_damage(error);
    Cursor body = {.bytes = bytes->bytes, .left = length};
    bytes->bytes += length;
    bytes->left -= length;
    if (get_word(bytes) != hash_bytes(body.bytes, length) || bytes->overrun)
        return refuse_damage(error);
    Decoder decoder = {.dataset = dataset, .bytes = body, .budget = length};
    decoder.held = held;
    if (get_count(&decoder) != CODEC_VERSION)
        return error_set(error, NO_SPAN, "the stored data comes from another version of Prob");
    const Text *name = get_text(&decoder);
    Origin origin = get_origin(&decoder);
    Value value = NO_VALUE;
    get_values(&decoder, &value, 1, 0);
    free(decoder.texts.items);
    if (decoder.bytes.overrun || decoder.bytes.left || !fits_origin(&origin, value))
        return refuse_damage(error);
    return dataset_add(dataset, name, value, origin, error);
}

bool dataset_decode(Dataset *dataset, Cursor *bytes, Error *error) {
    return decode(dataset, bytes, NULL, error);
}

bool dataset_decode_taking(Dataset *dataset, Buffer *bytes, Error *error) {
    bool decoded = decode(dataset, &(Cursor){bytes->bytes, bytes->length, false},
                          bytes->length > RELEASE_THRESHOLD ? bytes->bytes : NULL, error);
    buffer_free(bytes);
    return decoded;
}
