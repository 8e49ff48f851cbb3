#include "infer/runner.h"

#include "base/threads.h"

#include <math.h>
#include <pthread.h>
#include <stdckdint.h>
#include <time.h>

/* Timers decide only when draws are handed over, never what they are. */
static const double TICK_SECONDS = 0.1, SAVE_SECONDS = 1;

/* A chain samples for at least this many times as long as its last save took. */
enum { WORK_PER_SAVE = 20 };

/* The chains that this process runs. */
typedef struct Share {
    const Runner *runner;
    Overseer *overseer;
    atomic_size_t next_chain;
    size_t stride;
} Share;

/* One chain as it runs. */
typedef struct Task {
    const Runner *runner;
    Overseer *overseer;
    size_t index;
    Chain *chain;
    Band *band;
    size_t length; /* in draws */
    ChainTally tally;
    uint64_t steps, reported_steps, last_step;
    double next_tick, next_save;
} Task;

static double read_clock(clockid_t clock) {
    struct timespec now;
    clock_gettime(clock, &now);
    return (double)now.tv_sec + 1e-9 * (double)now.tv_nsec;
}

double runner_clock(void) {
    return read_clock(CLOCK_MONOTONIC);
}

/* Cheap enough to read after each transition. */
static double rough_clock(void) {
    return read_clock(CLOCK_MONOTONIC_COARSE);
}

static bool should_stop(const Task *task) {
    const atomic_bool *stop = task->runner->stop;
    return (stop && atomic_load(stop)) || task->index >= atomic_load(task->overseer->chain_limit);
}

static void deliver(Task *task, bool with_checkpoint) {
    Buffer checkpoint = {};
    Delivery delivery = {
        .chain = task->index, .band = task->band, .known_quantities = task->tally.quantities};
    if (with_checkpoint && task->steps) {
        task->chain->save(task->chain, &checkpoint);
        task->tally.checkpoint_steps = task->steps;
        delivery.checkpoint = &checkpoint;
    }
    task->tally.quantities = task->band->quantities.count;
    task->tally.gradients = task->chain->gradients;
    delivery.tally = task->tally;
    task->overseer->deliver(task->overseer, &delivery);
    buffer_free(&checkpoint);
}

static void report(Task *task) {
    task->overseer->count(task->overseer, task->steps - task->reported_steps);
    task->reported_steps = task->steps;
    task->next_tick = rough_clock() + TICK_SECONDS;
}

static void tick(Task *task, double now) {
    bool saves = now >= task->next_save;
    if (saves)
        deliver(task, true);
    report(task);
    if (saves)
        task->next_save = now + fmax(SAVE_SECONDS, WORK_PER_SAVE * (rough_clock() - now));
}

static bool keep_draw(Task *task, Error *error) {
    Draw draw = {};
    if (!task->chain->draw(task->chain, &draw, error))
        return false;
    while (!band_add(task->band, &draw)) {
        deliver(task, false);
        band_advance(task->band);
    }
    task->tally.draws++;
    task->tally.divergences += draw.statistics.divergent;
    task->tally.depth_limit_hits += draw.statistics.reached_depth_limit;
    return true;
}

/* After a failure the chain may be halfway through a transition, and cannot be saved. */
static bool advance(Task *task, Error *error) {
    const Settings *settings = &task->runner->settings;
    while (task->steps < task->last_step && !should_stop(task)) {
        if (!task->chain->step(task->chain, error))
            return false;
        task->steps++;
        if (task->steps == settings->warmup + (task->tally.draws + 1) * settings->thin &&
            !keep_draw(task, error))
            return false;
        double now = rough_clock();
        if (now >= task->next_tick)
            tick(task, now);
    }
    return true;
}

/* False if it fails or is interrupted within a step. */
static bool run_chain(Task *task, Bookmark bookmark, Ending *ending) {
    const Runner *runner = task->runner;
    Chain *chain = task->chain = runner->start(runner->source, task->index,
                                               task->steps ? &bookmark.checkpoint : NULL, &ending->failure);
    if (!chain)
        return false;
    band_start(task->band, bookmark.tally.draws, bookmark.quantities, bookmark.tally.quantities);
    task->band->chain_length = task->length;
    bool sound = advance(task, &ending->failure);
    deliver(task, sound);
    if (sound && chain->conclude && task->steps)
        chain->conclude(chain, &ending->conclusion);
    report(task);
    ending->rejections = chain->rejections;
    ending->attempts = chain->attempts;
    ending->rejection = chain->rejection;
    return sound;
}

static void take_chain(const Share *share, size_t index, Band *band) {
    const Runner *runner = share->runner;
    Bookmark bookmark = runner->bookmarks ? runner->bookmarks[index] : (Bookmark){};
    size_t length = runner->lengths ? runner->lengths[index] : runner->settings.draws;
    Task task = {runner,
                 share->overseer,
                 index,
                 .band = band,
                 .length = length,
                 .tally = bookmark.tally,
                 .steps = bookmark.tally.checkpoint_steps,
                 .last_step = length ? runner->settings.warmup + length * runner->settings.thin : 0,
                 .next_tick = rough_clock() + TICK_SECONDS,
                 .next_save = rough_clock() + SAVE_SECONDS};
    if (should_stop(&task))
        return;
    Ending ending = {.chain = index};
    bool sound = !length || run_chain(&task, bookmark, &ending);
    ending.finished = sound && task.steps >= task.last_step;
    ending.failed = !sound && ending.failure.kind != ERROR_INTERRUPTED;
    ending.has_draws = task.tally.draws;
    share->overseer->conclude(share->overseer, &ending);
    if (task.chain)
        task.chain->free(task.chain);
}

static void *work(void *context) {
    Share *share = context;
    Band band = {};
    for (size_t index = atomic_fetch_add(&share->next_chain, share->stride);
         index < share->runner->settings.chains; index = atomic_fetch_add(&share->next_chain, share->stride))
        take_chain(share, index, &band);
    band_free(&band);
    return NULL;
}

void runner_work(const Runner *runner, Overseer *overseer, size_t first, size_t stride) {
    Share share = {runner, overseer, first, stride};
    threads_run(runner->threads, (runner->settings.chains - first + stride - 1) / stride, work, &share);
}

/* The overseer of a whole run, which feeds its sink. */
typedef struct Team {
    Overseer overseer;
    const Runner *runner;
    uint64_t steps; /* of each chain */
    atomic_size_t chain_limit;
    pthread_mutex_t lock;    /* guards the sink and all below */
    Conclusion *conclusions; /* by chain */
    bool failed, sink_failed;
    size_t finished, first_rejecting;
    uint64_t done;
    double next_report;
    Outcome *outcome;
    Error *error;
} Team;

static void note_sink_failure(Team *team) {
    team->failed = team->sink_failed = true;
    atomic_store(&team->chain_limit, 0);
}

static void team_deliver(Overseer *self, const Delivery *delivery) {
    Team *team = CONTAINER_OF(self, Team, overseer);
    pthread_mutex_lock(&team->lock);
    Sink *sink = team->runner->sink;
    if (!team->sink_failed && !sink->accept(sink, delivery, team->error))
        note_sink_failure(team);
    pthread_mutex_unlock(&team->lock);
}

static void team_count(Overseer *self, uint64_t steps) {
    Team *team = CONTAINER_OF(self, Team, overseer);
    const Runner *runner = team->runner;
    pthread_mutex_lock(&team->lock);
    team->done += steps;
    if (!team->sink_failed && !runner->sink->tick(runner->sink, team->error))
        note_sink_failure(team);
    double now = rough_clock();
    if (runner->progress && now >= team->next_report) {
        runner->progress(runner->context, team->done, team->steps * runner->settings.chains);
        team->next_report = now + TICK_SECONDS;
    }
    pthread_mutex_unlock(&team->lock);
}

static void team_conclude(Overseer *self, const Ending *ending) {
    Team *team = CONTAINER_OF(self, Team, overseer);
    pthread_mutex_lock(&team->lock);
    team->conclusions[ending->chain] = ending->conclusion;
    team->finished += ending->finished;
    team->outcome->rejections += ending->rejections;
    team->outcome->attempts += ending->attempts;
    if (ending->rejections && ending->chain < team->first_rejecting) {
        team->first_rejecting = ending->chain;
        team->outcome->rejection = ending->rejection;
    }
    if (ending->failed && ending->chain < atomic_load(&team->chain_limit)) {
        atomic_store(&team->chain_limit, ending->chain);
        team->failed = true;
        team->outcome->failed_at_once = !ending->chain && !ending->has_draws;
        *team->error = ending->failure;
    }
    pthread_mutex_unlock(&team->lock);
}

bool runner_run(const Runner *runner, Outcome *outcome, Error *error) {
    const Settings *settings = &runner->settings;
    *outcome = (Outcome){};
    Team team = {
        .overseer = {team_deliver, team_count, team_conclude, &team.chain_limit},
        .runner = runner,
        .chain_limit = settings->chains,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .first_rejecting = SIZE_MAX,
        .next_report = rough_clock() + TICK_SECONDS,
        .outcome = outcome,
        .error = error,
    };
    if (ckd_mul(&team.steps, settings->draws, settings->thin) ||
        ckd_add(&team.steps, team.steps, settings->warmup)) {
        error_set(error, NO_SPAN, "the draws, thinning and warm-up come to more steps than can be counted");
        outcome->failed_at_once = true;
        return error_mark(error, ERROR_USAGE);
    }
    team.conclusions = NEW(Conclusion, settings->chains);
    if (runner->dispatcher)
        runner->dispatcher->run(runner->dispatcher, runner, &team.overseer);
    else
        runner_work(runner, &team.overseer, 0, 1);
    outcome->conclusion = conclusion_pool(team.conclusions, settings->chains);
    free(team.conclusions);
    pthread_mutex_destroy(&team.lock);
    outcome->complete = !team.failed && team.finished == settings->chains;
    return !team.failed;
}
