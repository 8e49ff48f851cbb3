/* Errors, Ctrl-C and lost ranks. */
#include "math/instruction_set.h"
#include "ranks.h"

TestSuite(faults, .timeout = 300);

#define LONG_RUN "run " REGRESSION " --seed 2 --thin 400"

Test(faults, an_error_on_rank_0_is_told_once_with_its_status) {
    Shell shell = shell_open();
    shell_write(&shell, "typo.prob", "sample x ~ Normal(0, 1\n");
    shell_write(&shell, "shape.prob", "sample x ~ Normal(0, 1)\nobserve [1, 2] ~ Normal([x, x, x], 1)\n");
    cr_expect_eq(expect_as_alone(&shell, 2, "run examples/coin.prob --chians 2", "").status, 2);
    cr_expect_eq(expect_as_alone(&shell, 2, "run typo.prob --store s.trace", "").status, 1);
    cr_expect_eq(expect_as_alone(&shell, 4, "run shape.prob --store s.trace", "").status, 1);
    cr_expect_eq(expect_as_alone(&shell, 2, "run examples/coin.prob --store none/s.trace", "").status, 1);
    shell_close(&shell);
}

/* Each model fails in few of its runs. The second has an error with two places, in two files. */
Test(faults, an_error_on_another_rank_keeps_its_place) {
    static const char *const MODELS[][2] = {
        {"sample x ~ Normal(0, 1)\npure [1][if x > 3.4 then 1 else 0]\n", "m.prob:2:"},
        {"import gp\nsample x ~ Normal(0, 1)\npure distances(if x > 3.4 then \"far\" else [1, 2])[0, 1]\n",
         "note: in the standard library"},
    };
    Shell shell = shell_open();
    for (size_t index = 0; index < COUNT_OF(MODELS); index++) {
        shell_write(&shell, "m.prob", MODELS[index][0]);
        ShellResult seed = shell_succeed(
            &shell, "for seed in $(seq 200); do set -- prob prior m.prob --no-store --seed $seed; "
                    "if $@ --chains 1 >log 2>&1 && ! $@ >log 2>&1; then printf $seed; exit; fi; done; cat "
                    "log >&2; exit 1");
        Buffer words = {};
        buffer_format(&words, "prior m.prob --store s.trace --seed %s", seed.out);
        ShellResult result = expect_as_alone(&shell, 4, words.bytes, "");
        cr_expect_eq(result.status, 1);
        EXPECT_HAS(result.err, MODELS[index][1]);
        expect_verified(&shell, "s.trace");
        buffer_free(&words);
    }
    shell_close(&shell);
}

Test(faults, ranks_that_would_compute_different_things_are_refused) {
    Shell shell = shell_open();
    ShellResult result =
        shell_run(&shell, "$MPIRUN -n 2 sh -c 'exec prob examples/coin.prob --seed " RANK "'");
    cr_expect_eq(result.status, 2);
    EXPECT_HAS(result.err, "rank 1 was given another command");
    shell_succeed(&shell, "! test -e coin.trace");
    shell_succeed(&shell, "$MPIRUN -n 2 sh -c 'PROB_MPI=0 prob examples/coin.prob --store " RANK
                          ".trace' && ls 0.trace 1.trace");
    if (instruction_set_best() != INSTRUCTIONS_PORTABLE) {
        result = shell_run(&shell, "$MPIRUN -n 2 sh -c '[ " RANK
                                   " = 0 ] || export PROB_KERNELS=portable; exec prob examples/coin.prob'");
        cr_expect_eq(result.status, 1);
        EXPECT_HAS(result.err, "set PROB_KERNELS=portable for all ranks");
    }
    result = shell_run(&shell, "SLURM_STEP_NUM_TASKS=3 prob examples/coin.prob");
    cr_expect_eq(result.status, 1);
    EXPECT_HAS(result.err, "one of 3 processes of a job, but MPI finds none");
    shell_close(&shell);
}

Test(faults, ctrl_c_stops_all_ranks_and_keeps_their_draws) {
    Shell shell = shell_open();
    pid_t launcher = start_ranks(&shell, 2, LONG_RUN " --draws 1e7 --store s.trace");
    await_run(&shell, "s.trace");
    shell_succeed(&shell, "kill -INT $(cat pid.*)");
    cr_expect_eq(shell_finish(&shell, launcher).status, 130);
    EXPECT_HAS(shell_succeed(&shell, "cat told").out, "To go on: prob resume s.trace --run 1");
    shell_succeed(&shell, "$MPIRUN -n 4 prob verify s.trace");
    expect_resumed(&shell, "$MPIRUN -n 4", "", LONG_RUN);
    shell_close(&shell);
}

Test(faults, ctrl_c_stops_a_calibration) {
    Shell shell = shell_open();
    pid_t launcher = start_ranks(&shell, 2, "sbc " REGRESSION " --simulations 1000000");
    /* Half a second of work takes it well past its start. */
    shell_succeed(&shell,
                  "until [ \"$(cut -d' ' -f14 /proc/$(cat pid.0)/stat)\" -gt 50 ]; do sleep 0.05; done; "
                  "kill -INT $(cat pid.*)");
    cr_expect_eq(shell_finish(&shell, launcher).status, 130);
    EXPECT_HAS(shell_succeed(&shell, "cat told").out, "interrupted");
    shell_close(&shell);
}

Test(faults, a_lost_rank_leaves_a_run_that_resume_finishes) {
    static const struct {
        int ranks, lost;
        const char *launcher;
    } CASES[] = {{4, 2, "$MPIRUN -n 2"}, {2, 1, ""}, {2, 0, "$MPIRUN -n 4"}};
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        Shell shell = shell_open();
        pid_t launcher = start_ranks(&shell, CASES[index].ranks, LONG_RUN " --draws 1e7 --store s.trace");
        await_run(&shell, "s.trace");
        shell_succeed(&shell, "kill -KILL $(cat pid.%d)", CASES[index].lost);
        cr_expect_neq(shell_finish(&shell, launcher).status, 0);
        expect_resumed(&shell, CASES[index].launcher, "", LONG_RUN);
        shell_close(&shell);
    }
}

/* In ticks of a hundredth of a second. */
static long processor_time(Shell *shell, int rank) {
    return strtol(shell_succeed(shell, "awk '{ print $14 + $15 }' /proc/$(cat pid.%d)/stat", rank).out, NULL,
                  10);
}

Test(faults, a_rank_that_waits_does_not_spin) {
    Shell shell = shell_open();
    pid_t launcher = start_ranks(&shell, 2, LONG_RUN " --chains 1 --draws 1e7 --store s.trace");
    await_run(&shell, "s.trace");
    long working = processor_time(&shell, 0);
    long waiting = processor_time(&shell, 1);
    while (processor_time(&shell, 0) < working + 100)
        shell_succeed(&shell, "sleep 0.1");
    cr_expect_lt(processor_time(&shell, 1) - waiting, 30);
    shell_succeed(&shell, "kill -INT $(cat pid.0)");
    cr_expect_eq(shell_finish(&shell, launcher).status, 130);
    shell_close(&shell);
}
