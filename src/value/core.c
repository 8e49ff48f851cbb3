#include "value/packed.h"

#include <math.h>
#include <string.h>

static size_t object_size(const Object *object) {
    return object->values_offset + sizeof(Value) * object->value_count;
}

static size_t value_size(Value value) {
    return value_is_packed(value) ? packed_size(array_length(value)) : object_size(value.object);
}

void *object_new(size_t values_offset, size_t value_count) {
    Object header = {
        .references = 1, .values_offset = (uint32_t)values_offset, .value_count = (uint32_t)value_count};
    /* Not calloc, which passes by the allocator's cache of small blocks. */
    Object *object = memory_resize(NULL, 1, object_size(&header));
    *object = header;
    memset(object + 1, 0, object_size(&header) - sizeof header);
    return object;
}

/* The dead form a list through their own headers, so a chain of any length is freed without recursion. */
void object_free(Object *object) {
    object->next_dead = NULL;
    while (object) {
        Object *next = object->next_dead;
        const Value *values = object_values(object);
        for (uint32_t index = 0; index < object->value_count; index++) {
            Object *child = values[index].object;
            if (value_is_object(values[index]) && child->references && !--child->references) {
                child->next_dead = next;
                next = child;
            }
        }
        free(object);
        object = next;
    }
}

void value_release_all(const Value *values, size_t count) {
    for (size_t index = 0; index < count; index++)
        value_release(values[index]);
}

void *value_copy_shared(Value *value) {
    Object *shared = value->object;
    Object *copy = memory_copy(shared, 1, value_size(*value));
    copy->references = 1;
    for (uint32_t index = 0; index < copy->value_count; index++)
        value_retain(object_values(copy)[index]);
    if (shared->references)
        shared->references--;
    value->object = copy;
    return copy;
}

Value value_freeze(Arena *arena, Value value) {
    if (!value_is_object(value))
        return value;
    if (value.type == VALUE_ARRAY && array_is_unfinished(value)) {
        Value plain = value_retain(value);
        array_edit(&plain);
        value = value_freeze(arena, plain);
        value_release(plain);
        return value;
    }
    value.object = arena_copy(arena, value.object, 1, value_size(value));
    value.object->references = 0;
    Value *values = object_values(value.object);
    for (uint32_t index = 0; index < value.object->value_count; index++)
        values[index] = value_freeze(arena, values[index]);
    return value;
}

static bool fits_integer(double number) {
    return number >= -0x1p63 && number < 0x1p63 && number == (double)(int64_t)number;
}

Value value_from_real(Real real, ValueType type) {
    if (real.symbol)
        return (Value){.type = VALUE_SYMBOL, .symbol_type = (uint8_t)type, .symbol = real.symbol};
    if (type == VALUE_BOOLEAN)
        return value_boolean(real.number != 0);
    if (type == VALUE_INTEGER && fits_integer(real.number))
        return value_integer((int64_t)real.number);
    return value_real(real.number);
}

bool value_to_integer(Value value, int64_t *integer) {
    if (value.type == VALUE_INTEGER || value.type == VALUE_BOOLEAN)
        *integer = value.integer;
    else if (value.type == VALUE_REAL && fits_integer(value.real))
        *integer = (int64_t)value.real;
    else
        return false;
    return true;
}

int value_compare(Value left, Value right) {
    if (left.type == VALUE_TEXT && right.type == VALUE_TEXT)
        return left.text == right.text ? 0 : strcmp(left.text->bytes, right.text->bytes);
    if (left.type == VALUE_TEXT || right.type == VALUE_TEXT)
        return left.type == VALUE_TEXT ? 1 : -1;
    if (left.type != VALUE_REAL && right.type != VALUE_REAL)
        return (left.integer > right.integer) - (left.integer < right.integer);
    double first = value_to_double(left);
    double second = value_to_double(right);
    if (isnan(first) || isnan(second))
        return !isnan(second) - !isnan(first);
    return (first > second) - (first < second);
}

int value_compare_at(const void *left, const void *right) {
    return value_compare(*(const Value *)left, *(const Value *)right);
}

unsigned value_deep_flags(Value value) {
    unsigned flags = value.flags;
    if (!value_is_object(value) || value.type == VALUE_CLOSURE || !value.object->references)
        return flags;
    for (uint32_t index = 0; index < value.object->value_count; index++)
        flags |= value_deep_flags(object_values(value.object)[index]);
    return flags;
}

bool value_holds_symbol(Value value) {
    for (uint32_t index = 0; value_is_object(value) && index < value.object->value_count; index++)
        if (value_holds_symbol(object_values(value.object)[index]))
            return true;
    return value.type == VALUE_SYMBOL;
}
