/* `x[i]`, gathers, filters and fields. */
#include "interp/slabs.h"

#include <string.h>

enum { MOST_PICKED = 10000 }; /* elements of an array that a symbol indexes */

typedef struct Indexing {
    Walker *walker;
    const Node *node;
    Error *error;
} Indexing;

bool index_is_mask(Value index) {
    return index.type == VALUE_ARRAY && array_length(index) &&
           value_number_type(array_item(index, 0)) == VALUE_BOOLEAN;
}

bool mask_to_keys(const World *world, Value mask, Value *keys, Error *error) {
    VECTOR(Value) kept = {};
    bool read = true;
    for (size_t position = 0; read && position < array_length(mask); position++) {
        Real truth = {};
        read = value_to_truth(world, array_item(mask, position), &truth, error) &&
               (!truth.symbol ||
                error_unstageable(error, "the length of this array depends on a random choice"));
        if (truth.number != 0)
            VECTOR_PUSH(kept, array_key(mask, position));
    }
    if (read)
        *keys = value_flagged(array_of(kept.items, kept.count), value_deep_flags(mask) ? FROM_PICKING : 0);
    free(kept.items);
    return read;
}

static const char *base_name(const Node *node) {
    while (node->kind == NODE_INDEX)
        node = node->children[0];
    return node->kind == NODE_NAME || node->kind == NODE_FIELD ? node->name->bytes : "array";
}

static bool suggest_key(Value array, Value key, Error *error) {
    Suggestion suggestion = {.word = key.type == VALUE_TEXT ? key.text->bytes : ""};
    for (size_t position = 0; position < array_length(array); position++)
        if (array_key(array, position).type == VALUE_TEXT)
            suggestion_offer(&suggestion, array_key(array, position).text->bytes);
    if (suggestion.best)
        return error_hint(error, "did you mean \"%s\"?", suggestion.best);
    return error_hint(error, "it is indexed by key, and its keys are %s",
                      value_brief(array.array->keys).text);
}

static bool fail_absent(const Indexing *indexing, Value base, Value index, Value key) {
    Error *error = indexing->error;
    const char *name = base_name(indexing->node);
    Value array = base.type == VALUE_FAMILY ? family_to_array(base) : value_retain(base);
    Buffer source = {};
    if (index.cell)
        buffer_format(&source, "; the index is %s",
                      dataset_describe_cell(indexing->walker->world->dataset, index.cell).text);
    error_set(error, NO_SPAN, "`%s` has no element %s: it is %s%s", name, value_brief(key).text,
              value_describe(array).text, phrase_take(&source).text);
    const Node *root = indexing->node->children[0];
    bool is_family =
        base.type == VALUE_FAMILY || (root->kind == NODE_NAME && root->binding.kind == BINDING_FAMILY);
    if (is_family && !index.cell && walker_frame(indexing->walker)->plate_started)
        error_hint(
            error,
            "an element is defined before it is read; use `for` where one iteration builds on another");
    else if (is_family && array_length(array) == 1 && array_key(array, 0).type == VALUE_INTEGER &&
             array_is_keyed(array))
        error_hint(error, "only `%s[%s]` is defined; for n elements, write `%s[0..n]`", name,
                   value_brief(array_key(array, 0)).text, name);
    else if (array_is_keyed(array))
        suggest_key(array, key, error);
    else if (index.cell || key.type == VALUE_TEXT)
        error_hint(error,
                   "indices start at 0; to index by group codes as they are, define the family over them: "
                   "`%s[levels(codes)]`",
                   name);
    else
        error_hint(error, is_family ? "indices start at 0, and an element is defined before it is read"
                                    : "indices run from 0 to the length less 1, and never wrap around");
    value_release(array);
    return false;
}

static bool find_by_key(const Indexing *indexing, Value base, Value index, Value *element) {
    Value key = NO_VALUE;
    if (!index_to_key(indexing->walker->world, index, &key, indexing->error))
        return false;
    size_t position = 0;
    int64_t time = 0;
    if (base.type == VALUE_FAMILY)
        *element = value_flagged(family_find(base, key, &time), base.flags);
    else
        *element = array_find(base, key, &position) ? array_item(base, position) : NO_VALUE;
    if (!element->type)
        return fail_absent(indexing, base, index, key);
    element->flags |= index.flags ? FROM_PICKING : 0;
    return !time || plate_check_read(indexing->walker, *element, time, indexing->error);
}

/* Borrowed. Most indices are plain positions, which need no key. */
static inline bool find_element(const Indexing *indexing, Value base, Value index, Value *element) {
    if (base.type != VALUE_ARRAY || index.type != VALUE_INTEGER || index.flags || array_is_keyed(base) ||
        (uint64_t)index.integer >= array_length(base))
        return find_by_key(indexing, base, index, element);
    *element = array_item(base, (size_t)index.integer);
    return true;
}

static bool index_from(const Indexing *indexing, Value base, const Value *indices, size_t count,
                       Value *result);

static bool index_by_symbol(const Indexing *indexing, Value base, Value index, const Value *rest,
                            size_t rest_count, Value *result);

/* `selection` is an array of indices, or no value for all of `base`. */
static bool gather(const Indexing *indexing, Value base, Value selection, const Value *rest,
                   size_t rest_count, Value *result) {
    Value array = selection.type ? array_new(array_length(selection)) : array_like(base);
    bool gathered = true;
    for (size_t position = 0; gathered && position < array_length(array); position++) {
        Value *item = &array.array->items[position];
        Value index = selection.type ? array_item(selection, position) : array_key(base, position);
        Value element = NO_VALUE;
        if (index.type == VALUE_ARRAY)
            gathered = gather(indexing, base, index, rest, rest_count, item);
        else if (index.type == VALUE_SYMBOL)
            gathered = index_by_symbol(indexing, base, index, rest, rest_count, item);
        else
            gathered = find_element(indexing, base, index, &element) &&
                       index_from(indexing, element, rest, rest_count, item) &&
                       (item->type != VALUE_FAMILY || family_settle(indexing->walker, item, indexing->error));
    }
    if (gathered)
        *result = value_flagged(array, selection.flags ? FROM_PICKING : 0);
    else
        value_release(array);
    return gathered;
}

/* The position at which a symbol finds its key. That there is one is a requirement. */
static Real symbolic_position(Algebra *algebra, Value array, Value index) {
    Real position = value_to_real(index);
    size_t length = array_length(array);
    if (array_is_keyed(array) || index.symbol_type != VALUE_INTEGER) {
        position = real_number(-1);
        for (size_t item = 0; item < length; item++) {
            Value key = array_key(array, item);
            if ((key.type == VALUE_TEXT) == (index.symbol_type == VALUE_TEXT))
                position = real_select(algebra, REAL(algebra, EQUAL, value_to_real(index), key_to_real(key)),
                                       real_number((double)item), position);
        }
    }
    real_insist(algebra, REAL(algebra, AND, real_less_equal(algebra, real_number(0), position),
                              real_less(algebra, position, real_number((double)length))));
    return position;
}

/* Every element is indexed with the rest, and the symbol picks among the results. */
static bool index_by_symbol(const Indexing *indexing, Value base, Value index, const Value *rest,
                            size_t rest_count, Value *result) {
    World *world = indexing->walker->world;
    if (value_is_column(index)) /* within a list of indices */
        return slabs_refuse(world, indexing->error);
    Value array = value_retain(base);
    Value options = NO_VALUE;
    bool done = family_settle(indexing->walker, &array, indexing->error) && array_length(array) &&
                array_length(array) <= MOST_PICKED &&
                gather(indexing, array, NO_VALUE, rest, rest_count, &options);
    Real position = done ? symbolic_position(world->algebra, array, index) : real_number(0);
    cells_refresh(indexing->walker, &options);
    done = position.symbol ? world_pick(world, position, options.array->items, array_length(options), result,
                                        indexing->error)
                           : error_unstageable(indexing->error, "an index depends on a random choice");
    value_release(options);
    value_release(array);
    return done;
}

static bool check_mask(Value array, Value mask, Error *error) {
    return array_check_pairing(array, mask, error) ||
           (array_length(array) != array_length(mask) &&
            error_hint(error,
                       "booleans filter an array of their own length; to use them as the indices 0 and 1, "
                       "write `xs[1 * flags]`"));
}

static bool index_axis(const Indexing *indexing, Value base, const Value *indices, size_t count,
                       Value *result) {
    Value index = indices[0];
    if (index.type && !index_is_mask(index))
        return gather(indexing, base, index, indices + 1, count - 1, result);
    Value array = value_retain(base);
    Value keys = NO_VALUE;
    bool done = family_settle(indexing->walker, &array, indexing->error) &&
                (!index.type || (check_mask(array, index, indexing->error) &&
                                 mask_to_keys(indexing->walker->world, index, &keys, indexing->error))) &&
                gather(indexing, array, keys, indices + 1, count - 1, result);
    value_release(keys);
    value_release(array);
    return done;
}

/* Rows of a table are that index of every column. */
static bool index_rows(const Indexing *indexing, Value table, Value index, Value *result) {
    bool one_row = index.type && index.type != VALUE_ARRAY;
    Value rows = record_new(one_row ? VALUE_RECORD : VALUE_TABLE, table.record->names, record_count(table));
    for (size_t column = 0; column < record_count(table); column++) {
        if (!index_from(indexing, record_item(table, column), &index, 1, &rows.record->fields[column])) {
            value_release(rows);
            return false;
        }
    }
    *result = rows;
    return true;
}

static bool index_record(const Indexing *indexing, Value base, const Value *indices, size_t count,
                         Value *result) {
    Value part = NO_VALUE;
    bool done = (indices[0].type == VALUE_TEXT
                     ? value_field(indexing->walker->world, base, indices[0].text, &part, indexing->error)
                     : index_rows(indexing, base, indices[0], &part)) &&
                index_from(indexing, value_flagged(part, indices[0].flags ? FROM_PICKING : 0), indices + 1,
                           count - 1, result);
    value_release(part);
    return done;
}

static bool index_from(const Indexing *indexing, Value base, const Value *indices, size_t count,
                       Value *result) {
    for (; count; indices++, count--) {
        if (value_is_column(indices[0]))
            return slabs_index(indexing->walker, indexing->node, base, indices, count, result,
                               indexing->error);
        if (base.type == VALUE_TABLE || (base.type == VALUE_RECORD && indices[0].type == VALUE_TEXT))
            return index_record(indexing, base, indices, count, result);
        if (base.type != VALUE_ARRAY && base.type != VALUE_FAMILY) {
            error_set(indexing->error, NO_SPAN, "cannot index %s", value_describe(base).text);
            return error_hint(indexing->error, base.type == VALUE_CLOSURE || base.type == VALUE_BUILTIN
                                                   ? "call a function with `( )`"
                                                   : "there are more indices here than the value has axes");
        }
        if (!indices[0].type || indices[0].type == VALUE_ARRAY)
            return index_axis(indexing, base, indices, count, result);
        if (indices[0].type == VALUE_SYMBOL)
            return index_by_symbol(indexing, base, indices[0], indices + 1, count - 1, result);
        if (!find_element(indexing, base, indices[0], &base))
            return false;
    }
    *result = value_retain(base);
    return true;
}

bool value_index(Walker *walker, const Node *node, Value base, const Value *indices, size_t count,
                 Value *result, Error *error) {
    return index_from(&(Indexing){walker, node, error}, base, indices, count, result);
}

/* An array of records has columns, as a table does. */
static bool field_of_each(const World *world, Value rows, const Text *name, Value *result, Error *error) {
    Value column = value_flagged(array_like(rows), rows.flags);
    for (size_t position = 0; position < array_length(rows); position++) {
        if (!value_field(world, array_item(rows, position), name, &column.array->items[position], error)) {
            value_release(column);
            return false;
        }
    }
    *result = column;
    return true;
}

static bool fail_no_fields(Value base, const Text *name, Error *error) {
    error_set(error, NO_SPAN, "%s has no field `%s`", value_describe(base).text, name->bytes);
    for (size_t index = 0; index < global_count(); index++)
        if (!strcmp(global_name(index), name->bytes))
            return error_hint(error, "there are no methods; write `%s(...)`", name->bytes);
    return error_hint(error,
                      "only records and tables have fields; `--data NAME=FILE` binds a CSV file as a table");
}

bool value_field(const World *world, Value base, const Text *name, Value *result, Error *error) {
    if (base.type == VALUE_ARRAY && (!array_length(base) || array_item(base, 0).type == VALUE_RECORD))
        return field_of_each(world, base, name, result, error);
    if (base.type != VALUE_RECORD && base.type != VALUE_TABLE)
        return fail_no_fields(base, name, error);
    *result = value_retain(dataset_find_field(world->dataset, base, name));
    if (result->type)
        return !world->slabs || slabs_read_field(world, result, error);
    Suggestion suggestion = {.word = name->bytes};
    Buffer names = {};
    for (size_t field = 0; field < record_count(base); field++) {
        suggestion_offer(&suggestion, base.record->names[field]->bytes);
        buffer_format(&names, "%s%s", field ? ", " : "", base.record->names[field]->bytes);
    }
    Phrase listed = phrase_take(&names);
    error_set(error, NO_SPAN, "there is no field or column `%s`", name->bytes);
    return suggestion.best ? error_hint(error, "did you mean `%s`?", suggestion.best)
                           : error_hint(error, "it has: %s", listed.text);
}
