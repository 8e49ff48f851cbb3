/* Opens a stored run: all but its draws. */
#include "store/run.h"

#include "store/order.h"

#include <string.h>

static Key chain_key(const Run *run, const char *name, size_t chain) {
    return (Key){.run = run->facts.number, .name = name, .chain = (int64_t)chain};
}

static bool read_quantities(Run *run, size_t index, Error *error) {
    StoredChain *chain = &run->chains[index];
    Key key = chain_key(run, PART_QUANTITIES, index);
    if (chain->tally.quantities >= NO_COLUMN)
        return database_damaged(run->store, key, error);
    Cursor bytes = {};
    /* The list grows with what is read, since the tally may claim anything. */
    for (size_t column = 0, capacity = 0; column < chain->tally.quantities; column++) {
        chain->quantities = memory_reserve(chain->quantities, &capacity, column + 1, sizeof(uint32_t));
        key.position = (int64_t)column;
        if (!bytes.left && !database_get(run->store, key, &bytes, error))
            return false;
        uint8_t role = 0;
        CURSOR_GET(&bytes, role);
        size_t length = bytes.left ? strnlen(bytes.bytes, bytes.left) : 0;
        if (length == bytes.left || role > QUANTITY_RESULT)
            return database_damaged(run->store, key, error);
        const Text *name = text_intern(&run->names, bytes.bytes, length);
        bytes = (Cursor){bytes.bytes + length + 1, bytes.left - length - 1, false};
        if (name->id == run->quantities.count)
            VECTOR_PUSH(run->quantities, (StoredQuantity){.name = name->bytes, .role = role});
        chain->quantities[column] = name->id;
    }
    return true;
}

/* A chain that never started has no tally. */
static bool read_chain(Run *run, size_t index, Error *error) {
    RunFacts *facts = &run->facts;
    ChainTally *tally = &run->chains[index].tally;
    Key key = chain_key(run, PART_TALLY, index);
    Part part;
    if (!database_seek(run->store, key, &part, error))
        return false;
    if (part.found)
        CURSOR_GET(&part.bytes, *tally);
    if (part.bytes.overrun || tally->draws > facts->settings.draws ||
        (facts->complete && tally->draws != facts->settings.draws))
        return database_damaged(run->store, key, error);
    key.name = PART_STATISTICS;
    size_t bands = 0;
    if (!database_count(run->store, key, &bands, error))
        return false;
    if (tally->draws > bands * BAND_ROW_LIMIT)
        return database_damaged(run->store, key, error);
    facts->total_draws += tally->draws;
    facts->gradients += tally->gradients;
    facts->divergences += tally->divergences;
    facts->depth_limit_hits += tally->depth_limit_hits;
    return read_quantities(run, index, error);
}

static void arrange(Run *run) {
    size_t count = run->quantities.count;
    uint32_t *places = NEW(uint32_t, count);
    order_quantities(&run->arena, run->quantities.items, count, places);
    for (StoredChain *chain = run->chains; chain < run->chains + run->facts.settings.chains; chain++) {
        chain->columns = ARENA_NEW(&run->arena, uint32_t, count);
        memset(chain->columns, 0xFF, count * sizeof *chain->columns);
        for (uint32_t column = 0; column < chain->tally.quantities; column++) {
            chain->quantities[column] = places[chain->quantities[column]];
            chain->columns[chain->quantities[column]] = column;
        }
    }
    free(places);
}

static bool read_run(Run *run, Error *error) {
    RunFacts *facts = &run->facts;
    if (!database_find_run(run->store, &facts->number, error) ||
        !facts_read(run->store, &run->arena, facts, error) ||
        !findings_read(run->store, facts->number, &run->arena, &run->labels, &facts->findings, error))
        return false;
    run->chains = ARENA_NEW(&run->arena, StoredChain, facts->settings.chains);
    size_t *draws = ARENA_NEW(&run->arena, size_t, facts->settings.chains);
    facts->chain_draws = draws;
    for (size_t index = 0; index < facts->settings.chains; index++) {
        if (!read_chain(run, index, error))
            return false;
        draws[index] = run->chains[index].tally.draws;
    }
    return true;
}

Run *run_open(Store *store, int64_t number, Error *error) {
    Run *run = NEW(Run, 1);
    run->store = store;
    run->facts.number = number;
    bool read = database_begin_reading(store, error) && read_run(run, error);
    database_end(store);
    if (!read) {
        run_close(run);
        return NULL;
    }
    arrange(run);
    return run;
}

void run_close(Run *run) {
    if (!run)
        return;
    void *vectors[] = {run->quantities.items,  run->batch.words.items,     run->batch.types.items,
                       run->batch_types.items, run->numbers.items,         run->column_values.items,
                       run->band.words.items,  run->band_statistics.items, run->band.types.items,
                       run->row_values.items};
    for (size_t index = 0; index < COUNT_OF(vectors); index++)
        free(vectors[index]);
    for (size_t index = 0; run->chains && index < run->facts.settings.chains; index++)
        free(run->chains[index].quantities);
    tile_free(&run->tile);
    interner_free(&run->names);
    interner_free(&run->labels);
    arena_free(&run->arena);
    free(run);
}

const RunFacts *run_facts(const Run *run) {
    return &run->facts;
}

bool run_recipe(Run *run, Dataset *dataset, Recipe *recipe, Error *error) {
    bool read = database_begin_reading(run->store, error) &&
                recipe_read(run->store, run->facts.number, &run->arena, dataset, recipe, error);
    database_end(run->store);
    return read;
}

static bool read_bookmark(Run *run, size_t index, Bookmark *bookmark, Error *error) {
    const StoredChain *chain = &run->chains[index];
    Quantity *quantities = ARENA_NEW(&run->arena, Quantity, chain->tally.quantities);
    for (size_t column = 0; column < chain->tally.quantities; column++) {
        const StoredQuantity *stored = &run->quantities.items[chain->quantities[column]];
        quantities[column] = (Quantity){stored->name, stored->role};
    }
    *bookmark = (Bookmark){.tally = chain->tally, .quantities = quantities};
    Cursor *bytes = &bookmark->checkpoint;
    if (!chain->tally.checkpoint_steps)
        return true;
    if (!database_get(run->store, chain_key(run, PART_CHECKPOINT, index), bytes, error))
        return false;
    bytes->bytes = arena_copy(&run->arena, bytes->bytes, bytes->left, 1);
    return true;
}

const Bookmark *run_bookmarks(Run *run, Error *error) {
    Bookmark *bookmarks = ARENA_NEW(&run->arena, Bookmark, run->facts.settings.chains);
    bool read = database_begin_reading(run->store, error);
    for (size_t index = 0; read && index < run->facts.settings.chains; index++)
        read = read_bookmark(run, index, &bookmarks[index], error);
    database_end(run->store);
    return read ? bookmarks : NULL;
}

size_t run_quantity_count(const Run *run) {
    return run->quantities.count;
}

const StoredQuantity *run_quantities(const Run *run) {
    return run->quantities.items;
}
