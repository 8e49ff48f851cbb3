#include "cluster/parcel.h"

#include <string.h>

static size_t take_count(Cursor *parcel) {
    size_t count = 0;
    CURSOR_GET(parcel, count);
    return count;
}

static void put_bytes(Buffer *parcel, const void *bytes, size_t length) {
    BUFFER_PUT(parcel, length);
    buffer_append(parcel, length ? bytes : "", length);
}

static Cursor take_bytes(Cursor *parcel) {
    return cursor_take(parcel, take_count(parcel));
}

void parcel_put_string(Buffer *parcel, const char *string) {
    put_bytes(parcel, string, string ? strlen(string) + 1 : 0);
}

const char *parcel_take_string(Cursor *parcel) {
    Cursor string = take_bytes(parcel);
    return string.left ? string.bytes : NULL;
}

static void put_source(Buffer *parcel, const Source *source) {
    parcel_put_string(parcel, source->name);
    put_bytes(parcel, source->text, source->length + 1);
}

static Source take_source(Cursor *parcel) {
    const char *name = parcel_take_string(parcel);
    Cursor text = take_bytes(parcel);
    return (Source){name, text.bytes, text.left - 1};
}

/* A place travels with its source, which may be the model, an import, a standard module or an option. */
static void take_span_source(Cursor *parcel, Span *span, Interner *texts) {
    if (!span->source)
        return;
    Source source = take_source(parcel);
    source.name = text_intern_string(texts, source.name)->bytes;
    source.text = text_intern(texts, source.text, source.length)->bytes;
    span->source = arena_copy(&texts->arena, &source, 1, sizeof source);
}

/* What an error points to, for one whose own bytes have gone before. */
static void put_error_parts(Buffer *parcel, const Error *error) {
    if (error->span.source)
        put_source(parcel, error->span.source);
    if (error->related.source)
        put_source(parcel, error->related.source);
    if (error->note)
        parcel_put_string(parcel, error->note);
}

static void take_error_parts(Cursor *parcel, Error *error, Interner *texts) {
    take_span_source(parcel, &error->span, texts);
    take_span_source(parcel, &error->related, texts);
    if (error->note)
        error->note = text_intern_string(texts, parcel_take_string(parcel))->bytes;
}

void parcel_put_error(Buffer *parcel, const Error *error) {
    BUFFER_PUT(parcel, *error);
    put_error_parts(parcel, error);
}

void parcel_take_error(Cursor *parcel, Error *error, Interner *texts) {
    CURSOR_GET(parcel, *error);
    take_error_parts(parcel, error, texts);
}

void parcel_put_settings(Buffer *parcel, const Settings *settings) {
    BUFFER_PUT(parcel, *settings);
    parcel_put_string(parcel, settings->summary);
}

Settings parcel_take_settings(Cursor *parcel, Arena *arena) {
    Settings settings;
    CURSOR_GET(parcel, settings);
    const char *summary = parcel_take_string(parcel);
    settings.summary = summary ? arena_string(arena, summary) : NULL;
    return settings;
}

static void put_strings(Buffer *parcel, Strings strings) {
    BUFFER_PUT(parcel, strings.count);
    for (size_t index = 0; index < strings.count; index++)
        parcel_put_string(parcel, strings.items[index]);
}

static Strings take_strings(Cursor *parcel, Arena *arena) {
    size_t count = take_count(parcel);
    const char **items = ARENA_NEW(arena, const char *, count);
    for (size_t index = 0; index < count; index++)
        items[index] = arena_string(arena, parcel_take_string(parcel));
    return (Strings){items, count};
}

static bool append_data(void *parcel, const void *bytes, size_t length, Error *error) {
    (void)error;
    buffer_append(parcel, bytes, length);
    return true;
}

bool parcel_put_recipe(Buffer *parcel, const Recipe *recipe, Error *error) {
    BUFFER_PUT(parcel, recipe->source_count);
    for (size_t index = 0; index < recipe->source_count; index++)
        put_source(parcel, recipe->sources[index]);
    put_strings(parcel, recipe->forced);
    put_strings(parcel, recipe->given);
    size_t bindings = dataset_count(recipe->dataset);
    BUFFER_PUT(parcel, bindings);
    for (size_t index = 0; index < bindings; index++)
        if (!dataset_encode(recipe->dataset, index, (DataSink){append_data, parcel}, error))
            return false;
    return true;
}

bool parcel_take_recipe(Cursor *parcel, Recipe *recipe, Dataset *dataset, Arena *arena, Error *error) {
    size_t count = take_count(parcel);
    const Source **sources = ARENA_NEW(arena, const Source *, count);
    for (size_t index = 0; index < count; index++) {
        Source source = take_source(parcel);
        source.name = arena_string(arena, source.name);
        source.text = arena_copy(arena, source.text, source.length + 1, 1);
        sources[index] = arena_copy(arena, &source, 1, sizeof source);
    }
    *recipe = (Recipe){sources, count, .dataset = dataset};
    recipe->forced = take_strings(parcel, arena);
    recipe->given = take_strings(parcel, arena);
    for (size_t bindings = take_count(parcel); bindings; bindings--)
        if (!dataset_decode(dataset, parcel, error))
            return false;
    return true;
}

static void put_quantities(Buffer *parcel, const Quantity *quantities, size_t count) {
    for (size_t index = 0; index < count; index++) {
        parcel_put_string(parcel, quantities[index].name);
        BUFFER_PUT(parcel, quantities[index].role);
    }
}

static const Quantity *take_quantities(Cursor *parcel, size_t count, Arena *arena) {
    Quantity *quantities = ARENA_NEW(arena, Quantity, count);
    for (size_t index = 0; index < count; index++) {
        quantities[index].name = parcel_take_string(parcel);
        CURSOR_GET(parcel, quantities[index].role);
    }
    return quantities;
}

void parcel_put_bookmark(Buffer *parcel, const Bookmark *bookmark) {
    BUFFER_PUT(parcel, bookmark->tally);
    put_quantities(parcel, bookmark->quantities, bookmark->tally.quantities);
    put_bytes(parcel, bookmark->checkpoint.bytes, bookmark->checkpoint.left);
}

Bookmark parcel_take_bookmark(Cursor *parcel, Arena *arena) {
    Bookmark bookmark;
    CURSOR_GET(parcel, bookmark.tally);
    bookmark.quantities = take_quantities(parcel, bookmark.tally.quantities, arena);
    bookmark.checkpoint = take_bytes(parcel);
    return bookmark;
}

/* Draw by draw, since the other side fills its band as a chain would. */
static void put_draws(Buffer *parcel, const Band *band) {
    size_t width = band->quantities.count;
    Cells *columns = NEW(Cells, width);
    Value *values = NEW(Value, width);
    for (size_t column = 0; band->count && column < width; column++)
        columns[column] = band_cells(band, column);
    for (size_t row = 0; row < band->count; row++) {
        for (size_t column = 0; column < width; column++)
            values[column] = cells_value(columns[column], row);
        BUFFER_PUT(parcel, band->statistics.items[row]);
        buffer_append(parcel, values, width * sizeof *values);
        for (const Value *value = values; value < values + width; value++)
            if (value->type == VALUE_TEXT)
                put_bytes(parcel, value->text->bytes, value->text->length);
    }
    free(columns);
    free(values);
}

static void take_draws(Cursor *parcel, Band *band, size_t first, size_t count, size_t width) {
    Interner labels = {};
    Value *values = ARENA_NEW(&labels.arena, Value, width);
    Draw draw = {width, take_quantities(parcel, width, &labels.arena), .values = values};
    band_start(band, first, draw.quantities, width);
    band->chain_length = count;
    for (size_t row = 0; row < count; row++) {
        CURSOR_GET(parcel, draw.statistics);
        cursor_read(parcel, values, width * sizeof *values);
        for (Value *value = values; value < values + width; value++)
            if (value->type == VALUE_TEXT) {
                Cursor text = take_bytes(parcel);
                value->text = text_intern(&labels, text.bytes, text.left);
            }
        band_add(band, &draw);
    }
    interner_free(&labels);
}

void parcel_put_delivery(Buffer *parcel, const Delivery *delivery) {
    const Band *band = delivery->band;
    BUFFER_PUT(parcel, *delivery);
    if (delivery->checkpoint)
        put_bytes(parcel, delivery->checkpoint->bytes, delivery->checkpoint->length);
    BUFFER_PUT(parcel, band->first);
    BUFFER_PUT(parcel, band->count);
    put_quantities(parcel, band->quantities.items, delivery->tally.quantities);
    put_draws(parcel, band);
}

Delivery parcel_take_delivery(Cursor *parcel, Band *band, Buffer *checkpoint) {
    Delivery delivery;
    CURSOR_GET(parcel, delivery);
    if (delivery.checkpoint) {
        Cursor bytes = take_bytes(parcel);
        buffer_truncate(checkpoint, 0);
        buffer_append(checkpoint, bytes.bytes, bytes.left);
        delivery.checkpoint = checkpoint;
    }
    size_t first = take_count(parcel);
    take_draws(parcel, band, first, take_count(parcel), delivery.tally.quantities);
    delivery.band = band;
    return delivery;
}

void parcel_put_ending(Buffer *parcel, const Ending *ending) {
    BUFFER_PUT(parcel, *ending);
    if (ending->rejections)
        put_error_parts(parcel, &ending->rejection);
    if (ending->failed)
        put_error_parts(parcel, &ending->failure);
    for (size_t index = 0; index < ending->conclusion.warning_count; index++)
        put_error_parts(parcel, &ending->conclusion.warnings[index]);
}

void parcel_take_ending(Cursor *parcel, Ending *ending, Interner *texts) {
    CURSOR_GET(parcel, *ending);
    if (ending->rejections)
        take_error_parts(parcel, &ending->rejection, texts);
    if (ending->failed)
        take_error_parts(parcel, &ending->failure, texts);
    for (size_t index = 0; index < ending->conclusion.warning_count; index++)
        take_error_parts(parcel, &ending->conclusion.warnings[index], texts);
}
