/* Observed names that new data leaves out. Their lengths are guessed from how the other sizes changed, and
   each guess is tried on the model. */
#include "workflow/predict.h"

#include "workflow/reads.h"

#include <string.h>
#include <strings.h>

enum { MOST_SIZES = 16 };

/* A length or a whole number in the data: as it was in the fit, and as it is now. */
typedef struct Size {
    size_t before, after;
} Size;

typedef enum Rule { RULE_SAME, RULE_SQUARE, RULE_OFFSET, RULE_RATIO, RULE_COUNT } Rule;

typedef struct Completion {
    Project *project;
    const Probe *old;
    VECTOR(Size) sizes;
    Rule rule; /* the guess: a rule, and the size that it tries first */
    size_t favourite;
    bool blanks; /* or repeats the stored values, which then only stand in for the new ones */
    Words *absent;
} Completion;

static bool has_fields(Value value) {
    return value.type == VALUE_RECORD || value.type == VALUE_TABLE;
}

static void add_size(Completion *completion, size_t before, size_t after) {
    for (size_t index = 0; index < completion->sizes.count; index++)
        if (completion->sizes.items[index].before == before && completion->sizes.items[index].after == after)
            return;
    if (completion->sizes.count < MOST_SIZES)
        VECTOR_PUSH(completion->sizes, (Size){before, after});
}

static void find_sizes(Completion *completion, Value before, Value after, bool numbers) {
    int64_t counts[2];
    if (before.type == VALUE_ARRAY && after.type == VALUE_ARRAY && !numbers) {
        add_size(completion, array_length(before), array_length(after));
        if (array_length(before) && array_length(after))
            find_sizes(completion, array_item(before, 0), array_item(after, 0), false);
    } else if (has_fields(before) && has_fields(after)) {
        for (size_t field = 0; field < record_count(after); field++)
            find_sizes(completion, record_find(before, after.record->names[field]), record_item(after, field),
                       numbers);
    } else if (numbers && value_to_integer(before, &counts[0]) && value_to_integer(after, &counts[1]) &&
               counts[0] >= 0 && counts[1] >= 0 && counts[1] <= SITE_LIMIT) {
        add_size(completion, (size_t)counts[0], (size_t)counts[1]);
    }
}

/* `*used` is the size that gave the outer axis its length, if any. */
static size_t guess_length(const Completion *completion, size_t length, const Size **used) {
    size_t count = completion->sizes.count;
    for (size_t turn = 0; turn < count; turn++) {
        const Size *size = &completion->sizes.items[(completion->favourite + turn) % count];
        if (size->before == length && (size != *used || completion->rule == RULE_SQUARE)) {
            *used = size;
            return size->after;
        }
    }
    if (completion->rule < RULE_OFFSET)
        return length;
    const Size *size = &completion->sizes.items[completion->favourite];
    if (size == *used)
        return length;
    *used = size;
    size_t guess = completion->rule == RULE_OFFSET ? length + size->after - size->before
                   : size->before                  ? length * size->after / size->before
                                                   : length;
    return guess <= SITE_LIMIT ? guess : length;
}

static bool was_observed(const Completion *completion, Value value) {
    if (has_fields(value) || value.type == VALUE_ARRAY) {
        size_t count = has_fields(value) ? record_count(value) : array_length(value);
        for (size_t part = 0; part < count; part++)
            if (was_observed(completion,
                             has_fields(value) ? record_item(value, part) : array_item(value, part)))
                return true;
        return false;
    }
    return value.cell && walker_has_observed(&completion->old->walker, value.cell);
}

static Value complete_fields(Completion *completion, Value before, Value after);

static Value resize(Completion *completion, Value before, size_t length, const Size *used);

static Value stand_in(Completion *completion, Value before, const Size *used) {
    if (has_fields(before))
        return complete_fields(completion, before, NO_VALUE);
    if (before.type != VALUE_ARRAY)
        return completion->blanks ? value_missing() : value_retain(before);
    size_t length = guess_length(completion, array_length(before), &used);
    return resize(completion, before, length, used);
}

static Value resize(Completion *completion, Value before, size_t length, const Size *used) {
    size_t stored = array_length(before);
    if (!stored || (has_fields(array_item(before, 0)) && length != stored))
        length = stored;
    Value array = length == stored ? array_like(before) : array_new(length);
    for (size_t position = 0; position < length; position++)
        array.array->items[position] = stand_in(completion, array_item(before, position % stored), used);
    return array;
}

/* A CSV heading answers in any letter case, and a copy of its table does not. */
static const Text *as_the_model_spells(const Program *program, const Text *heading) {
    const Text *spelling = heading;
    for (size_t index = 0; index < program->nodes.count; index++) {
        const Node *node = program->nodes.items[index];
        if ((node->kind == NODE_FIELD || node->kind == NODE_TEXT) && node->name == heading)
            return heading;
        if (node->kind == NODE_FIELD && !strcasecmp(node->name->bytes, heading->bytes))
            spelling = node->name;
    }
    return spelling;
}

static void note_absent(Completion *completion, const Text *name) {
    for (size_t index = 0; index < completion->absent->count; index++)
        if (completion->absent->items[index] == name->bytes)
            return;
    VECTOR_PUSH(*completion->absent, name->bytes);
}

/* The fields of `after`, and the observed ones of `before` that it lacks. With no `after`, the fields of
   `before` that were not observed stand for it. */
static Value complete_fields(Completion *completion, Value before, Value after) {
    Project *project = completion->project;
    Value given = after.type ? after : before;
    size_t most = record_count(before) + record_count(given);
    const Text **names = ARENA_NEW(&project->arena, const Text *, most);
    Value *fields = NEW(Value, most);
    size_t count = 0;
    for (size_t field = 0; field < record_count(given); field++)
        if (after.type || !was_observed(completion, record_item(before, field))) {
            names[count] = as_the_model_spells(&project->program, given.record->names[field]);
            fields[count++] = value_retain(record_item(given, field));
        }
    for (size_t field = 0; field < record_count(before); field++) {
        const Text *name = as_the_model_spells(&project->program, before.record->names[field]);
        Value stored = record_item(before, field);
        if (!was_observed(completion, stored) ||
            (after.type && dataset_find_field(project->dataset, after, name).type))
            continue;
        note_absent(completion, name);
        names[count] = name;
        fields[count++] = given.type == VALUE_TABLE && stored.type == VALUE_ARRAY
                              ? resize(completion, stored, table_length(given), NULL)
                              : stand_in(completion, stored, NULL);
    }
    Value record = record_new(given.type, names, count);
    memcpy(record.record->fields, fields, count * sizeof *fields);
    free(fields);
    return record;
}

/* No value if the name may stay as it is bound. */
static Value complete_name(Completion *completion, const Text *name) {
    Project *project = completion->project;
    Value before = dataset_find(completion->old->session.world.dataset, name);
    completion->blanks = was_observed(completion, before);
    if (project_binds_anew(project, name)) {
        Value after = dataset_find(project->dataset, name);
        if (!has_fields(before) || !has_fields(after))
            return NO_VALUE;
        Value completed = complete_fields(completion, before, after);
        if (record_count(completed) == record_count(after))
            value_replace(&completed, NO_VALUE);
        return completed;
    }
    if (!completion->blanks && !name_is_observed_transformed(&project->program, name))
        return NO_VALUE;
    if (!has_fields(before))
        note_absent(completion, name);
    return stand_in(completion, before, NULL);
}

static bool try_guess(Completion *completion, Dataset *dataset, const Choices *stored, Error *error) {
    const Program *program = &completion->project->program;
    for (size_t index = 0; index < program->inputs.count; index++) {
        const Text *name = program->inputs.items[index]->name;
        Value value = complete_name(completion, name);
        bool bound = !value.type || dataset_bind(dataset, name, value, "the new data", error);
        value_release(value);
        if (!bound)
            return false;
    }
    Problem problem = completion->project->problem;
    problem.model.dataset = dataset;
    Probe probe;
    probe_open(&probe, &problem, stored);
    bool walked = probe_walk(&probe, error);
    probe_close(&probe);
    return walked;
}

static bool list_sizes(Completion *completion) {
    const Project *project = completion->project;
    bool has_new_data = false;
    for (int numbers = 0; numbers < 2; numbers++)
        for (size_t index = 0; index < project->program.inputs.count; index++) {
            const Text *name = project->program.inputs.items[index]->name;
            if (!project_binds_anew(project, name))
                continue;
            has_new_data = true;
            find_sizes(completion, dataset_find(completion->old->session.world.dataset, name),
                       dataset_find(project->dataset, name), numbers);
        }
    return has_new_data;
}

static bool try_guesses(Completion *completion, const Choices *stored, Error *error) {
    Project *project = completion->project;
    size_t count = completion->sizes.count;
    for (size_t guess = 0; !guess || (guess < RULE_COUNT * count && completion->absent->count); guess++) {
        completion->rule = guess ? (Rule)(guess / count) : RULE_SAME;
        completion->favourite = guess ? guess % count : 0;
        Dataset *dataset = dataset_new(&project->interner, project->dataset);
        Error later;
        if (try_guess(completion, dataset, stored, guess ? &later : error)) {
            VECTOR_PUSH(project->side_files, project->dataset);
            project->problem.model.dataset = project->recipe.dataset = project->dataset = dataset;
            return true;
        }
        dataset_free(dataset);
    }
    Error first = *error; /* the fault may have nothing to do with the absent name */
    if (completion->absent->count)
        error_hint(
            error,
            "%s%sthe new data leave out `%s`, which is observed and so counts as absent; if the model needs "
            "its values or its length, give it too, with `missing` for each cell to predict",
            first.hint, *first.hint ? "; also, " : "", completion->absent->items[0]);
    return false;
}

bool predict_complete_data(Project *project, const Probe *old, const Choices *stored, Words *absent,
                           Error *error) {
    Completion completion = {.project = project, .old = old, .absent = absent};
    bool completed = !list_sizes(&completion) || try_guesses(&completion, stored, error);
    free(completion.sizes.items);
    return completed;
}
