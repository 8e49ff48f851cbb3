/* Private to the cluster: messages of any length between ranks, from any thread, with no spinning. */
#pragma once

#include "base/base.h"
#include "cluster/transport.h"

#include <pthread.h>

typedef struct Link {
    const Transport *transport;
    int rank, size;
    pthread_mutex_t calling; /* over each call of the transport */
    pthread_mutex_t sending; /* over the pieces of one message */
} Link;

/* A rank receives on each from one thread only. */
typedef enum Channel { CHANNEL_ORDERS, CHANNEL_LIMITS, CHANNEL_REPORTS } Channel;

/* Loads the transport, and waits for the other ranks. */
bool link_open(Link *link, Error *error);
void link_close(Link *link);

void link_send(Link *link, int to, Channel channel, const void *bytes, size_t length);
/* Both replace the buffer's bytes. The first returns false at once if no message is waiting. */
bool link_poll(Link *link, int from, Channel channel, Buffer *message);
void link_receive(Link *link, int from, Channel channel, Buffer *message);
void link_finish(Link *link, Transfer *transfer);
/* The same without sleeping, for a transfer that every rank has come to. MPI may move only a few kilobytes
   each time that it is asked, so ever longer sleeps would take far longer than the transfer. */
void link_drive(Link *link, Transfer *transfer);

/* Lets time pass between two looks, in a wait that began at `since` on the runner's clock. */
void link_pause(double since);
