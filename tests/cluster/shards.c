/* --shard gives what one process gives. */
#include "ranks.h"

TestSuite(shards, .timeout = 300);

#define PLATE "run plate.prob --data plate.csv --seed 4"
#define BRIEF " --chains 2 --warmup 40 --draws 30 --store s.trace"

static Shell open_plate(void) {
    Shell shell = shell_open();
    shell_succeed(&shell, "seq 120000 | awk 'BEGIN { print \"x,g,y\" } { x = sin($1); g = $1 %% 12; "
                          "print x \",\" g \",\" (x + g / 9 > 3 * cos($1 * $1)) }' >plate.csv");
    shell_write(&shell, "plate.prob",
                "data x, y\nsample a ~ Normal(0, 1)\nsample b ~ Normal(0, 1)\n"
                "observe y ~ Bernoulli(inv_logit(a + b * x))\n");
    shell_write(
        &shell, "groups.prob",
        "data x, g, y\nsample s ~ HalfNormal(1)\nsample a[0..12] ~ Normal(0, s)\nsample b ~ Normal(0, 1)\n"
        "observe y ~ Bernoulli(inv_logit(a[g] + b * x))\n");
    shell_write(&shell, "wide.prob",
                "data x\nsample a[0..20000] ~ Normal(0, 1)\n"
                "observe x ~ Cauchy(tanh(a[(0..len(x)) // 6] + x), 1)\n");
    shell_write(&shell, "invalid.prob",
                "data x\nsample s ~ Normal(1, 0.1)\nobserve x ~ Laplace(0, s + 0.99 * x)\n");
    return shell;
}

Test(shards, every_rank_takes_a_part_and_the_bits_are_the_same) {
    static const struct {
        int ranks;
        const char *words;
    } CASES[] = {
        {2, PLATE BRIEF},
        {4, PLATE BRIEF},
        {3, PLATE " --chains 1 --warmup 40 --draws 30 --until-ess 60 --threads 2 --store s.trace"},
        {2, "run groups.prob --data plate.csv --seed 4 --max-depth 4" BRIEF},
        {2, "run invalid.prob --data plate.csv --seed 4 --max-depth 4" BRIEF},
        {2, "run wide.prob --data plate.csv --seed 4 --max-depth 2 --chains 1 --warmup 10 --draws 5 --store "
            "s.trace"},
        {2, PLATE " --method laplace --draws 50 --store s.trace"},
        {4, PLATE " --method map --store s.trace"},
    };
    Shell shell = open_plate();
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        ShellResult result = expect_as_alone(&shell, CASES[index].ranks, CASES[index].words, "--shard");
        cr_expect_eq(result.status, 0, "%s:\n%s", CASES[index].words, result.err);
        EXPECT_LACKS(result.err, "there was work for only");
    }
    shell_close(&shell);
}

Test(shards, with_nothing_to_share_it_says_so) {
    Shell shell = shell_open();
    write_varying_model(&shell);
    EXPECT_HAS(expect_as_alone(&shell, 2, "run " REGRESSION " --seed 1 --store s.trace", "--shard").err,
               "only 1 of the 2 ranks; --shard splits only");
    EXPECT_HAS(expect_as_alone(&shell, 4, "run varying.prob --seed 1 --store s.trace", "--shard").err,
               "only 1 of the 4 ranks");
    EXPECT_HAS(shell_succeed(&shell, "prob varying.prob --shard").err, "--shard changes nothing");
    shell_write(&shell, "shape.prob", "sample x ~ Normal(0, 1)\nobserve [1, 2] ~ Normal([x, x, x], 1)\n");
    cr_expect_eq(expect_as_alone(&shell, 2, "run shape.prob", "--shard").status, 1);
    shell_close(&shell);
}

Test(shards, a_run_that_is_interrupted_or_loses_a_rank_is_resumed) {
    static const char *const BLOWS[] = {"kill -INT $(cat pid.*)", "kill -KILL $(cat pid.1)"};
    Shell shell = open_plate();
    for (size_t index = 0; index < COUNT_OF(BLOWS); index++) {
        shell_succeed(&shell, "rm -f s.trace");
        pid_t launcher =
            start_ranks(&shell, 2, PLATE " --chains 2 --warmup 40 --draws 1e7 --shard --store s.trace");
        await_run(&shell, "s.trace");
        shell_succeed(&shell, "%s", BLOWS[index]);
        int status = shell_finish(&shell, launcher).status;
        cr_expect(index ? status : status == 130, "status %d", status);
        expect_resumed(&shell, index ? "$MPIRUN -n 2" : "$MPIRUN -n 4", index ? "" : "--shard",
                       PLATE " --chains 2 --warmup 40");
    }
    cr_expect_str_empty(shell_succeed(&shell, "$MPIRUN -n 2 prob verify s.trace --shard").err);
    shell_close(&shell);
}
