#include "workflow/sbc.h"

#include "workflow/grid.h"
#include "workflow/json.h"

#include <inttypes.h>
#include <math.h>
#include <pthread.h>

enum { FEWEST_RANKS = 20, ROWS_SHOWN = 30 };

/* The chance that any quantity of a sound method is flagged. */
static const double FALSE_ALARMS = 0.01;

typedef struct Attempt {
    Trial trial;
    bool ended;
    Error *failure; /* NULL if there was none */
} Attempt;

/* Trials end in any order, and are added up in theirs. */
typedef struct Job {
    Trials trials;
    Sbc *sbc;
    Attempt *attempts;
    atomic_bool halted;
    pthread_mutex_t lock; /* over the result and what follows */
    size_t added;
    Error failure; /* the one that halted the job, or else the first */
} Job;

static void add_ranks(Sbc *sbc, const Trial *trial) {
    if (sbc->method == METHOD_AUTO)
        sbc->method = trial->method;
    sbc->unmixed += trial->unmixed;
    sbc->divergent += trial->divergent;
    for (size_t index = 0; index < trial->ranks.count; index++) {
        const Text *name = text_intern_string(&sbc->names, trial->ranks.items[index].name);
        if (name->id == sbc->quantities.count)
            VECTOR_PUSH(sbc->quantities, (Calibration){.name = name->bytes});
        uniformity_add(&sbc->quantities.items[name->id].ranks, trial->ranks.items[index].rank);
    }
}

static void add_attempt(Job *job, const Attempt *attempt) {
    if (!attempt->failure) {
        add_ranks(job->sbc, &attempt->trial);
        return;
    }
    job->halted = !attempt->trial.simulated || attempt->failure->kind == ERROR_INTERRUPTED;
    if (!job->sbc->failed++ || job->halted)
        job->failure = *attempt->failure;
}

static void attempt_free(Attempt *attempt) {
    trial_free(&attempt->trial);
    free(attempt->failure);
}

static void end_trial(Trials *self, size_t index, Trial *trial, const Error *failure) {
    Job *job = CONTAINER_OF(self, Job, trials);
    const SbcRequest *request = self->request;
    pthread_mutex_lock(&job->lock);
    job->attempts[index] = (Attempt){*trial, true, failure ? memory_copy(failure, 1, sizeof *failure) : NULL};
    for (; job->added < request->simulations && job->attempts[job->added].ended; job->added++) {
        if (!job->halted)
            add_attempt(job, &job->attempts[job->added]);
        attempt_free(&job->attempts[job->added]);
    }
    if (request->progress)
        request->progress(request->context, job->added, request->simulations);
    pthread_mutex_unlock(&job->lock);
}

/* A rank that is stopped between two trials leaves a gap, and no failure. */
static bool run_job(Job *job, Error *error) {
    const SbcRequest *request = job->trials.request;
    if (!request->cluster)
        trials_run(&job->trials, 0, 1, request->threads);
    else if (!trials_spread(&job->trials, error))
        return false;
    for (size_t index = job->added; index < request->simulations; index++)
        attempt_free(&job->attempts[index]);
    if (!job->halted && job->added < request->simulations)
        return model_goes_on(&job->trials.problem->model, error);
    *error = job->failure;
    return !job->halted && request->simulations - job->sbc->failed >= FEWEST_RANKS;
}

static void judge(Sbc *sbc) {
    Calibration *first = sbc->quantities.items;
    double judged = 0;
    for (Calibration *quantity = first; quantity < first + sbc->quantities.count; quantity++) {
        quantity->p_value = quantity->ranks.count < FEWEST_RANKS ? NAN : uniformity_p_value(&quantity->ranks);
        judged += !isnan(quantity->p_value);
    }
    for (Calibration *quantity = first; quantity < first + sbc->quantities.count; quantity++) {
        quantity->flagged = quantity->p_value < FALSE_ALARMS / judged;
        sbc->flagged += quantity->flagged;
    }
}

static void warn_of(Sbc *sbc, size_t count, Span span, const char *what, const char *hint) {
    Error warning;
    error_set(&warning, span, "%zu of %zu fits %s", count, sbc->simulations, what);
    error_hint(&warning, "%s", hint);
    if (count)
        VECTOR_PUSH(sbc->warnings, warning);
}

bool sbc_run(Sbc *sbc, const Problem *problem, const SbcRequest *request, Error *error) {
    if (method_draws(request->settings.method) == DRAWS_POINT)
        return error_set(error, NO_SPAN, "%s finds one point, so it has no draws to rank among",
                         method_name(request->settings.method));
    sbc->seed = request->settings.seed;
    sbc->simulations = request->simulations;
    Job job = {{problem, request, &job.halted, end_trial},
               sbc,
               NEW(Attempt, request->simulations),
               .lock = PTHREAD_MUTEX_INITIALIZER};
    bool done = run_job(&job, error);
    free(job.attempts);
    if (!done)
        return false;
    judge(sbc);
    warn_of(sbc, sbc->failed, job.failure.span, "failed and are left out, which can bend the ranks",
            job.failure.message);
    warn_of(sbc, sbc->unmixed, NO_SPAN, "mixed too slowly to give independent draws",
            "that alone piles ranks at both ends; try a longer --warmup or another --method");
    warn_of(sbc, sbc->divergent, NO_SPAN, "had divergences",
            "a higher --target-accept or tighter priors may help");
    return true;
}

void sbc_free(Sbc *sbc) {
    free(sbc->quantities.items);
    free(sbc->warnings.items);
    interner_free(&sbc->names);
}

static const char *finding(const Calibration *quantity) {
    const double *sums = quantity->ranks.sums;
    if (!quantity->flagged)
        return isnan(quantity->p_value) ? "too rare to judge" : "";
    if (fmax(fabs(sums[0]), fabs(sums[1])) < fmax(fabs(sums[2]), fabs(sums[3])))
        return "posterior of the wrong shape";
    if (fabs(sums[0]) > fabs(sums[1]))
        return sums[0] > 0 ? "posterior too low" : "posterior too high";
    return sums[1] > 0 ? "posterior too narrow" : "posterior too wide";
}

static Buffer verdict(const Sbc *sbc) {
    Buffer text = {};
    const Calibration *worst = NULL;
    for (size_t index = 0; index < sbc->quantities.count; index++) {
        const Calibration *quantity = &sbc->quantities.items[index];
        worst = quantity->flagged && (!worst || quantity->p_value < worst->p_value) ? quantity : worst;
    }
    if (worst)
        buffer_format(&text,
                      "Not calibrated: the ranks of %zu of %zu quantities are uneven, above all `%s` (%s).",
                      sbc->flagged, sbc->quantities.count, worst->name, finding(worst));
    else
        buffer_format(&text, "No fault found: the ranks from %zu fits are as even as chance allows.",
                      sbc->simulations - sbc->failed);
    return text;
}

void sbc_print(FILE *stream, const Sbc *sbc, size_t width) {
    static const GridColumn COLUMNS[] = {
        {"", ALIGN_LEFT, 0}, {"ranks", ALIGN_LEFT, 0}, {"p", ALIGN_POINT, 0}, {"", ALIGN_LEFT, 1}};
    fprintf(stream, "%s, %zu simulations, seed %" PRIu64 "\n\n", method_name(sbc->method), sbc->simulations,
            sbc->seed);
    Grid grid = {.columns = COLUMNS, .column_count = COUNT_OF(COLUMNS)};
    size_t calm = sbc->flagged < ROWS_SHOWN ? ROWS_SHOWN - sbc->flagged : 0;
    size_t shown = 0;
    for (size_t index = 0; index < sbc->quantities.count && shown < ROWS_SHOWN; index++) {
        const Calibration *quantity = &sbc->quantities.items[index];
        if (!quantity->flagged && !calm)
            continue;
        calm -= !quantity->flagged;
        shown++;
        grid_cell(&grid, quantity->name);
        grid_histogram(&grid, &quantity->ranks.histogram);
        grid_figure(&grid, 4, quantity->p_value);
        grid_cell(&grid, finding(quantity));
    }
    grid_print(stream, &grid, width);
    if (shown < sbc->quantities.count)
        fprintf(stream, "and %zu more, which --json lists\n", sbc->quantities.count - shown);
    grid_print_verdict(stream, verdict(sbc));
}

void sbc_json(Buffer *json, const Sbc *sbc) {
    Buffer text = verdict(sbc);
    buffer_append_string(json, "{");
    json_key(json, "calibrated");
    json_append_value(json, value_boolean(!sbc->flagged));
    json_text(json, "verdict", text.bytes);
    buffer_free(&text);
    json_text(json, "method", method_name(sbc->method));
    json_count(json, "seed", sbc->seed);
    json_count(json, "simulations", sbc->simulations);
    json_count(json, "failed", sbc->failed);
    json_warnings(json, (Strings){}, &sbc->warnings);
    json_open(json, "variables");
    for (size_t index = 0; index < sbc->quantities.count; index++) {
        const Calibration *quantity = &sbc->quantities.items[index];
        json_open(json, quantity->name);
        json_figure(json, "p_value", quantity->p_value);
        json_text(json, "finding", finding(quantity));
        json_key(json, "histogram");
        for (size_t bin = 0; bin < STATS_BIN_COUNT; bin++)
            buffer_format(json, "%s%zu", bin ? ", " : "[", quantity->ranks.histogram.counts[bin]);
        buffer_append_string(json, "]}");
    }
    buffer_append_string(json, "}}");
}
