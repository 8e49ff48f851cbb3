#include "value/record.h"

Value record_new(ValueType type, const Text *const *names, size_t count) {
    Record *record = object_new(offsetof(Record, fields), count);
    record->names = names;
    return value_object(type, record);
}

Value record_find(Value record, const Text *name) {
    for (size_t position = 0; position < record_count(record); position++)
        if (record.record->names[position] == name)
            return record_item(record, position);
    return NO_VALUE;
}

size_t table_length(Value table) {
    return record_count(table) ? array_length(table.record->fields[0]) : 0;
}

Value table_row(Value table, size_t row) {
    Value record = record_new(VALUE_RECORD, table.record->names, record_count(table));
    for (size_t column = 0; column < record_count(table); column++)
        record.record->fields[column] = value_retain(array_item(record_item(table, column), row));
    return record;
}
