/* Private to the store: the SQLite connection beneath database.h. */
#pragma once

#include "store/database.h"

#include <sqlite3.h>

/* The first five parameters of those on `parts` are a key. */
typedef enum Query {
    QUERY_PUT,
    QUERY_SEEK,
    QUERY_TALLY,
    QUERY_CUT,
    QUERY_ADD,
    QUERY_FIND,
    QUERY_LIST,
    QUERY_COUNT
} Query;

struct Store {
    char *path;          /* NULL if temporary */
    sqlite3 *connection; /* NULL until the file exists */
    sqlite3_stmt *queries[QUERY_COUNT];
    Rescue rescue;
    void *spare;      /* memory that is set aside for the rescue of a write */
    int claims;       /* the descriptor that holds them, or -1 */
    bool small_pages; /* for a file that is yet to be made */
    bool empty;       /* it had no tables when the last transaction began */
    bool made_file;   /* there was none when it was opened */
};

bool connection_execute(Store *store, const char *sql, Error *error);
/* For a statement that runs once, with at most one parameter. `answer` is 0 if it gives no row. */
bool connection_ask(Store *store, const char *sql, int64_t parameter, int64_t *answer, Error *error);
/* Begins a transaction that writes. */
bool connection_lock(Store *store, bool durable, Error *error);
bool connection_has_moved(const Store *store);
void connection_close(Store *store);
/* Readies a connection that has just opened for running out of memory. */
void connection_guard(Store *store);

/* Only once the connection is closed, since closing any descriptor drops SQLite's locks on the file. */
void claims_close(Store *store);
