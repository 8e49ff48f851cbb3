/* Ranks that run the same chains, and share out each large gradient. Rank 0 may stop after any of them, so
   before each exchange the ranks make sure that all have come for the same one. */
#include "cluster/members.h"

#include <math.h>

enum { PARTING = 0 };

static bool all_agree(Link *link, int64_t purpose) {
    int64_t bounds[] = {purpose, -purpose};
    Transfer transfer;
    pthread_mutex_lock(&link->calling);
    link->transport->maximize(&transfer, bounds, COUNT_OF(bounds));
    pthread_mutex_unlock(&link->calling);
    link_finish(link, &transfer);
    return bounds[0] == -bounds[1];
}

static void exchange_stretches(Link *link, double *partials, const size_t *starts) {
    int *counts = NEW(int, 2 * (size_t)link->size);
    int *offsets = counts + link->size;
    for (int rank = 0; rank < link->size; rank++) {
        counts[rank] = (int)(starts[rank + 1] - starts[rank]);
        offsets[rank] = (int)starts[rank];
    }
    Transfer transfer;
    pthread_mutex_lock(&link->calling);
    link->transport->gather(&transfer, partials, counts, offsets);
    pthread_mutex_unlock(&link->calling);
    link_drive(link, &transfer);
    free(counts);
}

static void gather(ShardExchange *self, double *partials, const size_t *starts) {
    Cluster *cluster = CONTAINER_OF(self, Cluster, exchange);
    size_t total = starts[self->member_count];
    if (total > INT32_MAX)
        cluster_abort(cluster, "has a gradient that is too large for MPI to send");
    if (!cluster->parted && all_agree(&cluster->link, PARTING + 1 + (int64_t)total)) {
        exchange_stretches(&cluster->link, partials, starts);
        size_t busy = 0;
        for (size_t member = 0; member < self->member_count; member++)
            busy += starts[member] < starts[member + 1];
        cluster_note_busy(cluster, busy);
        return;
    }
    if (!self->member)
        cluster_abort(cluster, "is out of step with the other ranks");
    /* Nobody reads what this rank goes on to compute. It has only to come to an end. */
    cluster->parted = true;
    cluster->stop = true;
    for (size_t index = 0; index < total; index++)
        partials[index] = NAN;
}

ShardExchange *cluster_exchange(Cluster *cluster) {
    cluster->exchange = (ShardExchange){cluster_rank(cluster), cluster_size(cluster), gather};
    return &cluster->exchange;
}

void cluster_part(Cluster *cluster) {
    if (!cluster->parted)
        all_agree(&cluster->link, PARTING);
    cluster->parted = false;
}
