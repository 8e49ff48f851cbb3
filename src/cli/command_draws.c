/* Commands that put new questions to stored draws: `prob replay`, `prob query` and `prob predict`. */
#include "cli/cli.h"
#include "workflow/json.h"
#include "workflow/predict.h"
#include "workflow/replay.h"
#include "workflow/summary.h"

#include <inttypes.h>

static bool list_divergences(Invocation *call, Error *error) {
    DrawPlaces places = {};
    bool found = replay_find_divergences(call->run, &places, error);
    if (found && call->options[OPTION_JSON].given) {
        Buffer json = {};
        divergences_json(&json, &places);
        terminal_print_line(&json);
    } else if (found) {
        divergences_print(stdout, &places, terminal_width(stdout));
    }
    free(places.items);
    return found;
}

static bool choose_draw(const Invocation *call, DrawPlace *place, Error *error) {
    const OptionValue *wanted = &call->options[OPTION_DIVERGENCE];
    *place =
        (DrawPlace){.chain = call->options[OPTION_CHAIN].whole, .draw = call->options[OPTION_DRAW].whole};
    DrawPlaces places = {};
    bool found = !wanted->given || replay_find_divergences(call->run, &places, error);
    if (found && wanted->given && wanted->whole >= places.count) {
        error_set(error, NO_SPAN, "there is no divergence %" PRIu64 ", as the run has %zu", wanted->whole,
                  places.count);
        found = error_hint(error, "they are numbered from 0, and --divergences lists them");
    } else if (found && wanted->given) {
        *place = places.items[wanted->whole];
    }
    free(places.items);
    return found;
}

/* `before` is NULL if nothing is changed. */
static void print_replay(const Invocation *call, DrawPlace place, const Scorecard *before,
                         const Scorecard *card) {
    int64_t number = run_facts(call->run)->number;
    if (call->options[OPTION_JSON].given) {
        Buffer json = {};
        buffer_append_string(&json, "{");
        json_count(&json, "run", (uint64_t)number);
        json_count(&json, "chain", place.chain);
        json_count(&json, "draw", place.draw);
        scorecard_json_members(&json, card, &call->project.warnings);
        if (before)
            replay_json_changes(&json, before, card);
        buffer_append_string(&json, "}");
        terminal_print_line(&json);
        return;
    }
    printf("run %" PRId64 ", chain %zu, draw %zu\n\n", number, place.chain, place.draw);
    if (before)
        replay_print_changes(stdout, before, card, terminal_width(stdout));
    else
        scorecard_print(stdout, card, terminal_width(stdout));
}

static bool changes_problem(const OptionValue *options) {
    return options[OPTION_MODEL].given || options[OPTION_DO].given || options[OPTION_DATA].given ||
           options[OPTION_SET].given;
}

static bool run_replay(Invocation *call, Error *error) {
    const OptionValue *options = call->options;
    if (options[OPTION_DIVERGENCES].given + options[OPTION_DIVERGENCE].given +
            (options[OPTION_CHAIN].given || options[OPTION_DRAW].given) >
        1) {
        error_set(error, NO_SPAN, "give only one of --divergences, --divergence, and --chain with --draw");
        return error_mark(error, ERROR_USAGE);
    }
    DrawPlace place;
    if (!invocation_open_run(call, error) || !choose_draw(call, &place, error))
        return false;
    if (options[OPTION_DIVERGENCES].given)
        return list_divergences(call, error);
    bool changed = changes_problem(options);
    Scorecard before = {};
    Scorecard card = {};
    bool walked = (!changed || (project_open_run(&call->original, call->run, NULL, error) &&
                                replay_draw(&before, &call->original, call->run, place, false, error))) &&
                  invocation_reopen(call, call->run, error) &&
                  replay_draw(&card, &call->project, call->run, place, changed, error);
    if (walked)
        print_replay(call, place, changed ? &before : NULL, &card);
    terminal_warn(&call->project.warnings);
    scorecard_free(&before);
    scorecard_free(&card);
    return walked;
}

const Command COMMAND_REPLAY = {
    .grammar = {"replay", "STORE",
                .options =
                    OPTION_LIST(OPTION_RUN, OPTION_CHAIN, OPTION_DRAW, OPTION_DIVERGENCES, OPTION_DIVERGENCE,
                                OPTION_MODEL, OPTION_DO, DATA_OPTIONS, OPTION_JSON)},
    .summary = "walk one stored draw again, site by site",
    .description = "Walks one stored draw again and prints each site. With an edited model, other data or "
                   "--do, it shows which choices are reused, new or dropped, and how each log density moves.",
    .examples = {"prob replay coin.trace --chain 2 --draw 17", "prob replay coin.trace --do p=0.9",
                 "prob replay coin.trace --divergences"},
    .run = run_replay,
};

/* The values lie in a temporary run, but the facts to show are those of the stored one. */
static bool print_values(Invocation *call, Error *error) {
    SummaryRequest request = invocation_summary_request(call, (Strings){});
    Summary summary = {};
    bool read = summary_read(&summary, call->derived, &request, error);
    if (read) {
        summary.facts = run_facts(call->run);
        summary.warnings.count = 0;
        summary_diagnose(&summary);
        invocation_print_summary(call, &summary, NULL);
    }
    summary_free(&summary);
    return read;
}

static bool run_query(Invocation *call, Error *error) {
    if (!invocation_open_run(call, error) || !invocation_reopen(call, call->run, error))
        return false;
    call->scratch = store_open(NULL, STORE_WRITE, error);
    if (call->scratch)
        call->derived = query_run(&call->query, &call->project, call->run, call->arguments.operands.items[1],
                                  call->scratch, call->options[OPTION_THREADS].whole, error);
    return call->derived && print_values(call, error);
}

const Command COMMAND_QUERY = {
    .grammar = {"query", "STORE EXPR", .operand_is_code = true, .has_two_operands = true,
                .options = OPTION_LIST(OPTION_RUN, FIGURE_OPTIONS, OPTION_THREADS, OPTION_JSON)},
    .summary = "summarise an expression over the stored draws",
    .description =
        "Evaluates an expression in each stored draw and summarises it as `result`. It may use the "
        "model's top-level names, its results, and addresses such as `a.rate`.",
    .examples = {"prob query coin.trace 'p > 0.5'",
                 "prob query coin.trace '{odds: p / (1 - p), twice: p^2}'"},
    .run = run_query,
};

static bool run_predict(Invocation *call, Error *error) {
    const OptionValue *options = call->options;
    bool stores = !options[OPTION_NO_STORE].given;
    Store *store = call->scratch = store_open(call->operand, stores ? STORE_CHANGE : STORE_READ, error);
    Run *source = call->derived = store ? run_open(store, (int64_t)options[OPTION_RUN].whole, error) : NULL;
    PredictRequest request = {changes_problem(options), invocation_texts(call, OPTION_KEEP),
                              invocation_texts(call, OPTION_FRESH)};
    Project *project = &call->project;
    const char *account = NULL;
    uint64_t seed = 0;
    if (!source || !invocation_choose_seed(call, &seed, error) || !invocation_reopen(call, source, error) ||
        !predict_plan(project, source, &request, &account, error) ||
        !predict_prepare(&call->prediction, project, source, project->recipe.fresh, seed, error))
        return false;
    call->chains = revisit_chains(&call->prediction, account);
    call->store = store_open(stores ? call->operand : NULL, STORE_WRITE, error);
    Fit fit = {.recipe = project->recipe, .kind = RUN_PREDICT, .settings = call->prediction.settings};
    return call->store && invocation_fit(call, &fit, error);
}

const Command COMMAND_PREDICT = {
    .grammar = {"predict", "STORE",
                .options =
                    OPTION_LIST(OPTION_RUN, DATA_OPTIONS, OPTION_DO, OPTION_KEEP, OPTION_FRESH, OPTION_SEED,
                                OPTION_THREADS, OPTION_NO_STORE, OPTION_ONLY, FIGURE_OPTIONS, OPTION_JSON)},
    .summary = "draw predictions from a stored fit",
    .description =
        "Draws every observed site once for each stored draw, on the same data, on new data or under "
        "--do. It says which choices it kept and which it drew, and adds a run to the store.",
    .examples = {"prob predict coin.trace", "prob predict coin.trace --do p=0.9 --only flips"},
    .run = run_predict,
};
