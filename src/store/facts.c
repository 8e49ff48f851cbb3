#include "store/facts.h"

#include <inttypes.h>
#include <string.h>

enum { CHUNK_BYTES = 1 << 20 };

static const char *const KINDS[] = {[RUN_FIT] = "fit", [RUN_PRIOR] = "prior", [RUN_PREDICT] = "predict"};

const char *run_kind_name(RunKind kind) {
    return KINDS[kind];
}

typedef enum FactType { FACT_COUNT, FACT_REAL, FACT_TEXT, FACT_KIND, FACT_METHOD } FactType;

/* Each is one part, as text. New facts go at the end, and stay 0 in a run that lacks them. */
enum { FIRST_OPTIONAL_FACT = 17 };
#define PLACE(member) offsetof(RunFacts, member), sizeof((RunFacts){}.member)
#define FACT(name, member, type) {name, PLACE(member), type, 0, UINT64_MAX}
#define COUNT(name, member, least, most) {name, PLACE(member), FACT_COUNT, least, most}
static const struct Fact {
    const char *name;
    size_t offset, size;
    FactType type;
    uint64_t least, most; /* of a count */
} FACTS[] = {
    FACT("kind", kind, FACT_KIND),
    FACT("method", settings.method, FACT_METHOD),
    FACT("seed", settings.seed, FACT_COUNT),
    COUNT("chains", settings.chains, 1, MOST_CHAINS),
    COUNT("draws_per_chain", settings.draws, 0, INT32_MAX),
    COUNT("warmup", settings.warmup, 0, MOST_DRAWS),
    COUNT("thin", settings.thin, 1, MOST_THIN),
    FACT("target_acceptance", settings.target_acceptance, FACT_REAL),
    COUNT("depth_limit", settings.depth_limit, 0, MOST_DEPTH),
    FACT("model", model, FACT_TEXT),
    FACT("reason", reason, FACT_TEXT),
    FACT("version", version, FACT_TEXT),
    FACT("fingerprint", fingerprint, FACT_TEXT),
    FACT("started", started, FACT_COUNT),
    FACT("seconds", seconds, FACT_REAL),
    COUNT("complete", complete, 0, 1),
    FACT("failure", failure, FACT_TEXT),
    COUNT("until_ess", until_ess, 0, MOST_DRAWS),
    COUNT("particles", settings.particles, 0, MOST_DRAWS),
    FACT("skipped_passes", settings.skipped_passes, FACT_COUNT),
    FACT("summary", settings.summary, FACT_TEXT),
    FACT("tolerance", settings.tolerance, FACT_REAL),
    COUNT("family", settings.family, 0, FAMILY_FULL_RANK),
};

static Key item_key(int64_t run, const char *name, size_t position) {
    return (Key){.run = run, .name = name, .position = (int64_t)position};
}

static bool write_string(Store *store, Key key, const char *string, Error *error) {
    return database_put(store, key, string, strlen(string), error);
}

static bool read_source(Store *store, Key key, Arena *arena, Source *source, Error *error) {
    Cursor bytes;
    if (!database_get(store, key, &bytes, error))
        return false;
    source->length = bytes.left;
    source->text = memcpy(arena_new(arena, bytes.left + 1, 1), bytes.bytes, bytes.left);
    return true;
}

static const char *read_string(Store *store, Key key, Arena *arena, Error *error) {
    Source source;
    return read_source(store, key, arena, &source, error) ? source.text : NULL;
}

static bool write_strings(Store *store, int64_t run, const char *name, Strings strings, Error *error) {
    for (size_t index = 0; index < strings.count; index++)
        if (!write_string(store, item_key(run, name, index), strings.items[index], error))
            return false;
    return true;
}

static bool count_items(Store *store, int64_t run, const char *name, size_t *count, Error *error) {
    Key key = item_key(run, name, INT64_MAX);
    Part last;
    if (!database_seek(store, key, &last, error) ||
        !database_count(store, item_key(run, name, 0), count, error))
        return false;
    return !last.found || (size_t)last.position + 1 == *count || database_damaged(store, key, error);
}

static bool read_strings(Store *store, int64_t run, const char *name, Arena *arena, Strings *strings,
                         Error *error) {
    if (!count_items(store, run, name, &strings->count, error))
        return false;
    const char **items = ARENA_NEW(arena, const char *, strings->count);
    strings->items = items;
    for (size_t index = 0; index < strings->count; index++) {
        items[index] = read_string(store, item_key(run, name, index), arena, error);
        if (!items[index])
            return false;
    }
    return true;
}

static void format_fact(Buffer *text, const struct Fact *fact, const RunFacts *facts) {
    const void *member = (const char *)facts + fact->offset;
    uint64_t count = 0;
    switch (fact->type) {
    case FACT_COUNT:
        memcpy(&count, member, fact->size);
        buffer_format(text, "%" PRIu64, count);
        break;
    case FACT_REAL:
        buffer_append_real(text, *(const double *)member);
        break;
    case FACT_TEXT:
        buffer_append_string(text, *(const char *const *)member ? *(const char *const *)member : "");
        break;
    case FACT_KIND:
        buffer_append_string(text, run_kind_name(facts->kind));
        break;
    case FACT_METHOD:
        buffer_append_string(text, method_name(facts->settings.method));
        break;
    }
}

static bool parse_fact(const char *text, const struct Fact *fact, RunFacts *facts) {
    void *member = (char *)facts + fact->offset;
    switch (fact->type) {
    case FACT_COUNT: {
        uint64_t count = strtoull(text, NULL, 10);
        memcpy(member, &count, fact->size);
        return count >= fact->least && count <= fact->most;
    }
    case FACT_REAL:
        *(double *)member = strtod(text, NULL);
        return true;
    case FACT_TEXT:
        *(const char **)member = text;
        return true;
    case FACT_KIND:
        for (facts->kind = 0; facts->kind < COUNT_OF(KINDS); facts->kind++)
            if (!strcmp(text, KINDS[facts->kind]))
                return true;
        return false;
    case FACT_METHOD:
        return method_find(text, &facts->settings.method) && facts->settings.method != METHOD_AUTO;
    }
    return false;
}

bool facts_write(Store *store, const RunFacts *facts, Error *error) {
    Buffer text = {};
    bool written = true;
    for (const struct Fact *fact = FACTS; written && fact < FACTS + COUNT_OF(FACTS); fact++) {
        buffer_truncate(&text, 0);
        format_fact(&text, fact, facts);
        written = write_string(store, item_key(facts->number, fact->name, 0), buffer_string(&text), error);
    }
    buffer_free(&text);
    return written && findings_write(store, facts->number, &facts->findings, error) &&
           write_strings(store, facts->number, "warning", facts->warnings, error) &&
           database_cut(store, item_key(facts->number, "warning", facts->warnings.count), error);
}

bool facts_read(Store *store, Arena *arena, RunFacts *facts, Error *error) {
    for (const struct Fact *fact = FACTS; fact < FACTS + COUNT_OF(FACTS); fact++) {
        size_t count = 1;
        if (fact >= FACTS + FIRST_OPTIONAL_FACT &&
            !count_items(store, facts->number, fact->name, &count, error))
            return false;
        if (!count)
            continue;
        const char *text = read_string(store, item_key(facts->number, fact->name, 0), arena, error);
        if (!text)
            return false;
        if (!parse_fact(text, fact, facts))
            return error_set(error, NO_SPAN,
                             "run %" PRId64 " is damaged, or needs a newer version of Prob: its %s is `%s`",
                             facts->number, fact->name, text);
    }
    return read_strings(store, facts->number, "warning", arena, &facts->warnings, error);
}

static Key chunk_key(int64_t hash) {
    return (Key){.run = SHARED_RUN, .name = "chunk", .position = hash};
}

/* Equal bytes are stored once. Other bytes under the same hash move this chunk to the next number. */
static bool write_chunk(Store *store, const char *bytes, size_t length, int64_t *hash, Error *error) {
    for (*hash = (int64_t)(database_checksum(bytes, length) >> 2);; ++*hash) {
        Part part;
        if (!database_seek(store, chunk_key(*hash), &part, error))
            return false;
        if (!part.found || part.position != *hash)
            return database_put(store, chunk_key(*hash), bytes, length, error);
        if (part.bytes.left == length && !memcmp(part.bytes.bytes, bytes, length))
            return true;
    }
}

typedef struct Chunker {
    Store *store;
    Buffer chunk, hashes;
} Chunker;

static bool end_chunk(Chunker *chunker, Error *error) {
    int64_t hash = 0;
    bool written = write_chunk(chunker->store, chunker->chunk.bytes, chunker->chunk.length, &hash, error);
    BUFFER_PUT(&chunker->hashes, hash);
    buffer_truncate(&chunker->chunk, 0);
    return written;
}

static bool add_to_chunks(void *context, const void *bytes, size_t length, Error *error) {
    Chunker *chunker = context;
    for (size_t start = 0, taken = 0; start < length; start += taken) {
        if (chunker->chunk.length == CHUNK_BYTES && !end_chunk(chunker, error))
            return false;
        size_t room = CHUNK_BYTES - chunker->chunk.length;
        taken = length - start < room ? length - start : room;
        buffer_append(&chunker->chunk, (const char *)bytes + start, taken);
    }
    return true;
}

static bool write_binding(Store *store, Key key, const Dataset *dataset, Error *error) {
    Chunker chunker = {.store = store};
    bool written =
        dataset_encode(dataset, (size_t)key.position, (DataSink){add_to_chunks, &chunker}, error) &&
        end_chunk(&chunker, error) &&
        database_put(store, key, chunker.hashes.bytes, chunker.hashes.length, error);
    buffer_free(&chunker.chunk);
    buffer_free(&chunker.hashes);
    return written;
}

static bool read_binding(Store *store, Key key, Arena *arena, Dataset *dataset, Error *error) {
    Source list = {};
    Buffer bytes = {};
    bool read = read_source(store, key, arena, &list, error);
    for (Cursor hashes = {list.text, list.length, false}; read && hashes.left;) {
        int64_t hash = 0;
        CURSOR_GET(&hashes, hash);
        Cursor chunk;
        read = database_get(store, chunk_key(hash), &chunk, error);
        if (read)
            buffer_append(&bytes, chunk.bytes, chunk.left);
    }
    read = read && dataset_decode_taking(dataset, &bytes, error);
    buffer_free(&bytes);
    return read;
}

bool recipe_write(Store *store, int64_t run, const Recipe *recipe, Error *error) {
    for (size_t index = 0; index < recipe->source_count; index++) {
        const Source *source = recipe->sources[index];
        if (!write_string(store, item_key(run, "source_name", index), source->name, error) ||
            !database_put(store, item_key(run, "source", index), source->text, source->length, error))
            return false;
    }
    for (size_t index = 0; recipe->dataset && index < dataset_count(recipe->dataset); index++)
        if (!write_binding(store, item_key(run, "data", index), recipe->dataset, error))
            return false;
    if (recipe->parent &&
        !database_put(store, item_key(run, "parent", 0), &recipe->parent, sizeof recipe->parent, error))
        return false;
    return write_strings(store, run, "fresh", recipe->fresh, error) &&
           write_strings(store, run, "do", recipe->forced, error) &&
           write_strings(store, run, "given", recipe->given, error);
}

bool recipe_read(Store *store, int64_t run, Arena *arena, Dataset *dataset, Recipe *recipe, Error *error) {
    Strings names;
    size_t bindings = 0;
    if (!read_strings(store, run, "source_name", arena, &names, error) ||
        (dataset && !count_items(store, run, "data", &bindings, error)))
        return false;
    const Source **sources = ARENA_NEW(arena, const Source *, names.count);
    *recipe = (Recipe){.sources = sources, .source_count = names.count, .dataset = dataset};
    for (size_t index = 0; index < names.count; index++) {
        Source *source = ARENA_NEW(arena, Source, 1);
        source->name = names.items[index];
        sources[index] = source;
        if (!read_source(store, item_key(run, "source", index), arena, source, error))
            return false;
    }
    for (size_t index = 0; index < bindings; index++)
        if (!read_binding(store, item_key(run, "data", index), arena, dataset, error))
            return false;
    Part parent;
    if (!database_seek(store, item_key(run, "parent", 0), &parent, error))
        return false;
    if (parent.found)
        CURSOR_GET(&parent.bytes, recipe->parent);
    return read_strings(store, run, "fresh", arena, &recipe->fresh, error) &&
           read_strings(store, run, "do", arena, &recipe->forced, error) &&
           read_strings(store, run, "given", arena, &recipe->given, error);
}
