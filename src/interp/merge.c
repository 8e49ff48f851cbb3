/* One value for several, of which a symbol says which it is. */
#include "interp/machine.h"

#include <math.h>

bool merge_runs(World *world, Real truth, const Value *first, Value *second, size_t count) {
    for (size_t index = 0; index < count; index++)
        if (!world_merge(world, truth, first[index], &second[index]))
            return false;
    return true;
}

static bool merge_arrays(World *world, Real truth, Value first, Value *second) {
    Value merged = array_like(first);
    Error unused;
    bool alike = array_length(first) == array_length(*second);
    for (size_t position = 0, paired = 0; alike && position < array_length(first); position++) {
        alike = array_pair(first, position, *second, &paired, &unused);
        merged.array->items[position] = alike ? value_retain(array_item(*second, paired)) : NO_VALUE;
        alike =
            alike && world_merge(world, truth, array_item(first, position), &merged.array->items[position]);
    }
    value_replace(second, merged);
    return alike;
}

static bool same_fields(Value first, Value second) {
    for (size_t field = 0; field < record_count(first); field++)
        if (first.record->names[field] != second.record->names[field])
            return false;
    return true;
}

static bool merge_objects(World *world, Real truth, Value first, Value *second) {
    Value selected = NO_VALUE;
    Error unused;
    switch (first.type) {
    case VALUE_ARRAY:
        return merge_arrays(world, truth, first, second);
    case VALUE_DISTRIBUTION:
        if (!distribution_select(world->algebra, truth, first, *second, &selected, &unused))
            return false;
        value_replace(second, value_flagged(selected, FROM_PICKING));
        return true;
    case VALUE_FAMILY:
        value_replace(&((Family *)value_unshare(second))->whole, NO_VALUE);
        return first.family->count == second->family->count &&
               first.family->textual == second->family->textual &&
               world_merge(world, truth, first.family->elements, &second->family->elements);
    case VALUE_CLOSURE:
        if (((Closure *)first.object)->function != ((Closure *)second->object)->function)
            return false;
        break;
    case VALUE_INTERNAL: /* the nodes of a family's map, in which only the path to a new element differs */
        break;
    default:
        if (record_count(first) != record_count(*second) || !same_fields(first, *second))
            return false;
    }
    return merge_runs(world, truth, object_values(first.object), object_values(value_unshare(second)),
                      first.object->value_count);
}

static bool is_textual(Value value) {
    return value_number_type(value) == VALUE_TEXT;
}

static bool are_alike_scalars(Value first, Value second) {
    return (value_is_number(first) && value_is_number(second)) || (is_textual(first) && is_textual(second));
}

static Real scalar_real(World *world, Value scalar) {
    if (scalar.type != VALUE_TEXT)
        return value_to_real(scalar);
    *map_entry(&world->texts, scalar.text->id) = value_text(scalar.text);
    return real_number(scalar.text->id);
}

static ValueType wider_type(ValueType type, Value value) {
    return value_number_type(value) > type ? value_number_type(value) : type;
}

bool world_merge(World *world, Real truth, Value first, Value *value) {
    if (value_identical(first, *value))
        return true;
    if (!are_alike_scalars(first, *value))
        return first.type == value->type && value_is_object(first) &&
               merge_objects(world, truth, first, value);
    Real selected = real_select(world->algebra, truth, scalar_real(world, first), scalar_real(world, *value));
    *value = value_flagged(value_from_real(selected, wider_type(value_number_type(first), *value)),
                           first.flags | value->flags | FROM_PICKING);
    return true;
}

static Value pick_scalar(World *world, Real position, const Value *options, size_t count) {
    Real *reals = NEW(Real, count);
    ValueType type = VALUE_BOOLEAN;
    unsigned flags = FROM_PICKING;
    for (size_t option = 0; option < count; option++) {
        reals[option] = scalar_real(world, options[option]);
        type = wider_type(type, options[option]);
        flags |= options[option].flags;
    }
    Value picked =
        value_flagged(value_from_real(real_pick(world->algebra, position, reals, count), type), flags);
    free(reals);
    return picked;
}

static bool pick_array(World *world, Real position, const Value *options, size_t count, Value *picked,
                       Error *error) {
    Value *column = NEW(Value, count);
    *picked = array_like(options[0]);
    bool alike = true;
    for (size_t item = 0; alike && item < array_length(*picked); item++) {
        for (size_t option = 0; option < count; option++)
            column[option] = array_item(options[option], item);
        alike = world_pick(world, position, column, count, &picked->array->items[item], error);
    }
    free(column);
    return alike;
}

bool world_pick(World *world, Real position, const Value *options, size_t count, Value *picked,
                Error *error) {
    bool scalars = true;
    bool arrays = true;
    for (size_t option = 0; option < count; option++) {
        Value value = options[option];
        scalars = scalars && are_alike_scalars(options[0], value);
        arrays = arrays && value.type == VALUE_ARRAY && array_length(value) == array_length(options[0]) &&
                 value.array->keys.object == options[0].array->keys.object;
    }
    bool alike = true;
    *picked = scalars  ? pick_scalar(world, position, options, count)
              : arrays ? NO_VALUE
                       : value_retain(options[0]);
    if (arrays)
        alike = pick_array(world, position, options, count, picked, error);
    for (size_t option = 1; alike && !scalars && !arrays && option < count; option++)
        alike = world_merge(world, REAL(world->algebra, EQUAL, position, real_number((double)option)),
                            options[option], picked);
    if (!alike)
        value_replace(picked, NO_VALUE);
    return alike ||
           error_unstageable(error, "a random choice picks among values of different kinds or shapes");
}

Value world_symbol_value(const World *world, Value symbol, double number) {
    if (symbol.symbol_type == VALUE_REAL)
        return value_real(number);
    if (isnan(number))
        return NO_VALUE;
    return symbol.symbol_type == VALUE_TEXT ? map_get(world->texts, (uint64_t)number)
                                            : value_from_real(real_number(number), symbol.symbol_type);
}
