/* Commands that look at a model without sampling: `prob score`, `prob check` and `prob eval`. */
#include "cli/cli.h"
#include "cli/terminal.h"
#include "workflow/json.h"
#include "workflow/review.h"
#include "workflow/score.h"
#include "workflow/show.h"

#include <string.h>

static bool run_score(Invocation *call, Error *error) {
    Scorecard card = {};
    bool scored = invocation_open_model(call, error) &&
                  scorecard_fill(&card, &call->project, invocation_texts(call, OPTION_AT),
                                 call->options[OPTION_GRADIENT].given, error);
    if (scored && call->options[OPTION_JSON].given) {
        Buffer json = {};
        scorecard_json(&json, &card, &call->project.warnings);
        terminal_print_line(&json);
    } else if (scored) {
        scorecard_print(stdout, &card, terminal_width(stdout));
    }
    terminal_warn(&call->project.warnings);
    scorecard_free(&card);
    return scored;
}

const Command COMMAND_SCORE = {
    .grammar = {"score", "MODEL",
                .options = OPTION_LIST(OPTION_AT, OPTION_GRADIENT, DATA_OPTIONS, OPTION_DO, OPTION_GIVEN,
                                       OPTION_JSON)},
    .summary = "print the log density of given choices, site by site",
    .description = "Prints the log density of each site, and the totals, with every random choice set by "
                   "--at. Densities are of the choices as written, with no transform.",
    .examples = {"prob score examples/coin.prob --at p=0.5",
                 "prob score examples/coin.prob --at p=0.5 --gradient --json"},
    .run = run_score,
};

static void print_verdict(const Invocation *call, const Text *unbound) {
    Buffer text = {};
    if (call->options[OPTION_JSON].given) {
        buffer_append_string(&text, "{");
        json_text(&text, "checked", unbound ? "names" : "all");
        json_warnings(&text, (Strings){}, &call->project.warnings);
        buffer_append_string(&text, "}");
    } else if (unbound) {
        buffer_format(&text,
                      "%s: no errors in syntax or names\nTo check shapes and supports too, bind `%s` with "
                      "--data or --set.",
                      call->operand, unbound->bytes);
    } else {
        buffer_format(&text, "%s: no errors", call->operand);
    }
    terminal_print_line(&text);
}

/* The error that stopped the check, among the others that need no run. */
static void print_errors(const Source *model, const Error *first) {
    Survey survey = {};
    review_source(&survey, *model, NULL);
    review_add(&survey, *first);
    for (size_t index = 0; index < survey.errors.count; index++)
        error_print(stderr, "error", &survey.errors.items[index]);
    survey_free(&survey);
}

static bool run_check(Invocation *call, Error *error) {
    const Text *unbound = NULL;
    bool sound = invocation_open_model(call, error) && project_check(&call->project, &unbound, error);
    terminal_warn(&call->project.warnings);
    const Program *program = &call->project.program;
    call->has_reported_failure =
        !sound && error->kind == ERROR_FAULT && error->span.source && program->sources.count;
    if (sound)
        print_verdict(call, unbound);
    else if (call->has_reported_failure)
        print_errors(program->sources.items[0], error);
    return sound || call->has_reported_failure;
}

const Command COMMAND_CHECK = {
    .grammar = {"check", "MODEL", .options = OPTION_LIST(DATA_OPTIONS, OPTION_DO, OPTION_GIVEN, OPTION_JSON)},
    .summary = "find errors without sampling",
    .description =
        "Finds errors of syntax and names. With the model's data, it checks shapes and supports too.",
    .examples = {"prob check examples/regression.prob",
                 "prob check examples/regression.prob --data examples/regression.csv"},
    .run = run_check,
};

static bool run_eval(Invocation *call, Error *error) {
    Value value;
    if (!invocation_open_expression(call, error) || !project_evaluate(&call->project, &value, error))
        return false;
    Buffer text = {};
    if (call->options[OPTION_JSON].given) {
        buffer_append_string(&text, "{\"value\": ");
        json_append_value(&text, value);
        buffer_append_string(&text, "}");
    } else {
        show_value(&text, value);
    }
    terminal_print_line(&text);
    return true;
}

const Command COMMAND_EVAL = {
    .grammar = {"eval", "EXPR", .operand_is_code = true, .options = OPTION_LIST(DATA_OPTIONS, OPTION_JSON)},
    .summary = "print an expression's value",
    .description = "Prints an expression's value. Statements may come first, parted by semicolons, but none "
                   "that samples or observes.",
    .examples = {"prob eval 'quantile(Normal(0, 1), 0.975)'",
                 "prob eval 'mean(t.weight)' --data t=examples/regression.csv"},
    .run = run_eval,
};
