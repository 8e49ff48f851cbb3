/* What the readers and the codec share: they build values in a dataset's arena, then add them as bindings. */
#pragma once

#include "data/data.h"

/* From item `index` on, a column's items lie in consecutive rows of the file, starting at `row`. */
typedef struct RowRun {
    size_t index, row;
} RowRun;

typedef struct ColumnOrigin {
    const Text *heading;
    size_t non_number; /* 1 + the index of the item that kept the column from being numeric, or 0 */
} ColumnOrigin;

/* All but a CSV file have only a label. */
typedef struct Origin {
    const char *label;
    const RowRun *runs;
    size_t run_count;
    const ColumnOrigin *columns; /* one for an array, and one a field for a table */
    size_t column_count;
} Origin;

size_t origin_row(const Origin *origin, size_t index);

typedef struct Binding {
    const Text *name;
    Value value;
    Origin origin;
    uint32_t last_cell; /* of this binding or an earlier one */
} Binding;

struct Dataset {
    Interner *interner;
    const Dataset *base;
    const char *encoding;
    Phrase offered; /* see dataset_offered_names */
    Arena arena;
    VECTOR(Binding) bindings;
    uint32_t last_cell;
};

/* Frozen from the start, so that big data is never copied. Fill them, then pass them to dataset_add. `type`
   is that of all the items, or VALUE_NONE; arrays of numbers are packed. */
Value dataset_new_array(Dataset *dataset, ValueType type, size_t length);
Value dataset_new_record(Dataset *dataset, ValueType type, size_t count, const Text ***names);

/* Numbers the cells of `value` and binds it. The value and all of the origin lie in the dataset's arena. */
bool dataset_add(Dataset *dataset, const Text *name, Value value, Origin origin, Error *error);
/* Notes a heading or key of the file that is being loaded. */
void dataset_offer_name(Dataset *dataset, const char *name);
/* NULL unless the set itself binds the name. */
const Binding *dataset_own_binding(const Dataset *dataset, const Text *name);
const Binding *dataset_binding(const Dataset *dataset, size_t index);

/* The items of an array or the fields of a record or table. Anything else has none. */
size_t data_part_count(Value value);
Value data_part(Value value, size_t position);
bool data_refuse_depth(const char *label, Error *error);
