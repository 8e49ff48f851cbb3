/* An address is a path of names and keys, such as `a[2].theta`. A book interns them, so that equal addresses
   are the same pointer. Each thread has its own book; only an address's hash and text mean anything outside
   it. */
#pragma once

#include "value/core.h"

typedef struct Address {
    const struct Address *parent; /* NULL at the top */
    union {
        int64_t integer;
        double real;
        const Text *text;
    };
    uint64_t hash; /* of the path's content */
    uint32_t id;   /* 0, 1, 2, ... within its book */
    uint8_t type;  /* the key's ValueType, or VALUE_NONE for a name */
} Address;

/* Starts zeroed. */
typedef struct AddressBook {
    Arena arena;
    const Address **table;
    size_t count, capacity;
} AddressBook;

const Address *address_name(AddressBook *book, const Address *parent, const Text *name);
/* `key` is a text or a number. */
const Address *address_key(AddressBook *book, const Address *parent, Value key);
/* Likewise, but NULL if the book does not have it yet. `parent` is one of the book's. */
const Address *address_find(const AddressBook *book, const Address *parent, Value key);
void address_book_free(AddressBook *book);

void address_format(Buffer *text, const Address *address);
