#include "infer/band.h"

#include <string.h>

enum {
    BAND_CELLS = 1 << 18,
    FEWEST_ROWS = 32, /* below this, what a store spends on each column of a band would begin to count */
    PADDING = 8,      /* keeps the cells of a row out of one cache set */
    MIXED = UINT8_MAX,
};

size_t band_rows(size_t columns) {
    size_t rows = BAND_ROW_LIMIT;
    while (rows > FEWEST_ROWS && rows * columns > BAND_CELLS)
        rows /= 2;
    return rows;
}

static size_t rows_held(const Band *band) {
    return band->chain_length && band->chain_length < band->capacity ? band->chain_length : band->capacity;
}

static size_t stride(const Band *band) {
    return (rows_held(band) + FEWEST_ROWS - 1) / FEWEST_ROWS * FEWEST_ROWS + PADDING;
}

static uint32_t column_of(Band *band, Quantity quantity) {
    const Text *name = text_intern_string(&band->names, quantity.name);
    if (name->id == band->quantities.count)
        VECTOR_PUSH(band->quantities, (Quantity){name->bytes, quantity.role});
    return name->id;
}

void band_start(Band *band, size_t first, const Quantity *quantities, size_t count) {
    band_advance(band);
    band->first = first;
    interner_free(&band->names);
    band->quantities.count = band->columns.count = 0;
    for (size_t index = 0; index < count; index++)
        column_of(band, quantities[index]);
}

void band_advance(Band *band) {
    band->first += band->count;
    band->count = band->common_types.count = 0;
    interner_free(&band->labels);
}

/* A new column is absent from the rows so far. */
static void widen(Band *band) {
    size_t width = band->quantities.count;
    VECTOR_EXTEND(band->common_types, width);
    VECTOR_RESERVE(band->words, width * stride(band));
    VECTOR_RESERVE(band->types, width * stride(band));
    VECTOR_RESERVE(band->statistics, band->capacity);
}

/* Types are written out row by row only once a column holds more than one. */
static void note_type(Band *band, size_t column, uint8_t type) {
    uint8_t *common = &band->common_types.items[column];
    uint8_t *types = band->types.items + column * stride(band);
    if (!band->count) {
        *common = type;
        return;
    }
    if (*common != MIXED)
        memset(types, *common, band->count);
    *common = MIXED;
    types[band->count] = type;
}

static void add_values(Band *band, const Draw *draw) {
    Word *row = band->words.items + band->count;
    size_t step = stride(band);
    for (size_t index = 0; index < draw->count; index++) {
        const Value *value = &draw->values[index];
        size_t column = band->columns.items[index];
        if (value->type != band->common_types.items[column])
            note_type(band, column, value->type);
        if (value->type == VALUE_TEXT)
            row[column * step].text = text_intern(&band->labels, value->text->bytes, value->text->length);
        else
            row[column * step].bits = (uint64_t)value->integer;
    }
}

bool band_add(Band *band, const Draw *draw) {
    size_t width = draw->count > band->quantities.count ? draw->count : band->quantities.count;
    if (band->count && (band->count == rows_held(band) || band_rows(width) < band->capacity))
        return false;
    while (band->columns.count < draw->count)
        VECTOR_PUSH(band->columns, column_of(band, draw->quantities[band->columns.count]));
    if (!band->count)
        band->capacity = band_rows(band->quantities.count);
    if (!band->count || band->common_types.count < band->quantities.count)
        widen(band);
    add_values(band, draw);
    band->statistics.items[band->count++] = draw->statistics;
    return true;
}

Cells band_cells(const Band *band, size_t column) {
    uint8_t type = band->common_types.items[column];
    size_t start = column * stride(band);
    return (Cells){band->words.items + start, type == MIXED ? band->types.items + start : NULL, type};
}

void band_free(Band *band) {
    interner_free(&band->names);
    interner_free(&band->labels);
    free(band->quantities.items);
    free(band->statistics.items);
    free(band->columns.items);
    free(band->common_types.items);
    free(band->types.items);
    free(band->words.items);
}
