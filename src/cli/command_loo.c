/* Commands that judge predictions: `prob loo` and `prob compare`. */
#include "cli/cli.h"
#include "workflow/loo.h"

#include <string.h>

static bool compute_loo(Invocation *call, Loo *loo, Error *error) {
    LooRequest request = {invocation_texts(call, OPTION_ONLY_OBSERVED), call->options[OPTION_THREADS].whole};
    return invocation_reopen(call, call->run, error) &&
           loo_compute(loo, &call->project, call->run, &request, error);
}

static bool run_loo(Invocation *call, Error *error) {
    Loo loo = {};
    bool done = invocation_open_run(call, error) && compute_loo(call, &loo, error);
    if (done && call->options[OPTION_JSON].given) {
        Buffer json = {};
        loo_json(&json, &loo);
        terminal_print_line(&json);
    } else if (done) {
        loo_print(stdout, &loo, terminal_width(stdout));
    }
    if (done)
        terminal_warn(&loo.warnings);
    loo_free(&loo);
    return done;
}

const Command COMMAND_LOO = {
    .grammar = {"loo", "STORE",
                .options = OPTION_LIST(OPTION_RUN, OPTION_ONLY_OBSERVED, OPTION_THREADS, OPTION_JSON)},
    .summary = "estimate how well a fit predicts left-out data",
    .description =
        "Estimates how well a stored fit would predict each observation if it were left out (PSIS-LOO), "
        "and names the observations for which that estimate is unreliable.",
    .examples = {"prob loo coin.trace", "prob loo coin.trace --only flips"},
    .run = run_loo,
};

/* Closes the fit before it, and opens STORE or STORE:RUN. */
static bool open_contender(Invocation *call, const char *name, Error *error) {
    project_close(&call->project);
    call->project = (Project){};
    run_close(call->run);
    call->run = NULL;
    if (call->store)
        store_close(call->store);
    call->store = NULL;
    char *path = arena_string(&call->project.arena, name);
    char *colon = strrchr(path, ':');
    int64_t number = RUN_LATEST;
    if (colon && colon[1] && !colon[1 + strspn(colon + 1, "0123456789")]) {
        number = strtoll(colon + 1, NULL, 10);
        *colon = '\0';
    }
    call->store = store_open(path, STORE_READ, error);
    call->run = call->store ? run_open(call->store, number, error) : NULL;
    return call->run;
}

static Error about(const char *name, Error said) {
    Error named = said;
    snprintf(named.message, sizeof named.message, "%.100s: %.400s", name, said.message);
    return named;
}

static bool add_contender(Invocation *call, Contender *contender, Warnings *warnings, Error *error) {
    if (!open_contender(call, contender->name, error))
        return false;
    if (!compute_loo(call, &contender->loo, error)) {
        *error = about(contender->name, *error);
        return false;
    }
    for (size_t index = 0; index < contender->loo.warnings.count; index++)
        VECTOR_PUSH(*warnings, about(contender->name, contender->loo.warnings.items[index]));
    return true;
}

static bool check_contenders(const Words *names, Error *error) {
    for (size_t index = 1; index < names->count; index++)
        for (size_t earlier = 0; earlier < index; earlier++)
            if (!strcmp(names->items[index], names->items[earlier]))
                return error_set(error, NO_SPAN, "%s is named twice", names->items[index]);
    return names->count > 1 || error_set(error, NO_SPAN, "`prob compare` needs at least two fits");
}

static bool run_compare(Invocation *call, Error *error) {
    const Words *names = &call->arguments.operands;
    if (!check_contenders(names, error)) {
        error_hint(error, "name two stores, or two runs of one as STORE:1 STORE:2");
        return error_mark(error, ERROR_USAGE);
    }
    Contender *contenders = NEW(Contender, names->count);
    Warnings warnings = {};
    bool done = true;
    for (size_t index = 0; done && index < names->count; index++) {
        contenders[index].name = names->items[index];
        done = add_contender(call, &contenders[index], &warnings, error);
    }
    done = done && compare_rank(contenders, names->count, error);
    if (done && call->options[OPTION_JSON].given) {
        Buffer json = {};
        compare_json(&json, contenders, names->count, &warnings);
        terminal_print_line(&json);
    } else if (done) {
        compare_print(stdout, contenders, names->count, terminal_width(stdout));
    }
    if (done)
        terminal_warn(&warnings);
    for (size_t index = 0; index < names->count; index++)
        loo_free(&contenders[index].loo);
    free(contenders);
    free(warnings.items);
    return done;
}

const Command COMMAND_COMPARE = {
    .grammar = {"compare", "STORE STORE...", .has_many_operands = true,
                .options = OPTION_LIST(OPTION_ONLY_OBSERVED, OPTION_THREADS, OPTION_JSON)},
    .summary = "rank fits by how well they predict",
    .description =
        "Ranks fits of the same observations by PSIS-LOO, with their differences, the errors of those, "
        "and stacking weights. STORE:N names run N of a store.",
    .examples = {"prob run examples/coin.prob --store free.trace",
                 "prob run examples/coin.prob --do p=0.5 --store fair.trace",
                 "prob compare free.trace fair.trace"},
    .run = run_compare,
};
