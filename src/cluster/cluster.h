/* The processes that one launcher, such as mpirun, has started. Rank 0 runs the command as a lone process
   would. The others follow its orders: they read no file, write none and print nothing. */
#pragma once

#include "value/value.h"

#include <stdatomic.h>

typedef struct Cluster Cluster;

/* Leaves `*joined` NULL, and MPI untouched, unless this process is one of several. `words` is the command
   line, which ends with NULL. Call it before any thread starts, and cluster_leave last, also after a failure.
 */
bool cluster_join(Cluster **joined, Phrase (*fingerprint)(void), char *const *words, Error *error);
void cluster_leave(Cluster *cluster);
/* An error if this build has no MPI. */
bool cluster_check_built(Error *error);

/* A NULL cluster is rank 0 of 1. */
size_t cluster_rank(const Cluster *cluster);
size_t cluster_size(const Cluster *cluster);
/* For the places of errors that come from other ranks. It lasts until cluster_leave. */
Interner *cluster_texts(Cluster *cluster);

/* Lockstep: all ranks compute the same with this exchange, and then each calls cluster_part. Rank 0 may do so
   early, and the others' stop flags are then set. */
ShardExchange *cluster_exchange(Cluster *cluster);
void cluster_part(Cluster *cluster);

/* On rank 0 */

/* A rank's threads while the first `ranks` are at work: `wanted`, unless that is 0 and several of them share
   its cores. */
size_t cluster_threads(const Cluster *cluster, size_t rank, size_t ranks, size_t wanted);
/* An order is never empty. This waits until the rank is free to take it. */
void cluster_order(Cluster *cluster, size_t rank, const void *order, size_t length);
/* Lowers the others' limit for good. At 0 it also sets their stop flags. */
void cluster_halt(Cluster *cluster, size_t limit);

/* Numbered tasks, on which the first `ranks` work at once. */
typedef struct Errand Errand;
struct Errand {
    size_t ranks;
    /* Gives the others their orders. */
    void (*brief)(Errand *self);
    /* Rank 0's own part, which runs beside `brief` and `hear`. */
    void (*work)(Errand *self);
    void (*hear)(Errand *self, Cursor *report);
    /* Tasks from here on are to give up; SIZE_MAX if none is. */
    size_t (*limit)(Errand *self);
};

/* Returns once each of the others has called cluster_report_done. */
void cluster_run(Cluster *cluster, Errand *errand);

/* The ranks that have had work. */
size_t cluster_busy_count(const Cluster *cluster);

/* On the others */

/* False once rank 0 leaves. */
bool cluster_await_order(Cluster *cluster, Buffer *order);
/* From any thread. A report is never empty. */
void cluster_report(Cluster *cluster, const Buffer *report);
void cluster_report_done(Cluster *cluster);
atomic_size_t *cluster_limit(Cluster *cluster);
const atomic_bool *cluster_stop(const Cluster *cluster);
