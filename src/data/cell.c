/* From a cell's number back to its name and place. Cells are numbered in the order of a depth-first walk. */
#include "data/binding.h"

#include <string.h>

static const Binding *find_owner(const Dataset *dataset, uint32_t cell) {
    while (dataset && dataset->base && cell <= dataset->base->last_cell)
        dataset = dataset->base;
    for (size_t index = 0; dataset && cell && index < dataset->bindings.count; index++)
        if (cell <= dataset->bindings.items[index].last_cell)
            return &dataset->bindings.items[index];
    return NULL;
}

/* Of the parts from `start` up to `end`; 0 if they hold no cell. */
static uint32_t first_cell(Value value, size_t start, size_t end) {
    uint32_t cell = 0;
    for (size_t index = start; index < end && !cell; index++) {
        Value part = data_part(value, index);
        cell = value_is_object(part) ? first_cell(part, 0, data_part_count(part)) : part.cell;
    }
    return cell;
}

static size_t find_part(Value value, uint32_t cell) {
    size_t low = 0;
    for (size_t high = data_part_count(value); high - low > 1;) {
        size_t middle = low + (high - low) / 2;
        uint32_t first = first_cell(value, middle, high);
        if (first && first <= cell)
            low = middle;
        else
            high = middle;
    }
    return low;
}

static void format_path(Buffer *text, Value value, uint32_t cell) {
    bool in_brackets = false;
    while (data_part_count(value)) {
        size_t position = find_part(value, cell);
        if (value.type == VALUE_ARRAY) {
            buffer_truncate(text, text->length - in_brackets);
            buffer_append_string(text, in_brackets ? "," : "[");
            value_format(text, array_key(value, position));
            buffer_append_string(text, "]");
        } else {
            buffer_format(text, ".%s", value.record->names[position]->bytes);
        }
        in_brackets = value.type == VALUE_ARRAY;
        value = data_part(value, position);
    }
}

typedef struct SheetPlace {
    const ColumnOrigin *origin;
    Value column;
    size_t index;
} SheetPlace;

static SheetPlace find_in_sheet(const Binding *binding, uint32_t cell) {
    Value column = binding->value;
    size_t position = 0;
    if (column.type == VALUE_TABLE) {
        position = find_part(column, cell);
        column = record_item(column, position);
    }
    return (SheetPlace){&binding->origin.columns[position], column, cell - array_item(column, 0).cell};
}

size_t origin_row(const Origin *origin, size_t index) {
    const RowRun *run = origin->runs;
    while (run + 1 < origin->runs + origin->run_count && run[1].index <= index)
        run++;
    return run->row + index - run->index;
}

Phrase dataset_describe_cell(const Dataset *dataset, uint32_t cell) {
    const Binding *binding = find_owner(dataset, cell);
    if (!binding)
        return (Phrase){"a value"};
    Buffer text = {};
    buffer_format(&text, "`%s", binding->name->bytes);
    format_path(&text, binding->value, cell);
    Buffer place = {};
    if (binding->origin.column_count) {
        SheetPlace found = find_in_sheet(binding, cell);
        buffer_format(&place, ", row %zu, column %s", origin_row(&binding->origin, found.index),
                      found.origin->heading->bytes);
    }
    /* A long path gives up its leading folders, so that the file's name and the row still fit. */
    const char *label = binding->origin.label;
    size_t rest = text.length + place.length + sizeof "` (...)...";
    while (rest + strlen(label) > sizeof(Phrase) && strchr(label + 1, '/'))
        label = strchr(label + 1, '/');
    buffer_format(&text, "` (%s%s%s)", label == binding->origin.label ? "" : "...", label,
                  buffer_string(&place));
    buffer_free(&place);
    return phrase_take(&text);
}

uint32_t dataset_first_non_number(const Dataset *dataset, uint32_t cell, const Text **content) {
    const Binding *binding = find_owner(dataset, cell);
    if (!binding || !binding->origin.column_count)
        return 0;
    SheetPlace found = find_in_sheet(binding, cell);
    if (!found.origin->non_number)
        return 0;
    Value culprit = array_item(found.column, found.origin->non_number - 1);
    *content = culprit.text;
    return culprit.cell;
}
