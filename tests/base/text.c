#include "base/base.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

Test(text, equal_texts_are_one_pointer) {
    Interner interner = {};
    cr_expect_null(text_find(&interner, "a", 1));
    for (uint32_t index = 0; index < 20000; index++) {
        uint32_t key = index % 10000;
        const Text *text = text_intern(&interner, (const char *)&key, sizeof key);
        cr_assert(text->id == key && text == text_find(&interner, (const char *)&key, sizeof key));
    }
    cr_expect_null(text_find(&interner, "", 0));
    interner_free(&interner);
}

Test(text, suggests_only_near_spellings) {
    static const char *const names[] = {"Normal", "HalfNormal", "sigma", "mu"};
    static const char *const cases[][2] = {
        {"Nromal", "Normal"}, {"normal", "Normal"}, {"halfnormal", "HalfNormal"},
        {"sgma", "sigma"},    {"theta", "none"},    {"x", "none"}};
    for (size_t index = 0; index < COUNT_OF(cases); index++) {
        Suggestion suggestion = {.word = cases[index][0]};
        for (size_t name = 0; name < COUNT_OF(names); name++)
            suggestion_offer(&suggestion, names[name]);
        cr_expect(!strcmp(suggestion.best ? suggestion.best : "none", cases[index][1]), "%s",
                  suggestion.word);
    }
}

Test(buffer, formats_any_length) {
    Buffer buffer = {};
    for (int width = 1; width < 300; width++) {
        size_t before = buffer.length;
        buffer_format(&buffer, "%*d", width, 7);
        cr_assert(strlen(buffer.bytes) == before + width && buffer.bytes[buffer.length - 1] == '7');
    }
    buffer_free(&buffer);
}

Test(buffer, reals_read_back_exactly) {
    Buffer buffer = {};
    buffer_append_real(&buffer, 0.1);
    cr_expect(!strcmp(buffer.bytes, "0.1"));
    Random random = random_stream((RandomKey){.seed = 1});
    for (int trial = 0; trial < 10000; trial++) {
        double number = ldexp(random_normal(&random), (int)random_below(&random, 2090) - 1070);
        buffer_truncate(&buffer, 0);
        buffer_append_real(&buffer, number);
        cr_assert_eq(strtod(buffer.bytes, NULL), number, "%s", buffer.bytes);
    }
    buffer_free(&buffer);
}

Test(buffer, reads_up_to_its_limit) {
    enum { SIZE = 200000 };
    char *bytes = NEW(char, SIZE);
    for (size_t limit = SIZE - 1; limit <= SIZE; limit++) {
        FILE *file = fmemopen(bytes, SIZE, "r");
        Buffer buffer = {};
        Error error;
        bool read = buffer_read_stream(&buffer, file, "big.csv", limit, &error);
        cr_expect(limit == SIZE ? read && buffer.length == SIZE
                                : !read && strstr(error.message, "big.csv is larger"));
        buffer_free(&buffer);
        fclose(file);
    }
    free(bytes);
}

Test(buffer, a_cursor_gives_zeros_past_the_end) {
    Cursor cursor = {.bytes = "\1\1\1", .left = 3};
    uint16_t word = 0;
    CURSOR_GET(&cursor, word);
    cr_expect(word == 0x101 && !cursor.overrun);
    CURSOR_GET(&cursor, word);
    cr_expect(word == 0 && cursor.overrun);
}

Test(memory, arena_blocks_are_zeroed_aligned_and_apart) {
    Arena arena = {};
    Random random = random_stream((RandomKey){.seed = 1});
    for (int trial = 0; trial < 2000; trial++) {
        size_t size = trial == 1000 ? 3 << 20 : 1 + random_below(&random, 3000);
        char *bytes = ARENA_NEW(&arena, char, size);
        cr_assert((uintptr_t)bytes % sizeof(double) == 0 && !memchr(bytes, 1, size));
        memset(bytes, 1, size);
    }
    arena_free(&arena);
}

Test(memory, vectors_keep_their_items_as_they_grow) {
    VECTOR(int) vector = {};
    for (int index = 0; index < 1000; index++)
        VECTOR_PUSH(vector, index);
    VECTOR_EXTEND(vector, 5000);
    VECTOR_EXTEND(vector, 10);
    cr_assert_eq(vector.count, 5000);
    for (int index = 0; index < 5000; index++)
        cr_assert_eq(vector.items[index], index < 1000 ? index : 0);
    free(vector.items);
}

Test(text, a_character_is_measured_only_if_it_is_utf8) {
    static const char *const SOUND[] = {
        "a", "\x7F", "é", "\xE0\xA0\x80", "\xED\x9F\xBF", "😀", "\xF4\x8F\xBF\xBF"};
    static const char *const FLAWED[] = {"\x80",
                                         "\xC1\xBF",
                                         "\xC3(",
                                         "\xE0\x9F\xBF",
                                         "\xED\xA0\x80",
                                         "\xF0\x8F\xBF\xBF",
                                         "\xF4\x90\x80\x80",
                                         "\xF9\x80\x80\x80"};
    for (size_t index = 0; index < COUNT_OF(SOUND); index++)
        cr_expect_eq(text_character_length(SOUND[index], strlen(SOUND[index])), strlen(SOUND[index]));
    for (size_t index = 0; index < COUNT_OF(FLAWED); index++)
        cr_expect_eq(text_character_length(FLAWED[index], strlen(FLAWED[index])), 0, "%zu", index);
    cr_expect_eq(text_character_length("é", 1), 0);
}
