/* Standard output and standard error. */
#pragma once

#include "store/store.h"

/* In columns; 0 if the stream is no terminal. */
size_t terminal_width(FILE *stream);
/* To standard output, with a newline. Frees the buffer. */
void terminal_print_line(Buffer *text);
/* To standard error, after all that standard output holds. */
void terminal_warn(const Warnings *warnings);
void terminal_warn_texts(Strings warnings);

/* A bar on standard error, which appears only at a terminal and only once the work has lasted a moment. */
typedef struct Progress {
    double started;
    bool drawn;
} Progress;

Progress progress_start(void);
void progress_update(void *progress, uint64_t done, uint64_t total);
void progress_erase(Progress *progress);
