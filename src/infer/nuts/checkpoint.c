/* A checkpoint is a header, the vectors whose number the header gives, and a hash of both. */
#include "infer/nuts/machine.h"

enum { CHECKPOINT_VERSION = 1 };

typedef struct Header {
    uint64_t version, dimension;
    uint64_t started, rank, draws;
    double log_density;
    WarmupProgress progress;
} Header;

typedef struct Sections {
    Rows rows[7];
} Sections;

static Sections sections_of(const Nuts *nuts) {
    const Metric *metric = &nuts->metric;
    const Phase *draw = nuts_tree_draw(&nuts->tree);
    return (Sections){{{draw->position, 1, metric->width},
                       {draw->gradient, 1, metric->width},
                       {metric->scales, 1, metric->width},
                       {metric->stretches, 1, metric->width},
                       {metric->rows, metric->rank, metric->width},
                       window_positions(&nuts->warmup.window),
                       window_gradients(&nuts->warmup.window)}};
}

void nuts_save(const Nuts *nuts, Buffer *checkpoint) {
    size_t start = checkpoint->length;
    Header header = {.version = CHECKPOINT_VERSION,
                     .dimension = nuts->settings.dimension,
                     .started = nuts->stage != STAGE_AT_START,
                     .rank = nuts->metric.rank,
                     .draws = nuts->warmup.window.count,
                     .log_density = nuts_tree_draw(&nuts->tree)->log_density,
                     .progress = nuts->warmup.progress};
    BUFFER_PUT(checkpoint, header);
    Sections sections = sections_of(nuts);
    for (size_t i = 0; i < COUNT_OF(sections.rows); i++)
        for (size_t row = 0; row < sections.rows[i].count; row++)
            buffer_append(checkpoint, rows_at(sections.rows[i], row), header.dimension * sizeof(double));
    buffer_append(checkpoint, nuts->warmup.window.levels, header.draws * sizeof(double));
    uint64_t hash = hash_bytes(checkpoint->bytes + start, checkpoint->length - start);
    BUFFER_PUT(checkpoint, hash);
}

/* Checked before anything is allocated for it. */
static bool header_fits(const Header *header, const NutsSettings *settings, const Cursor *rest) {
    return !rest->overrun && header->version == CHECKPOINT_VERSION &&
           header->dimension == settings->dimension && header->rank <= settings->dimension &&
           header->rank <= rest->left / sizeof(double) / settings->dimension &&
           header->progress.mode <= TREE_CLIMBING;
}

static bool read_vectors(Nuts *nuts, const Header *header, Cursor *checkpoint) {
    if (header->draws > nuts->warmup.window.capacity)
        return false;
    nuts->warmup.window.count = header->draws;
    metric_set_rank(&nuts->metric, header->rank);
    Sections sections = sections_of(nuts);
    for (size_t i = 0; i < COUNT_OF(sections.rows); i++)
        for (size_t row = 0; row < sections.rows[i].count; row++)
            cursor_read(checkpoint, rows_at(sections.rows[i], row), header->dimension * sizeof(double));
    cursor_read(checkpoint, nuts->warmup.window.levels, header->draws * sizeof(double));
    return !checkpoint->overrun;
}

static bool hash_matches(const Cursor *start, Cursor *checkpoint) {
    uint64_t expected = hash_bytes(start->bytes, start->left - checkpoint->left);
    uint64_t hash = 0;
    CURSOR_GET(checkpoint, hash);
    return !checkpoint->overrun && hash == expected;
}

Nuts *nuts_load(const NutsSettings *settings, Cursor *checkpoint) {
    const Cursor start = *checkpoint;
    Header header;
    CURSOR_GET(checkpoint, header);
    if (!header_fits(&header, settings, checkpoint))
        return NULL;
    double *origin = NEW(double, settings->dimension);
    Nuts *nuts = nuts_new(settings, origin);
    free(origin);
    if (!read_vectors(nuts, &header, checkpoint) || !hash_matches(&start, checkpoint)) {
        nuts_free(nuts);
        return NULL;
    }
    nuts->stage = header.started ? STAGE_BETWEEN : STAGE_AT_START;
    nuts->warmup.progress = header.progress;
    nuts_tree_draw(&nuts->tree)->log_density = header.log_density;
    nuts_tree_whiten(&nuts->tree);
    return nuts;
}
