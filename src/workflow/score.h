/* The log density of given choices, site by site. */
#pragma once

#include "workflow/project.h"

typedef struct ScoredSite {
    const char *name;
    SiteKind kind;
    Value value;
    double log_prob;
} ScoredSite;

typedef struct Slope {
    const char *name;
    double derivative;
} Slope;

/* Starts zeroed. A total is NaN where an invalid parameter ended the run before it was known. */
typedef struct Scorecard {
    double log_prior, log_likelihood, log_factors, log_joint;
    VECTOR(ScoredSite) sites;
    bool wants_gradient;
    VECTOR(Slope) gradient; /* empty unless the log joint is finite */
    Arena arena;
} Scorecard;

/* Each of `at` is ADDRESS=EXPR or a JSON file. Warnings go to the project's. */
bool scorecard_fill(Scorecard *card, Project *project, Strings at, bool wants_gradient, Error *error);
void scorecard_free(Scorecard *card);

/* `width` is the terminal's, or 0. */
void scorecard_print(FILE *stream, const Scorecard *card, size_t width);
void scorecard_json(Buffer *json, const Scorecard *card, const Warnings *warnings);
