#include "workflow/export_parts.h"
#include "workflow/json.h"
#include "workflow/project.h"
#include "workflow/weights.h"

#include <csv.h>
#include <inttypes.h>
#include <math.h>
#include <string.h>

void export_append_number(Buffer *text, Value number) {
    if (number.type != VALUE_REAL)
        buffer_format(text, "%" PRId64, number.integer);
    else if (isfinite(number.real))
        buffer_format(text, "%.17g", number.real);
    else
        buffer_append_string(text, isnan(number.real) ? "NaN" : number.real > 0 ? "Inf" : "-Inf");
}

const char *export_statistic_name(size_t index) {
    static const char *const NAMES[] = {"lp__",         "accept_stat__", "stepsize__", "treedepth__",
                                        "n_leapfrog__", "divergent__",   "energy__",   "log_weight__"};
    return NAMES[index];
}

Value export_statistic(const DrawStatistics *statistics, size_t index) {
    const Value values[] = {value_real(statistics->log_density),  value_real(statistics->acceptance),
                            value_real(statistics->step_size),    value_integer(statistics->depth),
                            value_integer(statistics->gradients), value_boolean(statistics->divergent),
                            value_real(statistics->energy),       value_real(statistics->log_weight)};
    return values[index];
}

/* The statistics that mean something for the run's method lie together, from the first up to the end. */
static size_t first_statistic(const Run *run) {
    return run_is_weighted(run_facts(run)) ? EXPORT_LOG_WEIGHT : 0;
}

static size_t statistics_end(const Run *run) {
    Method method = run_facts(run)->settings.method;
    if (run_is_weighted(run_facts(run)))
        return EXPORT_LOG_WEIGHT + 1;
    return method == METHOD_NUTS ? EXPORT_STATISTICS : method == METHOD_PRIOR ? 0 : 2;
}

/* CSV */

/* A spreadsheet would take some texts for formulas, even within quotes, unless an apostrophe leads. */
static void append_csv_text(Buffer *line, const char *text) {
    Buffer cell = {};
    char first = text[strspn(text, " \t\r\n")];
    buffer_format(&cell, "%s%s", first && strchr("=+-@", first) ? "'" : "", text);
    size_t length = csv_write(NULL, 0, cell.bytes, cell.length);
    char *quoted = NEW(char, length);
    csv_write(quoted, length, cell.bytes, cell.length);
    buffer_append(line, quoted, length);
    free(quoted);
    buffer_free(&cell);
}

static bool is_quantity(const Run *run, const char *name) {
    for (size_t index = 0; index < run_quantity_count(run); index++)
        if (!strcmp(run_quantities(run)[index].name, name))
            return true;
    return false;
}

/* No address starts with a dot, so one keeps a column apart from a quantity of the same name. */
static void append_own_heading(Buffer *line, const Run *run, const char *separator, const char *name) {
    buffer_format(line, "%s%s%s", separator, is_quantity(run, name) ? "." : "", name);
}

static void append_csv_header(Buffer *line, const Run *run) {
    append_own_heading(line, run, "", "chain");
    append_own_heading(line, run, ",", "draw");
    for (size_t index = 0; index < run_quantity_count(run); index++) {
        buffer_append_string(line, ",");
        append_csv_text(line, run_quantities(run)[index].name);
    }
    for (size_t index = first_statistic(run); index < statistics_end(run); index++)
        append_own_heading(line, run, ",", export_statistic_name(index));
    buffer_append_string(line, "\n");
}

static void append_csv_cell(Buffer *line, Value value) {
    buffer_append(line, ",", 1);
    if (value.type == VALUE_TEXT)
        append_csv_text(line, value.text->bytes);
    else if (value.type != VALUE_NONE)
        export_append_number(line, value);
}

static bool write_csv(Output *output, Run *run, Error *error) {
    const RunFacts *facts = run_facts(run);
    Buffer *line = &output->text;
    append_csv_header(line, run);
    for (size_t chain = 0; chain < facts->settings.chains; chain++)
        for (size_t draw = 0; draw < facts->chain_draws[chain]; draw++) {
            Row row;
            if (!run_row(run, chain, draw, &row, error) || !output_drain(output, error))
                return false;
            buffer_format(line, "%zu,%zu", chain, draw);
            for (size_t index = 0; index < run_quantity_count(run); index++)
                append_csv_cell(line, row.values[index]);
            for (size_t index = first_statistic(run); index < statistics_end(run); index++)
                append_csv_cell(line, export_statistic(&row.statistics, index));
            buffer_append_string(line, "\n");
        }
    return true;
}

/* JSON */

static bool write_json_column(Output *output, const RunFacts *facts, const char *name, const Column *column,
                              Error *error) {
    Buffer *json = &output->text;
    json_key(json, name);
    for (size_t chain = 0, index = 0; chain < facts->settings.chains; chain++) {
        buffer_append_string(json, chain ? "],\n[" : "[\n[");
        for (size_t draw = 0; draw < facts->chain_draws[chain]; draw++, index++) {
            Value value = column_value(column, index);
            buffer_append(json, ",", draw > 0);
            if (value.type == VALUE_REAL && isnormal(value.real))
                export_append_number(json, value); /* a third of the time that the fewest digits take */
            else
                json_append_value(json, value);
            if (!output_drain(output, error))
                return false;
        }
    }
    buffer_append_string(json, "]]");
    return true;
}

static bool write_json_statistics(Output *output, Run *run, Error *error) {
    const RunFacts *facts = run_facts(run);
    DrawStatistics *statistics = NEW(DrawStatistics, facts->total_draws);
    Value *values = NEW(Value, facts->total_draws);
    bool written = run_statistics(run, statistics, error);
    for (size_t index = first_statistic(run); written && index < statistics_end(run); index++) {
        for (size_t draw = 0; draw < facts->total_draws; draw++)
            values[draw] = export_statistic(&statistics[draw], index);
        written = write_json_column(output, facts, export_statistic_name(index), &(Column){.values = values},
                                    error);
    }
    free(statistics);
    free(values);
    return written;
}

static bool write_json(Output *output, Run *run, Error *error) {
    const RunFacts *facts = run_facts(run);
    Buffer *json = &output->text;
    buffer_append_string(json, "{");
    json_text(json, "method", method_name(facts->settings.method));
    json_count(json, "seed", facts->settings.seed);
    json_count(json, "chains", facts->settings.chains);
    json_count(json, "draws", facts->settings.draws);
    json_key(json, "complete");
    json_append_value(json, value_boolean(facts->complete));
    json_open(json, "variables");
    for (size_t index = 0; index < run_quantity_count(run); index++) {
        Column column;
        if (!run_column(run, index, &column, error) ||
            !write_json_column(output, facts, run_quantities(run)[index].name, &column, error))
            return false;
    }
    buffer_append_string(json, "}");
    json_open(json, "statistics");
    if (!write_json_statistics(output, run, error))
        return false;
    buffer_append_string(json, "}}\n");
    return true;
}

bool export_run(Run *run, ExportFormat format, const char *path, Warnings *warnings, Error *error) {
    return export_copy(run, run_facts(run), format, path, warnings, error);
}

bool export_copy(Run *run, const RunFacts *facts, ExportFormat format, const char *path, Warnings *warnings,
                 Error *error) {
    if (!run_check_draws(facts, error))
        return false;
    if (!facts->complete) {
        Error warning;
        error_set(&warning, NO_SPAN, "run %" PRId64 " is partial: it has %zu of its %zu draws", facts->number,
                  facts->total_draws, facts->settings.chains * facts->settings.draws);
        VECTOR_PUSH(*warnings, warning);
    }
    if (format == EXPORT_STAN_CSV)
        return export_stan(run, path, warnings, error);
    Output output = {};
    bool written = output_open(&output, path, error) &&
                   (format == EXPORT_CSV ? write_csv : write_json)(&output, run, error) &&
                   output_close(&output, error) && output_publish(&output, error);
    output_free(&output);
    return written;
}
