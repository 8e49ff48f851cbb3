#include "base/threads.h"

#include "base/memory.h"

#include <pthread.h>
#include <sched.h>

size_t threads_allowed(void) {
    cpu_set_t allowed;
    return sched_getaffinity(0, sizeof allowed, &allowed) ? 1 : (size_t)CPU_COUNT(&allowed);
}

size_t threads_affordable(size_t count) {
    size_t most = 1 + memory_allowed() / 4 / THREAD_STACK_BYTES;
    return count < most ? count : most;
}

void threads_run(size_t wanted, size_t useful, void *(*work)(void *context), void *context) {
    size_t count = wanted ? wanted : threads_allowed();
    /* A few long tasks of unequal length end sooner if they all run at once, and the system shares out the
     * cores. */
    if (useful < count || (!wanted && count > 1 && useful <= 2 * count))
        count = useful;
    count = threads_affordable(count);
    pthread_t *others = NEW(pthread_t, count);
    size_t started = 0;
    while (started + 1 < count && !pthread_create(&others[started], NULL, work, context))
        started++;
    work(context);
    while (started)
        pthread_join(others[--started], NULL);
    free(others);
}
