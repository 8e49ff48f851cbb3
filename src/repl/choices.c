/* Commands that perform the same program another way. */
#include "repl/actions.h"
#include "workflow/grid.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { MOST_CHANGES_SHOWN = 15 };

const char *const MODE_NAMES[] = {[MODE_PRIOR] = "prior", [MODE_SCORE] = "score", [MODE_REPLAY] = "replay"};

static const char *const MODE_MEANINGS[] = {
    [MODE_PRIOR] = "choices are drawn, and observations are simulated",
    [MODE_SCORE] = "choices are drawn, and the data is scored",
    [MODE_REPLAY] = "choices keep their values, and the data is scored",
};

static void display_mode(const Draft *draft) {
    display_say("Handler %s, seed %" PRIu64 ": %s.", MODE_NAMES[draft->mode], draft->seed,
                MODE_MEANINGS[draft->mode]);
}

static bool perform_again(Repl *repl, Draft draft, Error *error) {
    if (stop_is_last(&repl->stage->stop))
        draft.position = SIZE_MAX;
    if (!repl_change(repl, draft, error))
        return false;
    display_mode(&draft);
    if (repl->stage->stepper.redraws)
        display_say("This is try %" PRIu64 ", since an invalid parameter makes `prob prior` draw again. "
                    "`:handler score` shows the first.",
                    repl->stage->stepper.redraws + 1);
    if (draft.position)
        display_stop(repl);
    return true;
}

/* Fills up the table from the current run, and has the draft replay it. */
static bool keep_choices(Repl *repl, Draft *draft, Choices *table, Error *error) {
    draft->mode = MODE_REPLAY;
    draft->kept = table;
    return stepper_capture(&repl->stage->stepper, table, error);
}

bool action_handler(Repl *repl, const char *operand, Error *error) {
    Draft draft = repl_draft(repl);
    if (!*operand) {
        display_mode(&draft);
        return true;
    }
    for (draft.mode = 0; draft.mode < COUNT_OF(MODE_NAMES); draft.mode++)
        if (!strcmp(operand, MODE_NAMES[draft.mode]))
            return (draft.mode != MODE_REPLAY || draft.kept ||
                    keep_choices(repl, &draft, repl_new_table(repl), error)) &&
                   perform_again(repl, draft, error);
    error_set(error, NO_SPAN, "there is no handler `%s`", operand);
    return error_hint(error, "the handlers are prior, score and replay");
}

bool action_seed(Repl *repl, const char *operand, Error *error) {
    Draft draft = repl_draft(repl);
    if (!*operand)
        return action_handler(repl, operand, error);
    draft.mode = draft.mode == MODE_REPLAY ? MODE_SCORE : draft.mode;
    draft.kept = NULL;
    return repl_read_count(operand, "the seed", &draft.seed, error) && perform_again(repl, draft, error);
}

static bool check_site(Lookup *lookup, const Stop *stop, Error *error) {
    const Site *site = &stop->site;
    Value value = NO_VALUE;
    Real log_prob;
    if (stop->kind != STOP_SITE || !site->distribution)
        return true;
    bool sound = lookup_site(lookup, site, &value, error);
    if (value.type && (site->kind != SITE_SAMPLE || stop->forced || site->given)) {
        error_set(error, site->node->span, "`%s` is %s, so it is no choice here",
                  address_brief(site->address).text, stop->forced ? "forced" : "observed");
        sound = error_hint(error, "`:set` changes what is sampled, and `:data NAME=VALUE` changes data");
    } else if (value.type) {
        sound = distribution_log_prob(NULL, site->distribution, value, &log_prob, error);
    }
    value_release(value);
    return sound;
}

/* Whether each entry names a choice of the current run, and has the shape of one. */
static bool check_table(Stage *stage, const Choices *table, Error *error) {
    Lookup lookup = lookup_open(table, &stage->stepper.session.world.addresses);
    Stop stop = stepper_start(&stage->stepper);
    bool sound = true;
    while (sound && !stop_is_last(&stop))
        sound = stepper_next(&stage->stepper, &stop, error) && check_site(&lookup, &stop, error);
    if (sound && !lookup_check_used(&lookup, "`:set`", error)) {
        sound = false;
        if (!strstr(error->hint, "did you mean"))
            error_hint(error,
                       "`:trace` lists the choices; a family takes an array, or one element at a time");
    }
    stop_free(&stop);
    lookup_close(&lookup);
    return sound;
}

/* A site of one run. The two runs have their own address books, so addresses pair by their hashes. */
typedef struct Entry {
    const Address *address;
    Value value;
    double log_density;
    bool paired;
} Entry;

typedef struct Listing {
    Interner hashes;
    VECTOR(Entry) entries;
    Stop last;
} Listing;

static bool list_run(Listing *listing, Stage *stage, Error *error) {
    Stop *stop = &listing->last;
    *stop = stepper_start(&stage->stepper);
    while (stepper_next(&stage->stepper, stop, error) && stop->kind == STOP_SITE) {
        text_intern(&listing->hashes, (const char *)&stop->site.address->hash, sizeof(uint64_t));
        VECTOR_PUSH(listing->entries,
                    (Entry){stop->site.address, value_retain(stop->site.value), stop->log_density, false});
    }
    return stop_is_last(stop);
}

static void listing_free(Listing *listing) {
    for (size_t index = 0; index < listing->entries.count; index++)
        value_release(listing->entries.items[index].value);
    free(listing->entries.items);
    interner_free(&listing->hashes);
    stop_free(&listing->last);
}

static void add_pair(Grid *grid, const char *before, const char *after) {
    buffer_append_string(&grid->text, before);
    if (strcmp(before, after) != 0)
        buffer_format(&grid->text, " → %s", after);
    grid_end_cell(grid);
}

static bool same_entry(const Entry *before, const Entry *after) {
    return before->log_density == after->log_density &&
           (value_identical(before->value, after->value) ||
            !strcmp(value_brief(before->value).text, value_brief(after->value).text));
}

/* Either entry may be NULL. */
static void add_change(Grid *grid, size_t *changes, const Entry *before, const Entry *after) {
    if ((before && after && same_entry(before, after)) || ++*changes > MOST_CHANGES_SHOWN)
        return;
    grid_cell(grid, address_brief((before ? before : after)->address).text);
    add_pair(grid, before ? display_value(before->value).text : "(new)",
             after ? display_value(after->value).text : "(gone)");
    add_pair(grid, display_number((before ? before : after)->log_density).text,
             display_number((after ? after : before)->log_density).text);
}

static void display_changes(Listing *before, const Listing *after) {
    static const GridColumn COLUMNS[] = {
        {"", ALIGN_LEFT, 0}, {"value", ALIGN_LEFT, 0}, {"log density", ALIGN_LEFT, 0}};
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    size_t changes = 0;
    for (size_t index = 0; index < after->entries.count; index++) {
        const Entry *entry = &after->entries.items[index];
        const Text *known = text_find(&before->hashes, (const char *)&entry->address->hash, sizeof(uint64_t));
        if (known)
            before->entries.items[known->id].paired = true;
        add_change(&grid, &changes, known ? &before->entries.items[known->id] : NULL, entry);
    }
    for (size_t index = 0; index < before->entries.count; index++)
        if (!before->entries.items[index].paired)
            add_change(&grid, &changes, &before->entries.items[index], NULL);
    if (changes > MOST_CHANGES_SHOWN) {
        buffer_format(&grid.text, "… %zu more", changes - MOST_CHANGES_SHOWN);
        grid_end_cell(&grid);
        grid_skip_to(&grid, 0);
    }
    const Stop *old = &before->last;
    const Stop *now = &after->last;
    grid_cell(&grid, "whole run");
    grid_end_cell(&grid);
    add_pair(&grid, display_number(old->log_prior + old->log_likelihood).text,
             display_number(now->log_prior + now->log_likelihood).text);
    grid_print(stdout, &grid, terminal_width(stdout));
    if (now->kind == STOP_ERROR)
        display_error("warning", &now->error);
}

static bool compare_with_trial(Repl *repl, Error *error) {
    Listing before = {};
    Listing after = {};
    bool listed = list_run(&before, repl->stage, error) && list_run(&after, repl->trial, error);
    if (listed)
        display_changes(&before, &after);
    listing_free(&before);
    listing_free(&after);
    return listed;
}

bool action_set(Repl *repl, const char *operand, Error *error) {
    const char *equals = project_find_equals(operand);
    if (!equals || equals == operand || !equals[1] || equals[1] == '=')
        return error_set(error, NO_SPAN, "this is written `:set ADDRESS = EXPR`");
    char *name = arena_string(&repl->arena, operand);
    size_t length = (size_t)(equals - operand);
    while (name[length - 1] == ' ')
        length--;
    name[length] = '\0';
    Value value;
    if (repl_evaluate(repl, equals + 1 + strspn(equals + 1, " "), &value, error) != PAUSE_AT_END)
        return false;
    Choices *table = repl_new_table(repl);
    bool sound = choices_add(table, name, value, error) && check_table(repl->stage, table, error);
    value_release(value);
    Draft draft = repl_draft(repl);
    if (stop_is_last(&repl->stage->stop))
        draft.position = SIZE_MAX;
    if (!sound || !keep_choices(repl, &draft, table, error) || !repl_try(repl, draft, error) ||
        !compare_with_trial(repl, error))
        return false;
    if (repl->stage->draft.mode == MODE_PRIOR)
        display_mode(&draft);
    repl_commit(repl);
    return true;
}
