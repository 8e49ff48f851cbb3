/* Interned strings, hashing, display width and spelling suggestions. */
#pragma once

#include "base/memory.h"

#include <stdarg.h>
#include <stdio.h>
#include <string.h>

/* Within one interner, equal texts are the same pointer. */
typedef struct Text {
    uint64_t hash;
    uint32_t id; /* 0, 1, 2, ... in order of interning */
    uint32_t length;
    char bytes[]; /* followed by a NUL */
} Text;

/* Starts zeroed. Only text_find may be called from several threads at once. */
typedef struct Interner {
    Arena arena;
    const Text **table;
    size_t count, capacity;
} Interner;

const Text *text_intern(Interner *interner, const char *bytes, size_t length);
const Text *text_intern_string(Interner *interner, const char *string);
/* NULL if it was never interned. */
const Text *text_find(const Interner *interner, const char *bytes, size_t length);
void interner_free(Interner *interner);

/* These hashes key random streams, so changing them changes seeded draws. */
uint64_t hash_bytes(const void *bytes, size_t length);
/* The same in pieces: start from the whole length, add words of 8 bytes, and finish with the rest. */
uint64_t hash_words(uint64_t hash, const void *bytes, size_t count);
uint64_t hash_finish(uint64_t hash, const void *bytes, size_t length);

static inline uint64_t hash_combine(uint64_t hash, uint64_t word) {
    uint64_t mixed = (hash ^ (hash >> 29)) * 0xBF58476D1CE4E5B9U + word + 0x9E3779B97F4A7C15U;
    mixed = (mixed ^ (mixed >> 32)) * 0x94D049BB133111EBU;
    return mixed ^ (mixed >> 31);
}

static inline bool text_continues_character(char byte) {
    return (byte & 0xC0) == 0x80;
}

/* The bytes of the byte order mark that `text` starts with, or 0. */
static inline size_t text_mark_length(const char *text) {
    static const char MARK[] = "\xEF\xBB\xBF";
    return strncmp(text, MARK, strlen(MARK)) ? 0 : strlen(MARK);
}

/* The bytes of the first character, or 0 if they are not UTF-8. */
size_t text_character_length(const char *bytes, size_t left);

/* Terminal columns that text_print takes. Wide characters need a UTF-8 LC_CTYPE. */
size_t text_width(const char *bytes, size_t length);
/* Prints control characters as spaces, so that a user's text cannot command the terminal. */
void text_print(FILE *stream, const char *bytes, size_t length);
/* The caller frees the result. */
char *text_format_anew(const char *format, va_list arguments);

/* Finds the nearest spelling: set `word`, offer each candidate, then read `best`, which is NULL if none is
 * near. */
typedef struct Suggestion {
    const char *word;
    const char *best;
    size_t distance;
} Suggestion;

void suggestion_offer(Suggestion *suggestion, const char *candidate);
