#include "value/map.h"
#include "value/value.h"

#include <criterion/criterion.h>

enum { KEYS = 200, VERSIONS = 8 };

typedef struct Version {
    Value map;
    int64_t expected[KEYS]; /* 0 where absent */
} Version;

/* In rising order: dense at first, then spread over all 64 bits. */
static uint64_t key_at(size_t place) {
    size_t left = KEYS - 1 - place;
    return left < 56 ? UINT64_MAX >> left : place;
}

static void check(const Version *version) {
    uint64_t from = 0;
    for (size_t place = 0; place < KEYS; place++) {
        cr_assert_eq(map_get(version->map, key_at(place)).integer, version->expected[place]);
        if (!version->expected[place])
            continue;
        Value next = map_next(version->map, &from);
        cr_assert(next.integer == version->expected[place] && from == key_at(place));
        from++;
    }
    cr_assert(version->expected[KEYS - 1] || !map_next(version->map, &from).type);
}

Test(map, snapshots_agree_with_plain_copies) {
    Random random = random_stream((RandomKey){.seed = 1});
    Version versions[VERSIONS] = {};
    for (int64_t step = 1; step <= 3000; step++) {
        Version *version = &versions[random_below(&random, VERSIONS)];
        if (random_below(&random, 10)) {
            size_t place = random_below(&random, step < 500 ? KEYS / 2 : KEYS);
            value_replace(map_entry(&version->map, key_at(place)), value_integer(step));
            version->expected[place] = step;
        } else {
            Version copy = versions[random_below(&random, VERSIONS)];
            value_replace(&version->map, value_retain(copy.map));
            *version = copy;
        }
        check(&versions[random_below(&random, VERSIONS)]);
    }
    for (size_t index = 0; index < VERSIONS; index++)
        value_release(versions[index].map);
}

Test(map, owns_its_entries) {
    Value item = array_new(0);
    Value map = NO_VALUE;
    *map_entry(&map, 5) = value_retain(item);
    Value snapshot = value_retain(map);
    value_replace(map_entry(&map, 5), value_integer(1));
    cr_expect_eq(item.object->references, 2);
    value_release(snapshot);
    cr_expect_eq(item.object->references, 1);
    value_release(map);
    value_release(item);
}
