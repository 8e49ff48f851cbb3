/* Values for addresses that are named by their text, as on the command line or in a store. */
#pragma once

#include "interp/interp.h"

/* Starts zeroed. Once it is filled, threads may share it. */
typedef struct Choices {
    Interner names;
    VECTOR(struct Choice) entries; /* by the id of the name */
} Choices;

/* An array or record stands for its scalars, under `name[0]`, `name.field` and so on. `name` may have spaces
   after commas, and quotes round its keys. Texts must come from the model's interner. */
bool choices_add(Choices *choices, const char *name, Value value, Error *error);
/* The entry for exactly this name, which is added with no value if it is new. Add all before any lookup
 * opens. */
size_t choices_entry(Choices *choices, const char *name);
/* Lookups that are open see the change. No value makes the entry absent. */
void choices_set(Choices *choices, size_t entry, Value scalar);
/* Copies the values' texts to `texts`, so that the table outlives its model. */
void choices_move_texts(Choices *choices, Interner *texts);
/* A typed name, as addresses are written. */
Phrase choices_tidy_name(const char *name);
const char *choices_name(const Choices *choices, size_t entry);
Value choices_get(const Choices *choices, size_t entry);
void choices_free(Choices *choices);

/* One thread's view of a table, which remembers what each address found. */
typedef struct Lookup {
    const Choices *choices; /* NULL is empty */
    AddressBook *addresses;
    VECTOR(uint32_t) found;
    bool *used;
} Lookup;

Lookup lookup_open(const Choices *choices, AddressBook *addresses);
void lookup_close(Lookup *lookup);
/* No value if there is none. The table must not be empty. */
Value lookup_scalar(Lookup *lookup, const Address *address);
/* The site's value, put together from its scalars, or no value if there is none. A part of one is an error.
 */
bool lookup_site(Lookup *lookup, const Site *site, Value *value, Error *error);
bool lookup_all_used(const Lookup *lookup);
/* An error if some entry matched no site so far. `option` is how the user gave it, such as "--do". */
bool lookup_check_used(const Lookup *lookup, const char *option, Error *error);
