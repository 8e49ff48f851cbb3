/* What `prob fmt` does to files. tests/syntax has the style. */
#include "expect.h"

#define UNTIDY "let x=1"
#define TIDY "let x = 1\n"

static void expect_file(Shell *shell, const char *path, const char *text) {
    cr_expect_str_eq(shell_succeed(shell, "cat %s", path).out, text, "%s", path);
}

Test(fmt, standard_input_is_printed_or_checked) {
    Shell shell = shell_open();
    cr_expect_str_eq(shell_succeed(&shell, "echo '" UNTIDY "' | prob fmt").out, TIDY);
    cr_expect_str_eq(shell_succeed(&shell, "printf '" TIDY "' | prob fmt -").out, TIDY);
    cr_expect_str_empty(shell_succeed(&shell, "printf '" TIDY "' | prob fmt --check").out);
    cr_expect_eq(shell_run(&shell, "printf '\\357\\273\\277" TIDY "' | prob fmt --check -").status, 1);
    ShellResult broken = shell_run(&shell, "printf '\\357\\273\\277let = 1' | prob fmt");
    cr_expect_eq(broken.status, 1);
    cr_expect_str_empty(broken.out);
    EXPECT_HAS(broken.err, "<stdin>:1:5: error");
    shell_close(&shell);
}

Test(fmt, a_folder_is_checked_and_then_done_despite_a_broken_file) {
    Shell shell = shell_open();
    shell_succeed(&shell, "mkdir -p m/deep m/.hidden && ln -s .. m/deep/loop");
    static const char *const UNTIDY_FILES[] = {"m/b.prob", "m/deep/c.prob", "m/.hidden/d.prob", "m/e.txt"};
    for (size_t index = 0; index < COUNT_OF(UNTIDY_FILES); index++)
        shell_write(&shell, UNTIDY_FILES[index], UNTIDY);
    shell_write(&shell, "m/tidy.prob", TIDY);
    ShellResult checked = shell_run(&shell, "prob fmt --check m");
    cr_expect_eq(checked.status, 1);
    cr_expect_str_eq(checked.out, "m/b.prob\nm/deep/c.prob\n");
    expect_file(&shell, "m/b.prob", UNTIDY);

    shell_write(&shell, "m/a.prob", "let x=(");
    ShellResult done = shell_run(&shell, "mkfifo pipe && prob fmt absent.prob pipe m");
    cr_expect_eq(done.status, 1);
    EXPECT_HAS(done.err, "m/a.prob:1:");
    EXPECT_HAS(done.err, "absent.prob: No such file");
    EXPECT_HAS(done.err, "pipe: it is not a regular file");
    expect_file(&shell, "m/a.prob", "let x=(");
    for (size_t index = 0; index < COUNT_OF(UNTIDY_FILES); index++)
        expect_file(&shell, UNTIDY_FILES[index], index < 2 ? TIDY : UNTIDY);
    shell_close(&shell);
}

Test(fmt, modes_links_and_the_times_of_tidy_files_are_kept) {
    Shell shell = shell_open();
    shell_write(&shell, "real", UNTIDY);
    shell_write(&shell, "tidy.prob", TIDY);
    shell_succeed(&shell, "chmod 750 real && ln -s real link.prob && touch -d @1000 tidy.prob");
    shell_succeed(&shell, "prob fmt link.prob tidy.prob && test -L link.prob");
    expect_file(&shell, "real", TIDY);
    cr_expect_str_eq(shell_succeed(&shell, "stat -c %%a real && stat -c %%Y tidy.prob").out, "750\n1000\n");
    shell_close(&shell);
}

Test(fmt, hard_links_stay_one_file_as_it_grows_shrinks_or_empties) {
    static const char *const TEXTS[][2] = {{UNTIDY, TIDY}, {"let   x   =   1\n\n\n", TIDY}, {"\n\n", ""}};
    for (size_t index = 0; index < COUNT_OF(TEXTS); index++) {
        Shell shell = shell_open();
        shell_write(&shell, "a.prob", TEXTS[index][0]);
        shell_succeed(&shell, "ln a.prob b && prob fmt a.prob && test a.prob -ef b");
        expect_file(&shell, "b", TEXTS[index][1]);
        cr_expect_str_eq(shell_succeed(&shell, "ls a.*").out, "a.prob\n");
        shell_close(&shell);
    }
}

/* Only root can give a file away. */
Test(fmt, the_owner_and_special_modes_are_kept) {
    Shell shell = shell_open();
    shell_write(&shell, "a.prob", UNTIDY);
    shell_write(&shell, "b.prob", UNTIDY);
    shell_run(&shell, "chmod 1640 a.prob; chown 12:34 b.prob");
    const char *before = shell_succeed(&shell, "stat -c %%a:%%u:%%g *.prob").out;
    cr_expect_str_eq(shell_succeed(&shell, "prob fmt *.prob && stat -c %%a:%%u:%%g *.prob").out, before);
    expect_file(&shell, "a.prob b.prob", TIDY TIDY);
    shell_close(&shell);
}

Test(fmt, a_failed_write_leaves_the_file_whole) {
    Shell shell = shell_open();
    shell_succeed(&shell, "mkdir m && yes 'f(1,2)' | head -n 5000 > m/a.prob && cp m/a.prob before");
    ShellResult result = shell_run(&shell, "ulimit -f 8; prob fmt m");
    cr_expect_eq(result.status, 1);
    EXPECT_HAS(result.err, "cannot write");
    cr_expect_str_eq(shell_succeed(&shell, "cmp m/a.prob before && ls -A m").out, "a.prob\n");
    shell_close(&shell);
}
