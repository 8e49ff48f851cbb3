#include "pty.h"

#include <criterion/criterion.h>
#include <fcntl.h>
#include <string.h>
#include <sys/ioctl.h>
#include <unistd.h>

int open_terminal(unsigned short columns) {
    int terminal = posix_openpt(O_RDWR | O_NOCTTY | O_CLOEXEC);
    cr_assert(terminal >= 0 && !grantpt(terminal) && !unlockpt(terminal));
    cr_assert_eq(ioctl(terminal, TIOCSWINSZ, &(struct winsize){.ws_row = 24, .ws_col = columns}), 0);
    return terminal;
}

void read_screen(int terminal, Buffer *screen, const char *awaited) {
    char bytes[512];
    while (!awaited || !strstr(buffer_string(screen), awaited)) {
        ssize_t length = read(terminal, bytes, sizeof bytes);
        if (length <= 0)
            return;
        buffer_append(screen, bytes, (size_t)length);
    }
}
