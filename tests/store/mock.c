#include "mock.h"

#include "store/writer.h"

#include <dirent.h>
#include <ftw.h>
#include <math.h>
#include <string.h>
#include <unistd.h>

static const char *const LABELS[] = {"=1+1", "", "Smith, \"J\"", "μ", "low"};

typedef struct MockChain {
    Chain chain;
    Mock *mock;
    size_t index, steps;
    Arena names;
    VECTOR(Quantity) quantities;
    VECTOR(Value) values;
} MockChain;

Value mock_label(const Mock *mock, const char *text) {
    return value_text(text_find(&mock->labels, text, strlen(text)));
}

static Value varied_value(const Mock *mock, uint64_t noise, size_t kind) {
    switch (kind) {
    case 0:
        return value_boolean(noise & 1);
    case 1:
        return value_integer((int64_t)(noise % 11) - 5);
    case 2:
        return mock_label(mock, LABELS[noise % COUNT_OF(LABELS)]);
    case 3:
        return (Value){.type = VALUE_REAL, .integer = (int64_t)noise}; /* any bits, NaNs among them */
    case 4:
        return NO_VALUE;
    case 5:
        return value_integer((int64_t)noise);
    case 6:
        return value_integer((int64_t)(noise >> 8));
    case 7:
        return value_real(-0.0);
    case 8:
        return varied_value(mock, noise >> 1, noise & 1 ? 3 : 4);
    case 9:
        return varied_value(mock, noise >> 8, noise % 701 ? 1 : 2);
    default:
        return varied_value(mock, hash_combine(noise, 1), noise % 8);
    }
}

static size_t width_at(const Mock *mock, size_t chain, size_t step) {
    return mock->width + mock->growth * (step + chain);
}

Value mock_value(const Mock *mock, size_t chain, size_t step, size_t column) {
    uint64_t noise = hash_combine(hash_combine(hash_combine(mock->settings.seed, chain), step), column);
    if (column >= width_at(mock, chain, step))
        return NO_VALUE;
    if (mock->value)
        return mock->value(mock, chain, step, column);
    return mock->varied ? varied_value(mock, noise, column % 11)
                        : value_real((double)(noise >> 11) * 0x1p-53);
}

DrawStatistics mock_statistics(size_t chain, size_t step) {
    return (DrawStatistics){
        .log_density = -(double)step,
        .acceptance = 1 / (double)step,
        .step_size = 0.5 + (double)chain,
        .energy = 2 * (double)step,
        .depth = step % 5,
        .gradients = step % 31,
        .divergent = step % 10 == 0,
        .reached_depth_limit = step % 5 == 4,
    };
}

size_t mock_step_of(const Mock *mock, size_t draw) {
    return mock->settings.warmup + (draw + 1) * mock->settings.thin;
}

bool same_value(Value left, Value right) {
    if (left.type == VALUE_TEXT && right.type == VALUE_TEXT)
        return !strcmp(left.text->bytes, right.text->bytes);
    return value_identical(left, right);
}

static bool is_now(const MockChain *chain, Moment moment) {
    return moment.chain == chain->index && moment.step == chain->steps;
}

static bool step(Chain *self, Error *error) {
    MockChain *chain = CONTAINER_OF(self, MockChain, chain);
    Mock *mock = chain->mock;
    chain->steps++;
    self->gradients += 3;
    if (mock->step_microseconds)
        usleep(mock->step_microseconds);
    if (is_now(chain, mock->failures[0]) || is_now(chain, mock->failures[1]))
        return error_set(error, NO_SPAN, "chain %zu fails", chain->index);
    if (!is_now(chain, mock->stop))
        return true;
    atomic_store(&mock->stopped, true);
    if (!mock->stops_midway)
        return true;
    chain->steps = SIZE_MAX / 2; /* a checkpoint from here would be wrong */
    error_set(error, NO_SPAN, "interrupted");
    return error_mark(error, ERROR_INTERRUPTED);
}

static bool draw(Chain *self, Draw *result, Error *error) {
    (void)error;
    MockChain *chain = CONTAINER_OF(self, MockChain, chain);
    size_t width = width_at(chain->mock, chain->index, chain->steps);
    for (size_t column = chain->quantities.count; column < width; column++) {
        char name[32];
        snprintf(name, sizeof name, "x[%zu]", column);
        const char *chosen = chain->mock->names ? chain->mock->names[column] : name;
        VECTOR_PUSH(chain->quantities, (Quantity){arena_string(&chain->names, chosen), column % 4});
    }
    VECTOR_EXTEND(chain->values, width);
    for (size_t column = 0; column < width; column++)
        chain->values.items[column] = mock_value(chain->mock, chain->index, chain->steps, column);
    *result = (Draw){width, chain->quantities.items, chain->values.items,
                     mock_statistics(chain->index, chain->steps)};
    return true;
}

static void save(const Chain *self, Buffer *checkpoint) {
    BUFFER_PUT(checkpoint, CONTAINER_OF(self, MockChain, chain)->steps);
}

static void free_chain(Chain *self) {
    MockChain *chain = CONTAINER_OF(self, MockChain, chain);
    arena_free(&chain->names);
    free(chain->quantities.items);
    free(chain->values.items);
    free(chain);
}

static Chain *start(const void *source, size_t index, Cursor *checkpoint, Error *error) {
    (void)error;
    MockChain *chain = NEW(MockChain, 1);
    chain->chain = (Chain){.step = step, .draw = draw, .save = save, .free = free_chain};
    chain->mock = (Mock *)source;
    chain->index = index;
    if (checkpoint)
        CURSOR_GET(checkpoint, chain->steps);
    chain->chain.gradients = 3 * chain->steps;
    return &chain->chain;
}

static void intern_labels(Mock *mock) {
    for (size_t index = 0; index < COUNT_OF(LABELS); index++)
        text_intern_string(&mock->labels, LABELS[index]);
}

Runner mock_runner(Mock *mock, Sink *sink) {
    intern_labels(mock);
    atomic_store(&mock->stopped, false);
    return (Runner){.start = start,
                    .source = mock,
                    .settings = mock->settings,
                    .threads = mock->threads ? mock->threads : 1,
                    .stop = &mock->stopped,
                    .sink = sink};
}

bool mock_record(Mock *mock, Store *store, Error *error) {
    RunFacts facts = {.kind = mock->kind,
                      .settings = mock->settings,
                      .model = "mock.prob",
                      .reason = "because",
                      .version = "1",
                      .fingerprint = "print",
                      .failure = "",
                      .warnings = {LABELS, 2}};
    Writer *writer = writer_open(store, &facts, &mock->recipe, runner_clock());
    Runner runner = mock_runner(mock, writer_sink(writer));
    Outcome outcome;
    bool sound = runner_run(&runner, &outcome, error);
    facts.complete = outcome.complete;
    if (!outcome.failed_at_once)
        return writer_finish(writer, error) && sound;
    writer_discard(writer);
    return false;
}

void mock_free(Mock *mock) {
    interner_free(&mock->labels);
}

bool mock_record_at(Mock *mock, const char *path, Error *error) {
    Store *store = store_open(path, STORE_WRITE, error);
    bool recorded = store && mock_record(mock, store, error);
    store_close(store);
    mock_free(mock);
    return recorded;
}

static bool same_statistics(DrawStatistics left, DrawStatistics right) {
    return left.log_density == right.log_density && left.acceptance == right.acceptance &&
           left.step_size == right.step_size && left.energy == right.energy && left.depth == right.depth &&
           left.gradients == right.gradients && left.divergent == right.divergent &&
           left.reached_depth_limit == right.reached_depth_limit;
}

static size_t column_faults(const Mock *mock, Run *run, size_t quantity) {
    const RunFacts *facts = run_facts(run);
    Column column;
    Error error;
    cr_assert(run_column(run, quantity, &column, &error), "%s", error.message);
    size_t faults = run_quantities(run)[quantity].role != quantity % 4;
    size_t present = 0;
    unsigned types = 0;
    for (size_t chain = 0, index = 0; chain < facts->settings.chains; chain++)
        for (size_t draw = 0; draw < facts->chain_draws[chain]; draw++, index++) {
            Value value = mock_value(mock, chain, mock_step_of(mock, draw), quantity);
            double number = value_is_number(value) ? value_to_double(value) : NAN;
            faults += !same_value(column_value(&column, index), value);
            faults += isnan(number) ? !isnan(column.numbers[index]) : number != column.numbers[index];
            present += value.type != VALUE_NONE;
            types |= 1U << value.type;
        }
    return faults + (present != column.present) + (types != column.types);
}

static size_t row_faults(const Mock *mock, Run *run) {
    const RunFacts *facts = run_facts(run);
    Error error;
    DrawStatistics *statistics = NEW(DrawStatistics, facts->total_draws);
    size_t faults = !run_statistics(run, statistics, &error);
    size_t divergences = 0;
    for (size_t chain = 0, index = 0; chain < facts->settings.chains; chain++)
        for (size_t draw = 0; draw < facts->chain_draws[chain]; draw++, index++) {
            Row row;
            size_t at = mock_step_of(mock, draw);
            if (!run_row(run, chain, draw, &row, &error))
                cr_assert_fail("%s", error.message);
            for (size_t quantity = 0; quantity < run_quantity_count(run); quantity++)
                faults += !same_value(row.values[quantity], mock_value(mock, chain, at, quantity));
            faults += !same_statistics(row.statistics, mock_statistics(chain, at));
            faults += !same_statistics(row.statistics, statistics[index]);
            divergences += row.statistics.divergent;
        }
    free(statistics);
    return faults + (divergences != facts->divergences);
}

size_t mock_verify(Mock *mock, Run *run) {
    const RunFacts *facts = run_facts(run);
    intern_labels(mock);
    size_t width = 0;
    for (size_t chain = 0; chain < facts->settings.chains; chain++) {
        size_t draws = facts->chain_draws[chain];
        if (draws && width_at(mock, chain, mock_step_of(mock, draws - 1)) > width)
            width = width_at(mock, chain, mock_step_of(mock, draws - 1));
    }
    cr_assert_eq(run_quantity_count(run), width);
    size_t faults = row_faults(mock, run);
    for (size_t quantity = 0; quantity < width; quantity++)
        faults += column_faults(mock, run, quantity);
    cr_expect_eq(faults, 0, "%zu faults", faults);
    return facts->total_draws;
}

size_t mock_verify_at(Mock *mock, const char *path, int64_t number) {
    Error error;
    Store *store = store_open(path, STORE_READ, &error);
    Run *run = store ? run_open(store, number, &error) : NULL;
    cr_assert(run, "%s", error.message);
    size_t draws = mock_verify(mock, run);
    run_close(run);
    store_close(store);
    mock_free(mock);
    return draws;
}

void enter_scratch(void) {
    char folder[] = "/tmp/prob-store-XXXXXX";
    cr_assert(mkdtemp(folder) && !chdir(folder));
}

static int remove_entry(const char *path, const struct stat *status, int type, struct FTW *place) {
    (void)status, (void)type, (void)place;
    return remove(path);
}

void leave_scratch(void) {
    char *folder = memory_check(getcwd(NULL, 0));
    if (strstr(folder, "/prob-store-"))
        nftw(folder, remove_entry, 8, FTW_DEPTH | FTW_PHYS);
    free(folder);
}

Buffer read_file(const char *path) {
    Buffer bytes = {};
    Error error;
    cr_assert(buffer_read_file(&bytes, path, SIZE_MAX, &error), "%s", error.message);
    return bytes;
}

void write_file(const char *path, const void *bytes, size_t length) {
    FILE *file = fopen(path, "wb");
    cr_assert(file && fwrite(bytes, 1, length, file) == length && !fclose(file));
}

size_t count_files(const char *folder) {
    DIR *listing = opendir(folder);
    size_t count = 0;
    while (listing && readdir(listing))
        count++;
    if (listing)
        closedir(listing);
    return count - 2;
}
