#include "workflow/score.h"

#include "workflow/json.h"

#include <math.h>

static const char *const KIND_NAMES[] = {[SITE_SAMPLE] = "sample",
                                         [SITE_OBSERVE] = "observe",
                                         [SITE_FACTOR] = "factor",
                                         [SITE_CONDITION] = "condition"};

static const char *keep_address(Scorecard *card, const Address *address) {
    Buffer text = {};
    address_format(&text, address);
    const char *name = arena_string(&card->arena, buffer_string(&text));
    buffer_free(&text);
    return name;
}

static void note_site(void *context, const Site *site, Value value, double log_prob) {
    Scorecard *card = context;
    ScoredSite scored = {keep_address(card, site->address), site->kind, value_freeze(&card->arena, value),
                         log_prob, false};
    VECTOR_PUSH(card->sites, scored);
}

static void note_slope(void *context, const Address *address, Value derivative) {
    Scorecard *card = context;
    VECTOR_PUSH(card->gradient, (Slope){keep_address(card, address), value_to_double(derivative)});
}

/* No later term could have changed a sum that was already -inf. */
static double total_of(double sum, bool finished) {
    return finished || sum == -INFINITY ? sum : NAN;
}

Score scorecard_handler(Scorecard *card, Handler *next) {
    Score score = score_handler(next);
    score.listen = note_site;
    score.context = card;
    return score;
}

bool scorecard_walk(Scorecard *card, Project *project, Session *session, Handler *handler, const Score *score,
                    bool *finished, Error *error) {
    Walker walker = walker_start(&session->world);
    *finished = session_run(session, &walker, handler, error);
    walker_free(&walker);
    bool rejected = !*finished && error->kind == ERROR_REJECTED;
    card->log_prior = total_of(score->log_prior, *finished);
    card->log_likelihood = total_of(score->log_likelihood, *finished);
    card->log_factors = total_of(score->log_factors, *finished);
    card->log_joint = *finished ? score_log_joint(score) : -INFINITY;
    for (size_t index = 0; index < session->world.warnings.count; index++)
        VECTOR_PUSH(project->warnings, session->world.warnings.items[index]);
    if (rejected)
        VECTOR_PUSH(project->warnings, *error);
    return *finished || rejected;
}

static bool walk(Scorecard *card, Project *project, const Choices *choices, Error *error) {
    Session session;
    session_open(&session, &project->problem, NULL);
    Lookup lookup = lookup_open(choices, &session.world.addresses);
    Replay replay = replay_handler(&lookup, NULL);
    Score score = scorecard_handler(card, &replay.handler);
    bool finished = false;
    bool scored =
        scorecard_walk(card, project, &session, &score.handler, &score, &finished, error) &&
        (!finished || (lookup_check_used(&lookup, "--at", error) && session_check_used(&session, error)));
    lookup_close(&lookup);
    session_close(&session);
    return scored;
}

bool scorecard_fill(Scorecard *card, Project *project, Strings at, bool wants_gradient, Error *error) {
    card->wants_gradient = wants_gradient;
    Choices choices = {};
    bool done = true;
    for (size_t index = 0; done && index < at.count; index++)
        done = project_add_choices(project, &choices, "--at", at.items[index], error);
    done = done && walk(card, project, &choices, error);
    if (done && wants_gradient && isfinite(card->log_joint))
        done = problem_gradient(&project->problem, &choices, note_slope, card, error);
    choices_free(&choices);
    return done;
}

void scorecard_free(Scorecard *card) {
    free(card->sites.items);
    free(card->gradient.items);
    arena_free(&card->arena);
}

void scorecard_add_figure(Grid *grid, double figure) {
    buffer_format(&grid->text, isnan(figure) ? "unknown" : "%.6g", figure);
    grid_end_cell(grid);
}

static void add_total(Grid *grid, const char *name, double total) {
    grid_cell(grid, name);
    grid_skip_to(grid, grid->column_count - 1);
    scorecard_add_figure(grid, total);
}

static void print_gradient(FILE *stream, const Scorecard *card, size_t width) {
    static const GridColumn COLUMNS[] = {{"choice", ALIGN_LEFT, 0}, {"gradient", ALIGN_POINT, 0}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    for (size_t index = 0; index < card->gradient.count; index++)
        add_total(&grid, card->gradient.items[index].name, card->gradient.items[index].derivative);
    fputc('\n', stream);
    if (!isfinite(card->log_joint))
        fputs("There is no gradient where the log joint is not finite.\n", stream);
    else if (!card->gradient.count)
        fputs("There is no gradient, as no choice is continuous.\n", stream);
    grid_print(stream, &grid, width);
}

void scorecard_print(FILE *stream, const Scorecard *card, size_t width) {
    static const GridColumn COLUMNS[] = {{"site", ALIGN_LEFT, 0},
                                         {"kind", ALIGN_LEFT, 1},
                                         {"value", ALIGN_LEFT, 2},
                                         {"log density", ALIGN_POINT, 0}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    for (size_t index = 0; index < card->sites.count; index++) {
        const ScoredSite *site = &card->sites.items[index];
        grid_cell(&grid, site->name);
        grid_cell(&grid, KIND_NAMES[site->kind]);
        grid_cell(&grid, value_brief(site->value).text);
        scorecard_add_figure(&grid, site->log_prob);
    }
    grid_end_cell(&grid);
    grid_skip_to(&grid, 0);
    add_total(&grid, "log prior", card->log_prior);
    add_total(&grid, "log likelihood", card->log_likelihood);
    add_total(&grid, "log factors", card->log_factors);
    add_total(&grid, "log joint", card->log_joint);
    grid_print(stream, &grid, width);
    if (card->wants_gradient)
        print_gradient(stream, card, width);
}

static void append_gradient(Buffer *json, const Scorecard *card) {
    json_key(json, "gradient");
    if (!isfinite(card->log_joint)) {
        buffer_append_string(json, "null");
        return;
    }
    buffer_append_string(json, "{");
    for (size_t index = 0; index < card->gradient.count; index++) {
        json_key(json, card->gradient.items[index].name);
        json_append_real(json, card->gradient.items[index].derivative);
    }
    buffer_append_string(json, "}");
}

void scorecard_json_totals(Buffer *json, const Scorecard *card) {
    json_figure(json, "log_prior", card->log_prior);
    json_figure(json, "log_likelihood", card->log_likelihood);
    json_figure(json, "log_factors", card->log_factors);
    json_figure(json, "log_joint", card->log_joint);
}

void scorecard_json_members(Buffer *json, const Scorecard *card, const Warnings *warnings) {
    scorecard_json_totals(json, card);
    json_warnings(json, (Strings){}, warnings);
    json_open(json, "sites");
    for (size_t index = 0; index < card->sites.count; index++) {
        const ScoredSite *site = &card->sites.items[index];
        json_open(json, site->name);
        json_text(json, "kind", KIND_NAMES[site->kind]);
        json_key(json, "value");
        json_append_value(json, site->value);
        json_figure(json, "log_prob", site->log_prob);
        buffer_append_string(json, "}");
    }
    buffer_append_string(json, "}");
    if (card->wants_gradient)
        append_gradient(json, card);
}

void scorecard_json(Buffer *json, const Scorecard *card, const Warnings *warnings) {
    buffer_append_string(json, "{");
    scorecard_json_members(json, card, warnings);
    buffer_append_string(json, "}");
}
