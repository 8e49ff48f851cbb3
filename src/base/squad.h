/* Threads that stay, for a short job that is done again and again. */
#pragma once

#include <stddef.h>

/* A number of threads, shared out evenly among the threads that have a squad at the moment. Those count
   towards it, so with as many of them as the budget has, each works alone. */
typedef struct ThreadBudget ThreadBudget;

/* A `count` of 0 stands for the cores that this process may use. */
ThreadBudget *thread_budget_new(size_t count);
void thread_budget_free(ThreadBudget *budget);

typedef struct Squad Squad;
/* `member` tells the threads apart, and is less than the number of parts. */
typedef void SquadWork(void *context, size_t part, size_t member);

/* One thread makes a squad, runs it and frees it. It has at least one part. With a NULL budget, that thread
 * does all the work. */
Squad *squad_new(ThreadBudget *budget, size_t part_count, SquadWork *work, void *context);
void squad_free(Squad *squad);
/* Calls `work` once for each part, in any order and on any threads, and waits for all. */
void squad_run(Squad *squad);
