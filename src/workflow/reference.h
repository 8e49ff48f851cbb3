/* Help on the built-in functions, the distributions and the keywords. */
#pragma once

#include "dist/dist.h"

typedef struct Reference {
    Phrase usage;
    const char *meaning;
    const DistributionKind *kind; /* NULL unless it is a distribution */
} Reference;

/* The global names under their own indices, then the keywords, then NULL. */
const char *reference_word(size_t index);
Reference reference_at(size_t index);

/* Explains the one that is named `nearest->word`, or lists the "functions" or the "distributions". If there
   is no such name it returns false, having offered every name to `nearest`. */
bool reference_print(FILE *stream, Suggestion *nearest);
