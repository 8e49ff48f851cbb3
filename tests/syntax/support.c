#include "support.h"

#include <inttypes.h>
#include <string.h>

static const char *const GLOBALS[] = {"a",    "b",  "c",   "d",   "e",    "f",   "g",   "D",     "xs",
                                      "mean", "sd", "abs", "exp", "sqrt", "max", "sum", "Normal"};

static const char *const HEADS[] = {
    [NODE_ARRAY] = "array",
    [NODE_RECORD] = "record",
    [NODE_AND] = "and",
    [NODE_OR] = "or",
    [NODE_CHOOSE] = "choose",
    [NODE_CALL] = "call",
    [NODE_INDEX] = "index",
    [NODE_WHOLE] = "whole",
    [NODE_FIELD] = "field",
    [NODE_LAMBDA] = "lambda",
    [NODE_COMPREHENSION] = "each",
    [NODE_BLOCK] = "block",
    [NODE_DATA] = "data",
    [NODE_SAMPLE] = "sample",
    [NODE_LET] = "let",
    [NODE_VAR] = "var",
    [NODE_ASSIGN] = "assign",
    [NODE_OBSERVE] = "observe",
    [NODE_FACTOR] = "factor",
    [NODE_CONDITION] = "condition",
    [NODE_PURE] = "pure",
    [NODE_PLATE] = "plate",
    [NODE_FOR] = "for",
    [NODE_WHILE] = "while",
    [NODE_IF] = "if",
    [NODE_FUNCTION] = "fn",
    [NODE_REQUIRE] = "require",
    [NODE_IMPORT] = "import",
    [NODE_MISSING] = "missing",
};

typedef struct Files {
    Importer importer;
    const char *const *pairs;
} Files;

static const char *global_name(size_t index) {
    return GLOBALS[index];
}

static bool read_pair(Importer *self, const char *path, Buffer *text, Error *error) {
    for (const char *const *pair = CONTAINER_OF(self, Files, importer)->pairs; *pair; pair += 2) {
        if (!strcmp(pair[0], path)) {
            buffer_append_string(text, pair[1]);
            return true;
        }
    }
    return error_set(error, NO_SPAN, "no file %s", path);
}

Parsed parse_bytes(const char *text, size_t length, const char *const *files) {
    Parsed parsed = {};
    Files importer = {{read_pair}, files};
    Environment environment = {&parsed.interner, COUNT_OF(GLOBALS), global_name,
                               files ? &importer.importer : NULL};
    parsed.succeeded =
        program_parse(&parsed.program, &environment, (Source){"dir/model.prob", text, length}, &parsed.error);
    return parsed;
}

Parsed parse_with(const char *text, const char *const *files) {
    return parse_bytes(text, strlen(text), files);
}

Parsed parse_valid(const char *text) {
    Parsed parsed = parse_with(text, NULL);
    cr_assert(parsed.succeeded, "%.200s: %s", text, parsed.error.message);
    return parsed;
}

Parsed parse_as_expression(const char *text) {
    Parsed parsed = {};
    Environment environment = {&parsed.interner, COUNT_OF(GLOBALS), global_name, NULL};
    parsed.succeeded = program_parse_expression(&parsed.program, &environment,
                                                (Source){"expression", text, strlen(text)}, &parsed.error);
    return parsed;
}

void parsed_free(Parsed *parsed) {
    program_free(&parsed->program);
    interner_free(&parsed->interner);
}

static const Node *find(const Parsed *parsed, NodeKind kind, const char *name, size_t index) {
    for (size_t place = 0; place < parsed->program.nodes.count; place++) {
        const Node *node = parsed->program.nodes.items[place];
        if (node->kind == kind && (!name || !strcmp(node->name->bytes, name)) && !index--)
            return node;
    }
    cr_assert_fail("the program has too few such nodes");
    abort();
}

const Node *find_node(const Parsed *parsed, NodeKind kind, size_t index) {
    return find(parsed, kind, NULL, index);
}

const Node *find_name(const Parsed *parsed, const char *name, size_t index) {
    return find(parsed, NODE_NAME, name, index);
}

static void append_node(Buffer *text, const Node *node);

static void append_part(Buffer *text, const Text *label, const Node *node) {
    buffer_format(text, " %s%s", label ? label->bytes : "", label && node ? ":" : "");
    if (node)
        append_node(text, node);
}

static void append_function(Buffer *text, const Function *function) {
    for (uint32_t index = 0; index < function->parameter_count; index++)
        append_part(text, function->parameter_names[index], function->defaults[index]);
    append_part(text, NULL, function->body);
}

static void append_branch(Buffer *text, const Node *node) {
    buffer_format(text, "(%s",
                  node->kind == NODE_OPERATOR ? operator_text(node->operation) : HEADS[node->kind]);
    if (node->name)
        append_part(text, node->name, NULL);
    if (node->kind == NODE_FOR || node->kind == NODE_PLATE || node->kind == NODE_COMPREHENSION) {
        if (node->loop.key_name)
            append_part(text, node->loop.key_name, NULL);
        append_part(text, node->loop.item_name, NULL);
    }
    if (node->kind == NODE_LAMBDA || node->kind == NODE_FUNCTION)
        append_function(text,
                        node->kind == NODE_LAMBDA ? node->binding.function : node->declaration.function);
    for (uint32_t index = 0; index < node->count; index++)
        append_part(text, node->labels ? node->labels[index] : NULL, node->children[index]);
    buffer_append_string(text, ")");
}

static void append_node(Buffer *text, const Node *node) {
    if (node->kind == NODE_INTEGER)
        buffer_format(text, "%" PRId64, node->integer);
    else if (node->kind == NODE_REAL)
        buffer_format(text, "%gr", node->real);
    else if (node->kind == NODE_BOOLEAN)
        buffer_append_string(text, node->integer ? "true" : "false");
    else if (node->kind == NODE_TEXT)
        buffer_format(text, "'%s'", node->name->bytes);
    else if (node->kind == NODE_NAME)
        buffer_append_string(text, node->name->bytes);
    else
        append_branch(text, node);
}

void append_shape(Buffer *text, const Parsed *parsed) {
    const Node *body = parsed->program.main->body;
    for (uint32_t index = 0; index < body->count; index++) {
        buffer_append_string(text, index ? "; " : "");
        append_node(text, body->children[index]);
    }
}

void expect_shape(const char *text, const char *shape) {
    Parsed parsed = parse_valid(text);
    Buffer found = {};
    append_shape(&found, &parsed);
    cr_expect(!strcmp(buffer_string(&found), shape), "%s\n gave %s\n  not %s", text, buffer_string(&found),
              shape);
    buffer_free(&found);
    parsed_free(&parsed);
}

void expect_refusals(const Refusal *refusals, size_t count, const char *const *files) {
    for (const Refusal *refusal = refusals; refusal < refusals + count; refusal++) {
        Parsed parsed = parse_with(refusal->text, files);
        cr_assert(!parsed.succeeded && parsed.error.span.source, "not refused: %s", refusal->text);
        Position position = span_position(parsed.error.span);
        char place[32];
        snprintf(place, sizeof place, "%u:%u", position.line, position.column);
        cr_expect(!strcmp(place, refusal->place) && strstr(parsed.error.message, refusal->message) &&
                      strstr(parsed.error.hint, refusal->hint),
                  "%s\n gave %s: %s (%s)", refusal->text, place, parsed.error.message, parsed.error.hint);
        parsed_free(&parsed);
    }
}
