#include "cli/terminal.h"

#include "infer/runner.h"

#include <string.h>
#include <sys/ioctl.h>

enum { USUAL_WIDTH = 80, BAR_WIDTH = 30, BESIDE_BAR = 24 };

static const double MOMENT = 0.25; /* in seconds */

size_t terminal_width(FILE *stream) {
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size))
        return 0;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

void terminal_print_line(Buffer *text) {
    buffer_append_string(text, "\n");
    fwrite(text->bytes, 1, text->length, stdout);
    buffer_free(text);
}

void terminal_warn(const Warnings *warnings) {
    fflush(stdout);
    for (size_t index = 0; index < warnings->count; index++)
        error_print(stderr, "warning", &warnings->items[index]);
}

void terminal_warn_texts(Strings warnings) {
    fflush(stdout);
    for (size_t index = 0; index < warnings.count; index++) {
        fputs("warning: ", stderr);
        text_print(stderr, warnings.items[index], strlen(warnings.items[index]));
        fputc('\n', stderr);
    }
}

Progress progress_start(void) {
    return (Progress){.started = runner_clock()};
}

static void append_time_left(Buffer *line, double seconds) {
    if (seconds < 100)
        buffer_format(line, "  %.0f s left", seconds + 0.5);
    else if (seconds < 6000)
        buffer_format(line, "  %.0f min left", seconds / 60);
    else if (seconds < 3.6e6)
        buffer_format(line, "  %.0f h left", seconds / 3600);
}

void progress_update(void *progress, uint64_t done, uint64_t total) {
    Progress *bar = progress;
    double elapsed = runner_clock() - bar->started;
    size_t width = terminal_width(stderr);
    if (elapsed < MOMENT || width <= BESIDE_BAR)
        return;
    double share = (double)done / (double)total;
    size_t cells = width - BESIDE_BAR < BAR_WIDTH ? width - BESIDE_BAR : BAR_WIDTH;
    Buffer line = {0};
    for (size_t cell = 0; cell < cells; cell++)
        buffer_append_string(&line, (double)cell + 0.5 < share * (double)cells ? "█" : "░");
    buffer_format(&line, " %3d%%", (int)(100 * share));
    if (done)
        append_time_left(&line, elapsed * (1 - share) / share);
    fprintf(stderr, "\r%s\033[K", line.bytes);
    fflush(stderr);
    buffer_free(&line);
    bar->drawn = true;
}

void progress_erase(Progress *progress) {
    if (progress->drawn)
        fputs("\r\033[K", stderr);
    fflush(stderr);
}
