/* Commands that read a stored run: `prob summary` and `prob export`. */
#include "cli/cli.h"
#include "cli/terminal.h"
#include "workflow/export.h"
#include "workflow/export_pointwise.h"
#include "workflow/json.h"

#include <string.h>

static bool run_summary(Invocation *call, Error *error) {
    return invocation_open_run(call, error) && invocation_summarize(call, NULL, error);
}

const Command COMMAND_SUMMARY = {
    .grammar = {"summary", "STORE",
                .options = OPTION_LIST(OPTION_RUN, OPTION_ONLY, FIGURE_OPTIONS, OPTION_THREADS, OPTION_JSON)},
    .summary = "print the summary of a stored run",
    .description = "Prints the summary and the warnings of a stored run, as `prob run` did.",
    .examples = {"prob summary coin.trace", "prob summary coin.trace --run 1 --only p --hdi 0.9"},
    .run = run_summary,
};

static bool choose_format(const OptionValue *options, ExportFormat *format, Error *error) {
    const char *path = options[OPTION_OUT].text;
    const char *dot = path ? strrchr(path, '.') : NULL;
    bool json = path ? dot && !strcasecmp(dot, ".json") : options[OPTION_JSON].given;
    *format =
        json && !options[OPTION_FORMAT].given ? EXPORT_JSON : (ExportFormat)options[OPTION_FORMAT].whole;
    if (!path && *format == EXPORT_STAN_CSV)
        return error_set(error, NO_SPAN, "stan-csv is a file for each chain, so it needs --out FOLDER");
    if (!path && json && *format != EXPORT_JSON)
        return error_set(error, NO_SPAN, "--json and --format csv both want standard output; add --out FILE");
    return true;
}

static void print_receipt(const char *path, const Warnings *warnings) {
    Buffer json = {};
    buffer_append_string(&json, "{");
    json_text(&json, "out", path);
    json_warnings(&json, (Strings){}, warnings);
    buffer_append_string(&json, "}");
    terminal_print_line(&json);
}

static bool add_pointwise(Invocation *call, Error *error) {
    PointwiseRequest request = {call->options[OPTION_LOG_LIK].given, call->options[OPTION_PREDICTIVE].given,
                                call->options[OPTION_THREADS].whole};
    if (!request.log_lik && !request.predictive)
        return true;
    call->scratch = project_open_run(&call->project, call->run, NULL, error)
                        ? store_open(NULL, STORE_WRITE, error)
                        : NULL;
    if (call->scratch)
        call->derived = pointwise_run(&call->project, call->run, &request, call->scratch, error);
    return call->derived;
}

static bool run_export(Invocation *call, Error *error) {
    ExportFormat format;
    if (!choose_format(call->options, &format, error))
        return error_mark(error, ERROR_USAGE);
    const char *path = call->options[OPTION_OUT].text;
    Warnings *warnings = &call->project.warnings;
    bool written = invocation_open_run(call, error) && add_pointwise(call, error) &&
                   export_copy(call->derived ? call->derived : call->run, run_facts(call->run), format, path,
                               warnings, error);
    if (written && path && call->options[OPTION_JSON].given)
        print_receipt(path, warnings);
    terminal_warn(warnings);
    return written;
}

const Command COMMAND_EXPORT = {
    .grammar = {"export", "STORE",
                .options = OPTION_LIST(OPTION_RUN, OPTION_FORMAT, OPTION_OUT, OPTION_LOG_LIK,
                                       OPTION_PREDICTIVE, OPTION_THREADS, OPTION_JSON)},
    .summary = "write a stored run's draws for other tools",
    .description = "Writes a stored run's draws as one CSV file, as JSON, or as a folder of CmdStan CSV "
                   "files, one for each chain.",
    .examples = {"prob export coin.trace --out draws.csv",
                 "prob export coin.trace --format stan-csv --out draws"},
    .run = run_export,
};
