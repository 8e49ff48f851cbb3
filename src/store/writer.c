/* Parts wait in a queue, so that a short run is one transaction and the file is seldom locked. Nobody waits
   for a temporary store, so its parts go straight in. */
#include "store/writer.h"

#include "infer/runner.h"
#include "store/facts.h"
#include "store/tile.h"

#include <math.h>
#include <string.h>

static const double COMMIT_SECONDS = 1, FIRST_HOLD_SECONDS = 0.25;

enum {
    QUEUE_BYTES = 1 << 19,
    WORK_PER_COMMIT = 30, /* a transaction stays open for more tiles while commits would take more time */
};

typedef struct Pending {
    Key key;
    size_t end; /* of its bytes in the queue */
} Pending;

struct Writer {
    Sink sink;
    Store *store;
    RunFacts *facts;
    const Recipe *recipe;
    Buffer queue;
    VECTOR(Pending) pending;
    bool resumed; /* the run was in the store before, and is never taken back */
    bool begun, writing, committed, broken;
    Error failure;
    double began, last_commit, hold;
};

static bool begin(Writer *writer, Error *error) {
    RunFacts *facts = writer->facts;
    bool durable = writer->resumed || runner_clock() - writer->began >= COMMIT_SECONDS;
    writer->writing = true;
    if (!database_begin_writing(writer->store, facts->number, durable, error))
        return false;
    if (writer->committed)
        return database_find_run(writer->store, &facts->number, error);
    return database_add_run(writer->store, facts->kind, &facts->number, error) &&
           database_claim(writer->store, facts->number, true, error) &&
           closed_forms_write(writer->store, facts->number, &facts->findings, error) &&
           recipe_write(writer->store, facts->number, writer->recipe, error);
}

static bool drain(Writer *writer, Error *error) {
    if (!writer->writing && !begin(writer, error))
        return false;
    for (size_t index = 0, start = 0; index < writer->pending.count; index++) {
        Pending part = writer->pending.items[index];
        part.key.run = writer->facts->number;
        if (!database_put(writer->store, part.key, buffer_string(&writer->queue) + start, part.end - start,
                          error))
            return false;
        start = part.end;
    }
    writer->pending.count = 0;
    buffer_truncate(&writer->queue, 0);
    return true;
}

static bool commit(Writer *writer, Error *error) {
    if (!drain(writer, error))
        return false;
    double start = runner_clock();
    writer->facts->seconds = start - writer->began;
    if (!facts_write(writer->store, writer->facts, error) || !database_commit(writer->store, error))
        return false;
    writer->writing = false;
    writer->committed = true;
    writer->last_commit = runner_clock();
    writer->hold = fmin(COMMIT_SECONDS, WORK_PER_COMMIT * (writer->last_commit - start));
    return true;
}

/* The part is what was appended to the queue since the last one. */
static bool enqueue(Writer *writer, const char *name, size_t chain, size_t draw, size_t position,
                    Error *error) {
    Key key = {.name = name, .chain = (int64_t)chain, .draw = (int64_t)draw, .position = (int64_t)position};
    VECTOR_PUSH(writer->pending, (Pending){key, writer->queue.length});
    bool waits = store_path(writer->store) && !writer->writing && writer->queue.length < QUEUE_BYTES;
    return waits || drain(writer, error);
}

static bool enqueue_quantities(Writer *writer, const Delivery *delivery, Error *error) {
    if (delivery->known_quantities == delivery->tally.quantities)
        return true;
    for (size_t index = delivery->known_quantities; index < delivery->tally.quantities; index++) {
        Quantity quantity = delivery->band->quantities.items[index];
        uint8_t role = (uint8_t)quantity.role;
        BUFFER_PUT(&writer->queue, role);
        buffer_append(&writer->queue, quantity.name, strlen(quantity.name) + 1);
    }
    return enqueue(writer, PART_QUANTITIES, delivery->chain, 0, delivery->known_quantities, error);
}

static bool enqueue_band(Writer *writer, size_t chain, const Band *band, Error *error) {
    if (!band->count)
        return true;
    size_t step = tile_columns(band->capacity, writer->facts->settings.draws - band->first);
    for (size_t first = 0; !first || first < band->quantities.count; first += step) {
        size_t left = band->quantities.count - first;
        tile_encode(&writer->queue, band, first, left < step ? left : step);
        if (!enqueue(writer, PART_DRAWS, chain, band->first, first, error))
            return false;
    }
    tile_encode_statistics(&writer->queue, band);
    return enqueue(writer, PART_STATISTICS, chain, band->first, 0, error);
}

static bool enqueue_progress(Writer *writer, const Delivery *delivery, Error *error) {
    BUFFER_PUT(&writer->queue, delivery->tally);
    if (!enqueue(writer, PART_TALLY, delivery->chain, 0, 0, error))
        return false;
    if (!delivery->checkpoint)
        return true;
    buffer_append(&writer->queue, delivery->checkpoint->bytes, delivery->checkpoint->length);
    return enqueue(writer, PART_CHECKPOINT, delivery->chain, 0, 0, error);
}

static bool give_up(Writer *writer, const Error *error) {
    if (!writer->committed)
        database_release(writer->store, writer->facts->number);
    database_abandon(writer->store);
    writer->broken = true;
    writer->failure = *error;
    return false;
}

/* Commits fall between deliveries, so a chain's draws, tally and checkpoint always agree. */
static bool tick(Sink *self, Error *error) {
    Writer *writer = CONTAINER_OF(self, Writer, sink);
    double age = runner_clock() - writer->last_commit;
    bool due = writer->writing ? age >= writer->hold : writer->pending.count && age >= COMMIT_SECONDS;
    return !due || commit(writer, error) || give_up(writer, error);
}

static bool take_delivery(Sink *self, const Delivery *delivery, Error *error) {
    Writer *writer = CONTAINER_OF(self, Writer, sink);
    const Settings *settings = &writer->facts->settings;
    database_expect(writer->store,
                    (double)(settings->chains * settings->draws) * (double)delivery->tally.quantities);
    writer->begun = true;
    if (!enqueue_quantities(writer, delivery, error) ||
        !enqueue_band(writer, delivery->chain, delivery->band, error) ||
        !enqueue_progress(writer, delivery, error))
        return give_up(writer, error);
    return tick(self, error);
}

Writer *writer_open(Store *store, RunFacts *facts, const Recipe *recipe, double began) {
    Writer *writer = NEW(Writer, 1);
    writer->sink = (Sink){take_delivery, tick};
    writer->store = store;
    writer->facts = facts;
    writer->recipe = recipe;
    writer->began = writer->last_commit = began;
    writer->hold = FIRST_HOLD_SECONDS;
    writer->resumed = writer->committed = facts->number != 0;
    return writer;
}

Sink *writer_sink(Writer *writer) {
    return &writer->sink;
}

bool writer_has_begun(const Writer *writer) {
    return writer->begun;
}

static void writer_free(Writer *writer) {
    database_release(writer->store, writer->facts->number);
    buffer_free(&writer->queue);
    free(writer->pending.items);
    free(writer);
}

bool writer_commit(Writer *writer, Error *error) {
    if (!writer->broken)
        return commit(writer, error) || give_up(writer, error);
    *error = writer->failure;
    return false;
}

bool writer_finish(Writer *writer, Error *error) {
    bool sound = writer_commit(writer, error);
    if (writer->committed)
        writer_free(writer);
    else
        writer_discard(writer);
    return sound;
}

void writer_discard(Writer *writer) {
    RunFacts *facts = writer->facts;
    if (!writer->committed)
        database_release(writer->store, facts->number);
    if (writer->resumed)
        database_end(writer->store);
    else
        database_retract(writer->store, writer->committed ? facts->number : 0);
    writer_free(writer);
    facts->number = 0;
}
