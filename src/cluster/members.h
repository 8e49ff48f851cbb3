/* Private to the cluster. */
#pragma once

#include "cluster/cluster.h"
#include "cluster/link.h"

/* What a rank tells rank 0 of itself. All but `instructions` and `cores` are hashes. */
typedef struct Member {
    uint64_t build, command;
    uint64_t seat; /* its host and the cores that it may use there */
    uint32_t instructions, cores;
} Member;

struct Cluster {
    Link link;
    Interner texts;
    atomic_size_t limit;
    ShardExchange exchange;
    /* Of rank 0. */
    Member *members;
    size_t busy_count;
    /* Of the others. */
    atomic_bool stop;
    bool parted; /* rank 0 has left the lockstep */
    pthread_t listener;
};

void cluster_note_busy(Cluster *cluster, size_t ranks);
/* The body of `listener`, which follows cluster_halt until it gets an empty message. */
void *cluster_listen(void *context);
/* Ends all ranks, as the loss of this one would. It is for faults that leave no way to tell rank 0. */
void cluster_abort(Cluster *cluster, const char *cause);
