/* A hash table from words to words. It starts zeroed, and ends with word_table_free. */
#pragma once

#include "base/base.h"

typedef struct WordEntry {
    uint64_t key, value; /* a value of 0 marks an empty entry */
} WordEntry;

typedef struct WordTable {
    WordEntry *entries;
    size_t count, capacity;
} WordTable;

static inline size_t word_table_start(uint64_t key) {
    return __builtin_bswap64((key ^ key >> 32) * 0x9E3779B97F4A7C15U);
}

void word_table_grow(WordTable *table);
void word_table_free(WordTable *table);

/* The key's value, or `fresh`, which is not 0, after storing it. */
static inline uint64_t word_table_intern(WordTable *table, uint64_t key, uint64_t fresh) {
    if (2 * table->count >= table->capacity)
        word_table_grow(table);
    for (size_t index = word_table_start(key);; index++) {
        WordEntry *entry = &table->entries[index & (table->capacity - 1)];
        if (!entry->value) {
            *entry = (WordEntry){key, fresh};
            table->count++;
        }
        if (entry->key == key)
            return entry->value;
    }
}

/* Numbers keys from 0 as they first appear. */
static inline uint32_t word_table_number(WordTable *table, uint64_t key) {
    return (uint32_t)word_table_intern(table, key, table->count + 1) - 1;
}
