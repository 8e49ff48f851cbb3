/* Parts that make no sense, under the right checksums. */
#include "mock.h"
#include "store/database.h"

#include <string.h>
#include <unistd.h>

TestSuite(forged, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

typedef struct Forgery {
    const char *name;
    int64_t position;
    const void *bytes;
    size_t length;
} Forgery;

#define TEXT(name, text) {name, 0, text, sizeof(text) - 1}
#define TALLY(...) {"tally", 0, &(ChainTally){__VA_ARGS__}, sizeof(ChainTally)}

/* The forgeries end with one that has no name. */
static void expect_refused(const Forgery *forgeries, const char *words) {
    Error error;
    unlink("a.trace");
    cr_assert(mock_record_at(&(Mock){MOCK_SETTINGS(1, 10), .width = 1}, "a.trace", &error));
    Store *store = store_open("a.trace", STORE_CHANGE, &error);
    cr_assert(store && database_begin_writing(store, 1, false, &error));
    for (const Forgery *part = forgeries; part->name; part++)
        cr_assert(database_put(store, (Key){1, part->name, .position = part->position}, part->bytes,
                               part->length, &error));
    cr_assert(database_commit(store, &error));
    Run *run = run_open(store, 1, &error);
    cr_assert(!run || !run_row(run, 0, 0, &(Row){}, &error), "%s", words);
    EXPECT_CONTAINS(error.message, words);
    run_close(run);
    store_close(store);
}

#define EXPECT_REFUSED(words, ...) expect_refused((Forgery[]){__VA_ARGS__, {}}, words)

Test(forged, settings_that_no_command_takes_are_refused) {
    EXPECT_REFUSED("its chains is `0`", TEXT("chains", "0"));
    EXPECT_REFUSED("its chains is `99999999999`", TEXT("chains", "99999999999"));
    EXPECT_REFUSED("its thin is `0`", TEXT("thin", "0"));
    EXPECT_REFUSED("its complete is `2`", TEXT("complete", "2"));
    EXPECT_REFUSED("its depth_limit is `64`", TEXT("depth_limit", "64"));
    EXPECT_REFUSED("its family is `3`", TEXT("family", "3"));
    EXPECT_REFUSED("its method is `auto`", TEXT("method", "auto"));
}

Test(forged, counts_beyond_what_the_file_holds_are_refused) {
    EXPECT_REFUSED("`quantities` of run 1", TALLY(.draws = 10, .quantities = 4000000000));
    EXPECT_REFUSED("`tally` of run 1", TEXT("complete", "0"), TALLY(.draws = 11, .quantities = 1));
    EXPECT_REFUSED("`statistics` of run 1", TEXT("draws_per_chain", "2000000000"),
                   TALLY(.draws = 2000000000, .quantities = 1));
    EXPECT_REFUSED("`warning` of run 1", {"warning", INT32_MAX, "", 0});
}

Test(forged, parts_that_are_cut_or_out_of_range_are_refused) {
    EXPECT_REFUSED("`findings` of run 1", TEXT("findings", "x"));
    /* Ten rows of one column: integers of 8 bits that are missing, and then the boolean 2 throughout. */
    EXPECT_REFUSED("`draws` of run 1", TEXT("draws", "\12\0\0\0\1\0\0\0\1\0\0\0\12\0\4\10\0\0\0\0\0\0\0\0"));
    EXPECT_REFUSED("`draws` of run 1", TEXT("draws", "\12\0\0\0\1\0\0\0\1\0\0\0\12\0\2\0\2\0\0\0\0\0\0\0"));
}
