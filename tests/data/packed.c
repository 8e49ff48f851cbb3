#include "data/release.h"
#include "encoded.h"
#include "fixture.h"

Test(packed, only_complete_arrays_of_one_kind_of_number) {
    static const struct {
        const char *file, *text;
        ValueType packed_as;
    } CASES[] = {
        {"d.csv", "x\n1\n-2\n", VALUE_INTEGER},
        {"d.csv", "x\n1\n2.5\nInf\n", VALUE_REAL},
        {"d.csv", "x\nTRUE\nfalse\n", VALUE_BOOLEAN},
        {"d.csv", "x\n1\nNA\n", VALUE_NONE},
        {"d.csv", "x\n1\n\n2\n", VALUE_NONE},
        {"d.csv", "x\n007\n1\n", VALUE_NONE},
        {"d.json", "{\"x\": [9223372036854775807, 2]}", VALUE_INTEGER},
        {"d.json", "{\"x\": [1, 2.5, 3]}", VALUE_REAL},
        {"d.json", "{\"x\": [1, null]}", VALUE_NONE},
    };
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        Fixture fixture;
        fixture_open(&fixture);
        cr_assert(fixture_load(&fixture, CASES[index].file, CASES[index].text, "x"));
        Value array = fixture_find(&fixture, "x");
        cr_expect_eq(value_is_packed(array) ? array_item(array, 1).type : VALUE_NONE, CASES[index].packed_as,
                     "%s", CASES[index].text);
        for (size_t position = 0; position < array_length(array); position++)
            cr_expect_eq(array_item(array, position).cell, position + 1);
        fixture_close(&fixture);
    }
}

Test(packed, copies_hold_the_same_items) {
    Fixture fixture;
    fixture_open(&fixture);
    cr_assert(fixture_load(&fixture, "d.csv", "w,x\n1,0.5\n2,-0.0\n3,7\n", "w x"));
    Value packed = fixture_find(&fixture, "x");
    Arena arena = {};
    Value copies[] = {value_freeze(&arena, packed), packed, packed};
    value_unshare(&copies[1]);
    cr_expect_eq(array_edit(&copies[2])[2].real, 7);
    cr_expect(value_is_packed(copies[0]) && value_is_packed(copies[1]) && !value_is_packed(copies[2]));
    for (const Value *copy = copies; copy < copies + COUNT_OF(copies); copy++) {
        for (size_t position = 0; position < 3; position++) {
            cr_expect(value_identical(array_item(*copy, position), array_item(packed, position)));
            cr_expect_eq(array_item(*copy, position).cell, 4 + position);
        }
    }
    value_release_all(copies, COUNT_OF(copies));
    arena_free(&arena);
    fixture_close(&fixture);
}

enum { LARGE_ROWS = 550000 };

static double large_number(size_t row, size_t column) {
    return (double)(row + column) + 0.25;
}

static Buffer large_text(const char *start, const char *const marks[2], const char *end) {
    Buffer text = {};
    buffer_append_string(&text, start);
    for (size_t row = 0; row < LARGE_ROWS; row++)
        buffer_format(&text, "%s%.2f%s%.2f", row ? marks[1] : "", large_number(row, 0), marks[0],
                      large_number(row, 1));
    buffer_append_string(&text, end);
    cr_assert_gt(text.length, RELEASE_THRESHOLD);
    return text;
}

static void expect_large(Value value) {
    size_t wrong = 0;
    for (size_t row = 0; row < LARGE_ROWS; row++) {
        for (size_t column = 0; column < 2; column++) {
            Value numbers = value.type == VALUE_TABLE ? record_item(value, column) : array_item(value, row);
            Value number = array_item(numbers, value.type == VALUE_TABLE ? row : column);
            wrong += !value_is_packed(numbers) || number.real != large_number(row, column);
        }
    }
    cr_expect_eq(wrong, 0);
}

static void expect_large_file(const char *file, Buffer text) {
    Fixture fixture;
    fixture_open(&fixture);
    cr_assert(fixture_load(&fixture, file, text.bytes, NULL));
    expect_large(fixture_find(&fixture, "t"));
    buffer_truncate(&text, 0);
    cr_assert(encode_into(fixture.dataset, 0, &text, &fixture.error) && text.length > RELEASE_THRESHOLD);
    fixture_close(&fixture);
    fixture_open(&fixture);
    cr_assert(dataset_decode_taking(fixture.dataset, &text, &fixture.error));
    expect_large(fixture_find(&fixture, "t"));
    fixture_close(&fixture);
}

Test(packed, large_inputs_are_released_only_behind_the_reader) {
    expect_large_file("d.csv", large_text("a,b\n", (const char *[]){",", "\n"}, "\n"));
    expect_large_file("d.json", large_text("[[", (const char *[]){", ", "],\n["}, "]]"));
}

Test(packed, a_fault_after_a_large_block_keeps_its_place) {
    Buffer text = large_text("{\"x\": [[", (const char *[]){",", "],["}, "]],\n\"y\": [[1], [2 3]]}");
    expect_examples("d.json", &(Example){text.bytes, "x y", "!d.json:2:15:"}, 1);
    buffer_free(&text);
}
