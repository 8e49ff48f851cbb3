/* A run has one writer at a time. Its claim is a lock on one byte, far beyond the end of the file, so the
   system drops it however the process ends. */
#include "store/connection.h"

#include <errno.h>
#include <fcntl.h>
#include <inttypes.h>
#include <string.h>
#include <unistd.h>

static const off_t FIRST_CLAIM = (off_t)1 << 56;

static bool set_lock(const Store *store, int command, short type, int64_t run) {
    struct flock byte = {
        .l_type = type, .l_whence = SEEK_SET, .l_start = FIRST_CLAIM + run % FIRST_CLAIM, .l_len = 1};
    return !fcntl(store->claims, command, &byte);
}

bool database_claim(Store *store, int64_t run, bool wait, Error *error) {
    if (!store->path)
        return true;
    if (store->claims < 0)
        store->claims = open(sqlite3_db_filename(store->connection, "main"), O_RDWR | O_CLOEXEC);
    if (store->claims >= 0 && set_lock(store, wait ? F_OFD_SETLKW : F_OFD_SETLK, F_WRLCK, run))
        return true;
    if (errno != EAGAIN)
        return error_set(error, NO_SPAN, "cannot lock %s: %s", store->path, strerror(errno));
    error_set(error, NO_SPAN, "another process is still writing run %" PRId64 " of %s", run, store->path);
    return error_hint(error, "let it finish, or stop it with Ctrl-C; `prob summary` shows its draws so far");
}

void database_release(Store *store, int64_t run) {
    if (store->claims >= 0)
        set_lock(store, F_OFD_SETLK, F_UNLCK, run);
}

bool store_claim(Store *store, int64_t *number, Error *error) {
    bool claimed = database_begin_reading(store, error) && database_find_run(store, number, error) &&
                   database_claim(store, *number, false, error);
    database_end(store);
    return claimed;
}

void claims_close(Store *store) {
    if (store->claims >= 0)
        close(store->claims);
    store->claims = -1;
}
