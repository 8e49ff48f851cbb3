#include "base/squad.h"

#include "base/memory.h"
#include "base/threads.h"

#include <pthread.h>
#include <sched.h>
#include <semaphore.h>
#include <stdatomic.h>
#include <time.h>

/* A wait that is over within this time costs no sleep and no waking. */
enum { WAKEFUL_NANOSECONDS = 200000 };

typedef struct Leader {
    pthread_t thread;
    size_t squad_count;
} Leader;

struct ThreadBudget {
    size_t count;
    pthread_mutex_t lock;
    VECTOR(Leader) leaders;
};

typedef struct Member {
    alignas(64) sem_t called; /* the leader is called when the last part is done */
    Squad *squad;
    pthread_t thread;
} Member;

typedef struct Part {
    alignas(64) atomic_bool open;
} Part;

struct Squad {
    ThreadBudget *budget;
    SquadWork *work;
    void *context;
    Part *parts;
    Member *members; /* the first is the leader */
    size_t part_count, member_count, member_limit;
    atomic_size_t called_count, unfinished;
    atomic_bool disbanded;
};

ThreadBudget *thread_budget_new(size_t count) {
    ThreadBudget *budget = NEW(ThreadBudget, 1);
    *budget = (ThreadBudget){threads_affordable(count ? count : threads_allowed()),
                             .lock = PTHREAD_MUTEX_INITIALIZER};
    return budget;
}

void thread_budget_free(ThreadBudget *budget) {
    if (!budget)
        return;
    pthread_mutex_destroy(&budget->lock);
    free(budget->leaders.items);
    free(budget);
}

/* Changes the number of this thread's squads, and gives its share of the budget. */
static size_t take_share(ThreadBudget *budget, int more_squads) {
    if (!budget)
        return 1;
    pthread_mutex_lock(&budget->lock);
    size_t place = 0;
    while (place < budget->leaders.count &&
           !pthread_equal(budget->leaders.items[place].thread, pthread_self()))
        place++;
    if (place == budget->leaders.count)
        VECTOR_PUSH(budget->leaders, (Leader){pthread_self(), 0});
    size_t share = budget->count / budget->leaders.count + (place < budget->count % budget->leaders.count);
    Leader *leader = &budget->leaders.items[place];
    leader->squad_count += (size_t)more_squads;
    if (!leader->squad_count)
        *leader = budget->leaders.items[--budget->leaders.count];
    pthread_mutex_unlock(&budget->lock);
    return share ? share : 1;
}

static int64_t nanoseconds(void) {
    struct timespec now;
    clock_gettime(CLOCK_MONOTONIC, &now);
    return now.tv_sec * INT64_C(1000000000) + now.tv_nsec;
}

/* Yielding leaves the core to any thread that has work for it. */
static void await_call(Member *member) {
    for (int64_t start = nanoseconds(); nanoseconds() - start < WAKEFUL_NANOSECONDS; sched_yield())
        if (!sem_trywait(&member->called))
            return;
    while (sem_wait(&member->called)) /* a signal came */
        continue;
}

static void try_part(Squad *squad, size_t part, size_t member) {
    if (!atomic_load(&squad->parts[part].open) || !atomic_exchange(&squad->parts[part].open, false))
        return;
    squad->work(squad->context, part, member);
    if (atomic_fetch_sub(&squad->unfinished, 1) == 1)
        sem_post(&squad->members->called);
}

/* A member starts with the same parts each time, whose data its cache may still hold. Then it takes what the
   others have left, from the far end, so nobody waits for a member that the system has not let run. */
static void take_parts(Squad *squad, size_t member) {
    size_t parts = squad->part_count, members = atomic_load(&squad->called_count);
    if (member >= members)
        return;
    size_t first = member * parts / members, own = (member + 1) * parts / members - first;
    for (size_t step = 0; step < own; step++)
        try_part(squad, first + step, member);
    for (size_t step = parts; step-- > own;)
        try_part(squad, (first + step) % parts, member);
}

static void *serve(void *context) {
    Member *member = context;
    Squad *squad = member->squad;
    for (await_call(member); !atomic_load(&squad->disbanded); await_call(member))
        take_parts(squad, (size_t)(member - squad->members));
    return NULL;
}

/* Gives how many members can be called, which is fewer than wanted if the system has no more threads. */
static size_t recruit(Squad *squad, size_t wanted) {
    while (squad->member_count < wanted && squad->member_count < squad->member_limit) {
        Member *member = &squad->members[squad->member_count];
        if (pthread_create(&member->thread, NULL, serve, member))
            squad->member_limit = squad->member_count;
        else
            squad->member_count++;
    }
    return wanted < squad->member_count ? wanted : squad->member_count;
}

Squad *squad_new(ThreadBudget *budget, size_t part_count, SquadWork *work, void *context) {
    Squad *squad = NEW(Squad, 1);
    *squad = (Squad){budget,
                     work,
                     context,
                     memory_new_aligned(part_count, sizeof(Part)),
                     memory_new_aligned(part_count, sizeof(Member)),
                     part_count,
                     .member_count = 1,
                     .member_limit = part_count};
    for (size_t index = 0; index < part_count; index++) {
        squad->members[index].squad = squad;
        sem_init(&squad->members[index].called, 0, 0);
    }
    take_share(budget, 1);
    return squad;
}

void squad_free(Squad *squad) {
    if (!squad)
        return;
    take_share(squad->budget, -1);
    atomic_store(&squad->disbanded, true);
    for (size_t index = 1; index < squad->member_count; index++)
        sem_post(&squad->members[index].called);
    for (size_t index = 1; index < squad->member_count; index++)
        pthread_join(squad->members[index].thread, NULL);
    for (size_t index = 0; index < squad->part_count; index++)
        sem_destroy(&squad->members[index].called);
    free(squad->members);
    free(squad->parts);
    free(squad);
}

void squad_run(Squad *squad) {
    size_t count = recruit(squad, take_share(squad->budget, 0));
    if (count == 1) {
        for (size_t part = 0; part < squad->part_count; part++)
            squad->work(squad->context, part, 0);
        return;
    }
    atomic_store(&squad->called_count, count);
    atomic_store(&squad->unfinished, squad->part_count);
    for (size_t part = 0; part < squad->part_count; part++)
        atomic_store(&squad->parts[part].open, true);
    for (size_t index = 1; index < count; index++) {
        sem_trywait(&squad->members[index].called); /* calls that it has missed must not pile up */
        sem_post(&squad->members[index].called);
    }
    take_parts(squad, 0);
    await_call(squad->members);
}
