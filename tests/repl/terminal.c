/* The prompt at a real terminal. */
#include "../cli/expect.h"
#include "../support/pty.h"

#include <locale.h>
#include <sys/ioctl.h>
#include <termios.h>
#include <unistd.h>

typedef struct Seat {
    Shell shell;
    int terminal;
    pid_t process;
    Buffer screen; /* since the last keys */
} Seat;

/* Keys that arrive before the editor has taken the terminal would be the terminal's to interpret. */
static void await_editor(const Seat *seat) {
    struct termios modes;
    while (!tcgetattr(seat->terminal, &modes) && modes.c_lflag & ICANON)
        usleep(1000);
}

static void start_prompt(Seat *seat, const char *words) {
    char command[256];
    seat->terminal = open_terminal(80);
    snprintf(command, sizeof command, "exec env -u NO_COLOR HOME=. TERM=xterm setsid -wc env %s <%s >&2",
             words, ptsname(seat->terminal));
    seat->process = shell_start(&seat->shell, command, ptsname(seat->terminal));
    read_screen(seat->terminal, &seat->screen, "prob> ");
    await_editor(seat);
}

static void press(Seat *seat, const char *keys, const char *awaited) {
    buffer_truncate(&seat->screen, 0);
    cr_assert_eq(write(seat->terminal, keys, strlen(keys)), (ssize_t)strlen(keys));
    read_screen(seat->terminal, &seat->screen, awaited);
    cr_assert(strstr(buffer_string(&seat->screen), awaited), "no `%s` in: %s", awaited,
              buffer_string(&seat->screen));
}

/* Also waits for the next prompt. */
static void enter(Seat *seat, const char *keys, const char *awaited) {
    press(seat, keys, awaited);
    Buffer rest = {};
    buffer_append_string(&rest, strstr(seat->screen.bytes, awaited));
    size_t seen = rest.length;
    read_screen(seat->terminal, &rest, "prob> ");
    buffer_append_string(&seat->screen, rest.bytes + seen);
    buffer_free(&rest);
    await_editor(seat);
}

static void leave(Seat *seat) {
    press(seat, "\004", "\n");
    cr_expect_eq(shell_finish(&seat->shell, seat->process).status, 0);
    buffer_free(&seat->screen);
    close(seat->terminal);
}

Test(terminal, editing_completion_and_history, .timeout = 60) {
    Seat seat = {.shell = shell_open()};
    start_prompt(&seat, "prob");
    enter(&seat, "sam\t σ ~ HalfNor\t(1)\r", "#1 sample σ = ");
    EXPECT_HAS(seat.screen.bytes, "\033[0;36m");
    enter(&seat, "let σσ = 41\r", "\n");
    enter(&seat, "σσσ\177 1\033[D+\r", "42\r\n");
    enter(&seat, ":lo\texamples/coi\t\r", "Loaded examples/coin.prob");
    enter(&seat, ":break fl\t1\t", "flips[10] flips[11] flips[1]");
    enter(&seat, "]\r", "Breakpoint 1: flips[1]");
    enter(&seat, ":s\r", "#1 sample p");
    enter(&seat, "\r", "#2 observe");
    enter(&seat, "6 * 7\r", "42\r\n");
    leave(&seat);
    start_prompt(&seat, "prob");
    enter(&seat, "\033[A0\r", "420\r\n");
    leave(&seat);
    shell_close(&seat.shell);
}

Test(terminal, ctrl_c_keeps_the_state, .timeout = 60) {
    Seat seat = {.shell = shell_open()};
    start_prompt(&seat, "prob");
    enter(&seat, "let kept = 123\r", "\n");
    press(&seat, "plate i in 0..3 {\r", "  ... ");
    await_editor(&seat);
    enter(&seat, "oops\003", "^C");
    for (size_t round = 0; round < 2; round++) {
        press(&seat, "while true { let wasted = sum(ones(1000)) }\r", "\n");
        struct termios modes;
        while (!tcgetattr(seat.terminal, &modes) && !(modes.c_lflag & ICANON))
            usleep(1000);
        enter(&seat, "\003", "Interrupted");
    }
    enter(&seat, "kept + 1\r", "124\r\n");
    leave(&seat);
    shell_close(&seat.shell);
}

Test(terminal, output_follows_a_resize_and_no_color, .timeout = 60) {
    cr_assert(setlocale(LC_CTYPE, "C.UTF-8"));
    Seat seat = {.shell = shell_open()};
    start_prompt(&seat, "NO_COLOR=1 prob repl examples/coin.prob");
    cr_assert_eq(ioctl(seat.terminal, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = 40}), 0);
    static const char *const ENTRIES[][2] = {
        {":plot p\r", "posterior"}, {":step 2\r", "line 6"}, {":trace *\r", "log density"}};
    for (size_t index = 0; index < COUNT_OF(ENTRIES); index++) {
        enter(&seat, ENTRIES[index][0], ENTRIES[index][1]);
        char *rest = strstr(seat.screen.bytes, ENTRIES[index][1]);
        EXPECT_LACKS(rest, "\033[0");
        for (char *line = strsep(&rest, "\r\n"); line; line = strsep(&rest, "\r\n"))
            cr_expect_leq(text_width(line, strlen(line)), 40, "%s", line);
    }
    leave(&seat);
    shell_close(&seat.shell);
}
