/* Private to the store: an open run. */
#pragma once

#include "infer/sink.h"
#include "store/facts.h"
#include "store/tile.h"

#define NO_COLUMN UINT32_MAX

typedef struct StoredChain {
    ChainTally tally;
    uint32_t *quantities; /* by the chain's column */
    uint32_t *columns;    /* by quantity; NO_COLUMN if the chain never met it */
} StoredChain;

/* Decoded cells, column by column. */
typedef struct Block {
    size_t first, count; /* of quantities in a batch, of draws in a band */
    VECTOR(Word) words;
    VECTOR(uint8_t) types;
} Block;

struct Run {
    Store *store;
    Arena arena;
    RunFacts facts;
    Interner names, labels;
    VECTOR(StoredQuantity) quantities;
    StoredChain *chains;
    Tile tile;
    /* For run_column. */
    Block batch;
    VECTOR(unsigned) batch_types;
    VECTOR(double) numbers;
    VECTOR(Value) column_values;
    /* For run_row. */
    Block band;
    size_t band_chain, band_width;
    VECTOR(DrawStatistics) band_statistics;
    VECTOR(Value) row_values;
};
