/* Orders and reports. An empty message ends a series of either. */
#include "cluster/members.h"
#include "infer/runner.h"

size_t cluster_rank(const Cluster *cluster) {
    return cluster ? (size_t)cluster->link.rank : 0;
}

size_t cluster_size(const Cluster *cluster) {
    return cluster ? (size_t)cluster->link.size : 1;
}

Interner *cluster_texts(Cluster *cluster) {
    return &cluster->texts;
}

void cluster_abort(Cluster *cluster, const char *cause) {
    fprintf(stderr, "error: rank %d %s\n", cluster->link.rank, cause);
    pthread_mutex_lock(&cluster->link.calling);
    cluster->link.transport->abort();
}

void cluster_order(Cluster *cluster, size_t rank, const void *order, size_t length) {
    link_send(&cluster->link, (int)rank, CHANNEL_ORDERS, order, length);
}

void cluster_halt(Cluster *cluster, size_t limit) {
    if (limit >= cluster->limit)
        return;
    cluster->limit = limit;
    for (int rank = 1; rank < cluster->link.size; rank++)
        link_send(&cluster->link, rank, CHANNEL_LIMITS, &limit, sizeof limit);
}

static void relay(Cluster *cluster, Errand *errand) {
    Buffer report = {};
    errand->brief(errand);
    double since = runner_clock();
    for (size_t working = errand->ranks - 1; working;) {
        cluster_halt(cluster, errand->limit(errand));
        if (!link_poll(&cluster->link, ANY_RANK, CHANNEL_REPORTS, &report)) {
            link_pause(since);
            continue;
        }
        Cursor bytes = buffer_cursor(&report);
        if (bytes.left)
            errand->hear(errand, &bytes);
        else
            working--;
        since = runner_clock();
    }
    buffer_free(&report);
}

typedef struct Duties {
    Cluster *cluster;
    Errand *errand;
    atomic_uint next;
} Duties;

static void *take_duties(void *context) {
    Duties *duties = context;
    for (unsigned duty = duties->next++; duty < 2; duty = duties->next++)
        if (duty)
            relay(duties->cluster, duties->errand);
        else
            duties->errand->work(duties->errand);
    return NULL;
}

void cluster_run(Cluster *cluster, Errand *errand) {
    cluster_note_busy(cluster, errand->ranks);
    threads_run(2, 2, take_duties, &(Duties){cluster, errand, 0});
}

size_t cluster_busy_count(const Cluster *cluster) {
    return cluster ? cluster->busy_count : 1;
}

void cluster_note_busy(Cluster *cluster, size_t ranks) {
    cluster->busy_count = ranks > cluster->busy_count ? ranks : cluster->busy_count;
}

void *cluster_listen(void *context) {
    Cluster *cluster = context;
    Buffer message = {};
    for (;;) {
        link_receive(&cluster->link, 0, CHANNEL_LIMITS, &message);
        if (!message.length)
            break;
        size_t limit = 0;
        Cursor bytes = buffer_cursor(&message);
        CURSOR_GET(&bytes, limit);
        cluster->limit = limit;
        if (!limit)
            cluster->stop = true;
    }
    buffer_free(&message);
    return NULL;
}

bool cluster_await_order(Cluster *cluster, Buffer *order) {
    link_receive(&cluster->link, 0, CHANNEL_ORDERS, order);
    return order->length;
}

void cluster_report(Cluster *cluster, const Buffer *report) {
    link_send(&cluster->link, 0, CHANNEL_REPORTS, report->bytes, report->length);
}

void cluster_report_done(Cluster *cluster) {
    link_send(&cluster->link, 0, CHANNEL_REPORTS, "", 0);
}

atomic_size_t *cluster_limit(Cluster *cluster) {
    return &cluster->limit;
}

const atomic_bool *cluster_stop(const Cluster *cluster) {
    return &cluster->stop;
}
