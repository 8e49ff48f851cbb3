#include "workflow/terminal.h"

#include "infer/runner.h"

#include <string.h>
#include <sys/ioctl.h>

enum { USUAL_WIDTH = 80, BAR_WIDTH = 30, BESIDE_BAR = 24 };
enum { PAGE_WIDTH = 100, NARROWEST_PAGE = 36, MARGIN = 24 };

static const double MOMENT = 0.25; /* in seconds */

size_t terminal_width(FILE *stream) {
    struct winsize size;
    if (ioctl(fileno(stream), TIOCGWINSZ, &size))
        return 0;
    return size.ws_col ? size.ws_col : USUAL_WIDTH;
}

void terminal_warn(const Warnings *warnings) {
    fflush(stdout);
    for (size_t index = 0; index < warnings->count; index++)
        error_print(stderr, "warning", &warnings->items[index]);
}

void terminal_print_wrapped(FILE *stream, const char *text, size_t column) {
    size_t width = terminal_width(stream);
    width = width < NARROWEST_PAGE || width > PAGE_WIDTH ? PAGE_WIDTH : width;
    for (size_t used = column; *text; text += strspn(text, " ")) {
        size_t length = strcspn(text, " ");
        if (used > column && used + 1 + text_width(text, length) > width) {
            fprintf(stream, "\n%*s", (int)column, "");
            used = column;
        }
        used += (size_t)fprintf(stream, "%s", used > column ? " " : "") + text_width(text, length);
        text_print(stream, text, length);
        text += length;
    }
    fputc('\n', stream);
}

void terminal_print_entry(FILE *stream, const char *name, const char *placeholder, const char *text) {
    int used = fprintf(stream, "  %s %s", name, placeholder ? placeholder : "");
    fprintf(stream, "%*s", used < MARGIN ? MARGIN - used : 1, "");
    terminal_print_wrapped(stream, text, MARGIN);
}

bool terminal_has_colour(FILE *stream) {
    const char *refusal = getenv("NO_COLOR");
    const char *kind = getenv("TERM");
    return terminal_width(stream) && !(refusal && *refusal) && kind && strcmp(kind, "dumb") != 0;
}

const char *terminal_style(Style style, bool coloured) {
    static const char *const CODES[] = {[STYLE_PLAIN] = "\033[0m",
                                        [STYLE_FAINT] = "\033[0;2m",
                                        [STYLE_NAME] = "\033[0;36m",
                                        [STYLE_ACCENT] = "\033[0;33m",
                                        [STYLE_ALARM] = "\033[0;1;31m"};
    return coloured ? CODES[style] : "";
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
    Buffer line = {};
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
