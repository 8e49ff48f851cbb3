/* Turns the first Ctrl-C into a flag, so that work can stop in good order. A second one ends the process. */
#pragma once

#include <pthread.h>
#include <stdatomic.h>

/* Starts zeroed. */
typedef struct Interrupt {
    atomic_bool raised, ending;
    bool watching;
    pthread_t thread;
} Interrupt;

/* Call it before any other thread starts. */
void interrupt_watch(Interrupt *interrupt);
void interrupt_end(Interrupt *interrupt);
