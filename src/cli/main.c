#include "base/version.h"
#include "cli/cli.h"
#include "cli/process.h"
#include "workflow/fingerprint.h"
#include "workflow/orders.h"

#include <errno.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { EXIT_FAULT = 1, EXIT_USAGE = 2, EXIT_OUT_OF_MEMORY = 3, EXIT_INTERRUPTED = 130 };

static bool refuse_command(const Suggestion *nearest, Error *error) {
    const char *word = nearest->word;
    error_set(error, NO_SPAN, "there is no command `%s`", word);
    if (*word == '-')
        error_hint(error, "options go after the command, as in `prob run MODEL --seed 1`; see `prob --help`");
    else if (!access(word, F_OK))
        error_hint(error, "for a model, try `prob run %s`; for a store, `prob summary %s`", word, word);
    else if (nearest->best)
        error_hint(error, "did you mean `prob %s`?", nearest->best);
    else
        error_hint(error, "`prob --help` lists the commands");
    return error_mark(error, ERROR_USAGE);
}

static bool run_command(Invocation *call, const Command *command, char *const *words, Error *error) {
    if (!arguments_parse(&call->arguments, &command->grammar, words, error))
        return false;
    if (call->arguments.wants_help) {
        help_print_command(stdout, command);
        return true;
    }
    call->operand = call->arguments.operands.count ? call->arguments.operands.items[0] : NULL;
    call->options = call->arguments.options;
    if (call->options[OPTION_SHARD].given && !cluster_check_built(error)) {
        error_set(error, NO_SPAN, "--shard needs a cluster, but %s", error->message);
        return error_hint(error,
                          "`make mpi` adds it; on one machine, threads share a large plate with no option");
    }
    return command->run(call, error);
}

static bool dispatch(Invocation *call, char *const *words, Error *error) {
    if (!*words)
        return run_command(call, &COMMAND_REPL, words, error);
    if (!strcmp(*words, "--help") || !strcmp(*words, "-h"))
        return run_command(call, &COMMAND_HELP, words + 1, error);
    if (!strcmp(*words, "--version")) {
        puts("prob " PROB_VERSION);
        return true;
    }
    if (**words != '-' && path_is_model(*words))
        return run_command(call, &COMMAND_RUN, words, error);
    Suggestion nearest = {.word = *words};
    const Command *command = command_find(&nearest);
    return command ? run_command(call, command, words + 1, error) : refuse_command(&nearest, error);
}

static bool finish_output(Error *error) {
    errno = 0;
    if (!fflush(stdout) && !ferror(stdout))
        return true;
    return error_set(error, NO_SPAN, "cannot write to standard output%s%s", errno ? ": " : "",
                     errno ? strerror(errno) : "");
}

static void note_idle_ranks(const Invocation *call) {
    size_t size = cluster_size(call->cluster);
    size_t busy = cluster_busy_count(call->cluster);
    bool shards = call->arguments.options[OPTION_SHARD].given;
    if (busy < size)
        fprintf(stderr, "note: there was work for only %zu of the %zu ranks; %s\n", busy, size,
                shards ? "--shard splits only the gradient of a large plate"
                       : "each takes whole chains or simulations");
    else if (shards && size == 1)
        fputs("note: --shard changes nothing without mpirun and several ranks\n", stderr);
}

static bool take_part(Invocation *call, char *const *words, Error *error) {
    if (!cluster_join(&call->cluster, fingerprint_here, words, error))
        return false;
    if (cluster_rank(call->cluster)) {
        worker_serve(call->cluster);
        return true;
    }
    if (!dispatch(call, words, error) || !finish_output(error))
        return false;
    if (!call->interrupt.raised)
        note_idle_ranks(call);
    return true;
}

/* All that main owns. */
typedef struct Launch {
    char *const *words;
    Invocation call;
    int status;
} Launch;

static void end_without_memory(void *context) {
    const Launch *launch = context;
    const char *store = launch->call.store ? store_path(launch->call.store) : NULL;
    size_t allowed = memory_allowed();
    flockfile(stderr); /* for good, so that no progress bar follows */
    fprintf(stderr, "%serror: out of memory", isatty(STDERR_FILENO) ? "\r\033[K" : "");
    if (launch->call.cluster)
        fprintf(stderr, " on rank %zu", cluster_rank(launch->call.cluster));
    if (allowed != SIZE_MAX)
        fprintf(stderr, ": `ulimit` allows this process %zu MiB", allowed >> 20);
    fputs("\n  hint: look for a recursion or loop that does not end; or allow more memory, or try less data, "
          "or fewer --threads or --draws\n",
          stderr);
    if (store && !access(store, F_OK))
        fprintf(stderr, "  hint: `prob runs` lists what %s holds, and `prob resume` finishes a partial run\n",
                store);
    _exit(EXIT_OUT_OF_MEMORY);
}

static void *perform(void *context) {
    Launch *launch = context;
    Invocation *call = &launch->call;
    Error error = {};
    if (!take_part(call, launch->words, &error)) {
        error_print(stderr, "error", &error);
        launch->status = error.kind == ERROR_USAGE ? EXIT_USAGE : EXIT_FAULT;
    }
    if (call->has_reported_failure)
        launch->status = EXIT_FAULT;
    invocation_close(call);
    cluster_leave(call->cluster);
    return NULL;
}

int main(int count, char **words) {
    setvbuf(stderr, NULL, _IOLBF, BUFSIZ);
    /* Only for the widths of characters, in text that is always UTF-8. */
    setlocale(LC_CTYPE, "C.UTF-8");
    signal(SIGXFSZ, SIG_IGN); /* a limit on file size then gives an error with its cause */
    Launch launch = {.words = words + (count > 0)};
    Rescue ending;
    rescue_add(&ending, end_without_memory, &launch);
    process_run(perform, &launch);
    rescue_remove(&ending);
    return launch.call.interrupt.raised ? EXIT_INTERRUPTED : launch.status;
}
