#include "encoded.h"
#include "fixture.h"

#include <endian.h>

/* Takes the value. */
static bool bind(Fixture *fixture, const char *name, Value value) {
    bool bound = dataset_bind(fixture->dataset, fixture_name(fixture, name), value, "--set", &fixture->error);
    value_release(value);
    return bound;
}

static void open_with_every_kind(Fixture *fixture) {
    fixture_open(fixture);
    cr_assert(fixture_load(fixture, "d.csv", "x,g,b\n1,a,true\n\n2x,a,NA\n", NULL));
    cr_assert(fixture_load(fixture, "d.json",
                           "{\"r\": {\"m\": [[], [1.5, NaN], [], [], [-0.0, null]], \"s\": \"a\"}}", "r"));
    Value keyed = array_of((Value[]){value_integer(INT64_MIN), value_integer(300)}, 2);
    array_set_keys(keyed, array_of((Value[]){value_text(fixture_name(fixture, "z")),
                                             value_text(fixture_name(fixture, "a"))},
                                   2));
    cr_assert(bind(fixture, "k", keyed) &&
              bind(fixture, "n", value_flagged(array_range(5, 2), FROM_DISCRETE)));
}

static void expect_every_kind(Fixture *fixture) {
    cr_expect_str_eq(fixture_show(fixture), "t={x: [\"1\", \"2x\"], g: [\"a\", \"a\"], b: [true, missing]} "
                                            "r={m: [[], [1.5, nan], [], [], [-0, missing]], s: \"a\"} "
                                            "k=keyed([\"z\", \"a\"], [-9223372036854775808, 300]) n=[5, 6]");
    Value table = fixture_find(fixture, "t");
    expect_cell(fixture, array_item(record_item(table, 2), 1), "`t.b[1]` (d.csv, row 4, column b)");
    const Text *content = NULL;
    cr_expect(dataset_first_non_number(fixture->dataset, 1, &content) == 2);
    Value matrix = record_item(fixture_find(fixture, "r"), 0);
    expect_cell(fixture, array_item(array_item(matrix, 1), 1), "`r.m[1,1]` (d.json)");
    expect_cell(fixture, array_item(array_item(matrix, 4), 0), "`r.m[4,0]` (d.json)");
    cr_expect(!matrix.object->references && matrix.array->depth == 2);
    Value keyed = fixture_find(fixture, "k");
    size_t position = 0;
    cr_assert(array_find(keyed, value_text(fixture_name(fixture, "a")), &position));
    expect_cell(fixture, array_item(keyed, position), "`k[\"a\"]` (--set)");
    Value range = fixture_find(fixture, "n");
    cr_expect(array_item(range, 1).cell == 15 && !array_item(range, 1).flags &&
              array_loop_key(range, 1).integer == 6);
}

Test(dataset, cells_know_their_names) {
    Fixture fixture;
    open_with_every_kind(&fixture);
    expect_every_kind(&fixture);
    cr_expect(!bind(&fixture, "r", value_integer(1)));
    cr_expect_str_eq(fixture.error.message, "`r` is bound twice: by d.json and by --set");
    fixture_close(&fixture);
}

Test(dataset, a_set_extends_and_hides_its_base) {
    Fixture fixture;
    fixture_open(&fixture);
    cr_assert(bind(&fixture, "a", value_integer(1)) && bind(&fixture, "b", value_integer(2)));
    Dataset *base = fixture.dataset;
    fixture.dataset = dataset_new(&fixture.interner, base);
    cr_assert(bind(&fixture, "a", array_range(3, 1)));
    cr_expect_str_eq(fixture_show(&fixture), "b=2 a=[3]");
    cr_expect(array_item(fixture_find(&fixture, "a"), 0).cell == 3);
    expect_cell(&fixture, fixture_find(&fixture, "b"), "`b` (--set)");
    expect_cell(&fixture, array_item(fixture_find(&fixture, "a"), 0), "`a[0]` (--set)");
    fixture_close(&fixture);
    dataset_free(base);
}

Test(dataset, shared_parts_cannot_blow_up_the_copy) {
    Fixture fixture;
    fixture_open(&fixture);
    Value value = value_integer(0);
    for (int level = 0; level < 60; level++)
        value = array_of((Value[]){value, value_retain(value)}, 2);
    cr_expect(!bind(&fixture, "x", value) && strstr(fixture.error.message, "limit"));
    fixture_close(&fixture);
}

static Buffer encode_all(Fixture *fixture) {
    Buffer bytes = {};
    for (size_t index = 0; index < dataset_count(fixture->dataset); index++)
        cr_assert(encode_into(fixture->dataset, index, &bytes, &fixture->error));
    return bytes;
}

static bool decode_all(Fixture *fixture, const char *bytes, size_t length) {
    Cursor cursor = {.bytes = bytes, .left = length};
    bool decoded = true;
    while (decoded && cursor.left)
        decoded = dataset_decode(fixture->dataset, &cursor, &fixture->error);
    return decoded;
}

Test(codec, values_and_origins_survive) {
    Fixture fixture;
    open_with_every_kind(&fixture);
    Buffer bytes = encode_all(&fixture);
    fixture_close(&fixture);
    fixture_open(&fixture);
    cr_assert(decode_all(&fixture, bytes.bytes, bytes.length));
    expect_every_kind(&fixture);
    Buffer again = encode_all(&fixture);
    cr_expect(again.length == bytes.length && !memcmp(again.bytes, bytes.bytes, bytes.length));
    buffer_free(&again);
    buffer_free(&bytes);
    fixture_close(&fixture);
}

Test(codec, the_format_is_fixed) {
    static const char BODY[] = "\1"
                               "\0\1x"
                               "\5--set\0\0"
                               "\15\3\0"
                               "\22\1\4"
                               "\13\0\0\0\0\0\0\xF8\x3F";
    Fixture fixture;
    fixture_open(&fixture);
    cr_assert(
        bind(&fixture, "x", array_of((Value[]){value_integer(-1), value_integer(2), value_real(1.5)}, 3)));
    Buffer bytes = encode_all(&fixture);
    cr_expect(bytes.length == sizeof BODY - 1 + 16 && !memcmp(bytes.bytes + 8, BODY, sizeof BODY - 1));
    cr_assert(bind(&fixture, "f", (Value){.type = VALUE_BUILTIN}));
    cr_expect(!encode_into(fixture.dataset, 1, &bytes, &fixture.error));
    cr_expect_str_eq(fixture.error.message, "`f` (--set) holds a function, which cannot be stored");
    buffer_free(&bytes);
    fixture_close(&fixture);
}

/* Whatever is accepted must be safe to show, trace and store again. */
static bool survives_decoding(const Buffer *bytes) {
    Fixture fixture;
    fixture_open(&fixture);
    bool decoded = decode_all(&fixture, bytes->bytes, bytes->length);
    fixture_show(&fixture);
    for (uint32_t cell = 0; cell < 10; cell++) {
        const Text *content = NULL;
        dataset_describe_cell(fixture.dataset, dataset_first_non_number(fixture.dataset, cell, &content));
        dataset_describe_cell(fixture.dataset, cell);
    }
    Buffer again = encode_all(&fixture);
    buffer_free(&again);
    fixture_close(&fixture);
    return decoded;
}

Test(codec, damage_is_refused_and_harmless_even_with_a_right_checksum) {
    Fixture fixture;
    open_with_every_kind(&fixture);
    Random random = random_stream((RandomKey){.seed = 1});
    for (size_t round = 0; round < 8000; round++) {
        Buffer bytes = {};
        encode_into(fixture.dataset, round % 4, &bytes, &fixture.error);
        Buffer cut = {.bytes = bytes.bytes, .length = 1 + random_below(&random, bytes.length - 1)};
        bytes.bytes[random_below(&random, bytes.length)] ^=
            (char)(1 + random_below(&random, round % 3 ? 7 : 255));
        if (survives_decoding(&cut) || survives_decoding(&bytes))
            cr_assert_fail("round %zu", round);
        uint64_t checksum = htole64(hash_bytes(bytes.bytes + 8, bytes.length - 16));
        memcpy(bytes.bytes + bytes.length - 8, &checksum, sizeof checksum);
        survives_decoding(&bytes);
        buffer_free(&bytes);
    }
    fixture_close(&fixture);
}
