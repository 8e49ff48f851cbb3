/* The second try of a run that diverged. */
#include "expect.h"

static const char STIFF[] = "sample x ~ Normal(0, 1)\nfactor -500 * max(x - 2.2, 0)^2";

Test(careful, divergences_bring_a_second_run_that_says_so) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", STIFF);
    ShellResult result = shell_succeed(&shell, "prob m.prob --seed 1");
    EXPECT_HAS(result.out, "of the draws of run 1 diverged");
    EXPECT_HAS(result.err, "Stored as run 2 ");
    EXPECT_HAS(shell_succeed(&shell, "prob summary m.trace --run 1").err, "diverged");
    EXPECT_HAS(shell_succeed(&shell, "prob verify m.trace --json").out, "true");
    shell_close(&shell);
}

Test(careful, a_step_that_the_user_chose_is_left_alone) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", STIFF);
    ShellResult result = shell_succeed(&shell, "prob m.prob --seed 1 --target-accept 0.8");
    EXPECT_HAS(result.err, "diverged");
    EXPECT_HAS(result.err, "Stored as run 1 ");
    shell_close(&shell);
}

Test(careful, a_prediction_is_not_made_twice) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", STIFF);
    shell_succeed(&shell, "prob m.prob --seed 1");
    EXPECT_HAS(shell_succeed(&shell, "prob predict m.trace --run 1").err, "Stored as run 3 ");
    shell_close(&shell);
}

Test(careful, the_second_run_is_extended_and_brings_no_third) {
    Shell shell = shell_open();
    shell_write(&shell, "m.prob", STIFF);
    shell_succeed(&shell, "prob m.prob --seed 1 && rm m.prob");
    EXPECT_HAS(shell_succeed(&shell, "prob resume m.trace --draws 1200").err, "Stored as run 2 ");
    EXPECT_HAS(shell_succeed(&shell, "prob resume m.trace --run 1 --draws 1200").err, "Stored as run 1 ");
    shell_succeed(&shell, "prob verify m.trace --run 1 && prob verify m.trace --run 2");
    shell_close(&shell);
}
