/* While a large model is staged, a long loop or array of observations is walked a slab of rows at a time: the
   walker's own code runs once, on values that are columns. Whatever it cannot do that way, an error included,
   drops the slab, and those rows are walked one by one. */
#pragma once

#include "interp/builtins.h"
#include "interp/machine.h"

/* Below this, walking row by row costs less than a millisecond. */
enum { FEWEST_SLABBED = 2048 };

static inline bool value_is_column(Value value) {
    return value.type == VALUE_SYMBOL && slab_owns(value_to_real(value));
}

/* A table's row is made with a special `missing` for each field, since most go unread. */
static inline bool value_is_unread_field(Value value) {
    return value.type == VALUE_MISSING && value.symbol_type == VALUE_TABLE;
}

/* slab_walk.c */
/* Whether a slab can be started here, for this many rows. */
bool slabs_suit(const Walker *walker, size_t length);
bool slabs_refuse(const World *world, Error *error);
/* Fills in a slab's worth of positions from `first`, below `length`, and gives their count. */
size_t slabs_list_positions(uint32_t *positions, size_t first, size_t length);
/* A fork that works on a new slab of these rows, until slabs_end frees it. That says if the rows are done. */
Walker slabs_begin(Walker *walker, const uint32_t *positions, size_t count);
bool slabs_end(Walker *walker, Walker *fork, bool walked);

/* slab_loop.c */
/* Moves a loop's task to its next iteration that no slab has done, trying slabs as it goes. */
bool slabs_advance_loop(Walker *walker, Task *task, size_t length, Error *error);

/* slab_observe.c */
/* Whether the distribution of this `observe` is better left to slabs_observe to evaluate. */
bool slabs_may_observe(const Walker *walker, const Node *node);
/* Observes the first `*done` items of `datum`, which may be none. */
bool slabs_observe(Walker *walker, const Node *node, const Address *address, Value datum, size_t *done,
                   Error *error);

/* slab_columns.c */
void slabs_clear(Slabs *slabs, size_t rows);
/* The column whose rows are these values, or an array or record of such columns. It takes a slab's buffer,
   and borrows the values. */
bool slabs_stack(const World *world, Value *rows, Value *stacked, Error *error);
/* Borrowed: what a column holds in one row, if that is known; any other value is itself. */
Value slabs_entry(const Slabs *slabs, Value value, size_t row);
/* The items of an array or the rows of a table, by a column of positions. */
bool slabs_take(Walker *walker, Value collection, Value positions, Value *taken, Error *error);
/* As value_index, where the first index is a column. */
bool slabs_index(Walker *walker, const Node *node, Value base, const Value *indices, size_t count,
                 Value *result, Error *error);
/* Turns an unread field into its column. */
bool slabs_read_field(const World *world, Value *field, Error *error);

/* slab_sites.c */
/* As site_begin, for all the rows, and with the handler's work done too. */
bool slabs_site(Walker *walker, const Node *node, const Address *address, Value value, Value distribution,
                Error *error);
/* The id of the node that took the address on a slab, or no value. */
Value slabs_owner(const Walker *walker, const Address *address);

/* deferred.c: an operation on long arrays is put off, so that a slab can do it for a few rows at a time. It
   is done whole if an item is read, and it cannot fail. These give false where it should not be put off. */
bool defer_elementwise(const Elementwise *function, const Value *operands, Value *result);
bool defer_product(const World *world, Value left, Value right, Value *result);
bool defer_transpose(const World *world, Value matrix, Value *result);
bool array_is_deferred(Value array);
/* The items of a deferred array, by a column of positions. */
bool deferred_take(Walker *walker, Value array, Value positions, Value *taken, Error *error);
