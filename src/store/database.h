/* Private to the store: its SQLite file, seen as checksummed parts under keys. */
#pragma once

#include "store/store.h"

enum { SHARED_RUN = 0 }; /* holds the parts that runs share */

typedef struct Key {
    int64_t run;
    const char *name;
    int64_t chain, draw, position;
} Key;

/* Its bytes are borrowed until the next call on the store. */
typedef struct Part {
    bool found;
    int64_t draw, position;
    Cursor bytes;
} Part;

/* Parts are read inside a transaction, which database_end closes without writing. */
bool database_begin_reading(Store *store, Error *error);
/* Suits the pages of a file that is yet to be made to a first run of so many values. */
void database_expect(Store *store, double values);
/* Makes the file and its tables if need be. Unless `durable`, a file that holds no run but `run` is not
   synced to the disk: a power cut could then lose only that run. */
bool database_begin_writing(Store *store, int64_t run, bool durable, Error *error);
bool database_commit(Store *store, Error *error);
void database_end(Store *store);
/* Ends a transaction that failed, and leaves the file as it was before it. */
void database_abandon(Store *store);

bool database_add_run(Store *store, RunKind kind, int64_t *number, Error *error);
/* Settles RUN_LATEST, and fails if there is no such run. */
bool database_find_run(Store *store, int64_t *number, Error *error);
/* Takes back a run that came to nothing (0 if it was never committed), and the file if it was made for it. */
void database_retract(Store *store, int64_t run);
/* As store_claim. A new run's number can be held only by a writer that is about to give it up: `wait` then.
 */
bool database_claim(Store *store, int64_t run, bool wait, Error *error);
void database_release(Store *store, int64_t run);

bool database_put(Store *store, Key key, const void *bytes, size_t length, Error *error);
/* The last part of that run, name and chain whose draw and position are not after the key's. */
bool database_seek(Store *store, Key key, Part *part, Error *error);
/* The part with just that key, which must exist. */
bool database_get(Store *store, Key key, Cursor *bytes, Error *error);
/* Counts those that database_cut would remove. Unlike a number within a part, the file's size bounds it. */
bool database_count(Store *store, Key key, size_t *count, Error *error);
/* Removes the parts of that run, name and chain from the key's draw and position on. */
bool database_cut(Store *store, Key key, Error *error);
/* Reports that the part is missing or makes no sense, and returns false. */
bool database_damaged(const Store *store, Key key, Error *error);

/* Tells accidental damage, at the speed of memory. */
uint64_t database_checksum(const void *bytes, size_t length);
