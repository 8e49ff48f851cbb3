#include "workflow/verify.h"

#include "workflow/chains.h"
#include "workflow/fingerprint.h"

#include <inttypes.h>
#include <string.h>

/* A sink that compares draws with the stored ones, and keeps none. */
typedef struct Verifier {
    Sink sink;
    Run *run;
    Interner names;          /* their ids are the run's quantities, then any that it lacks */
    size_t *compared;        /* by chain */
    VECTOR(uint32_t) places; /* the id of each column of a band */
    VECTOR(Value) fresh;     /* one draw, by id */
} Verifier;

static bool same_bits(double left, double right) {
    return ((Word){.real = left}).bits == ((Word){.real = right}).bits;
}

static bool same_value(Value left, Value right) {
    if (left.type != right.type || left.type == VALUE_NONE)
        return left.type == right.type;
    return left.type == VALUE_TEXT ? !value_compare(left, right) : left.integer == right.integer;
}

static bool same_statistics(const DrawStatistics *left, const DrawStatistics *right) {
    return same_bits(left->log_density, right->log_density) &&
           same_bits(left->acceptance, right->acceptance) && same_bits(left->step_size, right->step_size) &&
           same_bits(left->energy, right->energy) && same_bits(left->log_weight, right->log_weight) &&
           left->depth == right->depth && left->gradients == right->gradients &&
           left->divergent == right->divergent && left->reached_depth_limit == right->reached_depth_limit;
}

static Phrase describe(Value value) {
    Buffer text = {};
    if (value.type == VALUE_NONE)
        buffer_append_string(&text, "absent");
    else if (value.type == VALUE_REAL)
        buffer_append_real(&text, value.real);
    else
        value_format(&text, value);
    return phrase_take(&text);
}

static bool differ(const Verifier *verifier, size_t chain, size_t draw, const char *detail, Error *error) {
    const RunFacts *facts = run_facts(verifier->run);
    error_set(error, NO_SPAN, "run %" PRId64 " differs from its rerun at chain %zu, draw %zu: %s",
              facts->number, chain, draw, detail);
    Phrase mismatch = fingerprint_mismatch(facts);
    if (*mismatch.text)
        return error_hint(error,
                          "%s, and only that one is sure to give the same bits; this is no sign of damage",
                          mismatch.text);
    return error_hint(error, "this same build made the run, so the store was altered or Prob has a bug");
}

static bool differ_in_value(const Verifier *verifier, size_t chain, size_t draw, const char *name,
                            Value stored, Value fresh, Error *error) {
    char detail[sizeof error->message / 2];
    snprintf(detail, sizeof detail, "`%.100s` is %.60s in the store and %.60s now", name,
             describe(stored).text, describe(fresh).text);
    return differ(verifier, chain, draw, detail, error);
}

static bool compare_draw(Verifier *verifier, size_t chain, const Band *band, size_t draw, Error *error) {
    Row row;
    if (!run_row(verifier->run, chain, draw, &row, error))
        return false;
    size_t count = run_quantity_count(verifier->run);
    size_t within = draw - band->first;
    verifier->fresh.count = 0;
    VECTOR_EXTEND(verifier->fresh, count);
    for (size_t column = 0; column < band->quantities.count; column++) {
        Value value = cells_value(band_cells(band, column), within);
        if (value.type == VALUE_NONE)
            continue;
        if (verifier->places.items[column] >= count)
            return differ_in_value(verifier, chain, draw, band->quantities.items[column].name, NO_VALUE,
                                   value, error);
        verifier->fresh.items[verifier->places.items[column]] = value;
    }
    for (size_t index = 0; index < count; index++)
        if (!same_value(row.values[index], verifier->fresh.items[index]))
            return differ_in_value(verifier, chain, draw, run_quantities(verifier->run)[index].name,
                                   row.values[index], verifier->fresh.items[index], error);
    return same_statistics(&row.statistics, &band->statistics.items[within]) ||
           differ(verifier, chain, draw, "the values agree, but the sampler's figures do not", error);
}

static bool compare_delivery(Sink *self, const Delivery *delivery, Error *error) {
    Verifier *verifier = CONTAINER_OF(self, Verifier, sink);
    const Band *band = delivery->band;
    verifier->places.count = 0;
    for (size_t column = 0; column < band->quantities.count; column++)
        VECTOR_PUSH(verifier->places,
                    text_intern_string(&verifier->names, band->quantities.items[column].name)->id);
    for (size_t *draw = &verifier->compared[delivery->chain]; *draw < band->first + band->count; ++*draw)
        if (!compare_draw(verifier, delivery->chain, band, *draw, error))
            return false;
    return true;
}

static bool ignore_tick(Sink *self, Error *error) {
    (void)self;
    (void)error;
    return true;
}

static bool rerun(Run *run, const Fit *fit, const Chains *chains, Error *error) {
    const RunFacts *facts = run_facts(run);
    Verifier verifier = {
        {compare_delivery, ignore_tick}, run, .compared = NEW(size_t, facts->settings.chains)};
    for (size_t index = 0; index < run_quantity_count(run); index++)
        text_intern_string(&verifier.names, run_quantities(run)[index].name);
    Runner runner = {
        .start = chains->start,
        .source = chains->source,
        .settings = facts->settings,
        .lengths = facts->chain_draws,
        .threads = fit->threads,
        .stop = fit->problem->model.stop,
        .sink = &verifier.sink,
        .progress = fit->progress,
        .context = fit->context,
        .dispatcher = chains->dispatcher,
    };
    Outcome outcome;
    bool sound = runner_run(&runner, &outcome, error);
    if (sound && !outcome.complete) {
        error_set(error, NO_SPAN, "interrupted before the whole run was compared");
        sound = error_mark(error, ERROR_INTERRUPTED);
    }
    interner_free(&verifier.names);
    free(verifier.compared);
    free(verifier.places.items);
    free(verifier.fresh.items);
    return sound;
}

bool verify_run(Run *run, const Fit *fit, Error *error) {
    const RunFacts *facts = run_facts(run);
    if (!facts->total_draws)
        return error_set(error, NO_SPAN, "run %" PRId64 " has no draws to verify", facts->number);
    Chains chains;
    Settings settings = facts->settings;
    Warnings repeated = {};
    /* Reading the checkpoints tests their checksums. */
    bool ready = run_bookmarks(run, error) && fit_prepare(&chains, fit, &settings, &repeated, error);
    free(repeated.items);
    if (!ready)
        return false;
    bool identical = rerun(run, fit, &chains, error);
    chains.free(chains.source);
    return identical;
}
