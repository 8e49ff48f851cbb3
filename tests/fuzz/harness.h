/* What the fuzzers share. Each tests/fuzz/NAME.fuzz.c defines fuzz_one, and aborts at a finding. */
#pragma once

#include "base/base.h"

#include <stdatomic.h>
#include <time.h>

/* An input is cut into sections at this byte. Each is followed by a NUL, and those that it lacks are empty.
 */
enum { SECTION_BREAK = 0x1E, SECTION_COUNT = 4 };

typedef struct Input {
    Cursor whole;
    Source sections[SECTION_COUNT];
} Input;

/* The current folder is a scratch one of the process's own. */
void fuzz_one(const Input *input);

int LLVMFuzzerInitialize(int *count, char ***words);
int LLVMFuzzerTestOneInput(const uint8_t *bytes, size_t length);

[[noreturn]] __attribute__((format(printf, 1, 2))) void finding(const char *format, ...);
#define EXPECT(truth, ...) ((truth) ? (void)0 : finding(__VA_ARGS__))

void expect_span(Span span);
/* It has a message and sound places, and it prints. */
void expect_error(const Error *error);

void scratch_write(const char *name, const char *bytes, size_t length);

/* Sets `*stop`, as Ctrl-C would, after a moment of work. A program may run for long by right, but then it
   must heed this. End it with timer_delete. */
timer_t stop_soon(atomic_bool *stop);
