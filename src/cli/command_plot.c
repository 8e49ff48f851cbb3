/* Commands that picture a stored run: `prob plot` and `prob report`. */
#include "cli/cli.h"
#include "plot/study.h"
#include "workflow/export.h"

#include <string.h>

/* A slip such as --out model.prob must not cost that file. A name with no ending may be a device. */
static bool check_ending(const char *path, const char *ending, const char *format, Error *error) {
    const char *dot = path ? strrchr(path, '.') : NULL;
    if (!dot || strchr(dot, '/') || !strncasecmp(dot, ending, strlen(".htm")))
        return true;
    error_set(error, NO_SPAN, "the output is %s, but --out ends in `%s`", format, dot);
    error_hint(error, "try --out %.*s%s", (int)(dot - path), path, ending);
    return error_mark(error, ERROR_USAGE);
}

static bool open_study(Invocation *call, Study *study, Error *error) {
    const OptionValue *options = call->options;
    StudyRequest request = {invocation_summary_request(call, invocation_texts(call, OPTION_ONLY)),
                            options[OPTION_OVER].text};
    return invocation_open_run(call, error) && invocation_reopen(call, call->run, error) &&
           study_open(study, &call->project, call->run, &request, error);
}

static bool choose_kind(const OptionValue *options, Describe **describe, Error *error) {
    bool over = options[OPTION_OVER].given;
    *describe =
        over && !options[OPTION_KIND].given ? describe_fans : plot_kind(options[OPTION_KIND].whole)->describe;
    if (!over || *describe == describe_fans)
        return true;
    error_set(error, NO_SPAN, "--over goes only with --kind fan");
    return error_mark(error, ERROR_USAGE);
}

static bool run_plot(Invocation *call, Error *error) {
    const char *path = call->options[OPTION_PICTURE].text;
    Describe *describe = NULL;
    Study study = {};
    Plots plots = {};
    Buffer svg = {};
    bool done = check_ending(path, ".svg", "SVG", error) && choose_kind(call->options, &describe, error) &&
                open_study(call, &study, error) && describe(&plots, &study, error);
    if (done && path) {
        plots_svg(&svg, &plots);
        done = export_text(path, &svg, error);
    } else if (done) {
        plots_print(stdout, &plots, terminal_width(stdout), terminal_has_colour(stdout));
    }
    if (done)
        terminal_warn(&study.summary.warnings);
    buffer_free(&svg);
    plots_free(&plots);
    study_close(&study);
    return done;
}

const Command COMMAND_PLOT = {
    .grammar = {"plot", "STORE",
                .options = OPTION_LIST(OPTION_KIND, OPTION_ONLY, OPTION_OVER, OPTION_PICTURE, OPTION_RUN,
                                       OPTION_HDI, OPTION_THREADS)},
    .summary = "draw a stored run in the terminal or as SVG",
    .description = "Draws a stored run: its posteriors with their priors, its chains, its groups side by "
                   "side, or its fit to the data.",
    .examples = {"prob plot coin.trace", "prob plot coin.trace --kind predictive --out check.svg"},
    .run = run_plot,
};

static bool run_report(Invocation *call, Error *error) {
    const char *path = call->options[OPTION_PAGE].text;
    if (!path) {
        error_set(error, NO_SPAN, "`prob report` needs a file to write");
        error_hint(error, "add --out report.html");
        return error_mark(error, ERROR_USAGE);
    }
    Study study = {};
    Buffer page = {};
    bool done = check_ending(path, ".html", "HTML", error) && open_study(call, &study, error) &&
                report_write(&page, &study, error) && export_text(path, &page, error);
    buffer_free(&page);
    study_close(&study);
    return done;
}

const Command COMMAND_REPORT = {
    .grammar = {"report", "STORE",
                .options = OPTION_LIST(OPTION_PAGE, OPTION_RUN, OPTION_HDI, OPTION_THREADS)},
    .summary = "write a stored run as one HTML page",
    .description = "Writes one HTML page that works offline: whether to believe the run, and its model, "
                   "summary, plots and cross-validation.",
    .examples = {"prob report coin.trace --out report.html"},
    .run = run_report,
};
