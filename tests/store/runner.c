#include "mock.h"

#include <pthread.h>
#include <string.h>

TestSuite(runner, .init = enter_scratch, .fini = leave_scratch, .timeout = 120);

enum { CHAINS = 5 };

/* Compares what it is given with what the mock must draw. */
typedef struct Judge {
    Sink sink;
    const Mock *mock;
    size_t next[CHAINS];
    size_t faults, largest_band;
    ChainTally tallies[CHAINS];
    pthread_t caller;
    bool other_thread;
} Judge;

static bool judge_delivery(Sink *self, const Delivery *delivery, Error *error) {
    (void)error;
    Judge *judge = CONTAINER_OF(self, Judge, sink);
    const Band *band = delivery->band;
    judge->faults += band->first > judge->next[delivery->chain];
    judge->faults += band->first < judge->next[delivery->chain] && band->first % band->capacity;
    for (size_t column = 0; band->count && column < band->quantities.count; column++) {
        Cells cells = band_cells(band, column);
        for (size_t row = 0; row < band->count; row++) {
            Value value = {.type = cells.types ? cells.types[row] : cells.type};
            value.integer = value.type ? (int64_t)cells.words[row].bits : 0;
            size_t step = mock_step_of(judge->mock, band->first + row);
            judge->faults += !same_value(value, mock_value(judge->mock, delivery->chain, step, column));
        }
    }
    judge->next[delivery->chain] = band->first + band->count;
    judge->tallies[delivery->chain] = delivery->tally;
    judge->largest_band = band->count > judge->largest_band ? band->count : judge->largest_band;
    judge->other_thread |= !pthread_equal(judge->caller, pthread_self());
    return true;
}

static bool ignore_tick(Sink *self, Error *error) {
    (void)self, (void)error;
    return true;
}

static Judge judge_of(const Mock *mock) {
    return (Judge){{judge_delivery, ignore_tick}, mock, .caller = pthread_self()};
}

Test(runner, warms_up_and_thins_alike_on_any_number_of_threads) {
    for (size_t threads = 1; threads <= 7; threads += 2) {
        Mock mock = {MOCK_SETTINGS(CHAINS, 5000), threads, .width = 12, .varied = true};
        mock.settings.warmup = 13;
        mock.settings.thin = 3;
        Judge judge = judge_of(&mock);
        Runner runner = mock_runner(&mock, &judge.sink);
        Outcome outcome;
        Error error;
        cr_assert(runner_run(&runner, &outcome, &error) && outcome.complete);
        cr_expect_eq(judge.faults, 0);
        cr_expect_eq(judge.largest_band, BAND_ROW_LIMIT);
        cr_expect(threads > 1 || !judge.other_thread);
        for (size_t chain = 0; chain < CHAINS; chain++) {
            cr_expect_eq(judge.next[chain], 5000);
            cr_expect_eq(judge.tallies[chain].gradients, 3 * 15013);
            cr_expect_eq(judge.tallies[chain].checkpoint_steps, 15013);
        }
        mock_free(&mock);
    }
}

Test(runner, reports_the_first_chains_error_even_if_another_fails_sooner) {
    for (size_t threads = 1; threads <= CHAINS; threads++) {
        Mock mock = {MOCK_SETTINGS(CHAINS, 20000), threads, .width = 1, .failures = {{3, 1}, {1, 19000}}};
        Error error;
        cr_assert(!mock_record_at(&mock, "a.trace", &error));
        cr_expect_str_eq(error.message, "chain 1 fails");
        cr_expect_geq(mock_verify_at(&mock, "a.trace", RUN_LATEST), 20000 + 18999);
    }
}

static void expect_exact_resumption(Mock *mock) {
    Error error;
    Store *store = store_open(NULL, STORE_WRITE, &error);
    cr_assert(mock_record(mock, store, &error), "%s", error.message);
    Run *run = run_open(store, RUN_LATEST, &error);
    cr_assert(run && !run_facts(run)->complete);
    mock_verify(mock, run);
    size_t steps = mock->stop.step - mock->stops_midway;
    size_t kept = steps > mock->settings.warmup ? (steps - mock->settings.warmup) / mock->settings.thin : 0;
    cr_expect_eq(run_facts(run)->chain_draws[mock->stop.chain], kept);
    mock->stop = (Moment){};
    Judge judge = judge_of(mock);
    memcpy(judge.next, run_facts(run)->chain_draws, sizeof judge.next);
    Runner runner = mock_runner(mock, &judge.sink);
    runner.bookmarks = run_bookmarks(run, &error);
    Outcome outcome;
    cr_assert(runner.bookmarks && runner_run(&runner, &outcome, &error) && outcome.complete);
    cr_expect_eq(judge.faults, 0);
    for (size_t chain = 0; chain < CHAINS; chain++) {
        cr_expect_eq(judge.next[chain], 100);
        cr_expect_eq(judge.tallies[chain].divergences, 20);
        cr_expect_eq(judge.tallies[chain].gradients, 3 * 220);
    }
    run_close(run);
    store_close(store);
    mock_free(mock);
}

Test(runner, a_stop_anywhere_keeps_each_finished_draw_and_resumes_exactly) {
    static const size_t STEPS[] = {1, 19, 20, 21, 22, 23, 150, 220};
    for (size_t index = 0; index < 4 * COUNT_OF(STEPS); index++) {
        Mock mock = {MOCK_SETTINGS(CHAINS, 100), 1 + index % 2, .width = 11, .growth = 1, .varied = true};
        mock.settings.warmup = 20;
        mock.settings.thin = 2;
        mock.stop = (Moment){1, STEPS[index / 4]};
        mock.stops_midway = index & 2 || (mock.threads > 1 && mock.stop.step == 220);
        expect_exact_resumption(&mock);
    }
}

static void note_progress(void *context, uint64_t done, uint64_t total) {
    uint64_t *last = context;
    *last = done > *last && done <= total && total == 400 ? done : UINT64_MAX;
}

Test(runner, a_slow_run_tells_its_progress) {
    Mock mock = {MOCK_SETTINGS(2, 200), .width = 1, .step_microseconds = 1000};
    Judge judge = judge_of(&mock);
    Runner runner = mock_runner(&mock, &judge.sink);
    uint64_t last = 0;
    runner.progress = note_progress;
    runner.context = &last;
    Outcome outcome;
    Error error;
    cr_assert(runner_run(&runner, &outcome, &error));
    cr_expect(last > 0 && last <= 400);
    mock_free(&mock);
}
