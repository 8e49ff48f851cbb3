/* Private to the store: some columns of a band, as bytes. */
#pragma once

#include "infer/band.h"

/* How many columns go in a tile of a band with that capacity, in a chain with so many draws to go. Tiles
   of a few pages each leave little of a page unused. */
size_t tile_columns(size_t band_capacity, size_t draws_left);

/* Both append one tile. A tile of statistics has one column for each figure. */
void tile_encode(Buffer *bytes, const Band *band, size_t first_column, size_t columns);
void tile_encode_statistics(Buffer *bytes, const Band *band);

/* A view of encoded bytes. It starts zeroed, and may be opened again and again. */
typedef struct Tile {
    uint32_t rows, width; /* of its band */
    VECTOR(Cursor) columns;
    VECTOR(const Text *) labels;
} Tile;

/* These return false, or 0, for bytes that make no sense. */
bool tile_open(Tile *tile, Cursor bytes, Interner *labels);
/* Fills the first `rows` of the tile's rows, and returns a bit `1 << type` for each type among them. */
unsigned tile_decode(const Tile *tile, size_t column, size_t rows, Word *words, uint8_t *types);
bool tile_decode_statistics(const Tile *tile, size_t rows, DrawStatistics *statistics);
void tile_free(Tile *tile);
