/* What a run would do with a problem, and why. */
#pragma once

#include "infer/infer.h"

/* One fact about one place in the program. */
typedef struct Remark {
    Span span;
    const char *kind; /* one word, for programs to read */
    size_t count;
    const char *text;
} Remark;

typedef struct Explanation {
    Method method, automatic;     /* the one that is explained, and the one that `auto` takes */
    const char *reason;           /* for the latter */
    const char *engine;           /* how the model is computed, as a sentence */
    size_t choices, observations; /* the most that a run had */
    bool varies;                  /* some count differed between runs */
    size_t dimension;             /* the coordinates that gradients move */
    VECTOR(Remark) remarks;
    Arena arena;
} Explanation;

/* It fails where a run would fail to start. The explanation starts zeroed; free it in any case. */
bool problem_explain(const Problem *problem, Settings settings, Explanation *explanation, Warnings *warnings,
                     Error *error);
void explanation_free(Explanation *explanation);
