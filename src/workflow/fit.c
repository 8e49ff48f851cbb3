#include "workflow/fit.h"

#include "base/version.h"
#include "store/writer.h"
#include "workflow/chains.h"
#include "workflow/fingerprint.h"
#include "workflow/show.h"
#include "workflow/spread.h"
#include "workflow/until.h"

#include <inttypes.h>
#include <time.h>

static const double CAREFUL_ACCEPTANCE = 0.97, MOST_CURABLE = 0.1;

static const char *take_string(Arena *arena, Buffer *text) {
    const char *string = arena_string(arena, buffer_string(text));
    buffer_free(text);
    return string;
}

static const char *as_text(Arena *arena, const Error *error) {
    Buffer text = {};
    show_warning(&text, error);
    return take_string(arena, &text);
}

static Strings as_texts(Arena *arena, const Warnings *warnings) {
    const char **items = ARENA_NEW(arena, const char *, warnings->count);
    for (size_t index = 0; index < warnings->count; index++)
        items[index] = as_text(arena, &warnings->items[index]);
    return (Strings){items, warnings->count};
}

static void warn_of_rejections(const Outcome *outcome, Warnings *warnings) {
    if (!outcome->rejections)
        return;
    Error warning;
    error_set(&warning, outcome->rejection.span,
              "%" PRIu64 " of %" PRIu64 " runs after warm-up had zero weight; in the first, %s",
              outcome->rejections, outcome->attempts, outcome->rejection.message);
    error_hint(&warning, "this cuts those values out of the prior; if that is not meant, choose priors that "
                         "keep the parameter valid");
    VECTOR_PUSH(*warnings, warning);
}

/* A run as it is being written. */
typedef struct Recording {
    Store *store;
    const Fit *fit;
    RunFacts facts;
    Writer *writer;
    Runner runner;
    Outcome outcome;
    Warnings *warnings;
    Arena arena;
} Recording;

/* Samples from where `earlier` stopped, or from the start if it is NULL. */
static bool sample(Recording *recording, Run *earlier, Error *error) {
    Runner *runner = &recording->runner;
    runner->settings = recording->facts.settings;
    runner->bookmarks = earlier ? run_bookmarks(earlier, error) : NULL;
    return (!earlier || runner->bookmarks) && runner_run(runner, &recording->outcome, error);
}

/* The run stays partial in the store until its last look, so a resumed one looks at the same counts. */
static bool sample_until_enough(Recording *recording, Error *error) {
    RunFacts *facts = &recording->facts;
    bool sound = true;
    while (sound && facts->until_ess && recording->outcome.complete) {
        Run *run =
            writer_commit(recording->writer, error) ? run_open(recording->store, facts->number, error) : NULL;
        size_t draws = 0;
        sound = run && until_next_length(run, recording->fit->threads, &draws, recording->warnings, error);
        bool goes_on = sound && draws > facts->settings.draws;
        if (goes_on) {
            facts->settings.draws = draws;
            sound = sample(recording, run, error);
        }
        run_close(run);
        if (!goes_on)
            break;
    }
    return sound;
}

/* The chains' own error counts for more than a failure to store what came before it. */
static bool record(Recording *recording, Error *error) {
    RunFacts *facts = &recording->facts;
    Writer *writer = recording->writer;
    bool sound = sample(recording, recording->fit->resumed, error);
    if (recording->outcome.failed_at_once || !writer_has_begun(writer)) {
        writer_discard(writer);
        if (sound) {
            error_set(error, NO_SPAN, "interrupted before sampling began");
            error_mark(error, ERROR_INTERRUPTED);
        }
        return false;
    }
    sound = sound && sample_until_enough(recording, error);
    const Conclusion *conclusion = &recording->outcome.conclusion;
    findings_conclude(&facts->findings, conclusion);
    for (size_t index = 0; index < conclusion->warning_count; index++)
        VECTOR_PUSH(*recording->warnings, conclusion->warnings[index]);
    warn_of_rejections(&recording->outcome, recording->warnings);
    facts->warnings = as_texts(&recording->arena, recording->warnings);
    facts->complete = sound && recording->outcome.complete;
    facts->failure = sound ? "" : as_text(&recording->arena, error);
    Error unreported;
    return writer_finish(writer, sound ? error : &unreported) && sound;
}

static void leave_alone(void *source) {
    (void)source;
}

bool fit_prepare(Chains *chains, const Fit *fit, Settings *settings, Warnings *warnings, Error *error) {
    if (!fit->chains)
        return spread_prepare(chains, fit, settings, warnings, error);
    *chains = *fit->chains;
    chains->free = leave_alone;
    return true;
}

static bool begin_new(const Fit *fit, RunFacts *facts, Chains *chains, Warnings *warnings, Error *error) {
    *facts = (RunFacts){
        .kind = fit->kind,
        .settings = fit->settings,
        .model = fit->recipe.source_count ? fit->recipe.sources[0]->name : "",
        .version = PROB_VERSION,
        .started = time(NULL),
    };
    bool ready = fit_prepare(chains, fit, &facts->settings, warnings, error);
    facts->reason = chains->reason;
    return ready;
}

/* A checkpoint is a sampler's memory, which means the same only to the build that wrote it. */
static bool check_resumable(const RunFacts *facts, size_t draws, Error *error) {
    Phrase mismatch = fingerprint_mismatch(facts);
    if (*mismatch.text) {
        error_set(error, NO_SPAN, "%s, so it cannot go on with the same bits", mismatch.text);
        return error_hint(
            error,
            "its draws can still be read; resume it with the build that made it, or run the model "
            "again with --seed %" PRIu64,
            facts->settings.seed);
    }
    for (size_t chain = 0; chain < facts->settings.chains; chain++)
        if (facts->chain_draws[chain] > draws) {
            error_set(error, NO_SPAN,
                      "run %" PRId64 " already has %zu draws in a chain, and resuming drops none",
                      facts->number, facts->chain_draws[chain]);
            error_hint(error, "--draws is the length that each chain is to reach, not a number to add");
            return error_mark(error, ERROR_USAGE);
        }
    return true;
}

static bool begin_resumed(const Fit *fit, RunFacts *facts, Chains *chains, Warnings *warnings, Error *error) {
    *facts = *run_facts(fit->resumed);
    Settings stored = facts->settings;
    facts->settings.draws = fit->settings.draws;
    return check_resumable(facts, facts->settings.draws, error) &&
           fit_prepare(chains, fit, &stored, warnings, error);
}

/* A population of particles is made whole, so more draws would be other draws. */
static bool check_length(const Fit *fit, const RunFacts *facts, Error *error) {
    DrawKind kind = method_draws(facts->settings.method);
    bool changes =
        fit->until_ess || (fit->resumed && facts->settings.draws != run_facts(fit->resumed)->settings.draws);
    if (changes && facts->kind == RUN_PREDICT) {
        error_set(error, NO_SPAN,
                  "a prediction has one draw for each draw of its fit, and cannot be extended");
        error_hint(error, "extend the fit, and predict again");
        return error_mark(error, ERROR_USAGE);
    }
    if (!changes || (kind != DRAWS_WEIGHTED && kind != DRAWS_POINT))
        return true;
    error_set(error, NO_SPAN, "a run by `%s` cannot be extended, by --draws or by --until-ess",
              method_name(facts->settings.method));
    if (kind == DRAWS_WEIGHTED)
        error_hint(error, "run the model again with more --particles");
    return error_mark(error, ERROR_USAGE);
}

/* `remark` is added to the reason. */
static Run *fit_once(Store *store, const Fit *fit, const char *remark, Warnings *warnings, Error *error) {
    double began = runner_clock();
    Recording recording = {.store = store, .fit = fit, .warnings = warnings};
    RunFacts *facts = &recording.facts;
    Chains chains = {};
    if (!(fit->resumed ? begin_resumed : begin_new)(fit, facts, &chains, warnings, error))
        return NULL;
    if (!check_length(fit, facts, error)) {
        chains.free(chains.source);
        return NULL;
    }
    Buffer reason = {};
    buffer_format(&reason, "%s%s%s", facts->reason, *facts->reason && *remark ? "; " : "", remark);
    facts->reason = take_string(&recording.arena, &reason);
    facts->findings = chains.findings;
    Phrase fingerprint = fingerprint_here();
    facts->fingerprint = fingerprint.text;
    facts->until_ess = fit->until_ess;
    facts->complete = false;
    facts->failure = "";
    facts->warnings = as_texts(&recording.arena, warnings);
    recording.writer = writer_open(store, facts, &fit->recipe, began - facts->seconds);
    recording.runner = (Runner){
        .start = chains.start,
        .source = chains.source,
        .threads = fit->threads,
        .stop = fit->problem->model.stop,
        .sink = writer_sink(recording.writer),
        .progress = fit->progress,
        .context = fit->context,
        .dispatcher = chains.dispatcher,
    };
    bool recorded = record(&recording, error);
    chains.free(chains.source);
    arena_free(&recording.arena);
    return recorded ? run_open(store, facts->number, error) : NULL;
}

/* Smaller steps cure a few divergences. Very many come from a wall in the density, which they do not.
   Borrowed chains go over stored draws, and only repeat their divergences. */
static bool deserves_care(const Fit *fit, const RunFacts *facts) {
    bool extended = fit->resumed && run_facts(fit->resumed)->complete;
    return !extended && !fit->chains && facts->complete && facts->settings.target_acceptance == 0 &&
           facts->divergences && (double)facts->divergences < MOST_CURABLE * (double)facts->total_draws;
}

Run *fit_run(Store *store, const Fit *fit, Warnings *warnings, Error *error) {
    size_t earlier_warnings = warnings->count;
    Run *run = fit_once(store, fit, "", warnings, error);
    if (!run || !deserves_care(fit, run_facts(run)))
        return run;
    const RunFacts *facts = run_facts(run);
    Fit careful = *fit;
    careful.resumed = NULL;
    careful.kind = facts->kind;
    careful.settings = facts->settings;
    careful.settings.target_acceptance = CAREFUL_ACCEPTANCE;
    Buffer remark = {};
    buffer_format(
        &remark, "%" PRIu64 " of the draws of run %" PRId64 " diverged, so this run takes more careful steps",
        facts->divergences, facts->number);
    warnings->count = earlier_warnings;
    Run *second = fit_once(store, &careful, remark.bytes, warnings, error);
    run_close(run); /* only now, since the settings borrow its texts */
    buffer_free(&remark);
    return second;
}
