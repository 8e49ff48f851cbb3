#include "expect.h"

Test(arguments, wrong_command_lines_exit_2_and_leave_nothing) {
    static const Refusal REFUSALS[] = {
        {"rnu examples/coin.prob", "did you mean `prob run`?"},
        {"--seed 1 run examples/coin.prob", "after the command"},
        {"examples/regression.csv", "prob run examples/regression.csv"},
        {"run", "MODEL"},
        {"run examples/coin.prob extra.csv", "--data"},
        {"run examples/coin.prob --darws 5", "did you mean --draws?"},
        {"run examples/coin.prob -seed 5", "did you mean --seed?"},
        {"run examples/coin.prob --draws", "needs a value"},
        {"run examples/coin.prob --store --json", "needs a value"},
        {"run examples/coin.prob --draws 0", "from 1 to 100000000"},
        {"run examples/coin.prob --draws 2.5", "whole number"},
        {"run examples/coin.prob --draws 5 --draws 6", "twice"},
        {"run examples/coin.prob --chains 1000 --draws 1e8", "limit"},
        {"run examples/coin.prob --seed -1", "from 0 to 18446744073709551615"},
        {"run examples/coin.prob --seed 18446744073709551616", "from 0 to"},
        {"run examples/coin.prob --hdi 94", "between 0 and 1"},
        {"run examples/coin.prob --hdi nan", "between 0 and 1"},
        {"run examples/coin.prob --json=yes", "takes no value"},
        {"run examples/coin.prob --method NUTS", "did you mean `nuts`?"},
        {"run examples/coin.prob --method prior", "--method takes"},
        {"run examples/coin.prob --method mh --max-depth 5", "NUTS"},
        {"run examples/coin.prob --store a.trace --no-store", "contradict"},
        {"run examples/coin.prob --set flips", "`=`"},
        {"run examples/coin.prob --do =1", "`=`"},
        {"prior examples/coin.prob --method nuts", "does not apply to `prob prior`"},
        {"eval 1 + 2", "quotes"},
        {"export coin.trace --format stan-csv", "--out"},
        {"help Poison", "prob help Poisson"},
        {"help scroe", "prob help score"},
    };
    Shell shell = shell_open();
    expect_refusals(&shell, 2, REFUSALS, COUNT_OF(REFUSALS));
    cr_expect_str_eq(shell_run(&shell, "ls").out, "examples\n");
    shell_close(&shell);
}

Test(arguments, faults_exit_1) {
    static const Refusal REFUSALS[] = {
        {"run absent.prob", "absent.prob"},
        {"check broken.prob", "broken.prob:2:"},
        {"summary absent.trace", "absent.trace"},
        {"run examples/regression.prob", "--data"},
        {"run examples/coin.prob --set flip=[1]", "did you mean `flips`?"},
        {"run examples/coin.prob --data homes=examples/pooling.csv", "`flips`"},
        {"run examples/coin.prob --set flips=[1] --set flips=[0]", "flips"},
        {"run examples/coin.prob --set 'flips=[1,'", "--set flips:1:"},
        {"run examples/pooling.prob --data examples/pooling.csv", "--data fields=examples/pooling.csv"},
        {"run examples/coin.prob --set flips=Ely", "'flips=\"Ely\"'"},
        {"run examples/coin.prob --do q=1", "--do"},
        {"run examples/coin.prob --given q=1", "--given"},
        {"score examples/coin.prob", "`p`"},
        {"score examples/coin.prob --at p=0.5 --at q=1", "--at"},
        {"score examples/coin.prob --at 0.5", "ADDRESS=EXPR"},
        {"score examples/coin.prob --at examples/regression.csv", "JSON object"},
        {"eval 'sample x ~ Normal(0, 1); x'", "prob prior"},
        {"eval 1 >/dev/full", "cannot write to standard output"},
        {"--help >/dev/full", "cannot write to standard output"},
    };
    Shell shell = shell_open();
    shell_write(&shell, "broken.prob", "let a = 1\nlet b = c\n");
    expect_refusals(&shell, 1, REFUSALS, COUNT_OF(REFUSALS));
    shell_close(&shell);
}

Test(arguments, values_come_in_either_form_and_any_order) {
    Shell shell = shell_open();
    json_t *summary = prob_json(&shell, "run --draws=1e2 --chains 3 examples/coin.prob");
    cr_expect_eq(number_at(summary, "draws"), 100);
    cr_expect_eq(number_at(summary, "chains"), 3);
    cr_expect_str_eq(shell_succeed(&shell, "prob eval '-1 + 2'").out, "1\n");
    cr_expect_str_eq(shell_succeed(&shell, "prob eval -- '--pi > 0'").out, "true\n");
    shell_close(&shell);
}

Test(arguments, help_and_version) {
    Shell shell = shell_open();
    EXPECT_HAS(shell_succeed(&shell, "prob --help").out, "export STORE");
    EXPECT_HAS(shell_succeed(&shell, "prob --version").out, "prob 0.");
    EXPECT_HAS(shell_succeed(&shell, "prob help gamma").out, "Gamma(shape, rate");
    EXPECT_HAS(shell_succeed(&shell, "prob help distributions").out, "HalfNormal");
    const char *help = shell_succeed(&shell, "prob run --draws 0 --help").out;
    EXPECT_HAS(help, "--target-accept P");
    EXPECT_HAS(help, "Examples:");
    EXPECT_LACKS(help, "--gradient");
    cr_expect_str_eq(shell_succeed(&shell, "prob help run").out, help);
    shell_close(&shell);
}
