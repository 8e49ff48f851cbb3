/* What the commands that run chains share. */
#include "cli/cli.h"

#include <inttypes.h>

bool invocation_check_size(size_t chains, size_t draws, Error *error) {
    if (chains * draws <= INT32_MAX)
        return true;
    error_set(error, NO_SPAN, "--chains times --draws is beyond the limit of %d draws in all", INT32_MAX);
    error_hint(error, "--thin runs a chain for longer and keeps fewer draws");
    return error_mark(error, ERROR_USAGE);
}

void invocation_attend(const Invocation *call, Fit *fit, Progress *progress) {
    fit->recipe = call->project.recipe;
    fit->problem = &call->project.problem;
    fit->chains = call->chains.start ? &call->chains : NULL;
    fit->threads = call->options[OPTION_THREADS].whole;
    fit->progress = terminal_width(stderr) ? progress_update : NULL;
    fit->context = progress;
    fit->cluster = call->cluster;
    fit->shards = call->options[OPTION_SHARD].given;
}

static void say_where_stored(const Invocation *call) {
    if (store_path(call->store) && !call->options[OPTION_JSON].given)
        fprintf(stderr, "Stored as run %" PRId64 " in %s\n", run_facts(call->run)->number,
                store_path(call->store));
}

bool invocation_fit(Invocation *call, Fit *fit, Error *error) {
    Warnings *warnings = &call->project.warnings;
    Progress progress = progress_start();
    invocation_attend(call, fit, &progress);
    call->run = fit_run(call->store, fit, warnings, error);
    progress_erase(&progress);
    fit->context = NULL;
    if (!call->run) {
        terminal_warn(warnings);
        return false;
    }
    bool summarized = invocation_summarize(call, warnings, error);
    say_where_stored(call);
    return summarized;
}
