/* Chains and simulations on several ranks give what one process gives. */
#include "ranks.h"

TestSuite(chains, .timeout = 300);

#define STORED " --seed 3 --store s.trace"

Test(chains, any_count_of_ranks_takes_any_count_of_chains) {
    static const struct {
        int ranks;
        const char *words, *note;
    } CASES[] = {
        {1, "run " REGRESSION STORED, NULL},
        {2, "run " REGRESSION STORED, NULL},
        {4, "run " REGRESSION STORED, NULL},
        {2, "run " REGRESSION STORED " --chains 5 --threads 2 --thin 2 --draws 2500", NULL},
        {4, "run " REGRESSION STORED " --chains 7", NULL},
        {4, "run " REGRESSION STORED " --chains 3", "only 3 of the 4 ranks"},
        {2, "run " REGRESSION STORED " --chains 1", "only 1 of the 2 ranks"},
    };
    Shell shell = shell_open();
    for (size_t index = 0; index < COUNT_OF(CASES); index++) {
        ShellResult result = expect_as_alone(&shell, CASES[index].ranks, CASES[index].words, "");
        cr_expect_eq(result.status, 0);
        if (CASES[index].note)
            EXPECT_HAS(result.err, CASES[index].note);
        else
            EXPECT_LACKS(result.err, "note:");
        expect_verified(&shell, "s.trace");
    }
    shell_close(&shell);
}

Test(chains, every_method_gives_its_draws_findings_and_warnings) {
    static const char *const WORDS[] = {
        "run varying.prob --draws 2100" STORED,
        "prior varying.prob" STORED,
        "run wide.prob --draws 300" STORED,
        "run invalid.prob --method mh" STORED,
        "run stiff.prob --seed 1 --store s.trace",
        "run examples/screening.prob" STORED,
        "run examples/screening.prob --method gibbs" STORED,
        "run examples/pooling.prob --data fields=examples/pooling.csv" STORED,
        "run examples/ab_test.prob --do old.rate=0.1 --given new.rate=0.2" STORED,
        "run examples/coin.prob --set 'flips=[1, 1, 0]' --method smc --chains 3 --particles 300" STORED,
        "run examples/coin.prob --method abc --chains 2 --particles 300" STORED,
        "run " REGRESSION " --method importance --chains 4 --particles 500" STORED,
        "run " REGRESSION " --method smc --particles 300" STORED,
        "run " REGRESSION " --method vi" STORED,
        "run " REGRESSION " --method laplace" STORED,
        "run " REGRESSION " --method map" STORED,
        "run " REGRESSION " --method mh --until-ess 1500" STORED,
    };
    Shell shell = shell_open();
    write_varying_model(&shell);
    shell_write(&shell, "wide.prob", "sample x[0..600] ~ Normal(0, 1)\n");
    shell_write(&shell, "invalid.prob", "sample s ~ Normal(1, 1)\nobserve 0.5 ~ Normal(0, s)\n");
    shell_write(&shell, "stiff.prob", "sample x ~ Normal(0, 1)\nfactor -500 * max(x - 2.2, 0)^2\n");
    for (size_t index = 0; index < COUNT_OF(WORDS); index++)
        cr_expect_eq(expect_as_alone(&shell, index % 3 ? 2 : 4, WORDS[index], "").status, 0, "%s",
                     WORDS[index]);
    shell_close(&shell);
}

Test(chains, a_fresh_seed_is_one_seed_and_the_run_goes_on_with_or_without_ranks) {
    Shell shell = shell_open();
    write_varying_model(&shell);
    ShellResult made =
        shell_succeed(&shell, "$MPIRUN -n 4 prob varying.prob --draws 50 --json --store s.trace");
    shell_succeed(&shell, "prob varying.prob --seed %.0f --draws 400 --store whole.trace && rm varying.prob",
                  number_at(shell_parse(&shell, made.out), "seed"));
    shell_succeed(&shell, "prob resume s.trace --draws 120 && $MPIRUN -n 2 prob resume s.trace --draws 400");
    expect_same_draws(&shell, "s.trace", "whole.trace");
    ShellResult verified = shell_succeed(&shell, "$MPIRUN -n 4 prob verify s.trace");
    cr_expect_str_eq(verified.out, "{\"identical\": true}\n");
    cr_expect_str_empty(verified.err);
    EXPECT_HAS(shell_succeed(&shell, "$MPIRUN -n 2 prob predict s.trace").err, "Stored as run 2 ");
    cr_expect_eq(json_array_size(runs_in(&shell, "s.trace")), 2);
    shell_close(&shell);
}

Test(chains, only_rank_0_reads_files_and_pipes) {
    Shell shell = shell_open();
    shell_write(&shell, "level.prob", "let level = 3\n");
    shell_write(
        &shell, "m.prob",
        "import \"level.prob\"\ndata y\nsample m ~ StudentT(4, level, 1)\nobserve y ~ Normal(m, 1)\n");
    shell_succeed(&shell,
                  "mkdir empty; (echo y; seq -f %%.1f 300000) >long.csv; head -9 long.csv >short.csv");
    static const char *const FEEDS[][3] = {
        {"", "long.csv", "long.csv"},
        {"cat short.csv |", "-", "short.csv"},
        {"mkfifo pipe.csv; cat long.csv >pipe.csv &", "pipe.csv", "long.csv"},
    };
    for (size_t index = 0; index < COUNT_OF(FEEDS); index++) {
        shell_succeed(&shell,
                      "%s $MPIRUN -n 2 sh -c '[ " RANK
                      " = 0 ] || cd empty; exec prob m.prob --data %s --seed 1'",
                      FEEDS[index][0], FEEDS[index][1]);
        shell_succeed(&shell, "prob m.prob --data %s --seed 1 --store alone.trace", FEEDS[index][2]);
        expect_same_draws(&shell, "m.trace", "alone.trace");
    }
    shell_succeed(&shell, "rmdir empty");
    shell_close(&shell);
}

Test(chains, simulations_are_added_up_in_their_order) {
    static const char *const WORDS[] = {
        "sbc examples/coin.prob --method nuts --simulations 41 --seed 1 --json",
        "sbc varying.prob --simulations 20 --seed 2 --threads 2",
        "sbc seldom.prob --simulations 60 --seed 1 --method mh",
        "sbc factor.prob --seed 1",
    };
    Shell shell = shell_open();
    write_varying_model(&shell);
    shell_write(&shell, "seldom.prob",
                "sample x ~ Normal(0, 1)\nobserve 0 ~ Normal(x, 1)\npure [1][if abs(x - 2) < 0.0001 then 1 "
                "else 0]\n");
    shell_write(&shell, "factor.prob", "sample x ~ Normal(0, 1)\nfactor x\n");
    ShellResult results[COUNT_OF(WORDS)];
    for (size_t index = 0; index < COUNT_OF(WORDS); index++)
        results[index] = expect_as_alone(&shell, index % 2 ? 2 : 4, WORDS[index], "");
    EXPECT_HAS(results[0].out, "\"calibrated\": true");
    EXPECT_HAS(results[1].out, "20 simulations");
    EXPECT_HAS(results[2].err, "fits failed");
    EXPECT_HAS(results[3].err, "factor.prob:2:1: error:");
    shell_close(&shell);
}
