#include "cluster/link.h"

#include "cluster/cluster.h"
#include "infer/runner.h"

#include <dlfcn.h>
#include <limits.h>
#include <math.h>
#include <sched.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

/* A message ends with its first piece that is shorter. A piece moves before either side has begun to sleep.
 */
enum { PIECE_BYTES = 1 << 20 };

/* A short wait only yields. A longer one sleeps for a share of itself, and so is lengthened by no more. */
static const double WAKEFUL_SECONDS = 2e-4, SLEEP_SHARE = 1.0 / 16, LONGEST_SLEEP = 0.02;

/* Beside the program where it was built, or in lib/prob where it was installed. */
static bool find_library(Buffer *path, Error *error) {
    static const char *const PLACES[] = {"", "../lib/prob/"};
    char program[PATH_MAX] = "";
    const char *name = realpath("/proc/self/exe", program) ? basename(program) : program;
    for (size_t index = 0; index < COUNT_OF(PLACES); index++) {
        buffer_truncate(path, 0);
        buffer_format(path, "%.*s%sprob-mpi.so", (int)(name - program), program, PLACES[index]);
        if (*program && !access(path->bytes, F_OK))
            return true;
    }
    error_set(error, NO_SPAN, "this Prob was built without MPI");
    return error_hint(error, "`make mpi` adds it");
}

bool cluster_check_built(Error *error) {
    Buffer path = {};
    bool found = find_library(&path, error);
    buffer_free(&path);
    return found;
}

/* It is never unloaded, and Open MPI's own plug-ins need its symbols. */
static const Transport *load_transport(Error *error) {
    Buffer path = {};
    const Transport *transport = NULL;
    if (find_library(&path, error)) {
        void *library = dlopen(path.bytes, RTLD_NOW | RTLD_GLOBAL);
        transport = library ? dlsym(library, TRANSPORT_SYMBOL) : NULL;
        if (!transport) {
            error_set(error, NO_SPAN, "MPI cannot be loaded: %s", dlerror());
            error_hint(error, "load the MPI that Prob was built with, or run `make mpi` again");
        }
    }
    buffer_free(&path);
    return transport;
}

bool link_open(Link *link, Error *error) {
    *link = (Link){load_transport(error), .calling = PTHREAD_MUTEX_INITIALIZER,
                   .sending = PTHREAD_MUTEX_INITIALIZER};
    if (!link->transport)
        return false;
    /* MPI's threads inherit the mask, so Ctrl-C never falls to them. */
    sigset_t blocked;
    sigset_t before;
    sigemptyset(&blocked);
    sigaddset(&blocked, SIGINT);
    pthread_sigmask(SIG_BLOCK, &blocked, &before);
    bool opened = link->transport->open(&link->rank, &link->size);
    if (!link->rank) /* it alone decides when to stop */
        pthread_sigmask(SIG_SETMASK, &before, NULL);
    if (!opened)
        link_close(link);
    return opened || error_set(error, NO_SPAN, "this MPI was built without support for threads");
}

void link_close(Link *link) {
    link->transport->close();
}

void link_pause(double since) {
    double waited = runner_clock() - since;
    if (waited < WAKEFUL_SECONDS)
        sched_yield();
    else
        usleep((useconds_t)(1e6 * fmin(SLEEP_SHARE * waited, LONGEST_SLEEP)));
}

static bool is_done(Link *link, Transfer *transfer) {
    pthread_mutex_lock(&link->calling);
    bool done = link->transport->is_done(transfer);
    pthread_mutex_unlock(&link->calling);
    return done;
}

void link_finish(Link *link, Transfer *transfer) {
    for (double since = runner_clock(); !is_done(link, transfer);)
        link_pause(since);
}

void link_drive(Link *link, Transfer *transfer) {
    while (!is_done(link, transfer))
        sched_yield();
}

void link_send(Link *link, int to, Channel channel, const void *bytes, size_t length) {
    pthread_mutex_lock(&link->sending);
    for (size_t start = 0; start <= length; start += PIECE_BYTES) {
        Transfer transfer;
        size_t piece = length - start < PIECE_BYTES ? length - start : PIECE_BYTES;
        pthread_mutex_lock(&link->calling);
        link->transport->send(&transfer, (const char *)bytes + start, (int)piece, to, (int)channel);
        pthread_mutex_unlock(&link->calling);
        link_finish(link, &transfer);
    }
    pthread_mutex_unlock(&link->sending);
}

/* Appends a piece, if one is waiting, and gives its length. */
static bool take_piece(Link *link, int *from, Channel channel, Buffer *message, int *length) {
    Transfer transfer;
    pthread_mutex_lock(&link->calling);
    char *piece = link->transport->probe(from, (int)channel, length) ? NEW(char, (size_t)*length) : NULL;
    if (piece)
        link->transport->receive(&transfer, piece, *length, *from, (int)channel);
    pthread_mutex_unlock(&link->calling);
    if (!piece)
        return false;
    link_finish(link, &transfer);
    buffer_append(message, piece, (size_t)*length);
    free(piece);
    return true;
}

bool link_poll(Link *link, int from, Channel channel, Buffer *message) {
    int length = 0;
    buffer_truncate(message, 0);
    if (!take_piece(link, &from, channel, message, &length))
        return false;
    while (length == PIECE_BYTES)
        for (double since = runner_clock(); !take_piece(link, &from, channel, message, &length);)
            link_pause(since);
    return true;
}

void link_receive(Link *link, int from, Channel channel, Buffer *message) {
    for (double since = runner_clock(); !link_poll(link, from, channel, message);)
        link_pause(since);
}
