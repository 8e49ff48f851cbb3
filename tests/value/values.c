#include "value/value.h"

#include <criterion/criterion.h>
#include <math.h>
#include <string.h>

static void expect_text(Phrase phrase, const char *expected) {
    cr_expect(!strcmp(phrase.text, expected), "%s is not %s", phrase.text, expected);
}

static void expect_family(Value family, const char *expected) {
    Value array = family_to_array(family);
    expect_text(value_brief(array), expected);
    value_release(array);
}

static FamilyFault define(Value *family, Value key, int64_t element) {
    return family_define(family, &key, 1, value_integer(element), element);
}

static Value word(Interner *interner, const char *string) {
    return value_text(text_intern_string(interner, string));
}

Test(core, a_long_chain_is_freed_without_recursion) {
    Value end = array_new(0);
    Value chain = value_retain(end);
    for (int link = 0; link < 1000000; link++)
        chain = array_of(&chain, 1);
    value_release(chain);
    cr_expect_eq(end.object->references, 1);
    value_release(end);
}

Test(core, only_shared_values_are_copied_on_write) {
    Value first = array_of((Value[]){value_integer(1), array_new(0)}, 2);
    Value second = value_retain(first);
    ((Array *)value_unshare(&second))->items[0] = value_integer(2);
    expect_text(value_brief(first), "[1, []]");
    expect_text(value_brief(second), "[2, []]");
    const void *before = first.object;
    cr_expect_eq(value_unshare(&first), before);
    value_release_all((Value[]){first, second}, 2);
}

Test(core, a_frozen_value_outlives_its_original_and_is_not_counted) {
    Arena arena = {};
    Value original = array_of((Value[]){array_range(3, 2), value_real(0.5)}, 2);
    Value frozen = value_freeze(&arena, original);
    value_release(original);
    value_release(frozen);
    cr_expect_eq(value_retain(frozen).object->references, 0);
    expect_text(value_brief(frozen), "[[3, 4], 0.5]");
    arena_free(&arena);
}

Test(core, only_whole_reals_serve_as_integers) {
    int64_t integer = 0;
    cr_expect(value_to_integer(value_real(-3), &integer) && integer == -3);
    const double others[] = {3.5, 0x1p63, NAN, -INFINITY};
    for (size_t index = 0; index < COUNT_OF(others); index++)
        cr_expect_not(value_to_integer(value_real(others[index]), &integer), "%g", others[index]);
}

Test(array, keyed_arrays_pair_by_key) {
    Interner interner = {};
    Value keys[] = {word(&interner, "b"), word(&interner, "a"), word(&interner, "b")};
    Value arrays[] = {array_new(2), array_new(2), array_new(3), array_new(2)};
    cr_assert_not(array_set_keys(arrays[0], array_of(keys, 2)).type);
    cr_assert_not(array_set_keys(arrays[1], array_of(keys + 1, 2)).type);
    cr_expect(value_identical(array_set_keys(arrays[2], array_of(keys, 3)), keys[0]));
    size_t paired = 0;
    Error error;
    cr_expect(array_pair(arrays[0], 0, arrays[1], &paired, &error) && paired == 1);
    cr_expect_not(array_find(arrays[0], word(&interner, "c"), &paired));
    cr_expect_not(array_check_pairing(arrays[0], arrays[3], &error));
    value_release_all(arrays, COUNT_OF(arrays));
    interner_free(&interner);
}

Test(family, reads_in_key_order) {
    Interner interner = {};
    Value families[3] = {};
    expect_family(families[0], "[]");
    const int64_t keys[] = {2, 0, 1};
    const char *const names[] = {"pine", "ash", "oak"};
    for (size_t index = 0; index < COUNT_OF(keys); index++) {
        define(&families[0], value_integer(keys[index]), keys[index]);
        define(&families[1], value_integer(keys[index] - 1), keys[index]);
        define(&families[2], word(&interner, names[index]), keys[index]);
    }
    expect_family(families[0], "[0, 1, 2]");
    expect_family(families[1], "keyed([-1, 0, 1], [0, 1, 2])");
    expect_family(families[2], "keyed([\"ash\", \"oak\", \"pine\"], [0, 1, 2])");
    cr_expect_eq(define(&families[0], value_integer(1), 9), FAMILY_DUPLICATE);
    cr_expect_eq(define(&families[0], word(&interner, "elm"), 9), FAMILY_MIXED_KEYS);
    expect_family(families[0], "[0, 1, 2]");
    value_release_all(families, COUNT_OF(families));
    interner_free(&interner);
}

Test(family, a_snapshot_keeps_its_elements_and_times) {
    Value family = NO_VALUE;
    Value snapshot = NO_VALUE;
    for (int64_t cell = 0; cell < 4; cell++) {
        Value keys[] = {value_integer(cell / 2), value_integer(cell % 2)};
        cr_assert_eq(family_define(&family, keys, 2, value_integer(cell), 10 + cell), FAMILY_DEFINED);
        if (cell == 2) {
            snapshot = value_retain(family);
            expect_family(snapshot, "[[0, 1], [2]]");
        }
    }
    expect_family(family, "[[0, 1], [2, 3]]");
    expect_family(snapshot, "[[0, 1], [2]]");
    cr_expect(family_defined_between(family, 13, 14) && !family_defined_between(snapshot, 13, 14));
    cr_expect_not(family_defined_between(family, 1, 10));
    int64_t time = 0;
    Value row = family_find(family, value_integer(1), &time);
    cr_expect(family_find(row, value_integer(0), &time).integer == 2 && time == 12);
    value_release_all((Value[]){family, snapshot}, 2);
}

Test(address, reads_as_it_was_written) {
    Interner interner = {};
    AddressBook book = {};
    const Address *address = address_name(&book, NULL, text_intern_string(&interner, "a"));
    cr_expect_eq(address_key(&book, address, value_real(2)), address_key(&book, address, value_integer(2)));
    address = address_key(&book, address_key(&book, address, word(&interner, "Aitkin")), value_integer(-2));
    address = address_name(&book, address, text_intern_string(&interner, "theta"));
    expect_text(address_brief(address_key(&book, address, value_real(0.5))), "a[Aitkin,-2].theta[0.5]");
    address_book_free(&book);
    interner_free(&interner);
}

Test(address, hashes_depend_on_content_and_not_on_order) {
    enum { COUNT = 20000 };
    Interner interners[2] = {};
    AddressBook books[2] = {};
    text_intern_string(&interners[1], "other");
    const Address *roots[2];
    for (size_t side = 0; side < 2; side++)
        roots[side] = address_name(&books[side], NULL, text_intern_string(&interners[side], "y"));
    for (int64_t key = COUNT; key--;)
        address_key(&books[1], roots[1], value_integer(key));
    uint64_t previous = 0;
    for (int64_t key = 0; key < COUNT; key++) {
        const Address *first = address_key(&books[0], roots[0], value_integer(key));
        const Address *second = address_key(&books[1], roots[1], value_integer(key));
        cr_assert(first->hash == second->hash && first->hash != previous);
        cr_assert(first->id == key + 1 && second->id == COUNT - key);
        previous = first->hash;
    }
    for (size_t side = 0; side < 2; side++) {
        address_book_free(&books[side]);
        interner_free(&interners[side]);
    }
}

Test(format, long_values_are_cut_short) {
    Value range = array_range(0, ARRAY_LENGTH_LIMIT);
    Phrase phrase = value_brief(range);
    cr_expect(!strncmp(phrase.text, "[0, 1, 2", 8) && strstr(phrase.text, "..."));
    expect_text(value_describe(range), "an array of 200000000");
    value_release(range);
}

Test(values, arrays_are_the_same_by_their_items_however_they_hold_them) {
    Value items[] = {value_integer(3), value_integer(4)};
    Value arrays[] = {array_of(items, 2), array_range(3, 2), array_range(4, 2), array_range(3, 1)};
    cr_assert(value_same(arrays[0], arrays[1], NULL));
    cr_assert_not(value_same(arrays[1], arrays[2], NULL));
    cr_assert_not(value_same(arrays[1], arrays[3], NULL));
    value_release_all(arrays, COUNT_OF(arrays));
}
