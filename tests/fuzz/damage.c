#include "damage.h"

#include "harness.h"
#include "store/connection.h"

#include <string.h>

/* With more, the first would nearly always hide the rest. */
enum { MOST_EDITS = 4 };

typedef enum Change { OVERWRITE, INSERT, CUT, REPLACE, COUNT_IN_DECIMAL, COPY, REMOVE, CHANGE_COUNT } Change;

/* Its `length` bytes follow it. */
typedef struct Edit {
    uint8_t part, change, offset[2], length;
} Edit;

static void change_bytes(Buffer *bytes, Edit edit, const char *new) {
    size_t start = (edit.offset[0] | edit.offset[1] << 8) % (bytes->length + 1);
    size_t end = edit.change == INSERT ? start : start + edit.length;
    if (edit.change == REPLACE || edit.change == COUNT_IN_DECIMAL)
        start = 0, end = bytes->length;
    Buffer changed = {};
    buffer_append(&changed, bytes->bytes, start);
    if (edit.change == COUNT_IN_DECIMAL)
        buffer_format(&changed, "%llu", (unsigned long long)edit.offset[0] << edit.offset[1] % 64);
    else if (edit.change != CUT)
        buffer_append(&changed, new, edit.length);
    if (end < bytes->length)
        buffer_append(&changed, bytes->bytes + end, bytes->length - end);
    buffer_free(bytes);
    *bytes = changed;
}

/* A binding has its own length before it and its own checksum after it. */
static void seal_binding(Buffer *bytes) {
    if (bytes->length < 2 * sizeof(uint64_t))
        return;
    uint64_t length = bytes->length - 2 * sizeof length;
    uint64_t checksum = hash_bytes(bytes->bytes + sizeof length, length);
    memcpy(bytes->bytes, &length, sizeof length);
    memcpy(bytes->bytes + sizeof length + length, &checksum, sizeof checksum);
}

static void apply(Store *store, Edit edit, const char *new) {
    sqlite3_stmt *row = NULL;
    sqlite3_prepare_v2(
        store->connection,
        "SELECT run, name, chain, draw, position, bytes, rowid FROM parts ORDER BY 1, 2, 3, 4, 5"
        " LIMIT 1 OFFSET ? % (SELECT max(count(*), 1) FROM parts)",
        -1, &row, NULL);
    EXPECT(row, "%s", sqlite3_errmsg(store->connection));
    sqlite3_bind_int(row, 1, edit.part);
    if (sqlite3_step(row) != SQLITE_ROW) {
        sqlite3_finalize(row);
        return;
    }
    char *name = memory_check(strdup((const char *)sqlite3_column_text(row, 1)));
    Key key = {sqlite3_column_int64(row, 0), name, sqlite3_column_int64(row, 2), sqlite3_column_int64(row, 3),
               sqlite3_column_int64(row, 4)};
    Buffer bytes = {};
    buffer_append(&bytes, sqlite3_column_blob(row, 5), sqlite3_column_bytes(row, 5));
    int64_t number = sqlite3_column_int64(row, 6);
    sqlite3_finalize(row);

    int64_t *fields[] = {&key.run, &key.chain, &key.draw, &key.position};
    if (edit.change == COPY)
        *fields[edit.offset[1] % COUNT_OF(fields)] ^=
            (int64_t)((uint64_t)edit.offset[0] << edit.offset[1] / 4);
    else
        change_bytes(&bytes, edit, new);
    if (!strcmp(name, "chunk"))
        seal_binding(&bytes);
    Error error;
    EXPECT(edit.change == REMOVE
               ? connection_ask(store, "DELETE FROM parts WHERE rowid = ?", number, &number, &error)
               : database_put(store, key, buffer_string(&bytes), bytes.length, &error),
           "%s", error.message);
    buffer_free(&bytes);
    free(name);
}

void damage_store(const char *path, Cursor *edits) {
    Error error;
    Store *store = store_open(path, STORE_CHANGE, &error);
    EXPECT(store && connection_lock(store, false, &error), "%s", error.message);
    for (size_t count = 0; count < MOST_EDITS && edits->left >= sizeof(Edit); count++) {
        Edit edit;
        char new[UINT8_MAX];
        CURSOR_GET(edits, edit);
        edit.change %= CHANGE_COUNT;
        edit.length = edit.length % 16 < edits->left ? edit.length % 16 : edits->left;
        cursor_read(edits, new, edit.length);
        apply(store, edit, new);
    }
    EXPECT(database_commit(store, &error), "%s", error.message);
    store_close(store);
}
