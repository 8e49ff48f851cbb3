/* Stored quantities, put together again as the arrays and records that an expression reads. */
#pragma once

#include "store/store.h"

/* An address or the start of one. */
typedef struct Branch {
    const Text *key; /* or the name of a field */
    bool is_field;
    size_t quantity; /* one more than its position among the wanted ones, or 0 */
    VECTOR(uint32_t) parts;
    Value shape; /* frozen: the keys of an array, or a record with the names of the fields */
} Branch;

/* Starts zeroed. */
typedef struct QueryInputs {
    AddressBook addresses;
    VECTOR(Branch) branches; /* by the id of the address */
    VECTOR(uint32_t) roots;  /* one for each input */
    Arena arena;
} QueryInputs;

/* Adds a quantity to the input called `root`, which stands for the first name in its address. */
void query_inputs_add(QueryInputs *inputs, Interner *interner, const Text *root,
                      const StoredQuantity *quantity, size_t position);
/* After the last one is added. */
void query_inputs_settle(QueryInputs *inputs);
/* An array of the inputs in one draw. What is absent is left out, and an input that is absent is `missing`.
 */
Value query_inputs_build(const QueryInputs *inputs, const Value *values);
void query_inputs_free(QueryInputs *inputs);
