/* Consecutive draws of one chain, gathered by column. Its size does not depend on the length of the run. */
#pragma once

#include "infer/draws.h"

enum { BAND_ROW_LIMIT = 2048 };

/* A scalar without its type. */
typedef union Word {
    uint64_t bits;
    double real;
    const Text *text;
} Word;

/* One quantity in a band. */
typedef struct Cells {
    const Word *words;
    const uint8_t *types; /* a ValueType for each row, or NULL if all are of `type` */
    uint8_t type;
} Cells;

static inline Value cells_value(Cells cells, size_t row) {
    Value value = {.type = cells.types ? cells.types[row] : cells.type};
    if (value.type != VALUE_NONE)
        value.integer = (int64_t)cells.words[row].bits;
    return value;
}

/* Starts zeroed. */
typedef struct Band {
    size_t first, count, capacity; /* of draws; `first` is a position within the chain */
    size_t chain_length;           /* may be set while it is empty, so that a short chain takes less memory */
    VECTOR(Quantity) quantities;   /* by column; they outlast the band's rows, and only grow */
    VECTOR(DrawStatistics) statistics;
    /* The rest is private. */
    Interner names, labels;
    VECTOR(uint32_t) columns; /* by the chain's position of a quantity */
    VECTOR(uint8_t) common_types, types;
    VECTOR(Word) words;
} Band;

/* How many draws a band of so many columns holds. */
size_t band_rows(size_t columns);

/* Readies the band, and its memory, for a chain that has `first` draws of these quantities already. */
void band_start(Band *band, size_t first, const Quantity *quantities, size_t count);
/* False if the band is full, or too wide to take the draw: hand it on, then call band_advance. */
bool band_add(Band *band, const Draw *draw);
void band_advance(Band *band);
void band_free(Band *band);

/* Equal texts are the same pointer, and their ids are small. */
Cells band_cells(const Band *band, size_t column);
