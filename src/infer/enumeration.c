/* Exact inference by walking every run of a finite model, whatever its structure. */
#include "graph/graph.h"
#include "infer/method.h"
#include "infer/recorder.h"

#include <math.h>

enum { MOST_CHOICES = 2000 }; /* in one run; a recursion may never end */

typedef struct Path {
    size_t first_value, value_count;
    double weight; /* its logarithm at first; in the end, the probability of this path or an earlier one */
} Path;

struct Enumeration {
    Session session;
    Recorder recorder;
    VECTOR(Path) paths;
    VECTOR(Value) values;
    Chain counts;
};

/* Repeats the last run's outcomes, but for the last one that has a successor. */
typedef struct Odometer {
    Chooser chooser;
    VECTOR(Outcomes) digits; /* `first` is the present outcome */
    size_t position;
    double run_limit;
} Odometer;

static bool odometer_choose(Chooser *self, const Site *site, TraceChoice *choice, Error *error) {
    Odometer *odometer = CONTAINER_OF(self, Odometer, chooser);
    if (odometer->position == odometer->digits.count) {
        Event event = distribution_event(site->distribution);
        Outcomes outcomes = event.discrete && !event.rank ? distribution_outcomes(site->distribution)
                                                          : (Outcomes){.last = INT64_MAX};
        if ((double)outcomes.last - (double)outcomes.first > odometer->run_limit)
            return stage_refuse(site, event.discrete ? "has too many outcomes to list" : "is continuous",
                                error);
        if (odometer->position == MOST_CHOICES)
            return error_unstageable(error, "a run makes too many choices to list them all");
        VECTOR_PUSH(odometer->digits, outcomes);
    }
    choice->value =
        distribution_outcome(site->distribution, odometer->digits.items[odometer->position++].first);
    return true;
}

static bool odometer_advance(Odometer *odometer) {
    odometer->position = 0;
    for (; odometer->digits.count; odometer->digits.count--) {
        Outcomes *digit = &odometer->digits.items[odometer->digits.count - 1];
        if (digit->first++ < digit->last)
            return true;
    }
    return false;
}

static bool add_path(Enumeration *enumeration, Trace *trace, Error *error) {
    Draw draw;
    if (!recorder_record_trace(&enumeration->recorder, trace, &draw, error))
        return false;
    VECTOR_PUSH(enumeration->paths, (Path){enumeration->values.count, draw.count, trace_log_joint(trace)});
    for (size_t index = 0; index < draw.count; index++)
        VECTOR_PUSH(enumeration->values, draw.values[index]);
    return true;
}

static bool walk_all(Enumeration *enumeration, size_t work_limit, Error *error) {
    Odometer odometer = {.chooser = {.choose = odometer_choose}, .run_limit = (double)work_limit};
    Walker origin;
    Trace trace = {};
    bool sound = trace_origin(&enumeration->session, &origin, error);
    size_t work = 0;
    for (bool more = sound; more; more = sound && odometer_advance(&odometer)) {
        enumeration->counts.attempts++;
        if (trace_run(&trace, &enumeration->session, &origin, &odometer.chooser, error))
            sound = trace.violations || add_path(enumeration, &trace, error);
        else if ((sound = error->kind == ERROR_REJECTED))
            chain_note_rejection(&enumeration->counts, error);
        work += 1 + trace.sites + trace.walker.steps - origin.steps;
        if (sound && work + enumeration->values.count > work_limit)
            sound = error_unstageable(error, "the model has too many runs to list them all");
    }
    trace_free(&trace);
    walker_free(&origin);
    free(odometer.digits.items);
    return sound && (enumeration->paths.count || error_unstageable(error, "no run has weight"));
}

static double normalise(Enumeration *enumeration) {
    Path *paths = enumeration->paths.items;
    double peak = -INFINITY;
    double total = 0;
    for (size_t index = 0; index < enumeration->paths.count; index++)
        peak = fmax(peak, paths[index].weight);
    for (size_t index = 0; index < enumeration->paths.count; index++)
        total += paths[index].weight = exp(paths[index].weight - peak);
    for (size_t index = 0; index < enumeration->paths.count; index++)
        paths[index].weight /= total;
    return peak + log(total);
}

static Value path_value(const Enumeration *enumeration, const Path *path, size_t quantity) {
    return quantity < path->value_count ? enumeration->values.items[path->first_value + quantity] : NO_VALUE;
}

static ClosedForm tabulate_quantity(const Enumeration *enumeration, size_t quantity, Arena *arena) {
    Interner seen = {};
    VECTOR(Value) outcomes = {};
    VECTOR(double) probabilities = {};
    for (size_t index = 0; index < enumeration->paths.count; index++) {
        const Path *path = &enumeration->paths.items[index];
        Value value = path_value(enumeration, path, quantity);
        if (!value.type)
            continue;
        size_t id =
            text_intern(&seen, (const char *)(int64_t[]){value.type, value.integer}, 2 * sizeof(int64_t))->id;
        VECTOR_EXTEND(outcomes, id + 1);
        VECTOR_EXTEND(probabilities, id + 1);
        outcomes.items[id] = value;
        probabilities.items[id] += path->weight;
    }
    ClosedForm form = {.name = enumeration->recorder.quantities.items[quantity].name,
                       .count = outcomes.count,
                       .outcomes = arena_copy(arena, outcomes.items, outcomes.count, sizeof(Value)),
                       .probabilities =
                           arena_copy(arena, probabilities.items, outcomes.count, sizeof(double))};
    interner_free(&seen);
    free(outcomes.items);
    free(probabilities.items);
    return form;
}

void enumeration_free(Enumeration *enumeration) {
    if (!enumeration)
        return;
    recorder_close(&enumeration->recorder);
    session_close(&enumeration->session);
    free(enumeration->paths.items);
    free(enumeration->values.items);
    free(enumeration);
}

bool exact_by_enumeration(Sampler *sampler, size_t work_limit, Warnings *warnings, Error *error) {
    Enumeration *enumeration = NEW(Enumeration, 1);
    session_open(&enumeration->session, sampler->problem, NULL);
    enumeration->recorder = recorder_open(&enumeration->session.world, NULL);
    if (!walk_all(enumeration, work_limit, error) || !session_check_used(&enumeration->session, error)) {
        enumeration_free(enumeration);
        return false;
    }
    Findings *findings = &sampler->findings;
    findings->has_evidence = true;
    findings->log_evidence = normalise(enumeration);
    for (size_t quantity = 0; quantity < enumeration->recorder.quantities.count; quantity++)
        VECTOR_PUSH(findings->closed_forms, tabulate_quantity(enumeration, quantity, &findings->arena));
    for (size_t index = 1; index < enumeration->paths.count; index++)
        enumeration->paths.items[index].weight += enumeration->paths.items[index - 1].weight;
    warnings_append(warnings, &enumeration->session.world.warnings);
    sampler->enumeration = enumeration;
    return true;
}

typedef struct Picker {
    Chain chain;
    const Enumeration *enumeration;
    RandomKey key;
    Value *values;
} Picker;

static bool picker_step(Chain *self, Error *error) {
    (void)error;
    CONTAINER_OF(self, Picker, chain)->key.draw++;
    return true;
}

static bool picker_draw(Chain *self, Draw *draw, Error *error) {
    (void)error;
    Picker *picker = CONTAINER_OF(self, Picker, chain);
    const Enumeration *enumeration = picker->enumeration;
    Random random = random_stream(picker->key);
    double level = random_uniform(&random);
    size_t low = 0;
    for (size_t high = enumeration->paths.count - 1; low < high;) {
        size_t middle = low + (high - low) / 2;
        if (enumeration->paths.items[middle].weight < level)
            low = middle + 1;
        else
            high = middle;
    }
    size_t count = enumeration->recorder.quantities.count;
    for (size_t quantity = 0; quantity < count; quantity++)
        picker->values[quantity] = path_value(enumeration, &enumeration->paths.items[low], quantity);
    *draw = (Draw){
        .count = count, .quantities = enumeration->recorder.quantities.items, .values = picker->values};
    return true;
}

static void picker_save(const Chain *self, Buffer *checkpoint) {
    BUFFER_PUT(checkpoint, CONTAINER_OF(self, Picker, chain)->key.draw);
}

static void picker_free(Chain *self) {
    Picker *picker = CONTAINER_OF(self, Picker, chain);
    free(picker->values);
    free(picker);
}

Chain *enumeration_chain(const Sampler *sampler, size_t index, Cursor *checkpoint, Error *error) {
    const Enumeration *enumeration = sampler->enumeration;
    Picker *picker = NEW(Picker, 1);
    *picker = (Picker){.chain = index ? (Chain){} : enumeration->counts,
                       .enumeration = enumeration,
                       .key = {.seed = sampler->settings.seed, .chain = index},
                       .values = NEW(Value, enumeration->recorder.quantities.count)};
    picker->chain.step = picker_step;
    picker->chain.draw = picker_draw;
    picker->chain.save = picker_save;
    picker->chain.free = picker_free;
    if (checkpoint)
        CURSOR_GET(checkpoint, picker->key.draw);
    return chain_if_ready(&picker->chain, !checkpoint || !checkpoint->overrun || fail_checkpoint(error));
}
