/* Under `ulimit`: small jobs work, and large ones end with a message and leave nothing broken. */
#include "stored.h"

enum { OUT_OF_MEMORY = 3 };

static Shell open_limited(void) {
    Shell shell = shell_open();
    if (strstr(shell_run(&shell, "ASAN_OPTIONS=help=1 prob --version").err, "AddressSanitizer")) {
        shell_close(&shell);
        cr_skip_test("AddressSanitizer needs terabytes of addresses");
    }
    return shell;
}

static bool ran_out(ShellResult result) {
    cr_assert(!result.status || result.status == OUT_OF_MEMORY, "status %d\n%s", result.status, result.err);
    if (result.status)
        EXPECT_HAS(result.err, "error: out of memory: `ulimit` allows this process");
    return result.status;
}

Test(memory, four_chains_give_the_same_draws_under_modest_limits) {
    Shell shell = open_limited();
    shell_succeed(&shell, "prob " REGRESSION " --seed 1 --store free");
    static const char *const LIMITS[] = {"ulimit -v 100000", "ulimit -d 100000", "ulimit -s 64"};
    for (size_t index = 0; index < COUNT_OF(LIMITS); index++) {
        shell_succeed(&shell, "%s; prob " REGRESSION " --seed 1 --threads 4 --store bound", LIMITS[index]);
        expect_same_draws(&shell, "free", "bound");
    }
    shell_succeed(&shell, "ulimit -v 100000; prob " REGRESSION " --chains 40 --threads 40 --draws 500");
    shell_close(&shell);
}

Test(memory, the_deepest_source_runs_on_a_small_stack) {
    Shell shell = shell_open();
    Buffer text = {};
    buffer_append_string(&text, "sample x ~ Normal(0, 1)\npure ");
    for (size_t level = 0; level < 1990; level++)
        buffer_append_string(&text, "- ");
    buffer_append_string(&text, "x\n");
    shell_write(&shell, "m.prob", text.bytes);
    shell_succeed(&shell, "ulimit -s 100; prob m.prob --method nuts --draws 20 && prob fmt m.prob && "
                          "echo :continue | prob repl m.prob");
    buffer_free(&text);
    shell_close(&shell);
}

Test(memory, an_array_that_does_not_fit_gives_advice) {
    Shell shell = open_limited();
    ShellResult result = shell_run(&shell, "ulimit -v 204800; prob eval 'sum(cumsum(ones(100000000)))'");
    cr_expect(ran_out(result));
    EXPECT_HAS(result.err, "200 MiB\n  hint: ");
    cr_expect(ran_out(shell_run(&shell, "ulimit -v 204800; echo 'cumsum(ones(100000000))' | prob repl")));
    shell_close(&shell);
}

Test(memory, a_file_beyond_the_limit_is_refused_unread) {
    Shell shell = open_limited();
    ShellResult result =
        shell_run(&shell, "truncate -s 4097M d.csv; ulimit -v 100000; prob eval 1 --data d=d.csv");
    EXPECT_HAS(result.err, "larger than the limit of 4096 MiB");
    shell_close(&shell);
}

Test(memory, a_line_that_does_not_fit_is_not_the_end_of_a_script) {
    Shell shell = open_limited();
    cr_expect(ran_out(shell_run(&shell, "ulimit -v 50000; prob repl </dev/zero")));
    shell_close(&shell);
}

Test(memory, json_that_does_not_fit_is_not_called_malformed) {
    Shell shell = open_limited();
    shell_succeed(&shell,
                  "{ echo [; yes '{\"a\": \"b\"},' | head -n 300000; echo '{\"a\": \"b\"}]'; } >d.json");
    cr_expect(ran_out(shell_run(&shell, "ulimit -v 60000; prob eval 1 --data d=d.json")));
    shell_close(&shell);
}

/* With this seed it asks for too much after many draws, in the middle of a write to the store. */
Test(memory, a_run_that_runs_out_leaves_the_store_whole_and_resumes, .timeout = 120) {
    Shell shell = open_limited();
    shell_write(&shell, "m.prob",
                "sample x[0..50] ~ Normal(0, 1)\n"
                "sample rare ~ Bernoulli(0.0001)\n"
                "pure if rare then sum(cumsum(ones(10000000))) else 0\n");
    shell_succeed(&shell, "prob prior m.prob --seed 1 --chains 2 --draws 20000 --store whole && "
                          "prob examples/coin.prob --store m.trace && cp m.trace before");
    for (size_t round = 0; round < 2; round++) {
        const char *words =
            round ? "resume m.trace --run 2 --draws 20000" : "prior m.prob --seed 1 --chains 2 --draws 20000";
        if (round)
            shell_succeed(&shell, "cp before m.trace && prob prior m.prob --seed 1 --chains 2 --draws 10");
        ShellResult result = shell_run(&shell, "ulimit -v 100000; prob %s", words);
        cr_expect(ran_out(result));
        EXPECT_HAS(result.err, "what m.trace holds");
        shell_succeed(&shell, "test ! -e m.trace-journal");
        expect_same_draws(&shell, "m.trace --run 1", "before");
    }
    shell_succeed(&shell, "prob resume m.trace --run 2 --draws 20000");
    expect_same_draws(&shell, "m.trace --run 2", "whole");
    cr_expect(
        ran_out(shell_run(&shell, "ulimit -v 100000; prob prior m.prob --seed 1 --draws 20000 --store new")));
    shell_succeed(&shell, "test ! -e new-journal && { test ! -e new || prob summary new; }");
    shell_close(&shell);
}

Test(memory, no_limit_leaves_half_an_export, .timeout = 120) {
    Shell shell = open_limited();
    shell_write(&shell, "m.prob", "sample x[0..20000] ~ Normal(0, 1)");
    shell_succeed(&shell, "prob prior m.prob --seed 1 --chains 1 --draws 32 && mkdir out");
    static const char *const FORMATS[] = {"csv", "stan-csv"};
    for (size_t format = 0; format < COUNT_OF(FORMATS); format++) {
        size_t failures = 0;
        while (ran_out(shell_run(&shell, "ulimit -v %zu; prob export m.trace --format %s --out out/draws",
                                 22000 + 1000 * failures, FORMATS[format]))) {
            cr_assert_str_empty(shell_succeed(&shell, "ls out").out);
            failures++;
        }
        cr_expect_gt(failures, 0);
        shell_succeed(&shell, "rm -r out/draws");
    }
    shell_close(&shell);
}
