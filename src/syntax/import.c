/* Finds, parses and resolves modules, each once. */
#include "syntax/resolver.h"

#include <string.h>
#include <sys/stat.h>

bool path_is_model(const char *path) {
    const char *dot = strrchr(path, '.');
    return dot && !strcmp(dot, ".prob");
}

bool path_leads_to_model(const char *path) {
    char *target = realpath(path, NULL);
    bool leads = path_is_model(path) && (!target || path_is_model(target));
    free(target);
    return leads;
}

bool import_read_file(const char *path, Buffer *text, Error *error) {
    struct stat facts;
    if (!stat(path, &facts) && !S_ISREG(facts.st_mode))
        return error_set(error, NO_SPAN, "%s is not a regular file", path);
    return buffer_read_file(text, path, SOURCE_SIZE_LIMIT, error) ||
           error_hint(error, "the path is taken from the folder of the file that imports it");
}

Source source_without_mark(Source source) {
    size_t mark = text_mark_length(source.text);
    if (source.length < mark)
        return source;
    return (Source){source.name, source.text + mark, source.length - mark};
}

const Source *import_keep_source(Program *program, Source source, Error *error) {
    if (source.length > SOURCE_SIZE_LIMIT) {
        error_set(error, NO_SPAN, "%s is larger than the limit of %d MiB", source.name,
                  SOURCE_SIZE_LIMIT >> 20);
        error_hint(error, "keep data in a CSV or JSON file, and bind it with --data");
        return NULL;
    }
    source = source_without_mark(source);
    size_t length = source.length;
    char *text = ARENA_NEW(&program->arena, char, length + 1);
    if (length)
        memcpy(text, source.text, length);
    Source kept = {arena_string(&program->arena, source.name), text, length};
    return arena_copy(&program->arena, &kept, 1, sizeof kept);
}

/* Spellings of one path share a key. The file system is not asked, since an Importer may stand in for it. */
static const Text *path_key(Interner *interner, const char *path) {
    Buffer key = {};
    buffer_append_string(&key, *path == '/' ? "" : ".");
    size_t removable = 0;
    for (size_t length = 0; *path; path += length + (path[length] == '/')) {
        length = strcspn(path, "/");
        bool is_parent = length == 2 && !strncmp(path, "..", length);
        if (is_parent && removable) {
            buffer_truncate(&key, (size_t)(strrchr(key.bytes, '/') - key.bytes));
            removable--;
        } else if (length > 1 || (length && *path != '.')) {
            buffer_format(&key, "/%.*s", (int)length, path);
            removable += !is_parent;
        }
    }
    const Text *text = text_intern_string(interner, buffer_string(&key));
    buffer_free(&key);
    return text;
}

static Module *find_module(Resolver *resolver, const Text *key) {
    PairValue *known = pair_map_at(&resolver->modules, key, NULL);
    if (!known->pointer)
        known->pointer = ARENA_NEW(&resolver->arena, Module, 1);
    return known->pointer;
}

Module *import_file_module(Resolver *resolver, const char *path) {
    return find_module(resolver, path_key(resolver->environment->interner, path));
}

static const Source *read_standard(Resolver *resolver, const Node *node) {
    Buffer names = {};
    const Source *module = STANDARD_MODULES;
    for (; module->name && strcmp(module->name, node->name->bytes) != 0; module++)
        buffer_format(&names, "%s`%s`", names.length ? ", " : "", module->name);
    if (!module->name) {
        error_set(resolver->error, node->span, "there is no standard module `%s`", node->name->bytes);
        error_hint(resolver->error, "the standard modules are %s; for a file, write `import \"%s.prob\"`",
                   buffer_string(&names), node->name->bytes);
    }
    buffer_free(&names);
    return module->name ? module : NULL;
}

static bool check_statements(const Node *block, Error *error) {
    for (uint32_t index = 0; index < block->count; index++) {
        const Node *statement = block->children[index];
        if (statement->kind != NODE_FUNCTION && statement->kind != NODE_LET &&
            statement->kind != NODE_IMPORT) {
            error_set(error, statement->span,
                      "a module holds only `fn`, `let` and `import` at its top level");
            return error_hint(error, "move this into a function, or into the model");
        }
    }
    return true;
}

/* An error quotes its line, and a model could name any private file. So one that is not named as a model is
   first parsed aside. Names are not asked of the file system where an Importer may stand in for it. */
static bool check_is_module(Resolver *resolver, const Source *source) {
    if (resolver->environment->importer ? path_is_model(source->name) : path_leads_to_model(source->name))
        return true;
    Program aside = {};
    Error hidden;
    const Node *block =
        parse_source(&aside, resolver->environment->interner, source, (ParseOptions){}, &hidden);
    bool is_module = block && check_statements(block, &hidden);
    program_free(&aside);
    if (is_module)
        return true;
    error_set(resolver->error, NO_SPAN, "%s is not a Prob module", source->name);
    return error_hint(
        resolver->error,
        "data is bound with --data; for the errors of a module, give it a name that ends in .prob");
}

static const Source *read_file(Resolver *resolver, const Node *node, const char *path) {
    Importer *importer = resolver->environment->importer;
    Buffer text = {};
    const Source *source = NULL;
    if (importer ? importer->read(importer, path, &text, resolver->error)
                 : import_read_file(path, &text, resolver->error))
        source = import_keep_source(resolver->program, (Source){path, buffer_string(&text), text.length},
                                    resolver->error);
    buffer_free(&text);
    if (source && !check_is_module(resolver, source))
        source = NULL;
    if (source)
        VECTOR_PUSH(resolver->program->sources, source);
    else
        error_locate(resolver->error, node->span);
    return source;
}

static void collect_exports(Resolver *resolver, Module *module) {
    const Scope *scope = resolver->scope;
    module->exports = ARENA_NEW(&resolver->arena, Symbol *, scope->symbols.count);
    for (size_t index = 0; index < scope->symbols.count; index++)
        if (!scope->symbols.items[index]->original)
            module->exports[module->export_count++] = scope->symbols.items[index];
}

static bool load(Resolver *resolver, Node *node, const Source *source, Module *module) {
    if (resolver->import_depth == IMPORT_DEPTH_LIMIT) {
        error_set(resolver->error, node->span, "imports are nested more than %d deep", IMPORT_DEPTH_LIMIT);
        return error_hint(resolver->error, "import the innermost files from the model itself");
    }
    Node *block = parse_source(resolver->program, resolver->environment->interner, source,
                               (ParseOptions){.depth = resolver->import_depth + 1}, resolver->error);
    if (!block || (!check_statements(block, resolver->error) && !note_error(resolver)))
        return false;
    node->count = block->count;
    node->children = block->children;
    Scope scope;
    scope_open(resolver, &scope, SCOPE_FILE, resolver->scope->frame, block->span);
    module->started = true;
    resolver->import_depth++;
    module->finished = resolve_file(resolver, block);
    resolver->import_depth--;
    collect_exports(resolver, module);
    scope_close(resolver);
    return module->finished;
}

static const char *joined_path(Resolver *resolver, const Node *node) {
    const char *importing = node->span.source->name;
    const char *slash = node->name->bytes[0] == '/' ? NULL : strrchr(importing, '/');
    Buffer path = {};
    buffer_format(&path, "%.*s%s", slash ? (int)(slash + 1 - importing) : 0, importing, node->name->bytes);
    const char *kept = arena_string(&resolver->arena, buffer_string(&path));
    buffer_free(&path);
    return kept;
}

bool import_resolve(Resolver *resolver, Node *node) {
    bool is_file = node->span.source->text[node->span.end - 1] == '"';
    const char *path = is_file ? joined_path(resolver, node) : NULL;
    Module *module = is_file ? import_file_module(resolver, path) : find_module(resolver, node->name);
    if (!resolver->import_depth)
        resolver->entry = node->span;
    if (!module->started)
        module->source = is_file ? read_file(resolver, node, path) : read_standard(resolver, node);
    if (resolver->survey && module->source)
        VECTOR_PUSH(resolver->survey->imports, (Imported){node, module->source, resolver->entry});
    if (!module->started) {
        if (!module->source || !load(resolver, node, module->source, module))
            return false;
    } else if (!module->finished) {
        error_set(resolver->error, node->span, "the imports form a cycle: `%s` leads back here",
                  node->name->bytes);
        return error_hint(resolver->error, "move what the files share into another that imports neither");
    }
    for (size_t index = 0; index < module->export_count; index++) {
        scope_import(resolver, module->exports[index]);
        note_reach(resolver, module->exports[index], node->span.end);
    }
    return true;
}
