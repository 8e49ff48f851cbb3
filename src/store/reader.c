/* Reads a run's draws, by column or by row. */
#include "store/run.h"

#include <inttypes.h>
#include <math.h>
#include <string.h>

enum { BATCH_CELLS = 1 << 21 };

/* Which tile `run->tile` is. */
typedef struct Place {
    Key key;
    size_t rows; /* those that the run had when it was opened: a writer may have added more since */
} Place;

/* Opens the last tile that is not after the draw and column, and checks that it holds the draw. */
static bool load_tile(Run *run, const char *name, size_t chain, size_t draw, size_t column, Place *place,
                      Error *error) {
    Key key = {run->facts.number, name, (int64_t)chain, (int64_t)draw, (int64_t)column};
    Part part;
    *place = (Place){.key = key};
    if (!database_seek(run->store, key, &part, error))
        return false;
    if (!part.found || !tile_open(&run->tile, part.bytes, &run->labels) || part.draw < 0 ||
        draw - (size_t)part.draw >= run->tile.rows)
        return database_damaged(run->store, key, error);
    place->key.draw = part.draw;
    place->key.position = part.position;
    size_t left = run->facts.chain_draws[chain] - (size_t)part.draw;
    place->rows = left < run->tile.rows ? left : run->tile.rows;
    return true;
}

static void reserve_block(Block *block, size_t cells) {
    block->count = 0;
    VECTOR_RESERVE(block->words, cells);
    VECTOR_RESERVE(block->types, cells);
}

/* Decodes a column of the band that starts at `draw`, and moves `place`, which starts zeroed, to its tile.
   Returns its types, or 0 after an error. */
static unsigned decode_column(Run *run, size_t chain, size_t draw, size_t column, Place *place, Block *block,
                              size_t offset, Error *error) {
    const Tile *tile = &run->tile;
    if (!place->rows || (column < tile->width && column - (size_t)place->key.position >= tile->columns.count))
        if (!load_tile(run, PART_DRAWS, chain, draw, column, place, error))
            return 0;
    unsigned types = 0;
    if (place->key.draw == (int64_t)draw && column >= tile->width) {
        memset(block->words.items + offset, 0, place->rows * sizeof(Word));
        memset(block->types.items + offset, VALUE_NONE, place->rows);
        types = 1U << VALUE_NONE;
    } else if (place->key.draw == (int64_t)draw) {
        types = tile_decode(tile, column - (size_t)place->key.position, place->rows,
                            block->words.items + offset, block->types.items + offset);
    }
    if (!types)
        database_damaged(run->store, place->key, error);
    return types;
}

static Value block_value(const Block *block, size_t offset) {
    return (Value){.type = block->types.items[offset], .integer = (int64_t)block->words.items[offset].bits};
}

/* Columns */

/* How many quantities to read at once: enough to use most of each tile that they touch, if memory allows. */
static size_t batch_size(const Run *run, size_t first) {
    const StoredChain *chain = run->chains;
    size_t span = tile_columns(band_rows(chain->tally.quantities), run->facts.settings.draws);
    size_t limit = BATCH_CELLS / (run->facts.total_draws + 1);
    size_t tiles = chain->tally.quantities / span + 1;
    bool *touched = NEW(bool, tiles + 1);
    size_t count = 0;
    for (size_t loaded = 0; first + count < run->quantities.count && (!count || count < limit); count++) {
        uint32_t column = chain->columns[first + count];
        bool *tile = &touched[column == NO_COLUMN ? tiles : column / span];
        if (!*tile && count && 2 * count >= loaded)
            break;
        loaded += *tile ? 0 : span;
        *tile = true;
    }
    free(touched);
    return count;
}

typedef struct Request {
    uint32_t column, slot;
} Request;

static int compare_requests(const void *left, const void *right) {
    uint32_t first = ((const Request *)left)->column;
    uint32_t second = ((const Request *)right)->column;
    return (first > second) - (first < second);
}

/* `start` is where the chain's draws begin in a column. */
static bool read_chain_batch(Run *run, size_t chain, size_t start, Request *requests, size_t count,
                             Error *error) {
    for (uint32_t slot = 0; slot < count; slot++)
        requests[slot] = (Request){run->chains[chain].columns[run->batch.first + slot], slot};
    qsort(requests, count, sizeof *requests, compare_requests);
    for (size_t draw = 0; draw < run->facts.chain_draws[chain];) {
        Place place = {};
        for (const Request *request = requests; request < requests + count; request++) {
            size_t offset = request->slot * run->facts.total_draws + start + draw;
            unsigned types =
                decode_column(run, chain, draw, request->column, &place, &run->batch, offset, error);
            if (!types)
                return false;
            run->batch_types.items[request->slot] |= types;
        }
        draw += place.rows;
    }
    return true;
}

static bool read_batch(Run *run, size_t first, Error *error) {
    size_t count = batch_size(run, first);
    reserve_block(&run->batch, count * run->facts.total_draws);
    run->batch.first = first;
    run->batch_types.count = 0;
    VECTOR_EXTEND(run->batch_types, count);
    Request *requests = NEW(Request, count);
    bool read = database_begin_reading(run->store, error);
    for (size_t chain = 0, start = 0; read && chain < run->facts.settings.chains; chain++) {
        read = read_chain_batch(run, chain, start, requests, count, error);
        start += run->facts.chain_draws[chain];
    }
    database_end(run->store);
    free(requests);
    run->batch.count = read ? count : 0;
    return read;
}

bool run_column(Run *run, size_t quantity, Column *column, Error *error) {
    const Block *batch = &run->batch;
    if (quantity - batch->first >= batch->count && !read_batch(run, quantity, error))
        return false;
    size_t count = run->facts.total_draws;
    size_t start = (quantity - batch->first) * count;
    unsigned types = run->batch_types.items[quantity - batch->first];
    *column = (Column){count, count, types, &batch->words.items[start].real, NULL};
    if (types == 1U << VALUE_REAL)
        return true;
    column->numbers = VECTOR_RESERVE(run->numbers, count);
    column->values = VECTOR_RESERVE(run->column_values, count);
    for (size_t draw = 0; draw < count; draw++) {
        Value value = run->column_values.items[draw] = block_value(batch, start + draw);
        run->numbers.items[draw] = value_is_number(value) ? value_to_double(value) : NAN;
        column->present -= value.type == VALUE_NONE;
    }
    return true;
}

/* Rows */

static bool read_band(Run *run, size_t chain, size_t draw, Error *error) {
    Place band;
    run->band.count = 0;
    if (!load_tile(run, PART_STATISTICS, chain, draw, 0, &band, error))
        return false;
    if (!tile_decode_statistics(&run->tile, band.rows, VECTOR_RESERVE(run->band_statistics, band.rows)))
        return database_damaged(run->store, band.key, error);
    size_t known = run->chains[chain].tally.quantities;
    run->band_width = run->tile.width < known ? run->tile.width : known;
    run->band_chain = chain;
    run->band.first = (size_t)band.key.draw;
    reserve_block(&run->band, run->band_width * band.rows + BAND_ROW_LIMIT);
    Place place = {};
    for (size_t column = 0; column < run->band_width; column++) {
        if (!decode_column(run, chain, run->band.first, column, &place, &run->band, column * band.rows,
                           error))
            return false;
        if (place.rows != band.rows)
            return database_damaged(run->store, place.key, error);
    }
    run->band.count = band.rows;
    return true;
}

bool run_row(Run *run, size_t chain, size_t draw, Row *row, Error *error) {
    const Block *band = &run->band;
    if (chain >= run->facts.settings.chains || draw >= run->facts.chain_draws[chain])
        return error_set(error, NO_SPAN, "run %" PRId64 " has no such chain or draw", run->facts.number);
    if (chain != run->band_chain || draw - band->first >= band->count) {
        bool read = database_begin_reading(run->store, error) && read_band(run, chain, draw, error);
        database_end(run->store);
        if (!read)
            return false;
        run->row_values.count = 0;
        VECTOR_EXTEND(run->row_values, run->quantities.count);
    }
    size_t within = draw - band->first;
    for (size_t column = 0; column < run->band_width; column++)
        run->row_values.items[run->chains[chain].quantities[column]] =
            block_value(band, column * band->count + within);
    *row = (Row){run->row_values.items, run->band_statistics.items[within]};
    return true;
}

static bool read_statistics(Run *run, DrawStatistics *statistics, Error *error) {
    Place place = {};
    for (size_t chain = 0; chain < run->facts.settings.chains; chain++)
        for (size_t draw = 0; draw < run->facts.chain_draws[chain]; draw += place.rows) {
            if (!load_tile(run, PART_STATISTICS, chain, draw, 0, &place, error))
                return false;
            if (place.key.draw != (int64_t)draw ||
                !tile_decode_statistics(&run->tile, place.rows, statistics))
                return database_damaged(run->store, place.key, error);
            statistics += place.rows;
        }
    return true;
}

bool run_statistics(Run *run, DrawStatistics *statistics, Error *error) {
    bool read = database_begin_reading(run->store, error) && read_statistics(run, statistics, error);
    database_end(run->store);
    return read;
}
