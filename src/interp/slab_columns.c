/* From the walker's values to a slab's columns, and back. */
#include "interp/slabs.h"

#include <string.h>

void slabs_clear(Slabs *slabs, size_t rows) {
    for (size_t index = 0; index < slabs->takings.count; index++) {
        value_release(slabs->takings.items[index].collection);
        value_release(slabs->takings.items[index].taken);
    }
    slabs->takings.count = slabs->sources.count = 0;
    slabs->positions = NO_VALUE;
    slab_clear(&slabs->slab, rows);
}

Value slabs_entry(const Slabs *slabs, Value value, size_t row) {
    const double *numbers = value_is_column(value) ? slab_numbers(&slabs->slab, value_to_real(value)) : NULL;
    if (!numbers)
        return value;
    uint32_t index = slab_index(value_to_real(value));
    if (index < slabs->sources.count && slabs->sources.items[index])
        return value_flagged(slabs->sources.items[index][row], value.flags);
    return value_flagged(value_from_real(real_number(numbers[row]), value.symbol_type), value.flags);
}

/* Whether two rows can share a column. A column may mix integers with reals, and then counts as real. */
static bool are_alike(Value first, Value other) {
    if (first.type == VALUE_INTEGER || first.type == VALUE_REAL)
        return other.type == VALUE_INTEGER || other.type == VALUE_REAL;
    if (first.type != other.type || first.symbol_type != other.symbol_type)
        return false;
    if (first.type == VALUE_ARRAY && first.array->kind == ARRAY_PLAIN)
        return other.array->kind == ARRAY_PLAIN && array_length(first) == array_length(other) &&
               first.array->keys.object == other.array->keys.object;
    if (first.type == VALUE_RECORD)
        return record_count(first) == record_count(other) && record_count(first) &&
               !memcmp(first.record->names, other.record->names, record_count(first) * sizeof(Text *));
    return (first.type <= VALUE_MISSING && !value_is_column(first) && !value_is_column(other)) ||
           value_identical(first, other);
}

static bool stack_parts(const World *world, const Value *rows, Value *stacked, Error *error) {
    Slab *slab = &world->slabs->slab;
    bool is_array = rows[0].type == VALUE_ARRAY;
    size_t count = is_array ? array_length(rows[0]) : record_count(rows[0]);
    if (count > SLAB_COLUMN_LIMIT)
        return slabs_refuse(world, error);
    Value made = is_array ? array_like(rows[0]) : record_new(VALUE_RECORD, rows[0].record->names, count);
    bool done = true;
    for (size_t part = 0; done && part < count; part++) {
        Value *parts = slab_buffer(slab);
        for (size_t row = 0; row < slab->rows; row++)
            parts[row] = is_array ? array_item(rows[row], part) : record_item(rows[row], part);
        done = slabs_stack(world, parts, &(is_array ? made.array->items : made.record->fields)[part], error);
    }
    if (done)
        *stacked = made;
    else
        value_release(made);
    return done;
}

static Value stack_scalars(Slabs *slabs, Value *rows) {
    Slab *slab = &slabs->slab;
    ValueType type = value_number_type(rows[0]);
    Real column;
    if (rows[0].type == VALUE_SYMBOL) {
        Real *reals = slab_buffer(slab);
        for (size_t row = 0; row < slab->rows; row++)
            reals[row] = value_to_real(rows[row]);
        column = slab_given(slab, reals);
    } else {
        double *numbers = slab_buffer(slab);
        for (size_t row = 0; row < slab->rows; row++) {
            numbers[row] = key_to_real(rows[row]).number;
            type = rows[row].type == VALUE_REAL ? VALUE_REAL : type;
        }
        column = slab_known(slab, numbers);
        VECTOR_EXTEND(slabs->sources, slab_index(column) + (size_t)1);
        slabs->sources.items[slab_index(column)] = rows;
    }
    Value value = value_from_real(column, type);
    value.cell = rows[0].cell;
    return value;
}

bool slabs_stack(const World *world, Value *rows, Value *stacked, Error *error) {
    static_assert(sizeof(Value) <= sizeof(Real), "a slab's buffer has room for values");
    Slab *slab = &world->slabs->slab;
    Value first = rows[0];
    size_t alike = 0;
    unsigned flags = 0;
    for (size_t row = 0; row < slab->rows; row++) {
        alike += are_alike(first, rows[row]);
        flags |= rows[row].flags;
    }
    bool *sides = alike < slab->rows ? slab_divide(slab) : NULL;
    for (size_t row = 0; sides && row < slab->rows; row++)
        sides[row] = are_alike(first, rows[row]);
    if (slab->refused || first.type == VALUE_MISSING)
        return slabs_refuse(world, error);
    if (first.type == VALUE_RECORD || (first.type == VALUE_ARRAY && first.array->kind == ARRAY_PLAIN))
        return stack_parts(world, rows, stacked, error);
    *stacked = value_flagged(first.type > VALUE_MISSING || value_is_column(first)
                                 ? value_retain(first)
                                 : stack_scalars(world->slabs, rows),
                             flags);
    return !slab->refused || slabs_refuse(world, error);
}

static bool take_items(const World *world, Value array, Value positions, Value *taken, Error *error) {
    Slab *slab = &world->slabs->slab;
    const double *numbers = slab_numbers(slab, value_to_real(positions));
    Value *rows = slab_buffer(slab);
    for (size_t row = 0; row < slab->rows; row++)
        rows[row] = array_item(array, (size_t)(int64_t)numbers[row]);
    return slabs_stack(world, rows, taken, error);
}

static size_t note_taking(Slabs *slabs, Value collection, Value positions, Value taken) {
    VECTOR_PUSH(slabs->takings, (Taking){value_retain(collection), positions, value_retain(taken)});
    return slabs->takings.count;
}

bool slabs_read_field(const World *world, Value *field, Error *error) {
    if (!value_is_unread_field(*field))
        return true;
    Taking *taking = &world->slabs->takings.items[field->integer - 1];
    if (!taking->taken.type &&
        !take_items(world, taking->collection, taking->positions, &taking->taken, error))
        return false;
    *field = value_flagged(value_retain(taking->taken), field->flags);
    return true;
}

static Value take_row(Slabs *slabs, Value table, Value positions) {
    Value row = record_new(VALUE_RECORD, table.record->names, record_count(table));
    for (size_t column = 0; column < record_count(table); column++)
        row.record->fields[column] =
            (Value){VALUE_MISSING, .symbol_type = VALUE_TABLE,
                    .integer = (int64_t)note_taking(slabs, record_item(table, column), positions, NO_VALUE)};
    return row;
}

/* What was costly to take is remembered, as `X[i]` is in a loop over its items. */
bool slabs_take(Walker *walker, Value collection, Value positions, Value *taken, Error *error) {
    Slabs *slabs = walker->world->slabs;
    for (size_t index = 0; index < slabs->takings.count; index++) {
        const Taking *earlier = &slabs->takings.items[index];
        if (earlier->collection.object == collection.object &&
            earlier->positions.symbol == positions.symbol && earlier->collection.flags == collection.flags &&
            earlier->taken.type) {
            *taken = value_retain(earlier->taken);
            return true;
        }
    }
    /* Other positions may repeat, and the work for each would then be repeated too. */
    bool is_deferred = collection.type == VALUE_ARRAY && array_is_deferred(collection) &&
                       value_identical(positions, slabs->positions);
    if (collection.type == VALUE_TABLE)
        *taken = take_row(slabs, collection, positions);
    else if (!(is_deferred ? deferred_take(walker, collection, positions, taken, error)
                           : take_items(walker->world, collection, positions, taken, error)))
        return false;
    if (is_deferred || value_is_object(*taken))
        note_taking(slabs, collection, positions, *taken);
    return true;
}

static bool are_positions(const Slab *slab, Value base, Value index) {
    if (index.symbol_type != VALUE_INTEGER || index.flags ||
        (base.type != VALUE_TABLE && (base.type != VALUE_ARRAY || array_is_keyed(base))))
        return false;
    const double *numbers = slab_numbers(slab, value_to_real(index));
    double length = (double)(base.type == VALUE_TABLE ? table_length(base) : array_length(base));
    size_t within = 0;
    for (size_t row = 0; row < slab->rows; row++)
        within += numbers[row] >= 0 && numbers[row] < length;
    return within == slab->rows;
}

static bool index_each_row(Walker *walker, const Node *node, Value base, const Value *indices, size_t count,
                           Value *result, Error *error) {
    Slabs *slabs = walker->world->slabs;
    Value *rows = slab_buffer(&slabs->slab);
    Value *entries = NEW(Value, count);
    size_t found = 0;
    for (; found < slabs->slab.rows; found++) {
        for (size_t index = 0; index < count; index++)
            entries[index] = slabs_entry(slabs, indices[index], found);
        if (!value_index(walker, node, base, entries, count, &rows[found], error))
            break;
    }
    bool done = found == slabs->slab.rows && slabs_stack(walker->world, rows, result, error);
    value_release_all(rows, found);
    free(entries);
    return done;
}

bool slabs_index(Walker *walker, const Node *node, Value base, const Value *indices, size_t count,
                 Value *result, Error *error) {
    const Slab *slab = &walker->world->slabs->slab;
    for (size_t index = 0; index < count; index++)
        if (indices[index].type == VALUE_SYMBOL && !slab_knows(slab, value_to_real(indices[index])))
            return slabs_refuse(walker->world, error);
    if (count == 1 && are_positions(slab, base, indices[0]))
        return slabs_take(walker, base, indices[0], result, error);
    if (base.type != VALUE_ARRAY || !array_is_deferred(base) || !are_positions(slab, base, indices[0]))
        return index_each_row(walker, node, base, indices, count, result, error);
    Value item = NO_VALUE;
    bool done = slabs_take(walker, base, indices[0], &item, error) &&
                value_index(walker, node, item, indices + 1, count - 1, result, error);
    value_release(item);
    return done;
}
