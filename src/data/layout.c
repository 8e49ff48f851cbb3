/* Finds a CSV file's delimiter and header, by trying each delimiter on the first rows. */
#include "data/number.h"
#include "data/rows.h"

#include <string.h>

enum { SAMPLE_ROWS = 100 };

/* On a tie the earlier one wins, as commas also occur within cells. */
static const char DELIMITERS[] = "\t;,|";

typedef struct RowShape {
    const char *start;
    size_t number, width;
    size_t filled;  /* an empty corner above row names counts as filled */
    size_t values;  /* cells that are numbers, booleans or NA */
    size_t matches; /* wanted names among its cells */
    bool broken;
} RowShape;

/* The first rows that are not empty. */
typedef struct Sample {
    RowShape rows[SAMPLE_ROWS];
    size_t count;
    size_t width; /* the most common one */
} Sample;

static RowShape measure_row(const Request *request, const Rows *rows) {
    size_t width = rows->cells.count;
    RowShape shape = {rows->start, rows->number, width + rows->broken, rows->filled, .broken = rows->broken};
    shape.filled += width > 1 && !*rows_cell(rows, 0) && *rows_cell(rows, 1);
    for (size_t position = 0; position < width; position++) {
        Spelling spelling = spelling_of(rows_cell(rows, position));
        shape.values += spelling != SPELLING_EMPTY && spelling != SPELLING_TEXT;
    }
    for (size_t name = 0; name < request->wanted_count; name++) {
        size_t position = 0;
        while (position < width &&
               strcasecmp(rows_heading(rows, position), request->wanted[name]->bytes) != 0)
            position++;
        shape.matches += position < width;
    }
    return shape;
}

static size_t common_width(const Sample *sample) {
    size_t width = 0;
    size_t most = 0;
    /* Later rows weigh more, as titles come first. Comments have no say. */
    for (size_t row = 0; row < sample->count; row++) {
        size_t votes = 0;
        for (size_t other = 0; other < sample->count; other++)
            if (sample->rows[other].width == sample->rows[row].width &&
                !line_is_comment(sample->rows[other].start))
                votes += other + 1;
        if (votes > most && !sample->rows[row].broken) {
            most = votes;
            width = sample->rows[row].width;
        }
    }
    return width;
}

static void take_sample(Sample *sample, const Request *request, Rows *rows) {
    sample->count = 0;
    while (sample->count < SAMPLE_ROWS && rows_next(rows))
        if (rows->filled || rows->broken)
            sample->rows[sample->count++] = measure_row(request, rows);
    sample->width = common_width(sample);
}

/* R's write.table quotes its row names, and gives them no cell in the header. */
static bool precedes_row_names(const Sample *sample, size_t row) {
    const RowShape *shape = &sample->rows[row];
    return row + 1 < sample->count && shape[0].width + 1 == shape[1].width && *shape[0].start == '"' &&
           *shape[1].start == '"' && shape[1].width == sample->width;
}

static size_t fullness(const Sample *sample, size_t row) {
    size_t filled = sample->rows[row].filled + precedes_row_names(sample, row);
    return filled < sample->width ? filled : sample->width;
}

/* A note such as `Year,2024` has values too, but only partial rows lie between it and a full row of words. */
static bool is_data(const Sample *sample, size_t row) {
    if (!sample->rows[row].values || 2 * fullness(sample, row) <= sample->width ||
        *sample->rows[row].start == '#')
        return false;
    while (row < sample->count && fullness(sample, row) < sample->width)
        row++;
    return row == sample->count || sample->rows[row].values;
}

/* The fullest row above the first row of values, or else that row, whose headings may be years. Of two that
   are as full, the first is the header unless an empty row sets it apart. */
static size_t header_by_shape(const Sample *sample) {
    size_t data = 0;
    while (data < sample->count && !is_data(sample, data))
        data++;
    size_t best = 0;
    for (size_t row = 1; row < data; row++) {
        bool apart = data < sample->count && sample->rows[row].number > sample->rows[row - 1].number + 1 &&
                     !sample->rows[row].values;
        bool comment = *sample->rows[best].start == '#' && sample->rows[best].width != sample->width;
        if (fullness(sample, row) + (apart || comment) > fullness(sample, best))
            best = row;
    }
    if (data == sample->count || 2 * fullness(sample, best) > sample->width)
        return best;
    const RowShape *above = &sample->rows[best];
    bool sparse = above->width == sample->rows[data].width && above->filled > 1 && !above->values;
    return sparse || above->broken ? best : data;
}

/* One name alone might be a cell of text, such as `y` for yes, so it must also stand above values. */
static size_t find_header(const Sample *sample) {
    size_t best = header_by_shape(sample);
    for (size_t row = 0; row < sample->count; row++) {
        const RowShape *shape = &sample->rows[row];
        bool above_values = !shape->values && row + 1 < sample->count && shape[1].values;
        if (shape->matches > sample->rows[best].matches && (shape->matches > 1 || above_values))
            best = row;
    }
    return best;
}

static bool has_headings(const RowShape *header) {
    return header->broken || header->matches || header->values < header->filled;
}

static bool has_values_below(const Sample *sample, size_t row) {
    while (++row < sample->count)
        if (sample->rows[row].values)
            return true;
    return false;
}

/* In order of weight: the wanted names, headings at all, several of them, rows as wide, and their number. */
static uint64_t score_header(const Sample *sample, size_t row) {
    const RowShape *header = &sample->rows[row];
    size_t width = header->width + precedes_row_names(sample, row);
    bool unsplit = width == 1 && *header->start != '"' &&
                   strcspn(header->start, DELIMITERS) < strcspn(header->start, "\n");
    uint64_t score = 2 * header->matches + (has_headings(header) && !unsplit);
    score = 2 * score + (width > 1);
    score = 2 * score + (width == sample->width);
    return (score << 32) + (width < sample->width ? width : sample->width);
}

/* Excel's `sep=;` line, which it does not show as a row. Returns its length, or 0. */
static size_t read_declaration(const char *text, char *delimiter) {
    const char *next = text + (*text == '"');
    size_t length = strcspn(text, "\n");
    if (strncasecmp(next, "sep=", 4) != 0 || length != (*text == '"' ? 7 : 5) || !text[length])
        return 0;
    *delimiter = next[4];
    return length + 1;
}

Layout layout_find(const Request *request, const char *text, const char *end) {
    char declared[2] = "";
    text += read_declaration(text, declared);
    Layout best = {.delimiter = ','};
    uint64_t best_score = 0;
    for (const char *delimiter = *declared ? declared : DELIMITERS; *delimiter; delimiter++) {
        Sample sample;
        Rows rows;
        rows_open(&rows, text, end, *delimiter, 0);
        take_sample(&sample, request, &rows);
        rows_close(&rows);
        if (!sample.count)
            continue;
        size_t row = find_header(&sample);
        const RowShape *header = &sample.rows[row];
        uint64_t score = score_header(&sample, row);
        if (score > best_score) {
            best_score = score;
            best = (Layout){*delimiter, has_headings(header) ? header->start : NULL, header->number - 1,
                            precedes_row_names(&sample, row), has_values_below(&sample, row)};
        }
    }
    return best;
}
