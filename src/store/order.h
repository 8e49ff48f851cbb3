/* Private to the store: the order in which a run's quantities are shown. */
#pragma once

#include "store/store.h"

/* Finds each one's family and keys from its name, and sorts them. `places[i]` is where the i-th went. */
void order_quantities(Arena *arena, StoredQuantity *quantities, size_t count, uint32_t *places);
