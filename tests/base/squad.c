#include "base/squad.h"

#include <criterion/criterion.h>
#include <pthread.h>

enum { PARTS = 12, ROUNDS = 300 };

typedef struct Tally {
    size_t calls[PARTS], members[PARTS];
    pthread_barrier_t *meeting; /* if set, a part ends only when enough others have begun */
} Tally;

static void count_call(void *context, size_t part, size_t member) {
    Tally *tally = context;
    tally->calls[part]++;
    tally->members[member]++;
    if (tally->meeting)
        pthread_barrier_wait(tally->meeting);
}

/* Gives how many members worked. */
static size_t run_rounds(ThreadBudget *budget, pthread_barrier_t *meeting, size_t rounds) {
    Tally tally = {.meeting = meeting};
    Squad *squad = squad_new(budget, PARTS, count_call, &tally);
    for (size_t round = 0; round < rounds; round++)
        squad_run(squad);
    squad_free(squad);
    size_t members = 0;
    for (size_t part = 0; part < PARTS; part++) {
        cr_expect_eq(tally.calls[part], rounds);
        members += tally.members[part] > 0;
    }
    return members;
}

Test(squad, does_each_part_once_within_its_budget, .timeout = 120) {
    cr_expect_eq(run_rounds(NULL, NULL, ROUNDS), 1);
    for (size_t threads = 1; threads <= (size_t)2 * PARTS; threads *= 2) {
        ThreadBudget *budget = thread_budget_new(threads);
        cr_expect_leq(run_rounds(budget, NULL, ROUNDS), threads);
        thread_budget_free(budget);
    }
}

typedef struct Rival {
    ThreadBudget *budget;
    pthread_barrier_t turn;
} Rival;

static void *hold_a_squad(void *context) {
    Rival *rival = context;
    Squad *squad = squad_new(rival->budget, 1, count_call, NULL);
    pthread_barrier_wait(&rival->turn);
    pthread_barrier_wait(&rival->turn);
    squad_free(squad);
    return NULL;
}

static void expect_members(ThreadBudget *budget, unsigned count) {
    pthread_barrier_t meeting;
    pthread_barrier_init(&meeting, NULL, count);
    cr_expect_eq(run_rounds(budget, &meeting, 2), count);
    pthread_barrier_destroy(&meeting);
}

Test(squad, takes_the_threads_that_another_leaves, .timeout = 120) {
    Rival rival = {.budget = thread_budget_new(4)};
    pthread_barrier_init(&rival.turn, NULL, 2);
    pthread_t thread;
    cr_assert_eq(pthread_create(&thread, NULL, hold_a_squad, &rival), 0);
    pthread_barrier_wait(&rival.turn);
    expect_members(rival.budget, 2);
    pthread_barrier_wait(&rival.turn);
    pthread_join(thread, NULL);
    expect_members(rival.budget, 4);
    pthread_barrier_destroy(&rival.turn);
    thread_budget_free(rival.budget);
}
