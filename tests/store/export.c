#include "workflow/export.h"

#include "mock.h"

#include <jansson.h>
#include <math.h>
#include <signal.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <unistd.h>

TestSuite(export, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

/* Returns the number of warnings, or -1 after an error. */
static int export_mock(Mock *mock, ExportFormat format, const char *path, Error *error) {
    Store *store = store_open(NULL, STORE_WRITE, error);
    cr_assert(mock_record(mock, store, error));
    Run *run = run_open(store, RUN_LATEST, error);
    Warnings warnings = {};
    bool written = export_run(run, format, path, &warnings, error);
    free(warnings.items);
    run_close(run);
    store_close(store);
    mock_free(mock);
    return written ? (int)warnings.count : -1;
}

static Value awkward_value(const Mock *mock, size_t chain, size_t step, size_t column) {
    (void)chain;
    const Value values[][4] = {
        {mock_label(mock, "=1+1"), value_real(-INFINITY), value_integer(INT64_MIN), value_boolean(true)},
        {mock_label(mock, "Smith, \"J\""), value_real(0.1), NO_VALUE, value_real(NAN)}};
    return values[step - 1][column];
}

static const char *const AWKWARD_NAMES[] = {"label", "draw", "w[0,1]", "μ"};
#define AWKWARD ((Mock){MOCK_SETTINGS(1, 2), .width = 4, .names = AWKWARD_NAMES, .value = awkward_value})

Test(export, csv_keeps_text_as_text) {
    Error error;
    Mock mock = AWKWARD;
    mock.settings.method = METHOD_MH;
    cr_assert_eq(export_mock(&mock, EXPORT_CSV, "a.csv", &error), 0);
    Buffer text = read_file("a.csv");
    cr_expect_str_eq(text.bytes, "chain,.draw,\"label\",\"draw\",\"w[0,1]\",\"μ\",lp__,accept_stat__\n"
                                 "0,0,\"'=1+1\",-Inf,-9223372036854775808,1,-1,1\n"
                                 "0,1,\"Smith, \"\"J\"\"\",0.10000000000000001,,NaN,-2,0.5\n");
    buffer_free(&text);
}

Test(export, json_keeps_every_type) {
    Error error;
    cr_assert_eq(export_mock(&AWKWARD, EXPORT_JSON, "a.json", &error), 0);
    json_t *found = json_load_file("a.json", 0, NULL);
    json_t *wanted = json_loads("{\"label\": [[\"=1+1\", \"Smith, \\\"J\\\"\"]], \"draw\": [[\"-Inf\", 0.1]],"
                                " \"w[0,1]\": [[-9223372036854775808, null]], \"μ\": [[true, \"NaN\"]]}",
                                0, NULL);
    cr_expect(json_equal(json_object_get(found, "variables"), wanted));
    cr_expect(json_is_true(json_object_get(found, "complete")));
    cr_expect_eq(json_object_size(json_object_get(found, "statistics")), 7);
    json_decref(found);
    json_decref(wanted);
}

Test(export, reals_read_back_with_every_bit) {
    Mock mock = {MOCK_SETTINGS(2, 2500), .width = 2};
    mock.settings.method = METHOD_PRIOR;
    Error error;
    cr_assert_eq(export_mock(&mock, EXPORT_CSV, "a.csv", &error), 0);
    Buffer text = read_file("a.csv");
    char *next = strchr(text.bytes, '\n');
    size_t faults = 0;
    for (size_t row = 0; row < 5000; row++) {
        const double wanted[] = {row >= 2500, (double)(row % 2500),
                                 mock_value(&mock, row / 2500, row % 2500 + 1, 0).real,
                                 mock_value(&mock, row / 2500, row % 2500 + 1, 1).real};
        for (size_t column = 0; column < COUNT_OF(wanted); column++)
            faults += strtod(next + 1, &next) != wanted[column];
    }
    cr_expect_eq(faults, 0);
    cr_expect_str_eq(next, "\n");
    buffer_free(&text);
}

static Value own_column(const Mock *mock, size_t chain, size_t step, size_t column) {
    (void)chain;
    return column ? value_integer((int64_t)column) : mock_label(mock, step == 1 ? "low" : "=1+1");
}

Test(export, stan_gets_dense_arrays_with_plain_names) {
    static const char *const NAMES[] = {"kind",   "μ",      "mu",     "a[386]",     "a[7]",   "w[0,x]",
                                        "w[0,y]", "w[1,x]", "w[1,y]", "a[7].theta", "t[0,0]", "t[1,0]",
                                        "t[1,1]", "lp__",   "σ²",     "g[k=1\n]",   "_日"};
    Mock mock = {MOCK_SETTINGS(2, 2), .width = COUNT_OF(NAMES), .names = NAMES, .value = own_column};
    Error error;
    cr_assert_eq(export_mock(&mock, EXPORT_STAN_CSV, "out", &error), 0);
    Buffer text = read_file("out/chain_2.csv");
    static const char *const PARTS[] = {
        (",energy__,kind,mu_2,mu,a.1,a.2,w.1.1,w.2.1,w.1.2,w.2.2,a_theta.1,t.1,t.2,t.3,lp__x,sigma2,g.1,x_"
         "u65e5\n"),
        "\n-1,1,1.5,1,1,0,2,2,1,2,4,3,5,7,6,8,9,10,11,12,13,14,15,16\n-2,0.5,1.5,2,2,0,4,1,1,",
        "# a.2 is \"a[386]\"\n",
        "# w.1.2 is \"w[0,y]\"\n",
        "# g.1 is \"g[k\\u003d1\\u000a]\"\n",
        "# in kind, 2 stands for \"low\"\n",
        "num_samples = 2\n",
        "# id = 2\n"};
    for (size_t index = 0; index < COUNT_OF(PARTS); index++)
        EXPECT_CONTAINS(text.bytes, PARTS[index]);
    buffer_free(&text);
}

Test(export, a_partial_run_says_so_and_leaves_no_chain_of_an_earlier_export) {
    Error error;
    Mock mock = {MOCK_SETTINGS(4, 50), .width = 1};
    cr_assert_eq(export_mock(&mock, EXPORT_STAN_CSV, "out", &error), 0);
    write_file("out/chain_5.csv", "mine", 4);
    mock.stop = (Moment){1, 40};
    cr_expect_eq(export_mock(&mock, EXPORT_STAN_CSV, "out", &error), 2);
    cr_expect(count_files("out") == 4 && !access("out/chain_5.csv", F_OK));
    json_t *configuration = json_load_file("out/chain_1_config.json", 0, NULL);
    const char *files = json_string_value(json_object_get(json_object_get(configuration, "output"), "file"));
    cr_expect_str_eq(files, "chain_1.csv,chain_2.csv");
    json_decref(configuration);
    Buffer text = read_file("out/chain_1.csv");
    EXPECT_CONTAINS(text.bytes, "num_samples = 40\n");
    EXPECT_CONTAINS(text.bytes, "prob_complete = false\n");
    buffer_free(&text);
}

Test(export, never_overwrites_a_store) {
    Error error;
    Mock mock = {MOCK_SETTINGS(1, 5), .width = 1};
    cr_assert(mock_record_at(&mock, "a.trace", &error) && !symlink("a.trace", "link.csv"));
    cr_expect_eq(export_mock(&mock, EXPORT_CSV, "link.csv", &error), -1);
    EXPECT_CONTAINS(error.message, "trace store");
    cr_expect_eq(export_mock(&mock, EXPORT_STAN_CSV, "a.trace", &error), -1);
    cr_expect_eq(mock_verify_at(&mock, "a.trace", 1), 5);
}

Test(export, a_good_file_gives_way_only_to_a_whole_one_with_its_permissions) {
    write_file("a.csv", "good", 4);
    cr_assert(!chmod("a.csv", 0600));
    signal(SIGXFSZ, SIG_IGN);
    cr_assert(!setrlimit(RLIMIT_FSIZE, &(struct rlimit){2000, RLIM_INFINITY}));
    Error error;
    Mock mock = {MOCK_SETTINGS(1, 500), .width = 1};
    cr_expect_eq(export_mock(&mock, EXPORT_CSV, "a.csv", &error), -1);
    EXPECT_CONTAINS(error.message, "File too large");
    cr_expect_eq(export_mock(&mock, EXPORT_STAN_CSV, "out", &error), -1);
    struct stat status;
    cr_expect(!stat("a.csv", &status) && status.st_size == 4 && count_files(".") == 1);
    mock.settings.draws = 5;
    cr_expect_eq(export_mock(&mock, EXPORT_CSV, "a.csv", &error), 0);
    cr_expect(!stat("a.csv", &status) && status.st_size > 4 && (status.st_mode & 0777) == 0600);
}
