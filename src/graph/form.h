/* Affine forms: an offset plus multiples of symbols. A form starts zeroed, and ends with form_free. */
#pragma once

#include "graph/node.h"

typedef struct Multiple {
    Symbol symbol;
    double coefficient;
} Multiple;

typedef struct Form {
    double offset;
    VECTOR(Multiple) terms;
} Form;

static inline void form_clear(Form *form) {
    form->offset = 0;
    form->terms.count = 0;
}

static inline void form_free(Form *form) {
    free(form->terms.items);
}

static inline void form_add(Form *form, Real real, double scale) {
    if (real.symbol)
        VECTOR_PUSH(form->terms, (Multiple){real.symbol, scale});
    else
        form->offset += scale * real.number;
}

/* Whether the node's rows are affine in their symbols, provided that their constants are finite. */
bool node_is_affine(const Node *node);
bool row_is_affine(const Node *node, size_t row);
/* Adds a multiple of an affine row, in terms of its own operands. */
void form_add_row(Form *form, const Node *node, size_t row, double scale);
/* Appends the form to the linear node that `keys` has for `key` and the form's length. */
Symbol form_append(const Form *form, Graph *graph, WordTable *keys, uint64_t key);
