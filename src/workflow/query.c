/* The expression becomes a function of the stored quantities that it names, and is appended to the model:

       sample SUPPLY ~ Flat()
       pure (fn(mu, a_MARK) => (EXPRESSION))(SUPPLY[0], SUPPLY[1])

   The handler answers SUPPLY with those quantities, and whatever else the expression needs of the model is
   replayed. */
#include "workflow/query.h"

#include "syntax/parse.h"
#include "workflow/probe.h"
#include "workflow/reads.h"
#include "workflow/slice.h"

#include <string.h>

#define SUPPLY "stored_draw__"
#define MARK "_address__"
enum { OWN_STATEMENTS = 2 };

/* What the stored quantities with one first name are. */
typedef struct Root {
    size_t plain, dotted; /* how many have no field, and how many have one */
    bool observed;
    const Text *plain_input, *dotted_input;
} Root;

typedef struct Composer {
    Query *query;
    Project *project;
    Run *run;
    Interner stems;
    VECTOR(Root) roots; /* by the id of the name in `stems` */
    VECTOR(Token) tokens;
    Buffer body;
    bool replaces_data;
} Composer;

static Root *root_of(Composer *composer, const StoredQuantity *quantity) {
    uint32_t id = text_intern(&composer->stems, quantity->family, strcspn(quantity->family, "[."))->id;
    VECTOR_EXTEND(composer->roots, id + (size_t)1);
    return &composer->roots.items[id];
}

static void list_roots(Composer *composer) {
    const StoredQuantity *quantities = run_quantities(composer->run);
    for (size_t index = 0; index < run_quantity_count(composer->run); index++) {
        const StoredQuantity *quantity = &quantities[index];
        if (!index || quantity->family != quantities[index - 1].family)
            quantity_stem(&composer->stems, quantity);
        Root *root = root_of(composer, quantity);
        ++*(strchr(quantity->family, '.') ? &root->dotted : &root->plain);
        root->observed |= quantity->role == QUANTITY_IMPUTED || quantity->role == QUANTITY_SIMULATED;
        composer->replaces_data |= root->observed;
    }
}

static bool read_tokens(Composer *composer, Error *error) {
    Lexer lexer = {.source = &composer->query->expression};
    for (Token token = {.kind = TOKEN_NAME}; token.kind != TOKEN_END;) {
        if (!lexer_next(&lexer, &token, error))
            return false;
        VECTOR_PUSH(composer->tokens, token);
    }
    return true;
}

/* Whether the path that starts at `token` spells a stored address with a dot, such as `a[j].rate`. */
static bool starts_address(const Composer *composer, const Token *token) {
    Buffer path = {};
    buffer_append(&path, span_bytes(token->span), token->span.end - token->span.start);
    bool found = false;
    size_t depth = 0;
    for (token++; !found && token->kind != TOKEN_END; token++) {
        if (token->kind == TOKEN_OPEN_SQUARE || depth) {
            depth += token->kind == TOKEN_OPEN_SQUARE;
            depth -= token->kind == TOKEN_CLOSE_SQUARE;
        } else if (token->kind == TOKEN_DOT && token[1].kind != TOKEN_END) {
            token++;
            buffer_format(&path, ".%.*s", (int)(token->span.end - token->span.start),
                          span_bytes(token->span));
            found = text_find(&composer->stems, path.bytes, path.length);
        } else {
            break;
        }
    }
    buffer_free(&path);
    return found;
}

static bool intervenes_on(Strings assignments, const Text *name) {
    for (size_t index = 0; index < assignments.count; index++) {
        const char *address = assignments.items[index] + strspn(assignments.items[index], " ");
        if (!strncmp(address, name->bytes, name->length) && strchr("[= ", address[name->length]))
            return true;
    }
    return false;
}

/* Forced choices and cells that kept their datum are not stored, and only the model has them. */
static bool is_stored_whole(const Composer *composer, const Root *root, const Text *name) {
    const Project *project = composer->project;
    if (intervenes_on(project->recipe.forced, name) || intervenes_on(project->recipe.given, name))
        return false;
    Value data = dataset_find(project->dataset, name);
    return !root->observed || !program_defines(&project->program, name) ||
           (value_rank(data) == 1 && array_length(data) == root->plain);
}

/* Returns whether the name is to be marked as an address. */
static bool claim_name(Composer *composer, const Token *token) {
    const char *bytes = span_bytes(token->span);
    size_t length = token->span.end - token->span.start;
    const Text *stem = text_find(&composer->stems, bytes, length);
    if (!stem || stem->id >= composer->roots.count)
        return false;
    Root *root = &composer->roots.items[stem->id];
    Interner *interner = &composer->project->interner;
    const Text *name = text_intern(interner, bytes, length);
    if (root->dotted && !root->plain && !program_defines(&composer->project->program, name)) {
        root->dotted_input = name;
    } else if (starts_address(composer, token)) {
        Buffer marked = {};
        buffer_format(&marked, "%s" MARK, name->bytes);
        root->dotted_input = text_intern(interner, marked.bytes, marked.length);
        buffer_free(&marked);
        return true;
    } else if (root->plain && is_stored_whole(composer, root, name)) {
        root->plain_input = name;
    }
    return false;
}

static void claim_names(Composer *composer) {
    Query *query = composer->query;
    size_t copied = 0;
    for (const Token *token = composer->tokens.items; token->kind != TOKEN_END; token++) {
        bool is_field = token > composer->tokens.items && token[-1].kind == TOKEN_DOT;
        if (token->kind != TOKEN_NAME || is_field || !claim_name(composer, token))
            continue;
        buffer_append(&composer->body, query->expression.text + copied, token->span.end - copied);
        VECTOR_PUSH(query->renamed, composer->body.length);
        buffer_append_string(&composer->body, MARK);
        copied = token->span.end;
    }
    buffer_append_string(&composer->body, query->expression.text + copied);
}

static const Text *input_of(Composer *composer, const StoredQuantity *quantity) {
    const Root *root = root_of(composer, quantity);
    return strchr(quantity->family, '.') ? root->dotted_input : root->plain_input;
}

/* The inputs come in the order in which query_inputs_add will meet them. */
static void write_program(Composer *composer, Buffer *text) {
    const Source *model = composer->project->program.sources.items[0];
    buffer_append(text, model->text, model->length);
    buffer_append_string(text, "\nsample " SUPPLY " ~ Flat()\npure (fn(");
    Interner listed = {};
    for (size_t index = 0; index < run_quantity_count(composer->run); index++) {
        const Text *input = input_of(composer, &run_quantities(composer->run)[index]);
        size_t before = listed.count;
        if (input && text_intern_string(&listed, input->bytes)->id == before)
            buffer_format(text, "%s%s", before ? ", " : "", input->bytes);
    }
    buffer_append_string(text, ") => (");
    composer->query->start = text->length;
    buffer_format(text, "%s\n))(", buffer_string(&composer->body));
    for (size_t index = 0; index < listed.count; index++)
        buffer_format(text, "%s" SUPPLY "[%zu]", index ? ", " : "", index);
    buffer_append_string(text, ")\n");
    interner_free(&listed);
}

static bool answer(Visit *visit, const Site *site, Value *reply, Error *error) {
    const Query *query = CONTAINER_OF(visit->revisit, Query, revisit);
    if (site->node == query->supply) {
        *reply = query_inputs_build(&query->inputs, visit->values);
        return true;
    }
    if (site->distribution && !site->given && !lookup_site(&visit->lookup, site, reply, error))
        return false;
    if (reply->type || site->kind != SITE_SAMPLE)
        return true;
    error_set(error, NO_SPAN, "the run has no value for `%s`", address_brief(site->address).text);
    return error_hint(error, "a query reads the stored draws and makes no new choice; `prob predict` does");
}

static bool lacks_any(const Visit *visit) {
    for (size_t index = 0; index < visit->revisit->quantities.count; index++)
        if (!visit->values[index].type)
            return true;
    return false;
}

static void record_part(void *context, const Address *address, Value scalar) {
    Visit *visit = context;
    recorder_add(&visit->recorder, visit->walker.result_node, QUANTITY_RESULT, address, scalar);
}

/* A draw that lacks what the expression reads has no value. The first such error is kept, in case all do. */
static bool make(Visit *visit, Error *error) {
    Query *query = CONTAINER_OF(visit->revisit, Query, revisit);
    if (visit_walk(visit, &visit->handler, error) &&
        (visit->walker.result_node != query->result ||
         walker_visit_result(&visit->walker, record_part, visit, error)))
        return true;
    if (error->kind == ERROR_INTERRUPTED || !lacks_any(visit))
        return false;
    if (!visit->key.chain && !visit->key.draw)
        query->first_failure = *error;
    return true;
}

static bool gather(Composer *composer, bool replays, Error *error) {
    Query *query = composer->query;
    size_t count = run_quantity_count(composer->run);
    bool *wanted = NEW(bool, count);
    for (size_t index = 0, position = 0; index < count; position += wanted[index++]) {
        const StoredQuantity *quantity = &run_quantities(composer->run)[index];
        const Text *input = input_of(composer, quantity);
        wanted[index] = input || (replays && quantity->role != QUANTITY_RESULT);
        if (input)
            query_inputs_add(&query->inputs, &composer->project->interner, input, quantity, position);
    }
    query_inputs_settle(&query->inputs);
    bool filled = revisit_fill(&query->revisit, composer->project, composer->run, wanted, error);
    free(wanted);
    return filled;
}

static bool compose(Composer *composer, Error *error) {
    Query *query = composer->query;
    if (!read_tokens(composer, error))
        return false;
    list_roots(composer);
    claim_names(composer);
    Buffer text = {};
    write_program(composer, &text);
    bool parsed = project_parse_variant(composer->project, &query->program, &text, error);
    buffer_free(&text);
    if (!parsed)
        return false;
    const Node *body = query->program.main->body;
    query->supply = body->children[body->count - OWN_STATEMENTS];
    query->result = body->children[body->count - 1]->children[0];
    query->revisit =
        (Revisit){composer->project->problem, run_facts(composer->run)->settings, make, .answer = answer};
    query->revisit.problem.model.program = &query->program;
    return gather(composer, program_slice(&query->program, OWN_STATEMENTS, composer->replaces_data), error);
}

static uint32_t offset_as_typed(const Query *query, size_t offset) {
    size_t within = offset < query->start ? 0 : offset - query->start;
    size_t marks = 0;
    while (marks < query->renamed.count && query->renamed.items[marks] < within)
        marks++;
    within -= within < marks * strlen(MARK) ? within : marks * strlen(MARK);
    return (uint32_t)(within < query->expression.length ? within : query->expression.length);
}

static void point_at_expression(const Query *query, const Project *project, Span *span) {
    if (span->source && query->program.sources.count && span->source == query->program.sources.items[0] &&
        span->start > project->program.sources.items[0]->length)
        *span = (Span){&query->expression, offset_as_typed(query, span->start),
                       offset_as_typed(query, span->end)};
}

/* The grammar alone judges it here, so that a stray bracket is not paired with one that is written round it.
 */
static bool check_syntax(const Query *query, Project *project, Error *error) {
    Program program = {};
    const Node *block = parse_source(&program, &project->interner, &query->expression,
                                     (ParseOptions){.is_expression = true}, error);
    bool single = block && block->count == 1;
    if (block && !single) {
        error_set(error, block->children[0]->span, "a query is one expression, with no statements before it");
        error_hint(error, "to name several values, write a record, as in {gap: a - b, ratio: a / b}");
    }
    program_free(&program);
    return single;
}

Run *query_run(Query *query, Project *project, Run *run, const char *expression, Store *store, size_t threads,
               Error *error) {
    query->expression = (Source){"query", expression, strlen(expression)};
    Composer composer = {query, project, .run = run};
    error_set(&query->first_failure, NO_SPAN, "the expression has no value in any draw");
    bool composed = check_syntax(query, project, error) && compose(&composer, error);
    interner_free(&composer.stems);
    free(composer.roots.items);
    free(composer.tokens.items);
    buffer_free(&composer.body);
    Run *values = composed ? revisit_record(&query->revisit, run, store, threads, error) : NULL;
    if (values && run_quantity_count(values))
        return values;
    if (values)
        *error = query->first_failure;
    run_close(values);
    point_at_expression(query, project, &error->span);
    point_at_expression(query, project, &error->related);
    return NULL;
}

void query_free(Query *query) {
    revisit_free(&query->revisit);
    query_inputs_free(&query->inputs);
    program_free(&query->program);
    free(query->renamed.items);
}
