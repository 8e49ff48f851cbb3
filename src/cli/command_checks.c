/* `prob sensitivity` and `prob sbc`. */
#include "cli/cli.h"
#include "workflow/sbc.h"
#include "workflow/sensitivity.h"

static bool run_sensitivity(Invocation *call, Error *error) {
    SensitivityRequest request = {invocation_texts(call, OPTION_ONLY), invocation_texts(call, OPTION_PRIOR),
                                  call->options[OPTION_THREADS].whole};
    Sensitivity sensitivity = {};
    bool done = invocation_open_run(call, error) && invocation_reopen(call, call->run, error) &&
                sensitivity_compute(&sensitivity, &call->project, call->run, &request, error);
    if (done && call->options[OPTION_JSON].given) {
        Buffer json = {};
        sensitivity_json(&json, &sensitivity);
        terminal_print_line(&json);
    } else if (done) {
        sensitivity_print(stdout, &sensitivity, terminal_width(stdout));
    }
    if (done)
        terminal_warn(&sensitivity.warnings);
    sensitivity_free(&sensitivity);
    return done;
}

const Command COMMAND_SENSITIVITY = {
    .grammar = {"sensitivity", "STORE",
                .options = OPTION_LIST(OPTION_RUN, OPTION_ONLY, OPTION_PRIOR, OPTION_THREADS, OPTION_JSON)},
    .summary = "find priors that fight the data or decide the answer",
    .description = "Makes the prior and then the likelihood a little stronger and weaker, with no refit, and "
                   "says how far each quantity's posterior moves.",
    .examples = {"prob sensitivity coin.trace", "prob sensitivity coin.trace --prior p"},
    .run = run_sensitivity,
};

static bool run_sbc(Invocation *call, Error *error) {
    Progress progress = progress_start();
    SbcRequest request = {.simulations = call->options[OPTION_SIMULATIONS].whole,
                          .threads = call->options[OPTION_THREADS].whole,
                          .prepare = chains_prepare,
                          .progress = terminal_width(stderr) ? progress_update : NULL,
                          .context = &progress,
                          .cluster = call->cluster,
                          .recipe = &call->project.recipe};
    Sbc sbc = {};
    bool done = invocation_settings(call, RUN_FIT, &request.settings, error) &&
                invocation_open_model(call, error) && sbc_run(&sbc, &call->project.problem, &request, error);
    progress_erase(&progress);
    if (done && call->options[OPTION_JSON].given) {
        Buffer json = {};
        sbc_json(&json, &sbc);
        terminal_print_line(&json);
    } else if (done) {
        sbc_print(stdout, &sbc, terminal_width(stdout));
    }
    if (done)
        terminal_warn(&sbc.warnings);
    sbc_free(&sbc);
    return done;
}

const Command COMMAND_SBC = {
    .grammar = {"sbc", "MODEL",
                .options = OPTION_LIST(DATA_OPTIONS, OPTION_DO, OPTION_SIMULATIONS, OPTION_METHOD,
                                       OPTION_WARMUP, OPTION_TARGET_ACCEPT, OPTION_MAX_DEPTH, OPTION_WITHOUT,
                                       OPTION_SEED, OPTION_THREADS, OPTION_JSON)},
    .summary = "test inference on data simulated from the model",
    .description =
        "Simulates many data sets from the prior, fits each, and tests whether the true values fall "
        "evenly among the posterior draws (simulation-based calibration).",
    .examples = {"prob sbc examples/coin.prob", "prob sbc examples/coin.prob --method mh --simulations 100"},
    .run = run_sbc,
};
