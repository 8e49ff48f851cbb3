#include "harness.h"

#include "syntax/token.h"
#include "workflow/reference.h"

#include <fts.h>
#include <ftw.h>
#include <locale.h>
#include <signal.h>
#include <string.h>
#include <unistd.h>

enum { WORK_NANOSECONDS = 300000000, OPEN_FOLDERS = 8 };

void finding(const char *format, ...) {
    va_list arguments;
    va_start(arguments, format);
    dprintf(STDERR_FILENO, "finding: %s\n", text_format_anew(format, arguments));
    va_end(arguments);
    if (getenv("FUZZ_INPUT"))
        dprintf(STDERR_FILENO, "in %s\n", getenv("FUZZ_INPUT"));
    abort();
}

void expect_span(Span span) {
    EXPECT(!span.source || (span.start <= span.end && span.end <= span.source->length),
           "the place %u..%u lies outside its source", span.start, span.end);
}

void expect_error(const Error *error) {
    EXPECT(*error->message, "an error has no message");
    expect_span(error->span);
    expect_span(error->related);
    FILE *nowhere = fopencookie(NULL, "w", (cookie_io_functions_t){});
    error_print(nowhere, "error", error);
    fclose(nowhere);
}

void scratch_write(const char *name, const char *bytes, size_t length) {
    FILE *file = fopen(name, "wb");
    EXPECT(file && fwrite(bytes, 1, length, file) == length && !fclose(file), "cannot write %s", name);
}

static void raise_flag(int number, siginfo_t *facts, void *context) {
    (void)number, (void)context;
    *(atomic_bool *)facts->si_value.sival_ptr = true;
}

timer_t stop_soon(atomic_bool *stop) {
    sigaction(SIGVTALRM, &(struct sigaction){.sa_sigaction = raise_flag, .sa_flags = SA_SIGINFO | SA_RESTART},
              NULL);
    struct sigevent event = {
        .sigev_notify = SIGEV_SIGNAL, .sigev_signo = SIGVTALRM, .sigev_value.sival_ptr = stop};
    timer_t timer = NULL;
    EXPECT(!timer_create(CLOCK_THREAD_CPUTIME_ID, &event, &timer), "cannot make a timer");
    timer_settime(timer, 0, &(struct itimerspec){.it_value.tv_nsec = WORK_NANOSECONDS}, NULL);
    return timer;
}

/* Inputs name files and folders. The linker sends the program's reads here, where all that lies outside the
   scratch folder is missing. */

static bool is_in_scratch(const char *path) {
    char *real = realpath(path, NULL);
    char *scratch = memory_check(get_current_dir_name());
    size_t length = strlen(scratch);
    bool inside = real && !strncmp(real, scratch, length) && (!real[length] || real[length] == '/');
    free(real);
    free(scratch);
    return inside;
}

typeof(buffer_read_file) read_anywhere __asm__("__real_buffer_read_file");
typeof(buffer_read_file) read_scratch __asm__("__wrap_buffer_read_file");
typeof(fts_open) list_anywhere __asm__("__real_fts_open");
typeof(fts_open) list_scratch __asm__("__wrap_fts_open");

bool read_scratch(Buffer *buffer, const char *path, size_t limit, Error *error) {
    return read_anywhere(buffer, is_in_scratch(path) ? path : "absent", limit, error);
}

FTS *list_scratch(char *const *folders, int options, int (*compare)(const FTSENT **, const FTSENT **)) {
    return is_in_scratch(*folders) ? list_anywhere(folders, options, compare) : NULL;
}

static int remove_entry(const char *path, const struct stat *facts, int kind, struct FTW *place) {
    (void)facts, (void)kind, (void)place;
    return remove(path);
}

static void leave_scratch(int status, void *folder) {
    (void)status;
    nftw(folder, remove_entry, OPEN_FOLDERS, FTW_DEPTH | FTW_PHYS);
    free(folder);
}

static void write_dictionary(void) {
    Buffer words = {};
    for (size_t index = 0; reference_word(index); index++)
        buffer_format(&words, "\"%s\"\n", reference_word(index));
    for (TokenKind kind = 0; kind < TOKEN_KINDS; kind++)
        if (token_spelling(kind) && !token_is_keyword(kind))
            buffer_format(&words, "\"%s\"\n", token_spelling(kind));
    scratch_write("words.dict", words.bytes, words.length);
    buffer_free(&words);
}

int LLVMFuzzerInitialize(int *count, char ***words) {
    (void)count, (void)words;
    setlocale(LC_CTYPE, "C.UTF-8");
    Buffer folder = {};
    buffer_format(&folder, "%s/prob-fuzz-XXXXXX", getenv("TMPDIR") ? getenv("TMPDIR") : P_tmpdir);
    EXPECT(mkdtemp(folder.bytes) && !chdir(folder.bytes), "cannot make %s", folder.bytes);
    buffer_free(&folder);
    char *scratch = memory_check(get_current_dir_name());
    setenv("XDG_CACHE_HOME", scratch, true);
    on_exit(leave_scratch, scratch);
    write_dictionary();
    return 0;
}

int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length) {
    Input input = {.whole = {(const char *)bytes, length, false}};
    for (size_t index = 0; index < SECTION_COUNT; index++) {
        const uint8_t *end = length ? memchr(bytes, SECTION_BREAK, length) : NULL;
        size_t taken = end ? (size_t)(end - bytes) : length;
        /* No spare room, in which a stray read would pass. */
        char *text = memory_resize(memory_copy(bytes, taken, 1), taken + 1, 1);
        text[taken] = '\0';
        input.sections[index] = (Source){"model.prob", text, taken};
        bytes += taken + !!end;
        length -= taken + !!end;
    }
    fuzz_one(&input);
    for (size_t index = 0; index < SECTION_COUNT; index++)
        free((char *)input.sections[index].text);
    return 0;
}
