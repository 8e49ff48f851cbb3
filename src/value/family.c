#include "value/family.h"

#include "value/map.h"

enum { FAMILY_VALUES = 4 };

static uint64_t key_code(Value key) {
    return key.type == VALUE_TEXT ? key.text->id : (uint64_t)key.integer;
}

static FamilyFault place(Value *holder, const Value *keys, size_t key_count, Value element, int64_t time) {
    bool textual = keys[0].type == VALUE_TEXT;
    if (!holder->type) {
        *holder = value_object(VALUE_FAMILY, object_new(offsetof(Family, elements), FAMILY_VALUES));
        holder->family->textual = textual;
    }
    if (holder->type != VALUE_FAMILY)
        return FAMILY_DUPLICATE;
    if (holder->family->textual != textual)
        return FAMILY_MIXED_KEYS;
    Family *family = value_unshare(holder);
    value_replace(&family->whole, NO_VALUE);
    family->newest = time > family->newest ? time : family->newest;
    uint64_t code = key_code(keys[0]);
    Value *entry = map_entry(&family->elements, code);
    family->count += !entry->type;
    if (textual)
        *map_entry(&family->labels, code) = keys[0];
    if (key_count > 1)
        return place(entry, keys + 1, key_count - 1, element, time);
    if (entry->type)
        return FAMILY_DUPLICATE;
    *entry = value_retain(element);
    if (time)
        *map_entry(&family->times, code) = value_integer(time);
    return FAMILY_DEFINED;
}

FamilyFault family_define(Value *family, const Value *keys, size_t key_count, Value element, int64_t time) {
    FamilyFault fault = place(family, keys, key_count, element, time);
    value_release(element);
    return fault;
}

Value family_find(Value family, Value key, int64_t *time) {
    *time = 0;
    if (!family.type || family.family->textual != (key.type == VALUE_TEXT))
        return NO_VALUE;
    *time = map_get(family.family->times, key_code(key)).integer;
    return map_get(family.family->elements, key_code(key));
}

bool family_defined_between(Value family, int64_t from, int64_t until) {
    if (family.type != VALUE_FAMILY || family.family->newest < from)
        return false;
    uint64_t code = 0;
    for (size_t index = 0; index < family.family->count; index++, code++) {
        Value element = map_next(family.family->elements, &code);
        int64_t time = map_get(family.family->times, code).integer;
        if ((time >= from && time < until) || family_defined_between(element, from, until))
            return true;
    }
    return false;
}

static Value collect(const Family *family) {
    Value keys = array_new(family->count);
    Value *sorted = keys.array->items;
    uint64_t code = 0;
    for (size_t index = 0; index < family->count; index++, code++) {
        map_next(family->elements, &code);
        sorted[index] = family->textual ? map_get(family->labels, code) : value_integer((int64_t)code);
    }
    if (family->textual || sorted[family->count - 1].integer < 0)
        qsort(sorted, family->count, sizeof *sorted, value_compare_at);
    Value array = array_new(family->count);
    for (size_t index = 0; index < family->count; index++) {
        Value element = map_get(family->elements, key_code(sorted[index]));
        array.array->items[index] =
            element.type == VALUE_FAMILY ? family_to_array(element) : value_retain(element);
    }
    array_set_keys(array, keys);
    return array;
}

Value family_to_array(Value family) {
    if (!family.type)
        return array_new(0);
    if (!family.object->references)
        return collect(family.family);
    if (!family.family->whole.type) /* a cache, so a shared family may be written too */
        family.family->whole = collect(family.family);
    return value_flagged(value_retain(family.family->whole), family.flags);
}
