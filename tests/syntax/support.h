/* Parses small programs, and shows the result as text that a test can compare. */
#pragma once

#include "syntax/syntax.h"

#include <criterion/criterion.h>

typedef struct Parsed {
    Interner interner;
    Program program;
    Error error;
    bool succeeded;
} Parsed;

/* The built-ins are a to e, f, g, D, xs, mean and a few more. `files` is NULL, or
   pairs of a path and a text that end with NULL. The model's own path is dir/model.prob. */
Parsed parse_bytes(const char *text, size_t length, const char *const *files);
Parsed parse_with(const char *text, const char *const *files);
/* Asserts that it succeeds. */
Parsed parse_valid(const char *text);
Parsed parse_as_expression(const char *text);
void parsed_free(Parsed *parsed);

/* The node of that kind that comes `index`th in the order that they end. */
const Node *find_node(const Parsed *parsed, NodeKind kind, size_t index);
/* Where the name is written for the `index`th time as an expression. */
const Node *find_name(const Parsed *parsed, const char *name, size_t index);

/* The statements, each in prefix form, between semicolons. */
void append_shape(Buffer *text, const Parsed *parsed);
void expect_shape(const char *text, const char *shape);

typedef struct Refusal {
    const char *text;
    const char *place;          /* LINE:COLUMN */
    const char *message, *hint; /* a part of each */
} Refusal;

void expect_refusals(const Refusal *refusals, size_t count, const char *const *files);
