/* Faults as a user meets them. tests/store has those that need no command line. */
#include "infer/runner.h"
#include "stored.h"

#include <signal.h>
#include <unistd.h>

TestSuite(faults, .timeout = 240);

/* True if it was still running. */
static bool kill_after(Shell *shell, pid_t process, uint64_t trial, double longest_seconds) {
    usleep((useconds_t)(longest_seconds * (double)(hash_combine(trial, 9) % 1000000)));
    kill(process, SIGKILL);
    return shell_finish(shell, process).status == 128 + SIGKILL;
}

/* A short run or extension is killed anywhere in its life, its commit included. */
Test(faults, a_hundred_kills_spare_earlier_runs_and_leave_no_half_of_one) {
    static const char *const VICTIMS[] = {"exec prob " REGRESSION " --seed 2 --store a.trace",
                                          "exec prob resume a.trace --run 2 --draws 2000",
                                          "exec prob runs a.trace --delete 2"};
    Shell shell = shell_open();
    shell_succeed(
        &shell,
        "prob examples/coin.prob --draws 50 --store base.trace && prob export base.trace --out first.csv");
    shell_succeed(&shell, "prob " REGRESSION " --seed 2 --store base.trace");
    double lives[COUNT_OF(VICTIMS)];
    size_t killed = 0;
    for (size_t trial = 0; trial < 100 + COUNT_OF(VICTIMS); trial++) {
        size_t victim = trial % COUNT_OF(VICTIMS);
        shell_succeed(&shell, "rm -f a.trace-journal && cp base.trace a.trace");
        double start = runner_clock();
        pid_t process = shell_start(&shell, VICTIMS[victim], NULL);
        if (trial == victim) {
            cr_assert_eq(shell_finish(&shell, process).status, 0);
            lives[victim] = runner_clock() - start;
        } else {
            killed += kill_after(&shell, process, trial, lives[victim]);
        }
        shell_succeed(
            &shell,
            "prob export a.trace --run 1 | cmp - first.csv && prob resume a.trace && prob verify a.trace");
    }
    cr_expect_gt(killed, 0);
    shell_close(&shell);
}

static void kill_and_resume(const char *command, uint64_t trial) {
    Shell shell = shell_open();
    write_varying_model(&shell);
    pid_t process = shell_start(&shell, command, NULL);
    await_run(&shell, "a.trace");
    double seen = number_at(prob_json(&shell, "summary a.trace"), "total_draws");
    cr_assert(kill_after(&shell, process, trial, 0.2));
    json_t *summary = prob_json(&shell, "summary a.trace");
    cr_expect(!is_complete(summary));
    cr_expect_geq(number_at(summary, "total_draws"), seen);
    shell_succeed(&shell, "prob resume a.trace --draws %.0f", number_at(summary, "total_draws") + 5);
    expect_verified(&shell, "a.trace");
    shell_close(&shell);
}

Test(faults, a_killed_nuts_run_resumes_with_the_same_bits) {
    kill_and_resume("exec prob " REGRESSION " --chains 1 --thin 100 --draws 1e7 --store a.trace", 1);
}

Test(faults, a_killed_mh_run_resumes_with_the_same_bits) {
    kill_and_resume("exec prob varying.prob --chains 1 --thin 100 --draws 1e7 --store a.trace", 2);
}

/* The limit on file size stands for a full disk. */
Test(faults, a_store_that_cannot_grow_keeps_its_runs_and_names_the_cause) {
    Shell shell = shell_open();
    shell_succeed(&shell, "prob examples/coin.prob && cp coin.trace before");
    static const char *const GREEDY[] = {
        "examples/coin.prob --draws 100000", "resume coin.trace --draws 100000",
        "examples/coin.prob --draws 14000"}; /* which fails only as it commits */
    for (size_t index = 0; index < COUNT_OF(GREEDY); index++) {
        ShellResult result = shell_run(&shell, "ulimit -f 1000; prob %s", GREEDY[index]);
        cr_expect_eq(result.status, 1);
        EXPECT_HAS(result.err, "coin.trace: File too large");
        EXPECT_LACKS(result.err, "Stored");
    }
    shell_succeed(&shell, "prob resume coin.trace --run 1 --draws 20000 && prob resume before --draws 20000");
    expect_same_draws(&shell, "coin.trace --run 1", "before");
    shell_close(&shell);
}

/* Were it to sample first, it would not end in time. */
#define ENDLESS "examples/coin.prob --draws 1e8 --thin 1e6"

Test(faults, a_read_only_folder_is_refused_before_sampling) {
    Shell shell = shell_open();
    shell_succeed(&shell, "prob examples/coin.prob && cp \"$PROB\" copy && chmod -R a+rX .. && chmod a+w "
                          "coin.trace && chmod a-w .");
    const char *user = geteuid() ? "" : "setpriv --reuid 65534 --regid 65534 --clear-groups";
    static const char *const WRITERS[] = {ENDLESS, "resume coin.trace --draws 1e8",
                                          "runs coin.trace --delete 1"};
    for (size_t index = 0; index < COUNT_OF(WRITERS); index++) {
        ShellResult result = shell_run(&shell, "%s ./copy %s", user, WRITERS[index]);
        cr_expect_eq(result.status, 1);
        EXPECT_HAS(result.err, "its folder is read-only");
    }
    shell_succeed(&shell, "%s ./copy verify coin.trace && chmod u+w .", user);
    shell_close(&shell);
}

Test(faults, runs_that_start_together_all_land_in_one_new_store) {
    Shell shell = shell_open();
    shell_succeed(&shell,
                  "for seed in 1 2 3 4; do prob examples/coin.prob --seed $seed --draws 20000 & done; wait");
    json_t *runs = runs_in(&shell, "coin.trace");
    cr_assert_eq(json_array_size(runs), 4);
    shell_succeed(&shell,
                  "for run in 1 2 3 4; do prob resume coin.trace --run $run --draws 30000 & done; wait");
    runs = runs_in(&shell, "coin.trace");
    double seeds = 0;
    for (size_t index = 0; index < 4; index++) {
        seeds += exp2(number_at(json_array_get(runs, index), "seed"));
        cr_expect_eq(number_at(json_array_get(runs, index), "total_draws"), 120000);
        shell_succeed(&shell, "prob verify coin.trace --run %zu", index + 1);
    }
    cr_expect_eq(seeds, 2 + 4 + 8 + 16);
    shell_close(&shell);
}

Test(faults, a_bad_store_is_named_for_what_it_is_and_left_as_it_was) {
    static const Refusal HARMS[] = {
        {"head -c 40000 coin.trace >bad", "truncated"},
        {"cp examples/pooling.csv bad", "not a Prob trace store"},
        {"cp coin.trace bad && printf '\\2' | dd of=bad bs=1 seek=63 conv=notrunc", "newer version"},
    };
    static const char *const USES[] = {"runs", "runs --delete 1", "verify", "resume", (ENDLESS " --store")};
    Shell shell = shell_open();
    shell_succeed(&shell, "prob examples/coin.prob");
    for (const Refusal *harm = HARMS; harm < HARMS + COUNT_OF(HARMS); harm++) {
        shell_succeed(&shell, "%s && cp bad before", harm->words);
        for (size_t use = 0; use < COUNT_OF(USES); use++) {
            char words[96];
            snprintf(words, sizeof words, "%s bad", USES[use]);
            expect_refusals(&shell, 1, &(Refusal){words, harm->mention}, 1);
        }
        shell_succeed(&shell, "cmp bad before");
    }
    shell_close(&shell);
}

Test(faults, a_corrupt_run_is_listed_and_can_be_deleted_without_harm_to_the_others) {
    Shell shell = shell_open();
    shell_succeed(&shell,
                  "cp examples/coin.prob marked.prob && prob marked.prob --store a.trace && "
                  "prob examples/coin.prob --store a.trace && LC_ALL=C sed -i s/marked/market/g a.trace");
    expect_refusals(&shell, 1, &(Refusal){"verify a.trace --run 1", "is corrupt"}, 1);
    ShellResult listed = shell_succeed(&shell, "prob runs a.trace");
    EXPECT_HAS(listed.out, "unreadable");
    EXPECT_HAS(listed.err, "is corrupt");
    EXPECT_LACKS(shell_succeed(&shell, "prob runs a.trace --delete 1").out, "unreadable");
    expect_verified(&shell, "a.trace");
    shell_close(&shell);
}

Test(faults, a_file_name_that_is_not_utf8_still_gives_json_and_html) {
    Shell shell = shell_open();
    shell_succeed(&shell, "cp examples/coin.prob caf\xE9.prob && prob caf\xE9.prob --store a.trace");
    json_t *run = json_array_get(runs_in(&shell, "a.trace"), 0);
    cr_expect_str_eq(json_string_value(json_object_get(run, "model")), "caf\uFFFD.prob");
    shell_succeed(&shell, "prob report a.trace --out a.html && iconv -f UTF-8 -t UTF-8 a.html");
    shell_close(&shell);
}
