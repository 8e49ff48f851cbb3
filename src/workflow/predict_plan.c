/* Which stored choices a prediction keeps, and which belong to the old rows. */
#include "workflow/predict.h"

#include "workflow/reads.h"

#include <inttypes.h>
#include <string.h>

enum {
    DRAWS_PROBED = 3,
    MOVES_A_FAMILY = 4,
    MOST_FAMILIES_MOVED = 200, /* the rest are kept */
    MOST_WALKS_FOR_FORCED = 200,
    NAMES_LISTED = 12,
};

/* The choices that share a name. */
typedef struct Stem {
    const Text *name;
    bool stored, imputed, fresh;
    bool met, unseen;   /* by the new problem; at an address that the fit lacks */
    bool shared;        /* some element is no row's own, to judge by its address or the text */
    bool read;          /* by more than the result */
    const Node *recast; /* a statement whose distribution is not what it was in the fit */
    size_t counts[2];   /* of elements, in the old and the new problem */
    Reach reach;
} Stem;

enum { FITTED, ASKED };

typedef struct Plan {
    Project *project;
    Run *fit;
    StoredDraw draw;
    Problem old_problem;
    Choices old_forced;
    Probe probes[2];
    Interner names;
    VECTOR(Stem) stems; /* by the id of the name */
    Words absent;
    bool repeats_data, differs_in_data; /* at addresses that both problems observe */
} Plan;

static Stem *stem_named(Plan *plan, const Text *name) {
    VECTOR_EXTEND(plan->stems, name->id + (size_t)1);
    plan->stems.items[name->id].name = name;
    return &plan->stems.items[name->id];
}

static Stem *stem_at(Plan *plan, const Address *address) {
    return stem_named(plan, address_stem(&plan->names, address));
}

static void list_stored(Plan *plan) {
    for (size_t index = 0; index < run_quantity_count(plan->fit); index++) {
        const StoredQuantity *quantity = &run_quantities(plan->fit)[index];
        if (quantity->role > QUANTITY_IMPUTED)
            continue;
        Stem *stem = stem_named(plan, quantity_stem(&plan->names, quantity));
        stem->stored = true;
        stem->imputed |= quantity->role == QUANTITY_IMPUTED;
    }
}

/* The `turn`-th of a few draws that are spread over the run. */
static bool load_draw(Plan *plan, size_t turn, size_t turns, Error *error) {
    const RunFacts *facts = run_facts(plan->fit);
    size_t draw = facts->total_draws * turn / turns;
    size_t chain = 0;
    for (; draw >= facts->chain_draws[chain]; chain++)
        draw -= facts->chain_draws[chain];
    return stored_draw_load(&plan->draw, chain, draw, error);
}

static void read_text(const Program *program, const ProbedSite *site, Stem *stem) {
    stem->read |= !name_is_only_reported(program, site->node->name);
    for (const Address *part = address_row(site->address); part; part = part->parent)
        stem->shared |= !part->type && family_is_looked_up(program, part->text);
}

static void survey(Plan *plan, size_t side) {
    Probe *probe = &plan->probes[side];
    uint32_t *ids = NEW(uint32_t, probe->sites.count);
    for (size_t index = 0; index < plan->stems.count; index++)
        plan->stems.items[index].counts[side] = 0;
    const Node *last = NULL;
    for (size_t index = 0; index < probe->sites.count; index++) {
        const ProbedSite *site = &probe->sites.items[index];
        if (!site->is_choice)
            continue;
        Stem *stem = stem_at(plan, site->address);
        const Address *row = address_row(site->address);
        ids[index] = stem->name->id;
        stem->met |= side == ASKED;
        stem->shared |= !row || row->type != VALUE_INTEGER;
        if (stem->counts[side]++ < MOVES_A_FAMILY && site->node != last)
            read_text(&plan->project->program, site, stem);
        last = site->node;
    }
    size_t *passed = NEW(size_t, plan->stems.count);
    for (size_t index = 0; index < probe->sites.count; index++) {
        Stem *stem = probe->sites.items[index].is_choice ? &plan->stems.items[ids[index]] : NULL;
        if (stem && stem->stored && !stem->shared && stem->read && !stem->reach.beyond &&
            ids[index] < MOST_FAMILIES_MOVED &&
            passed[ids[index]]++ % (stem->counts[side] / MOVES_A_FAMILY + 1) == 0)
            probe_move(probe, index, &stem->reach);
    }
    free(passed);
    free(ids);
}

static const Address *translate(AddressBook *book, const Address *address) {
    const Address *parent = address->parent ? translate(book, address->parent) : NULL;
    return address->type
               ? address_key(book, parent, (Value){.type = address->type, .integer = address->integer})
               : address_name(book, parent, address->text);
}

/* Sets each site of the new walk beside the same one of the old. */
static void compare_walks(Plan *plan) {
    Probe *old = &plan->probes[FITTED];
    for (size_t index = 0; index < plan->probes[ASKED].sites.count; index++) {
        const ProbedSite *site = &plan->probes[ASKED].sites.items[index];
        uint32_t id = translate(&old->session.world.addresses, site->address)->id;
        uint32_t position = id < old->positions.count ? old->positions.items[id] : 0;
        const ProbedSite *former = position ? &old->sites.items[position - 1] : NULL;
        if (site->is_choice && !former)
            stem_at(plan, site->address)->unseen = true;
        else if (site->is_choice && site->log_prob != former->log_prob)
            stem_at(plan, site->address)->recast = site->node;
        else if (!site->is_choice && former && site->value.cell && former->value.cell)
            *(value_compare(site->value, former->value) ? &plan->differs_in_data : &plan->repeats_data) =
                true;
    }
}

static bool open_old(Plan *plan, Error *error) {
    Project *project = plan->project;
    Recipe recipe;
    if (!run_recipe(plan->fit, NULL, &recipe, error))
        return false;
    for (size_t index = 0; index < recipe.forced.count; index++)
        if (!project_add_choice(project, &plan->old_forced, "--do", recipe.forced.items[index], error))
            return false;
    plan->old_problem = (Problem){
        .model = project->problem.model, .forced = &plan->old_forced, .given = project->problem.given};
    plan->old_problem.model.dataset = project->stored;
    probe_open(&plan->probes[FITTED], &plan->old_problem, &plan->draw.choices);
    return load_draw(plan, 0, 1, error) && probe_walk(&plan->probes[FITTED], error);
}

/* A forced choice may lie in a branch that few draws take. */
static bool check_forced(Plan *plan, Error *error) {
    Probe *probe = &plan->probes[ASKED];
    for (size_t turn = 0; turn < MOST_WALKS_FOR_FORCED && !lookup_all_used(&probe->session.forced); turn++)
        if (!load_draw(plan, turn, MOST_WALKS_FOR_FORCED, error) || !probe_walk(probe, error))
            return false;
    return lookup_check_used(&probe->session.forced, "--do", error);
}

static bool investigate(Plan *plan, Error *error) {
    Project *project = plan->project;
    if (!open_old(plan, error) ||
        !predict_complete_data(project, &plan->probes[FITTED], &plan->draw.choices, &plan->absent, error))
        return false;
    probe_open(&plan->probes[ASKED], &project->problem, &plan->draw.choices);
    for (size_t turn = 0; turn < DRAWS_PROBED; turn++) {
        if (!load_draw(plan, turn, DRAWS_PROBED, error) || !probe_walk(&plan->probes[FITTED], error) ||
            !probe_walk(&plan->probes[ASKED], error))
            return false;
        survey(plan, FITTED);
        survey(plan, ASKED);
        compare_walks(plan);
    }
    return check_forced(plan, error);
}

/* A row of a matrix may be a subject that is followed over time. It is the same subject if its values are the
   same or, where none are given, if there are as many rows. */
static bool has_same_subjects(const Plan *plan, const Stem *stem) {
    return !plan->differs_in_data && (plan->repeats_data || stem->counts[FITTED] == stem->counts[ASKED]);
}

/* The data say nothing of a choice that only the result reads, so drawing it again loses nothing, and it then
   follows the new inputs. */
static bool belongs_to_old_rows(const Plan *plan, const Stem *stem) {
    if (stem->imputed || (stem->met && !stem->read))
        return true;
    return !stem->shared && stem->reach.within && !stem->reach.beyond &&
           !(stem->reach.wide && has_same_subjects(plan, stem));
}

static bool is_named(const Stem *stem, const char *name, size_t length) {
    return stem->stored && !strncmp(stem->name->bytes, name, length) &&
           (!stem->name->bytes[length] || stem->name->bytes[length] == '.');
}

static bool refuse_name(const Plan *plan, const char *option, const char *name, size_t length, Error *error) {
    char *word = memory_check(strndup(name, length));
    Suggestion nearest = {.word = word};
    for (size_t index = 0; index < plan->stems.count; index++)
        if (plan->stems.items[index].stored)
            suggestion_offer(&nearest, plan->stems.items[index].name->bytes);
    error_set(error, NO_SPAN, "%s names `%s`, but the fit has no such choice", option, word);
    if (nearest.best)
        error_hint(error, "did you mean `%s`?", nearest.best);
    else
        error_hint(error, "name a choice or a whole family, with no keys, as in %s theta", option);
    free(word);
    return false;
}

/* `kept` marks, by stem, what --keep has named. */
static bool overrule(Plan *plan, Strings lists, bool fresh, bool *kept, Error *error) {
    for (size_t list = 0; list < lists.count; list++)
        for (const char *name = lists.items[list]; *(name += strspn(name, ", "));
             name += strcspn(name, ", ")) {
            bool found = false;
            for (size_t index = 0; index < plan->stems.count; index++) {
                Stem *stem = &plan->stems.items[index];
                if (!is_named(stem, name, strcspn(name, ", ")))
                    continue;
                if (fresh && kept[index]) {
                    error_set(error, NO_SPAN, "both --keep and --fresh name `%s`", stem->name->bytes);
                    return error_mark(error, ERROR_USAGE);
                }
                found = true;
                stem->fresh = fresh;
                kept[index] = !fresh;
            }
            if (!found)
                return refuse_name(plan, fresh ? "--fresh" : "--keep", name, strcspn(name, ", "), error);
        }
    return true;
}

static void warn_of_recast(Plan *plan, const bool *kept) {
    for (size_t index = 0; index < plan->stems.count; index++) {
        const Stem *stem = &plan->stems.items[index];
        if (!stem->recast || stem->fresh || kept[index])
            continue;
        Error warning;
        error_set(&warning, stem->recast->span,
                  "`%s` keeps its fitted values, though its distribution has changed", stem->name->bytes);
        error_hint(&warning, "--fresh %s lets the change reach it; --keep %s says that this is meant",
                   stem->name->bytes, stem->name->bytes);
        VECTOR_PUSH(plan->project->warnings, warning);
    }
}

static void append_list(Buffer *text, const char *heading, Words *names) {
    for (size_t index = 0; index < names->count && index < NAMES_LISTED; index++)
        buffer_format(text, "%s%s", index ? ", " : heading, names->items[index]);
    if (names->count > NAMES_LISTED)
        buffer_format(text, " and %zu more", names->count - NAMES_LISTED);
    free(names->items);
    *names = (Words){};
}

static const char *conclude(Plan *plan) {
    Project *project = plan->project;
    Words kept = {};
    Words fresh = {};
    Words unseen = {};
    for (size_t index = 0; index < plan->stems.count; index++) {
        const Stem *stem = &plan->stems.items[index];
        const char *name = arena_string(&project->arena, stem->name->bytes);
        if (stem->fresh)
            VECTOR_PUSH(fresh, name);
        else if (stem->stored && (stem->met || !stem->counts[FITTED]))
            VECTOR_PUSH(kept, name);
        if (stem->unseen && !stem->fresh)
            VECTOR_PUSH(unseen, name);
    }
    project->recipe.parent = run_facts(plan->fit)->number;
    project->recipe.fresh =
        (Strings){arena_copy(&project->arena, fresh.items, fresh.count, sizeof *fresh.items), fresh.count};
    Buffer text = {};
    buffer_format(&text, "predicted from run %" PRId64, project->recipe.parent);
    append_list(&text, "; kept: ", &kept);
    append_list(&text, "; drawn afresh: ", &fresh);
    append_list(&text, "; drawn where the fit has none: ", &unseen);
    append_list(&text, "; absent from the new data: ", &plan->absent);
    const char *account = arena_string(&project->arena, text.bytes);
    buffer_free(&text);
    return account;
}

static bool decide(Plan *plan, const PredictRequest *request, Error *error) {
    for (size_t index = 0; request->changed && index < plan->stems.count; index++) {
        Stem *stem = &plan->stems.items[index];
        stem->fresh = stem->stored && belongs_to_old_rows(plan, stem);
    }
    bool *kept = NEW(bool, plan->stems.count);
    bool named = overrule(plan, request->keep, false, kept, error) &&
                 overrule(plan, request->fresh, true, kept, error);
    if (named)
        warn_of_recast(plan, kept);
    free(kept);
    return named;
}

bool predict_plan(Project *project, Run *fit, const PredictRequest *request, const char **account,
                  Error *error) {
    const RunFacts *facts = run_facts(fit);
    if (facts->kind == RUN_PREDICT) {
        error_set(error, NO_SPAN, "run %" PRId64 " is itself a prediction", facts->number);
        return error_hint(error, "name a fit with --run; `prob runs` lists them");
    }
    if (!run_check_draws(facts, error))
        return false;
    Plan plan = {.project = project, .fit = fit, .draw = stored_draw_open(project, fit)};
    list_stored(&plan);
    bool planned = (!request->changed || investigate(&plan, error)) && decide(&plan, request, error);
    if (planned)
        *account = conclude(&plan);
    probe_close(&plan.probes[FITTED]);
    probe_close(&plan.probes[ASKED]);
    stored_draw_close(&plan.draw);
    choices_free(&plan.old_forced);
    interner_free(&plan.names);
    free(plan.stems.items);
    free(plan.absent.items);
    return planned;
}
