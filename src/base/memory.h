/* Allocation that never returns NULL (see rescue.h), growable vectors, and arenas. */
#pragma once

#include <stddef.h>
#include <stdint.h>
#include <stdlib.h>

#define COUNT_OF(array) (sizeof(array) / sizeof((array)[0]))
#define CONTAINER_OF(pointer, Type, member) ((Type *)((char *)(pointer) - offsetof(Type, member)))

/* All are released with free(). Memory is zeroed, except by memory_resize. */
__attribute__((returns_nonnull)) void *memory_new(size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_new_aligned(size_t count, size_t size); /* to a cache line */
__attribute__((returns_nonnull)) void *memory_resize(void *memory, size_t count, size_t size);
__attribute__((returns_nonnull)) void *memory_copy(const void *memory, size_t count, size_t size);
/* Passes on what a library allocated, and treats NULL as running out of memory. */
__attribute__((returns_nonnull)) void *memory_check(void *memory);
#define NEW(Type, count) ((Type *)memory_new(count, sizeof(Type)))

/* The bytes that `ulimit -v` or `ulimit -d` allows the process, or SIZE_MAX. */
size_t memory_allowed(void);
/* Asks for the first megabytes of the heap in huge pages, since faults on small ones would take a third of a
   short command's time; under a limit, it spares addresses instead. Call it once, before any thread starts,
   and free the result last. */
void *memory_prepare_heap(void);

/* A vector starts zeroed, and ends with free(vector.items). */
#define VECTOR(Type)                                                                                         \
    struct {                                                                                                 \
        Type *items;                                                                                         \
        size_t count, capacity;                                                                              \
    }
#define VECTOR_RESERVE(vector, wanted)                                                                       \
    ((vector).items = memory_reserve((vector).items, &(vector).capacity, wanted, sizeof *(vector).items))
#define VECTOR_PUSH(vector, ...)                                                                             \
    (VECTOR_RESERVE(vector, (vector).count + 1), (vector).items[(vector).count] = (__VA_ARGS__),             \
     (void)(vector).count++)
/* Lengthens a vector to at least `wanted` items; the new ones are zero. */
#define VECTOR_EXTEND(vector, wanted)                                                                        \
    (VECTOR_RESERVE(vector, wanted),                                                                         \
     memory_extend((vector).items, &(vector).count, wanted, sizeof *(vector).items))

__attribute__((returns_nonnull)) void *memory_grow(void *items, size_t *capacity, size_t wanted, size_t size);
void memory_extend(void *items, size_t *count, size_t wanted, size_t size);

static inline void *memory_reserve(void *items, size_t *capacity, size_t wanted, size_t size) {
    return items && wanted <= *capacity ? items : memory_grow(items, capacity, wanted, size);
}

/* Zeroed allocations that are all freed at once. An arena starts zeroed. */
typedef struct Arena {
    struct ArenaBlock *block;
    size_t used, capacity;
} Arena;

__attribute__((returns_nonnull)) void *arena_new(Arena *arena, size_t count, size_t size);
__attribute__((returns_nonnull)) void *arena_copy(Arena *arena, const void *memory, size_t count,
                                                  size_t size);
char *arena_string(Arena *arena, const char *string);
void arena_free(Arena *arena);
#define ARENA_NEW(arena, Type, count) ((Type *)arena_new(arena, count, sizeof(Type)))
