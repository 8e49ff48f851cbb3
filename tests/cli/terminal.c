/* What happens only at a terminal: the progress bar, Ctrl-C, and tables that fit. */
#include "../support/pty.h"
#include "expect.h"

#include <locale.h>
#include <signal.h>
#include <unistd.h>

Test(terminal, a_long_run_shows_a_bar_and_ctrl_c_keeps_its_draws, .timeout = 60) {
    Shell shell = shell_open();
    int terminal = open_terminal(80);
    pid_t process = shell_start(
        &shell, "exec prob examples/coin.prob --draws 1e8 --thin 100 --warmup 100 --json", ptsname(terminal));
    Buffer screen = {};
    read_screen(terminal, &screen, "%");
    kill(process, SIGINT);
    read_screen(terminal, &screen, NULL);
    ShellResult result = shell_finish(&shell, process);
    cr_expect_eq(result.status, 130);
    EXPECT_HAS(buffer_string(&screen), "░");
    EXPECT_HAS(buffer_string(&screen), "\r\033[Kwarning: this run stopped after");
    json_t *summary = shell_parse(&shell, result.out);
    cr_expect(json_is_false(json_object_get(summary, "complete")));
    cr_expect_gt(number_at(summary, "total_draws"), 0);
    cr_expect(json_equal(prob_json(&shell, "summary coin.trace"), summary));
    buffer_free(&screen);
    close(terminal);
    shell_close(&shell);
}

/* The width of each row up to its last digit, which ends the R-hat column. */
static void expect_aligned(char *table, size_t columns) {
    size_t edge = 0;
    for (char *line = strsep(&table, "\r\n"); line; line = strsep(&table, "\r\n")) {
        size_t length = strlen(line);
        cr_expect_leq(text_width(line, length), columns, "%s", line);
        while (length && !strchr("0123456789", line[length - 1]))
            length--;
        if (strncmp(line, "a[", 2) != 0)
            continue;
        edge = edge ? edge : text_width(line, length);
        cr_expect_eq(text_width(line, length), edge, "%s", line);
    }
    cr_expect_gt(edge, 0);
}

Test(terminal, tables_fit_and_align_by_display_width, .timeout = 60) {
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    Shell shell = shell_open();
    shell_write(&shell, "m.prob",
                "let names = [\"東京\", \"Genève\", \"\033[2J\", "
                "\"北海道札幌市中央区北一条西二丁目の市役所の隣の建物\"]\n"
                "sample a[levels(names)] ~ Normal(0, 1)\n");
    shell_succeed(&shell, "prob prior m.prob --seed 1");
    for (unsigned short columns = 50; columns < 160; columns += 27) {
        int terminal = open_terminal(columns);
        pid_t process = shell_start(&shell, "exec prob summary m.trace >&2", ptsname(terminal));
        Buffer screen = {};
        read_screen(terminal, &screen, NULL);
        cr_assert_eq(shell_finish(&shell, process).status, 0);
        EXPECT_LACKS(buffer_string(&screen), "\033");
        expect_aligned(strstr(buffer_string(&screen), "\r\n\r\n"), columns);
        buffer_free(&screen);
        close(terminal);
    }
    shell_close(&shell);
}
