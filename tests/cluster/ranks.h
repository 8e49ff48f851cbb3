/* What the tests under mpirun share. `make test-cluster` names the launcher in $MPIRUN. */
#pragma once

#include "../cli/stored.h"

#include <signal.h>

/* For a shell that the launcher has started. */
#define RANK "${PMI_RANK:-$OMPI_COMM_WORLD_RANK}"

static inline void expect_same_output(ShellResult spread, ShellResult alone, const char *words) {
    cr_expect_eq(spread.status, alone.status, "%s:\n%s", words, spread.err);
    cr_expect_str_eq(spread.out, alone.out, "%s:\n%s\nbut alone:\n%s", words, spread.out, alone.out);
    /* A launcher may add words of its own. */
    const char *found = strstr(spread.err, alone.err);
    cr_expect(found && (!*alone.err || !strstr(found + 1, alone.err)), "%s:\n%s\nbut alone:\n%s", words,
              spread.err, alone.err);
}

/* Runs `prob WORDS` alone and under the launcher, where it gets `option` too. All that they print must agree,
   and so must the draws if there are any, which are left in s.trace. It gives what the ranks printed. */
static inline ShellResult expect_as_alone(Shell *shell, int ranks, const char *words, const char *option) {
    ShellResult alone = shell_run(shell, "rm -f *.trace; prob %s", words);
    bool stored = !shell_run(shell, "mv s.trace alone.trace").status;
    /* Open MPI would give the ranks a terminal, which narrows a table. */
    ShellResult spread = shell_run(
        shell,
        "trap 'cat printed; rm printed' EXIT; $MPIRUN -n %d sh -c 'exec \"$@\" >>printed' - prob %s %s",
        ranks, words, option);
    expect_same_output(spread, alone, words);
    if (stored && !alone.status)
        expect_same_draws(shell, "s.trace", "alone.trace");
    cr_expect_eq(stored, !shell_run(shell, "test -e s.trace").status, "%s", words);
    return spread;
}

/* Each rank leaves its process's number in pid.RANK. */
static inline pid_t start_ranks(Shell *shell, int ranks, const char *words) {
    Buffer command = {};
    buffer_format(&command, "exec $MPIRUN -n %d sh -c 'echo $$ >pid." RANK "; exec prob %s' >told 2>&1",
                  ranks, words);
    pid_t launcher = shell_start(shell, command.bytes, NULL);
    buffer_free(&command);
    return launcher;
}

/* Finishes the partial run in s.trace a little beyond its longest chain, and compares it with an unbroken
 * one. */
static inline void expect_resumed(Shell *shell, const char *launcher, const char *option, const char *words) {
    cr_assert(!is_complete(prob_json(shell, "summary s.trace")));
    ShellResult longest = shell_succeed(
        shell,
        "prob export s.trace | awk -F, 'NR > 1 && ++n[$1] > most { most = n[$1] } END { print most + 20 }'");
    long draws = strtol(longest.out, NULL, 10);
    shell_succeed(shell, "%s prob resume s.trace --draws %ld %s", launcher, draws, option);
    cr_expect(is_complete(prob_json(shell, "summary s.trace")));
    shell_succeed(shell, "rm -f whole.trace; prob %s --draws %ld --store whole.trace", words, draws);
    expect_same_draws(shell, "s.trace --run 1", "whole.trace --run 1");
}
