#include "cli/process.h"

#include "base/base.h"

#include <jansson.h>
#include <pthread.h>
#include <signal.h>
#include <sys/resource.h>

static void *allocate(size_t bytes) {
    return memory_resize(NULL, bytes, 1);
}

/* The default would follow `ulimit -s`, however small or large. */
static void set_thread_stacks(void) {
    pthread_attr_t attributes;
    pthread_attr_init(&attributes);
    pthread_attr_setstacksize(&attributes, THREAD_STACK_BYTES);
    pthread_setattr_default_np(&attributes);
    pthread_attr_destroy(&attributes);
}

/* The first thread's stack grows on demand, so it also fails once the heap has taken the address space. */
static bool can_trust_stack(void) {
    struct rlimit stack;
    return !getrlimit(RLIMIT_STACK, &stack) && stack.rlim_cur >= THREAD_STACK_BYTES &&
           memory_allowed() == SIZE_MAX;
}

/* This thread takes no signal meanwhile, so the other can treat them as if it were the first. */
static bool run_on_thread(void *(*work)(void *context), void *context) {
    pthread_t thread;
    pthread_attr_t attributes;
    sigset_t all;
    sigset_t inherited;
    sigfillset(&all);
    pthread_sigmask(SIG_BLOCK, &all, &inherited);
    pthread_attr_init(&attributes);
    bool ran = !pthread_attr_setsigmask_np(&attributes, &inherited) &&
               !pthread_create(&thread, &attributes, work, context) && !pthread_join(thread, NULL);
    pthread_attr_destroy(&attributes);
    pthread_sigmask(SIG_SETMASK, &inherited, NULL);
    return ran;
}

void process_run(void *(*work)(void *context), void *context) {
    void *spacer = memory_prepare_heap();
    json_set_alloc_funcs(allocate, free);
    set_thread_stacks();
    if (can_trust_stack() || !run_on_thread(work, context))
        work(context);
    free(spacer);
}
