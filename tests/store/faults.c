#include "mock.h"

#include <signal.h>
#include <sqlite3.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

TestSuite(faults, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

#define SMALL ((Mock){MOCK_SETTINGS(2, 500), .width = 11, .varied = true})

static void record_small(void) {
    Error error;
    cr_assert(mock_record_at(&SMALL, "a.trace", &error), "%s", error.message);
}

static void run_sql(const char *path, const char *sql) {
    sqlite3 *connection = NULL;
    cr_assert(!sqlite3_open(path, &connection) && !sqlite3_exec(connection, sql, NULL, NULL, NULL));
    sqlite3_close(connection);
}

/* For reading and for writing, and the file stays as it was. */
static void expect_refusal(const char *path, const char *cause) {
    Buffer before = read_file(path);
    for (StoreAccess access = STORE_READ; access <= STORE_WRITE; access++) {
        Error error;
        cr_assert(!store_open(path, access, &error), "%s", cause);
        EXPECT_CONTAINS(error.message, cause);
        EXPECT_CONTAINS(error.message, path);
    }
    Buffer after = read_file(path);
    cr_expect(before.length == after.length && !memcmp(before.bytes, after.bytes, after.length));
    buffer_free(&before);
    buffer_free(&after);
}

Test(faults, foreign_and_newer_files_are_refused) {
    write_file("data.csv", "x,y\n1,2\n", 8);
    expect_refusal("data.csv", "not a Prob trace store");
    write_file("byte", "x", 1);
    expect_refusal("byte", "not a Prob trace store");
    run_sql("other.db", "CREATE TABLE runs(x)");
    expect_refusal("other.db", "not a Prob trace store");
    record_small();
    run_sql("a.trace", "PRAGMA user_version = 2");
    expect_refusal("a.trace", "newer version");
}

Test(faults, a_truncated_store_is_refused) {
    record_small();
    Buffer whole = read_file("a.trace");
    const size_t lengths[] = {100, 5000, whole.length / 2, whole.length - 1};
    for (size_t index = 0; index < COUNT_OF(lengths); index++) {
        write_file("cut.trace", whole.bytes, lengths[index]);
        expect_refusal("cut.trace", "truncated");
    }
    buffer_free(&whole);
}

Test(faults, places_that_cannot_hold_a_store_are_named_at_once) {
    Error error;
    cr_expect(!store_open("none/a.trace", STORE_WRITE, &error));
    EXPECT_CONTAINS(error.message, "folder does not exist");
    cr_expect(!store_open(".", STORE_WRITE, &error));
    EXPECT_CONTAINS(error.message, "is a folder");
    cr_expect(!store_open("a.trace", STORE_READ, &error));
    EXPECT_CONTAINS(error.message, "No such file");
    cr_expect_eq(count_files("."), 0);
}

Test(faults, a_read_only_store_can_be_read_but_not_written) {
    enum { NOBODY = 65534 };
    record_small();
    bool root = !geteuid(); /* whom permissions do not bind */
    cr_assert(!chmod("a.trace", 0666) && !chmod(".", 0555) && (!root || !seteuid(NOBODY)));
    Error error;
    cr_expect(!store_open("a.trace", STORE_WRITE, &error));
    EXPECT_CONTAINS(error.message, "folder is read-only");
    cr_expect(!store_open("new.trace", STORE_WRITE, &error));
    EXPECT_CONTAINS(error.message, "folder is read-only");
    cr_assert((!root || !seteuid(0)) && !chmod("a.trace", 0444) && !chmod(".", 0777));
    cr_assert(!root || !seteuid(NOBODY));
    cr_expect(!store_open("a.trace", STORE_WRITE, &error));
    EXPECT_CONTAINS(error.message, "it is read-only");
    cr_expect_eq(mock_verify_at(&SMALL, "a.trace", 1), 1000);
    cr_assert(!root || !seteuid(0));
}

static bool reads_whole(Run *run, Error *error) {
    Column column;
    Row row;
    bool read = run_row(run, 0, 0, &row, error) && run_row(run, 1, 0, &row, error);
    for (size_t index = 0; read && index < run_quantity_count(run); index++)
        read = run_column(run, index, &column, error);
    return read;
}

Test(faults, damage_anywhere_gives_an_error_or_the_right_draws) {
    record_small();
    Buffer bytes = read_file("a.trace");
    size_t noticed = 0;
    for (uint64_t trial = 0; trial < 300; trial++) {
        size_t place = hash_combine(trial, 1) % bytes.length;
        bytes.bytes[place] ^= 0x10;
        write_file("bad.trace", bytes.bytes, bytes.length);
        bytes.bytes[place] ^= 0x10;
        Error error;
        Store *store = store_open("bad.trace", STORE_READ, &error);
        Run *run = store ? run_open(store, RUN_LATEST, &error) : NULL;
        Mock mock = SMALL;
        if (run && reads_whole(run, &error))
            cr_expect_eq(mock_verify(&mock, run), 1000);
        else
            noticed += strstr(error.message, "bad.trace is corrupt") != NULL;
        mock_free(&mock);
        run_close(run);
        store_close(store);
    }
    cr_expect_gt(noticed, 50);
    buffer_free(&bytes);
}

Test(faults, a_lost_tile_is_noticed) {
    static const char *const LOSSES[] = {"DELETE FROM parts WHERE name = 'draws' AND position = 0",
                                         "DELETE FROM parts WHERE name = 'draws' AND position > 0",
                                         "DELETE FROM parts WHERE name = 'tally' AND chain = 1"};
    for (size_t index = 0; index < COUNT_OF(LOSSES); index++) {
        Error error;
        cr_assert(mock_record_at(&(Mock){MOCK_SETTINGS(2, 500), .width = 40}, "a.trace", &error));
        run_sql("a.trace", LOSSES[index]);
        Store *store = store_open("a.trace", STORE_READ, &error);
        Run *run = run_open(store, RUN_LATEST, &error);
        cr_assert(!run || !reads_whole(run, &error));
        EXPECT_CONTAINS(error.message, "is corrupt");
        run_close(run);
        store_close(store);
    }
}

Test(faults, a_run_that_fails_before_its_first_draw_leaves_nothing) {
    Mock mock = {MOCK_SETTINGS(2, 10), 2, .width = 1, .failures = {{0, 24}}};
    mock.settings.warmup = 30;
    Error error;
    /* The slower ones have committed checkpoints by then. */
    for (size_t trial = 0; trial < 3; trial++) {
        mock.step_microseconds = trial ? 50000 : 0;
        if (trial == 2)
            record_small();
        cr_expect(!mock_record_at(&mock, "a.trace", &error));
        cr_expect_eq(count_files("."), trial == 2);
    }
    cr_expect_eq(mock_verify_at(&SMALL, "a.trace", RUN_LATEST), 1000);
}

Test(faults, running_out_of_room_spares_earlier_runs) {
    record_small();
    signal(SIGXFSZ, SIG_IGN);
    cr_assert(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){1 << 20, RLIM_INFINITY}));
    Mock large = {MOCK_SETTINGS(2, 1000), 2, .width = 200};
    Error error;
    cr_expect(!mock_record_at(&large, "a.trace", &error));
    EXPECT_CONTAINS(error.message, "File too large");
    cr_expect(!mock_record_at(&large, "new.trace", &error));
    cr_expect_eq(count_files("."), 1, "no journal and no new store stay behind");
    cr_expect_eq(mock_verify_at(&SMALL, "a.trace", 1), 1000);
}

static pid_t record_in_child(Mock mock, size_t runs) {
    pid_t child = fork();
    cr_assert_geq(child, 0);
    if (child)
        return child;
    Error error;
    while (runs && mock_record_at(&mock, "a.trace", &error))
        runs--;
    _exit(runs > 0);
}

static size_t verify_all(Mock mock, size_t *draws) {
    Error error;
    RunNumbers numbers = {};
    Store *store = store_open("a.trace", STORE_READ, &error);
    cr_assert(store && store_list(store, &numbers, &error), "%s", error.message);
    store_close(store);
    for (size_t index = 0; index < numbers.count; index++)
        *draws = mock_verify_at(&mock, "a.trace", numbers.items[index]);
    free(numbers.items);
    return numbers.count;
}

Test(faults, two_writers_and_a_reader_share_a_store) {
    Mock mock = {MOCK_SETTINGS(2, 600), .width = 70};
    write_file("a.trace", "", 0);
    pid_t writers[] = {record_in_child(mock, 8), record_in_child(mock, 8)};
    size_t draws = 0;
    for (size_t index = 0; index < COUNT_OF(writers); index++) {
        int status = 0;
        while (!waitpid(writers[index], &status, WNOHANG))
            verify_all(mock, &draws);
        cr_expect_eq(status, 0);
    }
    cr_expect_eq(verify_all(mock, &draws), 16);
    cr_expect_eq(draws, 1200);
}

static void kill_child(pid_t child) {
    kill(child, SIGKILL);
    waitpid(child, NULL, 0);
}

Test(faults, a_kill_in_the_midst_of_writing_spares_what_was_committed) {
    Mock mock = {MOCK_SETTINGS(2, 600), .width = 70};
    Error error;
    size_t draws = 0;
    for (uint64_t trial = 0; trial < 20; trial++) {
        write_file("a.trace", "", 0);
        cr_assert(trial % 2 == 0 || mock_record_at(&mock, "a.trace", &error));
        pid_t child = record_in_child(mock, SIZE_MAX);
        usleep(hash_combine(trial, 2) % 10000);
        kill_child(child);
        cr_expect_geq(verify_all(mock, &draws), trial % 2);
    }
}

Test(faults, a_slow_run_can_be_read_as_it_goes_and_outlives_a_kill) {
    Mock mock = {MOCK_SETTINGS(2, 1000000), 2, .width = 11, .varied = true, .step_microseconds = 2000};
    write_file("a.trace", "", 0);
    pid_t child = record_in_child(mock, 1);
    size_t first = 0;
    while (!verify_all(mock, &first) || !first)
        usleep(20000);
    Error error;
    Store *store = store_open("a.trace", STORE_READ, &error);
    Run *early = run_open(store, RUN_LATEST, &error);
    first = run_facts(early)->total_draws;
    for (size_t later = first; later == first; usleep(20000))
        verify_all(mock, &later);
    kill_child(child);
    cr_expect_eq(mock_verify(&mock, early), first);
    cr_expect(!run_facts(early)->complete);
    run_close(early);
    store_close(store);
    cr_expect_gt(mock_verify_at(&mock, "a.trace", RUN_LATEST), first);
}
