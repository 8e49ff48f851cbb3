/* Definitions, references and renaming, across files. */
#include "lsp/server.h"

#include <fts.h>
#include <string.h>

enum { WORKSPACE_ENTRY_LIMIT = 1000000 };

static const Mention *mention_at_cursor(const Request *request) {
    return survey_mention_at(&request->analysis->survey, request->analysis->source, request->offset);
}

static bool is_own(const Mention *mention) {
    return mention && mention->kind != MENTION_GLOBAL && mention->target;
}

json_t *respond_definition(Request *request) {
    Analysis *analysis = request->analysis;
    const Survey *survey = &analysis->survey;
    for (size_t index = 0; index < survey->imports.count; index++) {
        Imported imported = survey->imports.items[index];
        Span span = imported.node->span;
        if (span.source == analysis->source && span.start <= request->offset && request->offset <= span.end)
            return analysis_location(analysis, (Span){.source = imported.source});
    }
    const Mention *mention = mention_at_cursor(request);
    return is_own(mention) ? analysis_location(analysis, survey_definition(survey, mention->target)->span)
                           : NULL;
}

/* The mentions in one file. */
typedef struct Finding {
    Analysis analysis;
    char *key;
    VECTOR(Mention) mentions;
} Finding;

/* A definition is the same in every analysis that has its name at the same place of the same file. */
typedef struct Search {
    Request *request;
    const char *name, *new_name;
    char *key;
    uint32_t offset;
    Interner seen; /* keys */
    VECTOR(Finding *) findings;
} Search;

static char *key_of(const Source *source) {
    char *copy = file_is_standard(source) ? file_of_standard(source) : NULL;
    char *key = file_key_of(copy ? copy : source->name);
    free(copy);
    return key;
}

static uint32_t number_in(const Search *search, const Survey *survey) {
    for (uint32_t number = 1; number <= survey->definitions.count; number++) {
        Span span = survey_definition(survey, number)->span;
        char *key =
            span.start == search->offset && span_spells(span, search->name) ? key_of(span.source) : NULL;
        bool is_same = key && !strcmp(key, search->key);
        free(key);
        if (is_same)
            return number;
    }
    return 0;
}

static int compare_mentions(const void *left, const void *right) {
    return (int)((const Mention *)left)->span.start - (int)((const Mention *)right)->span.start;
}

static void collect(Finding *finding, uint32_t number) {
    const Survey *survey = &finding->analysis.survey;
    for (size_t index = 0; index < survey->mentions.count; index++) {
        const Mention *mention = &survey->mentions.items[index];
        if (is_own(mention) && mention->target == number && mention->span.source == finding->analysis.source)
            VECTOR_PUSH(finding->mentions, *mention);
    }
    if (!finding->mentions.count)
        return;
    Mention *items = finding->mentions.items;
    qsort(items, finding->mentions.count, sizeof *items, compare_mentions);
    size_t kept = 1;
    for (size_t index = 1; index < finding->mentions.count; index++)
        if (items[index].span.start != items[kept - 1].span.start)
            items[kept++] = items[index];
    finding->mentions.count = kept;
}

static void finding_free(Finding *finding) {
    analysis_close(&finding->analysis);
    free(finding->mentions.items);
    free(finding->key);
    free(finding);
}

static bool is_concerned(const Search *search, const char *name) {
    Buffer text = {};
    bool concerned =
        text_of_file(search->request->server, NULL, name, &text, &(Error){}) && text.length &&
        (strstr(text.bytes, search->name) || (search->new_name && strstr(text.bytes, search->new_name)));
    buffer_free(&text);
    return concerned;
}

static void search_file(Search *search, const char *name) {
    Finding *finding = NEW(Finding, 1);
    finding->key = file_key_of(name);
    size_t known = search->seen.count;
    if (text_intern_string(&search->seen, finding->key)->id == known && is_concerned(search, name))
        analysis_open(&finding->analysis, search->request->server, NULL, name);
    uint32_t number = number_in(search, &finding->analysis.survey);
    if (!number) {
        finding_free(finding);
        return;
    }
    collect(finding, number);
    VECTOR_PUSH(search->findings, finding);
}

static int compare_entries(const FTSENT **left, const FTSENT **right) {
    return strcmp((*left)->fts_name, (*right)->fts_name);
}

static bool search_folder(Search *search, char *folder, bool descends) {
    FTS *walk = fts_open((char *[]){folder, NULL}, FTS_PHYSICAL | FTS_COMFOLLOW | FTS_NOCHDIR | FTS_NOSTAT,
                         compare_entries);
    size_t count = 0;
    for (FTSENT *entry; walk && count <= WORKSPACE_ENTRY_LIMIT && (entry = fts_read(walk)); count++) {
        const char *dot = strrchr(entry->fts_name, '.');
        if (entry->fts_level && entry->fts_info == FTS_D && (!descends || *entry->fts_name == '.'))
            fts_set(walk, entry, FTS_SKIP);
        else if (dot && !strcmp(dot, ".prob"))
            search_file(search, entry->fts_path);
    }
    if (walk)
        fts_close(walk);
    if (count > WORKSPACE_ENTRY_LIMIT)
        (void)REQUEST_FAIL(search->request, FAILURE_REFUSED,
                           "%s holds more than %d files; open a smaller folder", folder,
                           WORKSPACE_ENTRY_LIMIT);
    return count <= WORKSPACE_ENTRY_LIMIT;
}

static bool is_module(const Program *program) {
    const Node *body = program->main ? program->main->body : NULL;
    for (uint32_t index = 0; body && index < body->count; index++)
        if (body->children[index]->kind == NODE_SAMPLE || body->children[index]->kind == NODE_OBSERVE)
            return false;
    return true;
}

/* Looks in the open documents and what they import, beside the definition, and in the workspace. */
static bool search_all(Search *search, const Definition *definition) {
    const Server *server = search->request->server;
    const Analysis *own = search->request->analysis;
    search->name = definition->name->bytes;
    search->key = key_of(definition->span.source);
    search->offset = definition->span.start;
    search_file(search, own->source->name);
    if (definition->span.source == own->source &&
        ((definition->node && !definition->top_level) || !is_module(&own->survey.program)))
        return true;
    search_file(search, search->key);
    for (size_t index = 0; index < server->documents.count; index++) {
        const Document *document = server->documents.items[index];
        search_file(search, document->name);
        for (size_t wanted = 0; wanted < document->analysis.wanted.count; wanted++)
            search_file(search, document->analysis.wanted.items[wanted]);
    }
    char *folder = *search->key == '/'
                       ? memory_check(strndup(search->key, (size_t)(basename(search->key) - search->key)))
                       : NULL;
    bool whole = !folder || search_folder(search, folder, false);
    free(folder);
    for (size_t index = 0; whole && index < server->folders.count; index++)
        whole = search_folder(search, server->folders.items[index], true);
    return whole;
}

static void search_free(Search *search) {
    for (size_t index = 0; index < search->findings.count; index++)
        finding_free(search->findings.items[index]);
    free(search->findings.items);
    interner_free(&search->seen);
    free(search->key);
}

json_t *respond_references(Request *request) {
    const Mention *mention = mention_at_cursor(request);
    if (!is_own(mention))
        return NULL;
    bool wants_definitions = json_is_true(lsp_member(request->parameters, "context.includeDeclaration"));
    Search search = {.request = request};
    json_t *locations = search_all(&search, survey_definition(&request->analysis->survey, mention->target))
                            ? json_array()
                            : NULL;
    for (size_t file = 0; locations && file < search.findings.count; file++) {
        Finding *finding = search.findings.items[file];
        json_t *uri = analysis_uri(&finding->analysis, finding->analysis.source);
        for (size_t index = 0; index < finding->mentions.count; index++)
            if (wants_definitions || finding->mentions.items[index].kind != MENTION_DEFINITION)
                json_array_append_new(
                    locations,
                    json_pack("{sOso}", "uri", uri, "range",
                              analysis_range(&finding->analysis, finding->mentions.items[index].span)));
        json_decref(uri);
    }
    search_free(&search);
    return locations;
}

#define REFUSE(request, ...) ((void)REQUEST_FAIL(request, FAILURE_REFUSED, __VA_ARGS__), false)

static bool check_target(Request *request, const Mention *mention) {
    if (mention && mention->kind == MENTION_GLOBAL)
        return REFUSE(request, "`%s` is built in, so it cannot be renamed", reference_word(mention->target));
    if (!is_own(mention))
        return REFUSE(request, "only a name that the program defines can be renamed");
    const Definition *definition = survey_definition(&request->analysis->survey, mention->target);
    char *key = file_key_of(definition->span.source->name);
    bool is_standard = file_is_standard(definition->span.source) || file_is_copy(key);
    free(key);
    return !is_standard || REFUSE(request, "`%s` belongs to the standard library, so it cannot be renamed",
                                  definition->name->bytes);
}

json_t *respond_prepare_rename(Request *request) {
    const Mention *mention = mention_at_cursor(request);
    return check_target(request, mention) ? analysis_range(request->analysis, mention->span) : NULL;
}

static bool check_new_name(Request *request, const json_t *name) {
    Source source = {"", json_string_value(name), json_string_length(name)};
    Token token = lexer_next_sound(&(Lexer){&source, 0});
    for (size_t index = 0; reference_word(index); index++)
        if (!strcmp(reference_word(index), source.text))
            return REFUSE(request, "`%s` is %s; choose another name", source.text,
                          token.kind == TOKEN_NAME ? "built in" : "a keyword");
    return (token.kind == TOKEN_NAME && token.span.end - token.span.start == source.length) ||
           REFUSE(request, "`%s` is not a name: start with a letter, and go on with letters, digits and `_`",
                  source.text);
}

/* The field of `{b}` keeps its name, since results are stored under it. */
static void append_replacement(Buffer *text, const Search *search, const Mention *mention) {
    if (mention->is_shorthand)
        buffer_format(text, "%s: ", search->name);
    buffer_append_string(text, search->new_name);
}

static Draft draft_of(const Search *search, const Finding *finding) {
    Draft draft = {.key = finding->key};
    const Source *source = finding->analysis.source;
    uint32_t done = 0;
    for (size_t index = 0; index < finding->mentions.count; index++) {
        const Mention *mention = &finding->mentions.items[index];
        buffer_append(&draft.text, source->text + done, mention->span.start - done);
        append_replacement(&draft.text, search, mention);
        done = mention->span.end;
    }
    buffer_append(&draft.text, source->text + done, source->length - done);
    return draft;
}

static bool mean_the_same(const Survey *before, const Survey *after) {
    bool same =
        before->mentions.count == after->mentions.count && after->errors.count <= before->errors.count;
    for (size_t index = 0; same && index < before->mentions.count; index++)
        same = before->mentions.items[index].kind == after->mentions.items[index].kind &&
               before->mentions.items[index].target == after->mentions.items[index].target;
    return same;
}

/* A rename is safe if, with it made, every name still means what it did. */
static bool check_finding(const Search *search, const Finding *finding, const Drafts *drafts,
                          bool is_parameter) {
    Request *request = search->request;
    const Survey *before = &finding->analysis.survey;
    const char *path = finding->analysis.source->name;
    if (text_find(&before->doubtful, search->name, strlen(search->name)))
        return REFUSE(request, "`%s` is in a statement with a syntax error; mend %s first", search->name,
                      basename(path));
    for (size_t index = 0; is_parameter && index < before->mentions.count; index++) {
        Mention mention = before->mentions.items[index];
        if (mention.kind == MENTION_LABEL && !mention.target && span_spells(mention.span, search->name))
            return REFUSE(request, "`%s:` at %s:%u goes to a function that only a run would tell",
                          search->name, basename(mention.span.source->name),
                          span_position(mention.span).line);
    }
    Analysis after;
    analysis_open(&after, request->server, drafts, path);
    bool same = mean_the_same(before, &after.survey);
    analysis_close(&after);
    return same || REFUSE(request, "`%s` would clash with another `%s` in %s; choose another name",
                          search->name, search->new_name, basename(path));
}

static bool check_findings(const Search *search, bool is_parameter) {
    Drafts drafts = {};
    for (size_t file = 0; file < search->findings.count; file++)
        VECTOR_PUSH(drafts, draft_of(search, search->findings.items[file]));
    bool safe = drafts.count ||
                REFUSE(search->request, "the file that defines `%s` has changed; try again", search->name);
    for (size_t file = 0; safe && file < search->findings.count; file++)
        safe = check_finding(search, search->findings.items[file], &drafts, is_parameter);
    for (size_t file = 0; file < drafts.count; file++)
        buffer_free(&drafts.items[file].text);
    free(drafts.items);
    return safe;
}

static json_t *edits_of(const Search *search) {
    json_t *changes = json_object();
    for (size_t file = 0; file < search->findings.count; file++) {
        Finding *finding = search->findings.items[file];
        if (!finding->mentions.count)
            continue;
        json_t *edits = json_array();
        for (size_t index = 0; index < finding->mentions.count; index++) {
            const Mention *mention = &finding->mentions.items[index];
            Buffer text = {};
            append_replacement(&text, search, mention);
            json_array_append_new(edits, json_pack("{soss}", "range",
                                                   analysis_range(&finding->analysis, mention->span),
                                                   "newText", text.bytes));
            buffer_free(&text);
        }
        json_t *uri = analysis_uri(&finding->analysis, finding->analysis.source);
        json_object_set_new(changes, json_string_value(uri), edits);
        json_decref(uri);
    }
    return json_pack("{so}", "changes", changes);
}

json_t *respond_rename(Request *request) {
    const json_t *name = lsp_member(request->parameters, "newName");
    if (!json_is_string(name))
        return REQUEST_FAIL(request, FAILURE_PARAMETERS, "a rename needs a string as its `newName`");
    const Mention *mention = mention_at_cursor(request);
    if (!check_target(request, mention) || !check_new_name(request, name))
        return NULL;
    const Definition *definition = survey_definition(&request->analysis->survey, mention->target);
    if (!strcmp(definition->name->bytes, json_string_value(name)))
        return json_pack("{s{}}", "changes");
    Search search = {.request = request, .new_name = json_string_value(name)};
    json_t *edit = search_all(&search, definition) && check_findings(&search, !definition->node)
                       ? edits_of(&search)
                       : NULL;
    search_free(&search);
    return edit;
}
