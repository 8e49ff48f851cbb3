#include "base/memory.h"

#include "base/rescue.h"

#include <limits.h>
#include <malloc.h>
#include <stdckdint.h>
#include <string.h>
#include <sys/mman.h>
#include <sys/resource.h>

enum { CACHE_LINE = 64, ARENA_ALIGNMENT = 8, ARENA_FIRST_BLOCK = 4096, ARENA_LARGEST_BLOCK = 1 << 20 };
/* A command that needs no more than SMALL_HEAP seldom pays for clearing a huge page. */
enum { HUGE_PAGE = 1 << 21, SMALL_HEAP = 1 << 16, FIRST_HEAP = 15 * HUGE_PAGE };
/* glibc reserves 64 MiB of addresses for each thread's own pool. Under a limit, threads share fewer pools. */
enum { ROOM_FOR_A_POOL = 1 << 29 };

struct ArenaBlock {
    struct ArenaBlock *previous;
    char bytes[];
};

void *memory_check(void *memory) {
    if (!memory)
        rescue_out_of_memory();
    return memory;
}

/* Never zero, so that NULL from the allocator always means failure. */
static size_t byte_count(size_t count, size_t size) {
    size_t bytes = 0;
    if (ckd_mul(&bytes, count, size) || bytes > PTRDIFF_MAX)
        rescue_out_of_memory();
    return bytes ? bytes : 1;
}

static size_t round_up(size_t bytes, size_t unit) {
    return (bytes + unit - 1) / unit * unit;
}

size_t memory_allowed(void) {
    struct rlimit space = {RLIM_INFINITY, RLIM_INFINITY};
    struct rlimit data = space;
    getrlimit(RLIMIT_AS, &space);
    getrlimit(RLIMIT_DATA, &data);
    rlim_t least = space.rlim_cur < data.rlim_cur ? space.rlim_cur : data.rlim_cur;
    return least == RLIM_INFINITY ? SIZE_MAX : least;
}

/* The block is never touched. Cut down to a spacer, it leaves the allocator's next blocks at the huge pages.
   The thresholds are those that glibc would move to by itself, after freeing a large block. */
void *memory_prepare_heap(void) {
    size_t allowed = memory_allowed();
    if (allowed != SIZE_MAX) {
        mallopt(M_ARENA_MAX, (int)(allowed / ROOM_FOR_A_POOL % INT_MAX) + 1);
        return NULL;
    }
    mallopt(M_MMAP_THRESHOLD, FIRST_HEAP + HUGE_PAGE);
    mallopt(M_TRIM_THRESHOLD, 2 * (FIRST_HEAP + HUGE_PAGE));
    char *block = memory_resize(NULL, FIRST_HEAP, 1);
    size_t lead = -(uintptr_t)block % HUGE_PAGE;
    madvise(block + lead, FIRST_HEAP - HUGE_PAGE, MADV_HUGEPAGE);
    return memory_resize(block, lead > SMALL_HEAP ? lead - SMALL_HEAP : 0, 1);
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
    *arena = (Arena){};
}
