/* Records, and tables, which are records of equally long columns. */
#pragma once

#include "value/array.h"

typedef struct Record {
    Object object;
    const Text *const *names; /* borrowed: they must outlive the record */
    Value fields[];
} Record;

/* `type` is VALUE_RECORD or VALUE_TABLE. Fill `fields` with owned values before sharing it. */
Value record_new(ValueType type, const Text *const *names, size_t count);

static inline size_t record_count(Value record) {
    return record.object->value_count;
}

/* Borrowed, and flagged as the record is. */
static inline Value record_item(Value record, size_t position) {
    return value_flagged(record.record->fields[position], record.flags);
}

/* Borrowed; no value if there is no such field. */
Value record_find(Value record, const Text *name);

size_t table_length(Value table);
Value table_row(Value table, size_t row);
