/* Places in source text, and the errors and warnings that point at them. */
#pragma once

#include "base/memory.h"

#include <stdio.h>

typedef struct Source {
    const char *name;
    const char *text; /* UTF-8, followed by a NUL */
    size_t length;
} Source;

typedef struct Span {
    const Source *source; /* NULL for no place */
    uint32_t start, end;  /* byte offsets */
} Span;

#define NO_SPAN ((Span){})

typedef struct Position {
    uint32_t line, column; /* from 1; a column counts characters */
} Position;

Position span_position(Span span);

typedef enum ErrorKind {
    ERROR_FAULT,       /* in the model, the data or the store */
    ERROR_USAGE,       /* in the command line */
    ERROR_REJECTED,    /* random choices made a parameter invalid: this run alone has zero weight */
    ERROR_UNSTAGEABLE, /* a sound program that has no fixed graph */
    ERROR_INTERRUPTED,
} ErrorKind;

/* Owns nothing, so it may be copied and dropped; its sources must outlive it. A function that can fail takes
   an Error last and returns false or NULL. Messages start in lower case and have no full stop. */
typedef struct Error {
    ErrorKind kind;
    Span span;
    Span related; /* a second place, shown under `note` */
    const char *note;
    char message[512];
    char hint[384];
} Error;

/* All return false, so that `return error_set(...)` reports a failure. error_set starts a fresh ERROR_FAULT.
 */
__attribute__((format(printf, 3, 4))) bool error_set(Error *error, Span span, const char *format, ...);
__attribute__((format(printf, 2, 3))) bool error_hint(Error *error, const char *format, ...);
bool error_mark(Error *error, ErrorKind kind);
/* Gives a place to an error that has none yet. */
bool error_locate(Error *error, Span span);

/* Prints `FILE:LINE:COLUMN: severity: message`, the line with a caret, and the hint. */
void error_print(FILE *stream, const char *severity, const Error *error);

/* Starts zeroed, and ends with free(warnings.items). */
typedef VECTOR(Error) Warnings;
