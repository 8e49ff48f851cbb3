/* All that Prob asks of MPI. It is a library of its own, which only a process among several ranks loads. So
   the program starts no slower for it, and is the same build with or without a cluster. */
#pragma once

#include <stdint.h>

/* The number changes with this interface. */
#define TRANSPORT_SYMBOL "prob_transport_1"

/* Room for any MPI's request. */
typedef union Transfer {
    void *pointer;
    int number;
} Transfer;

enum { ANY_RANK = -1 };

/* Called from any thread, but one at a time. Only `open` and `close` wait, since MPI waits by spinning. What
   takes a Transfer starts it, and needs its memory until `is_done`. A failure ends all ranks. */
typedef struct Transport {
    /* False if this MPI cannot be called from several threads. */
    bool (*open)(int *rank, int *size);
    void (*close)(void);
    void (*abort)(void);
    void (*send)(Transfer *transfer, const void *bytes, int length, int to, int tag);
    /* Whether a message is waiting. It settles ANY_RANK. */
    bool (*probe)(int *from, int tag, int *length);
    void (*receive)(Transfer *transfer, void *bytes, int length, int from, int tag);
    /* All ranks call these two, and both work in place. */
    void (*maximize)(Transfer *transfer, int64_t *numbers, int count);
    void (*gather)(Transfer *transfer, double *numbers, const int *counts, const int *starts);
    bool (*is_done)(Transfer *transfer);
} Transport;
