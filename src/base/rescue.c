#include "base/rescue.h"

#include <pthread.h>
#include <stdlib.h>

/* The program's one mutable global: memory belongs to the process, and an allocation has no other context. */
static struct {
    pthread_mutex_t lock;
    LIST_HEAD(, Rescue) list;
} rescues = {.lock = PTHREAD_MUTEX_INITIALIZER};

void rescue_add(Rescue *rescue, void (*act)(void *context), void *context) {
    *rescue = (Rescue){.act = act, .context = context};
    pthread_mutex_lock(&rescues.lock);
    LIST_INSERT_HEAD(&rescues.list, rescue, link);
    pthread_mutex_unlock(&rescues.lock);
}

void rescue_remove(Rescue *rescue) {
    if (!rescue->act)
        return;
    pthread_mutex_lock(&rescues.lock);
    LIST_REMOVE(rescue, link);
    pthread_mutex_unlock(&rescues.lock);
    rescue->act = NULL;
}

/* The lock is kept. It stops any other thread that runs out too, or is about to free what a rescue needs. */
void rescue_out_of_memory(void) {
    pthread_mutex_lock(&rescues.lock);
    for (Rescue *rescue = LIST_FIRST(&rescues.list); rescue; rescue = LIST_NEXT(rescue, link))
        rescue->act(rescue->context);
    abort();
}
