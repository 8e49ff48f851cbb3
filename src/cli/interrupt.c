#include "cli/interrupt.h"

#include <signal.h>

enum { WATCH_STACK_BYTES = 1 << 18 };

static sigset_t control_c(void) {
    sigset_t signals;
    sigemptyset(&signals);
    sigaddset(&signals, SIGINT);
    return signals;
}

static void *watch(void *context) {
    Interrupt *interrupt = context;
    sigset_t signals = control_c();
    int received = 0;
    while (!sigwait(&signals, &received) && !interrupt->ending) {
        if (atomic_exchange(&interrupt->raised, true)) {
            pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
            raise(SIGINT);
        }
    }
    return NULL;
}

void interrupt_watch(Interrupt *interrupt) {
    if (interrupt->watching)
        return;
    struct sigaction inherited;
    if (sigaction(SIGINT, NULL, &inherited) || inherited.sa_handler == SIG_IGN)
        return; /* a shell's background job */
    sigset_t signals = control_c();
    pthread_sigmask(SIG_BLOCK, &signals, NULL);
    pthread_attr_t small;
    pthread_attr_init(&small);
    pthread_attr_setstacksize(&small, WATCH_STACK_BYTES);
    interrupt->watching = !pthread_create(&interrupt->thread, &small, watch, interrupt);
    pthread_attr_destroy(&small);
    if (!interrupt->watching)
        pthread_sigmask(SIG_UNBLOCK, &signals, NULL);
}

void interrupt_end(Interrupt *interrupt) {
    if (!interrupt->watching)
        return;
    interrupt->ending = true;
    pthread_kill(interrupt->thread, SIGINT);
    pthread_join(interrupt->thread, NULL);
}
