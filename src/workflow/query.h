/* An expression's value in each draw of a stored run. */
#pragma once

#include "workflow/query_inputs.h"
#include "workflow/revisit.h"

/* Starts zeroed, and must not move. Free it only when no error that points into it is needed. */
typedef struct Query {
    Revisit revisit;
    Source expression;
    QueryInputs inputs;
    Program program; /* the model, cut down to what the expression needs, and then the expression */
    const Node *supply, *result;
    Error first_failure;
    size_t start;           /* of the expression in the program's text */
    VECTOR(size_t) renamed; /* where a mark was put into it, to tell an address from a name */
} Query;

/* Records the values in `store`, and opens them as a run. The project was opened from `run`. */
Run *query_run(Query *query, Project *project, Run *run, const char *expression, Store *store, size_t threads,
               Error *error);
void query_free(Query *query);
