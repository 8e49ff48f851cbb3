/* A run's quantities as Stan's tools want them: numbers, in dense arrays with plain names. */
#pragma once

#include "store/store.h"

typedef struct StanColumn {
    size_t quantity;
    const Value *labels; /* sorted; a text is written as its position here, from 1 */
    size_t label_count;
} StanColumn;

/* Starts zeroed. */
typedef struct StanLayout {
    Arena arena;
    VECTOR(StanColumn) columns;
    Buffer header; /* a comma before each name */
    Buffer legend; /* comment lines that say what each name and code stands for */
} StanLayout;

bool stan_layout_make(StanLayout *layout, Run *run, Warnings *warnings, Error *error);
void stan_layout_free(StanLayout *layout);
/* NaN for what is absent or has no code. */
Value stan_number(const StanColumn *column, Value value);

/* Spells any text with ASCII letters, digits and underscores, as a name that Stan does not reserve. */
void stan_append_identifier(Buffer *identifier, const char *text);
