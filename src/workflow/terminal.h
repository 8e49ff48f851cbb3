/* What front ends show at a terminal. */
#pragma once

#include "base/base.h"

/* In columns; 0 if the stream is no terminal. */
size_t terminal_width(FILE *stream);
/* To standard error, after all that standard output holds. */
void terminal_warn(const Warnings *warnings);
/* Goes on from `column`, and starts later lines there too. */
void terminal_print_wrapped(FILE *stream, const char *text, size_t column);
/* One entry of a list in a help page. `placeholder` may be NULL. */
void terminal_print_entry(FILE *stream, const char *name, const char *placeholder, const char *text);

typedef enum Style { STYLE_PLAIN, STYLE_FAINT, STYLE_NAME, STYLE_ACCENT, STYLE_ALARM } Style;

/* It respects NO_COLOR. */
bool terminal_has_colour(FILE *stream);
/* What switches to the style; empty unless `coloured`. */
const char *terminal_style(Style style, bool coloured);

/* A bar on standard error, which appears only at a terminal and only once the work has lasted a moment. */
typedef struct Progress {
    double started;
    bool drawn;
} Progress;

Progress progress_start(void);
void progress_update(void *progress, uint64_t done, uint64_t total);
void progress_erase(Progress *progress);
