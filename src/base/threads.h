/* Running one function on several threads. */
#pragma once

#include <stddef.h>

/* Source at the limit of nesting takes under a tenth of it. */
enum { THREAD_STACK_BYTES = 8 << 20 };

/* The cores that this process may use. */
size_t threads_allowed(void);
/* `count`, or fewer if their stacks would take over a quarter of the memory that is allowed. */
size_t threads_affordable(size_t count);

/* Calls `work` once on each of `wanted` threads, this one included, and waits for all. A `wanted` of 0 stands
   for the cores that this process may use, or up to twice as many. There are at most `useful` threads, and
   fewer if the system has no more, so each call must take tasks until none is left. */
void threads_run(size_t wanted, size_t useful, void *(*work)(void *context), void *context);
