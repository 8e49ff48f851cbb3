#include "store/tile.h"

#include <string.h>

enum { TILE_CELLS = 8192, WORD_BITS = 64, WIDEST_PACKED = 56 };

/* The format's type codes, which do not move if ValueType does. */
static const uint8_t TYPES[] = {VALUE_NONE, VALUE_BOOLEAN, VALUE_INTEGER, VALUE_REAL, VALUE_TEXT};

/* New figures go at the end, and read as 0 from a tile that lacks them. */
#define FIGURE(member, type) {offsetof(DrawStatistics, member), sizeof((DrawStatistics){}.member), type}
static const struct Figure {
    size_t offset, size;
    uint8_t type;
} FIGURES[] = {
    FIGURE(log_density, VALUE_REAL),  FIGURE(acceptance, VALUE_REAL),
    FIGURE(step_size, VALUE_REAL),    FIGURE(energy, VALUE_REAL),
    FIGURE(depth, VALUE_INTEGER),     FIGURE(gradients, VALUE_INTEGER),
    FIGURE(divergent, VALUE_BOOLEAN), FIGURE(reached_depth_limit, VALUE_BOOLEAN),
    FIGURE(log_weight, VALUE_REAL),
};

size_t tile_columns(size_t band_capacity, size_t draws_left) {
    return TILE_CELLS / (draws_left && draws_left < band_capacity ? draws_left : band_capacity);
}

/* Sequences of words */

static uint8_t bits_for(uint64_t span) {
    int bits = span ? WORD_BITS - __builtin_clzll(span) : 0;
    return (uint8_t)(bits > WIDEST_PACKED ? WORD_BITS : bits);
}

static void pack(Buffer *bytes, const Word *words, size_t count, uint64_t base, unsigned bits) {
    unsigned char packed[(BAND_ROW_LIMIT + 1) * sizeof(Word)];
    size_t length = 0;
    uint64_t pending = 0;
    unsigned filled = 0;
    for (size_t index = 0; index < count; index++) {
        pending |= (words[index].bits - base) << filled;
        filled += bits;
        memcpy(packed + length, &pending, sizeof pending);
        length += filled / 8;
        pending >>= filled / 8 * 8;
        filled %= 8;
    }
    buffer_append(bytes, packed, length + (filled > 0));
}

/* Reals are kept whole unless all are the same. Other words become offsets from the least, in few bits. */
static void put_words(Buffer *bytes, const Word *words, size_t count, bool real) {
    int64_t least = count ? (int64_t)words[0].bits : 0;
    int64_t most = least;
    for (size_t index = 1; index < count && !(real && least != most); index++) {
        int64_t word = (int64_t)words[index].bits;
        least = word < least ? word : least;
        most = word > most ? word : most;
    }
    uint8_t bits = real && least != most ? WORD_BITS : bits_for((uint64_t)most - (uint64_t)least);
    BUFFER_PUT(bytes, bits);
    if (bits == WORD_BITS) {
        buffer_append(bytes, words, count * sizeof *words);
        return;
    }
    BUFFER_PUT(bytes, least);
    if (bits)
        pack(bytes, words, count, (uint64_t)least, bits);
}

static bool get_words(Cursor *bytes, Word *words, size_t count) {
    uint8_t bits = 0;
    CURSOR_GET(bytes, bits);
    if (bits == WORD_BITS) {
        cursor_read(bytes, words, count * sizeof *words);
        return !bytes->overrun;
    }
    uint64_t base = 0;
    CURSOR_GET(bytes, base);
    if (bytes->overrun || bits > WIDEST_PACKED)
        return false;
    const unsigned char *next = (const unsigned char *)cursor_take(bytes, (count * bits + 7) / 8).bytes;
    if (bytes->overrun)
        return false;
    uint64_t pending = 0;
    unsigned filled = 0;
    for (size_t index = 0; index < count; index++, pending >>= bits, filled -= bits) {
        for (; filled < bits; filled += 8)
            pending |= (uint64_t)*next++ << filled;
        words[index].bits = base + (pending & ((UINT64_C(1) << bits) - 1));
    }
    return true;
}

/* Encoding */

typedef struct Encoder {
    Buffer *bytes;
    size_t rows;
    VECTOR(const Text *) labels;
    VECTOR(uint32_t) codes; /* by a label's id: its position in `labels`, from 1 */
} Encoder;

static uint64_t label_code(Encoder *encoder, const Text *label) {
    VECTOR_EXTEND(encoder->codes, label->id + 1);
    if (!encoder->codes.items[label->id]) {
        VECTOR_PUSH(encoder->labels, label);
        encoder->codes.items[label->id] = (uint32_t)encoder->labels.count;
    }
    return encoder->codes.items[label->id] - 1;
}

static void put_cells_of_type(Encoder *encoder, Cells cells, uint8_t type) {
    if (!cells.types && type != VALUE_TEXT) {
        put_words(encoder->bytes, cells.words, encoder->rows, type == VALUE_REAL);
        return;
    }
    Word words[BAND_ROW_LIMIT];
    size_t count = 0;
    for (size_t row = 0; row < encoder->rows; row++)
        if (!cells.types || cells.types[row] == type)
            words[count++].bits =
                type == VALUE_TEXT ? label_code(encoder, cells.words[row].text) : cells.words[row].bits;
    put_words(encoder->bytes, words, count, type == VALUE_REAL);
}

static uint8_t type_code(uint8_t type) {
    uint8_t code = COUNT_OF(TYPES) - 1;
    while (code && TYPES[code] != type)
        code--;
    return code;
}

/* Each row gets the rank of its type among the column's: with one type and absence, a presence bitmap. */
static uint8_t put_types(Encoder *encoder, Cells cells) {
    uint8_t codes = cells.types ? 0 : (uint8_t)(1U << type_code(cells.type));
    for (size_t row = 0; cells.types && row < encoder->rows; row++)
        codes |= (uint8_t)(1U << type_code(cells.types[row]));
    BUFFER_PUT(encoder->bytes, codes);
    if (cells.types && codes & (codes - 1)) {
        Word ranks[BAND_ROW_LIMIT];
        for (size_t row = 0; row < encoder->rows; row++)
            ranks[row].bits = (uint64_t)__builtin_popcount(codes & ((1U << type_code(cells.types[row])) - 1));
        put_words(encoder->bytes, ranks, encoder->rows, false);
    }
    return codes;
}

static void put_column(Encoder *encoder, Cells cells) {
    Buffer *bytes = encoder->bytes;
    uint16_t length = 0;
    BUFFER_PUT(bytes, length);
    size_t start = bytes->length;
    uint8_t codes = put_types(encoder, cells);
    for (size_t code = 1; code < COUNT_OF(TYPES); code++)
        if (codes >> code & 1)
            put_cells_of_type(encoder, cells, TYPES[code]);
    length = (uint16_t)(bytes->length - start);
    memcpy(bytes->bytes + start - sizeof length, &length, sizeof length);
}

static Encoder begin_tile(Buffer *bytes, const Band *band, size_t columns) {
    const uint32_t header[] = {(uint32_t)band->count, (uint32_t)band->quantities.count, (uint32_t)columns};
    BUFFER_PUT(bytes, header);
    return (Encoder){.bytes = bytes, .rows = band->count};
}

void tile_encode(Buffer *bytes, const Band *band, size_t first_column, size_t columns) {
    Encoder encoder = begin_tile(bytes, band, columns);
    for (size_t column = 0; column < columns; column++)
        put_column(&encoder, band_cells(band, first_column + column));
    for (size_t index = 0; index < encoder.labels.count; index++) {
        const Text *label = encoder.labels.items[index];
        BUFFER_PUT(bytes, label->length);
        buffer_append(bytes, label->bytes, label->length);
    }
    free(encoder.labels.items);
    free(encoder.codes.items);
}

/* With sizes that the compiler can see, no call is made. */
static void copy_figure(void *to, const void *from, size_t size) {
    if (size == sizeof(uint64_t))
        memcpy(to, from, sizeof(uint64_t));
    else if (size == sizeof(uint32_t))
        memcpy(to, from, sizeof(uint32_t));
    else
        memcpy(to, from, sizeof(bool));
}

void tile_encode_statistics(Buffer *bytes, const Band *band) {
    Encoder encoder = begin_tile(bytes, band, COUNT_OF(FIGURES));
    for (const struct Figure *figure = FIGURES; figure < FIGURES + COUNT_OF(FIGURES); figure++) {
        Word words[BAND_ROW_LIMIT];
        for (size_t row = 0; row < band->count; row++) {
            words[row].bits = 0;
            copy_figure(&words[row], (char *)&band->statistics.items[row] + figure->offset, figure->size);
        }
        put_column(&encoder, (Cells){.words = words, .type = figure->type});
    }
}

/* Decoding */

bool tile_open(Tile *tile, Cursor bytes, Interner *labels) {
    uint32_t columns = 0;
    CURSOR_GET(&bytes, tile->rows);
    CURSOR_GET(&bytes, tile->width);
    CURSOR_GET(&bytes, columns);
    tile->columns.count = tile->labels.count = 0;
    while (tile->columns.count < columns && !bytes.overrun) {
        uint16_t length = 0;
        CURSOR_GET(&bytes, length);
        VECTOR_PUSH(tile->columns, cursor_take(&bytes, length));
    }
    while (bytes.left) {
        uint32_t length = 0;
        CURSOR_GET(&bytes, length);
        Cursor label = cursor_take(&bytes, length);
        if (!bytes.overrun)
            VECTOR_PUSH(tile->labels, text_intern(labels, label.bytes, label.left));
    }
    return !bytes.overrun && tile->rows && tile->rows <= BAND_ROW_LIMIT;
}

static bool get_cells_of_type(const Tile *tile, Cursor *bytes, uint8_t type, Word *words, size_t count) {
    if (type == VALUE_NONE) {
        memset(words, 0, count * sizeof *words);
        return true;
    }
    if (!get_words(bytes, words, count))
        return false;
    for (size_t index = 0; type == VALUE_TEXT && index < count; index++) {
        if (words[index].bits >= tile->labels.count)
            return false;
        words[index].text = tile->labels.items[words[index].bits];
    }
    for (size_t index = 0; type == VALUE_BOOLEAN && index < count; index++)
        if (words[index].bits > 1)
            return false;
    return true;
}

/* The column has several types, or rows beyond those that are wanted. */
static unsigned decode_scattered(const Tile *tile, Cursor *bytes, unsigned codes, size_t rows, Word *words,
                                 uint8_t *types) {
    Word ranks[BAND_ROW_LIMIT];
    Word cells[BAND_ROW_LIMIT];
    memset(ranks, 0, tile->rows * sizeof *ranks);
    if (codes & (codes - 1) && !get_words(bytes, ranks, tile->rows))
        return 0;
    unsigned found = 0;
    size_t filled = 0;
    for (uint64_t rank = 0; codes; codes &= codes - 1, rank++) {
        uint8_t type = TYPES[__builtin_ctz(codes)];
        size_t count = 0;
        for (size_t row = 0; row < tile->rows; row++)
            count += ranks[row].bits == rank;
        if (!get_cells_of_type(tile, bytes, type, cells, count))
            return 0;
        for (size_t row = 0, next = 0; row < rows; row++)
            if (ranks[row].bits == rank) {
                words[row] = cells[next++];
                types[row] = type;
                found |= 1U << type;
                filled++;
            }
    }
    return filled == rows ? found : 0;
}

unsigned tile_decode(const Tile *tile, size_t column, size_t rows, Word *words, uint8_t *types) {
    if (column >= tile->columns.count || rows > tile->rows)
        return 0;
    Cursor bytes = tile->columns.items[column];
    uint8_t codes = 0;
    CURSOR_GET(&bytes, codes);
    if (!codes || codes >> COUNT_OF(TYPES))
        return 0;
    if (codes & (codes - 1) || rows < tile->rows)
        return decode_scattered(tile, &bytes, codes, rows, words, types);
    uint8_t type = TYPES[__builtin_ctz(codes)];
    memset(types, type, rows);
    return get_cells_of_type(tile, &bytes, type, words, rows) ? 1U << type : 0;
}

bool tile_decode_statistics(const Tile *tile, size_t rows, DrawStatistics *statistics) {
    memset(statistics, 0, rows * sizeof *statistics);
    for (size_t index = 0; index < COUNT_OF(FIGURES) && index < tile->columns.count; index++) {
        const struct Figure *figure = &FIGURES[index];
        Word words[BAND_ROW_LIMIT];
        uint8_t types[BAND_ROW_LIMIT];
        if (tile_decode(tile, index, rows, words, types) != 1U << figure->type)
            return false;
        for (size_t row = 0; row < rows; row++)
            copy_figure((char *)&statistics[row] + figure->offset, &words[row], figure->size);
    }
    return true;
}

void tile_free(Tile *tile) {
    free(tile->columns.items);
    free(tile->labels.items);
}
