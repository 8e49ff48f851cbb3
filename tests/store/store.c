#include "mock.h"
#include "store/tile.h"

#include <string.h>
#include <sys/stat.h>

TestSuite(store, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

static double file_size(const char *path) {
    struct stat status;
    cr_assert(!stat(path, &status));
    return (double)status.st_size;
}

Test(store, every_bit_comes_back_in_any_shape) {
    static const struct {
        size_t chains, draws, width, growth;
    } SHAPES[] = {{1, 1, 1, 0},      {2, 3, 0, 0},     {3, 4097, 11, 0}, {2, 2048, 23, 0},
                  {2, 300, 1006, 0}, {1, 40, 9000, 0}, {3, 400, 0, 2}};
    for (size_t index = 0; index < COUNT_OF(SHAPES); index++) {
        Mock mock = {MOCK_SETTINGS(SHAPES[index].chains, SHAPES[index].draws), 1 + index % 3,
                     SHAPES[index].width, SHAPES[index].growth, .varied = true};
        Error error;
        cr_assert(mock_record_at(&mock, "a.trace", &error), "%s", error.message);
        cr_expect_eq(mock_verify_at(&mock, "a.trace", (int64_t)index + 1),
                     SHAPES[index].chains * SHAPES[index].draws);
    }
    cr_expect_eq(count_files("."), 1);
}

Test(store, keeps_many_runs_with_their_facts_and_picks_the_latest_fit) {
    static const RunKind KINDS[] = {RUN_PRIOR, RUN_FIT, RUN_FIT, RUN_PREDICT};
    static const int64_t LATEST[] = {1, 2, 3, 3};
    Error error;
    Store *store = store_open(":memory:", STORE_WRITE, &error);
    cr_expect(!run_open(store, RUN_LATEST, &error));
    EXPECT_CONTAINS(error.message, "holds no runs");
    for (size_t index = 0; index < COUNT_OF(KINDS); index++) {
        Mock mock = {{.method = METHOD_MH,
                      .seed = UINT64_MAX - index,
                      .chains = 2,
                      .draws = 10,
                      .warmup = 5,
                      .thin = 3,
                      .target_acceptance = 0.1,
                      .depth_limit = 12},
                     .width = 2,
                     .kind = KINDS[index]};
        cr_assert(mock_record(&mock, store, &error));
        Run *run = run_open(store, RUN_LATEST, &error);
        const RunFacts *facts = run_facts(run);
        const Settings *settings = &facts->settings;
        cr_expect(facts->number == LATEST[index] && facts->kind == KINDS[facts->number - 1]);
        cr_expect(settings->seed == UINT64_MAX - (uint64_t)(facts->number - 1) &&
                  settings->method == METHOD_MH);
        cr_expect(settings->warmup == 5 && settings->thin == 3 && settings->target_acceptance == 0.1);
        cr_expect(facts->complete && facts->gradients == 2 * 3 * 35 && settings->depth_limit == 12);
        cr_expect_str_eq(facts->reason, "because");
        cr_assert_eq(facts->warnings.count, 2);
        cr_expect_str_eq(facts->warnings.items[0], "=1+1");
        run_close(run);
        mock_free(&mock);
    }
    RunNumbers numbers = {};
    cr_expect(store_list(store, &numbers, &error) && numbers.count == 4 && numbers.items[3] == 4);
    cr_expect(!run_open(store, 9, &error));
    EXPECT_CONTAINS(error.message, "has no run 9");
    free(numbers.items);
    store_close(store);
    cr_expect_gt(file_size(":memory:"), 0);
}

Test(store, families_are_together_and_in_key_order) {
    static const char *const NAMES[] = {"z[10]",  "mu",     "g[Smith, J]", "z[2]",  "a[1].b",
                                        "w[1,0]", "a[1].c", "g[Abe]",      "z[-1]", "w[0,10]",
                                        "a[0].c", "a[0].b", "g[x [1]]",    "w[0,9]"};
    Mock mock = {MOCK_SETTINGS(2, 3), .width = COUNT_OF(NAMES), .names = NAMES};
    Error error;
    Store *store = store_open(NULL, STORE_WRITE, &error);
    cr_assert(mock_record(&mock, store, &error));
    Run *run = run_open(store, RUN_LATEST, &error);
    Buffer order = {};
    for (size_t index = 0; index < run_quantity_count(run); index++) {
        const StoredQuantity *quantity = &run_quantities(run)[index];
        buffer_format(&order, " %s", quantity->family);
        for (size_t key = 0; key < quantity->keys.count; key++)
            buffer_format(&order, "<%s>", quantity->keys.items[key]);
        size_t source = 0;
        while (strcmp(NAMES[source], quantity->name) != 0)
            source++;
        Column column;
        Row row;
        cr_assert(run_column(run, index, &column, &error) && run_row(run, 1, 2, &row, &error));
        cr_expect_eq(column.numbers[5], mock_value(&mock, 1, 3, source).real);
        cr_expect_eq(column.numbers[5], row.values[index].real);
    }
    cr_expect_str_eq(order.bytes,
                     " z[]<-1> z[]<2> z[]<10> mu g[]<Abe> g[]<Smith, J> g[]<x [1]> a[].b<0> a[].b<1>"
                     " w[]<0><9> w[]<0><10> w[]<1><0> a[].c<0> a[].c<1>");
    buffer_free(&order);
    run_close(run);
    store_close(store);
    mock_free(&mock);
}

static Value one_of_two_labels(const Mock *mock, size_t chain, size_t step, size_t column) {
    return mock_label(mock, hash_combine(hash_combine(chain, step), column) & 1 ? "low" : "μ");
}

Test(store, is_hardly_larger_than_its_doubles_and_far_smaller_for_labels) {
    static const size_t WIDTHS[] = {20, 130, 300, 1006};
    Error error;
    for (size_t index = 0; index < COUNT_OF(WIDTHS); index++) {
        Mock mock = {MOCK_SETTINGS(4, 1000), .width = WIDTHS[index]};
        cr_assert(mock_record_at(&mock, "reals.trace", &error));
        double raw = 8.0 * 4000 * (double)(WIDTHS[index] + 7); /* with the sampler's seven figures */
        cr_expect_leq(file_size("reals.trace") / raw, 1.1, "%g at %zu", file_size("reals.trace") / raw,
                      WIDTHS[index]);
        remove("reals.trace");
    }
    Mock mock = {MOCK_SETTINGS(4, 1000), .width = 500, .value = one_of_two_labels};
    cr_assert(mock_record_at(&mock, "labels.trace", &error));
    cr_expect_leq(file_size("labels.trace"), 0.05 * 8 * 4000 * 500);
}

Test(store, a_tile_with_any_byte_changed_or_cut_decodes_within_bounds) {
    Mock mock = {MOCK_SETTINGS(1, 1), .width = 11, .varied = true};
    mock_runner(&mock, NULL);
    Quantity quantities[11];
    Value values[11];
    Band band = {};
    for (size_t step = 1; step <= 20; step++) {
        for (size_t column = 0; column < 11; column++) {
            quantities[column] = (Quantity){&"abcdefghijk"[column], QUANTITY_CHOICE};
            values[column] = mock_value(&mock, 0, step, column);
        }
        cr_assert(band_add(&band, &(Draw){.count = 11, .quantities = quantities, .values = values}));
    }
    Buffer bytes = {};
    tile_encode(&bytes, &band, 0, 11);
    Tile tile = {};
    size_t refused = 0;
    for (size_t trial = 0; trial < 9 * bytes.length; trial++) {
        size_t length = trial % 9 < 8 ? bytes.length : trial / 9;
        unsigned char *copy = memory_copy(bytes.bytes, length, 1);
        if (trial % 9 < 8)
            copy[trial / 9] ^= 1U << trial % 9;
        bool sound = tile_open(&tile, (Cursor){(char *)copy, length, false}, &mock.labels);
        Word words[20];
        uint8_t types[20];
        for (size_t column = 0; sound && column < 11; column++)
            sound = tile_decode(&tile, column, 20, words, types);
        refused += !sound;
        free(copy);
    }
    cr_expect_gt(refused, bytes.length, "each cut is refused, and some changes too");
    tile_free(&tile);
    buffer_free(&bytes);
    band_free(&band);
    mock_free(&mock);
}
