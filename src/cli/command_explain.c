/* `prob explain`. */
#include "cli/cli.h"
#include "cli/terminal.h"
#include "workflow/explanation.h"

static void show(const Invocation *call, Explanation *explanation) {
    const Source *model = call->project.recipe.sources[0];
    explanation_sort(explanation, model);
    if (!call->options[OPTION_JSON].given) {
        explanation_print(stdout, explanation, model);
        return;
    }
    Buffer json = {};
    explanation_json(&json, explanation, &call->project.warnings);
    terminal_print_line(&json);
}

static bool run_explain(Invocation *call, Error *error) {
    Settings settings = {.method = (Method)call->options[OPTION_METHOD].whole,
                         .warmup = WARMUP_BY_METHOD,
                         .thin = 1,
                         .skipped_passes = (unsigned)call->options[OPTION_WITHOUT].whole};
    Explanation explanation = {};
    bool explained =
        invocation_open_model(call, error) &&
        problem_explain(&call->project.problem, settings, &explanation, &call->project.warnings, error);
    if (explained)
        show(call, &explanation);
    terminal_warn(&call->project.warnings);
    explanation_free(&explanation);
    return explained;
}

const Command COMMAND_EXPLAIN = {
    .grammar = {"explain", "MODEL",
                .options = OPTION_LIST(DATA_OPTIONS, OPTION_DO, OPTION_GIVEN, OPTION_METHOD, OPTION_WITHOUT,
                                       OPTION_JSON)},
    .summary = "say what `run` would do, and why",
    .description =
        "Says which method suits the model and why, and, line by line, what the model contains and what is "
        "summed out, recentred, folded or left unvectorised.",
    .examples = {"prob explain examples/coin.prob",
                 "prob explain examples/regression.prob --data examples/regression.csv"},
    .run = run_explain,
};
