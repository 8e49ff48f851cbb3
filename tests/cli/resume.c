/* `prob runs`, `prob verify`, `prob resume` and --until-ess. */
#include "store/database.h"
#include "stored.h"

#include <signal.h>

TestSuite(resume, .timeout = 120);

Test(resume, an_extended_run_is_the_longer_run_on_any_threads) {
    static const char *const COMMANDS[] = {"run " REGRESSION,
                                           "run " REGRESSION " --method mh --thin 3",
                                           "run varying.prob",
                                           "run examples/screening.prob",
                                           "run examples/screening.prob --method gibbs",
                                           "prior varying.prob",
                                           "run examples/ab_test.prob --do old.rate=0.1"};
    for (size_t index = 0; index < COUNT_OF(COMMANDS); index++) {
        Shell shell = shell_open();
        write_varying_model(&shell);
        shell_succeed(&shell, "prob %s --seed 5 --draws 300 --store whole.trace", COMMANDS[index]);
        shell_succeed(&shell, "prob %s --seed 5 --draws 7 --store cut.trace && rm -r examples *.prob",
                      COMMANDS[index]);
        shell_succeed(&shell, "prob resume cut.trace --draws 120 --threads 3");
        json_t *resumed = prob_json(&shell, "resume cut.trace --draws 300 --threads 1");
        json_t *whole = prob_json(&shell, "summary whole.trace");
        json_object_del(resumed, "seconds");
        json_object_del(whole, "seconds");
        cr_expect(json_equal(resumed, whole), "%s", COMMANDS[index]);
        expect_same_draws(&shell, "cut.trace", "whole.trace");
        expect_verified(&shell, "cut.trace --threads 2");
        shell_close(&shell);
    }
}

Test(resume, never_drops_a_draw_and_leaves_a_complete_run_alone) {
    Shell shell = shell_open();
    shell_succeed(&shell, "prob examples/coin.prob && cp coin.trace copy");
    EXPECT_HAS(shell_succeed(&shell, "prob resume coin.trace").err, "complete already");
    expect_refusals(&shell, 2, &(Refusal){"resume coin.trace --draws 500", "already has 1000 draws"}, 1);
    const Refusal refusals[] = {{"resume coin.trace --run 2", "has no run 2"},
                                {"resume none.trace", "No such file"},
                                {"runs coin.trace --delete 2", "has no run 2"}};
    expect_refusals(&shell, 1, refusals, COUNT_OF(refusals));
    shell_succeed(&shell, "cmp coin.trace copy");
    shell_close(&shell);
}

Test(resume, ctrl_c_leaves_a_partial_run_that_one_process_at_a_time_may_finish) {
    Shell shell = shell_open();
    pid_t process = shell_start(
        &shell, "exec prob " REGRESSION " --seed 2 --chains 2 --threads 2 --thin 100 --draws 1e7 >told 2>&1",
        NULL);
    await_run(&shell, "regression.trace");
    const Refusal refusals[] = {{"resume regression.trace", "still writing run 1"},
                                {"runs regression.trace --delete 1", "still writing run 1"}};
    expect_refusals(&shell, 1, refusals, COUNT_OF(refusals));
    cr_expect(!is_complete(prob_json(&shell, "summary regression.trace")));
    kill(process, SIGINT);
    cr_expect_eq(shell_finish(&shell, process).status, 130);
    const char *told = shell_succeed(&shell, "cat told").out;
    EXPECT_HAS(told, "PARTIAL");
    EXPECT_HAS(told, "To go on: prob resume regression.trace --run 1");
    double draws = number_at(prob_json(&shell, "summary regression.trace"), "total_draws");
    ShellResult rows = shell_succeed(&shell, "prob export regression.trace | wc -l");
    cr_expect_eq(strtod(rows.out, NULL), draws + 1);
    EXPECT_HAS(rows.err, "is partial");
    cr_expect(!is_complete(prob_json(&shell, "export regression.trace")));
    shell_succeed(&shell, "prob resume regression.trace --draws %.0f", draws);
    cr_expect(is_complete(prob_json(&shell, "summary regression.trace")));
    expect_verified(&shell, "regression.trace");
    shell_close(&shell);
}

Test(resume, a_run_whose_last_chain_never_began_is_verified_and_predicted_from) {
    Shell shell = shell_open();
    pid_t process = shell_start(
        &shell, "exec prob " REGRESSION " --chains 2 --threads 1 --thin 1000 --draws 1e7 >told 2>&1", NULL);
    await_run(&shell, "regression.trace");
    kill(process, SIGINT);
    cr_expect_eq(shell_finish(&shell, process).status, 130);
    expect_verified(&shell, "regression.trace");
    EXPECT_HAS(shell_succeed(&shell, "prob predict regression.trace").err, "run 1 is partial");
    expect_verified(&shell, "regression.trace --run 2");
    shell_close(&shell);
}

Test(resume, particles_points_and_predictions_are_not_extended) {
    Shell shell = shell_open();
    shell_succeed(&shell, "prob examples/coin.prob --method smc && prob examples/coin.prob && "
                          "prob predict coin.trace && prob examples/coin.prob --method map");
    EXPECT_HAS(shell_succeed(&shell, "prob predict coin.trace && cp coin.trace copy").err, "one random draw");
    const Refusal refusals[] = {{"resume coin.trace --run 1 --draws 1e6", "cannot be extended"},
                                {"resume coin.trace --run 1 --until-ess 1e6", "cannot be extended"},
                                {"resume coin.trace --run 4 --draws 2", "cannot be extended"},
                                {"resume coin.trace --run 3 --draws 2000", "extend the fit"},
                                {"resume coin.trace --run 3 --until-ess 9000", "extend the fit"}};
    expect_refusals(&shell, 2, refusals, COUNT_OF(refusals));
    shell_succeed(&shell, "cmp coin.trace copy");
    shell_close(&shell);
}

static double least_ess(const json_t *summary) {
    double least = INFINITY;
    const char *name = NULL;
    json_t *variable = NULL;
    json_object_foreach(json_object_get(summary, "variables"), name, variable) least =
        fmin(least, fmin(number_at(variable, "ess_bulk"), number_at(variable, "ess_tail")));
    return least;
}

Test(resume, until_ess_stops_at_the_first_length_that_is_enough) {
    Shell shell = shell_open();
    json_t *summary = prob_json(&shell, "run " REGRESSION " --seed 4 --until-ess 9000 --store a.trace");
    cr_expect(is_complete(summary));
    cr_expect_geq(least_ess(summary), 9000);
    size_t before = 0;
    size_t length = 1000;
    for (; (double)length < number_at(summary, "draws"); length += length / 2)
        before = length;
    cr_assert(before && (double)length == number_at(summary, "draws"));
    expect_verified(&shell, "a.trace --threads 1");
    ShellResult shorter =
        shell_succeed(&shell, "prob run " REGRESSION " --seed 4 --draws %zu --store b.trace --json", before);
    cr_expect_lt(least_ess(shell_parse(&shell, shorter.out)), 9000);
    shell_succeed(&shell, "prob resume b.trace --until-ess 9000 --threads 3");
    expect_same_draws(&shell, "a.trace", "b.trace");
    cr_expect_geq(least_ess(prob_json(&shell, "run " REGRESSION " --draws 1 --until-ess 500 --no-store")),
                  500);
    shell_close(&shell);
}

Test(resume, until_ess_says_when_it_gives_up) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "sample x ~ Normal(0, 1)\nsample y ~ Normal(x, 0.001)\n");
    json_t *summary =
        prob_json(&shell, "m.prob --method mh --seed 1 --chains 1 --draws 60000 --until-ess 100000");
    cr_expect_eq(number_at(summary, "draws"), 100000);
    EXPECT_HAS(shell_succeed(&shell, "prob summary m.trace").err, "not reached within its cap of 100000");
    shell_succeed(&shell, "prob resume m.trace --draws 100001");
    EXPECT_LACKS(shell_succeed(&shell, "prob summary m.trace").err, "not reached");
    shell_close(&shell);
}

/* With a checksum that fits, which damage would not have. */
static void alter_fact(const Shell *shell, const char *name, const char *text) {
    char path[64];
    snprintf(path, sizeof path, "%s/work/coin.trace", shell->folder);
    Error error;
    Store *store = store_open(path, STORE_CHANGE, &error);
    cr_assert(store && database_begin_writing(store, 1, false, &error) &&
                  database_put(store, (Key){.run = 1, .name = name}, text, strlen(text), &error) &&
                  database_commit(store, &error),
              "%s", error.message);
    store_close(store);
}

Test(resume, verify_finds_a_difference_and_is_honest_about_another_build) {
    Shell shell = shell_open();
    shell_succeed(&shell, "prob examples/coin.prob --seed 1 --chains 1");
    alter_fact(&shell, "seed", "2");
    const Refusal altered[] = {{"verify coin.trace", "chain 0, draw 0: `p` is 0."},
                               {"verify coin.trace", "altered"}};
    expect_refusals(&shell, 1, altered, COUNT_OF(altered));
    alter_fact(&shell, "fingerprint", "0123 avx2");
    const Refusal foreign[] = {{"verify coin.trace", "no sign of damage"},
                               {"resume coin.trace --draws 2000", "another build"}};
    expect_refusals(&shell, 1, foreign, COUNT_OF(foreign));
    alter_fact(&shell, "seed", "1");
    EXPECT_HAS(shell_succeed(&shell, "prob verify coin.trace").err, "yet every bit agrees");
    shell_close(&shell);
}

Test(resume, deleting_a_run_takes_only_its_own_data_and_never_frees_its_number) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", "data name\nsample x ~ Normal(0, 1)\n");
    shell_succeed(
        &shell, "for name in shared shared private; do prob m.prob --set \"name=\\\"$name-text\\\"\"; done");
    shell_succeed(&shell, "grep -q private-text m.trace && cp m.trace before");
    shell_succeed(&shell, "prob runs m.trace --delete 3 && prob runs m.trace --delete 1");
    shell_succeed(&shell, "! grep -q private-text m.trace && test $(wc -c <m.trace) -lt $(wc -c <before)");
    expect_verified(&shell, "m.trace --run 2");
    shell_succeed(&shell, "prob prior m.prob --set name=1");
    json_t *runs = runs_in(&shell, "m.trace");
    cr_assert_eq(json_array_size(runs), 2);
    cr_expect_eq(number_at(json_array_get(runs, 0), "run"), 2);
    cr_expect_eq(number_at(json_array_get(runs, 1), "run"), 4);
    EXPECT_HAS(shell_succeed(&shell, "prob runs m.trace").out, "prior");
    shell_close(&shell);
}
