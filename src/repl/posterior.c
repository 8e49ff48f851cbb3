/* Commands that fit the model, or read a fit. */
#include "plot/study.h"
#include "repl/actions.h"
#include "workflow/fit.h"
#include "workflow/grid.h"
#include "workflow/summary.h"

#include <math.h>
#include <string.h>

enum { MOST_COMPARED = 20 };
static const double HDI_MASS = 0.94;

static void close_fit(Posterior *posterior) {
    if (posterior->run)
        run_close(posterior->run);
    if (posterior->store)
        store_close(posterior->store);
}

void posterior_free(Posterior *posterior) {
    close_fit(posterior);
    free(posterior->shown.items);
}

/* An interrupted or failed fit leaves the last one in place. */
static bool fit_model(Repl *repl, Method method, Error *error) {
    Project *project = repl->stage->project;
    Progress progress = progress_start();
    Problem problem = project->problem;
    problem.sharing.threads = thread_budget_new(0);
    Fit fit = {.problem = &problem,
               .recipe = project->recipe,
               .kind = RUN_FIT,
               .settings = {.method = method,
                            .seed = repl->stage->draft.seed,
                            .warmup = WARMUP_BY_METHOD,
                            .thin = 1},
               .progress = terminal_width(stderr) ? progress_update : NULL,
               .context = &progress};
    Posterior fresh = {.outline = repl->stage->draft.outline,
                       .store = store_open(NULL, STORE_WRITE, error),
                       .shown = repl->posterior.shown};
    Warnings warnings = {};
    fresh.run = fresh.store ? fit_run(fresh.store, &fit, &warnings, error) : NULL;
    thread_budget_free(problem.sharing.threads);
    progress_erase(&progress);
    terminal_warn(&warnings);
    free(warnings.items);
    bool fitted = fresh.run && model_goes_on(&project->problem.model, error);
    close_fit(fitted ? &repl->posterior : &fresh);
    if (fitted)
        repl->posterior = fresh;
    return fitted;
}

/* A fit of the model as it is now, or NULL. */
static Run *current_fit(const Repl *repl) {
    const Outline *outline = repl->stage->draft.outline;
    if (repl->posterior.outline == outline)
        return repl->posterior.run;
    return outline->is_stored_model ? outline->stored : NULL;
}

static void add_estimate(Grid *grid, double mean, double sd) {
    int decimals = sd > 0 && isfinite(sd) ? (int)fmax(1 - floor(log10(sd)), 0) : 2;
    buffer_format(&grid->text, "%.*f ± %.*f", decimals, mean, decimals, sd);
    grid_end_cell(grid);
}

static void compare_with_last(const Posterior *posterior, const Summary *summary) {
    static const GridColumn COLUMNS[] = {
        {"", ALIGN_LEFT, 0}, {"last fit", ALIGN_RIGHT, 0}, {"this fit", ALIGN_RIGHT, 0}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    Interner names = {};
    for (size_t index = 0; index < posterior->shown.count; index++)
        text_intern_string(&names, posterior->shown.items[index].name);
    size_t compared = 0;
    for (size_t index = 0; index < summary->variables.count; index++) {
        const Variable *variable = &summary->variables.items[index];
        const Text *known = text_find(&names, variable->quantity->name, strlen(variable->quantity->name));
        if (!known || variable->shares || ++compared > MOST_COMPARED)
            continue;
        grid_cell(&grid, known->bytes);
        add_estimate(&grid, posterior->shown.items[known->id].mean, posterior->shown.items[known->id].sd);
        add_estimate(&grid, variable->figures.mean, variable->figures.sd);
    }
    if (compared)
        putchar('\n');
    grid_print(stdout, &grid, terminal_width(stdout));
    if (compared > MOST_COMPARED)
        display_say("… %zu more", compared - MOST_COMPARED);
    interner_free(&names);
}

static void remember(Repl *repl, const Summary *summary) {
    repl->posterior.shown.count = 0;
    for (size_t index = 0; index < summary->variables.count; index++) {
        const Variable *variable = &summary->variables.items[index];
        if (!variable->shares)
            VECTOR_PUSH(repl->posterior.shown,
                        (Estimate){text_intern_string(&repl->texts, variable->quantity->name)->bytes,
                                   variable->figures.mean, variable->figures.sd});
    }
}

bool action_infer(Repl *repl, const char *operand, Error *error) {
    Method method = METHOD_AUTO;
    if (*operand && (!method_find(operand, &method) || method == METHOD_PRIOR)) {
        error_set(error, NO_SPAN, "there is no method `%s`", operand);
        return error_hint(error, "`prob run --help` lists them; `:infer` alone picks one");
    }
    Summary summary = {};
    bool read = fit_model(repl, method, error) &&
                summary_read(&summary, repl->posterior.run, &(SummaryRequest){.hdi_mass = HDI_MASS}, error);
    if (read) {
        summary_print(stdout, &summary, terminal_width(stdout));
        compare_with_last(&repl->posterior, &summary);
        remember(repl, &summary);
        terminal_warn(&summary.warnings);
    }
    summary_free(&summary);
    return read;
}

bool action_plot(Repl *repl, const char *operand, Error *error) {
    Run *run = current_fit(repl);
    if ((!run || run_facts(run)->kind != RUN_FIT) && !fit_model(repl, METHOD_AUTO, error))
        return false;
    Phrase name = choices_tidy_name(operand);
    StudyRequest request = {.summary = {.only = {&(const char *){name.text}, 1}, .hdi_mass = HDI_MASS}};
    Study study;
    Plots plots = {};
    bool plotted = study_open(&study, repl->stage->project, current_fit(repl), &request, error) &&
                   describe_posteriors(&plots, &study, error);
    if (plotted)
        plots_print(stdout, &plots, terminal_width(stdout), repl->coloured);
    plots_free(&plots);
    study_close(&study);
    return plotted;
}

bool draft_replay_draw(Repl *repl, Draft *draft, Run *run, size_t chain, size_t draw, Error *error) {
    Row row;
    if (!run_row(run, chain, draw, &row, error))
        return false;
    Choices *table = repl_new_table(repl);
    for (size_t index = 0; index < run_quantity_count(run); index++)
        if (row.values[index].type &&
            !choices_add(table, run_quantities(run)[index].name, row.values[index], error))
            return false;
    *draft = (Draft){draft->outline, MODE_REPLAY, draft->seed, table, 0};
    return true;
}

/* The draws of an older fit still serve for the choices that remain. */
static Run *find_draws(const Repl *repl, Error *error) {
    Run *run = current_fit(repl);
    run = run ? run : repl->stage->draft.outline->stored;
    run = run ? run : repl->posterior.run;
    if (!run) {
        error_set(error, NO_SPAN, "there are no draws yet");
        error_hint(error, "make some with `:infer`, or open a store with `:load`");
    }
    return run;
}

static bool open_draw(Repl *repl, Run *run, size_t chain, size_t draw, Error *error) {
    Draft draft = repl_draft(repl);
    if (!draft_replay_draw(repl, &draft, run, chain, draw, error) || !repl_change(repl, draft, error))
        return false;
    display_say("At the start of chain %zu, draw %zu.", chain, draw);
    return true;
}

bool action_draw(Repl *repl, const char *operand, Error *error) {
    uint64_t chain = 0;
    uint64_t draw = 0;
    Run *run = find_draws(repl, error);
    if (!run || !repl_read_number(&operand, "the chain", &chain, error))
        return false;
    if (!*operand)
        return error_set(error, NO_SPAN, "this is written `:draw CHAIN DRAW`");
    return repl_read_count(operand, "the draw", &draw, error) && open_draw(repl, run, chain, draw, error);
}

bool action_divergence(Repl *repl, const char *operand, Error *error) {
    uint64_t wanted = 1;
    Run *run = find_draws(repl, error);
    if (!run || !repl_read_count(operand, "the divergence's number", &wanted, error))
        return false;
    const RunFacts *facts = run_facts(run);
    DrawStatistics *statistics = NEW(DrawStatistics, facts->total_draws);
    bool read = run_statistics(run, statistics, error);
    size_t count = 0;
    size_t draw = 0;
    for (size_t index = 0; read && index < facts->total_draws; index++)
        if (statistics[index].divergent && ++count == wanted)
            draw = index;
    free(statistics);
    if (!read)
        return false;
    if (!wanted || wanted > count)
        return count ? error_set(error, NO_SPAN, "the divergences are numbered from 1 to %zu", count)
                     : error_set(error, NO_SPAN, "this fit has no divergent draws");
    size_t chain = 0;
    while (draw >= facts->chain_draws[chain])
        draw -= facts->chain_draws[chain++];
    display_say("Divergence %zu of %zu.", (size_t)wanted, count);
    return open_draw(repl, run, chain, draw, error);
}
