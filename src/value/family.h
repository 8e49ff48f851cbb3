/* A family is an array that is defined one element at a time. It is persistent, like the maps that it is made
   of. NO_VALUE is the empty family, and an element with several keys lives in a family within a family. */
#pragma once

#include "value/array.h"

typedef struct Family {
    Object object;
    size_t count;
    int64_t newest; /* the latest time at which an element was defined */
    bool textual;   /* its keys are texts, and not integers */
    Value elements; /* these three are maps with the same keys */
    Value times;    /* only where the time is not 0 */
    Value labels;   /* only if textual */
    Value whole;    /* the array, if it has been read since the last definition */
} Family;

typedef enum FamilyFault { FAMILY_DEFINED, FAMILY_DUPLICATE, FAMILY_MIXED_KEYS } FamilyFault;

/* Takes `element`. The keys come from value_to_key. `time` is whatever clock the caller wants to read back.
 */
FamilyFault family_define(Value *family, const Value *keys, size_t key_count, Value element, int64_t time);
/* Borrowed: an element or an inner family, or no value. */
Value family_find(Value family, Value key, int64_t *time);
/* Whether any element was defined at a time from `from` up to but not including `until`. */
bool family_defined_between(Value family, int64_t from, int64_t until);
/* The elements in key order. */
Value family_to_array(Value family);
