#include "graph/table.h"

void word_table_grow(WordTable *table) {
    size_t capacity = table->capacity ? 4 * table->capacity : 16;
    WordEntry *entries = NEW(WordEntry, capacity);
    for (size_t old = 0; old < table->capacity; old++) {
        if (!table->entries[old].value)
            continue;
        size_t index = word_table_start(table->entries[old].key);
        while (entries[index & (capacity - 1)].value)
            index++;
        entries[index & (capacity - 1)] = table->entries[old];
    }
    free(table->entries);
    table->entries = entries;
    table->capacity = capacity;
}

void word_table_free(WordTable *table) {
    free(table->entries);
    *table = (WordTable){};
}
