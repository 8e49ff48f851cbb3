#include "infer/runner.h"

#include "base/threads.h"

#include <math.h>
#include <pthread.h>
#include <time.h>

/* Timers decide only when draws are handed over, never what they are. */
static const double TICK_SECONDS = 0.1, SAVE_SECONDS = 1;

/* A chain samples for at least this many times as long as its last save took. */
enum { WORK_PER_SAVE = 20 };

/* What the threads share. */
typedef struct Team {
    const Runner *runner;
    uint64_t steps;          /* of each chain */
    Conclusion *conclusions; /* by chain */
    atomic_size_t next_chain;
    /* Chains from here on give up. Earlier ones go on after a failure, since theirs would be the one to
       report. */
    atomic_size_t chain_limit;
    pthread_mutex_t lock; /* guards the sink and all below */
    bool failed, sink_failed;
    size_t finished, first_rejecting;
    uint64_t done;
    double next_report;
    Outcome *outcome;
    Error *error;
} Team;

/* One chain as it runs. */
typedef struct Task {
    Team *team;
    size_t index;
    Chain *chain;
    Band *band;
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
    const atomic_bool *stop = task->team->runner->stop;
    return (stop && atomic_load(stop)) || task->index >= atomic_load(&task->team->chain_limit);
}

static void note_sink_failure(Team *team) {
    team->failed = team->sink_failed = true;
    atomic_store(&team->chain_limit, 0);
}

static void deliver(Task *task, bool with_checkpoint) {
    Team *team = task->team;
    Buffer checkpoint = {0};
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
    pthread_mutex_lock(&team->lock);
    Sink *sink = team->runner->sink;
    if (!team->sink_failed && !sink->accept(sink, &delivery, team->error))
        note_sink_failure(team);
    pthread_mutex_unlock(&team->lock);
    buffer_free(&checkpoint);
}

static void report(Task *task) {
    Team *team = task->team;
    const Runner *runner = team->runner;
    pthread_mutex_lock(&team->lock);
    team->done += task->steps - task->reported_steps;
    task->reported_steps = task->steps;
    if (!team->sink_failed && !runner->sink->tick(runner->sink, team->error))
        note_sink_failure(team);
    double now = rough_clock();
    if (runner->progress && now >= team->next_report) {
        runner->progress(runner->context, team->done, team->steps * runner->settings.chains);
        team->next_report = now + TICK_SECONDS;
    }
    pthread_mutex_unlock(&team->lock);
    task->next_tick = now + TICK_SECONDS;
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
    Draw draw = {0};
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
    const Settings *settings = &task->team->runner->settings;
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

static void count_rejections(const Task *task) {
    Team *team = task->team;
    team->outcome->rejections += task->chain->rejections;
    team->outcome->attempts += task->chain->attempts;
    if (task->chain->rejections && task->index < team->first_rejecting) {
        team->first_rejecting = task->index;
        team->outcome->rejection = task->chain->rejection;
    }
}

static void conclude(const Task *task, const Error *failure) {
    Team *team = task->team;
    pthread_mutex_lock(&team->lock);
    if (task->chain)
        count_rejections(task);
    team->finished += !failure && task->steps >= task->last_step;
    if (failure && failure->kind != ERROR_INTERRUPTED && task->index < atomic_load(&team->chain_limit)) {
        atomic_store(&team->chain_limit, task->index);
        team->failed = true;
        team->outcome->failed_at_once = !task->index && !task->tally.draws;
        *team->error = *failure;
    }
    pthread_mutex_unlock(&team->lock);
}

static void run_chain(Team *team, size_t index, Band *band) {
    const Runner *runner = team->runner;
    Bookmark bookmark = runner->bookmarks ? runner->bookmarks[index] : (Bookmark){0};
    Task task = {team,
                 index,
                 .band = band,
                 .tally = bookmark.tally,
                 .steps = bookmark.tally.checkpoint_steps,
                 .last_step = team->steps};
    if (should_stop(&task))
        return;
    if (runner->lengths && !runner->lengths[index]) {
        task.last_step = 0;
        conclude(&task, NULL);
        return;
    }
    if (runner->lengths)
        task.last_step = runner->settings.warmup + runner->lengths[index] * runner->settings.thin;
    task.next_tick = rough_clock() + TICK_SECONDS;
    task.next_save = rough_clock() + SAVE_SECONDS;
    Error error;
    task.chain = runner->start(runner->source, index, task.steps ? &bookmark.checkpoint : NULL, &error);
    if (!task.chain) {
        conclude(&task, &error);
        return;
    }
    band_start(band, bookmark.tally.draws, bookmark.quantities, bookmark.tally.quantities);
    band->chain_length = runner->lengths ? runner->lengths[index] : runner->settings.draws;
    bool sound = advance(&task, &error);
    deliver(&task, sound);
    if (sound && task.chain->conclude && task.steps)
        task.chain->conclude(task.chain, &team->conclusions[index]);
    report(&task);
    conclude(&task, sound ? NULL : &error);
    task.chain->free(task.chain);
}

static void *work(void *context) {
    Team *team = context;
    Band band = {0};
    for (size_t index = atomic_fetch_add(&team->next_chain, 1); index < atomic_load(&team->chain_limit);
         index = atomic_fetch_add(&team->next_chain, 1))
        run_chain(team, index, &band);
    band_free(&band);
    return NULL;
}

bool runner_run(const Runner *runner, Outcome *outcome, Error *error) {
    const Settings *settings = &runner->settings;
    *outcome = (Outcome){0};
    Team team = {
        .runner = runner,
        .chain_limit = settings->chains,
        .lock = PTHREAD_MUTEX_INITIALIZER,
        .first_rejecting = SIZE_MAX,
        .next_report = rough_clock() + TICK_SECONDS,
        .outcome = outcome,
        .error = error,
    };
    if (__builtin_mul_overflow(settings->draws, settings->thin, &team.steps) ||
        __builtin_add_overflow(team.steps, settings->warmup, &team.steps)) {
        error_set(error, NO_SPAN, "the draws, thinning and warm-up come to more steps than can be counted");
        outcome->failed_at_once = true;
        return error_mark(error, ERROR_USAGE);
    }
    team.conclusions = NEW(Conclusion, settings->chains);
    threads_run(runner->threads, settings->chains, work, &team);
    outcome->conclusion = conclusion_pool(team.conclusions, settings->chains);
    free(team.conclusions);
    pthread_mutex_destroy(&team.lock);
    outcome->complete = !team.failed && team.finished == settings->chains;
    return !team.failed;
}
