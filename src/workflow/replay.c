#include "workflow/replay.h"

#include "workflow/grid.h"
#include "workflow/json.h"

#include <math.h>
#include <string.h>

bool replay_find_divergences(Run *run, DrawPlaces *places, Error *error) {
    const RunFacts *facts = run_facts(run);
    DrawStatistics *statistics = NEW(DrawStatistics, facts->total_draws);
    bool read = run_statistics(run, statistics, error);
    for (size_t chain = 0, index = 0; read && chain < facts->settings.chains; chain++)
        for (size_t draw = 0; draw < facts->chain_draws[chain]; draw++, index++)
            if (statistics[index].divergent)
                VECTOR_PUSH(*places, (DrawPlace){chain, draw, statistics[index]});
    free(statistics);
    return read;
}

void divergences_print(FILE *stream, const DrawPlaces *places, size_t width) {
    static const GridColumn COLUMNS[] = {{"divergence", ALIGN_RIGHT, 0},
                                         {"chain", ALIGN_RIGHT, 0},
                                         {"draw", ALIGN_RIGHT, 0},
                                         {"log density", ALIGN_POINT, 1}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    for (size_t index = 0; index < places->count; index++) {
        const DrawPlace *place = &places->items[index];
        const size_t numbers[] = {index, place->chain, place->draw};
        for (size_t column = 0; column < COUNT_OF(numbers); column++) {
            buffer_format(&grid.text, "%zu", numbers[column]);
            grid_end_cell(&grid);
        }
        scorecard_add_figure(&grid, place->statistics.log_density);
    }
    if (!places->count)
        fputs("No draw is divergent.\n", stream);
    grid_print(stream, &grid, width);
}

void divergences_json(Buffer *json, const DrawPlaces *places) {
    buffer_append_string(json, "{\"divergences\": [");
    for (size_t index = 0; index < places->count; index++) {
        buffer_append_string(json, index ? ", {" : "{");
        json_count(json, "chain", places->items[index].chain);
        json_count(json, "draw", places->items[index].draw);
        json_figure(json, "log_density", places->items[index].statistics.log_density);
        buffer_append_string(json, "}");
    }
    buffer_append_string(json, "]}");
}

/* Sits outside the score, and inside it as `source`. */
typedef struct Replayer {
    Handler handler, source;
    Score score;
    Scorecard *card;
    Lookup stored;
    Prior prior;
    RunKind kind;
    bool changed, drew;
} Replayer;

static bool supply(Handler *self, const Site *site, Value *reply, Error *error) {
    Replayer *replayer = CONTAINER_OF(self, Replayer, source);
    bool is_choice = site->kind == SITE_SAMPLE;
    bool was_drawn = is_choice || (site->kind == SITE_OBSERVE && !site->given && replayer->kind != RUN_FIT);
    if (was_drawn && !lookup_site(&replayer->stored, site, reply, error) && !replayer->changed)
        return false;
    replayer->drew = is_choice && !reply->type;
    if (!replayer->drew)
        return true;
    if (replayer->changed)
        return replayer->prior.handler.handle(&replayer->prior.handler, site, reply, error);
    error_set(error, NO_SPAN, "the stored draw has no value for `%s`", address_brief(site->address).text);
    return error_hint(error, "`prob verify` says whether this build makes the same run");
}

/* A prediction showed its draw of an observed site, and went on with the datum. */
static bool replay_site(Handler *self, const Site *site, Value *reply, Error *error) {
    Replayer *replayer = CONTAINER_OF(self, Replayer, handler);
    if (!replayer->score.handler.handle(&replayer->score.handler, site, reply, error))
        return false;
    replayer->card->sites.items[replayer->card->sites.count - 1].drawn = replayer->drew;
    if (site->kind == SITE_OBSERVE && replayer->kind == RUN_PREDICT)
        value_replace(reply, NO_VALUE);
    return true;
}

bool replay_draw(Scorecard *card, Project *project, Run *run, DrawPlace place, bool changed, Error *error) {
    StoredDraw stored = stored_draw_open(project, run);
    Session session;
    session_open(&session, &project->problem, NULL);
    RandomKey key = {.seed = run_facts(run)->settings.seed, .chain = place.chain, .draw = place.draw};
    Replayer replayer = {.handler = {replay_site},
                         .source = {supply},
                         .card = card,
                         .stored = lookup_open(&stored.choices, &session.world.addresses),
                         .prior = prior_handler(key, false),
                         .kind = run_facts(run)->kind,
                         .changed = changed};
    replayer.score = scorecard_handler(card, &replayer.source);
    card->forced = &project->forced;
    bool finished = false;
    bool scored =
        stored_draw_load(&stored, place.chain, place.draw, error) &&
        scorecard_walk(card, project, &session, &replayer.handler, &replayer.score, &finished, error);
    Error unused; /* it may be meant for a branch that this draw does not take */
    if (scored && changed && finished && !lookup_check_used(&session.forced, "--do", &unused))
        VECTOR_PUSH(project->warnings, unused);
    lookup_close(&replayer.stored);
    session_close(&session);
    stored_draw_close(&stored);
    return scored;
}

/* One site in either walk, or in both. */
typedef struct Change {
    const ScoredSite *before, *after;
    const char *status;
} Change;

typedef VECTOR(Change) Changes;

static const char *status_of(const ScoredSite *before, const ScoredSite *after) {
    if (!before || after->drawn)
        return "new";
    if (after->kind == SITE_SAMPLE)
        return "reused";
    return before->log_prob == after->log_prob ? "same" : "rescored";
}

static bool is_forced(const Scorecard *card, const ScoredSite *site) {
    Buffer name = {};
    buffer_append_string(&name, site->name);
    for (size_t rank = value_rank(site->value); rank; rank--) {
        bool has_keys = name.bytes[name.length - 1] == ']';
        buffer_truncate(&name, name.length - has_keys);
        buffer_append_string(&name, has_keys ? ",0]" : "[0]");
    }
    bool forced = text_find(&card->forced->names, name.bytes, name.length);
    buffer_free(&name);
    return forced;
}

static Changes compare(const Scorecard *before, const Scorecard *after) {
    Interner names = {};
    for (size_t index = 0; index < before->sites.count; index++)
        text_intern_string(&names, before->sites.items[index].name);
    bool *met = NEW(bool, before->sites.count);
    Changes changes = {};
    for (size_t index = 0; index < after->sites.count; index++) {
        const ScoredSite *site = &after->sites.items[index];
        const Text *name = text_find(&names, site->name, strlen(site->name));
        const ScoredSite *former = name ? &before->sites.items[name->id] : NULL;
        if (name)
            met[name->id] = true;
        VECTOR_PUSH(changes, (Change){former, site, status_of(former, site)});
    }
    for (size_t index = 0; index < before->sites.count; index++) {
        const ScoredSite *site = &before->sites.items[index];
        if (!met[index])
            VECTOR_PUSH(changes, (Change){site, NULL, is_forced(after, site) ? "forced" : "dropped"});
    }
    free(met);
    interner_free(&names);
    return changes;
}

static void add_movement(Grid *grid, const double *before, const double *after) {
    grid_skip_to(grid, grid->column_count - 3);
    const double *const sides[] = {before, after};
    for (size_t side = 0; side < COUNT_OF(sides); side++)
        if (sides[side])
            scorecard_add_figure(grid, *sides[side]);
        else
            grid_end_cell(grid);
    double moved = (after ? *after : 0) - (before ? *before : 0);
    if (moved != 0 && !isnan(moved))
        buffer_format(&grid->text, "%+.6g", moved);
    grid_end_cell(grid);
}

void replay_print_changes(FILE *stream, const Scorecard *before, const Scorecard *after, size_t width) {
    static const GridColumn COLUMNS[] = {{"site", ALIGN_LEFT, 0},    {"status", ALIGN_LEFT, 0},
                                         {"value", ALIGN_LEFT, 2},   {"log density was", ALIGN_POINT, 1},
                                         {"is now", ALIGN_POINT, 0}, {"change", ALIGN_POINT, 0}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    Changes changes = compare(before, after);
    for (const Change *change = changes.items; change != changes.items + changes.count; change++) {
        const ScoredSite *site = change->after ? change->after : change->before;
        grid_cell(&grid, site->name);
        grid_cell(&grid, change->status);
        grid_cell(&grid, change->after ? value_brief(site->value).text : "");
        add_movement(&grid, change->before ? &change->before->log_prob : NULL,
                     change->after ? &change->after->log_prob : NULL);
    }
    free(changes.items);
    grid_end_cell(&grid);
    grid_skip_to(&grid, 0);
    grid_cell(&grid, "log prior");
    add_movement(&grid, &before->log_prior, &after->log_prior);
    grid_cell(&grid, "log likelihood");
    add_movement(&grid, &before->log_likelihood, &after->log_likelihood);
    grid_cell(&grid, "log factors");
    add_movement(&grid, &before->log_factors, &after->log_factors);
    grid_cell(&grid, "log joint");
    add_movement(&grid, &before->log_joint, &after->log_joint);
    grid_print(stream, &grid, width);
}

void replay_json_changes(Buffer *json, const Scorecard *before, const Scorecard *after) {
    json_open(json, "before");
    scorecard_json_totals(json, before);
    buffer_append_string(json, "}");
    json_open(json, "changes");
    Changes changes = compare(before, after);
    for (const Change *change = changes.items; change != changes.items + changes.count; change++) {
        json_open(json, (change->after ? change->after : change->before)->name);
        json_text(json, "status", change->status);
        json_figure(json, "log_prob_before", change->before ? change->before->log_prob : NAN);
        json_figure(json, "log_prob", change->after ? change->after->log_prob : NAN);
        buffer_append_string(json, "}");
    }
    free(changes.items);
    buffer_append_string(json, "}");
}
