#include "store/connection.h"

#include <endian.h>
#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <libgen.h>
#include <string.h>
#include <sys/stat.h>
#include <sys/statvfs.h>
#include <unistd.h>

static_assert(__BYTE_ORDER__ == __ORDER_LITTLE_ENDIAN__, "parts hold numbers as they lie in memory");

#define APPLICATION_ID 0x50726F62 /* "Prob" */
#define FORMAT 1
#define QUOTE(token) #token
#define SQL_NUMBER(macro) QUOTE(macro)

enum { LOCK_WAIT_MILLISECONDS = 60000, SMALLEST_RUN_BYTES = 1 << 17, SPARE_BYTES = 1 << 18 };

static const char SCHEMA[] =
    // clang-format off
    "PRAGMA application_id = " SQL_NUMBER(APPLICATION_ID) ";"
    "PRAGMA user_version = " SQL_NUMBER(FORMAT) ";"
                                  // clang-format on
                                  "CREATE TABLE runs(number INTEGER PRIMARY KEY AUTOINCREMENT, kind TEXT);"
                                  "CREATE TABLE parts(run INTEGER, name TEXT, chain INTEGER, draw INTEGER, "
                                  "position INTEGER,"
                                  " checksum INTEGER, bytes BLOB, UNIQUE(run, name, chain, draw, "
                                  "position))";

static const char *const QUERIES[QUERY_COUNT] = {
    [QUERY_PUT] = "REPLACE INTO parts VALUES (?, ?, ?, ?, ?, ?, ?)",
    [QUERY_SEEK] =
        ("SELECT draw, position, checksum, bytes FROM parts WHERE run = ? AND name = ? AND chain = ?"
         " AND (draw, position) <= (?, ?) ORDER BY draw DESC, position DESC LIMIT 1"),
    [QUERY_TALLY] =
        "SELECT count(*) FROM parts WHERE run = ? AND name = ? AND chain = ? AND (draw, position) >= (?, ?)",
    [QUERY_CUT] = "DELETE FROM parts WHERE run = ? AND name = ? AND chain = ? AND (draw, position) >= (?, ?)",
    [QUERY_ADD] = "INSERT INTO runs(kind) VALUES (?)",
    [QUERY_FIND] = "SELECT number FROM runs WHERE ? IN (0, number)"
                   " ORDER BY kind = 'fit' DESC, kind = 'prior' DESC, number DESC",
    [QUERY_LIST] = "SELECT number FROM runs ORDER BY number",
};

const char *store_path(const Store *store) {
    return store->path;
}

static const char *title(const Store *store) {
    return store->path ? store->path : "the temporary store";
}

/* Faults */

static bool refuse_foreign(const Store *store, Error *error) {
    error_set(error, NO_SPAN, "%s is not a Prob trace store", title(store));
    return error_hint(error, "`prob run` writes a store, named after the model unless --store names it");
}

static bool refuse_damaged(const Store *store, const char *detail, Error *error) {
    error_set(error, NO_SPAN, "%s is corrupt: %s", title(store), detail);
    return error_hint(error, "restore it from a copy, or run the model again with another --store");
}

static bool refuse_writing(const Store *store, const char *cause, Error *error) {
    error_set(error, NO_SPAN, "cannot write %s: %s", title(store), cause);
    return error_hint(error, "choose another place with --store PATH");
}

bool database_damaged(const Store *store, Key key, Error *error) {
    char detail[128];
    if (key.run == SHARED_RUN)
        return refuse_damaged(store, "its copy of the data is damaged", error);
    snprintf(detail, sizeof detail, "the `%s` of run %" PRId64 " cannot be read back", key.name, key.run);
    return refuse_damaged(store, detail, error);
}

/* SQLite's header, as far as it matters here. Its numbers are big-endian. */
typedef struct FileHeader {
    char magic[16];
    uint16_t page_size;
    char skipped[10];
    uint32_t page_count;
    char skipped_too[36];
    uint32_t application_id;
} FileHeader;

/* It reads through SQLite's own descriptor, since closing another one would drop the locks on the file. */
static bool check_length(const Store *store, Error *error) {
    sqlite3_file *file = NULL;
    sqlite3_file_control(store->connection, "main", SQLITE_FCNTL_FILE_POINTER, (void *)&file);
    FileHeader header;
    sqlite3_int64 length = 0;
    if (!file || !file->pMethods || file->pMethods->xRead(file, &header, sizeof header, 0) ||
        file->pMethods->xFileSize(file, &length) || be32toh(header.application_id) != APPLICATION_ID)
        return true;
    int64_t wanted = (int64_t)be16toh(header.page_size) * be32toh(header.page_count);
    if (length >= wanted)
        return true;
    error_set(error, NO_SPAN, "%s is truncated: it has %lld of its %" PRId64 " bytes", title(store), length,
              wanted);
    return error_hint(error, "copy it again, once no run is writing to it");
}

static bool fail(const Store *store, Error *error) {
    sqlite3 *connection = store->connection;
    int cause = sqlite3_system_errno(connection);
    if (!cause && sqlite3_errcode(connection) == SQLITE_IOERR) /* a failed COMMIT leaves it with the file */
        sqlite3_file_control(connection, "main", SQLITE_FCNTL_LAST_ERRNO, &cause);
    switch (sqlite3_errcode(connection)) {
    case SQLITE_NOTADB:
        return check_length(store, error) && refuse_foreign(store, error);
    case SQLITE_CORRUPT:
    case SQLITE_ERROR:
    case SQLITE_CONSTRAINT:
        return check_length(store, error) && refuse_damaged(store, sqlite3_errmsg(connection), error);
    case SQLITE_NOMEM:
        rescue_out_of_memory();
    case SQLITE_FULL:
        return refuse_writing(store, "the disk is full", error);
    case SQLITE_READONLY:
        return refuse_writing(store,
                              sqlite3_extended_errcode(connection) == SQLITE_READONLY_DBMOVED
                                  ? "it was moved or deleted during the run"
                                  : "it is read-only",
                              error);
    case SQLITE_BUSY:
        error_set(error, NO_SPAN, "%s stays locked by another program", title(store));
        return error_hint(error, "close that program, or choose another store with --store PATH");
    default:
        return error_set(error, NO_SPAN, "cannot use %s: %s", title(store),
                         cause ? strerror(cause) : sqlite3_errmsg(connection));
    }
}

/* Statements */

bool connection_execute(Store *store, const char *sql, Error *error) {
    return sqlite3_exec(store->connection, sql, NULL, NULL, NULL) == SQLITE_OK || fail(store, error);
}

static sqlite3_stmt *prepare(Store *store, Query query, Error *error) {
    sqlite3_stmt **statement = &store->queries[query];
    if (*statement)
        sqlite3_reset(*statement);
    else if (sqlite3_prepare_v2(store->connection, QUERIES[query], -1, statement, NULL) != SQLITE_OK)
        fail(store, error);
    return *statement;
}

static bool step(Store *store, sqlite3_stmt *statement, bool *has_row, Error *error) {
    int code = sqlite3_step(statement);
    *has_row = code == SQLITE_ROW;
    return *has_row || code == SQLITE_DONE || fail(store, error);
}

bool connection_ask(Store *store, const char *sql, int64_t parameter, int64_t *answer, Error *error) {
    sqlite3_stmt *statement = NULL;
    if (sqlite3_prepare_v2(store->connection, sql, -1, &statement, NULL) != SQLITE_OK)
        return fail(store, error);
    if (sqlite3_bind_parameter_count(statement))
        sqlite3_bind_int64(statement, 1, parameter);
    bool has_row = false;
    bool done = step(store, statement, &has_row, error);
    *answer = has_row ? sqlite3_column_int64(statement, 0) : 0;
    sqlite3_finalize(statement);
    return done;
}

/* Connections */

/* SQLite's own handler backs off for so long that a busy writer could keep another out for good. */
static int wait_for_lock(void *context, int attempts) {
    (void)context;
    sqlite3_sleep(1);
    return attempts < LOCK_WAIT_MILLISECONDS;
}

void connection_close(Store *store) {
    rescue_remove(&store->rescue);
    for (size_t query = 0; query < QUERY_COUNT; query++) {
        sqlite3_finalize(store->queries[query]);
        store->queries[query] = NULL;
    }
    sqlite3_close(store->connection);
    store->connection = NULL;
    claims_close(store);
}

/* Tiles stream through the cache, so a large one would only touch more memory. But a temporary store that
   fits in its cache never needs a file, and the space that its pages leave unused does not matter. */
static const char *page_settings(const Store *store) {
    if (!store->path)
        return store->small_pages ? "PRAGMA page_size = 4096; PRAGMA cache_size = -2048"
                                  : "PRAGMA page_size = 65536; PRAGMA cache_size = -1024";
    return store->small_pages ? "PRAGMA page_size = 4096; PRAGMA cache_size = -384"
                              : "PRAGMA page_size = 16384; PRAGMA cache_size = -384";
}

/* A journal that ends in these bytes names a further file, which SQLite would read and then delete. Only
   writes to several databases at once make one. */
static bool check_journal(const Store *store, Error *error) {
    static const char MARK[] = "\xD9\xD5\x05\xF9\x20\xA1\x63\xD7";
    char end[sizeof MARK] = "";
    const char *path = sqlite3_filename_journal(sqlite3_db_filename(store->connection, "main"));
    int journal = open(path, O_RDONLY | O_NOFOLLOW | O_NONBLOCK | O_CLOEXEC);
    if (journal < 0)
        return true;
    bool names_file = lseek(journal, -(off_t)strlen(MARK), SEEK_END) >= 0 &&
                      read(journal, end, strlen(MARK)) > 0 && !strcmp(end, MARK);
    close(journal);
    if (!names_file)
        return true;
    error_set(error, NO_SPAN, "%s is not a journal that Prob wrote", path);
    return error_hint(error, "move it away, and the store opens without it");
}

static bool open_connection(Store *store, int flags, Error *error) {
    Buffer name = {}; /* the prefix keeps `:memory:` and `file:x` plain file names */
    if (store->path)
        buffer_format(&name, "%s%s", store->path[0] == '/' ? "" : "./", store->path);
    int code = sqlite3_open_v2(buffer_string(&name), &store->connection,
                               flags | SQLITE_OPEN_READWRITE | SQLITE_OPEN_FULLMUTEX, NULL);
    buffer_free(&name);
    connection_guard(store);
    if (code != SQLITE_OK ? !fail(store, error) : store->path && !check_journal(store, error)) {
        connection_close(store);
        return false;
    }
    sqlite3_busy_handler(store->connection, wait_for_lock, NULL);
    /* A store may come from anyone, and its schema must not run code. */
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_ENABLE_TRIGGER, 0, NULL);
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_ENABLE_VIEW, 0, NULL);
    sqlite3_db_config(store->connection, SQLITE_DBCONFIG_TRUSTED_SCHEMA, 0, NULL);
    sqlite3_drop_modules(store->connection, NULL);
    return connection_execute(store, page_settings(store), error);
}

static bool check_identity(Store *store, Error *error) {
    int64_t application = 0;
    int64_t version = 0;
    if (!connection_ask(store, "PRAGMA application_id", 0, &application, error) ||
        !connection_ask(store, application ? "PRAGMA user_version" : "PRAGMA schema_version", 0, &version,
                        error))
        return false;
    store->empty = !application && !version;
    if (store->empty || (application == APPLICATION_ID && version == FORMAT))
        return true;
    if (application != APPLICATION_ID || version < FORMAT)
        return refuse_foreign(store, error);
    error_set(error, NO_SPAN, "%s is from a newer version of Prob: its format is %" PRId64 ", not %d",
              title(store), version, FORMAT);
    return error_hint(error, "upgrade Prob, or choose another store with --store PATH");
}

/* A commit puts a journal beside the file, so the folder must be writable too. */
static bool check_writable(const Store *store, Error *error) {
    if (store->connection && sqlite3_db_readonly(store->connection, "main"))
        return refuse_writing(store, "it is read-only", error);
    char *path = memory_check(
        strdup(store->connection ? sqlite3_db_filename(store->connection, "main") : store->path));
    const char *folder = dirname(path);
    const char *cause = NULL;
    struct statvfs disk;
    if (faccessat(AT_FDCWD, folder, W_OK | X_OK, AT_EACCESS))
        cause = errno == ENOENT ? "its folder does not exist" : "its folder is read-only";
    else if (!statvfs(folder, &disk) && disk.f_blocks &&
             (geteuid() ? disk.f_bavail : disk.f_bfree) * disk.f_frsize < SMALLEST_RUN_BYTES)
        cause = "the disk is full";
    free(path);
    return !cause || refuse_writing(store, cause, error);
}

static bool open_file(Store *store, StoreAccess access, Error *error) {
    struct stat status;
    size_t length = strlen(store->path);
    if (!length)
        return error_set(error, NO_SPAN, "the name of the store is empty");
    if (stat(store->path, &status)) {
        store->made_file = errno == ENOENT && access == STORE_WRITE && store->path[length - 1] != '/';
        return store->made_file ||
               error_set(error, NO_SPAN, "cannot open %s: %s", store->path, strerror(errno));
    }
    if (S_ISDIR(status.st_mode))
        return error_set(error, NO_SPAN, "%s is a folder, and a trace store is a file", store->path);
    if (!S_ISREG(status.st_mode) || status.st_size == 1) /* SQLite would take one byte for an empty file */
        return refuse_foreign(store, error);
    bool sound = open_connection(store, 0, error) && database_begin_reading(store, error) &&
                 check_identity(store, error) && check_length(store, error);
    database_end(store);
    return sound;
}

Store *store_open(const char *path, StoreAccess access, Error *error) {
    Store *store = NEW(Store, 1);
    store->empty = true;
    store->claims = -1;
    if (!path)
        return store;
    store->path = memory_copy(path, strlen(path) + 1, 1);
    if (open_file(store, access, error) && (access == STORE_READ || check_writable(store, error)))
        return store;
    store_close(store);
    return NULL;
}

void store_close(Store *store) {
    if (!store)
        return;
    connection_close(store);
    free(store->spare);
    free(store->path);
    free(store);
}

/* Transactions */

bool database_begin_reading(Store *store, Error *error) {
    return !store->connection || connection_execute(store, "BEGIN", error);
}

bool connection_has_moved(const Store *store) {
    int moved = 0;
    sqlite3_file_control(store->connection, "main", SQLITE_FCNTL_HAS_MOVED, &moved);
    return store->path && moved;
}

/* Anything short of EXTRA leaves the journal's removal unsynced, so a power cut could undo the commit. */
bool connection_lock(Store *store, bool durable, Error *error) {
    if (store->path && !store->spare)
        store->spare = memory_resize(NULL, SPARE_BYTES, 1);
    return (store->connection || open_connection(store, SQLITE_OPEN_CREATE, error)) &&
           connection_execute(store,
                              durable ? "PRAGMA synchronous = EXTRA; BEGIN IMMEDIATE"
                                      : "PRAGMA synchronous = OFF; BEGIN IMMEDIATE",
                              error) &&
           check_identity(store, error);
}

/* Large pages are quicker to write, and small ones leave less unused. */
void database_expect(Store *store, double values) {
    static const double FEW_VALUES = 3e5;
    store->small_pages = values < FEW_VALUES;
}

bool database_begin_writing(Store *store, int64_t run, bool durable, Error *error) {
    bool locked = connection_lock(store, durable, error);
    if (!run && store->connection &&
        connection_has_moved(store)) { /* as when another writer retracts its file */
        connection_close(store);
        locked = connection_lock(store, durable, error);
    }
    if (!locked)
        return false;
    if (store->empty)
        return connection_execute(store, SCHEMA, error);
    int64_t others = 0;
    if (!durable && !connection_ask(store, "SELECT 1 FROM runs WHERE number != ?", run, &others, error))
        return false;
    if (!others)
        return true;
    database_end(store);
    return connection_lock(store, true, error);
}

static void reset_queries(Store *store) {
    for (size_t query = 0; query < QUERY_COUNT; query++)
        sqlite3_reset(store->queries[query]);
}

bool database_commit(Store *store, Error *error) {
    reset_queries(store);
    if (!connection_execute(store, "COMMIT", error))
        return false;
    store->empty = false;
    return true;
}

/* For tidying up, where another failure may be the one to report. */
static void attempt(Store *store, const char *sql) {
    if (sqlite3_exec(store->connection, sql, NULL, NULL, NULL) == SQLITE_NOMEM)
        rescue_out_of_memory();
}

void database_end(Store *store) {
    reset_queries(store);
    if (store->connection && !sqlite3_get_autocommit(store->connection))
        attempt(store, "ROLLBACK");
}

/* After a failed write, SQLite leaves the journal for the next read to play back. */
void database_abandon(Store *store) {
    database_end(store);
    if (store->connection && sqlite3_errcode(store->connection) != SQLITE_BUSY)
        attempt(store, "PRAGMA schema_version");
}

/* Runs */

bool database_add_run(Store *store, RunKind kind, int64_t *number, Error *error) {
    sqlite3_stmt *statement = prepare(store, QUERY_ADD, error);
    bool has_row = false;
    if (!statement)
        return false;
    sqlite3_bind_text(statement, 1, run_kind_name(kind), -1, SQLITE_STATIC);
    if (!step(store, statement, &has_row, error))
        return false;
    *number = sqlite3_last_insert_rowid(store->connection);
    return true;
}

bool database_find_run(Store *store, int64_t *number, Error *error) {
    bool found = false;
    sqlite3_stmt *statement = NULL;
    if (!store->empty) {
        statement = prepare(store, QUERY_FIND, error);
        if (!statement)
            return false;
        sqlite3_bind_int64(statement, 1, *number);
        if (!step(store, statement, &found, error))
            return false;
    }
    if (found)
        *number = sqlite3_column_int64(statement, 0);
    else if (*number == RUN_LATEST)
        error_set(error, NO_SPAN, "%s holds no runs", title(store));
    else
        error_set(error, NO_SPAN, "%s has no run %" PRId64, title(store), *number);
    return found;
}

bool store_list(Store *store, RunNumbers *numbers, Error *error) {
    if (store->empty)
        return true;
    sqlite3_stmt *statement = prepare(store, QUERY_LIST, error);
    for (bool has_row = true; statement && step(store, statement, &has_row, error);) {
        if (!has_row)
            return true;
        VECTOR_PUSH(*numbers, sqlite3_column_int64(statement, 0));
    }
    return false;
}

/* Parts */

uint64_t database_checksum(const void *bytes, size_t length) {
    enum { LANES = 4 };
    uint64_t lanes[LANES] = {};
    const char *next = bytes;
    size_t left = length;
    for (; left >= sizeof lanes; left -= sizeof lanes)
#pragma GCC unroll 4
        for (size_t lane = 0; lane < LANES; lane++, next += sizeof *lanes) {
            uint64_t word = 0;
            memcpy(&word, next, sizeof word);
            word = (lanes[lane] ^ word) * 0x9E3779B97F4A7C15U;
            lanes[lane] = word << 31 | word >> 33;
        }
    uint64_t sum = hash_combine(hash_bytes(next, left), length);
    for (size_t lane = 0; lane < LANES; lane++)
        sum = hash_combine(sum, lanes[lane]);
    return sum;
}

/* It covers the key, so that a damaged index cannot pass one part off as another. */
static int64_t part_checksum(Key key, const void *bytes, size_t length) {
    uint64_t sum = hash_combine(database_checksum(bytes, length), hash_bytes(key.name, strlen(key.name)));
    const int64_t numbers[] = {key.run, key.chain, key.draw, key.position};
    return (int64_t)hash_combine(sum, hash_bytes(numbers, sizeof numbers));
}

static sqlite3_stmt *prepare_keyed(Store *store, Query query, Key key, Error *error) {
    sqlite3_stmt *statement = prepare(store, query, error);
    if (statement) {
        sqlite3_bind_int64(statement, 1, key.run);
        sqlite3_bind_text(statement, 2, key.name, -1, SQLITE_STATIC);
        sqlite3_bind_int64(statement, 3, key.chain);
        sqlite3_bind_int64(statement, 4, key.draw);
        sqlite3_bind_int64(statement, 5, key.position);
    }
    return statement;
}

bool database_put(Store *store, Key key, const void *bytes, size_t length, Error *error) {
    sqlite3_stmt *statement = prepare_keyed(store, QUERY_PUT, key, error);
    bool has_row = false;
    if (!statement)
        return false;
    sqlite3_bind_int64(statement, 6, part_checksum(key, bytes, length));
    if (sqlite3_bind_blob64(statement, 7, bytes, length, SQLITE_STATIC) != SQLITE_OK)
        return error_set(error, NO_SPAN, "the %s of this run is too large for a store", key.name);
    return step(store, statement, &has_row, error);
}

bool database_cut(Store *store, Key key, Error *error) {
    sqlite3_stmt *statement = prepare_keyed(store, QUERY_CUT, key, error);
    bool has_row = false;
    return statement && step(store, statement, &has_row, error);
}

bool database_count(Store *store, Key key, size_t *count, Error *error) {
    sqlite3_stmt *statement = prepare_keyed(store, QUERY_TALLY, key, error);
    bool has_row = false;
    bool done = statement && step(store, statement, &has_row, error);
    *count = has_row ? (size_t)sqlite3_column_int64(statement, 0) : 0;
    return done;
}

bool database_seek(Store *store, Key key, Part *part, Error *error) {
    *part = (Part){};
    sqlite3_stmt *statement = prepare_keyed(store, QUERY_SEEK, key, error);
    if (!statement || !step(store, statement, &part->found, error))
        return false;
    if (!part->found)
        return true;
    key.draw = part->draw = sqlite3_column_int64(statement, 0);
    key.position = part->position = sqlite3_column_int64(statement, 1);
    const char *bytes = sqlite3_column_blob(statement, 3);
    if (!bytes && sqlite3_errcode(store->connection) == SQLITE_NOMEM)
        return fail(store, error);
    part->bytes = (Cursor){bytes ? bytes : "", bytes ? (size_t)sqlite3_column_bytes(statement, 3) : 0, false};
    return sqlite3_column_int64(statement, 2) == part_checksum(key, part->bytes.bytes, part->bytes.left) ||
           database_damaged(store, key, error);
}

bool database_get(Store *store, Key key, Cursor *bytes, Error *error) {
    Part part;
    if (!database_seek(store, key, &part, error))
        return false;
    *bytes = part.bytes;
    return (part.found && part.draw == key.draw && part.position == key.position) ||
           database_damaged(store, key, error);
}
