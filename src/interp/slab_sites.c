/* The sites of a slab's rows. Their address has a column for a key. Where that is its last step and no other,
   the rows take their addresses as bits beside the parent's, so a million sites need no million addresses. */
#include "interp/slabs.h"

enum { KEYS_IN_A_WORD = 64, WORD_BITS = 26 };

static bool has_column(const Address *address) {
    while (address && address->type != VALUE_SYMBOL)
        address = address->parent;
    return address;
}

static bool has_bit(int64_t key) {
    return key >= 0 && key / KEYS_IN_A_WORD < 1 << WORD_BITS;
}

static uint64_t word_of(const Address *parent, int64_t key) {
    return (uint64_t)parent->id << WORD_BITS | (uint64_t)key / KEYS_IN_A_WORD;
}

/* A word's `cell` is the node that took all its bits. */
Value slabs_owner(const Walker *walker, const Address *address) {
    if (address->type != VALUE_INTEGER || !address->parent || !has_bit(address->integer))
        return NO_VALUE;
    Value word = map_get(walker->slab_addresses, word_of(address->parent, address->integer));
    return (uint64_t)word.integer >> address->integer % KEYS_IN_A_WORD & 1 ? value_integer(word.cell)
                                                                           : NO_VALUE;
}

static Value key_column(const Address *address) {
    return value_from_real((Real){.symbol = (Symbol)address->integer}, VALUE_REAL);
}

static const Address *address_in_row(World *world, const Address *address, size_t row) {
    if (!has_column(address))
        return address;
    const Address *parent = address_in_row(world, address->parent, row);
    if (!address->type)
        return address_name(&world->addresses, parent, address->text);
    Value key = {address->type, .integer = address->integer};
    return address_key(&world->addresses, parent,
                       key.type == VALUE_SYMBOL ? slabs_entry(world->slabs, key_column(address), row) : key);
}

/* False if the address has been taken, or its word belongs to another node. */
static bool claim_bit(Walker *walker, const Node *node, const Address *parent, int64_t key) {
    const Address *walked = address_find(&walker->world->addresses, parent, value_integer(key));
    Value *word = map_entry(&walker->slab_addresses, word_of(parent, key));
    uint64_t bit = (uint64_t)1 << key % KEYS_IN_A_WORD;
    if ((walked && map_get(walker->visited, walked->id).type) || (uint64_t)word->integer & bit ||
        (word->type && word->cell != node->id))
        return false;
    *word = (Value){VALUE_INTEGER, .cell = node->id, .integer = (int64_t)((uint64_t)word->integer | bit)};
    return ++walker->sites <= SITE_LIMIT;
}

static bool claim_addresses(Walker *walker, const Node *node, const Address *address, Error *error) {
    const Slabs *slabs = walker->world->slabs;
    bool ends_in_column = address->type == VALUE_SYMBOL && !has_column(address->parent);
    for (size_t row = 0; row < slabs->slab.rows; row++) {
        int64_t key = -1;
        if (ends_in_column)
            value_to_integer(slabs_entry(slabs, key_column(address), row), &key);
        if (!(has_bit(key)
                  ? claim_bit(walker, node, address->parent, key)
                  : site_claim_address(walker, node, address_in_row(walker->world, address, row), error)))
            return false;
    }
    return true;
}

/* A density is -inf for most data outside the support, which the handler sees. These two suffice for the
 * rest.
 */
static bool admits_extremes(const Slabs *slabs, Value datum, Value distribution) {
    const double *numbers = slab_numbers(&slabs->slab, value_to_real(datum));
    size_t least = 0, greatest = 0;
    for (size_t row = 1; numbers && row < slabs->slab.rows; row++) {
        least = numbers[row] < numbers[least] ? row : least;
        greatest = numbers[row] > numbers[greatest] ? row : greatest;
    }
    Phrase unread;
    return distribution_admits(distribution.distribution, slabs_entry(slabs, datum, least), true, &unread) &&
           distribution_admits(distribution.distribution, slabs_entry(slabs, datum, greatest), true, &unread);
}

static bool observe_cells(Walker *walker, Value datum, Value distribution) {
    const Slabs *slabs = walker->world->slabs;
    bool plain = value_is_number(datum) && !datum.flags && slab_knows(&slabs->slab, value_to_real(datum)) &&
                 admits_extremes(slabs, datum, distribution);
    for (size_t row = 0; plain && row < slabs->slab.rows; row++)
        plain = cells_mark(walker, slabs_entry(slabs, datum, row).cell);
    return plain;
}

bool slabs_site(Walker *walker, const Node *node, const Address *address, Value value, Value distribution,
                Error *error) {
    Slabs *slabs = walker->world->slabs;
    bool observes = node->kind == NODE_OBSERVE;
    if (slabs->slab.refused ||
        (observes ? !observe_cells(walker, value, distribution) : node->kind != NODE_FACTOR) ||
        !claim_addresses(walker, node, address, error))
        return slabs_refuse(walker->world, error);
    Site site = {.kind = observes ? SITE_OBSERVE : SITE_FACTOR,
                 .address = address_in_row(walker->world, address, 0),
                 .node = node,
                 .distribution = distribution.distribution,
                 .value = value};
    Value reply = NO_VALUE;
    walker_mark_site(walker, node);
    return slabs->handler->handle(slabs->handler, &site, &reply, error);
}
