#include "workflow/runs.h"

#include "workflow/grid.h"
#include "workflow/json.h"

#include <inttypes.h>
#include <time.h>

/* `facts` is NULL for a run that cannot be opened. */
typedef void RunVisitor(void *context, int64_t number, const RunFacts *facts);

static bool visit_runs(Store *store, RunVisitor *visit, void *context, Warnings *warnings, Error *error) {
    RunNumbers numbers = {};
    bool listed = store_list(store, &numbers, error);
    for (size_t index = 0; listed && index < numbers.count; index++) {
        Error fault;
        Run *run = run_open(store, numbers.items[index], &fault);
        if (!run)
            VECTOR_PUSH(*warnings, fault);
        visit(context, numbers.items[index], run ? run_facts(run) : NULL);
        run_close(run);
    }
    free(numbers.items);
    return listed;
}

static const char *state_of(const RunFacts *facts) {
    if (!facts)
        return "unreadable";
    if (facts->complete)
        return "complete";
    return *facts->failure ? "failed" : "partial";
}

static const GridColumn COLUMNS[] = {
    {"run", ALIGN_RIGHT, 0},     {"state", ALIGN_LEFT, 0},  {"kind", ALIGN_LEFT, 0},
    {"model", ALIGN_LEFT, 1},    {"method", ALIGN_LEFT, 2}, {"chains", ALIGN_RIGHT, 3},
    {"draws", ALIGN_RIGHT, 0},   {"seed", ALIGN_RIGHT, 4},  {"started", ALIGN_LEFT, 5},
    {"seconds", ALIGN_POINT, 6},
};

static void count_cell(Grid *grid, uint64_t count) {
    buffer_format(&grid->text, "%" PRIu64, count);
    grid_end_cell(grid);
}

static void add_row(void *context, int64_t number, const RunFacts *facts) {
    Grid *grid = context;
    count_cell(grid, (uint64_t)number);
    grid_cell(grid, state_of(facts));
    if (!facts) {
        grid_skip_to(grid, 0);
        return;
    }
    const Settings *settings = &facts->settings;
    grid_cell(grid, run_kind_name(facts->kind));
    grid_cell(grid, facts->model);
    grid_cell(grid, method_name(settings->method));
    count_cell(grid, settings->chains);
    if (!facts->complete)
        buffer_format(&grid->text, "%zu of ", facts->total_draws);
    count_cell(grid, settings->chains * settings->draws);
    count_cell(grid, settings->seed);
    char started[32] = "";
    struct tm local;
    if (localtime_r(&(time_t){facts->started}, &local))
        strftime(started, sizeof started, "%F %R", &local);
    grid_cell(grid, started);
    buffer_format(&grid->text, "%.3f", facts->seconds);
    grid_end_cell(grid);
}

bool runs_print(FILE *stream, Store *store, size_t width, Warnings *warnings, Error *error) {
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    if (!visit_runs(store, add_row, &grid, warnings, error))
        return false;
    if (grid.ends.count)
        grid_print(stream, &grid, width);
    else
        fputs("The store holds no runs.\n", stream);
    return true;
}

static void add_object(void *context, int64_t number, const RunFacts *facts) {
    Buffer *json = context;
    buffer_append_string(json, json->bytes[json->length - 1] == '[' ? "{" : ", {");
    json_text(json, "state", state_of(facts));
    if (facts) {
        json_text(json, "kind", run_kind_name(facts->kind));
        json_text(json, "model", facts->model);
        json_text(json, "method", method_name(facts->settings.method));
        json_count(json, "seed", facts->settings.seed);
        json_count(json, "chains", facts->settings.chains);
        json_count(json, "draws", facts->settings.draws);
        json_count(json, "total_draws", facts->total_draws);
        json_count(json, "started", (uint64_t)facts->started);
        json_figure(json, "seconds", facts->seconds);
        json_text(json, "version", facts->version);
    }
    json_key(json, "complete");
    json_append_value(json, value_boolean(facts && facts->complete));
    json_count(json, "run", (uint64_t)number);
    buffer_append_string(json, "}");
}

bool runs_json(Buffer *json, Store *store, Warnings *warnings, Error *error) {
    json_key(json, "runs");
    buffer_append_string(json, "[");
    bool listed = visit_runs(store, add_object, json, warnings, error);
    buffer_append_string(json, "]");
    return listed;
}
