#include "value/address.h"

#include <inttypes.h>

/* Consecutive integer keys share a neighbourhood of the table, so that a long plate stays in the cache. */
enum { NEIGHBOUR_BITS = 3 };

static size_t home(const Address *address) {
    if (address->type != VALUE_INTEGER || !address->parent)
        return address->hash;
    uint64_t key = (uint64_t)address->integer;
    return (hash_combine(address->parent->hash, key >> NEIGHBOUR_BITS) << NEIGHBOUR_BITS) +
           key % (1 << NEIGHBOUR_BITS);
}

static const Address **find_entry(const AddressBook *book, const Address *wanted) {
    for (size_t probe = home(wanted);; probe += (1 << NEIGHBOUR_BITS) + 1) {
        const Address **entry = &book->table[probe & (book->capacity - 1)];
        const Address *found = *entry;
        if (!found || (found->integer == wanted->integer && found->parent == wanted->parent &&
                       found->type == wanted->type))
            return entry;
    }
}

static void grow_table(AddressBook *book) {
    AddressBook old = *book;
    book->capacity = old.capacity ? 2 * old.capacity : 64;
    book->table = NEW(const Address *, book->capacity);
    for (size_t index = 0; index < old.capacity; index++)
        if (old.table[index])
            *find_entry(book, old.table[index]) = old.table[index];
    free(old.table);
}

static Address hashed(Address address, uint64_t content) {
    address.hash = hash_combine((address.parent ? address.parent->hash : 0) + address.type, content);
    return address;
}

static const Address *intern(AddressBook *book, Address wanted) {
    if (2 * book->count >= book->capacity)
        grow_table(book);
    const Address **entry = find_entry(book, &wanted);
    if (!*entry) {
        wanted.id = (uint32_t)book->count++;
        *entry = arena_copy(&book->arena, &wanted, 1, sizeof wanted);
    }
    return *entry;
}

const Address *address_name(AddressBook *book, const Address *parent, const Text *name) {
    return intern(book, hashed((Address){.parent = parent, .text = name}, name->hash));
}

static Address keyed(const Address *parent, Value key) {
    Address wanted = {.parent = parent, .integer = key.integer, .type = key.type};
    if (value_to_integer(key, &wanted.integer))
        wanted.type = VALUE_INTEGER;
    return hashed(wanted, key.type == VALUE_TEXT ? key.text->hash : (uint64_t)wanted.integer);
}

const Address *address_key(AddressBook *book, const Address *parent, Value key) {
    return intern(book, keyed(parent, key));
}

const Address *address_find(const AddressBook *book, const Address *parent, Value key) {
    Address wanted = keyed(parent, key);
    return *find_entry(book, &wanted);
}

void address_book_free(AddressBook *book) {
    arena_free(&book->arena);
    free(book->table);
    *book = (AddressBook){};
}

static void format_step(Buffer *text, const Address *step, bool closes) {
    if (step->parent)
        buffer_append_string(text, !step->type ? "." : step->parent->type ? "," : "[");
    if (step->type == VALUE_INTEGER)
        buffer_format(text, "%" PRId64, step->integer);
    else if (step->type == VALUE_REAL)
        buffer_append_real(text, step->real);
    else
        buffer_append(text, step->text->bytes, step->text->length);
    if (step->type && closes)
        buffer_append_string(text, "]");
}

void address_format(Buffer *text, const Address *address) {
    VECTOR(const Address *) path = {};
    for (; address; address = address->parent)
        VECTOR_PUSH(path, address);
    for (size_t left = path.count; left > 0; left--)
        format_step(text, path.items[left - 1], left == 1 || !path.items[left - 2]->type);
    free(path.items);
}
