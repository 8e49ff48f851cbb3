/* A persistent map from numbers to values. A map is itself a Value, and NO_VALUE is the empty one. Retaining
   it takes a snapshot in constant time; a later write copies only the path to its entry. Dense keys suit it
   best. */
#pragma once

#include "value/core.h"

/* Borrowed; no value if absent. */
Value map_get(Value map, uint64_t key);
/* The entry, for writing with value_replace. It holds no value if it is new. */
Value *map_entry(Value *map, uint64_t key);
/* Borrowed: the first entry at or after `*key`, which becomes its key. No value if there is none. */
Value map_next(Value map, uint64_t *key);
