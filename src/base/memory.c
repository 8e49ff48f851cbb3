#include "base/memory.h"

#include <stdio.h>
#include <string.h>

enum { CACHE_LINE = 64, ARENA_ALIGNMENT = 8, ARENA_FIRST_BLOCK = 4096, ARENA_LARGEST_BLOCK = 1 << 20 };

struct ArenaBlock {
    struct ArenaBlock *previous;
    char bytes[];
};

static _Noreturn void run_out(void) {
    fputs("prob: error: out of memory\n", stderr);
    abort();
}

void *memory_check(void *memory) {
    if (!memory)
        run_out();
    return memory;
}

/* Never zero, so that NULL from the allocator always means failure. */
static size_t byte_count(size_t count, size_t size) {
    size_t bytes = 0;
    if (__builtin_mul_overflow(count, size, &bytes) || bytes > PTRDIFF_MAX)
        run_out();
    return bytes ? bytes : 1;
}

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

void *memory_new(size_t count, size_t size) {
    return memory_check(calloc(1, byte_count(count, size)));
}

void *memory_new_aligned(size_t count, size_t size) {
    size_t bytes = round_up(byte_count(count, size), CACHE_LINE);
    return memset(memory_check(aligned_alloc(CACHE_LINE, bytes)), 0, bytes);
}

void *memory_resize(void *memory, size_t count, size_t size) {
    size_t bytes = byte_count(count, size);
    return memory_check(memory ? realloc(memory, bytes) : malloc(bytes));
}

void *memory_copy(const void *memory, size_t count, size_t size) {
    void *copy = memory_resize(NULL, count, size);
    return count ? memcpy(copy, memory, count * size) : copy;
}

void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t size) {
    size_t doubled = *capacity ? 2 * *capacity : 4;
    *capacity = wanted > doubled ? wanted : doubled;
    return memory_resize(items, *capacity, size);
}

void memory_extend(void *items, size_t *count, size_t wanted, size_t size) {
    if (wanted <= *count)
        return;
    memset((char *)items + *count * size, 0, (wanted - *count) * size);
    *count = wanted;
}

void *arena_new(Arena *arena, size_t count, size_t size) {
    size_t bytes = round_up(byte_count(count, size), ARENA_ALIGNMENT);
    if (!arena->block || bytes > arena->capacity - arena->used) {
        size_t capacity = arena->block ? 2 * arena->capacity : ARENA_FIRST_BLOCK;
        if (capacity > ARENA_LARGEST_BLOCK)
            capacity = ARENA_LARGEST_BLOCK;
        if (capacity < bytes)
            capacity = bytes;
        struct ArenaBlock *block = memory_new(1, sizeof *block + capacity);
        block->previous = arena->block;
        *arena = (Arena){.block = block, .capacity = capacity};
    }
    arena->used += bytes;
    return arena->block->bytes + arena->used - bytes;
}

void *arena_copy(Arena *arena, const void *memory, size_t count, size_t size) {
    void *copy = arena_new(arena, count, size);
    return count ? memcpy(copy, memory, count * size) : copy;
}

char *arena_string(Arena *arena, const char *string) {
    return arena_copy(arena, string, strlen(string) + 1, 1);
}

void arena_free(Arena *arena) {
    for (struct ArenaBlock *block = arena->block, *previous; block; block = previous) {
        previous = block->previous;
        free(block);
    }
    *arena = (Arena){0};
}
