/* Hands back the pages of a large input as it is read, so that it and its values are not both held. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <sys/mman.h>

/* A smaller input is left alone. The block is a multiple of any page size. */
enum { RELEASE_THRESHOLD = 1 << 23, RELEASE_BLOCK = 1 << 18 };

/* The bytes from `*held` up to `until` are never read again. Does nothing if `*held` is NULL. */
static inline void release_input(char **held, const char *until) {
    if (!*held || until - *held < 2 * (ptrdiff_t)RELEASE_BLOCK)
        return;
    char *block = *held + -(uintptr_t)*held % RELEASE_BLOCK;
    size_t length = (size_t)(until - block) / RELEASE_BLOCK * RELEASE_BLOCK;
    madvise(block, length, MADV_DONTNEED);
    *held = block + length;
}
