/* Finding the other ranks, and making sure that all would compute the same. */
#include "cluster/members.h"
#include "math/instruction_set.h"

#include <limits.h>
#include <sched.h>
#include <string.h>
#include <unistd.h>

#define ALONE_HINT "PROB_MPI=0 lets each process run by itself"

/* By the word of Open MPI, MPICH or Slurm. The shell of `srun --pty` is alone, whatever Slurm counts. */
static long launched_count(void) {
    const char *wanted = getenv("PROB_MPI");
    const char *count = getenv("OMPI_COMM_WORLD_SIZE");
    count = count ? count : getenv("PMI_SIZE");
    count = count || getenv("SLURM_PTY_PORT") ? count : getenv("SLURM_STEP_NUM_TASKS");
    return count && (!wanted || strcmp(wanted, "0") != 0) ? strtol(count, NULL, 10) : 1;
}

static Member describe_self(const char *build, char *const *words) {
    struct {
        char host[HOST_NAME_MAX + 1];
        cpu_set_t cores;
    } seat;
    memset(&seat, 0, sizeof seat);
    gethostname(seat.host, sizeof seat.host);
    sched_getaffinity(0, sizeof seat.cores, &seat.cores);
    Member member = {hash_bytes(build, strlen(build)), .seat = hash_bytes(&seat, sizeof seat),
                     .instructions = instruction_set_best(), .cores = (uint32_t)CPU_COUNT(&seat.cores)};
    for (; *words; words++)
        member.command = hash_combine(member.command, hash_bytes(*words, strlen(*words)));
    return member;
}

static bool check_member(const Member *first, int rank, Error *error) {
    const Member *member = first + rank;
    if (member->instructions != first->instructions) {
        InstructionSet least =
            member->instructions < first->instructions ? member->instructions : first->instructions;
        error_set(error, NO_SPAN, "rank %d has %s kernels and rank 0 has %s, so their bits could differ",
                  rank, instruction_set_name(member->instructions),
                  instruction_set_name(first->instructions));
        return error_hint(error, "set PROB_KERNELS=%s for all ranks", instruction_set_name(least));
    }
    if (member->build != first->build)
        return error_set(error, NO_SPAN, "rank %d runs another build of Prob than rank 0", rank);
    if (member->command == first->command)
        return true;
    error_set(error, NO_SPAN, "rank %d was given another command than rank 0", rank);
    error_hint(error, "the ranks share one job; " ALONE_HINT);
    return error_mark(error, ERROR_USAGE);
}

static bool meet_members(Cluster *cluster, Member self, Error *error) {
    Buffer message = {};
    cluster->members = NEW(Member, (size_t)cluster->link.size);
    cluster->members[0] = self;
    bool alike = true;
    for (int rank = 1; rank < cluster->link.size; rank++) {
        link_receive(&cluster->link, rank, CHANNEL_REPORTS, &message);
        Cursor bytes = buffer_cursor(&message);
        CURSOR_GET(&bytes, cluster->members[rank]);
        alike = alike && check_member(cluster->members, rank, error);
    }
    buffer_free(&message);
    return alike;
}

static bool open_link(Link *link, long launched, Error *error) {
    if (!link_open(link, error))
        return false;
    if (link->size > 1)
        return true;
    link_close(link);
    error_set(error, NO_SPAN, "MPI finds none of the other %ld", launched - 1);
    return error_hint(error, "start them with the launcher of the MPI that Prob was built with");
}

bool cluster_join(Cluster **joined, Phrase (*fingerprint)(void), char *const *words, Error *error) {
    long launched = launched_count();
    if (launched <= 1)
        return true;
    Cluster *cluster = NEW(Cluster, 1);
    if (!open_link(&cluster->link, launched, error)) {
        Error cause = *error;
        free(cluster);
        error_set(error, NO_SPAN, "this is one of %ld processes of a job, but %s", launched, cause.message);
        return error_hint(error, "%s%s" ALONE_HINT, cause.hint, *cause.hint ? "; " : "");
    }
    *joined = cluster;
    cluster->limit = SIZE_MAX;
    cluster->busy_count = 1;
    Member self = describe_self(fingerprint().text, words);
    if (!cluster->link.rank)
        return meet_members(cluster, self, error);
    link_send(&cluster->link, 0, CHANNEL_REPORTS, &self, sizeof self);
    if (pthread_create(&cluster->listener, NULL, cluster_listen, cluster))
        cluster_abort(cluster, "cannot start a thread");
    return true;
}

void cluster_leave(Cluster *cluster) {
    if (!cluster)
        return;
    Link *link = &cluster->link;
    if (link->rank) {
        pthread_join(cluster->listener, NULL);
    } else {
        cluster_halt(cluster, 0);
        for (int rank = 1; rank < link->size; rank++) {
            link_send(link, rank, CHANNEL_LIMITS, "", 0);
            link_send(link, rank, CHANNEL_ORDERS, "", 0);
        }
    }
    link_close(link);
    interner_free(&cluster->texts);
    free(cluster->members);
    free(cluster);
}

size_t cluster_threads(const Cluster *cluster, size_t rank, size_t ranks, size_t wanted) {
    const Member *member = &cluster->members[rank];
    size_t before = 0;
    size_t sharers = 1;
    for (size_t other = 0; other < ranks; other++)
        if (other != rank && cluster->members[other].seat == member->seat) {
            before += other < rank;
            sharers++;
        }
    if (wanted || sharers == 1)
        return wanted;
    size_t share = member->cores / sharers + (before < member->cores % sharers);
    return share ? share : 1;
}
