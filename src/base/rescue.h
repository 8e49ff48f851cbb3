/* What is put right when memory runs out, since nothing returns from there. */
#pragma once

#include <sys/queue.h>

/* `act` may be called on any thread, while the others still run. It must not allocate through memory.h, nor
   wait for a thread that does. */
typedef struct Rescue {
    void (*act)(void *context);
    void *context;
    LIST_ENTRY(Rescue) link;
} Rescue;

/* A rescue must not move until it is removed. */
void rescue_add(Rescue *rescue, void (*act)(void *context), void *context);
/* Does nothing for one that is zeroed or already removed. */
void rescue_remove(Rescue *rescue);

/* Performs the rescues, newest first. The oldest is main's, and ends the process; without it, this aborts. */
[[noreturn]] void rescue_out_of_memory(void);
