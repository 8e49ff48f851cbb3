/* Commands that look after stored runs: `prob runs`, `prob verify` and `prob resume`. */
#include "cli/cli.h"
#include "cli/terminal.h"
#include "workflow/fingerprint.h"
#include "workflow/json.h"
#include "workflow/predict.h"
#include "workflow/runs.h"
#include "workflow/verify.h"

#include <inttypes.h>
#include <string.h>

static bool list_runs(Invocation *call, Warnings *warnings, Error *error) {
    if (!call->options[OPTION_JSON].given)
        return runs_print(stdout, call->store, terminal_width(stdout), warnings, error);
    Buffer json = {};
    buffer_append_string(&json, "{");
    bool listed = runs_json(&json, call->store, warnings, error);
    json_warnings(&json, (Strings){}, warnings);
    buffer_append_string(&json, "}");
    if (listed)
        terminal_print_line(&json);
    buffer_free(&json);
    return listed;
}

static bool run_runs(Invocation *call, Error *error) {
    const OptionValue *doomed = &call->options[OPTION_DELETE];
    call->store = store_open(call->operand, doomed->given ? STORE_CHANGE : STORE_READ, error);
    if (!call->store || (doomed->given && !store_delete(call->store, (int64_t)doomed->whole, error)))
        return false;
    if (doomed->given && !call->options[OPTION_JSON].given)
        fprintf(stderr, "Deleted run %" PRIu64 " from %s\n", doomed->whole, call->operand);
    bool listed = list_runs(call, &call->project.warnings, error);
    terminal_warn(&call->project.warnings);
    return listed;
}

const Command COMMAND_RUNS = {
    .grammar = {"runs", "STORE", .options = OPTION_LIST(OPTION_DELETE, OPTION_JSON)},
    .summary = "list the runs in a store, or delete one",
    .description =
        "Lists the runs in a store, oldest first. Deleting one leaves the others' numbers as they are.",
    .examples = {"prob runs coin.trace"},
    .run = run_runs,
};

static bool open_problem(Invocation *call, Run *run, Error *error) {
    if (!invocation_reopen(call, run, error))
        return false;
    if (run_facts(run)->kind != RUN_PREDICT)
        return true;
    call->chains = revisit_chains(&call->prediction, run_facts(run)->reason);
    return predict_prepare_again(&call->prediction, &call->project, call->store, run, error);
}

static void print_verdict(const Invocation *call) {
    const RunFacts *facts = run_facts(call->run);
    puts("{\"identical\": true}");
    fflush(stdout);
    if (!facts->complete)
        fprintf(stderr, "warning: run %" PRId64 " is partial; the %zu draws that it has were compared\n",
                facts->number, facts->total_draws);
    Phrase mismatch = fingerprint_mismatch(facts);
    if (*mismatch.text) {
        fputs("note: ", stderr);
        text_print(stderr, mismatch.text, strlen(mismatch.text));
        fputs(", yet every bit agrees\n", stderr);
    }
}

static bool run_verify(Invocation *call, Error *error) {
    if (!invocation_open_run(call, error) || !open_problem(call, call->run, error))
        return false;
    Progress progress = progress_start();
    Fit fit = {};
    invocation_attend(call, &fit, &progress);
    bool identical = verify_run(call->run, &fit, error);
    progress_erase(&progress);
    if (identical)
        print_verdict(call);
    return identical;
}

const Command COMMAND_VERIFY = {
    .grammar = {"verify", "STORE",
                .options = OPTION_LIST(OPTION_RUN, OPTION_THREADS, OPTION_SHARD, OPTION_JSON)},
    .summary = "make a stored run again, and compare every bit",
    .description =
        "Makes a run again from the source, data and seed in the store, and compares every bit of every "
        "draw. It fails, and names a draw that differs, unless all agree.",
    .examples = {"prob verify coin.trace"},
    .run = run_verify,
};

static bool run_resume(Invocation *call, Error *error) {
    const OptionValue *draws = &call->options[OPTION_LENGTH];
    const OptionValue *until = &call->options[OPTION_UNTIL_ESS];
    int64_t number = (int64_t)call->options[OPTION_RUN].whole;
    call->store = store_open(call->operand, STORE_CHANGE, error);
    if (!call->store || !store_claim(call->store, &number, error))
        return false;
    call->run = run_open(call->store, number, error);
    if (!call->run)
        return false;
    const RunFacts *facts = run_facts(call->run);
    Fit fit = {.resumed = call->run,
               .settings = facts->settings,
               .until_ess = draws->given || until->given ? until->whole : facts->until_ess};
    if (draws->given)
        fit.settings.draws = draws->whole;
    if (facts->complete && !until->given && fit.settings.draws == facts->settings.draws) {
        bool summarized = invocation_summarize(call, NULL, error);
        if (!call->options[OPTION_JSON].given)
            fprintf(stderr, "Run %" PRId64 " was complete already; --draws or --until-ess extends it\n",
                    number);
        return summarized;
    }
    call->resumed = call->run;
    call->run = NULL;
    return invocation_check_size(fit.settings.chains, fit.settings.draws, error) &&
           open_problem(call, call->resumed, error) && invocation_fit(call, &fit, error);
}

const Command COMMAND_RESUME = {
    .grammar = {"resume", "STORE",
                .options = OPTION_LIST(OPTION_RUN, OPTION_LENGTH, OPTION_UNTIL_ESS, OPTION_THREADS,
                                       OPTION_SHARD, OPTION_ONLY, FIGURE_OPTIONS, OPTION_JSON)},
    .summary = "finish an interrupted run, or extend one",
    .description =
        "Goes on with a stored run from where each chain stopped, and prints its summary. The draws are "
        "those of a run that was never stopped, bit for bit.",
    .examples = {"prob resume coin.trace --draws 3000", "prob resume coin.trace --until-ess 20000"},
    .run = run_resume,
};
