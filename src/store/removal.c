/* Takes runs, and writes that cannot be finished, out of a store. */
#include "store/connection.h"

#include <sys/stat.h>
#include <unistd.h>

/* A chunk's number as a binding lists it. */
static void as_word(sqlite3_context *context, int count, sqlite3_value **arguments) {
    (void)count;
    int64_t number = sqlite3_value_int64(*arguments);
    sqlite3_result_blob(context, &number, sizeof number,
                        SQLITE_TRANSIENT); // NOLINT(performance-no-int-to-ptr)
}

/* Data that no other run uses goes too. Overwriting every page would need a journal as large as the run. */
static bool erase_run(Store *store, int64_t run, Error *error) {
    int64_t unused = 0;
    sqlite3_create_function(store->connection, "as_word", 1, SQLITE_UTF8, NULL, as_word, NULL, NULL);
    return connection_execute(store, "PRAGMA secure_delete = FAST", error) &&
           connection_ask(store, "DELETE FROM parts WHERE run = ?", run, &unused, error) &&
           connection_ask(store, "DELETE FROM runs WHERE number = ?", run, &unused, error) &&
           connection_ask(store,
                          "DELETE FROM parts AS chunk WHERE run = ? AND name = 'chunk' AND NOT EXISTS ("
                          "SELECT 1 FROM parts WHERE run IN (SELECT number FROM runs) AND name = 'data'"
                          " AND instr(bytes, as_word(chunk.position)))",
                          SHARED_RUN, &unused, error);
}

bool store_delete(Store *store, int64_t number, Error *error) {
    if (!store_claim(store, &number, error))
        return false;
    bool deleted = connection_lock(store, true, error) && erase_run(store, number, error) &&
                   database_commit(store, error);
    database_abandon(store);
    database_release(store, number);
    /* If there is no room to shrink the file, later runs fill its free pages. */
    if (deleted)
        connection_execute(store, "VACUUM", &(Error){});
    return deleted;
}

static bool is_blank(const Store *store) {
    struct stat status;
    return !stat(store->path, &status) && !status.st_size;
}

/* Keeping the connection's mutex stops the thread that uses the store, if this is another. Should even the
   rollback lack memory, its journal stays for the next command. */
static void undo_unfinished_write(void *context) {
    Store *store = context;
    if (store->connection) {
        sqlite3_mutex_enter(sqlite3_db_mutex(store->connection));
        free(store->spare);
        sqlite3_exec(store->connection, "ROLLBACK", NULL, NULL, NULL);
        sqlite3_exec(store->connection, "PRAGMA schema_version", NULL, NULL,
                     NULL); /* as in database_abandon */
    }
    if (store->made_file && is_blank(store))
        unlink(store->path);
}

void connection_guard(Store *store) {
    if (store->path)
        rescue_add(&store->rescue, undo_unfinished_write, store);
}

/* It follows another failure, which is the one to report. The file goes while this holds its lock. */
void database_retract(Store *store, int64_t run) {
    Error ignored;
    int64_t others = 0;
    database_end(store);
    if (!store->connection || (!run && !store->made_file))
        return;
    bool locked = connection_lock(store, true, &ignored);
    if (locked && !store->empty)
        locked = connection_ask(store, "SELECT 1 FROM runs WHERE number != ?", run, &others, &ignored);
    if (store->made_file && !connection_has_moved(store) && (locked ? !others : is_blank(store))) {
        unlink(sqlite3_db_filename(store->connection, "main"));
        connection_close(store);
        store->empty = true;
    } else if (locked && run && erase_run(store, run, &ignored)) {
        database_commit(store, &ignored);
    }
    database_end(store);
}
