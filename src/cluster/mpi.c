/* The whole of prob-mpi.so, which `make mpi` builds. */
#include "cluster/transport.h"

#include <mpi.h>
#include <stdlib.h>

static_assert(sizeof(MPI_Request) <= sizeof(Transfer), "a request fits in a transfer");

static bool open_world(int *rank, int *size) {
    int level = MPI_THREAD_SINGLE;
    MPI_Init_thread(NULL, NULL, MPI_THREAD_SERIALIZED, &level);
    MPI_Comm_rank(MPI_COMM_WORLD, rank);
    MPI_Comm_size(MPI_COMM_WORLD, size);
    return level >= MPI_THREAD_SERIALIZED;
}

static void close_world(void) {
    MPI_Finalize();
}

static void abort_world(void) {
    MPI_Abort(MPI_COMM_WORLD, EXIT_FAILURE);
}

static void start_send(Transfer *transfer, const void *bytes, int length, int to, int tag) {
    MPI_Isend(bytes, length, MPI_BYTE, to, tag, MPI_COMM_WORLD, (MPI_Request *)transfer);
}

static bool probe(int *from, int tag, int *length) {
    int found = 0;
    MPI_Status status;
    MPI_Iprobe(*from == ANY_RANK ? MPI_ANY_SOURCE : *from, tag, MPI_COMM_WORLD, &found, &status);
    if (found) {
        *from = status.MPI_SOURCE;
        MPI_Get_count(&status, MPI_BYTE, length);
    }
    return found;
}

static void start_receive(Transfer *transfer, void *bytes, int length, int from, int tag) {
    MPI_Irecv(bytes, length, MPI_BYTE, from, tag, MPI_COMM_WORLD, (MPI_Request *)transfer);
}

// NOLINTBEGIN(performance-no-int-to-ptr): MPI_IN_PLACE is one
static void start_maximize(Transfer *transfer, int64_t *numbers, int count) {
    MPI_Iallreduce(MPI_IN_PLACE, numbers, count, MPI_INT64_T, MPI_MAX, MPI_COMM_WORLD,
                   (MPI_Request *)transfer);
}

static void start_gather(Transfer *transfer, double *numbers, const int *counts, const int *starts) {
    MPI_Iallgatherv(MPI_IN_PLACE, 0, MPI_DOUBLE, numbers, counts, starts, MPI_DOUBLE, MPI_COMM_WORLD,
                    (MPI_Request *)transfer);
}
// NOLINTEND(performance-no-int-to-ptr)

static bool is_done(Transfer *transfer) {
    int done = 0;
    MPI_Status status;
    MPI_Test((MPI_Request *)transfer, &done, &status);
    return done;
}

const Transport TRANSPORT __asm__(TRANSPORT_SYMBOL) = {open_world,     close_world,  abort_world,
                                                       start_send,     probe,        start_receive,
                                                       start_maximize, start_gather, is_done};
