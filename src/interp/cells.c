/* What observing does to cells of the data. Data is immutable, so a cell whose site took another value is
   looked up whenever it is used. */
#include "interp/machine.h"

enum { CELLS_IN_A_WORD = 64 };

static bool is_collection(Value value) {
    return value.type == VALUE_ARRAY || value.type == VALUE_RECORD || value.type == VALUE_TABLE;
}

static Value *collection_items(Value value, size_t *count) {
    if (value.type != VALUE_ARRAY) {
        *count = record_count(value);
        return value.record->fields;
    }
    *count = value.array->read ? 0 : array_length(value);
    return value.array->items;
}

void cells_refresh(const Walker *walker, Value *value) {
    if (!walker->replaced_cells.type)
        return;
    if (!is_collection(*value)) {
        Value replacement = value->cell ? map_get(walker->replaced_cells, value->cell) : NO_VALUE;
        if (replacement.type)
            *value = value_flagged(replacement, value->flags);
        return;
    }
    size_t count = 0;
    collection_items(*value, &count);
    bool is_read = value->type == VALUE_ARRAY && value->array->read;
    if (is_read && array_length(*value) && (value_rank(*value) > 1 || array_item(*value, 0).cell))
        count = array_length(*value);
    for (size_t position = 0; position < count; position++) {
        Value old = is_read && value->array->read ? value->array->read(value->array, position)
                                                  : collection_items(*value, &count)[position];
        Value item = value_retain(old);
        cells_refresh(walker, &item);
        if (value_identical(item, old) && item.flags == old.flags) {
            value_release(item);
            continue;
        }
        Value *items =
            value->type == VALUE_ARRAY ? array_edit(value) : ((Record *)value_unshare(value))->fields;
        value_replace(&items[position], item);
    }
}

static const Value *find_missing(const Value *values, size_t count) {
    for (size_t position = 0; position < count; position++) {
        const Value *found = values[position].type == VALUE_MISSING ? &values[position] : NULL;
        if (is_collection(values[position])) {
            size_t inner_count = 0;
            const Value *inner = collection_items(values[position], &inner_count);
            found = find_missing(inner, inner_count);
        }
        if (found)
            return found;
    }
    return NULL;
}

/* Judged by the first item of each axis. */
static uint64_t element_count(Value value) {
    return value.type == VALUE_ARRAY && array_length(value)
               ? array_length(value) * element_count(array_item(value, 0))
               : 1;
}

bool cells_consume_deep(const Walker *walker, Value *value, Error *error) {
    if (value->type == VALUE_ARRAY)
        walker->world->elements_read += element_count(*value);
    cells_refresh(walker, value);
    const Value *missing = find_missing(value, 1);
    if (!missing)
        return true;
    if (missing->cell)
        error_set(error, NO_SPAN, "%s is missing, and nothing has imputed it",
                  dataset_describe_cell(walker->world->dataset, missing->cell).text);
    else
        error_set(error, NO_SPAN, "`missing` cannot be used in a calculation");
    return error_hint(error, "`observe` it under a distribution first, or leave it out with `is_missing`");
}

void cells_replace(Walker *walker, Value datum, Value value) {
    if (datum.type == VALUE_ARRAY && value.type == VALUE_ARRAY) {
        for (size_t position = 0; position < array_length(datum) && position < array_length(value);
             position++)
            cells_replace(walker, array_item(datum, position), array_item(value, position));
    } else if (datum.cell && !value_is_object(value)) {
        value.cell = datum.cell;
        *map_entry(&walker->replaced_cells, datum.cell) = value;
    }
}

static void warn_twice(World *world, const Node *node, uint32_t cell) {
    for (size_t index = 0; index < world->warnings.count; index++) {
        Span span = world->warnings.items[index].span;
        if (span.source == node->span.source && span.start == node->span.start)
            return;
    }
    Error warning;
    error_set(&warning, node->span, "%s is observed twice", dataset_describe_cell(world->dataset, cell).text);
    error_hint(&warning,
               "that counts its likelihood more than once; is an index missing, or a loop too many?");
    VECTOR_PUSH(world->warnings, warning);
}

bool cells_mark(Walker *walker, uint32_t cell) {
    if (!cell)
        return true;
    Value *word = map_entry(&walker->observed_cells, cell / CELLS_IN_A_WORD);
    uint64_t before = (uint64_t)word->integer, bit = (uint64_t)1 << cell % CELLS_IN_A_WORD;
    *word = value_integer((int64_t)(before | bit));
    return !(before & bit);
}

void cells_mark_observed(Walker *walker, const Node *node, Value datum) {
    if (datum.type == VALUE_ARRAY) {
        for (size_t position = 0; position < array_length(datum); position++)
            cells_mark_observed(walker, node, array_item(datum, position));
    } else if (!cells_mark(walker, datum.cell)) {
        warn_twice(walker->world, node, datum.cell);
    }
}

bool walker_has_observed(const Walker *walker, uint32_t cell) {
    return (uint64_t)map_get(walker->observed_cells, cell / CELLS_IN_A_WORD).integer >>
               cell % CELLS_IN_A_WORD &
           1;
}
